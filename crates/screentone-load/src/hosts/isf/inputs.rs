//! An ISF file's inputs, as controls and samplers, and the images that it imports.
//!
//! Where the specification is silent on a range or a default, this follows VVISF, the format's own library.

use std::collections::HashSet;

use screentone_glsl::Diagnostic;
use screentone_ir::{Code, Control, Shape, Slider, Type};
use serde_json::Value;

use super::HOST;
use super::header::{Header, is_true, member, number};
use crate::SoundLayout;
use crate::glsl::{Input, PassSource, Wire};
use crate::text::suggestion;

const TYPES: [&str; 10] =
    ["event", "bool", "long", "float", "point2D", "color", "image", "cube", "audio", "audioFFT"];
/// The most inputs, and the most imported images.
const MAX_INPUTS: usize = 1024;

/// The name of each item of a section, with the item. A repeated name counts once.
fn named<'h>(header: &'h Header, section: &str) -> Result<Vec<(&'h str, &'h Value)>, Diagnostic> {
    let items = header.items(section)?;
    if items.len() > MAX_INPUTS {
        let message = format!("`{section}` may have {MAX_INPUTS} items");
        return Err(Diagnostic::error(Code::Budget, header.place(&[section]), message));
    }
    let mut seen = HashSet::new();
    let mut named = Vec::new();
    // Editors leave an empty object where a list has nothing.
    for (position, (key, item)) in
        (1..).zip(items).filter(|(_, (_, item))| item.as_object().is_none_or(|item| !item.is_empty()))
    {
        let missing = || header.error(&[section], format!("item {position} of `{section}` has no `NAME`"));
        let name = header.name(section, member(item, "NAME").as_str().or(key).ok_or_else(missing)?)?;
        if seen.insert(name) {
            named.push((name, item));
        }
    }
    Ok(named)
}

pub fn add(header: &Header, pass: &mut PassSource) -> Result<(), Diagnostic> {
    for (name, input) in named(header, "INPUTS")? {
        let written = member(input, "TYPE").as_str().unwrap_or_default().trim();
        let sound = |layout| Wire::of_host(name, Input::Sound(layout), HOST.sampling);
        match written.to_ascii_lowercase().as_str() {
            "image" => pass.declare(name, "sampler2D"),
            "cube" => pass.declare(name, "samplerCube"),
            "audio" => pass.add_wired(sound(SoundLayout::Wave { width: sound_width(input) })),
            "audiofft" => pass.add_wired(sound(SoundLayout::Spectrum { width: sound_width(input) })),
            "event" => {
                pass.add_control(Control { is_event: true, ..Control::plain(name, "bool", Type::Bool, 1) })
            }
            "bool" => pass.add_control(flag(name, input)),
            "long" | "int" => pass.add_control(long(name, input)),
            "float" => pass.add_control(float(name, input)),
            "point2d" => pass.add_control(point(name, input)),
            "color" => pass.add_control(colour(name, input)),
            "" => return Err(header.error(&["INPUTS", name], format!("the input `{name}` has no `TYPE`"))),
            _ => {
                let message = format!("the input `{name}` has the unknown type `{}`", written.escape_debug());
                let error = header.error(&["INPUTS", written], message);
                return Err(error.hints([suggestion(written, TYPES.into_iter())]));
            }
        }
    }
    Ok(())
}

pub fn add_imported(header: &Header, pass: &mut PassSource) -> Result<(), Diagnostic> {
    for (name, image) in named(header, "IMPORTED")? {
        let path = if image.is_string() { image } else { member(image, "PATH") };
        let faces: Option<Vec<String>> = path
            .as_array()
            .and_then(|paths| paths.iter().map(|path| Some(path.as_str()?.to_owned())).collect());
        let (input, shape) = match (path.as_str(), faces) {
            (Some(path), _) => (Input::Media(path.to_owned()), Shape::Flat),
            (_, Some(faces)) if faces.len() == 6 => (Input::Faces(faces), Shape::Cube),
            _ => {
                let message =
                    format!("the imported image `{name}` needs a `PATH`, or for a cube a list of six");
                return Err(header.error(&["IMPORTED", name], message));
            }
        };
        let place = header.place(&["IMPORTED", &input.to_string()]);
        pass.add_wired(Wire { shape, place, ..Wire::of_host(name, input, HOST.sampling) });
    }
    Ok(())
}

/// The columns of a sound's image, which are its `MAX`.
fn sound_width(input: &Value) -> u32 {
    let asked = number(member(input, "MAX")).filter(|&width| width >= 1.0);
    asked.map_or(SoundLayout::ISF_WIDTH, |width| (width as u32).min(SoundLayout::MAX_ISF_WIDTH))
}

fn flag(name: &str, input: &Value) -> Control {
    let default = member(input, "DEFAULT");
    Control {
        default: vec![f64::from(default.is_null() || is_true(default))],
        ..Control::plain(name, "bool", Type::Bool, 1)
    }
}

/// The range, if both its ends are given. They may be the wrong way round.
fn range(input: &Value) -> Option<[f64; 2]> {
    let min = number(member(input, "MIN"))?;
    let max = number(member(input, "MAX"))?;
    Some([min.min(max), min.max(max)])
}

fn float(name: &str, input: &Value) -> Control {
    let [min, max] = range(input).unwrap_or([0.0, 1.0]);
    let default = number(member(input, "DEFAULT")).unwrap_or(min.midpoint(max)).clamp(min, max);
    let slider = Some(Slider { min, max, step: Slider::usual_step(max - min) });
    Control { default: vec![default], slider, ..Control::plain(name, "float", Type::F32, 1) }
}

fn long(name: &str, input: &Value) -> Control {
    let whole = |number: f64| f64::from(number as i32);
    let default = number(member(input, "DEFAULT")).map(whole);
    let list = |key| member(input, key).as_array().map_or(&[][..], Vec::as_slice);
    let labels = list("LABELS");
    let mut values: Vec<f64> = list("VALUES").iter().filter_map(number).map(whole).collect();
    if values.is_empty() {
        values = (0..labels.len()).map(|index| index as f64).collect();
    }
    if values.is_empty() {
        let slider = range(input).map(|[min, max]| Slider { min: whole(min), max: whole(max), step: 1.0 });
        let default = default.unwrap_or(0.0);
        let default = slider.map_or(default, |slider| default.clamp(slider.min, slider.max));
        return Control { default: vec![default], slider, ..Control::plain(name, "int", Type::I32, 1) };
    }
    // VVISF passes a default on as it is, so one that is not listed becomes a choice too.
    let default = default.unwrap_or(0.0);
    if !values.contains(&default) {
        values.push(default);
    }
    let label = |(index, &value): (usize, &f64)| match labels.get(index) {
        Some(Value::String(label)) if !label.trim().is_empty() => (label.trim().to_owned(), value),
        _ => (value.to_string(), value),
    };
    Control::choice(name, values.iter().enumerate().map(label), default)
}

/// The numbers of a list. One number stands for them all.
fn numbers(value: &Value, length: usize) -> Option<Vec<f64>> {
    match value.as_array() {
        Some(items) => items.iter().take(length).map(number).collect(),
        None => number(value).map(|number| vec![number; length]),
    }
}

fn point(name: &str, input: &Value) -> Control {
    let pair = |key| numbers(member(input, key), 2).filter(|numbers| numbers.len() == 2);
    let default = pair("DEFAULT").unwrap_or(vec![0.0; 2]);
    // A control has one range for all its components, and nothing clamps a point's default.
    let slider = pair("MIN").zip(pair("MAX")).map(|(least, greatest)| {
        let all = [least, greatest, default.clone()].concat();
        let min = all.iter().copied().fold(f64::MAX, f64::min);
        let max = all.iter().copied().fold(f64::MIN, f64::max);
        Slider { min, max, step: Slider::usual_step(max - min) }
    });
    Control { default, slider, ..Control::plain(name, "vec2", Type::F32, 2) }
}

fn colour(name: &str, input: &Value) -> Control {
    let mut default =
        numbers(member(input, "DEFAULT"), 4).filter(|numbers| numbers.len() >= 3).unwrap_or(vec![0.0; 4]);
    default.resize(4, 1.0);
    Control { default, ..Control::plain(name, "vec4", Type::F32, 4) }
}
