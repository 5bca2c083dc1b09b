//! Records the course of each request, from its start to its response or failure.

use super::entries::{LONGEST_ENTRY, clipped_headers};
use super::{AnsweredBy, BrowserEvent, CookieHeader, Request, ResponseHead, State};
use crate::model::TabId;
use crate::text::clip;

impl State {
    pub fn start_request(&mut self, tab: &TabId, request: Request) {
        let limit = self.max_history;
        if !request.url.starts_with("data:")
            && let Some(tab) = self.tab_mut(tab)
        {
            let dropped = tab.requests.push(request, limit);
            self.dropped += dropped;
        }
    }

    fn request_mut(&mut self, tab: &TabId, id: &str) -> Option<&mut Request> {
        self.tab_mut(tab)?.requests.entries.iter_mut().rfind(|request| request.id == id)
    }

    pub fn answer_request(&mut self, tab: &TabId, id: &str, head: ResponseHead) {
        let ResponseHead { status, status_text, protocol, headers } = head;
        let Some(request) = self.request_mut(tab, id) else { return };
        request.status = Some(status);
        request.status_text = clip(&status_text, 100).into_owned();
        request.protocol = protocol;
        request.waited = Some(request.started.elapsed());
        request.response_headers = clipped_headers(headers);
        if status >= 400 {
            self.report_failure(tab, id, status.to_string());
        }
    }

    pub fn note_size(&mut self, tab: &TabId, id: &str, bytes: u64) {
        if let Some(request) = self.request_mut(tab, id) {
            request.size = Some(bytes);
        }
    }

    pub fn note_cookie_header(&mut self, tab: &TabId, mut header: CookieHeader) {
        let limit = self.max_history.saturating_mul(2);
        header.value = clip(&header.value, LONGEST_ENTRY).into_owned();
        if let Some(tab) = self.tab_mut(tab) {
            tab.cookie_headers.push(header, limit);
        }
    }

    pub fn note_answerer(&mut self, tab: &TabId, id: &str, answerer: AnsweredBy) {
        if let Some(request) = self.request_mut(tab, id) {
            request.answered_by = answerer;
        }
    }

    /// Records that a request has ended. `failure` holds the reason, and whether the request was cancelled.
    ///
    /// A request that was cancelled after its response began has not failed. A failure is reported as an event only
    /// if the request got no response and was not cancelled.
    pub fn end_request(&mut self, tab: &TabId, id: &str, failure: Option<(String, bool)>) {
        let Some(url) = self.request_mut(tab, id).map(|request| request.url.clone()) else { return };
        let failure = match failure {
            Some((reason, cancelled)) if !cancelled => Some((self.explain(&url, reason), cancelled)),
            other => other,
        };
        let Some(request) = self.request_mut(tab, id) else { return };
        request.took = Some(request.started.elapsed());
        if let Some((reason, cancelled)) = failure {
            let unanswered = request.status.is_none();
            if unanswered || !cancelled {
                request.failure = Some(reason.clone());
            }
            if unanswered && !cancelled {
                self.report_failure(tab, id, reason);
            }
        }
        if let Some(request) = self.request_mut(tab, id).cloned() {
            self.emit(BrowserEvent::RequestEnded(&request));
        }
    }

    fn report_failure(&mut self, tab: &TabId, id: &str, outcome: String) {
        let Some(request) = self.request_mut(tab, id).cloned() else { return };
        // The browser asks for an icon by itself.
        if !request.url.ends_with("/favicon.ico") {
            self.emit(BrowserEvent::RequestFailed { request: &request, outcome: &outcome });
        }
    }
}
