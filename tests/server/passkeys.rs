//! Passkeys, with the virtual authenticator and without.

use crate::support::*;

/// Registering shows the public key. Signing in shows the user's handle, and the count of the key's uses.
const PAGE: &str = r#"<button id=make>Register</button><button id=use>Sign in</button><script>
    const challenge = new Uint8Array(16);
    const show = (promise) => promise.catch((error) => error.name).then((text) => (out.textContent = text));
    make.onclick = () => show(navigator.credentials.create({ publicKey: {
        challenge, rp: { name: 'Shop' }, user: { id: Uint8Array.of(251, 255), name: 'ann', displayName: 'Ann' },
        pubKeyCredParams: [{ type: 'public-key', alg: -7 }], authenticatorSelection: { residentKey: 'required' },
    } }).then(({ response }) => `Key ${new Uint8Array(response.getPublicKey()).toBase64({ alphabet: 'base64url', omitPadding: true })}`));
    use.onclick = () => show(navigator.credentials.get({ publicKey: { challenge } }).then(({ response }) =>
        `User ${new Uint8Array(response.userHandle)} use ${new DataView(response.authenticatorData).getUint32(33)}`));
</script>"#;

fn uses_after_signing_in(agent: &Client) -> u32 {
    let reply = agent.click("#use");
    assert_has!(reply, "passkey's signature");
    capture(&reply, r"User 251,255 use (\d+)").parse().unwrap()
}

#[test]
fn a_passkey_works_in_every_tab_and_after_a_restart() {
    let page = json!({ "action": "new", "url": site::cross_site(&site::page(PAGE)) });
    let troupe = Troupe::new().flags(&["--profile", "ann"]);
    let (agent, server) = troupe.flags(&["--passkeys"]).stdio();
    agent.call("browser_tabs", page.clone());
    assert_has!(agent.click("#use"), "got none", "NotAllowedError");
    let made = agent.click("#make");
    assert_has!(made, "passkey made");
    let first = uses_after_signing_in(&agent);
    agent.call("browser_tabs", page.clone());
    let second = uses_after_signing_in(&agent);
    agent.call("browser_tabs", json!({ "action": "select", "index": 1 }));
    let third = uses_after_signing_in(&agent);
    assert!(first < second && second < third, "{first}, {second}, {third}");

    agent.call("browser_session", json!({ "action": "save", "filename": "state.json" }));
    let state: Value = serde_json::from_slice(&std::fs::read(troupe.path("state.json")).unwrap()).unwrap();
    assert_eq!(state["credentials"][0]["publicKey"], capture(&made, r"Key ([\w-]+)"));
    server.stop(Signal::KILL);

    let (agent, server) = troupe.stdio();
    assert_has!(agent.go("/home"), "the passkeys, which need --passkeys");
    server.stop(Signal::TERM);

    troupe
        .flags(&["--profile", "other"])
        .stdio()
        .0
        .call("browser_session", json!({ "action": "save", "profile": "ann" }));
    let (agent, _server) = troupe.flags(&["--passkeys"]).stdio();
    agent.call("browser_tabs", page);
    assert!(uses_after_signing_in(&agent) > third);
}

on_each_engine!(a_prompt_for_a_passkey_is_reported_and_blocks_nothing.only(full_chromium, firefox));

fn a_prompt_for_a_passkey_is_reported_and_blocks_nothing(page: &Page) {
    page.call("browser_navigate", json!({ "url": site::cross_site(&site::page(&format!("{PAGE}<input>"))) }));
    assert_has!(page.click("#use"), "asked for a passkey", "--passkeys", "NotAllowedError");
    page.type_in("input", "another way");
    assert_eq!(page.value("document.querySelector('input').value"), "another way");
}
