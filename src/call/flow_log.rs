//! Puts each call that acted into its session's log of steps, with a description in place of each target.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use troupe_browser::actions::{ActionResult, Outcome};
use troupe_browser::{Coverage, Note, ResolvedTarget, Selector, lock};

use super::{Follower, ToolCall};
use crate::flow::{LoggedStep, Observed, Step, steps_of_person, targets_in, tidy_description};
use crate::reply::{Renderer, flows};
use crate::server::Conversation;
use crate::tools::{Catalog, Role, step_tool};

/// These arguments say where a call runs, or are words for a person.
const LEFT_OUT: [&str; 6] = ["session", "browser_pool", "browser_instance", "element", "startElement", "endElement"];

static REF_IN_SCRIPT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"['"`](aria-ref=|ref=)?e\d+['"` ]"#).expect("the pattern is valid"));

impl<F: Follower> ToolCall<'_, F> {
    pub(super) fn log_for_flows(&mut self, outcome: &Outcome, conversation: &Conversation) {
        let Conversation { renderer, flow_log, .. } = conversation;
        let catalog = &self.server.catalog;
        let arguments = self.record.arguments.clone();
        let mut steps = Vec::new();
        match &outcome.result {
            Ok(ActionResult::WatchPerson(())) => lock(flow_log).is_paused = true,
            Ok(ActionResult::StopWatchingPerson(entries)) => {
                lock(flow_log).is_paused = false;
                let of_person = steps_of_person(entries, renderer);
                self.preface.push(flows::recorded(of_person.iter().map(Step::summary), catalog.has_flows));
                steps.extend(of_person.into_iter().map(LoggedStep::from));
            }
            // The recording has ended with its browser.
            Err(troupe_browser::Error::Recording { running: false }) => lock(flow_log).is_paused = false,
            _ if !catalog.has_flows => {}
            Ok(ActionResult::Bulk(bulk)) => {
                let given = catalog
                    .tidy(self.record.tool, arguments.unwrap_or_default())
                    .remove("commands")
                    .unwrap_or_default();
                for (command, done) in given.as_array().into_iter().flatten().zip(&bulk.done) {
                    let tool = step_tool(command["tool"].as_str().unwrap_or_default());
                    let Some(mut logged) =
                        step_of(catalog, &tool, Some(command["args"].clone()), &done.outcome, renderer)
                    else {
                        continue;
                    };
                    logged.step.until = command["until"].as_str().map(String::from);
                    steps.push(logged);
                }
            }
            _ => steps.extend(step_of(catalog, self.record.tool, arguments, outcome, renderer)),
        }
        if !catalog.has_flows {
            return;
        }
        let observed = Observed::of(outcome, renderer);
        if let Some(last) = steps.last_mut().filter(|_| outcome.view.is_some() && !outcome.failed())
            && !matches!(outcome.result, Ok(ActionResult::StopWatchingPerson(_)))
        {
            last.observed = observed.clone().condensed();
        }
        lock(flow_log).add(steps, observed.place.as_ref().map(|(url, _)| url.clone()));
        if self.is_step_of_flow {
            self.observed = Some((observed, renderer.content(outcome)));
        }
    }
}

/// There is no step for a call that failed or only looked. `arguments` is missing if they were too large to keep.
fn step_of(
    catalog: &Catalog,
    tool: &str,
    arguments: Option<Value>,
    outcome: &Outcome,
    renderer: &Renderer,
) -> Option<LoggedStep> {
    let mut flaw = arguments.is_none().then_some("is too large");
    let mut arguments = catalog.tidy(tool, arguments.unwrap_or_default());
    let mut role = catalog.role_in_flows(tool, arguments.contains_key("filename"));
    // A search that scrolled a list has brought in the row that later steps act on.
    if outcome.notes.iter().any(|note| matches!(note, Note::ListSearched(list) if list.coverage == Coverage::ToMatch)) {
        role = Role::Step;
    }
    if outcome.failed() || role == Role::None {
        return None;
    }
    arguments.retain(|name, _| !LEFT_OUT.contains(&name.as_str()));
    for field in
        arguments.get_mut("fields").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
    {
        field.retain(|name, _| name == "target" || name == "value");
    }
    if tool.starts_with("browser_mouse_") && tool.ends_with("_xy") {
        flaw = Some("goes by a bare position, where another control could be. Do it again with a target");
    }
    if arguments.get("code").and_then(Value::as_str).is_some_and(|code| REF_IN_SCRIPT.is_match(code)) {
        flaw = Some("names an element by a ref, which lasts only as long as its page. Do it again with a locator");
    }
    if matches!(&outcome.result, Ok(ActionResult::Press(pressed)) if pressed.is_secret) {
        flaw = Some("presses a key of a password. Do it again with browser_type");
    }
    if !describe_targets(&mut arguments, &outcome.targets, renderer) {
        flaw = Some("names an element that could not be described. Do it again with a selector");
    }
    // Text that went to the focused field is to go to that same field.
    if let ("browser_type", None, Some(focused)) = (tool, arguments.get("target"), outcome.targets.first()) {
        arguments.extend(description_of(focused, renderer).map(|target| ("target".into(), target)));
    }
    let observed = Observed::of(outcome, renderer).condensed();
    Some(LoggedStep { step: Step::new(tool, arguments), observed, is_look: role == Role::OnlyLast, flaw })
}

/// Returns false if a ref is left. A selector that never resolved, such as that of a last page's Next, stays as it is.
fn describe_targets(arguments: &mut Map<String, Value>, resolved: &[ResolvedTarget], renderer: &Renderer) -> bool {
    let mut is_lasting = true;
    for target in targets_in(arguments) {
        let given = target.as_str().unwrap_or_default().trim();
        match resolved.iter().find(|known| known.selector == given).and_then(|known| description_of(known, renderer)) {
            Some(description) => *target = description,
            None => is_lasting &= !given.parse().is_ok_and(|selector: Selector| selector.is_ref()),
        }
    }
    is_lasting
}

fn description_of(target: &ResolvedTarget, renderer: &Renderer) -> Option<Value> {
    tidy_description(&renderer.prose(target.description.as_ref()?))
}
