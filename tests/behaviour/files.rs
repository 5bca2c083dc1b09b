//! Files into pages and out of them.

use crate::support::*;

const SHOW: &str = "<script>show = async (files) => out.textContent = (await Promise.all([...files].map(async (f) => `${f.name} ${f.type} ${await f.text()}`))).join()</script>";

on_each_engine!(
    files_are_uploaded_by_content_or_from_the_workspace,
    names_need_not_be_ascii_and_a_download_leaves_no_tab.only(chromium, full_chromium, firefox),
    a_button_that_asks_for_a_file_is_given_one.only(chromium, firefox),
    files_and_data_are_dropped,
    a_download_is_reported_and_read_back_byte_for_byte.only(chromium, full_chromium, firefox, webkit),
);

fn files_are_uploaded_by_content_or_from_the_workspace(page: &Page) {
    page.server.troupe.file("docs/a.txt", "from disk");
    page.open(&format!("{SHOW}<input id=one type=file hidden onchange='show(files)'><label for=one>Attach</label>"));
    let inline = json!([{ "name": "note", "mimeType": "text/plain", "base64": "aW5saW5l" }]);
    assert_has!(
        page.call("browser_file_upload", json!({ "target": "#one", "files": inline })),
        "note.txt text/plain inline"
    );
    assert_has!(page.click("text=Attach"), "browser_file_upload");
    assert_has!(page.call("browser_file_upload", json!({ "paths": ["docs/a.txt"] })), "a.txt text/plain from disk");
    assert_has!(
        page.fail("browser_file_upload", json!({ "target": "#one", "paths": ["docs/a.txt"], "files": inline })),
        "takes one file"
    );
    assert_has!(page.fail("browser_file_upload", json!({ "paths": ["docs/b.txt"] })), "There is no file");
}

fn names_need_not_be_ascii_and_a_download_leaves_no_tab(page: &Page) {
    page.open(&format!(
        "{SHOW}<input id=one type=file onchange='show(files)'><a href=/report.bin target=_blank>Report</a>
            <a download=報告.txt href=data:,hi>Made</a>"
    ));
    let files = json!([{ "name": "résumé.txt", "base64": "aGk" }]);
    assert_has!(
        page.call("browser_file_upload", json!({ "target": "#one", "files": files })),
        "résumé.txt text/plain hi"
    );
    assert_has!(page.click("text=Made"), "Downloaded \"報告.txt\"");
    assert_has!(page.click("text=Report"), "Downloaded \"report.bin\"");
    assert_lacks!(page.call("browser_tabs", json!({ "action": "list" })), "about:blank");
}

fn a_button_that_asks_for_a_file_is_given_one(page: &Page) {
    page.open(&format!("{SHOW}<button onclick=\"Object.assign(document.createElement('input'), {{ type: 'file', onchange() {{ show(this.files) }} }}).click()\">Pick</button>"));
    assert_has!(
        page.call(
            "browser_file_upload",
            json!({ "target": "text=Pick", "files": [{ "name": "a.txt", "base64": "aGk" }] })
        ),
        "a.txt text/plain hi"
    );
}

fn files_and_data_are_dropped(page: &Page) {
    page.open(&format!(
        "{SHOW}<p id=zone ondragover='return false' ondrop=\"event.preventDefault(); \
            const {{ files }} = event.dataTransfer;
            files.length ? show(files) : out.append(' and ' + event.dataTransfer.getData('text/plain'))\">Zone</p>"
    ));
    assert_has!(
        page.call("browser_drop", json!({ "target": "#zone", "files": [{ "name": "a.txt", "base64": "aGk=" }] })),
        "a.txt text/plain hi"
    );
    assert_has!(
        page.call("browser_drop", json!({ "target": "#zone", "data": { "text/plain": "words" } })),
        "hi and words"
    );
}

fn a_download_is_reported_and_read_back_byte_for_byte(page: &Page) {
    page.open(
        "<a href=/report.bin>Report</a><a download=made.txt id=made>Made</a>\
            <input type=file id=file><script>made.href = URL.createObjectURL(new Blob(['by script']))</script>",
    );
    let uri = capture(&page.click("text=Report"), r#"Downloaded "report.bin" \(100000 bytes\): \S+ and (blob://\S+)"#);
    assert_eq!(page.resource(&uri), site::report());
    assert_eq!(page.resource(&capture(&page.click("text=Made"), r"(blob://\S+)")), b"by script");
    page.call("browser_file_upload", json!({ "target": "#file", "files": [{ "uri": uri }] }));
    assert_eq!(page.value("[file.files[0].name, file.files[0].size]"), json!(["report.bin", 100_000]));
    assert_has!(page.go("/report.bin"), "Downloaded \"report.bin\"");
}
