//! Tools for sessions, their tabs, and how those display a page.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_actors::session::{Request, StateLocation};
use troupe_actors::store::profiles::ProfileName;
use troupe_browser::actions::{Action, EmulateDevice, Tabs};
use troupe_browser::{Device, Media, Size};

use crate::tools::arguments::Parsed;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<ManageTabs>(), tool::<Resize>(), tool::<EmulateMedia>(), tool::<ManageSessions>(), tool::<Close>()]
}

/// List, open, select or close tabs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManageTabs {
    action: TabAction,
    /// For select and close, from 0.
    index: Option<usize>,
    /// For new.
    url: Option<String>,
    /// For new: tabs of one name share cookies, and others do not.
    isolated_context: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TabAction {
    List,
    New,
    Close,
    Select,
}

impl Tool for ManageTabs {
    const NAME: &str = "browser_tabs";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let tabs = match self.action {
            TabAction::List => Tabs::List,
            TabAction::New => {
                Tabs::Open { url: self.url, context: self.isolated_context.filter(|name| name != "default") }
            }
            TabAction::Close => Tabs::Close(self.index),
            TabAction::Select => Tabs::Select(self.index.ok_or("select needs index")?),
        };
        Ok(Action::Tabs(tabs).into())
    }
}

/// Resize the viewport. Says what overflows.
#[derive(Deserialize, JsonSchema)]
pub struct Resize {
    width: Option<f64>,
    height: Option<f64>,
    /// Such as Pixel 7.
    device: Option<Parsed<Device>>,
}

impl Tool for Resize {
    const NAME: &str = "browser_resize";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let device = self.device.map(|device| device.0);
        let width = self.width.or(device.map(|device| device.viewport.width.into()));
        let height = self.height.or(device.map(|device| device.viewport.height.into()));
        let (width, height) = width.zip(height).ok_or("give width and height, or device")?;
        Ok(Action::EmulateDevice(EmulateDevice { device, viewport: Size::new(width, height)? }).into())
    }
}

/// Declares the values of a CSS media feature, and "default", which ends its emulation.
macro_rules! media_values {
    ($name:ident: $($value:ident),*) => {
        #[derive(Deserialize, serde::Serialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        enum $name { $($value,)* Default }
    };
}
media_values!(ColorScheme: Light, Dark);
media_values!(ReducedMotion: Reduce, NoPreference);
media_values!(ForcedColors: Active, None);
media_values!(Contrast: More, NoPreference);
media_values!(MediaType: Screen, Print);

fn css_value(value: Option<impl serde::Serialize>) -> Option<String> {
    Some(serde_json::json!(value?).as_str()?.replace("default", ""))
}

/// Emulate CSS media features. The others stay as they are.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EmulateMedia {
    color_scheme: Option<ColorScheme>,
    reduced_motion: Option<ReducedMotion>,
    forced_colors: Option<ForcedColors>,
    contrast: Option<Contrast>,
    media: Option<MediaType>,
}

impl Tool for EmulateMedia {
    const NAME: &str = "browser_emulate_media";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let features = [
            ("prefers-color-scheme", css_value(self.color_scheme)),
            ("prefers-reduced-motion", css_value(self.reduced_motion)),
            ("forced-colors", css_value(self.forced_colors)),
            ("prefers-contrast", css_value(self.contrast)),
        ];
        let features = features.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Ok(Action::EmulateMedia(Media { kind: css_value(self.media), features }).into())
    }
}

/// Manage sessions, each an isolated browser with its own cookies; fork copies this one. Every tool takes a session's id as session.
#[derive(Deserialize, JsonSchema)]
pub struct ManageSessions {
    action: SessionAction,
    /// For save and load: the name under which cookies, storage and tabs are kept.
    profile: Option<Parsed<ProfileName>>,
    /// Or a Playwright storageState file.
    filename: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SessionAction {
    New,
    Fork,
    List,
    Close,
    Save,
    Load,
}

impl Tool for ManageSessions {
    const NAME: &str = "browser_session";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let place = match (self.profile, self.filename) {
            (None, Some(name)) => StateLocation::File(name),
            (profile, None) => StateLocation::Profile(profile.map(|name| name.0)),
            _ => return Err("give either profile or filename".into()),
        };
        Ok(match self.action {
            SessionAction::Save => Request::Save(place).into(),
            SessionAction::Load => Request::Load(place).into(),
            _ if !matches!(place, StateLocation::Profile(None)) => {
                return Err("profile and filename are for save and load".into());
            }
            SessionAction::New => Command::NewSession,
            SessionAction::Fork => Command::ForkSession,
            SessionAction::List => Command::ListSessions,
            SessionAction::Close => Command::CloseSession,
        })
    }
}

/// Close the browser. The next call starts a new one.
#[derive(Deserialize, JsonSchema)]
pub struct Close {}

impl Tool for Close {
    const NAME: &str = "browser_close";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Request::Close.into())
    }
}

/// Show each pool's instances, with their health, leases and waiters.
#[derive(Deserialize, JsonSchema)]
pub struct PoolStatus {
    /// Only this pool.
    pool_name: Option<String>,
}

impl Tool for PoolStatus {
    const NAME: &str = "browser_pool_status";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Sessionless];

    fn command(self, catalog: &Catalog) -> Result<Command, String> {
        let pool_target = self.pool_name.map(|name| catalog.layout.pool_target(Some(&name), None)).transpose()?;
        Ok(Command::PoolStatus(pool_target.map(|pool_target| pool_target.pool)))
    }
}

/// Show the browser's settings and the server's limits.
#[derive(Deserialize, JsonSchema)]
pub struct GetConfig {}

impl Tool for GetConfig {
    const NAME: &str = "browser_get_config";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Command::Settings)
    }
}

/// Ask a person to use the browser, as for a password, a second factor or a CAPTCHA. Returns a link to give to the
/// user. Then call this with wait, which returns what changed once they hand back.
#[derive(Deserialize, JsonSchema)]
pub struct Handoff {
    /// What they should do.
    reason: Option<String>,
    /// Wait for the hand-back.
    #[serde(default)]
    wait: bool,
    /// The most seconds to wait. The default is 50.
    time: Option<f64>,
}

impl Tool for Handoff {
    const NAME: &str = "browser_handoff";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        // Many clients give up on a call after a minute.
        const USUAL_WAIT: f64 = 50.0;
        let wait =
            self.time.or(self.wait.then_some(USUAL_WAIT)).map(|time| super::duration("time", time, 1.0)).transpose()?;
        if wait.is_none() && self.reason.is_none() {
            return Err("give a reason, or wait".into());
        }
        Ok(Command::Handoff { reason: self.reason.map(|reason| format!("{reason:.500}")), wait })
    }
}
