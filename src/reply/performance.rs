//! Renders a page's Web Vitals, each with its cause.

use std::fmt::Write;

use troupe_browser::actions::{
    FirstByte, FirstPaint, Handler, Interaction, LargestPaint, LongTask, Metric, Performance, ScriptRun, Shift,
    TimedRequest, Vitals,
};
use troupe_browser::{SourcePlace, clip};

use super::Renderer;
use super::renderer::{file, one_line};

/// With its notes, a reply then stays under 4 KB.
const LONGEST_REPORT: usize = 3500;
const LONGEST_LINE: usize = 420;
const LONGEST_URL: usize = 100;
const MOST_HANDLERS: usize = 2;

/// Up to the first value a metric is good, and past the second it is poor. These are the limits of web.dev.
type Limits = [f64; 2];
const LCP: Limits = [2500.0, 4000.0];
const CLS: Limits = [0.1, 0.25];
const INP: Limits = [200.0, 500.0];
const FCP: Limits = [1800.0, 3000.0];
const TTFB: Limits = [800.0, 1800.0];

fn rating(value: f64, [good, poor]: Limits) -> &'static str {
    if value <= good {
        "good"
    } else if value <= poor {
        "needs improvement"
    } else {
        "poor"
    }
}

/// `LCP 1240 ms (good)`
fn figure(name: &str, ms: f64, limits: Limits) -> String {
    format!("{name} {ms:.0} ms ({})", rating(ms, limits))
}

impl Renderer {
    pub(super) fn performance(&self, performance: &Performance) -> String {
        let Performance { vitals, handlers, busy_functions, trace } = performance;
        let mut lines: Vec<String> = trace.iter().map(|trace| format!("Saved the trace as {}", file(trace))).collect();
        lines.extend(self.vitals(vitals, handlers));
        if !busy_functions.is_empty() {
            lines.push("Functions that took the most time:".into());
            lines.extend(busy_functions.iter().map(|(place, ms)| format!("- {ms:.0} ms at {}", self.place(place))));
        }
        if !vitals.slow_requests.is_empty() {
            lines.push("Slowest requests:".into());
            lines.extend(vitals.slow_requests.iter().map(|request| format!("- {}", self.timed(request))));
        }

        let mut report = String::new();
        for line in lines {
            let line = clip(&line, LONGEST_LINE);
            if report.len() + line.len() > LONGEST_REPORT {
                return report + "(The rest is left out, for its length.)";
            }
            let _ = writeln!(report, "{line}");
        }
        report
    }

    fn vitals(&self, vitals: &Vitals, handlers: &[Handler]) -> Vec<String> {
        let lacks = |metric| vitals.unmeasured.contains(&metric);
        let unmeasured = |name: &str| format!("{name}: this browser does not measure that. Chromium does.");
        let mut lines = vec![match &vitals.lcp {
            _ if lacks(Metric::Lcp) => unmeasured("LCP"),
            Some(paint) => self.largest_paint(paint),
            None => "LCP: no text or image has been painted.".into(),
        }];

        if lacks(Metric::Cls) {
            lines.push(unmeasured("CLS"));
        } else {
            lines.push(format!("CLS {:.3} ({})", vitals.cls.score, rating(vitals.cls.score, CLS)));
            lines.extend(vitals.cls.largest.iter().map(|shift| self.shift(shift)));
        }

        match &vitals.inp {
            _ if lacks(Metric::Inp) => lines.push(unmeasured("INP")),
            Some(slowest) => lines.extend(self.interaction(slowest, handlers)),
            None => lines.push("INP: there has been no click or key press in this page yet.".into()),
        }

        lines
            .push(vitals.fcp.as_ref().map_or("FCP: nothing has been painted.".into(), |paint| self.first_paint(paint)));
        lines.push(
            vitals.ttfb.as_ref().map_or("TTFB: no request brought this page.".into(), |byte| self.first_byte(byte)),
        );

        if lacks(Metric::LongTasks) {
            lines.push(unmeasured("Long tasks"));
        } else if vitals.long_tasks.is_empty() {
            lines.push("No task took 50 ms or more.".into());
        } else {
            lines.push("Longest tasks:".into());
            lines.extend(vitals.long_tasks.iter().map(|task| self.long_task(task)));
        }
        lines
    }

    /// `/api/cart (from 20 to 930 ms)`
    fn timed(&self, TimedRequest { url, start, end }: &TimedRequest) -> String {
        format!("{} (from {start:.0} to {end:.0} ms)", self.address(url, LONGEST_URL))
    }

    /// Only the timing links the request to the event, so the words claim no more than that.
    fn just_after(&self, request: Option<&TimedRequest>) -> String {
        request.map_or(String::new(), |request| format!(", just after the request for {}", self.timed(request)))
    }

    fn largest_paint(&self, LargestPaint { ms, element, image, after }: &LargestPaint) -> String {
        let element = element.as_ref().map_or("an element that has left the page".into(), |each| self.tagged(each));
        let image = image.as_ref().map_or(String::new(), |image| format!(", with the image {}", self.timed(image)));
        format!("{}: {element}{image}{}", figure("LCP", *ms, LCP), self.just_after(after.as_ref()))
    }

    fn shift(&self, Shift { score, at, moved, by, pusher, after }: &Shift) -> String {
        let moved = moved.as_ref().map_or("an element that has left the page".into(), |each| self.tagged(each));
        let mut text = format!("- {score:.3} at {at:.0} ms: {moved} moved");
        for (distance, forward, backward) in [(by.y, "down", "up"), (by.x, "right", "left")] {
            if distance.abs() >= 1.0 {
                let _ = write!(text, " {:.0} px {}", distance.abs(), if distance > 0.0 { forward } else { backward });
            }
        }
        if let Some(pusher) = pusher {
            let _ = write!(text, ", probably pushed by {}", self.tagged(pusher));
        }
        text + &self.just_after(after.as_ref())
    }

    fn interaction(&self, interaction: &Interaction, handlers: &[Handler]) -> Vec<String> {
        let Interaction { ms, is_upper_bound, event, target, delay, handling, painting, script } = interaction;
        if *is_upper_bound {
            return vec![format!("INP under {ms:.0} ms (good)")];
        }
        let target = target.as_ref().map_or(String::new(), |target| format!(" on {}", self.tagged(target)));
        let mut lines = vec![format!(
            "{}: {}{target} waited {delay:.0} ms, spent {handling:.0} in handlers, and took {painting:.0} to paint",
            figure("INP", *ms, INP),
            one_line(&self.prose(event), 40)
        )];
        let handlers = &handlers[..handlers.len().min(MOST_HANDLERS)];
        lines.extend(handlers.iter().map(|handler| format!("- its handler {}", self.handler(handler))));
        // A framework's dispatcher says nothing beside the handlers that it calls.
        let is_told = |place: &SourcePlace| handlers.iter().any(|handler| place.is_library || handler.place == *place);
        if let Some(script) = script.as_ref().filter(|script| !script.place.as_ref().is_some_and(is_told)) {
            lines.push(format!("- {:.0} ms in {}", script.ms, self.script_run(script)));
        }
        lines
    }

    fn script_run(&self, ScriptRun { invoker, place, .. }: &ScriptRun) -> String {
        let place = place.as_ref().map_or(String::new(), |place| format!(" at {}", self.place(place)));
        format!("{}{place}", self.address(invoker, LONGEST_URL))
    }

    fn first_paint(&self, FirstPaint { ms, blocker, after }: &FirstPaint) -> String {
        let cause = match (blocker, after) {
            (Some(blocker), after) if after.as_ref().is_none_or(|after| after.url == blocker.url) => {
                format!(", held up by {}", self.timed(blocker))
            }
            _ => self.just_after(after.as_ref()),
        };
        figure("FCP", *ms, FCP) + &cause
    }

    fn first_byte(&self, FirstByte { ms, url, redirects, server }: &FirstByte) -> String {
        let url = self.address(url, LONGEST_URL);
        let redirects =
            if *redirects >= 1.0 { format!(", after {redirects:.0} ms of redirects") } else { String::new() };
        format!("{}: the server took {server:.0} ms for {url}{redirects}", figure("TTFB", *ms, TTFB))
    }

    fn long_task(&self, LongTask { at, ms, script }: &LongTask) -> String {
        let cause = script.as_ref().map_or("no script is named for it".into(), |script| self.script_run(script));
        format!("- {ms:.0} ms, from {at:.0} ms: {cause}")
    }
}
