//! The monitoring port, the banner and the log.

use crate::support::*;

#[test]
fn the_monitoring_port_tells_the_truth_as_json_and_as_prometheus_text() {
    let server = Troupe::new().http();
    let client = server.legacy("/sse");
    client.go("/home");
    client.fail("browser_click", json!({}));
    client.request("nothing", json!({}));

    let figures = get_json(&server.monitor("/metrics"));
    let counts = ["requestCount", "errorCount", "activeBrowsers", "activeConnections", "rateLimitViolations"]
        .map(|name| figures[name].as_u64().unwrap());
    assert_eq!(counts, [4, 1, 1, 1, 0]);
    let memory = ["rss", "browsers", "total"].map(|name| figures["memory"][name].as_u64().unwrap());
    assert!(memory[0] > 0 && memory[1] > 0 && memory[2] == memory[0] + memory[1], "{figures}");
    let health = get_json(&server.monitor("/health"));
    assert_eq!(
        (&health["status"], &health["checks"]["errorRate"]["description"]),
        (&json!("degraded"), &json!("Error rate: 25.00%"))
    );
    assert_eq!(get_json(&server.monitor("/ready"))["status"], "ready");

    let text = http()
        .get(server.monitor("/metrics"))
        .header("Accept", "application/openmetrics-text")
        .send()
        .unwrap()
        .text()
        .unwrap();
    assert_has!(
        text,
        "troupe_tool_call_duration_seconds_count{tool=\"browser_navigate\"} 1",
        "troupe_tool_calls_total{outcome=\"error\",tool=\"browser_click\"} 1",
        "troupe_http_requests_total{method=\"POST\",route=\"/messages\",status=\"202\"} 4",
        "troupe_sessions 1",
        "troupe_browser_crashes_total 0",
    );
    assert_lacks!(text, client.id(), "/home");
}

#[test]
fn the_log_keeps_the_names_that_operators_search_for_and_no_typed_text() {
    let server = Troupe::new().http();
    let (other, client) = (server.legacy("/sse"), server.legacy("/mcp"));
    client.go("/login");
    client.type_in("[name=user]", "typed-words");
    post(&server.url("/messages?sessionId=x%0Aforged&token=credential"), &json!({}))
        .header("Authorization", "credential")
        .send()
        .unwrap();
    client.hang_up();
    for message in [
        "Transport unregistered",
        "SSE connection closed",
        "SSE transport connected",
        "POST message received",
        "Tool execution started: browser_type",
    ] {
        assert_eq!(
            server.logged(message).iter().rfind(|line| line["context"]["sessionId"] == client.id()).unwrap()["level"],
            "info"
        );
    }
    assert_eq!(server.logged("Transport registered")[1]["context"]["activeTransports"], 2);
    assert_eq!(server.logged("Incoming request")[0]["context"]["headers"]["accept"], "text/event-stream");
    assert_lacks!(server.logged("Message received for unknown session")[0].to_string(), other.id());
    assert_lacks!(server.log(), "typed-words", "credential", "\nforged");

    let configuration: Value = serde_json::from_str(&capture(&server.log(), r"Client configuration:\n(.*)")).unwrap();
    assert_eq!(configuration["mcpServers"]["troupe"]["url"], server.url("/mcp"));
}
