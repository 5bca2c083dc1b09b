//! Answers a dialog.

use super::Partial;
use crate::error::{Error, Result};
use crate::journal::State;
use crate::page::{Page, Paint, Show};

#[derive(Clone, Debug)]
pub struct AnswerDialog {
    pub accept: bool,
    /// The answer to a prompt, or the name of a secret. Without it, the prompt's default is given.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Answered {
    Accepted,
    Dismissed,
}

pub(super) async fn answer(
    page: &mut Page<'_>,
    AnswerDialog { accept, text }: AnswerDialog,
    partial: &mut Partial<'_, Answered>,
) -> Result<Answered> {
    let (tab, dialog) = page.journal().read(State::open_dialog).ok_or(Error::NoDialog)?;
    let text = match text {
        Some(text) => Some(page.session.passwords.fill_in(text, dialog.origin.as_deref())?),
        None if dialog.kind == "prompt" => Some(dialog.default_text.as_str().to_owned()),
        None => None,
    };
    if dialog.asks_to_leave() && accept {
        page.journal().resume_navigation(&tab.top());
    } else if dialog.asks_to_leave() {
        page.journal().forget_navigations(&tab);
    }

    let answered = if accept { Answered::Accepted } else { Answered::Dismissed };
    partial.sending_input(answered);
    page.script.bounded(page.browser.answer_dialog(&tab, accept, text.as_deref())).await?;
    // Firefox runs our scripts even before the page's own has resumed, but renders no frame until then.
    page.settle(&page.top(), Paint::Wait).await?;
    page.report.show = Show::Changes;
    Ok(answered)
}
