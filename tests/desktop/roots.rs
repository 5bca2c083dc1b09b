//! A stdio client's roots as the workspace, and the paths of downloads.

use std::fs;
use std::path::Path;

use crate::support::*;

fn notify(client: &Client, method: &str) {
    client.send(json!({ "jsonrpc": "2.0", "method": format!("notifications/{method}") }));
}

fn client_with_roots(troupe: &Troupe) -> Client {
    let client = troupe.stdio().0;
    let mut greeting = hello("2025-11-25");
    greeting["params"]["capabilities"] = json!({ "roots": { "listChanged": true } });
    client.exchange(greeting);
    notify(&client, "initialized");
    client
}

fn name_roots(client: &Client, folders: &[&str]) {
    let request = client.receive(|message| message["method"] == "roots/list");
    let root =
        |name: &&str| json!({ "uri": url::Url::from_file_path(client.server.troupe.path(name)).unwrap().as_str() });
    let roots: Vec<_> = folders.iter().map(root).collect();
    client.send(json!({ "jsonrpc": "2.0", "id": request["id"], "result": { "roots": roots } }));
}

fn download(client: &Client) -> String {
    client.open("<a download=report.txt href='data:text/plain,figures'>Get</a>");
    capture(&client.click("text=Get"), r"bytes\): (.*) and blob:")
}

#[test]
fn files_lie_in_the_roots_and_follow_their_changes() {
    let troupe = Troupe::new().file("my project/a.txt", "a").file("other/b.txt", "b").file("private.txt", "c");
    let client = client_with_roots(&troupe);
    // A call that comes before the answer still writes to the right place.
    let early = client.start("browser_snapshot", json!({ "filename": "page.txt" }));
    name_roots(&client, &["my project", "absent", "other"]);
    assert!(!client.finish(early).failed && troupe.path("my project/page.txt").exists());

    client.open("<input type=file>");
    let upload =
        |name| client.attempt("browser_file_upload", json!({ "target": "input", "paths": [troupe.path(name)] }));
    assert!(!upload("other/b.txt").failed);
    assert_has!(upload("private.txt").text, "outside the workspace");

    notify(&client, "roots/list_changed");
    name_roots(&client, &["other"]);
    assert_has!(upload("my project/a.txt").text, "outside the workspace");
}

#[test]
fn the_working_folder_serves_if_the_roots_are_refused_or_ignored() {
    let troupe = Troupe::new();
    let client = client_with_roots(&troupe);
    let request = client.receive(|message| message["method"] == "roots/list");
    client.send(json!({ "jsonrpc": "2.0", "id": request["id"], "error": { "code": -32601, "message": "No" } }));
    client.call("browser_snapshot", json!({ "filename": "refused.txt" }));

    let client = client_with_roots(&troupe.flags(&["--ignore-roots"]));
    client.call("browser_snapshot", json!({ "filename": "ignored.txt" }));
    assert!(client.unread().iter().all(|message| message["method"] != "roots/list"));
    assert!(troupe.path("refused.txt").exists() && troupe.path("ignored.txt").exists());
}

#[test]
fn a_download_gets_a_path_apart_from_the_projects_files() {
    let troupe = Troupe::new();
    let client = troupe.stdio().0;
    let paths = [download(&client), download(&client)];
    assert!(Path::new(&paths[0]).ends_with(".troupe/files/report.txt") && paths[1].ends_with("2-report.txt"));
    assert_eq!(fs::read_to_string(&paths[1]).unwrap(), "figures");
    assert_eq!(fs::read_to_string(troupe.path(".troupe/.gitignore")).unwrap(), "*\n");
}

#[test]
fn a_download_has_its_blobs_path_if_the_workspace_cannot_take_it() {
    let client = Troupe::new().file(".troupe", "not a folder").stdio().0;
    assert_eq!(fs::read_to_string(download(&client)).unwrap(), "figures");
}
