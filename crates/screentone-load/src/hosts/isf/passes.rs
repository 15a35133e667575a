//! An ISF file's passes, and the buffers that they draw to.

use screentone_glsl::Diagnostic;
use screentone_ir::{Code, Control, Precision, Texture};
use serde_json::Value;

use super::HOST;
use super::header::{Header, is_true, member};
use crate::glsl::{Generated, Input, MAX_DRAWS, PassSource, Wire};
use crate::hosts::Provided;
use crate::hosts::arithmetic::Parser;
use crate::text::suggestion;
use crate::{Formula, Pass};

/// What one pass draws to.
pub struct Target {
    /// The sampler that reads it, if any can.
    name: Option<String>,
    /// Whether it lasts from one frame to the next.
    is_persistent: bool,
    size: [Formula; 2],
    precision: Precision,
}

/// Reads the target of each pass, and declares their samplers. The pass must have its controls already.
pub fn read(header: &Header, pass: &mut PassSource) -> Result<Vec<Target>, Diagnostic> {
    let mut items = header.items("PASSES")?;
    if items.len() > MAX_DRAWS {
        let message = format!("`PASSES` may have {MAX_DRAWS} items");
        return Err(Diagnostic::error(Code::Budget, header.place(&["PASSES"]), message));
    }
    if items.is_empty() {
        items.push((None, &Value::Null));
    }
    // Version 1 lists the persistent buffers apart, by name alone or with their sizes.
    let listed = header.items("PERSISTENT_BUFFERS")?;
    let mut targets = Vec::new();
    for &(_, item) in &items {
        let written = member(item, "TARGET").as_str().filter(|name| !name.trim().is_empty());
        let name = written.map(|name| header.name("PASSES", name)).transpose()?;
        let in_list = listed
            .iter()
            .filter(|(key, item)| name.is_some() && key.or(item.as_str()) == name)
            .map(|(_, item)| *item);
        // Passes that share a target may describe it only once.
        let sharing = items
            .iter()
            .map(|(_, other)| *other)
            .filter(|other| written.is_some() && member(other, "TARGET") == member(item, "TARGET"));
        let descriptions: Vec<&Value> = [item].into_iter().chain(sharing).chain(in_list.clone()).collect();
        let setting = |key| {
            descriptions
                .iter()
                .map(|item| member(item, key))
                .find(|value| !value.is_null())
                .unwrap_or(&Value::Null)
        };

        let mut size = Pass::FULL_SIZE;
        for (side, key) in size.iter_mut().zip(["WIDTH", "HEIGHT"]) {
            if name.is_some() && !setting(key).is_null() {
                *side = read_side(header, key, setting(key), &pass.controls)?;
            }
        }
        targets.push(Target {
            name: name.map(str::to_owned),
            is_persistent: is_true(setting("PERSISTENT")) || in_list.count() > 0,
            size,
            precision: if is_true(setting("FLOAT")) { Precision::Float } else { Precision::Byte },
        });
        if let Some(name) = name {
            pass.declare(name, "sampler2D");
        }
    }
    // A persistent buffer that no pass draws to stays clear.
    for name in listed.iter().filter_map(|(key, item)| key.or(item.as_str())).take(MAX_DRAWS) {
        let name = header.name("PERSISTENT_BUFFERS", name)?;
        if targets.iter().all(|target| target.name.as_deref() != Some(name)) {
            pass.add_wired(Wire::of_host(name, Input::Generated(Generated::Clear), HOST.sampling));
        }
    }
    Ok(targets)
}

/// Reads a `WIDTH` or a `HEIGHT`, which is a number or arithmetic on the picture's size and the inputs.
fn read_side(header: &Header, key: &str, value: &Value, controls: &[Control]) -> Result<Formula, Diagnostic> {
    let text = value.as_str().map_or(value.to_string(), str::to_owned);
    let scalars = || controls.iter().filter(|control| control.default.len() == 1);
    let value_of = |name: &str| match name {
        "WIDTH" => Ok(Formula::WIDTH),
        "HEIGHT" => Ok(Formula::HEIGHT),
        _ if scalars().any(|control| control.name == name) => Ok(Formula::Control(name.to_owned())),
        _ => {
            let known = ["WIDTH", "HEIGHT"].into_iter().chain(scalars().map(|control| control.name.as_str()));
            Err(format!(
                "`{name}` is neither a side of the picture nor an input of one number; {}",
                suggestion(name, known)
            ))
        }
    };
    let formula = Parser::new(&text, &value_of).whole().map_err(|(bytes, message)| {
        let place = header.place(&[key, &text]).within(bytes);
        Diagnostic::error(Code::Syntax, place, format!("in this `{key}`, {message}"))
    })?;
    let formula = formula.substitute(&|_| None);
    if let Some(side) = formula.number().filter(|side| !(0.0..=f64::from(Texture::MAX_SIDE)).contains(side)) {
        let message =
            format!("a buffer may have 1 to {} texels a side, and this `{key}` is {side}", Texture::MAX_SIDE);
        return Err(Diagnostic::error(Code::Budget, header.place(&[key, &text]), message));
    }
    Ok(formula)
}

/// Makes a pass for each target. The last draws the picture.
pub fn make(last: PassSource, targets: &[Target]) -> Vec<PassSource> {
    let mut passes: Vec<PassSource> =
        (0..targets.len() - 1).map(|index| last.variant(&index.to_string())).collect();
    passes.push(last);
    let names: Vec<String> = passes.iter().map(|pass| pass.name.clone()).collect();
    for (index, (pass, own)) in passes.iter_mut().zip(targets).enumerate() {
        pass.size = own.size.clone();
        pass.precision = own.precision;
        pass.provided.push(Provided::new("PASSINDEX", "int", [index as f64]));
        for target in targets {
            let Some(sampler) = &target.name else { continue };
            // A target is what was last drawn to it in this frame, or else in the frame before if it lasts.
            let last_drawn = |targets: &[Target]| targets.iter().rposition(|other| other.name == target.name);
            let drawn =
                last_drawn(&targets[..index]).or(last_drawn(targets).filter(|_| target.is_persistent));
            let input =
                drawn.map_or(Input::Generated(Generated::Clear), |drawn| Input::Buffer(names[drawn].clone()));
            pass.wires.retain(|wire| wire.sampler != *sampler);
            pass.wires.push(Wire::of_host(sampler, input, HOST.sampling));
        }
    }
    let (last, earlier) = passes.split_last_mut().expect("there is a pass");
    last.earlier = earlier.iter().map(|pass| Input::Buffer(pass.name.clone())).collect();
    passes
}
