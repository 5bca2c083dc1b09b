//! The arguments of `--caps query`, and its results, under playwright-proxy-mcp's names.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use troupe_actors::session::Request;
use troupe_browser::{Action, Did, Expression, Navigation, Outcome, Query, Slice};

use super::advice::failure;
use super::arguments::{Parsed, decode};
use super::words::Asides;
use super::{Command, schema};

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
        let mut own = schema::of::<Self>().1;
        NAMES.iter().for_each(|name| properties[name] = own["properties"][name].take());
    }

    pub fn has(name: &str) -> bool {
        NAMES.contains(&name)
    }

    /// None, if the call asks for nothing but its ordinary reply.
    pub fn take(arguments: &mut Map<String, Value>) -> Result<Option<Self>, String> {
        let given = NAMES.iter().filter_map(|name| arguments.remove_entry(*name));
        let usual = |(name, value): &(String, Value)| {
            *value == false || (name == "offset" && *value == 0) || (name == "limit" && *value == USUAL_LIMIT)
        };
        let given: Map<_, _> = given.filter(|given| !usual(given)).collect();
        (!given.is_empty()).then(|| decode(given)).transpose()
    }

    pub fn command(self, source: Action) -> Result<Command, String> {
        let (offset, limit) = (self.offset, self.limit.unwrap_or(USUAL_LIMIT));
        if !(1..=LARGEST_LIMIT).contains(&limit) {
            return Err(format!("limit must be from 1 to {LARGEST_LIMIT}"));
        }
        let is_script = matches!(source, Action::Evaluate { .. });
        let url =
            if let Action::Navigate(Navigation::To(url)) = &source { format!("{url:.500}") } else { String::new() };
        let format = self.output_format.unwrap_or(if is_script { Format::Json } else { Format::Yaml });
        let measure: fn(&Value) -> usize = match format {
            Format::Json => |item| item.to_string().len() + 1,
            Format::Yaml => |item| json!(yaml(std::slice::from_ref(item))).to_string().len(),
        };
        let expression = self.jmespath_query.map(|parsed| parsed.0);
        let query = Query { key: self.cache_key, flatten: self.flatten, expression, offset, limit, measure };
        let action = if self.silent_mode {
            Action::Silently(source.into())
        } else {
            Action::Query { source: source.into(), query }
        };
        let voice = move |outcome: &Outcome, asides: &mut Asides| {
            let slice = if let Ok(Did::Sliced(slice)) = &outcome.result { Some(slice) } else { None };
            let (total, count) = slice.map_or((0, 0), |slice| (slice.total, slice.items.len()));
            let has_more = offset.saturating_add(count) < total;
            // A client that adds the limit to the offset must skip nothing, though fewer items fitted.
            let mut result = json!({
                "success": outcome.result.is_ok(), "url": url, "cache_key": slice.map_or("", |slice| &slice.key),
                "total_items": total, "offset": offset, "limit": if has_more { count } else { limit }, "has_more": has_more,
                "error": outcome.result.as_ref().err().map(failure), "output_format": format,
            });
            let items =
                |Slice { items, .. }: &Slice| if format == Format::Json { json!(items) } else { yaml(items).into() };
            result[if is_script { "result" } else { "snapshot" }] = json!(slice.map(items));
            let renewed =
                slice.filter(|slice| slice.renewed).map(|_| "That cache_key has expired, so the page was read again.");
            Some(asides.beside(result, renewed))
        };
        Ok(Command::Browser(Request::Act(action), Some(Box::new(voice))))
    }
}
