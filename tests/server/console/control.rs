//! Who has control: how it begins and ends, and what becomes of the agent's calls meanwhile.

use super::{HAND_BACK, Person, ROWS, TAKE_OVER, in_control_of, invite, page_of};
use crate::support::*;

fn with_handoffs() -> Troupe {
    Troupe::new().flags(&["--caps", "handoff", "--timeout-person", "80000"])
}

fn await_hold(agent: &Client, call: u64) {
    while !agent.progress(call).contains("person") {}
}

#[test]
fn an_expired_link_stays_dead_when_the_owner_takes_over() {
    let server = with_handoffs().flags(&["--handoff-ttl", "1"]).http();
    let agent = server.client();
    let mut person = Person::at(&invite(&agent));
    person.does("see('no longer works')");

    person.opens_in_new_tab(&page_of(&agent));
    person.does(TAKE_OVER);

    person.does("turnTo(0) ; page.reload() ; see('no longer works')");
}

#[test]
fn a_guest_resumes_after_a_reload_and_loses_the_link_by_closing_the_tab() {
    let server = with_handoffs().http();
    let agent = server.client();
    agent.open(&format!("{ROWS}<input oninput='document.title = `Has ${{value}}`'>"));
    let link = invite(&agent);
    let mut guest = Person::at(&link);
    guest.does(TAKE_OVER);

    guest.does("page.reload() ; see('You have control') ; point(150, 50) ; page.keyboard.type('ann') ; see('Has ann')");
    assert_has!(agent.call("browser_handoff", json!({ "wait": true, "time": 0.01 })), "Nobody has handed");

    guest.does("newTab() ; context.pages()[0].close({ runBeforeUnload: true })");
    let told = agent.call("browser_handoff", json!({ "wait": true, "time": 80 }));
    assert_has!(told, "left without handing it back", ": ann");
    guest.does(&format!("page.goto({}) ; see('no longer works')", json!(link)));
}

#[test]
fn a_double_click_takes_over_or_hands_back_once() {
    let server = with_handoffs().http();
    let agent = server.client();
    agent.open("<input autofocus oninput='document.title = `Has ${value}`'>");
    let mut person = Person::at(&page_of(&agent));

    // If the focus were left on the button, the space would press it.
    person.does("pressTwice('Take over', 'You have control') ; page.keyboard.type('a b') ; see('Has a b')");
    person.does("pressTwice('Hand back', 'Idle')");

    assert_has!(agent.snapshot(), "has handed it back");
    person.does("see('browser_snapshot')");
    assert_eq!(server.log().matches("Session taken over").count(), 1);
}

#[test]
fn a_click_does_not_fall_on_the_record_that_a_person_has_moved_to() {
    let server = with_handoffs().http();
    let agent = server.client();
    let record = |name: &str| {
        site::page(&format!(
            "<script>document.title = '{name}'</script><button onclick=\"fetch('/api?deleted-{name}')\">Delete</button>"
        ))
    };
    agent.go(&record("Invoice"));
    agent.call("browser_tabs", json!({ "action": "new", "url": site::url(&record("Draft")) }));
    let mut person = in_control_of(&agent);
    let turn_to = |name| format!("press('{name}') ; page.locator('[aria-current=true]:text(\"{name}\")').waitFor()");

    let click = agent.start("browser_click", json!({ "target": "text=Delete" }));
    await_hold(&agent, click);
    person.does(&format!("{} ; {HAND_BACK}", turn_to("Invoice")));
    let refused = agent.finish(click);
    assert!(refused.failed);
    assert_has!(refused.text, "has changed the page", "Invoice");

    // The same holds for a click that is sent only after the hand-back.
    person.does(&format!("{TAKE_OVER} ; {} ; {HAND_BACK}", turn_to("Draft")));
    assert_has!(agent.fail("browser_click", json!({ "target": "text=Delete" })), "has changed the page", "Draft");
    assert_eq!(site::hits("?deleted-Draft"), 0);

    // A person who only looks changes nothing.
    person.does(TAKE_OVER);
    let click = agent.start("browser_click", json!({ "target": "text=Delete" }));
    await_hold(&agent, click);
    person.does(HAND_BACK);
    assert!(!agent.finish(click).failed);
    eventually("the draft is deleted", || site::hits("?deleted-Draft") == 1);
    assert_eq!(site::hits("?deleted-Invoice"), 0);
}

#[test]
fn a_bulk_call_pauses_and_a_close_waits_for_the_person() {
    let server = with_handoffs().flags(&["--timeout-action", "80000"]).http();
    let agent = server.client();
    agent.open(&format!(
        "{ROWS}<button onclick=\"out.textContent = 'Ready'\">Prepare</button>\
         <button id=send onclick=\"fetch('/api?sent-by-bulk')\">Send</button>\
         <input oninput='document.title = `Has ${{value}}`'>"
    ));
    let steps = json!([
        { "tool": "browser_evaluate", "args": { "function": "fetch('/api?bulk-began').then(() => 1)" } },
        { "tool": "browser_wait_for", "args": { "text": "Ready" } },
        { "tool": "browser_click", "args": { "target": "#send" } },
    ]);
    let bulk = agent.start("browser_execute_bulk", json!({ "commands": steps }));
    eventually("it is running", || site::hits("?bulk-began") == 1);
    let mut person = in_control_of(&agent);

    person.does("point(150, 50) ; point(150, 250) ; page.keyboard.type('ann')");
    person.does(HAND_BACK);
    assert_has!(agent.finish(bulk).text, "has changed the page");
    assert_eq!(site::hits("?sent-by-bulk"), 0);

    person.does(TAKE_OVER);
    let close = agent.start("browser_close", json!({}));
    await_hold(&agent, close);
    person.does("page.keyboard.type('a') ; see('Has anna') ; press('Hand back') ; see('No browser')");
    assert!(!agent.finish(close).failed);
}

#[test]
fn a_crash_during_a_take_over_is_said_and_recovered() {
    let server = with_handoffs().http();
    let agent = server.client();
    agent.open(&format!(
        "{ROWS}<input oninput='document.title = `Has ${{value}}`'>\
         <script>document.title = 'Empty'; fetch('/api?loaded-for-crash')</script>"
    ));
    let mut person = in_control_of(&agent);
    let picture = "page.locator('.frame img').getAttribute('src')";
    person.does("point(150, 50) ; page.keyboard.type('a') ; see('Has a')");

    for (victims, words) in [("--type=renderer", "The page crashed"), ("--remote-debugging-pipe", "browser crashed")] {
        for process in server.running(|line| line.contains(victims)) {
            signal(process, Signal::KILL);
        }
        let before = person.does(&format!("see('{words}') ; see('Empty') ; press('Dismiss') ; {picture}"));
        person.does("point(150, 50) ; page.keyboard.type('b') ; see('Has b')");
        eventually("the picture is live", || person.does(picture) != before);
    }

    person.does(HAND_BACK);
    assert_has!(agent.snapshot(), "crashed", "has handed it back", ": b");
}

#[test]
fn an_admin_takes_control_from_a_guest_who_has_walked_away() {
    let flags = ["--token-file", "tokens", "--admin", "root"];
    let server = with_handoffs().file("tokens", "ann:a\nroot:r").flags(&flags).http();
    let agent = server.client_at(&server.url("/mcp"), &[("Authorization", "Bearer a")]);
    let mut person = Person::at(&invite(&agent));
    person.does(TAKE_OVER);

    let path = format!("/ui/api/session?sessionId={}&control=&override=true", agent.id());
    let as_owner = http().get(server.url(&path)).header("X-Console-Key", "").bearer_auth("a");
    assert_eq!(as_owner.send().unwrap().status(), 409);

    person.opens_in_new_tab(&server.url(&format!("/ui/#session={}", agent.id())));
    person.does("page.getByLabel('Token').fill('r') ; press('Sign in') ; see('Signed in as root (admin)')");
    person.does("press('Take control from them') ; see('You have control') ; turnTo(0) ; see('no longer works')");
    person.does(&format!("turnTo(1) ; {HAND_BACK}"));
    assert_has!(agent.snapshot(), "has handed it back");
}
