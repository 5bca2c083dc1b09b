//! `troupe skill`: the text that teaches a coding agent the commands.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

const SKILL: &str = include_str!("skill.md");
/// Every version of the skill has this line, by which an installed copy is told from a file of the user's own.
const MARK: &str = "<!-- Written by `troupe skill`, which prints the version for the installed Troupe. -->";

/// Returns the skill or, with a folder of skills, writes it there and says so.
pub fn print_or_install(skills: Option<&PathBuf>) -> Result<String> {
    let Some(skills) = skills else { return Ok(SKILL.into()) };
    let folder = skills.join("troupe");
    let path = folder.join("SKILL.md");
    let is_replaceable = !path.exists() || fs::read_to_string(&path).is_ok_and(|present| present.contains(MARK));
    ensure!(is_replaceable, "{} was not written by Troupe, and was left alone", path.display());
    let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, SKILL));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(format!("Wrote {}", path.display()))
}
