//! The routes for a person who has control: their input, and the ways in which they give control up.

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use serde::Deserialize;
use serde_json::json;
use troupe_actors::session::HandBackReason;
use troupe_browser::{Feedback, Gesture, decode_json, off_thread_if_large};
use uuid::Uuid;

use super::super::{Rejection, query};
use super::ApiRequest;

/// This holds 10 MB of files in base64, which is as much as the page lets a person pick.
const MAX_INPUT_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
struct Input {
    control: Uuid,
    gestures: Vec<Gesture>,
}

fn not_in_control() -> Rejection {
    Rejection::new(StatusCode::CONFLICT, "You do not have control")
}

/// No error quotes the body, because it holds what the person types.
async fn read_input(body: web::Payload) -> Result<Input, Rejection> {
    let too_large = |_| Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, "It is over 16 MB");
    let malformed = || Rejection::new(StatusCode::BAD_REQUEST, "This is not a list of gestures");
    let bytes = body.to_bytes_limited(MAX_INPUT_BYTES).await.map_err(too_large)?.map_err(|_| malformed())?;
    let size = bytes.len();
    let decode = move || decode_json(std::str::from_utf8(&bytes).ok()?).ok();
    off_thread_if_large(size, decode).await.ok_or_else(malformed)
}

/// Performs a person's gestures, up to the first input that fails. The response has a body only if there is feedback.
pub(super) async fn input(request: ApiRequest, body: web::Payload) -> Result<HttpResponse, Rejection> {
    let session = request.session().await?;
    let Input { control, gestures } = read_input(body).await?;
    let mut feedback = Feedback::default();
    for gesture in gestures {
        if session.view.control().person_key() != Some(control) {
            return Err(not_in_control());
        }
        let not_running = || Rejection::new(StatusCode::CONFLICT, "The browser is not running");
        let browser = session.view.handle().ok_or_else(not_running)?;
        let is_input = gesture.is_input();
        match browser.perform(gesture, &session.context.passwords).await {
            Ok(Feedback { copied, picker }) => {
                feedback.copied = copied.or(feedback.copied);
                feedback.picker = picker.or(feedback.picker);
            }
            Err(_) if is_input => {
                return Err(Rejection::new(StatusCode::CONFLICT, "The page was busy, loading or gone"));
            }
            Err(_) => {}
        }
    }
    Ok(match feedback {
        Feedback { copied: None, picker: None } => HttpResponse::NoContent().finish(),
        Feedback { copied, picker } => HttpResponse::Ok().json(json!({ "copied": copied, "picker": picker })),
    })
}

fn control_key(request: &ApiRequest) -> Result<Uuid, Rejection> {
    query(&request.http, "control").and_then(|key| key.parse().ok()).ok_or_else(not_in_control)
}

async fn hand_back(request: &ApiRequest, reason: HandBackReason) -> Result<HttpResponse, Rejection> {
    let session = request.session().await?;
    if session.hand_back(control_key(request)?, reason).await {
        Ok(HttpResponse::NoContent().finish())
    } else {
        Err(not_in_control())
    }
}

/// The person has pressed "Hand back".
pub(super) async fn done(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    hand_back(&request, HandBackReason::Finished).await
}

/// The person has gone to another page of the console.
pub(super) async fn release(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    hand_back(&request, HandBackReason::Left).await
}

/// The person's tab is being closed or reloaded.
pub(super) async fn leave(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    request.session().await?.leave(control_key(&request)?);
    Ok(HttpResponse::NoContent().finish())
}
