//! The overview's cards, and who is signed in.

use super::{Person, link_of};
use crate::support::*;

#[test]
fn a_card_opens_in_a_new_tab_until_the_viewer_signs_out() {
    let server = Troupe::new().http();
    server.client().go("/home");
    let mut person = Person::at(&link_of(&server));

    person.does("newTab(() => page.locator('.card a').click({ button: 'middle' })) ; see('browser_navigate')");

    person.does("see('Signed in with') ; press('Sign out') ; see('This console is locked')");
    person.does("turnTo(0) ; see('This console is locked') ; page.reload() ; see('This console is locked')");
}

#[test]
fn the_page_names_who_is_signed_in_with_a_token() {
    let server = Troupe::new().file("tokens", "ann:a\nbob:b").flags(&["--token-file", "tokens"]).http();
    let mut person = Person::at(&link_of(&server));

    person.does("page.getByLabel('Token').fill('a') ; press('Sign in') ; see('Signed in as ann') ; press('Sign out')");
    person.does("page.getByLabel('Token').fill('b') ; press('Sign in') ; see('Signed in as bob')");
}

#[test]
fn closing_takes_two_presses_and_the_agent_is_told() {
    let server = Troupe::new().http();
    let agent = server.client();
    agent.go("/home");
    let mut person = Person::at(&link_of(&server));

    person.does("pressTwice('Close', 'Really close?') ; see('Really close?')");
    assert_has!(agent.snapshot(), "Welcome");

    person.does("press('Really close?') ; see('No browser')");
    assert_has!(agent.snapshot(), "A person at the console closed");
    assert_lacks!(agent.snapshot(), "console");
}

#[test]
fn a_parked_card_and_a_blocked_card_say_what_they_are() {
    let server = Troupe::new().flags(&["--max-browsers", "1", "--idle-timeout-busy", "1"]).http();
    let [parked, blocked] = [server.client(), server.client()];
    parked.open("<script>document.title = 'Orders'</script>");
    blocked.open("<button onclick=\"confirm('Delete <b>all</b>?')\">Delete</button>");
    blocked.click("button");
    let mut person = Person::at(&link_of(&server));

    let card = |words| format!("page.locator('.card', {{ hasText: '{words}' }}).innerText()");
    assert_has!(person.does(&card("Orders")), "Parked, with its state kept", "/page/");
    assert_has!(person.does(&card("Dialog open")), "Waiting on a dialog: Delete <b>all</b>?");
}
