//! Records a video of whichever tab is current.
//!
//! The pictures are those of the screencast. The browser itself encodes them as VP8, a batch at a time in a hidden tab,
//! and `webm.rs` packs the result. Chapters and the pointer are drawn there too, so the page never has them in it.

mod reel;
mod webm;

use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::{Mutex, watch};
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

pub use self::reel::Card;
use self::reel::Reel;
pub use self::webm::Chapter;
use self::webm::EncodedFrame;
use crate::error::{Error, Result};
use crate::handle::BrowserHandle;
use crate::journal::State;
use crate::model::{ImageFormat, Point, Size};
use crate::offload::{off_thread, off_thread_if_large};
use crate::{json, scripts};

/// Only a secure origin has an encoder. No request is ever sent to this one.
const ENCODER_ORIGIN: &str = "http://troupe-video.localhost";
const BATCH: usize = 40;
/// No more pictures are taken while this many wait for the encoder.
const MOST_WAITING: usize = 3 * BATCH;
const ENCODING_TIMEOUT: Duration = Duration::from_secs(60);
const PICTURE_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// The last picture stays for this long.
const CLOSING_MS: u64 = 500;

pub(crate) struct VideoOptions {
    pub size: Size,
    /// The least time between two pictures.
    pub interval: Duration,
    pub shows_pointer: bool,
    /// The most bytes that the file may have.
    pub largest: usize,
    /// The name of the file in the workspace that is to get the video.
    pub name: Option<String>,
}

pub(crate) struct Video {
    recorder: Arc<Recorder>,
    task: Option<AbortOnDropHandle<()>>,
}

/// What the video's task shares with the session's actions.
struct Recorder {
    options: VideoOptions,
    reel: watch::Sender<Reel>,
    pointer: watch::Sender<Option<Point>>,
    /// Whoever holds this is encoding the first of the waiting pictures.
    encoding: Mutex<()>,
}

pub(crate) struct Packed {
    pub bytes: Vec<u8>,
    pub duration: Duration,
    pub chapters: Vec<Chapter>,
    /// The video reached its largest size, and ends early.
    pub is_cut: bool,
}

impl Video {
    /// Encodes the first picture at once, so that a browser with no encoder says so now.
    pub async fn start(options: VideoOptions, browser: &BrowserHandle) -> Result<Self> {
        let reel = watch::Sender::new(Reel::new(options.largest));
        let recorder = Recorder { options, reel, pointer: watch::Sender::new(None), encoding: Mutex::new(()) };
        recorder.add_screenshot(browser).await?;
        recorder.encode_batch(browser).await?;
        if recorder.reel.borrow().is_full {
            return Err(Error::VideoNotEncoded("one frame is larger than --blob-max-size-mb allows".into()));
        }
        let mut video = Self { recorder: recorder.into(), task: None };
        video.follow(browser);
        Ok(video)
    }

    pub fn options(&self) -> &VideoOptions {
        &self.recorder.options
    }

    /// Records this browser from now on, until it is gone.
    pub fn follow(&mut self, browser: &BrowserHandle) {
        let recorder = self.recorder.clone();
        let browser = browser.clone();
        self.task = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::select! {
                () = recorder.take_pictures(&browser) => {}
                () = recorder.keep_encoding(&browser) => {}
                () = browser.gone() => {}
            }
        })));
    }

    pub fn move_pointer(&self, to: Point, viewport: Size) {
        if self.options().shows_pointer {
            let place = Point { x: to.x / f64::from(viewport.width), y: to.y / f64::from(viewport.height) };
            self.recorder.pointer.send_replace(Some(place));
        }
    }

    /// Returns when the chapter begins.
    pub async fn add_chapter(&self, browser: &BrowserHandle, card: Card, duration: Duration) -> Result<Duration> {
        if self.recorder.reel.borrow().waiting.len() >= MOST_WAITING {
            self.recorder.encode_batch(browser).await?;
        }
        // The screencast may lag, and what the last action led to belongs before the card.
        let _ = self.recorder.add_screenshot(browser).await;
        let mut begins = None;
        self.recorder.reel.send_modify(|reel| begins = reel.add_card(card, duration));
        begins.ok_or(Error::VideoFull)
    }

    /// Stops recording, and returns the file. Recording does not start again if this fails.
    pub async fn finish(&mut self, browser: &BrowserHandle) -> Result<Packed> {
        self.task = None;
        let recorder = self.recorder.clone();
        if recorder.add_screenshot(browser).await.is_err() {
            recorder.reel.send_modify(Reel::repeat_picture);
        }
        while !recorder.reel.borrow().waiting.is_empty() {
            recorder.encode_batch(browser).await?;
        }
        Ok(off_thread(move || recorder.pack()).await)
    }
}

impl Recorder {
    async fn add_screenshot(&self, browser: &BrowserHandle) -> Result<()> {
        if let Some(dialog) = browser.dialog() {
            return Err(Error::DialogOpen(dialog));
        }
        let bytes = timeout(PICTURE_TIMEOUT, browser.glance(ImageFormat::Jpeg)).await.unwrap_or(Err(Error::Busy))?;
        let pointer = *self.pointer.borrow();
        self.reel.send_modify(|reel| reel.add_picture(BASE64_STANDARD.encode(bytes).into(), pointer));
        Ok(())
    }

    /// Adds a picture whenever the page or the pointer has changed. It returns when the video is full.
    async fn take_pictures(&self, browser: &BrowserHandle) {
        let mut pictures = browser.watch();
        let mut pointer = self.pointer.subscribe();
        let mut reel = self.reel.subscribe();
        while !self.reel.borrow().is_full {
            tokio::select! {
                changed = pictures.changed() => if changed.is_err() { return },
                _ = pointer.changed() => {}
            }
            let _ = reel.wait_for(|reel| reel.waiting.len() < MOST_WAITING).await;
            let picture = pictures.borrow_and_update().clone();
            let place = *pointer.borrow_and_update();
            // What a person does while they have control is theirs alone.
            if !picture.is_empty() && !browser.journal.read(State::is_with_person) {
                self.reel.send_modify(|reel| reel.add_picture(picture, place));
            }
            sleep(self.options.interval).await;
        }
    }

    /// Never returns. A batch that fails stays on the reel, and is tried again.
    async fn keep_encoding(&self, browser: &BrowserHandle) {
        let mut reel = self.reel.subscribe();
        loop {
            let _ = reel.wait_for(|reel| reel.waiting.len() >= BATCH).await;
            if self.encode_batch(browser).await.is_err() {
                sleep(RETRY_PAUSE).await;
            }
        }
    }

    async fn encode_batch(&self, browser: &BrowserHandle) -> Result<()> {
        let _turn = self.encoding.lock().await;
        let shots: Vec<_> = self.reel.borrow().waiting.iter().take(BATCH).cloned().collect();
        let count = shots.len();
        let Size { width, height } = self.options.size;
        let script =
            off_thread(move || scripts::video(json!({ "width": width, "height": height, "shots": shots }))).await;
        let encoding = timeout(ENCODING_TIMEOUT, browser.engine.evaluate_at(ENCODER_ORIGIN, &script));
        let reply = match encoding.await {
            Ok(Err(Error::Threw(reason))) => Err(Error::VideoNotEncoded(reason)),
            Ok(reply) => reply,
            Err(_) => Err(Error::VideoNotEncoded("it took too long".into())),
        }?;
        let frames = off_thread_if_large(reply.len(), move || decode_frames(&reply)).await?;
        self.reel.send_modify(|reel| reel.add_encoded(count, frames));
        Ok(())
    }

    fn pack(&self) -> Packed {
        let reel = self.reel.borrow();
        let duration_ms = reel.frames.last().map_or(0, |frame| frame.ms) + CLOSING_MS;
        Packed {
            bytes: webm::pack(self.options.size, &reel.frames, &reel.chapters, duration_ms),
            duration: Duration::from_millis(duration_ms),
            chapters: reel.chapters.clone(),
            is_cut: reel.is_full,
        }
    }
}

fn decode_frames(reply: &str) -> Result<Vec<EncodedFrame>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Chunk {
        ms: u64,
        is_key: bool,
        base64: String,
    }
    let mut frames = Vec::new();
    for Chunk { ms, is_key, base64 } in json::decode::<Vec<Chunk>>(reply)? {
        let bytes = BASE64_STANDARD.decode(base64).map_err(|error| Error::Protocol(error.to_string()))?;
        frames.push(EncodedFrame { ms, is_key, bytes });
    }
    Ok(frames)
}
