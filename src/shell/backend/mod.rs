//! Where a background server's calls run: in its own browser, or on the server at `--url`.
//!
//! A shell can open neither a picture in a reply nor a blob, so each becomes a file in the working folder.

mod local;
mod remote;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use troupe_actors::store::Workspace;
use troupe_browser::{Placement, off_thread};

use self::local::Local;
use self::remote::Forwarder;
use super::protocol::{Call, Outcome, Status};
use crate::config::Config;
use crate::tools::Catalog;

pub struct Backend {
    place: Place,
    /// Tells bad usage from a failed call.
    catalog: Arc<Catalog>,
    workspace: Option<Workspace>,
}

enum Place {
    Local(Local),
    Remote(Forwarder),
}

/// A call's outcome, with the files that are not in the working folder yet.
struct Answer {
    outcome: Outcome,
    attachments: Vec<Attachment>,
}

struct Attachment {
    name: String,
    /// The command chose the name with `--filename`.
    is_named: bool,
    bytes: Vec<u8>,
}

impl Attachment {
    fn picture(mime_type: &str, bytes: Vec<u8>) -> Self {
        let name = troupe_browser::name_for_type("screenshot".into(), Some(mime_type));
        Self { name, is_named: false, bytes }
    }

    fn save(self, workspace: &Workspace) -> troupe_browser::Result<PathBuf> {
        if self.is_named {
            workspace.write(Path::new(&self.name), &self.bytes, Placement::Workspace)
        } else {
            workspace.keep(&self.name, self.bytes.as_slice())
        }
    }
}

impl Backend {
    pub async fn start(config: Config) -> Result<Self> {
        let workspace = config.workspace(&[])?;
        let Some(url) = &config.flags.bridge.url else {
            let local = Local::start(config).await?;
            return Ok(Self { catalog: local.server.catalog.clone(), place: Place::Local(local), workspace });
        };
        let catalog = Catalog::new(&config.flags.tools.selection(), config.layout(Vec::new())?.into()).into();
        Ok(Self { place: Place::Remote(Forwarder::connect(&config.flags, url).await?), catalog, workspace })
    }

    pub async fn call(&self, call: Call) -> Outcome {
        if let Ok(tool) = self.catalog.find(&call.tool)
            && let Err(problem) = self.catalog.invoke(tool, call.arguments.clone())
        {
            return Outcome::new(Status::BadUsage, problem);
        }
        let answered = match &self.place {
            Place::Local(local) => local.call(call).await,
            Place::Remote(remote) => remote.call(call, self.workspace.as_ref()).await,
        };
        let Answer { mut outcome, attachments } = match answered {
            Ok(answer) => answer,
            Err(error) => return Outcome::new(Status::Failed, format!("{error:#}")),
        };
        for attachment in attachments {
            match self.save(attachment).await {
                Ok(path) => {
                    outcome.text += &format!("\nSaved {}", path.display());
                    outcome.files.push(path);
                }
                Err(error) => {
                    outcome.text += &format!("\nNot saved: {error}");
                    outcome.status = Status::Failed;
                }
            }
        }
        outcome
    }

    async fn save(&self, attachment: Attachment) -> Result<PathBuf> {
        let workspace = self.workspace.clone().context("the root folder takes no files. Use --output-dir")?;
        Ok(off_thread(move || attachment.save(&workspace)).await?)
    }

    pub async fn stop(&self) {
        match &self.place {
            Place::Local(local) => local.stop().await,
            Place::Remote(remote) => remote.stop().await,
        }
    }
}
