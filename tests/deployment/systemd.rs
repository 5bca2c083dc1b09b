//! deploy/systemd/troupe.service: what systemd makes of it, and what the server makes of its commands.

use super::shipped;
use crate::support::*;

#[test]
fn the_unit_is_valid_and_its_commands_start_reload_and_stop_the_server() {
    let (home, port) = (Troupe::new(), free_port().to_string());
    let data = home.path("state").display().to_string();
    let changes = [("/usr/local/bin/troupe", BINARY), ("/var/lib/troupe", &data), ("8931", &port)];
    let unit = shipped("deploy/systemd/troupe.service", &changes);
    home.file("troupe.service", &unit);
    // A misspelt directive is only a warning. Those about the system's own units are not ours.
    let report = succeed(home.around("systemd-analyze").args(["verify", "./troupe.service"]));
    assert_lacks!(report, "troupe.service");

    let variables = unit.lines().filter_map(|line| line.strip_prefix("Environment=")?.split_once('='));
    let troupe = variables.fold(home, |troupe, (name, value)| troupe.variable(name, value));
    let run = |directive: &str| {
        let mut command = troupe.around("sh");
        command.args(["-c", &format!("exec {}", capture(&unit, &format!("(?m)^{directive}=(.*)")))]);
        command
    };
    let mut start = run("ExecStart");
    start.env("TROUPE_MONITOR_PORT", "0").env("TROUPE_TOKEN_FILE", "tokens");
    let (old, new) = ("0".repeat(32), "1".repeat(32));
    troupe.file("tokens", format!("ann:{old}"));
    let server = troupe.spawn(start, true);
    eventually("the banner", || server.log().contains("Metrics: "));
    assert_has!(server.log(), format!("Listening: 127.0.0.1:{port}"));
    let client =
        |token| server.client_at(&server.url("/mcp?profile=work"), &[("Authorization", &format!("Bearer {token}"))]);
    client(&old).sign_in("ann");

    troupe.file("tokens", format!("ann:{new}"));
    succeed(run("ExecReload").env("MAINPID", server.id.to_string()));
    server.logged("Tokens reloaded");
    assert_eq!(client(&new).user(), "ann");
    assert!(server.stop(Signal::TERM).success());
    assert_eq!(names_in(&troupe.path("state/profiles")).len(), 1);
}
