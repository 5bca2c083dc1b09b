//! The primitives that every browser engine offers, shaped for classic WebDriver, the weakest of them.

mod abilities;
mod bidi;
mod cdp;
mod debugging;
pub mod detect;
pub mod folder;
mod incoming;
pub mod input;
mod process;
mod rpc;
#[cfg(feature = "scripted")]
pub mod scripted;
mod socket;
mod types;
mod w3c;
mod webdriver;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

pub use self::abilities::{
    BodyContent, ExternalDrop, Features, MediaEmulation, NetworkInspection, Overriding, Printing, Screencasting,
    ScriptStopping,
};
pub use self::debugging::{
    EventListener, FileConfinement, Inspecting, PageToolCalling, Profiler, Profiling, RuleOrigin, StyleDeclaration,
    StyleRule, StyleSheet, Tracer,
};
use self::input::Input;
pub use self::types::{Body, Capture, Media, Navigation, Paper, Surface, World};
use crate::error::{Error, Result};
use crate::journal::{Departure, JournalWriter};
use crate::model::{Ability, Cookie, EngineKind, Frame, Passkey, Size, TabId};
use crate::network::Gate;
use crate::offload::off_thread_if_large;
use crate::settings::Settings;

/// One session's browser. What happens in it is written to the [`JournalWriter`] that it was launched with.
#[async_trait]
pub trait Engine: Send + Sync {
    /// Opens a blank tab, which the journal lists by the time this returns. Tabs of one `context` share cookies.
    async fn open_tab(&self, context: Option<&str>) -> Result<TabId>;

    async fn close_tab(&self, tab: &TabId) -> Result<()>;

    async fn activate(&self, tab: &TabId) -> Result<()>;

    /// Returns when the new document is there, or the journal shows the tab as leaving.
    async fn navigate(&self, tab: &TabId, to: &Navigation) -> Result<()>;

    /// Calls off the tab's navigation.
    async fn stop_loading(&self, tab: &TabId) -> Result<()>;

    /// Evaluates an expression whose value is a string, or a promise of one. A syntax error is [`Error::Threw`].
    async fn evaluate(&self, frame: &Frame, world: World, expression: &str) -> Result<String>;

    /// Evaluates in an empty document of that origin, which is no tab, to reach the origin's storage.
    async fn evaluate_at(&self, origin: &str, expression: &str) -> Result<String>;

    /// Returns the frame inside the element that `element`, an expression in the agent's world, yields.
    async fn child_frame(&self, frame: &Frame, element: &str) -> Result<Frame>;

    /// Sends all the events, even if the returned future is dropped after its first poll.
    async fn input(&self, surface: &Surface, events: &[Input]) -> Result<()>;

    async fn set_files(&self, frame: &Frame, element: &str, paths: &[PathBuf]) -> Result<()>;

    /// Gives a folder to an input that takes one. The input may get its files only after this has returned.
    async fn set_folder(&self, _frame: &Frame, _element: &str, _folder: &Path) -> Result<()> {
        Err(Error::Unsupported(Ability::LocalFiles))
    }

    /// Returns an encoded image of the area, in device pixels.
    async fn capture(&self, tab: &TabId, capture: Capture) -> Result<Vec<u8>>;

    async fn set_viewport(&self, tab: &TabId, size: Size) -> Result<()>;

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()>;

    /// Has the tab meet HTTP authentication with the credentials in its journal, if it does not always do so.
    async fn expect_challenge(&self, _tab: &TabId) -> Result<()> {
        Ok(())
    }

    async fn cookies(&self) -> Result<Vec<Cookie>>;

    /// Returns the cookies even of a person's browser. Only that person's own command may ask for them.
    async fn cookies_to_import(&self) -> Result<Vec<Cookie>> {
        self.cookies().await
    }

    async fn set_cookie(&self, cookie: &Cookie) -> Result<()>;

    /// Gives the open tabs a passkey. Later tabs get those in the journal.
    async fn add_passkey(&self, _passkey: &Passkey) -> Result<()> {
        Ok(())
    }

    /// Ends the browser and removes its files.
    async fn close(&self);

    /// Returns a private folder that the browser can read, and that goes when it does.
    fn folder(&self) -> &Path;

    /// Returns the root of the browser's process tree.
    fn process_id(&self) -> Option<u32>;

    /// Brings the journal up to date, for an engine with no events. It may wait for the tab's navigation.
    async fn refresh(&self, _tab: &TabId) -> Result<()> {
        Ok(())
    }

    /// Lists in the journal what its folder shows of downloads, for an engine with no events.
    fn find_downloads(&self) {}

    /// Returns the helper processes whose death loses cookies or storage while the browser runs on.
    async fn storage_processes(&self) -> Result<Vec<u32>> {
        Ok(Vec::new())
    }

    /// Returns if the browser itself answers, whatever its pages are doing.
    async fn ping(&self) {}

    /// Ends a browser that no longer answers, even if other sessions share it.
    async fn abort(&self) {
        self.close().await;
    }

    /// Has each new document of the tab evaluate an expression before its own scripts, until the guard is dropped.
    /// Returns `None` if the engine cannot do that.
    async fn preload(&self, _tab: &TabId, _expression: &str) -> Option<Box<dyn Send>> {
        None
    }

    /// Declares the abilities that have no primitive of their own. Each of the others is declared by its accessor.
    fn features(&self) -> Features {
        Features::ALL
    }

    fn network_inspection(&self) -> Result<&dyn NetworkInspection> {
        Err(Error::Unsupported(Ability::Network))
    }

    fn media_emulation(&self) -> Result<&dyn MediaEmulation> {
        Err(Error::Unsupported(Ability::EmulateMedia))
    }

    fn external_drop(&self) -> Result<&dyn ExternalDrop> {
        Err(Error::Unsupported(Ability::DropFromOutside))
    }

    fn printing(&self) -> Result<&dyn Printing> {
        Err(Error::Unsupported(Ability::Print))
    }

    fn overriding(&self) -> Result<&dyn Overriding> {
        Err(Error::Unsupported(Ability::Override))
    }

    fn screencasting(&self) -> Result<&dyn Screencasting> {
        Err(Error::Unsupported(Ability::Screencast))
    }

    fn script_stopping(&self) -> Result<&dyn ScriptStopping> {
        Err(Error::Unsupported(Ability::StopScripts))
    }

    fn inspecting(&self) -> Result<&dyn Inspecting> {
        Err(Error::Unsupported(Ability::Inspect))
    }

    fn profiling(&self) -> Result<&dyn Profiling> {
        Err(Error::Unsupported(Ability::Profile))
    }

    fn file_confinement(&self) -> Result<&dyn FileConfinement> {
        Err(Error::Unsupported(Ability::ConfineFiles))
    }

    fn page_tool_calling(&self) -> Result<&dyn PageToolCalling> {
        Err(Error::Unsupported(Ability::PageTools))
    }

    /// Follows from [`Self::features`] and the accessors, so no engine overrides it.
    fn has(&self, ability: Ability) -> bool {
        let features = self.features();
        match ability {
            Ability::Network => self.network_inspection().is_ok(),
            Ability::EmulateMedia => self.media_emulation().is_ok(),
            Ability::DropFromOutside => self.external_drop().is_ok(),
            Ability::Print => self.printing().is_ok(),
            Ability::Override => self.overriding().is_ok(),
            Ability::Screencast | Ability::RecordVideo => self.screencasting().is_ok(),
            Ability::StopScripts => self.script_stopping().is_ok(),
            Ability::Inspect => self.inspecting().is_ok(),
            Ability::Profile => self.profiling().is_ok(),
            Ability::ConfineFiles => self.file_confinement().is_ok(),
            Ability::PageTools => self.page_tool_calling().is_ok(),
            Ability::AnyViewport => features.any_viewport,
            Ability::CancelDownloads => features.cancel_downloads,
            Ability::CaptureBeyondViewport => features.capture_beyond_viewport,
            Ability::CaptureLeftOfOrigin => features.capture_left_of_origin,
            Ability::Console => features.console,
            Ability::FreshCapture => features.fresh_capture,
            Ability::IsolatedTabs => features.isolated_tabs,
            Ability::IsolatedWorld => features.isolated_world,
            Ability::LocalFiles => features.local_files,
            Ability::NativeDrag => features.native_drag,
            Ability::RouteServiceWorkers => features.route_service_workers,
            Ability::RoutedInput => features.routed_input,
        }
    }

    /// Fails with [`Error::Unsupported`] unless the engine has the ability.
    fn require(&self, ability: Ability) -> Result<()> {
        if self.has(ability) { Ok(()) } else { Err(Error::Unsupported(ability)) }
    }
}

/// Starts the browser that the settings name. It makes all its connections through `gate`.
pub async fn launch(settings: &Arc<Settings>, journal: &JournalWriter, gate: &Gate) -> Result<Box<dyn Engine>> {
    if let Some(conflict) = settings.conflict() {
        return Err(Error::Launch(conflict));
    }
    #[cfg(feature = "scripted")]
    if let Some(browsers) = scripted::ScriptedBrowsers::installed() {
        return browsers.launch(journal).await;
    }
    Ok(match settings.engine {
        EngineKind::Firefox => Box::new(bidi::Firefox::launch(settings, journal, gate.address).await?),
        EngineKind::WebKit => Box::new(webdriver::WebKit::launch(settings, journal, gate.address).await?),
        _ => Box::new(cdp::Chromium::launch(settings, journal, gate).await?),
    })
}

/// Records that a tab is about to navigate, before the browser's own events say so.
fn mark_as_leaving(journal: &JournalWriter, tab: &TabId) {
    journal.write_tab(tab, |known| {
        known.leaving.insert(tab.top().id, Departure::new(known.url.clone(), None));
    });
}

pub async fn decode_base64(data: String) -> Result<Vec<u8>> {
    let size = data.len();
    let decode = move || base64::Engine::decode(&base64::prelude::BASE64_STANDARD, data);
    off_thread_if_large(size, decode).await.map_err(|error| Error::Protocol(error.to_string()))
}

/// Runs image work off the session's thread.
pub async fn image_work<T: Send + 'static>(work: impl FnOnce() -> image::ImageResult<T> + Send + 'static) -> Result<T> {
    let unusable = |error: &dyn fmt::Display| Error::Protocol(format!("unusable image: {error}"));
    let outcome = tokio::task::spawn_blocking(work).await.map_err(|panic| unusable(&panic))?;
    outcome.map_err(|error| unusable(&error))
}
