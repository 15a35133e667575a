//! Shadertoy: its uniforms, its JSON exports, and its own media.

mod cube;
mod export;
#[cfg(feature = "text")]
mod font;
mod import;
mod list;
pub(crate) mod media;
pub(crate) mod sound;
pub(crate) mod stand_in;
mod stock;
mod tabs;

use super::{Host, Provided, Survey};
use crate::glsl::PassSource;
use crate::{Error, Files, Formula, SAMPLE_RATE, Sampling, Signal};
pub use {export::Export, list::read_exports, media::is_on_the_site, stock::Stock};
pub(crate) use {list::is_export, tabs::load};

/// The samplers that the site declares.
pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// What the site gives to a shader.
pub const HOST: Host = Host {
    name: "shadertoy",
    title: "Shadertoy",
    recognises: |_| true,
    describe,
    inputs: &screentone_glsl::WIRABLE,
    sampling: Sampling::MIPMAP_REPEATING,
    clears: false,
    declares_uniforms: true,
    uniforms,
    samplers: &CHANNELS,
    defines: &[("HW_PERFORMANCE", "1")],
    ..Host::BARE
};

fn describe(mut pass: PassSource, survey: &Survey, _: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    if survey.declares("mainCubemap") && !survey.declares("mainImage") && !survey.has_function("main") {
        cube::draw_faces(&mut pass);
    }
    // A shader may ask how far a clip has played without reading its picture.
    if survey.assumes("iChannelTime") && !CHANNELS.iter().any(|channel| survey.mentions(channel)) {
        CHANNELS.iter().for_each(|channel| pass.declare(channel, "sampler2D"));
    }
    if !survey.has_function("mainSound") {
        return Ok(vec![pass]);
    }
    let sound = PassSource { is_sound: true, ..pass.variant("Sound") };
    if !survey.mentions("mainImage") && !survey.has_function("main") {
        pass.after += sound::BLANK_PICTURE;
    }
    Ok(vec![sound, pass])
}

fn uniforms() -> Vec<Provided> {
    vec![
        Provided::new("iResolution", "vec3", [Formula::WIDTH, Formula::HEIGHT, 1.0.into()]),
        Provided::new("iTime", "float", [Formula::TIME]),
        Provided::new("iGlobalTime", "float", [Formula::TIME]),
        Provided::new("iTimeDelta", "float", [1.0 / Formula::RATE]),
        Provided::new("iFrameRate", "float", [Formula::RATE]),
        Provided::new("iSampleRate", "float", [f64::from(SAMPLE_RATE)]),
        Provided::new("iFrame", "int", [Formula::step()]),
        Provided::new("iMouse", "vec4", Signal::Mouse.parts::<4>()),
        Provided::new("iDate", "vec4", Signal::Date.parts::<4>()),
        Provided::new("iChannelResolution", "vec3[4]", CHANNELS.into_iter().flat_map(Formula::image_size)),
        Provided::new("iChannelTime", "float[4]", CHANNELS.map(Formula::position)),
    ]
}
