//! Places in a page's code: as the browser runs it, and as its author wrote it.

use crate::text::PageText;

/// A place in a script or style sheet that the browser has loaded. Lines and columns count from zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CodePlace {
    pub url: String,
    pub line: u32,
    pub column: u32,
}

/// A place in the author's own file, if a source map leads there, and otherwise in the file that was loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct SourcePlace {
    pub file: PageText,
    /// It counts from 1. There is none if only the file is known.
    pub line: Option<u32>,
    /// The code at that place, unless it is a dependency's or is minified.
    pub code: Option<PageText>,
    /// The file is a dependency, and not the author's.
    pub is_library: bool,
}
