//! Text that comes from pages, the passwords that it must not show, and ways to shorten it.

pub(crate) mod charset;
mod credentials;
mod page_text;
mod passwords;
mod secret;

use std::borrow::Cow;

pub use self::credentials::mask_credentials;
pub(crate) use self::credentials::names_a_credential;
pub use self::page_text::PageText;
pub use self::passwords::{Passwords, Secrets};
pub(crate) use self::secret::SecretValue;
pub use self::secret::{Secret, SecretOrigin, SecretProblem, SecretSource};

/// What stands in place of a password or a credential.
pub(crate) const MASK: &str = "••••••";
/// The most bytes that one result may hold.
pub const LARGEST_RESULT: usize = 16 << 20;

/// At most `most` bytes of the text, with an ellipsis if that is not all.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(most.saturating_sub(3))]).into()
    }
}

/// Page text as one line, in which nothing reads as a ref or a cursor. The page script's `inert` does the same.
pub fn inert(text: &str) -> String {
    let words: Vec<_> = text
        .split(|character: char| character.is_whitespace() || character.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ").replace("ref=e", "ref\\=e").replace("cursor=\"", "cursor\\=\"")
}

/// An address without its origin, if it shares that with the page at `base`.
pub(crate) fn relative_url(url: &str, base: &str) -> PageText {
    let origin = url::Url::parse(base).map(|base| base.origin().ascii_serialization());
    let path = origin.ok().and_then(|origin| url.strip_prefix(&origin));
    path.filter(|path| path.starts_with('/')).unwrap_or(url).into()
}

#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(8931), failure_persistence: None, ..Config::default() }
}
