//! Sets how tabs display their pages, and what device they pass for.

use super::Partial;
use super::routing::set_overrides;
use crate::engine::Media;
use crate::error::Result;
use crate::model::{Device, Size};
use crate::network::routes::Overrides;
use crate::page::{Note, Overflow, Page, Paint, Show, operations};

#[derive(Clone, Debug)]
pub struct EmulateDevice {
    /// Without a device, any earlier one is given up.
    pub device: Option<Device>,
    pub viewport: Size,
}

operations! {
    sidewaysOverflow: SidewaysOverflow {} -> Overflow;
}

pub(super) async fn resize(page: &mut Page<'_>, size: Size) -> Result<Size> {
    page.begin_on_page().await?;
    page.script.bounded(page.engine().set_viewport(&page.tab(), size)).await?;
    page.session.emulation.viewport = Some(size);
    page.settle(&page.top(), Paint::Wait).await?;
    page.report.show = Show::ChangesIfAny;
    Ok(size)
}

pub(super) async fn emulate_device(page: &mut Page<'_>, request: EmulateDevice) -> Result<EmulateDevice> {
    let EmulateDevice { device, viewport } = request;
    let overrides = &page.session.emulation.overrides;
    if device != overrides.device {
        let overrides = Overrides { device, ..overrides.clone() };
        set_overrides(page, overrides).await?;
        if page.read_tab(|tab| tab.url.starts_with("http") || tab.url.starts_with("file:")) == Some(true) {
            page.report.add(Note::DeviceChanged);
        }
    }
    resize(page, viewport).await?;

    // The size has been set, and stands even if the page has gone since.
    if let Ok(overflow) = page.script.call(&page.top(), SidewaysOverflow {}).await {
        if !overflow.has_viewport_tag && overflow.layout_width > viewport.width {
            page.report.add(Note::NoViewportTag(overflow.layout_width));
        }
        // A page that is shrunk to fit can gain a pixel by rounding.
        if overflow.page_width > overflow.layout_width + 1 {
            page.report.add(Note::Overflow(overflow));
        }
    }
    Ok(request)
}

pub(super) async fn set_user_agent(page: &mut Page<'_>, user_agent: String) -> Result<()> {
    let overrides = Overrides { user_agent: Some(user_agent), ..page.session.emulation.overrides.clone() };
    set_overrides(page, overrides).await
}

/// What the call leaves out stays as it was.
pub(super) async fn emulate_media(page: &mut Page<'_>, mut media: Media, partial: &mut Partial<'_, ()>) -> Result<()> {
    let earlier = page.session.emulation.media.clone();
    media.kind = media.kind.or(earlier.kind);
    for (name, value) in earlier.features {
        if media.features.iter().all(|(given, _)| *given != name) {
            media.features.push((name, value));
        }
    }
    page.begin_on_page().await?;
    page.script.bounded(page.engine().media_emulation()?.emulate_media(&page.tab(), &media)).await?;
    page.session.emulation.media = media;
    partial.begun(());
    page.settle(&page.top(), Paint::Wait).await?;
    page.report.show = Show::ChangesIfAny;
    Ok(())
}
