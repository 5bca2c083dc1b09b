//! The renderer, which is the one way from a page's text to text that a client or a person sees.

use std::fmt::Write;

use troupe_browser::{
    Dialog, Element, FieldValue, PageText, Passwords, StoredFile, TabSummary, clip, inert, mask_credentials,
};

/// Puts data into words for one session, with that session's passwords masked. The other files add its methods.
#[derive(Clone)]
pub struct Renderer {
    pub(super) passwords: Passwords,
    /// Advice may point to the `browser_*` tools. A client of another vocabulary may not have them.
    pub(super) names_tools: bool,
    /// The longest that a reply may be, in bytes.
    pub(super) budget: usize,
}

impl Renderer {
    /// A renderer for single texts, outside any reply.
    pub fn new(passwords: Passwords) -> Self {
        Self { passwords, names_tools: true, budget: usize::MAX }
    }

    pub fn for_replies(passwords: Passwords, budget: usize) -> Self {
        Self { budget, ..Self::new(passwords) }
    }

    /// Opens words that a person reads. A password that is also an ordinary word is left, since masking it would
    /// garble labels and give it away.
    pub fn prose(&self, text: &PageText) -> String {
        self.passwords.reveal_prose(text)
    }

    /// Opens an address, a request, a console message or a script's result. Every password is masked.
    pub fn data(&self, text: &PageText) -> String {
        self.passwords.reveal_data(text)
    }

    /// Masks text that may quote a page or a client, as [`Self::prose`] does.
    pub fn mask(&self, text: String) -> String {
        self.passwords.mask_prose(text)
    }

    /// A call's arguments as JSON, with every password masked.
    pub fn arguments(&self, arguments: &serde_json::Value) -> String {
        self.passwords.mask_data(arguments.to_string())
    }

    /// A stored file, with any password in its name masked.
    pub fn masked_file(&self, file: &StoredFile) -> StoredFile {
        StoredFile { name: self.passwords.mask_data(file.name.clone()), ..file.clone() }
    }

    /// The text of a notification about a page's problem.
    pub fn problem(&self, text: &PageText) -> String {
        clip(&mask_credentials(&self.data(text)), 2000).into()
    }

    /// An address on one line, of at most `longest` bytes.
    pub(super) fn address(&self, url: &PageText, longest: usize) -> String {
        one_line(&self.data(url), longest)
    }

    /// A sentence of advice that names a tool, with a space before it, for a client that has that tool.
    pub(super) fn tool_advice(&self, sentence: &str) -> String {
        if self.names_tools { format!(" {sentence}") } else { String::new() }
    }

    /// `button "Save"`
    pub(super) fn element(&self, element: &Element) -> String {
        let mut text = element.role.clone();
        if !element.name.is_empty() {
            let _ = write!(text, " \"{}\"", self.prose(&element.name).replace('"', "\\\""));
        }
        text
    }

    /// `button "Save" [ref=e12]`
    pub(super) fn element_with_ref(&self, element: &Element) -> String {
        format!("{} [ref=e{}]", self.element(element), element.number)
    }

    pub(super) fn dialog(&self, dialog: &Dialog) -> String {
        let message = inert(&self.data(&dialog.message));
        match dialog.kind.as_str() {
            _ if dialog.asks_to_leave() => "a dialog that asks whether to leave it".into(),
            _ if dialog.asks_for_password() => {
                let origin = dialog.origin.as_deref().unwrap_or_default();
                let again = if dialog.follows_refusal { ", having refused the last ones" } else { "" };
                let realm = clip(&message, 200);
                format!("a dialog (authentication), {realm:?}: {origin} asks for a username and a password{again}")
            }
            "" => format!("a dialog, {:?}", clip(&message, 1000)),
            kind => format!("a dialog ({kind}), {:?}", clip(&message, 1000)),
        }
    }

    pub(super) fn field_value(&self, value: &FieldValue) -> String {
        match value {
            FieldValue::Text(text) => excerpt(&self.prose(text)),
            FieldValue::Line { number, text } => {
                let line = self.prose(text);
                // The indentation may be all that differs.
                let indentation = line.chars().take_while(|character| " \t".contains(*character)).take(200);
                format!(
                    "other text, first in line {number}: {:?}",
                    String::from_iter(indentation) + &one_line(&line, 200)
                )
            }
            FieldValue::Password { length } => format!("{length} characters"),
        }
    }

    pub fn tab_title(&self, tab: &TabSummary) -> String {
        one_line(&self.prose(&tab.title), 200)
    }

    pub fn tab_url(&self, tab: &TabSummary) -> String {
        self.address(&tab.url, 500)
    }

    /// `Orders (http://shop.test/orders)`
    pub(super) fn tab_page(&self, tab: &TabSummary) -> String {
        match self.tab_title(tab) {
            title if title.is_empty() => self.tab_url(tab),
            title => format!("{title} ({})", self.tab_url(tab)),
        }
    }

    /// `1: Orders (http://shop.test/orders)`
    pub(super) fn tab(&self, tab: &TabSummary) -> String {
        format!("{}: {}", tab.index, self.tab_page(tab))
    }

    /// Each text in quotes, with commas between them.
    pub(super) fn quoted(&self, texts: &[PageText]) -> String {
        quoted(texts.iter().map(|text| self.prose(text)))
    }
}

/// Text as one line of at most `longest` bytes, in which nothing reads as a ref or a cursor.
pub(super) fn one_line(text: &str, longest: usize) -> String {
    inert(&clip(text, longest))
}

/// The start of a text, on one line and in quotes.
pub(super) fn excerpt(text: &str) -> String {
    format!("{:?}", one_line(text, 200))
}

/// Text that keeps its lines, none of which can pass for the line that ends a part.
pub(super) fn verbatim(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if line.starts_with("More: ") {
            escaped.push('\\');
        }
        escaped += line;
    }
    escaped
}

pub(super) fn quoted(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("{item:?}")).collect::<Vec<_>>().join(", ")
}

/// `1 tab`, `2 tabs`
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn file(StoredFile { name, uri, size, path, .. }: &StoredFile) -> String {
    let place = path.as_ref().map_or(String::new(), |path| format!("{} and ", path.display()));
    format!("{name:?} ({size} bytes): {place}{uri}")
}

pub(super) fn saved_state(cookies: usize, origins: usize, tabs: usize) -> String {
    format!(
        "{}, the storage of {} and {}",
        counted(cookies, "cookie"),
        counted(origins, "origin"),
        counted(tabs, "tab")
    )
}
