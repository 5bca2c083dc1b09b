//! Reads the stack that an error carries as text.

use super::ConsoleMessage;
use crate::model::CodePlace;

const MOST_CALLS: usize = 10;
/// A `data:` address holds its whole script, so the addresses of one stack are kept only up to this size in all.
const MOST_ADDRESS_BYTES: usize = 32 << 10;

/// Returns what follows `at` in a line such as `    at pay (http://shop.test/app.js:3:14)`.
fn call_in(line: &str) -> Option<&str> {
    let ends_in_place =
        |call: &&str| call.ends_with([')', '>']) || call.trim_end_matches(char::is_numeric).ends_with(':');
    line.strip_prefix("    at ").filter(ends_in_place)
}

fn place_of(call: &str) -> Option<CodePlace> {
    let place = call.strip_suffix(')').and_then(|call| call.split_once(" (")).map_or(call, |(_, place)| place);
    let mut parts = place.trim_start_matches("async ").rsplitn(3, ':');
    let mut number = || parts.next()?.parse::<u32>().ok()?.checked_sub(1);
    let column = number()?;
    let line = number()?;
    let url = parts.next().filter(|url| url::Url::parse(url).is_ok())?;
    Some(CodePlace { url: url.into(), line, column })
}

impl ConsoleMessage {
    /// Returns the calls that the text lists in V8's format, the innermost first.
    pub fn stack_in(text: &str) -> Vec<CodePlace> {
        text.lines().filter_map(call_in).filter_map(place_of).take(MOST_CALLS).collect()
    }

    pub fn without_stack(text: &str) -> String {
        text.lines().filter(|line| call_in(line).is_none()).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn limit_stack(&mut self) {
        let mut size = 0;
        self.stack.truncate(MOST_CALLS);
        self.stack.retain(|place| {
            size += place.url.len();
            size <= MOST_ADDRESS_BYTES
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_that_are_in_no_script_are_left_out() {
        let text = "Error: no\n    at Array.map (<anonymous>)\n    at pay (http://a.test:81/(shop)/a.js?v=1:3:14)\n    \
            at <anonymous>:1:2\n    at async http://a.test/b.js:1:1\nand more";
        let places: Vec<_> =
            ConsoleMessage::stack_in(text).into_iter().map(|at| (at.url, at.line, at.column)).collect();
        assert_eq!(places, [("http://a.test:81/(shop)/a.js?v=1".into(), 2, 13), ("http://a.test/b.js".into(), 0, 0)]);
        assert_eq!(ConsoleMessage::without_stack(text), "Error: no\nand more");
        assert_eq!(ConsoleMessage::without_stack("Steps:\n    at noon, pay"), "Steps:\n    at noon, pay");
    }
}
