//! What a reply waits for, and what it says.

use crate::support::*;

on_each_engine!(
    in_a_new_tab:
    an_action_returns_only_what_changed,
    the_work_that_a_click_causes_is_waited_for,
    work_that_was_going_on_anyway_is_neither_waited_for_nor_listed,
    a_poll_that_a_click_starts_is_not_waited_for_to_its_end,
    a_clock_is_not_waited_for_and_a_delay_that_looks_like_one_is,
    what_is_still_pending_is_said_and_can_be_waited_for,
    a_toast_that_has_passed_is_reported_once,
    failed_requests_and_errors_are_reported.only(chromium, firefox),
    bulk_runs_steps_and_repeats_until_a_text_shows,
    a_change_far_down_a_huge_page_is_seen,
    a_debounce_that_sets_itself_again_is_waited_for,
    what_waits_for_the_next_frame_is_waited_for,
    text_that_is_faded_out_has_not_appeared,
);

fn an_action_returns_only_what_changed(page: &Page) {
    let opened = page.open(
        "<h1>Shop</h1><p>A long paragraph that stays as it is, and so is never sent again.</p>\
            <p role=status id=s>count 0</p>
            <button onclick=\"s.textContent = 'count 1'; gone.remove(); \
            out.innerHTML = '<a href=/home>Cart</a>'\">Add</button><button>Idle</button><p id=gone>Empty</p>",
    );
    assert_eq!(page.click("text=Idle"), "Clicked button \"Idle\".\nNothing changed on the page.");
    let changed = page.click(&ref_of(&opened, "button \"Add\""));
    let cart = ref_of(&changed, "link \"Cart\"");
    assert_eq!(
        changed,
        format!(
            "Clicked button \"Add\".\nChanged:\n- status: count 1\nAdded:\n- link \"Cart\" [ref={cart}]\nRemoved:\n\
                - text: Empty"
        )
    );
    assert_eq!(
        page.click(&cart),
        format!("Clicked link \"Cart\".\nTest ({})\n- text: Welcome stranger", site::url("/home"))
    );
}

fn the_work_that_a_click_causes_is_waited_for(page: &Page) {
    page.open("<script>const show = (text) => out.textContent = text, sleep = (ms) => new Promise((done) => setTimeout(done, ms))</script>
            <button onclick=\"fetch('/api?ms=200').then((r) => r.json()).then(() => sleep(300)).then(() => show('fetched'))\">Fetch</button>
            <button onclick=\"const x = new XMLHttpRequest(); x.open('GET', '/api?ms=150'); \
            x.onload = () => setTimeout(show, 100, 'asked'); x.send()\">Ask</button>
            <button onclick=\"out.animate({ width: ['0', '9px'] }, 300).finished.then(() => show('animated'))\">Animate</button>
            <button onclick=\"setTimeout(() => location = '/home?ms=200', 100)\">Leave</button>");
    for (button, result) in [("Fetch", "fetched"), ("Ask", "asked"), ("Animate", "animated"), ("Leave", "Welcome")] {
        assert_has!(page.click(&format!("role=button[name={button}]")), result);
    }
}

fn work_that_was_going_on_anyway_is_neither_waited_for_nor_listed(page: &Page) {
    page.open("<button onclick=\"out.textContent = 'done'\">Go</button><div id=ticker></div><script>setTimeout(() => {
            setInterval(() => ticker.innerHTML = Array.from({ length: 40 }, () => `<p>${Math.random()}</p>`).join(''), 50);
            (async () => { for (;;) { await (await fetch('/api?ms=100')).json(); \
            await new Promise((done) => setTimeout(done, 20)) } })();
            (function spin() { requestAnimationFrame(spin) })(); fetch('/api?ms=60000'); \
            setTimeout(() => document.body.append('Running'), 400) }, 1100)</script>");
    page.call("browser_wait_for", json!({ "text": "Running" }));
    let reply = page.click("text=Go");
    assert_has!(reply, "Added:\n- text: done\n", "Changing by itself:", "- and 37 more");
    assert_lacks!(reply, "pending");
}

fn a_poll_that_a_click_starts_is_not_waited_for_to_its_end(page: &Page) {
    page.open(
        "<button onclick=\"(function poll() { fetch('/api').then(() => setTimeout(poll, 100)) })(); \
            setInterval(() => {}, 10)\">Watch</button>",
    );
    assert_lacks!(page.click("text=Watch"), "pending");
}

fn a_clock_is_not_waited_for_and_a_delay_that_looks_like_one_is(page: &Page) {
    // A reply that took the clock for the click's work would wait for two more ticks.
    page.open(
        "<button onclick='clock.update()'>Start</button><button onclick='order.save()'>Save</button><script>
            const clock = { ticks: 0, update() { out.textContent = `Tick ${++this.ticks}`; setTimeout(() => this.update(), 1000) } };
            const order = { save() { setTimeout(() => store.save(), 1000) } };
            const store = { save() { out.textContent = 'Saved' } };
        </script>",
    );
    assert_has!(page.click("text=Save"), "Saved");
    assert_lacks!(page.click("text=Start"), "Tick 3");
}

fn what_is_still_pending_is_said_and_can_be_waited_for(page: &Page) {
    page.open(
        "<button onclick=\"out.textContent = 'Working'; \
            fetch('/api?ms=5000').then(() => out.textContent = 'Finished')\">Start</button>",
    );
    assert_has!(page.click("text=Start"), "Still pending: /api?ms=5000", "Working");
    assert_has!(
        page.call("browser_wait_for", json!({ "textGone": "Working", "text": "Finished" })),
        "- text: Finished"
    );
    assert_has!(
        page.fail("browser_wait_for", json!({ "text": "Never", "time": 0.2 })),
        "\"Never\" did not appear within 0.2 s"
    );
}

fn a_toast_that_has_passed_is_reported_once(page: &Page) {
    page.open(
        "<button onclick=\"const toast = document.body.appendChild(document.createElement('div'));
            toast.textContent = 'Saved'; setTimeout(() => toast.remove(), 100)\">Save</button>",
    );
    assert_has!(page.click("text=Save"), "Shown briefly: Saved");
    assert_lacks!(page.snapshot(), "Saved");
}

fn failed_requests_and_errors_are_reported(page: &Page) {
    page.open(
        "<button onclick=\"fetch('/api?status=500', { method: 'POST' }); console.error('boom', 42); \
            null.x\">Break</button>",
    );
    assert_has!(
        page.click("text=Break"),
        "Request failed: POST /api?status=500 500",
        "Console error: boom 42",
        "TypeError"
    );
    assert_lacks!(page.snapshot(), "boom");
}

fn bulk_runs_steps_and_repeats_until_a_text_shows(page: &Page) {
    page.open(
        "<input id=note><button onclick=\"out.textContent = 'month ' + ++n\">Next</button><script>n = 0</script>",
    );
    let next = json!({ "tool": "browser_click", "args": { "target": "text=Next" }, "until": "month 7" });
    let commands = json!([
        { "tool": "type", "args": { "target": "#note", "text": "hi" } },
        next,
        next,
        { "tool": "browser_evaluate", "args": { "function": "n" } },
    ]);
    let reply = page.call("browser_execute_bulk", json!({ "commands": commands }));
    assert_has!(reply, "2. 7 times: Clicked button \"Next\".", "3. Not needed", "4. 7\n", "]: hi", "month 7");
    assert_lacks!(reply, "month 6");

    let commands = json!([
        { "tool": "browser_click", "args": { "target": "e999999" } },
        { "tool": "browser_click", "args": { "target": "text=Next" } },
    ]);
    assert_has!(page.fail("browser_execute_bulk", json!({ "commands": commands })), "1. Failed: ", "1 step not run");
    assert_has!(page.fail("browser_execute_bulk", json!({ "commands": commands, "stop_on_error": false })), "month 8");
    let commands = json!([commands[1], { "tool": "browser_click", "args": {} }]);
    assert_has!(
        page.fail("browser_execute_bulk", json!({ "commands": commands })),
        "nothing was run",
        "commands[1]",
        "`target`"
    );
    assert_eq!(page.value("n"), 8);
}

fn a_change_far_down_a_huge_page_is_seen(page: &Page) {
    page.go("/orders?rows=3000");
    let reply = page.click("button");
    assert_has!(reply, "Added:\n- text: The end");
    assert_lacks!(reply, "Customer");
}

fn a_debounce_that_sets_itself_again_is_waited_for(page: &Page) {
    page.open(
        "<input oninput='last = Date.now(); timer ||= setTimeout(due, 300)'><script>timer = 0;
            function due() { const left = 300 - (Date.now() - last); if (left > 0) timer = setTimeout(due, left); \
            else out.textContent = 'results' }</script>",
    );
    assert_has!(page.type_in("input", "hello"), "results");
}

fn what_waits_for_the_next_frame_is_waited_for(page: &Page) {
    page.open(
        "<p id=box style=width:9px>.</p><button onclick=\"box.style.width = '77px'\">Widen</button>
            <button onclick=\"show = () => out.append('moved on'); \
            document.startViewTransition?.(show) ?? show()\">Move</button>",
    );
    page.value("new ResizeObserver(() => box.textContent = 'width ' + box.offsetWidth).observe(box) ?? 0");
    assert_has!(page.click("text=Widen"), "width 77");
    assert_has!(page.click("text=Move"), "moved on");
}

fn text_that_is_faded_out_has_not_appeared(page: &Page) {
    page.open("<div style='opacity:0;pointer-events:none;position:fixed'>Payment received</div>");
    page.fail("browser_wait_for", json!({ "text": "Payment received", "time": 0.1 }));
}
