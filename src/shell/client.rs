//! A command's side of a session: it makes sure of a server with the right build and settings, and calls it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use troupe_actors::Owner;
use troupe_actors::store::profiles::ProfileName;

use super::BadUsage;
use super::address::Address;
use super::arguments::is_ref;
use super::protocol::{Call, Outcome, Settings, Status, this_build};
use super::start::{Connection, StartLock};
use crate::config::{Config, canonical_key};

const ENDED: &str = "the background server has ended. Nothing was done";
const UPGRADED: &str = "Troupe was upgraded, so this session was started again and its refs have changed.";

pub async fn call(config: &Config, address: &Address, call: Call) -> Result<Outcome> {
    let wanted = Settings { arguments: config.arguments.clone(), typed: config.typed_keys() };
    let mut connection = Connection::open(address).await?.filter(is_current);
    if connection.is_none() {
        let lock = StartLock::acquire(address)?;
        // Another command may have seen to it while this one waited for the lock.
        match Connection::open(address).await? {
            Some(running) if is_current(&running) => {}
            Some(outdated) => {
                let settings = outdated.greeting.settings.clone();
                save_and_stop(outdated, address).await?;
                lock.start(address, settings).await?;
            }
            None => {
                announce_start(config, &call);
                lock.start(address, wanted.clone()).await?;
            }
        }
        if let Some(page) = load_handover(config, address).await? {
            // The new browser may have given the same ref to another element.
            if mentions_ref(&call.arguments) {
                return Ok(Outcome::new(Status::Failed, format!("{UPGRADED} The command was not run.\n{page}")));
            }
            eprintln!("troupe: {UPGRADED} {}", page.lines().next().unwrap_or_default());
        }
        connection = Connection::open(address).await?;
    }
    let connection = connection.context(ENDED)?;
    check_settings(&wanted, &connection.greeting.settings)?;
    connection.call(call).await
}

fn is_current(server: &Connection) -> bool {
    server.greeting.build == this_build()
}

fn announce_start(config: &Config, first: &Call) {
    for warning in &config.warnings {
        eprintln!("troupe: {warning}");
    }
    if first.tool != "browser_navigate" {
        eprintln!("troupe: This folder had no such session, so a new one was started.");
    }
}

fn transfer(action: &str, address: &Address) -> Call {
    let arguments = json!({ "action": action, "profile": address.handover_profile() });
    Call { tool: "browser_session".into(), arguments, wants_data: false }
}

/// Ends a server of another build, and leaves its state for the next one.
async fn save_and_stop(outdated: Connection, address: &Address) -> Result<()> {
    if outdated.greeting.settings.arguments.iter().any(|setting| key_of(setting) == "url") {
        eprintln!("troupe: Troupe was upgraded, so this is a new session on the remote server.");
        outdated.stop().await;
        return Ok(());
    }
    if outdated.greeting.settings.arguments.iter().any(|setting| key_of(setting) == "attach") {
        eprintln!("troupe: Troupe was upgraded, so this is a new session in your browser.");
        return stop(address).await.map(drop);
    }
    let saved = outdated.call(transfer("save", address)).await?;
    let advice = "an older Troupe runs this session, and could not save it. `troupe close` ends it";
    ensure!(saved.status == Status::Succeeded, "{advice}. {}", saved.text);
    stop(address).await.map(drop)
}

/// Gives the server any state that an earlier build has left for it, and returns the reply to that.
async fn load_handover(config: &Config, address: &Address) -> Result<Option<String>> {
    let name: ProfileName = address.handover_profile().parse().map_err(anyhow::Error::msg)?;
    let path = name.path(&config.flags.profiles_folder(), &Owner::ANONYMOUS);
    if !path.exists() {
        return Ok(None);
    }
    let loaded = Connection::open(address).await?.context(ENDED)?.call(transfer("load", address)).await?;
    if loaded.status == Status::Succeeded {
        let _ = std::fs::remove_file(path.with_added_extension("lock"));
        let _ = std::fs::remove_file(path);
    }
    Ok(Some(loaded.text))
}

fn mentions_ref(arguments: &Value) -> bool {
    arguments.to_string().split(|character: char| !character.is_alphanumeric()).any(is_ref)
}

fn key_of(argument: &str) -> &str {
    argument.trim_start_matches('-').split('=').next().unwrap_or(argument)
}

/// A command need not repeat its session's settings, but those that it has must be the session's. A variable that the
/// first command overrode with a flag stays overridden.
fn check_settings(wanted: &Settings, running: &Settings) -> Result<(), BadUsage> {
    let differs = |key: &&str| {
        let was_typed = |settings: &Settings| settings.typed.iter().any(|typed| typed == canonical_key(key));
        let has_key = |argument: &&String| key_of(argument) == *key;
        let is_overridden = was_typed(running) && !was_typed(wanted);
        !is_overridden && !wanted.arguments.iter().filter(has_key).eq(running.arguments.iter().filter(has_key))
    };
    let keys: BTreeSet<_> = wanted.arguments.iter().map(|argument| key_of(argument)).filter(differs).collect();
    if keys.is_empty() {
        return Ok(());
    }
    Err(BadUsage(format!(
        "this session was started with another setting of --{}, and nothing was done. \
         End it with `troupe close` and the same --session, or choose a new --session NAME",
        Vec::from_iter(keys).join(", --")
    )))
}

pub async fn close(address: &Address) -> Result<Outcome> {
    let was_open = stop(address).await?;
    Ok(Outcome::success(if was_open { "Closed the session." } else { "This folder has no such session open." }))
}

pub async fn stop_all(data_dir: &Path) -> Result<Outcome> {
    let addresses = Address::all(data_dir)?;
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
