//! Tools that search a page, read it, and wait for it.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::PageRanges;
use troupe_browser::actions::{self, Action, ReadFormat, Wait};

use super::{Target, duration, regex};
use crate::tools::arguments::Parsed;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<Find>(), tool::<Read>(), tool::<WaitFor>()]
}

/// Search the whole page. Returns matching lines, with refs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Find {
    /// Words to find, in any case.
    text: Option<String>,
    /// Or a pattern, such as /total: \d+/i.
    regex: Option<String>,
    max_results: Option<usize>,
}

impl Tool for Find {
    const NAME: &str = "browser_find";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor, Extra::Filename];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let pattern = match (&self.text, &self.regex) {
            (Some(text), None) => {
                let words: Vec<_> =
                    text.split_whitespace().map(|word| ::regex::escape(word).replace('"', r#"\\?""#)).collect();
                regex("text", &format!("/{}/i", words.join(" ")))?
            }
            (None, Some(source)) => regex("regex", source)?,
            _ => return Err("give either text or regex".into()),
        };
        Ok(Action::Find(actions::Find { pattern, literal: self.text, most: self.max_results.filter(|&most| most > 0) })
            .into())
    }
}

/// Read the page's main content, or a PDF, as Markdown.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    /// Only the sections that hold these words.
    query: Option<String>,
    /// Only this element, or a heading's section.
    target: Option<Target>,
    format: Option<Format>,
    /// false leaves out links' URLs.
    links: Option<bool>,
    /// A blob to read instead: a PDF or text.
    uri: Option<String>,
    /// Of a PDF, such as 2-5,9.
    pages: Option<Parsed<PageRanges>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Markdown,
    Text,
    Html,
}

impl Tool for Read {
    const NAME: &str = "browser_read";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor, Extra::Filename];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let format = match self.format {
            Some(Format::Html) if self.query.is_some() => {
                return Err("query works on markdown and text. Use target to narrow html".into());
            }
            Some(Format::Html) => ReadFormat::Html,
            Some(Format::Text) => ReadFormat::Text,
            Some(Format::Markdown) | None => ReadFormat::Markdown,
        };
        if let Some(uri) = &self.uri {
            if self.target.is_some() {
                return Err("give either uri or target".into());
            }
            if !uri.starts_with("blob:") {
                return Err(
                    "uri takes a blob:// URI or a page's blob: address. Open any other with browser_navigate first"
                        .into(),
                );
            }
        }
        if format == ReadFormat::Html && self.pages.is_some() {
            return Err("pages works on markdown and text".into());
        }
        let read = actions::Read {
            target: self.target.map(|target| target.0),
            query: self.query,
            format,
            links: self.links.unwrap_or(true),
            uri: self.uri,
            pages: self.pages.map(|pages| pages.0),
        };
        Ok(Action::Read(read).into())
    }
}

/// Wait for text to appear or go, or for a time. Actions already wait for their effects.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitFor {
    text: Option<String>,
    text_gone: Option<String>,
    /// Seconds to wait; with a text, the longest wait.
    time: Option<f64>,
}

impl Tool for WaitFor {
    const NAME: &str = "browser_wait_for";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let has_text = self.text.is_some() || self.text_gone.is_some();
        if !has_text && self.time.is_none() {
            return Err("give text, textGone or time".into());
        }
        let time =
            self.time.filter(|&time| !has_text || time != 0.0).map(|time| duration("time", time, 1.0)).transpose()?;
        Ok(Action::Wait(Wait { time, text: self.text, text_gone: self.text_gone }).into())
    }
}
