//! A WebSocket to a browser.

use futures::{SinkExt, StreamExt};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::{HeaderName, HeaderValue};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_util::sync::CancellationToken;

use crate::{Error, Result};

/// Carries messages both ways until either side ends, or `hang_up` is cancelled. `receive` gets `None` at the end.
pub async fn connect(
    url: &str,
    headers: &[(String, String)],
    hang_up: CancellationToken,
    mut outgoing: UnboundedReceiver<String>,
    mut receive: impl FnMut(Option<&str>) + Send + 'static,
) -> Result<()> {
    fn unable(error: impl ToString) -> Error {
        Error::Launch(error.to_string())
    }
    let mut request = url.into_client_request().map_err(unable)?;
    for (name, value) in headers {
        request
            .headers_mut()
            .insert(HeaderName::try_from(name).map_err(unable)?, HeaderValue::try_from(value).map_err(unable)?);
    }
    let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let connected = tokio_tungstenite::connect_async_with_config(request, Some(unlimited), true).await;
    let (mut sink, mut messages) = connected.map_err(unable)?.0.split();
    tokio::spawn(async move {
        let write = async {
            while let Some(text) = outgoing.recv().await
                && sink.send(Message::text(text)).await.is_ok()
            {}
        };
        let read = async {
            while let Some(Ok(message)) = messages.next().await {
                if let Message::Text(text) = message {
                    receive(Some(&text));
                }
            }
        };
        tokio::select! {
            () = write => {}
            () = read => {}
            () = hang_up.cancelled() => {}
        }
        receive(None);
    });
    Ok(())
}
