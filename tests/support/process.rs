//! Runs the binary with a home, temporary and working folder of its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tempfile::TempDir;
use troupe_platform::ProcessTree;

use super::{Client, Signal, capture, eventually, home_variables, signal};

pub const BINARY: &str = env!("CARGO_BIN_EXE_troupe");

/// How to start a server. Clones share a home, as one server does with its successor.
#[derive(Clone)]
pub struct Troupe {
    home: Arc<TempDir>,
    flags: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Troupe {
    pub fn new() -> Self {
        let home = tempfile::Builder::new().prefix("t").tempdir().unwrap();
        fs::create_dir(home.path().join("tmp")).unwrap();
        Self { home: home.into(), flags: Vec::new(), variables: Vec::new() }
    }

    pub fn flags(&self, flags: &[&str]) -> Self {
        Self {
            flags: self.flags.iter().cloned().chain(flags.iter().map(|flag| flag.to_string())).collect(),
            ..self.clone()
        }
    }

    pub fn variable(&self, name: &str, value: &str) -> Self {
        Self { variables: [self.variables.clone(), vec![(name.into(), value.into())]].concat(), ..self.clone() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self.clone()
    }

    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) -> Self {
        self.file(name, format!("#!/bin/sh\n{body}"));
        fs::set_permissions(self.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        self.clone()
    }

    /// Any program, in this server's surroundings.
    pub fn around(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.home.path()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.envs(home_variables(self.home.path())).envs(self.variables.clone());
        command
    }

    pub fn command(&self) -> Command {
        let mut command = self.around(BINARY);
        command.args(&self.flags);
        command
    }

    pub fn spawn(&self, mut command: Command, http: bool) -> Server {
        let log = tempfile::Builder::new().prefix("log").tempfile_in(self.home.path()).unwrap().keep().unwrap().1;
        let open = || File::options().append(true).open(&log).unwrap();
        let child = command
            .stdin(Stdio::piped())
            .stderr(open())
            .stdout(if http { open().into() } else { Stdio::piped() })
            .spawn()
            .unwrap();
        Server(Arc::new(Process { id: child.id(), child: child.into(), log, troupe: self.clone() }))
    }

    pub fn stdio(&self) -> (Client, Server) {
        let server = self.spawn(self.command(), false);
        (Client::over_stdio(&server), server)
    }

    pub fn http(&self) -> Server {
        let mut command = self.around(BINARY);
        command.args(["--port", "0"]).args(&self.flags);
        let server = self.spawn(command, true);
        eventually("the banner", || server.log().contains("Metrics: ") || server.exited().is_some());
        assert!(server.exited().is_none(), "{}", server.log());
        server
    }
}

/// Stopped when its last clone, or client, is dropped.
#[derive(Clone)]
pub struct Server(Arc<Process>);

pub struct Process {
    pub id: u32,
    pub child: Mutex<Child>,
    pub troupe: Troupe,
    log: PathBuf,
}

impl std::ops::Deref for Server {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.0
    }
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

impl Process {
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    /// The log's lines with this message, once there is one.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let lines = || {
            self.log()
                .lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok())
                .filter(|line| line["message"] == message)
                .collect::<Vec<_>>()
        };
        eventually(message, || !lines().is_empty());
        lines()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", capture(&self.log(), r"Listening: \S+:(\d+)"))
    }

    pub fn monitor(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", capture(&self.log(), r"Monitoring HTTP server listening on port (\d+)"))
    }

    /// The value of one Prometheus series, given with its labels.
    pub fn metric(&self, series: &str) -> f64 {
        let text = super::http().get(self.monitor("/metrics/prometheus")).send().unwrap().text().unwrap();
        text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok()).unwrap_or_default()
    }

    pub fn descendants(&self) -> Vec<u32> {
        ProcessTree::take().descendants(self.id)
    }

    /// The processes below the server whose command line passes the test, the oldest first.
    pub fn running(&self, wanted: impl Fn(&str) -> bool) -> Vec<u32> {
        let read = |process: &u32, file| fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
        let start_time = |process: &u32| -> Option<u64> {
            read(process, "stat").rsplit(") ").next()?.split(' ').nth(19)?.parse().ok()
        };
        let mut processes = self.descendants();
        processes.retain(|process| wanted(&read(process, "cmdline")));
        processes.sort_by_cached_key(|process| (start_time(process), *process));
        processes
    }

    /// Chromium's main processes.
    pub fn browsers(&self) -> Vec<u32> {
        self.running(|line| {
            line.contains("--remote-debugging-pipe") && !line.contains("--type=") && !line.starts_with("/bin/")
        })
    }

    /// From now on, the server's writes fail past 100 KB a file, as they would on a full disk.
    #[cfg(target_os = "linux")]
    pub fn fill_disk(&self) {
        let limit = rustix::process::Rlimit { current: Some(100_000), maximum: None };
        rustix::process::prlimit(
            rustix::process::Pid::from_raw(self.id as i32),
            rustix::process::Resource::Fsize,
            limit,
        )
        .unwrap();
    }

    pub fn exited(&self) -> Option<ExitStatus> {
        self.child.lock().unwrap().try_wait().unwrap()
    }

    pub fn wait(&self) -> ExitStatus {
        eventually("the server exits", || self.exited().is_some());
        self.exited().unwrap()
    }

    pub fn stop(&self, how: Signal) -> ExitStatus {
        signal(self.id, how);
        self.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("The server's log ends:\n{}", &log[log.ceil_char_boundary(log.len().saturating_sub(1500))..]);
        }
        let child = self.child.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        if child.try_wait().unwrap().is_none() {
            signal(self.id, Signal::TERM);
            child.wait().unwrap();
        }
    }
}
