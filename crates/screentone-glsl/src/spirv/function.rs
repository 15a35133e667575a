//! Functions and calls.
//!
//! A parameter that SPIR-V passes by pointer is copied in as arguments and out as further results, which
//! is how GLSL defines it. A function is translated once for each set of samplers that it is given.

use rspirv::dr::{self, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::{AssignmentKind, FunctionBuilder, FunctionId, Location, Stmt, Type, Value, VariableId};

use super::flow::Exits;
use super::layout::Leaf;
use super::memory::{Pointer, Storage};
use super::module::{Module, first_ids, ids};
use super::scalar::{Scalar, Scalars};
use super::{Id, Reader, Result, ensure, unexpected};
use crate::names;

/// A function, and for each sampler among its arguments which one that is, if it is known.
pub type Instance = (Id, Vec<Option<u32>>);

/// A function that is being translated.
pub struct Translation<'r, 'm> {
    pub reader: &'r mut Reader<'m>,
    pub module: &'m Module<'m>,
    pub builder: FunctionBuilder,
    pub blocks: FxHashMap<Id, &'m dr::Block>,
    /// The blocks that have been translated. Structured code leads to each only once.
    pub visited: FxHashSet<Id>,
    pub values: FxHashMap<Id, Scalars>,
    pub pointers: FxHashMap<Id, Pointer>,
    pub locals: FxHashMap<Id, Storage>,
    /// Where each variable is first stored to.
    pub declarations: FxHashMap<Id, Option<Location>>,
    /// The variables of the program that were made for this function.
    pub owned: Vec<VariableId>,
    /// The values that stand for a missing initialiser.
    pub unset: FxHashSet<Id>,
    /// The parameters whose last values are returned.
    pub outputs: Vec<Id>,
    pub exits: Exits,
    /// How many loops are open.
    pub loops: u32,
    /// Whether every call runs the present statement, unless it has returned.
    pub is_unconditional: bool,
    /// Whether a value made here can be seen wherever a variable declared here can.
    pub values_outlast_scope: bool,
}

impl<'r, 'm> Translation<'r, 'm> {
    pub fn new(reader: &'r mut Reader<'m>, builder: FunctionBuilder) -> Self {
        Self {
            module: reader.module,
            reader,
            builder,
            blocks: FxHashMap::default(),
            visited: FxHashSet::default(),
            values: FxHashMap::default(),
            pointers: FxHashMap::default(),
            locals: FxHashMap::default(),
            declarations: FxHashMap::default(),
            owned: Vec::new(),
            unset: FxHashSet::default(),
            outputs: Vec::new(),
            exits: Exits::default(),
            loops: 0,
            is_unconditional: true,
            values_outlast_scope: true,
        }
    }

    /// Adds the function to the program.
    pub fn finish(self) -> FunctionId {
        let program = &mut self.reader.program;
        let id = FunctionId(program.functions.len() as u32);
        for variable in &self.owned {
            program.variables[variable.index()].owner = Some(id);
        }
        program.functions.push(self.builder.finish());
        let declared = |(local, storage)| (local, storage, self.declarations.get(&local).copied().flatten());
        self.reader.add_symbols(Some(id), self.locals.into_iter().map(declared).collect());
        id
    }

    pub fn operand(&self, id: Id) -> Result<Scalars> {
        self.values.get(&id).or_else(|| self.module.constants.get(&id)).cloned().ok_or_else(|| unexpected(id))
    }

    /// The values of some ids, each of which must have from 1 to `most` scalars.
    pub fn operands(&self, ids: impl Iterator<Item = Id>, most: usize) -> Result<Vec<Scalars>> {
        let checked = |id| {
            let scalars = self.operand(id)?;
            ensure((1..=most).contains(&scalars.len()), id)?;
            Ok(scalars)
        };
        ids.map(checked).collect()
    }

    pub fn scalar(&self, id: Id) -> Result<Scalar> {
        self.operand(id)?.first().copied().ok_or_else(|| unexpected(id))
    }

    pub fn call_instruction(&mut self, call: &Instruction) -> Result<Scalars> {
        let [callee] = first_ids(call)?;
        let operands: Vec<Id> = ids(call).skip(1).collect();
        self.call(callee, &operands)
    }

    /// Writes a call, copies its `out` arguments back, and returns its value.
    pub fn call(&mut self, callee: Id, operands: &[Id]) -> Result<Scalars> {
        self.check_arguments(callee, operands)?;
        let mut arguments = Vec::new();
        let mut samplers = Vec::new();
        for (position, &operand) in operands.iter().enumerate() {
            if !self.module.direction(callee, position).inward {
                continue;
            }
            let scalars = self.operand(operand).or_else(|_| self.load(operand))?;
            self.reader.spend(scalars.len())?;
            for (slot, &scalar) in self.module.layout(operand)?.slots().iter().zip(scalars.iter()) {
                let known = if let Scalar::Sampler(sampler) = scalar { Some(sampler) } else { None };
                if matches!(slot.leaf, Leaf::Sampler(_)) {
                    samplers.push(known);
                }
                if known.is_none() {
                    arguments.push(self.value(scalar));
                }
            }
        }

        let function = self.reader.instance((callee, samplers))?;
        let types = &self.reader.program.functions[function.index()].results;
        let results: Vec<Value> = types.iter().map(|&ty| self.builder.fresh(ty)).collect();
        self.builder.push(Stmt::Call { function, arguments, results: results.clone() });

        let mut results = results.into_iter().map(Scalar::Value);
        let returned = results.by_ref().take(self.module.layout(callee)?.scalars).collect();
        for (position, &operand) in operands.iter().enumerate() {
            if self.module.direction(callee, position).outward {
                self.store(operand, results.by_ref().take(self.module.layout(operand)?.scalars).collect())?;
            }
        }
        Ok(returned)
    }

    /// Checks that a call has an argument of the right size for each parameter.
    fn check_arguments(&self, callee: Id, operands: &[Id]) -> Result<()> {
        let parameters = &self.module.functions.get(&callee).ok_or_else(|| unexpected(callee))?.parameters;
        ensure(parameters.len() == operands.len(), callee)?;
        for (parameter, &operand) in parameters.iter().filter_map(|own| own.result_id).zip(operands) {
            ensure(self.module.layout(parameter)?.scalars == self.module.layout(operand)?.scalars, operand)?;
        }
        Ok(())
    }

    /// Leaves the function, with zeros if it should return a value and has none.
    pub fn leave(&mut self, returned: Option<Id>) -> Result<()> {
        let mut scalars = match returned {
            Some(id) => self.operand(id)?.to_vec(),
            None => Vec::new(),
        };
        if let Some(id) = returned {
            self.note_value(AssignmentKind::Result, "return", &[], self.module.layout(id)?, &scalars);
        }
        for output in self.outputs.clone() {
            scalars.extend_from_slice(&self.load(output)?);
        }
        let results = self.builder.results();
        let missing = results[..results.len().saturating_sub(scalars.len())].iter();
        let scalars: Vec<Scalar> = missing.map(|&ty| Scalar::Const(ty, 0)).chain(scalars).collect();
        self.reader.spend(scalars.len())?;
        let values = self.values(&scalars);
        self.builder.push(Stmt::Return(values));
        Ok(())
    }
}

impl Reader<'_> {
    /// Returns the program's function for an instance, which is translated when it is first called.
    fn instance(&mut self, instance: Instance) -> Result<FunctionId> {
        if let Some(&function) = self.instances.get(&instance) {
            return Ok(function);
        }
        let function = self.translate(instance.0, &instance.1)?;
        self.instances.insert(instance, function);
        Ok(function)
    }

    fn translate(&mut self, id: Id, samplers: &[Option<u32>]) -> Result<FunctionId> {
        let module = self.module;
        let source = *module.functions.get(&id).ok_or_else(|| unexpected(id))?;
        let types_of = |id| Ok(module.layout(id)?.slots().into_iter().map(|slot| slot.leaf.held_as()));
        let mut parameters: Vec<Type> = Vec::new();
        let mut results: Vec<Type> = types_of(id)?.collect();
        self.spend(results.len() + source.blocks.len())?;
        let mut arguments = Vec::new();
        let mut outputs = Vec::new();
        let mut samplers = samplers.iter();
        for (position, parameter) in source.parameters.iter().filter_map(|p| p.result_id).enumerate() {
            let direction = module.direction(id, position);
            let argument = |leaf: Leaf| {
                // A sampler that this instance knows needs no parameter.
                if matches!(leaf, Leaf::Sampler(_))
                    && let Some(&Some(known)) = samplers.next()
                {
                    return Scalar::Sampler(known);
                }
                parameters.push(leaf.held_as());
                Scalar::Value(Value(parameters.len() as u32 - 1))
            };
            let leaves = module.layout(parameter)?.slots().into_iter().map(|slot| slot.leaf);
            let given: Option<Scalars> =
                if direction.inward { Some(leaves.map(argument).collect()) } else { None };
            arguments.push((parameter, given));
            if direction.outward {
                results.extend(types_of(parameter)?);
                outputs.push(parameter);
            }
            self.spend(module.layout(parameter)?.scalars)?;
        }

        // glslang appends the parameter types to the name.
        let name = names::original(module.name(id).split('(').next().unwrap_or_default());
        let mut function = Translation::new(self, FunctionBuilder::new(name, &parameters, &results));
        function.outputs = outputs;
        function.blocks = source.blocks.iter().filter_map(|block| Some((block.label_id()?, block))).collect();
        function.builder.set_defined_at(module.locations(id)?[0]);
        for (parameter, argument) in arguments {
            function.declarations.insert(parameter, None);
            match argument {
                Some(scalars) => function.bind(parameter, scalars)?,
                None => function.unbound(parameter)?,
            }
        }
        let first = source.blocks.first().and_then(dr::Block::label_id).ok_or_else(|| unexpected(id))?;
        function.walk(first, None)?;
        Ok(function.finish())
    }
}
