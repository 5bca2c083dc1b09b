//! An HTTP request with no browser, which goes through a gate as a browser's would.

use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, Url};

use crate::actions::Response;
use crate::error::{Error, Result};
use crate::network::{ConnectionLog, Gate};
use crate::settings::Settings;
use crate::text::{charset, clip};

/// Reading a body stops once this many bytes have arrived.
const MOST_READ: usize = 64 << 10;

#[derive(Debug)]
pub struct HttpRequest {
    pub method: &'static str,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

impl HttpRequest {
    pub async fn send(self, settings: &Settings) -> Result<Response> {
        let url = crate::address::resolve(&self.url, "")?;
        let connections = ConnectionLog::default();
        let gate = Gate::open(settings.network.clone(), connections.clone()).await?;
        self.exchange(settings, &gate, url.clone()).await.map_err(|error| {
            // If the gate refused the connection, it knows the reason better than the HTTP client does.
            let reason = connections.latest_failure().unwrap_or_else(|| root_cause(&error));
            Error::navigation(&*clip(url.as_str(), 300), reason)
        })
    }

    /// Sends the request through the gate, and reads the start of the response.
    async fn exchange(self, settings: &Settings, gate: &Gate, url: Url) -> reqwest::Result<Response> {
        let client = settings.http_client(gate)?;
        let method = Method::from_bytes(self.method.as_bytes()).unwrap_or_default();
        let mut request = client.request(method, url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if let Some(body) = self.body {
            request = request.body(body);
        }

        let mut response = request.send().await?;
        let mut body = Vec::new();
        while body.len() < MOST_READ
            && let Some(chunk) = response.chunk().await?
        {
            body.extend(chunk);
        }
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let body = charset::decode(&body, content_type);
        let status = response.status().as_u16();
        Ok(Response { url: response.url().as_str().into(), status, body: body.into() })
    }
}

fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
