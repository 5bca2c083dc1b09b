//! Logs and counts each HTTP request, leaving out whatever in it could be a credential.

use actix_web::HttpMessage;
use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use tracing::Span;
use tracing_actix_web::{RequestId, RootSpanBuilder};

use super::identity::Identity;
use super::{Shared, header, query};

const METHODS: [&str; 5] = ["GET", "POST", "DELETE", "HEAD", "OPTIONS"];

pub struct Requests;

/// A route's pattern, since a path can hold an id that is as good as a key.
fn route(request: &actix_web::HttpRequest) -> String {
    request.match_pattern().unwrap_or_else(|| "other".into())
}

impl RootSpanBuilder for Requests {
    fn on_request_start(request: &ServiceRequest) -> Span {
        let id = request.extensions().get::<RequestId>().copied();
        let span = tracing::info_span!("request", requestId = id.map(tracing::field::display));
        let request = request.request();
        let path = request.match_pattern().unwrap_or_else(|| format!("{:.100}", request.path()));
        let session = query(request, "sessionId").map(|id| format!("{id:.40}"));
        let url = session.as_ref().map_or_else(|| path.clone(), |id| format!("{path}?sessionId={id}"));
        let (accept, content_type) = (header(request, "Accept"), header(request, "Content-Type"));
        let client = request
            .app_data::<actix_web::web::Data<Identity>>()
            .and_then(|identity| identity.client_address(request))
            .map(tracing::field::display);
        span.in_scope(|| {
            tracing::info!(method = %request.method(), path, url, query.sessionId = session, headers.accept = accept, headers.contentType = content_type, clientIp = client, "Incoming request");
        });
        span
    }

    fn on_request_end<B: MessageBody>(_: Span, outcome: &actix_web::Result<ServiceResponse<B>>) {
        if let Ok(response) = outcome
            && let Some(server) = response.request().app_data::<Shared>()
        {
            let method = METHODS.into_iter().find(|known| response.request().method() == known).unwrap_or("other");
            server
                .meters
                .http_requests
                .with_label_values(&[method, &route(response.request()), response.status().as_str()])
                .inc();
        }
    }
}
