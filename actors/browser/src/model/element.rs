//! An element of a page, as replies name it.

use serde::Deserialize;

use crate::text::PageText;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Element {
    pub role: String,
    pub name: PageText,
    /// The number in its ref: 12 for `e12`.
    #[serde(rename = "ref")]
    pub number: u64,
    /// The words around the element, where its name alone would not tell it from others.
    pub within: Option<PageText>,
}

/// An element, together with what its author would know it by.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tagged {
    pub element: Element,
    /// Its tag, id and classes, as in `div#cart.card`.
    pub tag: PageText,
}

/// A state of an element that a client can wait for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Attached,
    Detached,
    Visible,
    Hidden,
}

/// What a field was found to hold after typing.
#[derive(Clone, Debug)]
pub enum FieldValue {
    Text(PageText),
    /// Of a text with several lines, only the first that differs is told.
    Line {
        number: usize,
        text: PageText,
    },
    /// Of a password, only the length is told.
    Password {
        length: usize,
    },
}
