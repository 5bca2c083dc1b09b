//! Calls a tool that the page has declared through WebMCP.

use serde_json::{Map, Value};
use tokio::time::timeout;

use super::{Partial, check_result_size};
use crate::error::{Awaited, Error, Result};
use crate::model::Frame;
use crate::page::{Begin, Page, Paint, Show};
use crate::text::PageText;

#[derive(Clone, Debug)]
pub struct CallPageTool {
    pub name: String,
    pub arguments: Map<String, Value>,
}

#[derive(Debug)]
pub enum PageToolOutput {
    Json(PageText),
    /// The tool is a form, which has been filled in and waits to be submitted.
    FormFilled,
    /// A dialog opened before the tool had answered.
    Unfinished,
}

pub(super) async fn call_page_tool(
    page: &mut Page<'_>,
    CallPageTool { name, arguments }: CallPageTool,
    partial: &mut Partial<'_, PageToolOutput>,
) -> Result<PageToolOutput> {
    page.engine().page_tool_calling()?;
    page.begin_on_page().await?;
    let tools = page.page_tools();
    let Some(tool) = tools.iter().find(|tool| tool.name.as_str() == name) else {
        return Err(Error::NoSuchPageTool { name, offered: tools.into_iter().map(|tool| tool.name).collect() });
    };
    let frame = Frame { tab: page.tab(), id: tool.frame.clone() };
    if !frame.is_top() {
        page.script.run(&frame, Begin {}).await?;
    }

    partial.begun(PageToolOutput::Unfinished);
    let limit = page.settings.timeout_navigation;
    let answer = timeout(limit, page.engine().page_tool_calling()?.call_page_tool(tool, arguments)).await;
    let output = match answer.unwrap_or(Err(Error::TimedOut { awaited: Awaited::PageTool, limit }))? {
        Some(json) => {
            check_result_size(json.len())?;
            PageToolOutput::Json(json.into())
        }
        None => PageToolOutput::FormFilled,
    };
    page.settle(&frame, Paint::Skip).await?;
    page.report.show = Show::ChangesIfAny;
    Ok(output)
}
