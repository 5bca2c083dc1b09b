//! Keeps the table in docs/engines.md true.

use crate::support::*;

const PAGE: &str = "<div id=card draggable=true>Card</div>
    <div id=bin ondragover='return false' ondrop='return false'>Bin</div>
    <button>Go</button><a onclick='setTimeout(alert)'>Alert</a>\
    <input id=text><input id=file type=file><select><option>One</select>
    <ul id=rows><li>Row</ul><div style='height:1000px'></div>";

/// Arguments that exercise a row, after any call that it needs first.
fn arguments(page: &Page, row: &str) -> Value {
    match row.strip_prefix("browser_").unwrap() {
        "navigate" => json!({ "url": site::url(&site::page(PAGE)) }),
        "click" | "hover" => json!({ "target": "button" }),
        "type" => json!({ "target": "#text", "text": "x" }),
        "fill_form" => json!({ "fields": [{ "target": "#text", "value": "y" }] }),
        "select_option" => json!({ "target": "select", "values": ["One"] }),
        "select_text" => json!({ "text": "Bin" }),
        "extract" => json!({ "target": "#rows" }),
        "press_key" => json!({ "key": "Tab" }),
        "drag" => json!({ "startTarget": "#card", "endTarget": "#bin" }),
        "handle_dialog" => {
            page.click("a");
            json!({ "accept": true })
        }
        "file_upload" => json!({ "target": "#file", "files": [{ "name": "a.txt" }] }),
        "drop" => json!({ "target": "#bin", "data": { "text/plain": "z" } }),
        "find" | "wait_for" | "verify_text_visible" => json!({ "text": "Go" }),
        "execute_bulk" => json!({ "commands": [{ "tool": "browser_snapshot" }] }),
        "take_screenshot with fullPage" => json!({ "fullPage": true }),
        "evaluate" => json!({ "function": "1" }),
        "run_code" => json!({ "code": "return page.title()" }),
        "network_request" => json!({ "index": 1 }),
        "tabs" | "session" => json!({ "action": "list" }),
        "tabs with isolatedContext" => {
            json!({ "action": "new", "isolatedContext": "guest", "url": site::url("/home") })
        }
        "resize" => json!({ "width": 900, "height": 600 }),
        "resize with a width under 447" => json!({ "width": 320, "height": 600 }),
        "resize with device" => json!({ "device": "Pixel 7" }),
        "performance with filename" => json!({ "filename": "trace.json" }),
        "video_chapter" => json!({ "title": "One" }),
        "mouse_move_xy" | "mouse_click_xy" => json!({ "x": 300, "y": 300 }),
        "mouse_drag_xy" => json!({ "startX": 300, "startY": 300, "endX": 310, "endY": 310 }),
        "generate_locator" | "highlight" | "inspect" => json!({ "target": "button" }),
        "verify_element_visible" => json!({ "role": "button", "accessibleName": "Go" }),
        "verify_list_visible" => json!({ "target": "body", "items": ["Go"] }),
        "verify_value" => json!({ "target": "select", "value": "One" }),
        "route" => json!({ "pattern": "/nothing", "status": 204 }),
        "network_state_set" => json!({ "state": "online" }),
        "set_storage_state" => json!({ "filename": "storage-state.json" }),
        name if name.starts_with("cookie") || name.contains("storage") => {
            json!({ "name": "a", "key": "a", "value": "b" })
        }
        "navigate_back" => {
            page.go("/login");
            json!({})
        }
        _ => json!({}),
    }
}

fn check(engine: &'static str) {
    let document = std::fs::read_to_string(project("docs/engines.md")).unwrap().replace('`', "");
    let cells = |start: &'static str| {
        document
            .lines()
            .filter(move |line| line.starts_with(start))
            .map(|line| line.split('|').map(str::trim).collect::<Vec<_>>())
    };
    let column = cells("| Tool |").next().unwrap().iter().position(|name| *name == engine).unwrap();
    let page = Page::on(engine);
    // A row may name several tools.
    let uses =
        || cells("| browser_").flat_map(|row| row[1].split(", ").map(|name| (name, row[column])).collect::<Vec<_>>());
    for tool in page.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        assert!(uses().any(|(name, _)| name == tool["name"]), "{} has no row", tool["name"]);
    }
    for (name, claimed) in uses() {
        let reply = page.attempt(name.split(' ').next().unwrap(), arguments(&page, name));
        let found = match reply.failed {
            false => "yes",
            true if reply.text.contains("--browser chromium") => "no",
            true => &reply.text,
        };
        assert_eq!(found, claimed, "{name}");
    }
}

#[test]
fn chromium() {
    check("chromium");
}

#[test]
fn firefox() {
    check("firefox");
}

#[test]
fn webkit() {
    check("webkit");
}

#[test]
fn a_missing_engine_names_its_package() {
    for (engine, package) in [("firefox", "firefox-esr"), ("webkit", "webkit2gtk-driver")] {
        let client = Troupe::new().variable("PATH", "/nowhere").flags(&["--browser", engine]).stdio().0;
        assert_has!(client.fail("browser_snapshot", json!({})), package);
    }
    assert_has!(succeed(&mut Troupe::new().flags(&["doctor"]).command()), "chromium ok", "firefox  ok", "webkit   ok");
}
