//! Input from a person who has taken control. Meanwhile the journal keeps nothing that they could have typed.

use std::time::Duration;

use tokio::time::timeout;

use super::BrowserHandle;
use super::gesture::{Feedback, Gesture};
use crate::engine::input::{Chord, Input, Key, holding};
use crate::engine::{Surface, World};
use crate::journal::Place;
use crate::model::{Ability, Frame};
use crate::text::Passwords;
use crate::{Button, Error, Modifier, Navigation, Point, Result, json};

const GESTURE_TIMEOUT: Duration = Duration::from_secs(5);
/// A click or a key is not repeated as a move is, so it gets longer.
const INPUT_TIMEOUT: Duration = Duration::from_secs(10);
/// A paste or a file may be megabytes long.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(30);
const DEEPEST_FRAME: usize = 8;

impl BrowserHandle {
    pub fn begin_private(&self) {
        self.journal.begin_private(self.place());
    }

    /// Records that this browser replaces one that the person was using, and in which they may have done anything.
    pub fn note_restart_for_person(&self) {
        self.journal.with_person(|person| {
            person.has_acted = true;
            person.began_at = None;
        });
    }

    fn place(&self) -> Place {
        let tab = self.current();
        let url = self.journal.read_tab(&tab, |tab| tab.url.clone()).unwrap_or_default();
        Place { tab, url }
    }

    /// Ends the person's private use, and releases a mouse button that is still down.
    pub fn end_private(&self) {
        if let Some(button) = self.journal.end_private(self.place()) {
            let browser = self.clone();
            tokio::spawn(async move {
                let surface = Surface::from(browser.current().top());
                let release = [Input::Release { button, clicks: 1 }];
                timeout(GESTURE_TIMEOUT, browser.engine.input(&surface, &release)).await
            });
        }
    }

    /// Performs a gesture, and adds any password that it types to `passwords`. Returns early if a dialog opens, since
    /// that blocks the page until a later gesture.
    pub async fn perform(&self, gesture: Gesture, passwords: &Passwords) -> Result<Feedback> {
        if !gesture.only_looks() {
            self.journal.with_person(|person| person.has_acted = true);
        }
        // A dialog that was open when its page crashed blocks nothing.
        let ignores_dialog = matches!(gesture, Gesture::Dialog { .. }) || self.has_page_crashed();
        let limit = match gesture {
            Gesture::Paste { .. } | Gesture::Pick(_) => TRANSFER_TIMEOUT,
            _ if gesture.is_input() => INPUT_TIMEOUT,
            _ => GESTURE_TIMEOUT,
        };
        tokio::select! {
            biased;
            () = self.journal.wait_for(|state| state.dialog().is_some()), if !ignores_dialog => Ok(Feedback::default()),
            done = timeout(limit, self.apply(gesture, passwords)) => done.unwrap_or(Err(Error::Busy)),
        }
    }

    async fn apply(&self, gesture: Gesture, passwords: &Passwords) -> Result<Feedback> {
        match gesture {
            Gesture::Move { at } => self.send_at(self.in_pixels(at).await?, Vec::new()).await?,
            Gesture::Press { at, button, clicks, modifiers } => {
                return self.press(at, button, clicks, &modifiers).await;
            }
            Gesture::Release { at, button, clicks, modifiers } => {
                return self.release(at, button, clicks, &modifiers).await;
            }
            Gesture::Wheel { at, by } => {
                let at = self.in_pixels(at).await?;
                self.send_at(at, vec![Input::Wheel { at, by }]).await?;
            }
            Gesture::Key { key, modifiers } => return self.press_key(&key, &modifiers, passwords).await,
            Gesture::Text { text } => {
                let focus = self.innermost(None).await;
                let _ = self.remember_password(&focus.frame, &text, passwords).await;
                self.send(focus, &[Input::Text(text)]).await?;
            }
            Gesture::Paste { text, prefers_copy } => {
                let copied = self.journal.with_person(|person| person.copied.clone()).filter(|_| prefers_copy);
                self.paste(copied.unwrap_or(text), passwords).await?;
            }
            Gesture::Tab { index } => self.show_tab(index).await?,
            Gesture::Dialog { accept, text } => self.answer_open_dialog(accept, text.as_deref(), passwords).await?,
            Gesture::Pick(choice) => self.pick(choice).await?,
            Gesture::Back => self.engine.navigate(&self.current(), &Navigation::Back).await?,
            Gesture::Reload => self.reload().await?,
        }
        Ok(Feedback::default())
    }

    async fn press(&self, at: Point, button: Button, clicks: u8, modifiers: &[Modifier]) -> Result<Feedback> {
        let point = self.in_pixels(at).await?;
        let target = self.innermost(Some(point)).await;
        let in_frame = Point { x: point.x - target.origin.x, y: point.y - target.origin.y };
        if button == Button::Left
            && let Some(feedback) = self.intercept_press(&target.frame, in_frame).await
        {
            return Ok(feedback);
        }
        self.journal.with_person(|person| person.held_button = Some(button));
        self.send_at(point, holding(modifiers, [Input::Press { button, clicks }])).await?;
        Ok(Feedback::default())
    }

    /// A button whose press was not sent is not released either.
    async fn release(&self, at: Point, button: Button, clicks: u8, modifiers: &[Modifier]) -> Result<Feedback> {
        if self.journal.with_person(|person| person.held_button.take()).is_none() {
            return Ok(Feedback::default());
        }
        let point = self.in_pixels(at).await?;
        let frame = self.innermost(Some(point)).await.frame;
        self.send_at(point, holding(modifiers, [Input::Release { button, clicks }])).await?;
        Ok(self.while_page_stays(self.take_effects(&frame)).await)
    }

    async fn press_key(&self, key: &str, modifiers: &[Modifier], passwords: &Passwords) -> Result<Feedback> {
        let focus = self.innermost(None).await;
        let frame = focus.frame.clone();
        let is_alt_arrow = modifiers == [Modifier::Alt] && matches!(key, "ArrowDown" | "ArrowUp");
        let opens_lists = is_alt_arrow || matches!(key, " " | "Enter" | "F4");
        if opens_lists && self.open_focused_list(&frame).await {
            return Ok(Feedback::default());
        }

        // The password is read first, since the key may submit it.
        let chord = Chord::new(modifiers, Key::named(key));
        let typed = chord.character().unwrap_or_default();
        let is_in_password = self.remember_password(&frame, typed, passwords).await.unwrap_or_default();
        self.send(focus, &chord.events(1)).await?;
        if !typed.trim().is_empty() {
            return Ok(Feedback::default());
        }

        // Any other key may have deleted, copied, or pressed a button.
        let effects = async {
            if is_in_password {
                let _ = self.remember_password(&frame, "", passwords).await;
            }
            self.take_effects(&frame).await
        };
        Ok(self.while_page_stays(effects).await)
    }

    /// A page that is being left answers no script until the next one has come, so it is not waited for.
    async fn while_page_stays(&self, effects: impl Future<Output = Feedback>) -> Feedback {
        let top = self.current().top();
        let leaving = self.journal.wait_for(|state| state.tab(&top.tab).is_none_or(|tab| tab.is_leaving(&top)));
        tokio::select! {
            feedback = timeout(GESTURE_TIMEOUT, effects) => feedback.unwrap_or_default(),
            () = leaving => Feedback::default(),
        }
    }

    /// A page that has crashed is opened by its address, since a reload would send a form again.
    async fn reload(&self) -> Result<()> {
        let Place { tab, url } = self.place();
        if !self.has_page_crashed() {
            return self.engine.navigate(&tab, &Navigation::Reload).await;
        }
        self.journal.forget_dialog(&tab);
        let url = if url.is_empty() { "about:blank".into() } else { url };
        self.engine.navigate(&tab, &Navigation::To(url)).await
    }

    async fn paste(&self, text: String, passwords: &Passwords) -> Result<()> {
        let focus = self.innermost(None).await;
        let _ = self.remember_password(&focus.frame, &text, passwords).await;
        if self.offer_paste(&focus.frame, &text).await {
            return Ok(());
        }
        self.send(focus, &[Input::Text(text)]).await
    }

    async fn show_tab(&self, index: usize) -> Result<()> {
        let tab = self.journal.read(|state| state.tabs.get(index).map(|tab| tab.id.clone()));
        let tab = tab.ok_or(Error::TabClosed)?;
        self.journal.assume_opener(&tab, self.current());
        self.choose_tab(tab.clone());
        self.engine.activate(&tab).await
    }

    async fn answer_open_dialog(&self, accept: bool, text: Option<&str>, passwords: &Passwords) -> Result<()> {
        let (tab, dialog) = self.journal.read(|state| state.open_dialog()).ok_or(Error::NoDialog)?;
        if dialog.asks_to_leave() && !accept {
            self.journal.forget_navigations(&tab);
        }
        if dialog.kind == "authentication"
            && let Some((_user, password)) = text.and_then(|text| text.split_once(':'))
        {
            passwords.add(password);
        }
        self.answer_dialog(&tab, accept, text).await
    }

    async fn in_pixels(&self, at: Point) -> Result<Point> {
        let size =
            self.engine.evaluate(&self.current().top(), World::Agent, "`[${innerWidth}, ${innerHeight}]`").await?;
        let (width, height): (f64, f64) = json::decode(&size)?;
        Ok(Point { x: at.x.clamp(0.0, 1.0) * (width - 1.0), y: at.y.clamp(0.0, 1.0) * (height - 1.0) })
    }

    /// Moves the mouse to a point, and sends the events there.
    async fn send_at(&self, point: Point, mut events: Vec<Input>) -> Result<()> {
        events.insert(0, Input::Move(point));
        let is_routed = self.engine.has(Ability::RoutedInput);
        let surface = if is_routed { self.current().top().into() } else { self.innermost(Some(point)).await };
        self.send(surface, &events).await
    }

    /// Sends input to a frame, or to the top frame if the engine routes it onward. Input that closes its tab or leaves
    /// its document is not acknowledged, but has worked.
    async fn send(&self, surface: Surface, events: &[Input]) -> Result<()> {
        let tab = surface.frame.tab.clone();
        let surface = if self.engine.has(Ability::RoutedInput) { tab.top().into() } else { surface };
        match self.engine.input(&surface, events).await {
            Ok(()) | Err(Error::DocumentGone | Error::TabClosed) => {}
            Err(error) => return Err(error),
        }
        let _ = self.engine.refresh(&tab).await;
        Ok(())
    }

    /// Descends to the frame under the point or, with no point, to the frame that has the focus. It assigns no refs,
    /// because those belong to the client.
    async fn innermost(&self, point: Option<Point>) -> Surface {
        let mut surface = Surface::from(self.current().top());
        for _ in 0..DEEPEST_FRAME {
            let Point { x, y } = surface.origin;
            let element = match point {
                Some(at) => format!("document.elementFromPoint({}, {})", at.x - x, at.y - y),
                None => "document.activeElement".into(),
            };
            let Ok(corner) = self.frame_corner(&surface.frame, &element).await else { break };
            let Ok(frame) = self.engine.child_frame(&surface.frame, &element).await else { break };
            surface = Surface { frame, origin: Point { x: x + corner.x, y: y + corner.y } };
        }
        surface
    }

    /// Finds where a frame's content begins in its parent. Fails if the expression `element` is not a frame.
    async fn frame_corner(&self, parent: &Frame, element: &str) -> Result<Point> {
        let script = format!(
            "((frame) => frame?.contentWindow ? JSON.stringify({{ \
             x: frame.getBoundingClientRect().x + frame.clientLeft, \
             y: frame.getBoundingClientRect().y + frame.clientTop }}) : '')({element})"
        );
        let corner = self.engine.evaluate(parent, World::Agent, &script).await?;
        json::decode(&corner)
    }
}
