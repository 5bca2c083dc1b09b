//! A browser's cookies, storage and tabs: how they are recorded while it runs, and the form in which they are saved.

mod checkpoint;
mod read;
mod saved;
mod site;
mod storage_state;

pub use self::checkpoint::{Checkpoint, Databases};
pub(crate) use self::read::{DATABASE_TIMEOUT, PAGE_TIMEOUT};
pub use self::saved::{OriginState, SavedState, SavedTab, StorageItem};
pub use self::site::Site;
