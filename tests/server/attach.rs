//! Working in a person's running browser, and copying a login out of it.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};

use crate::support::*;

const PERSONS_FOLDER: &str = ".config/chromium";

/// A Chromium whose one tab has signed in to the site under both of its names.
struct Person {
    home: Troupe,
    port: u16,
    _browser: Program,
}

impl Person {
    fn start(home: &Troupe) -> Self {
        let signs_in = |name: &str, rest: &str| {
            site::page(&format!(
                "<script>document.cookie = 'user={name}; path=/'; localStorage.of = '{name}'; {rest}</script>"
            ))
        };
        let last = site::url(&signs_in("patricia", "document.title = 'Private'"));
        let first = site::cross_site(&signs_in("elsewhere", &format!("location = '{last}'")));
        let flags = "--headless --no-sandbox --remote-debugging-port=0 --no-first-run --disable-background-networking \
            --disable-component-update --disable-gpu --password-store=basic";
        let file = home.path(PERSONS_FOLDER).join("DevToolsActivePort");
        let _ = std::fs::remove_file(&file);
        let mut command = home.around("chromium");
        command.args(flags.split_whitespace()).arg(format!("--user-data-dir={}", home.path(PERSONS_FOLDER).display()));
        let browser = Program::start(command.arg(first).stderr(Stdio::null()));
        eventually("the browser listens", || std::fs::read_to_string(&file).is_ok_and(|text| text.contains("/dev")));
        let port = capture(&std::fs::read_to_string(&file).unwrap(), r"^(\d+)").parse().unwrap();
        let person = Self { home: home.clone(), port, _browser: browser };
        person.is_left_alone();
        person
    }

    #[track_caller]
    fn is_left_alone(&self) {
        eventually("the person's tab is the only one", || {
            let targets = get_json(&format!("http://127.0.0.1:{}/json/list", self.port));
            let tabs = targets.as_array().unwrap().iter().filter(|target| target["type"] == "page");
            tabs.map(|tab| &tab["title"]).eq(["Private"])
        });
    }

    /// Stands in for the browser's prompt, in the folder `asking`. Each request for a connection arrives here.
    fn ask_first(&self) -> Receiver<(TcpStream, Vec<u8>)> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let real = std::fs::read_to_string(self.home.path(PERSONS_FOLDER).join("DevToolsActivePort")).unwrap();
        let (port, path) = (listener.local_addr().unwrap().port(), real.lines().nth(1).unwrap());
        self.home.file("asking/DevToolsActivePort", format!("{port}\r\n{path}\r\n"));
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let mut start = vec![0; 3];
                if stream.read_exact(&mut start).is_ok() {
                    let _ = sender.send((stream, start));
                }
            }
        });
        requests
    }

    fn allow(&self, (client, start): (TcpStream, Vec<u8>)) {
        let mut browser = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        browser.write_all(&start).unwrap();
        let ways = [(client.try_clone().unwrap(), browser.try_clone().unwrap()), (browser, client)];
        for (mut from, mut to) in ways {
            to.set_nodelay(true).unwrap();
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
        }
    }
}

fn files_hold(folder: std::path::PathBuf, words: &str) -> bool {
    finish(std::process::Command::new("grep").args(["--recursive", "--quiet", words]).arg(folder)).0
}

#[test]
fn a_session_has_the_persons_logins_and_only_its_own_tabs() {
    let home = Troupe::new();
    let person = Person::start(&home);
    let server = home.flags(&["--attach", "--caps", "storage"]).http();
    let agent = server.client_at(&server.url("/mcp?profile=work"), &[]);
    let other = server.client();
    let tabs = |agent: &Client| agent.call("browser_tabs", json!({ "action": "list" }));
    assert_eq!([agent.user(), other.user()], ["patricia", "patricia"]);

    agent.open("<input><a href=/home target=_blank>Open</a><a href=/report.bin>Save</a>");
    agent.type_in("input", "in the background");
    assert_has!(agent.click("text=Save"), "report.bin", "their settings");
    assert_eq!(agent.attempt("browser_take_screenshot", json!({})).images.len(), 1);
    agent.click("text=Open");
    eventually("the popup is listed", || tabs(&agent).contains(&site::url("/home")));
    assert_has!(agent.call("browser_tabs", json!({ "action": "select", "index": 1 })), "Welcome patricia");
    assert_lacks!(tabs(&agent), "Private", "- 2:");
    assert_lacks!(tabs(&other), "Private", "- 1:");

    assert_has!(agent.fail("browser_navigate", json!({ "url": "chrome://history" })), "not allowed");
    assert_has!(agent.fail("browser_cookie_list", json!({})), "person's own browser");
    assert_has!(agent.fail("browser_cookie_clear", json!({})), "person's own browser");
    for action in ["save", "load", "fork"] {
        assert_has!(agent.fail("browser_session", json!({ "action": action })), "person's own browser");
    }
    agent.call("browser_close", json!({}));
    assert_eq!(other.user(), "patricia");
    server.stop(Signal::TERM);
    person.is_left_alone();
    assert!(files_hold(home.path(".local/share/troupe"), "cookies"));
    assert!(!files_hold(home.path(".local/share/troupe"), "patricia"));
}

#[test]
fn the_person_is_asked_once_however_long_they_take() {
    let home = Troupe::new();
    let person = Person::start(&home);
    let requests = person.ask_first();
    let server = home.flags(&["--attach", "asking"]).http();
    let [agent, other] = [server.client(), server.client()];

    let declined = agent.start("browser_snapshot", json!({}));
    requests.recv().unwrap().0.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n").unwrap();
    assert_has!(agent.finish(declined).text, "did not allow");

    let abandoned = agent.start("browser_snapshot", json!({}));
    while !agent.progress(abandoned).contains("allow remote debugging") {}
    agent.cancel(abandoned);
    person.allow(requests.recv().unwrap());
    assert_eq!([agent.user(), other.user()], ["patricia", "patricia"]);
    agent.call("browser_close", json!({}));
    other.call("browser_close", json!({}));
    assert_eq!(agent.user(), "patricia");
    assert!(requests.try_recv().is_err());
}

#[test]
fn a_closed_browser_gets_the_steps_and_works_once_it_runs() {
    let home = Troupe::new();
    let (agent, _server) = home.variable("TROUPE_ATTACH", "true").stdio();
    let advice = || agent.attempt("browser_snapshot", json!({})).text;
    assert_has!(advice(), "chrome://inspect/#remote-debugging", PERSONS_FOLDER);
    let person = Person::start(&home);
    assert_eq!(agent.user(), "patricia");
    drop(person);
    eventually("the steps are given again", || advice().contains("chrome://inspect/#remote-debugging"));
}

#[test]
fn attaching_is_refused_with_a_policy_or_several_owners() {
    for flags in [
        &["--allowed-origins", "example.com"][..],
        &["--block-private-network"],
        &["--token-file", "tokens", "--port", "0"],
        &["--profile", "work"],
        &["--user-data-dir", "data"],
    ] {
        let troupe = Troupe::new().file("tokens", "ann:a-token");
        let (started, output) = finish(&mut troupe.flags(&["--attach"]).flags(flags).command());
        assert!(!started, "{flags:?}");
        assert_has!(output, "--attach", flags[0]);
    }
}

#[test]
fn one_sites_login_is_copied_into_a_profile_beside_what_it_had() {
    let home = Troupe::new();
    let import = |site: &str| finish(home.command().args(["import-login", site, "--profile", "work"]));
    assert_has!(import(&site::url("")).1, "chrome://inspect/#remote-debugging");
    let cookie = json!({ "name": "user", "value": "kept", "domain": "localhost" });
    let profile = ".local/share/troupe/profiles/anonymous/work.json";
    home.file(profile, json!({ "version": 1, "cookies": [cookie] }).to_string());

    let person = Person::start(&home);
    assert_has!(import("nowhere.test").1, "nothing was copied");
    let (succeeded, output) = import(&site::url("/any/page"));
    assert!(succeeded, "{output}");
    assert_has!(output, "1 cookie", "1 origin");
    person.is_left_alone();
    drop(person);
    assert!(!files_hold(home.path(profile), "elsewhere"));

    let (agent, _server) = home.flags(&["--profile", "work"]).stdio();
    assert_eq!(agent.user(), "patricia");
    assert_eq!(agent.value("localStorage.of"), "patricia");
    assert_has!(agent.call("browser_navigate", json!({ "url": site::cross_site("/home") })), "Welcome kept");
}
