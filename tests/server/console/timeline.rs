//! The calls and downloads beside a session's picture.

use super::{HAND_BACK, Person, ROWS, in_control_of, page_of};
use crate::support::*;

/// Waits until this many calls are listed, and returns the arguments and the reply of each, the oldest first.
fn listed_calls(person: &mut Person, count: usize) -> Vec<[String; 2]> {
    let listed = person.does(&format!(
        "page.locator('.timeline li').nth({}).waitFor() ; page.locator('.timeline li').evaluateAll((calls) => \
            calls.reverse().map((call) => [...call.querySelectorAll('pre')].map((text) => text.textContent)))",
        count - 1
    ));
    serde_json::from_str(&listed).unwrap()
}

#[test]
fn every_call_is_listed_with_its_arguments_and_the_reply_that_the_agent_got() {
    let server = Troupe::new().flags(&["--caps", "handoff", "--timeout-person", "100"]).http();
    let agent = server.client();
    let mut expected = vec![
        ("/orders?rows=2000", agent.go("/orders?rows=2000")),
        ("{}", agent.snapshot()),
        (r#""button":"x""#, agent.fail("browser_click", json!({ "target": "a", "button": "x" }))),
        (r#""text":"••••••""#, agent.fail("browser_type", json!({ "target": "e999999", "text": "hunter-22" }))),
        (r#""reason":"Help""#, agent.call("browser_handoff", json!({ "reason": "Help" }))),
    ];
    assert!(expected[1].1.len() > 10_000);
    let mut person = in_control_of(&agent);
    expected.push((r#""target":"h1""#, agent.fail("browser_hover", json!({ "target": "h1" }))));
    agent.request("tools/call", json!({ "name": "browser_levitate", "arguments": {} }));

    let listed = listed_calls(&mut person, expected.len() + 1);

    for ([arguments, reply], (words, told)) in listed.iter().zip(&expected) {
        assert_has!(arguments, *words);
        assert_eq!(reply, told);
    }
    assert_has!(listed[5][1], "A person has control");
    assert_has!(listed[6][1], "browser_levitate");
}

#[test]
fn a_password_is_masked_whether_it_is_typed_whole_or_key_by_key() {
    let server = Troupe::new().http();
    let agent = server.client();
    agent.open("<form action=/home><input type=password name=word><input type=password name=again></form>");
    agent.type_in("[name=again]", "hunter-22");
    let mut told = String::new();
    for key in ["q", "7", "z", "x", "9"] {
        told += &agent.call("browser_press_key", json!({ "key": key, "target": "[name=word]" }));
    }
    told += &agent.call("browser_evaluate", json!({ "function": "document.forms[0].submit()" }));
    assert_has!(told, "Pressed a key of the password", "word=••••••&again=••••••");
    assert_lacks!(told, "Pressed q", "q7z");

    let listed = listed_calls(&mut Person::at(&page_of(&agent)), 8);

    assert_has!(listed[1][0], r#""text":"••••••""#);
    for [arguments, _] in &listed[2..7] {
        assert_has!(arguments, r#""key":"•""#);
    }
}

#[test]
fn a_download_by_a_person_is_listed_at_once_and_only_once() {
    let server = Troupe::new().http();
    let agent = server.client();
    agent.open(&format!("{ROWS}<a href=/report.bin>Get</a>"));
    let mut person = in_control_of(&agent);

    let save = "Promise.all([page.waitForEvent('download'), press('report.bin')])";
    let saved = person.does(&format!("point(150, 50) ; {save}.then(([file]) => file.suggestedFilename())"));
    assert_eq!(saved, "\"report.bin\"");

    person.does(HAND_BACK);
    assert_has!(agent.snapshot(), "report.bin");
    assert_eq!(person.does("see('browser_snapshot') ; page.getByRole('button', { name: 'report.bin' }).count()"), "1");
}

#[test]
fn a_download_that_has_expired_says_so() {
    let server = Troupe::new().flags(&["--blob-ttl-hours", "0.0003"]).http();
    let agent = server.client();
    agent.open("<a href=/report.bin>Get</a>");
    agent.click("a");

    let mut person = Person::at(&page_of(&agent));

    assert_eq!(person.does("see('Expired') ; page.getByRole('button', { name: 'report.bin' }).isDisabled()"), "true");
}
