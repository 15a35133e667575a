//! glslViewer and glslCanvas, in which The Book of Shaders is written.
//!
//! Their buffers are drawn by the same file, compiled with a macro such as `BUFFER_0`.

use std::collections::BTreeSet;

use screentone_glsl::{self as compiler, Place, Varying};
use screentone_ir::{Code, Texture};

use super::survey::Uniform;
use super::{Host, Provided, Survey};
use crate::glsl::{Input, MAX_PASSES, PassSource, Wire};
use crate::{Atlas, Error, Files, Formula, Pass, Sampling, Signal, text};

/// Their uniforms, which every shader may declare.
pub const NAMES: Host = Host { uniforms, derived_uniform, ..Host::BARE };

/// What they do for a shader of their own. The two wrap a picture differently, so neither's way is taken.
pub const HOST: Host = Host {
    name: "glslviewer",
    title: "glslViewer",
    recognises: |survey| {
        survey.has_function("main")
            && survey.uniforms.iter().any(|uniform| uniform.name.text.starts_with("u_") && !uniform.is_own)
    },
    describe,
    defines: &[("GLSLVIEWER", "352"), ("MODEL_VERTEX_TEXCOORD", "v_texcoord")],
    varyings: &[
        ("v_texcoord", Varying::Place),
        ("v_position", Varying::Clip),
        ("v_color", Varying::Constant([1.0; 4])),
        ("v_normal", Varying::Constant([0.0, 0.0, 1.0, 0.0])),
    ],
    inputs: &["u_tex0", "u_tex1", "u_tex2", "u_tex3", "u_tex4", "u_tex5", "u_tex6", "u_tex7"],
    sampling: Sampling::MIPMAP_REPEATING,
    ..Host::BARE
};

/// The start of the macro and of the sampler for each kind of buffer, in the order that the kinds are drawn.
const BUFFERS: [(&str, &str); 2] = [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")];
const IMAGE_ENDINGS: [&str; 11] =
    ["png", "jpg", "jpeg", "webp", "gif", "tif", "tiff", "tga", "bmp", "hdr", "exr"];

fn uniforms() -> Vec<Provided> {
    vec![
        Provided::new("u_resolution", "vec2", [Formula::WIDTH, Formula::HEIGHT, 1.0.into()]),
        Provided::new("u_mouse", "vec2", Signal::Mouse.parts::<4>()).hovering(),
        Provided::new("u_time", "float", [Formula::TIME]),
        Provided::new("u_delta", "float", [1.0 / Formula::RATE]),
        Provided::new("u_frame", "int", [Formula::step()]),
        Provided::new("u_date", "vec4", Signal::Date.parts::<4>()),
        Provided::new("u_pixelDensity", "float", [1.0]),
        Provided::new("u_play", "int", [1.0]),
        Provided::new("u_view2d", "mat3", [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
    ]
}

/// `u_logoResolution` is the size of `u_logo`, and so on for any sampler.
fn derived_uniform(name: &str, is_sampler: &dyn Fn(&str) -> bool, _: &[Atlas]) -> Option<Provided> {
    let sampler = name.strip_suffix("Resolution")?;
    let is_numbered = sampler.strip_prefix("u_tex").is_some_and(|number| number.parse::<u32>().is_ok());
    let [width, height, _] = Formula::image_size(sampler);
    if is_numbered || is_sampler(sampler) { Some(Provided::new(name, "vec2", [width, height])) } else { None }
}

/// The macros that a source's conditions test.
fn tested<'s>(survey: &'s Survey) -> impl Iterator<Item = &'s str> {
    let conditions = ["if", "ifdef", "ifndef", "elif"].into_iter().flat_map(|word| survey.lines(word));
    conditions.flatten().map(|piece| piece.text).filter(|name| !survey.declares(name))
}

/// The macro and the sampler of each buffer, in the order that they are drawn.
fn buffers(survey: &Survey) -> Vec<(String, String)> {
    let mut buffers = Vec::new();
    for (tested_start, sampler_start) in BUFFERS {
        let numbers: BTreeSet<u32> =
            tested(survey).filter_map(|name| name.strip_prefix(tested_start)?.parse().ok()).collect();
        buffers.extend(
            numbers
                .iter()
                .map(|number| (format!("{tested_start}{number}"), format!("{sampler_start}{number}"))),
        );
    }
    buffers.retain(|(_, sampler)| survey.mentions(sampler));
    buffers
}

pub fn has_buffers(survey: &Survey) -> bool {
    !buffers(survey).is_empty()
}

fn describe(mut pass: PassSource, survey: &Survey, _: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    let buffers = buffers(survey);
    if buffers.len() >= MAX_PASSES {
        let message = format!("a shader may have {MAX_PASSES} passes");
        return Err(pass.error(compiler::Diagnostic::error(Code::Budget, Place::START, message)));
    }
    let name_of = |sampler: &str| format!("{}#{sampler}", pass.name);
    let reading =
        |sampler: &str| Wire::of_host(sampler, Input::Buffer(name_of(sampler)), Sampling::LINEAR_CLAMPED);
    let mut wires: Vec<Wire> = buffers.iter().map(|(_, sampler)| reading(sampler)).collect();
    let scene = reading("u_scene");
    let is_picture = |image: &&Uniform| buffers.iter().all(|(_, sampler)| sampler != image.name.text);
    wires.extend(survey.images().filter(is_picture).filter_map(commented_picture));
    pass.wires.append(&mut wires);

    let mut passes = Vec::new();
    for (tested, sampler) in &buffers {
        let declared = survey.images().find(|image| image.name.text == sampler);
        let size = declared.map_or(Ok(Pass::FULL_SIZE), commented_size).map_err(|error| pass.error(error))?;
        let defines = [pass.defines.clone(), vec![(tested.clone(), "1".into())]].concat();
        passes.push(PassSource { size, defines, ..pass.variant(sampler) });
    }
    // What the file draws with no macro is then only the scene, which a last pass filters.
    if tested(survey).any(|name| name == "POSTPROCESSING") && survey.asks_for("u_scene", "sampler2D") {
        passes.push(pass.variant("u_scene"));
        pass.defines.push(("POSTPROCESSING".into(), "1".into()));
        pass.wires.push(scene);
    }
    pass.earlier = passes.iter().map(|earlier| Input::Buffer(earlier.name.clone())).collect();
    passes.push(pass);
    Ok(passes)
}

/// The words of the line comment after a sampler.
fn remark<'t>(sampler: &Uniform<'t>) -> Option<&'t str> {
    sampler
        .comments
        .iter()
        .find_map(|comment| Some(comment.text.strip_prefix("//")?.trim_start_matches('/').trim()))
}

/// glslCanvas loads the picture that a comment names, as in `uniform sampler2D u_tex0; // moon.jpg`.
fn commented_picture(sampler: &Uniform) -> Option<Wire> {
    let path = remark(sampler).filter(|path| IMAGE_ENDINGS.contains(&text::ending(path).as_str()))?;
    let wire = Wire::of_host(sampler.name.text, Input::Media(path.to_owned()), Sampling::LINEAR_CLAMPED);
    Some(Wire { place: sampler.place(), may_be_missing: true, ..wire })
}

/// A comment gives a buffer its size, as in `// 512x256`, or its share of the picture's, as in `// 0.5`.
fn commented_size(sampler: &Uniform) -> Result<[Formula; 2], compiler::Diagnostic> {
    let word = remark(sampler).and_then(|remark| remark.split_whitespace().next()).unwrap_or_default();
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite() && *number > 0.0);
    if let Some(share) = number(word) {
        return Ok(Pass::FULL_SIZE.map(|side| side * share));
    }
    let sides =
        word.split_once(['x', 'X', '×']).and_then(|(width, height)| number(width).zip(number(height)));
    let Some((width, height)) = sides else { return Ok(Pass::FULL_SIZE) };
    if width.max(height) > Texture::MAX_SIDE.into() {
        let message =
            format!("a buffer may have {} texels a side, and this one is {word}", Texture::MAX_SIDE);
        return Err(compiler::Diagnostic::error(Code::Budget, sampler.place(), message));
    }
    Ok([width.into(), height.into()])
}
