//! JSON-RPC 2.0: what comes in, and what goes back.

use rmcp::model::{ErrorCode, ErrorData};
use serde::Serialize;
use serde_json::{Map, Value, json};
use troupe_browser::Outline;

use crate::config::MOST_VALUES;

const MAX_BATCH: usize = 100;
/// Ids and progress tokens are kept and repeated, so their size is bounded.
const MAX_ID_BYTES: usize = 500;

/// One message, or several in an array.
pub struct Packet {
    pub messages: Vec<Message>,
    pub is_batch: bool,
}

pub enum Message {
    Request(Request),
    Notification {
        method: String,
        params: Map<String, Value>,
    },
    /// The client's response to a request of ours. An error's result is null.
    Response {
        id: Value,
        result: Value,
    },
    /// A message that is not valid JSON-RPC, with the error that answers it.
    Invalid(Response),
}

pub struct Request {
    pub id: Value,
    pub method: String,
    pub params: Map<String, Value>,
}

#[derive(Debug)]
pub struct Response {
    /// This is null if the request's id could not be read, and the response is then sent without one.
    pub id: Value,
    pub outcome: Result<Value, ErrorData>,
}

/// The refusal of a packet that could not be parsed.
pub struct Unreadable {
    pub response: Box<Response>,
    /// The limit that the message exceeded, by its name in the metrics.
    pub limit: Option<&'static str>,
}

impl Packet {
    /// Parses a packet, unless it nests too deeply or holds too many values.
    ///
    /// Both are measured on an outline of the text, before any of it is built in memory.
    pub fn read(bytes: &[u8], max_nesting: u8) -> Result<Self, Unreadable> {
        let outline = Outline::of(bytes);
        if outline.nesting > usize::from(max_nesting) {
            let message = format!("Parse error: nested more than {max_nesting} levels deep (--max-nesting)");
            let response = Response::error(id_of(outline), ErrorCode::PARSE_ERROR, message);
            return Err(Unreadable { response: response.into(), limit: Some("nesting") });
        }
        if outline.values > MOST_VALUES {
            let response = invalid(id_of(outline), &format!("a message holds at most {MOST_VALUES} JSON values"));
            return Err(Unreadable { response: response.into(), limit: Some("values") });
        }
        Self::parse(bytes).map_err(|response| Unreadable { response, limit: None })
    }

    fn parse(bytes: &[u8]) -> Result<Self, Box<Response>> {
        let value = parse_json(bytes)
            .map_err(|error| Response::error(Value::Null, ErrorCode::PARSE_ERROR, format!("Parse error: {error}")))?;
        match value {
            Value::Array(batch) if (1..=MAX_BATCH).contains(&batch.len()) => {
                Ok(Self { messages: batch.into_iter().map(Message::from).collect(), is_batch: true })
            }
            Value::Array(_) => Err(invalid(Value::Null, &format!("a batch holds 1 to {MAX_BATCH} messages")).into()),
            single => match Message::from(single) {
                Message::Invalid(response) => Err(response.into()),
                message => Ok(Self { messages: vec![message], is_batch: false }),
            },
        }
    }

    /// The request, if the packet is a single request and not a batch.
    pub fn request(&self) -> Option<&Request> {
        match self.messages.as_slice() {
            [Message::Request(request)] if !self.is_batch => Some(request),
            _ => None,
        }
    }

    pub fn count_requests(&self) -> usize {
        self.messages.iter().filter(|message| matches!(message, Message::Request(_))).count()
    }

    /// The id that a refusal of the whole packet answers, or null.
    pub fn id(&self) -> Value {
        self.request().map(|request| request.id.clone()).unwrap_or_default()
    }

    pub fn expects_reply(&self) -> bool {
        self.messages.iter().any(|message| matches!(message, Message::Request(_) | Message::Invalid(_)))
    }
}

fn parse_json(bytes: &[u8]) -> serde_json::Result<Value> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let parsed = serde_json::from_slice(bytes);
    // A JavaScript client may escape half of a surrogate pair. That is legal JSON, but no Rust string can hold it.
    if parsed.is_err()
        && let Ok(text) = std::str::from_utf8(bytes)
        && let Ok(repaired) = troupe_browser::decode_json(text)
    {
        return Ok(repaired);
    }
    parsed
}

/// Whether a value can serve as a request's id, or as a progress token.
pub fn is_id(value: &Value) -> bool {
    value.is_number() || value.as_str().is_some_and(|text| text.len() <= MAX_ID_BYTES)
}

/// The id of a request that was not parsed, or null.
pub fn id_of(outline: Outline) -> Value {
    let id = outline.into_id();
    if is_id(&id) { id } else { Value::Null }
}

fn invalid(id: Value, reason: &str) -> Response {
    Response::error(id, ErrorCode::INVALID_REQUEST, format!("Invalid request: {reason}"))
}

impl From<Value> for Message {
    fn from(value: Value) -> Self {
        let Value::Object(mut fields) = value else {
            return Self::Invalid(invalid(Value::Null, "a message is an object"));
        };
        let id = fields.remove("id");
        let id_for_refusal = id.as_ref().filter(|id| is_id(id)).cloned().unwrap_or_default();
        let refuse = |reason: &str| Self::Invalid(invalid(id_for_refusal, reason));
        if fields.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return refuse("jsonrpc must be \"2.0\"");
        }
        let method = match fields.remove("method") {
            Some(Value::String(method)) => method,
            None if fields.contains_key("result") || fields.contains_key("error") => {
                return Self::Response {
                    id: id.unwrap_or_default(),
                    result: fields.remove("result").unwrap_or_default(),
                };
            }
            _ => return refuse("method must be a string"),
        };
        let params = match fields.remove("params") {
            Some(Value::Object(params)) => params,
            None | Some(Value::Null) => Map::new(),
            Some(_) => return refuse("params must be an object"),
        };
        match id {
            None => Self::Notification { method, params },
            Some(id) if is_id(&id) => Self::Request(Request { id, method, params }),
            Some(_) => refuse(&format!("id must be a number, or a string of at most {MAX_ID_BYTES} bytes")),
        }
    }
}

impl Request {
    /// A field of `params._meta`.
    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }

    /// A parameter that is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.params.get(key)?.as_str()
    }
}

impl Response {
    pub fn error(id: Value, code: ErrorCode, message: impl Into<String>) -> Self {
        Self { id, outcome: Err(ErrorData::new(code, message.into(), None)) }
    }

    pub fn encode(&self) -> String {
        #[derive(Serialize)]
        struct Wire<'a> {
            jsonrpc: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            result: Option<&'a Value>,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a ErrorData>,
            #[serde(skip_serializing_if = "Value::is_null")]
            id: &'a Value,
        }
        let wire = Wire {
            jsonrpc: "2.0",
            result: self.outcome.as_ref().ok(),
            error: self.outcome.as_ref().err(),
            id: &self.id,
        };
        serde_json::to_string(&wire).expect("JSON values can be written")
    }
}

/// Encodes a notification.
pub fn notification(method: &str, params: impl Serialize) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}
