//! Writes recorded actions as statements of `@playwright/test`, with locators in place of refs.

use serde_json::json;
use troupe_browser::actions::{
    Action, Claim, Click, Drag, EmulateDevice, Evaluate, Field, Hover, Mouse, Place, Press, Select, Tabs, Typing,
    Upload, Wait, means_checked, standalone_script,
};
use troupe_browser::actions::{Direction, ExtractRows, Scroll};
use troupe_browser::{Button, FileSource, Navigation, Point, Selector, Size, resolve_address};

use super::{ActionRecord, TargetRecord};
use crate::tools::js_literal as literal;

/// How the statement begins that answers a dialog.
pub(super) const DIALOG_HANDLER: &str = "page.once('dialog', ";

/// Playwright's `selectOption` works only on a native select, where Troupe also drives widgets.
pub(super) const CHOOSE_FUNCTION: &str = "\
async function choose(page, control, labels) {
  if (await control.evaluate((element) => element.localName === 'select')) return control.selectOption(labels);
  for (const name of labels) {
    const option = page.getByRole('option', { name }).first();
    if (!(await option.isVisible())) await control.click();
    await option.click();
  }
}

";

/// The statements for the actions that succeeded. Those that only look at the page have none.
pub(super) fn code_of(records: &[ActionRecord]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for record in records.iter().filter(|record| record.succeeded) {
        let statements = statements_of(record).unwrap_or_else(|| {
            vec!["throw new Error('This step could not be written as a test. Add it by hand.');".into()]
        });
        for _ in 0..record.times {
            lines.extend(statements.iter().cloned());
        }
    }
    lines.join("\n")
}

/// There are none if the action changes something in a way that a test cannot repeat.
fn statements_of(record: &ActionRecord) -> Option<Vec<String>> {
    let target = |selector: &Selector| record.targets.iter().find(|target| target.selector == selector.to_string());
    let locator = |selector: &Selector| locator_of(target(selector)?);
    if let Some(to) = record.action.navigation() {
        return Some(vec![navigation(to)]);
    }
    let statement = match &record.action {
        Action::Click(click) => format!("await {}.{};", locator(&click.target)?, click_call(click)),
        Action::Hover(Hover { target, position }) => {
            format!("await {}.hover({});", locator(target)?, options_literal(positions([("position", *position)])))
        }
        Action::Drag(drag) => format!("await {}.{};", locator(&drag.from)?, drag_call(drag, locator(&drag.to)?)),
        Action::Type(typing) => {
            let field = typing.target.as_ref().map_or_else(|| locator_of(record.targets.first()?), locator)?;
            return typing_statements(&field, typing);
        }
        Action::Fill(fields) => {
            return fields.iter().map(|field| field_statement(target(&field.target)?, field)).collect();
        }
        Action::Select(Select { target, values }) => choose(&locator(target)?, values),
        Action::Press(Press { chord, target, times }) => {
            let subject = target.as_ref().map_or(Some("page.keyboard".into()), locator)?;
            return Some(vec![format!("await {subject}.press({});", literal(chord.to_string())); *times]);
        }
        Action::Scroll(Scroll::To(target)) => format!("await {}.scrollIntoViewIfNeeded();", locator(target)?),
        Action::Scroll(Scroll::By { target, direction, pages }) => {
            let region = target.as_ref().map_or(Some("page.locator(':root')".into()), locator)?;
            return Some(wheel_statements(&region, *direction, *pages));
        }
        Action::ExtractRows(ExtractRows { next: Some(_), .. }) => return None,
        Action::Upload(Upload { target, files }) => upload(&locator(target.as_ref()?)?, files)?,
        Action::AnswerDialog(answer) if answer.accept => {
            let text = answer.text.as_ref().map(literal).unwrap_or_default();
            format!("{DIALOG_HANDLER}(dialog) => dialog.accept({text}));")
        }
        Action::AnswerDialog(_) => format!("{DIALOG_HANDLER}(dialog) => dialog.dismiss());"),
        Action::Wait(wait) => return Some(wait_statements(wait)),
        Action::Evaluate(Evaluate { script, target: None, .. }) => {
            format!("await page.evaluate({});", literal(standalone_script(script)))
        }
        Action::Resize(Size { width, height })
        | Action::EmulateDevice(EmulateDevice { viewport: Size { width, height }, .. }) => {
            format!("await page.setViewportSize({});", json!({ "width": width, "height": height }))
        }
        Action::Mouse(Mouse::Click { at, button: Button::Left, count: 1, .. }) => {
            format!("await page.mouse.click({}, {});", at.x, at.y)
        }
        Action::Verify(Claim::Visible(target)) => format!("await expect({}).toBeVisible();", locator(target)?),
        Action::Verify(Claim::Text(text)) => format!("await expect({}).toBeVisible();", by_text(text)),
        Action::Tabs(Tabs::Select(index)) => format!("page = page.context().pages()[{index}];"),
        Action::Tabs(Tabs::Open { url, context: None }) => {
            let open = "page = await page.context().newPage();".to_owned();
            let go = url.iter().map(|url| navigation(&Navigation::To(url.clone())));
            return Some([open].into_iter().chain(go).collect());
        }
        Action::Tabs(Tabs::List) => return Some(Vec::new()),
        Action::SelectText(_) | Action::PageTool(_) => return None,
        Action::Tabs(_) | Action::Mouse(_) | Action::Drop(_) | Action::Evaluate(_) => return None,
        _ => return Some(Vec::new()),
    };
    Some(vec![statement])
}

fn locator_of(target: &TargetRecord) -> Option<String> {
    target.locator.as_ref().map(|locator| format!("page.{locator}"))
}

fn by_text(text: &str) -> String {
    format!("page.getByText({}).first()", literal(text))
}

fn navigation(to: &Navigation) -> String {
    match to {
        Navigation::To(url) => {
            let whole = resolve_address(url, "").map_or(url.clone(), String::from);
            format!("await page.goto({});", literal(whole))
        }
        Navigation::Back => "await page.goBack();".into(),
        Navigation::Forward => "await page.goForward();".into(),
        Navigation::Reload | Navigation::HardReload => "await page.reload();".into(),
    }
}

type Options = serde_json::Map<String, serde_json::Value>;

/// The options for those of the named positions that were given.
fn positions<const N: usize>(named: [(&str, Option<Point>); N]) -> Options {
    named.into_iter().filter_map(|(name, position)| Some((name.into(), json!(position?)))).collect()
}

fn options_literal(options: Options) -> String {
    if options.is_empty() { String::new() } else { literal(options) }
}

fn drag_call(drag: &Drag, destination: String) -> String {
    let options = positions([("sourcePosition", drag.from_position), ("targetPosition", drag.to_position)]);
    if options.is_empty() {
        format!("dragTo({destination})")
    } else {
        format!("dragTo({destination}, {})", literal(options))
    }
}

fn click_call(Click { position, button, count, modifiers, .. }: &Click) -> String {
    let mut options = positions([("position", *position)]);
    if *button != Button::Left {
        options.insert("button".into(), format!("{button:?}").to_lowercase().into());
    }
    if !modifiers.is_empty() {
        options.insert("modifiers".into(), modifiers.iter().map(|modifier| format!("{modifier:?}")).collect());
    }
    format!("{}({})", if *count == 2 { "dblclick" } else { "click" }, options_literal(options))
}

/// Playwright has no way to select a phrase.
fn typing_statements(field: &str, typing: &Typing) -> Option<Vec<String>> {
    let text = literal(&typing.text);
    let mut calls = match (&typing.place, typing.key_by_key) {
        (Place::Whole, false) => vec![format!("fill({text})")],
        (Place::Whole, true) => vec!["clear()".into(), format!("pressSequentially({text})")],
        (Place::End, _) => vec!["press('ControlOrMeta+End')".into(), format!("pressSequentially({text})")],
        (Place::Caret, _) => vec![format!("pressSequentially({text})")],
        (Place::Phrase(_), _) => return None,
    };
    if typing.submit {
        calls.push("press('Enter')".into());
    }
    Some(calls.iter().map(|call| format!("await {field}.{call};")).collect())
}

fn field_statement(target: &TargetRecord, Field { value, .. }: &Field) -> Option<String> {
    let field = locator_of(target)?;
    Some(match target.role.as_str() {
        "checkbox" | "radio" | "switch" => {
            format!("await {field}.setChecked({});", means_checked(value, &target.element)?)
        }
        "combobox" | "listbox" => choose(&field, std::slice::from_ref(value)),
        _ => format!("await {field}.fill({});", literal(value)),
    })
}

/// Turns the wheel over the region, by so many of its screenfuls.
fn wheel_statements(region: &str, direction: Direction, pages: f64) -> Vec<String> {
    let turn = match direction {
        Direction::Up => format!("0, -height * {pages}"),
        Direction::Down => format!("0, height * {pages}"),
        Direction::Left => format!("-width * {pages}, 0"),
        Direction::Right => format!("width * {pages}, 0"),
        Direction::Top => "0, -1e7".into(),
        Direction::Bottom => "0, 1e7".into(),
    };
    let size = "(e) => [Math.min(e.clientWidth, innerWidth) * 0.9, Math.min(e.clientHeight, innerHeight) * 0.9]";
    vec![
        format!("await {region}.hover();"),
        format!("await {region}.evaluate({size}).then(([width, height]) => page.mouse.wheel({turn}));"),
    ]
}

fn choose(control: &str, values: &[String]) -> String {
    format!("await choose(page, {control}, {});", literal(values))
}

/// Only files in the workspace can be named in a test.
fn upload(input: &str, files: &[FileSource]) -> Option<String> {
    let path_of =
        |file: &FileSource| if let FileSource::Path(path) = file { path.to_str().map(str::to_owned) } else { None };
    let paths: Option<Vec<_>> = files.iter().map(path_of).collect();
    Some(format!("await {input}.setInputFiles({});", literal(paths?)))
}

fn wait_statements(Wait { time, text, text_gone }: &Wait) -> Vec<String> {
    let mut statements = Vec::new();
    if let Some(text) = text_gone {
        statements.push(format!("await {}.waitFor({{ state: 'hidden' }});", by_text(text)));
    }
    if let Some(text) = text {
        statements.push(format!("await {}.waitFor();", by_text(text)));
    }
    if let (true, Some(time)) = (statements.is_empty(), time) {
        statements.push(format!("await page.waitForTimeout({});", time.as_millis()));
    }
    statements
}
