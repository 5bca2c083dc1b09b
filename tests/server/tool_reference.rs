//! Keeps docs/tools.md what the definitions say. `UPDATE_GENERATED=1 scripts/test tool_reference` writes it.

use std::fmt::Write;

use crate::support::*;

const OPENING: &str = "# Tools

Generated from the definitions. Bold arguments are required. Every tool that uses a browser also takes `session` and, with
[pools](pools.md), `browser_pool` and `browser_instance`.
";

fn listed(flags: &str) -> Vec<Value> {
    let troupe = Troupe::new().file("pools.toml", "[pools.main]\ninstances = 1\nheaded = true");
    let client = troupe.flags(&flags.split_whitespace().collect::<Vec<_>>()).stdio().0;
    client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

fn arguments(schema: &Value) -> Vec<String> {
    let describe = |(name, field): (&String, &Value)| {
        let mark = if schema["required"].as_array().is_some_and(|required| required.contains(&json!(name))) {
            "**"
        } else {
            ""
        };
        let choices = field["enum"]
            .as_array()
            .map(|choices| choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
        let inner = Some(arguments(field.get("items").unwrap_or(field)).join(", ")).filter(|inner| !inner.is_empty());
        let kind = Some(field["type"].as_str().unwrap().to_owned()).filter(|kind| kind != "string");
        let detail = choices.or(inner.map(|inner| format!("{} of {inner}", field["type"].as_str().unwrap()))).or(kind);
        format!("{mark}`{name}`{mark}{}", detail.map_or(String::new(), |detail| format!(" ({detail})")))
    };
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| *name != "session")
        .map(describe)
        .collect()
}

#[test]
fn the_reference_is_current() {
    let (core, mut text) = (listed(""), OPENING.to_owned());
    let capabilities = CAPABILITIES
        .split(',')
        .filter(|name| *name != "query")
        .chain(["handoff", "webmcp"])
        .map(|name| format!("--caps {name}"));
    let others = ["--config pools.toml", "--tools playwright", "--tools simple"].map(String::from);
    for flags in ["--tools browser".into()].into_iter().chain(capabilities).chain(others) {
        let title = if flags.contains("pools") { "With pools".into() } else { format!("`{flags}`") };
        write!(text, "\n## {title}\n\n| Tool | Does | Arguments |\n| --- | --- | --- |\n").unwrap();
        for tool in listed(&flags)
            .iter()
            .filter(|tool| flags == "--tools browser" || core.iter().all(|known| known["name"] != tool["name"]))
        {
            let [name, description] = ["name", "description"].map(|field| tool[field].as_str().unwrap());
            writeln!(text, "| `{name}` | {description} | {} |", arguments(&tool["inputSchema"]).join(", ")).unwrap();
        }
    }
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(project("docs/tools.md"), &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(project("docs/tools.md")).unwrap() == text,
        "run UPDATE_GENERATED=1 scripts/test tool_reference"
    );
}
