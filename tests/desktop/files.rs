//! Profiles, their locks, and file names.

use std::fs;

use crate::support::*;

#[test]
fn a_profile_has_one_holder_and_outlives_it_even_if_it_is_named_like_a_device() {
    let troupe = Troupe::new().flags(&["--profile", "con"]);
    let (client, server) = troupe.stdio();
    client.sign_in("ann");
    client.sign_in("bob");
    let refusal = troupe.stdio().0.fail("browser_snapshot", json!({}));
    assert_has!(refusal, format!("is in use by process {}", server.id));
    server.stop(Signal::KILL);
    assert_eq!(troupe.stdio().0.user(), "bob");
}

#[test]
fn a_download_is_an_ordinary_file_whatever_the_page_names_it() {
    let troupe = Troupe::new().flags(&["--output-dir", "out"]);
    let client = troupe.stdio().0;
    for name in ["NUL.txt", "a.txt:stream", "dots.txt.."] {
        client.open(&format!("<a download='{name}' href='data:text/plain,kept'>Get</a>"));
        client.click("text=Get");
    }
    let names = names_in(&troupe.path("out"));
    assert_eq!(names.len(), 3, "{names:?}");
    for name in names {
        assert_eq!(fs::read_to_string(troupe.path("out").join(name)).unwrap(), "kept");
    }
}

#[test]
fn a_named_file_is_written_replaced_and_uploaded_by_its_plain_path() {
    let troupe = Troupe::new();
    let client = troupe.stdio().0;
    client.open("<input type=file>");
    for text in ["first", "second"] {
        let arguments = json!({ "function": format!("() => '{text}'"), "filename": "notes/a b.txt" });
        assert_lacks!(client.call("browser_evaluate", arguments), r"\\?\");
    }
    client.call("browser_file_upload", json!({ "target": "input", "paths": ["notes/a b.txt"] }));
    assert_has!(client.value("document.querySelector('input').files[0].text()").to_string(), "second");
    assert_has!(client.fail("browser_snapshot", json!({ "filename": "../outside.txt" })), "outside the workspace");
}

#[test]
fn a_pdf_is_read_in_a_child_process() {
    let client = Troupe::new().flags(&["--caps", "pdf"]).stdio().0;
    client.open("<h1>Invoice 713</h1>");
    let uri = blob_in(&client.call("browser_pdf_save", json!({})));
    assert_has!(client.call("browser_read", json!({ "uri": uri })), "Invoice 713");
}
