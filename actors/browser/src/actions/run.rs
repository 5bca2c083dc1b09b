//! The course that every call takes: get the tab ready, perform the action, look at the page, and gather the notes.

use std::sync::Arc;

use super::navigate::{note_if_cut_short, revive_tab};
use super::{
    Action, ActionResult, Call, CallOptions, Outcome, Progress, SaveAs, SessionResult, Tabs, ViewPolicy,
    check_result_size, perform,
};
use crate::error::{Error, Result};
use crate::files::NewFile;
use crate::handle::BrowserHandle;
use crate::journal::State;
use crate::model::Dialog;
use crate::offload::off_thread_if_large;
use crate::page::{DialogPolicy, Note, Page, Show};

const MOST_DISMISSALS_REPORTED: usize = 5;

pub(crate) async fn run(mut page: Page<'_>, Call { action, options }: Call) -> Outcome {
    apply_options(&mut page, &options);
    let (result, mut show) = match options.dialogs {
        DialogPolicy::Report => run_step(&mut page, action, &options).await,
        DialogPolicy::Dismiss => run_dismissing_dialogs(&mut page, action, &options).await,
    };
    let shows_page_itself = matches!(result, Ok(ActionResult::Snapshot(_) | ActionResult::Continue(_)));
    if page.state.owes_changes && !shows_page_itself {
        show = show.max(Show::ChangesIfAny);
    }
    let view = if options.view == ViewPolicy::Never { None } else { page.view(show).await };
    if options.is_unread {
        page.forget_shown_page();
    }
    page.collect_notes().await;
    Outcome { result, view, notes: page.report.notes, targets: page.report.targets }
}

/// Performs an action that no client asked for, and that therefore shows nothing.
pub(crate) async fn run_unseen(mut page: Page<'_>, action: Action) -> Result<()> {
    let (result, _) = run_step(&mut page, action, &CallOptions::default()).await;
    result.map(drop)
}

fn apply_options(page: &mut Page, options: &CallOptions) {
    page.dialogs = options.dialogs;
    page.monitor = options.monitor.clone();
    page.report.wants_locators = options.wants_locators;
    page.report.wants_descriptions = options.wants_descriptions;
    page.report.has_baseline = options.view == ViewPolicy::Never;
    page.report.wants_sources = options.view != ViewPolicy::Never;
    if let Some(timeout) = options.timeout_action {
        Arc::make_mut(&mut page.settings).timeout_action = timeout;
    }
    if let Some(timeout) = options.timeout_navigation {
        Arc::make_mut(&mut page.settings).timeout_navigation = timeout;
    }
}

/// Performs one action up to its end, a dialog or a crash. Also says what is then worth showing of the page.
pub(super) async fn run_step(
    page: &mut Page<'_>,
    action: Action,
    options: &CallOptions,
) -> (Result<ActionResult>, Show) {
    if let Err(error) = give_way_to_person(page, &action).await {
        return (Err(error), Show::Nothing);
    }
    page.start_action();
    if !action.only_looks() {
        page.state.acted = Some(page.began);
        page.state.opened_pdf = None;
    }
    page.report.show = Show::Nothing;
    let mut progress = Progress::default();
    let performed = match prepare(page, &action).await {
        // Each step of a bulk call or a script looks out for dialogs itself.
        Ok(()) if matches!(action, Action::Bulk(_) | Action::RunCode(_)) => perform(page, action, &mut progress).await,
        Ok(()) if leaves_a_dialog(page, &action) => leave_despite_dialogs(page, action, &mut progress).await,
        Ok(()) => page.interruptibly(async |page| perform(page, action, &mut progress).await).await,
        Err(error) => Err(error),
    };
    let performed = match (performed, &options.save) {
        (Ok(result), Some(save)) => save_result(page, result, save).await,
        (performed, _) => performed,
    };
    match performed {
        Ok(result) if options.view == ViewPolicy::Usual => (Ok(result), page.report.show),
        Ok(result) => (Ok(result), Show::Nothing),
        Err(error) => conclude_early(page, error, progress).await,
    }
}

/// Waits while a person has control, and then refuses an action that was meant for the page as it was before.
async fn give_way_to_person(page: &mut Page<'_>, action: &Action) -> Result<()> {
    page.acts_on_page = action.acts_on_page();
    page.wait_for_person().await?;
    if matches!(action, Action::Bulk(_) | Action::RunCode(_)) {
        return Ok(());
    }
    // The reply to this action shows the client where the person has left the browser.
    let is_elsewhere = page.journal().take_move_by_person();
    if !page.acts_on_page {
        return Ok(());
    }
    page.check_page_is_as_client_left_it().await?;
    // A script that was sent after the hand-back may be the client's way of looking.
    if is_elsewhere && !matches!(action, Action::Evaluate(_)) {
        return Err(Error::ChangedByPerson);
    }
    Ok(())
}

async fn save_result(page: &Page<'_>, result: ActionResult, save: &SaveAs) -> Result<ActionResult> {
    let SaveAs { name, placement, format } = save.clone();
    let passwords = page.session.passwords.clone();
    let budget = page.settings.max_reply_chars;
    let text = off_thread_if_large(result.size(), move || format(&result, passwords, budget)).await;
    check_result_size(text.len())?;
    let file = page.files.store(NewFile { name, placement, bytes: text.into_bytes() }).await?;
    Ok(ActionResult::Session(SessionResult::FileSaved(file)))
}

/// Decides what an action comes to that did not run to its end. One that has had its effect has not failed.
async fn conclude_early(page: &mut Page<'_>, error: Error, progress: Progress) -> (Result<ActionResult>, Show) {
    let has_sent_everything = progress.sent_input && !page.report.steps_remain && page.state.unfinished.is_none();
    match (error, progress.result) {
        (Error::DialogOpen(_), Some(result)) => {
            page.state.unfinished = None;
            if page.report.steps_remain {
                page.report.add(Note::Interrupted);
            }
            (Ok(result), Show::Nothing)
        }
        // The input is in the page's queue, and takes effect when the page gets to it.
        (Error::Busy, Some(result)) if has_sent_everything => {
            page.report.add(Note::Busy);
            (Ok(result), Show::Nothing)
        }
        (error, result) => {
            if matches!(error, Error::Busy) && progress.sent_input {
                page.report.add(Note::PartlyDone);
            }
            let error = page.recover(error).await;
            let may_have_changed = result.is_some() && error.leaves_page_readable();
            (Err(error), if may_have_changed { Show::ChangesIfAny } else { Show::Nothing })
        }
    }
}

/// Makes sure that there is a live tab, with no dialog in the way and no navigation half done.
async fn prepare(page: &mut Page<'_>, action: &Action) -> Result<()> {
    page.ensure_tab().await?;
    revive_tab(page, action).await?;
    if action.works_behind_dialogs() {
        return Ok(());
    }
    if let Some(dialog) = page.browser.dialog() {
        return Err(Error::DialogOpen(dialog));
    }
    // The page may have started a navigation by itself since the last call.
    let caught_up = page.interruptibly(async |page| {
        page.await_navigation(&page.top()).await?;
        note_if_cut_short(page).await;
        Ok(())
    });
    match caught_up.await {
        // A busy page is what a wait is for.
        Err(Error::Busy) if matches!(action, Action::Wait(_)) => Ok(()),
        caught_up => caught_up,
    }
}

async fn run_dismissing_dialogs(
    page: &mut Page<'_>,
    action: Action,
    options: &CallOptions,
) -> (Result<ActionResult>, Show) {
    let browser = page.browser.clone();
    let mut dismissed = Vec::new();
    dismiss(&browser, &mut dismissed).await;
    let keep_dismissing = async {
        loop {
            browser.journal.wait_for(|state| state.dialog().is_some()).await;
            dismiss(&browser, &mut dismissed).await;
        }
    };
    let stepped = tokio::select! {
        stepped = run_step(page, action, options) => stepped,
        never = keep_dismissing => never,
    };
    dismiss(&browser, &mut dismissed).await;
    page.report.notes.extend(dismissed.into_iter().map(Note::DialogDismissed));
    stepped
}

/// Dismisses the open dialog, if there is one. One that asks whether to leave the page is accepted.
async fn dismiss(browser: &BrowserHandle, dismissed: &mut Vec<Dialog>) {
    let Some((tab, dialog)) = browser.journal.read(State::open_dialog) else { return };
    let accept = dialog.asks_to_leave();
    if !accept && dismissed.len() < MOST_DISMISSALS_REPORTED {
        dismissed.push(dialog);
    }
    let _ = browser.answer_dialog(&tab, accept, None).await;
}

/// Whether the action is to leave or close a page that shows a dialog.
fn leaves_a_dialog(page: &Page, action: &Action) -> bool {
    let leaves = action.navigation().is_some() || matches!(action, Action::Tabs(Tabs::Close(None)));
    leaves && page.dialogs == DialogPolicy::Report && page.browser.dialog().is_some()
}

/// A page that is being left may open one dialog after another. They are dismissed for as long as its document lasts.
async fn leave_despite_dialogs(page: &mut Page<'_>, action: Action, progress: &mut Progress) -> Result<ActionResult> {
    let browser = page.browser.clone();
    let tab = page.tab();
    let first = browser.dialog();
    let document = |state: &State| state.tab(&tab).map(|tab| tab.documents);
    let document_left = browser.journal.read(document);
    let is_parting = |state: &State, dialog: &Dialog| !dialog.asks_to_leave() && document(state) == document_left;

    let keep_dismissing = async {
        // The action dismisses the first dialog itself, and reports that.
        let is_later = |dialog: &Dialog| first.as_ref().is_none_or(|first| first.id != dialog.id);
        loop {
            let is_due =
                |state: &State| state.dialog().is_some_and(|(_, next)| is_later(next) && is_parting(state, next));
            browser.journal.wait_for(is_due).await;
            browser.dismiss_dialog().await;
        }
    };
    let performed = tokio::select! {
        biased;
        never = keep_dismissing => never,
        performed = page.interruptibly_except(is_parting, async |page| perform(page, action, progress).await) => performed,
    };

    // An engine without events fails each command that meets a dialog, so there the whole browser has to go.
    if let (Err(Error::DialogOpen(next)), Some(first)) = (&performed, &first)
        && next.kind.is_empty()
        && next.message == first.message
    {
        *progress = Progress::default();
        return Err(Error::Abandoned);
    }
    performed
}
