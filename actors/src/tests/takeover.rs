//! A person takes a session's browser over, and hands it back.

use std::time::Duration;

use tokio::time::timeout;

use super::support::{assert_matches, *};
use crate::registry::{CloseFromConsole, ConsoleSession, Invite, ListForConsole, Viewer};
use crate::session::HandBackReason::{Disconnected, Finished, Left};
use crate::session::{Claim, Control};

/// Opens a session that has a browser.
async fn start_session(server: &Server) -> (Client, ConsoleSession) {
    let agent = server.client("ann").await;
    agent.visit(HOME).succeeds().await;
    let console = agent.console().await;
    (agent, console)
}

/// Returns the key in the guest's link.
async fn ask_for_person(server: &Server, agent: &Client, lifetime: Duration) -> String {
    let request = Some(("Please sign in".into(), lifetime));
    let invite = Invite { caller: agent.caller.clone(), session: Some(agent.session), request };
    let (_, key) = server.registry.send(invite).await.unwrap().unwrap();
    key.unwrap()
}

async fn open_link(server: &Server, key: &str) -> Option<ConsoleSession> {
    server.registry.send(ListForConsole(Viewer::Guest(key.into()), None)).await.unwrap().pop()
}

#[actix::test]
async fn calls_wait_until_the_person_hands_back() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;
    let person = console.take_over(Claim::Vacant).await.unwrap();

    let held = agent.visit(CART);
    pass(seconds(60)).await;
    assert_eq!(held.stage(), Stage::Held);
    assert_eq!(server.browsers.visited(), [HOME]);

    console.hand_back(person.key, Finished).await;
    held.succeeds().await;
}

#[actix::test]
async fn the_agent_is_told_of_a_hand_back_once() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;
    let person = console.take_over(Claim::Vacant).await.unwrap();
    console.hand_back(person.key, Finished).await;
    assert_eq!(console.view.control(), Control::HandedBack(Finished));

    assert_matches!(agent.look().succeeds().await.as_slice(), [Notice::HandedBack(Finished)]);
    assert_matches!(agent.look().succeeds().await.as_slice(), []);
    assert_eq!(console.view.control(), Control::Agent);
}

#[actix::test]
async fn a_new_request_for_a_person_does_not_hide_an_earlier_hand_back() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;
    let person = console.take_over(Claim::Vacant).await.unwrap();
    console.hand_back(person.key, Finished).await;

    ask_for_person(&server, &agent, seconds(600)).await;

    assert_matches!(agent.look().succeeds().await.as_slice(), [Notice::HandedBack(Finished)]);
    assert!(console.view.control().needs_person());
}

#[actix::test]
async fn taking_over_neither_waits_for_the_running_call_nor_stops_it() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;
    let running = agent.wait(seconds(60));
    settle().await;
    let start = Instant::now();

    let person = console.take_over(Claim::Vacant).await.unwrap();

    assert_eq!(start.elapsed(), Duration::ZERO);
    assert_eq!(console.view.control().person_key(), Some(person.key));
    running.succeeds().await;
}

#[actix::test]
async fn only_one_of_two_people_gets_control() {
    let server = Server::start(Config::default());
    let (_agent, console) = start_session(&server).await;

    let (first, second) = tokio::join!(console.take_over(Claim::Vacant), console.take_over(Claim::Vacant));

    assert_ne!(first.is_some(), second.is_some());
}

#[actix::test]
async fn a_call_gives_up_on_a_person_who_takes_too_long() {
    let server = Server::start(Config { timeout_person: seconds(20), ..Config::default() });
    let (agent, console) = start_session(&server).await;
    let _person = console.take_over(Claim::Vacant).await.unwrap();
    let start = Instant::now();

    assert_matches!(agent.look().refusal().await, Refusal::PersonInControl);

    assert_eq!(start.elapsed().as_secs(), 20);
}

#[actix::test]
async fn control_returns_ten_seconds_after_the_person_disconnects() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;
    let person = console.take_over(Claim::Vacant).await.unwrap();
    let start = Instant::now();

    drop(person);
    assert_matches!(agent.look().succeeds().await.as_slice(), [Notice::HandedBack(Disconnected)]);

    assert_eq!(start.elapsed().as_secs(), 10);
}

#[actix::test]
async fn a_person_who_reconnects_in_time_keeps_control() {
    let server = Server::start(Config::default());
    let (_agent, console) = start_session(&server).await;
    let person = console.take_over(Claim::Vacant).await.unwrap();
    let old_key = person.key;
    drop(person);
    pass(seconds(9)).await;

    let person = console.take_over(Claim::Resume(old_key)).await.unwrap();
    pass(seconds(60)).await;

    assert_eq!(console.view.control().person_key(), Some(person.key));
}

#[actix::test]
async fn a_key_that_has_been_replaced_can_neither_resume_nor_hand_back() {
    let server = Server::start(Config::default());
    let (_agent, console) = start_session(&server).await;
    let old = console.take_over(Claim::Vacant).await.unwrap();
    let new = console.take_over(Claim::Resume(old.key)).await.unwrap();

    assert!(console.take_over(Claim::Resume(old.key)).await.is_none());
    console.hand_back(old.key, Finished).await;

    assert_eq!(console.view.control().person_key(), Some(new.key));
}

#[actix::test]
async fn taking_over_a_parked_session_starts_its_browser_and_keeps_it_running() {
    let server = Server::start(Config { idle: Some(seconds(60)), ..Config::default() });
    let (_agent, console) = start_session(&server).await;
    pass(seconds(61)).await;
    assert_eq!(server.browsers.running(), 0);

    let _person = console.take_over(Claim::Vacant).await.unwrap();
    pass(seconds(120)).await;

    assert_eq!(server.browsers.running(), 1);
}

#[actix::test]
async fn a_session_that_has_asked_for_a_person_is_not_parked_until_the_request_expires() {
    let server = Server::start(Config { idle: Some(seconds(60)), ..Config::default() });
    let (agent, _console) = start_session(&server).await;
    ask_for_person(&server, &agent, seconds(100)).await;

    pass(seconds(99)).await;
    assert_eq!(server.browsers.running(), 1);

    pass(seconds(2)).await;
    assert_eq!(server.browsers.running(), 0);
}

#[actix::test]
async fn a_request_for_a_person_stays_open_until_the_hand_back() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;
    let is_over = async || timeout(seconds(1), console.view.wait_for_hand_back()).await.is_ok();

    ask_for_person(&server, &agent, seconds(600)).await;
    assert_eq!(console.view.control().reason(), Some("Please sign in"));
    assert!(!is_over().await);

    let person = console.take_over(Claim::Vacant).await.unwrap();
    assert_eq!(console.view.control().reason(), Some("Please sign in"));
    assert!(!is_over().await);

    console.hand_back(person.key, Finished).await;
    assert!(is_over().await);
}

#[actix::test]
async fn a_link_outlasts_its_time_only_while_its_own_guest_has_control() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;
    let key = ask_for_person(&server, &agent, seconds(60)).await;
    let guest = open_link(&server, &key).await.unwrap().take_over(Claim::Vacant).await.unwrap();
    pass(seconds(61)).await;
    assert!(open_link(&server, &key).await.is_some());

    let _admin = console.take_over(Claim::Override).await.unwrap();

    assert!(open_link(&server, &key).await.is_none());
    assert!(!console.hand_back(guest.key, Finished).await);
}

#[actix::test]
async fn a_guest_who_leaves_loses_the_link_after_the_grace_period() {
    let server = Server::start(Config::default());
    let (agent, _console) = start_session(&server).await;
    let key = ask_for_person(&server, &agent, seconds(600)).await;
    let console = open_link(&server, &key).await.unwrap();
    let guest = console.take_over(Claim::Vacant).await.unwrap();

    console.leave(guest.key);
    pass(seconds(9)).await;
    assert!(open_link(&server, &key).await.is_some());

    assert_matches!(agent.look().succeeds().await.as_slice(), [Notice::HandedBack(Left)]);
    assert!(open_link(&server, &key).await.is_none());
}

#[actix::test]
async fn a_close_gives_up_on_a_person_who_takes_too_long_and_leaves_them_the_browser() {
    let server = Server::start(Config { timeout_person: seconds(20), ..Config::default() });
    let (agent, console) = start_session(&server).await;
    let _person = console.take_over(Claim::Vacant).await.unwrap();

    assert_matches!(agent.close_browser().refusal().await, Refusal::PersonInControl);

    assert_eq!(server.browsers.running(), 1);
}

#[actix::test]
async fn a_call_for_a_session_that_was_closed_from_the_console_says_so() {
    let server = Server::start(Config::default());
    let (agent, console) = start_session(&server).await;

    server.registry.send(CloseFromConsole(console.id)).await.unwrap().unwrap();

    assert_matches!(agent.look().refusal().await, Refusal::ClosedFromConsole);
}
