//! Errors in the author's own source, and what the console shows of objects.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::*;

on_each_engine!(in_a_new_tab:
    an_error_points_into_the_source_in_the_reply_that_caused_it.only(chromium, firefox),
    the_console_shows_what_objects_hold_and_folds_similar_lines.only(chromium),
);

/// The second line of the script is line 3 of `src/basket.ts`, and the first is in a dependency.
const BUNDLE: &str = "function sum(order){return order.total}\nfunction pay(){sum(null)}";

fn map() -> String {
    let basket = "// The basket.\nexport function pay() {\n  return sum(currentOrder);\n}";
    let sources = ["node_modules/sums/index.js", "/src/basket.ts"];
    json!({ "version": 3, "sources": sources, "sourcesContent": [null, basket], "names": [], "mappings": "AAAA;ACEA" })
        .to_string()
}

fn page_with_map_at(map_url: &str) -> String {
    let script = site::served("bundle.js", "text/javascript", format!("{BUNDLE}\n//# sourceMappingURL={map_url}"));
    format!("<script src={script}></script><button onclick=pay()>Pay</button>")
}

fn an_error_points_into_the_source_in_the_reply_that_caused_it(page: &Page) {
    const PLACE: &str = "\n  at /src/basket.ts:3: return sum(currentOrder);";
    let map_url = site::served("bundle.js.map", "application/json", map());
    page.open(&page_with_map_at(&map_url));
    assert_eq!(site::hits(&map_url), 0);
    assert_has!(page.click("button"), "Console error: TypeError", PLACE);
    assert_has!(page.call("browser_console_messages", json!({})), PLACE);
    assert_eq!(site::hits(&map_url), 1);

    page.open(&page_with_map_at(&format!("data:application/json;base64,{}", BASE64_STANDARD.encode(map()))));
    assert_has!(page.click("button"), PLACE);

    page.open(&page_with_map_at(&site::served("broken.map", "application/json", "{\"mappings\": 7")));
    assert_has!(page.click("button"), "bundle.js:1: function sum(order){return order.total}");
}

#[test]
fn a_script_that_a_development_server_evaluates_has_its_map_too() {
    let client = Troupe::new().stdio().0;
    let map = BASE64_STANDARD.encode(map());
    let source =
        format!("{BUNDLE}\n//# sourceURL=bundler:///./app.js\n//# sourceMappingURL=data:application/json;base64,{map}");
    client.open(&format!("<script>window.eval({})</script><button onclick=pay()>Pay</button>", json!(source)));
    assert_has!(client.click("button"), "/src/basket.ts:3: return sum(currentOrder);");
}

#[test]
fn a_map_is_fetched_only_within_the_network_policy_and_the_size_limit() {
    let client = Troupe::new().flags(&["--allowed-origins", &site::url("")]).stdio().0;
    let elsewhere = site::served("elsewhere.map", "application/json", map());
    client.open(&page_with_map_at(&site::cross_site(&elsewhere)));
    assert_has!(client.click("button"), "bundle.js:1");
    assert_eq!(site::hits(&elsewhere), 0);

    let huge = site::served("huge.map", "application/json", map() + &" ".repeat(17 << 20));
    client.open(&page_with_map_at(&huge));
    client.click("button");
    assert_has!(client.call("browser_console_messages", json!({})), "bundle.js:1");
    assert!(site::hits(&huge) > 0);
}

fn the_console_shows_what_objects_hold_and_folds_similar_lines(page: &Page) {
    let opened = page.open(
        "<script>
            const order = { id: '7', lines: [{ rope: { name: 'manila' } }], get total() { window.ran = true } };
            console.log('order', order, new Map([['a', 1]]));
            order.id = 'changed';
            for (let i = 0; i < 3; i++) console.log('again');
            for (let i = 0; i < 50; i++) console.log('tick', i);
            throw new Error('unpaid', { cause: new RangeError('declined', { cause: { status: 402 } }) });
        </script>",
    );
    assert_has!(opened, "Console error: Error: unpaid, caused by RangeError: declined, caused by {status: 402}");
    let listed = page.call("browser_console_messages", json!({}));
    assert_has!(
        listed,
        r#"[log] order {id: "7", lines: [{rope: {name: "manila"}}], total: (getter)} Map(1) {"a" => 1}"#,
        "3 times: [log] again\n",
        "[log] tick 2\n(46 similar messages, and then:)\n[log] tick 49\n",
    );
    assert_eq!(page.value("'ran' in window"), false);

    page.call("browser_console_messages", json!({ "filename": "console.txt" }));
    let saved = std::fs::read_to_string(page.server.troupe.path("console.txt")).unwrap();
    assert_eq!(saved.matches("[log] tick").count(), 50);
}
