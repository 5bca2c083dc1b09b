//! `browser_performance`. `tests/apps` compares its figures with those of the `web-vitals` library.

use crate::support::*;

on_each_engine!(each_figure_comes_with_its_cause.only(chromium), a_reload_is_profiled_and_traced.only(chromium));
on_each_engine!(in_a_new_tab: what_an_engine_does_not_measure_is_said.only(firefox, webkit));

const SPIN: &str = "function spin(ms) { for (const start = Date.now(); Date.now() - start < ms; ); }";

fn each_figure_comes_with_its_cause(page: &Page) {
    // The banner is asked for after the first paint, so that there is something to shift.
    let script = format!(
        "{SPIN}
        document.querySelector('button').onclick = function crunch() {{ spin(600) }};
        new PerformanceObserver(async () => {{
            await fetch('/api?ms=700&banner').then((response) => response.text());
            late.style.height = '400px';
            late.append('Sale');
        }}).observe({{ type: 'paint', buffered: true }});"
    );
    let script = site::served("shop.js", "text/javascript", script);
    let sheet = site::served("slow.css", "text/css", "h1 { font-size: 60px }");
    page.open(&format!(
        "<script>document.head.insertAdjacentHTML('beforeend', '<link rel=stylesheet blocking=render href={sheet}>')</script>
        <button>Crunch</button><div id=late></div><h1>Words that move</h1><script src={script}></script>"
    ));
    page.call("browser_wait_for", json!({ "text": "Sale" }));
    assert_has!(page.call("browser_performance", json!({})), "INP: there has been no click");
    page.click("button");

    let report = page.call("browser_performance", json!({}));
    assert_has!(
        report,
        "): h1 \"Words that move\"",
        " px down, probably pushed by div#late",
        "/api?ms=700&banner (from",
        "(poor): click on button \"Crunch\"",
        "shop.js:2: document.querySelector('button').onclick = function crunch()",
        "FCP ",
        ": the server took ",
        "Longest tasks:",
    );
    assert!(report.len() < 4000, "{report}");

    // This button lies outside the window that the browser was started with.
    page.call("browser_resize", json!({ "width": 1800, "height": 1200 }));
    page.open(&format!(
        "<script>{SPIN}</script><button style='margin: 1000px 0 0 1600px' onclick=spin(250)>Far</button>"
    ));
    page.click("button");
    assert_has!(page.call("browser_performance", json!({})), "click on button \"Far\"");
}

fn a_reload_is_profiled_and_traced(page: &Page) {
    let script = site::served("start.js", "text/javascript", format!("// It is slow to start.\n{SPIN}\nspin(300);"));
    page.open(&format!("<h1>Shop</h1><script src='{script}?token=made-up-token'></script>"));
    let report = page.call("browser_performance", json!({ "filename": "trace.json" }));
    assert_has!(report, "Reloaded the page", "Functions that took the most time:", "start.js:2: function spin");

    let text = std::fs::read_to_string(page.server.troupe.path("trace.json")).unwrap();
    let trace: Value = serde_json::from_str(&text).unwrap();
    let has_event = |name: &str| trace["traceEvents"].as_array().unwrap().iter().any(|event| event["name"] == name);
    for name in ["TracingStartedInBrowser", "navigationStart", "RunTask", "EvaluateScript", "ProfileChunk"] {
        assert!(has_event(name), "the trace has no {name}");
    }
    assert!(!text.contains("made-up-token"));
    assert_has!(page.fail("browser_performance", json!({ "filename": "a.json", "reload": false })), "needs reload");
}

#[test]
fn a_browser_that_sessions_share_is_not_traced() {
    let client = Troupe::new().flags(&["--caps", "devtools", "--isolation", "context"]).stdio().0;
    client.open("<h1>Shop</h1>");
    assert_has!(
        client.fail("browser_performance", json!({ "filename": "trace.json" })),
        "not recorded in one that is shared"
    );
    assert_has!(client.call("browser_performance", json!({ "reload": true })), "TTFB ");
}

fn what_an_engine_does_not_measure_is_said(page: &Page) {
    page.open("<h1>Shop</h1>");
    assert_has!(page.call("browser_performance", json!({})), "CLS: this browser does not measure that", "TTFB ");
}
