//! The messages by which a person takes a session's browser over and hands it back.
//!
//! The actor handles these at once, even while a call is running, because a call runs in a task of its own. That call
//! may be waiting for this very person, so it goes on until its next step. Queued calls wait for the hand-back.

use std::time::Duration;

use actix::prelude::*;
use tokio::sync::watch;
use tokio::time::Instant;
use uuid::Uuid;

use super::control::{Control, HandBackReason, LinkHash, PersonRequest};
use super::task::Task;
use super::{BrowserActor, Stage};
use crate::refusal::Refusal;

/// A person whose connection has broken keeps control for this long, so that they can reconnect or reload.
const RECONNECT_GRACE: Duration = Duration::from_secs(10);

/// A person's hold on a browser. Dropping it hands the browser back, unless the person resumes within the grace period.
pub struct ControlGuard {
    pub key: Uuid,
    actor: Addr<BrowserActor>,
}

impl Drop for ControlGuard {
    fn drop(&mut self) {
        self.actor.do_send(PersonDisconnected { key: self.key });
    }
}

/// Records that the agent has asked for a person.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct RequestPerson(pub PersonRequest);

impl Handler<RequestPerson> for BrowserActor {
    type Result = ();

    fn handle(&mut self, RequestPerson(request): RequestPerson, _: &mut Context<Self>) {
        let control = self.view.read().control();
        self.view.set_control(control.after_request(request));
    }
}

/// The grounds on which a person asks for control.
#[derive(Clone, Copy, Debug)]
pub enum Claim {
    /// Nobody else has control.
    Vacant,
    /// They are reconnecting, and the key that they had is still the current one.
    Resume(Uuid),
    /// They are an admin, who may take control from anyone.
    Override,
}

/// Gives a person control under a new key. The answer is `None` if their claim does not hold.
#[derive(Message)]
#[rtype("Option<ControlGuard>")]
pub(crate) struct TakeOver {
    pub claim: Claim,
    /// The link by which the person came, if they are a guest.
    pub link: Option<LinkHash>,
}

impl Handler<TakeOver> for BrowserActor {
    type Result = Option<ControlGuard>;

    fn handle(&mut self, TakeOver { claim, link }: TakeOver, context: &mut Context<Self>) -> Self::Result {
        let control = self.view.read().control();
        let claim_holds = match claim {
            Claim::Vacant => !control.is_with_person(),
            Claim::Resume(key) => control.person_key() == Some(key),
            Claim::Override => true,
        };
        if !claim_holds || link.is_some_and(|link| !control.admits_guest(link)) {
            return None;
        }
        match self.view.read().handle() {
            // What a person types must stay out of the browser's recorded requests and console messages.
            Some(browser) if !control.is_with_person() => browser.begin_private(),
            None if !self.ending => self.queue.push_front(Task::Wake),
            _ => {}
        }
        let key = Uuid::new_v4();
        self.view.set_control(control.after_take_over(key, link));
        self.hold_calls_for_person(context);
        self.watch_idleness(Instant::now(), context);
        self.advance(context);
        Some(ControlGuard { key, actor: context.address() })
    }
}

/// Returns control to the agent. Unless this key has control, it does nothing and answers false.
#[derive(Message)]
#[rtype("bool")]
pub(crate) struct HandBack {
    pub key: Uuid,
    pub reason: HandBackReason,
}

impl Handler<HandBack> for BrowserActor {
    type Result = bool;

    fn handle(&mut self, HandBack { key, reason }: HandBack, context: &mut Context<Self>) -> bool {
        self.hand_back(key, reason, context)
    }
}

/// Says that the person's console is being closed or reloaded. Only the grace period tells which.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct PersonLeaving {
    pub key: Uuid,
}

impl Handler<PersonLeaving> for BrowserActor {
    type Result = ();

    fn handle(&mut self, PersonLeaving { key }: PersonLeaving, context: &mut Context<Self>) {
        let mut control = self.view.read().control();
        if let Control::Person { key: current, is_leaving, .. } = &mut control
            && *current == key
        {
            *is_leaving = true;
            self.view.set_control(control);
            self.start_grace_period(key, context);
        }
    }
}

/// Says that the person's stream has ended.
#[derive(Message)]
#[rtype("()")]
struct PersonDisconnected {
    key: Uuid,
}

impl Handler<PersonDisconnected> for BrowserActor {
    type Result = ();

    fn handle(&mut self, PersonDisconnected { key }: PersonDisconnected, context: &mut Context<Self>) {
        if self.view.read().control().person_key() == Some(key) {
            self.start_grace_period(key, context);
        }
    }
}

impl BrowserActor {
    fn hand_back(&mut self, key: Uuid, reason: HandBackReason, context: &mut Context<Self>) -> bool {
        if self.view.read().control().person_key() != Some(key) {
            return false;
        }
        if let Some(browser) = self.view.read().handle() {
            browser.end_private();
        }
        self.view.set_control(Control::HandedBack(reason));
        self.watch_idleness(Instant::now(), context);
        self.advance(context);
        true
    }

    /// A person who resumes in time gets a new key, so the delayed hand-back then does nothing.
    fn start_grace_period(&self, key: Uuid, context: &mut Context<Self>) {
        context.run_later(RECONNECT_GRACE, move |actor, context| {
            let has_left = matches!(actor.view.read().control(), Control::Person { is_leaving: true, .. });
            let reason = if has_left { HandBackReason::Left } else { HandBackReason::Disconnected };
            actor.hand_back(key, reason, context);
        });
    }

    /// Marks the queued calls as waiting for a person, and has each give up before its client would.
    pub(super) fn hold_calls_for_person(&mut self, context: &mut Context<Self>) {
        if !self.view.read().control().is_with_person() {
            return;
        }
        for task in &self.queue {
            let Task::Call(call, _) = task else { continue };
            let previous_stage = call.stage.send_replace(Stage::Held);
            if previous_stage != Stage::Held {
                let stage = call.stage.clone();
                context.run_later(self.services.limits.person, move |actor, _| actor.refuse_if_still_held(&stage));
            }
        }
    }

    /// A call has no id, so its stage channel identifies it.
    fn refuse_if_still_held(&mut self, stage: &watch::Sender<Stage>) {
        if !self.view.read().control().is_with_person() {
            return;
        }
        let is_this_call = |task: &Task| matches!(task, Task::Call(call, _) if call.stage.same_channel(stage));
        let Some(index) = self.queue.iter().position(is_this_call) else { return };
        if let Some(Task::Call(call, _)) = self.queue.remove(index) {
            call.refuse(Refusal::PersonInControl);
        }
    }
}
