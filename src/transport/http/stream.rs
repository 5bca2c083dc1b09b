//! Server-sent event streams that proxies neither hold back nor cut.

use actix_web::{HttpRequest, HttpResponse, Responder};
use actix_web_lab::sse::{Data, Event, Sse};
use futures::{Stream, StreamExt, stream};
use tokio::sync::mpsc;
use troupe_actors::metrics::Counted;

use crate::server::Server;

pub fn messages(mut inbox: mpsc::Receiver<String>) -> impl Stream<Item = Event> {
    stream::poll_fn(move |context| inbox.poll_recv(context)).map(message)
}

pub fn message(text: String) -> Event {
    Data::new(text).event("message").into()
}

/// Opens with `first` or a comment, so that the client hears at once. `guard` is dropped when the stream ends.
pub fn respond(
    server: &Server,
    request: &HttpRequest,
    first: Option<Event>,
    rest: impl Stream<Item = Event> + 'static,
    guard: impl Sized + 'static,
) -> HttpResponse {
    let held = (guard, Counted::new(&server.meters.streams));
    let events =
        stream::iter(first.into_iter().chain([Event::Comment("open".into())])).chain(rest).inspect(move |_| {
            let _ = &held;
        });
    Sse::from_infallible_stream(events)
        .with_keep_alive(server.config.flags.http.keep_alive)
        .customize()
        .insert_header(("X-Accel-Buffering", "no"))
        .insert_header(("Cache-Control", "no-cache, no-transform"))
        .respond_to(request)
        .map_into_boxed_body()
}
