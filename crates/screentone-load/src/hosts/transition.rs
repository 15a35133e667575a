//! gl-transitions, whose files define `vec4 transition(vec2 uv)` between two pictures.

use screentone_glsl::{Diagnostic, Place};
use screentone_ir::{Code, Control, Slider, Type};

use super::arithmetic::Parser;
use super::survey::Uniform;
use super::{Host, Provided, Survey};
use crate::glsl::PassSource;
use crate::{Error, Files, Formula};

/// What it gives to a transition.
pub const HOST: Host = Host {
    name: "transition",
    title: "gl-transitions",
    recognises,
    describe,
    declares_uniforms: true,
    uniforms: || vec![Provided::new("ratio", "float", [Formula::WIDTH / Formula::HEIGHT])],
    inputs: &["from", "to"],
    ..Host::BARE
};

const FITS: [&str; 3] = ["cover", "contain", "stretch"];

/// `FIT` stands for the control that chooses among [`FITS`].
const PICTURES: &str = "uniform vec2 fromResolution, toResolution;
vec2 screentone_fit(vec2 uv, vec2 size) {
    // This is how many times wider the frame is than the picture, and then how many times taller.
    vec2 excess = iResolution.xy * max(size.yx, 1.0);
    excess /= excess.yx;
    return FIT == 2 ? uv : 0.5 + (uv - 0.5) * (FIT == 0 ? min(excess, 1.0) : max(excess, 1.0));
}
// This is 0 on the bars beside a picture that is contained, and 1 elsewhere.
float screentone_shown(vec2 uv, vec2 size) {
    vec2 off_centre = abs(screentone_fit(clamp(uv, 0.0, 1.0), size) - 0.5);
    return float(FIT != 1 || max(off_centre.x, off_centre.y) < 0.50001);
}
vec4 getFromColor(vec2 uv) { return texture2D(from, screentone_fit(uv, fromResolution)) * screentone_shown(uv, fromResolution); }
vec4 getToColor(vec2 uv) { return texture2D(to, screentone_fit(uv, toResolution)) * screentone_shown(uv, toResolution); }
";
const ENTRY: &str = "void main() { gl_FragColor = transition(gl_FragCoord.xy / iResolution.xy); }\n";

/// A transition that was ported from Shadertoy may still have a function named `mainImage`.
fn recognises(survey: &Survey) -> bool {
    let reads_pictures = survey.assumes("getFromColor") || survey.assumes("getToColor");
    let is_alone = survey.has_function("transition") && !survey.declares("mainImage");
    !survey.has_function("main") && (reads_pictures || is_alone)
}

fn describe(mut pass: PassSource, survey: &Survey, _: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    if !survey.mentions("transition") && survey.lines("include").next().is_none() {
        let error =
            Diagnostic::error(Code::Syntax, Place::START, "the transition has no function to start from");
        return Err(pass.error(error.hints(["define `vec4 transition(vec2 uv)`"])));
    }
    // Half way shows the most of a transition.
    let slider = Some(Slider { min: 0.0, max: 1.0, step: 0.01 });
    pass.add_control(Control {
        default: vec![0.5],
        slider,
        ..Control::plain("progress", "float", Type::F32, 1)
    });
    let fit = if survey.declares("fit") { "picture_fit" } else { "fit" };
    pass.add_control(Control::choice(fit, FITS.into_iter().map(str::to_owned).zip([0.0, 1.0, 2.0]), 0.0));
    for sampler in HOST.inputs {
        pass.declare(sampler, "sampler2D");
    }
    pass.before += &PICTURES.replace("FIT", fit);
    pass.after += ENTRY;
    let own = survey.uniforms.iter().filter(|uniform| uniform.name.text != "progress");
    pass.controls.extend(own.filter_map(commented_default));
    Ok(vec![pass])
}

/// Reads a default such as `// = vec2(0.5)`. Whatever follows the value is a remark.
fn commented_default(uniform: &Uniform) -> Option<Control> {
    let mut control = Control::of_type(uniform.name.text, uniform.type_name)?;
    let value = uniform.comments.iter().find_map(|comment| {
        comment.text.trim_start_matches(['/', '*']).trim_end_matches("*/").trim_start().strip_prefix('=')
    })?;
    let value_of = |name: &str| match name {
        "true" => Ok(1.0.into()),
        "false" => Ok(0.0.into()),
        "PI" | "M_PI" => Ok(std::f64::consts::PI.into()),
        _ => Err(String::new()),
    };
    let mut parser = Parser::new(value, &value_of);
    let is_list = control.default.len() > 1 && parser.eat(uniform.type_name) && parser.eat("(");
    let mut numbers = Vec::new();
    while numbers.is_empty() || (is_list && parser.eat(",")) {
        let number = parser.sum().ok()?.substitute(&|_| None).number()?;
        numbers.push(control.nearest(number)?);
    }
    let length = control.default.len();
    control.default = match numbers[..] {
        // One number fills a vector, and the diagonal of a matrix.
        [one] if uniform.type_name.starts_with("mat") => {
            (0..length).map(|at| if at % (length.isqrt() + 1) == 0 { one } else { 0.0 }).collect()
        }
        [one] => vec![one; length],
        _ if numbers.len() == length => numbers,
        _ => return None,
    };
    Some(control)
}
