//! The library, in the example program and in this one.

use troupe::Error;

use crate::support::*;

#[test]
fn the_example_runs_and_leaves_nothing() {
    // `cargo test` builds the examples, unless it is told to build only some targets.
    let example = std::path::Path::new(BINARY).with_file_name("examples/embed");
    let home = Troupe::new();
    assert_has!(succeed(&mut home.around(example)), "heading \"Shop\"", "ConsoleError: Out of stock", "image/png of");
    assert_eq!(names_in(&home.path("tmp")), [""; 0]);
}

#[actix_web::test]
async fn sessions_are_apart_and_end_when_dropped() {
    assert!(matches!(troupe::Troupe::start(["--browser", "lynx"]).await, Err(Error::Settings(_))));
    let home = Troupe::new();
    let troupe = troupe::Troupe::start(["--caps", "pdf", "--data-dir", home.path("").to_str().unwrap()]).await.unwrap();
    assert!(troupe.tools().iter().any(|tool| tool.name == "browser_pdf_save" && tool.input_schema["type"] == "object"));
    let (first, second) = (troupe.open_session().await.unwrap(), troupe.open_session().await.unwrap());
    first.call("browser_evaluate", json!({ "function": "window.mark = 1" })).await.unwrap();
    assert!(second.call("browser_evaluate", json!({ "function": "mark" })).await.unwrap().is_error);
    assert!(matches!(first.call("nope", json!({})).await, Err(Error::UnknownTool(_))));
    let uri = blob_in(&first.call("browser_pdf_save", json!({})).await.unwrap().text);
    assert!(std::fs::read(first.blob_path(&uri).await.unwrap()).unwrap().starts_with(b"%PDF"));

    let mut events = first.subscribe().await.unwrap();
    drop(first);
    assert!(events.next().await.is_none());
    troupe.shut_down().await;
    assert!(matches!(second.call("browser_snapshot", json!({})).await, Err(Error::Unavailable(_))));
}
