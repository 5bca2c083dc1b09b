//! Runs a client's Playwright script in the sandbox, and does what it asks with the ordinary actions.
//!
//! Four things run side by side until the script ends: the listener reads what the script says, the worker performs its
//! calls one at a time, the reporter tells it what happens in the browser, and the writer sends to it. A script can thus
//! answer a dialog while the click that opened the dialog is still under way.

mod events;
mod listener;
mod requests;
mod worker;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use self::events::Reporter;
use self::listener::Listener;
use self::worker::Worker;
use super::{ActionResult, Picture};
use crate::error::{Error, Result};
use crate::files::{FileSource, StoredFile};
use crate::page::{DialogPolicy, Note, Page, Show};
use crate::sandbox;
use crate::text::{PageText, Passwords};

pub const LONGEST_CODE: usize = 1 << 20;
/// How many lines may wait for a script that is not reading.
const BACKLOG: usize = 16;

#[derive(Clone, Debug)]
pub struct RunCode {
    pub source: CodeSource,
    pub limit: Duration,
    /// The server's way of putting an error into words, since a script may catch it and read its message.
    pub word: fn(&Error, Passwords) -> String,
}

#[derive(Clone, Debug)]
pub enum CodeSource {
    Text(String),
    File(FileSource),
}

#[derive(Debug, Default)]
pub struct Ran {
    /// What the script returned, in JSON.
    pub value: Option<PageText>,
    pub failure: Option<ScriptFailure>,
    /// The line at which the script failed, or else that of its latest call.
    pub line: Option<u32>,
    pub logs: Vec<PageText>,
    pub omitted_logs: usize,
    /// How many actions succeeded, and the last few of them with their lines.
    pub actions: usize,
    pub latest_actions: VecDeque<(Option<u32>, ActionResult)>,
    pub pictures: Vec<Picture>,
    pub files: Vec<StoredFile>,
}

#[derive(Debug)]
pub enum ScriptFailure {
    Threw(PageText),
    TimedOut(Duration),
    /// The sandbox ended without a word, as when it runs out of memory, or sent too much at once.
    Died,
}

impl Ran {
    pub(super) fn size(&self) -> usize {
        self.logs.iter().chain(&self.value).map(PageText::len).sum()
    }
}

pub(super) async fn run_code(page: &mut Page<'_>, RunCode { source, limit, word }: RunCode) -> Result<Ran> {
    let code = read_source(page, source).await?;
    let (from_sandbox, mut to_sandbox) = sandbox::start()?;
    page.record_baseline().await?;
    let settings = page.settings.clone();
    // The script answers dialogs itself, so none of them ends an action.
    let dialogs = std::mem::replace(&mut page.dialogs, DialogPolicy::Dismiss);
    let began = Instant::now();
    let deadline = (began + limit).min(page.monitor.time_to_conclude());

    let (outbox, mut outgoing) = mpsc::channel(BACKLOG);
    let (call_sender, calls) = mpsc::channel(BACKLOG);
    let ran = RefCell::new(Ran::default());
    let reporter = Reporter::new(page.browser.clone(), outbox.clone());
    let mut listener = Listener::new(page, &reporter, &ran);
    let start = json!({
        "start": code,
        "tab": page.tab(),
        "events": reporter.take_news(),
        "timeouts": { "action": settings.timeout_action.as_millis(), "navigation": settings.timeout_navigation.as_millis() },
    });
    let mut worker = Worker::new(page, &reporter, &ran, word);
    let write = async {
        to_sandbox.send(start.to_string()).await;
        while let Some(line) = outgoing.recv().await {
            to_sandbox.send(line).await;
        }
    };
    let browser = reporter.browser.clone();
    let ending = tokio::select! {
        biased;
        () = browser.gone() => Err(Error::Crashed),
        () = sleep_until(deadline) => Ok(Some(ScriptFailure::TimedOut(deadline - began))),
        never = reporter.follow() => never,
        () = write => Ok(Some(ScriptFailure::Died)),
        failure = listener.listen(from_sandbox, call_sender) => Ok(failure),
        () = worker.serve(calls) => Ok(Some(ScriptFailure::Died)),
    };

    let (show, home) = (worker.show, worker.home);
    page.dialogs = dialogs;
    page.settings = Arc::clone(&settings);
    page.undo_unfinished().await;
    let failure = ending?;
    page.report.notes.extend(listener.dismissed.into_iter().map(Note::DialogDismissed));
    page.report.show = show;
    if page.tab() != home && page.tab_ids().contains(&home) {
        page.switch_to(home).await?;
        page.report.show = Show::Page;
    }
    Ok(Ran { failure, ..ran.take() })
}

async fn read_source(page: &Page<'_>, source: CodeSource) -> Result<String> {
    let file = match source {
        CodeSource::Text(code) => return Ok(code),
        CodeSource::File(file) => file,
    };
    let path = page.files.provide(&file, page.engine().folder()).await?;
    let unreadable = |error| Error::File(format!("The script could not be read: {error}."));
    if tokio::fs::metadata(&path).await.map_err(unreadable)?.len() > LONGEST_CODE as u64 {
        return Err(Error::TooLarge { what: "The script", limit: LONGEST_CODE });
    }
    let bytes = tokio::fs::read(&path).await.map_err(unreadable)?;
    let (code, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(code.into())
}
