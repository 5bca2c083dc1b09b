//! Runs the PDF reader as a child process, within limits on its time, memory and output.

use std::fs::File;
use std::time::Duration;

use futures::StreamExt;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, Take};
use tokio::process::Child;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use tokio_util::codec::{FramedRead, LinesCodec};
use troupe_platform as platform;

use super::{PageRanges, Pdf, PdfProblem, child};
use crate::helper::{self, Job};
use crate::text::LARGEST_RESULT;

pub const LARGEST_PDF: usize = 256 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);
const MEMORY_LIMIT: u64 = 1 << 30;
/// This leaves room in a result for the pages' headings.
const OUTPUT_LIMIT: u64 = LARGEST_RESULT as u64 / 2;

/// All sessions share these, so that the readers' memory has a limit in all.
static READERS: Semaphore = Semaphore::const_new(4);

/// The reader's own side. Its second argument has the pages.
pub(crate) fn serve() -> std::io::Result<()> {
    // The limit on processor time ends a reader whose server was killed.
    platform::limit_this_process(MEMORY_LIMIT, 2 * TIME_LIMIT);
    let pages = std::env::args_os().nth(2).and_then(|pages| pages.to_str()?.parse().ok());
    child::run(&pages.unwrap_or_else(PageRanges::all))
}

/// Reads the chosen pages. A reader that passes a limit is ended, and the pages that it had finished are kept.
pub async fn read(file: File, pages: &PageRanges) -> Result<Pdf, PdfProblem> {
    let _permit = READERS.acquire().await;
    let mut reader = start_reader(file, pages)?;
    let stdout = reader.stdout.take().expect("the reader's output is piped");
    let mut output = Output::new(stdout, OUTPUT_LIMIT, TIME_LIMIT);

    let page_count = output.next::<child::Opened>().await??;
    let mut pdf = Pdf { page_count, pages: Vec::new(), stopped: None };
    for number in pages.within(page_count) {
        match output.next().await {
            Ok(page) => pdf.pages.push(page),
            Err(problem) => {
                pdf.stopped = Some((number, problem));
                return Ok(pdf);
            }
        }
    }
    if pdf.pages.is_empty() { Err(PdfProblem::NoSuchPage { page_count }) } else { Ok(pdf) }
}

fn start_reader(file: File, pages: &PageRanges) -> Result<Child, PdfProblem> {
    let mut command = helper::command(Job::Pdf).ok_or(PdfProblem::NoReader)?;
    command.arg(pages.to_string());
    command.stdin(file);
    platform::spawn_helper(command).map_err(|error| PdfProblem::ReaderNotStarted(error.to_string()))
}

/// What the reader writes: one value of JSON on each line.
struct Output<R> {
    lines: FramedRead<Take<R>, LinesCodec>,
    time_limit: Duration,
    deadline: Instant,
}

impl<R: AsyncRead + Unpin> Output<R> {
    fn new(pipe: R, most_bytes: u64, time_limit: Duration) -> Self {
        let lines = FramedRead::new(pipe.take(most_bytes), LinesCodec::new());
        Self { lines, time_limit, deadline: Instant::now() + time_limit }
    }

    async fn next<T: DeserializeOwned>(&mut self) -> Result<T, PdfProblem> {
        let Ok(line) = timeout_at(self.deadline, self.lines.next()).await else {
            return Err(PdfProblem::TooSlow { seconds: self.time_limit.as_secs() });
        };
        let value = line.and_then(|line| serde_json::from_str(&line.ok()?).ok());
        match value {
            Some(value) => Ok(value),
            None if self.lines.get_ref().limit() == 0 => Err(PdfProblem::TooMuchText),
            None => Err(PdfProblem::ReaderDied { megabytes: MEMORY_LIMIT >> 20 }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn output_past_the_limit_is_cut_after_its_last_whole_value() {
        let mut output = Output::new(&b"\"one\"\n\"two\"\n"[..], 9, TIME_LIMIT);
        assert_eq!(output.next().await, Ok("one".to_owned()));
        assert_eq!(output.next::<String>().await, Err(PdfProblem::TooMuchText));
    }

    #[tokio::test]
    async fn a_silent_reader_is_given_up_on() {
        let (_kept_open, pipe) = tokio::io::duplex(1);
        let mut output = Output::new(pipe, OUTPUT_LIMIT, Duration::ZERO);
        assert_eq!(output.next::<String>().await, Err(PdfProblem::TooSlow { seconds: 0 }));
    }
}
