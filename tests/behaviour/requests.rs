//! What a list of requests says of each, and HTTP archives.

use crate::support::*;

on_each_engine!(in_a_new_tab:
    a_request_has_its_time_and_size_and_a_failure_has_its_reason.only(chromium),
    an_archive_holds_the_exchanges_and_no_credentials.only(chromium, firefox),
);

fn a_request_has_its_time_and_size_and_a_failure_has_its_reason(page: &Page) {
    let other_origin = site::cross_site("/api");
    let file = site::served("large.txt", "text/plain", "x".repeat(50_000));
    page.open(&format!(
        "<button onclick=\"fetch('{file}').then((response) => response.text()); fetch('{other_origin}');\
            fetch('{other_origin}?put', {{ method: 'PUT' }})\">Send</button>"
    ));
    assert_has!(
        page.click("button"),
        "/api blocked by CORS: the response has no Access-Control-Allow-Origin header",
        "/api?put blocked by CORS: the preflight's response has no Access-Control-Allow-Origin header",
    );
    let listed = page.call("browser_network_requests", json!({}));
    assert_eq!(capture(&listed, r"large\.txt 200, \d+ ms, (50)\.\d KB"), "50");

    let refused = page.go(&format!("{}?csp=img-src 'none'", site::page("<img src=/logo.png>")));
    assert_has!(refused, "Request failed: GET /logo.png blocked by the page's Content Security Policy");
}

#[test]
fn a_failure_names_mixed_content_and_our_own_policy() {
    // Routes answer for the secure page, so no connection is made to it.
    let client = Troupe::new().flags(&["--caps", "network", "--allowed-origins", &site::url("")]).stdio().0;
    let body = "<script src=http://plain.test/a.js></script><script src=https://other.localhost/b.js></script>";
    let route = json!({ "pattern": "https://shop.localhost/", "body": body, "contentType": "text/html" });
    client.call("browser_route", route);
    client.call("browser_navigate", json!({ "url": "https://shop.localhost/" }));
    let listed = client.call("browser_network_requests", json!({}));
    assert_has!(listed, "a.js blocked as mixed content", "since it is not in --allowed-origins");
}

fn archive(page: &Client, arguments: Value) -> (String, Vec<Value>) {
    let text = String::from_utf8(page.resource(&blob_in(&page.call("browser_network_har", arguments)))).unwrap();
    let log = serde_json::from_str::<Value>(&text).unwrap()["log"].take();
    assert_eq!(log["version"], "1.2");
    (text, log["entries"].as_array().unwrap().clone())
}

fn an_archive_holds_the_exchanges_and_no_credentials(page: &Page) {
    page.go("/login");
    page.type_in("[name=user]", "annabel-the-rigger");
    page.type_in("[name=password]", "made-up-password-1");
    page.click("button");
    page.value(
        "Promise.all([
            fetch('/headers?page=2&access_token=in-the-address', { headers: { Authorization: 'Bearer in-a-header-123' } }),
            fetch('/api', { method: 'POST', body: JSON.stringify({ rope: 'sisal' }) }),
            fetch('/nothing', { method: 'POST', body: JSON.stringify({ refreshToken: 'in-a-body' }) }),
        ].map(async (response) => (await response).text())).then(() => 0)",
    );

    let (text, entries) = archive(page, json!({}));
    assert_lacks!(text, "annabel-the-rigger", "made-up-password-1", "in-the-address", "in-a-header-123", "in-a-body");
    let entry =
        |path: &str| entries.iter().find(|entry| entry["request"]["url"].as_str().unwrap().contains(path)).unwrap();
    let posted = entry("/api");
    assert_eq!(posted["request"]["postData"]["text"], r#"{"rope":"sisal"}"#);
    assert_has!(posted["response"]["content"]["text"].as_str().unwrap(), "sisal");
    let phases: f64 = ["send", "wait", "receive"].iter().map(|phase| posted["timings"][phase].as_f64().unwrap()).sum();
    assert!((posted["time"].as_f64().unwrap() - phases).abs() < 0.01, "{posted}");
    assert_eq!(entry("/headers")["request"]["queryString"][0], json!({ "name": "page", "value": "2" }));
    assert_eq!(
        (&entry("/home")["response"]["status"], &entry("/home")["response"]["redirectURL"]),
        (&json!(303), &json!("/home"))
    );

    let (text, entries) = archive(page, json!({ "credentials": true }));
    assert_has!(text, "in-the-address", "Bearer in-a-header-123", "in-a-body");
    assert_lacks!(text, "made-up-password-1");
    let cookie = json!({ "name": "user", "value": "annabel-the-rigger" });
    assert!(entries.last().unwrap()["request"]["cookies"].as_array().unwrap().contains(&cookie), "{text}");
    assert!(entries.iter().any(|entry| entry["response"]["cookies"][0] == cookie), "{text}");
}
