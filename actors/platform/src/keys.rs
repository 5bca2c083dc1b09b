//! Each system's editing keys.

/// Whether keyboard shortcuts are made with Meta, and not with Control.
pub const SHORTCUTS_USE_META: bool = cfg!(target_os = "macos");

/// A key, with the modifiers that are down.
#[derive(Clone, Copy, Default)]
pub struct KeyPress<'k> {
    /// The key's place on the keyboard, such as `KeyA`.
    pub code: &'k str,
    pub alt: bool,
    pub control: bool,
    pub meta: bool,
    pub shift: bool,
}

/// Returns the editing command that has to be sent to Chromium with a key on that system.
///
/// On macOS, it is the system's menus and text input that turn these keys into commands. A key that is sent through
/// the protocol passes neither, and would do nothing.
pub fn editing_command(system: &str, key: KeyPress) -> Option<String> {
    if system != "macos" || key.alt || key.control == key.meta {
        return None;
    }
    let command = match (key.meta, key.code, key.shift) {
        (true, "KeyA", false) => "selectAll",
        (true, "KeyC", false) => "copy",
        (true, "KeyX", false) => "cut",
        (true, "KeyV", false) => "paste",
        (true, "KeyZ", false) => "undo",
        (true, "KeyZ", true) => "redo",
        (true, "Backspace", _) => "deleteToBeginningOfLine",
        (true, "ArrowLeft", _) => "moveToLeftEndOfLine",
        (true, "ArrowRight", _) => "moveToRightEndOfLine",
        (true, "ArrowUp", _) => "moveToBeginningOfDocument",
        (true, "ArrowDown", _) => "moveToEndOfDocument",
        (false, "KeyA", _) => "moveToBeginningOfParagraph",
        (false, "KeyE", _) => "moveToEndOfParagraph",
        (false, "KeyB", _) => "moveBackward",
        (false, "KeyF", _) => "moveForward",
        (false, "KeyD", false) => "deleteForward",
        (false, "KeyH", false) => "deleteBackward",
        (false, "KeyK", false) => "deleteToEndOfParagraph",
        _ => return None,
    };
    let extends_selection = key.shift && command.starts_with("move");
    Some(if extends_selection { format!("{command}AndModifySelection") } else { command.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macos_needs_commands_and_shift_makes_a_move_select() {
        let with_meta = |code| KeyPress { code, meta: true, ..KeyPress::default() };
        assert_eq!(editing_command("macos", with_meta("KeyA")).unwrap(), "selectAll");
        assert_eq!(editing_command("windows", with_meta("KeyA")), None);
        assert_eq!(editing_command("macos", KeyPress { code: "KeyA", ..KeyPress::default() }), None);
        assert_eq!(editing_command("macos", KeyPress { shift: true, ..with_meta("KeyZ") }).unwrap(), "redo");
        let select_to_end = editing_command("macos", KeyPress { shift: true, ..with_meta("ArrowDown") });
        assert_eq!(select_to_end.unwrap(), "moveToEndOfDocumentAndModifySelection");
    }
}
