//! Collects what a person does in the current tab's top frame, beside any calls.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::{Page, PageScript, operations};
use crate::error::Result;
use crate::handle::BrowserHandle;
use crate::text::PageText;

const POLL_MS: u64 = 200;
/// While a document is being replaced, the next one is tried this often.
const RETRY_INTERVAL: Duration = Duration::from_millis(10);
const MOST_BYTES: usize = 1 << 20;

operations! {
    awaitPersonSteps: AwaitPersonSteps { ms: u64, test_id_attribute: String, is_last: bool } -> PageText;
}

#[derive(Debug)]
pub enum PersonDid {
    /// A list of a flow's steps, in JSON.
    Steps(PageText),
    /// The tab has come to this address, this long after the entry before.
    Arrived { url: PageText, after: Duration },
}

pub(crate) struct PersonRecorder {
    ending: CancellationToken,
    task: AbortOnDropHandle<Vec<PersonDid>>,
}

impl PersonRecorder {
    /// Returns once the page is listening.
    pub async fn start(page: &Page<'_>) -> Result<Self> {
        let test_id_attribute = page.settings.test_id_attribute.clone();
        let request = AwaitPersonSteps { ms: 0, test_id_attribute, is_last: false };
        page.script.call(&page.top(), request.clone()).await?;
        let ending = CancellationToken::new();
        let task =
            tokio::task::spawn_local(collect(page.browser.clone(), page.script.clone(), request, ending.clone()));
        Ok(Self { ending, task: AbortOnDropHandle::new(task) })
    }

    pub async fn finish(self) -> Vec<PersonDid> {
        self.ending.cancel();
        self.task.await.unwrap_or_default()
    }
}

/// The first entry is the address at which the recording began.
async fn collect(
    browser: BrowserHandle,
    script: PageScript,
    request: AwaitPersonSteps,
    ending: CancellationToken,
) -> Vec<PersonDid> {
    let mut entries = Vec::new();
    let mut size = 0;
    let mut known_url = None;
    let mut latest = Instant::now();
    loop {
        let tab = browser.chosen_tab();
        let url = browser.journal.read_tab(&tab, |tab| tab.url.clone());
        if let Some(url) = url.filter(|url| known_url.as_ref() != Some(url)) {
            size += url.len();
            entries.push(PersonDid::Arrived { url: url.as_str().into(), after: latest.elapsed() });
            known_url = Some(url);
            latest = Instant::now();
        }
        let is_last = ending.is_cancelled() || size > MOST_BYTES || browser.is_gone();
        match script.call(&tab.top(), AwaitPersonSteps { ms: POLL_MS, is_last, ..request.clone() }).await {
            Ok(steps) if steps.as_str() != "[]" => {
                size += steps.len();
                entries.push(PersonDid::Steps(steps));
                latest = Instant::now();
            }
            Ok(_) => {}
            Err(_) => sleep(RETRY_INTERVAL).await,
        }
        if is_last {
            return entries;
        }
    }
}
