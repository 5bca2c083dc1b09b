//! A tool that a page declares through WebMCP.

use super::FrameId;
use crate::text::PageText;

#[derive(Clone, Debug, PartialEq)]
pub struct PageTool {
    pub(crate) frame: FrameId,
    pub name: PageText,
    pub description: PageText,
    /// The JSON schema of its arguments.
    pub schema: PageText,
    /// The tool is a form that a call only fills in, and that is left for the user to submit.
    pub(crate) awaits_submit: bool,
}
