//! Gets the text of a script, and its source map.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use url::Url;

use super::LoadedFile;
use super::map::{self, Map};
use crate::engine::{Body, BodyContent};
use crate::files::{FileSource, FileStore};
use crate::handle::BrowserHandle;
use crate::journal::{Request, Resource, Tab};
use crate::model::TabId;
use crate::network::{ConnectionLog, Gate};
use crate::offload::off_thread_if_large;
use crate::settings::{Hosting, Settings};

/// A larger script or map is not read.
const LARGEST_FILE: usize = 16 << 20;

pub(super) struct Loader<'a> {
    pub browser: &'a BrowserHandle,
    pub settings: &'a Settings,
    pub files: &'a dyn FileStore,
    pub tab: TabId,
    pub page_url: String,
}

/// Whether the name is one that a script gave itself, such as `webpack-internal:///./app.js`, and no address to load.
pub(super) fn is_evaluated(name: &str) -> bool {
    !name.is_empty() && !["http:", "https:", "file:", "data:"].iter().any(|scheme| name.starts_with(scheme))
}

impl Loader<'_> {
    /// Fills in `file` step by step, so that its text stays if there is no time for its map.
    pub async fn load_script(&self, url: &str, file: &mut LoadedFile) {
        let address = url.split('#').next().unwrap_or_default();
        let find = |tab: &Tab| {
            let mut newest_first = tab.requests.numbered(true).rev().map(|(_, request)| request);
            newest_first.find(|request| request.url == address).cloned()
        };
        let request = self.browser.journal.read_tab(&self.tab, find).flatten();
        file.is_document = match &request {
            Some(request) => request.resource == Resource::Document,
            None => self.page_url.split('#').next() == Some(address),
        };

        if let Some(request) = &request {
            file.text = self.body_of(request).await;
        }
        // Asking for a document again could do something, and could bring another one.
        if file.is_document {
            return;
        }
        // A page can write any address into a stack, so only one that the tab has loaded is asked for again.
        let was_loaded = request.as_ref().is_some_and(|request| request.method == "GET" && request.failure.is_none());
        if file.text.is_none() && (was_loaded || is_evaluated(url) || url.starts_with("data:")) {
            file.text = self.text_at(url).await;
        }
        let in_header = request.as_ref().and_then(|request| request.response_header("sourcemap"));
        if let Some(map_url) = in_header.or_else(|| map::address_in(file.text.as_ref()?)) {
            file.map = self.load_map(map_url, url).await;
        }
    }

    /// `owner` is the address of the script or style sheet that names the map.
    pub async fn load_map(&self, map_url: &str, owner: &str) -> Option<Map> {
        let (json, base) = if map_url.starts_with("data:") {
            (decode_data(map_url)?, owner.to_owned())
        } else {
            let url = Url::parse(owner).ok()?.join(map_url).ok()?;
            (self.fetch(&url).await?, url.into())
        };
        off_thread_if_large(json.len(), move || Map::parse(&json, base)).await
    }

    /// The browser's copy is the very code that ran, and costs no request.
    async fn body_of(&self, request: &Request) -> Option<String> {
        let inspection = self.browser.engine.network_inspection().ok()?;
        let text = match inspection.body(&self.tab, request, Body::Response).await.ok()?? {
            BodyContent::Text(text) => text,
            BodyContent::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        };
        Some(text).filter(|text| !text.is_empty() && text.len() <= LARGEST_FILE)
    }

    async fn text_at(&self, url: &str) -> Option<String> {
        if is_evaluated(url) {
            let source = self.browser.engine.inspecting().ok()?.script_source(&self.tab, url).await.ok()?;
            return source.filter(|text| text.len() <= LARGEST_FILE);
        }
        let bytes =
            if url.starts_with("data:") { decode_data(url)? } else { self.fetch(&Url::parse(url).ok()?).await? };
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    async fn fetch(&self, url: &Url) -> Option<Vec<u8>> {
        match url.scheme() {
            "http" | "https" => self.download(url).await,
            // A page on the web must not make the server read a file.
            "file" if self.page_url.starts_with("file:") => self.read_file(url).await,
            _ => None,
        }
    }

    /// The request goes through a gate of its own, and so keeps to the network policy. It carries no cookie.
    async fn download(&self, url: &Url) -> Option<Vec<u8>> {
        // An ordinary browser asks for no maps, and a remote one is on another network than this server.
        if self.settings.persona.stealth || matches!(self.settings.home, Hosting::Remote { .. }) {
            return None;
        }
        let gate = Gate::open(self.settings.network.clone(), ConnectionLog::default()).await.ok()?;
        let client = self.settings.http_client(&gate).ok()?;
        let mut response = client.get(url.clone()).send().await.ok()?.error_for_status().ok()?;
        let mut bytes = Vec::new();
        while let Some(piece) = response.chunk().await.ok()? {
            bytes.extend_from_slice(&piece);
            if bytes.len() > LARGEST_FILE {
                return None;
            }
        }
        Some(bytes)
    }

    /// Only a file that could open as a page is read.
    async fn read_file(&self, url: &Url) -> Option<Vec<u8>> {
        if !self.settings.opens_files && !self.files.open_folders().await.ok()?.contain(url.as_str()) {
            return None;
        }
        let source = FileSource::Path(url.to_file_path().ok()?);
        let path = self.files.provide(&source, self.browser.engine.folder()).await.ok()?;
        if tokio::fs::metadata(&path).await.ok()?.len() > LARGEST_FILE as u64 {
            return None;
        }
        tokio::fs::read(path).await.ok()
    }
}

fn decode_data(address: &str) -> Option<Vec<u8>> {
    let (kind, content) = address.split_once(',')?;
    let bytes: Vec<u8> = percent_decode_str(content).collect();
    if kind.ends_with(";base64") { BASE64_STANDARD.decode(bytes).ok() } else { Some(bytes) }
}
