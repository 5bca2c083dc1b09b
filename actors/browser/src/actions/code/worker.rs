//! Performs a script's calls, one at a time, and answers each.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::Ran;
use super::events::{Reporter, describe};
use super::requests::{Call, Question, Request};
use crate::actions::run::run_step;
use crate::actions::{Action, ActionResult, CallOptions, ScriptValue};
use crate::engine::{Body, BodyContent};
use crate::error::{Error, Result};
use crate::files::{NewFile, Placement, StoredFile};
use crate::journal::{Departure, DownloadState, Resource, State, Tab};
use crate::model::TabId;
use crate::page::{Note, Page, Show};
use crate::settings::Settings;
use crate::text::{Passwords, charset};

const MOST_ACTIONS_LISTED: usize = 8;
const MOST_PICTURES: usize = 4;
const MOST_FILES: usize = 100;
const MOST_NOTES: usize = 20;
/// A request that has been running for this long is a stream, and does not keep the network from being idle.
const LONGEST_REQUEST: Duration = Duration::from_secs(10);

pub struct Worker<'a, 'p> {
    page: &'a mut Page<'p>,
    reporter: &'a Reporter,
    ran: &'a RefCell<Ran>,
    word: fn(&Error, Passwords) -> String,
    /// The settings without any call's own timeout.
    settings: Arc<Settings>,
    /// The most that any action has asked to be shown.
    pub show: Show,
    /// The tab that is to be the current one after the script.
    pub home: TabId,
}

enum CallFailure {
    BadArguments(String),
    Failed(Error),
}

impl From<Error> for CallFailure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<'a, 'p> Worker<'a, 'p> {
    pub fn new(
        page: &'a mut Page<'p>,
        reporter: &'a Reporter,
        ran: &'a RefCell<Ran>,
        word: fn(&Error, Passwords) -> String,
    ) -> Self {
        Self { settings: page.settings.clone(), home: page.tab(), show: Show::Nothing, page, reporter, ran, word }
    }

    pub async fn serve(&mut self, mut calls: mpsc::Receiver<Call>) {
        while let Some(call) = calls.recv().await {
            let id = call.id;
            let mut reply = match self.answer(call).await {
                Ok(value) => json!({ "value": value }),
                Err(CallFailure::BadArguments(problem)) => json!({ "error": problem }),
                Err(CallFailure::Failed(error)) => json!({
                    "error": (self.word)(&error, self.page.session.passwords.clone()),
                    "isTimeout": error.is_retryable() || matches!(error, Error::TimedOut { .. }),
                }),
            };
            // What the call has caused is known to the script by the time that the call returns.
            let mut events = self.reporter.take_news();
            let notes = &mut self.page.report.notes;
            if notes.extract_if(.., |note| matches!(note, Note::FileChooser)).count() > 0 {
                events.push(json!({ "type": "filechooser", "tab": self.page.tab() }));
            }
            self.page.report.notes.truncate(MOST_NOTES);
            reply["id"] = id.into();
            reply["events"] = events.into();
            self.reporter.send(reply).await;
        }
    }

    async fn answer(&mut self, Call { tab, line, timeout, request, .. }: Call) -> Result<Value, CallFailure> {
        let bad = |error: serde_json::Error| CallFailure::BadArguments(format!("Bad arguments: {error}"));
        self.reporter.browser.journal.wait_for(|state| state.dialog().is_none()).await;
        self.apply_timeout(timeout);
        if request.get("ask").is_some() {
            return Ok(self.reply_to(serde_json::from_value(request).map_err(bad)?, tab).await?);
        }
        let request: Request = serde_json::from_value(request).map_err(bad)?;
        let action = request.action().map_err(CallFailure::BadArguments)?;
        Ok(self.act(action, tab, line).await?)
    }

    fn apply_timeout(&mut self, milliseconds: Option<u32>) {
        self.page.settings = self.settings.clone();
        if let Some(milliseconds) = milliseconds {
            let settings = Arc::make_mut(&mut self.page.settings);
            settings.timeout_action = Duration::from_millis(milliseconds.into());
            settings.timeout_navigation = settings.timeout_action;
        }
    }

    async fn go_to(&mut self, tab: TabId) -> Result<()> {
        if !self.page.tab_ids().contains(&tab) {
            return Err(Error::TabClosed);
        }
        if tab != self.page.tab() {
            self.page.switch_to(tab).await?;
        }
        Ok(())
    }

    async fn act(&mut self, action: Action, tab: TabId, line: Option<u32>) -> Result<Value> {
        self.page.wait_for_person().await?;
        self.go_to(tab).await?;
        let (result, show) = run_step(self.page, action, &CallOptions::default()).await;
        self.show = self.show.max(show);
        let mut ran = self.ran.borrow_mut();
        let result = result?;
        let value = match &result {
            ActionResult::Survey(json) | ActionResult::EvaluateOn(ScriptValue::Json(json)) => {
                return Ok(json.as_str().into());
            }
            ActionResult::EvaluateOn(_) => return Err(Error::DocumentGone),
            ActionResult::Navigate(()) => self.page.read_tab(document_request).unwrap_or_default(),
            ActionResult::Tabs(_) => json!(self.page.tab()),
            ActionResult::Screenshot(picture) => {
                if picture.inline && ran.pictures.len() < MOST_PICTURES {
                    ran.pictures.push(picture.clone());
                } else if let Some(file) = &picture.file {
                    add_file(&mut ran, file);
                }
                BASE64_STANDARD.encode(&picture.bytes).into()
            }
            ActionResult::Print(file) => add_file(&mut ran, file),
            _ => Value::Null,
        };
        ran.actions += 1;
        if ran.latest_actions.len() == MOST_ACTIONS_LISTED {
            ran.latest_actions.pop_front();
        }
        ran.latest_actions.push_back((line, result));
        Ok(value)
    }

    async fn reply_to(&mut self, question: Question, tab: TabId) -> Result<Value> {
        let browser = &self.reporter.browser;
        match question {
            Question::CatchUp => self.catch_up().await.map(|()| Value::Null),
            Question::NextChange => {
                self.catch_up().await?;
                self.page.next_change(&self.page.top()).await.map(|()| Value::Null)
            }
            Question::FirstDocument => {
                let has_begun =
                    |state: &State| state.tab(&tab).is_none_or(|tab| tab.documents > 0 || !tab.leaving.is_empty());
                browser.journal.wait_until(Instant::now() + Departure::TO_BEGIN, has_begun).await;
                let has_arrived = |state: &State| state.tab(&tab).is_none_or(|tab| tab.leaving.is_empty());
                browser.journal.wait_until(Instant::now() + self.settings.timeout_navigation, has_arrived).await;
                Ok(Value::Null)
            }
            Question::RunningRequests => Ok(json!(browser.journal.read_tab(&tab, count_requests))),
            Question::Body { number, of_request } => {
                self.body(&tab, number, if of_request { Body::Request } else { Body::Response }).await
            }
            Question::Download { id, save_as } => self.download(&id, save_as).await,
            Question::Cookies => Ok(json!(self.page.script.bounded(browser.engine.cookies()).await?)),
            Question::BringToFront => {
                self.page.wait_for_person().await?;
                self.go_to(tab.clone()).await?;
                self.home = tab;
                self.show = Show::Page;
                Ok(Value::Null)
            }
        }
    }

    async fn catch_up(&mut self) -> Result<()> {
        self.page.ensure_tab().await?;
        self.page.script.bounded(self.page.engine().refresh(&self.page.tab())).await?;
        self.page.engine().find_downloads();
        self.page.report.awaited_changes = true;
        self.show = self.show.max(Show::ChangesIfAny);
        Ok(())
    }

    async fn body(&self, tab: &TabId, number: usize, which: Body) -> Result<Value> {
        let find = |state: &State| {
            let found = state.tab(tab).and_then(|tab| tab.requests.numbered(true).find(|(known, _)| *known == number));
            match found {
                Some((_, request)) if which == Body::Response && request.took.is_none() => None,
                found => Some(found.map(|(_, request)| request.clone())),
            }
        };
        let request = self.page.journal().wait(find).await.ok_or(Error::NoSuchRequest(number))?;
        let inspection = self.page.engine().network_inspection()?;
        Ok(match self.page.script.bounded(inspection.body(tab, &request, which)).await? {
            Some(BodyContent::Text(text)) => text.into(),
            Some(BodyContent::Bytes(bytes)) => charset::decode(&bytes, which.content_type(&request)).into(),
            None => Value::Null,
        })
    }

    /// Waits for the download to end, and returns where it lies. A failed one lies nowhere.
    async fn download(&self, id: &str, save_as: Option<String>) -> Result<Value> {
        let ending = |state: &State| match state.downloads.iter().find(|known| known.id == id).map(|known| &known.state)
        {
            Some(DownloadState::Running | DownloadState::Done(_)) => None,
            Some(DownloadState::Stored(stored)) => Some(stored.as_ref().clone().ok()),
            _ => Some(None),
        };
        let Some(file) = self.page.journal().wait(ending).await else { return Ok(Value::Null) };
        let Some(name) = save_as else { return Ok(place_of(&file)) };
        let (_, path) = self.page.files.find(&file.uri).await?;
        let bytes =
            tokio::fs::read(path).await.map_err(|error| Error::File(format!("The download is gone: {error}.")))?;
        let copy = self.page.files.store(NewFile { name, placement: Placement::Workspace, bytes }).await?;
        Ok(add_file(&mut self.ran.borrow_mut(), &copy))
    }
}

/// Lists a file in the reply, and returns where it lies.
fn add_file(ran: &mut Ran, file: &StoredFile) -> Value {
    if ran.files.len() < MOST_FILES {
        ran.files.push(file.clone());
    }
    place_of(file)
}

fn place_of(file: &StoredFile) -> Value {
    file.path.as_ref().map_or(file.uri.clone(), |path| path.display().to_string()).into()
}

/// The request that brought the tab's document, after any redirects.
fn document_request(tab: &Tab) -> Value {
    let mut documents = tab.requests.numbered(false).filter(|(_, request)| request.resource == Resource::Document);
    let found = documents.find(|(_, request)| request.status == tab.status);
    found.map(|(number, request)| describe(number, request)).unwrap_or_default()
}

/// How many requests are running, and how many there have been.
fn count_requests(tab: &Tab) -> (usize, usize) {
    let recent = tab.requests.numbered(false).filter(|(_, request)| request.started.elapsed() < LONGEST_REQUEST);
    (recent.filter(|(_, request)| request.took.is_none()).count(), tab.requests.total())
}
