//! A person with a browser of their own, which is Playwright in `clients/person.js`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::support::*;

pub struct Person {
    process: Child,
    output: BufReader<ChildStdout>,
    _home: Troupe,
}

impl Person {
    pub fn at(url: &str) -> Self {
        Self::with_device("desktop", url)
    }

    pub fn with_device(device: &str, url: &str) -> Self {
        let home = Troupe::new();
        let mut command = home.around("node");
        command.arg(project("tests/clients/person.js")).arg(device);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut person = Self { process, output, _home: home };
        person.does(&format!("page.goto({})", json!(url)));
        person
    }

    /// Statements with `page`, `see(text)`, `press(name)`, `point(x, y)` and the script's other means, each awaited.
    /// Gives the last one's value.
    #[track_caller]
    pub fn does(&mut self, script: &str) -> String {
        writeln!(self.process.stdin.as_ref().unwrap(), "{}", json!(script.split(" ; ").collect::<Vec<_>>())).unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.strip_prefix("ok ").unwrap_or_else(|| panic!("{script}\n{line}")).trim().into()
    }

    pub fn opens_in_new_tab(&mut self, url: &str) {
        self.does(&format!("newTab() ; page.goto({})", json!(url)));
    }
}

impl Drop for Person {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}
