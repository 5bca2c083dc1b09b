//! What followed a step, and the little of it that a replay checks.

use std::ops::Not;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use troupe_browser::actions::{ActionResult, Outcome};
use troupe_browser::{Node, Note, PageView, Title, clip};

use super::Values;
use super::words::{is_same_path, says, stable_words, tells_of_failure};
use crate::reply::Renderer;

const LONGEST_LINE: usize = 100;
const MOST_MESSAGES: usize = 2;

/// A snapshot's line: its role, its name, its states, and its text or value.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)^(\w+)(?: "((?:[^"\\]|\\.)*)")?((?: \[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\])*)(?:: ?(.*))?"#)
        .expect("the pattern is valid")
});
/// These lines come and go with the speed of a run, or hold a masked password.
static FLEETING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^progressbar|loading|please wait|ing(…|\.\.\.)|••").expect("the pattern is valid")
});

/// All that a call's outcome showed, with passwords masked.
#[derive(Clone, Default)]
pub struct Observed {
    /// The page's address and title, if the call went to another page or showed it whole.
    pub place: Option<(String, String)>,
    pub lines: Vec<Line>,
    /// Messages that had gone again by the end of the call.
    pub brief: Vec<String>,
    pub has_changed: bool,
    pub dialog: Option<String>,
    pub download: Option<String>,
    /// The lines are the whole page's, and not only those that changed.
    pub is_whole_page: bool,
}

#[derive(Clone)]
pub struct Line {
    role: String,
    /// A control's role and name, or any other node's words.
    text: String,
    is_control: bool,
    /// It is an alert or a status, or lies in one.
    is_message: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    /// The path of the page's address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Texts, or controls as in `button "Save"`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shows: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download: Option<String>,
    /// Something on the page changes. This stands in where nothing that changed would be the same another time.
    #[serde(skip_serializing_if = "Not::not")]
    pub change: bool,
}

impl Observed {
    pub fn of(outcome: &Outcome, renderer: &Renderer) -> Self {
        let place = |title: &Title| (renderer.data(&title.url), renderer.prose(&title.title));
        let mut observed = Self::default();
        match (&outcome.view, &outcome.result) {
            (Some(PageView::Snapshot(snapshot)), _) | (None, Ok(ActionResult::Snapshot(snapshot))) => {
                observed.place = snapshot.title.as_ref().map(place);
                observed.lines = lines_of(&snapshot.nodes, renderer);
                observed.is_whole_page = true;
            }
            (Some(PageView::Changes(changes)), _) => {
                observed.place = changes.moved_to.as_ref().map(place);
                observed.lines =
                    [&changes.nodes.added, &changes.nodes.changed].map(|nodes| lines_of(nodes, renderer)).concat();
                observed.has_changed = !changes.nodes.removed.nodes.is_empty() || !changes.nodes.reordered.is_empty();
            }
            (None, _) => {}
        }
        observed.has_changed |= observed.place.is_some() || !observed.lines.is_empty();
        for note in &outcome.notes {
            match note {
                Note::Dialog(dialog) => observed.dialog = Some(renderer.data(&dialog.message)),
                Note::Downloaded(file) => observed.download = Some(renderer.masked_file(file).name),
                Note::Downloading(name) => observed.download = Some(renderer.data(name)),
                Note::BriefMessage(text) => observed.brief.push(renderer.prose(text)),
                _ => {}
            }
        }
        observed
    }

    /// Keeps only what an expectation could be made from.
    pub fn condensed(mut self) -> Self {
        const MOST_LINES: usize = 30;
        self.lines.retain(|line| line.is_fit() && (!self.is_whole_page || line.is_message || line.role == "heading"));
        self.lines.sort_by_key(|line| line.rank(|_| false));
        self.lines.truncate(MOST_LINES);
        self
    }

    pub fn shows(&self, expected: &str, values: &Values) -> bool {
        let mut texts = self.lines.iter().map(|line| &line.text).chain(&self.brief);
        texts.any(|text| says(text, expected, values))
    }
}

fn lines_of(nodes: &[Node], renderer: &Renderer) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut message_depth = None;
    for node in nodes {
        let written = renderer.prose(&node.text());
        let Some(parts) = LINE.captures(&written) else { continue };
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let (role, name, states, content) = (part(1), part(2).replace("\\\"", "\""), part(3), part(4));
        message_depth.take_if(|depth| node.depth <= *depth);
        if matches!(role, "alert" | "status") {
            message_depth.get_or_insert(node.depth);
        }
        let is_control = states.contains("[ref=") && role != "heading" && message_depth.is_none();
        let text = if is_control { format!("{role} \"{name}\"") } else { format!("{name} {content}").trim().into() };
        if !is_control || !name.is_empty() {
            lines.push(Line { role: role.into(), text, is_control, is_message: message_depth.is_some() });
        }
    }
    lines
}

impl Line {
    /// Whether another run can be expected to show it too. Rows and options are data.
    fn is_fit(&self) -> bool {
        let is_data = matches!(self.role.as_str(), "row" | "option" | "cell" | "gridcell" | "clickable" | "tooltip");
        let has_words = stable_words(&self.text).len() > usize::from(self.is_control);
        !is_data
            && has_words
            && !self.text.contains("[ref=")
            && !FLEETING.is_match(&self.text)
            && !FLEETING.is_match(&self.role)
    }

    /// The lower, the more it says of the step's outcome.
    fn rank(&self, has_value: impl Fn(&str) -> bool) -> u8 {
        match self.role.as_str() {
            _ if self.is_message && tells_of_failure(&self.text) => 0,
            _ if self.is_message => 1,
            "heading" | "dialog" | "alertdialog" => 2,
            _ if !self.is_control && has_value(&self.text) => 3,
            _ if !self.is_control => 4,
            _ => 5,
        }
    }
}

/// The path of an address, as a person would read it.
pub fn path_of(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok().filter(|url| !url.cannot_be_a_base())?;
    Some(percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().into())
}

impl Expectation {
    /// Picks from what followed a step. `has_value` says whether a text holds the value of a parameter.
    pub fn of(observed: &Observed, has_value: impl Fn(&str) -> bool) -> Self {
        let short = |text: &String| clip(text, LONGEST_LINE).into_owned();
        let mut lines: Vec<_> = observed.lines.iter().collect();
        lines.sort_by_key(|line| line.rank(&has_value));
        let count = lines.iter().take(MOST_MESSAGES).filter(|line| line.is_message).count().max(1);
        let mut expectation = Self {
            path: observed.place.as_ref().and_then(|(url, _)| path_of(url)),
            title: observed
                .place
                .as_ref()
                .map(|(_, title)| short(title))
                .filter(|title| !stable_words(title).is_empty()),
            shows: lines.iter().take(count).map(|line| short(&line.text)).collect(),
            dialog: observed.dialog.as_ref().map(short),
            download: observed.download.as_ref().map(short),
            change: false,
        };
        expectation.change = expectation.is_empty() && observed.has_changed;
        expectation
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a part of it can be seen on the page at any time, and not only as it happens.
    pub fn needs_whole_page(&self) -> bool {
        self.path.is_some() || self.title.is_some() || !self.shows.is_empty()
    }

    /// Returns a message in which the page tells of a failure, unless such a message is what is expected.
    pub fn unexpected_failure<'a>(&self, observed: &'a Observed) -> Option<&'a str> {
        if self.is_empty() || self.shows.iter().any(|text| tells_of_failure(text)) {
            return None;
        }
        let messages = observed.lines.iter().filter(|line| line.is_message);
        messages.map(|line| line.text.as_str()).find(|text| tells_of_failure(text))
    }

    /// Returns the part that has not come true.
    pub fn unmet(mut self, observed: &Observed, values: &Values) -> Self {
        if let Some((url, title)) = &observed.place {
            let path = path_of(url).unwrap_or_default();
            self.path.take_if(|expected| is_same_path(&path, expected, values));
            self.title.take_if(|expected| says(title, expected, values));
        }
        self.shows.retain(|expected| !observed.shows(expected, values));
        self.dialog.take_if(|expected| observed.dialog.as_ref().is_some_and(|message| says(message, expected, values)));
        self.download.take_if(|expected| observed.download.as_ref().is_some_and(|name| says(name, expected, values)));
        self.change &= !observed.has_changed;
        self
    }

    /// Each part in words, as in `the title "Orders"`.
    pub fn parts(&self) -> Vec<String> {
        let named = [
            ("the path", &self.path),
            ("the title", &self.title),
            ("the dialog", &self.dialog),
            ("the download", &self.download),
        ];
        let mut parts: Vec<_> =
            named.iter().filter_map(|(kind, text)| Some(format!("{kind} {:?}", text.as_ref()?))).collect();
        parts.extend(self.shows.iter().map(|text| format!("{text:?}")));
        if self.change {
            parts.push("a change on the page".into());
        }
        parts
    }
}
