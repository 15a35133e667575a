//! What goes into and out of a shader: its uniforms, samplers, varyings and colour.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::StorageClass;
use screentone_ir::{
    Element, Expr, FunctionBuilder, Input, Invalid, Op, Stmt, Type, Uniform, UniformId, Variable, VariableId,
};

use super::function::Translation;
use super::layout::{Layout, Leaf, Shape};
use super::memory::Storage;
use super::module::ids;
use super::scalar::{Scalar, Scalars};
use super::vertex::Vertex;
use super::{Declared, Id, Reader, Result, Stage, Translated, ensure, outputs, unexpected};
use crate::{Place, Sampler, Varying, names};

pub fn class(variable: &Instruction) -> Option<StorageClass> {
    if let Some(Operand::StorageClass(class)) = variable.operands.first() { Some(*class) } else { None }
}

pub fn is_input(variable: &Instruction) -> bool {
    class(variable) == Some(StorageClass::Input)
}

/// What a shader's varyings were given.
#[derive(Default)]
pub struct Supplied {
    /// Those that are read, and that nothing supplies.
    pub nothing: Vec<String>,
    /// Those that hold the place in the picture.
    pub place: Vec<String>,
    /// Those of them that are read, and that the host does not know by name.
    pub guessed: Vec<String>,
    /// Whether any holds something else.
    pub has_others: bool,
}

impl<'m> Reader<'m> {
    /// The module's global variables, in the order that the source declares them.
    pub fn sorted_globals(&self, stage: &Stage) -> Vec<(Id, &'m Instruction)> {
        let module = self.module;
        let mut globals: Vec<(Id, &Instruction)> =
            module.globals.iter().filter_map(|&global| Some((global.result_id?, global))).collect();
        globals.sort_by_cached_key(|&(id, _)| (stage.rank)(names::original(module.name(id))));
        globals
    }

    /// Writes the program's entry, which sets up the globals, calls `main` and returns the colour.
    pub fn read_fragment(mut self, stage: &Stage, vertex: Option<Vertex>) -> Result<Translated> {
        let module = self.module;
        let globals = self.sorted_globals(stage);
        let output = outputs::choose(module, &globals, self.conventions.output.as_deref())?;

        let mut entry = Translation::new(&mut self, FunctionBuilder::new("pixel", &[], &[Type::F32; 4]));
        let is_flat = |name: &str| {
            globals.iter().any(|&(id, _)| names::original(module.name(id)) == name && module.is_flat(id))
        };
        let interpolated = vertex.map(|vertex| entry.interpolate(&vertex, is_flat)).unwrap_or_default();
        let mut supplied = Supplied { has_others: !interpolated.is_empty(), ..Supplied::default() };
        for &(id, global) in &globals {
            if !is_input(global) {
                entry.declare_global(id, global, false)?;
                continue;
            }
            let name = names::original(module.name(id));
            let layout = module.layout(id)?;
            entry.reader.spend(layout.scalars)?;
            let scalars = match interpolated.get(name) {
                Some(scalars) => scalars.clone(),
                None => entry.input(stage, name, layout, module.usage(id).read, &mut supplied)?.into(),
            };
            ensure(scalars.len() == layout.scalars, global)?;
            // A value of the entry cannot be seen in other functions, so it needs a variable.
            if scalars.iter().any(|scalar| matches!(scalar, Scalar::Value(_))) {
                entry.reader.private.insert(id);
                entry.store(id, scalars)?;
            } else {
                entry.reader.globals.insert(id, Storage::fixed(layout, &scalars));
            }
        }

        entry.call(module.main, &[])?;
        let mut colour = [0.0, 0.0, 0.0, 1.0].map(Scalar::from).to_vec();
        if let Some(output) = &output {
            let given = entry.load(output.variable)?;
            for (channel, scalar) in colour.iter_mut().zip(&given[output.scalars.clone()]) {
                *channel = *scalar;
            }
        }
        if let Some(flag) = entry.reader.discarded {
            let is_discarded =
                Scalar::Value(entry.builder.define(Type::Bool, Expr::Load(flag, Element::At(0))));
            colour = entry.each(Op::Select, &[&[is_discarded], &[0.0.into()], &colour]);
        }
        let colour = entry.values(&colour);
        entry.builder.push(Stmt::Return(colour));
        entry.finish();
        self.add_symbols(
            None,
            self.globals.iter().map(|(&id, storage)| (id, storage.clone(), None)).collect(),
        );

        let described = |output: outputs::Output| -> Result<_> {
            let name = names::original(module.name(output.variable)).to_owned();
            let type_name = module.layout(output.variable)?.plain_name().unwrap_or_default();
            Ok((name, type_name))
        };
        let output = output.map(described).transpose()?;
        let written = outputs::written(module, &globals)?;
        let pictures = written.iter().filter(|output| !output.is_inks());
        let Self { program, uniforms, samplers, .. } = self;
        Ok(Translated {
            program,
            uniforms,
            samplers,
            supplied,
            output,
            pictures: pictures.map(outputs::Output::shown_name).collect(),
            has_inks: written.iter().any(outputs::Output::is_inks),
        })
    }

    /// Adds a uniform to the program, and its scalars to `scalars`. Structs, and arrays of them or of samplers, come
    /// apart under the names that WebGL gives. `initialiser` has the scalars that the whole variable starts with.
    fn declare_uniform(
        &mut self,
        name: &str,
        layout: &Layout,
        initialiser: &[Scalar],
        scalars: &mut Vec<Scalar>,
    ) -> Result<()> {
        self.spend(name.len() + layout.scalars)?;
        let clash = || Invalid::Refused(format!("`{name}` has another type in the vertex shader"));
        match (&layout.shape, layout.plain_name(), layout.leaf()) {
            (_, Some(type_name), Some(leaf)) => {
                let len = layout.scalars as u32;
                let id = match self.declared.get(name) {
                    Some(&Scalar::Uniform(id, _)) if self.uniforms[id.index()].type_name == type_name => id,
                    Some(_) => return Err(clash()),
                    None => {
                        let id = UniformId(self.program.uniforms.len() as u32);
                        let ty = leaf.held_as();
                        self.program.uniforms.push(Uniform { name: name.to_owned(), ty, len, bounds: None });
                        let own = initialiser.get(scalars.len()..scalars.len() + layout.scalars);
                        let initialiser = own.map(|own| own.iter().map(|scalar| scalar.number()).collect());
                        self.uniforms.push(Declared { type_name, initialiser });
                        id
                    }
                };
                self.declared.insert(name.to_owned(), Scalar::Uniform(id, 0));
                scalars.extend((0..len).map(|component| Scalar::Uniform(id, component)));
            }
            (&Shape::Leaf(Leaf::Sampler(kind)), ..) => {
                let sampler = match self.declared.get(name) {
                    Some(&Scalar::Sampler(index)) if self.samplers[index as usize].kind == kind => index,
                    Some(_) => return Err(clash()),
                    None => self.add_sampler(name, kind),
                };
                self.declared.insert(name.to_owned(), Scalar::Sampler(sampler));
                scalars.push(Scalar::Sampler(sampler));
            }
            (Shape::Array(part, len), ..) => {
                for at in 0..*len {
                    self.declare_uniform(&format!("{name}[{at}]"), part, initialiser, scalars)?;
                }
            }
            (Shape::Struct(members), ..) => {
                for (member, part) in members {
                    self.declare_uniform(&member_name(name, member), part, initialiser, scalars)?;
                }
            }
            _ => return Err(unexpected(layout)),
        }
        Ok(())
    }

    fn add_sampler(&mut self, name: &str, kind: &'static str) -> u32 {
        let readings = &self.conventions.readings;
        let reading = readings.iter().rfind(|(known, _)| known == name);
        let reading = reading.map_or(self.conventions.usual_reading, |&(_, reading)| reading);
        let shape = match screentone_ir::Shape::of_sampler(kind).unwrap_or_default() {
            screentone_ir::Shape::Cube if reading.buffer.is_some() => screentone_ir::Shape::Flat,
            shape => shape,
        };
        self.program.samplers.push(screentone_ir::Sampler { name: name.to_owned(), shape });
        self.samplers.push(Sampler {
            name: name.to_owned(),
            kind,
            is_read: false,
            reading,
            place: Place::START,
        });
        self.samplers.len() as u32 - 1
    }
}

/// The members of a block with no name are globals.
fn member_name(block: &str, member: &str) -> String {
    let dot = if block.is_empty() { "" } else { "." };
    format!("{block}{dot}{}", names::original(member))
}

impl Translation<'_, '_> {
    /// Sets up a global that is no input. `runs_again` says whether the entry is called more than once for a pixel.
    pub fn declare_global(&mut self, id: Id, global: &Instruction, runs_again: bool) -> Result<()> {
        let module = self.module;
        let layout = module.layout(id)?;
        let constant = |constant| {
            let scalars = module.constants.get(&constant).filter(|scalars| scalars.len() == layout.scalars);
            scalars.cloned().ok_or_else(|| unexpected(global))
        };
        let initialiser = ids(global).next().map(constant).transpose()?;
        if matches!(class(global), Some(StorageClass::UniformConstant | StorageClass::Uniform)) {
            let mut scalars = Vec::new();
            let name = names::original(module.name(id));
            self.reader.declare_uniform(name, layout, &initialiser.unwrap_or_default(), &mut scalars)?;
            self.reader.globals.insert(id, Storage::fixed(layout, &scalars));
            return Ok(());
        }
        self.reader.private.insert(id);
        let is_written = module.usage(id).writes > 0;
        match initialiser {
            Some(scalars) if is_written => self.store(id, scalars)?,
            Some(scalars) => drop(self.reader.globals.insert(id, Storage::fixed(layout, &scalars))),
            None if runs_again && is_written => self.store(id, Scalar::zeros(layout))?,
            None => {}
        }
        Ok(())
    }

    /// The scalars of an input that no vertex shader of the author's feeds.
    fn input(
        &mut self,
        stage: &Stage,
        name: &str,
        layout: &Layout,
        is_read: bool,
        supplied: &mut Supplied,
    ) -> Result<Vec<Scalar>> {
        self.reader.spend(name.len())?;
        if let Shape::Struct(members) = &layout.shape {
            let mut scalars = Vec::new();
            for (member, part) in members {
                scalars.extend(self.input(stage, &member_name(name, member), part, is_read, supplied)?);
            }
            return Ok(scalars);
        }
        let type_name = layout.plain_name().unwrap_or_default();
        let varying = match (name, self.reader.conventions.varying(name)) {
            ("gl_FragCoord", _) => return Ok(self.fragment_coordinates(stage)),
            ("gl_FrontFacing", _) => return Ok(vec![Scalar::Const(Type::Bool, 1)]),
            ("gl_SamplePosition", _) => return Ok(vec![0.5.into(); 2]),
            ("gl_HelperInvocation" | "gl_SampleID" | "gl_PrimitiveID" | "gl_Layer", _) => None,
            (_, Some(varying)) if type_name.starts_with("vec") && !type_name.contains('[') => Some(varying),
            _ if type_name == "vec2" => {
                supplied.guessed.extend(is_read.then(|| name.to_owned()));
                Some(Varying::Place)
            }
            _ => {
                if is_read {
                    supplied.nothing.push(name.to_owned());
                }
                None
            }
        };
        let Some(varying) = varying else { return Ok(Scalar::zeros(layout).to_vec()) };
        if varying == Varying::Place && type_name == "vec2" {
            supplied.place.push(name.to_owned());
        } else {
            supplied.has_others |= is_read;
        }
        Ok(self.varying(varying)[..layout.scalars].to_vec())
    }

    fn fragment_coordinates(&mut self, stage: &Stage) -> Vec<Scalar> {
        let mut xy = [Input::X, Input::Y].map(Scalar::Input).to_vec();
        if stage.origin.is_upper_left {
            xy[1] = self.binary(Op::Sub, Scalar::Input(Input::Height), xy[1]);
        }
        if stage.origin.has_whole_centres {
            xy = self.each(Op::Sub, &[&xy, &[0.5.into()]]);
        }
        vec![xy[0], xy[1], 0.5.into(), 1.0.into()]
    }

    /// The four components of a varying that a host supplies.
    fn varying(&mut self, varying: Varying) -> Scalars {
        let position = [Input::X, Input::Y].map(Scalar::Input);
        let size = [Input::Width, Input::Height].map(Scalar::Input);
        let xy = match varying {
            Varying::Constant(numbers) => return numbers.map(Scalar::from).into(),
            Varying::Place => self.each(Op::Div, &[&position, &size]),
            Varying::PlaceFromTop => {
                let down = self.binary(Op::Sub, size[1], position[1]);
                self.each(Op::Div, &[&[position[0], down], &size])
            }
            Varying::Centred | Varying::Clip => {
                let middle = self.scale(&size, 0.5.into());
                let from_middle = self.each(Op::Sub, &[&position, &middle]);
                let unit = if varying == Varying::Clip { &middle[..] } else { &size[1..] };
                self.each(Op::Div, &[&from_middle, unit])
            }
        };
        [xy[0], xy[1], 0.0.into(), 1.0.into()].into()
    }

    /// Discards the pixel. If the target was cleared, it is instead marked to be drawn as transparent black.
    pub fn discard(&mut self) -> Result<()> {
        if !self.reader.conventions.is_cleared {
            self.builder.push(Stmt::Discard);
            return Ok(());
        }
        let variables = &mut self.reader.program.variables;
        let variable = *self.reader.discarded.get_or_insert_with(|| {
            variables.push(Variable { name: String::new(), ty: Type::Bool, len: 1, owner: None });
            VariableId(variables.len() as u32 - 1)
        });
        let value = self.value(Scalar::Const(Type::Bool, 1));
        self.builder.push(Stmt::Store { variable, element: Element::At(0), value });
        self.leave(None)
    }
}
