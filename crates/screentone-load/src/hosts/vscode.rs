//! The shader-toy extension of VS Code, whose lines such as `#iChannel0 "self"` let a plain file wire its channels.
//!
//! The compiler parses the lines, since they obey `#if`. This module says what they mean, and writes them. It is no
//! host of its own, since a shader for any host may have such lines.

use screentone_glsl::WIRABLE;
use screentone_ir::{Blend, Filter, Shape, Wrap};

use super::{Host, Provided, Survey};
use crate::glsl::{Input, PassSource, Wire};
use crate::{Formula, Operator, Sampling, Signal, SoundLayout};

/// The uniforms that it has beyond Shadertoy's, which every shader may use.
pub const HOST: Host = Host { declares_uniforms: true, uniforms, ..Host::BARE };

/// The macro by which a shader tells that it runs in the extension.
pub const MACRO: &str = "SHADER_TOY";

/// The name of the pass that finds which keys have just come up.
const RELEASES: &str = "released keys";
/// Its red is whether a key is down, and its green whether it was in the frame before.
const FIND_RELEASES: &str = "void main() {
    ivec2 key = ivec2(gl_FragCoord.x, 0);
    gl_FragColor = vec4(texelFetch(iChannel0, key, 0).r, texelFetch(iChannel1, key, 0).r, 0, 1);
}";

/// The names of the keys whose codes follow on from each of these, other than letters, digits and function keys.
const KEYS: [(u8, &str); 11] = [
    (8, "Backspace Tab"),
    (13, "Enter"),
    (16, "Shift Ctrl Alt Pause Caps"),
    (27, "Escape"),
    (32, "Space PageUp PageDown End Home LeftArrow UpArrow RightArrow DownArrow"),
    (45, "Insert Delete"),
    (91, "LeftWindow RightWindows Select"),
    (106, "NumpadMultiply NumpadAdd NumpadSeparator NumpadSubtract NumpadPeriod NumpadDivide"),
    (144, "NumLock ScrollLock"),
    (186, "SemiColon Equal Comma Dash Period ForwardSlash GraveAccent"),
    (219, "OpenBracket BackSlash CloseBraket SingleQuote"),
];

fn uniforms() -> Vec<Provided> {
    // The press has a positive x while the button is down.
    let is_down = Operator::Max.of([Operator::Min.of([Signal::Mouse.part(2), 1.0.into()]), 0.0.into()]);
    let identity = (0..16).map(|at| f64::from(at % 5 == 0));
    [
        Provided::new("iGlobalFrame", "int", [Formula::step()]),
        Provided::new(
            "iMouseButton",
            "vec4",
            [Operator::Ceil.of([is_down]), 0.0.into(), 0.0.into(), 0.0.into()],
        ),
        Provided::new("iViewMatrix", "mat4", identity),
    ]
    .map(|uniform| Provided { is_portable: false, ..uniform })
    .into()
}

/// Gives a pass the rest of what the extension gives, if it has any of the extension's lines. Returns the pass that it
/// then needs, if any.
pub fn extend(pass: &mut PassSource, survey: &Survey) -> Option<PassSource> {
    let has_lines = survey
        .directives
        .iter()
        .filter_map(|line| line.first())
        .any(|word| screentone_glsl::is_hash_line(word.text));
    if !has_lines {
        return None;
    }
    if !survey.declares(MACRO) {
        pass.defines.push((MACRO.to_owned(), String::new()));
    }
    for channel in WIRABLE[4..].iter().filter(|channel| survey.assumes(channel)) {
        pass.declare(channel, "sampler2D");
    }
    // Shadertoy's array has four, and a shader that passes it whole counts on that.
    if survey.assumes("iChannelResolution") && !survey.uses_whole("iChannelResolution") {
        let sizes = Provided::new(
            "iChannelResolution",
            "vec3[10]",
            WIRABLE.into_iter().flat_map(Formula::image_size),
        );
        pass.declare(&sizes.name, sizes.type_name);
        pass.provided.push(sizes);
    }
    survey.lines("iKeyboard").next()?;
    add_keyboard(pass, survey)
}

/// Adds what `#iKeyboard` asks for: a constant for each key, and functions that read the keyboard.
fn add_keyboard(pass: &mut PassSource, survey: &Survey) -> Option<PassSource> {
    let listed = KEYS.iter().flat_map(|(first, names)| names.split(' ').map(str::to_owned).zip(*first..));
    let characters = (b'0'..=b'9').chain(b'A'..=b'Z').map(|code| (char::from(code).to_string(), code));
    let keypad = (0..10).map(|digit| (format!("Numpad{digit}"), 96 + digit));
    let functions = (1..=12).map(|number| (format!("F{number}"), 111 + number));
    for (name, code) in listed.chain(characters).chain(keypad).chain(functions) {
        if !survey.declares(&format!("Key_{name}")) {
            pass.before += &format!("const int Key_{name} = {code};\n");
        }
    }
    pass.add_wired(Wire::of_host("iKeyboard", Input::Keyboard, Sampling::NEAREST_CLAMPED));
    for (row, name) in ["isKeyDown", "isKeyPressed", "isKeyToggled"].into_iter().enumerate() {
        if !survey.declares(name) {
            pass.before += &format!(
                "bool {name}(int key) {{ return texelFetch(iKeyboard, ivec2(key, {row}), 0).r > 0.0; }}\n"
            );
        }
    }
    if survey.declares("isKeyReleased") {
        return None;
    }
    // Only a shader that calls this reads the buffer, and so only such a one has the pass.
    pass.before += "bool isKeyReleased(int key) {
        vec4 state = texelFetch(iKeyReleases, ivec2(key, 0), 0);
        return state.g > state.r;
    }\n";
    pass.add_wired(Wire::of_host(
        "iKeyReleases",
        Input::Buffer(RELEASES.to_owned()),
        Sampling::NEAREST_CLAMPED,
    ));
    let wire = |sampler, input| Wire::of_host(sampler, input, Sampling::NEAREST_CLAMPED);
    Some(PassSource {
        wires: vec![wire("iChannel0", Input::Keyboard), wire("iChannel1", Input::Itself)],
        size: [256.0.into(), 1.0.into()],
        ..PassSource::of_host(RELEASES, FIND_RELEASES)
    })
}

/// What a channel's lines ask for.
pub fn read(lines: screentone_glsl::Wire) -> Wire {
    let reads_pass = lines.reads_pass();
    let screentone_glsl::Wire { sampler, target, place, filter, wrap, shape, is_flipped } = lines;
    let input = match target.as_str() {
        "self" => Input::Itself,
        "keyboard" => Input::Keyboard,
        "sound" => Input::Sound(SoundLayout::Analyser),
        "webcam" => Input::Webcam,
        _ if reads_pass => Input::Pass(target),
        _ => Input::Media(target),
    };
    Wire {
        shape: shape.unwrap_or_default(),
        is_flipped,
        place,
        ..Wire::explicit(sampler, input, Sampling { filter, wrap })
    }
}

/// The lines that ask for a wire. Settings that have their default are left out.
pub fn write(wire: &Wire) -> String {
    let Wire { sampler, input, shape, sampling: Sampling { filter, wrap }, is_flipped, .. } = wire;
    let scheme = if matches!(input, Input::Pass(_) | Input::Media(_)) { "file://" } else { "" };
    let mut text = format!("#{sampler} \"{scheme}{input}\"\n");
    let mut set = |setting: &str, value: &str| text += &format!("#{sampler}::{setting} \"{value}\"\n");
    match shape {
        Shape::Flat => {}
        Shape::Cube => set("Type", "CubeMap"),
        Shape::Volume => set("Type", "Volume"),
    }
    if (filter.minify, filter.levels) != (Filter::LINEAR.minify, Filter::LINEAR.levels) {
        set("MinFilter", &filter.minify_name().replace("Mipmap", "MipMap"));
    }
    if filter.magnify == Blend::Nearest {
        set("MagFilter", "Nearest");
    }
    match wrap {
        Wrap::Repeat => {}
        Wrap::Clamp => set("WrapMode", "Clamp"),
        Wrap::Mirror => set("WrapMode", "Mirror"),
    }
    if let Some(is_flipped) = is_flipped {
        set("VFlip", if *is_flipped { "True" } else { "False" });
    }
    text
}
