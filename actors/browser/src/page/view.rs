//! What a reply shows of the page: a snapshot, or what has changed since the client last saw it.

use std::collections::VecDeque;

use serde::Deserialize;

use super::reader::{DocumentInfo, Listing, Nearby};
use super::state::Seen;
use super::{Effects, Note, Page, Reader, Show, ViewOptions, operations};
use crate::error::{Error, Result};
use crate::model::Element;
use crate::snapshot::{ChangedNodes, Changes, Node, fold_runs, size_of};
use crate::text::PageText;

/// The most bytes of lines that a comparison reads, from each of its two snapshots.
const LONGEST_COMPARED: usize = 1 << 20;
const MOST_OPEN_SNAPSHOTS: usize = 8;
/// Of a page that does not fit, one part in this many of the reply may precede the main content.
const SHARE_BEFORE_MAIN: usize = 4;

operations! {
    outline: Outline {} -> Vec<Heading>;
    unlistedEffects: UnlistedEffects {} -> Effects;
}

#[derive(Debug)]
pub enum PageView {
    Snapshot(Snapshot),
    Changes(PageChanges),
}

/// The first part of a page's nodes, or of an element's.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// A snapshot of the whole page has a title, and one of an element has that element as its root.
    pub title: Option<Title>,
    pub root: Option<Element>,
    /// The page's headings, if the nodes do not show all of it.
    pub outline: Vec<Heading>,
    /// The nodes begin where the address points, and not at the top.
    pub is_anchored: bool,
    pub nodes: Vec<Node>,
    pub rest: Option<SnapshotRest>,
}

impl Snapshot {
    /// The nodes as the tree that queries see, with passwords masked.
    pub fn to_json(&self, passwords: &crate::text::Passwords) -> serde_json::Value {
        crate::query::masked_tree(&self.nodes, passwords)
    }
}

/// Names the next part of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SnapshotRest {
    snapshot: u64,
    part: usize,
    /// An estimate of the nodes that are still unread.
    pub remaining: usize,
}

#[derive(Debug)]
pub struct Title {
    pub title: PageText,
    pub url: PageText,
    /// The document's HTTP status, if that is an error.
    pub error_status: Option<u16>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Heading {
    pub level: usize,
    pub name: PageText,
    #[serde(rename = "ref")]
    pub number: u64,
}

#[derive(Debug)]
pub struct PageChanges {
    /// The document is the same, but its address has changed.
    pub moved_to: Option<Title>,
    pub nodes: ChangedNodes,
    /// The page is large, so only the part of it near the action was compared.
    pub is_partial: bool,
}

/// The snapshots that have not been read to their end, the most recently used last.
pub(crate) struct OpenSnapshots {
    snapshots: VecDeque<OpenSnapshot>,
    last_id: u64,
}

struct OpenSnapshot {
    id: u64,
    reader: Reader,
    /// The number and the nodes of the part that was last read. A call whose reply was lost gets them again.
    part: usize,
    nodes: Vec<Node>,
}

impl OpenSnapshot {
    fn rest(&self) -> Option<SnapshotRest> {
        let rest = SnapshotRest { snapshot: self.id, part: self.part + 1, remaining: self.reader.remaining() };
        (!self.reader.is_done()).then_some(rest)
    }
}

impl OpenSnapshots {
    pub(super) fn numbered_from(last_id: u64) -> Self {
        Self { snapshots: VecDeque::new(), last_id }
    }

    /// Keeps a reader that has more to give.
    pub fn keep(&mut self, reader: Reader) -> Option<SnapshotRest> {
        self.last_id += 1;
        let snapshot = OpenSnapshot { id: self.last_id, reader, part: 0, nodes: Vec::new() };
        let rest = snapshot.rest()?;
        if self.snapshots.len() == MOST_OPEN_SNAPSHOTS {
            self.snapshots.pop_front();
        }
        self.snapshots.push_back(snapshot);
        Some(rest)
    }

    fn find(&mut self, id: u64) -> Option<&mut OpenSnapshot> {
        let index = self.snapshots.iter().position(|snapshot| snapshot.id == id)?;
        let snapshot = self.snapshots.remove(index)?;
        self.snapshots.push_back(snapshot);
        self.snapshots.back_mut()
    }
}

/// The start of the page, as one look found it.
struct Look {
    document: DocumentInfo,
    listing: Listing,
    reader: Reader,
}

/// How a snapshot lists the page.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// As a navigation's reply does, with recurring landmarks and runs of like controls folded.
    Folded,
    /// As the reply of any other action does. If the action has brought its page back, what is unchanged is folded too.
    AfterAction,
    Plain,
    /// With something added or filtered out, so that later changes cannot be measured against it.
    Special,
}

impl Page<'_> {
    /// Looks at the page after an action. A page that cannot be read does not undo the action, and only adds a note.
    pub async fn view(&mut self, show: Show) -> Option<PageView> {
        if show == Show::Nothing || self.browser.dialog().is_some() {
            return None;
        }
        let look = async |page: &mut Self| {
            if show == Show::Page {
                let options = ViewOptions { from_anchor: true, ..ViewOptions::default() };
                let look = page.look(options).await?;
                page.snapshot_from(look, Form::Folded).await.map(PageView::Snapshot)
            } else {
                page.changes(show).await
            }
        };
        let looked = self.interruptibly(async |page| {
            page.ensure_tab().await?;
            page.across_documents(look).await
        });
        match looked.await {
            Ok(view) => return Some(view),
            Err(Error::DialogOpen(_)) => {}
            Err(error) => match self.recover(error).await {
                Error::Busy => self.report.add(Note::Busy),
                error => self.report.add(Note::Unreadable(error)),
            },
        }
        None
    }

    /// Makes sure that the page as it is before the action is on record. Call it once the target is in view.
    ///
    /// A small page is on record from the last reply. Of a large one, the part near the viewport is read now.
    pub async fn record_baseline(&mut self) -> Result<()> {
        let had_baseline = std::mem::replace(&mut self.report.has_baseline, true);
        let lacks_nodes = self.state.seen.as_ref().is_some_and(|seen| seen.nodes.is_none());
        if had_baseline || !lacks_nodes {
            return Ok(());
        }
        let options = ViewOptions { nearby: Some(Nearby::Before), ..ViewOptions::default() };
        let (document, mut reader) = Reader::open(&self.script, &self.top(), options, LONGEST_COMPARED).await?;
        let listing = reader.read(&self.script, LONGEST_COMPARED).await?;
        if let Some(seen) = self.state.seen.as_mut().filter(|seen| seen.document == document.id) {
            seen.nodes = Some(listing.nodes);
        }
        Ok(())
    }

    /// As much of the page as fits in a reply.
    pub async fn snapshot(&mut self, options: ViewOptions) -> Result<Snapshot> {
        let form = if options.is_plain() { Form::Plain } else { Form::Special };
        let look = self.look(options).await?;
        self.snapshot_from(look, form).await
    }

    /// Reads on in an open snapshot, for at least `size` bytes of lines. There is nothing if it is no longer open.
    pub async fn continue_snapshot(&mut self, rest: SnapshotRest, size: usize) -> Result<Option<Snapshot>> {
        let Some(open) = self.session.open_snapshots.find(rest.snapshot) else { return Ok(None) };
        if open.part != rest.part {
            open.nodes = open.reader.read(&self.script, size).await?.nodes;
            open.part = rest.part;
        }
        let part = Snapshot { nodes: open.nodes.clone(), rest: open.rest(), ..Snapshot::default() };
        self.session.remember_refs(&part.nodes);
        Ok(Some(part))
    }

    /// Reads the rest of an open snapshot, up to about `size` bytes of lines.
    pub async fn finish_snapshot(&mut self, rest: SnapshotRest, size: usize) -> Result<Vec<Node>> {
        let open = self.session.open_snapshots.find(rest.snapshot).ok_or(Error::DocumentGone)?;
        Ok(open.reader.read(&self.script, size).await?.nodes)
    }

    pub fn title(&self, title: &str, url: &str) -> Title {
        let status = self.read_tab(|tab| tab.status).flatten();
        Title { title: title.into(), url: url.into(), error_status: status.filter(|status| *status >= 400) }
    }

    async fn look(&mut self, options: ViewOptions) -> Result<Look> {
        let size = self.settings.max_reply_chars;
        let (document, mut reader) = Reader::open(&self.script, &self.top(), options, size).await?;
        let listing = reader.read(&self.script, size).await?;

        let earlier = self.state.seen.iter().flat_map(|seen| seen.nodes.iter().flatten());
        for message in reader.take_brief_messages() {
            let is_listed = listing.nodes.iter().chain(earlier.clone()).any(|node| node.mentions(&message));
            if !is_listed {
                self.report.add(Note::BriefMessage(message.into()));
            }
        }
        self.journal().note_document(&self.tab(), &document.title, &document.url);
        Ok(Look { document, listing, reader })
    }

    async fn snapshot_from(&mut self, look: Look, form: Form) -> Result<Snapshot> {
        let is_folded = matches!(form, Form::Folded | Form::AfterAction);
        let look = if is_folded { self.with_main_content_first(look).await? } else { look };
        let Look { document, listing: Listing { nodes: mut all, .. }, reader } = look;
        let is_whole = reader.is_done() && !document.anchored;
        let nodes = if is_folded {
            let mut nodes = self.fold_recurring(&document.url, &mut all, reader.is_done()).await;
            if form == Form::AfterAction && is_whole {
                nodes = self.fold_if_come_back(&document, &mut all, nodes).await;
            }
            fold_runs(nodes)
        } else {
            all.clone()
        };
        let mut outline = Vec::new();
        if !is_whole || size_of(&nodes) > self.settings.max_reply_chars {
            outline = self.script.call(&self.top(), Outline {}).await?;
        }
        if form != Form::Special {
            let saved = size_of(&all).saturating_sub(size_of(&nodes));
            self.remember_shown_page(&document.url, &all, reader.is_done(), saved);
        }
        self.session.remember_refs(&all);
        self.remember(&document, (form != Form::Special && is_whole).then_some(all));
        Ok(Snapshot {
            title: Some(self.title(&document.title, &document.url)),
            root: None,
            outline,
            is_anchored: document.anchored,
            nodes,
            rest: self.session.open_snapshots.keep(reader),
        })
    }

    /// Looks again if the page does not fit, and what precedes its main content would take much of the reply.
    async fn with_main_content_first(&mut self, look: Look) -> Result<Look> {
        if look.reader.is_done() || look.document.anchored || !look.document.has_main {
            return Ok(look);
        }
        let before_main = look.listing.nodes.iter().take_while(|node| node.role() != "main");
        if before_main.map(Node::size).sum::<usize>() <= self.settings.max_reply_chars / SHARE_BEFORE_MAIN {
            return Ok(look);
        }
        self.look(ViewOptions { main_first: true, ..ViewOptions::default() }).await
    }

    /// What has changed since the client last saw the page. It is a snapshot instead if the document is another, or
    /// if the changes would be longer than the page.
    async fn changes(&mut self, show: Show) -> Result<PageView> {
        let comparable = self.state.seen.as_ref().filter(|seen| seen.nodes.is_some());
        let known = comparable.map(|seen| seen.document.clone());
        let options = ViewOptions {
            nearby: Some(Nearby::After),
            from_anchor: true,
            known: known.clone(),
            ..ViewOptions::default()
        };
        let mut look = self.look(options).await?;
        let is_same_document = known.as_ref() == Some(&look.document.id);
        let Some(Seen { url: old_url, nodes: Some(old), .. }) = self.state.seen.take_if(|_| is_same_document) else {
            return self.snapshot_from(look, Form::AfterAction).await.map(PageView::Snapshot);
        };

        let more = look.reader.read(&self.script, LONGEST_COMPARED).await?;
        look.listing.nodes.extend(more.nodes);
        look.listing.restless.extend(more.restless);
        if self.report.awaited_changes {
            look.listing.restless.fill(false);
        }
        let changes = Changes::between(&old, &look.listing.nodes, &look.listing.restless);
        let mut nodes = ChangedNodes::new(&changes, &old, &look.listing.nodes);
        nodes.leave_out(&std::mem::take(&mut self.report.scrolled_region));
        if changes.any() && !look.document.partial && nodes.size() > size_of(&look.listing.nodes) {
            return self.snapshot_from(look, Form::Folded).await.map(PageView::Snapshot);
        }

        let Look { document, listing, .. } = look;
        let moved_to = (old_url != document.url).then(|| self.title(&document.title, &document.url));
        if moved_to.is_none() && !changes.any() && show == Show::Changes {
            self.note_unlisted_effects().await;
        }
        self.session.remember_refs(nodes.changed.iter().chain(&nodes.added).chain(&nodes.reordered));
        if changes.any() {
            self.update_shown_page((!document.partial).then_some(&listing.nodes), &nodes.changed);
        }
        self.remember(&document, (!document.partial).then_some(listing.nodes));
        Ok(PageView::Changes(PageChanges { moved_to, nodes, is_partial: document.partial && changes.any() }))
    }

    async fn note_unlisted_effects(&mut self) {
        let frame = self.report.acted_in.clone().unwrap_or_else(|| self.top());
        let effects = self.script.with_short_timeout().call(&frame, UnlistedEffects {}).await;
        self.report.add(Note::NothingChanged(effects.unwrap_or_default()));
    }

    /// Records that the client is being shown this document.
    fn remember(&mut self, document: &DocumentInfo, nodes: Option<Vec<Node>>) {
        if nodes.is_none() {
            self.forget_shown_lines();
        }
        let DocumentInfo { id, url, title, .. } = document;
        self.state.seen = Some(Seen { document: id.clone(), url: url.clone(), title: title.clone(), nodes });
        self.state.owes_changes = false;
        self.report.has_baseline = false;
    }
}
