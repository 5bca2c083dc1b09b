//! Writes a flow as a test for `@playwright/test`, with an assertion for each expectation.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use troupe_browser::actions::{Action, CodeSource, RunCode, standalone_body};
use troupe_browser::{Description, Element};

use super::test_code::{CHOOSE_FUNCTION, DIALOG_HANDLER, code_of};
use super::{ActionRecord, TargetRecord};
use crate::flow::{Expectation, Flow, Step, stable_words, targets_in};
use crate::tools::{Catalog, js_literal as literal};

const FIELDS: [&str; 5] = ["textbox", "searchbox", "spinbutton", "combobox", "listbox"];
/// A description has the tag for an element without a role, which Playwright finds by its text.
const ROLES: &str = "button cell checkbox columnheader combobox dialog grid gridcell heading img link list listbox menu \
    menuitem menuitemcheckbox menuitemradio option radio row searchbox slider spinbutton switch tab table textbox treeitem";

/// This stands for any count in a description's name.
static COUNT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bN\b").expect("the pattern is valid"));

const HELPERS: &str = r"/** Matches these words in this order, whatever lies between them. */
const like = (...texts) => new RegExp(texts.join(' ').match(/[\p{L}\p{N}]+/gu)?.join('[^]*') ?? '', 'iu');

/** The smallest part of the page that holds both the text and such a control. */
const within = (page, text, control) =>
  page.locator('*').filter({ has: page.getByText(text, { exact: true }) }).filter({ has: control }).last().locator(control);

";

/// A parameter takes its value from the variable `FLOW_NAME`, or else has its default.
pub fn test_of_flow(flow: &Flow, title: &str, catalog: &Catalog, test_id_attribute: &str) -> Result<String, String> {
    let mut lines: Vec<String> = Vec::new();
    let mut last_action = 0;
    for step in &flow.steps {
        let code = statements(step, catalog)?;
        if code.starts_with(DIALOG_HANDLER) {
            // Playwright has to know a dialog's answer before the statement that opens the dialog.
            lines.insert(last_action, code);
        } else {
            last_action = lines.len();
            lines.extend(code.lines().map(String::from));
        }
        lines.extend(assertions(&step.expect));
    }
    let mut body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    let mut values = String::new();
    for (name, default) in &flow.parameters {
        // Every placeholder stands in a string.
        body = body.replace(&format!("{{{{{name}}}}}"), &format!("\" + values[{}] + \"", literal(name)));
        let fallback = default.as_ref().map(|value| format!(" ?? {}", literal(value))).unwrap_or_default();
        let variable = format!("FLOW_{}", name.to_uppercase().replace('-', "_"));
        values += &format!("  {}: process.env[{}]{fallback},\n", literal(name), literal(variable));
    }
    let body = body.replace("(\"\" + values", "(values").replace(" \"\" + values", " values").replace("] + \"\"", "]");
    let choose = if body.contains("await choose(") { CHOOSE_FUNCTION } else { "" };
    Ok(format!(
        "import {{ test, expect }} from '@playwright/test';\n\nconst values = {{\n{values}}};\n\n{HELPERS}{choose}\
         test.use({{ testIdAttribute: {} }});\n\ntest({}, async ({{ page, context }}) => {{\n{body}}});\n",
        literal(test_id_attribute),
        literal(title),
    ))
}

fn statements(step: &Step, catalog: &Catalog) -> Result<String, String> {
    let mut arguments = step.arguments.clone();
    let mut targets = Vec::new();
    for (target, number) in targets_in(&mut arguments).into_iter().zip(1..) {
        let description = Description::deserialize(&*target).ok();
        let locator = description
            .as_ref()
            .map_or_else(|| format!("locator({})", literal(target.as_str().unwrap_or_default())), locator_of);
        let Description { role, name, .. } = description.unwrap_or_default();
        let selector = format!("e{number}");
        *target = json!(selector);
        let element = Element { role: role.clone(), name: name.as_str().into(), number, within: None };
        targets.push(TargetRecord { selector, role, name, locator: Some(locator), element });
    }
    // An address that begins with a parameter cannot be completed before it has its value.
    if let ("browser_navigate", Some(Value::String(url))) = (step.tool_name().as_str(), arguments.get("url"))
        && url.contains("{{")
    {
        return Ok(format!("await page.goto({});", literal(url)));
    }
    let code = match catalog.action_of_step(&step.tool_name(), arguments.into())? {
        // The script is evaluated from a string, so that a placeholder in it stands in a string like any other.
        Action::RunCode(RunCode { source: CodeSource::Text(code), .. }) => {
            format!("await eval({});", literal(standalone_body(&code)))
        }
        Action::RunCode(_) => "throw new Error('This step runs a script from a file. Add it by hand.');".into(),
        action => code_of(&[ActionRecord { action, targets, succeeded: true, times: 1 }]),
    };
    let mut code = code.replace("page.within(", "within(page, ");
    if let Some(target) = step.arguments.get("target").filter(|target| target["role"] != "button")
        && let Some(was_on) = target["wasOn"].as_bool()
    {
        code = code.replace(".click()", &format!(".setChecked({})", !was_on));
    }
    Ok(match &step.until {
        Some(text) => format!("while (!(await page.getByText({}).first().isVisible())) {{\n{code}\n}}", literal(text)),
        None => code,
    })
}

/// A locator's source, without `page.` before it.
fn locator_of(description: &Description) -> String {
    let Description { role, name, within, under, holds, test_id, field, password, .. } = description;
    let has_role = ROLES.split(' ').any(|known| known == role) && !password;
    let control = match (test_id, field) {
        (Some(test_id), _) => format!("getByTestId({})", literal(test_id)),
        (_, Some(field)) if FIELDS.contains(&role.as_str()) || !has_role => {
            format!("locator({})", literal(format!("[name={}]", json!(field))))
        }
        _ if has_role && name.is_empty() => format!("getByRole({})", literal(role)),
        _ if has_role && COUNT.is_match(name) => {
            format!("getByRole({}, {{ name: {} }})", literal(role), like(&COUNT.replace_all(name, "")))
        }
        _ if has_role => format!("getByRole({}, {{ name: {}, exact: true }})", literal(role), literal(name)),
        _ if *password => format!("getByLabel({})", literal(name)),
        _ => format!("getByText({})", literal(name.trim_end_matches('…'))),
    };
    if let Some(text) = holds {
        return format!("{control}.filter({{ hasText: {} }})", literal(text));
    }
    match within.as_ref().or(under.as_ref()) {
        Some(text) => format!("within({}, page.{control})", literal(text)),
        None if role == "link" => format!("{control}.first()"),
        None => control,
    }
}

/// A pattern of a text's stable words and its placeholders.
fn like(text: &str) -> String {
    let mut words = Vec::new();
    for part in text.trim_end_matches('…').split("{{") {
        let (placeholder, rest) = part.split_once("}}").map_or((None, part), |(name, rest)| (Some(name), rest));
        words.extend(placeholder.map(|name| format!("{{{{{name}}}}}")));
        words.extend(stable_words(rest));
    }
    format!("like({})", literal(words.join(" ")))
}

fn assertions(Expectation { path, title, shows, .. }: &Expectation) -> Vec<String> {
    let mut lines = Vec::from_iter(path.iter().map(|path| format!("await expect(page).toHaveURL({});", like(path))));
    lines.extend(title.iter().map(|title| format!("await expect(page).toHaveTitle({});", like(title))));
    for text in shows {
        let control =
            text.strip_suffix('"').and_then(|text| text.split_once(" \"")).filter(|(role, _)| !role.contains(' '));
        let locator = match control {
            Some((role, name)) => format!("getByRole({}, {{ name: {} }})", literal(role), like(name)),
            None => format!("getByText({})", like(text)),
        };
        lines.push(format!("await expect(page.{locator}.filter({{ visible: true }}).first()).toBeVisible();"));
    }
    lines
}
