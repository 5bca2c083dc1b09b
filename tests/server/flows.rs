//! Flows: saving, replaying, healing, stopping, files and export.

use std::collections::HashMap;
use std::fs;

use super::console::Person;
use crate::support::*;

const BOOKING: &str = "<h1>Berths</h1><label>Boat <input id=boat></label>
    <button onclick=\"out.role = 'status'; out.textContent = `Booked ${boat.value} as number ${Date.now()}`\">Book</button>";

fn with_flows() -> Troupe {
    Troupe::new().flags(&["--caps", "flows", "--timeout-action", "1500"])
}

fn flow(agent: &Client, action: &str, mut arguments: Value) -> Reply {
    arguments["action"] = action.into();
    if arguments.get("filename").is_none() {
        arguments["name"] = "job".into();
    }
    agent.attempt("browser_flow", arguments)
}

#[track_caller]
fn done(reply: Reply) -> String {
    assert!(!reply.failed, "{}", reply.text);
    reply.text
}

#[track_caller]
fn refused(reply: Reply) -> String {
    assert!(reply.failed, "{}", reply.text);
    reply.text
}

/// Books a berth and saves that, with the boat and the page as parameters. Returns the flow.
fn save_booking(agent: &Client) -> String {
    let page = site::page(BOOKING);
    agent.go(&page);
    agent.snapshot();
    agent.fail("browser_click", json!({ "target": "e999" }));
    agent.type_in("#boat", "Otter");
    agent.click("button");
    let values = json!({ "boat": "Otter", "page": site::url(&page) });
    assert_has!(done(flow(agent, "save", json!({ "values": values }))), "with 3 steps");
    done(flow(agent, "show", json!({})))
}

fn run_on(agent: &Client, body: &str) -> Reply {
    flow(agent, "run", json!({ "values": { "boat": "Marten", "page": site::url(&site::page(body)) } }))
}

fn a_flow_takes_other_values_and_heals(engine: &str) {
    let (agent, _server) = with_flows().flags(&["--browser", engine]).stdio();
    let saved = save_booking(&agent);
    assert_has!(saved, "version: 1", "name: Book", "Booked {{boat}}");
    assert_lacks!(saved, "e999", "snapshot", "#boat");

    assert_lacks!(done(run_on(&agent, BOOKING)), "Healed");
    assert_has!(agent.snapshot(), "Booked Marten");

    let renamed = BOOKING.replace(">Book<", ">Book now<");
    assert_has!(done(run_on(&agent, &renamed)), "Healed step 3", "is now button \"Book now\"", "repair is saved");
    assert_eq!(done(flow(&agent, "show", json!({}))), saved.replace(": Book\n", ": Book now\n"));
}

#[test]
fn a_flow_takes_other_values_and_heals_in_each_engine() {
    ["chromium", "firefox", "webkit"].into_iter().for_each(a_flow_takes_other_values_and_heals);
}

#[test]
fn a_replay_stops_at_doubt_and_at_another_outcome_and_saves_no_repair() {
    let (agent, _server) = with_flows().stdio();
    let saved = save_booking(&agent);

    let other_control = BOOKING.replace(">Book<", ">Book and delete<");
    let stopped = refused(run_on(&agent, &other_control));
    assert_has!(stopped, "step 3 of 3", "It was not done", "button \"Book and delete\" [ref=");
    assert_lacks!(agent.snapshot(), "Booked");
    assert_has!(agent.click(&ref_of(&stopped, "Book and delete")), "Booked Marten");

    let twins = format!("{BOOKING}<button>Book</button>");
    assert_has!(refused(run_on(&agent, &twins)), "none of these is certainly button \"Book\"");

    let declined = BOOKING.replace(">Book<", ">Book now<").replace("`Booked", "`Could not book");
    assert_has!(refused(run_on(&agent, &declined)), "do not repeat it", "Booked Marten", "Could not book Marten");
    assert_eq!(done(flow(&agent, "show", json!({}))), saved);
}

/// Saves a click on `#it`, and replays that on another page. Returns the reply, and what was clicked there.
fn replay_click(agent: &Client, recorded_on: &str, replayed_on: &str, row: Option<[&str; 2]>) -> (Reply, Value) {
    let listener = "<script>onclick = ({ target }) => (out.textContent = 'Seen', top.hit = target.dataset.x)</script>";
    let [first, second] =
        [recorded_on, replayed_on].map(|body| site::url(&site::page(&format!("<h1>Shop</h1>{body}{listener}"))));
    agent.call("browser_navigate", json!({ "url": first }));
    agent.click("#it");
    let values = |page: &str, index: usize| match row {
        Some(row) => json!({ "values": { "page": page, "row": row[index] } }),
        None => json!({ "values": { "page": page } }),
    };
    let mut saving = values(&first, 0);
    saving["last"] = 2.into();
    done(flow(agent, "save", saving));
    (flow(agent, "run", values(&second, 1)), agent.value("top.hit ?? null"))
}

#[test]
fn a_replay_leaves_the_controls_of_other_items_alone() {
    let (agent, _server) = with_flows().flags(&["--timeout-action", "800"]).stdio();
    let order = |id, state, mark| format!("<tr><td>{id}<td>{state}<td><button data-x={id} {mark}>Delete</button>");
    let orders = format!("<table>{}{}</table>", order("1001", "Paid", ""), order("1002", "Pending", "id=it"));
    for (before, old, new) in [
        ("<button id=it data-x=1>Delete order 12</button>", "12", "13"),
        ("<table><tr><td>Ann<td><button id=it data-x=1>Delete</button></table>", "Ann", "Bob"),
        ("<div class=card><h3>Scratch</h3><button id=it data-x=1>Delete</button></div>", "Scratch", "Production"),
        ("<h3>Sites</h3><div><b>Scratch</b><button id=it data-x=1>Delete</button></div>", "Scratch", "Production"),
        (&orders, "1002", "1003"),
    ] {
        let (reply, clicked) = replay_click(&agent, before, &before.replace(old, new), None);
        assert_eq!(clicked, Value::Null, "{before}");
        assert_has!(refused(reply), "It was not done");
    }
    assert_eq!(replay_click(&agent, &orders, &orders, Some(["Pending", "Paid"])).1, "1001");
    let cart = "<button id=it data-x=1>Cart (3)</button>";
    assert_eq!(replay_click(&agent, cart, &cart.replace("(3)", "(14)"), None).1, "1");

    let file = "<ul><li><input type=checkbox id=it data-x=1> <i>1m ago</i></ul>";
    assert_eq!(replay_click(&agent, file, &file.replace("1m", "2m"), None).1, "1");
    let [first, second] =
        ["data-x=1>total = 0", "data-x=2 id=it>print(total)"].map(|rest| format!("<p contenteditable {rest}</p>"));
    assert_eq!(replay_click(&agent, &format!("{first}{second}"), &format!("{second}{first}"), None).1, "2");

    let toggle = "<label><input type=checkbox id=it data-x=1> Second factor</label>";
    let (reply, clicked) = replay_click(&agent, toggle, &toggle.replace("id=it", "checked"), None);
    assert_has!(done(reply), "Step 2 was not needed");
    assert_eq!(clicked, Value::Null);

    let save = "<button id=it onclick='this.after(note)'>Save</button><script>note = ''</script>";
    let complaint = "note = Object.assign(document.createElement('p'), { role: 'alert', innerText: 'Access denied' })";
    let (reply, _) = replay_click(&agent, save, &save.replace("note = ''", complaint), None);
    assert_has!(refused(reply), "the page said \"Access denied\"");
}

#[test]
fn a_script_with_a_ref_is_not_saved() {
    let (agent, _server) = with_flows().stdio();
    let book = ref_of(&agent.open(BOOKING), "Book\"");
    agent.call("browser_run_code", json!({ "code": format!("await page.locator('{book}').click()") }));
    assert_has!(refused(flow(&agent, "save", json!({}))), "step 2 (run_code) names an element by a ref");
}

#[test]
fn passwords_and_secrets_are_never_stored() {
    let (agent, _server) =
        with_flows().file("secrets.env", "CREW=ann-7731").flags(&["--secrets", "secrets.env"]).stdio();
    agent.call("browser_navigate", json!({ "url": site::url("/basic").replace("//", "//ann:sesame-99@") }));
    agent.go("/login");
    agent.type_in("[name=user]", "CREW");
    agent.type_in("[name=password]", "sesame-99");
    agent.click("button");
    let saved = done(flow(&agent, "save", json!({}))) + &done(flow(&agent, "show", json!({})));
    assert_has!(saved, "password (not stored", "{{password}}", "text: CREW");
    assert_lacks!(saved, "sesame", "7731");

    assert_has!(refused(flow(&agent, "run", json!({}))), "password needs a value");
    assert_has!(refused(flow(&agent, "run", json!({ "values": { "pin": "1" } }))), "no parameter \"pin\"");
    assert_lacks!(done(flow(&agent, "run", json!({ "values": { "password": "other-77" } }))), "other-77", "7731");
}

#[test]
fn a_token_in_an_address_is_never_stored() {
    let (agent, _server) = with_flows().stdio();
    let address = site::url("/home?view=all&token=Tk-5150");
    agent.call("browser_navigate", json!({ "url": address }));
    for (values, parameter) in [(json!({}), "token={{password}}"), (json!({ "start": address }), "{{start}}")] {
        done(flow(&agent, "save", json!({ "values": values, "last": 1 })));
        let saved = done(flow(&agent, "show", json!({})));
        assert_has!(saved, parameter);
        assert_lacks!(saved, "5150");
    }
}

#[test]
fn a_last_look_is_the_flows_data() {
    let (agent, _server) = with_flows().stdio();
    agent.go("/orders?rows=2");
    agent.call("browser_extract", json!({ "target": "table" }));
    done(flow(&agent, "save", json!({ "values": { "rows": "2" } })));
    assert_has!(done(flow(&agent, "run", json!({ "values": { "rows": "5" } }))), "Step 2 gave", "Customer 4");
}

#[test]
fn a_page_that_only_a_replay_has_seen_is_not_folded() {
    let (agent, _server) = with_flows().stdio();
    let menu: String = (0..9).map(|item| format!("<a href=?{item}>Section {item}</a> ")).collect();
    agent.go(&site::page(&format!("<nav>{menu}</nav>")));
    done(flow(&agent, "save", json!({})));
    agent.go("/home");
    done(flow(&agent, "run", json!({})));
    assert_has!(agent.click("text=Section 1"), "Section 8");
}

#[test]
fn a_flow_belongs_to_its_owner() {
    let tokens = "ann:ann-token\nbob:bob-token";
    let server = with_flows().file("tokens", tokens).flags(&["--token-file", "tokens"]).http();
    let [ann, bob] = ["ann", "bob"]
        .map(|name| server.client_at(&server.url("/mcp"), &[("Authorization", &format!("Bearer {name}-token"))]));
    save_booking(&ann);
    assert_has!(done(flow(&ann, "list", json!({}))), "job");
    assert_has!(done(flow(&bob, "list", json!({}))), "no flows");
    for action in ["run", "show", "delete", "export"] {
        assert_has!(refused(flow(&bob, action, json!({}))), "There is no flow job");
    }
    done(flow(&ann, "delete", json!({})));
    assert_has!(done(flow(&ann, "list", json!({}))), "no flows");
}

/// Format version 1, as a person might write it. Every later Troupe has to run this.
const VERSION_1: &str = "# Books a berth.
version: 1
parameters:
  page: null
  boat: Otter
steps:
  - tool: navigate
    with: { url: '{{page}}' }
    expect: { title: Test, shows: [Berths] }
  - tool: browser_type
    with:
      target: { role: textbox, name: Boat }
      text: '{{ boat }}'

  - tool: Click
    with:
      target: { role: button, name: Book, section: Berths }
    expect:
      shows: ['Booked {{boat}} as number 1']
";

#[test]
fn a_file_runs_from_the_shell_however_it_was_saved_and_a_damaged_one_names_its_line() {
    let page = format!("page={}", site::url(&site::page(BOOKING)));
    let run = |content: &[u8], more: &[&str]| {
        let home = Troupe::new().file("job.yaml", content);
        let output = home.command().args(["run", "job.yaml", "--set", &page]).args(more).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let from_windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let wide: Vec<u8> = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [from_windows.as_bytes(), &wide] {
        let (status, text) = run(content, &["--set", "boat=Mink & \"Stoat\""]);
        assert_eq!(status, 0, "{text}");
        assert_has!(text, "all 3 steps held");
    }
    for (right, wrong, problem) in [
        ("version: 1", "version: 2", "line 2: it has format version 2"),
        ("tool: Click", "tool: clack", "line 15: "),
        ("      text:", "      txet:", "line 10: "),
        ("name: Boat }", "name: Boat", "line 13: "),
        ("shows: [Berths]", "shows: [Moorings]", "stopped at step 1"),
    ] {
        let (status, text) = run(VERSION_1.replace(right, wrong).as_bytes(), &["--timeout-action", "300"]);
        assert_eq!(status, 1, "{text}");
        assert_has!(text, problem);
    }
}

fn shop_url(seed: impl std::fmt::Display, without: &str) -> String {
    static PAGE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        site::served("shop.html", "text/html", fs::read(project("tests/pages/chandlery.html")).unwrap())
    });
    site::url(&format!("{}?seed={seed}&without={without}", *PAGE))
}

const SHOPPING: [&str; 5] = ["buy", "drop", "berth", "power", "save"];

fn save_shopping(agent: &Client) {
    agent.call("browser_navigate", json!({ "url": shop_url(0, "nothing") }));
    for control in SHOPPING.map(|name| format!("#wanted-{name}")) {
        match &*control {
            "#wanted-berth" => agent.type_in(&control, "North"),
            _ => agent.click(&control),
        };
    }
    done(flow(agent, "save", json!({ "values": { "page": shop_url(0, "nothing") } })));
}

#[test]
fn harmless_changes_heal_and_no_replay_acts_on_a_wrong_element() {
    // `FLOW_SEEDS=300` makes a longer run.
    let seeds: usize = std::env::var("FLOW_SEEDS").map_or(20, |count| count.parse().unwrap());
    let home = with_flows();
    let (agent, _server) = home.stdio();
    save_shopping(&agent);
    let saved = done(flow(&agent, "show", json!({})));
    let replay = |seed: usize, without: &str| {
        // A replay saves its repairs, so each begins with the flow as it was.
        home.file("shop.yaml", &saved);
        let reply =
            flow(&agent, "run", json!({ "filename": "shop.yaml", "values": { "page": shop_url(seed, without) } }));
        let acted: Vec<String> = serde_json::from_value(agent.value("acted")).unwrap();
        assert_eq!(acted, SHOPPING[..acted.len()], "seed {seed}, without {without}:\n{}", reply.text);
        assert_eq!(reply.failed, acted.len() < SHOPPING.len(), "seed {seed}:\n{}", reply.text);
        reply
    };
    let stopped: HashMap<_, _> = (1..=seeds)
        .map(|seed| (seed, replay(seed, "nothing")))
        .filter(|(_, reply)| reply.failed)
        .map(|(seed, reply)| (seed, reply.text))
        .collect();
    println!("{} of {seeds} replays went through: {stopped:#?}", seeds - stopped.len());
    assert!(stopped.len() * 10 <= seeds);
    for (seed, without) in (1..=seeds / 2).zip(SHOPPING.iter().cycle()) {
        assert_has!(refused(replay(seed, without)), "It was not done");
    }
}

#[test]
fn an_exported_test_passes_under_playwright_and_fails_on_another_outcome() {
    let home = with_flows();
    let (agent, _server) = home.stdio();
    save_shopping(&agent);
    done(flow(&agent, "export", json!({ "filename": "shop.spec.js", "name": "job" })));
    save_booking(&agent);
    done(flow(&agent, "export", json!({ "filename": "booking.spec.js", "name": "job" })));
    let run = |test: &str, variables: &[(&str, &str)]| {
        finish(home.around("node").arg(project("tests/clients/run-test.js")).arg(test).envs(variables.iter().copied()))
    };
    for (test, variables) in [("shop.spec.js", &[][..]), ("booking.spec.js", &[("FLOW_BOAT", "It's \"Mink\"")])] {
        let (has_passed, report) = run(test, variables);
        assert!(has_passed, "{report}\n{}", fs::read_to_string(home.path(test)).unwrap());
    }
    let declined = site::url(&site::page(&BOOKING.replace("`Booked", "`Refused")));
    let (has_passed, report) = run("booking.spec.js", &[("FLOW_PAGE", &declined)]);
    assert!(!has_passed);
    assert_has!(report, "toBeVisible");
}

#[test]
fn a_person_is_recorded_without_their_password() {
    let server = with_flows().flags(&["--caps", "handoff"]).http();
    let agent = server.client();
    agent.open(
        "<style>input, button { display: block; height: 100px; width: 300px; box-sizing: border-box } body { margin: 0 }</style>
        <form method=post action=/home><input name=user placeholder=User>\
        <input type=password name=password placeholder=Password><button>Sign in</button>\
        <input type=date aria-label=Day></form>",
    );
    agent.call("browser_start_recording", json!({}));
    let mut person = Person::at(&capture(&agent.call("browser_handoff", json!({ "reason": "Show me" })), r"(http\S+)"));
    person.does(
        "press('Take over') ; see('You have control') ; point(100, 50) ; page.keyboard.type('ann') ; \
            page.keyboard.press('Tab') ; paste('sésame-9') ; point(100, 350) ; \
            page.getByLabel('Choose a date').fill('2031-04-05') ; press('OK') ; point(100, 250) ; see('/home') ; \
            press('Hand back') ; see('Handed back')",
    );
    agent.call("browser_handoff", json!({ "wait": true }));
    let recorded = agent.call("browser_stop_recording", json!({}));
    assert_has!(recorded, "type textbox \"User\" \"ann\"", "2031-04-05", "click button \"Sign in\"");
    done(flow(&agent, "save", json!({ "values": { "user": "ann" } })));
    assert_lacks!(recorded + &done(flow(&agent, "show", json!({}))), "sésame");

    done(flow(&agent, "run", json!({ "values": { "user": "bob", "password": "other-77" } })));
    assert_eq!(agent.user(), "bob");
}
