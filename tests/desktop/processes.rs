//! No process of a browser outlives it, or the server.

use crate::support::*;

fn assert_all_end(processes: &[u32]) {
    assert!(processes.len() > 1, "a browser has several processes");
    eventually("the browser's processes end", || !processes.iter().copied().any(is_alive));
}

#[test]
fn closing_a_browser_ends_all_that_it_started() {
    let (client, server) = Troupe::new().stdio();
    client.go("/login");
    let processes = server.descendants();
    client.call("browser_close", json!({}));
    assert_all_end(&processes);
    assert_eq!(names_in(&server.troupe.path("tmp")), [""; 0]);
}

#[test]
fn a_killed_server_leaves_no_process_and_the_next_removes_its_folder() {
    let troupe = Troupe::new();
    let (client, server) = troupe.stdio();
    client.go("/login");
    let processes = server.descendants();
    server.stop(Signal::KILL);
    assert_all_end(&processes);
    let _next = troupe.stdio();
    eventually("the folder is removed", || names_in(&troupe.path("tmp")).is_empty());
}

#[test]
fn a_script_runs_in_a_process_that_ends_at_its_timeout() {
    let (client, server) = Troupe::new().stdio();
    client.go("/login");
    assert_has!(client.call("browser_run_code", json!({ "code": "page.locator('input').count()" })), "Result: 2");
    let deep = json!({ "code": "const again = () => again() + 1; again()" });
    assert_has!(client.fail("browser_run_code", deep), "stack");
    let before = server.descendants().len();
    assert_has!(client.fail("browser_run_code", json!({ "code": "for (;;);", "timeout": 500 })), "timeout");
    eventually("its process ends", || server.descendants().len() <= before);
}

#[test]
fn a_killed_browser_comes_back_signed_in() {
    let (client, server) = Troupe::new().flags(&["--profile", "work"]).stdio();
    client.sign_in("ann");
    let processes = server.descendants();
    for &process in &processes {
        signal(process, Signal::KILL);
    }
    server.logged("Browser closed");
    assert_eq!(client.user(), "ann");
}
