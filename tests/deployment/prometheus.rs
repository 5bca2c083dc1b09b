//! deploy/prometheus and deploy/grafana, with a real Prometheus that scrapes a server.

use std::fs::File;
use std::process::Command;

use super::{address, shipped, unpacked, yaml};
use crate::support::*;

fn promtool() -> Command {
    let mut command = Command::new(unpacked("prometheus/usr/bin/promtool"));
    command.current_dir(project("deploy/prometheus"));
    command
}

fn alerts() -> Vec<Value> {
    yaml("deploy/prometheus/alerts.yml")["groups"][0]["rules"].as_array().unwrap().clone()
}

#[test]
fn each_alert_passes_its_unit_test() {
    succeed(promtool().args(["check", "config", "--lint-fatal", "prometheus.yml"]));
    succeed(promtool().args(["test", "rules", "alerts.test.yml"]));
    let tests = shipped("deploy/prometheus/alerts.test.yml", &[]);
    for alert in alerts() {
        assert_has!(tests, format!("- alertname: {}\n", alert["alert"].as_str().unwrap()));
    }
}

#[test]
fn prometheus_scrapes_every_series_that_the_alerts_and_the_dashboard_use() {
    let server = Troupe::new().http();
    let (home, client, port) = (&server.troupe, server.client(), free_port());
    client.go("/home");
    client.fail("browser_click", json!({}));

    home.file("metrics", http().get(server.monitor("/metrics/prometheus")).send().unwrap().text().unwrap());
    let lint = promtool().args(["check", "metrics"]).stdin(File::open(home.path("metrics")).unwrap()).output().unwrap();
    assert!(lint.status.success(), "{}", String::from_utf8_lossy(&lint.stderr));

    let target = server.monitor("");
    let changes = [("127.0.0.1:8932", address(&target)), ("15s", "1s")];
    home.file("prometheus.yml", shipped("deploy/prometheus/prometheus.yml", &changes));
    home.file("alerts.yml", shipped("deploy/prometheus/alerts.yml", &[]));
    let mut command = home.around(unpacked("prometheus/usr/bin/prometheus"));
    command.args(["--config.file=prometheus.yml", "--storage.tsdb.path=series", "--log.level=error"]);
    let _prometheus = Listening::start(command.arg(format!("--web.listen-address=127.0.0.1:{port}")), port);
    let api = |route: &str| format!("http://127.0.0.1:{port}/{route}");
    eventually("Prometheus is ready", || http().get(api("-/ready")).send().unwrap().status() == 200);
    let query = |expression: &str| {
        let url = url::Url::parse_with_params(&api("api/v1/query"), [("query", expression)]).unwrap();
        let answer = get_json(url.as_str());
        answer["data"]["result"].as_array().unwrap_or_else(|| panic!("{expression}: {answer}")).clone()
    };
    eventually("two scrapes, for a rate", || !query("rate(troupe_tool_calls_total[1m])").is_empty());
    assert_eq!(query(r#"troupe_browsers{job="troupe"}"#)[0]["value"][1], "1");

    let dashboard: Value = serde_json::from_str(&shipped("deploy/grafana/troupe.json", &[])).unwrap();
    let nodes = &dashboard["templating"]["list"][1];
    assert_eq!(query(&capture(nodes["query"].as_str().unwrap(), r"label_values\((.*), instance\)")).len(), 1);
    for target in dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| panel["targets"].as_array().unwrap())
    {
        let expression = target["expr"].as_str().unwrap().replace("$instance", nodes["allValue"].as_str().unwrap());
        let series = query(&expression.replace("$__rate_interval", "1m"));
        assert!(!series.is_empty(), "nothing for {expression}");
        for label in target["legendFormat"].as_str().unwrap().split("{{").skip(1) {
            assert!(series[0]["metric"].get(capture(label, r"^(\w+)")).is_some(), "{target} lacks a label");
        }
    }

    // A healthy server has no 5xx series.
    let expressions: String =
        alerts().iter().map(|alert| alert["expr"].as_str().unwrap().replace("5..", "2..") + " ").collect();
    for selector in regex::Regex::new(r"troupe_\w+(\{.*?\})?").unwrap().find_iter(&expressions) {
        assert!(!query(selector.as_str()).is_empty(), "nothing for {}", selector.as_str());
    }
    assert_eq!(query("ALERTS"), [Value::Null; 0]);
    server.stop(Signal::TERM);
    eventually("the alert is pending", || !query(r#"ALERTS{alertname="TroupeDown"}"#).is_empty());
}
