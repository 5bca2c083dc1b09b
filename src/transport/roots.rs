//! Asks a client on stdio for its roots, and makes them the workspace.

use std::path::PathBuf;

use serde_json::{Value, json};
use troupe_actors::registry::Outbox;
use url::Url;

use crate::mcp::envelope::{Message, Packet};
use crate::server::Server;

#[derive(Default)]
pub struct Roots {
    client_has_roots: bool,
    /// How many times the client has been asked. Only the answer to the latest request counts.
    requests: u64,
}

impl Roots {
    /// Looks at what the client has sent, before the server answers it.
    pub async fn observe(&mut self, packet: &Packet, server: &Server, outbox: &Outbox) {
        for message in &packet.messages {
            match message {
                Message::Request(request) if request.method == "initialize" => {
                    let has_roots = request.params.get("capabilities").is_some_and(|given| given["roots"].is_object());
                    self.client_has_roots = has_roots && server.config.takes_roots();
                }
                Message::Notification { method, .. } if self.client_has_roots && makes_roots_due(method) => {
                    self.ask(server, outbox).await;
                }
                Message::Response { id, result } if self.requests > 0 && *id == self.request_id() => {
                    use_roots(server, folders_in(result));
                }
                _ => {}
            }
        }
    }

    fn request_id(&self) -> String {
        format!("roots-{}", self.requests)
    }

    async fn ask(&mut self, server: &Server, outbox: &Outbox) {
        self.requests += 1;
        server.files.workspace.expect_change();
        let request = json!({ "jsonrpc": "2.0", "id": self.request_id(), "method": "roots/list" });
        let _ = outbox.send(request.to_string()).await;
    }
}

fn makes_roots_due(notification: &str) -> bool {
    matches!(notification, "notifications/initialized" | "notifications/roots/list_changed")
}

/// Leaves out the roots that are no folders of this machine. A client's error has no roots.
fn folders_in(result: &Value) -> Vec<PathBuf> {
    let folder_of = |root: &Value| Url::parse(root["uri"].as_str()?).ok()?.to_file_path().ok();
    let roots = result["roots"].as_array().into_iter().flatten();
    roots.filter_map(folder_of).filter(|folder| folder.is_dir()).collect()
}

fn use_roots(server: &Server, folders: Vec<PathBuf>) {
    let workspace = server.config.workspace(&folders).unwrap_or_else(|error| {
        tracing::warn!(errorMessage = format!("{error:#}"), "The client's roots cannot be used");
        None
    });
    server.files.workspace.set(workspace);
}
