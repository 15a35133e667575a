//! twigl, in all its modes.
//!
//! A classic shader declares long names, and a geek one short names. A geeker one leaves the short names undeclared,
//! and a geekest one may also be a bare body and use the site's functions. Each mode may have two outputs.

use super::{Host, Provided, Survey};
use crate::glsl::{Input, PassSource, Wire};
use crate::{Error, Files, Formula, Sampling};

/// What it gives to a shader. It has no pictures, so those are sampled as in plain GLSL.
pub const HOST: Host = Host {
    name: "twigl",
    title: "twigl",
    recognises,
    describe,
    uniforms,
    sampling: Sampling::MIPMAP_REPEATING,
    ..Host::BARE
};

/// The samplers that read the first output of the frame before, and those that read the second.
const FIRST_BUFFER: [&str; 4] = ["backbuffer", "backbuffer0", "b", "b0"];
const SECOND_BUFFER: [&str; 2] = ["backbuffer1", "b1"];

/// What the site declares for a shader that uses these names.
const GIVEN: [(&str, &str); 14] = [
    ("o", "out vec4 o;\n"),
    ("o0", "layout(location = 0) out vec4 o0;\n"),
    ("o1", "layout(location = 1) out vec4 o1;\n"),
    ("FC", "#define FC gl_FragCoord\n"),
    ("PI", "const float PI = 3.141592653589793;\n"),
    ("PI2", "const float PI2 = 6.283185307179586;\n"),
    (
        "fsnoise",
        "float fsnoise(vec2 at) { return fract(sin(dot(at, vec2(12.9898, 78.233))) * 43758.5453); }\n",
    ),
    (
        "fsnoiseDigits",
        "float fsnoiseDigits(vec2 at) { return fract(sin(dot(at, vec2(0.129898, 0.78233))) * 437.585453); }\n",
    ),
    ("hsv", include_str!("twigl/hsv.glsl")),
    (
        "rotate2D",
        "mat2 rotate2D(float angle) { vec2 x = vec2(cos(angle), sin(angle)); return mat2(x, -x.y, x.x); }\n",
    ),
    ("rotate3D", include_str!("twigl/rotate3d.glsl")),
    ("snoise2D", include_str!("twigl/snoise2d.glsl")),
    ("snoise3D", include_str!("twigl/snoise3d.glsl")),
    ("snoise4D", include_str!("twigl/snoise4d.glsl")),
];

fn uniforms() -> Vec<Provided> {
    let named = |names: [&str; 2], uniform: Provided| {
        names.map(|name| Provided { name: name.into(), ..uniform.clone() })
    };
    [
        named(["resolution", "r"], Provided::new("", "vec2", [Formula::WIDTH, Formula::HEIGHT])),
        named(["mouse", "m"], Provided::new("", "vec2", Formula::pointer()).hovering()),
        named(["time", "t"], Provided::new("", "float", [Formula::TIME])),
        // The site counts a frame before it draws it.
        named(["frame", "f"], Provided::new("", "float", [Formula::step() + 1.0])),
        named(["sound", "s"], Provided::new("", "float", [0.0])),
    ]
    .concat()
}

/// Whether a source that has the names which GLSL Sandbox shares has others of twigl's too.
pub fn goes_past_sandbox(survey: &Survey) -> bool {
    ["frame", "sound"].iter().any(|name| survey.asks_for(name, "float"))
        || ["backbuffer0", "backbuffer1"].iter().any(|name| survey.asks_for(name, "sampler2D"))
        || ["outColor", "outColor0"].iter().any(|name| survey.declares(name))
}

/// The name and the type of each uniform and sampler that the site sets.
fn names() -> Vec<(String, &'static str)> {
    let samplers = FIRST_BUFFER.iter().chain(&SECOND_BUFFER).map(|&name| (name.to_owned(), "sampler2D"));
    uniforms().into_iter().map(|uniform| (uniform.name, uniform.type_name)).chain(samplers).collect()
}

fn is_bare_body(survey: &Survey) -> bool {
    !survey.has_functions() && !survey.declares("mainImage")
}

/// Single letters are common names, so they alone decide only if the source could not be valid for another host.
fn recognises(survey: &Survey) -> bool {
    let assumes_any = |names: &[&str]| names.iter().any(|name| survey.assumes(name));
    if is_bare_body(survey) {
        return assumes_any(&["o", "o0", "FC", "gl_FragColor"]);
    }
    if !survey.has_function("main") {
        return false;
    }
    if survey.uniforms.iter().all(|uniform| uniform.is_own) {
        let is_alone = survey.lines("include").next().is_none() && !assumes_any(&["iResolution", "iTime"]);
        let calls_site = GIVEN.iter().any(|(name, _)| !name.starts_with("PI") && survey.assumes(name));
        return is_alone && (calls_site || assumes_any(&["r", "t", "m", "f", "s", "b", "b0", "b1"]));
    }
    let names = names();
    let asked: Vec<&str> =
        names.iter().filter(|(name, ty)| survey.asks_for(name, ty)).map(|(name, _)| &**name).collect();
    let has_no_others =
        survey.uniforms.iter().all(|uniform| uniform.is_own || asked.contains(&uniform.name.text));
    let is_classic =
        goes_past_sandbox(survey) && asked.iter().any(|name| name.len() > "sound".len() || *name == "time");
    // The sound is always 0 here, so a lone `s` is better left a control.
    is_classic || (has_no_others && asked != ["s"]) || (asked.contains(&"r") && asked.contains(&"t"))
}

fn describe(mut pass: PassSource, survey: &Survey, _: &mut dyn Files) -> Result<Vec<PassSource>, Error> {
    for (name, type_name) in names() {
        if survey.assumes(&name) {
            pass.declare(&name, type_name);
        }
    }
    let given = GIVEN.iter().filter(|(name, _)| survey.assumes(name));
    if given.clone().any(|(name, _)| name.starts_with("snoise")) {
        pass.before += include_str!("twigl/simplex.glsl");
    }
    pass.before.extend(given.map(|(_, code)| *code));
    if is_bare_body(survey) {
        pass.before += "void main() {\n";
        // A body that was copied from a post may have lost its last semicolon.
        pass.after += if matches!(survey.last_token, ";" | "}") { "}\n" } else { ";}\n" };
    }

    let is_used = |name: &&&str| survey.assumes(name) || survey.asks_for(name, "sampler2D");
    let reading = |samplers: &[&str], buffer: &str| -> Vec<Wire> {
        let wire =
            |name: &&str| Wire::of_host(name, Input::Buffer(buffer.to_owned()), Sampling::LINEAR_CLAMPED);
        samplers.iter().filter(is_used).map(wire).collect()
    };
    // The second output has a pass of its own, which runs first. So its frame before is kept by a copy.
    let second_name = format!("{}#1", pass.name);
    let copy = PassSource::copying(&format!("{second_name} before"), &second_name);
    let second_wires = reading(&SECOND_BUFFER, &copy.name);
    let has_second = !second_wires.is_empty();
    let wires = [reading(&FIRST_BUFFER, &pass.name), second_wires].concat();
    pass.wires.extend(wires);
    if !has_second {
        return Ok(vec![pass]);
    }
    let second = PassSource { output: Some("1".into()), ..pass.variant("1") };
    pass.earlier = vec![Input::Buffer(copy.name.clone()), Input::Buffer(second_name)];
    Ok(vec![copy, second, pass])
}
