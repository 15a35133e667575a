//! Bonzomatic, in which the demoscene codes live.

use screentone_glsl::Reading;
use screentone_ir::{Filter, Precision, Wrap};

use super::{Host, Provided, Survey};
use crate::glsl::{Generated, Input, PassSource, Wire};
use crate::{Error, Files, Formula, Sampling, SoundLayout};

const SAMPLING: Sampling = Sampling { filter: Filter::LINEAR, wrap: Wrap::Repeat };

/// What it gives to a shader. It loads a picture as its file has it, top row first, and as sRGB.
pub const HOST: Host = Host {
    name: "bonzomatic",
    title: "Bonzomatic",
    recognises: |survey| survey.has_function("main") && HOST.is_asked_by(survey),
    describe,
    uniforms,
    sampling: SAMPLING,
    reading: Reading { is_top_down: true, is_srgb: true, ..Host::BARE.reading },
    ..Host::BARE
};

fn uniforms() -> Vec<Provided> {
    vec![
        Provided::new("fGlobalTime", "float", [Formula::TIME]),
        Provided::new("fFrameTime", "float", [1.0 / Formula::RATE]),
        Provided::new("v2Resolution", "vec2", [Formula::WIDTH, Formula::HEIGHT]),
    ]
}

fn describe(mut pass: PassSource, survey: &Survey, _: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    pass.precision = Precision::Byte;
    let plain = Reading::default();
    // The last six come with the program, and its template declares them all.
    for (name, input, reading) in [
        ("texPreviousFrame", Input::Itself, Reading { is_opaque: true, ..plain }),
        ("texFFT", Input::Sound(SoundLayout::Fft), plain),
        ("texFFTSmoothed", Input::Sound(SoundLayout::Smoothed), plain),
        ("texFFTIntegrated", Input::Sound(SoundLayout::Integrated), plain),
        ("texChecker", Input::Generated(Generated::Chequers), HOST.reading),
        ("texNoise", Input::Generated(Generated::Clouds), HOST.reading),
        ("texTex1", Input::Generated(Generated::Clouds), HOST.reading),
        ("texTex2", Input::Generated(Generated::Clouds), HOST.reading),
        ("texTex3", Input::Generated(Generated::Clouds), HOST.reading),
        ("texTex4", Input::Generated(Generated::Clouds), HOST.reading),
    ] {
        if survey.asks_for(name, "sampler2D") || survey.asks_for(name, "sampler1D") {
            pass.wires.push(Wire { reading: Some(reading), ..Wire::of_host(name, input, SAMPLING) });
        }
    }
    Ok(vec![pass])
}
