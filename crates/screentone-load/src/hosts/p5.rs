//! The filters of p5.js.

use screentone_glsl::{Reading, Varying};

use super::{Host, Provided};
use crate::Formula;

/// What it gives to a filter. Both its coordinates and its pictures run down from the top left.
pub const HOST: Host = Host {
    name: "p5",
    title: "p5.js",
    recognises: |survey| survey.asks_for("tex0", "sampler2D") && survey.declares("vTexCoord"),
    uniforms,
    varyings: &[("vTexCoord", Varying::PlaceFromTop)],
    inputs: &["tex0"],
    reading: Reading { is_top_down: true, ..Host::BARE.reading },
    ..Host::BARE
};

fn uniforms() -> Vec<Provided> {
    vec![
        Provided::new("texelSize", "vec2", [1.0 / Formula::WIDTH, 1.0 / Formula::HEIGHT]),
        Provided::new("canvasSize", "vec2", [Formula::WIDTH, Formula::HEIGHT]),
    ]
}
