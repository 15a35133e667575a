//! Choosing which of a shader's outputs is the colour.

use rspirv::dr::Instruction;
use rspirv::spirv::StorageClass;
use screentone_ir::{Invalid, Type};

use super::interface::class;
use super::layout::{Leaf, Shape};
use super::module::Module;
use super::{INKS, Id, Result};
use crate::names::{self, COLOUR};

/// Graphics cards have 8.
const MAX_OUTPUTS: usize = 256;

/// An `out` variable, or one element of it if it is an array.
pub struct Output {
    pub variable: Id,
    /// Which of the variable's scalars it is.
    pub scalars: std::ops::Range<usize>,
    name: String,
    location: u32,
}

impl Output {
    /// What a user calls it.
    pub fn shown_name(&self) -> String {
        if self.name.starts_with(names::OURS) { self.location.to_string() } else { self.name.clone() }
    }

    /// Whether it has four numbers and is named [`INKS`]. Those are no picture by themselves.
    pub fn is_inks(&self) -> bool {
        self.name == INKS && self.scalars.len() == 4
    }
}

/// Returns the output that `wanted` names by its name or its location. With no wish it is the first that is written.
pub fn choose(
    module: &Module,
    globals: &[(Id, &Instruction)],
    wanted: Option<&str>,
) -> Result<Option<Output>> {
    let mut outputs = list(module, globals)?;
    // Ours for `mainImage` or `gl_FragColor` comes first.
    outputs.sort_by_key(|output| (output.name != COLOUR, output.location));
    let Some(wanted) = wanted else {
        return Ok(outputs.into_iter().find(|output| module.usage(output.variable).writes > 0));
    };
    let is_wanted = |output: &Output| output.name == wanted || output.location.to_string() == wanted;
    if let Some(position) = outputs.iter().position(is_wanted) {
        return Ok(Some(outputs.swap_remove(position)));
    }
    let choices: Vec<String> = outputs.iter().map(Output::shown_name).collect();
    Err(Invalid::Refused(format!("the shader has no output `{wanted}`; it has {}", choices.join(", "))))
}

/// Lists the outputs that the shader writes.
pub fn written(module: &Module, globals: &[(Id, &Instruction)]) -> Result<Vec<Output>> {
    let mut outputs = list(module, globals)?;
    outputs.retain(|output| module.usage(output.variable).writes > 0);
    Ok(outputs)
}

/// Lists the outputs of floats. One with no `layout(location = …)` follows the one that is declared before it.
fn list(module: &Module, globals: &[(Id, &Instruction)]) -> Result<Vec<Output>> {
    let mut outputs = Vec::new();
    let mut location = 0;
    for &(variable, global) in globals {
        let name = names::original(module.name(variable));
        let layout = module.layout(variable)?;
        let is_colour = layout.leaf() == Some(Leaf::Number(Type::F32)) && name != "gl_FragDepth";
        if class(global) != Some(StorageClass::Output) || !is_colour {
            continue;
        }
        location = module.location(variable).unwrap_or(location);
        let length = if let Shape::Array(_, length) = layout.shape { Some(length) } else { None };
        if outputs.len() + length.unwrap_or(1) > MAX_OUTPUTS {
            return Err(Invalid::Refused(format!("a shader may have {MAX_OUTPUTS} outputs")));
        }
        let width = layout.scalars / length.unwrap_or(1);
        for index in 0..length.unwrap_or(1) {
            let name = if length.is_some() { format!("{name}[{index}]") } else { name.to_owned() };
            outputs.push(Output { variable, scalars: index * width..(index + 1) * width, name, location });
            location = location.saturating_add(1);
        }
    }
    Ok(outputs)
}
