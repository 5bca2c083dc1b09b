//! Waits for the work that an action caused.
//!
//! That work is seen from two sides. The page script knows the timers, requests and animations that the action's
//! handlers started. The journal knows what only the browser sees: navigations, script loads, frames, popups and
//! downloads. Each can lead to more of the other, so settling goes round until both are quiet or time is up.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, timeout};

use super::{NoReply, Note, Page, PasskeyNews, Unfinished, operations};
use crate::address::origin_of;
use crate::error::{Error, NavigationFailure, Result};
use crate::journal::{Departure, Incident, Request, Resource, State, Tab};
use crate::model::{Clipping, Element, Frame, TabId};
use crate::text::{PageText, relative_url};

/// A frame or popup that takes longer than this does not hold up the page.
const SIDE_LOAD_GRACE: Duration = Duration::from_millis(500);
/// A script that has arrived is compiled out of sight before it runs.
const COMPILE_GRACE: Duration = Duration::from_millis(60);
const DOCUMENT_RECHECK: Duration = Duration::from_millis(20);
const MOST_FRAME_DOCUMENTS: usize = 3;
const MOST_LOOKS_REPEATED: usize = 5;

operations! {
    /// Marks the work that follows as the action's doing.
    pub(crate) begin: Begin {} -> NoReply;
    /// Returns once the document has been rendered again.
    pub(crate) nextFrame: NextFrame {} -> NoReply;
    /// Waits up to `ms` for the action's work, and up to `load_ms` for the document to load.
    settle: Settle { ms: u64, load_ms: u64, frame: bool, after_click: bool } -> Settled;
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Settled {
    pending: Vec<PageText>,
    refused: Vec<InvalidField>,
    chooser: bool,
    passkey: Option<PasskeyNews>,
    copied: Option<Clipping>,
    shows_new_pdf: bool,
    made_pdf: Option<PageText>,
    /// The document has been told that it is about to go, which can be before the engine says so.
    leaving: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct InvalidField {
    field: Element,
    reason: PageText,
}

/// Whether an action's effects need a rendered frame to show, as those of a hover or a scroll do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Paint {
    Wait,
    Skip,
}

/// What a document is asked to do besides waiting for the action's work.
#[derive(Clone, Copy)]
struct Extras {
    paint: Paint,
    checks_landing: bool,
}

impl Page<'_> {
    /// Waits until the action that took place in `frame` has had its effects. It fails if that led to an error page.
    pub async fn settle(&mut self, frame: &Frame, paint: Paint) -> Result<()> {
        self.settle_with(frame, Extras { paint, checks_landing: false }).await
    }

    /// The same after a guarded click. It fails at once, with `Fault::Moving` or `Fault::InputSwallowed`, if the
    /// click did not land.
    pub async fn settle_click(&mut self, frame: &Frame) -> Result<()> {
        self.settle_with(frame, Extras { paint: Paint::Skip, checks_landing: true }).await
    }

    async fn settle_with(&mut self, frame: &Frame, extras: Extras) -> Result<()> {
        let documents_before = self.document_count();
        self.report.acted_in = Some(frame.clone());
        match self.settle_page(frame, extras).await {
            Ok(()) | Err(Error::TabClosed) => {}
            Err(error) => return Err(error),
        }
        let failure = self.journal().read_tab(&frame.tab, |tab| Some((tab.url.clone(), tab.failure.clone()?)));
        let Some((url, reason)) = failure.flatten() else { return Ok(()) };
        let was_shown = self.state.seen.as_ref().is_some_and(|seen| seen.url == url);
        if was_shown && documents_before == self.document_count() {
            return Ok(());
        }
        Err(Error::navigation(url, reason))
    }

    /// Waits for the frame's navigation, if it is on one, to bring a document or come to nothing.
    pub async fn await_navigation(&mut self, frame: &Frame) -> Result<()> {
        let navigation_timeout = self.settings.timeout_navigation;
        timeout(navigation_timeout, self.engine().refresh(&frame.tab)).await.unwrap_or(Err(Error::Busy))?;
        let limit = if frame.is_top() { navigation_timeout } else { self.settings.timeout_settle };
        let departure = |state: &State| state.tab(&frame.tab)?.leaving.get(&frame.id).cloned();
        // A page can keep replacing one navigation with another.
        let give_up = Instant::now() + navigation_timeout;
        while let Some(Departure { url, since, id }) = self.journal().read(departure) {
            let has_begun = id.is_some();
            let deadline = since + if has_begun { limit } else { Departure::TO_BEGIN };
            let has_ended = |state: &State| departure(state).is_none_or(|now| now.since != since);
            if Instant::now() < give_up && self.journal().wait_until(deadline, has_ended).await {
                continue;
            }
            self.journal().forget_navigation(frame);
            if has_begun && frame.is_top() {
                self.state.unfinished = Some(Unfinished::Navigation);
                return Err(Error::Navigation { url: url.into(), failure: NavigationFailure::NoAnswer(limit) });
            }
        }
        Ok(())
    }

    /// Waits for a frame's next document, after its last one has gone.
    pub(super) async fn await_document(&mut self, frame: &Frame) -> Result<()> {
        let documents = |state: &State| state.tab(&frame.tab).map(|tab| tab.documents);
        let before = self.journal().read(documents);
        self.journal().wait_until(Instant::now() + DOCUMENT_RECHECK, |state| documents(state) != before).await;
        self.journal().read(documents).ok_or(Error::TabClosed)?;
        self.await_navigation(frame).await
    }

    /// Looks at the page, and looks again if it goes to another document in the middle of that.
    pub async fn across_documents<T>(&mut self, mut look: impl AsyncFnMut(&mut Self) -> Result<T>) -> Result<T> {
        for _ in 0..MOST_LOOKS_REPEATED {
            match look(self).await {
                Err(Error::DocumentGone) => {
                    self.await_document(&self.top()).await?;
                    self.settle(&self.top(), Paint::Skip).await?;
                }
                seen => return seen,
            }
        }
        look(self).await
    }

    /// Marks what follows as the doing of an action that has no target.
    pub async fn begin_on_page(&mut self) -> Result<()> {
        self.across_documents(async |page| {
            page.record_baseline().await?;
            page.script.run(&page.top(), Begin {}).await
        })
        .await
    }

    /// Whether the frame, or its tab, is on its way to another document or has closed.
    pub fn is_leaving(&self, frame: &Frame) -> bool {
        let is_leaving = |tab: &Tab| tab.is_leaving(frame) || tab.is_leaving(&frame.tab.top());
        self.journal().read_tab(&frame.tab, is_leaving).unwrap_or(true)
    }

    fn is_navigating(&self, frame: &Frame) -> bool {
        self.journal().read_tab(&frame.tab, |tab| tab.is_leaving(frame)).unwrap_or(false)
    }

    fn document_count(&self) -> Option<u64> {
        self.read_tab(|tab| tab.documents)
    }

    /// Each round follows any navigation, lets the documents settle, and then waits for the browser's own loads.
    /// A new document gets a new `--timeout-settle`, and all the rounds together get one `--timeout-navigation`.
    async fn settle_page(&mut self, frame: &Frame, extras: Extras) -> Result<()> {
        let top = frame.tab.top();
        let extras_at_top = Extras { checks_landing: extras.checks_landing && frame.is_top(), ..extras };
        let follow_for = if self.gave_up_following { Duration::ZERO } else { self.settings.timeout_navigation };
        let give_up = Instant::now() + follow_for;
        let mut deadline = Instant::now() + self.settings.timeout_settle;
        let mut documents = self.document_count();
        loop {
            self.await_navigation(&top).await?;
            if documents != self.document_count() {
                documents = self.document_count();
                deadline = Instant::now() + self.settings.timeout_settle;
            }
            let mut pending = Vec::new();
            if !frame.is_top() {
                pending = self.settle_inner_frame(frame, deadline, extras).await?;
            }
            match self.settle_document(&top, deadline, extras_at_top).await {
                Ok(found) => pending.extend(found),
                Err(Error::DocumentGone) if Instant::now() < give_up => {
                    self.await_document(&top).await?;
                    continue;
                }
                Err(Error::DocumentGone) => {
                    self.give_up_following();
                    return Ok(());
                }
                Err(error) => return Err(error),
            }
            let loaded_more = self.await_loads(deadline, &mut pending).await;
            let has_moved_on = self.is_navigating(&top) || documents != self.document_count();
            let needs_another_round = has_moved_on || (loaded_more && pending.is_empty());
            if needs_another_round && Instant::now() < give_up {
                continue;
            }
            if has_moved_on {
                self.give_up_following();
            }
            self.report.remove(|note| matches!(note, Note::Pending(_)));
            if !pending.is_empty() {
                self.report.add(Note::Pending(pending));
            }
            return Ok(());
        }
    }

    fn give_up_following(&mut self) {
        self.gave_up_following = true;
        self.report.add_once(Note::KeepsNavigating);
    }

    /// Follows a frame into its next document, if the action sent it there. Returns what is still pending.
    async fn settle_inner_frame(&mut self, frame: &Frame, deadline: Instant, extras: Extras) -> Result<Vec<PageText>> {
        for _ in 0..MOST_FRAME_DOCUMENTS {
            self.await_navigation(frame).await?;
            match self.settle_document(frame, deadline, extras).await {
                Ok(pending) if !self.is_navigating(frame) => return Ok(pending),
                Ok(_) | Err(Error::DocumentGone) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Vec::new())
    }

    /// Has the page script wait for the work in one document. Returns what is still pending.
    async fn settle_document(&mut self, frame: &Frame, deadline: Instant, extras: Extras) -> Result<Vec<PageText>> {
        let time_left = deadline.saturating_duration_since(Instant::now());
        let is_new = self.journal().read_tab(&frame.tab, |tab| tab.committed_since(self.began)).unwrap_or(false);
        let load_time = if is_new && frame.is_top() { self.settings.timeout_navigation } else { Duration::ZERO };
        let documents = self.document_count();

        let request = Settle {
            ms: time_left.as_millis() as u64,
            load_ms: load_time.as_millis() as u64,
            frame: extras.paint == Paint::Wait,
            after_click: extras.checks_landing,
        };
        let settled = self.script.with_extra_time(time_left + load_time).call(frame, request).await?;

        for InvalidField { field, reason } in settled.refused {
            self.report.add(Note::FormRefused { field, reason });
        }
        if settled.leaving && frame.is_top() && documents == self.document_count() {
            self.expect_navigation(frame);
        }
        self.patient_script().bounded(self.engine().refresh(&frame.tab)).await?;
        if let Some(clipping) = settled.copied {
            self.report.add(Note::Copied(clipping.text.as_str().into()));
            self.session.clipboard = Some(clipping);
            self.state.has_copied = true;
        }
        if settled.chooser {
            self.report.add(Note::FileChooser);
            self.state.chooser = Some(frame.clone());
        }
        match settled.passkey {
            Some(_) if self.settings.declines_passkeys() => self.report.add(Note::PasskeyDeclined),
            Some(news) => self.report.add(Note::Passkey(news)),
            None => {}
        }
        if settled.shows_new_pdf {
            self.report.add_once(Note::ShowsPdf);
        }
        self.report.notes.extend(settled.made_pdf.map(Note::MadePdf));
        Ok(settled.pending)
    }

    /// Records a navigation that the page has announced, unless the engine has reported it already.
    fn expect_navigation(&self, frame: &Frame) {
        let was_reported = |tab: &Tab| {
            let asked_for_document =
                tab.requests_since(self.began).any(|request| request.resource == Resource::Document);
            asked_for_document && !tab.committed_since(self.began)
        };
        if self.journal().read_tab(&frame.tab, was_reported) == Some(false) {
            self.journal().expect_navigation(frame);
        }
    }

    /// Waits for what only the browser sees, and says whether there was any. Unfinished scripts go into `pending`.
    async fn await_loads(&self, deadline: Instant, pending: &mut Vec<PageText>) -> bool {
        let loads = Loads { tab: self.tab(), since: self.began };
        if Instant::now() >= deadline || !self.journal().read(|state| loads.any(state)) {
            return false;
        }
        // The grace periods run out with no event to say so, so the journal is also checked at intervals.
        while Instant::now() < deadline {
            let next_check = deadline.min(Instant::now() + COMPILE_GRACE / 2);
            if self.journal().wait_until(next_check, |state| !loads.any(state)).await {
                break;
            }
        }
        pending.extend(self.journal().read(|state| loads.code(state)));
        true
    }
}

/// The loads that began in a tab during an action.
struct Loads {
    tab: TabId,
    since: Instant,
}

impl Loads {
    fn any(&self, state: &State) -> bool {
        !self.code(state).is_empty() || self.has_download(state) || self.has_frame(state) || self.has_popup(state)
    }

    /// The addresses of the scripts and style sheets that are worth waiting for.
    fn code(&self, state: &State) -> Vec<PageText> {
        let Some(tab) = state.tab(&self.tab) else { return Vec::new() };
        tab.requests_since(self.since)
            .filter(|request| request.resource == Resource::Code && self.is_awaited(request, tab))
            .map(|request| relative_url(&request.url, &tab.url))
            .collect()
    }

    /// What a parsed page asks for is the rest of its application. What came with the page has had its time.
    fn is_awaited(&self, request: &Request, tab: &Tab) -> bool {
        let is_lazy = tab.parsed.is_some_and(|parsed| request.started > parsed);
        if let Some(took) = request.took {
            return is_lazy && request.started.elapsed() < took + COMPILE_GRACE;
        }
        let is_own = origin_of(&request.url) == origin_of(&tab.url);
        !tab.committed_since(self.since) || (is_lazy && is_own) || request.started.elapsed() < SIDE_LOAD_GRACE
    }

    fn has_download(&self, state: &State) -> bool {
        state.downloads.iter().any(|download| download.started >= self.since && download.is_running())
    }

    fn has_frame(&self, state: &State) -> bool {
        let top = self.tab.top();
        let mut departures = state.tab(&self.tab).into_iter().flat_map(|tab| &tab.leaving);
        departures.any(|(frame, departure)| *frame != top.id && self.is_within_grace(departure.since))
    }

    fn has_popup(&self, state: &State) -> bool {
        let mut popups = state.incidents().iter().filter_map(|incident| match incident {
            Incident::TabOpened(id) if *id != self.tab => state.tab(id),
            _ => None,
        });
        popups.any(|popup| popup.documents == 0 && popup.opened.is_some_and(|opened| self.is_within_grace(opened)))
    }

    fn is_within_grace(&self, started: Instant) -> bool {
        started >= self.since && started.elapsed() < SIDE_LOAD_GRACE
    }
}
