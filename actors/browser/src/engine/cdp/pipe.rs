//! Carries CDP over a pair of pipes, on which each message ends with a zero byte.

use std::ffi::CStr;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::UnboundedReceiver;
use troupe_platform::{PipeReader, PipeWriter};

use crate::engine::incoming::{Incoming, Message};
use crate::sync::OnDrop;

const MOST_MESSAGES_PER_WRITE: usize = 64;
const READ_BUFFER: usize = 64 << 10;

pub async fn write_messages(mut pipe: PipeWriter, mut outgoing: UnboundedReceiver<String>) {
    let mut batch = Vec::new();
    while outgoing.recv_many(&mut batch, MOST_MESSAGES_PER_WRITE).await > 0 {
        // The others are appended to the first message, so that a large one on its own is not copied.
        let mut text = batch.remove(0);
        text.push('\0');
        for message in batch.drain(..) {
            text.push_str(&message);
            text.push('\0');
        }
        if pipe.write_all(text.as_bytes()).await.is_err() {
            break;
        }
    }
}

/// `receive` gets `None` when the pipe has closed, and also after a panic.
pub async fn read_messages(pipe: PipeReader, receive: impl Fn(Option<Message>)) {
    let _report_end = OnDrop(|| receive(None));
    let mut pipe = BufReader::with_capacity(READ_BUFFER, pipe);
    let mut incoming = Incoming::default();
    while let Ok(buffer) = pipe.fill_buf().await
        && !buffer.is_empty()
    {
        let end_of_message = CStr::from_bytes_until_nul(buffer).map(CStr::count_bytes).ok();
        let length = end_of_message.unwrap_or(buffer.len());
        incoming.push(&buffer[..length]);
        pipe.consume(length);
        if end_of_message.is_some() {
            pipe.consume(1);
            let message = std::mem::take(&mut incoming).finish();
            receive(Some(message));
            // A flood of small events must leave the thread to other sessions now and then.
            tokio::task::consume_budget().await;
        }
    }
}
