//! `troupe doctor`: which browsers there are, and whether they start.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use troupe_browser::{Browser, EngineKind, Home, Settings, find_browser};

use crate::VERSION;
use crate::config::Config;

pub async fn doctor(config: &Config) -> Result<()> {
    let chosen = config.browser()?;
    println!(
        "Troupe {VERSION}\nData folder: {}\nBrowsers at once: {}",
        config.flags.data_dir().display(),
        config.layout(Vec::new())?.max_browsers
    );
    println!("Chromium's sandbox: {}\n", if chosen.sandbox { "on" } else { "off (root, or --no-sandbox)" });
    let mut works = false;
    for engine in EngineKind::ALL {
        let is_chosen = engine == chosen.engine;
        let settings = Settings {
            engine,
            executable: chosen.executable.clone().filter(|_| is_chosen),
            home: if is_chosen { chosen.home.clone() } else { Home::Process },
            ..chosen.clone()
        };
        let place = match &settings.home {
            Home::Remote { endpoint, .. } => Ok(endpoint.origin().ascii_serialization()),
            _ => find_browser(&settings).map(|found| found.path.display().to_string()),
        };
        let (status, detail) = match place {
            Err(missing) => ("missing", missing.to_string()),
            Ok(place) => match trial(settings).await {
                Ok(report) => ("ok", format!("{place}: {report}")),
                Err(error) => ("failed", format!("{place}: {error}")),
            },
        };
        works |= is_chosen && status == "ok";
        println!("{} {engine:9}{status:8}{detail}", if is_chosen { '*' } else { ' ' });
    }
    ensure!(works, "{}, the browser that these settings choose, does not work", chosen.engine);
    Ok(())
}

async fn trial(settings: Settings) -> troupe_browser::Result<String> {
    let start = Instant::now();
    let browser = Browser::launch(Arc::new(settings)).await?;
    let agent = browser.user_agent().await;
    let took = start.elapsed().as_millis();
    browser.close().await;
    let agent = agent?;
    let product = ["Edg/", "Firefox/", "Chrome/", "Version/"]
        .iter()
        .find_map(|name| agent.split(' ').find(|word| word.contains(name)));
    Ok(format!("{} started in {took} ms", product.unwrap_or(&agent)))
}
