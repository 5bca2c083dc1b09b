//! The one stream of a browser's events. Replies, traces and notifications all take theirs from it.

use std::fmt;

use super::{ConsoleMessage, Journal, Level, Request, State};
use crate::model::TabId;
use crate::text::PageText;

const MOST_INCIDENTS: usize = 100;

#[derive(Clone, Copy)]
pub enum BrowserEvent<'a> {
    Console(&'a ConsoleMessage),
    /// The outcome is the status or the reason.
    RequestFailed {
        request: &'a Request,
        outcome: &'a str,
    },
    RequestEnded(&'a Request),
    TabOpened(&'a TabId),
}

/// An event that the next reply mentions.
#[derive(Clone, Debug, PartialEq)]
pub enum Incident {
    ConsoleError(String),
    RequestFailed { method: String, url: String, outcome: String },
    TabOpened(TabId),
}

/// An event that a client can ask to hear of at once.
#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub text: PageText,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    ConsoleError,
    Exception,
    FailedRequest,
}

impl BrowserEvent<'_> {
    fn as_incident(self) -> Option<Incident> {
        match self {
            Self::Console(message) if message.level() == Level::Error => {
                Some(Incident::ConsoleError(message.text.clone()))
            }
            Self::RequestFailed { request, outcome } => Some(Incident::RequestFailed {
                method: request.method.clone(),
                url: request.url.clone(),
                outcome: outcome.to_owned(),
            }),
            Self::TabOpened(tab) => Some(Incident::TabOpened(tab.clone())),
            Self::Console(_) | Self::RequestEnded(_) => None,
        }
    }

    pub fn as_problem(self) -> Option<Problem> {
        match self {
            Self::Console(message) if message.level() == Level::Error => {
                let kind = if message.kind == "exception" { ProblemKind::Exception } else { ProblemKind::ConsoleError };
                Some(Problem { kind, text: message.text.as_str().into() })
            }
            Self::RequestFailed { request, outcome } => {
                let text = format!("{} {} {outcome}", request.method, request.url);
                Some(Problem { kind: ProblemKind::FailedRequest, text: text.into() })
            }
            _ => None,
        }
    }
}

pub(super) struct Listener {
    name: &'static str,
    hear: Box<dyn Fn(BrowserEvent) + Send + Sync>,
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Journal {
    /// Calls `hear` as each event arrives, and so before the reply to the call that caused it. It must not block.
    /// A listener replaces any earlier one of the same name.
    pub fn listen(&self, name: &'static str, hear: impl Fn(BrowserEvent) + Send + Sync + 'static) {
        self.change(|state| {
            state.listeners.retain(|listener| listener.name != name);
            state.listeners.push(Listener { name, hear: Box::new(hear) });
        });
    }

    /// Takes out the chosen incidents, which no later reply will then mention.
    pub fn take_incidents(&self, is_chosen: impl Fn(&Incident) -> bool) -> Vec<Incident> {
        self.change(|state| state.incidents.extract_if(.., |incident| is_chosen(incident)).collect())
    }
}

impl State {
    /// What no reply has mentioned yet.
    pub fn incidents(&self) -> &[Incident] {
        &self.incidents
    }

    pub(super) fn emit(&mut self, event: BrowserEvent) {
        // The number of tabs has a limit of its own, and a new tab holds nothing that a person has typed.
        let is_tab = matches!(event, BrowserEvent::TabOpened(_));
        if self.is_with_person() && !is_tab {
            return;
        }
        for listener in &self.listeners {
            (listener.hear)(event);
        }
        if let Some(incident) = event.as_incident()
            && (is_tab || self.incidents.len() < MOST_INCIDENTS)
            && !self.incidents.contains(&incident)
        {
            self.incidents.push(incident);
        }
    }
}
