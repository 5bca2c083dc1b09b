//! Sends mouse and keyboard events. Chromium wants each event to state what is held down, so that is tracked here.

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams,
    MouseButton,
};
use futures::FutureExt;
use futures::future::BoxFuture;
use troupe_platform::{KeyPress, SYSTEM, editing_command};

use super::session::Session;
use crate::engine::input::{Input, Key, Modifier};
use crate::error::Result;
use crate::model::{Button, Point};

/// The pressure that a mouse reports while a button is down.
const PRESSED_FORCE: f64 = 0.5;

#[derive(Default)]
pub struct InputState {
    position: Point,
    held_button: Option<Button>,
    /// The bits of the modifier keys that are down.
    modifiers: i64,
}

impl InputState {
    /// Sends the event at once. The future resolves when the page has handled it.
    pub fn send(&mut self, session: &Session, event: &Input) -> BoxFuture<'static, Result<()>> {
        match event {
            Input::Move(point) => session.execute(self.move_to(*point)).boxed(),
            Input::Press { button, clicks } => session.execute(self.press(*button, *clicks)).boxed(),
            Input::Release { button, clicks } => session.execute(self.release(*button, *clicks)).boxed(),
            Input::Wheel { at, by } => session.execute(self.turn_wheel(*at, *by)).boxed(),
            Input::KeyDown(key) => session.execute(self.key_down(key)).boxed(),
            Input::KeyUp(key) => session.execute(self.key_up(key)).boxed(),
            Input::Text(text) => session.execute(InsertTextParams::new(text)).boxed(),
        }
    }

    fn move_to(&mut self, point: Point) -> DispatchMouseEventParams {
        self.position = point;
        self.mouse_event(DispatchMouseEventType::MouseMoved, self.held_button, 0)
    }

    fn press(&mut self, button: Button, clicks: u8) -> DispatchMouseEventParams {
        self.held_button = Some(button);
        self.mouse_event(DispatchMouseEventType::MousePressed, Some(button), clicks)
    }

    fn release(&mut self, button: Button, clicks: u8) -> DispatchMouseEventParams {
        self.held_button = None;
        self.mouse_event(DispatchMouseEventType::MouseReleased, Some(button), clicks)
    }

    fn turn_wheel(&mut self, at: Point, by: Point) -> DispatchMouseEventParams {
        self.position = at;
        let event = self.mouse_event(DispatchMouseEventType::MouseWheel, None, 0);
        DispatchMouseEventParams { delta_x: Some(by.x), delta_y: Some(by.y), ..event }
    }

    fn key_down(&mut self, key: &Key) -> DispatchKeyEventParams {
        if let Some(modifier) = key.modifier() {
            self.modifiers |= modifier_bit(modifier);
        }
        // With any modifier but Shift, a key is a shortcut and types nothing.
        let is_shortcut = self.modifiers & !modifier_bit(Modifier::Shift) != 0;
        match key.text() {
            Some(text) if !is_shortcut => DispatchKeyEventParams {
                text: Some(text.into()),
                unmodified_text: Some(text.into()),
                ..self.key_event(DispatchKeyEventType::KeyDown, key)
            },
            _ => DispatchKeyEventParams {
                commands: editing_command(SYSTEM, self.key_press(key)).map(|command| vec![command]),
                ..self.key_event(DispatchKeyEventType::RawKeyDown, key)
            },
        }
    }

    fn key_press(&self, key: &Key) -> KeyPress<'static> {
        let is_down = |modifier| self.modifiers & modifier_bit(modifier) != 0;
        KeyPress {
            code: key.code,
            alt: is_down(Modifier::Alt),
            control: is_down(Modifier::Control),
            meta: is_down(Modifier::Meta),
            shift: is_down(Modifier::Shift),
        }
    }

    fn key_up(&mut self, key: &Key) -> DispatchKeyEventParams {
        if let Some(modifier) = key.modifier() {
            self.modifiers &= !modifier_bit(modifier);
        }
        self.key_event(DispatchKeyEventType::KeyUp, key)
    }

    fn mouse_event(
        &self,
        kind: DispatchMouseEventType,
        button: Option<Button>,
        clicks: u8,
    ) -> DispatchMouseEventParams {
        DispatchMouseEventParams {
            modifiers: Some(self.modifiers),
            button: Some(button.map_or(MouseButton::None, cdp_button)),
            buttons: Some(self.held_button.map_or(0, button_bit)),
            click_count: Some(clicks.into()),
            force: self.held_button.map(|_| PRESSED_FORCE),
            ..DispatchMouseEventParams::new(kind, self.position.x, self.position.y)
        }
    }

    fn key_event(&self, kind: DispatchKeyEventType, key: &Key) -> DispatchKeyEventParams {
        DispatchKeyEventParams {
            modifiers: Some(self.modifiers),
            key: Some(key.name.clone()),
            code: Some(key.code.into()),
            windows_virtual_key_code: Some(key.key_code),
            ..DispatchKeyEventParams::new(kind)
        }
    }
}

fn modifier_bit(modifier: Modifier) -> i64 {
    match modifier {
        Modifier::Alt => 1,
        Modifier::Control => 2,
        Modifier::Meta => 4,
        Modifier::Shift => 8,
    }
}

fn button_bit(button: Button) -> i64 {
    match button {
        Button::Left => 1,
        Button::Right => 2,
        Button::Middle => 4,
    }
}

fn cdp_button(button: Button) -> MouseButton {
    match button {
        Button::Left => MouseButton::Left,
        Button::Right => MouseButton::Right,
        Button::Middle => MouseButton::Middle,
    }
}
