//! Sends each request to its method. The small methods are here, and tools and resources have files of their own.

use std::time::Instant;

use rmcp::model::{DiscoverResult, ErrorCode, ErrorData, InitializeResult, ListToolsResult, ServerCapabilities};
use serde_json::{Value, json};
use troupe_actors::registry::{Caller, Introduce, Listen};

use super::envelope::notification;
use super::revision::{self, Era};
use super::{Exchange, events};

const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";

impl Exchange<'_> {
    pub(super) async fn dispatch(self) -> Result<Value, ErrorData> {
        let method = self.request.method.as_str();
        if !self.era.has_method(method) {
            return Err(self.no_such_method());
        }
        let is_list = matches!(method, "tools/list" | "resources/list" | "resources/templates/list");
        if is_list && self.has_cursor() {
            let message = "Invalid cursor: every list is sent whole, so no cursor was given out";
            return Err(ErrorData::invalid_params(message, None));
        }
        match method {
            "initialize" => Ok(self.initialize()),
            "server/discover" => Ok(self.discover()),
            "ping" => Ok(json!({})),
            "logging/setLevel" => self.set_log_level(),
            "subscriptions/listen" => Ok(self.listen().await),
            "tools/list" => logged("ListTools", async { Ok(self.list_tools()) }).await,
            "tools/call" => logged("CallTool", self.call_tool()).await,
            "resources/list" => logged("ListResources", self.list_resources()).await,
            "resources/templates/list" => Ok(json!({ "resourceTemplates": [] })),
            "resources/read" => logged("ReadResource", self.read_resource()).await,
            _ => Err(self.no_such_method()),
        }
    }

    /// The caller, with the client's name if the request gives it.
    pub(super) fn caller(&self) -> Caller {
        let client_info = self.era.client_info(&self.request);
        let name = client_info.and_then(|info| info["title"].as_str().or(info["name"].as_str()));
        Caller { client: name.map(|name| format!("{name:.60}").into()), ..self.peer.caller.clone() }
    }

    fn has_cursor(&self) -> bool {
        self.request.params.get("cursor").is_some_and(|cursor| !cursor.is_null() && cursor != "")
    }

    fn no_such_method(&self) -> ErrorData {
        ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("Method not found: {:.100}", self.request.method), None)
    }

    fn capabilities(&self) -> ServerCapabilities {
        let resources_change = self.era == Era::Handshake && self.server.catalog.has_resources();
        let capabilities = json!({ "tools": {}, "resources": { "listChanged": resources_change }, "logging": {} });
        serde_json::from_value(capabilities).expect("these are capabilities")
    }

    fn instructions(&self) -> String {
        let secrets = self.server.secrets.used_by(self.peer.caller.owner.name());
        self.server.catalog.instructions(secrets.names())
    }

    fn initialize(&self) -> Value {
        let version = revision::negotiate(self.request.text("protocolVersion").unwrap_or_default());
        let registry = &self.server.registry;
        registry.do_send(Introduce { caller: self.caller(), revision: version.as_str().into() });
        // Events are sent until the client asks for a level that leaves them out.
        registry.do_send(Listen { caller: self.peer.caller.clone(), encode: Some(events::encode), is_choice: false });
        let result = InitializeResult::new(self.capabilities())
            .with_protocol_version(version)
            .with_server_info(revision::server_info())
            .with_instructions(self.instructions());
        json!(result)
    }

    fn discover(&self) -> Value {
        let mut result = DiscoverResult::new(revision::supported(), self.capabilities());
        result.instructions = Some(self.instructions());
        json!(result)
    }

    fn set_log_level(&self) -> Result<Value, ErrorData> {
        let level = self.request.params.get("level").unwrap_or(&Value::Null);
        let mut listen = Listen { caller: self.peer.caller.clone(), encode: None, is_choice: true };
        if events::are_wanted(level)? {
            listen.encode = Some(events::encode);
        }
        self.server.registry.do_send(listen);
        Ok(json!({}))
    }

    fn list_tools(&self) -> Value {
        let is_stateless = self.era == Era::Stateless;
        json!(ListToolsResult::with_all_items(self.server.catalog.list(is_stateless)))
    }

    /// Acknowledges a subscription, and holds it open until the server stops.
    ///
    /// It promises no notifications, since the list of tools never changes and that of resources is not watched.
    async fn listen(self) -> Value {
        let meta = json!({ SUBSCRIPTION_KEY: self.request.id });
        let params = json!({ "_meta": meta, "notifications": {} });
        let _ = self.peer.outbox.send(notification("notifications/subscriptions/acknowledged", params)).await;
        self.server.stopping.cancelled().await;
        json!({ "_meta": meta })
    }
}

/// Logs the start and the end of a method's work, under the name `handler`.
async fn logged(handler: &str, work: impl Future<Output = Result<Value, ErrorData>>) -> Result<Value, ErrorData> {
    let start = Instant::now();
    tracing::info!("Incoming {handler} request");
    let result = work.await;
    let duration = start.elapsed().as_millis() as u64;
    match &result {
        Ok(_) => tracing::info!(statusCode = 200, duration, "{handler} request completed successfully"),
        Err(error) => tracing::error!(errorCode = error.code.0, duration, "{handler} request failed"),
    }
    result
}
