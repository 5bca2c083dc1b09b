//! A reply claims only what was checked, and its advice is safe to follow.

use crate::support::*;

on_each_engine!(
    in_a_new_tab:
    nothing_changed_is_said_only_if_nothing_did,
    work_in_slices_and_in_added_scripts_is_waited_for,
    work_in_an_idle_callback_is_waited_for.only(chromium, firefox),
    going_back_within_a_page_shows_the_earlier_view,
    advice_names_only_a_harmless_way_out,
    a_drag_or_drop_that_the_page_did_not_take_is_no_success,
    a_drop_lands_on_a_list_that_moves_a_placeholder_under_the_pointer,
    an_upload_that_attaches_nothing_is_an_error,
    a_misspelt_argument_of_a_step_is_reported.only(chromium),
    a_click_that_the_browsers_own_prompt_swallows_is_no_success.only(full_chromium),
    a_request_that_the_cache_answered_says_so.only(chromium, firefox),
);

fn nothing_changed_is_said_only_if_nothing_did(page: &Page) {
    page.open(
        "<style>.liked { color: red }</style><button onclick=\"classList.add('liked')\">Like</button>
            <button onclick=\"fetch('/api?vote')\">Vote</button>\
            <button onclick='getSelection().selectAllChildren(words)'>Mark</button><p id=words>These</p>",
    );
    assert_has!(page.click("text=Like"), "The style of button \"Like\" changed.");
    assert_has!(page.click("text=Vote"), "sent something to /api?vote");
    assert_has!(page.click("text=Mark"), "The selection is \"These\".");
    page.open("<canvas width=200 height=200></canvas>");
    assert_has!(page.click("canvas"), "is not known");
}

fn work_in_slices_and_in_added_scripts_is_waited_for(page: &Page) {
    let chunk = site::script("out.append('Loaded.')") + "&ms=700";
    page.open(&format!("<button id=slices>Render</button><button id=chunk>Load</button><script>
            slices.onclick = () => {{
              const {{ port1, port2 }} = new MessageChannel();
              port1.onmessage = ({{ data }}) => data < 50 ? port2.postMessage(data + 1) : out.append('Rendered.');
              port2.postMessage(0);
            }};
            chunk.onclick = () => document.head.append(Object.assign(document.createElement('script'), {{ src: '{chunk}' }}))</script>"));
    assert_has!(page.click("#slices"), "Rendered.");
    assert_has!(page.click("#chunk"), "Loaded.");
}

fn work_in_an_idle_callback_is_waited_for(page: &Page) {
    page.open("<button onclick=\"requestIdleCallback(() => setTimeout(() => out.append('Added'), 50), { timeout: 300 })\">Add</button>");
    assert_has!(page.click("button"), "Added");
}

fn going_back_within_a_page_shows_the_earlier_view(page: &Page) {
    page.open(
        "<button onclick=\"history.pushState(0, '', '/two'); out.textContent = 'Second view'\">Two</button>
            <script>onpopstate = () => fetch('/api?ms=300').then(() => out.textContent = 'First view')</script>",
    );
    page.click("text=Two");
    assert_has!(page.call("browser_navigate_back", json!({})), "First view");
}

fn advice_names_only_a_harmless_way_out(page: &Page) {
    let advice = |buttons: &str| {
        page.open(&format!(
            "<button>Save</button><div role=dialog aria-label=Question style='position:fixed;inset:0'>{buttons}</div>"
        ));
        page.fail("browser_click", json!({ "target": "text=Save" }))
    };
    assert_has!(
        advice("<button>Delete the draft</button><button>Keep editing</button>"),
        "dismiss it:\n- button \"Keep editing\""
    );
    let dangerous = advice("<button>Close account</button><button>OK</button><button>Cancel order</button>");
    assert_lacks!(dangerous, "- button", "click");
}

fn a_drag_or_drop_that_the_page_did_not_take_is_no_success(page: &Page) {
    page.open("<p id=card draggable=true>Card</p><p id=words>Words</p><p id=wall>Wall</p>");
    let drag = |from| page.attempt("browser_drag", json!({ "startTarget": from, "endTarget": "#wall" })).text;
    assert_has!(drag("#card"), "did not accept the drop");
    assert_has!(drag("#words"), "drag began");
    assert_has!(
        page.fail("browser_drop", json!({ "target": "#wall", "data": { "text/plain": "x" } })),
        "did not accept"
    );
}

fn a_drop_lands_on_a_list_that_moves_a_placeholder_under_the_pointer(page: &Page) {
    page.open(
        "<p id=card draggable=true>Card</p><div id=list><p id=other>Other</p></div><p id=gap>Gap</p><script>
            list.ondragenter = (event) => (event.target == other && other.before(gap), false);
            list.ondragover = () => false;
            list.ondrop = () => (out.append('Dropped'), false)</script>",
    );
    page.call("browser_drag", json!({ "startTarget": "#card", "endTarget": "#other" }));
    assert_eq!(page.value("out.textContent"), "Dropped");
}

fn an_upload_that_attaches_nothing_is_an_error(page: &Page) {
    page.open("<button>Help</button><input type=file id=folder webkitdirectory>");
    let upload = |target| page.fail("browser_file_upload", json!({ "target": target, "files": [{ "name": "a.txt" }] }));
    assert_has!(upload("text=Help"), "asked for no file");
    assert_has!(upload("#folder"), "takes a folder");
}

fn a_misspelt_argument_of_a_step_is_reported(page: &Page) {
    page.open("<input>");
    let step = json!({ "tool": "browser_type", "args": { "target": "input", "text": "x", "sumbit": true } });
    assert_has!(
        page.call("browser_execute_bulk", json!({ "commands": [step] })),
        "unknown argument \"commands[0].sumbit\""
    );
}

fn a_click_that_the_browsers_own_prompt_swallows_is_no_success(page: &Page) {
    page.call("browser_navigate", json!({ "url": site::cross_site(&site::page("<button id=other onclick=\"out.append('Landed')\">Other</button>
            <button id=key onclick='navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })'>Passkey</button>")) }));
    // The prompt is let through, as it is in a browser with a window.
    page.value("performance.dispatchEvent(new CustomEvent('troupe:allow-passkeys'))");
    page.click("#key");
    eventually("the prompt takes a click", || {
        let reply = page.attempt("browser_click", json!({ "target": "#other" }));
        assert!(reply.failed || reply.text.contains("Landed"), "{}", reply.text);
        reply.text.contains("did not reach the page")
    });
}

fn a_request_that_the_cache_answered_says_so(page: &Page) {
    let body = format!("<script src='{}&cache'></script>", site::script("'kept'"));
    let requests = || page.call("browser_network_requests", json!({ "static": true }));
    page.open(&body);
    assert_lacks!(requests(), "from the cache");
    page.open(&body);
    assert_has!(requests(), "200 (from the cache)");
}
