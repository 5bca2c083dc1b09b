//! Reads the style rules that match an element and its ancestors.

use std::collections::HashMap;

use chromiumoxide::cdp::browser_protocol::dom::RequestNodeParams;
use serde::Deserialize;
use serde_json::{Value, json};

use super::evaluate;
use super::host::Host;
use super::session::Session;
use crate::engine::{RuleOrigin, StyleDeclaration, StyleRule, StyleSheet};
use crate::error::{Error, Result};
use crate::model::Frame;
use crate::sync::{OnDrop, lock};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Matched {
    inline_style: Option<Style>,
    attributes_style: Option<Style>,
    #[serde(rename = "matchedCSSRules")]
    rules: Vec<Match>,
    inherited: Vec<Matched>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Match {
    rule: Rule,
    matching_selectors: Vec<usize>,
}

/// Each list of enclosing rules runs from the inside out.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    style_sheet_id: Option<String>,
    selector_list: SelectorList,
    nesting_selectors: Vec<String>,
    origin: String,
    style: Style,
    media: Vec<Text>,
    container_queries: Vec<Text>,
    supports: Vec<Text>,
    layers: Vec<Text>,
}

#[derive(Default, Deserialize)]
struct SelectorList {
    selectors: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Text {
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Style {
    css_properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Property {
    name: String,
    value: String,
    important: bool,
    /// It stands in a comment.
    disabled: bool,
    parsed_ok: Option<bool>,
    range: Option<Range>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_line: u32,
    start_column: u32,
}

#[derive(Deserialize)]
struct SheetAdded {
    header: Header,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    style_sheet_id: String,
    #[serde(rename = "sourceURL")]
    url: String,
    #[serde(rename = "sourceMapURL")]
    map_url: Option<String>,
    owner_node: Option<u64>,
    start_line: f64,
    is_mutable: bool,
}

pub async fn rules(host: &Host, frame: &Frame, element: &str) -> Result<Vec<Vec<StyleRule>>> {
    let session = lock(&host.targets).target_of(&frame.id).ok_or(Error::DocumentGone)?.session.clone();
    let mut added = lock(&host.targets).taps.open(&session, "CSS.styleSheetAdded");
    let _disable = OnDrop(|| {
        session.post_raw("CSS.disable", json!({}));
        session.post_raw("DOM.disable", json!({}));
    });
    // Nodes have no ids until the document has been asked for.
    session.execute_raw("DOM.getDocument", json!({ "depth": 0 })).await?;
    session.execute_raw("CSS.enable", json!({})).await?;
    let request = |object_id: Option<_>| RequestNodeParams::new(object_id.unwrap_or_default());
    let node: Value = evaluate::with_element(host, frame, element, request).await?;
    let mut matched: Matched = session.query_raw("CSS.getMatchedStylesForNode", node).await?;

    let ancestors = std::mem::take(&mut matched.inherited);
    let generations: Vec<Matched> = [matched].into_iter().chain(ancestors).collect();
    let mut sheets = HashMap::new();
    for SheetAdded { header } in added.arrived() {
        let mut matches = generations.iter().flat_map(|generation| &generation.rules);
        if matches.any(|found| found.rule.style_sheet_id.as_ref() == Some(&header.style_sheet_id)) {
            sheets.insert(header.style_sheet_id.clone(), sheet_of(&session, header).await);
        }
    }
    Ok(generations.into_iter().map(|generation| in_cascade_order(generation, &sheets)).collect())
}

async fn sheet_of(session: &Session, header: Header) -> StyleSheet {
    let mut owner = None;
    if let Some(node) = header.owner_node.filter(|_| header.url.is_empty()) {
        owner = opening_tag(session, node).await;
    }
    StyleSheet {
        url: header.url,
        owner,
        map_url: header.map_url.filter(|url| !url.is_empty()),
        first_line: header.start_line as u32,
        is_edited: header.is_mutable,
    }
}

/// Development servers name the original file in an attribute of the `<style>` that they add.
async fn opening_tag(session: &Session, node: u64) -> Option<String> {
    let described: Value = session.query_raw("DOM.describeNode", json!({ "backendNodeId": node })).await.ok()?;
    let mut tag = format!("<{}", described["node"]["localName"].as_str()?);
    for attribute in described["node"]["attributes"].as_array()?.chunks_exact(2) {
        let name = attribute[0].as_str()?;
        if name == "id" || name.starts_with("data-") {
            tag += &format!(" {name}=\"{}\"", attribute[1].as_str()?);
        }
    }
    Some(tag + ">")
}

fn in_cascade_order(matched: Matched, sheets: &HashMap<String, StyleSheet>) -> Vec<StyleRule> {
    let matches = matched.rules.into_iter().map(|found| rule_of(found, sheets));
    let (mut rules, of_author): (Vec<_>, Vec<_>) = matches.partition(|rule| rule.origin == RuleOrigin::Browser);
    rules.extend(matched.attributes_style.map(|style| bare_rule(RuleOrigin::Attribute, style)));
    rules.extend(of_author);
    rules.extend(matched.inline_style.map(|style| bare_rule(RuleOrigin::StyleAttribute, style)));
    rules
}

fn bare_rule(origin: RuleOrigin, style: Style) -> StyleRule {
    StyleRule {
        origin,
        selector: String::new(),
        layer: String::new(),
        conditions: Vec::new(),
        sheet: None,
        declarations: declarations_of(style),
    }
}

fn rule_of(Match { rule, matching_selectors }: Match, sheets: &HashMap<String, StyleSheet>) -> StyleRule {
    let matching = matching_selectors.iter().filter_map(|&index| rule.selector_list.selectors.get(index));
    let mut selector = matching.map(|selector| selector.text.as_str()).collect::<Vec<_>>().join(", ");
    for outer in &rule.nesting_selectors {
        let outer = if outer.contains(',') { format!(":is({outer})") } else { outer.clone() };
        // Each level could multiply the length, so only the first `&` is filled in.
        selector = if selector.is_empty() { outer } else { selector.replacen('&', &outer, 1) };
    }

    let mut conditions = Vec::new();
    for (keyword, list) in
        [("media", &rule.media), ("container", &rule.container_queries), ("supports", &rule.supports)]
    {
        conditions.extend(list.iter().map(|condition| format!("@{keyword} {}", condition.text)));
    }
    let layer_name = |layer: &Text| if layer.text.is_empty() { "(unnamed)".into() } else { layer.text.clone() };
    StyleRule {
        origin: if rule.origin == "user-agent" { RuleOrigin::Browser } else { RuleOrigin::Sheet },
        selector,
        layer: rule.layers.iter().rev().map(layer_name).collect::<Vec<_>>().join("."),
        conditions,
        sheet: rule.style_sheet_id.and_then(|id| sheets.get(&id)).cloned(),
        declarations: declarations_of(rule.style),
    }
}

/// Chromium lists the declarations as they were written, with their ranges, and then once more as it has parsed them.
fn declarations_of(style: Style) -> Vec<StyleDeclaration> {
    let has_text = style.css_properties.iter().any(|property| property.range.is_some());
    let mut declarations = Vec::new();
    for property in style.css_properties {
        if property.range.is_some() != has_text || property.disabled || property.parsed_ok == Some(false) {
            continue;
        }
        declarations.push(StyleDeclaration {
            value: property.value.trim_end_matches("!important").trim().into(),
            name: property.name,
            is_important: property.important,
            position: property.range.map_or((0, 0), |range| (range.start_line, range.start_column)),
        });
    }
    declarations
}
