//! Checks a claim about the page, which gets as long to come true as an element gets to be ready.

use tokio::time::Instant;

use super::read::visible_text;
use super::wait::shows_text;
use crate::error::{Error, Objection, Result};
use crate::page::{Page, operations};
use crate::selector::Selector;
use crate::text::inert;

const MOST_ITEMS_NAMED: usize = 10;

/// Something that should be true of the page.
#[derive(Clone, Debug)]
pub enum Claim {
    Visible(Selector),
    Text(String),
    Lists { target: Selector, items: Vec<String> },
    Holds { target: Selector, value: String },
}

operations! {
    /// Gives each way of naming a control's value, and whether that is a password.
    valuesOf: ValuesOf { target: u64 } -> (Vec<String>, bool);
}

pub(super) async fn verify(page: &mut Page<'_>, claim: Claim) -> Result<()> {
    let deadline = Instant::now() + page.settings.timeout_action;
    while let Some(objection) = objection_to(page, &claim).await? {
        if Instant::now() >= deadline {
            return Err(Error::Untrue(objection.into()));
        }
        page.next_change(&page.top()).await?;
    }
    Ok(())
}

async fn objection_to(page: &mut Page<'_>, claim: &Claim) -> Result<Option<Objection>> {
    match claim {
        Claim::Visible(target) => {
            let element = page.locate(target).await?.element;
            let is_hidden = page.locate_now(&Selector::of_ref(element.number).visible()).await.is_err();
            Ok(is_hidden.then_some(Objection::Hidden(element)))
        }
        Claim::Text(text) => {
            let is_missing = !shows_text(page, text).await?;
            Ok(is_missing.then(|| Objection::TextMissing(text.clone())))
        }
        Claim::Lists { target, items } => {
            let list = page.locate(target).await?;
            let shown = inert(&visible_text(page, &list).await?).to_lowercase();
            let missing = items.iter().filter(|item| !shown.contains(&inert(item).to_lowercase()));
            let items: Vec<_> = missing.take(MOST_ITEMS_NAMED).cloned().collect();
            Ok((!items.is_empty()).then_some(Objection::ItemsMissing { list: list.element, items }))
        }
        Claim::Holds { target, value } => {
            let located = page.locate(target).await?;
            let (values, is_password) =
                page.script.call(located.frame(), ValuesOf { target: located.number() }).await?;
            let secret = page.session.passwords.secret(value)?;
            let field = located.element;
            if values.contains(secret.as_ref().map_or(value, |secret| &secret.text)) {
                Ok(None)
            } else if is_password {
                Ok(Some(Objection::OtherPassword { field }))
            } else {
                let value = values.into_iter().next().unwrap_or_default().into();
                Ok(Some(Objection::OtherValue { field, value }))
            }
        }
    }
}
