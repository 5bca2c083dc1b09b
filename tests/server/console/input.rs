//! What a person who has control can do in the page, and what they are told if it fails.

use super::{HAND_BACK, Person, ROWS, TAKE_OVER, in_control_of, invite, page_of};
use crate::support::*;

/// Starts a server whose one session shows these controls, one below the other.
fn agent_with(controls: &str) -> Client {
    let agent = Troupe::new().flags(&["--caps", "handoff"]).http().client();
    agent.open(&format!("{ROWS}{controls}"));
    agent
}

#[test]
fn a_paste_gives_what_was_last_cut_or_copied() {
    let agent = agent_with("<input id=source value=lima><input id=target oninput='document.title = `Has ${value}`'>");
    let mut person = in_control_of(&agent);
    let cut_source = "point(150, 50) ; page.keyboard.press('Control+a') ; page.keyboard.press('Control+x')";
    let paste_in_target = "point(250, 150) ; page.keyboard.press('Control+v')";

    person.does("page.evaluate(() => navigator.clipboard.writeText('private'))");
    person.does(&format!("{cut_source} ; {paste_in_target} ; see('Has lima')"));
    assert_eq!(person.does("page.evaluate(() => navigator.clipboard.readText())"), "\"lima\"");
    person.does("paste('+own') ; see('Has lima+own')");

    // Over plain HTTP, a page cannot write to the clipboard.
    person.does("page.evaluate(() => void Object.defineProperty(navigator, 'clipboard', { value: undefined }))");
    person.does(&format!("point(150, 50) ; page.keyboard.type('+quito') ; {cut_source} ; {paste_in_target}"));
    person.does(&format!("see('Has lima+own+quito') ; page.keyboard.press('Control+v') ; {HAND_BACK}"));
    assert_eq!(agent.value("[source.value, target.value]"), json!(["", "lima+own+quito+quito"]));
}

#[test]
fn input_arrives_or_the_page_says_that_it_did_not() {
    let agent = agent_with("<textarea id=field oninput='document.title = `Has ${value.length}.`'></textarea>");
    let mut guest = Person::at(&invite(&agent));
    guest.does(&format!("{TAKE_OVER} ; point(150, 50) ; paste(('x'.repeat(999) + '\\n').repeat(1100))"));
    guest
        .does("see('Has 1100000.') ; page.keyboard.press('Control+a') ; page.keyboard.press('Delete') ; see('Has 0.')");

    // The stream stays open, so that the test does not depend on how soon the connection returns.
    guest.does("loseInput()");
    guest.does("page.keyboard.type('x') ; see('may not have reached the page') ; press('Dismiss')");
    guest.does("press('Hand back') ; see('The hand-back was not confirmed') ; see('You have control')");
    assert_has!(agent.call("browser_handoff", json!({ "wait": true, "time": 0.01 })), "Nobody has handed");

    guest.does(
        "page.unrouteAll() ; point(150, 50) ; page.keyboard.type('ok') ; press('Hand back') ; see('Handed back')",
    );
    assert_eq!(agent.value("field.value"), "ok");
}

#[test]
fn an_open_select_takes_arrow_keys_and_typing() {
    let select = "<select onchange='out.append(value, ` `)'>\
        <option>Chile<option>Ecuador<option>New Zealand<option>Peru</select>";
    let agent = agent_with(&select.repeat(3));
    let mut person = in_control_of(&agent);

    person.does("point(150, 50) ; page.keyboard.press('ArrowDown') ; page.keyboard.press('Enter')");
    person.does("point(150, 150) ; page.keyboard.type('p') ; page.keyboard.press('Enter')");
    person.does("page.keyboard.press('Tab') ; page.keyboard.press('Space') ; page.keyboard.type('n')");
    person.does(&format!("page.keyboard.press('Enter') ; {HAND_BACK}"));

    assert_eq!(agent.value("out.textContent"), "Ecuador Peru New Zealand ");
}

#[test]
fn a_phone_taps_swipes_and_zooms() {
    let agent = agent_with(
        "<button onclick='document.title = `Tapped`'>Go</button><div style='height: 3000px'></div>\
         <script>onscroll = () => scrollY > 300 && (document.title = 'Scrolled')</script>",
    );
    let mut person = Person::with_device("phone", &page_of(&agent));
    person.does(&format!("{TAKE_OVER} ; tap(150, 50) ; see('Tapped')"));

    person.does("moveFingers([[640, 650], [640, 100]]) ; see('Scrolled')");

    person.does("moveFingers([[540, 360], [100, 360]], [[740, 360], [1180, 360]])");
    person.does("page.waitForFunction(() => visualViewport.scale > 1.5).then(() => {})");
}

#[test]
fn a_person_picks_a_file_and_a_date() {
    let agent = agent_with(
        "<button onclick='chooser.click()'>Attach</button><input type=date id=day value=2030-01-01>\
         <input type=file id=chooser style='display: none' onchange='document.title = `Has ${files[0].name}`'>",
    );
    let mut person = in_control_of(&agent);
    let choose = |name, content| {
        let file = format!("{{ name: '{name}', mimeType: 'text/plain', buffer: {content} }}");
        format!("page.getByLabel('Choose a file').setInputFiles({file}) ; press('OK')")
    };

    person.does("point(150, 50) ; see('Choose a file')");
    person.does(&format!("{} ; see('over 10 MB')", choose("large.txt", "Buffer.alloc(10 * 2 ** 20 + 1)")));
    person.does(&format!("{} ; see('Has note.txt')", choose("note.txt", "Buffer.from('héllo')")));
    assert_eq!(person.does("point(150, 150) ; page.getByLabel('Choose a date').inputValue()"), "\"2030-01-01\"");
    person.does(&format!("page.getByLabel('Choose a date').fill('2031-04-05') ; press('OK') ; {HAND_BACK}"));

    assert_eq!(agent.value("[await chooser.files[0].text(), day.value]"), json!(["héllo", "2031-04-05"]));
}

#[test]
fn the_opener_is_in_front_when_a_popup_closes_itself() {
    let popup = site::page(&format!(
        "{ROWS}<script>document.title = 'Provider'</script><button onclick='window.close()'>Allow</button>"
    ));
    let agent = agent_with(&format!(
        "<script>document.title = 'Shop'</script><button onclick=\"window.open('{popup}')\">Sign in</button>\
         <button onclick='document.title = `Bought`; document.body.style.background = `green`'>Buy</button>"
    ));
    agent.call("browser_tabs", json!({ "action": "new", "url": site::url("/home") }));
    agent.call("browser_tabs", json!({ "action": "select", "index": 0 }));
    let mut person = in_control_of(&agent);
    let in_front = |title| format!("page.locator('[aria-current=true]:text(\"{title}\")').waitFor()");

    person.does(&format!("point(150, 50) ; {} ; point(150, 50) ; {}", in_front("Provider"), in_front("Shop")));

    person.does(&format!("point(150, 150) ; {}", in_front("Bought")));
    assert_eq!(person.does("page.locator('#alert').isVisible()"), "false");
    person.does(HAND_BACK);
    assert_has!(agent.snapshot(), "Bought");
}

#[test]
fn a_leave_page_dialog_has_words() {
    let agent = agent_with("<a href=/home>Home</a><script>onbeforeunload = (event) => event.preventDefault()</script>");
    let mut person = in_control_of(&agent);
    let is_answered = "page.getByRole('alertdialog').waitFor({ state: 'hidden' })";

    person.does(&format!("point(150, 50) ; see('Leave this page?') ; press('Stay') ; {is_answered}"));
    person.does("point(150, 50) ; press('Leave') ; see('/home')");
}

#[test]
fn a_person_answers_http_authentication() {
    let agent = agent_with("");
    agent.go("/basic");
    let mut person = in_control_of(&agent);

    person.does("see('Staff') ; page.getByLabel('User name').fill('ann')");
    person.does(&format!("page.getByLabel('Password').fill('{}') ; press('Sign in')", site::BASIC_PASSWORD));
    person.does("page.getByRole('alertdialog').waitFor({ state: 'hidden' })");
    person.does(HAND_BACK);
    assert_has!(agent.snapshot(), "Unlocked");
}

#[test]
fn a_password_that_a_person_sends_in_an_address_is_masked() {
    let agent = agent_with("<form action=/home><input type=password name=word></form>");
    let mut person = in_control_of(&agent);

    person.does("point(150, 50) ; page.keyboard.type('open sesame!x') ; page.keyboard.press('Backspace')");
    let shown = person.does("page.keyboard.press('Enter') ; see('/home?word=') ; page.locator('body').textContent()");
    person.does(HAND_BACK);

    let told = agent.snapshot();
    assert_has!(told, "/home?word=••••••");
    assert_lacks!(shown + &told, "sesame");
}
