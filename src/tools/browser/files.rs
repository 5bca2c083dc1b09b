//! Tools that give files to a page.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::FileSource;
use troupe_browser::actions::{self, Action};

use super::{ELEMENT, Target};
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<FileUpload>(), tool::<Drop>()]
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct File {
    name: Option<String>,
    mime_type: Option<String>,
    base64: Option<String>,
    /// Or a blob:// URI.
    uri: Option<String>,
}

fn sources(paths: Vec<String>, files: Vec<File>) -> Result<Vec<FileSource>, String> {
    let file = |(index, File { name, mime_type, base64, uri }): (usize, File)| match (name, base64, uri) {
        (name, None, Some(uri)) => Ok(FileSource::Uri { uri, name }),
        (Some(name), content, None) => {
            // Also as a data: URL, in lines, or in the URL-safe alphabet.
            let content = content.as_deref().unwrap_or_default().rsplit(',').next().unwrap_or_default();
            let content = content.replace(char::is_whitespace, "").replace('-', "+").replace('_', "/");
            let bytes =
                BASE64.decode(content).map_err(|error| format!("files[{index}].base64 is not base64 ({error})"))?;
            Ok(FileSource::Inline { name, mime_type, bytes })
        }
        _ => Err(format!("files[{index}] needs a name and base64, or a uri")),
    };
    paths.into_iter().map(FileSource::from).map(Ok).chain(files.into_iter().enumerate().map(file)).collect()
}

/// Give files to a file input, or the open file chooser.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FileUpload {
    /// The file input, or a button that asks for files.
    target: Option<Target>,
    /// Files, or one folder, in the server's workspace.
    paths: Vec<String>,
    /// Files by content.
    files: Vec<File>,
}

impl Tool for FileUpload {
    const NAME: &str = "browser_file_upload";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Upload(actions::Upload {
            target: self.target.map(|target| target.0),
            files: sources(self.paths, self.files)?,
        })
        .into())
    }
}

/// Drop files or data on an element, as if from outside the page.
#[derive(Deserialize, JsonSchema)]
pub struct Drop {
    /// Ref or selector.
    target: Target,
    /// Files in the server's workspace.
    #[serde(default)]
    paths: Vec<String>,
    /// Files by content.
    #[serde(default)]
    files: Vec<File>,
    /// Text by MIME type, such as {"text/plain": "hi"}.
    #[serde(default)]
    data: BTreeMap<String, String>,
}

impl Tool for Drop {
    const NAME: &str = "browser_drop";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let files = sources(self.paths, self.files)?;
        if files.is_empty() && self.data.is_empty() {
            return Err("give paths, files or data".into());
        }
        Ok(Action::Drop(actions::DropFiles { target: self.target.0, files, data: self.data.into_iter().collect() })
            .into())
    }
}
