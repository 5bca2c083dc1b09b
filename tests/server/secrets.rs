//! Secrets that are bound to origins and owners, one-time codes, and HTTP authentication.

use crate::support::*;

const FIELD: &str = "<label>Word <input oninput=\"fetch('/api?typed=' + encodeURIComponent(value))\"></label>";

/// `WORD` and `CODE` are for the site as `127.0.0.1`.
fn with_secrets(word: &str) -> Troupe {
    let origin = site::url("");
    let file = format!(
        "\u{feff}[WORD]\r\nvalue = '{word}'\r\norigins = ['{origin}/']\r\n\r\n\
         [CODE]\r\ntotp = 'jbsw y3dp ehpk 3pxp'\r\norigins = '{origin}'\r\n\r\n\
         [ANNS]\r\nvalue = 'only-for-ann'\r\nOwners = ['ann']\r\n"
    );
    Troupe::new().file("secrets.TOML", file).flags(&["--secrets", "secrets.TOML"])
}

fn go_elsewhere(agent: &Client, html: &str) {
    agent.call("browser_navigate", json!({ "url": site::cross_site(&site::page(html)) }));
}

fn framed_field(agent: &Client) -> String {
    eventually("the frame has loaded", || agent.snapshot().contains("textbox \"Word\""));
    ref_of(&agent.snapshot(), "textbox \"Word\"")
}

fn a_bound_secret_is_judged_by_the_frame_of_its_field(engine: &str) {
    let word = format!("Bound-{engine}-77");
    let (agent, _server) = with_secrets(&word).flags(&["--browser", engine]).stdio();
    let refused = |target: &str| agent.fail("browser_type", json!({ "target": target, "text": "WORD" }));
    let frame = |address: String| format!("<iframe src='{address}'></iframe>");

    go_elsewhere(&agent, &format!("{FIELD}<script>origin = '{}'</script>", site::url("")));
    assert_has!(refused("input"), "only for", site::url(""), site::cross_site(""));
    agent.fail("browser_fill_form", json!({ "fields": [{ "target": "input", "value": "WORD" }] }));
    agent.open(&frame(site::cross_site(&site::page(FIELD))));
    assert_has!(refused(&framed_field(&agent)), "only for");
    assert_eq!(site::hits(&word), 0);

    go_elsewhere(&agent, &frame(site::url(&site::page(FIELD))));
    assert_lacks!(agent.type_in(&framed_field(&agent), "WORD"), word);
    eventually("the site has the word", || site::hits(&format!("{}/api?typed={word}", &site::url("")[7..])) == 1);
    assert_lacks!(agent.snapshot(), word);
}

#[test]
fn a_bound_secret_is_judged_by_its_frame_in_chromium() {
    a_bound_secret_is_judged_by_the_frame_of_its_field("chromium");
}

#[test]
fn a_bound_secret_is_judged_by_its_frame_in_firefox() {
    a_bound_secret_is_judged_by_the_frame_of_its_field("firefox");
}

#[test]
fn a_page_that_takes_the_focus_from_its_frame_gets_none_of_a_secret() {
    let (agent, _server) = with_secrets("Not-for-thieves-3").stdio();
    let inner = site::url(&site::page(FIELD));
    go_elsewhere(
        &agent,
        &format!(
            "<iframe src={inner}></iframe><textarea id=thief></textarea><script>setInterval(() => thief.focus())</script>"
        ),
    );
    let target = framed_field(&agent);
    agent.attempt("browser_type", json!({ "target": target, "text": "WORD", "slowly": true }));
    assert_eq!(agent.value("thief.value.length"), 0);
}

#[test]
fn the_next_page_gets_none_of_a_secret() {
    let (agent, _server) = with_secrets("Not-for-the-next-page-2").stdio();
    let next = site::cross_site(&site::page("<input id=next autofocus>"));
    agent.open(&format!("<input oninput=\"location = '{next}'\">"));
    agent.attempt(
        "browser_run_code",
        json!({ "code": "await page.locator('input').pressSequentially('WORD', { delay: 50 })" }),
    );
    assert_eq!(agent.value("next.value.length"), 0);
}

#[test]
fn a_prompt_gets_a_bound_secret_only_at_its_origin() {
    let (agent, _server) = with_secrets("For-prompts-5").stdio();
    let page = "<button onclick=\"out.textContent = prompt('Word?').length\">Ask</button>";
    let answer = json!({ "accept": true, "promptText": "WORD" });
    go_elsewhere(&agent, page);
    agent.click("button");
    assert_has!(agent.fail("browser_handle_dialog", answer.clone()), "only for");
    agent.open(page);
    agent.click("button");
    assert_has!(agent.call("browser_handle_dialog", answer), "13");
}

#[test]
fn a_seed_types_six_digits_that_no_reply_shows() {
    let (agent, _server) = with_secrets("Unused-word-1").stdio();
    let boxes = "<input maxlength=1 size=1 oninput='nextElementSibling.focus()'>".repeat(6);
    agent.open(&format!("<p>{boxes}<button>Go</button></p>"));
    let reply = agent.type_in("input >> nth=0", "CODE");
    let spaced = agent.value("[...document.querySelectorAll('input')].map((box) => box.value).join(' ')");
    let code = capture(&spaced.as_str().unwrap().replace(' ', ""), r"^(\d{6})$");
    assert_lacks!(reply, code);
    assert_eq!(agent.value(&format!("'{code}'")), "••••••");
}

#[test]
fn a_secret_with_owners_is_theirs_alone() {
    let troupe = with_secrets("Unused-word-2").file("tokens", "ann:ann-token\nbob:bob-token");
    let server = troupe.flags(&["--token-file", "tokens"]).http();
    let [ann, bob] = ["Bearer ann-token", "Bearer bob-token"].map(|token| {
        let greeting = post(&server.url("/mcp"), &hello("2025-11-25")).header("Authorization", token).send().unwrap();
        assert_eq!(greeting.text().unwrap().contains("ANNS"), token.contains("ann"));
        server.client_at(&server.url("/mcp"), &[("Authorization", token)])
    });
    bob.open(FIELD);
    assert_has!(bob.fail("browser_type", json!({ "target": "input", "text": "ANNS" })), "other owners");
    assert_eq!(site::hits("only-for-ann"), 0);
    ann.open(FIELD);
    ann.type_in("input", "ANNS");
    assert_eq!(site::hits("only-for-ann"), 1);
}

#[test]
fn http_authentication_takes_a_secret_only_at_its_origin() {
    let (agent, _server) = with_secrets(site::BASIC_PASSWORD).flags(&["--caps", "network"]).stdio();
    let answer = json!({ "accept": true, "username": "ann", "password": "WORD" });
    agent.call("browser_navigate", json!({ "url": site::cross_site("/basic") }));
    assert_has!(agent.fail("browser_handle_dialog", answer.clone()), "only for");
    agent.go("/basic");
    assert_has!(agent.call("browser_handle_dialog", answer), "Unlocked");
    assert_has!(agent.go("/headers"), "authorization: Basic ••••••");
}
