//! `troupe import-login`: copies one site's state from the person's running browser into a profile.

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::{ArgMatches, CommandFactory};
use troupe_actors::Owner;
use troupe_actors::store::profiles::edit_profile;
use troupe_browser::{AttachProblem, Browser, Error, SavedState, Settings, Site};

use super::BadUsage;
use super::protocol::Outcome;
use crate::config::{Config, Flags};
use crate::reply::sessions;

pub async fn run(settings: Vec<OsString>, matches: &ArgMatches) -> Result<Outcome> {
    let config = Config::load(Flags::command(), settings).map_err(|error| BadUsage(format!("{error:#}")))?;
    let typed = matches.get_one::<String>("site").map_or("", String::as_str);
    let site =
        Site::parse(typed).ok_or_else(|| BadUsage(format!("{typed:.100?} is not a site, such as example.com")))?;
    let state = &config.flags.state;
    let profile = state.profile.as_ref().ok_or_else(|| BadUsage("import-login needs --profile NAME".into()))?;
    ensure!(config.flags.bridge.url.is_none(), BadUsage("import-login writes a profile here, and not at --url".into()));

    let browser = attach(config.persons_browser()?).await?;
    let login = site.read_from(&browser.handle()).await;
    browser.close().await;
    let login = login?;
    ensure!(
        login != SavedState::default(),
        "your browser has no cookies or storage of {}, so nothing was copied. Sign in there first",
        site.host()
    );

    let mut report = sessions::imported(site.host(), &login, profile);
    let path = profile.path(&config.flags.profiles_folder(), &Owner::ANONYMOUS);
    if let Some(aside) = edit_profile(&path, state.profile_key.clone(), |saved| site.replace_in(saved, login))? {
        report += &format!("\nThe profile was damaged. Its old file is kept as {}.", aside.display());
    }
    Ok(Outcome::success(report))
}

/// Waits for as long as the person takes to decide.
async fn attach(settings: Settings) -> Result<Browser> {
    eprintln!("Connecting to your browser. If it asks whether to allow remote debugging, press Allow.");
    let settings = Arc::new(settings);
    loop {
        match Browser::launch(settings.clone()).await {
            Err(Error::Attach(AttachProblem::AwaitingConsent)) => {}
            launched => return Ok(launched?),
        }
    }
}
