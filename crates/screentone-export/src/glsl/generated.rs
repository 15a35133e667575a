//! Exports a source whose own text would not mean the same elsewhere, by writing a plain one from its program.
//!
//! That is so if it needs desktop GLSL or a vertex shader, or if its host turns or decodes its pictures. The new text
//! has the same uniforms and samplers, so it is then wrapped like any other.

use std::collections::{HashMap, HashSet};

use screentone_emit::glsl::{Translation, translate};
use screentone_glsl::lexer::{Kind, pieces};
use screentone_glsl::names::OURS;
use screentone_glsl::{Anatomy, Entry, File};
use screentone_ir::{Code, Control, Shape, Type};
use screentone_load::hosts::Provided;
use screentone_load::{Formula, Sampler};

use super::{ExportError, Image, Source, Uniform, listed, root, wrapper};
use crate::names::Names;
use crate::{Engine, Written, reserved};

/// The budget of loop iterations for a pixel, which is as many as `render` allows.
const BUDGET: u32 = 1_000_000;

pub fn write(source: &Source, engine: Engine) -> Result<Written, ExportError> {
    let is_whole = |name: &str| root(name) == name && !name.starts_with(OURS);
    if let Some(image) = source.images.iter().find(|image| !is_whole(&image.sampler.name)) {
        let message =
            format!("for {}, `{}` must be a sampler of its own", engine.title(), image.sampler.name);
        return Err((Code::Input, message));
    }
    let mut uniforms: Vec<Uniform> =
        source.uniforms.iter().filter(|own| is_whole(&own.control.name)).cloned().collect();
    let mut names = Names::new(reserved::glsl);
    let sampler_names = source.images.iter().map(|image| image.sampler.name.as_str());
    let mut given: Vec<String> = uniforms
        .iter()
        .map(|own| own.control.name.as_str())
        .chain(sampler_names)
        .map(str::to_owned)
        .collect();
    for name in &given {
        names.avoid(name);
    }

    let size = Provided {
        is_portable: false,
        ..Provided::new(&names.fresh("targetSize"), "vec2", [Formula::WIDTH, Formula::HEIGHT])
    };
    let size_control = Control::plain(&size.name, "vec2", Type::F32, 2);
    let text = text(source, &size.name, &mut names);
    if pieces(&text).any(|piece| piece.text == size.name) {
        given.push(size.name.clone());
        let numbers = source.size.map(f64::from).into();
        uniforms.push(Uniform {
            control: &size_control,
            provided: Some(&size),
            formulas: size.value.clone(),
            numbers,
            is_set: false,
        });
    }

    // Every flat image is a `sampler2D` in a program.
    let plain = |image: &Image| Sampler {
        type_name: Shape::of_sampler(image.sampler.type_name).unwrap_or(Shape::Flat).sampler_type(),
        ..image.sampler.clone()
    };
    let samplers: Vec<Sampler> = source.images.iter().map(plain).collect();
    let images = samplers
        .iter()
        .zip(&source.images)
        .map(|(sampler, image)| Image { sampler, bound: image.bound.clone() });
    let replaced = Source {
        files: &[File { name: source.files[0].name.clone(), text: text.into() }],
        anatomy: &anatomy(),
        given: &given,
        inputs: source.inputs.clone(),
        uniforms,
        images: images.collect(),
        ..*source
    };
    let mut written = wrapper::write(&replaced, engine)?;
    let reason =
        "its text needs desktop GLSL or its own host, so the code is generated from its compiled form";
    written.notes.insert(0, reason.into());
    let names = source.uniforms.iter().map(|own| own.control.name.as_str());
    let members: Vec<&str> = names.filter(|name| root(name) != *name).collect();
    if !members.is_empty() {
        written.notes.push(format!("the members of structs are fixed at their values: {}", listed(members)));
    }
    Ok(written)
}

fn anatomy() -> Anatomy {
    Anatomy {
        is_es100: false,
        needs_desktop: false,
        version: 300,
        is_portable: true,
        entry: Entry::Main,
        defines: Vec::new(),
        preludes: 0,
        epilogue: None,
        inclusions: Vec::new(),
        functions: Vec::new(),
        globals: Vec::new(),
        late_globals: Vec::new(),
        built_in_calls: Vec::new(),
        coordinates: Vec::new(),
        output: None,
        pictures: Vec::new(),
    }
}

/// The program's code, and a `main` that feeds it from the uniforms. `size` is the one that has the picture's size.
fn text(source: &Source, size: &str, names: &mut Names) -> String {
    let Translation { samplers, definitions, statements } =
        translate(&source.pass.program, &source.pass.channels);
    let generated = format!("{definitions}{statements} words view steps");
    let words: HashSet<&str> =
        pieces(&generated).filter(|piece| piece.kind == Kind::Word).map(|piece| piece.text).collect();
    // A generated name gives way to a uniform's.
    let clashing: Vec<&str> = words.iter().copied().filter(|word| !names.avoid(word)).collect();
    let mut renamed: HashMap<String, String> =
        clashing.iter().map(|&word| (word.to_owned(), names.fresh(word))).collect();
    for &index in &samplers {
        renamed.insert(format!("s{index}"), source.images[index as usize].sampler.name.clone());
    }
    let rename = |code: &str| -> String {
        let mut previous = "";
        let word = |piece: screentone_glsl::lexer::Piece| {
            let is_member = previous == ".";
            previous = if piece.text == "." { "." } else { "" };
            renamed.get(piece.text).filter(|_| !is_member).map_or(piece.text, String::as_str).to_owned()
        };
        pieces(code).map(word).collect()
    };

    let held: Vec<String> = source.uniforms.iter().flat_map(bits).collect();
    let mut declarations =
        format!("uvec4 words[{}];\nvec4 view;\nint steps;\n", held.len().div_ceil(4).max(1));
    let mut feeding = rename(&format!("steps = {BUDGET};\n"));
    for (at, bits) in held.iter().enumerate() {
        let word = format!("words[{}][{}]", at / 4, at % 4);
        if definitions.contains(&word) {
            feeding += &format!("{} = {bits};\n", rename(&word));
        }
    }
    if definitions.contains("view.") {
        let has_size = definitions.contains("view.z") || definitions.contains("view.w");
        feeding += &format!("{} = vec4(0, 0, {});\n", rename("view"), if has_size { size } else { "0, 0" });
    }
    for index in samplers.into_iter().filter(|index| words.contains(format!("n{index}").as_str())) {
        declarations += &format!("int n{index};\n");
        feeding +=
            &format!("{} = {};\n", rename(&format!("n{index}")), levels(&source.images[index as usize]));
    }
    let body = format!("{feeding}{}gl_FragColor = {};\n", rename(&statements), rename("c"));
    format!("{}\nvoid main() {{\n{body}}}\n", rename(&(declarations + &definitions)))
}

/// An expression for the bits of each component of a uniform.
fn bits(Uniform { control, numbers, .. }: &Uniform) -> Vec<String> {
    let Control { name, type_name, scalar, .. } = control;
    if root(name) != name || name.starts_with(OURS) {
        let fixed = |&number: &f64| {
            if *scalar == Type::F32 { (number as f32).to_bits() } else { number as i64 as u32 }
        };
        return numbers.iter().map(|number| format!("{}u", fixed(number))).collect();
    }
    // The lengths that the variable is indexed along: those of an array, then a matrix's columns, and then the rows.
    let digits = |text: &str| -> Vec<usize> {
        text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    let element = root(type_name);
    let mut lengths = digits(&type_name[element.len()..]);
    lengths.extend(digits(element));
    if element.starts_with("mat") && !element.contains('x') {
        lengths.extend(digits(element));
    }
    let mut paths = vec![name.clone()];
    for length in lengths {
        paths =
            paths.iter().flat_map(|path| (0..length).map(move |index| format!("{path}[{index}]"))).collect();
    }
    let function = if *scalar == Type::F32 { "floatBitsToUint" } else { "uint" };
    paths.iter().map(|path| format!("{function}({path})")).collect()
}

/// An expression for the number of an image's mip levels.
fn levels(Image { sampler, bound }: &Image) -> String {
    let filter =
        bound.as_ref().map(|(_, channel)| channel.filter).or(sampler.vacancy.map(|sampling| sampling.filter));
    if filter.is_none_or(|filter| filter.levels.is_none()) {
        return "1".into();
    }
    format!("1 + int(log2(0.5 + float(max(textureSize({0}, 0).x, textureSize({0}, 0).y))))", sampler.name)
}
