//! `--caps query`: JMESPath over snapshots and results, in slices.

use crate::support::*;

fn querying() -> Client {
    Troupe::new().flags(&["--caps", "query"]).stdio().0
}

#[test]
fn slices_fit_the_budget_and_come_from_the_page_as_it_was() {
    let client = querying();
    let mut call = json!({
        "url": site::url("/orders?rows=600"), "flatten": true, "output_format": "JSON", "limit": 500,
        "jmespath_query": "[?role == 'link'].{name: name.value, url: props.url, within: _parent_role}",
    });
    let mut links = Vec::new();
    loop {
        let slice = client.json("browser_navigate", call.clone());
        assert!(slice.to_string().len() <= 24_000);
        assert_eq!((&slice["success"], &slice["total_items"]), (&json!(true), &json!(600)));
        links.extend(slice["snapshot"].as_array().unwrap().clone());
        if slice["has_more"] == false {
            break;
        }
        client.value("document.body.innerHTML = ''");
        call["offset"] = json!(slice["offset"].as_u64().unwrap() + slice["limit"].as_u64().unwrap());
        call["cache_key"] = slice["cache_key"].clone();
    }
    let link =
        |n| json!({ "name": format!("Customer {n}"), "url": site::url(&format!("/customer/{n}")), "within": "cell" });
    assert_eq!(links, (0..600).map(link).collect::<Vec<_>>());
    assert_eq!(client.value("document.body.innerHTML"), "", "a cached slice does not navigate");
}

#[test]
fn the_options_work_on_snapshots_scripts_and_steps() {
    let client = querying();
    let page = site::url(&site::page(
        "<h2>Cart</h2><p>Total: $12</p><input type=checkbox checked aria-label=Gift><input id=note>",
    ));
    let silent = client.json("browser_navigate", json!({ "url": page, "silent_mode": true }));
    assert_eq!((&silent["success"], &silent["snapshot"], &silent["url"]), (&json!(true), &Value::Null, &json!(page)));
    let yaml =
        client.json("browser_snapshot", json!({ "jmespath_query": "[?level == `2`].{role: role, name: name.value}" }));
    assert_eq!(yaml["snapshot"], "- name: Cart\n  role: heading\n");
    let unquoted = client.json("browser_snapshot", json!({ "jmespath_query": "[?role == `heading`].name.value" }));
    assert_eq!(unquoted["snapshot"], "- Cart\n");
    let query = r"[[?role == 'paragraph'].int(regex_replace('\D', '', name.value)), [?checked].str(checked)][]";
    let found = client.json(
        "browser_snapshot",
        json!({ "jmespath_query": query, "output_format": "json", "cache_key": "nav_00000000" }),
    );
    assert_eq!(found["snapshot"], json!([12, "True"]));
    assert_has!(found["notes"].to_string(), "read again");

    let numbers = client.json("browser_evaluate", json!({ "function": "[1, 2, 3, 4]", "offset": 1, "limit": 2 }));
    assert_eq!((&numbers["result"], &numbers["has_more"]), (&json!([2, 3]), &json!(true)));
    assert_has!(
        client.fail("browser_evaluate", json!({ "function": "1", "cache_key": "nav_00000000" })),
        "has expired"
    );
    let steps = json!([
        { "tool": "browser_fill", "args": { "element": "Note", "ref": "#note", "value": "hello" }, "return_result": true },
        { "tool": "browser_snapshot", "args": { "jmespath_query": "[?role == 'textbox'].name.value" } },
    ]);
    assert_has!(
        client.call("browser_execute_bulk", json!({ "commands": steps })),
        ": hello\n2. 1 of 1 item",
        "[\"hello\"]"
    );
    assert_eq!(client.attempt("browser_screenshot", json!({})).images.len(), 1);
    assert_has!(
        client.call("browser_snapshot", json!({ "flatten": false, "offset": 0, "limit": 1000 })),
        "- heading \"Cart\""
    );

    for (arguments, complaint) in [
        (json!({ "jmespath_query": "[?" }), "Invalid JMESPath query"),
        (json!({ "jmespath_query": "nope(@)" }), "nope"),
        (json!({ "jmespath_query": "(".repeat(100_000) }), "longer than"),
        (json!({ "limit": 10_001 }), "from 1 to 10000"),
    ] {
        assert_has!(client.fail("browser_snapshot", arguments), complaint);
    }
    client.go("/orders?rows=600");
    assert_has!(client.fail("browser_snapshot", json!({ "offset": 1 })), "Use flatten");
}

#[test]
fn what_is_turned_off_names_its_flag() {
    let client = Troupe::new().stdio().0;
    assert_has!(client.fail("browser_snapshot", json!({ "flatten": true })), "--caps query");
    assert_has!(client.fail("browser_pdf_save", json!({})), "--caps pdf");
    assert_has!(client.fail("browser_start_tracing", json!({})), "--caps devtools");
    assert_has!(client.fail("browser_pool_status", json!({})), "PW_MCP_PROXY_");
}
