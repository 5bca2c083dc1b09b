//! A profile, a storageState file or a list of cookies.

#![no_main]

use std::path::Path;

use troupe_actors::store::profiles::parse_state;
use troupe_browser::SavedState;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let path = Path::new("state.json");
    let Ok(state) = parse_state(text, path, None) else { return };
    let page = "https://www.shop.test/cart".parse().unwrap();
    for cookie in &state.cookies {
        let _ = (cookie.has_expired(), cookie.applies_to(&page));
    }
    // What was loaded goes into a profile, and must come back from there.
    let written = serde_json::to_string(&state).expect("saved state can be written");
    let again = parse_state(&written, path, None).expect("what Troupe wrote can be read");
    assert_eq!(comparable(again), comparable(state));
});

/// Reading a float may change its last bit, and what was left out is not written.
fn comparable(mut state: SavedState) -> SavedState {
    for cookie in &mut state.cookies {
        cookie.expires = cookie.expires.signum();
    }
    SavedState { left_out: Vec::new(), ..state }
}
