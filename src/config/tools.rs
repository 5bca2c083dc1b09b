//! The settings that choose which tools are served.

use clap::{Args, ValueEnum};
use troupe_browser::DebugAids;

use super::values::choice;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Tools")]
pub struct Tools {
    /// The vocabularies to serve: browser, playwright or simple.
    #[arg(long = "tools", value_name = "NAMES", default_value = "browser")]
    #[arg(value_delimiter = ',', value_parser = choice::<Vocabulary>)]
    pub vocabularies: Vec<Vocabulary>,
    /// List only five browser tools, and do the rest through browser_execute_bulk.
    #[arg(long)]
    pub slim: bool,
    /// Optional groups of tools: vision, pdf, testing, network, storage, config, devtools, query, handoff, flows or webmcp.
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = choice::<Capability>)]
    pub caps: Vec<Capability>,
    /// Playwright MCP's older flag for `--caps vision`.
    #[arg(long, hide = true)]
    pub vision: bool,
    /// Give each element's box in browser_snapshot, unless the call says otherwise.
    #[arg(long)]
    pub snapshot_boxes: bool,
}

impl Tools {
    /// What browsers must do for the sake of the tools that are served.
    pub(super) fn debug_aids(&self) -> DebugAids {
        DebugAids {
            presents_frames: self.caps.contains(&Capability::Devtools),
            keeps_cookie_headers: self.caps.contains(&Capability::Network),
            page_tools: self.caps.contains(&Capability::Webmcp),
        }
    }

    pub fn selection(&self) -> Selection<'_> {
        Selection {
            vocabularies: &self.vocabularies,
            capabilities: &self.caps,
            slim: self.slim,
            snapshot_boxes: self.snapshot_boxes,
        }
    }
}

/// Which tools to serve.
pub struct Selection<'a> {
    pub vocabularies: &'a [Vocabulary],
    pub capabilities: &'a [Capability],
    pub slim: bool,
    pub snapshot_boxes: bool,
}

/// A family of tools with names and wording of its own.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Vocabulary {
    Browser,
    Playwright,
    Simple,
}

/// An optional group of tools.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Capability {
    Vision,
    Pdf,
    #[value(alias = "verify")]
    Testing,
    Network,
    Storage,
    Config,
    #[value(alias = "tracing")]
    Devtools,
    Query,
    Handoff,
    Flows,
    Webmcp,
    /// Playwright MCP's names for tools that are always served here.
    #[value(hide = true, aliases = ["tabs", "install", "core-tabs", "core-install", "core-input", "core-navigation"])]
    Core,
}
