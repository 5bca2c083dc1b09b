//! Screenshots with refs drawn on them, and video.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::GenericImageView;

use crate::support::*;

on_each_engine!(in_a_new_tab: usable_controls_are_labelled_and_covered_ones_are_not);
on_each_engine!(a_video_follows_the_current_tab_has_chapters_and_plays.only(chromium));

fn usable_controls_are_labelled_and_covered_ones_are_not(page: &Page) {
    const WHITE: [u8; 4] = [255; 4];
    let style = "<style>body { margin: 0 } button, iframe, .veil { all: unset; position: absolute; width: 100px; height: 40px }</style>";
    let frame = site::cross_site(&site::page(&format!("{style}<button style='left: 20px; top: 20px'>Inner</button>")));
    let opened = page.open(&format!(
        "{style}<button style='left: 100px; top: 100px'>Free</button>
        <button style='left: 300px; top: 100px'>Covered</button><div class=veil style='left: 300px; top: 100px'></div>
        <button style='left: 500px; top: 100px' disabled>Off</button>
        <button style='left: 100px; top: 2000px'>Far</button>
        <iframe style='left: 100px; top: 300px; width: 300px; height: 100px' src={frame}></iframe>
        <script>changes = 0; new MutationObserver(() => changes++).observe(document, {{ subtree: true, childList: true }})</script>"
    ));
    page.call("browser_wait_for", json!({ "text": "Inner" }));
    let changes = page.value("changes");

    let reply = page.attempt("browser_take_screenshot", json!({ "annotate": true }));
    assert_has!(reply.text, format!("button \"Free\" [ref={}]", ref_of(&opened, "Free")), "button \"Inner\"");
    assert_lacks!(reply.text, "Covered", "Off", "Far");
    let picture = image::load_from_memory(&reply.images[0]).unwrap();
    let is_drawn_on = |x, y| picture.get_pixel(x, y).0 != WHITE;
    let lower_right_corners = [(200, 140), (220, 360), (400, 140), (600, 140)];
    assert_eq!(lower_right_corners.map(|(x, y)| is_drawn_on(x, y)), [true, true, false, false]);
    assert!(is_drawn_on(110, 85), "the label is not above its control");
    assert_eq!(page.value("changes"), changes);

    let whole = page.attempt("browser_take_screenshot", json!({ "annotate": true, "fullPage": true })).text;
    assert!(whole.contains("button \"Far\"") || whole.contains("cannot capture more than its viewport"), "{whole}");
    assert_lacks!(whole, "Covered");
}

/// Plays a video in the page. Returns its size, its duration, and the colour of its corner over time, without repeats.
fn play(page: &Client, video: &[u8]) -> Value {
    page.open("<video muted></video>");
    let script = format!(
        "async () => {{
            const video = document.querySelector('video');
            const until = (name) => new Promise((resolve, reject) => {{
                video.addEventListener(name, resolve, {{ once: true }});
                video.onerror = () => reject(video.error.message);
            }});
            video.src = URL.createObjectURL(await (await fetch('data:video/webm;base64,{}')).blob());
            await until('loadeddata');
            const pen = new OffscreenCanvas(1, 1).getContext('2d', {{ willReadFrequently: true }});
            const colours = [];
            // A picture may be drawn one seek late, so the end is sought more than once.
            for (let step = 0; step <= 23; step++) {{
                video.currentTime = 0.001 + (video.duration - 0.1) * Math.min(step / 20, 1);
                await until('seeked');
                await new Promise(requestAnimationFrame);
                pen.drawImage(video, 4, 4, 1, 1, 0, 0, 1, 1);
                const colour = [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3).map((part) => +(part > 128)).join('');
                if (colour !== colours.at(-1)) colours.push(colour);
            }}
            return {{ width: video.videoWidth, height: video.videoHeight, duration: video.duration, colours }};
        }}",
        BASE64_STANDARD.encode(video)
    );
    let reply = page.call("browser_evaluate", json!({ "function": script, "timeout": 120_000 }));
    serde_json::from_str(&capture(&reply, r"(?m)^(\{.*\})$")).unwrap()
}

fn a_video_follows_the_current_tab_has_chapters_and_plays(page: &Page) {
    assert_has!(page.fail("browser_stop_video", json!({})), "No video is being recorded");
    page.open("<body style='background: #f00'>");
    let options = json!({ "filename": "tour.webm", "size": { "width": 320, "height": 180 }, "cursor": true });
    assert_has!(page.call("browser_start_video", options), "Recording at 320x180");
    assert_has!(page.fail("browser_start_video", json!({})), "already");
    page.call("browser_video_chapter", json!({ "title": "The second tab", "duration": 40_000 }));
    let second = site::url(&site::page("<body style='background: #00f'>"));
    page.call("browser_tabs", json!({ "action": "new", "url": second }));
    assert_eq!(page.call("browser_tabs", json!({ "action": "list" })).matches("\n- ").count(), 2);
    assert_has!(page.call("browser_stop_video", json!({})), "tour.webm", "\"The second tab\"");

    let video = std::fs::read(page.server.troupe.path("tour.webm")).unwrap();
    assert!(video.windows(14).any(|bytes| bytes == b"The second tab"));
    let played = play(page, &video);
    assert_eq!((&played["width"], &played["height"]), (&json!(320), &json!(180)));
    assert!(played["duration"].as_f64().unwrap() > 40.0, "{played}");
    // It begins red, is dark for the card, and ends blue.
    let colours = played["colours"].as_array().unwrap();
    assert!(colours[0] == "100" && colours.contains(&json!("000")) && colours.last().unwrap() == "001", "{played}");
}

#[test]
fn a_video_ends_at_the_size_limit_and_still_plays() {
    let flags = ["--caps", "devtools", "--blob-max-size-mb", "0.05", "--viewport-size", "320x180"];
    let client = Troupe::new().flags(&flags).stdio().0;
    client.open(&"Rope by the metre. ".repeat(20));
    client.call("browser_start_video", json!({}));
    let chapter = json!({ "title": "More rope", "duration": 1 });
    let refusal = (0..200).map(|_| client.attempt("browser_video_chapter", chapter.clone())).find(|reply| reply.failed);
    assert_has!(refusal.expect("the video never filled up").text, "largest size");
    let saved = client.call("browser_stop_video", json!({}));
    assert_has!(saved, "reached its largest size");
    let video = client.resource(&blob_in(&saved));
    assert!((20_000..=52_429).contains(&video.len()), "{} bytes", video.len());
    assert_eq!(play(&client, &video)["width"], 320);
}

#[test]
fn a_video_goes_on_in_the_next_browser_and_survives_a_refused_filename() {
    let client = Troupe::new().flags(&["--caps", "devtools", "--viewport-size", "320x180"]).stdio().0;
    client.open("<body style='background: #f00'>");
    client.call("browser_start_video", json!({ "filename": "../outside.webm" }));
    client.call("browser_close", json!({}));
    client.open("<body style='background: #0f0'>");
    let saved = client.call("browser_stop_video", json!({}));
    assert_has!(saved, "outside the workspace");
    let played = play(&client, &client.resource(&blob_in(&saved)));
    let colours = played["colours"].as_array().unwrap();
    assert!(colours[0] == "100" && colours.last().unwrap() == "010", "{played}");
}
