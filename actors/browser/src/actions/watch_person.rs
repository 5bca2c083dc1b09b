//! Starts and ends the recording of what a person does in the browser.

use crate::error::{Error, Result};
use crate::model::Ability;
use crate::page::{Page, PersonDid, PersonRecorder, Show};

pub(super) async fn start(page: &mut Page<'_>, (): ()) -> Result<()> {
    // Without a world of its own, the page script cannot wait for the person while the person's input is delivered.
    page.engine().require(Ability::IsolatedWorld)?;
    if page.state.recorder.is_some() {
        return Err(Error::Recording { running: true });
    }
    page.state.recorder = Some(PersonRecorder::start(page).await?);
    Ok(())
}

pub(super) async fn stop(page: &mut Page<'_>, (): ()) -> Result<Vec<PersonDid>> {
    page.engine().require(Ability::IsolatedWorld)?;
    let recorder = page.state.recorder.take().ok_or(Error::Recording { running: false })?;
    page.report.show = Show::ChangesIfAny;
    Ok(recorder.finish().await)
}
