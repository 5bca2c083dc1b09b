//! The tools as they are listed, and their arguments as models send them.

use crate::support::*;

pub fn assert_plain(schema: &Value, place: &str) {
    const ALLOWED: [&str; 7] =
        ["type", "description", "properties", "required", "items", "enum", "additionalProperties"];
    assert!(schema.as_object().unwrap().keys().all(|keyword| ALLOWED.contains(&keyword.as_str())), "{place}: {schema}");
    match schema["type"].as_str().unwrap_or_else(|| panic!("{place} has no single type")) {
        "object" => schema["properties"]
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, inner)| assert_plain(inner, &format!("{place}.{name}"))),
        "array" => assert_plain(&schema["items"], place),
        _ => {}
    }
}

#[test]
fn the_list_is_small_plain_and_annotated() {
    let tools = Troupe::new().stdio().0.request("tools/list", json!({}))["result"]["tools"].take();
    assert!(tools.to_string().len() < 18_000, "{} bytes", tools.to_string().len());
    for tool in tools.as_array().unwrap() {
        assert_plain(&tool["inputSchema"], tool["name"].as_str().unwrap());
        assert!(tool["annotations"]["readOnlyHint"].is_boolean() && tool["description"] != "", "{tool}");
        assert!(tool["title"].as_str().unwrap().starts_with(char::is_uppercase), "{tool}");
    }
}

#[test]
fn bad_arguments_are_named_and_start_no_browser() {
    let (client, server) = Troupe::new().stdio();
    for (tool, arguments, words) in [
        ("browser_click", json!({}), "missing argument `target`"),
        ("browser_click", json!({ "target": "a[" }), "target: a quote or bracket"),
        (
            "browser_click",
            json!({ "target": "a", "button": "top" }),
            "button: unknown choice `top`, expected one of `left`",
        ),
        ("browser_resize", json!({ "width": "wide", "height": 1 }), "width: invalid type"),
        ("browser_resize", json!({ "width": 0, "height": 1 }), "width and height must be from 1"),
        ("browser_fill_form", json!({ "fields": [{ "target": "a" }] }), "fields[0]: missing argument `value`"),
        ("browser_press_key", json!({ "key": "Entr" }), "key: \"Entr\" is not a key"),
        ("browser_find", json!({ "regex": "(" }), "regex is not a usable regular expression"),
        ("browser_wait_for", json!({ "time": 5000 }), "time must be from 0 to 300 seconds"),
        ("browser_snapshot", json!({ "session": "mine" }), "session mine is not"),
        ("browser_snapshot", json!([1]), "must be an object"),
        ("browser_run_code", json!({}), "give code or filename"),
    ] {
        assert_has!(client.fail(tool, arguments), words);
    }
    assert_eq!(server.browsers(), [0; 0]);
    assert_has!(client.call("browser_snapshot", json!({ "colour": "red" })), "Ignored the unknown argument \"colour\"");
}

#[test]
fn no_reply_exceeds_a_small_budget() {
    let client = Troupe::new().flags(&["--max-reply-chars", "600"]).stdio().0;
    let options: String = (0..40).map(|n| format!("<option>A rather long option, number {n}")).collect();
    let replies = [
        client.open(&format!(
            "<select>{options}</select><button onclick=\"out.textContent = 'é'.repeat(900)\">Go</button>"
        )),
        client.click("text=Go"),
        client.fail("browser_select_option", json!({ "target": "select", "values": ["none"] })),
    ];
    assert!(replies.iter().all(|reply| reply.len() <= 600 && reply.contains("cursor=\"")), "{replies:#?}");
}

#[test]
fn file_arguments_stay_inside_the_workspace() {
    let troupe = Troupe::new().file("outside/canary.txt", "canary").file("work/own.txt", "own");
    std::os::unix::fs::symlink(troupe.path("outside"), troupe.path("work/link")).unwrap();
    std::os::unix::fs::symlink(troupe.path("outside/new.txt"), troupe.path("work/dangling.txt")).unwrap();
    let client = troupe.flags(&["--workspace", "work"]).stdio().0;
    client.open("<input type=file>");
    let absolute = troupe.path("outside/canary.txt");
    for path in [
        "../outside/canary.txt",
        "link/canary.txt",
        "new/../../outside/canary.txt",
        "dangling.txt",
        absolute.to_str().unwrap(),
    ] {
        assert_has!(client.fail("browser_file_upload", json!({ "paths": [path] })), "outside the workspace");
        assert_has!(client.fail("browser_snapshot", json!({ "filename": path })), "outside the workspace");
    }
    assert_eq!(
        (names_in(&troupe.path("outside")), std::fs::read(&absolute).unwrap()),
        (vec!["canary.txt".into()], b"canary".into())
    );

    let server = troupe.http();
    let remote = server.client();
    remote.open("<input type=file>");
    assert_has!(remote.fail("browser_file_upload", json!({ "paths": ["work/own.txt"] })), "no --workspace");
    let saved = remote.call("browser_snapshot", json!({ "filename": "page.md" }));
    assert_has!(String::from_utf8(remote.resource(&capture(&saved, r"(blob://\S+)"))).unwrap(), "[type=file]");
    assert!(!troupe.path("page.md").exists());
}
