//! The Interactive Shader Format of VJ software, in versions 1 and 2.
//!
//! A file starts with JSON in a comment, which lists its inputs and its passes. Every pass runs the one shader.

mod header;
mod inputs;
mod passes;

use screentone_glsl::names::CLIP;
use screentone_glsl::{File, Varying};

use super::{Host, Provided, Survey};
use crate::glsl::{PassSource, host_text};
use crate::{Atlas, Error, Files, Formula, Purpose, Signal, text};
use header::Header;

/// What it gives to a shader.
pub const HOST: Host = Host {
    name: "isf",
    title: "ISF",
    recognises,
    describe,
    declares_uniforms: true,
    uniforms,
    derived_uniform,
    varyings: &[("isf_FragNormCoord", Varying::Place), ("vv_FragNormCoord", Varying::Place)],
    inputs: &["inputImage", "startImage", "endImage"],
    ..Host::BARE
};

/// The words that it gives a meaning to, other than its uniforms.
pub const WORDS: [&str; 7] = [
    "isf_FragNormCoord",
    "vv_FragNormCoord",
    "IMG_PIXEL",
    "IMG_NORM_PIXEL",
    "IMG_THIS_PIXEL",
    "IMG_THIS_NORM_PIXEL",
    "IMG_SIZE",
];

/// The macros and functions of both stages, by the name that a shader may have for its own.
const GIVEN: [(&str, &str); 7] = [
    ("vv_FragNormCoord", "#define vv_FragNormCoord isf_FragNormCoord\n"),
    ("IMG_SIZE", "#define IMG_SIZE(image) vec2(textureSize(image, 0))\n"),
    ("IMG_NORM_PIXEL", "#define IMG_NORM_PIXEL texture2D\n"),
    ("IMG_THIS_PIXEL", "#define IMG_THIS_PIXEL(image) texture2D(image, isf_FragNormCoord)\n"),
    ("IMG_THIS_NORM_PIXEL", "#define IMG_THIS_NORM_PIXEL(image) texture2D(image, isf_FragNormCoord)\n"),
    (
        "IMG_PIXEL",
        "vec4 IMG_PIXEL(sampler2D image, vec2 at) { return texture2D(image, at / vec2(textureSize(image, 0))); }
         vec4 IMG_PIXEL(sampler2D image, vec2 at, float bias) { return IMG_PIXEL(image, at); }\n",
    ),
    ("isf_FragNormCoord", "varying vec2 isf_FragNormCoord;\n"),
];

fn uniforms() -> Vec<Provided> {
    let [year, month, day, seconds] = Signal::Date.parts();
    vec![
        Provided::new("RENDERSIZE", "vec2", [Formula::WIDTH, Formula::HEIGHT]),
        Provided::new("TIME", "float", [Formula::TIME]),
        Provided::new("TIMEDELTA", "float", [1.0 / Formula::RATE]),
        Provided::new("DATE", "vec4", [year, month + 1.0, day, seconds]),
        Provided::new("FRAMEINDEX", "int", [Formula::step()]),
        Provided::new("PASSINDEX", "int", [0.0]),
    ]
}

/// The endings of the uniforms that describe an image, and their types. They are not in the specification.
const IMAGE_FACTS: [(&str, &str); 3] = [("_imgRect", "vec4"), ("_imgSize", "vec2"), ("_flip", "bool")];

fn derived_uniform(name: &str, is_sampler: &dyn Fn(&str) -> bool, _: &[Atlas]) -> Option<Provided> {
    let (ending, type_name) = IMAGE_FACTS.into_iter().find(|(ending, _)| name.ends_with(ending))?;
    let image = name.strip_prefix('_')?.strip_suffix(ending).filter(|image| is_sampler(image))?;
    let [width, height, _] = Formula::image_size(image);
    // The rectangle is in the units of a lookup in the image.
    Some(match type_name {
        "vec4" => Provided::new(name, type_name, [0.0, 0.0, 1.0, 1.0]),
        "vec2" => Provided::new(name, type_name, [width, height]),
        _ => Provided::new(name, type_name, [0.0]),
    })
}

/// Other tools put JSON in a first comment too, and a port to another host may keep the header as a record.
fn recognises(survey: &Survey) -> bool {
    let uses_isf = WORDS.iter().chain(&["RENDERSIZE"]).any(|word| survey.assumes(word));
    let Some(header) = header::text(survey) else { return uses_isf && survey.has_function("main") };
    let has_keys =
        ["ISFVSN", "INPUTS", "CATEGORIES", "PERSISTENT_BUFFERS"].iter().any(|key| header.text.contains(key));
    let has_no_other = survey.uniforms.is_empty() || uses_isf;
    let is_port = survey.declares("mainImage") && !survey.has_function("main");
    uses_isf || (!is_port && (has_keys || (has_no_other && text::ending(survey.name) == "fs")))
}

fn describe(mut pass: PassSource, survey: &Survey, files: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    let vertex = vertex_shader(&pass.code, files)?;
    let vertex_survey = vertex.as_ref().map(Survey::new);
    pass.before += &given(survey);
    if let Some((vertex, survey)) = vertex.as_ref().zip(vertex_survey.as_ref()) {
        pass.vertex = vec![host_text(&vertex_prelude(survey)), vertex.clone()];
    }
    pass.wants_vertex = vertex.is_none();
    let code = pass.code.clone();
    let is_mentioned = |word: &str| {
        survey.mentions(word) || vertex_survey.as_ref().is_some_and(|vertex| vertex.mentions(word))
    };
    let described = Header::read(survey).and_then(|header| {
        pass.warnings = header.misspellings();
        inputs::add(&header, &mut pass)?;
        inputs::add_imported(&header, &mut pass)?;
        let targets = passes::read(&header, &mut pass)?;
        let images: Vec<String> = pass.declared.iter().map(|declared| declared.name.clone()).collect();
        for (image, (ending, type_name)) in
            images.iter().flat_map(|image| IMAGE_FACTS.map(|fact| (image, fact)))
        {
            let name = format!("_{image}{ending}");
            if is_mentioned(&name) {
                pass.declare(&name, type_name);
            }
        }
        Ok(passes::make(pass, &targets))
    });
    described.map_err(|error| crate::glsl::to_error([error], &[code]))
}

/// What a stage is given before its own text. An include may use any of it, so only what would clash is left out.
fn given(survey: &Survey) -> String {
    let has_includes = survey.lines("include").next().is_some();
    let is_wanted = |name: &str| match name {
        "isf_FragNormCoord" => !survey.declares(name) && !survey.declares("vv_FragNormCoord"),
        "vv_FragNormCoord" => {
            !survey.lines("define").any(|line| line.first().is_some_and(|own| own.text == name))
        }
        _ => !survey.declares(name) && (survey.mentions(name) || has_includes),
    };
    GIVEN.iter().filter(|(name, _)| is_wanted(name)).map(|(_, code)| *code).collect()
}

/// Finds the vertex shader, which has the file's name and another ending.
fn vertex_shader(code: &File, files: &mut dyn Files) -> Result<Option<File>, Error> {
    let file_name = code.name.rsplit(['/', std::path::MAIN_SEPARATOR]).next().unwrap_or_default();
    let Some((stem, _)) = file_name.rsplit_once('.') else { return Ok(None) };
    let find = |ending| files.find(&format!("{stem}.{ending}"), &code.name, Purpose::Source).ok();
    let Some(name) = ["vs", "VS", "vert"].into_iter().find_map(find) else { return Ok(None) };
    Ok(Some(File { text: files.text(&name)?, name }))
}

fn vertex_prelude(survey: &Survey) -> String {
    let given = given(survey);
    // The last is a macro, because the shader's own text may be what declares the varying that it sets.
    format!(
        "{given}attribute vec2 screentone_corner;
        vec4 {CLIP};
        #define gl_Position {CLIP}
        #define gl_MultiTexCoord0 vec4(screentone_corner, 0.0, 1.0)
        #define VERTEXDATA vec4(screentone_corner * RENDERSIZE, 0.0, 1.0)
        #define ftransform() vec4(2.0 * screentone_corner - 1.0, 0.0, 1.0)
        #define vv_vertShaderInit() isf_vertShaderInit()
        #define isf_vertShaderInit() (gl_Position = ftransform(), isf_FragNormCoord = screentone_corner)\n"
    )
}
