//! What a client sends over any transport.

#![no_main]

use serde_json::Value;
use troupe::fuzzing::envelope::{Message, Packet, id_of, is_id};
use troupe_browser::Outline;

const MAX_NESTING: u8 = 8;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Packet::read(bytes, MAX_NESTING) {
        Ok(packet) => check_packet(&packet, bytes),
        Err(unreadable) => check_refusal(&unreadable.response.encode()),
    }
    // The limits are held against the outline, so it must measure no less than a parser would build.
    if let Ok(value) = serde_json::from_slice(bytes) {
        let outline = Outline::of(bytes);
        assert!(outline.nesting >= nesting(&value));
        assert!(outline.values + 1 >= count(&value));
    }
});

fn check_packet(packet: &Packet, bytes: &[u8]) {
    for message in &packet.messages {
        match message {
            Message::Request(request) => assert!(is_id(&request.id)),
            Message::Invalid(response) => check_refusal(&response.encode()),
            Message::Notification { .. } | Message::Response { .. } => {}
        }
    }
    // Had the request been past a limit, its refusal would have to carry the same id, or none.
    let id_of_outline = id_of(Outline::of(bytes));
    if packet.request().is_some() && !id_of_outline.is_null() {
        assert_eq!(id_of_outline, packet.id());
    }
}

fn check_refusal(encoded: &str) {
    assert!(!encoded.contains('\n'), "stdio takes one line a message");
    let refusal: Value = serde_json::from_str(encoded).expect("a refusal is JSON");
    assert!(refusal["error"]["code"].is_i64() && refusal.get("id").is_none_or(is_id));
}

fn children(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::Array(items) => Some(items.iter().collect()),
        Value::Object(fields) => Some(fields.values().collect()),
        _ => None,
    }
}

fn nesting(value: &Value) -> usize {
    children(value).map_or(0, |children| 1 + children.into_iter().map(nesting).max().unwrap_or_default())
}

fn count(value: &Value) -> usize {
    1 + children(value).into_iter().flatten().map(count).sum::<usize>()
}
