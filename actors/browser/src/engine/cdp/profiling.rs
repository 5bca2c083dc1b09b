//! Samples a tab's scripts, and records traces for Chrome's DevTools.

use std::collections::HashMap;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Chromium;
use super::console::CallFrame;
use super::flags::WINDOW_TRIM;
use super::session::Session;
use super::tap::Tap;
use crate::engine::{Profiler, Profiling, Tracer, decode_base64};
use crate::error::{Error, Result};
use crate::model::{CodePlace, Size, TabId};
use crate::settings::Hosting;
use crate::sync::lock;

/// What the Performance panel needs for its tracks, without pictures.
const TRACE_CATEGORIES: &[&str] = &[
    "blink.console",
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-v8.cpu_profiler",
    "latencyInfo",
    "loading",
    "v8.execute",
];
const TRACE_BUFFER_KB: u32 = 32 << 10;

#[async_trait]
impl Profiling for Chromium {
    async fn start_profiler(&self, tab: &TabId) -> Result<Box<dyn Profiler>> {
        let profiler = RunningProfiler(self.session(tab)?);
        profiler.0.execute_raw("Profiler.enable", json!({})).await?;
        profiler.0.execute_raw("Profiler.start", json!({})).await?;
        Ok(Box::new(profiler))
    }

    async fn start_tracer(&self, tab: &TabId) -> Result<Box<dyn Tracer>> {
        if !matches!(self.tenant.settings.home, Hosting::Process | Hosting::Folder(_)) {
            return Err(Error::TraceOfSharedBrowser);
        }
        let session = self.session(tab)?;
        let completion = lock(&self.host.targets).taps.open(&session, "Tracing.tracingComplete");
        let tracer = RunningTracer { session, completion };
        let config = json!({
            "includedCategories": TRACE_CATEGORIES,
            "excludedCategories": ["*"],
            "traceBufferSizeInKb": TRACE_BUFFER_KB,
        });
        let start = json!({ "transferMode": "ReturnAsStream", "traceConfig": config });
        tracer.session.execute_raw("Tracing.start", start).await?;
        Ok(Box::new(tracer))
    }
}

impl Chromium {
    /// Makes a headless window hold a viewport of this size, since a change outside the window is never timed.
    pub(super) async fn grow_window(&self, tab: &TabId, viewport: Size) {
        let settings = &self.tenant.settings;
        let fits = viewport.width <= settings.viewport.width && viewport.height <= settings.viewport.height;
        if fits || !settings.aids.presents_frames || !settings.headless || self.host.process().is_none() {
            return;
        }
        let browser = &self.host.browser;
        let Ok(window) = browser.query_raw::<Value>("Browser.getWindowForTarget", json!({ "targetId": tab })).await
        else {
            return;
        };
        let width = viewport.width.max(settings.viewport.width);
        let height = viewport.height.max(settings.viewport.height) + WINDOW_TRIM;
        let resize = json!({ "windowId": window["windowId"], "bounds": { "width": width, "height": height } });
        let _ = browser.execute_raw("Browser.setWindowBounds", resize).await;
    }
}

struct RunningProfiler(Session);

impl Drop for RunningProfiler {
    fn drop(&mut self) {
        self.0.post_raw("Profiler.disable", json!({}));
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Profile {
    /// The tree of calls. A node comes before its children.
    nodes: Vec<ProfileNode>,
    /// The node that was running at each sample, and the microseconds since the sample before.
    samples: Vec<u32>,
    time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProfileNode {
    id: u32,
    call_frame: CallFrame,
    #[serde(default)]
    children: Vec<u32>,
}

#[async_trait]
impl Profiler for RunningProfiler {
    async fn stop(self: Box<Self>) -> Result<Vec<(CodePlace, f64)>> {
        #[derive(Deserialize)]
        struct Stopped {
            profile: Profile,
        }
        let Stopped { profile } = self.0.query_raw("Profiler.stop", json!({})).await?;
        Ok(time_by_function(&profile))
    }
}

fn time_by_function(profile: &Profile) -> Vec<(CodePlace, f64)> {
    // A built-in is in no script, so its time goes to its caller.
    let mut payers: HashMap<u32, CodePlace> = HashMap::new();
    for node in &profile.nodes {
        let Some(payer) = node.call_frame.place().or_else(|| payers.get(&node.id).cloned()) else { continue };
        payers.extend(node.children.iter().map(|&child| (child, payer.clone())));
        payers.insert(node.id, payer);
    }
    let mut times: HashMap<&CodePlace, f64> = HashMap::new();
    for (node, microseconds) in profile.samples.iter().zip(&profile.time_deltas) {
        if let Some(payer) = payers.get(node) {
            *times.entry(payer).or_default() += microseconds / 1000.0;
        }
    }
    times.into_iter().map(|(place, ms)| (place.clone(), ms)).collect()
}

struct RunningTracer {
    session: Session,
    completion: Tap,
}

impl Drop for RunningTracer {
    fn drop(&mut self) {
        self.session.post_raw("Tracing.end", json!({}));
    }
}

#[async_trait]
impl Tracer for RunningTracer {
    async fn stop(mut self: Box<Self>, largest: usize) -> Result<String> {
        #[derive(Deserialize)]
        struct Completed {
            stream: String,
        }
        self.session.execute_raw("Tracing.end", json!({})).await?;
        let Completed { stream } = self.completion.next().await?;
        let trace = read_stream(&self.session, &stream, largest).await;
        self.session.post_raw("IO.close", json!({ "handle": stream }));
        trace
    }
}

async fn read_stream(session: &Session, stream: &str, largest: usize) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Piece {
        data: String,
        #[serde(default)]
        base64_encoded: bool,
        eof: bool,
    }
    let mut bytes = Vec::new();
    loop {
        let piece: Piece = session.query_raw("IO.read", json!({ "handle": stream, "size": 1 << 20 })).await?;
        bytes.extend(if piece.base64_encoded { decode_base64(piece.data).await? } else { piece.data.into_bytes() });
        if bytes.len() > largest {
            return Err(Error::TooLarge { what: "The trace", limit: largest });
        }
        if piece.eof {
            return Ok(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
}
