//! Writes the log to stderr as JSON lines: `{timestamp, level, message, context, requestId}`.

use std::fmt::Debug;
use std::io::Write;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use serde_json::{Map, Value, json};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber, span};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

/// Lines beyond this are dropped, so that a client which never reads stderr cannot stall the server.
const BACKLOG: usize = 4096;

enum Entry {
    Line(String),
    Flush(SyncSender<()>),
}

/// Writes out the backlog when it is dropped.
pub struct Log(SyncSender<Entry>);

impl Drop for Log {
    fn drop(&mut self) {
        let (flushed, done) = mpsc::sync_channel(1);
        if self.0.try_send(Entry::Flush(flushed)).is_ok() {
            let _ = done.recv_timeout(Duration::from_secs(1));
        }
    }
}

pub fn start(level: LevelFilter) -> Log {
    let (lines, backlog) = mpsc::sync_channel(BACKLOG);
    std::thread::spawn(move || {
        for entry in backlog {
            match entry {
                Entry::Line(line) => drop(std::io::stderr().write_all(line.as_bytes())),
                Entry::Flush(done) => drop(done.send(())),
            }
        }
    });
    let ours = Targets::new().with_target("troupe", level).with_default(level.min(LevelFilter::WARN));
    tracing_subscriber::registry().with(ours).with(JsonLines(lines.clone())).init();
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            place = panic.location().map(ToString::to_string),
            errorMessage = panic.payload_as_str(),
            "Panic"
        )
    }));
    Log(lines)
}

struct JsonLines(SyncSender<Entry>);

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    /// A dotted name nests: `headers.accept`.
    fn set(&mut self, field: &Field, value: impl Into<Value>) {
        match field.name().split_once('.') {
            Some((outer, inner)) => self.0.entry(outer).or_insert_with(|| json!({}))[inner] = value.into(),
            None => drop(self.0.insert(field.name().into(), value.into())),
        }
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.set(field, format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, value);
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> tracing_subscriber::Layer<S> for JsonLines {
    fn on_new_span(&self, attributes: &span::Attributes, id: &span::Id, context: Context<S>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(fields);
        }
    }

    fn on_event(&self, event: &Event, context: Context<S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let mut line = json!({
            "timestamp": format!("{:.3}", jiff::Timestamp::now()),
            "level": event.metadata().level().as_str().to_lowercase(),
            "message": fields.0.shift_remove("message"),
            "context": fields.0,
        });
        for span in context.event_scope(event).into_iter().flatten() {
            for (name, value) in span.extensions().get::<Fields>().into_iter().flat_map(|fields| &fields.0) {
                line[name] = value.clone();
            }
        }
        let _ = self.0.try_send(Entry::Line(format!("{line}\n")));
    }
}
