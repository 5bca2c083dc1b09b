//! Which names and paths are safe to give to this system's files.

use std::path::{Component, Path};

/// Windows opens a device for these names, in any folder and with any extension.
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];

/// Returns the name itself if it means an ordinary file of that name, and otherwise the nearest name that does.
///
/// The name must hold no separator and no control character.
pub fn safe_file_name(name: &str) -> String {
    if cfg!(windows) { safe_on_windows(name) } else { name.into() }
}

/// Names of profiles and owners never hold a `~`, so adding one cannot make two of them the same.
fn safe_on_windows(name: &str) -> String {
    let mut safe = name.replace(['<', '>', ':', '"', '|', '?', '*'], "_");
    let stem_length = safe.find('.').unwrap_or(safe.len());
    if is_device(safe[..stem_length].trim_end_matches(' ')) {
        safe.insert(stem_length, '~');
    }
    // Windows drops dots and spaces from the end of a name.
    if safe.ends_with(['.', ' ']) {
        safe.push('~');
    }
    safe
}

fn is_device(stem: &str) -> bool {
    let stem = stem.to_ascii_uppercase();
    let is_number = |rest: &str| rest.chars().count() == 1 && "0123456789¹²³".contains(rest);
    DEVICES.contains(&stem.as_str())
        || NUMBERED_DEVICES.iter().any(|kind| stem.strip_prefix(kind).is_some_and(is_number))
}

/// Whether a path begins with a network share or a device that `folder` does not begin with.
///
/// Merely looking at such a path makes Windows sign in to the other machine, so it is refused unseen.
pub fn is_on_another_machine(path: &Path, folder: &Path) -> bool {
    let Some(start @ Component::Prefix(prefix)) = path.components().next() else { return false };
    let is_disk = matches!(prefix.kind(), std::path::Prefix::Disk(_) | std::path::Prefix::VerbatimDisk(_));
    !is_disk && folder.components().next() != Some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_windows_would_misread_is_changed_and_no_other() {
        for (name, safe) in [
            ("report 2.final.pdf", "report 2.final.pdf"),
            ("console.txt", "console.txt"),
            ("com10", "com10"),
            ("con", "con~"),
            ("NUL.tar.gz", "NUL~.tar.gz"),
            ("lpt1 .txt", "lpt1 ~.txt"),
            ("COM²", "COM²~"),
            ("a.txt:stream", "a.txt_stream"),
            ("user-ann.", "user-ann.~"),
            ("what?", "what_"),
        ] {
            assert_eq!(safe_on_windows(name), safe);
            assert_eq!(safe_on_windows(safe), safe);
        }
    }

    #[cfg(windows)]
    #[test]
    fn a_share_is_another_machine_unless_the_folder_is_on_it() {
        let is_foreign = |path: &str, folder: &str| is_on_another_machine(path.as_ref(), folder.as_ref());
        assert!(is_foreign(r"\\files.test\share\a", r"C:\work") && is_foreign(r"\\.\pipe\a", r"C:\work"));
        assert!(!is_foreign(r"\\files.test\share\a", r"\\files.test\share\work") && !is_foreign(r"D:\a", r"C:\work"));
    }
}
