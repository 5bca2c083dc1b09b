//! Starts the actors for a test, and sends them calls as a client would.

use std::sync::Arc;
use std::time::Duration;

use actix::{Actor, Addr};
use tempfile::TempDir;
pub use tokio::time::Instant;
use troupe_browser::actions::{Action, Wait};
pub use troupe_browser::scripted::{Behaviour, ScriptedBrowsers};
use troupe_browser::{EngineKind, Error, Hosting, ImageResponses, Navigation, Settings, Size};

use crate::ids::{Owner, SessionId};
use crate::metrics::{Meters, Series};
use crate::pool::{Instance, Layout, Pool, PoolTarget, Pools};
pub use crate::refusal::Refusal;
use crate::registry::{Caller, ConsoleSession, CountSessions, ListForConsole, OpenSession, SessionRegistry};
use crate::registry::{Submit, Viewer};
pub use crate::session::{Activity, Notice, RestartReason, Stage};
use crate::session::{Answer, Limits, Pending, QueuedCall, Request, Services};
use crate::store::Files;
use crate::store::blobs::{BlobSettings, Blobs};
use crate::threads::Threads;

pub const HOME: &str = "http://shop.test/";
pub const CART: &str = "http://shop.test/cart";
pub const ORDERS: &str = "http://shop.test/orders";

const HOUR: Duration = seconds(3600);

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub async fn pass(time: Duration) {
    tokio::time::sleep(time).await;
}

/// Lets the actors do all that they can do without waiting.
pub async fn settle() {
    pass(Duration::from_millis(1)).await;
}

/// The limits that tests vary. By default, none of them gets in a test's way.
pub struct Config {
    pub browsers: usize,
    pub browsers_per_owner: Option<usize>,
    pub is_named_pool: bool,
    pub keeps_spares: bool,
    pub queued_calls: usize,
    pub timeout_queue: Duration,
    pub timeout_call: Duration,
    pub timeout_person: Duration,
    pub idle: Option<Duration>,
    pub idle_when_busy: Option<Duration>,
    pub session_ttl: Option<Duration>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            browsers: 4,
            browsers_per_owner: None,
            is_named_pool: false,
            keeps_spares: false,
            queued_calls: 16,
            timeout_queue: HOUR,
            timeout_call: HOUR,
            timeout_person: HOUR,
            idle: None,
            idle_when_busy: None,
            session_ttl: None,
        }
    }
}

impl Config {
    fn layout(&self) -> Layout {
        let instance = Instance { alias: None, settings: browser_settings().into(), initial_state: Arc::default() };
        let pool = Pool { name: "main".into(), description: String::new(), instances: vec![instance; self.browsers] };
        Layout {
            pools: vec![pool],
            default: 0,
            is_named: self.is_named_pool,
            max_browsers: self.browsers,
            per_owner: self.browsers_per_owner,
        }
    }

    fn limits(&self) -> Limits {
        Limits {
            queued_calls: self.queued_calls,
            wait: self.timeout_queue,
            call: self.timeout_call,
            person: self.timeout_person,
            idle: self.idle,
            idle_when_busy: self.idle_when_busy,
            memory: None,
        }
    }
}

fn browser_settings() -> Settings {
    Settings {
        engine: EngineKind::Chromium,
        channel: Default::default(),
        executable: None,
        install_dir: Default::default(),
        install_command: String::new(),
        headless: true,
        sandbox: true,
        viewport: Size { width: 1280, height: 720 },
        persona: Default::default(),
        permissions: Vec::new(),
        arguments: Vec::new(),
        extensions: Vec::new(),
        block_service_workers: false,
        passkeys: false,
        opens_files: false,
        aids: Default::default(),
        test_id_attribute: "data-testid".into(),
        init_scripts: Vec::new(),
        ignore_https_errors: false,
        network: Arc::default(),
        home: Hosting::Process,
        images: ImageResponses::Allow,
        blob_threshold: 1 << 20,
        timeout_action: seconds(5),
        timeout_navigation: HOUR,
        timeout_settle: seconds(2),
        max_reply_chars: 10_000,
        max_tabs: 10,
        max_download: 1 << 20,
        max_nesting: 10,
        max_history: 100,
    }
}

pub struct Server {
    pub browsers: ScriptedBrowsers,
    pub registry: Addr<SessionRegistry>,
    pub meters: Meters,
    _folder: TempDir,
}

impl Server {
    /// Pauses the clock, and starts the actors on the test's own thread.
    pub fn start(config: Config) -> Self {
        tokio::time::pause();
        let browsers = ScriptedBrowsers::install();
        let folder = tempfile::tempdir().unwrap();
        let meters = Series::new();
        let threads = Threads::start(0);
        let layout = Arc::new(config.layout());
        let pools = Pools::new(layout.clone(), config.keeps_spares, HOUR, threads.clone(), meters.clone());
        let blobs = BlobSettings {
            root: folder.path().join("blobs"),
            ttl: HOUR,
            largest: 1 << 20,
            quota: 1 << 20,
            cleanup_interval: HOUR,
        };
        let services = Services {
            pools: pools.start(),
            layout,
            files: Files {
                blobs: Blobs::start(blobs, meters.clone()),
                workspace: Default::default(),
                downloads_need_paths: false,
                opens_as_pages: false,
            },
            profiles: folder.path().join("profiles"),
            profile_key: None,
            meters: meters.clone(),
            limits: config.limits(),
            secrets: Default::default(),
            node: None,
        };
        let registry = SessionRegistry::start(services, threads, 100, config.session_ttl);
        Self { browsers, registry, meters, _folder: folder }
    }

    /// Opens a session that belongs to no connection.
    pub async fn client(&self, owner: &str) -> Client {
        let caller = Caller { owner: Owner::named(owner).unwrap(), ..Caller::default() };
        let opened = self.registry.send(OpenSession(caller.clone())).await.unwrap().unwrap();
        Client { registry: self.registry.clone(), caller, session: opened.keep() }
    }

    pub async fn session_count(&self) -> usize {
        self.registry.send(CountSessions).await.unwrap()
    }
}

pub struct Client {
    registry: Addr<SessionRegistry>,
    pub caller: Caller,
    pub session: SessionId,
}

impl Client {
    pub fn visit(&self, url: &str) -> SentCall {
        self.send(navigation_to(url), None)
    }

    pub fn visit_on_instance(&self, instance: usize, url: &str) -> SentCall {
        self.send(navigation_to(url), Some(PoolTarget { pool: 0, instance: Some(instance) }))
    }

    pub fn wait(&self, time: Duration) -> SentCall {
        self.send(Action::Wait(Wait { time: Some(time), ..Wait::default() }).into(), None)
    }

    /// Makes a call that needs a browser and changes nothing in it.
    pub fn look(&self) -> SentCall {
        self.wait(Duration::ZERO)
    }

    pub fn close_browser(&self) -> SentCall {
        self.send(Request::Close, None)
    }

    /// Returns the session as the console has it.
    pub async fn console(&self) -> ConsoleSession {
        let list = ListForConsole(Viewer::Everything, Some(self.session));
        self.registry.send(list).await.unwrap().remove(0)
    }

    pub async fn activity(&self) -> Activity {
        self.console().await.view.activity()
    }

    /// All calls are built here, and all answers are read in [`SentCall::answer`].
    fn send(&self, request: Request, pool_target: Option<PoolTarget>) -> SentCall {
        let (call, pending) = QueuedCall::new("test", request);
        self.registry.do_send(Submit { caller: self.caller.clone(), session: Some(self.session), pool_target, call });
        SentCall { pending }
    }
}

fn navigation_to(url: &str) -> Request {
    Action::Navigate(Navigation::To(url.into())).into()
}

/// A call that is on its way. Dropping it cancels the call.
#[must_use]
pub struct SentCall {
    pending: Pending,
}

impl SentCall {
    pub fn stage(&self) -> Stage {
        *self.pending.stage.borrow()
    }

    async fn answer(mut self) -> Result<Answer, Refusal> {
        self.pending.reply().await
    }

    /// Waits for the call to succeed, and returns the notices that came with its answer.
    pub async fn succeeds(self) -> Vec<Notice> {
        let answer = self.answer().await.expect("the call was refused");
        assert!(answer.outcome.result.is_ok(), "the call failed: {answer:?}");
        answer.notices
    }

    /// Waits for the call to fail in the browser.
    pub async fn error(self) -> Error {
        let answer = self.answer().await.expect("the call was refused");
        answer.outcome.result.expect_err("the call succeeded")
    }

    /// Waits for the actors to refuse the call.
    pub async fn refusal(self) -> Refusal {
        self.answer().await.expect_err("the call was answered")
    }
}

/// Like `assert!(matches!(..))`, but shows the value that did not match.
macro_rules! assert_matches {
    ($value:expr, $pattern:pat) => {
        match $value {
            $pattern => {}
            other => panic!("{other:?} does not match {}", stringify!($pattern)),
        }
    };
}
pub(super) use assert_matches;
