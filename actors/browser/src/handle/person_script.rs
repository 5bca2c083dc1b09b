//! Calls `scripts/person.js`, for what input events alone cannot do or find out.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::BrowserHandle;
use super::gesture::{Choice, Feedback};
use crate::engine::World;
use crate::model::{Ability, Frame};
use crate::text::Passwords;
use crate::{Error, Point, Result, json, scripts};

impl BrowserHandle {
    /// If the frame's focus is in a password field, has replies mask what that will hold once `typed` is in it. Says
    /// whether the focus is in one.
    pub(crate) async fn remember_password(&self, frame: &Frame, typed: &str, passwords: &Passwords) -> Result<bool> {
        let password: Option<String> = self.call_person_script(frame, "passwordAfter", typed).await?;
        if let Some(password) = &password {
            passwords.add_draft(password);
        }
        Ok(password.is_some())
    }

    /// Returns feedback if the script has dealt with a press at this point of the frame, which then must not be sent.
    pub(super) async fn intercept_press(&self, frame: &Frame, point: Point) -> Option<Feedback> {
        let feedback = self.call_person_script(frame, "interceptPress", point).await.ok().flatten()?;
        self.keep_for_later(frame, &feedback);
        Some(feedback)
    }

    pub(super) async fn open_focused_list(&self, frame: &Frame) -> bool {
        self.call_person_script(frame, "openFocusedList", ()).await.unwrap_or_default()
    }

    /// Finds out whether the last click or key has copied something, or made the page ask for files.
    pub(super) async fn take_effects(&self, frame: &Frame) -> Feedback {
        let feedback = self.call_person_script(frame, "takeEffects", ()).await.unwrap_or_default();
        self.keep_for_later(frame, &feedback);
        feedback
    }

    /// Answers the picker that was last opened.
    pub(super) async fn pick(&self, choice: Choice) -> Result<()> {
        let frame = self.journal.with_person(|person| person.picking_in.take()).ok_or(Error::DocumentGone)?;
        let was_taken = self.call_person_script(&frame, "pick", choice).await?;
        if was_taken { Ok(()) } else { Err(Error::DocumentGone) }
    }

    /// Gives the page a paste event, and says whether the text has been dealt with.
    pub(super) async fn offer_paste(&self, frame: &Frame, text: &str) -> bool {
        let script = scripts::person("paste", text);
        self.engine.evaluate(frame, World::Page, &script).await.is_ok_and(|was_taken| was_taken == "true")
    }

    fn keep_for_later(&self, frame: &Frame, Feedback { copied, picker }: &Feedback) {
        self.journal.with_person(|person| {
            if copied.is_some() {
                person.copied.clone_from(copied);
            }
            if picker.is_some() {
                person.picking_in = Some(frame.clone());
            }
        });
    }

    async fn call_person_script<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        operation: &str,
        request: impl Serialize,
    ) -> Result<T> {
        let call = format!("typeof troupeAgent === 'undefined' ? '' : {}", scripts::person(operation, request));
        let mut reply = self.engine.evaluate(frame, World::Agent, &call).await?;
        if reply.is_empty() {
            self.install_agent(frame).await?;
            reply = self.engine.evaluate(frame, World::Agent, &call).await?;
        }
        json::decode(&reply)
    }

    /// A person can reach a document before any action has, and not every engine installs our scripts by itself.
    async fn install_agent(&self, frame: &Frame) -> Result<()> {
        if self.engine.has(Ability::IsolatedWorld) {
            self.engine.evaluate(frame, World::Page, &format!("(({})(), '')", *scripts::PROBE)).await?;
            self.engine.evaluate(frame, World::Agent, &format!("(({})(), '')", *scripts::AGENT)).await?;
        } else {
            self.engine.evaluate(frame, World::Page, &format!("({}, '')", *scripts::LATE_INSTALL)).await?;
        }
        Ok(())
    }
}
