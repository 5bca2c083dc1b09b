//! Arriving at pages, or not.

use crate::support::*;

on_each_engine!(
    in_a_new_tab:
    addresses_are_taken_as_typed_and_history_is_kept,
    a_reload_gets_past_the_cache,
    a_failed_navigation_is_an_error,
    an_error_status_is_stated.only(chromium, firefox),
    a_link_that_leads_nowhere_leaves_the_page,
    an_image_or_frame_that_never_loads_does_not_hold_up_the_page,
    what_a_page_loads_by_script_is_in_its_first_reply.only(chromium, firefox),
    a_route_change_gives_the_new_address,
);

fn addresses_are_taken_as_typed_and_history_is_kept(page: &Page) {
    assert_has!(
        page.call("browser_navigate", json!({ "url": site::url("/login").replace("http://", " ") })),
        "textbox \"User\""
    );
    assert_has!(
        page.call("browser_navigate", json!({ "url": "/redirect?to=/home" })),
        format!("({})", site::url("/home"))
    );
    assert_has!(page.call("browser_navigate_back", json!({})), "textbox \"User\"");
    assert_has!(page.call("browser_navigate_forward", json!({})), "Welcome");
    page.call("browser_navigate_back", json!({}));
    assert_has!(
        page.fail("browser_navigate", json!({ "url": "file:///etc/hostname" })),
        "file: addresses are not allowed"
    );
}

fn a_reload_gets_past_the_cache(page: &Page) {
    let mark = format!("cache={}", uuid::Uuid::new_v4());
    let path = site::page(&format!("<script src='{}&{mark}'></script>", site::script("document.write('Loaded')")));
    page.go(&path);
    assert_has!(page.call("browser_reload", json!({})), "Loaded");
    assert_eq!(site::hits(&mark), 2);
}

fn a_failed_navigation_is_an_error(page: &Page) {
    let dead = site::dead_url();
    assert_has!(page.fail("browser_navigate", json!({ "url": dead })), format!("Could not load {dead}"));
    page.open(&format!("<a href={dead}>Broken</a>"));
    assert_has!(page.fail("browser_click", json!({ "target": "text=Broken" })), "Could not load");
    assert_eq!(page.user(), "stranger");
}

fn an_error_status_is_stated(page: &Page) {
    assert_has!(page.go("/home?status=503"), ") HTTP 503", "Welcome");
}

fn a_link_that_leads_nowhere_leaves_the_page(page: &Page) {
    page.open("<a href='/api?status=204'>Empty</a> <a href='javascript:void 0'>Script</a>");
    assert_has!(page.click("text=Empty"), "Nothing changed");
    assert_has!(page.click("text=Script"), "Nothing changed");
    assert_has!(page.fail("browser_navigate", json!({ "url": "/api?status=204" })), "no page came of it");
}

fn an_image_or_frame_that_never_loads_does_not_hold_up_the_page(page: &Page) {
    // WebKit may not draw a nearly empty page until it has loaded, and its driver's clicks wait for a frame.
    let text = "Enough to draw. ".repeat(25);
    let opened = page.open(&format!(
        "<img src='/api?ms=600000&image' alt=Slow><iframe src='/home?ms=600000'></iframe>\
            <button onclick=\"out.append('hit')\">Go</button><p>{text}</p>"
    ));
    assert_lacks!(opened, "pending");
    assert_has!(page.click(&ref_of(&opened, "button \"Go\"")), "hit");
}

fn what_a_page_loads_by_script_is_in_its_first_reply(page: &Page) {
    assert_has!(
        page.open(
            "<script>fetch('/api?ms=200').then(() => setTimeout(() => out.textContent = 'rendered', 200))</script>"
        ),
        "rendered"
    );
    assert_has!(page.open("<script>location.replace('/home')</script>"), "Welcome");
}

fn a_route_change_gives_the_new_address(page: &Page) {
    page.open(
        "<p>A shell that stays while the view changes, and is long enough to matter.</p>
            <button onclick=\"history.pushState(0, '', '/inbox'); out.textContent = 'Inbox'\">Mail</button>",
    );
    assert_has!(page.click("text=Mail"), format!("Now at Test ({})", site::url("/inbox")), "Inbox");
}
