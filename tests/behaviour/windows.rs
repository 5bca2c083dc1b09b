//! Dialogs, popups, tabs and the viewport.

use crate::support::*;

fn answer(page: &Page, accept: bool) -> String {
    page.call("browser_handle_dialog", json!({ "accept": accept }))
}

fn tabs(page: &Page, action: &str, index: Option<usize>) -> String {
    page.call("browser_tabs", json!({ "action": action, "index": index }))
}

on_each_engine!(
    a_dialog_ends_the_action_and_can_be_answered.only(chromium, full_chromium, firefox, webkit),
    a_dialog_on_load_can_be_answered_or_left.only(chromium, full_chromium, firefox, webkit),
    http_authentication_is_a_dialog.only(chromium, full_chromium, firefox),
    http_authentication_may_go_by_the_address.only(chromium, firefox),
    enter_submits_a_form_that_watches_its_keys_for_unsaved_changes.only(chromium),
    a_page_that_asks_before_it_is_left_is_answered.only(chromium, full_chromium, firefox),
    a_popup_is_reported_and_can_be_used_until_it_closes.only(chromium, full_chromium, firefox, webkit),
    tabs_are_opened_chosen_and_closed,
    an_isolated_tab_has_cookies_of_its_own.only(chromium, firefox),
    the_viewport_is_resized,
    media_features_are_emulated_until_they_are_reset.only(chromium),
    saving_the_storage_of_origins_that_were_left_shows_no_tab.only(chromium),
);

fn a_dialog_ends_the_action_and_can_be_answered(page: &Page) {
    page.open(
        "<button onclick=\"out.append(confirm('Delete it?'))\">Delete</button>\
            <button onclick=\"setTimeout(() => out.append(' ', prompt('Name?', 'x')))\">Ask</button>
            <button onclick=\"alert('One'); alert('Two'); out.append(' both')\">Twice</button>",
    );
    assert_has!(page.click("text=Delete"), "Clicked button \"Delete\".", "\"Delete it?\"", "browser_handle_dialog");
    assert_has!(page.fail("browser_snapshot", json!({})), "\"Delete it?\"");
    assert_has!(answer(page, false), "false");
    assert_has!(page.click("text=Ask"), "\"Name?\"");
    assert_has!(page.call("browser_handle_dialog", json!({ "accept": true, "promptText": "Ann" })), "false Ann");
    assert_has!(page.click("text=Twice"), "\"One\"");
    assert_has!(answer(page, true), "\"Two\"");
    assert_has!(answer(page, true), "both");
    assert_has!(page.fail("browser_handle_dialog", json!({ "accept": true })), "No dialog");
}

fn a_dialog_on_load_can_be_answered_or_left(page: &Page) {
    let path = site::page("<script>alert('Hello')</script><p>Behind</p>");
    assert_has!(page.go(&path), "\"Hello\"");
    assert_has!(answer(page, true), "Behind");
    assert_has!(page.go(&format!("{path}?again")), "\"Hello\"");
    assert_has!(page.go("/home"), "Dismissed", "Welcome");
}

fn http_authentication_is_a_dialog(page: &Page) {
    let sign_in = |password| {
        page.call("browser_handle_dialog", json!({ "accept": true, "username": "ann", "password": password }))
    };
    assert_has!(page.go("/basic"), "(authentication)", "Staff", site::url(""));
    assert_has!(page.fail("browser_handle_dialog", json!({ "accept": true })), "give username and password");
    assert_has!(answer(page, false), "Dismissed");

    page.open("<a href=/basic?by-link>Staff</a>");
    assert_has!(page.click("text=Staff"), "(authentication)");
    assert_has!(sign_in("a-wrong-one"), "having refused");
    assert_has!(sign_in(site::BASIC_PASSWORD), "Unlocked");
    assert_has!(page.value("fetch('/basic').then((response) => response.text())").to_string(), "Unlocked");
    assert_has!(page.go("/basic?again"), "Unlocked");
}

fn http_authentication_may_go_by_the_address(page: &Page) {
    let url = site::url("/basic").replace("//", &format!("//ann:{}@", site::BASIC_PASSWORD));
    assert_has!(page.call("browser_navigate", json!({ "url": url })), "Unlocked");
    assert_has!(page.value("fetch('/basic').then((response) => response.text())").to_string(), "Unlocked");
    assert_has!(page.go("/headers"), "authorization: Basic ••••••");
}

fn enter_submits_a_form_that_watches_its_keys_for_unsaved_changes(page: &Page) {
    for _ in 0..3 {
        page.open(
            "<form action=/home onkeyup='window.edited = true' onsubmit='window.edited = false'><input></form>
            <script>onbeforeunload = (event) => void (window.edited && event.preventDefault())</script>",
        );
        assert_has!(page.call("browser_type", json!({ "target": "input", "text": "1", "submit": true })), "Welcome");
    }
}

fn a_page_that_asks_before_it_is_left_is_answered(page: &Page) {
    page.open("<a href=/home>Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>");
    assert_has!(page.click("text=Leave"), "whether to leave");
    assert_lacks!(answer(page, false), "Welcome");
    assert_has!(page.go("/home"), "whether to leave");
    assert_has!(answer(page, true), "Welcome");
}

fn a_popup_is_reported_and_can_be_used_until_it_closes(page: &Page) {
    let popup = site::page("<button onclick=\"opener.out.append('approved'); window.close()\">Approve</button>");
    page.open(&format!("<button onclick=\"window.open('{popup}')\">Open</button><a target=_blank href=/home>Away</a>"));
    assert_has!(page.click("text=Open"), "Opened tab 1: ", popup);
    let shown = tabs(page, "select", Some(1));
    assert_has!(page.click(&ref_of(&shown, "button \"Approve\"")), "The tab closed", "approved");
    assert_has!(page.click("text=Away"), "Opened tab 1: ", "/home");
}

fn tabs_are_opened_chosen_and_closed(page: &Page) {
    page.sign_in("ann");
    assert_has!(
        page.call("browser_tabs", json!({ "action": "new", "url": site::url("/home?second") })),
        "?second) [current]",
        "Welcome ann"
    );
    assert_has!(tabs(page, "select", Some(0)), "/home) [current]");
    assert_has!(page.fail("browser_tabs", json!({ "action": "select", "index": 5 })), "0 to 1");
    assert_has!(tabs(page, "close", None), "- 0: Test (", "?second) [current]");
    assert_has!(tabs(page, "close", None), "- 0: about:blank [current]");
    assert_eq!(page.user(), "ann");
}

fn an_isolated_tab_has_cookies_of_its_own(page: &Page) {
    page.sign_in("ann");
    assert_has!(
        page.call("browser_tabs", json!({ "action": "new", "url": site::url("/home"), "isolatedContext": "guest" })),
        "Welcome stranger"
    );
}

fn the_viewport_is_resized(page: &Page) {
    page.open("<style>@media (min-width: 900px) { a { display: none } }</style><a href=/>Burger</a>");
    assert_eq!(page.value("[innerWidth, innerHeight]"), json!([1280, 720]));
    assert_has!(page.call("browser_resize", json!({ "width": "800", "height": 600 })), "link \"Burger\"");
    assert_eq!(page.value("[innerWidth, innerHeight]"), json!([800, 600]));
}

fn media_features_are_emulated_until_they_are_reset(page: &Page) {
    page.go("/home");
    let matches = || page.value("['(prefers-color-scheme: dark)', 'print'].map((query) => matchMedia(query).matches)");
    page.call("browser_emulate_media", json!({ "colorScheme": "dark" }));
    page.call("browser_emulate_media", json!({ "media": "print" }));
    assert_eq!(matches(), json!([true, true]));
    page.call("browser_emulate_media", json!({ "colorScheme": null }));
    assert_eq!(matches(), json!([false, true]));
}

fn saving_the_storage_of_origins_that_were_left_shows_no_tab(page: &Page) {
    for round in 0..6 {
        let address = [site::url, site::cross_site][round % 2]("/home");
        assert_lacks!(page.call("browser_navigate", json!({ "url": address })), "Opened tab");
        page.call("browser_session", json!({ "action": "save", "filename": "state.json" }));
        assert_eq!(tabs(page, "list", None).lines().count(), 2);
    }
}
