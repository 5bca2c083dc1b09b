//! Takes a picture of the viewport, the page or an element, and prints the page as a PDF.

use std::sync::Arc;

use serde::Deserialize;

use super::annotate::{Legend, find_marks};
use super::labels;
use super::picture::{Encoded, encode};
use crate::engine::{Capture, Paper, image_work};
use crate::error::Result;
use crate::files::{NewFile, Placement, StoredFile};
use crate::model::{Ability, Element, ImageFormat, Rect, Size};
use crate::page::{Located, NoReply, Note, Page, Paint, Unfinished, operations};
use crate::selector::Selector;
use crate::settings::ImageResponses;

const MOST_PIXELS: f64 = 40e6;
const LONGEST_SIDE: f64 = 32_000.0;

#[derive(Clone, Debug)]
pub struct Screenshot {
    pub target: Option<Selector>,
    pub full_page: bool,
    pub format: ImageFormat,
    pub device_pixels: bool,
    /// Each usable control gets a frame and its ref.
    pub annotate: bool,
    /// The name of a file in the workspace that also gets the picture.
    pub name: Option<String>,
    /// The picture is stored, and never goes inline.
    pub never_inline: bool,
    /// A viewport for this picture alone.
    pub viewport: Option<Size>,
}

#[derive(Clone, Debug)]
pub struct Picture {
    pub bytes: Arc<[u8]>,
    pub mime_type: &'static str,
    pub size: Size,
    /// The size of what it shows, in CSS pixels.
    pub covers: Size,
    /// The page's height, if the picture stops short of it.
    pub cut_from: Option<u32>,
    /// An annotated picture has one.
    pub legend: Option<Legend>,
    /// The picture at its full size.
    pub file: Option<StoredFile>,
    /// The picture goes into the reply itself.
    pub inline: bool,
    /// The reply is to have no text beside it.
    pub stands_alone: bool,
}

#[derive(Clone, Debug)]
pub struct Print {
    pub paper: Paper,
    pub name: Option<String>,
}

operations! {
    metrics: Measure {} -> Metrics;
    /// Gives the element's box in the viewport or, for a frame, that of the box `inner` within it.
    boxOf: BoxOf { target: u64, inner: Option<Rect> } -> Rect;
    /// Lists the regions that hide something from a picture of the element, or of the whole page.
    innerScrollers: InnerScrollers { target: Option<u64> } -> Vec<Element>;
    /// Returns once the screen shows the document as it is now.
    presented: Presented {} -> NoReply;
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Metrics {
    viewport: Rect,
    page: Rect,
}

pub(super) async fn screenshot(page: &mut Page<'_>, request: Screenshot) -> Result<Picture> {
    let Some(size) = request.viewport else { return capture(page, request).await };
    let usual = page.viewport();
    page.state.unfinished = Some(Unfinished::Viewport(usual));
    page.script.bounded(page.engine().set_viewport(&page.tab(), size)).await?;
    page.settle(&page.top(), Paint::Wait).await?;
    let captured = capture(page, request).await;
    page.undo_unfinished().await;
    captured
}

async fn capture(page: &mut Page<'_>, request: Screenshot) -> Result<Picture> {
    let element = match &request.target {
        Some(target) => Some(box_of(page, target).await?),
        None => None,
    };
    let Metrics { viewport, page: mut whole } =
        page.across_documents(async |page| page.script.call(&page.top(), Measure {}).await).await?;
    if request.full_page
        && whole.x < 0.0
        && let Err(lack) = page.engine().require(Ability::CaptureLeftOfOrigin)
    {
        whole = Rect { x: 0.0, width: whole.width + whole.x, ..whole };
        page.report.add(Note::Caveat(lack));
    }
    let wanted = match &element {
        Some((_, in_viewport)) => Rect { x: in_viewport.x + viewport.x, y: in_viewport.y + viewport.y, ..*in_viewport },
        None if request.full_page => whole,
        None => viewport,
    };
    let area = within_limits(wanted);

    if !page.engine().has(Ability::FreshCapture) {
        page.script.run(&page.top(), Presented {}).await?;
    }
    let marked = if request.annotate { Some(find_marks(page, area, viewport).await?) } else { None };
    let (marks, legend) = marked.unzip();
    let format = request.format;
    let capture = Capture { area, viewport, page_left: whole.x, format };
    let bytes = page.patient_script().bounded(page.engine().capture(&page.tab(), capture)).await?;
    if request.full_page || element.is_some() {
        note_inner_scrollers(page, element.as_ref().map(|(located, _)| located)).await;
    }

    let widest = if request.device_pixels { u32::MAX } else { area.width as u32 };
    let finish = move || match marks {
        Some(marks) => encode(labels::draw(&bytes, &marks, area.width)?, format, widest),
        None => encode(bytes, format, widest),
    };
    let (original, inline) = image_work(finish).await?;
    let is_large = original.bytes.len() >= page.settings.blob_threshold;
    let goes_inline = match page.settings.images {
        _ if request.never_inline => false,
        ImageResponses::Allow | ImageResponses::Only => true,
        ImageResponses::Blob => !is_large,
        ImageResponses::Omit => false,
    };
    let mut file = None;
    if request.name.is_some() || !goes_inline {
        file = Some(store(page, &original, request.name).await?);
    } else if is_large || original.size != inline.size {
        // The client gets its picture either way.
        match store(page, &original, None).await {
            Ok(stored) => file = Some(stored),
            Err(error) => page.report.add(Note::NotStored(error)),
        }
    }
    Ok(Picture {
        bytes: inline.bytes,
        mime_type: inline.format.to_mime_type(),
        size: inline.size,
        covers: Size { width: area.width as u32, height: area.height as u32 },
        cut_from: (area.height + 1.0 < wanted.height).then_some(wanted.height as u32),
        legend,
        file,
        inline: goes_inline,
        stands_alone: page.settings.images == ImageResponses::Only,
    })
}

/// The picture has been taken, and stands even if the page has gone since.
async fn note_inner_scrollers(page: &mut Page<'_>, subject: Option<&Located>) {
    let frame = subject.map_or(page.top(), |located| located.frame().clone());
    let request = InnerScrollers { target: subject.map(Located::number) };
    for scroller in page.script.call(&frame, request).await.unwrap_or_default() {
        page.report.add(Note::InnerScroller(scroller));
    }
}

/// The top of the area, in whole pixels, as far as a browser can capture it.
fn within_limits(area: Rect) -> Rect {
    let width = area.width.clamp(1.0, LONGEST_SIDE).round();
    let height = area.height.clamp(1.0, LONGEST_SIDE.min(MOST_PIXELS / width)).round();
    Rect { width, height, ..area }
}

async fn store(page: &Page<'_>, picture: &Encoded, name: Option<String>) -> Result<StoredFile> {
    let placement = Placement::of(&name);
    let name = name.unwrap_or_else(|| format!("screenshot.{}", picture.format.extensions_str()[0]));
    page.files.store(NewFile { placement, name, bytes: picture.bytes.to_vec() }).await
}

/// The element, and its box in the viewport of the top frame.
async fn box_of(page: &mut Page<'_>, target: &Selector) -> Result<(Located, Rect)> {
    page.when_ready(target, async |page, located| {
        let mut area = page.script.call(located.frame(), BoxOf { target: located.number(), inner: None }).await?;
        for (parent, element) in located.path.parents.iter().rev() {
            area = page.script.call(parent, BoxOf { target: *element, inner: Some(area) }).await?;
        }
        Ok((located.clone(), area))
    })
    .await
}

pub(super) async fn print(page: &mut Page<'_>, Print { paper, name }: Print) -> Result<StoredFile> {
    let bytes = page.patient_script().bounded(page.engine().printing()?.print(&page.tab(), paper)).await?;
    let placement = Placement::of(&name);
    page.files.store(NewFile { placement, name: name.unwrap_or_else(|| "page.pdf".into()), bytes }).await
}
