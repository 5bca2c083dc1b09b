//! `file:` addresses open within the workspace, and lead nowhere else.

use crate::support::*;

const CANARY: &str = "canary-outside";
const LINKS: &str = "<a href=../outside/secret.txt>Plain</a> <a href=link/secret.txt>Linked</a>
    <a href=../outside/secret.txt target=_blank>Popup</a> <a href=../outside/secret.txt download>Download</a>";

fn project_with(page: &str) -> Troupe {
    let troupe = Troupe::new()
        .file("outside/secret.txt", CANARY)
        .file("outside/secret.js", format!("document.body.append('{CANARY}')"))
        .file("work/index.html", page);
    std::os::unix::fs::symlink(troupe.path("outside"), troupe.path("work/link")).unwrap();
    troupe.flags(&["--workspace", "work"])
}

fn address(troupe: &Troupe, path: &str) -> Value {
    json!({ "url": format!("file://{}", troupe.path(path).display()) })
}

#[test]
fn a_file_of_the_workspace_opens_with_its_scripts_and_styles() {
    let troupe = project_with(
        "<link rel=stylesheet href=css/a.css><body><a href='next page.html'>Next</a><script src=a.js></script>",
    )
    .file("work/css/a.css", "body { margin: 42px }")
    .file("work/a.js", "document.body.append('margin ' + getComputedStyle(document.body).margin);\nnull.total;")
    .file("work/next page.html", "<h1>Second</h1>");
    let client = troupe.stdio().0;
    assert_has!(
        client.call("browser_navigate", address(&troupe, "work/index.html")),
        "margin 42px",
        "a.js:2: null.total;"
    );
    assert_has!(client.click("a"), "Second");
    assert_has!(client.fail("browser_navigate", address(&troupe, "work/missing.html")), "FILE_NOT_FOUND");
}

#[test]
fn no_address_script_frame_or_redirect_leads_outside() {
    let troupe = project_with(
        "<body><script src=../outside/secret.js></script><script src=link/secret.js></script>
        <iframe src=../outside/secret.txt></iframe><object data=link/secret.txt></object>",
    )
    .file("work/redirect.html", "<script>location = '../outside/secret.txt'</script>");
    let client = troupe.stdio().0;
    for path in ["outside/secret.txt", "work/link/secret.txt", "work/../outside/", "work/..%2Foutside%2Fsecret.txt"] {
        assert_has!(client.fail("browser_navigate", address(&troupe, path)), "outside the workspace");
    }
    let too_long = format!("work{}link/secret.txt", "/".repeat(4200));
    assert_has!(client.fail("browser_navigate", address(&troupe, &too_long)), "outside the workspace");
    let opened = client.call("browser_navigate", address(&troupe, "work/index.html"));
    assert_has!(opened, "secret.js it is outside the workspace");
    assert_lacks!(opened + &client.snapshot(), CANARY);

    let redirected = client.attempt("browser_navigate", address(&troupe, "work/redirect.html")).text;
    assert_lacks!(redirected + &client.attempt("browser_snapshot", json!({})).text, CANARY);
}

#[test]
fn a_forged_stack_quotes_no_file_and_fetches_no_address() {
    let troupe = project_with("<body>").file("work/.env", CANARY);
    let client = troupe.stdio().0;
    client.call("browser_navigate", address(&troupe, "work/index.html"));
    for place in [format!("file://{}", troupe.path("work/.env").display()), site::url("/home?forged-stack")] {
        client.value(&format!("console.error('No\\n    at f ({place}:1:1)')"));
    }
    assert_lacks!(client.call("browser_console_messages", json!({})), CANARY);
    assert_eq!(site::hits("forged-stack"), 0);
}

/// The full browser loads a tab that a middle click opens before that tab can be set up.
#[test]
fn no_kind_of_click_on_a_link_leads_outside() {
    let troupe = project_with(LINKS);
    let client = troupe.flags(&["--executable-path", "chromium"]).stdio().0;
    let click = |arguments: Value| {
        client.call("browser_navigate", address(&troupe, "work/index.html"));
        client.attempt("browser_click", arguments).text
    };
    for link in ["Plain", "Linked", "Download"] {
        assert_has!(click(json!({ "target": format!("text={link}") })), "outside the workspace");
    }

    let mut said = click(json!({ "target": "text=Plain", "modifiers": ["Alt"] }));
    eventually("the download has ended", || {
        said += &client.snapshot();
        said.contains("secret.txt\"")
    });
    assert_has!(said, "The download of \"secret.txt\" failed");

    for arguments in [json!({ "target": "text=Popup" }), json!({ "target": "text=Plain", "button": "middle" })] {
        click(arguments);
        eventually("the new tab is at its address", || {
            client.call("browser_tabs", json!({ "action": "list" })).contains("secret.txt")
        });
        let selected = client.attempt("browser_tabs", json!({ "action": "select", "index": 1 })).text;
        assert_lacks!(selected + &client.attempt("browser_snapshot", json!({})).text, CANARY);
        client.call("browser_tabs", json!({ "action": "close", "index": 1 }));
    }
}

#[test]
fn files_stay_closed_in_the_home_or_root_folder_and_over_http() {
    let troupe = Troupe::new().file("work/index.html", "<h1>Draft</h1>");
    let page = address(&troupe, "work/index.html");
    for workspace in [troupe.path(""), "/".into()] {
        let client = troupe.flags(&["--workspace", workspace.to_str().unwrap()]).stdio().0;
        assert_has!(client.fail("browser_navigate", page.clone()), "the root or the home folder");
    }
    let server = troupe.flags(&["--workspace", "work"]).http();
    assert_has!(server.client().fail("browser_navigate", page), "over stdio");
}
