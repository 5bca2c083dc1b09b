//! The official clients and the official conformance suite, over every transport.

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::service::{RoleClient, RunningService};
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};

use crate::support::*;

fn typescript(major: &str, kinds: &[(&str, &str)]) {
    let server = Troupe::new().http();
    for (kind, path) in kinds {
        let target = if path.is_empty() { BINARY.into() } else { server.url(path) };
        succeed(server.troupe.around("node").arg(project("tests/clients/sdk.js")).args([
            major,
            kind,
            &target,
            &site::url(""),
        ]));
    }
}

#[test]
fn the_typescript_sdk_v1_works() {
    typescript("v1", &[("stdio", ""), ("sse", "/sse"), ("sse", "/mcp"), ("http", "/mcp")]);
}

#[test]
fn the_typescript_sdk_v2_works() {
    typescript("v2", &[("stdio", ""), ("sse", "/sse"), ("http", "/mcp"), ("modern", "/mcp"), ("modern-stdio", "")]);
}

async fn errand(client: RunningService<RoleClient, ()>) {
    assert!(client.list_all_tools().await.unwrap().iter().any(|tool| tool.name == "browser_click"));
    let arguments = json!({ "url": site::url("/home") }).as_object().cloned().unwrap();
    let result =
        client.call_tool(CallToolRequestParams::new("browser_navigate").with_arguments(arguments)).await.unwrap();
    assert_has!(result.content[0].as_text().unwrap().text, "Welcome stranger");
    client.cancel().await.unwrap();
}

#[test]
fn the_rust_sdk_works() {
    let server = Troupe::new().http();
    actix::System::new().block_on(async {
        let command = tokio::process::Command::from(server.troupe.flags(&["--log-level", "off"]).command());
        errand(().serve(TokioChildProcess::new(command).unwrap()).await.unwrap()).await;
        errand(().serve(StreamableHttpClientTransport::from_uri(server.url("/mcp"))).await.unwrap()).await;
    });
}

/// The ids of the checks that failed, and how many passed.
fn conformance(server: &Server, version: &str, scenario: &str) -> (Vec<String>, usize) {
    let results = server.troupe.path(&format!("{version}-{scenario}"));
    let mut command = server.troupe.around(project("node_modules/.bin/conformance"));
    let (_, output) = finish(
        command
            .args([
                "server",
                "--url",
                &server.url("/mcp"),
                "--spec-version",
                version,
                "--scenario",
                scenario,
                "--output-dir",
            ])
            .arg(&results),
    );
    let run = names_in(&results).pop().unwrap_or_else(|| panic!("{output}"));
    let checks: Vec<Value> =
        serde_json::from_slice(&std::fs::read(results.join(run).join("checks.json")).unwrap()).unwrap();
    let failed = checks.iter().filter(|check| check["status"] == "FAILURE").inspect(|check| println!("{check}"));
    (
        failed.map(|check| check["id"].as_str().unwrap().into()).collect(),
        checks.iter().filter(|check| check["status"] == "SUCCESS").count(),
    )
}

#[test]
fn the_conformance_scenarios_pass() {
    let server = Troupe::new().http();
    let both = "tools-list server-sse-multiple-streams dns-rebinding-protection";
    for (version, own) in [
        ("2025-11-25", "server-initialize server-session-lifecycle ping logging-set-level resources-list"),
        ("2026-07-28", "http-header-validation input-required-result-unsupported-methods sep-2164-resource-not-found"),
    ] {
        for scenario in own.split(' ').chain(both.split(' ')) {
            let (failed, passed) = conformance(&server, version, scenario);
            assert!(failed.is_empty() && passed > 0, "{version} {scenario}: {failed:?}");
        }
    }
    // These call tools that only the suite's own test server has.
    let need_test_tools = [
        "server-rejects-undeclared-capability",
        "missing-capability-http-400",
        "http-server-no-independent-requests-on-stream",
        "server-no-log-without-loglevel",
    ]
    .map(|check| format!("sep-2575-{check}"));
    assert_eq!(conformance(&server, "2026-07-28", "server-stateless").0, need_test_tools);
}
