//! Calls that run in the background server's own browser.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use troupe_actors::registry::{Caller, Connect, Transport};

use super::{Answer, Attachment};
use crate::call::Follower;
use crate::config::Config;
use crate::server::Server;
use crate::shell::protocol::{Call, Outcome, Status};
use crate::transport::stdio::start_for_one_client;

pub struct Local {
    pub server: Arc<Server>,
    caller: Caller,
}

struct Waiter {
    wants_data: bool,
}

impl Follower for Waiter {
    fn wants_data(&self) -> bool {
        self.wants_data
    }
}

impl Local {
    pub async fn start(config: Config) -> Result<Self> {
        let (server, console_url) = start_for_one_client(config)?;
        let mut caller = Caller { profile: server.config.profile(), base: console_url, ..Caller::default() };
        let connect = Connect { caller: caller.clone(), transport: Transport::Stdio, stream: None };
        caller.connection = Some(server.registry.send(connect).await??.connection.keep());
        Ok(Self { server, caller })
    }

    pub(super) async fn call(&self, Call { tool, arguments, wants_data }: Call) -> Result<Answer> {
        let waiter = Waiter { wants_data };
        let called = self.server.requests.track_future(self.server.call_tool(&self.caller, &tool, arguments, &waiter));
        let reply = called.await.with_context(|| format!("There is no tool {tool}"))?;
        let mut outcome = Outcome::new(if reply.failed { Status::Failed } else { Status::Succeeded }, reply.text);
        outcome.data = reply.json.or(reply.data).unwrap_or_default();

        let mut attachments = Vec::new();
        let mut files = reply.files;
        for picture in reply.pictures {
            match picture.file {
                Some(at_full_size) => files.push(at_full_size),
                None => attachments.push(Attachment::picture(picture.mime_type, picture.bytes.to_vec())),
            }
        }
        for file in files {
            if let Some(path) = file.path {
                outcome.files.push(path);
            } else {
                let blob = self.server.blobs.find(&self.caller.owner, &file.uri).await?;
                attachments.push(Attachment {
                    name: file.name,
                    is_named: false,
                    bytes: tokio::fs::read(blob.path).await?,
                });
            }
        }
        Ok(Answer { outcome, attachments })
    }

    pub async fn stop(&self) {
        self.server.shut_down(Duration::ZERO).await;
    }
}
