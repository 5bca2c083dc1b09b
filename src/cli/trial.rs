//! Starts a browser, gives it a file and takes one from it, as a session would.
//!
//! A browser that is confined to folders of its own starts like any other, and fails only at the files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use async_trait::async_trait;
use troupe_browser::actions::{Action, Upload, Wait};
use troupe_browser::{
    Browser, Error, FileSource, FileStore, Hosting, Navigation, NewFile, Passwords, Selector, SessionState, Settings,
    StoredFile,
};

use crate::reply::Renderer;

const CONTENT: &str = "A trial file";
/// The page needs no network. Its link gives back what the page has read from the file that it was given.
const PAGE: &str = "data:text/html,<input type=file onchange=\"files[0].text().then((text) => { \
    document.links[0].href = window.URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' })); \
    document.body.append(text) })\"><a href='' download=trial.bin>Download</a>";
const TIMEOUT: Duration = Duration::from_secs(30);
const REMEDY: &str = "It may be confined, as a snap or a Flatpak is. Use another with --executable-path";

/// Tries out a browser. The result is a sentence that names its version and says what worked.
pub async fn trial(settings: Settings) -> Result<String> {
    let is_remote = matches!(settings.home, Hosting::Remote { .. });
    let is_borrowed = settings.is_borrowed();
    let session = SessionState::new(0, Passwords::default());
    // The trial is of the browser, and a tight limit on a busy machine should not fail it.
    let settings = Settings { timeout_action: TIMEOUT, timeout_navigation: TIMEOUT, ..settings };

    let start = Instant::now();
    let mut browser = Browser::launch(Arc::new(settings)).await?;
    let files = Arc::new(TrialFiles::default());
    browser.supervise(files.clone());
    let mut trial = Trial { browser, session, files };
    let steps = async {
        let user_agent = trial.browser.user_agent().await?;
        let started = format!("{} started in {} ms", browser_version(&user_agent), start.elapsed().as_millis());
        trial.run(Action::Navigate(Navigation::To(PAGE.into()))).await?;
        trial.upload().await.map_err(|error| explain_failure("an upload", &error))?;
        if is_borrowed {
            return Ok(format!("{started}, and took an upload"));
        }
        if is_remote {
            return Ok(format!("{started}, and took an upload. Its downloads stay on its own machine"));
        }
        trial.download().await.map_err(|error| explain_failure("a download", &error))?;
        Ok(format!("{started}, and passed an upload and a download"))
    };
    let report = steps.await;
    trial.browser.close().await;
    report
}

fn explain_failure(step: &str, error: &anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        // This error's own message advises running `troupe doctor`, which would not help here.
        Some(Error::FilesUnreadable) => anyhow!("it starts, but {step} arrived empty. {REMEDY}"),
        _ => anyhow!("it starts, but {step} failed ({error}). {REMEDY}"),
    }
}

/// Picks the word of a User-Agent that names the browser, such as `Firefox/140.0`.
fn browser_version(user_agent: &str) -> &str {
    // Browsers also name others that they are compatible with, so the most specific names come first.
    for product in ["Edg/", "Firefox/", "Chrome/", "Version/"] {
        if let Some(word) = user_agent.split(' ').find(|word| word.contains(product)) {
            return word;
        }
    }
    user_agent
}

struct Trial {
    browser: Browser,
    session: SessionState,
    files: Arc<TrialFiles>,
}

impl Trial {
    async fn run(&mut self, action: Action) -> Result<()> {
        match self.browser.run(action.into(), &mut self.session, &*self.files).await.result {
            Ok(_) => Ok(()),
            Err(error) => {
                let words = Renderer::new(Passwords::default()).error(&error);
                Err(anyhow::Error::new(error).context(words))
            }
        }
    }

    async fn upload(&mut self) -> Result<()> {
        let files = vec![FileSource::Path("trial.txt".into())];
        self.run(Action::Upload(Upload { target: Some("input".parse()?), files })).await?;
        self.run(Action::Wait(Wait { time: Some(TIMEOUT), text: Some(CONTENT.into()), text_gone: None })).await
    }

    async fn download(&mut self) -> Result<()> {
        self.run(Action::Click("a".parse::<Selector>()?.into())).await?;
        // An engine without events finds a finished download only during an action.
        let start = Instant::now();
        while self.files.downloaded.get().is_none() && start.elapsed() < TIMEOUT {
            self.run(Action::Wait(Wait { time: Some(Duration::from_millis(100)), text: None, text_gone: None }))
                .await?;
        }
        let downloaded = self.files.downloaded.get().ok_or_else(|| anyhow!("no file came"))?;
        let content = downloaded.as_ref().map_err(|error| anyhow!("the file cannot be read: {error}"))?;
        ensure!(content == CONTENT.as_bytes(), "the file was changed");
        Ok(())
    }
}

/// Supplies the one upload, reads the one download, and keeps nothing.
#[derive(Default)]
struct TrialFiles {
    downloaded: OnceLock<std::io::Result<Vec<u8>>>,
}

#[async_trait]
impl FileStore for TrialFiles {
    async fn store(&self, file: NewFile) -> troupe_browser::Result<StoredFile> {
        Err(Error::File(format!("A trial does not keep {}.", file.name)))
    }

    async fn adopt(&self, name: &str, path: &Path) -> troupe_browser::Result<StoredFile> {
        let _ = self.downloaded.set(tokio::fs::read(path).await);
        Err(Error::File(format!("A trial does not keep {name}.")))
    }

    async fn provide(&self, _: &FileSource, scratch: &Path) -> troupe_browser::Result<PathBuf> {
        let path = scratch.join("trial.txt");
        tokio::fs::write(&path, CONTENT).await.map_err(|error| Error::File(error.to_string()))?;
        Ok(path)
    }

    async fn list_folder(&self, _: &Path) -> troupe_browser::Result<Option<troupe_browser::FolderListing>> {
        Ok(None)
    }

    async fn find(&self, uri: &str) -> troupe_browser::Result<(String, PathBuf)> {
        Err(Error::File(format!("A trial does not keep {uri}.")))
    }
}
