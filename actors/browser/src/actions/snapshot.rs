//! Takes a snapshot of the page or an element, and reads on in a long one.

use super::check_result_size;
use crate::error::{Error, Result};
use crate::page::{Page, Reader, Snapshot, SnapshotRest, ViewOptions};
use crate::selector::Selector;
use crate::snapshot::size_of;
use crate::text::LARGEST_RESULT;

#[derive(Clone, Debug, Default)]
pub struct TakeSnapshot {
    pub target: Option<Selector>,
    pub depth: Option<usize>,
    pub interactive: bool,
    pub urls: bool,
    pub boxes: bool,
    /// All the nodes are read at once, and not only as many as fit in a reply.
    pub whole: bool,
}

/// The next part of an earlier reply.
#[derive(Clone, Debug)]
pub struct Continue {
    pub cursor: String,
    /// The snapshot to read on in, and how many bytes of lines are wanted. Often the server has enough text already.
    pub more: Option<(SnapshotRest, usize)>,
}

impl TakeSnapshot {
    pub(super) fn view_options(&self) -> ViewOptions {
        let Self { depth, interactive, urls, boxes, .. } = *self;
        ViewOptions { depth, interactive, urls, boxes, ..ViewOptions::default() }
    }
}

pub(super) async fn snapshot(page: &mut Page<'_>, request: TakeSnapshot) -> Result<Snapshot> {
    let options = request.view_options();
    let mut snapshot = match &request.target {
        Some(target) => snapshot_of_element(page, target, options).await?,
        None => page.across_documents(async |page| page.snapshot(options.clone()).await).await?,
    };
    if !request.whole {
        return Ok(snapshot);
    }
    page.forget_shown_page();
    if let Some(rest) = snapshot.rest.take() {
        snapshot.nodes.extend(page.finish_snapshot(rest, LARGEST_RESULT).await?);
        check_result_size(size_of(&snapshot.nodes))?;
    }
    Ok(snapshot)
}

async fn snapshot_of_element(page: &mut Page<'_>, target: &Selector, options: ViewOptions) -> Result<Snapshot> {
    let located = page.locate(target).await?;
    let options = ViewOptions { root: Some(located.number()), ..options };
    let size = page.settings.max_reply_chars;
    let (_, mut reader) = Reader::open(&page.script, located.frame(), options, size).await?;
    let nodes = reader.read(&page.script, size).await?.nodes;
    page.session.remember_refs(&nodes);
    let rest = page.session.open_snapshots.keep(reader);
    Ok(Snapshot { root: Some(located.element), nodes, rest, ..Snapshot::default() })
}

pub(super) async fn continue_reply(page: &mut Page<'_>, request: Continue) -> Result<Option<Snapshot>> {
    let Some((rest, size)) = request.more else { return Ok(None) };
    if let Some(dialog) = page.browser.dialog() {
        return Err(Error::DialogOpen(dialog));
    }
    match page.continue_snapshot(rest, size).await {
        Ok(None) | Err(Error::DocumentGone | Error::TabClosed) => Err(Error::BadCursor(request.cursor)),
        part => part,
    }
}
