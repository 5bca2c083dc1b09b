//! `troupe doctor`: which browsers there are, and whether they work.

use anyhow::{Result, ensure};
use troupe_browser::{EngineKind, Hosting, Settings, find_browser};
use troupe_platform::Channel;

use super::trial::trial;
use crate::VERSION;
use crate::config::Config;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Ok,
    Failed,
    Missing,
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Missing => "missing",
        }
    }
}

struct Diagnosis {
    status: Status,
    detail: String,
}

/// Prints a line for each engine, and fails if the one that the settings choose does not work.
pub async fn doctor(config: &Config) -> Result<()> {
    let chosen = config.browser()?;
    let layout = config.layout(Vec::new())?;
    let sandbox = if chosen.sandbox { "on" } else { "off (root, or --no-sandbox)" };
    println!("Troupe {VERSION}");
    println!("Data folder: {}", config.flags.data_dir().display());
    println!("Browsers at once: {}", layout.max_browsers);
    println!("Chromium's sandbox: {sandbox}\n");

    let mut chosen_works = false;
    for engine in EngineKind::ALL {
        let is_chosen = engine == chosen.engine;
        let settings = if is_chosen {
            chosen.clone()
        } else {
            Settings { engine, channel: Channel::Stable, executable: None, home: Hosting::Process, ..chosen.clone() }
        };
        let Diagnosis { status, detail } = examine(settings).await;
        if is_chosen {
            chosen_works = status == Status::Ok;
        }
        let marker = if is_chosen { '*' } else { ' ' };
        println!("{marker} {engine:9}{:8}{detail}", status.name());
    }
    ensure!(chosen_works, "{}, the browser that these settings choose, does not work", chosen.engine);
    Ok(())
}

/// Finds the browser of these settings, and tries it out.
async fn examine(settings: Settings) -> Diagnosis {
    let mut warning = None;
    let location = match &settings.home {
        Hosting::Remote { endpoint, .. } => endpoint.origin().ascii_serialization(),
        Hosting::Attached { .. } => "your own browser".into(),
        _ => match find_browser(&settings) {
            Ok(installation) => {
                warning = installation.warning;
                installation.path.display().to_string()
            }
            Err(error) => return Diagnosis { status: Status::Missing, detail: error.to_string() },
        },
    };
    let report = match trial(settings).await {
        Ok(report) => report,
        Err(error) => return Diagnosis { status: Status::Failed, detail: format!("{location}: {error:#}") },
    };
    let detail = match warning {
        Some(warning) => format!("{location}: {report}. {warning}"),
        None => format!("{location}: {report}"),
    };
    Diagnosis { status: Status::Ok, detail }
}
