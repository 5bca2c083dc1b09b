//! Starts a video, adds chapters to it, and saves it.

use std::time::Duration;

use crate::capture::{Card, Chapter, Video, VideoOptions};
use crate::error::{Error, Result};
use crate::files::{NewFile, Placement, StoredFile};
use crate::model::{Ability, Size};
use crate::page::{Note, Page};

const LARGEST_VIDEO: usize = 48 << 20;
/// The start of the file takes less than this.
const HEADER_BYTES: usize = 1024;
const USUAL_LONGEST_SIDE: u32 = 1280;

#[derive(Clone, Debug)]
pub struct StartVideo {
    pub name: Option<String>,
    /// Without a size, the video has the viewport's shape.
    pub size: Option<Size>,
    /// The least time between two pictures.
    pub interval: Duration,
    pub shows_pointer: bool,
}

#[derive(Clone, Debug)]
pub struct AddChapter {
    pub card: Card,
    pub duration: Duration,
}

#[derive(Debug)]
pub struct SavedVideo {
    pub file: StoredFile,
    pub duration: Duration,
    pub chapters: Vec<Chapter>,
    /// The video reached its largest size, and ends early.
    pub is_cut: bool,
}

pub(super) async fn start_video(page: &mut Page<'_>, request: StartVideo) -> Result<Size> {
    page.engine().require(Ability::RecordVideo)?;
    if page.session.video.is_some() {
        return Err(Error::Video { running: true });
    }
    let StartVideo { name, size, interval, shows_pointer } = request;
    let size = size.unwrap_or_else(|| scaled_down(page.viewport()));
    // The encoder keeps colours for squares of two by two pixels.
    let size = Size { width: size.width.next_multiple_of(2), height: size.height.next_multiple_of(2) };
    let largest = LARGEST_VIDEO.min(page.settings.max_download as usize).saturating_sub(HEADER_BYTES);
    let options = VideoOptions { size, interval, shows_pointer, largest, name };
    page.session.video = Some(Video::start(options, &page.browser).await?);
    Ok(size)
}

fn scaled_down(Size { width, height }: Size) -> Size {
    let longest = width.max(height).max(USUAL_LONGEST_SIDE);
    let scale = |side: u32| (side * USUAL_LONGEST_SIDE).div_ceil(longest);
    Size { width: scale(width), height: scale(height) }
}

/// Returns the time in the video at which the chapter begins.
pub(super) async fn add_chapter(page: &mut Page<'_>, AddChapter { card, duration }: AddChapter) -> Result<Duration> {
    page.engine().require(Ability::RecordVideo)?;
    let video = page.session.video.as_ref().ok_or(Error::Video { running: false })?;
    video.add_chapter(&page.browser, card, duration).await
}

pub(super) async fn stop_video(page: &mut Page<'_>, (): ()) -> Result<SavedVideo> {
    page.engine().require(Ability::RecordVideo)?;
    let video = page.session.video.as_mut().ok_or(Error::Video { running: false })?;
    let name = video.options().name.clone();
    // The session keeps the video if this fails or is cancelled, so that the call can be repeated.
    let packed = video.finish(&page.browser).await?;
    page.session.video = None;
    let file = store(page, name, packed.bytes).await?;
    Ok(SavedVideo { file, duration: packed.duration, chapters: packed.chapters, is_cut: packed.is_cut })
}

/// The name was given when the video began, and cannot be corrected now. If it is refused, the video is still kept.
async fn store(page: &mut Page<'_>, name: Option<String>, bytes: Vec<u8>) -> Result<StoredFile> {
    if let Some(name) = name {
        match page.files.store(NewFile { name, placement: Placement::Workspace, bytes: bytes.clone() }).await {
            Ok(file) => return Ok(file),
            Err(error) => page.report.add(Note::Caveat(error)),
        }
    }
    page.files.store(NewFile { name: "video.webm".into(), placement: Placement::BlobOnly, bytes }).await
}
