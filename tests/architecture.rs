//! The rules of `docs/architecture.md` that can be read off the source.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::imports::{Sources, cycles, imports};
use crate::support::project;

const PACKAGES: [&str; 3] = ["src", "actors/src", "actors/browser/src"];

/// Crates, modules, files and conditions that tie code to one operating system.
const SYSTEM_SPECIFIC: [&str; 4] = [
    r"\b(rustix|command_fds|windows_sys)\b",
    r"\b(os|signal)::(unix|windows)\b",
    r#""/proc\b"#,
    r"\bcfg(_attr|!)?\(.*\b(target_os|target_family|unix|windows)\b",
];

fn read_sources(package: &str) -> Sources {
    fn add_folder(folder: &Path, prefix: &str, sources: &mut Sources) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = format!("{prefix}{}", path.file_name().unwrap().display());
            if path.is_dir() {
                add_folder(&path, &format!("{name}/"), sources);
            } else if name.ends_with(".rs") {
                sources.insert(name, fs::read_to_string(&path).unwrap());
            }
        }
    }
    let mut sources = Sources::new();
    add_folder(&project(package), "", &mut sources);
    sources
}

/// Names the modules of each cycle, with an example of each import. It is empty if there is no cycle.
fn describe_cycles(sources: &Sources) -> String {
    let mut text = String::new();
    for cycle in cycles(&imports(sources)) {
        for import in &cycle {
            text += &format!("{} -> ", import.from);
        }
        text += &format!("{}\n", cycle[0].from);
        for import in &cycle {
            text += &format!("  {} uses {}\n", import.file, import.path);
        }
    }
    text
}

#[track_caller]
fn assert_one_way(package: &str) {
    let cycles = describe_cycles(&read_sources(package));
    assert!(cycles.is_empty(), "modules of {package} import each other:\n{cycles}");
}

#[test]
fn imports_point_one_way_in_the_server() {
    assert_one_way("src");
}

#[test]
fn imports_point_one_way_in_the_actors() {
    assert_one_way("actors/src");
}

#[test]
fn imports_point_one_way_in_the_browser() {
    assert_one_way("actors/browser/src");
}

#[test]
fn only_the_platform_package_depends_on_the_operating_system() {
    let system_specific = Regex::new(&SYSTEM_SPECIFIC.join("|")).unwrap();
    let mut found = Vec::new();
    for package in PACKAGES {
        for (name, text) in read_sources(package) {
            let file = format!("{package}/{name}");
            for (line, number) in text.lines().map(str::trim).zip(1..) {
                if !line.starts_with("//") && system_specific.is_match(line) {
                    found.push(format!("{file}:{number}: {line}"));
                }
            }
        }
    }
    assert!(found.is_empty(), "these lines belong in actors/platform:\n{}", found.join("\n"));
}

/// A package in which `high` imports `low`, and `low/part.rs` has the given text.
fn made_up_package(part: &str) -> Sources {
    let files = [
        ("lib.rs", "mod high; mod low; pub use high::{Named as Renamed}; pub use high::*; const VERSION: u8 = 1;"),
        ("high.rs", "use crate::low::Base; pub struct Named; pub struct Globbed; pub fn run() {}"),
        ("low/mod.rs", "mod part; #[cfg(test)] mod tests; pub struct Base;"),
        ("low/tests.rs", "use crate::high::Named;"),
        ("low/part.rs", part),
    ];
    files.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
}

#[test]
fn a_cycle_is_reported_with_a_file_for_each_import() {
    assert_eq!(
        describe_cycles(&made_up_package("use crate::high::Named;")),
        "high -> low -> high\n  high.rs uses crate::low::Base\n  low/part.rs uses crate::high::Named\n"
    );
}

#[test]
fn a_cycle_is_found_however_its_import_is_written() {
    for part in [
        "use crate::{VERSION, high::{self, Named}};",
        "use super::super::high;",
        "mod inner { use super::super::super::high; }",
        "use crate::Renamed;",
        "use crate::Globbed;",
        "use crate::*;",
        "fn list() -> Vec<crate::high::Named> {}",
        "fn show() { println!(\"{:?}\", Point { x: crate::high::run() }) }",
        "#[arg(value_parser = crate::high::run)] struct Flag;",
    ] {
        assert_has!(describe_cycles(&made_up_package(part)), "high -> low -> high");
    }
}

#[test]
fn tests_comments_and_items_of_the_root_make_no_cycle() {
    for part in [
        "use crate::VERSION;",
        "use super::high;",
        "mod inner { use super::super::high; }",
        "/// See [`crate::high`].\nfn documented() {}",
        "#[cfg(test)] mod tests { use crate::high::Named; }",
        "impl Part { #[cfg(test)] fn sample() -> crate::Renamed {} }",
    ] {
        assert_eq!(describe_cycles(&made_up_package(part)), "", "{part}");
    }
}

/// Queries and traces are not replies. They are masked in the browser package, before they are searched or packed.
#[test]
fn only_the_renderer_opens_page_text_for_a_client() {
    const ALLOWED: [&str; 4] =
        ["src/reply/", "actors/browser/src/text/", "actors/browser/src/query/", "actors/browser/src/capture/"];
    let opens_or_masks = Regex::new(r"\.(reveal_(data|prose)|mask_(data|prose|json))\(").unwrap();
    for package in PACKAGES {
        for (name, text) in read_sources(package) {
            let file = format!("{package}/{name}");
            let is_allowed = ALLOWED.iter().any(|folder| file.starts_with(folder));
            assert!(is_allowed || !opens_or_masks.is_match(&text), "{file} should ask a Renderer for its text");
        }
    }
}
