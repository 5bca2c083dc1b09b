//! A person with a browser of their own, which is Playwright in `clients/person.js`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Mutex;

use crate::support::*;

/// The scripts whose last story has passed. Starting one takes longer than most stories do. Each exits when the tests
/// close its input.
static IDLE: Mutex<Vec<Script>> = Mutex::new(Vec::new());

struct Script {
    process: Child,
    output: BufReader<ChildStdout>,
    _home: Troupe,
}

impl Script {
    fn start() -> Self {
        let home = Troupe::new();
        let mut command = home.around("node");
        command.arg(project("tests/clients/person.js"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        Self { process, output, _home: home }
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}

/// The script is missing only while the person is being dropped.
pub struct Person(Option<Script>);

impl Person {
    pub fn at(url: &str) -> Self {
        Self::with_device("desktop", url)
    }

    pub fn with_device(device: &str, url: &str) -> Self {
        let idle = IDLE.lock().unwrap().pop();
        let mut person = Self(Some(idle.unwrap_or_else(Script::start)));
        person.does(&format!("arrive('{device}') ; page.goto({})", json!(url)));
        person
    }

    /// Statements with `page`, `see(text)`, `press(name)`, `point(x, y)` and the script's other means, each awaited.
    /// Gives the last one's value.
    #[track_caller]
    pub fn does(&mut self, script: &str) -> String {
        let Script { process, output, .. } = self.0.as_mut().unwrap();
        writeln!(process.stdin.as_ref().unwrap(), "{}", json!(script.split(" ; ").collect::<Vec<_>>())).unwrap();
        let mut line = String::new();
        output.read_line(&mut line).unwrap();
        line.strip_prefix("ok ").unwrap_or_else(|| panic!("{script}\n{line}")).trim().into()
    }

    pub fn opens_in_new_tab(&mut self, url: &str) {
        self.does(&format!("newTab() ; page.goto({})", json!(url)));
    }
}

impl Drop for Person {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.does("depart()");
            IDLE.lock().unwrap().extend(self.0.take());
        }
    }
}
