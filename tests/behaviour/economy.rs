//! What replies leave out, and that it stays within reach.

use crate::support::*;

on_each_engine!(in_a_new_tab:
    a_menu_is_given_once_and_its_refs_go_on_working,
    a_menu_bar_is_given_once,
    a_page_that_comes_back_shows_what_differs_and_keeps_its_refs,
    another_record_and_a_page_that_was_asked_for_are_given_whole,
    the_controls_of_a_bulk_call_come_back_with_new_refs,
    a_list_with_a_delete_for_each_item_comes_back_whole,
    a_menu_that_closes_is_one_line,
    a_button_is_one_line_and_a_chip_keeps_its_cross,
    a_search_of_a_very_long_list_misses_nothing,
    a_run_of_like_controls_is_one_line_that_names_their_refs,
    the_main_content_of_a_long_page_comes_first,
    a_grids_cell_is_its_words_and_its_ref,
    a_flex_row_is_read_as_one_line,
    a_bulk_call_that_ends_in_a_read_gives_the_new_page_once,
);

fn a_menu_is_given_once_and_its_refs_go_on_working(page: &Page) {
    let links: String = (0..12).map(|item| format!("<a href=?{item}>Section {item}</a> ")).collect();
    let first = page.open(&format!(
        "<nav aria-label=Menu>{links}<button onclick='out.append(`Pressed on ${{location.search}}`)'>Tools</button></nav>
        <script>
            document.querySelector(`[href='${{location.search}}']`)?.setAttribute('aria-current', 'page');
            if (location.search === '?9') document.querySelector('button').textContent = 'Delete all';
        </script>"
    ));
    let second = page.click(&ref_of(&first, "Section 3"));
    assert_has!(second, "navigation \"Menu\" [as before, except]", "link \"Section 3\" [current]");
    assert_lacks!(second, "Section 4");
    page.click(&ref_of(&first, "Section 5"));
    assert_has!(page.click(&ref_of(&first, "Tools")), "Pressed on ?5");
    assert_eq!(ref_of(&page.snapshot(), "Section 7"), ref_of(&first, "Section 7"));

    assert_has!(page.click(&ref_of(&first, "Section 9")), "Delete all", "Section 4");
    assert_has!(page.fail("browser_click", json!({ "target": ref_of(&first, "Tools") })), "not on the page");
    assert_lacks!(page.call("browser_reload", json!({})), "as before");
}

fn a_menu_bar_is_given_once(page: &Page) {
    let button = |name| format!("<button onclick='out.append(`{name} on ${{location.search}}`)'>{name}</button>");
    let buttons = ["Bold", "Italic", "Quote", "Code", "Table"].map(button).concat();
    let first = page.open(&format!("<div role=menubar>{buttons}</div><a href=?2>Next</a>"));
    assert_has!(page.click("text=Next"), "menubar [as before]");
    assert_has!(page.click(&ref_of(&first, "Quote")), "Quote on ?2");
}

/// A long form. Each of its buttons loads the page again, and the page then shows what the button asked for.
fn settings_form() -> String {
    // Firefox would otherwise restore the boxes on a reload.
    let option = |n| format!("<label><input type=checkbox id=o{n} autocomplete=off>Option {n}</label>");
    let options: String = (0..70).map(option).collect();
    format!(
        "<a href=/home>Home</a><p id=news></p><h2 id=topic>Mail</h2><p role=status>Up to date</p>
        <p>Sender</p><input aria-label=Sender aria-invalid=true><p>No such address</p>{options}
        <button onclick='comeBack(`saved`)'>Save</button><button onclick='out.append(`Gone`)'>Delete all</button>
        <button onclick='comeBack(`next`)'>Next</button><a href=?2>Other</a><p>The end</p><script>
            const comeBack = (state) => {{ history.replaceState(state, ''); location.reload() }};
            if (history.state === 'saved') {{ news.append('Saved.'); o20.checked = o30.checked = true }}
            if (history.state === 'next') topic.textContent = 'Chat';
        </script>"
    )
}

fn a_page_that_comes_back_shows_what_differs_and_keeps_its_refs(page: &Page) {
    let first = page.open(&settings_form());
    page.click(&ref_of(&first, "Option 30"));
    let second = page.click(&ref_of(&first, "Save"));
    assert_has!(second, "\"Option 30\" [checked]");
    assert_has!(second, "Saved.", "heading \"Mail\"", "Up to date", "\"Option 20\" [checked]", "lines as before");
    assert_has!(second, "textbox \"Sender\" [invalid", "No such address");
    assert_lacks!(second, "Option 10", "Option 40");
    assert_has!(page.click(&ref_of(&first, "Option 40")), "\"Option 40\" [checked]");
    assert_eq!(ref_of(&page.snapshot(), "Option 10"), ref_of(&first, "Option 10"));

    for name in ["button \"Save\"", "Delete all"] {
        assert_has!(page.fail("browser_click", json!({ "target": ref_of(&first, name) })), "not on the page");
    }
    assert_has!(page.click(&ref_of(&second, "Delete all")), "Gone");
}

fn another_record_and_a_page_that_was_asked_for_are_given_whole(page: &Page) {
    page.open(&settings_form());
    assert_has!(page.call("browser_reload", json!({})), "Option 10");
    assert_has!(page.click("text=Next"), "Option 10");
    page.open(&settings_form());
    assert_has!(page.click("text=Other"), "Option 10");

    page.open(&settings_form());
    page.call("browser_snapshot", json!({ "filename": "unread.txt" }));
    assert_has!(page.click("text=Save"), "Option 10");
}

fn the_controls_of_a_bulk_call_come_back_with_new_refs(page: &Page) {
    let first = page.open(&settings_form());
    let click = |name| json!({ "tool": "browser_click", "args": { "target": ref_of(&first, name) } });
    let reply =
        page.call("browser_execute_bulk", json!({ "commands": [click("Option 50"), click("button \"Save\"")] }));
    assert_has!(reply, "lines as before", "- checkbox \"Option 50\" [ref=");
    assert_has!(page.fail("browser_click", json!({ "target": ref_of(&first, "button \"Save\"") })), "not on the page");
}

fn a_list_with_a_delete_for_each_item_comes_back_whole(page: &Page) {
    let item = |n| format!("<p>Order {n}</p><p>{}</p><button>Delete</button>", "It is on its way. ".repeat(9));
    page.open(&format!("<button onclick='location.reload()'>Refresh</button>{}", String::from_iter((0..12).map(item))));
    assert_has!(page.click("text=Refresh"), "Order 5");
}

fn a_menu_that_closes_is_one_line(page: &Page) {
    let items = ["Cut", "Copy", "Paste"].map(|name| format!("<div role=menuitem>{name}</div>")).concat();
    let opened = page.open(&format!(
        "<p>{}</p><div role=menu aria-label=Edit onclick='this.remove()'>{items}</div>",
        "The rest of the page stays. ".repeat(9)
    ));
    let menu = ref_of(&opened, "menu \"Edit\"");
    assert_has!(page.click("text=Paste"), &format!("Removed:\n- menu \"Edit\" [ref={menu}]\n- and 3 more"));
}

fn a_button_is_one_line_and_a_chip_keeps_its_cross(page: &Page) {
    let opened = page.open(
        "<span style='cursor: pointer' title=Upload><button aria-label=Upload><i></i>\
            <span class=content onclick='out.append(`Uploading`)'><svg width=20 height=20></svg></span><i></i></button></span>
        <span role=button>5 <svg class=cross width=40 height=9 onclick='out.append(`Dropped`)'></svg></span>",
    );
    assert_eq!(opened.matches("[ref=").count(), 3, "{opened}");
    assert_has!(page.click(&ref_of(&opened, "button \"Upload\"")), "Uploading");
    assert_has!(page.click(&ref_of(&opened, "clickable")), "Dropped");
}

fn a_search_of_a_very_long_list_misses_nothing(page: &Page) {
    page.open(
        "<style>.late::after { content: ' overdue' }</style><p>Orders of Marten, by link</p><table id=orders></table><script>
            const extras = { 400: '<b>Mar</b>&shy;ten', 600: '<img alt=Marten width=9 height=9>', 800: '<input>', 900: '<i class=late></i>' };
            const row = (_, n) => `<tr><td>${n}<td><a href=#${n}>Order ${n}</a><td>${extras[n] ?? ''}`;
            orders.innerHTML = '<tr><th>Id<th>Order<th>Boat' + Array.from({ length: 1100 }, row).join('');
            orders.querySelector('input').value = 'Marten';
        </script>",
    );
    let find = |text| page.call("browser_find", json!({ "text": text, "maxResults": 5 }));
    assert_has!(find("order 1099"), "1 match", "row: 1099 | link \"Order 1099\" [ref=");
    assert_has!(find("marten"), "4 matches", "row: 400 ", "row: 600 ", "row: 800 ");
    assert_has!(find("overdue"), "row: 900 ");
    assert_has!(find("link"), "1101");
    assert_has!(find("link \"Order 1"), "211");
}

fn a_run_of_like_controls_is_one_line_that_names_their_refs(page: &Page) {
    let seats: String =
        (1..=40).map(|seat| format!("<button onclick='out.append(`Seat {seat}`)'>Free</button>")).collect();
    let reply = page.open(&seats);
    assert_eq!(reply.matches("Free").count(), 3);
    assert_has!(page.click(&capture(&reply, r"- more: 37 like these, with the refs e\d+ to (e\d+)")), "Seat 40");
    assert_eq!(page.snapshot().matches("Free").count(), 40);
}

fn the_main_content_of_a_long_page_comes_first(page: &Page) {
    let links: String = (0..900).map(|item| format!("<a href=#{item}>Chapter {item}</a> ")).collect();
    let reply = page.open(&format!("<nav>{links}</nav><main>The story itself</main>"));
    assert!(reply.find("The story itself").unwrap() < reply.find("Chapter 0").unwrap(), "{reply}");
    assert_eq!(reply.matches("The story itself").count(), 1);
}

fn a_grids_cell_is_its_words_and_its_ref(page: &Page) {
    let cell =
        |text| format!("<div role=gridcell class=wide-cell onclick='out.append(`Chose {text}`)'>{text}&nbsp;</div>");
    let reply =
        page.open(&format!("<div role=grid><div role=row>{}{}{}</div></div>", cell("Lima"), cell(""), cell("7")));
    let lima = capture(&reply, r#"row: "Lima" \[ref=(e\d+)\] \| \[ref=e\d+\] \| "7" "#);
    assert_has!(page.click(&lima), "Chose Lima");
}

fn a_flex_row_is_read_as_one_line(page: &Page) {
    page.open(
        "<div style='display: flex; flex-direction: column'><span>Title</span>
        <div style='display: flex'><b>7</b>opened<span>today</span></div></div>",
    );
    let text = page.call("browser_read", json!({}));
    assert_has!(text, "Title\n", "opened today");
}

fn a_bulk_call_that_ends_in_a_read_gives_the_new_page_once(page: &Page) {
    page.open("<a href=/home>Home</a>");
    let steps = json!([{ "tool": "browser_click", "args": { "target": "a" } }, { "tool": "browser_read" }]);
    assert_eq!(page.call("browser_execute_bulk", json!({ "commands": steps })).matches("Welcome").count(), 1);
}
