//! A flow as YAML: reading it, writing it, and repairing steps without touching the rest of a file.

use serde::Deserialize;
use serde_json::Value;
use troupe_browser::Description;

use super::{Flow, Step, targets_in};

/// Raise the version only together with a migration from the one before.
pub(super) const VERSION: u64 = 1;
pub const LARGEST_FILE: usize = 1 << 20;
pub const MOST_STEPS: usize = 500;
/// The parser's time grows with the square of the nesting.
const MOST_BRACKETS: usize = 20_000;

impl Flow {
    /// The error says what is wrong, and at which line.
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        if text.matches(['[', '{']).count() > MOST_BRACKETS {
            return Err(format!("it has over {MOST_BRACKETS} brackets"));
        }
        let described = |error: serde_norway::Error| {
            let line = error.location().map_or(1, |place| place.line());
            let problem = error.to_string();
            format!("line {line}: {:.300}", problem.split(" at line ").next().unwrap_or_default())
        };
        let Header { version } = serde_norway::from_str(text).map_err(described)?;
        if version != VERSION {
            let line = text.lines().position(|line| line.starts_with("version")).unwrap_or_default() + 1;
            return Err(format!(
                "line {line}: it has format version {version}, and this Troupe reads {VERSION}. Upgrade Troupe"
            ));
        }
        let mut flow: Self = serde_norway::from_str(text).map_err(described)?;
        if !(1..=MOST_STEPS).contains(&flow.steps.len()) {
            return Err(format!("a flow has 1 to {MOST_STEPS} steps"));
        }
        for (index, step) in flow.steps.iter_mut().enumerate() {
            check_targets(step).map_err(|problem| format!("{}: {problem}", Self::place_of_step(text, index)))?;
        }
        Ok(flow)
    }

    pub fn to_yaml(&self) -> String {
        serde_norway::to_string(self).expect("a flow has only string keys")
    }

    /// Names a step by its line, as far as the file's layout shows that.
    pub fn place_of_step(text: &str, index: usize) -> String {
        match step_starts(text).get(index) {
            Some(start) => format!("line {}", start + 1),
            None => format!("step {}", index + 1),
        }
    }
}

/// YAML reads `name: 19` as a number, so a description's texts are made strings first.
fn check_targets(step: &mut Step) -> Result<(), String> {
    for target in targets_in(&mut step.arguments) {
        match target {
            Value::Object(fields) => {
                for field in fields.values_mut().filter(|field| field.is_number()) {
                    *field = field.to_string().into();
                }
                Description::deserialize(&*target).map_err(|error| format!("in a target, {error}"))?;
            }
            Value::String(selector)
                if selector.parse().is_ok_and(|selector: troupe_browser::Selector| selector.is_ref()) =>
            {
                return Err(format!(
                    "{selector:.20} is a ref, which lasts only as long as its page. Give a role and a name"
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The index of each step's first line.
fn step_starts(text: &str) -> Vec<usize> {
    let after_key = text.lines().enumerate().skip_while(|(_, line)| !line.starts_with("steps"));
    let items: Vec<_> =
        after_key.filter(|(_, line)| line.trim_start().starts_with("- ") || line.trim() == "-").collect();
    let indent = items.first().map(|(_, line)| line.find('-'));
    items.iter().filter(|(_, line)| Some(line.find('-')) == indent).map(|(index, _)| *index).collect()
}

/// Returns the file's text with these steps written anew, and all else as it was. There is none if the file is laid out
/// in such a way that this would change its meaning, or lose a comment.
pub fn with_repairs(text: &str, repairs: &[(usize, Step)]) -> Option<String> {
    let mut expected = Flow::parse(text).ok()?;
    let starts = step_starts(text);
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    for (index, step) in repairs.iter().rev() {
        let start = *starts.get(*index)?;
        let indent = lines[start].find('-')?;
        let is_inside = |line: &String| line.find(|character| character != ' ').is_none_or(|depth| depth > indent);
        let end = start + 1 + lines[start + 1..].iter().take_while(|line| is_inside(line)).count();
        let is_filler = |line: &String| line.trim().is_empty() || line.trim_start().starts_with('#');
        let end = end - lines[start..end].iter().rev().take_while(|line| is_filler(line)).count();

        let count_marks = |text: &str| text.matches(" #").count();
        let old_step = serde_norway::to_string(&[&expected.steps[*index]]).ok()?;
        if count_marks(&lines[start..end].join("\n")) > count_marks(&old_step) {
            return None;
        }
        let new_step = serde_norway::to_string(&[step]).ok()?;
        lines.splice(start..end, new_step.lines().map(|line| format!("{:indent$}{line}", "")));
        expected.steps[*index] = step.clone();
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let repaired = lines.join(line_end) + line_end;
    (Flow::parse(&repaired).ok()? == expected).then_some(repaired)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BY_HAND: &str = "# Mine\r\nversion: 1\r\nsteps:\r\n  - tool: reload\r\n\r\n  # Why\r\n  - tool: click\r\n    with:\r\n      \
        target: { role: button, name: 19 }\r\n  # The end\r\n";

    #[test]
    fn a_repair_keeps_comments_and_line_ends_or_is_not_made() {
        let mut step = Flow::parse(BY_HAND).unwrap().steps.remove(1);
        assert_eq!(step.arguments["target"]["name"], "19");
        step.arguments["target"]["name"] = "Save".into();
        let repairs = [(1, step)];
        let repaired = with_repairs(BY_HAND, &repairs).unwrap();
        assert!(repaired.starts_with(&BY_HAND[..BY_HAND.find("target").unwrap()]), "{repaired}");
        assert!(repaired.ends_with("name: Save\r\n  # The end\r\n"), "{repaired}");
        assert_eq!(with_repairs(&BY_HAND.replace("19 }", "19 } # The day"), &repairs), None);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (wrong, right, problem) in [
            ("version: 1", "version: 2\nlater: true", "line 2: it has format version 2"),
            ("    with:", "    whith:", "line 8: steps[1]: unknown field `whith`"),
            ("role: button", "rôle: button", "line 7: in a target, unknown field `rôle`"),
            ("{ role: button, name: 19 }", "e12", "line 7: e12 is a ref"),
            ("19 }", "19", "line 11: "),
        ] {
            let error = Flow::parse(&BY_HAND.replace(wrong, right)).err().unwrap();
            assert!(error.starts_with(problem), "{error}");
        }
    }
}
