//! WebKitGTK, over classic WebDriver.

mod cookies;
mod downloads;
mod launch;
mod navigation;
mod session;
mod viewport;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use troupe_platform as platform;
use url::Url;

use self::cookies::CookieJar;
use self::launch::Processes;
use self::session::Session;
use super::folder::Folder;
use super::input::Input;
use super::w3c::{self, Step, WireCookie};
use super::{Capture, Engine, Features, Navigation, Surface, World, decode_base64, image_work};
use crate::error::{Error, Result};
use crate::journal::JournalWriter;
use crate::model::{Ability, Cookie, Frame, Point, Size, TabId};
use crate::settings::Settings;
use crate::sync::OnDrop;

pub struct WebKit {
    session: Mutex<Session>,
    is_answering: Arc<AtomicBool>,
    journal: JournalWriter,
    viewport: Size,
    cookies: Mutex<CookieJar>,
    processes: Processes,
    folder: Folder,
}

impl WebKit {
    pub async fn launch(settings: &Settings, journal: &JournalWriter, gate: SocketAddr) -> Result<Self> {
        let folder = Folder::new()?;
        let processes = launch::start(settings, &folder).await?;
        let capabilities = launch::capabilities(settings, gate);
        let opening = Session::open(processes.port, capabilities, journal, folder.path().join("downloads"));
        let session = processes.driver.await_startup(opening).await?;
        Ok(Self {
            is_answering: session.is_answering.clone(),
            session: Mutex::new(session),
            journal: journal.clone(),
            viewport: settings.viewport,
            cookies: Mutex::default(),
            processes,
            folder,
        })
    }

    fn first_tab(&self) -> Option<TabId> {
        self.journal.read(|state| state.tabs.first().map(|tab| tab.id.clone()))
    }

    /// Returns the window that the session began with if the journal lists no tab yet, and otherwise opens one.
    async fn next_window(&self) -> Result<TabId> {
        let mut session = self.session.lock().await;
        let Some(open_tab) = self.first_tab() else {
            let handle = session.get("window").await?;
            return Ok(TabId(handle.as_str().unwrap_or_default().into()));
        };
        // The driver opens a window only while its current one exists.
        session.switch_to(&open_tab.top()).await?;
        session.new_window().await
    }

    /// Returns the tabs that pages have opened, and whose addresses are not known yet.
    fn unseen_tabs(&self) -> Vec<TabId> {
        self.journal
            .read(|state| state.tabs.iter().filter(|tab| tab.url.is_empty()).map(|tab| tab.id.clone()).collect())
    }

    /// `tab` must be the session's current tab.
    async fn remember_cookies(&self, session: &Session, tab: &TabId) -> Result<()> {
        let url = self.journal.read(|state| Url::parse(&state.tab(tab)?.url).ok());
        let Some(url) = url.filter(Url::has_host) else { return Ok(()) };
        let listed: Vec<WireCookie<String>> = serde_json::from_value(session.get("cookie").await?).unwrap_or_default();
        let cookies = listed.into_iter().map(|cookie| cookie.into_cookie(|value| value));
        self.cookies.lock().await.set_for_page(&url, cookies);
        Ok(())
    }
}

/// Loads a page of the origin into a new tab, and evaluates the expression there.
async fn load_and_evaluate(session: &mut Session, tab: &TabId, origin: &str, expression: &str) -> Result<Value> {
    session.finish_navigation(tab).await?;
    // Requests cannot be intercepted, so this asks the site for something small.
    session.navigate(tab, "url", json!({ "url": format!("{origin}/robots.txt") })).await?;
    if session.evaluate(&tab.top(), "location.origin").await? != origin {
        return Err(Error::navigation(origin, "it did not answer with a page of its own"));
    }
    session.evaluate(&tab.top(), expression).await
}

#[async_trait]
impl Engine for WebKit {
    async fn open_tab(&self, context: Option<&str>) -> Result<TabId> {
        if context.is_some() {
            self.require(Ability::IsolatedTabs)?;
        }
        let tab = self.next_window().await?;
        self.journal.write(|state| state.add_tab(tab.clone(), "about:blank".into(), false));
        self.session.lock().await.finish_navigation(&tab).await?;
        self.set_viewport(&tab, self.viewport).await?;
        Ok(tab)
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        self.session.lock().await.close_window(tab).await?;
        self.journal.write(|state| state.remove_tab(tab));
        Ok(())
    }

    async fn activate(&self, tab: &TabId) -> Result<()> {
        self.session.lock().await.switch_to(&tab.top()).await
    }

    async fn navigate(&self, tab: &TabId, to: &Navigation) -> Result<()> {
        let mut session = self.session.lock().await;
        let (command, body) = match to {
            Navigation::To(url) => ("url", json!({ "url": url })),
            Navigation::Back => ("back", json!({})),
            Navigation::Forward => ("forward", json!({})),
            // WebKit asks the server about every file of a page that it reloads.
            Navigation::Reload | Navigation::HardReload => ("refresh", json!({})),
        };
        // The driver reports no error at the end of the history. It shows only in that the tab stays where it was.
        let position = || self.journal.read(|state| state.tab(tab).map(|tab| (tab.documents, tab.url.clone())));
        let position_before = position();
        session.navigate(tab, command, body).await?;
        let failure = self.journal.read(|state| state.tab(tab)?.failure.clone());
        match (to, failure) {
            (Navigation::To(url), Some(reason)) => Err(Error::navigation(url.clone(), reason)),
            (Navigation::Back | Navigation::Forward, _) if position() == position_before => Err(Error::NoHistory),
            _ => Ok(()),
        }
    }

    async fn stop_loading(&self, tab: &TabId) -> Result<()> {
        self.session.lock().await.evaluate(&tab.top(), "(window.stop(), '')").await?;
        Ok(())
    }

    async fn refresh(&self, tab: &TabId) -> Result<()> {
        let mut session = self.session.lock().await;
        session.refresh_tab_list().await?;
        // The given tab comes last, so that it is left as the driver's current one.
        let mut tabs = self.unseen_tabs();
        tabs.retain(|other| other != tab);
        tabs.push(tab.clone());
        for tab in &tabs {
            match session.finish_navigation(tab).await {
                Ok(()) => self.remember_cookies(&session, tab).await?,
                Err(Error::TabClosed) => self.journal.write(|state| state.remove_tab(tab)),
                Err(Error::DialogOpen(_) | Error::DocumentGone) => {}
                Err(error) => return Err(error),
            }
        }
        self.find_downloads();
        Ok(())
    }

    /// Classic WebDriver has only the page's world.
    async fn evaluate(&self, frame: &Frame, _: World, expression: &str) -> Result<String> {
        match self.session.lock().await.evaluate(frame, expression).await {
            Ok(Value::String(text)) => Ok(text),
            Ok(_) | Err(Error::TabClosed) => Err(Error::DocumentGone),
            Err(error) => Err(error),
        }
    }

    /// Uses a window that the journal never hears of. The session is locked throughout, so nothing else sees it.
    async fn evaluate_at(&self, origin: &str, expression: &str) -> Result<String> {
        let mut session = self.session.lock().await;
        let open_tab = self.first_tab().ok_or(Error::TabClosed)?;
        session.switch_to(&open_tab.top()).await?;
        let hidden_tab = session.new_window().await?;
        let outcome = load_and_evaluate(&mut session, &hidden_tab, origin, expression).await;
        session.close_window(&hidden_tab).await?;
        Ok(outcome?.as_str().unwrap_or_default().into())
    }

    async fn child_frame(&self, frame: &Frame, element: &str) -> Result<Frame> {
        let element_id = self.session.lock().await.element_id(frame, element).await?;
        Ok(session::frame_inside(frame, &element_id))
    }

    async fn input(&self, surface: &Surface, events: &[Input]) -> Result<()> {
        let mut session = self.session.lock().await;
        // Switching to a frame focuses it, so keys are sent in their own frame. Points belong to the top one.
        let is_typing =
            events.iter().all(|event| matches!(event, Input::KeyDown(_) | Input::KeyUp(_) | Input::Text(_)));
        let frame = if is_typing { surface.frame.clone() } else { surface.frame.tab.top() };
        for step in w3c::steps(events, Point::default()) {
            match step {
                Step::Actions(actions) => {
                    session.switch_to(&frame).await?;
                    match session.post("actions", json!({ "actions": actions })).await {
                        Ok(_) => {}
                        // The input itself has closed the tab.
                        Err(Error::TabClosed) => return Ok(()),
                        Err(error) => return Err(error),
                    }
                }
                Step::Text(text) => {
                    session.evaluate(&surface.frame, &w3c::insertion(&text)).await?;
                }
            }
        }
        session.fail_if_dialog_open(&surface.frame.tab).await
    }

    async fn set_files(&self, frame: &Frame, element: &str, paths: &[PathBuf]) -> Result<()> {
        // The driver adds to what an input holds, and cannot address one that is outside the document.
        const PREPARE: &str = "(input) => {
            input.value = '';
            if (!input.isConnected) document.body.append(Object.assign(input, { hidden: true }));
            return input;
        }";
        let mut session = self.session.lock().await;
        let input = session.element_id(frame, &format!("({PREPARE})({element})")).await?;
        if !paths.is_empty() {
            let lines: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
            session.post(&format!("element/{input}/value"), json!({ "text": lines.join("\n") })).await?;
        }
        Ok(())
    }

    async fn capture(&self, tab: &TabId, capture: Capture) -> Result<Vec<u8>> {
        let Capture { area, viewport, .. } = capture;
        if !viewport.contains(area) {
            self.require(Ability::CaptureBeyondViewport)?;
        }
        let mut session = self.session.lock().await;
        session.switch_to(&tab.top()).await?;
        let encoded = serde_json::from_value(session.get("screenshot").await?).unwrap_or_default();
        let screenshot = decode_base64(encoded).await?;
        if area == viewport {
            return Ok(screenshot);
        }
        image_work(move || viewport::crop(&screenshot, viewport, area)).await
    }

    async fn set_viewport(&self, tab: &TabId, size: Size) -> Result<()> {
        let mut session = self.session.lock().await;
        if size.width < viewport::NARROWEST_WINDOW {
            self.require(Ability::AnyViewport)?;
        }
        viewport::resize(&mut session, tab, size).await
    }

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        self.is_answering.store(true, Ordering::Relaxed);
        let _answering = OnDrop(|| self.is_answering.store(false, Ordering::Relaxed));
        let session = self.session.lock().await;
        if accept && let Some(text) = text {
            // Only a prompt takes text, and the driver does not say which kind of dialog this is.
            let _ = session.post("alert/text", json!({ "text": text })).await;
        }
        let command = if accept { "alert/accept" } else { "alert/dismiss" };
        session.post(command, json!({})).await?;
        self.journal.write_tab(tab, |tab| tab.set_dialog(None));
        Ok(())
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        Ok(self.cookies.lock().await.all())
    }

    async fn set_cookie(&self, cookie: &Cookie) -> Result<()> {
        let same_site = format!("{:?}", cookie.same_site);
        let body = json!({ "cookie": WireCookie::new(cookie, &cookie.value, same_site) });
        self.session.lock().await.post("cookie", body).await?;
        self.cookies.lock().await.set(cookie.clone());
        Ok(())
    }

    async fn close(&self) {
        self.processes.driver.kill().await;
        if let Some(display) = &self.processes.display {
            display.kill().await;
        }
        self.journal.write(|state| state.gone = true);
        self.folder.remove().await;
    }

    fn find_downloads(&self) {
        downloads::find(self.folder.path(), &self.journal);
    }

    async fn storage_processes(&self) -> Result<Vec<u32>> {
        Ok(platform::descendants_named("WebKitNetworkProcess", self.processes.driver.id()))
    }

    fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn process_id(&self) -> Option<u32> {
        Some(self.processes.driver.id())
    }

    fn features(&self) -> Features {
        Features { local_files: true, ..Features::NONE }
    }
}
