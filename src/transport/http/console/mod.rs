//! The console at `/ui`: its files, who may use it, and what they can do.

mod control;
mod feeds;

use actix_web::http::StatusCode;
use actix_web::http::header::LOCATION;
use actix_web::middleware::DefaultHeaders;
use actix_web::{HttpRequest, HttpResponse, web};
use serde_json::json;
use troupe_actors::registry::{CloseFromConsole, ConsoleSession, ListForConsole, Viewer};
use troupe_browser::lock;

use super::identity::{Identity, digest, new_token};
use super::{Rejection, ServerData, blobs, header, query};

/// Every request to the API must have this header, even if it is empty. A page of another origin cannot send it.
const KEY_HEADER: &str = "X-Console-Key";
const GUEST_HEADER: &str = "X-Console-Guest";
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob: data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'; \
    require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

/// The page's files, each with its name. They are built into the program.
const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "style.css",
    "overview.css",
    "session.css",
    "account.js",
    "alert.js",
    "api.js",
    "clipboard.js",
    "dialog.js",
    "dom.js",
    "main.js",
    "overview.js",
    "picker.js",
    "queue.js",
    "screen.js",
    "session.js",
    "touch.js",
    "view.js",
    "panel.js"
];

/// How the console decides who may see what.
pub enum Console {
    /// A viewer signs in as an MCP client does, and sees that owner's sessions.
    Authenticated(web::Data<Identity>),
    /// Whoever has this key sees everything.
    Keyed(String),
}

impl Console {
    pub fn with_new_key() -> Self {
        Self::Keyed(new_token())
    }

    /// The address at which a person opens the console. The key is in the fragment, which reaches no server's log.
    pub fn link(&self, base: &str) -> String {
        match self {
            Self::Authenticated(_) => format!("{base}/ui/"),
            Self::Keyed(key) => format!("{base}/ui/#key={key}"),
        }
    }
}

/// One request to the console's API.
#[derive(Clone)]
struct ApiRequest {
    server: ServerData,
    console: web::Data<Console>,
    http: HttpRequest,
}

impl actix_web::FromRequest for ApiRequest {
    type Error = Rejection;
    type Future = std::future::Ready<Result<Self, Rejection>>;

    fn from_request(request: &HttpRequest, _: &mut actix_web::dev::Payload) -> Self::Future {
        std::future::ready(match Self::new(request) {
            Some(request) => Ok(request),
            None => Err(Rejection::new(StatusCode::FORBIDDEN, "Only the console's own page may ask this")),
        })
    }
}

impl ApiRequest {
    /// Accepts only a request that the console's own page has made.
    fn new(request: &HttpRequest) -> Option<Self> {
        let is_same_origin = header(request, "Sec-Fetch-Site").is_none_or(|site| site == "same-origin");
        if !is_same_origin || header(request, KEY_HEADER).is_none() {
            return None;
        }
        let server = request.app_data::<ServerData>()?.clone();
        let console = request.app_data::<web::Data<Console>>()?.clone();
        Some(Self { server, console, http: request.clone() })
    }

    /// Finds out who is looking, which decides the sessions that they see.
    async fn viewer(&self) -> Result<Viewer, Rejection> {
        if let Some(key) = header(&self.http, GUEST_HEADER) {
            return Ok(Viewer::Guest(key.into()));
        }
        match &**self.console {
            Console::Keyed(key) => {
                // Only hashes are compared, so timing reveals nothing about the key.
                if header(&self.http, KEY_HEADER).map(digest) != Some(digest(key)) {
                    let message = "The console needs the link that the server printed";
                    return Err(Rejection::new(StatusCode::FORBIDDEN, message));
                }
                Ok(Viewer::Everything)
            }
            Console::Authenticated(identity) => {
                let owner = identity.owner(&self.http).await?;
                let admins = &self.server.config.flags.access.admin;
                let is_admin = admins.iter().any(|name| Some(name.trim()) == owner.name());
                Ok(if is_admin { Viewer::Everything } else { Viewer::Owner(owner) })
            }
        }
    }

    /// Finds the session that the request names. A guest has only one session, and need not name it.
    async fn session(&self) -> Result<ConsoleSession, Rejection> {
        let not_found = || Rejection::new(StatusCode::NOT_FOUND, "This session has ended, or its link has expired");
        let viewer = self.viewer().await?;
        let id = query(&self.http, "sessionId").and_then(|id| id.parse().ok());
        if id.is_none() && !matches!(viewer, Viewer::Guest(_)) {
            return Err(not_found());
        }
        let sessions = self.server.registry.send(ListForConsole(viewer, id)).await?;
        sessions.into_iter().next().ok_or_else(not_found)
    }

    fn refuse_guests(&self) -> Result<(), Rejection> {
        if header(&self.http, GUEST_HEADER).is_some() {
            return Err(Rejection::new(StatusCode::FORBIDDEN, "This link opens one session alone"));
        }
        Ok(())
    }
}

pub fn routes(console: web::Data<Console>) -> impl FnOnce(&mut web::ServiceConfig) {
    let headers = [
        ("Content-Security-Policy", CONTENT_SECURITY_POLICY),
        ("X-Frame-Options", "DENY"),
        ("X-Content-Type-Options", "nosniff"),
        ("Cross-Origin-Opener-Policy", "same-origin"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("Referrer-Policy", "same-origin"),
        ("Cache-Control", "no-store"),
    ];
    move |config| {
        config.service(
            web::scope("/ui")
                .app_data(console)
                .wrap(headers.into_iter().fold(DefaultHeaders::new(), DefaultHeaders::add))
                // The redirect is relative, so that it works under any proxy's prefix.
                .route("", web::get().to(async || HttpResponse::Found().insert_header((LOCATION, "ui/")).finish()))
                .route("/api/viewer", web::get().to(viewer))
                .route("/api/overview", web::get().to(feeds::overview))
                .route("/api/session", web::get().to(feeds::session))
                .route("/api/thumbnail", web::get().to(thumbnail))
                .route("/api/download", web::get().to(download))
                .route("/api/input", web::post().to(control::input))
                .route("/api/done", web::post().to(control::done))
                .route("/api/release", web::post().to(control::release))
                .route("/api/leave", web::post().to(control::leave))
                .route("/api/close", web::post().to(close))
                .route("/{name:[a-z.]*}", web::get().to(file)),
        );
    }
}

async fn file(name: web::Path<String>) -> HttpResponse {
    let name = if name.is_empty() { "index.html" } else { &name };
    match FILES.iter().find(|(known, _)| *known == name) {
        Some((name, content)) => HttpResponse::Ok()
            .content_type(format!("{}; charset=utf-8", troupe_browser::mime_type(name)))
            .body(*content),
        None => HttpResponse::NotFound().finish(),
    }
}

async fn thumbnail(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    if let Some(browser) = request.session().await?.view.handle()
        && let Ok(picture) = browser.thumbnail().await
    {
        return Ok(HttpResponse::Ok().content_type("image/jpeg").body(picture));
    }
    Ok(HttpResponse::NoContent().finish())
}

async fn download(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    request.refuse_guests()?;
    let session = request.session().await?;
    let uri = query(&request.http, "uri");
    let conversation = request.server.conversations.of(&session.context);
    let is_download =
        |uri: &String| lock(&conversation.subscribers).timeline.downloads.iter().any(|file| file.uri == *uri);
    blobs::stream(&request.server, &session.owner, &uri.filter(is_download).unwrap_or_default()).await
}

/// Says who is signed in. A console that opens with a key knows no names.
async fn viewer(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    request.refuse_guests()?;
    let is_admin = matches!(request.viewer().await?, Viewer::Everything);
    let owner = match &**request.console {
        Console::Authenticated(identity) => Some(identity.owner(&request.http).await?),
        Console::Keyed(_) => None,
    };
    Ok(HttpResponse::Ok().json(json!({ "name": owner, "isAdmin": is_admin })))
}

async fn close(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    request.refuse_guests()?;
    let id = request.session().await?.id;
    request.server.registry.send(CloseFromConsole(id)).await??;
    tracing::info!(sessionId = %id, "Session closed from the console");
    Ok(HttpResponse::NoContent().finish())
}
