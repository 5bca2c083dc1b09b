//! Sessions and connections end when they have gone unused for their time to live.

use super::support::{assert_matches, *};
use crate::registry::{Caller, Connect, Transport};
use crate::session::Claim;

/// With this time to live, the registry looks for expired sessions every 15 s.
fn start_server() -> Server {
    Server::start(Config { session_ttl: Some(seconds(60)), ..Config::default() })
}

async fn connect(server: &Server, transport: Transport) {
    let connect = Connect { caller: Caller::default(), transport, stream: None };
    server.registry.send(connect).await.unwrap().unwrap().connection.keep();
}

#[actix::test]
async fn an_unused_session_expires_and_its_browser_closes() {
    let server = start_server();
    let ann = server.client("ann").await;
    ann.look().succeeds().await;

    pass(seconds(59)).await;
    assert_eq!(server.session_count().await, 1);

    pass(seconds(17)).await;
    assert_matches!(ann.look().refusal().await, Refusal::UnknownSession);
    assert_eq!(server.browsers.running(), 0);
}

#[actix::test]
async fn each_call_restarts_the_time_to_live() {
    let server = start_server();
    let ann = server.client("ann").await;

    for _ in 0..4 {
        pass(seconds(50)).await;
        ann.look().succeeds().await;
    }
}

#[actix::test]
async fn a_session_does_not_expire_during_a_call() {
    let server = start_server();
    let ann = server.client("ann").await;

    ann.wait(seconds(200)).succeeds().await;

    assert_eq!(server.session_count().await, 1);
}

#[actix::test]
async fn a_session_does_not_expire_while_a_person_has_control() {
    let server = start_server();
    let ann = server.client("ann").await;
    ann.look().succeeds().await;
    let _person = ann.console().await.take_over(Claim::Vacant).await.unwrap();

    pass(seconds(200)).await;

    assert_eq!(server.session_count().await, 1);
}

#[actix::test]
async fn an_unused_streamable_connection_expires_with_its_session() {
    let server = start_server();
    connect(&server, Transport::Streamable).await;
    assert_eq!(server.session_count().await, 1);

    pass(seconds(76)).await;

    assert_eq!(server.session_count().await, 0);
}

#[actix::test]
async fn a_connection_that_ends_with_its_stream_never_expires() {
    let server = start_server();
    connect(&server, Transport::Sse).await;

    pass(seconds(600)).await;

    assert_eq!(server.session_count().await, 1);
}
