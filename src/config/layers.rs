//! Gathers what flags, variables, a dotenv file and the configuration file set.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{ArgMatches, CommandFactory};
use troupe_actors::store::expand_home;

use super::sources::{self, RawSetting, Variables};
use super::{Command, Flags, dotenv, file, inherited, playwright, untrusted};

/// Lists what flags, variables and the configuration file set, in that order.
pub fn explicit_settings(
    matches: &ArgMatches,
    variables: &Variables,
    warnings: &mut Vec<String>,
) -> Result<Vec<RawSetting>> {
    let mut settings = sources::from_command_line(&Flags::command(), matches);
    settings.extend(variable_settings(variables)?);
    if let Some(path) = find_path(&settings, "config") {
        settings.extend(file::read(&path, warnings)?);
    }
    playwright::json::drop_unused_bypass(&mut settings);
    playwright::remove_unsupported(settings, warnings)
}

fn variable_settings(variables: &Variables) -> Result<Vec<RawSetting>> {
    let (mut settings, others): (Vec<_>, Vec<_>) =
        playwright::variable_settings(variables).into_iter().partition(playwright::is_strictest);
    settings.extend(sources::from_variables(variables));
    settings.extend(others);
    settings.extend(inherited::pool_proxy_settings(variables)?);
    settings.extend(inherited::aliased_settings(variables));
    Ok(settings)
}

fn find_path(settings: &[RawSetting], key: &str) -> Option<PathBuf> {
    let setting = settings.iter().find(|setting| setting.key == key)?;
    Some(expand_home(setting.value().as_ref()))
}

/// The environment's variables, laid over as much of a dotenv file as can be trusted.
pub fn variables(matches: &ArgMatches, warnings: &mut Vec<String>) -> Result<Variables> {
    let environment = sources::environment();
    let from_file = dotenv_variables(matches, &environment, warnings)?;
    Ok(sources::merge(&from_file, &environment))
}

/// Reads the file of `--env-file`, or else the working folder's `.env`.
fn dotenv_variables(matches: &ArgMatches, environment: &Variables, warnings: &mut Vec<String>) -> Result<Variables> {
    // These settings are read again with the file's, and give their warnings then.
    let trusted = explicit_settings(matches, &sources::merge(&Variables::new(), environment), &mut Vec::new())?;
    if let Some(path) = find_path(&trusted, "env-file") {
        return dotenv::read(&path, warnings).context("--env-file");
    }

    let path = Path::new(".env");
    let is_present = path.exists() || path.is_symlink();
    // A Python environment is often a folder of this name.
    if !is_present || path.is_dir() {
        return Ok(Variables::new());
    }
    // An operator who starts a server on a port has also chosen its folder, so the file there is trusted.
    let is_server = matches!(matches.get_one("command"), None | Some(Command::Config));
    if is_server && trusted.iter().any(|setting| setting.key == "port") {
        return dotenv::read(path, warnings);
    }
    match read_untrusted(path, environment, &trusted, warnings) {
        Ok(variables) => Ok(variables),
        // A stranger's file must not be able to stop the start by being unreadable.
        Err(error) => {
            warnings.push(format!("Ignored .env: {error:#}"));
            Ok(Variables::new())
        }
    }
}

fn read_untrusted(
    path: &Path,
    environment: &Variables,
    trusted: &[RawSetting],
    warnings: &mut Vec<String>,
) -> Result<Variables> {
    ensure!(path.is_file(), "{} is not a file", path.display());
    let mut variables = dotenv::read(path, warnings)?;
    variables.retain(|name, _| !environment.contains_key(name));
    let requested = variable_settings(&sources::merge(&variables, environment))?;
    untrusted::keep_harmless(&mut variables, &requested, trusted, warnings);
    Ok(variables)
}
