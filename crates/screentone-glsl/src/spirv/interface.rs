//! What goes into and out of a shader: its uniforms, samplers, varyings and colour.

use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, StorageClass};
use screentone_ir::{FunctionBuilder, Input, Op, Stmt, Type, Uniform, UniformId};

use super::function::Translation;
use super::layout::{Layout, Leaf, Shape};
use super::memory::Storage;
use super::module::{first_ids, ids};
use super::scalar::Scalar;
use super::{Id, Reader, Result, Translated, unexpected};
use crate::{Place, Sampler, names};

fn class(variable: &Instruction) -> Option<StorageClass> {
    if let Some(Operand::StorageClass(class)) = variable.operands.first() { Some(*class) } else { None }
}

/// The `layout(location = …)` of a variable.
fn location(source: &dr::Module, variable: Id) -> Option<u32> {
    source.annotations.iter().find_map(|annotation| match annotation.operands[..] {
        [Operand::IdRef(id), Operand::Decoration(Decoration::Location), Operand::LiteralBit32(at)] => {
            (id == variable).then_some(at)
        }
        _ => None,
    })
}

impl Reader<'_> {
    pub fn read(mut self, source: &dr::Module, rank: impl Fn(&str) -> usize) -> Result<Translated> {
        let module = self.module;
        let mut globals: Vec<(Id, &Instruction)> =
            module.globals.iter().filter_map(|&global| Some((global.result_id?, global))).collect();
        globals.sort_by_cached_key(|&(id, _)| rank(names::original(module.name(id))));

        let mut entry = Translation::new(&mut self, FunctionBuilder::new("pixel", &[], &[Type::F32; 4]));
        let mut outputs = Vec::new();
        let mut coordinates = Vec::new();
        let mut unsupplied = Vec::new();
        for (id, global) in globals {
            let name = names::original(module.name(id));
            let layout = module.layout(id)?;
            let scalars = match (class(global), name) {
                (Some(StorageClass::UniformConstant | StorageClass::Uniform), _) => {
                    let mut scalars = Vec::new();
                    entry.reader.declare_uniform(name, layout, &mut scalars)?;
                    scalars
                }
                (Some(StorageClass::Input), "gl_FragCoord") => {
                    vec![Scalar::Input(Input::X), Scalar::Input(Input::Y), 0.5.into(), 1.0.into()]
                }
                (Some(StorageClass::Input), "gl_FrontFacing") => vec![Scalar::Const(Type::Bool, 1)],
                (Some(StorageClass::Input), _) if layout.plain_name().as_deref() == Some("vec2") => {
                    entry.reader.private.insert(id);
                    let [position, size] = [[Input::X, Input::Y], [Input::Width, Input::Height]];
                    let uv = entry.each(Op::Div, &[&position.map(Scalar::Input), &size.map(Scalar::Input)]);
                    entry.store(id, uv.into())?;
                    coordinates.push(name.to_owned());
                    continue;
                }
                (Some(StorageClass::Input), _) => {
                    unsupplied.extend(module.usage(id).read.then(|| name.to_owned()));
                    entry.reader.spend(layout.scalars)?;
                    Scalar::zeros(layout).to_vec()
                }
                (class, _) => {
                    let is_colour = layout.leaf() == Some(Leaf::Number(Type::F32)) && name != "gl_FragDepth";
                    outputs.extend((class == Some(StorageClass::Output) && is_colour).then_some(id));
                    entry.reader.private.insert(id);
                    let Some(initialiser) = ids(global).next() else { continue };
                    let scalars = entry.operand(initialiser)?;
                    if module.usage(id).writes > 0 {
                        entry.store(id, scalars)?;
                        continue;
                    }
                    scalars.to_vec()
                }
            };
            entry.reader.globals.insert(id, Storage::fixed(layout, &scalars));
        }

        let main = source.entry_points.first().ok_or_else(|| unexpected("no entry"))?;
        entry.call(first_ids::<1>(main)?[0], &[])?;
        let rank =
            |&id: &Id| (names::original(module.name(id)) != names::COLOUR, location(source, id).unwrap_or(0));
        let output = outputs.into_iter().filter(|&id| module.usage(id).writes > 0).min_by_key(rank);
        let given = output.map(|output| entry.load(output)).transpose()?.unwrap_or_default();
        let colour =
            (0..).zip([0.0, 0.0, 0.0, 1.0]).map(|(at, unset)| given.get(at).copied().unwrap_or(unset.into()));
        let colour = entry.values(&colour.collect::<Vec<_>>());
        entry.builder.push(Stmt::Return(colour));
        entry.finish();

        let Self { program, uniform_types, samplers, .. } = self;
        let described = |id| -> Result<_> {
            Ok((
                names::original(module.name(id)).to_owned(),
                module.layout(id)?.plain_name().unwrap_or_default(),
            ))
        };
        let output = output.map(described).transpose()?;
        Ok(Translated { program, uniform_types, samplers, coordinates, unsupplied, output })
    }

    /// Structs, and arrays of them or of samplers, come apart under the names that WebGL gives.
    fn declare_uniform(&mut self, name: &str, layout: &Layout, scalars: &mut Vec<Scalar>) -> Result<()> {
        self.spend(name.len() + layout.scalars)?;
        match (&layout.shape, layout.plain_name(), layout.leaf()) {
            (_, Some(type_name), Some(leaf)) => {
                let id = UniformId(self.program.uniforms.len() as u32);
                let len = layout.scalars as u32;
                self.program.uniforms.push(Uniform {
                    name: name.to_owned(),
                    ty: leaf.held_as(),
                    len,
                    bounds: None,
                });
                self.uniform_types.push(type_name);
                scalars.extend((0..len).map(|component| Scalar::Uniform(id, component)));
            }
            (&Shape::Leaf(Leaf::Sampler(kind)), ..) => {
                scalars.push(Scalar::Sampler(self.samplers.len() as u32));
                let shape = screentone_ir::Shape::of_sampler(kind).unwrap_or_default();
                self.program.samplers.push(screentone_ir::Sampler { name: name.to_owned(), shape });
                self.samplers.push(Sampler {
                    name: name.to_owned(),
                    kind,
                    is_read: false,
                    place: Place::START,
                });
            }
            (Shape::Array(part, len), ..) => {
                (0..*len).try_for_each(|at| self.declare_uniform(&format!("{name}[{at}]"), part, scalars))?
            }
            (Shape::Struct(members), ..) => {
                for (member, part) in members {
                    // The members of a block with no name are globals.
                    let dot = if name.is_empty() { "" } else { "." };
                    self.declare_uniform(&format!("{name}{dot}{}", names::original(member)), part, scalars)?;
                }
            }
            _ => return Err(unexpected(layout)),
        }
        Ok(())
    }
}
