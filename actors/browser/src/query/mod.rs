//! Queries over a snapshot or a script's result: flatten, search with JMESPath, and slice.

mod expression;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::sync::{Mutex, Semaphore};

pub use self::expression::Expression;
use crate::snapshot::{self, Node};
use crate::{Error, Outline, PageText, Passwords, Result};

const CACHE_TIME: Duration = Duration::from_secs(300);
const MOST_CACHED: usize = 4;
/// A query's thread needs a large stack, because the JMESPath interpreter recurses.
const STACK_SIZE: usize = 64 << 20;
const MOST_VALUES: usize = 500_000;

/// The queries that may run at once, in all sessions together.
static RUNNING: Semaphore = Semaphore::const_new(4);

/// What a query reads, with the passwords to mask in it. It is kept in a form that is far smaller than its tree.
#[derive(Debug)]
pub(crate) enum Data {
    Json(PageText, Passwords),
    Snapshot(Vec<Node>, Passwords),
}

impl Data {
    fn tree(&self) -> Result<Value> {
        /// A line of a snapshot becomes about this many values.
        const VALUES_PER_LINE: usize = 5;
        match self {
            Self::Json(text, passwords) if Outline::of(text.as_str().as_bytes()).values <= MOST_VALUES => {
                Ok(crate::json::decode(&passwords.reveal_data(text)).unwrap_or_default())
            }
            Self::Snapshot(lines, passwords) if lines.len() * VALUES_PER_LINE <= MOST_VALUES => {
                Ok(masked_tree(lines, passwords))
            }
            _ => Err(Error::Query(format!("its data has over {MOST_VALUES} values"))),
        }
    }
}

pub(crate) fn masked_tree(nodes: &[Node], passwords: &Passwords) -> Value {
    snapshot::tree(nodes, &|text| passwords.mask_prose(text.to_owned()))
}

#[derive(Clone, Debug)]
pub struct Query {
    /// Names what an earlier query read.
    pub key: Option<String>,
    pub flatten: bool,
    pub expression: Option<Expression>,
    pub offset: usize,
    pub limit: usize,
    /// The room that an item takes in the reply.
    pub measure: fn(&Value) -> usize,
}

#[derive(Debug)]
pub struct Slice {
    pub key: String,
    /// The key that was given had expired, so the page was read again.
    pub renewed: bool,
    pub total: usize,
    pub items: Vec<Value>,
}

/// What recent queries read, so that their later slices come from the same data.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    entries: VecDeque<CacheEntry>,
    /// Held by the session's running query. A query cannot be stopped, so a cancelled one holds it to its end.
    query_lock: Arc<Mutex<()>>,
}

#[derive(Debug)]
struct CacheEntry {
    key: String,
    last_used: Instant,
    data: Arc<Data>,
}

impl Cache {
    pub fn find(&mut self, key: &str) -> Option<Arc<Data>> {
        self.entries.retain(|entry| entry.last_used.elapsed() < CACHE_TIME);
        let entry = self.entries.iter_mut().find(|entry| entry.key == key.trim())?;
        entry.last_used = Instant::now();
        Some(entry.data.clone())
    }

    pub fn keep(&mut self, data: Arc<Data>) -> String {
        let key = format!("nav_{:.8}", uuid::Uuid::new_v4().simple().to_string());
        self.entries.push_front(CacheEntry { key: key.clone(), last_used: Instant::now(), data });
        self.entries.truncate(MOST_CACHED);
        key
    }
}

impl Query {
    /// Runs the query on a thread of its own. Returns how many items it found, and the requested items that fit in
    /// `room`.
    pub(crate) async fn apply(self, data: Arc<Data>, room: usize, cache: &Cache) -> Result<(usize, Vec<Value>)> {
        let session_guard = cache.query_lock.clone().lock_owned().await;
        let permit = RUNNING.acquire().await;
        let (done, result) = tokio::sync::oneshot::channel();
        let run = move || {
            // The thread holds both until it ends, even if the call is cancelled.
            let _guards = (session_guard, permit);
            let _ = done.send(data.tree().and_then(|tree| self.slice(tree, room)));
        };
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(run);
        thread.map_err(|error| Error::Query(error.to_string()))?;
        result.await.unwrap_or_else(|_| Err(Error::Query("it could not be run".into())))
    }

    fn slice(&self, data: Value, mut room: usize) -> Result<(usize, Vec<Value>)> {
        let data = if self.flatten { snapshot::flatten(&data) } else { data };
        let found = match &self.expression {
            Some(expression) => expression.search(&data)?,
            None => data,
        };
        let items = match found {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            single => vec![single],
        };
        let total = items.len();
        let mut wanted = Vec::new();
        for item in items.into_iter().skip(self.offset).take(self.limit) {
            let size = (self.measure)(&item);
            if size > room {
                break;
            }
            room -= size;
            wanted.push(item);
        }
        if wanted.is_empty() && self.offset < total {
            return Err(Error::ItemTooLong(self.offset));
        }
        Ok((total, wanted))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::text::seeded(200))]

        #[test]
        fn slices_join_to_the_whole(
            items in prop::collection::vec("[a-zé]{0,9}", 0..40),
            limit in 1..9_usize,
            room in 21..90_usize,
        ) {
            let data = Value::from(items.clone());
            let mut joined = Vec::new();
            while joined.len() < items.len() {
                let measure = |item: &Value| item.to_string().len();
                let query = Query { key: None, flatten: false, expression: None, offset: joined.len(), limit, measure };
                let (total, slice) = query.slice(data.clone(), room).unwrap();
                prop_assert!(total == items.len());
                prop_assert!(slice.len() <= limit);
                prop_assert!(slice.iter().map(measure).sum::<usize>() <= room);
                joined.extend(slice);
            }
            prop_assert_eq!(Value::from(joined), data);
        }
    }
}
