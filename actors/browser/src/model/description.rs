//! What is known of an element in order to find it again on another day. It holds no ref and no position.

use std::ops::Not;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Description {
    /// Its role or, if it has none, its tag.
    pub role: String,
    /// An `N` stands for any count.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// A text of its own row or card. An element without it is another one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// Each text that could stand in `within`. One is chosen when a flow is saved, and no file holds the rest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    /// Its heading or container, where only that told it from its twins. An element elsewhere is another one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
    /// The text that an editor had, where only that told it from its twins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holds: Option<String>,
    /// The text beside it. It may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near: Option<String>,
    /// Its heading or container. It may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    /// Its name in its form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The page had elements with names much like its own, so no other name will do.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub exact: bool,
    /// It was not visible, as a styled file input often is not.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub password: bool,
    /// The state of a toggle before it was clicked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was_on: Option<bool>,
}
