//! The tools that this server lists, and the way from a call's arguments to a command.

use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};
use troupe_actors::session::Request;
use troupe_browser::Action;

use super::{Command, Effect, Extra, Invocation, Tool, arguments, browser, schema};

pub struct Entry {
    pub name: &'static str,
    description: String,
    effect: Effect,
    extras: &'static [Extra],
    schema: Value,
    translate: fn(Map<String, Value>, &Catalog) -> Result<Command, String>,
}

impl Entry {
    pub(super) fn of<T: Tool>() -> Self {
        let (description, mut schema) = schema::of::<T>();
        for extra in T::EXTRAS {
            let (name, description) = match extra {
                Extra::Cursor => ("cursor", "Continues a long reply."),
                Extra::Filename => ("filename", "Saves the result to a file instead."),
                Extra::Description(name) => (*name, "Describes it, for the user."),
            };
            schema["properties"][name] = json!({ "type": "string", "description": description });
        }
        schema["properties"]["session"] = json!({ "type": "string" });
        let translate = |arguments, catalog: &Catalog| arguments::decode::<T>(arguments)?.command(catalog);
        Self { name: T::NAME, description, effect: T::EFFECT, extras: T::EXTRAS, schema, translate }
    }
}

pub struct Catalog {
    entries: Vec<Entry>,
}

impl Catalog {
    pub fn new() -> Self {
        Self { entries: browser::tools() }
    }

    pub fn instructions(&self) -> &'static str {
        browser::INSTRUCTIONS
    }

    /// With `routable`, clients are asked to mirror `session` in a header, for proxies to route on.
    pub fn list(&self, routable: bool) -> Vec<rmcp::model::Tool> {
        let describe = |entry: &Entry| {
            let mut schema = entry.schema.clone();
            if routable {
                schema["properties"]["session"]["x-mcp-header"] = "Session".into();
            }
            let hints = ToolAnnotations::new().read_only(entry.effect == Effect::Reads);
            let hints =
                if entry.effect == Effect::Reads { hints } else { hints.destructive(entry.effect == Effect::Acts) };
            rmcp::model::Tool::new(
                entry.name,
                entry.description.clone(),
                schema.as_object().cloned().unwrap_or_default(),
            )
            .annotate(hints)
        };
        self.entries.iter().map(describe).collect()
    }

    /// The error has advice if the name is known, and not served.
    pub fn find(&self, name: &str) -> Result<&Entry, Option<String>> {
        self.entries.iter().find(|entry| entry.name == name).ok_or_else(|| browser::left_out(name))
    }

    pub fn invoke(&self, entry: &Entry, arguments: Value) -> Result<Invocation, String> {
        let in_context = |problem| format!("Bad arguments for {}: {problem}.", entry.name);
        let (mut arguments, ignored) = arguments::coerce(arguments, &entry.schema).map_err(in_context)?;
        let mut take = |name: &str| arguments.remove(name).and_then(|value| value.as_str().map(str::to_owned));
        let session = take("session")
            .map(|id| id.parse().map_err(|_| format!("session {id:.50} is not a session's id")))
            .transpose()
            .map_err(in_context)?;
        let mut extra = |extra, name| entry.extras.contains(&extra).then(|| take(name)).flatten();
        let command = match (extra(Extra::Cursor, "cursor"), extra(Extra::Filename, "filename")) {
            (Some(cursor), _) => Action::Continue(cursor).into(),
            (None, filename) => match ((entry.translate)(arguments, self).map_err(in_context)?, filename) {
                (Command::Browser(Request::Act(action)), Some(name)) => {
                    Action::Save { action: action.into(), name }.into()
                }
                (command, _) => command,
            },
        };
        let preface = ignored
            .iter()
            .take(5)
            .map(|name| format!("Ignored the unknown argument {:?}.", format!("{name:.40}")))
            .collect();
        Ok(Invocation { command, session, preface })
    }
}
