//! The files in nginx/ and deploy/, each with the real program that reads it. `scripts/test-image` and
//! `scripts/test-kubernetes` take the slow ones.

mod entrypoint;
mod first_run;
mod machine;
mod manual;
mod nginx_versions;
mod nodes;
mod one_node;
mod prometheus;
mod proxy;
mod ssh;
mod systemd;
mod tokens;
mod tutorial;

use serde::Deserialize;

use crate::support::*;

/// A shipped file, with some of its text replaced.
#[track_caller]
fn shipped(path: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(std::fs::read_to_string(project(path)).unwrap(), |text, (old, new)| {
        assert!(text.contains(old), "{path} no longer has {old:?}");
        text.replace(old, new)
    })
}

/// The first document of a shipped YAML file.
fn yaml(path: &str) -> Value {
    Value::deserialize(serde_norway::Deserializer::from_str(&shipped(path, &[])).next().unwrap()).unwrap()
}

/// A program from a package that `scripts/test` unpacks.
fn unpacked(path: &str) -> std::path::PathBuf {
    let program = project(".tools").join(path);
    assert!(program.exists(), "{} is missing. Run scripts/test", program.display());
    program
}

fn address(url: &str) -> &str {
    url.strip_prefix("http://").unwrap()
}
