//! `--caps devtools`: video, under Playwright MCP's names.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{self, Action, AddChapter};
use troupe_browser::{Card, Size, clip};

use super::duration;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Tool};

const USUAL_FPS: f64 = 25.0;
const LONGEST_SIDE: f64 = 1920.0;
const SHORTEST_SIDE: f64 = 16.0;
const USUAL_CARD_MS: f64 = 2000.0;
const LONGEST_CARD_TEXT: usize = 400;

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<StartVideo>(), tool::<VideoChapter>(), tool::<StopVideo>()]
}

/// Start to record a WebM video, which follows the current tab.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct StartVideo {
    filename: Option<String>,
    /// By default, the viewport's.
    size: Option<VideoSize>,
    /// The most frames in a second.
    fps: Option<f64>,
    /// Draw the mouse pointer.
    cursor: bool,
}

#[derive(Deserialize, JsonSchema)]
struct VideoSize {
    width: f64,
    height: f64,
}

impl VideoSize {
    fn checked(self) -> Result<Size, String> {
        if [self.width, self.height].iter().any(|side| !(SHORTEST_SIDE..=LONGEST_SIDE).contains(side)) {
            return Err(format!("size: width and height must be from {SHORTEST_SIDE} to {LONGEST_SIDE}"));
        }
        Size::new(self.width, self.height)
    }
}

impl Tool for StartVideo {
    const NAME: &str = "browser_start_video";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let fps = self.fps.unwrap_or(USUAL_FPS);
        if !(1.0..=60.0).contains(&fps) {
            return Err("fps must be from 1 to 60".into());
        }
        if self.filename.as_ref().is_some_and(|name| !name.to_lowercase().ends_with(".webm")) {
            return Err("the video is WebM, so filename must end in .webm".into());
        }
        Ok(Action::StartVideo(actions::StartVideo {
            name: self.filename,
            size: self.size.map(VideoSize::checked).transpose()?,
            interval: Duration::from_secs_f64(1.0 / fps),
            shows_pointer: self.cursor,
        })
        .into())
    }
}

/// Begin a chapter of the video with a title card. The page does not show the card.
#[derive(Deserialize, JsonSchema)]
struct VideoChapter {
    title: String,
    description: Option<String>,
    /// How long the card stays, in milliseconds. Default 2000.
    duration: Option<f64>,
}

impl Tool for VideoChapter {
    const NAME: &str = "browser_video_chapter";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let clipped = |text: &str| clip(text, LONGEST_CARD_TEXT).into_owned();
        let card = Card { title: clipped(&self.title), description: clipped(&self.description.unwrap_or_default()) };
        let duration = duration("duration", self.duration.unwrap_or(USUAL_CARD_MS), 0.001)?;
        Ok(Action::AddChapter(AddChapter { card, duration }).into())
    }
}

/// Stop recording, and save the video.
#[derive(Deserialize, JsonSchema)]
struct StopVideo {}

impl Tool for StopVideo {
    const NAME: &str = "browser_stop_video";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::StopVideo(()).into())
    }
}
