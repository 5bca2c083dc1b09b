//! Runs the PDF reader as a child process, within limits on its time, memory and output.

use std::fs::File;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::StreamExt;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, Take};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use tokio_util::codec::{FramedRead, LinesCodec};
use troupe_platform as platform;

use super::{PageRanges, Pdf, PdfProblem, child};
use crate::text::LARGEST_RESULT;

pub const LARGEST_PDF: usize = 256 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);
const MEMORY_LIMIT: u64 = 1 << 30;
/// This leaves room in a result for the pages' headings.
const OUTPUT_LIMIT: u64 = LARGEST_RESULT as u64 / 2;
/// The first argument of a program that is started as the reader. The second has the pages.
const READER_ARGUMENT: &str = "--troupe-pdf-reader";

/// All sessions share these, so that the readers' memory has a limit in all.
static READERS: Semaphore = Semaphore::const_new(4);
static THIS_PROGRAM_IS_A_READER: AtomicBool = AtomicBool::new(false);

/// If this process was started as the reader, does that job and exits. Otherwise it records that this program can be
/// started as one, and returns.
pub fn run_as_pdf_reader() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != READER_ARGUMENT) {
        THIS_PROGRAM_IS_A_READER.store(true, Relaxed);
        return;
    }
    // The limit on processor time ends a reader whose server was killed.
    platform::limit_this_process(MEMORY_LIMIT, 2 * TIME_LIMIT);
    let pages = arguments.next().and_then(|pages| pages.to_str()?.parse().ok());
    let written = child::run(&pages.unwrap_or_else(PageRanges::all));
    std::process::exit(i32::from(written.is_err()));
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

/// The reader is killed when the `Child` is dropped, and so also when its call is cancelled.
fn start_reader(file: File, pages: &PageRanges) -> Result<Child, PdfProblem> {
    let mut command = Command::new(reader_program().ok_or(PdfProblem::NoReader)?);
    command.args([READER_ARGUMENT, &pages.to_string()]);
    command.stdin(file);
    command.stdout(Stdio::piped());
    command.stderr(Stdio::null());
    command.kill_on_drop(true);
    platform::spawn_helper(command).map_err(|error| PdfProblem::ReaderNotStarted(error.to_string()))
}

/// A program that embeds Troupe must not be started again unless it has said that it knows the reader's argument.
fn reader_program() -> Option<PathBuf> {
    if THIS_PROGRAM_IS_A_READER.load(Relaxed) { platform::this_program() } else { which::which("troupe").ok() }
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
