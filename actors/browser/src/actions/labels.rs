//! Draws a frame around each marked control of a picture, and its ref beside it.

use std::io::Cursor;

use image::{ImageResult, Rgb, RgbImage};

use super::annotate::Mark;
use super::picture::LONGEST_INLINE_SIDE;

/// Neighbours get different colours, so that it is clear which label belongs to which frame.
const COLOURS: [Rgb<u8>; 5] =
    [Rgb([200, 0, 60]), Rgb([0, 90, 200]), Rgb([0, 120, 60]), Rgb([130, 30, 180]), Rgb([170, 80, 0])];
const WHITE: Rgb<u8> = Rgb([255, 255, 255]);

const GLYPH_WIDTH: i32 = 5;
const GLYPH_HEIGHT: i32 = 7;
/// The characters that a ref can have. Each row of dots is a number, whose highest bit is on the left.
const GLYPHS: [(char, [u8; GLYPH_HEIGHT as usize]); 11] = [
    ('e', [0b00000, 0b00000, 0b01110, 0b10001, 0b11111, 0b10000, 0b01110]),
    ('0', [0b01110, 0b10001, 0b10001, 0b10001, 0b10001, 0b10001, 0b01110]),
    ('1', [0b00100, 0b01100, 0b00100, 0b00100, 0b00100, 0b00100, 0b01110]),
    ('2', [0b01110, 0b10001, 0b00001, 0b00010, 0b00100, 0b01000, 0b11111]),
    ('3', [0b11110, 0b00001, 0b00001, 0b01110, 0b00001, 0b00001, 0b11110]),
    ('4', [0b00010, 0b00110, 0b01010, 0b10010, 0b11111, 0b00010, 0b00010]),
    ('5', [0b11111, 0b10000, 0b11110, 0b00001, 0b00001, 0b10001, 0b01110]),
    ('6', [0b00110, 0b01000, 0b10000, 0b11110, 0b10001, 0b10001, 0b01110]),
    ('7', [0b11111, 0b00001, 0b00010, 0b00100, 0b01000, 0b01000, 0b01000]),
    ('8', [0b01110, 0b10001, 0b10001, 0b01110, 0b10001, 0b10001, 0b01110]),
    ('9', [0b01110, 0b10001, 0b10001, 0b01111, 0b00001, 0b00010, 0b01100]),
];
/// The side of a dot, in pixels of the picture as the client gets it.
const DOT: f64 = 2.0;
/// Labels on a picture that will be shrunk are drawn larger, but no more than this many times.
const MOST_ENLARGEMENT: f64 = 2.0;

/// A rectangle of whole pixels, which may reach beyond the picture.
#[derive(Clone, Copy)]
struct Patch {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

impl Patch {
    fn overlap(self, other: Self) -> i64 {
        let across = (self.x + self.width).min(other.x + other.width) - self.x.max(other.x);
        let down = (self.y + self.height).min(other.y + other.height) - self.y.max(other.y);
        i64::from(across.max(0)) * i64::from(down.max(0))
    }
}

/// Returns the picture with the marks on it, as a PNG. `css_width` is the width of what it shows.
pub(super) fn draw(picture: &[u8], marks: &[Mark], css_width: f64) -> ImageResult<Vec<u8>> {
    let mut image = image::load_from_memory(picture)?.into_rgb8();
    let scale = f64::from(image.width()) / css_width;
    let shrinking = f64::from(image.width().max(image.height())) / scale / f64::from(LONGEST_INLINE_SIDE);
    let dot = (DOT * scale * shrinking.clamp(1.0, MOST_ENLARGEMENT)).round().max(1.0) as i32;

    let pixels = |length: f64| (length * scale).round().clamp(-1e6, 1e6) as i32;
    let mut frames = Vec::new();
    for Mark { area, .. } in marks {
        // The frame goes around the control, and leaves its words clear.
        let (width, height) = (pixels(area.width) + 2 * dot, pixels(area.height) + 2 * dot);
        frames.push(Patch { x: pixels(area.x) - dot, y: pixels(area.y) - dot, width, height });
    }
    let texts: Vec<String> = marks.iter().map(|mark| format!("e{}", mark.element.number)).collect();
    let mut labels = Vec::new();
    for (text, frame) in texts.iter().zip(&frames) {
        let width = (text.len() as i32 * (GLYPH_WIDTH + 1) + 1) * dot;
        let label = Patch { width, height: (GLYPH_HEIGHT + 2) * dot, ..*frame };
        labels.push(best_place(&image, label, *frame, &frames, &labels));
    }

    for (frame, colour) in frames.iter().zip(COLOURS.iter().cycle()) {
        draw_frame(&mut image, *frame, dot, *colour);
    }
    for ((text, label), colour) in texts.iter().zip(labels).zip(COLOURS.iter().cycle()) {
        fill(&mut image, label, *colour);
        draw_text(&mut image, text, label, dot);
    }

    let mut bytes = Vec::new();
    image.write_to(&mut Cursor::new(&mut bytes), image::ImageFormat::Png)?;
    Ok(bytes)
}

/// Puts a label against its control, where it hides the least of the page and its controls, and no other label.
fn best_place(image: &RgbImage, label: Patch, control: Patch, controls: &[Patch], labels: &[Patch]) -> Patch {
    const LABEL_WEIGHT: i64 = 20;
    const DETAIL_WEIGHT: i64 = 8;
    let (right, bottom) = (control.x + control.width, control.y + control.height);
    let corners = [
        (control.x, control.y - label.height),
        (control.x - label.width, control.y),
        (right, control.y),
        (control.x, bottom),
        (right - label.width, control.y - label.height),
        (right - label.width, control.y),
    ];
    let within_image = |(x, y): (i32, i32)| Patch {
        x: x.min(image.width() as i32 - label.width).max(0),
        y: y.min(image.height() as i32 - label.height).max(0),
        ..label
    };
    let cost = |place: &Patch| {
        let hidden = |others: &[Patch]| others.iter().map(|other| place.overlap(*other)).sum::<i64>();
        // On another control, a label would seem to be that one's, so its own counts for half.
        let of_controls = 2 * hidden(controls) - place.overlap(control);
        LABEL_WEIGHT * hidden(labels) + of_controls + DETAIL_WEIGHT * detail_under(image, *place)
    };
    corners.into_iter().map(within_image).min_by_key(cost).unwrap_or(label)
}

/// Counts the pixels that differ sharply from their left neighbour, as those of text do.
fn detail_under(image: &RgbImage, patch: Patch) -> i64 {
    const SHARP_DIFFERENCE: u8 = 48;
    let green = |x: i32, y: i32| image.get_pixel_checked(x as u32, y as u32).map(|pixel| pixel[1]);
    let mut count = 0;
    for y in patch.y..patch.y + patch.height {
        for x in patch.x + 1..patch.x + patch.width {
            let pair = green(x - 1, y).zip(green(x, y));
            count += i64::from(pair.is_some_and(|(left, own)| left.abs_diff(own) > SHARP_DIFFERENCE));
        }
    }
    count
}

fn draw_frame(image: &mut RgbImage, control: Patch, thickness: i32, colour: Rgb<u8>) {
    let top = Patch { height: thickness, ..control };
    let left = Patch { width: thickness, ..control };
    let bottom = Patch { y: control.y + control.height - thickness, ..top };
    let right = Patch { x: control.x + control.width - thickness, ..left };
    for side in [top, left, bottom, right] {
        fill(image, side, colour);
    }
}

fn draw_text(image: &mut RgbImage, text: &str, label: Patch, dot: i32) {
    let glyphs = text.chars().filter_map(|character| GLYPHS.iter().find(|(known, _)| *known == character));
    for (index, (_, rows)) in (0..).zip(glyphs) {
        let left = label.x + (1 + index * (GLYPH_WIDTH + 1)) * dot;
        for (row, dots) in (0..).zip(rows) {
            for column in (0..GLYPH_WIDTH).filter(|column| (dots >> (GLYPH_WIDTH - 1 - column)) & 1 == 1) {
                fill(
                    image,
                    Patch { x: left + column * dot, y: label.y + (1 + row) * dot, width: dot, height: dot },
                    WHITE,
                );
            }
        }
    }
}

fn fill(image: &mut RgbImage, patch: Patch, colour: Rgb<u8>) {
    for y in patch.y.max(0)..(patch.y + patch.height).min(image.height() as i32) {
        for x in patch.x.max(0)..(patch.x + patch.width).min(image.width() as i32) {
            image.put_pixel(x as u32, y as u32, colour);
        }
    }
}
