//! `browser_run_code`: Playwright's meaning, the sandbox's limits, and the reply.

use std::process::Command;
use std::sync::LazyLock;

use crate::support::*;

const COUNTER: &str = "<button onclick='out.textContent = `count ${self.n = (self.n ?? 0) + 1}`'>Add</button>";

static WORKSHOP: LazyLock<String> = LazyLock::new(|| site::page(include_str!("../pages/workshop.html")));

/// Each script's source and result in real Playwright, by its name.
static IN_PLAYWRIGHT: LazyLock<serde_json::Map<String, Value>> = LazyLock::new(|| {
    let output = succeed(Command::new("node").arg(project("tests/clients/scripts.js")).arg(site::url(&WORKSHOP)));
    serde_json::from_str(output.lines().next().unwrap()).unwrap()
});

on_each_engine!(scripts_give_what_playwright_gives.only(chromium, firefox));
on_each_engine!(in_a_new_tab: a_failure_names_its_line_and_what_was_done, a_runaway_script_ends_and_spares_the_page);

fn run(client: &Client, code: &str) -> Reply {
    client.attempt("browser_run_code", json!({ "code": code }))
}

fn compare_with_playwright(page: &Page, is_wanted: fn(&str) -> bool) {
    assert!(IN_PLAYWRIGHT.len() >= 40);
    let mut differences = Vec::new();
    for (name, script) in IN_PLAYWRIGHT.iter().filter(|(name, _)| is_wanted(name)) {
        page.go(&WORKSHOP);
        let reply = run(page, script["code"].as_str().unwrap());
        let result =
            reply.text.lines().find_map(|line| serde_json::from_str::<Value>(line.strip_prefix("Result: ")?).ok());
        if result.as_ref() != Some(&script["result"]) {
            differences.push(format!("{name}: Playwright gave {}, and Troupe:\n{:.400}", script["result"], reply.text));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

fn scripts_give_what_playwright_gives(page: &Page) {
    compare_with_playwright(page, |_| true);
}

/// WebKit's driver tells nothing of requests or of the console, and takes two quick clicks for a double click.
#[test]
#[ignore = "scripts/test runs this, unless it is given --quick"]
fn scripts_give_what_playwright_gives_in_webkit() {
    compare_with_playwright(&Page::on("webkit"), |name| !name.starts_with("network") && name != "clicks");
}

fn a_failure_names_its_line_and_what_was_done(page: &Page) {
    page.open(COUNTER);
    let code = "await page.click('text=Add');\r\nconsole.log('one\\nMore: %d', 2, { a: 1 });\nconst press = (name) =>\n  page.getByRole('button', { name }).click({ timeout: 50 });\nawait press('Add more');";
    let reply = run(page, code);
    assert!(reply.failed);
    assert_has!(
        reply.text,
        "failed at line 4: Nothing matches",
        "button \"Add\" [ref=",
        "- Line 1: Clicked button \"Add\""
    );
    assert_has!(reply.text, "> one\n> More: 2 {\"a\":1}", "count 1");

    assert_has!(run(page, "\n\nreturn 1 +* 2").text, "line 3: SyntaxError", "no action");
    assert_has!(run(page, "await 1;\nnull.field").text, "line 2: TypeError");
    assert_has!(run(page, "document.title").text, "page.evaluate");
    assert_has!(run(page, "await page.route('**', () => {})").text, "page.route is not available", "browser_route");
    assert_has!(run(page, "await page.locator('a').innerTexts()").text, "The nearest is locator.innerText");
    assert_has!(
        run(page, "await expect(page.locator('#out')).toHaveText('none', { timeout: 1 })").text,
        "got \"count 1\""
    );
}

fn a_runaway_script_ends_and_spares_the_page(page: &Page) {
    page.open(COUNTER);
    page.click("text=Add");
    for (code, timeout, cause) in [
        ("for (;;);", 300, "timeout of 0.3 s"),
        ("await new Promise(() => {})", 300, "timeout"),
        ("for (;;) console.log('flood')", 300, "timeout"),
        ("const all = []; for (;;) all.push(new ArrayBuffer(1e7))", 60_000, "memory"),
        ("const again = () => again() + 1; return again()", 60_000, "stack"),
        ("return 'x'.repeat(17 << 20)", 60_000, "16 MB at once"),
    ] {
        assert_has!(page.fail("browser_run_code", json!({ "code": code, "timeout": timeout })), cause);
    }
    assert_has!(page.click("text=Add"), "count 2");
}

#[test]
fn each_form_of_a_script_runs() {
    let troupe = Troupe::new()
        .file("steps.js", "\u{feff}export default async function (page) {\r\n return page.title();\r\n};\r\n");
    let client = troupe.stdio().0;
    let add = ref_of(&client.open(COUNTER), "Add");
    for code in [
        "async (page) => page.title()",
        "async ({ page }) => page.title()",
        "await page.title()",
        "return page.title() // end",
        "async (page) => { return page.title() }; // end",
        "const run = async (page) => { return page.title() };",
    ] {
        assert_has!(run(&client, code).text, "Result: \"Test\"");
    }
    assert_has!(client.call("browser_run_code_unsafe", json!({ "filename": "steps.js" })), "Result: \"Test\"");
    assert_has!(run(&client, &format!("page.locator('{add}').click(); return")).text, "1 action", "count 1");
    let pictures = run(&client, "await page.screenshot(); await page.screenshot({ path: 'a.png' })");
    assert!(pictures.images.len() == 1 && troupe.path("a.png").exists());
}

#[test]
fn a_script_keeps_to_the_policy_the_workspace_and_the_secrets() {
    let troupe =
        Troupe::new().file("keys", "PIN=made-up-713").flags(&["--secrets", "keys", "--blocked-origins", "localhost:9"]);
    let client = troupe.stdio().0;
    client.open("<input><input type=file>");
    let globals = "[typeof process, typeof require, typeof fetch, typeof std, typeof os, typeof readLine].join()";
    assert_has!(run(&client, globals).text, &["undefined"; 6].join(","));
    assert!(run(&client, "await import('os')").failed);
    assert_has!(run(&client, "await page.goto('http://localhost:9/')").text, "--blocked-origins");
    assert_has!(run(&client, "await page.setInputFiles('[type=file]', '../x')").text, "outside the workspace");
    let typed = run(
        &client,
        "await page.fill('input', 'PIN'); const v = await page.inputValue('input'); console.log(v); return [v, v.length]",
    );
    assert_has!(typed.text, "[\"••••••\",11]", "> ••••••");
}

#[test]
fn a_cancelled_script_does_nothing_more() {
    let (client, server) = Troupe::new().stdio();
    client.open(COUNTER);
    let before = server.descendants().len();
    let code = "await page.evaluate(() => fetch('/script-to-cancel')); for (;;) await page.click('text=Add')";
    let call = client.start("browser_run_code", json!({ "code": code }));
    eventually("it runs", || site::hits("/script-to-cancel") > 0);
    client.cancel(call);
    let count = client.value("self.n");
    eventually("its process ends", || server.descendants().len() <= before);
    assert_eq!(client.value("self.n"), count);
}
