//! Tools that bring something back from the page.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use troupe_browser::actions::{self, Action, ActionResult, Part, Picture, Span};
use troupe_browser::{ImageFormat, Level, Size};

use super::pdf::SavePdf;
use super::{Plan, Step, Target, is_missing, literal, locator, step, without_waiting};
use crate::reply::recordings::place_of;
use crate::tools::arguments::Parsed;
use crate::tools::catalog::Definition;
use crate::tools::{Effect, Extra};

pub fn tools() -> Vec<Definition> {
    vec![
        step::<Screenshot>(),
        step::<Evaluate>(),
        step::<ConsoleLogs>(),
        step::<VisibleText>(),
        step::<VisibleHtml>(),
        step::<SavePdf>(),
    ]
}

const USUAL_LENGTH: usize = 20_000;

fn cut(text: &str, most: Option<usize>, marker: &str) -> String {
    match text.char_indices().nth(most.unwrap_or(USUAL_LENGTH)) {
        Some((end, _)) => format!("{}\n{marker}", &text[..end]),
        None => text.into(),
    }
}

pub fn indented(json: &Value) -> String {
    serde_json::to_string_pretty(json).unwrap_or_default()
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    All,
    Error,
    Warning,
    Log,
    Info,
    Debug,
    Exception,
}

/// Take a PNG of the viewport, the whole page or an element, as the resource screenshot://NAME.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Screenshot {
    name: Parsed<String>,
    selector: Option<Target>,
    /// Of the viewport, for this picture.
    width: Option<f64>,
    height: Option<f64>,
    /// Keep it as that resource. Default true.
    store_base64: Option<bool>,
    #[serde(default)]
    full_page: bool,
    /// Also write it to a file. Default true.with downloadsDir.
    save_png: Option<bool>,
    /// A folder in the server's workspace.
    downloads_dir: Option<String>,
}

impl Step for Screenshot {
    const NAME: &str = super::SCREENSHOT;
    const EFFECT: Effect = Effect::Reads;

    fn plan(self) -> Result<Plan, String> {
        let mut viewport = None;
        if self.width.is_some() || self.height.is_some() {
            viewport = Some(Size::new(self.width.unwrap_or(800.0), self.height.unwrap_or(600.0))?);
        }
        let stem = self.name.0.replace(['/', '\\'], "_");
        let path = format!("test.info().outputPath({})", literal(format!("{stem}.png")));
        let code = match &self.selector {
            Some(target) => format!("await {}.screenshot({{ path: {path} }});", locator(target)),
            None => format!("await page.screenshot({{ path: {path}, fullPage: {} }});", self.full_page),
        };
        let time = format!("{:.3}", jiff::Timestamp::now()).replace([':', '.'], "-");
        let saves = self.save_png.unwrap_or(self.downloads_dir.is_some());
        let file = Path::new(self.downloads_dir.as_deref().unwrap_or_default()).join(format!("{stem}-{time}.png"));
        let missing = self.selector.as_ref().map(|target| format!("Element not found: {}", target.0));
        let request = without_waiting(Action::Screenshot(actions::Screenshot {
            annotate: false,
            target: self.selector.map(Parsed::first),
            full_page: self.full_page,
            format: ImageFormat::Png,
            device_pixels: false,
            name: saves.then(|| file.display().to_string()),
            never_inline: true,
            viewport,
        }));
        let screenshot_name = (self.store_base64 != Some(false)).then_some(self.name.0);
        let kept = screenshot_name.as_ref().map(|name| format!("Screenshot also stored in memory with name: '{name}'"));
        let plan = Plan::new(request, code, move |outcome, _| {
            let Ok(ActionResult::Screenshot(Picture { file: Some(file), .. })) = &outcome.result else {
                return missing.filter(|_| is_missing(outcome)).map(Err);
            };
            let saved = format!("Screenshot saved to: {}", place_of(file));
            Some(Ok([saved].into_iter().chain(kept).collect()))
        });
        Ok(Plan { screenshot_name, ..plan })
    }
}

/// Run JavaScript in the page.
#[derive(Deserialize, JsonSchema)]
struct Evaluate {
    script: String,
}

impl Step for Evaluate {
    const NAME: &str = "playwright_evaluate";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn plan(self) -> Result<Plan, String> {
        let code = format!("await page.evaluate({});", literal(actions::standalone_script(&self.script)));
        let action = Action::Evaluate(actions::Evaluate { script: self.script.clone(), target: None, limit: None });
        Plan::reading(action, code, move |value| {
            let value = troupe_browser::decode_json(value).map_or(value.into(), |json| indented(&json));
            vec!["Executed JavaScript:".into(), self.script, "Result:".into(), value]
        })
    }
}

/// List the browser's console messages and uncaught errors.
#[derive(Deserialize, JsonSchema)]
struct ConsoleLogs {
    r#type: Option<Kind>,
    /// Only messages that hold this text.
    search: Option<String>,
    /// Only the newest so many.
    limit: Option<usize>,
    /// Forget all messages afterwards.
    #[serde(default)]
    clear: bool,
}

impl Step for ConsoleLogs {
    const NAME: &str = "playwright_console_logs";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn plan(self) -> Result<Plan, String> {
        let kind = self.r#type.filter(|kind| *kind != Kind::All).map(|kind| format!("{kind:?}").to_lowercase());
        let read_all = actions::Console { span: Span::AllTabs, level: Level::Debug, clear: self.clear };
        Ok(Plan::new(Action::Console(read_all).into(), "// Read the console.".into(), move |outcome, renderer| {
            let Ok(ActionResult::Console(log)) = &outcome.result else { return None };
            let entries = log.entries.iter().filter(|entry| kind.as_ref().is_none_or(|kind| *kind == entry.kind));
            let mut lines: Vec<_> = entries.map(|entry| renderer.console_entry(entry)).collect();
            if let Some(words) = &self.search {
                lines.retain(|line| line.contains(words));
            }
            if let Some(limit) = self.limit.filter(|&limit| limit > 0) {
                lines.drain(..lines.len().saturating_sub(limit));
            }
            let title = match lines.len() {
                0 => "No console logs matching the criteria".into(),
                count => format!("Retrieved {count} console log(s):"),
            };
            lines.insert(0, title);
            Some(Ok(lines))
        }))
    }
}

/// Get the page's visible text.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VisibleText {
    /// The default is 20000.
    max_length: Option<usize>,
}

impl Step for VisibleText {
    const NAME: &str = "playwright_get_visible_text";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn plan(self) -> Result<Plan, String> {
        let action = Action::Extract(actions::Extract { target: None, part: Part::TextNodes });
        let code = "await page.locator('body').innerText();".into();
        Plan::reading(action, code, move |text| {
            let text = cut(text, self.max_length, "[Output truncated due to size limits]");
            vec![format!("Visible text content:\n{text}")]
        })
    }
}

/// Get the HTML of the page or an element.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VisibleHtml {
    selector: Option<Target>,
    /// Default true.
    remove_scripts: Option<bool>,
    #[serde(default)]
    remove_comments: bool,
    #[serde(default)]
    remove_styles: bool,
    #[serde(default)]
    remove_meta: bool,
    /// Remove all four.
    #[serde(default)]
    clean_html: bool,
    #[serde(default)]
    minify: bool,
    /// The default is 20000.
    max_length: Option<usize>,
}

impl Step for VisibleHtml {
    const NAME: &str = "playwright_get_visible_html";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn plan(self) -> Result<Plan, String> {
        let removals = [
            ("script", self.remove_scripts != Some(false)),
            ("#comment", self.remove_comments),
            ("style", self.remove_styles),
            ("meta", self.remove_meta),
        ];
        let without =
            removals.into_iter().filter_map(|(name, removed)| (removed || self.clean_html).then_some(name)).collect();
        let code = match &self.selector {
            Some(target) => format!("await {}.innerHTML();", locator(target)),
            None => "await page.content();".into(),
        };
        let missing = self.selector.as_ref().map(|target| format!("Element with selector \"{}\" not found", target.0));
        let request = without_waiting(Action::Extract(actions::Extract {
            target: self.selector.map(Parsed::first),
            part: Part::Html { without, minify: self.minify },
        }));
        Ok(Plan::new(request, code, move |outcome, renderer| match outcome.result {
            Ok(_) => {
                let html =
                    cut(&renderer.content(outcome), self.max_length, "<!-- Output truncated due to size limits -->");
                Some(Ok(vec![format!("HTML content:\n{html}")]))
            }
            Err(_) => missing.filter(|_| is_missing(outcome)).map(Err),
        }))
    }
}
