//! GLSL, compiled in this process. The command line's tests cover the worker.

mod any_text;
mod channels;
mod defined;
mod desktop;
mod dialects;
mod directives;
mod errors;
mod floats;
mod formats;
mod hosts;
mod includes;
mod isf;
mod language;
mod passes;
mod provided;
mod shadertoy;
mod texts;
mod textures;
mod timeline;
mod transitions;

use std::fs;

use screentone::{Diagnostic, Error, Image, Inputs, Loader, Renderer, Shader};
use tempfile::TempDir;

use crate::support::{BACKENDS, sized};

fn try_compile(source: &str) -> Result<Shader, Error> {
    Loader::new().trust_glsl().compile("test.glsl", source)
}

#[track_caller]
fn compile(source: &str) -> Shader {
    try_compile(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

#[track_caller]
fn refusal(source: &str) -> Diagnostic {
    try_compile(source).expect_err(source).diagnostics()[0].clone()
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Compiles `source` as the file `main.glsl` of a folder.
fn try_in(folder: &TempDir, source: &str) -> Result<Shader, Error> {
    fs::write(folder.path().join("main.glsl"), source).unwrap();
    Loader::new().trust_glsl().open(folder.path().join("main.glsl"))
}

#[track_caller]
fn compile_in(folder: &TempDir, source: &str) -> Shader {
    try_in(folder, source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn warnings(shader: &Shader) -> Vec<&str> {
    shader.warnings().iter().map(Diagnostic::message).collect()
}

/// A shader whose `mainImage(out vec4 o, in vec2 p)` has this body, which starts on the line after `before`.
fn with_body(before: &str, body: &str) -> String {
    format!("{before}\nvoid mainImage(out vec4 o, in vec2 p) {{ {body} }}\n")
}

/// The picture, with its alpha, which every back end must agree on.
#[track_caller]
fn agreed(shader: &Shader, inputs: &Inputs) -> Image {
    let draw = |&backend| {
        Renderer::builder(shader).backend(backend).alpha(true).build().unwrap().render(inputs).unwrap()
    };
    let mut images: Vec<Image> = BACKENDS.iter().map(draw).collect();
    assert!(images.iter().all(|image| *image == images[0]), "the back ends differ on\n{}", shader.source());
    images.swap_remove(0)
}

#[track_caller]
fn top_left(shader: &Shader, inputs: &Inputs) -> [u8; 4] {
    *agreed(shader, inputs).rgba().first_chunk().unwrap()
}

/// The red, green and blue of a picture of one pixel.
#[track_caller]
fn colour(source: &str) -> [u8; 3] {
    let shader = compile(source);
    *agreed(&shader, &sized(&shader, 1, 1)).rgba().first_chunk().unwrap()
}

/// A shader that tests `claims`, one in each column, after running `statements`.
///
/// `z` and `n` are a float and an int that are 0, though no optimiser can know it, so that the back end's
/// own code does the work. `near` compares floats.
fn claiming(globals: &str, statements: &str, claims: &[&str]) -> String {
    let tests = claims
        .iter()
        .enumerate()
        .map(|(column, claim)| format!("if (int(p.x) == {column} && ({claim})) o = vec4(1);\n"));
    let globals = format!(
        "// @slider nought 0 1 0\nuniform float nought; float z; int n;\n#define near(a, b) (distance(a, b) < 1e-5)\n{globals}"
    );
    with_body(
        &globals,
        &format!("z = nought * p.x * p.y; n = int(z);\n{statements}\n{}", tests.collect::<String>()),
    )
}

#[track_caller]
fn assert_claims(shader: &Shader, mut inputs: Inputs, claims: &[&str]) {
    let image = agreed(shader, inputs.set_size(claims.len() as u32, 2).unwrap());
    for (pixel, claim) in image.rgba().chunks(4).zip(claims.iter().cycle()) {
        assert_eq!(pixel, [255; 4], "{claim}");
    }
}

#[track_caller]
fn holds(globals: &str, statements: &str, claims: &[&str]) {
    let shader = compile(&claiming(globals, statements, claims));
    assert_claims(&shader, shader.inputs(), claims);
}

#[test]
#[should_panic(expected = "n == 1")]
fn a_false_claim_fails() {
    holds("", "", &["n == 0", "n == 1"]);
}

#[test]
fn presets_draw_something_that_is_the_same_on_every_back_end() {
    let glsl: Vec<_> = screentone::presets().filter(|preset| preset.file_name().ends_with(".glsl")).collect();
    assert_eq!(glsl.len(), 23);
    for preset in glsl {
        let shader = Shader::preset(preset.name()).unwrap();
        let [first, later] =
            [0.0, 1.3].map(|time| agreed(&shader, sized(&shader, 161, 91).set_time(time).unwrap()));
        let reds = || first.rgba().iter().step_by(4);
        assert!(reds().max().unwrap() - reds().min().unwrap() > 80, "{shader:?}");
        // A filter or a transition moves with its pictures, and only the worn tape moves by itself too.
        let follows_pictures = shader.free_inputs().next().is_some() && preset.name() != "vhs";
        assert_eq!(
            first == later,
            follows_pictures || ["hello_world", "card", "tone_sheet"].contains(&preset.name()),
            "{shader:?}"
        );
    }
}
