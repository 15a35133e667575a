//! Ghostty, the terminal. It has Shadertoy's names, and the terminal's picture is `iChannel0`.
//!
//! Its y runs up with OpenGL and down with Metal, and here it runs up. There is no terminal, so the cursor is one that
//! has jumped across the picture at time 0.

use super::{Host, Provided, Survey};
use crate::Formula;

/// What it gives to a shader.
pub const HOST: Host = Host {
    name: "ghostty",
    title: "Ghostty",
    recognises,
    declares_uniforms: true,
    uniforms,
    defines: &[
        ("CURSORSTYLE_BLOCK", "0"),
        ("CURSORSTYLE_BLOCK_HOLLOW", "1"),
        ("CURSORSTYLE_BAR", "2"),
        ("CURSORSTYLE_UNDERLINE", "3"),
        ("CURSORSTYLE_LOCK", "4"),
    ],
    inputs: &["iChannel0"],
    ..Host::BARE
};

/// The width and height of a character's cell, in pixels.
const CELL: [f64; 2] = [10.0, 20.0];

fn uniforms() -> Vec<Provided> {
    // A cursor is its top left corner, and then its size.
    let cursor = |x: f64, y: f64| [Formula::WIDTH * x, Formula::HEIGHT * y, CELL[0].into(), CELL[1].into()];
    let white = [1.0; 3];
    let black = [0.0; 3];
    vec![
        Provided::new("iCurrentCursor", "vec4", cursor(0.7, 0.4)),
        Provided::new("iPreviousCursor", "vec4", cursor(0.3, 0.6)),
        Provided::new("iCurrentCursorColor", "vec4", [1.0; 4]),
        Provided::new("iPreviousCursorColor", "vec4", [1.0; 4]),
        Provided::new("iCurrentCursorStyle", "int", [0.0]),
        Provided::new("iPreviousCursorStyle", "int", [0.0]),
        Provided::new("iCursorVisible", "int", [1.0]),
        Provided::new("iTimeCursorChange", "float", [0.0]),
        Provided::new("iTimeFocus", "float", [0.0]),
        Provided::new("iFocus", "int", [1.0]),
        Provided::new("iPalette", "vec3[256]", (0..=255).flat_map(palette)),
        Provided::new("iBackgroundColor", "vec3", black),
        Provided::new("iForegroundColor", "vec3", white),
        Provided::new("iCursorColor", "vec3", white),
        Provided::new("iCursorText", "vec3", black),
        Provided::new("iSelectionForegroundColor", "vec3", black),
        Provided::new("iSelectionBackgroundColor", "vec3", white),
    ]
}

fn recognises(survey: &Survey) -> bool {
    survey.declares("mainImage")
        && (uniforms().iter().any(|uniform| survey.assumes(&uniform.name))
            || survey.asks_for("iCurrentCursor", "vec4"))
}

/// The usual 256 colours of a terminal: sixteen named ones, a cube of six levels, and a ramp of greys.
fn palette(index: u8) -> [f64; 3] {
    let bytes = match index {
        7 => [192; 3],
        8 => [128; 3],
        0..16 => [1, 2, 4].map(|bit| {
            if index & bit == 0 {
                0
            } else if index < 8 {
                128
            } else {
                255
            }
        }),
        16..232 => [36, 6, 1]
            .map(|stride| (index - 16) / stride % 6)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
        _ => [8 + 10 * (index - 232); 3],
    };
    bytes.map(|byte: u8| f64::from(byte) / 255.0)
}
