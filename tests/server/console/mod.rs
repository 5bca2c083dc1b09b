//! The console, used by a person (Playwright, in `clients/person.js`) and asked by strangers.

mod control;
mod input;
mod overview;
mod person;
mod timeline;

pub use self::person::Person;
use crate::support::*;

/// Stacks a page's controls, so that the middle of the first is at (150, 50), of the second at (150, 150), and so on.
const ROWS: &str = "<style>body { margin: 0 } a, button, input, select, textarea { display: block; height: 100px; \
    width: 300px; margin: 0; box-sizing: border-box }</style>";
const TAKE_OVER: &str = "press('Take over') ; see('You have control')";
const HAND_BACK: &str = "press('Hand back') ; page.getByRole('button', { name: 'Take over' }).waitFor()";

fn page_of(agent: &Client) -> String {
    format!("{}&session={}", link_of(&agent.server), agent.id())
}

/// An operator who has taken the agent's browser over.
fn in_control_of(agent: &Client) -> Person {
    let mut person = Person::at(&page_of(agent));
    person.does(TAKE_OVER);
    person
}

fn invite(agent: &Client) -> String {
    capture(&agent.call("browser_handoff", json!({ "reason": "Help" })), r"(http\S+)")
}

fn link_of(server: &Server) -> String {
    capture(&server.log(), r"Console: (\S+)")
}

const SIGN_IN: &str = "<style>input, button { display: block; height: 100px; width: 300px; \
    box-sizing: border-box } body { margin: 0; height: 3000px }</style>
    <form method=post action=/home onsubmit='return confirm(`Really?`)'><input name=user>\
    <input type=password name=password oninput='console.error(value)'><button>Sign in</button></form>";

pub fn a_person_signs_in(agent: &Client, reach: impl Fn(String) -> String) {
    agent.open(SIGN_IN);
    assert_has!(agent.fail("browser_handoff", json!({ "wait": true })), "No request for a person is open");
    let link =
        reach(capture(&agent.call("browser_handoff", json!({ "reason": "Please <b>sign in</b>" })), r"(http\S+)"));
    assert_has!(agent.call("browser_handoff", json!({ "reason": "Again", "time": 0.01 })), "Nobody has handed");
    let waiting = agent.start("browser_handoff", json!({ "wait": true, "time": 80 }));

    let mut person = Person::at(&link);
    person.does(
        "see('Please <b>sign in</b>') ; press('Take over') ; see('You have control') ; point(100, 50) ; \
            page.keyboard.type('annx')",
    );
    person.does(
        "page.keyboard.press('Backspace') ; page.keyboard.press('Tab') ; paste('sésame-9') ; point(100, 250) ; \
            see('Really?') ; press('OK') ; see('/home')",
    );
    person.does("press('Hand back') ; see('Handed back') ; page.reload() ; see('no longer works')");
    assert_has!(agent.finish(waiting).text, "has handed it back", "Welcome ann");
    assert_eq!(agent.user(), "ann");
    let kept = agent.call("browser_network_requests", json!({ "all": true }))
        + &agent.call("browser_console_messages", json!({ "all": true }));
    assert_lacks!(kept + &agent.server.log() + &json!(agent.unread()).to_string(), "POST /home", "sésame");
}

#[test]
fn an_agent_asks_for_a_person_who_signs_in_through_nginx_under_a_prefix() {
    let server = Troupe::new().flags(&["--caps", "handoff"]).variable("TROUPE_TOKEN", "secret").http();
    let location = format!(
        "location /b/ {{ proxy_pass {}; proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Prefix /b; }}",
        server.url("/")
    );
    let nginx = Nginx::serving(&server.troupe, false, &location);
    let base = format!("http://localhost:{}/b/", nginx.port);
    a_person_signs_in(&server.client_at(&format!("{base}mcp"), &[("Authorization", "Bearer secret")]), |link| {
        assert!(link.starts_with(&base), "{link}");
        link
    });
}

#[test]
fn a_handoff_works_over_stdio_and_on_an_engine_with_no_screencast() {
    a_person_signs_in(&Troupe::new().flags(&["--caps", "handoff", "--browser", "firefox"]).stdio().0, |link| link);
}

fn a_person_gives_a_second_factor(engine: &str) {
    let server = Troupe::new().flags(&["--browser", engine]).http();
    let agent = server.client();
    agent.open(
        "<style>body { margin: 0 } input, select, button { display: block; height: 100px; width: 300px; \
            box-sizing: border-box }</style>
        <select onchange='out.append(value)'><option>App<option>SMS</select>
        <input maxlength=1 onpaste='event.preventDefault(); out.append(` `, event.clipboardData.getData(`text`))'>
        <button onclick='out.append(` `, event.shiftKey, ` `, prompt(`Code?`))'>Go</button>
        <input type=date onchange='out.append(` `, value)'>",
    );
    let mut person = Person::at(&format!("{}&session={}", link_of(&server), agent.id()));
    person.does(
        "press('Take over') ; see('You have control') ; point(100, 50) ; point(100, 134) ; point(100, 150) ; \
            paste('123456')",
    );
    person.does("point(100, 350) ; page.getByLabel('Choose a date').fill('2031-04-05') ; press('OK')");
    person.does(
        "page.keyboard.down('Shift') ; point(100, 250) ; page.keyboard.up('Shift') ; see('Code?') ; \
            page.keyboard.type('42') ; page.keyboard.press('Enter')",
    );
    person.does("page.getByRole('alertdialog').waitFor({ state: 'hidden' }) ; press('Hand back')");
    assert_has!(agent.snapshot(), "SMS 123456 2031-04-05 true 42");
}

#[test]
fn a_person_chooses_pastes_and_answers_in_chromium() {
    a_person_gives_a_second_factor("chromium");
}

#[test]
fn a_person_chooses_pastes_and_answers_in_webkit() {
    a_person_gives_a_second_factor("webkit");
}

#[test]
fn control_outlasts_a_short_break_in_the_connection() {
    let server = Troupe::new().flags(&["--caps", "handoff"]).http();
    let agent = server.client();
    agent.open(SIGN_IN);
    let mut person = Person::at(&capture(&agent.call("browser_handoff", json!({ "reason": "Sign in" })), r"(http\S+)"));
    person.does(
        "press('Take over') ; see('You have control') ; page.evaluate(() => stop()) ; see('Disconnected') ; \
            see('Live')",
    );
    person.does("point(100, 50) ; page.keyboard.type('ann')");
    assert_has!(agent.call("browser_handoff", json!({ "wait": true, "time": 0.01 })), "Nobody has handed");
    person.does("press('Hand back') ; see('Handed back')");
    assert_has!(agent.call("browser_handoff", json!({ "wait": true })), "has handed it back", ": ann");
}

#[test]
fn an_operator_watches_takes_over_and_closes() {
    let server = Troupe::new().flags(&["--timeout-person", "1500"]).http();
    let mut operator = Person::at(&server.url("/ui"));
    operator.does(&format!(
        "see('This console is locked') ; page.goto({}) ; see('No sessions yet') ; see({})",
        json!(link_of(&server)),
        json!(server.url("/mcp"))
    ));
    let agent = server.client();
    agent.open(&format!(
        "{SIGN_IN}<a href=/report.bin>Get</a><script>console.error('<i>broken</i>'); \
            onscroll = () => (out.textContent = 'Scrolled')</script>"
    ));
    agent.type_in("[type=password]", "hunter-22");
    agent.click("a");
    agent.value("[document.title = '<img src=x onerror=window.hit=1>', scrollTo(0, 0)]");
    operator.does(
        "page.locator('.thumbnail img').waitFor() ; see(/chromium · .* MB/) ; \
            page.getByRole('link', { name: '<img src=x' }).press('Enter')",
    );
    let shown = operator.does(
        "see('browser_evaluate') ; see('report.bin') ; page.locator('.frame img').waitFor() ; \
            page.locator('body').textContent()",
    );
    assert_has!(shown, "tests", "<i>broken</i>", "Typed into textbox");
    assert_lacks!(shown, "hunter-22");
    assert_eq!(operator.does("Promise.all([page.waitForEvent('download'), press('report.bin')]).then(([file]) => file.suggestedFilename())"), "\"report.bin\"");

    agent.value("out.textContent = ''");
    let picture =
        operator.does("press('Take over') ; see('You have control') ; page.locator('.frame img').getAttribute('src')");
    assert_has!(agent.fail("browser_snapshot", json!({})), "A person has control");
    operator.does(&format!(
        "point(600, 300) ; page.mouse.wheel(0, 150) ; \
            page.waitForFunction((old) => document.querySelector('.frame img').src !== old, {picture})"
    ));
    operator
        .does("page.keyboard.press('Shift+Escape') ; page.locator('button:focus', { hasText: 'Hand back' }).waitFor()");
    eventually("the page has scrolled", || {
        operator.does("page.mouse.wheel(0, 50) ; page.locator('.frame img').getAttribute('src')") != picture
    });
    operator.does("page.getByRole('link', { name: 'Sessions' }).click() ; see('Idle')");
    assert_has!(
        agent.call("browser_evaluate", json!({ "function": "scrollY > 0" })),
        "left without handing it back",
        "true",
        "Scrolled"
    );

    operator.does("press('Close') ; press('Really close?') ; see('No browser')");
    assert_eq!(operator.does("page.evaluate(() => window.hit ?? 0)"), "0");
    server.stop(Signal::TERM);
    operator.does("see('Disconnected')");
}

#[test]
fn a_viewer_sees_their_own_sessions_and_a_guest_only_one() {
    let flags = ["--token-file", "tokens", "--admin", "root", "--caps", "handoff", "--idle-timeout", "300"];
    let server = Troupe::new().file("tokens", "ann:a\nbob:b\nroot:r").flags(&flags).http();
    let [ann, bob] =
        ["Bearer a", "Bearer b"].map(|token| server.client_at(&server.url("/mcp"), &[("Authorization", token)]));
    let guest = capture(&ann.call("browser_handoff", json!({ "reason": "Help" })), r"guest=(\w+)");
    bob.sign_in("bob");
    let ask = |method: &str, path: &str, (name, value): (&str, &str)| {
        http()
            .request(method.parse().unwrap(), server.url(&format!("/ui/api/{path}")))
            .header("X-Console-Key", "")
            .header(name, value)
            .body("{}")
            .send()
            .unwrap()
    };
    let first = |path: &str, header| events(ask("GET", path, header)).next().unwrap();
    let (as_bob, as_guest) = (("Authorization", "Bearer b"), ("X-Console-Guest", guest.as_str()));
    assert_has!(first("overview", ("Authorization", "Bearer r")), ann.id(), bob.id());
    assert_lacks!(first("overview", as_bob), ann.id());
    assert_lacks!(first("session", as_guest), ann.id(), "browser_handoff");
    for (method, path, header, status) in [
        ("GET", "overview".into(), ("Authorization", "Bearer x"), 401),
        ("GET", "overview".into(), as_guest, 403),
        ("POST", "close".into(), as_guest, 403),
        ("GET", "session".into(), ("X-Console-Guest", "guess"), 404),
        ("GET", format!("session?sessionId={}", bob.id()), as_guest, 404),
        ("GET", format!("thumbnail?sessionId={}", ann.id()), as_bob, 404),
        ("GET", format!("session?control&sessionId={}", ann.id()), as_bob, 404),
        ("POST", format!("close?sessionId={}", ann.id()), as_bob, 404),
        ("GET", "overview".into(), ("Sec-Fetch-Site", "same-site"), 403),
    ] {
        assert_eq!(ask(method, &path, header).status(), status, "{path}");
    }
    assert_eq!(
        http()
            .post(server.url(&format!("/ui/api/close?sessionId={}", bob.id())))
            .header(as_bob.0, as_bob.1)
            .send()
            .unwrap()
            .status(),
        403
    );
    let page = http().get(server.url("/ui/")).send().unwrap();
    assert_has!(
        page.headers()["content-security-policy"].to_str().unwrap(),
        "default-src 'none'",
        "frame-ancestors 'none'"
    );

    eventually("bob is parked", || first("overview", as_bob).contains("\"parked\""));
    assert_has!(first("session", as_guest), "\"asking\"");
    let mut person = Person::at(&link_of(&server));
    person.does(
        "page.getByLabel('Token').fill('b') ; press('Sign in') ; page.locator('.card a').click() ; \
            press('Take over') ; see('You have control') ; see('/home')",
    );
    assert_eq!(ask("GET", &format!("session?control&sessionId={}", bob.id()), as_bob).status(), 409);
}
