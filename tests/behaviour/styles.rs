//! `browser_inspect`, and what `browser_resize` says of a page on a phone.

use crate::support::*;

on_each_engine!(in_a_new_tab:
    the_winning_rule_is_named_with_its_file_and_line.only(chromium),
    what_hides_or_covers_an_element_is_named,
    listeners_are_listed_with_their_source.only(chromium),
);
on_each_engine!(a_phone_shows_what_overflows.only(chromium));

fn inspect(page: &Page, target: &str, properties: &[&str]) -> String {
    page.call("browser_inspect", json!({ "target": target, "properties": properties }))
}

fn the_winning_rule_is_named_with_its_file_and_line(page: &Page) {
    let sheet = "@layer base, theme;
        button { color: red; margin: 1px; padding-left: 1px }
        .card .primary { color: blue }
        @layer base { button { top: 1px !important } }
        @layer theme { button { top: 2px !important } }
        @media (min-width: 1px) { button { margin-top: var(--gap); padding-inline: 9px } }
        .card { --gap: 5px; cursor: wait; width: 300px; & span { left: 4px } }";
    let plain = site::served("plain.css", "text/css", sheet);
    let map = json!({ "version": 3, "sources": ["/theme.scss"], "names": [], "mappings": "AAUA" });
    let map = site::served("built.css.map", "application/json", map.to_string());
    let built = site::served("built.css", "text/css", format!("button{{opacity:.5}}\n/*# sourceMappingURL={map} */"));
    page.open(&format!(
        "<link rel=stylesheet href={plain}><link rel=stylesheet href={built}>\n<style>\nspan {{ right: 3px }}</style>
        <div class=card><button class=primary style='top: 3px; width: 80px; height: 30px'>Buy</button><span>Now</span></div>"
    ));

    assert_has!(
        inspect(page, "button", &["color", "top", "marginTop", "padding-left", "opacity", "colour"]),
        "is 80x30, at ",
        "It is visible, and a pointer reaches it.",
        format!(
            "color: rgb(0, 0, 255)\n  by .card .primary {{ color: blue }} at {plain}:3\n  overrides button {{ color: red }} at {plain}:2"
        ),
        "top: 1px\n  by button { top: 1px !important } in @layer base",
        "overrides the style attribute { top: 3px }",
        "margin-top: 5px\n  by button { margin-top: var(--gap) } in @media (min-width: 1px)",
        "overrides button { margin: 1px }",
        "padding-left: 9px\n  by button { padding-inline: 9px }",
        "by button { opacity: .5 } at /theme.scss:11",
        "colour: the browser knows no such property.",
    );
    let of_span = inspect(page, "span", &["cursor", "width", "left", "right"]);
    assert_has!(
        of_span,
        "inherited from .card { cursor: wait }",
        "width: auto\n  no rule sets it",
        "by .card span { left: 4px }"
    );
    assert_eq!(capture(&of_span, r"right: 3px \} at /page/\d+:(\d+)"), "3");
    assert_has!(inspect(page, "span", &[]), "left: 4px", "right: 3px");
}

fn what_hides_or_covers_an_element_is_named(page: &Page) {
    page.open(
        "<style>.folded { display: none } .veil { position: absolute; inset: 0 }</style>
        <div class=folded><p><button id=a>A</button></div>
        <div id=ghost style='visibility: hidden'><p><button id=b>B</button></div>
        <div id=drawer style='height: 0; overflow: hidden'><button id=c>C</button></div>
        <div style='position: relative'><button id=d>D</button><div class=veil></div></div>
        <details><summary>More</summary><button id=e>E</button></details>
        <fieldset disabled><button id=f>F</button></fieldset>
        <div id=through style='pointer-events: none'><button id=g>G</button></div>
        <div id=faint style='opacity: 0'><button id=h>H</button></div>
        <button id=i style='position: absolute; left: -999px'>I</button>
        <button id=j style='margin-top: 3000px'>J</button>",
    );
    for (target, culprit, reason) in [
        ("#a", "its ancestor div.folded", "has display: none"),
        ("#b", "its ancestor div#ghost", "has its visibility off"),
        ("#c", "its ancestor div#drawer", "cuts it off"),
        ("#d", "cannot be clicked: div.veil", "covers it"),
        ("#e", "its ancestor details", "is closed"),
        ("#f", "its ancestor fieldset", "is disabled"),
        ("#g", "its ancestor div#through", "has pointer-events: none"),
        ("#h", "its ancestor div#faint", "has opacity: 0"),
        ("#i", "cannot be seen: it", "no scrolling reaches it"),
        ("#j", "scrolled out of view in html", "not known"),
    ] {
        assert_has!(inspect(page, target, &["display"]), culprit, reason);
    }
    let folded = inspect(page, "#a", &["color"]);
    assert!(
        folded.contains("by .folded { display: none }") || folded.contains("cannot tell of style rules"),
        "{folded}"
    );
    assert_eq!(page.value("scrollY"), 0);
}

fn listeners_are_listed_with_their_source(page: &Page) {
    let script = "const button = document.querySelector('button');
        button.addEventListener('keydown', function remember() {});
        button.kept = { onClick() {} };
        document.querySelector('ul').addEventListener('click', function choose() {});
        setInterval(() => { debugger }, 1);";
    let script = site::served("list.js", "text/javascript", script);
    let frame =
        site::cross_site(&site::page(&format!("<ul><li><button>Pick</button></ul><script src={script}></script>")));
    page.open(&format!("<iframe src={frame}></iframe>"));
    assert_has!(
        inspect(page, "button", &[]),
        "list.js:2: button.addEventListener('keydown', function remember() {});",
        "- onClick at ",
        "list.js:3",
        "- click on its ancestor ul",
    );
    // The page's `debugger` statement has not stopped it.
    assert_has!(page.click("button"), "Clicked");
}

fn a_phone_shows_what_overflows(page: &Page) {
    page.open(
        "<meta name=viewport content='width=device-width'><body style='margin: 0'>
        <div style='overflow: auto'><div id=scrolls style='width: 900px'>Fine</div></div>
        <main><table class=prices style='width: 600px'><tr><td>Too wide</table></main>",
    );
    let resized = page.call("browser_resize", json!({ "device": "Pixel 7" }));
    assert_has!(resized, "as Pixel 7", "600 pixels wide, in 412", "- table.prices", "reaches 188 past the edge");
    assert_lacks!(resized, "#scrolls");
    assert_eq!(page.value("[navigator.maxTouchPoints > 0, /Android/.test(navigator.userAgent)]"), json!([true, true]));

    page.open("<p>Made for a desktop");
    assert_has!(page.call("browser_resize", json!({ "device": "iPhone 15" })), "no <meta name=\"viewport\">");
    assert_lacks!(page.call("browser_resize", json!({ "width": 900, "height": 600 })), "overflows");
    assert_eq!(page.value("[navigator.maxTouchPoints, innerWidth]"), json!([0, 900]));
    assert_has!(page.fail("browser_resize", json!({ "device": "Pixel 700" })), "there is no device", "Pixel 7");
    assert_has!(page.fail("browser_resize", json!({ "width": 900 })), "give width and height, or device");
}
