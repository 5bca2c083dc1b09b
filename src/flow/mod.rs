//! Flows: a session's calls as a small YAML file, which can be replayed without a model.
//!
//! This module has the data and the rules. `call/flows.rs` saves and lists flows, and `call/replay.rs` runs them.

mod expectation;
mod file;
mod log;
mod parameters;
mod person;
mod step;
mod store;
mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::expectation::{Expectation, Observed};
pub use self::file::{LARGEST_FILE, MOST_STEPS, with_repairs};
pub use self::log::{FlowLog, LoggedStep};
pub use self::parameters::Values;
pub use self::person::steps_of_person;
pub use self::step::{Step, repaired_target, targets_in, tidy_description};
pub use self::store::Store;
pub use self::words::stable_words;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flow {
    version: u64,
    /// Each has its default, unless it is a password.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, Option<String>>,
    pub steps: Vec<Step>,
}
