//! A SPIR-V module, indexed: its types, constants and functions, and how each variable is used.

use std::rc::Rc;

use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Dim, GlslStd450Op, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::{Invalid, Location, Type, Valid};

use super::interface::is_input;
use super::layout::{Layout, Leaf, Shape};
use super::scalar::{Scalar, Scalars};
use super::{Id, MAX_WORK, Result, ensure, unexpected};

/// WebGL allows structs four deep. Walks over a type recurse this deep.
const MAX_TYPE_DEPTH: u32 = 64;

/// How the whole module uses one variable.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Stores of the whole variable count 1 each, and those of a part 2.
    pub writes: u32,
    pub read: bool,
    /// Whether an element of an array in it is chosen at run time.
    pub indexed: bool,
}

/// Which way a parameter passes values.
#[derive(Clone, Copy, Debug)]
pub struct Direction {
    pub inward: bool,
    pub outward: bool,
}

#[derive(Default)]
pub struct Module<'m> {
    /// The function that the shader starts at.
    pub main: Id,
    pub functions: FxHashMap<Id, &'m dr::Function>,
    pub globals: Vec<&'m Instruction>,
    pub constants: FxHashMap<Id, Scalars>,
    names: FxHashMap<Id, &'m str>,
    /// By the label of each block, the location of each of its instructions, and by each function its own.
    locations: FxHashMap<Id, &'m [Option<Location>]>,
    /// The layout of each type and each value. A pointer has that of what it points at.
    layouts: FxHashMap<Id, Rc<Layout>>,
    /// The `layout(location = …)` of each variable that has one.
    slots: FxHashMap<Id, u32>,
    /// The varyings that are not interpolated.
    flat: FxHashSet<Id>,
    usage: FxHashMap<Id, Usage>,
    directions: FxHashMap<(Id, usize), Direction>,
    /// The scalars of the constants, the inputs and the globals' initialisers, which are made whether or not they are used.
    held_scalars: u64,
}

/// The ids among an instruction's operands.
pub fn ids(instruction: &Instruction) -> impl Iterator<Item = Id> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

/// The plain numbers among an instruction's operands.
pub fn literals(instruction: &Instruction) -> impl Iterator<Item = u32> {
    instruction.operands.iter().filter_map(|operand| match operand {
        Operand::LiteralBit32(word) | Operand::LiteralExtInstInteger(word) => Some(*word),
        _ => None,
    })
}

/// The first `N` ids among an instruction's operands.
pub fn first_ids<const N: usize>(instruction: &Instruction) -> Result<[Id; N]> {
    ids(instruction).take(N).collect::<Vec<_>>().try_into().map_err(|_| unexpected(instruction))
}

impl<'m> Module<'m> {
    pub fn new(source: &'m dr::Module, mut locations: &'m [Option<Location>]) -> Result<Self> {
        let entry = source.entry_points.first().ok_or_else(|| unexpected("no entry"))?;
        let mut module = Self { main: first_ids::<1>(entry)?[0], ..Self::default() };
        for annotation in &source.annotations {
            match annotation.operands[..] {
                [
                    Operand::IdRef(id),
                    Operand::Decoration(Decoration::Location),
                    Operand::LiteralBit32(at),
                ] => {
                    module.slots.insert(id, at);
                }
                [Operand::IdRef(id), Operand::Decoration(Decoration::Flat)] => {
                    module.flat.insert(id);
                }
                _ => {}
            }
        }
        let mut member_names = FxHashMap::default();
        for instruction in &source.debug_names {
            match &instruction.operands[..] {
                [Operand::IdRef(id), Operand::LiteralString(name)] => {
                    module.names.insert(*id, name);
                }
                [Operand::IdRef(id), Operand::LiteralBit32(member), Operand::LiteralString(name)] => {
                    member_names.insert((*id, *member as usize), name.as_str());
                }
                _ => {}
            }
        }
        for instruction in &source.types_global_values {
            module.declare(instruction, &member_names)?;
        }
        for function in &source.functions {
            if let Some(id) = function.def_id() {
                module.functions.insert(id, function);
            }
            module.survey(function)?;
            let definition = locations.split_off(..1).ok_or_else(|| unexpected("no locations"))?;
            module.locations.extend(function.def_id().map(|id| (id, definition)));
            for block in &function.blocks {
                let own = locations
                    .split_off(..block.instructions.len())
                    .ok_or_else(|| unexpected("no locations"))?;
                if let Some(label) = block.label_id() {
                    module.locations.insert(label, own);
                }
            }
        }
        Ok(module)
    }

    pub fn name(&self, id: Id) -> &'m str {
        self.names.get(&id).copied().unwrap_or_default()
    }

    /// The location of each instruction in the block with this label, or that of the function with this id.
    pub fn locations(&self, label: Id) -> Result<&'m [Option<Location>]> {
        self.locations.get(&label).copied().ok_or_else(|| unexpected(label))
    }

    pub fn layout(&self, id: Id) -> Result<&Rc<Layout>> {
        self.layouts.get(&id).ok_or_else(|| unexpected(id))
    }

    /// The type of each scalar of a value.
    pub fn scalar_types(&self, id: Id) -> Result<Vec<Type>> {
        Ok(self.layout(id)?.slots().iter().map(|slot| slot.leaf.held_as()).collect())
    }

    /// The `layout(location = …)` of a variable.
    pub fn location(&self, variable: Id) -> Option<u32> {
        self.slots.get(&variable).copied()
    }

    pub fn is_flat(&self, variable: Id) -> bool {
        self.flat.contains(&variable)
    }

    pub fn usage(&self, variable: Id) -> Usage {
        self.usage.get(&variable).copied().unwrap_or_default()
    }

    /// Whether this is the variable that glslang makes to carry one argument of one call.
    pub fn is_argument(&self, variable: Id) -> bool {
        self.name(variable) == "param"
    }

    pub fn direction(&self, function: Id, parameter: usize) -> Direction {
        let known = self.directions.get(&(function, parameter));
        known.copied().unwrap_or(Direction { inward: true, outward: false })
    }

    fn note_type(&mut self, instruction: &Instruction) -> Result<()> {
        if let (Some(id), Some(ty)) = (instruction.result_id, instruction.result_type) {
            self.layouts.insert(id, self.layout(ty)?.clone());
        }
        Ok(())
    }

    /// Records a type, a constant or a global variable. `members` has the names of the members of structs.
    fn declare(
        &mut self,
        instruction: &'m Instruction,
        members: &FxHashMap<(Id, usize), &str>,
    ) -> Result<()> {
        let Some(id) = instruction.result_id else { return Ok(()) };
        self.note_type(instruction)?;
        let is_bare_variable = instruction.class.opcode == Op::Variable && ids(instruction).next().is_none();
        if instruction.result_type.is_some() && (!is_bare_variable || is_input(instruction)) {
            self.held_scalars += self.layout(id)?.scalars as u64;
            if self.held_scalars > MAX_WORK {
                return Err(Invalid::TooLarge);
            }
        }
        let number = |bits| match self.layout(id)?.shape {
            Shape::Leaf(Leaf::Number(ty)) => Ok(Scalars::from([Scalar::Const(ty, bits)])),
            _ => Err(unexpected(instruction)),
        };
        let constant = match instruction.class.opcode {
            Op::Variable => {
                self.globals.push(instruction);
                return Ok(());
            }
            Op::ConstantTrue => number(1)?,
            Op::ConstantFalse => number(0)?,
            Op::Constant => number(literals(instruction).next().unwrap_or(0))?,
            Op::ConstantComposite => {
                let parts =
                    ids(instruction).map(|part| self.constants.get(&part).ok_or_else(|| unexpected(part)));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                let scalars: usize = parts.iter().map(|part| part.len()).sum();
                ensure(scalars == self.layout(id)?.scalars, instruction)?;
                parts.into_iter().flat_map(|part| part.iter().copied()).collect()
            }
            Op::ConstantNull | Op::Undef => Scalar::zeros(self.layout(id)?),
            _ => {
                let layout = self.new_layout(instruction, |index| members.get(&(id, index)).copied())?;
                if layout.depth > MAX_TYPE_DEPTH {
                    return Err(Invalid::TooDeep);
                }
                if layout.scalars as u64 > Valid::MAX_OPERATIONS {
                    return Err(Invalid::ArraysTooLarge((layout.scalars as u64).saturating_mul(4)));
                }
                self.layouts.insert(id, layout);
                return Ok(());
            }
        };
        self.constants.insert(id, constant);
        Ok(())
    }

    fn new_layout<'n>(
        &self,
        ty: &Instruction,
        member: impl Fn(usize) -> Option<&'n str>,
    ) -> Result<Rc<Layout>> {
        let inner = || self.layout(first_ids::<1>(ty)?[0]).cloned();
        // With no empty parts, a type's count of scalars bounds every walk over it.
        let filled = |part: Rc<Layout>| ensure(part.scalars > 0, ty).map(|()| part);
        let number = |ty| Shape::Leaf(Leaf::Number(ty));
        let literals: Vec<u32> = literals(ty).collect();
        Ok(Layout::new(match (ty.class.opcode, &literals[..]) {
            (Op::TypeVoid | Op::TypeFunction, _) => Shape::Struct(Vec::new()),
            (Op::TypeBool, _) => number(Type::Bool),
            (Op::TypeFloat, [32]) => number(Type::F32),
            (Op::TypeInt, [32, 1]) => number(Type::I32),
            (Op::TypeInt, [32, 0]) => number(Type::U32),
            (Op::TypeVector, &[count @ 2..=4]) if inner()?.is_number() => {
                Shape::Row(inner()?, count as usize)
            }
            (Op::TypeMatrix, &[count @ 2..=4]) if inner()?.is_vector() => {
                Shape::Row(inner()?, count as usize)
            }
            (Op::TypeArray, _) => match self.constants.get(&first_ids::<2>(ty)?[1]).map(|len| &len[..]) {
                Some(&[Scalar::Const(_, len @ 1..)]) => Shape::Array(filled(inner()?)?, len as usize),
                _ => return Err(unexpected(ty)),
            },
            (Op::TypeStruct, _) => {
                let named = |(index, part)| {
                    Ok((member(index).unwrap_or_default().into(), filled(self.layout(part)?.clone())?))
                };
                Shape::Struct(ids(ty).enumerate().map(named).collect::<Result<_>>()?)
            }
            (Op::TypeImage, &[depth, arrayed, ..]) => {
                Shape::Leaf(Leaf::Sampler(match (ty.operands.get(1), inner()?.leaf()) {
                    _ if depth == 1 => "shadow sampler",
                    (_, Some(Leaf::Number(Type::I32 | Type::U32))) => "integer sampler",
                    (Some(Operand::Dim(Dim::DimCube)), _) => "samplerCube",
                    (Some(Operand::Dim(Dim::Dim3D)), _) => "sampler3D",
                    (Some(Operand::Dim(Dim::Dim1D)), _) => crate::Sampler::LINE,
                    (Some(Operand::Dim(Dim::DimRect)), _) => crate::Sampler::RECTANGLE,
                    _ if arrayed == 1 => "sampler2DArray",
                    _ => "sampler2D",
                }))
            }
            (Op::TypeSampledImage | Op::TypePointer, _) => return inner(),
            _ => return Err(unexpected(ty)),
        }))
    }

    /// Notes the type of each of a function's values, how it uses each variable, and which way its calls pass values.
    fn survey(&mut self, function: &dr::Function) -> Result<()> {
        let mut roots = FxHashMap::<Id, Id>::default();
        let mut arguments = Vec::new();
        for instruction in function.all_inst_iter() {
            self.note_type(instruction)?;
            let root = |pointer: Id| roots.get(&pointer).copied().unwrap_or(pointer);
            let written = match instruction.class.opcode {
                Op::Store => ids(instruction).next(),
                Op::ExtInst if literals(instruction).next() == Some(GlslStd450Op::Modf as u32) => {
                    ids(instruction).last()
                }
                Op::Load => {
                    self.usage.entry(root(first_ids::<1>(instruction)?[0])).or_default().read = true;
                    None
                }
                Op::AccessChain => {
                    let indexed = self.indexes_array(instruction)?;
                    let root = root(first_ids::<1>(instruction)?[0]);
                    self.usage.entry(root).or_default().indexed |= indexed;
                    if let Some(pointer) = instruction.result_id {
                        roots.insert(pointer, root);
                    }
                    continue;
                }
                Op::FunctionCall => {
                    let [callee] = first_ids(instruction)?;
                    arguments.extend(ids(instruction).skip(1).enumerate().map(|(at, id)| (callee, at, id)));
                    None
                }
                _ => None,
            };
            if let Some(pointer) = written {
                self.usage.entry(root(pointer)).or_default().writes +=
                    if root(pointer) == pointer { 1 } else { 2 };
            }
        }
        // SPIR-V drops `in` and `out`, but a caller fills only the one and reads back only the other.
        for (callee, position, variable) in arguments {
            if self.is_argument(variable) {
                let Usage { writes, read, .. } = self.usage(variable);
                self.directions.insert((callee, position), Direction { inward: writes > 0, outward: read });
            }
        }
        Ok(())
    }

    /// Whether an access chain chooses an element of an array at run time.
    fn indexes_array(&self, chain: &Instruction) -> Result<bool> {
        let mut layout = self.layout(first_ids::<1>(chain)?[0])?;
        for index in ids(chain).skip(1) {
            let at = match self.constants.get(&index).and_then(|index| index.first()) {
                Some(&Scalar::Const(_, at)) => at as usize,
                _ if matches!(layout.shape, Shape::Array(..)) => return Ok(true),
                _ => 0,
            };
            layout = layout.part(at).ok_or_else(|| unexpected(chain))?.0;
        }
        Ok(false)
    }
}
