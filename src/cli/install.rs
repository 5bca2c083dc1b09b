//! `troupe install`: downloads Chrome for Testing's headless shell into the data folder.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use troupe_browser::{EngineKind, Settings, download_path, find_browser};
use troupe_platform::download_platform;

use crate::config::Config;

const SHELL: &str = "chrome-headless-shell";
const PATIENCE: Duration = Duration::from_secs(60);

pub async fn install(config: &Config) -> Result<()> {
    let platform = download_platform().map_err(|machine| {
        anyhow!("there is no download for {machine}. Install Chromium with the system's package manager")
    })?;
    let client = reqwest::Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).build()?;
    let index_url = &config.flags.install_index;
    let index = fetch_index(&client, index_url)
        .await
        .with_context(|| format!("cannot read the list of builds at {index_url}"))?;
    let Build { version, url } = find_build(&index, platform).with_context(|| {
        format!(
            "{index_url} lists no headless shell for {platform}. Install Chromium with the system's package manager"
        )
    })?;

    let settings = Settings { engine: EngineKind::Chromium, executable: None, ..config.browser()? };
    let folder = settings.install_dir.clone();
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    println!("Downloading Chromium's headless shell {version} from {url}");
    let archive = download(&client, url, &folder).await.with_context(|| format!("cannot download {url}"))?;
    unpack(archive, &folder).context("the download could not be unpacked, and nothing was changed")?;
    let installed = download_path(&settings);
    println!("Installed {}\n`troupe doctor` checks that it works.", installed.display());
    if let Ok(preferred) = find_browser(&settings)
        && preferred.path != installed
    {
        println!(
            "Troupe still prefers {}, which the system keeps up to date. To use the download, pass --executable-path {}",
            preferred.path.display(),
            installed.display()
        );
    }
    Ok(())
}

/// One download in the list of Chrome for Testing builds.
struct Build<'i> {
    version: &'i str,
    url: &'i str,
}

async fn fetch_index(client: &reqwest::Client, url: &url::Url) -> reqwest::Result<Value> {
    let response = client.get(url.clone()).send().await?.error_for_status()?;
    response.json().await
}

/// Finds the stable headless shell for a platform.
fn find_build<'i>(index: &'i Value, platform: &str) -> Option<Build<'i>> {
    let stable = &index["channels"]["Stable"];
    let builds = stable["downloads"][SHELL].as_array()?;
    let build = builds.iter().find(|build| build["platform"] == platform)?;
    Some(Build { version: stable["version"].as_str()?, url: build["url"].as_str()? })
}

/// Downloads into a temporary file in `folder`, which is removed when it is closed.
async fn download(client: &reqwest::Client, url: &str, folder: &Path) -> Result<fs::File> {
    let mut response = client.get(url).send().await?.error_for_status()?;
    let mut file = tempfile::tempfile_in(folder)?;
    while let Some(chunk) = response.chunk().await? {
        file.write_all(&chunk)?;
    }
    file.rewind()?;
    Ok(file)
}

/// Unpacks the archive into `folder`. An earlier installation stays until the new one is complete.
fn unpack(archive: fs::File, folder: &Path) -> Result<()> {
    let staging = tempfile::tempdir_in(folder)?;
    let unpacked = staging.path().join("new");
    zip::ZipArchive::new(archive)?.extract_unwrapped_root_dir(&unpacked, zip::read::root_dir_common_filter)?;
    ensure!(unpacked.join(format!("{SHELL}{EXE_SUFFIX}")).is_file(), "it holds no {SHELL}");
    let installed = folder.join(SHELL);
    if installed.exists() {
        fs::rename(&installed, staging.path().join("old"))?;
    }
    Ok(fs::rename(unpacked, installed)?)
}
