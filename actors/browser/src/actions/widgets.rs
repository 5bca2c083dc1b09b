//! Hands a value to the widget that takes it in a way of its own: a slider, a date in segments or a grid's cell.

use serde::Deserialize;

use super::typing::Typed;
use super::{Partial, cell, segments, slider};
use crate::error::{Fault, Result};
use crate::page::{Located, Page, Paint, Show, operations};
use crate::selector::Selector;
use crate::text::clip;

/// No slider or date has a longer value.
const LONGEST_VALUE: usize = 200;

operations! {
    widgetKind: AskWidgetKind { target: u64, text: String } -> Option<WidgetKind>;
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum WidgetKind {
    Slider,
    Segments,
    Cell,
}

/// Sets the target's value if it is such a widget. For any other target, this does nothing and returns nothing.
pub(super) async fn type_into_widget(
    page: &mut Page<'_>,
    target: &Selector,
    text: &str,
    submit: bool,
    partial: &mut Partial<'_, Typed>,
) -> Result<Option<Typed>> {
    let secret = page.session.passwords.secret(text)?;
    let value = clip(secret.as_ref().map_or(text, |secret| &secret.text), LONGEST_VALUE).into_owned();
    let identify = async |page: &mut Page<'_>, located: &Located| {
        let request = AskWidgetKind { target: located.number(), text: clip(text, LONGEST_VALUE).into_owned() };
        Ok((located.clone(), page.script.call(located.frame(), request).await?))
    };
    let (located, Some(kind)) = page.when_ready(target, identify).await? else { return Ok(None) };
    // These are set with keys, which a bound secret may not travel as. A cell's editor is an ordinary field.
    if kind != WidgetKind::Cell && secret.as_ref().is_some_and(|secret| secret.is_bound()) {
        return Err(Fault::NotEditable { target: located.element }.into());
    }
    if let Some(secret) = &secret {
        page.session.passwords.add(&secret.text);
    }

    let mut typed = Typed { element: located.element.clone(), submitted: false };
    partial.sending_input(typed.clone());
    match kind {
        WidgetKind::Slider => slider::set(page, &located, &value).await?,
        WidgetKind::Segments => segments::set(page, &located, &value, submit).await?,
        WidgetKind::Cell => cell::set(page, &located, text).await?,
    }
    // A cell has had its Enter, and a second one would open it again.
    if submit && kind != WidgetKind::Cell {
        page.press_key(located.frame(), "Enter").await?;
        page.settle(located.frame(), Paint::Skip).await?;
        typed.submitted = true;
    }
    page.report.show = Show::ChangesIfAny;
    Ok(Some(typed))
}
