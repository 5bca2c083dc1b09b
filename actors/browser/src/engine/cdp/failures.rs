//! Says in words why Chromium refused a request. Its own error for most of these is `net::ERR_FAILED`.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CorsStatus {
    cors_error: String,
}

pub fn blocked_by_cors(status: &CorsStatus) -> String {
    let (subject, error) = match status.cors_error.strip_prefix("Preflight") {
        Some(error) => ("the preflight's response", error),
        None => ("the response", status.cors_error.as_str()),
    };
    let reason = match error {
        "MissingAllowOriginHeader" => format!("{subject} has no Access-Control-Allow-Origin header"),
        "AllowOriginMismatch" => format!("{subject} allows another origin in Access-Control-Allow-Origin"),
        "MultipleAllowOriginValues" | "InvalidAllowOriginValue" => {
            format!("{subject} has an invalid Access-Control-Allow-Origin header")
        }
        "WildcardOriginNotAllowed" => format!("{subject} allows the origin *, which does not cover credentials"),
        "InvalidAllowCredentials" => format!("{subject} lacks Access-Control-Allow-Credentials: true"),
        "InvalidStatus" => format!("{subject} has an error status"),
        "DisallowedRedirect" => format!("{subject} is a redirect"),
        "MethodDisallowedByPreflightResponse" => "the method is not in Access-Control-Allow-Methods".into(),
        "HeaderDisallowedByPreflightResponse" => "a header is not in Access-Control-Allow-Headers".into(),
        "DisallowedByMode" => "the request's mode is same-origin".into(),
        "CorsDisabledScheme" => "only http and https addresses can be fetched, or loaded as modules".into(),
        _ => status.cors_error.clone(),
    };
    format!("blocked by CORS: {reason}")
}

/// Returns `None` for a reason that says no more than the request's error does.
pub fn blocked(reason: &str) -> Option<String> {
    Some(match reason {
        "inspector" | "other" => return None,
        "csp" => "blocked by the page's Content Security Policy (CSP)".into(),
        "mixed-content" => "blocked as mixed content: an https page asked for it over http".into(),
        "integrity" => "blocked by the page's integrity policy".into(),
        _ if reason.starts_with("corp-") => "blocked by Cross-Origin-Resource-Policy".into(),
        _ if reason.starts_with("coep-") => "blocked by Cross-Origin-Embedder-Policy".into(),
        _ => format!("blocked by the browser ({reason})"),
    })
}
