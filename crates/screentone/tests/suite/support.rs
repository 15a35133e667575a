//! What the tests share.

use std::sync::LazyLock;

use screentone::{Backend, Image, Inputs, Language, Renderer, Shader};
use screentone_testkit::needs::report_skip;

/// Every back end that this CPU can run.
pub static BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(|| {
    let all = [Backend::Portable, Backend::Neon, Backend::Avx2, Backend::Avx512];
    for backend in all.iter().filter(|backend| !backend.is_available()) {
        report_skip(&format!("the {backend} back end, which this CPU cannot run"));
    }
    all.into_iter().filter(|backend| backend.is_available()).collect()
});

fn is_extended(shader: &Shader) -> bool {
    shader.source().contains("@profile extended;")
}

pub fn extended_presets() -> Vec<Shader> {
    let shaders = screentone::presets().map(|preset| Shader::preset(preset.name()).unwrap());
    let materials: Vec<Shader> = shaders.filter(is_extended).collect();
    assert!(materials.len() >= 10);
    materials
}

/// Those of the base profile.
pub fn material_presets() -> Vec<Shader> {
    let shaders = screentone::presets().map(|preset| Shader::preset(preset.name()).unwrap());
    let materials: Vec<Shader> =
        shaders.filter(|shader| shader.language() == Language::Material && !is_extended(shader)).collect();
    assert!(materials.len() >= 5);
    materials
}

/// A material whose light is `level`, from 0 to 1.
pub fn grey(declarations: &str, level: &str) -> Shader {
    let source =
        format!("@shader #grey {{ {declarations} @fragment {{ color: mix(#000, #fff, {level}); }} }}");
    Shader::compile("grey.tone", &source).unwrap()
}

pub fn sized(shader: &Shader, width: u32, height: u32) -> Inputs {
    let mut inputs = shader.inputs();
    inputs.set_size(width, height).unwrap();
    inputs
}

pub fn draw(shader: &Shader, inputs: &Inputs) -> Image {
    Renderer::new(shader).unwrap().render(inputs).unwrap()
}

/// The evaluator's colour at a point, encoded for display on a scale of 0 to 255 but not rounded.
pub fn exact(inputs: &Inputs, u: f64, v: f64) -> [f64; 3] {
    inputs.evaluate(u, v).unwrap().linear_rgb().map(|light| 255.0 * light.powf(1.0 / 2.2))
}

/// The greatest difference in any channel.
pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
