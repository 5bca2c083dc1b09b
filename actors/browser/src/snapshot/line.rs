//! The grammar of a snapshot's line, which no other code knows:
//!
//! ```text
//! - role "name" [state] [state=value] [ref=e1] [url=…] [box=…]: content
//! ```
//!
//! Any part after the role may be absent. A line that ends in a colon has its content on the deeper lines below it.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use super::node::{Content, Inline, Node, State};
use crate::text::PageText;

/// What stands between one pair of square brackets.
pub(super) struct Attribute<'a> {
    pub key: Cow<'a, str>,
    pub value: AttributeValue<'a>,
}

pub(super) enum AttributeValue<'a> {
    /// The key says it all, as in `[checked]`.
    Flag,
    Unquoted(Cow<'a, str>),
    Quoted(&'a str),
}

impl<'a> Attribute<'a> {
    fn flag(key: impl Into<Cow<'a, str>>) -> Self {
        Self { key: key.into(), value: AttributeValue::Flag }
    }

    fn unquoted(key: &'a str, value: impl Into<Cow<'a, str>>) -> Self {
        Self { key: key.into(), value: AttributeValue::Unquoted(value.into()) }
    }

    fn quoted(key: &'a str, value: &'a str) -> Self {
        Self { key: key.into(), value: AttributeValue::Quoted(value) }
    }
}

impl Display for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.value {
            AttributeValue::Flag => write!(f, "[{}]", self.key),
            AttributeValue::Unquoted(value) => write!(f, "[{}={value}]", self.key),
            AttributeValue::Quoted(value) => write!(f, "[{}={}]", self.key, Quoted(value)),
        }
    }
}

impl State {
    pub(super) fn attribute(&self) -> Attribute<'_> {
        match self {
            Self::Type(input_type) => Attribute::unquoted("type", input_type),
            Self::Range(min, max) => Attribute::unquoted("range", format!("{min}..{max}")),
            Self::Checked => Attribute::flag("checked"),
            Self::Mixed => Attribute::unquoted("checked", "mixed"),
            Self::Pressed => Attribute::flag("pressed"),
            Self::Expanded => Attribute::flag("expanded"),
            Self::Collapsed => Attribute::flag("collapsed"),
            Self::Selected => Attribute::flag("selected"),
            Self::Current => Attribute::flag("current"),
            Self::Disabled => Attribute::flag("disabled"),
            Self::Readonly => Attribute::flag("readonly"),
            Self::Required => Attribute::flag("required"),
            Self::Invalid(None) => Attribute::flag("invalid"),
            Self::Invalid(Some(message)) => Attribute::quoted("invalid", message),
            Self::Placeholder(text) => Attribute::quoted("placeholder", text),
            Self::Level(level) => Attribute::unquoted("level", level.to_string()),
            Self::Draggable => Attribute::flag("draggable"),
            Self::Sorted(direction) => Attribute::unquoted("sorted", direction),
            Self::Selection(text) => Attribute::quoted("selection", text),
            Self::Inert => Attribute::flag("inert"),
            Self::Scrollable => Attribute::flag("scrollable"),
            Self::PartlyShown => Attribute::flag("partly shown"),
            Self::ScrolledToEnd => Attribute::flag("scrollable, at end"),
            Self::Rendered { shown, total, noun, is_estimate } => {
                let about = if *is_estimate { "about " } else { "" };
                Attribute::flag(format!("only {shown} of {about}{total} {noun} rendered"))
            }
            Self::AsBefore { has_exceptions: false } => Attribute::flag("as before"),
            Self::AsBefore { has_exceptions: true } => Attribute::flag("as before, except"),
            Self::RenderedRange { first, last } => Attribute::unquoted("rows", format!("{first}..{last}")),
        }
    }
}

/// Whom a line is written for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Reading,
    /// Refs and heading levels are left out, because they are not the page's words.
    Searching,
}

impl Node {
    /// The node's line for a reply, without its indentation and its dash.
    pub fn text(&self) -> PageText {
        self.line().into()
    }

    /// The node's line, without its indentation and its dash.
    pub(crate) fn line(&self) -> String {
        self.line_for(Purpose::Reading)
    }

    /// The bytes that the line takes in a snapshot, with its indentation, dash and line break.
    pub(crate) fn size(&self) -> usize {
        let mut counter = ByteCounter(0);
        let _ = self.write_line(&mut counter, Purpose::Reading);
        2 * self.depth + "- ".len() + counter.0 + "\n".len()
    }

    /// The line as a search sees it: without `text: `, refs and heading levels.
    pub(crate) fn searchable_text(&self) -> String {
        match &self.content {
            Content::Text(text) if self.role == "text" => text.clone(),
            _ => self.line_for(Purpose::Searching),
        }
    }

    /// Whether the line holds these words.
    pub(crate) fn mentions(&self, words: &str) -> bool {
        self.line().contains(words)
    }

    /// What the line has after its colon, if anything.
    pub(super) fn content_text(&self) -> Option<Cow<'_, str>> {
        self.content.text(Purpose::Reading)
    }

    fn line_for(&self, purpose: Purpose) -> String {
        let mut line = String::new();
        let _ = self.write_line(&mut line, purpose);
        line
    }

    fn write_line(&self, out: &mut dyn Write, purpose: Purpose) -> fmt::Result {
        self.write_line_as(&self.role, out, purpose)
    }

    /// The node as a piece of a row, where it goes without saying that it is a cell.
    fn piece_for(&self, purpose: Purpose) -> String {
        let role = if self.role() == "gridcell" { "" } else { self.role() };
        let mut piece = String::new();
        let _ = self.write_line_as(role, &mut piece, purpose);
        piece
    }

    fn write_line_as(&self, role: &str, out: &mut dyn Write, purpose: Purpose) -> fmt::Result {
        out.write_str(role)?;
        // A list box that is marked as presentation has no role, so its line starts with its next part.
        let mut separator = if role.is_empty() { "" } else { " " };
        let mut write_part = |part: &dyn Display| {
            out.write_str(separator)?;
            separator = " ";
            write!(out, "{part}")
        };

        if !self.name.is_empty() {
            write_part(&Quoted(&self.name))?;
        }
        for state in &self.states {
            if purpose == Purpose::Reading || !matches!(state, State::Level(_)) {
                write_part(&state.attribute())?;
            }
        }
        if let Some(number) = self.reference
            && purpose == Purpose::Reading
        {
            write_part(&format_args!("[ref=e{number}]"))?;
        }
        if let Some(url) = &self.url {
            write_part(&Attribute::unquoted("url", url))?;
        }
        if let Some(bounds) = &self.bounds {
            write_part(&Attribute::unquoted("box", bounds))?;
        }

        match self.content.text(purpose) {
            Some(text) => write!(out, ": {text}"),
            None if self.content == Content::Empty => Ok(()),
            None => out.write_str(":"),
        }
    }
}

/// Writes the whole line, with its indentation, dash and line break.
#[cfg(test)]
impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:indent$}- ", "", indent = 2 * self.depth)?;
        self.write_line(f, Purpose::Reading)?;
        f.write_str("\n")
    }
}

impl Content {
    fn text(&self, purpose: Purpose) -> Option<Cow<'_, str>> {
        match self {
            Self::Empty | Self::Children | Self::Frame => None,
            Self::Text(text) => Some(text.into()),
            Self::Cells(cells) => Some(cells_text(cells, purpose).into()),
            Self::Options { shown, more: 0 } => Some(shown.join(" | ").into()),
            Self::Options { shown, more } => Some(format!("{} | and {more} more", shown.join(" | ")).into()),
            Self::Cover { role, name } => Some(format!("what follows is behind {role} {}", Quoted(name)).into()),
            Self::Run { count, first_ref } => {
                let last_ref = first_ref + *count as u64 - 1;
                Some(format!("{count} like these, with the refs e{first_ref} to e{last_ref}").into())
            }
            Self::Gap(count) => Some(format!("{count} lines between").into()),
            Self::Unchanged(1) => Some("1 line as before".into()),
            Self::Unchanged(count) => Some(format!("{count} lines as before, with the same refs").into()),
            Self::UnloadedFrame => Some("(not loaded)".into()),
        }
    }
}

/// Joins a row's cells with bars. A bar inside a cell is escaped.
fn cells_text(cells: &[Vec<Inline>], purpose: Purpose) -> String {
    let is_blank = |character: char| character.is_whitespace() || character == '\u{feff}';
    let piece_text = |piece: &Inline| match piece {
        Inline::Text(text) => text.replace('|', "\\|"),
        Inline::Node(node) => node.piece_for(purpose).replace('|', "\\|"),
    };
    let cell_text = |cell: &Vec<Inline>| cell.iter().map(piece_text).collect::<Vec<_>>().join(" ");

    let joined = cells.iter().map(cell_text).collect::<Vec<_>>().join(" | ");
    let mut text = joined.trim_end_matches(is_blank);
    // The space before the first bar goes, but the indentation of code in the first cell stays.
    if cells.first().is_some_and(Vec::is_empty) {
        text = text.trim_start_matches(is_blank);
    }
    text.to_owned()
}

/// Text in double quotes, with its own quotes escaped.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("\"")?;
        for (index, piece) in self.0.split('"').enumerate() {
            if index > 0 {
                f.write_str("\\\"")?;
            }
            f.write_str(piece)?;
        }
        f.write_str("\"")
    }
}

/// Measures text without keeping it.
struct ByteCounter(usize);

impl Write for ByteCounter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex::Regex;
    use serde_json::json;

    use crate::snapshot::examples::node;
    use crate::text::inert;

    #[test]
    fn each_kind_of_node_has_its_line() {
        for (sent, line) in [
            (json!({ "role": "text", "text": "a" }), "text: a"),
            (json!({ "role": "listitem", "parent": true }), "listitem:"),
            (json!({ "role": "iframe", "name": "A \"b\"", "ref": 1, "frame": true }), r#"iframe "A \"b\"" [ref=e1]:"#),
            (
                json!({ "role": "link", "ref": 1, "url": "/a", "box": "1,2,3,4" }),
                "link [ref=e1] [url=/a] [box=1,2,3,4]",
            ),
            (
                json!({ "role": "slider", "states": [{ "range": ["0", "9"] }, { "invalid": null }], "text": "5" }),
                "slider [range=0..9] [invalid]: 5",
            ),
            (
                json!({ "role": "options", "options": { "shown": ["a", "b"], "more": 2 } }),
                "options: a | b | and 2 more",
            ),
            (
                json!({ "role": "covered", "cover": { "role": "dialog", "name": "" } }),
                "covered: what follows is behind dialog \"\"",
            ),
            (
                json!({ "role": "row", "cells": [[], ["a|b", { "role": "button", "ref": 2 }], []] }),
                r"row: | a\|b button [ref=e2] |",
            ),
        ] {
            assert_eq!(node(sent).line(), line);
        }
    }

    #[test]
    fn a_search_sees_no_refs_or_levels() {
        let heading = json!({ "role": "heading", "name": "A", "states": [{ "level": 2 }], "ref": 2 });
        let row = node(json!({ "role": "row", "states": ["selected"], "ref": 1, "cells": [[heading], ["b"]] }));
        assert_eq!(row.searchable_text(), "row [selected]: heading \"A\" | b");
        assert_eq!(node(json!({ "role": "text", "text": "a" })).searchable_text(), "a");
    }

    /// Text made of the pieces of the grammar, made inert as the page's script makes it.
    fn page_text() -> impl Strategy<Value = String> {
        r#"(\[ref=|e7|\]|\[|ref|=|"|\\|\||: |- |\n| |é){0,8}"#.prop_map(|text| inert(&text))
    }

    proptest! {
        #![proptest_config(crate::text::seeded(300))]

        #[test]
        fn page_text_forges_no_line_and_no_ref(texts in prop::array::uniform6(page_text()), depth in 0..4_usize) {
            static REF: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| Regex::new(r"ref=e(\d+)").unwrap());
            let [label, name, placeholder, value, before, after] = texts;
            let states = json!([{ "placeholder": placeholder }]);
            let field = json!({ "role": "textbox", "name": name, "states": states, "ref": 2, "text": value });
            let cells = json!([[before, field], [after]]);
            let row = node(json!({ "depth": depth, "role": "row", "name": label, "ref": 1, "cells": cells }));

            let written = row.to_string();
            let written_refs: Vec<u64> = REF.captures_iter(&written).map(|found| found[1].parse().unwrap()).collect();
            let listed_refs: Vec<u64> = row.elements().iter().map(|element| element.number).collect();
            prop_assert_eq!(written.lines().count(), 1);
            prop_assert_eq!(row.size(), written.len());
            prop_assert_eq!(written_refs, [1, 2]);
            prop_assert_eq!(listed_refs, [1, 2]);
        }
    }
}
