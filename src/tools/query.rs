//! The arguments of `--caps query`, and its results, under playwright-proxy-mcp's names.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use troupe_actors::session::Request;
use troupe_browser::actions::{Action, ActionResult, Call, CallOptions, QuerySource, RunQuery, ViewPolicy};
use troupe_browser::{Expression, Navigation, Query};

use super::arguments::{Parsed, decode};
use super::{BrowserCommand, Command, schema};
use crate::reply::Wording;

const NAMES: [&str; 7] = ["jmespath_query", "flatten", "output_format", "offset", "limit", "cache_key", "silent_mode"];
const USUAL_LIMIT: usize = 1000;
const LARGEST_LIMIT: usize = 10_000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// Returns JSON: the nodes, each {role, name: {value}, ref, children}, through this JMESPath query, such as
    /// [?role == 'link'].name.value with flatten. It also has nvl, int, str and regex_replace.
    jmespath_query: Option<Parsed<Expression>>,
    /// Lists all nodes in order, without children.
    flatten: bool,
    output_format: Option<Format>,
    offset: usize,
    /// The most items to return, up to 10000.
    limit: Option<usize>,
    /// From an earlier result, to go on in the same data. Repeat its query too.
    cache_key: Option<String>,
    /// Returns no snapshot.
    silent_mode: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Yaml,
    Json,
}

fn yaml(items: &[Value]) -> String {
    let mut items = Value::from(items);
    items.sort_all_objects();
    serde_norway::to_string(&items).unwrap_or_default()
}

impl Options {
    pub fn declare(properties: &mut Value) {
        let (_, mut schema) = schema::of::<Self>();
        for name in NAMES {
            properties[name] = schema["properties"][name].take();
        }
    }

    pub fn has(name: &str) -> bool {
        NAMES.contains(&name)
    }

    /// Removes the query's arguments from a call. Returns `None` if the call asks only for its ordinary reply.
    pub fn take(arguments: &mut Map<String, Value>) -> Result<Option<Self>, String> {
        let mut given = Map::new();
        for name in NAMES {
            let Some(value) = arguments.remove(name) else { continue };
            let is_default =
                value == false || (name == "offset" && value == 0) || (name == "limit" && value == USUAL_LIMIT);
            if !is_default {
                given.insert(name.into(), value);
            }
        }
        if given.is_empty() {
            return Ok(None);
        }
        decode(given).map(Some)
    }

    /// Wraps a navigation, snapshot or script in a query, whose reply is one page of the results as JSON.
    pub fn command(self, source: Action) -> Result<Command, String> {
        let offset = self.offset;
        let limit = self.limit.unwrap_or(USUAL_LIMIT);
        if !(1..=LARGEST_LIMIT).contains(&limit) {
            return Err(format!("limit must be from 1 to {LARGEST_LIMIT}"));
        }
        let is_script = matches!(source, Action::Evaluate(_));
        let url =
            if let Action::Navigate(Navigation::To(url)) = &source { format!("{url:.500}") } else { String::new() };
        let format = self.output_format.unwrap_or(if is_script { Format::Json } else { Format::Yaml });
        let measure: fn(&Value) -> usize = match format {
            Format::Json => |item| item.to_string().len() + 1,
            Format::Yaml => |item| json!(yaml(std::slice::from_ref(item))).to_string().len(),
        };
        let expression = self.jmespath_query.map(|parsed| parsed.0);
        let query = Query { key: self.cache_key, flatten: self.flatten, expression, offset, limit, measure };
        let action = match source {
            source if self.silent_mode => source,
            Action::Navigate(to) => Action::Query(RunQuery { source: QuerySource::Navigation(to), query }),
            Action::Snapshot(snapshot) => Action::Query(RunQuery { source: QuerySource::Snapshot(snapshot), query }),
            Action::Evaluate(script) => Action::Query(RunQuery { source: QuerySource::Script(script), query }),
            _ => return Err("this tool takes no query".into()),
        };
        let options = CallOptions { view: ViewPolicy::Deferred, is_unread: self.silent_mode, ..CallOptions::default() };
        let call = Call { action, options };
        let wording = Wording::custom(move |outcome, context| {
            let slice = if let Ok(ActionResult::Query(slice)) = &outcome.result { slice.as_ref() } else { None };
            let error = outcome.result.as_ref().err().map(|error| context.renderer.failure(error));
            let total = slice.map_or(0, |slice| slice.total);
            let count = slice.map_or(0, |slice| slice.items.len());
            let has_more = offset.saturating_add(count) < total;
            // Fewer items may have fitted than were asked for. A client that adds the limit to the offset must not
            // skip the rest.
            let reported_limit = if has_more { count } else { limit };
            let mut result = json!({
                "success": outcome.result.is_ok(),
                "url": url,
                "cache_key": slice.map_or("", |slice| &slice.key),
                "total_items": total,
                "offset": offset,
                "limit": reported_limit,
                "has_more": has_more,
                "error": error,
                "output_format": format,
            });
            let field = if is_script { "result" } else { "snapshot" };
            result[field] = match (slice, format) {
                (None, _) => Value::Null,
                (Some(slice), Format::Json) => json!(slice.items),
                (Some(slice), Format::Yaml) => yaml(&slice.items).into(),
            };
            let was_renewed = slice.is_some_and(|slice| slice.renewed);
            let renewed = was_renewed.then_some("That cache_key has expired, so the page was read again.");
            Some(context.json_with_notes(result, renewed))
        });
        Ok(BrowserCommand::new(Request::Act(call), wording).into())
    }
}
