//! ComfyUI's GLSL node. Its `u_float0`, `u_int0`, `u_bool0` and so on are plain controls.

use screentone_glsl::{self as compiler, Place};
use screentone_ir::Code;

use super::{Host, Provided, Survey};
use crate::glsl::{Generated, Input, MAX_DRAWS, PassSource, Wire};
use crate::{Error, Files};

const IMAGES: [&str; 5] = ["u_image0", "u_image1", "u_image2", "u_image3", "u_image4"];
const CURVES: [&str; 4] = ["u_curve0", "u_curve1", "u_curve2", "u_curve3"];

/// What it gives to a shader.
pub const HOST: Host = Host {
    name: "comfyui",
    title: "ComfyUI",
    recognises: |survey| {
        survey.has_function("main") && IMAGES.iter().any(|name| survey.asks_for(name, "sampler2D"))
    },
    describe,
    inputs: &IMAGES,
    ..Host::BARE
};

/// With `#pragma passes N` the shader runs N times, and `u_image0` is then what the time before drew.
fn describe(mut pass: PassSource, survey: &Survey, _: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    for curve in CURVES.iter().filter(|name| survey.asks_for(name, "sampler2D")) {
        pass.wires.push(Wire::of_host(curve, Input::Generated(Generated::Ramp), HOST.sampling));
    }
    let count = pass_count(survey).map_err(|error| pass.error(error))?;
    let mut passes: Vec<PassSource> = (0..count - 1).map(|index| pass.variant(&index.to_string())).collect();
    passes.push(pass);
    let mut last = None;
    for (index, pass) in (0..).zip(&mut passes) {
        pass.provided.push(Provided::new("u_pass", "int", [f64::from(index)]));
        if let Some(last) = last.replace(pass.name.clone()) {
            pass.wires.push(Wire::of_host(IMAGES[0], Input::Buffer(last), HOST.sampling));
        }
    }
    Ok(passes)
}

fn pass_count(survey: &Survey) -> Result<usize, compiler::Diagnostic> {
    let is_count = |line: &&[compiler::lexer::Piece]| line.first().is_some_and(|word| word.text == "passes");
    let Some(line) = survey.lines("pragma").find(is_count) else { return Ok(1) };
    let last = line.get(1).unwrap_or(&line[0]);
    match last.text.parse::<usize>() {
        Ok(count @ ..=MAX_DRAWS) => Ok(count.max(1)),
        parsed => {
            let code = if parsed.is_ok() { Code::Budget } else { Code::Syntax };
            let message = format!("`#pragma passes` takes a whole number from 1 to {MAX_DRAWS}");
            Err(compiler::Diagnostic::error(code, Place::bytes(0, last.bytes()), message))
        }
    }
}
