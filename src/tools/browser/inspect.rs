//! Tools that look behind the page: pictures, scripts, the console and the network.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{self, Action, ActionResult, RequestPart, Screenshot, Span};
use troupe_browser::{ImageFormat, ImageResponses, Level, Paper};

use super::{ELEMENT, Target, duration, regex};
use crate::reply::Wording;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{BrowserCommand, Catalog, Command, Effect, Extra, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![
        tool::<TakeScreenshot>(),
        tool::<Evaluate>(),
        tool::<ConsoleMessages>(),
        tool::<NetworkRequests>(),
        tool::<NetworkRequest>(),
    ]
}

/// Picture the viewport, the whole page or an element.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct TakeScreenshot {
    /// Ref or selector.
    target: Option<Target>,
    full_page: bool,
    /// Draw refs on the controls.
    annotate: bool,
    r#type: Option<Format>,
    scale: Option<Scale>,
    /// Also saves it to a file.
    filename: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
    Webp,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scale {
    Css,
    Device,
}

impl Tool for TakeScreenshot {
    const NAME: &str = "browser_take_screenshot";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let by_name = || serde_json::from_value(self.filename.as_ref()?.rsplit('.').next()?.to_lowercase().into()).ok();
        let format = match self.r#type.or_else(by_name) {
            Some(Format::Png) | None => ImageFormat::Png,
            Some(Format::Jpeg) => ImageFormat::Jpeg,
            Some(Format::Webp) => ImageFormat::Webp,
        };
        let target = self.target.map(|target| target.0);
        let device_pixels = self.scale == Some(Scale::Device);
        Ok(Action::Screenshot(Screenshot {
            target,
            full_page: self.full_page,
            format,
            device_pixels,
            annotate: self.annotate,
            name: self.filename,
            never_inline: false,
            viewport: None,
        })
        .into())
    }
}

/// Save the page as a PDF.
#[derive(Deserialize, JsonSchema)]
pub struct PdfSave {
    filename: Option<String>,
}

impl Tool for PdfSave {
    const NAME: &str = "browser_pdf_save";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, catalog: &Catalog) -> Result<Command, String> {
        let bare = catalog.layout.instance(catalog.layout.anywhere()).settings.images == ImageResponses::Blob;
        let wording = Wording::custom(move |outcome, context| match &outcome.result {
            Ok(ActionResult::Print(file)) if bare => Some(context.blob_reference("pdf", file)),
            _ => None,
        });
        let print = actions::Print { paper: Paper::default(), name: self.filename };
        Ok(BrowserCommand::new(Action::Print(print), wording).into())
    }
}

/// Run JavaScript in the page. Returns its result as JSON, and any changes.
#[derive(Deserialize, JsonSchema)]
pub struct Evaluate {
    /// Such as () => document.title or, with a target, (el) => el.value.
    function: String,
    /// Ref or selector.
    target: Option<Target>,
    /// In milliseconds.
    timeout: Option<f64>,
}

impl Tool for Evaluate {
    const NAME: &str = "browser_evaluate";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[ELEMENT, Extra::Cursor, Extra::Filename, Extra::Query];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let limit = self
            .timeout
            .filter(|&timeout| timeout != 0.0)
            .map(|timeout| duration("timeout", timeout, 0.001))
            .transpose()?;
        Ok(Action::Evaluate(actions::Evaluate {
            script: self.function,
            target: self.target.map(|target| target.0),
            limit,
        })
        .into())
    }
}

/// List the page's console messages and uncaught errors.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConsoleMessages {
    /// The least severe to include. Default info.
    level: Option<Severity>,
    /// Include earlier pages.
    all: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    #[serde(alias = "warn")]
    Warning,
    #[serde(alias = "log")]
    Info,
    Debug,
}

impl Tool for ConsoleMessages {
    const NAME: &str = "browser_console_messages";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor, Extra::Filename];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let level = match self.level {
            Some(Severity::Error) => Level::Error,
            Some(Severity::Warning) => Level::Warning,
            Some(Severity::Info) | None => Level::Info,
            Some(Severity::Debug) => Level::Debug,
        };
        let span = if self.all { Span::Tab } else { Span::Document };
        Ok(Action::Console(actions::Console { span, level, clear: false }).into())
    }
}

/// List the page's network requests, numbered.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NetworkRequests {
    /// Include images, scripts, styles and fonts.
    r#static: bool,
    /// A regex for the URL.
    filter: Option<String>,
    /// Include earlier pages.
    all: bool,
}

impl Tool for NetworkRequests {
    const NAME: &str = "browser_network_requests";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor, Extra::Filename];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        // Here a leading slash begins a path, and not a literal.
        let filter = self.filter.map(|filter| regex("filter", &format!("/{filter}/"))).transpose()?;
        Ok(Action::Requests(actions::Requests { with_static: self.r#static, filter, all: self.all }).into())
    }
}

/// Show one request's headers and bodies.
#[derive(Deserialize, JsonSchema)]
pub struct NetworkRequest {
    /// Its number in browser_network_requests.
    index: usize,
    part: Option<Part>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Part {
    RequestHeaders,
    RequestBody,
    ResponseHeaders,
    ResponseBody,
}

impl Tool for NetworkRequest {
    const NAME: &str = "browser_network_request";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor, Extra::Filename];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let part = self.part.map(|part| match part {
            Part::RequestHeaders => RequestPart::RequestHeaders,
            Part::RequestBody => RequestPart::RequestBody,
            Part::ResponseHeaders => RequestPart::ResponseHeaders,
            Part::ResponseBody => RequestPart::ResponseBody,
        });
        Ok(Action::Request(actions::ShowRequest { number: self.index, part }).into())
    }
}
