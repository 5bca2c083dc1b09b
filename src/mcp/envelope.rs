//! JSON-RPC 2.0: what comes in, and what goes back.

use rmcp::model::{ErrorCode, ErrorData};
use serde::Serialize;
use serde_json::{Map, Value, json};

const LARGEST_BATCH: usize = 100;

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
    /// An answer to a request, of which this server sends none.
    Response,
    Invalid(Response),
}

pub struct Request {
    pub id: Value,
    pub method: String,
    pub params: Map<String, Value>,
}

#[derive(Debug)]
pub struct Response {
    pub id: Value,
    pub outcome: Result<Value, ErrorData>,
}

impl Packet {
    pub fn parse(bytes: &[u8]) -> Result<Self, Box<Response>> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        // JavaScript clients write half of a surrogate pair as an escape, which is legal JSON and no legal text.
        let repaired = |error| {
            std::str::from_utf8(bytes).ok().and_then(|text| troupe_browser::decode_json(text).ok()).ok_or(error)
        };
        let value = serde_json::from_slice(bytes).or_else(repaired);
        match value
            .map_err(|error| Response::error(Value::Null, ErrorCode::PARSE_ERROR, format!("Parse error: {error}")))?
        {
            Value::Array(batch) if (1..=LARGEST_BATCH).contains(&batch.len()) => {
                Ok(Self { messages: batch.into_iter().map(Message::from).collect(), is_batch: true })
            }
            Value::Array(_) => {
                Err(invalid(Value::Null, &format!("a batch holds 1 to {LARGEST_BATCH} messages")).into())
            }
            single => match Message::from(single) {
                Message::Invalid(response) => Err(response.into()),
                message => Ok(Self { messages: vec![message], is_batch: false }),
            },
        }
    }

    /// Its request, if it is nothing more.
    pub fn request(&self) -> Option<&Request> {
        if let ([Message::Request(request)], false) = (&self.messages[..], self.is_batch) {
            Some(request)
        } else {
            None
        }
    }

    pub fn expects_reply(&self) -> bool {
        self.messages.iter().any(|message| matches!(message, Message::Request(_) | Message::Invalid(_)))
    }
}

/// How deeply the arrays and objects of a JSON text nest.
pub fn nesting(bytes: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string, mut bytes) = (0_usize, 0, false, bytes.iter());
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'\\', true) => drop(bytes.next()),
            (b'"', _) => in_string = !in_string,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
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
        let known_id = id.clone().filter(|id| id.is_string() || id.is_number());
        let refuse = |reason| Self::Invalid(invalid(known_id.clone().unwrap_or_default(), reason));
        if fields.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return refuse("jsonrpc must be \"2.0\"");
        }
        let method = match fields.remove("method") {
            Some(Value::String(method)) => method,
            None if fields.contains_key("result") || fields.contains_key("error") => return Self::Response,
            _ => return refuse("method must be a string"),
        };
        let params = match fields.remove("params") {
            Some(Value::Object(params)) => params,
            None | Some(Value::Null) => Map::new(),
            Some(_) => return refuse("params must be an object"),
        };
        match (id, known_id.clone()) {
            (None, _) => Self::Notification { method, params },
            (_, Some(id)) => Self::Request(Request { id, method, params }),
            _ => refuse("id must be a string or a number"),
        }
    }
}

impl Request {
    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.params.get(key)?.as_str()
    }
}

impl Response {
    pub fn error(id: Value, code: ErrorCode, message: impl Into<String>) -> Self {
        Self { id, outcome: Err(ErrorData::new(code, message.into(), None)) }
    }

    /// An error that belongs to no request, such as a transport's.
    pub fn refusal(message: impl Into<String>) -> Self {
        Self::error(Value::Null, ErrorCode(-32000), message)
    }

    pub fn encode(&self) -> String {
        #[derive(Serialize)]
        struct Wire<'a> {
            jsonrpc: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            result: Option<&'a Value>,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a ErrorData>,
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

pub fn notification(method: &str, params: impl Serialize) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}
