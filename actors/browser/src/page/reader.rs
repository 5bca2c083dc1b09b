//! Reads a snapshot's nodes from a page and its frames, as far as they are wanted.
//!
//! Each document's script walks its own tree lazily, and sends the nodes in batches. When the reader comes to a
//! frame's node, it opens a view in that frame and reads all of it before it goes on in the outer document.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{PageScript, operations};
use crate::error::{Error, Fault, Result};
use crate::model::Frame;
use crate::snapshot::{Content, Entry, Node, size_of};

const DEEPEST_FRAME: usize = 8;
/// The bounds on the bytes of lines in one batch. The upper one also bounds the refs that one call can use up.
const SMALLEST_BATCH: usize = 4000;
const LARGEST_BATCH: usize = 100_000;

operations! {
    openView: OpenView { #[serde(flatten)] options: ViewOptions, chars: usize } -> OpenedView;
    /// Gives the batch with this index. Asking for the last one again gives it again.
    continueView: ContinueView { view: String, index: u32, chars: usize } -> Batch;
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ViewOptions {
    /// The ref of the one element to list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<u64>,
    /// The view begins where the address points, if the page is long.
    pub from_anchor: bool,
    /// The main content comes before the rest of the page.
    pub main_first: bool,
    /// Of a large page, the view keeps to the part near the action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearby: Option<Nearby>,
    /// The id of the document that the view will be compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    /// The view keeps to what can be seen without scrolling.
    pub in_view: bool,
    /// Of a very long list, the view may leave out rows that lack these words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sieve: Option<String>,
    /// The view does not count as the client's look at the page.
    pub quiet: bool,
    pub urls: bool,
    pub boxes: bool,
    /// Rows, cells and paragraphs are nodes of their own, for a program to read.
    pub nested: bool,
    /// These two filters are applied by the reader.
    #[serde(skip)]
    pub depth: Option<usize>,
    #[serde(skip)]
    pub interactive: bool,
}

/// Which side of a comparison a view is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Nearby {
    Before,
    After,
}

impl ViewOptions {
    /// Whether the view lists the usual nodes, with nothing added or filtered out.
    pub(super) fn is_plain(&self) -> bool {
        !(self.urls || self.boxes || self.interactive) && self.depth.is_none()
    }
}

/// What the script says of its document when a view is opened.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct DocumentInfo {
    #[serde(rename = "document")]
    pub id: String,
    pub title: String,
    pub url: String,
    /// The view keeps to the part of a large page that is near the action.
    pub partial: bool,
    /// The view begins where the address points.
    pub anchored: bool,
    /// The page marks its main content, and no modal covers that.
    #[serde(rename = "hasMain")]
    pub has_main: bool,
    /// The messages that have come and gone since the last look.
    passing: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Batch {
    index: u32,
    #[serde(rename = "lines")]
    entries: VecDeque<Entry>,
    /// Names the view, if it has more batches.
    view: Option<String>,
    /// The share of the document that has been walked.
    progress: f64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct OpenedView {
    #[serde(flatten)]
    document: DocumentInfo,
    #[serde(flatten)]
    batch: Batch,
}

/// Nodes in order, and for each of them whether it changes by itself.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub nodes: Vec<Node>,
    pub restless: Vec<bool>,
}

/// A document that is being read.
struct Source {
    frame: Frame,
    /// The depth at which the document's own nodes begin.
    indent: usize,
    batch: Batch,
}

/// A snapshot in progress. Dropping a read of it loses no node.
pub(crate) struct Reader {
    options: ViewOptions,
    /// The innermost frame is the last.
    sources: Vec<Source>,
    /// What has been read and not yet returned.
    taken: Listing,
    /// How many nodes the outermost document has sent.
    received: usize,
    brief_messages: Vec<String>,
}

impl Reader {
    /// `size` is how many bytes of lines the first read will want.
    pub async fn open(
        script: &PageScript,
        frame: &Frame,
        options: ViewOptions,
        size: usize,
    ) -> Result<(DocumentInfo, Self)> {
        let request = OpenView { options: options.clone(), chars: size.min(LARGEST_BATCH) };
        let OpenedView { mut document, batch } = script.call(frame, request).await?;
        let reader = Self {
            options,
            received: batch.entries.len(),
            sources: vec![Source { frame: frame.clone(), indent: 0, batch }],
            taken: Listing::default(),
            brief_messages: std::mem::take(&mut document.passing),
        };
        Ok((document, reader))
    }

    /// Opens a view, and reads its first `size` bytes of lines.
    pub async fn read_start(
        script: &PageScript,
        frame: &Frame,
        options: ViewOptions,
        size: usize,
    ) -> Result<Vec<Node>> {
        let (_, mut reader) = Self::open(script, frame, options, size).await?;
        Ok(reader.read(script, size).await?.nodes)
    }

    pub fn is_done(&self) -> bool {
        self.sources.is_empty()
    }

    /// An estimate of the nodes not yet read.
    pub fn remaining(&self) -> usize {
        let buffered: usize = self.sources.iter().map(|source| source.batch.entries.len()).sum();
        let Some(outermost) = self.sources.first().filter(|source| source.batch.view.is_some()) else {
            return buffered;
        };
        let unwalked = self.received as f64 * (1.0 / outermost.batch.progress.clamp(1e-6, 1.0) - 1.0);
        buffered + unwalked as usize
    }

    /// The messages that came and went in the documents that have been opened so far.
    pub fn take_brief_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.brief_messages)
    }

    /// The next nodes: at least `wanted` bytes of lines, or all that are left.
    pub async fn read(&mut self, script: &PageScript, wanted: usize) -> Result<Listing> {
        let mut size = size_of(&self.taken.nodes);
        while let Some(source) = self.sources.last() {
            let is_drained = source.batch.entries.is_empty();
            if is_drained && source.batch.view.is_none() {
                self.sources.pop();
            } else if size >= wanted {
                break;
            } else if is_drained {
                self.fetch(script, wanted - size).await?;
            } else {
                size += self.take_next(script, wanted - size).await;
            }
        }
        Ok(std::mem::take(&mut self.taken))
    }

    /// Takes one node from the innermost batch, and returns the size of its line, or 0 if it is filtered out.
    async fn take_next(&mut self, script: &PageScript, wanted: usize) -> usize {
        // The node stays in its batch while its frame is opened, in case this future is dropped meanwhile.
        let frame_element = self.sources.last().and_then(|source| source.batch.entries.front()?.node.frame());
        let inner = match frame_element {
            Some(element) => self.open_frame(script, element, wanted).await,
            None => None,
        };
        let Some(source) = self.sources.last_mut() else { return 0 };
        let Some(Entry { mut node, restless }) = source.batch.entries.pop_front() else { return 0 };
        node.depth += source.indent;
        match inner {
            Some((frame, batch)) => self.sources.push(Source { frame, indent: node.depth + 1, batch }),
            None if frame_element.is_some() => node.content = Content::UnloadedFrame,
            None => {}
        }

        let is_too_deep = self.options.depth.is_some_and(|depth| node.depth >= depth);
        if is_too_deep || (self.options.interactive && !node.is_operable()) {
            return 0;
        }
        let size = node.size();
        self.taken.nodes.push(node);
        self.taken.restless.push(restless);
        size
    }

    /// A frame that is slow or broken costs its own nodes, and not the page's.
    async fn fetch(&mut self, script: &PageScript, wanted: usize) -> Result<()> {
        let is_outermost = self.sources.len() == 1;
        let Some(Source { frame, batch, .. }) = self.sources.last_mut() else { return Ok(()) };
        let view = batch.view.clone().unwrap_or_default();
        let request = ContinueView { view, index: batch.index + 1, chars: wanted.clamp(SMALLEST_BATCH, LARGEST_BATCH) };
        match script.call(frame, request).await {
            Ok(next) => *batch = next,
            Err(_) if !is_outermost => batch.view = None,
            Err(error) if matches!(error.fault(), Some(Fault::Detached)) => return Err(Error::DocumentGone),
            Err(error) => return Err(error),
        }
        if is_outermost {
            self.received += batch.entries.len();
        }
        Ok(())
    }

    async fn open_frame(&mut self, script: &PageScript, element: u64, wanted: usize) -> Option<(Frame, Batch)> {
        if self.sources.len() > DEEPEST_FRAME {
            return None;
        }
        let script = script.with_short_timeout();
        let frame = script.child_frame(&self.sources.last()?.frame, element).await.ok()?;
        let nearby = self.options.nearby.filter(|side| *side == Nearby::Before);
        let options = ViewOptions {
            root: None,
            from_anchor: false,
            main_first: false,
            nearby,
            known: None,
            ..self.options.clone()
        };
        let opened = script.call(&frame, OpenView { options, chars: wanted.min(LARGEST_BATCH) }).await.ok()?;
        self.brief_messages.extend(opened.document.passing);
        Some((frame, opened.batch))
    }
}
