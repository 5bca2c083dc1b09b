//! Goes to a page, whatever the current one is doing.

use percent_encoding::percent_decode_str;
use tokio::time::timeout;
use url::Url;

use super::{Action, Partial, Tabs};
use crate::address::{self, without_fragment};
use crate::engine::Navigation;
use crate::error::{Error, NavigationFailure, Result};
use crate::journal::State;
use crate::model::Ability;
use crate::page::{Begin, Note, Page, Paint, Show, Unfinished, operations, stop_scripts};
use crate::text::{PageText, clip};

operations! {
    /// Says whether the document's loading was stopped before all of it had arrived.
    isCutShort: IsCutShort {} -> bool;
}

pub(super) async fn navigate(page: &mut Page<'_>, to: Navigation, partial: &mut Partial<'_, ()>) -> Result<()> {
    let to = match to {
        Navigation::To(typed) => Navigation::To(allowed_address(page, &typed).await?),
        in_history => in_history,
    };
    let may_stay = may_stay_in_document(page, &to);
    clear_the_way(page, may_stay).await?;
    let to = take_out_credentials(page, to).await?;
    if may_stay {
        // A page that routes by script draws the other view itself, and that is this action's work.
        let _ = page.script.with_short_timeout().run(&page.top(), Begin {}).await;
    }

    let tab = page.tab();
    let limit = page.settings.timeout_navigation;
    partial.begun(());
    page.state.unfinished = Some(Unfinished::Navigation);
    let Ok(started) = timeout(limit, page.engine().navigate(&tab, &to)).await else {
        return Err(Error::Navigation { url: name_of(&to), failure: NavigationFailure::NoAnswer(limit) });
    };
    if started.is_err() {
        page.journal().forget_expected_navigations(&tab);
    }
    page.await_navigation(&tab.top()).await?;
    page.state.unfinished = None;
    started?;

    match page.settle(&tab.top(), Paint::Skip).await {
        Err(Error::Busy) => {
            page.report.add(Note::Busy);
            return Ok(());
        }
        settled => settled?,
    }
    page.report.show = judge_arrival(page, &to)?;
    Ok(())
}

/// The whole address for what a client typed, if the network policy allows it.
async fn allowed_address(page: &Page<'_>, typed: &str) -> Result<String> {
    if !page.settings.extensions.is_empty() && typed.starts_with("chrome-extension://") {
        return Ok(typed.into());
    }
    let current = page.read_tab(|tab| tab.url.clone()).unwrap_or_default();
    if let Some(file) = address::resolve_file(typed, &current) {
        allow_file(page, file.as_str()).await?;
        return Ok(file.into());
    }
    let url = String::from(address::resolve(typed, &current)?);
    // The gate would refuse it too, but this leaves the tab as it is. A route answers without a connection.
    let is_routed = page.session.emulation.overrides.routes.iter().any(|route| route.pattern.matches(&url));
    if !is_routed && let Err(reason) = page.settings.network.policy.judge(&url) {
        return Err(Error::navigation(&*clip(&url, 300), reason));
    }
    Ok(url)
}

/// Keeps an address's user name and password for the server's challenge. Left in the address, they would be part of
/// every relative address of the page, and `fetch` refuses those.
async fn take_out_credentials(page: &Page<'_>, to: Navigation) -> Result<Navigation> {
    let Navigation::To(address) = &to else { return Ok(to) };
    let (Ok(mut url), Some(origin)) = (Url::parse(address), address::origin_of(address)) else { return Ok(to) };
    let has_credentials = !url.username().is_empty() || url.password().is_some();
    if !has_credentials || !page.engine().has(Ability::Network) {
        return Ok(to);
    }
    let [username, password] =
        [url.username(), url.password().unwrap_or_default()].map(|part| percent_decode_str(part).decode_utf8_lossy());
    let answer = page.session.passwords.add_http_credentials(&username, &password);
    // Only credentials in an address replace those that the browser remembers.
    let must_stay_in_address = page.journal().remembers_other_credentials(&origin, &answer);
    page.journal().offer_credentials(&page.tab(), origin, &answer);
    if must_stay_in_address {
        return Ok(to);
    }
    page.script.bounded(page.engine().expect_challenge(&page.tab())).await?;
    let _ = url.set_username("").and(url.set_password(None));
    Ok(Navigation::To(url.into()))
}

/// A page from a file could reach every other file, so the browser is kept to the workspace before it opens one.
async fn allow_file(page: &Page<'_>, url: &str) -> Result<()> {
    if page.settings.opens_files {
        return Ok(());
    }
    let refused = |reason: &str| Error::navigation(&*clip(url, 300), reason);
    let folders = page.files.open_folders().await.map_err(refused)?;
    if !folders.contain(url) {
        return Err(refused(address::OUTSIDE_WORKSPACE));
    }
    page.script.bounded(page.engine().file_confinement()?.confine_files(folders)).await
}

fn name_of(to: &Navigation) -> PageText {
    if let Navigation::To(url) = to { clip(url, 300).as_ref().into() } else { "the page".into() }
}

/// A tab that kept its document has either downloaded a file, moved within that document, or failed.
fn judge_arrival(page: &Page, to: &Navigation) -> Result<Show> {
    if page.read_tab(|tab| tab.committed_since(page.began)) != Some(false) {
        return Ok(Show::Page);
    }
    if page.journal().read(|state| state.downloads.iter().any(|download| download.started >= page.began)) {
        return Ok(Show::Nothing);
    }
    if let Navigation::To(url) = to
        && url != "about:blank"
        && page.read_tab(|tab| without_fragment(&tab.url) != without_fragment(url)) == Some(true)
    {
        return Err(Error::Navigation { url: name_of(to), failure: NavigationFailure::NoPage });
    }
    Ok(Show::Page)
}

/// Whether the page's own document may be where the navigation ends: in its history, or at a fragment.
fn may_stay_in_document(page: &Page, to: &Navigation) -> bool {
    match to {
        Navigation::To(url) => {
            url.contains('#') && page.read_tab(|tab| without_fragment(&tab.url) == without_fragment(url)) == Some(true)
        }
        Navigation::Back | Navigation::Forward => true,
        Navigation::Reload | Navigation::HardReload => false,
    }
}

/// A page can be left whatever it is doing: showing a dialog, running for ever, or going somewhere else.
async fn clear_the_way(page: &mut Page<'_>, may_stay: bool) -> Result<()> {
    let top = page.top();
    if let Some((tab, dialog)) = page.journal().read(State::open_dialog) {
        page.script.bounded(page.browser.answer_dialog(&tab, false, None)).await?;
        page.report.add(Note::DialogDismissed(dialog));
    }
    if page.read_tab(|tab| tab.is_leaving(&top)) == Some(true) {
        Unfinished::Navigation.undo(&page.browser).await;
    }

    // A document that stays would have to live with its script cut short, so it gets longer to finish.
    let script = if may_stay { page.script.with_double_timeout() } else { page.script.with_short_timeout() };
    let is_alive = page.read_tab(|tab| tab.crashed.is_none()) == Some(true);
    if !is_alive || !script.is_busy(&top).await {
        return Ok(());
    }
    if stop_scripts(&page.browser).await {
        page.report.add(Note::ScriptStopped);
    } else if page.script.is_busy(&top).await {
        // Where a script cannot be stopped, the whole browser has to go.
        return Err(Error::Abandoned);
    }
    Ok(())
}

/// Loads the page again if its process has died, unless the action is about to leave it anyway.
pub(super) async fn revive_tab(page: &mut Page<'_>, action: &Action) -> Result<()> {
    let Some(url) = page.read_tab(|tab| tab.crashed.map(|_| tab.url.clone())).flatten() else { return Ok(()) };
    let tab = page.tab();
    page.report.add(Note::PageRecovered);
    page.journal().forget_dialog(&tab);
    if matches!(action.navigation(), Some(Navigation::To(_))) || matches!(action, Action::Tabs(Tabs::Close(_))) {
        return Ok(());
    }
    // A reload would send a form again.
    let to = Navigation::To(if url.is_empty() { "about:blank".into() } else { url });
    page.interruptibly(async |page| {
        page.patient_script().bounded(page.engine().navigate(&tab, &to)).await?;
        page.await_navigation(&tab.top()).await?;
        page.settle(&tab.top(), Paint::Skip).await
    })
    .await
}

/// Stopping a navigation also stops the document in the tab, which may be the new one, only just arrived.
pub(super) async fn note_if_cut_short(page: &mut Page<'_>) {
    if page.read_tab(|tab| tab.stopped) != Some(true) {
        return;
    }
    let top = page.top();
    match page.across_documents(async |page| page.script.with_short_timeout().call(&top, IsCutShort {}).await).await {
        Ok(true) => page.report.add_once(Note::CutShort),
        // A page that is too busy to say is not asked again, since every call would wait for it.
        _ => page.journal().forget_stopped(&top.tab),
    }
}
