//! Measures the page's Web Vitals, and finds the element, request or script behind each.
//!
//! The figures are those that the browser keeps for every page anyway. Only a reload is profiled.

use super::Partial;
use super::listeners::{Handler, handlers_of};
use super::navigate::navigate;
use super::vitals::{ScriptRun, Vitals};
use crate::capture::Redaction;
use crate::engine::Navigation;
use crate::error::Result;
use crate::files::{NewFile, Placement, StoredFile};
use crate::model::{Ability, CodePlace, SourcePlace};
use crate::offload::off_thread;
use crate::page::{NoReply, Note, Page, Show, operations};

const MOST_BUSY_FUNCTIONS: usize = 3;
/// A function that took less is not worth a line.
const LEAST_BUSY_MS: f64 = 20.0;
const LARGEST_TRACE: usize = 64 << 20;

#[derive(Clone, Debug)]
pub enum MeasurePerformance {
    /// The page's life so far.
    SoFar,
    /// A new load with an empty cache. A trace of it is saved under the name, if there is one.
    Reload { trace_name: Option<String> },
}

#[derive(Debug)]
pub struct Performance {
    pub vitals: Vitals,
    /// What handles the events of the slowest interaction's element.
    pub handlers: Vec<Handler>,
    /// The functions that took the most time in a reload, with their milliseconds.
    pub busy_functions: Vec<(SourcePlace, f64)>,
    pub trace: Option<StoredFile>,
}

operations! {
    vitals: ReadVitals {} -> Vitals;
    /// Returns after the document's load event, or after `ms`.
    awaitLoad: AwaitLoad { ms: u64 } -> NoReply;
}

pub(super) async fn measure(page: &mut Page<'_>, request: MeasurePerformance) -> Result<Box<Performance>> {
    let (times, trace) = match request {
        MeasurePerformance::SoFar => (Vec::new(), None),
        MeasurePerformance::Reload { trace_name } => profile_reload(page, trace_name).await?,
    };
    let top = page.top();
    let mut vitals = page.across_documents(async |page| page.patient_script().call(&top, ReadVitals {}).await).await?;

    let mut handlers = Vec::new();
    let slowest_target = vitals.inp.as_ref().and_then(|inp| inp.target.as_ref().filter(|_| !inp.is_upper_bound));
    if let Some(target) = slowest_target {
        // The figures stand even if the element has gone since, or if the engine does not tell of listeners.
        handlers = handlers_of(page, &top, target.element.number).await.unwrap_or_default();
        handlers.retain(|handler| !handler.place.is_library);
    }

    let mut sources = page.sources();
    let of_interaction = vitals.inp.iter_mut().filter_map(|inp| inp.script.as_mut());
    let of_tasks = vitals.long_tasks.iter_mut().filter_map(|task| task.script.as_mut());
    for ScriptRun { url, offset, place, .. } in of_interaction.chain(of_tasks) {
        *place = Some(sources.of_offset(url.as_str(), *offset).await);
    }
    let mut busy_functions = Vec::new();
    for (function, ms) in busiest(times) {
        busy_functions.push((sources.of_place(&function).await, ms));
    }
    Ok(Box::new(Performance { vitals, handlers, busy_functions, trace }))
}

fn busiest(mut times: Vec<(CodePlace, f64)>) -> Vec<(CodePlace, f64)> {
    times.retain(|(_, ms)| *ms >= LEAST_BUSY_MS);
    times.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    times.truncate(MOST_BUSY_FUNCTIONS);
    times
}

/// Returns the time of each function, and the trace's file.
async fn profile_reload(
    page: &mut Page<'_>,
    trace_name: Option<String>,
) -> Result<(Vec<(CodePlace, f64)>, Option<StoredFile>)> {
    let tab = page.tab();
    let patient = page.patient_script();
    let mut tracer = None;
    if trace_name.is_some() {
        tracer = Some(patient.bounded(page.engine().profiling()?.start_tracer(&tab)).await?);
    }
    let mut profiler = None;
    if page.engine().has(Ability::Profile) {
        profiler = Some(patient.bounded(page.engine().profiling()?.start_profiler(&tab)).await?);
    }

    navigate(page, Navigation::HardReload, &mut Partial::ignored()).await?;
    page.report.show = Show::Nothing;
    page.report.add(Note::Reloaded);
    let wait = AwaitLoad { ms: page.settings.timeout_navigation.as_millis() as u64 };
    page.across_documents(async |_| patient.run(&tab.top(), wait.clone()).await).await?;

    // A page that has moved to another process has left its profile behind, and still has its figures.
    let times = match profiler {
        Some(profiler) => patient.bounded(profiler.stop()).await.unwrap_or_default(),
        None => Vec::new(),
    };
    let Some((tracer, name)) = tracer.zip(trace_name) else { return Ok((times, None)) };
    let trace = patient.bounded(tracer.stop(LARGEST_TRACE.min(page.settings.max_download as usize))).await?;
    let redaction = Redaction::of_passwords(page.session.passwords.clone());
    let bytes = off_thread(move || redaction.performance_trace(trace).into_bytes()).await;
    let file = page.files.store(NewFile { name, placement: Placement::Workspace, bytes }).await?;
    Ok((times, Some(file)))
}
