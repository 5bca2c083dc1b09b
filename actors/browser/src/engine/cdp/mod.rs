//! Chromium, Chrome and Edge, over the Chrome DevTools Protocol.

mod abilities;
mod attach;
mod borrowed;
mod chromium;
mod consent;
mod console;
mod downloads;
mod evaluate;
mod events;
mod failures;
mod flags;
mod host;
mod input;
mod inspecting;
mod intercept;
mod listeners;
mod local_files;
mod navigation;
mod network;
mod objects;
mod page_tools;
mod passkeys;
mod pipe;
mod profiling;
mod screencast;
mod session;
mod storage;
mod styles;
mod tap;
mod targets;
mod tenant;
mod user_agent;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::{browser, dom, page, target};
use futures::future::try_join_all;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use self::chromium::Chromium;
use self::tenant::Tenant;
use super::input::Input;
use super::{
    Capture, Engine, ExternalDrop, Features, FileConfinement, Inspecting, MediaEmulation, Navigation,
    NetworkInspection, Overriding, PageToolCalling, Printing, Profiling, Screencasting, ScriptStopping, Surface, World,
    decode_base64, mark_as_leaving,
};
use crate::error::{Error, Result};
use crate::model::{Ability, Cookie, Frame, FrameId, ImageFormat, Passkey, Size, TabId};
use crate::sync::{OnDrop, lock};

/// A reply that carries a file in base64.
#[derive(Deserialize)]
struct Encoded {
    data: String,
}

fn path_names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}

#[async_trait]
impl Engine for Chromium {
    async fn open_tab(&self, context: Option<&str>) -> Result<TabId> {
        let browser_context_id = self.context(context).await?;
        let background = self.is_borrowed().then_some(true);
        let create = target::CreateTargetParams {
            browser_context_id,
            background,
            ..target::CreateTargetParams::new("about:blank")
        };
        let created: target::CreateTargetReturns = self.host.browser.query(create).await?;
        let tab = TabId(created.target_id.inner().as_str().into());
        if self.is_borrowed() {
            let tenant = Tenant { isolated: context.is_some(), ..self.tenant.clone() };
            let claimed = lock(&self.host.targets).claim(tab.clone(), tenant);
            claimed.await?;
        }
        let journal = &self.tenant.journal;
        let attached = journal.wait(|state| {
            if state.gone {
                return Some(Err(Error::Crashed));
            }
            state.tab(&tab).map(|_| Ok(()))
        });
        attached.await?;
        Ok(tab)
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        self.host.browser.execute(target::CloseTargetParams::new(tab.0.to_string())).await
    }

    async fn activate(&self, tab: &TabId) -> Result<()> {
        // The tab draws and takes input in the background too, and the person keeps what they are looking at.
        if self.is_borrowed() {
            return Ok(());
        }
        self.host.browser.execute(target::ActivateTargetParams::new(tab.0.to_string())).await
    }

    async fn navigate(&self, tab: &TabId, to: &Navigation) -> Result<()> {
        let session = self.session(tab)?;
        if !matches!(to, Navigation::To(_)) {
            // These commands are acknowledged before the navigation begins.
            mark_as_leaving(&self.tenant.journal, tab);
        }
        match to {
            Navigation::To(url) => navigation::go_to(&session, url).await,
            Navigation::Back => navigation::traverse_history(&session, -1).await,
            Navigation::Forward => navigation::traverse_history(&session, 1).await,
            Navigation::Reload => session.execute(page::ReloadParams::default()).await,
            Navigation::HardReload => session.execute(page::ReloadParams::builder().ignore_cache(true).build()).await,
        }
    }

    async fn stop_loading(&self, tab: &TabId) -> Result<()> {
        self.session(tab)?.execute(page::StopLoadingParams::default()).await
    }

    async fn evaluate(&self, frame: &Frame, world: World, expression: &str) -> Result<String> {
        evaluate::text(&self.host, frame, world, expression).await
    }

    async fn child_frame(&self, frame: &Frame, element: &str) -> Result<Frame> {
        #[derive(Deserialize)]
        struct Described {
            node: Node,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Node {
            frame_id: Option<FrameId>,
        }
        let describe = |object_id| dom::DescribeNodeParams { object_id, ..Default::default() };
        let Described { node } = evaluate::with_element(&self.host, frame, element, describe).await?;
        Ok(Frame { tab: frame.tab.clone(), id: node.frame_id.ok_or(Error::DocumentGone)? })
    }

    async fn input(&self, surface: &Surface, events: &[Input]) -> Result<()> {
        let session = self.session(&surface.frame.tab)?;
        // All the events are sent before any reply is awaited.
        let replies: Vec<_> = {
            let mut input = lock(&self.input);
            events.iter().map(|event| input.send(&session, event)).collect()
        };
        try_join_all(replies).await?;
        Ok(())
    }

    async fn set_files(&self, frame: &Frame, element: &str, paths: &[PathBuf]) -> Result<()> {
        self.require(Ability::LocalFiles)?;
        let set = |object_id| dom::SetFileInputFilesParams {
            object_id,
            ..dom::SetFileInputFilesParams::new(path_names(paths))
        };
        evaluate::with_element::<IgnoredAny, _>(&self.host, frame, element, set).await.map(drop)
    }

    async fn set_folder(&self, frame: &Frame, element: &str, folder: &Path) -> Result<()> {
        self.set_files(frame, element, &[folder.to_owned()]).await
    }

    async fn capture(&self, tab: &TabId, capture: Capture) -> Result<Vec<u8>> {
        let Capture { area, viewport, page_left, format } = capture;
        let format = match format {
            ImageFormat::Png => page::CaptureScreenshotFormat::Png,
            ImageFormat::Jpeg => page::CaptureScreenshotFormat::Jpeg,
            ImageFormat::Webp => page::CaptureScreenshotFormat::Webp,
        };
        let mut command = page::CaptureScreenshotParams {
            format: Some(format),
            capture_beyond_viewport: Some(!viewport.contains(area)),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        if area != viewport {
            // Chromium counts from the page's left edge, and not from its origin.
            let x = area.x - page_left;
            command.clip = Some(page::Viewport { x, y: area.y, width: area.width, height: area.height, scale: 1.0 });
        }
        let image: Encoded = self.session(tab)?.query(command).await?;
        decode_base64(image.data).await
    }

    async fn set_viewport(&self, tab: &TabId, size: Size) -> Result<()> {
        self.grow_window(tab, size).await;
        self.session(tab)?.execute(self.tenant.viewport_command(size)).await
    }

    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        self.session(tab)?
            .execute(page::HandleJavaScriptDialogParams { accept, prompt_text: text.map(str::to_owned) })
            .await
    }

    async fn expect_challenge(&self, tab: &TabId) -> Result<()> {
        intercept::hear_challenges(&self.session(tab)?, &self.tenant).await
    }

    async fn evaluate_at(&self, origin: &str, expression: &str) -> Result<String> {
        storage::evaluate_at(&self.host, self.context(None).await?, origin, expression).await
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        storage::cookies(&self.host, self.own_context().await?).await
    }

    async fn cookies_to_import(&self) -> Result<Vec<Cookie>> {
        storage::cookies(&self.host, self.context(None).await?).await
    }

    async fn set_cookie(&self, cookie: &Cookie) -> Result<()> {
        storage::set_cookie(&self.host, self.own_context().await?, cookie).await
    }

    async fn add_passkey(&self, passkey: &Passkey) -> Result<()> {
        self.tenant.authenticators.put(passkey).await
    }

    async fn storage_processes(&self) -> Result<Vec<u32>> {
        if self.is_borrowed() {
            return Ok(Vec::new());
        }
        storage::processes(&self.host).await
    }

    async fn close(&self) {
        self.shut_down().await;
    }

    async fn abort(&self) {
        // Hanging up would leave the session's tabs behind, and have the person asked again.
        if self.is_borrowed() {
            return self.shut_down().await;
        }
        self.host.close().await;
    }

    async fn ping(&self) {
        let _ = self.host.browser.execute(browser::GetVersionParams::default()).await;
    }

    fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn process_id(&self) -> Option<u32> {
        self.host.process().map(|process| process.id())
    }

    fn features(&self) -> Features {
        let is_local = self.host.process().is_some() || self.is_borrowed();
        Features { local_files: is_local, ..Features::ALL }
    }

    fn network_inspection(&self) -> Result<&dyn NetworkInspection> {
        Ok(self)
    }

    fn media_emulation(&self) -> Result<&dyn MediaEmulation> {
        Ok(self)
    }

    fn external_drop(&self) -> Result<&dyn ExternalDrop> {
        Ok(self)
    }

    fn printing(&self) -> Result<&dyn Printing> {
        Ok(self)
    }

    fn overriding(&self) -> Result<&dyn Overriding> {
        Ok(self)
    }

    fn screencasting(&self) -> Result<&dyn Screencasting> {
        Ok(self)
    }

    fn script_stopping(&self) -> Result<&dyn ScriptStopping> {
        Ok(self)
    }

    fn inspecting(&self) -> Result<&dyn Inspecting> {
        Ok(self)
    }

    fn profiling(&self) -> Result<&dyn Profiling> {
        Ok(self)
    }

    /// The confinement is of the whole browser, so it is not laid on one that someone else runs.
    fn file_confinement(&self) -> Result<&dyn FileConfinement> {
        if self.host.process().is_none() {
            return Err(Error::File("file: addresses open only in a browser that Troupe has started itself.".into()));
        }
        Ok(self)
    }

    fn page_tool_calling(&self) -> Result<&dyn PageToolCalling> {
        Ok(self)
    }

    async fn preload(&self, tab: &TabId, expression: &str) -> Option<Box<dyn Send>> {
        let session = self.session(tab).ok()?;
        let add = page::AddScriptToEvaluateOnNewDocumentParams::new(expression);
        let added: page::AddScriptToEvaluateOnNewDocumentReturns = session.query(add).await.ok()?;
        let remove = page::RemoveScriptToEvaluateOnNewDocumentParams::new(added.identifier);
        Some(Box::new(OnDrop(move || session.post(remove.clone()))))
    }
}
