//! The controls that a project's passes share, and what each pass's uniforms are bound to.

use std::collections::HashMap;

use screentone_glsl::names::OURS;
use screentone_glsl::{self as compiler, Place};
use screentone_ir::{Code, Control, Type};

use super::pass::{Compiled, Described};
use super::to_error;
use crate::{Binding, Error, Pass, Uniform, hosts};

/// One control for each name, in the order that they are first met.
#[derive(Default)]
pub struct Controls {
    pub list: Vec<Control>,
    positions: HashMap<String, usize>,
}

impl Controls {
    /// Adds the controls of a pass. A control takes its range and its default from any pass that gives them.
    pub fn add(&mut self, pass: &Compiled) -> Result<(), Error> {
        for Described { control, provided, .. } in &pass.uniforms {
            if provided.is_some() || control.name.starts_with(OURS) {
                continue;
            }
            let position = *self.positions.entry(control.name.clone()).or_insert(self.list.len());
            let Some(known) = self.list.get_mut(position) else {
                self.list.push(control.clone());
                continue;
            };
            let agrees = known == control || is_plain(known) || is_plain(control);
            if known.type_name != control.type_name || !agrees {
                let message =
                    format!("`{}` has another type, range or default in another pass", control.name);
                let hint = "passes share a uniform by its name; declare it in one file that each includes";
                let error = compiler::Diagnostic::error(Code::Type, Place::START, message).hints([hint]);
                return Err(to_error([error], pass.files()));
            }
            if !is_plain(control) {
                *known = control.clone();
            }
        }
        Ok(())
    }

    /// The uniforms of a pass that has been added.
    pub fn bind(&self, pass: &Compiled) -> Vec<Uniform> {
        let mut uniforms = Vec::new();
        for Described { control: declared, provided, .. } in &pass.uniforms {
            let binding = match (provided, self.positions.get(&declared.name)) {
                (Some(provided), _) => Binding::Provided(provided.clone()),
                (None, Some(&position)) => Binding::Control(position),
                (None, None) => Binding::Unused,
            };
            uniforms.push(Uniform { declared: declared.clone(), binding });
        }
        uniforms
    }
}

/// Whether its declaration gives neither a range nor a default.
fn is_plain(control: &Control) -> bool {
    control.slider.is_none() && control.default.iter().all(|&number| number == 0.0)
}

/// The provided uniforms that a user may set. One that needs no declaration can be set even if no pass reads it, so
/// that the same options serve many shaders.
pub fn settable(passes: &[Pass]) -> Vec<Uniform> {
    let declared = passes.iter().rev().flat_map(|pass| &pass.uniforms);
    let mut settable: Vec<Uniform> =
        declared.filter(|uniform| uniform.provided().is_some()).cloned().collect();
    for provided in hosts::implicit_uniforms() {
        let scalar = if provided.type_name.starts_with('i') { Type::I32 } else { Type::F32 };
        let declared = Control::plain(&provided.name, provided.type_name, scalar, provided.value.len());
        settable.push(Uniform { declared, binding: Binding::Provided(provided) });
    }
    settable
}
