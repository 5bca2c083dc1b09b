//! Tells a script what has happened in the browser, by comparing the journal with what the script has been told.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::handle::BrowserHandle;
use crate::journal::{Request, Resource, State, Tab};
use crate::model::{DialogId, TabId};

/// These events can be many, so they are sent only once the script listens for them.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Topic {
    Console,
    Network,
}

pub struct Reporter {
    pub browser: BrowserHandle,
    outbox: mpsc::Sender<String>,
    told: RefCell<Told>,
}

#[derive(Default)]
struct Told {
    tabs: Value,
    dialog: Option<DialogId>,
    downloads: HashSet<String>,
    /// How many console messages each tab had.
    console: Option<HashMap<TabId, usize>>,
    network: Option<HashMap<TabId, ToldRequests>>,
}

#[derive(Default)]
struct ToldRequests {
    total: usize,
    /// The numbers of those that have not ended, each with whether its response has been told.
    running: BTreeMap<usize, bool>,
}

impl Reporter {
    pub fn new(browser: BrowserHandle, outbox: mpsc::Sender<String>) -> Self {
        let downloads = browser.journal.read(|state| state.downloads.iter().map(|each| each.id.clone()).collect());
        Self { browser, outbox, told: RefCell::new(Told { downloads, ..Told::default() }) }
    }

    pub async fn send(&self, message: Value) {
        let _ = self.outbox.send(message.to_string()).await;
    }

    /// Sends the topic's events from now on.
    pub fn watch(&self, topic: Topic) {
        let mut told = self.told.borrow_mut();
        self.browser.journal.read(|state| match topic {
            Topic::Console => {
                let totals = state.tabs.iter().map(|tab| (tab.id.clone(), tab.console.total()));
                told.console.get_or_insert_with(|| totals.collect());
            }
            Topic::Network => {
                let so_far = |tab: &Tab| ToldRequests { total: tab.requests.total(), running: BTreeMap::new() };
                told.network
                    .get_or_insert_with(|| state.tabs.iter().map(|tab| (tab.id.clone(), so_far(tab))).collect());
            }
        });
    }

    /// The events that the script has not been told of. They count as told.
    pub fn take_news(&self) -> Vec<Value> {
        self.browser.journal.read(|state| self.told.borrow_mut().news(state))
    }

    /// Sends events as they happen, for as long as this is awaited.
    pub async fn follow<Never>(&self) -> Never {
        loop {
            let any_news = |state: &State| Some(self.told.borrow_mut().news(state)).filter(|news| !news.is_empty());
            let news = self.browser.journal.wait(any_news).await;
            self.send(json!({ "events": news })).await;
        }
    }
}

impl Told {
    fn news(&mut self, state: &State) -> Vec<Value> {
        let mut news = Vec::new();
        let summary = |tab: &Tab| json!({ "id": tab.id, "url": tab.url, "documents": tab.documents });
        let tabs: Value = state.tabs.iter().map(summary).collect();
        if tabs != self.tabs {
            news.push(json!({ "type": "tabs", "tabs": tabs }));
            self.tabs = tabs;
        }
        for tab in &state.tabs {
            if let Some(network) = &mut self.network {
                network.entry(tab.id.clone()).or_default().add_news(tab, &mut news);
            }
            if let Some(console) = &mut self.console {
                let told = console.insert(tab.id.clone(), tab.console.total()).unwrap_or_default();
                for (_, message) in tab.console.numbered(true).filter(|(number, _)| *number > told) {
                    news.push(json!({ "type": "console", "tab": tab.id, "kind": message.kind, "text": message.text }));
                }
            }
        }
        for download in state.downloads.iter().filter(|download| self.downloads.insert(download.id.clone())) {
            news.push(json!({ "type": "download", "id": download.id, "name": download.name }));
        }
        if let Some((tab, dialog)) = state.dialog()
            && self.dialog.replace(dialog.id) != Some(dialog.id)
        {
            news.push(json!({
                "type": "dialog",
                "tab": tab,
                "kind": dialog.kind,
                "message": dialog.message.as_str(),
                "defaultValue": dialog.default_text.as_str(),
                "asksToLeave": dialog.asks_to_leave(),
            }));
        }
        news
    }
}

impl ToldRequests {
    fn add_news(&mut self, tab: &Tab, news: &mut Vec<Value>) {
        let oldest_of_interest = self.running.keys().next().copied().unwrap_or(self.total + 1);
        for (number, request) in tab.requests.numbered(true).skip_while(|(number, _)| *number < oldest_of_interest) {
            let mut tell =
                |kind| news.push(json!({ "type": kind, "tab": tab.id, "request": describe(number, request) }));
            if number > self.total {
                tell("request");
                self.running.insert(number, false);
            }
            let Some(has_response) = self.running.get_mut(&number) else { continue };
            if request.status.is_some() && !std::mem::replace(has_response, true) {
                tell("response");
            }
            if request.took.is_some() {
                tell(if request.failure.is_some() { "requestfailed" } else { "requestfinished" });
                self.running.remove(&number);
            }
        }
        self.total = tab.requests.total();
    }
}

pub fn describe(number: usize, request: &Request) -> Value {
    let resource = match request.resource {
        Resource::Document => "document",
        Resource::Data => "fetch",
        Resource::Code => "script",
        Resource::Other => "other",
    };
    json!({
        "number": number,
        "url": request.url,
        "method": request.method,
        "resource": resource,
        "status": request.status,
        "failure": request.failure,
        "requestHeaders": request.request_headers,
        "responseHeaders": request.response_headers,
    })
}
