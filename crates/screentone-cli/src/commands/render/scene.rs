//! What `render` does otherwise for a scene than for a shader.

use screentone::Shader;

use super::Render;
use crate::options::first_given;
use crate::report::Error;

/// Loads the scene or the shader that is named. A scene refuses each option that would do nothing for it.
pub fn load_or_shader(args: &Render) -> Result<Shader, Error> {
    let shader = args.loading.compile_with(&args.shader, |loader| loader.scenes(args.bindings.as_deref()))?;
    if !shader.is_scene() {
        return Ok(args.loading.bind(shader, |_| true)?);
    }
    let own = first_given([("--each", args.each.is_some()), ("--show", args.show.is_some())]);
    let Some(option) = own.or(args.values.first_besides_time()).or(args.loading.first_for_a_shader()) else {
        return Ok(shader);
    };
    let gives_values = ["--set", "--values", "--each"].contains(&option);
    let advice =
        if gives_values { "; its materials take their values from `uniforms` in the bindings" } else { "" };
    Err(Error::Message(format!("{option} is for a shader, and `{}` is a scene{advice}", shader.name())))
}

/// The warning for a scene that is given a time or a length, if it does not move.
pub fn idle_clock(scene: &Shader) -> Option<&'static str> {
    (!scene.has_clock()).then_some(
        "the scene is the same at every time, because no colour that it shows reads `phase` or `time`",
    )
}
