//! Keeps a browser that shows local files to the folders that it may open.
//!
//! Requests are intercepted for the whole browser, and not tab by tab: a tab that a middle click opens begins to load
//! before it can be set up. A download passes no interception, so `downloads` asks [`Targets::may_load`] too.

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::{fetch, network};
use serde::Deserialize;
use serde_json::json;

use super::Chromium;
use super::targets::Targets;
use crate::address::OpenFolders;
use crate::engine::FileConfinement;
use crate::error::Result;
use crate::sync::lock;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileRequested {
    request_id: fetch::RequestId,
    request: Request,
}

#[derive(Deserialize)]
struct Request {
    url: String,
}

#[async_trait]
impl FileConfinement for Chromium {
    async fn confine_files(&self, folders: OpenFolders) -> Result<()> {
        lock(&self.host.targets).open_folders = Some(folders);
        self.host.browser.execute_raw("Fetch.enable", json!({ "patterns": [{ "urlPattern": "file:*" }] })).await
    }
}

impl Targets {
    pub fn may_load(&self, url: &str) -> bool {
        !url.starts_with("file:") || self.open_folders.as_ref().is_none_or(|folders| folders.contain(url))
    }

    pub fn judge_file_request(&self, FileRequested { request_id, request }: FileRequested) {
        if self.may_load(&request.url) {
            self.browser.post(fetch::ContinueRequestParams::new(request_id));
        } else {
            self.browser.post(fetch::FailRequestParams::new(request_id, network::ErrorReason::BlockedByClient));
        }
    }
}
