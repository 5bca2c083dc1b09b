//! The journal's record of a person who has control. Meanwhile it keeps no request or message that they could cause.

use tokio::time::Instant;

use super::{Journal, State};
use crate::model::{Button, Frame, TabId};

/// The tab that is in front, and its address.
#[derive(Debug, PartialEq)]
pub struct Place {
    pub tab: TabId,
    pub url: String,
}

/// One person's use of the browser, from the take-over to the hand-back.
#[derive(Debug)]
pub struct PersonTurn {
    since: Instant,
    /// Where the agent had left the browser. That is unknown if the browser has been restarted since.
    pub began_at: Option<Place>,
    /// They have done more than move the mouse and scroll, so the page may be another than the agent last saw.
    pub has_acted: bool,
    pub held_button: Option<Button>,
    /// What they last cut or copied in a page.
    pub copied: Option<String>,
    /// The frame whose date or file they are choosing.
    pub picking_in: Option<Frame>,
}

impl Journal {
    /// From now on a person has control, and nothing that could hold their input is kept.
    pub fn begin_private(&self, place: Place) {
        let turn = PersonTurn {
            since: Instant::now(),
            began_at: Some(place),
            has_acted: false,
            held_button: None,
            copied: None,
            picking_in: None,
        };
        self.change(|state| state.person = Some(turn));
    }

    /// Forgets the requests that a person's input may be in, and returns the mouse button that they left down.
    pub fn end_private(&self, place: Place) -> Option<Button> {
        self.change(|state| {
            let turn = state.person.take()?;
            for tab in &mut state.tabs {
                tab.requests.drop_newest(|request| request.started >= turn.since);
            }
            if turn.has_acted {
                state.changed_by_person = Some(Instant::now());
                state.was_moved_by_person |= turn.began_at != Some(place);
            }
            turn.held_button
        })
    }

    /// Says whether a person has left the browser in another place than they found it. It says so only once.
    pub fn take_move_by_person(&self) -> bool {
        // Every action asks this, and a change would wake all who wait on the journal.
        self.read(|state| state.was_moved_by_person)
            && self.change(|state| std::mem::take(&mut state.was_moved_by_person))
    }

    /// Reads or changes the record of the person who has control. Without such a person, it returns the default.
    pub fn with_person<T: Default>(&self, change: impl FnOnce(&mut PersonTurn) -> T) -> T {
        self.change(|state| state.person.as_mut().map(change).unwrap_or_default())
    }
}

impl State {
    pub fn is_with_person(&self) -> bool {
        self.person.is_some()
    }

    /// Whether a person has acted in the browser, and handed it back at or after that time.
    pub fn was_changed_by_person_since(&self, time: Instant) -> bool {
        self.changed_by_person.is_some_and(|handed_back| handed_back >= time)
    }
}
