//! `--save-session`: each of a session's calls, with its reply, in a Markdown file.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use troupe_actors::SessionId;
use troupe_platform::{create_private_folder, private_file_options};

use super::{CallOutcome, CallRecord, Subscriber};
use crate::reply::Renderer;

pub struct SessionLog {
    folder: PathBuf,
    renderer: Renderer,
}

impl SessionLog {
    /// The folder's name has only the start of the session's id, since the whole id gives access to the session.
    pub fn new(parent: &Path, session: SessionId, renderer: Renderer) -> Self {
        let began = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        Self { folder: parent.join(format!("session-{began}-{:.8}", session.to_string())), renderer }
    }

    fn open(&self) -> io::Result<File> {
        create_private_folder(&self.folder)?;
        private_file_options().create(true).append(true).open(self.folder.join("session.md"))
    }
}

impl Subscriber for SessionLog {
    fn on_call(&mut self, record: &CallRecord) {
        let arguments = match &record.arguments {
            Some(given) if record.outcome == CallOutcome::Succeeded => self.renderer.arguments(given),
            // A password that never reached its field is not known to be one.
            Some(_) => "(left out, since the call failed)".into(),
            None => "(too large)".into(),
        };
        let entry = format!("## {}\n\n{}\n{}\n", record.tool, as_code(&arguments), as_code(&record.reply));
        if let Err(error) = self.open().and_then(|mut file| file.write_all(entry.as_bytes())) {
            tracing::warn!(path = %self.folder.display(), errorMessage = %error, "Session log not written");
        }
    }
}

/// Indents each line. Unlike a fence, that cannot be ended by anything in the text.
fn as_code(text: &str) -> String {
    text.split(['\n', '\r']).map(|line| format!("    {line}\n")).collect()
}
