//! Tools that go to a page and read it.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::{Action, Navigation, ReadFormat, Wait};

use super::{Target, duration, regex};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

/// Go to a URL. Returns the page, with refs to act on.
#[derive(Deserialize, JsonSchema)]
pub struct Navigate {
    url: String,
}

impl Tool for Navigate {
    const NAME: &str = "browser_navigate";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[Extra::Query];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Navigate(Navigation::To(self.url)).into())
    }
}

/// Go back to the previous page.
#[derive(Deserialize, JsonSchema)]
pub struct NavigateBack {}

impl Tool for NavigateBack {
    const NAME: &str = "browser_navigate_back";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Navigate(Navigation::Back).into())
    }
}

/// Show the page's text and controls, with refs. Seldom needed, since actions return what changed.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Snapshot {
    /// Only this element or, for a heading, its section.
    target: Option<Target>,
    /// Only controls and headings.
    interactive: bool,
    /// Add each link's URL.
    urls: bool,
    /// Add [box=x,y,width,height] in its frame's viewport.
    boxes: bool,
    /// Levels of nesting to show.
    depth: Option<usize>,
}

impl Tool for Snapshot {
    const NAME: &str = "browser_snapshot";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor, Extra::Filename, Extra::Query];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let Self { target, interactive, urls, boxes, depth } = self;
        let (target, depth) = (target.map(|target| target.0), depth.filter(|&depth| depth > 0));
        Ok(Action::Snapshot(troupe_browser::Snapshot { target, depth, interactive, urls, boxes }).into())
    }
}

/// Search the whole page, however long. Returns the matching snapshot lines, with refs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Find {
    /// Words to find, in any case.
    text: Option<String>,
    /// Or a regular expression, such as /total: \d+/i.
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
        Ok(Action::Find { pattern, literal: self.text, most: self.max_results.filter(|&most| most > 0) }.into())
    }
}

/// Read the page's main content as Markdown, with its tables and links.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    /// Only the sections that hold these words.
    query: Option<String>,
    /// Only this element or, for a heading, its section.
    target: Option<Target>,
    format: Option<Format>,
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
        Ok(Action::Read { target: self.target.map(|target| target.0), query: self.query, format }.into())
    }
}

/// Wait for text to appear or go, or for a time. Actions already wait for their own effects.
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
