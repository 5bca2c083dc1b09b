//! A snapshot's lines as the tree of nodes that playwright-proxy-mcp's queries are written against.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::view::lines::Line;

/// Deeper lines become their parents' siblings.
const DEEPEST: usize = 50;

fn node(text: &str) -> Value {
    static HEAD: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r#"^(\w+)(?: "((?:\\"|[^"])*)")?"#, r#"^ \[([^\]=]+)(?:=(?:"((?:\\"|[^"])*)"|(\S*)))?\]"#]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let unescaped = |text: &str| text.replace("\\\"", "\"");
    let Some(head) = HEAD[0].captures(text).filter(|head| &head[1] != "text") else {
        return text.trim_start_matches("text: ").into();
    };
    let (mut node, mut name, mut rest) =
        (json!({ "role": &head[1] }), head.get(2).map(|name| unescaped(name.as_str())), &text[head[0].len()..]);
    if &head[1] == "clickable" {
        node["cursor"] = "pointer".into();
    }
    while let Some(state) = HEAD[1].captures(rest) {
        let value = state.get(2).or(state.get(3)).map_or(true.into(), |value| Value::from(unescaped(value.as_str())));
        match &state[1] {
            "collapsed" => node["expanded"] = false.into(),
            "level" => node["level"] = json!(value.as_str().and_then(|level| level.parse::<u32>().ok())),
            key @ ("checked" | "disabled" | "expanded" | "pressed" | "selected" | "ref") => node[key] = value,
            key => node["props"][key] = value,
        }
        rest = &rest[state[0].len()..];
    }
    if let Some(label) = rest.strip_prefix(": ").and_then(|inline| name.replace(inline.into())) {
        node["props"]["label"] = label.into();
    }
    if let Some(name) = name {
        node["name"] = json!({ "value": name, "is_regex": false });
    }
    node
}

pub fn tree(lines: &[Line]) -> Value {
    fn level(mut lines: &[Line], depth: usize) -> Vec<Value> {
        let mut nodes = Vec::new();
        while let [first, rest @ ..] = lines {
            let mut node = node(&first.text);
            let can_nest = node.is_object() && depth < DEEPEST;
            let (below, after) =
                rest.split_at(rest.iter().take_while(|line| can_nest && line.depth > first.depth).count());
            if !below.is_empty() {
                node["children"] = level(below, depth + 1).into();
            }
            nodes.push(node);
            lines = after;
        }
        nodes
    }
    level(lines, 0).into()
}

/// Every node in document order, without its children, and with where it stood.
pub fn flatten(tree: &Value) -> Value {
    fn visit(nodes: &Value, depth: usize, parent: &Value, flat: &mut Vec<Value>) {
        for node in nodes.as_array().into_iter().flatten().filter(|node| node.is_object()) {
            let own = node.as_object().into_iter().flatten().filter(|(key, _)| *key != "children");
            let mut entry = Value::from(own.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>());
            (entry["_depth"], entry["_parent_role"], entry["_index"]) =
                (depth.into(), parent.clone(), flat.len().into());
            flat.push(entry);
            visit(&node["children"], depth + 1, &node["role"], flat);
        }
    }
    let mut flat = Vec::new();
    visit(tree, 0, &Value::Null, &mut flat);
    flat.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_becomes_a_node() {
        let name = |value| json!({ "value": value, "is_regex": false });
        for (line, meant) in [
            ("text: a [ref=e1]", json!("a [ref=e1]")),
            (
                r#"heading "A \"b\": c" [level=2] [ref=e1]:"#,
                json!({ "role": "heading", "level": 2, "ref": "e1", "name": name("A \"b\": c") }),
            ),
            (
                r#"link "A" [ref=e2] [url=http://[::1]/?a[]=1]"#,
                json!({ "role": "link", "ref": "e2", "props": { "url": "http://[::1]/?a[]=1" }, "name": name("A") }),
            ),
            (
                r#"textbox "Q" [invalid="No ] here"] [ref=e3]: x [y]"#,
                json!({ "role": "textbox", "ref": "e3", "props": { "invalid": "No ] here", "label": "Q" }, "name": name("x [y]") }),
            ),
            (
                "checkbox [checked=mixed] [collapsed]",
                json!({ "role": "checkbox", "checked": "mixed", "expanded": false }),
            ),
        ] {
            assert_eq!(node(line), meant);
        }
    }
}
