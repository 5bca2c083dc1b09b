//! A site on loopback, for all the tests. As `localhost`, it is another site than as `127.0.0.1`.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use futures::StreamExt;

const PYTHON_DOCS: &str = "/usr/share/doc/python3.11/html";
const LOGIN: &str = "<form method=post action=/home><label>User <input name=user></label>
    <label>Password <input type=password name=password></label><button>Sign in</button></form>";

pub const BASIC_PASSWORD: &str = "Open-sesame-4";
/// The user ann, with that password.
const BASIC_AUTHORIZATION: &str = "Basic YW5uOk9wZW4tc2VzYW1lLTQ=";

static PAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());
static FILES: Mutex<Vec<(&str, Vec<u8>)>> = Mutex::new(Vec::new());
static SEEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
static PORT: LazyLock<u16> = LazyLock::new(listen);

/// Serves the site on one more port, which is another origin.
pub fn listen() -> u16 {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(|| {
        let server = HttpServer::new(|| App::new().default_service(web::to(answer)))
            .workers(1)
            .disable_signals()
            .tcp_nodelay(true);
        actix::System::new().block_on(
            server
                .keep_alive(Duration::from_secs(600))
                .client_request_timeout(Duration::ZERO)
                .listen(listener)
                .unwrap()
                .run(),
        )
    });
    port
}

pub fn url(path: &str) -> String {
    format!("http://127.0.0.1:{}{path}", *PORT)
}

pub fn cross_site(path: &str) -> String {
    format!("http://localhost:{}{path}", *PORT)
}

/// The path of a new page with this body, and a `<p id=out>` after it.
pub fn page(body: &str) -> String {
    let mut pages = PAGES.lock().unwrap();
    pages.push(format!("{body}<p id=out></p>"));
    format!("/page/{}", pages.len() - 1)
}

/// The path of a script with this source. As a service worker, it may serve the whole site.
pub fn script(source: &str) -> String {
    format!("/script?{}", url::form_urlencoded::Serializer::new(String::new()).append_pair("source", source).finish())
}

/// A parameter of the first request for an address that holds these words.
pub fn parameter(words: &str, name: &str) -> String {
    let address = SEEN.lock().unwrap().iter().find(|address| address.contains(words)).unwrap().clone();
    let mut parameters = url::form_urlencoded::parse(address.split_once('?').unwrap().1.as_bytes());
    parameters.find(|(known, _)| known == name).unwrap().1.into_owned()
}

/// How many requests there were for addresses that hold these words.
pub fn hits(words: &str) -> usize {
    SEEN.lock().unwrap().iter().filter(|address| address.contains(words)).count()
}

pub fn report() -> Vec<u8> {
    (0..=255).cycle().take(100_000).collect()
}

/// The path of a new file with this content type, which is served to any method. `name` ends the path.
pub fn served(name: &str, content_type: &'static str, bytes: impl Into<Vec<u8>>) -> String {
    let mut files = FILES.lock().unwrap();
    files.push((content_type, bytes.into()));
    format!("/served/{}/{name}", files.len() - 1)
}

/// An address at which nothing listens.
pub fn dead_url() -> String {
    // Bound and never listening, so that nothing else can take the port.
    static SOCKET: LazyLock<tokio::net::TcpSocket> = LazyLock::new(|| {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        socket
    });
    format!("http://{}/", SOCKET.local_addr().unwrap())
}

fn html(body: &str) -> HttpResponse {
    let page = format!("<!doctype html><link rel=icon href=data:,><title>Test</title><body>{body}");
    HttpResponse::Ok().content_type("text/html; charset=utf-8").body(page)
}

fn file(path: std::path::PathBuf) -> HttpResponse {
    let kind = troupe_browser::mime_type(&path.to_string_lossy());
    std::fs::read(path)
        .map_or_else(|_| HttpResponse::NotFound().finish(), |bytes| HttpResponse::Ok().content_type(kind).body(bytes))
}

/// Any address takes `ms` (a delay), `status`, and `csp` (a content security policy).
async fn answer(request: HttpRequest, body: web::Bytes) -> HttpResponse {
    let header = |name| request.headers().get(name).map_or("", |value| value.to_str().unwrap());
    SEEN.lock().unwrap().push(format!("{}{}", header("host"), request.uri()));
    let fields = |text: &[u8]| url::form_urlencoded::parse(text).into_owned().collect::<HashMap<_, _>>();
    let query = fields(request.query_string().as_bytes());
    let number = |name: &str| query.get(name).and_then(|value| value.parse::<u64>().ok());
    tokio::time::sleep(Duration::from_millis(number("ms").unwrap_or(0))).await;
    let (first, rest) = request.path()[1..].split_once('/').unwrap_or((&request.path()[1..], ""));
    let mut response = match first {
        "page" if let Ok(number) = rest.parse::<usize>() => html(&PAGES.lock().unwrap()[number]),
        "served" if let Some(Ok(number)) = rest.split('/').next().map(str::parse::<usize>) => {
            let (content_type, bytes) = FILES.lock().unwrap()[number].clone();
            HttpResponse::Ok().content_type(content_type).body(bytes)
        }
        "basic" if header("authorization") != BASIC_AUTHORIZATION => HttpResponse::Unauthorized()
            .insert_header(("WWW-Authenticate", "Basic realm=\"Staff\""))
            .content_type("text/html")
            .body("Locked"),
        "basic" => html("Unlocked"),
        "quirks" => HttpResponse::Ok().content_type("text/html").body("<h1>No doctype</h1>"),
        "script" => HttpResponse::Ok()
            .content_type("text/javascript")
            .insert_header(("Cache-Control", if query.contains_key("cache") { "max-age=3600" } else { "no-store" }))
            .body(query["source"].clone()),
        "gbk" => HttpResponse::Ok().content_type("text/plain; charset=gbk").body(&b"\xcc\xec\xc6\xf8"[..]),
        "login" => html(LOGIN),
        "home" if request.method() == "POST" => {
            let cookie = format!("user={}; HttpOnly; Path=/", fields(&body)["user"]);
            HttpResponse::SeeOther().insert_header(("Location", "/home")).insert_header(("Set-Cookie", cookie)).finish()
        }
        "home" => html(&format!(
            "<p>Welcome {}</p>",
            header("cookie").split("; ").find_map(|cookie| cookie.strip_prefix("user=")).unwrap_or("stranger")
        )),
        "orders" => {
            let row = |n| format!("<tr><td>{}<td><a href=/customer/{n}>Customer {n}</a><td>Lima", 1000 + n);
            let rows: String = (0..number("rows").unwrap_or(3)).map(row).collect();
            html(&format!(
                "<h1>Orders</h1><table><tr><th>Id<th>Customer<th>City{rows}</table>\
                    <button onclick=\"this.after('The end')\">Last</button>"
            ))
        }
        "api" => HttpResponse::Ok()
            .insert_header(("X-Answer", "42"))
            .json(serde_json::json!({ "method": request.method().as_str(), "echo": String::from_utf8_lossy(&body) })),
        "headers" => HttpResponse::Ok().content_type("text/plain").body(
            request
                .headers()
                .iter()
                .map(|(name, value)| format!("{name}: {}\n", value.to_str().unwrap()))
                .collect::<String>(),
        ),
        "hits" => HttpResponse::Ok().json(hits(&format!("?{}", query["of"]))),
        "redirect" => HttpResponse::Found().insert_header(("Location", query["to"].as_str())).finish(),
        "report.bin" => HttpResponse::Ok()
            .content_type("application/octet-stream")
            .insert_header(("Content-Disposition", "attachment; filename=report.bin"))
            .body(report()),
        // A piece every 100 ms, each of which counts as a request for `/piece?` and the query.
        "slow.bin" => {
            let (size, record) = (number("size").unwrap() as usize, format!("/piece?{}", request.query_string()));
            let pieces = futures::stream::iter(0..number("pieces").unwrap()).then(move |_| {
                SEEN.lock().unwrap().push(record.clone());
                async move {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    Ok::<_, std::io::Error>(web::Bytes::from(vec![b'x'; size]))
                }
            });
            HttpResponse::Ok()
                .content_type("application/octet-stream")
                .insert_header(("Content-Disposition", "attachment; filename=slow.bin"))
                .streaming(pieces)
        }
        "pydoc" => file(std::path::Path::new(PYTHON_DOCS).join(rest)),
        "npm" => file(super::project("node_modules").join(rest)),
        _ => HttpResponse::NotFound().body("Nothing here"),
    };
    if let Some(status) = number("status") {
        *response.status_mut() = (status as u16).try_into().unwrap();
    }
    if let Some(policy) = query.get("csp") {
        response.headers_mut().insert("content-security-policy".try_into().unwrap(), policy.try_into().unwrap());
    }
    response
}
