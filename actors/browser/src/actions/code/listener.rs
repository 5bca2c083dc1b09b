//! Reads what a script says, and deals at once with all that is not a call.

use std::cell::RefCell;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::events::{Reporter, Topic};
use super::requests::Call;
use super::{Ran, ScriptFailure};
use crate::actions::dialog::prompt_answer;
use crate::journal::State;
use crate::json::{self, Outline};
use crate::model::Dialog;
use crate::page::Page;
use crate::sandbox::FromSandbox;
use crate::text::{PageText, Passwords, clip};

const MOST_LOGS: usize = 2000;
const MOST_LOG_BYTES: usize = 1 << 20;
const LONGEST_ERROR: usize = 4000;
const MOST_DISMISSALS_REPORTED: usize = 5;
/// A message holds a locator or two, and no more structure than that.
const MOST_VALUES: usize = 20_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Message {
    Call(Call),
    Log(String),
    /// The script's earliest timer is due in so many milliseconds.
    WakeIn(u32),
    Watch(Topic),
    /// `by_default` says that the script has no handler for dialogs.
    #[serde(rename_all = "camelCase")]
    AnswerDialog {
        accept: bool,
        text: Option<String>,
        by_default: bool,
    },
    Returned {
        json: Option<PageText>,
    },
    Threw {
        message: String,
        line: Option<u32>,
    },
}

pub struct Listener<'a> {
    reporter: &'a Reporter,
    ran: &'a RefCell<Ran>,
    passwords: Passwords,
    log_bytes: usize,
    pub dismissed: Vec<Dialog>,
}

impl<'a> Listener<'a> {
    pub fn new(page: &Page, reporter: &'a Reporter, ran: &'a RefCell<Ran>) -> Self {
        Self { reporter, ran, passwords: page.session.passwords.clone(), log_bytes: 0, dismissed: Vec::new() }
    }

    /// Returns when the script has ended, with its failure if it has failed.
    pub async fn listen(&mut self, mut sandbox: FromSandbox, calls: mpsc::Sender<Call>) -> Option<ScriptFailure> {
        let mut alarm = None;
        loop {
            let line = tokio::select! {
                line = sandbox.next() => line,
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {
                    alarm = None;
                    self.reporter.send(json!({ "wake": true })).await;
                    continue;
                }
            };
            let Some(line) = line.filter(|line| Outline::of(line.as_bytes()).values <= MOST_VALUES) else {
                return Some(ScriptFailure::Died);
            };
            match json::decode(&line) {
                Ok(Message::Call(call)) => {
                    self.ran.borrow_mut().line = call.line;
                    let _ = calls.send(call).await;
                }
                Ok(Message::Log(text)) => self.log(text),
                Ok(Message::WakeIn(ms)) => alarm = Some(Instant::now() + Duration::from_millis(ms.into())),
                Ok(Message::Watch(topic)) => self.reporter.watch(topic),
                Ok(Message::AnswerDialog { accept, text, by_default }) => {
                    self.answer_dialog(accept, text, by_default).await
                }
                Ok(Message::Returned { json }) => {
                    self.ran.borrow_mut().value = json;
                    return None;
                }
                Ok(Message::Threw { message, line }) => {
                    self.ran.borrow_mut().line = line;
                    return Some(ScriptFailure::Threw(clip(&message, LONGEST_ERROR).as_ref().into()));
                }
                Err(_) => return Some(ScriptFailure::Died),
            }
            // A script that only logs must leave the thread to other sessions now and then.
            tokio::task::consume_budget().await;
        }
    }

    fn log(&mut self, text: String) {
        let mut ran = self.ran.borrow_mut();
        if ran.logs.len() == MOST_LOGS || self.log_bytes >= MOST_LOG_BYTES {
            ran.omitted_logs += 1;
            return;
        }
        let text = clip(&text, MOST_LOG_BYTES);
        self.log_bytes += text.len();
        ran.logs.push(text.as_ref().into());
    }

    async fn answer_dialog(&mut self, accept: bool, text: Option<String>, by_default: bool) {
        let browser = self.reporter.browser.clone();
        let Some((tab, dialog)) = browser.journal.read(State::open_dialog) else { return };
        let Ok(text) = prompt_answer(&dialog, text, &self.passwords) else {
            self.log("The secret may not be given to this dialog, so the dialog was dismissed.".into());
            let _ = browser.answer_dialog(&tab, false, None).await;
            return;
        };
        if by_default && !accept && self.dismissed.len() < MOST_DISMISSALS_REPORTED {
            self.dismissed.push(dialog);
        }
        let _ = browser.answer_dialog(&tab, accept, text.as_deref()).await;
    }
}
