//! The tools as shell commands, and their background servers.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use troupe_platform::ProcessTree;

use crate::support::*;

const COUNTER: &str = "<button onclick='out.textContent = `count ${++self.n || (self.n = 1)}`'>Add</button>";

/// A user's shell. Its sessions are stopped when it is dropped.
struct Shell {
    troupe: Troupe,
    program: PathBuf,
}

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Shell {
    fn new() -> Self {
        Self { troupe: Troupe::new(), program: BINARY.into() }
    }

    fn command_in(&self, folder: &str, words: &[&str]) -> Command {
        fs::create_dir_all(self.troupe.path(folder)).unwrap();
        let mut command = self.troupe.around(&self.program);
        command.current_dir(self.troupe.path(folder)).args(words).stdin(Stdio::null());
        command
    }

    fn run_in(&self, folder: &str, words: &[&str]) -> Ran {
        let output = self.command_in(folder, words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    fn run(&self, words: &[&str]) -> Ran {
        self.run_in("project", words)
    }

    #[track_caller]
    fn ok(&self, words: &[&str]) -> String {
        let ran = self.run(words);
        assert_eq!(ran.status, 0, "{words:?}: {}{}", ran.out, ran.err);
        ran.out
    }

    #[track_caller]
    fn misuse(&self, words: &[&str]) -> String {
        let ran = self.run(words);
        assert_eq!((ran.status, ran.out.as_str()), (2, ""), "{words:?}: {}", ran.err);
        ran.err
    }

    #[track_caller]
    fn json(&self, words: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[words, &["--json"]].concat())).unwrap()
    }

    fn open(&self, html: &str, flags: &[&str]) -> String {
        self.ok(&[&["open", &site::url(&site::page(html))], flags].concat())
    }

    fn sign_in(&self, flags: &[&str]) {
        self.ok(&[&["open", &site::url("/login")], flags].concat());
        assert_has!(self.ok(&["type", "[name=user]", "ann", "--submit"]), "Welcome ann");
    }

    fn browser_folders(&self) -> Vec<String> {
        names_in(&self.troupe.path("tmp"))
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.run(&["stop"]);
    }
}

#[test]
fn a_session_belongs_to_its_folder_and_its_name() {
    let shell = Shell::new();
    let add = ref_of(&shell.open(COUNTER, &[]), "Add");
    assert_has!(shell.ok(&["click", &add]), "count 1");
    let elsewhere = shell.run_in("other", &["snapshot"]);
    assert_has!(elsewhere.err, "a new one was started");
    assert_lacks!(elsewhere.out + &shell.ok(&["--session", "admin", "snapshot"]), "count");
    assert_has!(shell.ok(&["browser_click", &add]), "count 2");

    assert_has!(shell.ok(&["close", "--session", "admin"]), "Closed the session");
    assert_eq!(shell.browser_folders().len(), 2);
    assert_has!(shell.ok(&["stop"]), "Closed 2 sessions");
    assert_eq!(shell.browser_folders(), [""; 0]);
}

#[test]
fn bad_usage_names_the_argument_and_a_failed_call_is_another_status() {
    let shell = Shell::new();
    assert_has!(shell.misuse(&["click"]), "<TARGET>");
    assert_has!(shell.misuse(&["click", "e1", "--colour", "red"]), "--colour");
    assert_has!(shell.misuse(&["clik"]), "\"clik\" is not a command");
    assert_has!(shell.misuse(&["open", "a.test", "--viewport-size", "wide"]), "--viewport-size");
    assert_has!(shell.ok(&["stop"]), "Closed 0 sessions");
    assert_has!(shell.misuse(&["click", "e1", "--button", "thumb"]), "button", "thumb");
    let failed = shell.run(&["click", "e99", "--json"]);
    assert_eq!((failed.status, &serde_json::from_str::<Value>(&failed.out).unwrap()["ok"]), (1, &json!(false)));
    assert_has!(shell.run_in("other", &["open", "a.test", "--secrets", "absent"]).err, "could not start", "--secrets");
}

#[test]
fn settings_last_for_the_session_and_are_never_dropped_in_silence() {
    let shell = Shell::new();
    shell.open("", &["--viewport-size", "700x500"]);
    assert_eq!(shell.json(&["eval", "innerWidth"])["data"], 700);
    shell.ok(&["--viewport-size", "700x500", "snapshot"]);
    assert_has!(shell.misuse(&["reload", "--allowed-origins", "a.test"]), "--allowed-origins", "troupe close");
    shell.ok(&["close"]);
    assert_has!(shell.run(&["open", &site::url("/login"), "--allowed-origins", "a.test"]).out, "blocked");
}

#[test]
fn a_variable_that_the_first_command_overrode_stays_overridden_and_a_bad_one_does_not_block_a_stop() {
    let mut shell = Shell::new();
    shell.troupe = shell.troupe.variable("TROUPE_LOCALE", "en-US");
    shell.open("", &["--locale", "de-DE"]);
    assert_eq!(shell.json(&["eval", "navigator.language"])["data"], "de-DE");
    shell.troupe = shell.troupe.variable("PLAYWRIGHT_MCP_EXTENSION", "1");
    assert_has!(shell.ok(&["stop"]), "Closed 1 session");
}

/// Uploads, saves and downloads files, and gets data.
fn use_files(shell: &Shell, flags: &[&str]) {
    shell.troupe.file("project/in.txt", "uploaded");
    let table = "<table><tr><th>City<tr><td>Lima<tr><td>Oslo</table>";
    shell.open(&format!("<input type=file><a download=r.txt href='data:text/plain,figures'>Get</a>{table}"), flags);
    shell.ok(&["upload", "input", "--paths", "in.txt"]);
    assert_eq!(shell.json(&["eval", "() => document.querySelector('input').files[0].text()"])["data"], "uploaded");
    assert_eq!(shell.json(&["extract"])["data"], json!([{ "City": "Lima" }, { "City": "Oslo" }]));
    assert_has!(shell.json(&["snapshot"])["data"].to_string(), r#""role":"link""#);

    let written_by = |words: &[&str]| fs::read(shell.json(words)["files"][0].as_str().unwrap()).unwrap();
    assert_eq!(written_by(&["click", "text=Get"]), b"figures");
    assert!(written_by(&["screenshot"]).starts_with(b"\x89PNG"));
    assert!(written_by(&["pdf-save"]).starts_with(b"%PDF"));
    shell.ok(&["screenshot", "--filename", "shots/a.png"]);
    shell.ok(&["extract", "--filename", "rows.csv"]);
    assert!(fs::read(shell.troupe.path("project/shots/a.png")).unwrap().starts_with(b"\x89PNG"));
    assert_has!(fs::read_to_string(shell.troupe.path("project/rows.csv")).unwrap(), "Oslo");
}

#[test]
fn files_land_in_the_working_folder() {
    use_files(&Shell::new(), &[]);
}

#[test]
fn a_remote_servers_files_land_there_too() {
    let server = Troupe::new().flags(&["--caps", "pdf", "--token", "made-up-token-of-some-length"]).http();
    let shell = Shell::new();
    let url = server.url("");
    assert_has!(shell.run(&["--url", &url, "snapshot"]).err, "wants other credentials");
    shell.ok(&["--url", &url, "--token", "made-up-token-of-some-length", "snapshot"]);
    use_files(&shell, &[]);
    assert_eq!(shell.browser_folders(), [""; 0]);
}

#[test]
fn commands_that_start_at_once_share_one_server() {
    let shell = Shell::new();
    let count = ["eval", "() => self.n = (self.n ?? 0) + 1"];
    let start = |_| shell.command_in("project", &count).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    for mut command in (0..4).map(start).collect::<Vec<_>>() {
        assert!(command.wait().unwrap().success());
    }
    assert_eq!(shell.json(&count)["data"], 5);
}

#[test]
fn an_interrupted_command_cancels_its_call() {
    let shell = Shell::new();
    shell.open("", &[]);
    let script = "() => { fetch('/interrupted-command'); return new Promise(() => {}) }";
    let mut command = shell.command_in("project", &["eval", script, "--timeout", "300000"]).spawn().unwrap();
    eventually("the script runs", || site::hits("/interrupted-command") > 0);
    command.kill().unwrap();
    command.wait().unwrap();
    assert_eq!(shell.json(&["eval", "1 + 1"])["data"], 2);
}

#[test]
fn an_idle_server_ends() {
    let shell = Shell::new();
    shell.open("", &["--session-ttl", "300"]);
    eventually("the browser's folder goes", || shell.browser_folders().is_empty());
    assert_has!(shell.ok(&["close"]), "no such session");
}

#[test]
fn a_killed_server_is_replaced() {
    let shell = Shell::new();
    let mut first = shell.command_in("project", &["wait", "--time", "60"]).stderr(Stdio::piped()).spawn().unwrap();
    eventually("a browser starts", || !shell.browser_folders().is_empty());
    signal(ProcessTree::take().descendants(first.id())[0], Signal::KILL);
    assert_eq!(first.wait().unwrap().code(), Some(1));
    shell.sign_in(&[]);
}

#[test]
fn an_upgrade_keeps_the_sign_in_and_the_settings_and_trusts_no_old_ref() {
    let mut shell = Shell::new();
    shell.sign_in(&["--viewport-size", "700x500"]);
    shell.program = shell.troupe.path(&format!("upgraded{}", std::env::consts::EXE_SUFFIX));
    // One more byte makes it another build. A file that this process had open could be inherited, and so stay busy.
    #[cfg(unix)]
    succeed(Command::new("sh").args(["-c", r#"cp "$0" "$1" && echo >>"$1""#, BINARY]).arg(&shell.program));
    #[cfg(windows)]
    fs::write(&shell.program, [fs::read(BINARY).unwrap(), vec![0]].concat()).unwrap();

    let refused = shell.run(&["click", "e1"]);
    assert_eq!(refused.status, 1);
    assert_has!(refused.out, "upgraded", "was not run");
    assert_has!(shell.ok(&["open", &site::url("/home")]), "Welcome ann");
    assert_eq!(shell.json(&["eval", "innerWidth"])["data"], 700);
    assert_eq!(shell.browser_folders().len(), 1);
}

#[cfg(unix)]
#[test]
fn the_socket_lies_in_a_private_folder_however_long_the_path() {
    use std::os::unix::fs::PermissionsExt;

    let shell = Shell::new();
    let data = shell.troupe.path("data").display().to_string();
    shell.ok(&["--data-dir", &data, "session", "list"]);
    shell.ok(&["--data-dir", &data, "stop"]);
    fs::set_permissions(shell.troupe.path("data/shell"), PermissionsExt::from_mode(0o755)).unwrap();
    assert_has!(shell.run(&["--data-dir", &data, "snapshot"]).err, "nobody else may open");

    let deep = shell.troupe.path(&"d".repeat(120)).display().to_string();
    shell.ok(&["--data-dir", &deep, "session", "list"]);
    assert_has!(shell.ok(&["--data-dir", &deep, "stop"]), "Closed 1 session");
}

#[test]
fn the_skill_is_short_and_names_only_real_commands_and_flags() {
    let shell = Shell::new();
    let skill = shell.ok(&["skill"]);
    assert!(skill.starts_with("---\nname: troupe\n") && skill.len() < 8000);
    let settings = shell.ok(&["--help"]);
    for line in skill.lines().filter(|line| line.starts_with("troupe ") && !line.starts_with("troupe --")) {
        let help = shell.ok(&["help", line.split(' ').nth(1).unwrap()]) + &settings;
        for flag in line.split([' ', ',', ';']).filter(|word| word.starts_with("--")) {
            assert_has!(help, flag);
        }
    }
    for _ in 0..2 {
        shell.ok(&["skill", "--install", "skills"]);
    }
    shell.troupe.file("project/skills/troupe/SKILL.md", "mine");
    assert_has!(shell.run(&["skill", "--install", "skills"]).err, "left alone");
}

#[test]
fn help_and_completions_know_the_tools() {
    let shell = Shell::new();
    assert_has!(shell.ok(&["help"]), "cookie-list", "Click an element");
    assert_has!(shell.ok(&["type", "--help"]), "troupe type [TARGET] <TEXT>", "troupe type e3");
    for name in ["bash", "zsh", "fish", "powershell"] {
        assert_has!(shell.ok(&["completions", name]), "select-option", "double-click");
    }
}
