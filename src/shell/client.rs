//! A command's side of a session: it makes sure of a server with the right build and settings, and calls it.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use troupe_actors::Owner;
use troupe_actors::store::profiles::ProfileName;

use super::BadUsage;
use super::address::Address;
use super::arguments::is_ref;
use super::protocol::{Call, Outcome, Status, this_build};
use super::start::{Connection, StartLock};
use crate::config::Config;

const UPGRADED: &str = "Troupe was upgraded, so this session's browser was restarted and its refs have changed.";

pub async fn call(config: &Config, address: &Address, call: Call) -> Result<Outcome> {
    let connection = match Connection::open(address).await? {
        Some(running) if running.greeting.build == this_build() => running,
        outdated => {
            drop(outdated);
            let lock = StartLock::acquire(address)?;
            // Another command may have seen to it while this one waited for the lock.
            match Connection::open(address).await? {
                Some(running) if running.greeting.build == this_build() => running,
                Some(outdated) => {
                    let page = replace(outdated, config, address, &lock).await?;
                    // The new browser may have given the same ref to another element.
                    if mentions_ref(&call.arguments) {
                        return Ok(Outcome::new(
                            Status::Failed,
                            format!("{UPGRADED} The command was not run.\n{page}"),
                        ));
                    }
                    eprintln!("{UPGRADED}");
                    reconnect(address).await?
                }
                None => start(config, address, &lock, &call).await?,
            }
        }
    };
    check_settings(&config.arguments, &connection.greeting.settings)?;
    connection.call(call).await
}

async fn start(config: &Config, address: &Address, lock: &StartLock, first: &Call) -> Result<Connection> {
    for warning in &config.warnings {
        eprintln!("troupe: {warning}");
    }
    if first.tool != "browser_navigate" {
        eprintln!("troupe: This folder had no such session, so a new one was started.");
    }
    lock.start(address, config.arguments.clone()).await
}

async fn reconnect(address: &Address) -> Result<Connection> {
    Connection::open(address).await?.context("the background server has ended. Nothing was done")
}

/// Puts a server of this build in the place of another, with its settings and its state. Returns the page that it shows.
async fn replace(outdated: Connection, config: &Config, address: &Address, lock: &StartLock) -> Result<String> {
    let settings = outdated.greeting.settings.clone();
    if settings.iter().any(|setting| key_of(setting) == "--url") {
        outdated.stop().await;
        lock.start(address, settings).await?;
        return Ok("The session on the remote server is a new one.".into());
    }
    let profile = address.handover_profile();
    let transfer = |action: &str| Call {
        tool: "browser_session".into(),
        arguments: json!({ "action": action, "profile": profile }),
        wants_data: false,
    };
    let saved = outdated.call(transfer("save")).await?;
    anyhow::ensure!(
        saved.status == Status::Succeeded,
        "an older Troupe runs this session, and could not save it. `troupe close` ends it. {}",
        saved.text
    );
    reconnect(address).await?.stop().await;
    let loaded = lock.start(address, settings).await?.call(transfer("load")).await?;
    if let (Status::Succeeded, Ok(name)) = (loaded.status, profile.parse::<ProfileName>()) {
        let path = name.path(&config.flags.data_dir().join("profiles"), &Owner::ANONYMOUS);
        let _ = std::fs::remove_file(path.with_added_extension("lock"));
        let _ = std::fs::remove_file(path);
    }
    Ok(loaded.text)
}

fn mentions_ref(arguments: &Value) -> bool {
    arguments.to_string().split(|character: char| !character.is_alphanumeric()).any(is_ref)
}

fn key_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or(setting)
}

/// A command need not repeat its session's settings, but those that it has must be the session's.
fn check_settings(wanted: &[String], running: &[String]) -> Result<(), BadUsage> {
    let differs = |key: &&str| {
        let has_key = |setting: &&String| key_of(setting) == *key;
        !wanted.iter().filter(has_key).eq(running.iter().filter(has_key))
    };
    let keys: BTreeSet<_> = wanted.iter().map(|setting| key_of(setting)).filter(differs).collect();
    if keys.is_empty() {
        return Ok(());
    }
    Err(BadUsage(format!(
        "this session was started with another setting of {}, and nothing was done. \
         Run `troupe close` first, or start a second session with --session NAME",
        Vec::from_iter(keys).join(", ")
    )))
}

pub async fn close(address: &Address) -> Result<Outcome> {
    let was_open = stop(address).await?;
    Ok(Outcome::success(if was_open { "Closed the session." } else { "This folder has no such session open." }))
}

pub async fn stop_all(config: &Config) -> Result<Outcome> {
    let addresses = Address::all(config)?;
    let mut count = 0;
    for was_open in futures::future::join_all(addresses.iter().map(stop)).await {
        count += usize::from(was_open?);
    }
    Ok(Outcome::success(format!("Closed {count} session{}.", if count == 1 { "" } else { "s" })))
}

/// Returns whether there was a server.
async fn stop(address: &Address) -> Result<bool> {
    let Some(connection) = Connection::open(address).await? else { return Ok(false) };
    connection.stop().await;
    Ok(true)
}
