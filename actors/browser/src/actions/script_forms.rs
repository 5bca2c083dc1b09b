//! The forms that a client's script can take: a function, an expression, or statements.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

fn after_comments(pattern: &str) -> Regex {
    Regex::new(&format!(r"^(?:\s|//.*\n|/\*(?s:.*?)\*/)*(?:{pattern})")).expect("the pattern is valid")
}

fn bare(script: &str) -> &str {
    script.trim().trim_end_matches(';')
}

fn may_need_a_function(script: &str) -> bool {
    script.contains("return") || script.contains("await ")
}

/// Whether a function that the script yields is there to be called, and was not just named or assigned.
fn may_be_a_function(script: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| after_comments(r"\(|async\b|function\b|[\w$]+\s*=>"));
    START.is_match(script)
}

/// The expressions that may run the script in a page. The first that parses is the one to run.
pub(crate) fn expressions(script: &str) -> Vec<String> {
    let calls_result = may_be_a_function(script);
    let run = |body| format!("location.troupeRun(async () => {body}, {calls_result})");
    readings(script).into_iter().map(run).collect()
}

/// The ways to read the script as the body of an async arrow function.
fn readings(script: &str) -> Vec<String> {
    let script = bare(script);
    let mut readings = vec![format!("({script}\n)")];
    if may_need_a_function(script) {
        // The last statement gives the result. A cut inside a string or comment leaves the parenthesis unmatched.
        let cut = script.rfind(';').max(script.rfind("}\n")).map(|at| script.split_at(at + 1));
        let declares =
            |last: &str| ["function", "async function", "class "].iter().any(|word| last.trim().starts_with(word));
        readings.extend(
            cut.filter(|(_, last)| !declares(last)).map(|(before, last)| format!("{{{before};return ({last}\n)}}")),
        );
        readings.push(format!("{{{script}\n}}"));
    } else {
        readings.push(format!("(0, eval)({})", json!(script)));
    }
    readings
}

static FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| after_comments(r"(?:async\s*)?(?:function\s*\(|(?:\([^()]*\)|[\w$]+)\s*=>)"));

/// A Playwright script as an expression that runs it, where `page` is in scope.
pub fn standalone_body(script: &str) -> String {
    match bare(script) {
        script if FUNCTION.is_match(script) => format!("({script}\n)(page)"),
        script => format!("(async () => {{{script}\n}})()"),
    }
}

/// The script in a form that has its effect under a plain `eval`.
pub fn standalone(script: &str) -> String {
    match bare(script) {
        script if FUNCTION.is_match(script) => format!("({script}\n)()"),
        script if may_need_a_function(script) && !script.starts_with('(') => format!("(async () => {{{script}\n}})()"),
        _ => script.into(),
    }
}
