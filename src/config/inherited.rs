//! The variables of the servers that Troupe replaces.

use anyhow::{Result, ensure};

use super::sources::{RawSetting, Scope, Variables, normalize_key};
use super::tools::Vocabulary;

/// The prefix of playwright-proxy-mcp's variables.
const POOL_PROXY: &str = "PW_MCP_PROXY_";

/// Variables, each with the flag that it stands for.
const ALIASES: &[(&str, &str)] = &[
    ("CHROME_EXECUTABLE_PATH", "executable-path"),
    ("STATE_DIR", "state-dir"),
    ("BLOB_STORAGE_ROOT", "blob-storage-root"),
    ("BLOB_MAX_SIZE_MB", "blob-max-size-mb"),
    ("BLOB_TTL_HOURS", "blob-ttl-hours"),
    ("BLOB_SIZE_THRESHOLD_KB", "blob-size-threshold-kb"),
    ("BLOB_CLEANUP_INTERVAL_MINUTES", "blob-cleanup-interval-minutes"),
    ("STEALTH_MODE", "stealth"),
    ("ENABLE_STEALTH", "stealth"),
];

pub fn is_known(name: &str) -> bool {
    name.starts_with(POOL_PROXY) || ALIASES.iter().any(|(alias, _)| *alias == name)
}

pub fn is_from_pool_proxy(setting: &RawSetting) -> bool {
    setting.source.to_uppercase().contains(POOL_PROXY)
}

/// The settings in the variables that are only another name for a flag.
pub fn aliased_settings(variables: &Variables) -> Vec<RawSetting> {
    let mut settings = Vec::new();
    for (name, key) in ALIASES {
        if let Some(variable) = variables.get(*name) {
            settings.push(RawSetting::from_variable(key, variable));
        }
    }
    settings
}

/// The settings in `PW_MCP_PROXY_<KEY>`, `PW_MCP_PROXY__<POOL>_<KEY>` and `PW_MCP_PROXY__<POOL>__<ID>_<KEY>`.
pub fn pool_proxy_settings(variables: &Variables) -> Result<Vec<RawSetting>> {
    // A pool's name may have underscores, so the names are taken from the one key that every pool has.
    let pools: Vec<_> = variables
        .keys()
        .filter_map(|name| name.strip_prefix(POOL_PROXY)?.strip_prefix('_')?.strip_suffix("_INSTANCES"))
        .collect();
    let mut settings = Vec::new();
    for (name, variable) in variables {
        let Some(name) = name.strip_prefix(POOL_PROXY) else { continue };
        ensure!(name != "INSTANCES", "{} belongs to a pool: write {POOL_PROXY}_<POOL>_INSTANCES", variable.source);
        let (scope, key) = split_scope(name, &pools);
        let key = match key {
            "ENABLE_STEALTH" | "STEALTH_MODE" => "stealth".into(),
            other => normalize_key(other),
        };
        let mut setting = RawSetting { scope, ..RawSetting::from_variable(&key, variable) };
        // playwright-proxy-mcp always offers its queries, whichever capabilities are chosen.
        if key == "caps" {
            setting.values.push("query".into());
        }
        settings.push(setting);
    }
    Ok(settings)
}

/// Splits `<KEY>`, `_<POOL>_<KEY>` or `_<POOL>__<ID>_<KEY>` into the scope and the key.
///
/// The pool is the longest of `pools` that fits, or else the first word.
fn split_scope<'n>(name: &'n str, pools: &[&'n str]) -> (Scope, &'n str) {
    let Some(name) = name.strip_prefix('_') else { return (Scope::Global, name) };
    let fits = |pool: &&str| name.strip_prefix(pool).is_some_and(|rest| rest.starts_with('_'));
    let first_word = name.split('_').next().unwrap_or(name);
    let pool = pools.iter().copied().filter(fits).max_by_key(|pool| pool.len()).unwrap_or(first_word);
    let after_pool = name.get(pool.len() + 1..).unwrap_or_default();
    if let Some(instance_part) = after_pool.strip_prefix('_')
        && let Some((id, key)) = instance_part.split_once('_')
        && let Ok(id) = id.parse()
    {
        return (Scope::Instance { pool: pool.into(), id }, key);
    }
    (Scope::Pool(pool.into()), after_pool)
}

/// The defaults of playwright-proxy-mcp, for a user who has brought its variables and made these settings.
pub fn pool_proxy_defaults(settings: &[RawSetting]) -> Vec<RawSetting> {
    let source = format!("the default with {POOL_PROXY}*");
    let mut defaults = vec![
        RawSetting::new("caps", "vision,pdf,query", &source),
        RawSetting::new("image-responses", "blob", &source),
        RawSetting::new("timeout-action", "15000", &source),
    ];
    let has_device = settings.iter().any(|setting| setting.key == "device" && setting.scope == Scope::Global);
    if !has_device {
        defaults.push(RawSetting::new("viewport-size", "1920x1080", &source));
    }
    defaults
}

/// The defaults of the servers that the `playwright` and `simple` vocabularies come from.
pub fn vocabulary_defaults(vocabularies: &[Vocabulary]) -> Vec<RawSetting> {
    let source = "the default with these --tools";
    let mut defaults = Vec::new();
    if !vocabularies.contains(&Vocabulary::Browser) {
        defaults.push(RawSetting::new("timeout-action", "30000", source));
    }
    if vocabularies.contains(&Vocabulary::Simple) {
        defaults.push(RawSetting::new("state-dir", "state", source));
    }
    defaults
}
