//! Chromium's optional abilities.

use std::path::PathBuf;

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::{input, network, page};
use chromiumoxide::cdp::js_protocol::runtime;
use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;

use super::targets::TargetKind;
use super::{Chromium, Encoded, path_names, screencast};
use crate::engine::{
    Body, BodyContent, Engine, ExternalDrop, Media, MediaEmulation, NetworkInspection, Overriding, Paper, Printing,
    Screencasting, ScriptStopping, decode_base64,
};
use crate::error::Result;
use crate::journal::Request;
use crate::model::{Ability, Point, ScreencastFrame, TabId};
use crate::network::routes::Overrides;
use crate::sync::lock;

#[async_trait]
impl NetworkInspection for Chromium {
    async fn body(&self, tab: &TabId, request: &Request, which: Body) -> Result<Option<BodyContent>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Content {
            #[serde(alias = "postData")]
            body: String,
            #[serde(default)]
            base64_encoded: bool,
        }
        // Only the target that made the request has its body, and the journal does not say which one that was.
        for session in self.sessions(tab) {
            let content: Result<Content> = match which {
                Body::Request => session.query(network::GetRequestPostDataParams::new(request.id.clone())).await,
                Body::Response => session.query(network::GetResponseBodyParams::new(request.id.clone())).await,
            };
            let Ok(content) = content else { continue };
            if content.base64_encoded {
                return Ok(Some(BodyContent::Bytes(decode_base64(content.body).await?)));
            }
            return Ok(Some(BodyContent::Text(content.body)));
        }
        Ok(None)
    }
}

#[async_trait]
impl MediaEmulation for Chromium {
    async fn emulate_media(&self, tab: &TabId, media: &Media) -> Result<()> {
        let command = self.tenant.media_command(media);
        for session in self.sessions(tab) {
            session.post(command.clone());
        }
        self.session(tab)?.execute(command).await
    }
}

#[async_trait]
impl ExternalDrop for Chromium {
    async fn drop_at(&self, tab: &TabId, at: Point, paths: &[PathBuf], data: &[(String, String)]) -> Result<()> {
        const COPY_LINK_OR_MOVE: i64 = 1 | 2 | 16;
        if !paths.is_empty() {
            self.require(Ability::LocalFiles)?;
        }
        let items: Vec<_> = data.iter().map(|(mime_type, data)| input::DragDataItem::new(mime_type, data)).collect();
        // The generated type leaves out an empty list of items, which the browser requires.
        let payload = json!({ "items": items, "files": path_names(paths), "dragOperationsMask": COPY_LINK_OR_MOVE });
        let session = self.session(tab)?;
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({ "type": kind, "x": at.x, "y": at.y, "data": payload });
            session.execute_raw(input::DispatchDragEventParams::IDENTIFIER, event).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Printing for Chromium {
    async fn print(&self, tab: &TabId, paper: Paper) -> Result<Vec<u8>> {
        let [margin_top, margin_right, margin_bottom, margin_left] = paper.margins.map(Some);
        let command = page::PrintToPdfParams {
            paper_width: Some(paper.width),
            paper_height: Some(paper.height),
            margin_top,
            margin_right,
            margin_bottom,
            margin_left,
            print_background: Some(paper.backgrounds),
            ..Default::default()
        };
        let pdf: Encoded = self.session(tab)?.query(command).await?;
        decode_base64(pdf.data).await
    }
}

#[async_trait]
impl Overriding for Chromium {
    async fn set_overrides(&self, overrides: &Overrides) -> Result<()> {
        lock(&self.tenant.overrides).clone_from(overrides);
        let mut barriers = Vec::new();
        {
            let targets = lock(&self.host.targets);
            for target in targets.targets.values().filter(|target| target.tenant.is_same_session(&self.tenant)) {
                self.tenant.apply_overrides(&target.session, target.kind);
                if target.is_tab() {
                    // The tab answers this only when it has handled the commands before it.
                    barriers.push(target.session.execute(runtime::EvaluateParams::new("0")));
                }
            }
            for worker in targets.shared_workers.values().filter(|worker| worker.tenant.is_same_session(&self.tenant)) {
                self.tenant.apply_overrides(&worker.session, TargetKind::SharedWorker);
            }
        }
        join_all(barriers).await;
        Ok(())
    }
}

#[async_trait]
impl Screencasting for Chromium {
    async fn cast(&self, tab: &TabId, frames: &watch::Sender<ScreencastFrame>) -> Result<()> {
        screencast::run(&self.host, self.session(tab)?, frames).await
    }
}

#[async_trait]
impl ScriptStopping for Chromium {
    async fn stop_scripts(&self, tab: &TabId) -> Result<()> {
        let mut replies = Vec::new();
        for session in self.sessions(tab) {
            session.post(runtime::TerminateExecutionParams::default());
            // Where no script is running, Chromium stops the next one instead. That must not be the page's.
            replies.push(session.execute(runtime::EvaluateParams::new("0")));
        }
        join_all(replies).await;
        Ok(())
    }
}
