//! Lists the tools that a page declares through WebMCP, and calls them.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Chromium;
use super::console::RemoteObject;
use super::targets::Target;
use crate::engine::PageToolCalling;
use crate::error::{Error, Result};
use crate::journal::ConsoleMessage;
use crate::model::{FrameId, PageTool};
use crate::sync::{OnDrop, lock};
use crate::text::clip;

const MOST_TOOLS: usize = 64;
const LONGEST_NAME: usize = 128;
const LONGEST_DESCRIPTION: usize = 1000;
const LONGEST_SCHEMA: usize = 4000;

#[derive(Deserialize)]
pub struct ToolsChanged {
    tools: Vec<Declared>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Declared {
    name: String,
    frame_id: FrameId,
    #[serde(default)]
    description: String,
    input_schema: Option<Value>,
    #[serde(default)]
    annotations: Value,
    /// A tool that is a form has its node.
    backend_node_id: Option<u64>,
}

impl Declared {
    fn is(&self, known: &PageTool) -> bool {
        known.frame == self.frame_id && known.name.as_str() == self.name
    }

    fn into_tool(self) -> PageTool {
        let schema = self.input_schema.map(|schema| schema.to_string()).unwrap_or_default();
        PageTool {
            frame: self.frame_id,
            name: self.name.into(),
            description: clip(&self.description, LONGEST_DESCRIPTION).as_ref().into(),
            schema: clip(&schema, LONGEST_SCHEMA).as_ref().into(),
            awaits_submit: self.backend_node_id.is_some() && self.annotations["autosubmit"] != true,
        }
    }
}

/// A form is announced again whenever its fields change.
pub fn added(target: &Target, event: ToolsChanged) {
    target.tenant.journal.write_tab(&target.tab, |tab| {
        for declared in event.tools {
            tab.page_tools.retain(|known| !declared.is(known));
            if tab.page_tools.len() < MOST_TOOLS && declared.name.len() <= LONGEST_NAME {
                tab.page_tools.push(declared.into_tool());
            }
        }
    });
}

pub fn removed(target: &Target, event: ToolsChanged) {
    target.tenant.journal.write_tab(&target.tab, |tab| {
        tab.page_tools.retain(|known| !event.tools.iter().any(|gone| gone.is(known)));
    });
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    invocation_id: String,
    status: String,
    output: Value,
    error_text: String,
    exception: Option<RemoteObject>,
}

#[async_trait]
impl PageToolCalling for Chromium {
    async fn call_page_tool(&self, tool: &PageTool, arguments: Map<String, Value>) -> Result<Option<String>> {
        let session = lock(&self.host.targets).target_of(&tool.frame).ok_or(Error::DocumentGone)?.session.clone();
        let mut responses = lock(&self.host.targets).taps.open(&session, "WebMCP.toolResponded");
        let call = json!({ "frameId": tool.frame, "toolName": tool.name.as_str(), "input": arguments });
        let invocation: Value = session.query_raw("WebMCP.invokeTool", call).await?;
        if tool.awaits_submit {
            // A form that refuses the arguments says so at once, and therefore before the reply to another command.
            session.execute_raw("Runtime.evaluate", json!({ "expression": "0" })).await?;
            let mut arrived = responses.arrived::<Response>().into_iter();
            let response = arrived.find(|response| invocation["invocationId"] == response.invocation_id);
            return response.map(output_of).transpose();
        }

        // Cancelling a call that has ended does nothing.
        let _cancel = OnDrop(|| session.post_raw("WebMCP.cancelInvocation", invocation.clone()));
        loop {
            let response: Response = responses.next().await?;
            if invocation["invocationId"] == response.invocation_id {
                return output_of(response).map(Some);
            }
        }
    }
}

fn output_of(response: Response) -> Result<String> {
    if response.status == "Completed" {
        return Ok(response.output.to_string());
    }
    let reason = match response.exception {
        Some(exception) => ConsoleMessage::without_stack(&exception.text()),
        None if response.error_text.is_empty() => response.status,
        None => response.error_text,
    };
    Err(Error::PageToolFailed(clip(&reason, LONGEST_DESCRIPTION).as_ref().into()))
}
