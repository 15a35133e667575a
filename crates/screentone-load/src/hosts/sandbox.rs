//! GLSL Sandbox.

use screentone_glsl::Varying;
use screentone_ir::Precision;

use super::{Host, Provided, Survey, glslviewer, twigl};
use crate::glsl::{Input, PassSource, Wire};
use crate::{Error, Files, Formula, Sampling};

const BACKBUFFER: &str = "backbuffer";

/// What it gives to a shader. It has no pictures, so those are sampled as in plain GLSL.
pub const HOST: Host = Host {
    name: "sandbox",
    title: "GLSL Sandbox",
    recognises,
    describe,
    uniforms,
    varyings: &[("surfacePosition", Varying::Centred)],
    sampling: Sampling::MIPMAP_REPEATING,
    mouse: [0.5; 2],
    ..Host::BARE
};

fn uniforms() -> Vec<Provided> {
    vec![
        Provided::new("time", "float", [Formula::TIME]),
        Provided::new("resolution", "vec2", [Formula::WIDTH, Formula::HEIGHT]),
        Provided::new("mouse", "vec2", Formula::pointer()).hovering(),
        Provided::new("surfaceSize", "vec2", [Formula::WIDTH / Formula::HEIGHT, 1.0.into()]),
    ]
}

/// twigl's classic mode has the same names, so a source is its only if it has more of them.
fn recognises(survey: &Survey) -> bool {
    let has_surface = survey.declares("surfacePosition") || survey.asks_for("surfaceSize", "vec2");
    let has_names = HOST.is_asked_by(survey) || survey.asks_for(BACKBUFFER, "sampler2D");
    let is_another = twigl::goes_past_sandbox(survey) || glslviewer::has_buffers(survey);
    survey.has_function("main") && (has_surface || (has_names && !is_another))
}

fn describe(mut pass: PassSource, survey: &Survey, _: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    pass.precision = Precision::Byte;
    if survey.asks_for(BACKBUFFER, "sampler2D") {
        pass.wires.push(Wire::of_host(BACKBUFFER, Input::Itself, Sampling::NEAREST_CLAMPED));
    }
    Ok(vec![pass])
}
