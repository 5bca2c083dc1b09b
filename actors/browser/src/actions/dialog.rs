//! Answers a dialog.

use super::Partial;
use crate::error::{Error, Result};
use crate::journal::{State, Tab};
use crate::model::Dialog;
use crate::page::{Page, Paint, Show};
use crate::text::Passwords;

#[derive(Clone, Debug)]
pub struct AnswerDialog {
    pub accept: bool,
    /// The answer to a prompt, or the name of a secret. Without it, the prompt's default is given.
    pub text: Option<String>,
    /// The answer to HTTP authentication. Each may be the name of a secret.
    pub username: Option<String>,
    pub password: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Answered {
    Accepted,
    Dismissed,
}

pub(super) async fn answer(
    page: &mut Page<'_>,
    answer: AnswerDialog,
    partial: &mut Partial<'_, Answered>,
) -> Result<Answered> {
    let (tab, dialog) = page.journal().read(State::open_dialog).ok_or(Error::NoDialog)?;
    let accept = answer.accept;
    let text = text_for(&dialog, answer, &page.session.passwords)?;
    if dialog.asks_to_leave() && accept {
        page.journal().resume_navigation(&tab.top());
    } else if dialog.asks_to_leave() {
        page.journal().forget_navigations(&tab);
    }

    let answered = if accept { Answered::Accepted } else { Answered::Dismissed };
    partial.sending_input(answered);
    page.script.bounded(page.browser.answer_dialog(&tab, accept, text.as_deref())).await?;
    if dialog.asks_for_password() && !accept {
        // The server's refusal has not been shown yet. The full Chromium has only an error page in its place.
        if page.read_tab(Tab::has_document) == Some(true) {
            page.report.show = Show::Page;
        }
        return Ok(answered);
    }
    if dialog.asks_for_password() {
        page.await_navigation(&tab.top()).await?;
    }
    // Firefox runs our scripts even before the page's own has resumed, but renders no frame until then.
    page.settle(&page.top(), Paint::Wait).await?;
    page.report.show = Show::Changes;
    Ok(answered)
}

/// Returns what the dialog is to be given, with each secret's value in place of its name.
fn text_for(dialog: &Dialog, answer: AnswerDialog, passwords: &Passwords) -> Result<Option<String>> {
    let fill_in = |text| passwords.fill_in(text, dialog.origin.as_deref());
    // The call's record has the password even if it is not used.
    if let Some(password) = &answer.password
        && matches!(passwords.secret(password), Ok(None))
    {
        passwords.add(password);
    }
    if !answer.accept {
        return Ok(None);
    }
    if dialog.asks_for_password() {
        if answer.username.is_none() && answer.password.is_none() {
            return Err(Error::NoCredentials);
        }
        let username = fill_in(answer.username.unwrap_or_default())?;
        let password = fill_in(answer.password.unwrap_or_default())?;
        return Ok(Some(passwords.add_http_credentials(&username, &password)));
    }
    prompt_answer(dialog, answer.text, passwords)
}

/// Returns the text with a secret's value in place of its name or, without a text, the prompt's default.
pub(super) fn prompt_answer(dialog: &Dialog, text: Option<String>, passwords: &Passwords) -> Result<Option<String>> {
    Ok(match text {
        Some(text) => Some(passwords.fill_in(text, dialog.origin.as_deref())?),
        None if dialog.kind == "prompt" => Some(dialog.default_text.as_str().to_owned()),
        None => None,
    })
}
