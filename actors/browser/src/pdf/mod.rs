//! Takes the text out of a PDF.
//!
//! A PDF comes from a page, and a small one can take any amount of time and memory to parse. So the parser runs in a
//! child process with limits: `process` starts it, and `child` is what it runs. There, `content` follows a page's
//! drawing operators, `font` says what each glyph means, and `layout` joins the glyphs into lines and paragraphs.

mod annotations;
mod child;
mod content;
mod font;
mod layout;
mod matrix;
mod process;
mod ranges;

use serde::{Deserialize, Serialize};

pub(crate) use self::process::serve;
pub(crate) use self::process::{LARGEST_PDF, read};
pub use self::ranges::PageRanges;

/// A PDF's header lies within this many bytes of its start.
pub(crate) const HEADER_WINDOW: usize = 1024;

/// Whether a file that begins with these bytes says that it is a PDF. Some servers send blank lines first.
pub(crate) fn has_header(start: &[u8]) -> bool {
    start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start().starts_with(b"%PDF-")
}

/// The pages that were asked for, as far as they could be read.
#[derive(Debug)]
pub(crate) struct Pdf {
    pub page_count: usize,
    pub pages: Vec<PdfPage>,
    /// The page at which the reader had to stop, and why.
    pub stopped: Option<(usize, PdfProblem)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct PdfPage {
    /// The first page is 1.
    pub number: usize,
    pub paragraphs: Vec<String>,
    /// The addresses that the page links to.
    pub links: Vec<String>,
    pub flaw: Option<PageFlaw>,
}

/// Why a page gave no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum PageFlaw {
    /// It has pictures alone.
    Scanned,
    /// Its fonts do not say which characters their glyphs are.
    UnknownGlyphs,
    Damaged,
}

/// Why a PDF, or the rest of one, could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PdfProblem {
    Damaged,
    Encrypted,
    /// None of the pages that were asked for exists.
    NoSuchPage {
        page_count: usize,
    },
    TooSlow {
        seconds: u64,
    },
    TooMuchText,
    /// The reader was ended, as it is when it passes this limit on its memory.
    ReaderDied {
        megabytes: u64,
    },
    /// Troupe is embedded in a program that does not act as the reader, and no `troupe` program was found.
    NoReader,
    /// The system gave this reason for not starting the reader.
    ReaderNotStarted(String),
}
