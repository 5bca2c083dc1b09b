//! Scripts, screenshots, the console and the network.

use image::GenericImageView;

use crate::support::*;

fn picture(page: &Page, arguments: Value) -> (image::DynamicImage, String) {
    let reply = page.attempt("browser_take_screenshot", arguments);
    assert!(!reply.failed && reply.result["structuredContent"].is_null(), "{}", reply.text);
    (image::load_from_memory(&reply.images[0]).unwrap(), reply.text)
}

on_each_engine!(
    scripts_of_any_form_run_under_a_strict_policy,
    a_still_page_with_no_doctype_is_pictured_whole_and_its_popup_runs_scripts,
    screenshots_show_the_viewport_or_an_element,
    a_full_page_is_right_from_right_to_left_and_says_what_it_lacks.only(chromium, firefox),
    a_tall_screenshot_is_scaled_and_its_original_kept.only(chromium, firefox),
    the_console_is_listed_by_level_and_by_page.only(chromium, firefox),
    requests_are_listed_with_their_headers_and_bodies.only(chromium, firefox),
);

fn scripts_of_any_form_run_under_a_strict_policy(page: &Page) {
    page.go(&format!("{}?csp=default-src 'none'", site::page("<p id=a>text</p>")));
    for (script, result) in [
        ("() => 6 * 7", "42"),
        ("a.id;", "\"a\""),
        ("async () => { await 0; return [1, null] } // end", "[1,null]"),
        ("const x = 2; return x * 2", "4"),
        ("() => {}", "undefined"),
        ("new Map([[1, 2n]])", "[[1,\"2\"]]"),
        ("a", r#""<p id=\"a\">text</p>""#),
        ("() => { const o = { n: NaN }; o.o = o; return o }", r#"{"n":"NaN","o":"[circular]"}"#),
        ("function two() { return 2 }; two()", "2"),
        ("async function three() { await 0; return 3 }\nthree()", "3"),
        ("// Why\n(() => 4)", "4"),
        ("const five = await 5; five", "5"),
        ("return six(); function six() { return 6 }", "6"),
        ("window.hook = () => { throw 'called' }", "\"[function ]\""),
    ] {
        assert_eq!(page.call("browser_evaluate", json!({ "function": script })), result, "{script}");
    }
    assert_has!(
        page.fail("browser_evaluate", json!({ "function": "() => { throw new RangeError('far') }" })),
        "RangeError: far"
    );
    assert_has!(page.fail("browser_evaluate", json!({ "function": "() => { return (" })), "The script threw");
    assert_has!(
        page.call("browser_evaluate", json!({ "target": "#a", "function": "(p) => p.append(' more')" })),
        "text more"
    );
    let long = page.parts("browser_evaluate", json!({ "function": "'ab'.repeat(40000)" }));
    assert_eq!(long.concat(), format!("\"{}\"", "ab".repeat(40_000)));
}

fn a_still_page_with_no_doctype_is_pictured_whole_and_its_popup_runs_scripts(page: &Page) {
    page.go("/quirks");
    for _ in 0..2 {
        assert_eq!(picture(page, json!({})).0.dimensions(), (1280, 720));
    }
    page.value("(onclick = () => window.open('/home'), 0)");
    page.click("h1");
    page.call("browser_tabs", json!({ "action": "select", "index": 1 }));
    assert_eq!(page.value("location.pathname"), "/home");
}

fn screenshots_show_the_viewport_or_an_element(page: &Page) {
    page.open(
        "<body style='margin:0;background:#00f'><div style='height:1500px'></div>\
            <div id=box style='margin:50px;width:120px;height:80px;background:#f00'></div>",
    );
    let (viewport, _) = picture(page, json!({}));
    assert_eq!((viewport.dimensions(), viewport.get_pixel(9, 9).0), ((1280, 720), [0, 0, 255, 255]));
    let (element, text) = picture(page, json!({ "target": "#box", "filename": "shots/box.png" }));
    assert_eq!(element.dimensions(), (120, 80));
    assert!(element.pixels().all(|(_, _, pixel)| pixel.0 == [255, 0, 0, 255]));
    assert_eq!(
        page.resource(&capture(&text, r"(blob://\S+)")),
        std::fs::read(page.server.troupe.path("shots/box.png")).unwrap()
    );
    assert!(page.attempt("browser_take_screenshot", json!({ "type": "jpeg" })).images[0].starts_with(&[0xFF, 0xD8]));
}

fn a_full_page_is_right_from_right_to_left_and_says_what_it_lacks(page: &Page) {
    page.open(
        "<script>document.dir = 'rtl'</script><body style='margin:0'>\
            <div id=near style='width:100px;height:40px;background:#00f'></div>
            <div id=far style='width:100px;height:40px;margin-right:1800px;background:#f00'></div>",
    );
    let (full, text) = picture(page, json!({ "fullPage": true }));
    assert_eq!(full.get_pixel(full.width() - 50, 20).0, [0, 0, 255, 255]);
    assert!(full.get_pixel(50, 60).0 == [255, 0, 0, 255] || text.contains("cannot capture what overflows"), "{text}");
    assert_eq!(picture(page, json!({ "target": "#near" })).0.get_pixel(50, 20).0, [0, 0, 255, 255]);
    assert_eq!(picture(page, json!({ "target": "#far" })).0.get_pixel(50, 20).0, [255, 0, 0, 255]);
    page.open("<main style='height:90vh;overflow:auto'><div style='height:3000px'>Long</div></main>");
    assert_has!(picture(page, json!({ "fullPage": true })).1, "scrolls by itself");
}

fn a_tall_screenshot_is_scaled_and_its_original_kept(page: &Page) {
    page.open(
        "<body style='margin:0'><div style='height:4000px;background:#00f'></div>\
            <div style='height:1000px;background:#f00'></div><style>p { display: none }</style>",
    );
    let (inline, text) = picture(page, json!({ "fullPage": true }));
    assert_eq!((inline.dimensions(), inline.get_pixel(9, 1990).0), ((512, 2000), [255, 0, 0, 255]));
    assert_has!(text, "1280x5000 CSS pixels at scale 0.400");
    assert_eq!(
        image::load_from_memory(&page.resource(&capture(&text, r"(blob://\S+)"))).unwrap().dimensions(),
        (1280, 5000)
    );
}

fn the_console_is_listed_by_level_and_by_page(page: &Page) {
    page.open("<script>console.log('earlier')</script>");
    page.open(
        "<script>console.debug('fine'); console.log('a %s', 'b', 3); console.warn('careful\\nnow'); \
            Promise.reject(new Error('lost'))</script>",
    );
    let console = |arguments| page.call("browser_console_messages", arguments);
    assert_has!(console(json!({})), "[log] a b 3", "[warning] careful now", "[exception] Error: lost");
    assert_lacks!(console(json!({})), "fine", "earlier");
    assert_lacks!(console(json!({ "level": "error" })), "careful");
    assert_has!(console(json!({ "level": "debug", "all": true })), "fine", "earlier");
    page.value("Array.from({ length: 500 }, (_, n) => console.log('line', 'x'.repeat(n))).length");
    assert_eq!(page.parts("browser_console_messages", json!({})).join("\n").matches("[log] line").count(), 500);
}

fn requests_are_listed_with_their_headers_and_bodies(page: &Page) {
    page.open("<script src=/npm/react/umd/react.production.min.js></script>\
            <script>fetch('/api?mine', { method: 'PUT', body: 'sent', headers: { 'X-Question': '6x7' } }).then((r) => r.text())</script>");
    let listed = page.call("browser_network_requests", json!({}));
    assert_lacks!(listed, "react");
    assert_has!(
        page.call("browser_network_requests", json!({ "static": true, "filter": "react" })),
        "react.production.min.js 200"
    );
    let index = capture(&listed, r"(\d+)\. PUT /api\?mine 200");
    let part = |part: Option<&str>| page.call("browser_network_request", json!({ "index": index, "part": part }));
    assert_has!(part(None).to_lowercase(), "x-question: 6x7", "x-answer: 42");
    assert_eq!(
        (part(Some("request-body")), part(Some("response-body"))),
        ("sent".into(), r#"{"method":"PUT","echo":"sent"}"#.into())
    );
    assert_has!(page.fail("browser_network_request", json!({ "index": 99 })), "no request 99");
}
