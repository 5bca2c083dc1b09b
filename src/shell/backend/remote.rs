//! Calls that run on the server at `--url`. Files travel inside the messages, in both directions.

use std::rc::Rc;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use troupe_actors::store::Workspace;
use uuid::Uuid;

use super::{Answer, Attachment};
use crate::config::Flags;
use crate::mcp::DATA_KEY;
use crate::shell::protocol::{Call, Outcome, Status};
use crate::transport::bridge::Remote;

pub struct Forwarder(Rc<Remote>);

/// Tells the server to give a request up, unless the request has been answered.
struct CancelOnDrop {
    remote: Rc<Remote>,
    id: Option<String>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let remote = self.remote.clone();
            actix::spawn(async move { remote.cancel(&id).await });
        }
    }
}

impl Forwarder {
    pub async fn connect(flags: &Flags, url: &url::Url) -> Result<Self> {
        Ok(Self(Remote::connect(flags, url).await?.into()))
    }

    async fn request(&self, method: &str, params: Value) -> Result<Value> {
        let id = Uuid::new_v4().to_string();
        let mut guard = CancelOnDrop { remote: self.0.clone(), id: Some(id.clone()) };
        let result = self.0.request(&id, method, params).await;
        guard.id = None;
        result
    }

    pub(super) async fn call(&self, mut call: Call, workspace: Option<&Workspace>) -> Result<Answer> {
        inline_uploads(&mut call.arguments, workspace).await?;
        let params = json!({ "name": call.tool, "arguments": call.arguments, "_meta": { DATA_KEY: call.wants_data } });
        let mut result = self.request("tools/call", params).await?;
        let content = result["content"].take();
        let items =
            |kind: &'static str| content.as_array().into_iter().flatten().filter(move |item| item["type"] == kind);

        let texts = items("text").filter_map(|item| item["text"].as_str());
        let text = self.0.take_notice_of_loss().into_iter().chain(texts).collect::<Vec<_>>().join("\n");
        let mut attachments = Vec::new();
        for image in items("image") {
            let bytes = match uri_of_picture(&text).filter(|_| items("image").count() == 1) {
                Some(at_full_size) => self.read(at_full_size).await?,
                None => BASE64_STANDARD.decode(text_of(&image["data"]))?,
            };
            attachments.push(Attachment::picture(text_of(&image["mimeType"]), bytes));
        }
        for link in items("resource_link") {
            let bytes = self.read(text_of(&link["uri"])).await?;
            attachments.push(Attachment { name: text_of(&link["name"]).into(), is_named: false, bytes });
        }

        let status = if result["isError"] == true { Status::Failed } else { Status::Succeeded };
        // The call's own file comes before any download.
        if status == Status::Succeeded
            && let (Some(name), Some(first)) = (call.arguments["filename"].as_str(), attachments.first_mut())
        {
            first.name = name.into();
            first.is_named = true;
        }
        let data = result.get("structuredContent").unwrap_or(&result["_meta"][DATA_KEY]).clone();
        Ok(Answer { outcome: Outcome { data, ..Outcome::new(status, text) }, attachments })
    }

    async fn read(&self, uri: &str) -> Result<Vec<u8>> {
        let read = self.request("resources/read", json!({ "uri": uri })).await;
        let result = read.with_context(|| format!("The call was done, but {uri} could not be fetched"))?;
        let contents = &result["contents"][0];
        match contents["text"].as_str() {
            Some(text) => Ok(text.into()),
            None => Ok(BASE64_STANDARD.decode(text_of(&contents["blob"]))?),
        }
    }

    pub async fn stop(&self) {
        self.0.close().await;
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A screenshot's own line names its blob, if the picture in the reply is not all there is.
fn uri_of_picture(text: &str) -> Option<&str> {
    let line = text.lines().find(|line| line.starts_with("Screenshot, "))?;
    let word = line.split(' ').rfind(|word| word.starts_with("blob://"))?;
    Some(word.trim_end_matches('.'))
}

/// Replaces the paths of an upload, which mean nothing to the other machine, with the files' contents.
async fn inline_uploads(arguments: &mut Value, workspace: Option<&Workspace>) -> Result<()> {
    let Some(paths) = arguments.as_object_mut().and_then(|fields| fields.remove("paths")) else { return Ok(()) };
    let workspace = workspace.context("The root folder is no workspace. Use --workspace")?;
    let mut files = Vec::new();
    for given in paths.as_array().map_or(std::slice::from_ref(&paths), Vec::as_slice).iter().map(text_of) {
        if given.starts_with("blob://") {
            files.push(json!({ "uri": given }));
            continue;
        }
        let path = workspace.find(given.as_ref())?;
        let content = BASE64_STANDARD.encode(tokio::fs::read(&path).await?);
        files.push(json!({ "name": path.file_name().unwrap_or_default().to_string_lossy(), "base64": content }));
    }
    arguments["files"] = files.into();
    Ok(())
}
