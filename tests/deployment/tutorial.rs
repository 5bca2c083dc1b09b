//! The commands of the tutorial and of the guide to collecting data, run as they are written.

use std::path::Path;

use super::shipped;
use crate::support::*;

/// The test serves the shop itself, and has no MCP client to configure.
const LEFT_OUT: [&str; 2] = ["python3 -m http.server", "claude "];

/// Ends the background servers that a failed test would leave.
struct Reader(Troupe);

impl Drop for Reader {
    fn drop(&mut self) {
        finish(self.0.command().arg("stop"));
    }
}

/// Each `text` block must be what the `sh` block before it prints. A line of `…` stands for any lines.
fn follow(page: &str) {
    let reader = Reader(Troupe::new());
    let port = free_port();
    let mut shop = reader.0.around("python3");
    shop.args(["-m", "http.server", &port.to_string(), "--bind", "127.0.0.1", "--directory"]);
    let _shop = Listening::start(shop.arg(project("examples/shop")).stderr(std::process::Stdio::null()), port);
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());

    let page = shipped(page, &[("localhost:8000", &format!("localhost:{port}"))]);
    let mut printed = String::new();
    let mut compared = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "text" {
            let pattern = format!("(?s)^{}$", regex::escape(text).replace("…\n", ".*"));
            assert!(regex::Regex::new(&pattern).unwrap().is_match(&printed), "{printed}\nis not\n{text}");
            compared += 1;
        } else if !LEFT_OUT.iter().any(|start| text.starts_with(start)) {
            printed = finish(reader.0.around("bash").env("PATH", &path).args(["-ec", text])).1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn the_tutorial_prints_what_it_says() {
    follow("docs/tutorial.md");
}

#[test]
fn the_guide_to_collecting_data_prints_what_it_says() {
    follow("docs/collecting-data.md");
}
