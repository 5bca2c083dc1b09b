//! The monitoring port's routes.

use std::net::TcpListener;
use std::sync::Arc;

use actix::Addr;
use actix_web::dev::{Server, Service};
use actix_web::error::ErrorServiceUnavailable;
use actix_web::http::header::{ACCEPT, HeaderMap};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, Result, web};
use futures::future::{Either, ok};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Figures, IsReady, Measure, Meters, Metrics};

const MEMORY_WARNING_PERCENT: f64 = 80.0;
const RESPONSE_WARNING_MS: f64 = 5000.0;
const ERROR_WARNING_PERCENT: f64 = 5.0;

/// Judges a request by its headers, and gives the refusal if there is one.
pub type Guard = Arc<dyn Fn(&HeaderMap) -> Option<HttpResponse> + Send + Sync>;

struct Shared {
    metrics: Addr<Metrics>,
    meters: Meters,
}

impl Shared {
    async fn figures(&self) -> Result<Figures> {
        self.metrics.send(Measure).await.map_err(ErrorServiceUnavailable)
    }
}

pub fn serve(listener: TcpListener, guard: Guard, metrics: Addr<Metrics>, meters: Meters) -> std::io::Result<Server> {
    let shared = web::Data::new(Shared { metrics, meters });
    let app = move || {
        let guard = guard.clone();
        App::new()
            .app_data(shared.clone())
            .wrap_fn(move |request, service| match guard(request.headers()) {
                Some(refusal) => Either::Left(ok(request.into_response(refusal))),
                None => Either::Right(service.call(request)),
            })
            .route("/health", web::get().to(health))
            .route("/ready", web::get().to(ready))
            .route("/metrics", web::get().to(negotiated))
            .route("/metrics/prometheus", web::get().to(prometheus_text))
    };
    Ok(HttpServer::new(app).workers(1).disable_signals().listen(listener)?.run())
}

async fn ready(shared: web::Data<Shared>) -> HttpResponse {
    let ready = shared.metrics.send(IsReady).await.unwrap_or(false);
    let (mut response, status) =
        if ready { (HttpResponse::Ok(), "ready") } else { (HttpResponse::ServiceUnavailable(), "draining") };
    response.json(json!({ "status": status, "timestamp": Timestamp::now().as_millisecond() }))
}

fn memory(Figures { memory, .. }: &Figures) -> Value {
    json!({ "rss": memory.server, "browsers": memory.browsers, "total": memory.server + memory.browsers, "limit": memory.limit })
}

async fn health(shared: web::Data<Shared>) -> Result<HttpResponse> {
    let figures = shared.figures().await?;
    let Figures { requests, errors, mean_ms, .. } = figures;
    let percent = |part: u64, whole: u64| 100.0 * part as f64 / whole.max(1) as f64;
    let (used, error_rate) =
        (percent(figures.memory.server + figures.memory.browsers, figures.memory.limit), percent(errors, requests));
    let warnings = [used > MEMORY_WARNING_PERCENT, mean_ms > RESPONSE_WARNING_MS, error_rate > ERROR_WARNING_PERCENT];
    let check = |warn: bool, description: String, data: Value| json!({ "status": if warn { "warn" } else { "pass" }, "description": description, "data": data });
    Ok(HttpResponse::Ok().json(json!({
        "status": if warnings.contains(&true) { "degraded" } else { "healthy" },
        "checks": {
            "memory": check(
                warnings[0],
                format!("Memory usage: {used:.2}%"),
                json!({ "memoryUsage": memory(&figures), "threshold": MEMORY_WARNING_PERCENT as u32 }),
            ),
            "responseTime": check(
                warnings[1],
                format!("Average response time: {mean_ms:.2}ms"),
                json!({ "averageResponseTime": mean_ms, "threshold": RESPONSE_WARNING_MS as u32 }),
            ),
            "errorRate": check(
                warnings[2],
                format!("Error rate: {error_rate:.2}%"),
                json!({ "errorRate": error_rate, "errorCount": errors, "requestCount": requests }),
            ),
        },
        "timestamp": Timestamp::now().as_millisecond(),
        "version": env!("CARGO_PKG_VERSION"),
    })))
}

async fn negotiated(request: HttpRequest, shared: web::Data<Shared>) -> Result<HttpResponse> {
    let accepted =
        request.headers().get(ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default().to_lowercase();
    // Some JSON clients send "application/json, text/plain, */*".
    if !accepted.starts_with("application/json")
        && (accepted.contains("text/plain") || accepted.contains("openmetrics"))
    {
        return prometheus_text(shared).await;
    }
    let figures = shared.figures().await?;
    Ok(HttpResponse::Ok().json(json!({
        "requestCount": figures.requests,
        "errorCount": figures.errors,
        "averageResponseTime": figures.mean_ms,
        "activeBrowsers": shared.meters.browsers.get(),
        "memoryUsage": figures.memory.server,
        "uptime": figures.uptime.as_millis(),
        "activeConnections": shared.meters.streams.get(),
        "rateLimitViolations": shared.meters.hits("rate"),
        "memory": memory(&figures),
    })))
}

async fn prometheus_text(shared: web::Data<Shared>) -> Result<HttpResponse> {
    shared.figures().await?;
    let text = prometheus::TextEncoder::new()
        .encode_to_string(&shared.meters.registry.gather())
        .map_err(ErrorServiceUnavailable)?;
    Ok(HttpResponse::Ok().content_type("text/plain; version=0.0.4; charset=utf-8").body(text))
}
