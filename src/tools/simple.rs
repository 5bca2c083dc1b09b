//! The `simple` vocabulary: the tools of doucej/playwright-mcp-server, on one page whose state is kept.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_actors::session::{Place, Request};
use troupe_browser::{Action, Chord, ImageFormat, Manner, Navigation, Outcome, Part, Presence, Said, Selector, Typing};

use crate::tools::advice::unaided;
use crate::tools::arguments::Parsed;
use crate::tools::browser::duration;
use crate::tools::catalog::{Definition, tool};
use crate::tools::words::{Asides, head};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(in crate::tools) fn tools() -> Vec<Definition> {
    vec![
        tool::<OpenPage>(),
        tool::<GoBack>(),
        tool::<GoForward>(),
        tool::<Reload>(),
        tool::<GetUrl>(),
        tool::<Click>(),
        tool::<Type>(),
        tool::<Fill>(),
        tool::<Press>(),
        tool::<Hover>(),
        tool::<SelectOption>(),
        tool::<GetText>(),
        tool::<GetAttribute>(),
        tool::<GetHtml>(),
        tool::<Evaluate>(),
        tool::<WaitForSelector>(),
        tool::<Screenshot>(),
        tool::<SaveState>(),
        tool::<LoadState>(),
    ]
}

fn in_words(request: Request) -> Result<Command, String> {
    let voice = |outcome: &Outcome, asides: &mut Asides| {
        Some(Said::Head(unaided(&head(std::mem::take(&mut asides.preface), outcome))))
    };
    Ok(Command::Browser(request, Some(Box::new(voice))))
}

/// Its reply says what it did, and what changed.
fn act(action: Action) -> Result<Command, String> {
    in_words(Request::Act(Action::Scripted(action.into(), Manner { shows: true, ..Manner::default() })))
}

/// Its reply is the data and nothing else, for a program to read.
fn ask(action: Action) -> Result<Command, String> {
    let is_script = matches!(action, Action::Evaluate { .. });
    let voice = move |outcome: &Outcome, asides: &mut Asides| {
        if outcome.failed() {
            return Some(Said::Failure(unaided(&head(std::mem::take(&mut asides.preface), outcome))));
        }
        asides.put_off();
        let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(outcome.text()).is_ok();
        Some(Said::Blocks(vec![if is_script && !is_json() { "null" } else { outcome.text() }.into()]))
    };
    Ok(Command::Browser(Request::Act(Action::Scripted(action.into(), Manner::default())), Some(Box::new(voice))))
}

impl Parsed<Selector> {
    pub(super) fn first(self) -> Selector {
        self.0.first_match()
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Attached,
    Detached,
    Visible,
    Hidden,
}

/// Go to a URL. Returns the page.
#[derive(Deserialize, JsonSchema)]
struct OpenPage {
    url: String,
}

impl Tool for OpenPage {
    const NAME: &str = "open_page";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Navigate(Navigation::To(self.url)))
    }
}

/// Go back in the history.
#[derive(Deserialize, JsonSchema)]
struct GoBack {}

impl Tool for GoBack {
    const NAME: &str = "go_back";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Navigate(Navigation::Back))
    }
}

/// Go forward in the history.
#[derive(Deserialize, JsonSchema)]
struct GoForward {}

impl Tool for GoForward {
    const NAME: &str = "go_forward";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Navigate(Navigation::Forward))
    }
}

/// Load the page again.
#[derive(Deserialize, JsonSchema)]
struct Reload {}

impl Tool for Reload {
    const NAME: &str = "reload";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Navigate(Navigation::Reload))
    }
}

/// Get the page's URL.
#[derive(Deserialize, JsonSchema)]
struct GetUrl {}

impl Tool for GetUrl {
    const NAME: &str = "get_url";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Extract { target: None, part: Part::Address })
    }
}

/// Click an element. Returns what changed.
#[derive(Deserialize, JsonSchema)]
struct Click {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
}

impl Tool for Click {
    const NAME: &str = "click";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Click(self.selector.first().into()))
    }
}

/// Type text, key by key, after what a field holds.
#[derive(Deserialize, JsonSchema)]
struct Type {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    text: String,
    /// Milliseconds between keys.
    #[serde(default)]
    delay: f64,
}

impl Tool for Type {
    const NAME: &str = "type";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let delay = duration("delay", self.delay, 0.001)?;
        act(Action::Type(Typing {
            key_by_key: true,
            appends: true,
            delay,
            ..Typing::new(self.selector.first(), self.text)
        }))
    }
}

/// Replace what a field holds.
#[derive(Deserialize, JsonSchema)]
struct Fill {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    value: String,
}

impl Tool for Fill {
    const NAME: &str = "fill";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Type(Typing::new(self.selector.first(), self.value)))
    }
}

/// Press a key on an element.
#[derive(Deserialize, JsonSchema)]
struct Press {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    /// Such as Enter or Control+a.
    key: Parsed<Chord>,
}

impl Tool for Press {
    const NAME: &str = "press";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::PressOn(self.selector.first(), self.key.0))
    }
}

/// Move the pointer onto an element.
#[derive(Deserialize, JsonSchema)]
struct Hover {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
}

impl Tool for Hover {
    const NAME: &str = "hover";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Hover(self.selector.first()))
    }
}

/// Choose an option, by its value or label.
#[derive(Deserialize, JsonSchema)]
struct SelectOption {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    value: String,
}

impl Tool for SelectOption {
    const NAME: &str = "select_option";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        act(Action::Select { target: self.selector.first(), values: vec![self.value] })
    }
}

/// Get an element's visible text.
#[derive(Deserialize, JsonSchema)]
struct GetText {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
}

impl Tool for GetText {
    const NAME: &str = "get_text";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Extract { target: Some(self.selector.first()), part: Part::Text })
    }
}

/// Get an attribute's value, or null.
#[derive(Deserialize, JsonSchema)]
struct GetAttribute {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    attribute: String,
}

impl Tool for GetAttribute {
    const NAME: &str = "get_attribute";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Extract { target: Some(self.selector.first()), part: Part::Attribute(self.attribute) })
    }
}

/// Get an element's inner HTML.
#[derive(Deserialize, JsonSchema)]
struct GetHtml {
    /// The default is the body.
    selector: Option<Parsed<Selector>>,
}

impl Tool for GetHtml {
    const NAME: &str = "get_html";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Extract { target: self.selector.map(Parsed::first), part: Part::InnerHtml })
    }
}

/// Run JavaScript in the page. Returns its value as JSON.
#[derive(Deserialize, JsonSchema)]
struct Evaluate {
    script: String,
}

impl Tool for Evaluate {
    const NAME: &str = "evaluate";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Evaluate { script: self.script, target: None, limit: None })
    }
}

/// Wait for an element to be in a state.
#[derive(Deserialize, JsonSchema)]
struct WaitForSelector {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    /// In milliseconds.
    timeout: Option<f64>,
    /// The default is visible.
    state: Option<State>,
}

impl Tool for WaitForSelector {
    const NAME: &str = "wait_for_selector";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let presence = match self.state {
            Some(State::Attached) => Presence::Attached,
            Some(State::Detached) => Presence::Detached,
            Some(State::Visible) | None => Presence::Visible,
            Some(State::Hidden) => Presence::Hidden,
        };
        let timeout_action =
            self.timeout.filter(|&time| time != 0.0).map(|time| duration("timeout", time, 0.001)).transpose()?;
        let manner = Manner { shows: true, timeout_action, ..Manner::default() };
        in_words(Request::Act(Action::Scripted(Action::Await(self.selector.first(), presence).into(), manner)))
    }
}

/// Take a PNG of the viewport, the whole page or an element.
#[derive(Deserialize, JsonSchema)]
struct Screenshot {
    #[serde(default)]
    full_page: bool,
    selector: Option<Parsed<Selector>>,
}

impl Tool for Screenshot {
    const NAME: &str = "screenshot";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let (target, full_page, format) = (self.selector.map(Parsed::first), self.full_page, ImageFormat::Png);
        let wanted = troupe_browser::Screenshot {
            target,
            full_page,
            format,
            device_pixels: false,
            name: None,
            filed: false,
            viewport: None,
        };
        Ok(Action::Scripted(Action::Screenshot(wanted).into(), Manner::default()).into())
    }
}

/// Save cookies, storage and the page, for load_state and the next start.
#[derive(Deserialize, JsonSchema)]
struct SaveState {}

impl Tool for SaveState {
    const NAME: &str = "save_state";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        in_words(Request::Save(Place::Own))
    }
}

/// Go back to the state that was saved.
#[derive(Deserialize, JsonSchema)]
struct LoadState {}

impl Tool for LoadState {
    const NAME: &str = "load_state";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        in_words(Request::Load(Place::Own))
    }
}
