//! Splits CSS into compounds, so that a match can cross shadow roots, and lifts out Playwright's pseudo-classes.

use serde::Serialize;

use super::scan::{bracketed, is_balanced, position_top_level, split_top_level, unquote};
use super::{Parsed, Pattern, SelectorError, Step, regex};

pub const DEEPEST: usize = 100;
const OURS: [&str; 4] = [":visible", ":text", ":has-text", ":contains"];

/// Alternatives, each a row of compounds.
pub type List = Vec<Vec<Compound>>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Compound {
    /// How it relates to the one before.
    combinator: char,
    /// What the browser can match by itself.
    css: String,
    filters: Vec<Step>,
}

pub fn parse(source: &str, depth: usize) -> Parsed<List> {
    if depth > DEEPEST {
        return Err(SelectorError::TooDeep);
    }
    if !is_balanced(source) {
        return Err(SelectorError::Unclosed(source.into()));
    }
    split_top_level(source, ',').into_iter().map(|alternative| compounds(alternative, depth)).collect()
}

fn compounds(mut rest: &str, depth: usize) -> Parsed<Vec<Compound>> {
    let is_combinator = |character: char| ">+~".contains(character);
    let mut row = Vec::new();
    loop {
        let combinator = rest.chars().next().filter(|&first| is_combinator(first));
        rest = rest[combinator.map_or(0, char::len_utf8)..].trim_start();
        let end = position_top_level(rest, |character| character.is_whitespace() || is_combinator(character))
            .unwrap_or(rest.len());
        if end == 0 {
            return Err(SelectorError::Empty);
        }
        row.push(compound(combinator.unwrap_or(' '), &rest[..end], depth)?);
        rest = rest[end..].trim_start();
        if rest.is_empty() {
            return Ok(row);
        }
    }
}

fn compound(combinator: char, source: &str, depth: usize) -> Parsed<Compound> {
    let mut pieces = split_top_level(source, ':').into_iter();
    let mut css = pieces.next().unwrap_or_default().to_owned();
    let mut filters = Vec::new();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(['(', '.', '#', '[']).unwrap_or(piece.len()));
        let (argument, after) = if rest.starts_with('(') { bracketed(rest).unwrap_or(("", rest)) } else { ("", rest) };
        let text = || unquote(argument.trim()).unwrap_or(argument.trim().into());
        let holds_ours = OURS.iter().any(|ours| argument.contains(ours));
        filters.push(match name {
            "visible" => Step::Visible(true),
            "has-text" | "contains" => Step::HasText(regex(argument).unwrap_or_else(|| Pattern::Contains(text()))),
            "text" => Step::OwnText(Pattern::Contains(text())),
            "text-is" => Step::OwnText(Pattern::Exact(text())),
            "text-matches" => {
                let mut arguments = split_top_level(argument, ',').into_iter().filter_map(unquote);
                Step::OwnText(Pattern::Regex {
                    source: arguments.next().unwrap_or_default(),
                    flags: arguments.next().unwrap_or_default(),
                })
            }
            "has" if holds_ours => Step::Has(parse(argument, depth + 1)?),
            "not" if holds_ours => Step::Not(parse(argument, depth + 1)?),
            _ => {
                css.extend([":", piece]);
                continue;
            }
        });
        css.push_str(after);
    }
    Ok(Compound { combinator, css: if css.is_empty() { "*".into() } else { css }, filters })
}
