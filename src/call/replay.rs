//! Runs a flow. Each step finds its elements, is made as an ordinary call, and is then held to its expectation.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use troupe_actors::Refusal;
use troupe_actors::session::Request;
use troupe_browser::actions::{Action, ActionResult, Call, CallOptions, Outcome, Recognized, TakeSnapshot, Wait};
use troupe_browser::{Description, StoredFile};

use super::flows::Loaded;
use super::{Follower, ToolCall};
use crate::flow::{Expectation, Observed, Step, Values, repaired_target, targets_in, tidy_description, with_repairs};
use crate::reply::flows::{self, Replayed, Stop};
use crate::reply::{Reply, ReplyBody, Wording};
use crate::server::Conversation;

const MOST_REPEATS: usize = 100;
const BETWEEN_LOOKS: Duration = Duration::from_millis(150);

/// What a replay has gathered so far.
#[derive(Default)]
struct Progress {
    replayed: Replayed,
    /// The steps that were healed and then had their expected effect, by index and with their placeholders.
    repairs: Vec<(usize, Step)>,
    files: Vec<StoredFile>,
    data: Vec<Value>,
}

/// Why a step ends the replay.
enum Halt {
    Stopped(Stop),
    Refused(Refusal),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl<F: Follower> ToolCall<'_, F> {
    pub(super) async fn replay(
        &mut self,
        loaded: Loaded,
        given: Values,
        conversation: Arc<Conversation>,
    ) -> Result<Reply, Refusal> {
        let values = match loaded.flow.values(given) {
            Ok(values) => values,
            Err(problem) => return Ok(Reply::failure(problem)),
        };
        // A value without a default is a password, even if its field turns out to be missing.
        for (name, _) in loaded.flow.parameters.iter().filter(|(_, default)| default.is_none()) {
            if self.server.secrets.used_by(self.caller.owner.name()).names().all(|secret| secret != values.0[name]) {
                conversation.session.passwords.add(&values.0[name]);
            }
        }
        let limit = self.server.config.flags.limits.timeout_call;
        let mut progress = Progress::default();
        let mut stopped = None;
        for (index, step) in loaded.flow.steps.iter().enumerate() {
            let time_left = limit.saturating_sub(self.record.began.elapsed());
            let ran =
                tokio::time::timeout(time_left, self.run_step(index, step, &values, &mut progress, &conversation))
                    .await;
            let stop = match ran.unwrap_or(Err(Refusal::Overdue(limit).into())) {
                Ok(()) => continue,
                Err(Halt::Stopped(stop)) => stop,
                Err(Halt::Refused(refusal)) => Stop::Failed(crate::reply::sessions::refusal(&refusal)),
            };
            stopped = Some((index, stop));
            break;
        }

        let Progress { mut replayed, repairs, files, data } = progress;
        replayed.title.clone_from(&loaded.title);
        replayed.steps = loaded.flow.steps.iter().map(Step::summary).collect();
        if let Some(text) = with_repairs(&loaded.text, &repairs).filter(|_| !repairs.is_empty()) {
            replayed.has_saved_repairs = self.rewrite_flow(loaded, text).await;
        }
        let renderer = &conversation.renderer;
        let request = if stopped.is_some() { Action::Snapshot(TakeSnapshot::default()).into() } else { Request::Wait };
        let (_, answer) = self.submit(request).await?;
        let text = match stopped {
            Some((index, stop)) => replayed.stopped(index, &stop, &renderer.page_or_failure(&answer.outcome)),
            None => replayed.finished(),
        };
        let has_failed = replayed.steps.len() > replayed.done;
        let wording = Wording::custom(move |_, context| {
            let text = [context.lines(|_| true), vec![text]].concat().join("\n");
            Some(if has_failed {
                ReplyBody::Failure(text)
            } else {
                ReplyBody::Text { head: String::new(), body: text }
            })
        });
        let mut reply = self.render(conversation, answer, wording, None).await;
        reply.files = files;
        reply.data = reply.data.map(|_| data.into());
        Ok(reply)
    }

    async fn run_step(
        &mut self,
        index: usize,
        written: &Step,
        values: &Values,
        progress: &mut Progress,
        conversation: &Conversation,
    ) -> Result<(), Halt> {
        let mut step = values.fill_in(written);
        let mut healed = Vec::new();
        let mut observed = Observed::default();
        for repeats in 0.. {
            let is_done = match &step.until {
                Some(text) => self.look(conversation).await?.shows(text, values),
                None => repeats == 1,
            };
            if is_done {
                break;
            }
            if repeats == MOST_REPEATS {
                return Err(Halt::Stopped(Stop::Unmet(vec![format!("{:?}", step.until.unwrap_or_default())])));
            }
            let Some(arguments) = self.find_targets(&mut step, &mut healed, conversation).await? else {
                progress.replayed.needless.push(index);
                progress.replayed.done += 1;
                return Ok(());
            };
            observed = self.call_step(index, &step, arguments, progress).await?;
        }
        if let Some(message) = step.expect.unexpected_failure(&observed) {
            return Err(Halt::Stopped(Stop::Complaint(message.into())));
        }
        self.await_expectation(step.expect.clone().unmet(&observed, values), values, conversation).await?;

        progress.replayed.done += 1;
        progress.replayed.place = observed.place.or(progress.replayed.place.take());
        if !healed.is_empty() {
            progress.replayed.healed.push((index, healed));
            // Only the targets are taken over, so that the rest keeps the placeholders that it was written with.
            let mut repaired = written.clone();
            let mut found = values.take_out(&step);
            for (target, new) in targets_in(&mut repaired.arguments).into_iter().zip(targets_in(&mut found.arguments)) {
                *target = new.take();
            }
            progress.repairs.push((index, repaired));
        }
        Ok(())
    }

    /// Returns the arguments with a ref for each description. A description that has had to change is replaced in `step`.
    ///
    /// There are none if the step would only undo what it is meant to do.
    async fn find_targets(
        &mut self,
        step: &mut Step,
        healed: &mut Vec<String>,
        conversation: &Conversation,
    ) -> Result<Option<Value>, Halt> {
        let renderer = &conversation.renderer;
        let mut arguments = step.arguments.clone();
        for (argument, target) in targets_in(&mut arguments).into_iter().zip(targets_in(&mut step.arguments)) {
            let Ok(description) = Description::deserialize(&*target) else { continue };
            let element = match self.perform(Action::Recognize(description.into()), conversation).await?.result {
                Ok(ActionResult::Recognize(Recognized::Same(element))) => element,
                Ok(ActionResult::Recognize(Recognized::Changed { element, description })) => {
                    let new = repaired_target(target, tidy_description(&renderer.prose(&description)));
                    healed.push(flows::change_of_target(target, &new));
                    *target = new;
                    element
                }
                Ok(ActionResult::Recognize(Recognized::Switched)) => return Ok(None),
                Ok(ActionResult::Recognize(Recognized::Doubt(closest))) => {
                    return Err(Halt::Stopped(Stop::Doubt {
                        wanted: flows::target(target),
                        closest: renderer.candidates(&closest),
                    }));
                }
                Ok(_) => unreachable!("an action has its own kind of result"),
                Err(error) => return Err(Halt::Stopped(Stop::NotBegun(renderer.failure(&error)))),
            };
            *argument = format!("e{}", element.number).into();
        }
        Ok(Some(arguments.into()))
    }

    async fn call_step(
        &mut self,
        index: usize,
        step: &Step,
        mut arguments: Value,
        progress: &mut Progress,
    ) -> Result<Observed, Halt> {
        if let Some(session) = self.session {
            arguments["session"] = json!(session);
        }
        let mut call = ToolCall::new(self.server, self.caller, self.follower, "");
        call.is_step_of_flow = true;
        call.pool_target = self.pool_target;
        let (reply, observed) = Box::pin(call.answer(&step.tool_name(), arguments)).await;
        let reply = reply.unwrap_or_else(|| Reply::failure("There is no such tool."));
        if reply.failed {
            return Err(Halt::Stopped(Stop::Failed(reply.text)));
        }
        let (observed, content) = observed.unwrap_or_default();
        if step.yields_data() && !content.is_empty() {
            progress.replayed.contents.push((index, content));
            progress.data.extend(reply.data);
        }
        let pictures = reply.pictures.into_iter().filter_map(|picture| picture.file);
        let files: Vec<_> = reply.files.into_iter().chain(pictures).collect();
        progress.replayed.files.extend(files.clone());
        progress.files.extend(files);
        Ok(observed)
    }

    /// Looks at the page until all that is still expected has come.
    async fn await_expectation(
        &mut self,
        mut unmet: Expectation,
        values: &Values,
        conversation: &Conversation,
    ) -> Result<(), Halt> {
        let layout = &self.server.layout;
        let deadline =
            Instant::now() + layout.instance(self.pool_target.unwrap_or(layout.anywhere())).settings.timeout_action;
        while !unmet.is_empty() {
            let is_last_try = Instant::now() >= deadline;
            let pause = Action::Wait(Wait { time: Some(BETWEEN_LOOKS), ..Wait::default() });
            unmet =
                unmet.unmet(&Observed::of(&self.perform(pause, conversation).await?, &conversation.renderer), values);
            if unmet.needs_whole_page() {
                unmet = unmet.unmet(&Observed { has_changed: false, ..self.look(conversation).await? }, values);
            }
            if is_last_try && !unmet.is_empty() {
                return Err(Halt::Stopped(Stop::Unmet(unmet.parts())));
            }
        }
        Ok(())
    }

    async fn look(&mut self, conversation: &Conversation) -> Result<Observed, Refusal> {
        let whole = Action::Snapshot(TakeSnapshot { whole: true, ..TakeSnapshot::default() });
        Ok(Observed::of(&self.perform(whole, conversation).await?, &conversation.renderer))
    }

    /// Performs an action that is no step. What the client must not miss of it goes into the flow's reply.
    async fn perform(&mut self, action: Action, conversation: &Conversation) -> Result<Outcome, Refusal> {
        let options = CallOptions { is_unread: true, ..CallOptions::default() };
        let (_, answer) = self.submit(Request::Act(Call { action, options })).await?;
        conversation.renderer.postpone(&answer, &conversation.leftovers);
        Ok(answer.outcome)
    }
}
