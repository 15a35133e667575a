//! The rules that back ends rely on, checked once.

use std::collections::HashSet;
use std::ops::Deref;

use crate::{
    Element, Expr, Function, FunctionBuilder, FunctionId, Level, Lookup, Program, SamplerId, Shape, Stmt,
    Type, Value, VariableId,
};

/// A [`Program`] that is well formed and within the limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Valid {
    program: Program,
    sizes: Vec<u64>,
    discards: bool,
}

impl Valid {
    /// The most operations in the entry once every call is inlined.
    pub const MAX_OPERATIONS: u64 = 1_000_000;
    /// The most bytes of arrays in one pixel.
    pub const MAX_ARRAY_BYTES: u64 = 64 << 10;
    /// The deepest nesting of blocks and calls together. Passes over a program recurse this deep.
    pub const MAX_NESTING: u32 = 1024;
    /// Enough stack for any such pass, even unoptimised.
    pub const STACK_BYTES: usize = 32 << 20;

    /// The operations in a function once every call is inlined.
    pub fn inlined_size(&self, function: FunctionId) -> u64 {
        self.sizes[function.index()]
    }

    /// Whether a pixel can reach a [`Stmt::Discard`].
    pub fn discards(&self) -> bool {
        self.discards
    }

    /// The function that a pixel runs.
    pub fn entry(&self) -> FunctionId {
        FunctionId(self.functions.len() as u32 - 1)
    }

    /// A program whose only output, and so whose colour, is the one at this index of [`Program::outputs`].
    ///
    /// It calls the old entry and passes on four of its results. Cutting the others out of the entry could change
    /// which products are fused, and then an output drawn alone would differ from the same one drawn with the rest.
    ///
    /// # Panics
    /// If there is no such output.
    pub fn with_output(&self, index: usize) -> Self {
        let (name, encoding) = self.outputs().nth(index).expect("the program has that output");
        if self.other_outputs.is_empty() {
            return self.clone();
        }
        let mut entry = FunctionBuilder::new(name, &[], &[Type::F32; 4]);
        let results: Vec<Value> = (0..4 * self.outputs().count()).map(|_| entry.fresh(Type::F32)).collect();
        let chosen = results[4 * index..][..4].to_vec();
        entry.push(Stmt::Call { function: self.entry(), arguments: Vec::new(), results });
        entry.push(Stmt::Return(chosen));

        let mut program = Program { encoding, other_outputs: Vec::new(), ..self.program.clone() };
        program.functions.push(entry.finish());
        program.validate().expect("a program with several outputs leaves room for one more call")
    }
}

impl Deref for Valid {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

/// The operations that [`Valid::with_output`] adds: a function, its call and its return.
const CHOOSING_OPERATIONS: u64 = 3;

/// Why a [`Program`] was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    /// It has too many operations after inlining.
    #[error("the shader has more than {max} operations once its calls are inlined", max = Valid::MAX_OPERATIONS)]
    TooLarge,
    /// Its arrays take this many bytes.
    #[error("the shader's arrays take {0} bytes a pixel, and the limit is {max}", max = Valid::MAX_ARRAY_BYTES)]
    ArraysTooLarge(u64),
    /// One list in its source is longer than this.
    #[error("an array's initialiser has more than the limit of {0} elements")]
    ListTooLong(usize),
    /// Its blocks and calls nest too deep.
    #[error("the shader's blocks and calls nest more than {max} deep", max = Valid::MAX_NESTING)]
    TooDeep,
    /// Its source asks for something that cannot be done, which the text says in full.
    #[error("{0}")]
    Refused(String),
    /// The front end that wrote it has a bug.
    #[error("malformed program: {0}")]
    Malformed(String),
}

impl Program {
    /// Checks types, scopes, indices and limits.
    pub fn validate(self) -> Result<Valid, Invalid> {
        let outputs = self.outputs().count();
        let is_entry =
            |entry: &Function| entry.parameters == 0 && entry.results == vec![Type::F32; 4 * outputs];
        ensure(self.functions.last().is_some_and(is_entry), || {
            "the entry takes nothing and returns four floats for each output".into()
        })?;
        let names: HashSet<&str> = self.outputs().map(|(name, _)| name).collect();
        ensure(names.len() == outputs, || "two outputs have one name".into())?;
        ensure(self.variables.iter().all(|variable| variable.len > 0), || "a variable is empty".into())?;
        ensure(self.tables.iter().all(|table| !table.words.is_empty()), || "a table is empty".into())?;

        let arrays = self.variables.iter().filter(|variable| variable.len > 1);
        let array_bytes = arrays.map(|array| 4 * u64::from(array.len)).sum();
        if array_bytes > Valid::MAX_ARRAY_BYTES {
            return Err(Invalid::ArraysTooLarge(array_bytes));
        }

        // Each call zeroes its locals, so they count towards its size.
        let mut local_elements = vec![0; self.functions.len()];
        for variable in &self.variables {
            if let Some(owner) = variable.owner {
                *found(local_elements.get_mut(owner.index()), owner)? += u64::from(variable.len);
            }
        }
        let mut extents = Vec::new();
        for (function, size) in self.functions.iter().zip(local_elements) {
            let mut state = vec![State::Unset; function.types.len()];
            state.iter_mut().take(function.parameters as usize).for_each(|state| *state = State::Visible);
            ensure(function.parameters as usize <= state.len(), || "a parameter has no type".into())?;
            let extent = Extent { size: size + 1, nesting: 0, discards: false };
            let mut checker =
                Checker { program: &self, function, earlier: &extents, state, visible: Vec::new(), extent };
            checker.block(&function.body, Context::default(), None)?;
            for binding in &function.bindings {
                found(
                    checker.state.get(binding.value.index()).filter(|&&state| state != State::Unset),
                    binding,
                )?;
            }
            extents.push(checker.extent);
        }

        let mut entry = extents[extents.len() - 1];
        if outputs > 1 {
            entry.size = entry.size.saturating_add(CHOOSING_OPERATIONS);
            entry.nesting += 1;
        }
        if entry.size > Valid::MAX_OPERATIONS {
            return Err(Invalid::TooLarge);
        }
        if entry.nesting > Valid::MAX_NESTING {
            return Err(Invalid::TooDeep);
        }
        let sizes = extents.iter().map(|extent| extent.size).collect();
        Ok(Valid { program: self, sizes, discards: entry.discards })
    }
}

fn ensure(holds: bool, message: impl FnOnce() -> String) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::Malformed(message())) }
}

/// The item, or else an error that names what was looked for.
fn found<T>(item: Option<T>, what: impl std::fmt::Debug) -> Result<T, Invalid> {
    item.ok_or_else(|| Invalid::Malformed(format!("{what:?} is not available here")))
}

/// How far a value has come in its life. It is set once, and can be read until its block ends.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Unset,
    Visible,
    OutOfScope,
}

/// How large and how deep a function is, its calls inlined.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    nesting: u32,
    discards: bool,
}

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
struct Context {
    nesting: u32,
    can_break: bool,
    can_continue: bool,
}

/// Validates one function.
struct Checker<'a> {
    program: &'a Program,
    function: &'a Function,
    /// The extents of the functions before this one. Only those may be called, so nothing is recursive.
    earlier: &'a [Extent],
    state: Vec<State>,
    /// The values that are in scope, in the order that they were set.
    visible: Vec<Value>,
    extent: Extent,
}

impl Checker<'_> {
    /// `condition` is a boolean that must be visible at the block's end.
    fn block(&mut self, block: &[Stmt], context: Context, condition: Option<Value>) -> Result<(), Invalid> {
        let context = Context { nesting: context.nesting + 1, ..context };
        self.reach(context.nesting)?;
        let outer = self.visible.len();
        for stmt in block {
            self.stmt(stmt, context)?;
        }
        if let Some(condition) = condition {
            self.expect(&[condition], &[Type::Bool])?;
        }
        for value in self.visible.drain(outer..) {
            self.state[value.index()] = State::OutOfScope;
        }
        Ok(())
    }

    /// Notes that the function nests at least this deep.
    fn reach(&mut self, nesting: u32) -> Result<(), Invalid> {
        self.extent.nesting = self.extent.nesting.max(nesting);
        if nesting > Valid::MAX_NESTING { Err(Invalid::TooDeep) } else { Ok(()) }
    }

    fn stmt(&mut self, stmt: &Stmt, context: Context) -> Result<(), Invalid> {
        // A constant costs nothing at run time, so it does not count towards the limit.
        if !matches!(stmt, Stmt::Let(_, Expr::Const(_))) {
            self.extent.size = self.extent.size.saturating_add(1);
        }
        match stmt {
            Stmt::Let(value, expr) => {
                let declared = *found(self.function.types.get(value.index()), value)?;
                let ty = self.expr(expr, declared)?;
                self.set(&[*value], &[ty])
            }
            Stmt::Store { variable, element, value } => {
                self.expect(&[*value], &[self.element(*variable, *element)?])
            }
            Stmt::Sample { sampler, lookup, results } => {
                let shape = self.sampler(*sampler)?;
                let (lists, is_for_cube) = match &**lookup {
                    Lookup::Filtered { uv, level: Level::Gradient { dx, dy }, offset } => {
                        (vec![uv, dx, dy], *offset == [0; 3])
                    }
                    Lookup::Filtered { uv, offset, .. } => (vec![uv], *offset == [0; 3]),
                    Lookup::Texel { xy, .. } => (vec![xy], false),
                };
                let fits = lists.iter().all(|list| list.len() == shape.coordinates());
                ensure(fits && (is_for_cube || shape != Shape::Cube), || format!("{lookup:?} of {shape:?}"))?;
                let operands = lookup.operands();
                let ty = if matches!(**lookup, Lookup::Texel { .. }) { Type::I32 } else { Type::F32 };
                self.expect(&operands, &vec![ty; operands.len()])?;
                self.set(results, &[Type::F32; 4])
            }
            Stmt::Call { function, arguments, results } => {
                let extent = *found(self.earlier.get(function.index()), function)?;
                self.extent.size = self.extent.size.saturating_add(extent.size);
                self.extent.discards |= extent.discards;
                self.reach(context.nesting + extent.nesting)?;
                let callee = &self.program.functions[function.index()];
                self.expect(arguments, &callee.types[..callee.parameters as usize])?;
                self.set(results, &callee.results)
            }
            Stmt::If { condition, then, otherwise } => {
                self.expect(&[*condition], &[Type::Bool])?;
                self.block(then, context, None)?;
                self.block(otherwise, context, None)
            }
            Stmt::Loop(repeat) => {
                let inside = Context { can_break: true, can_continue: false, ..context };
                self.block(&repeat.test, inside, repeat.condition)?;
                self.block(&repeat.body, Context { can_continue: true, ..inside }, None)?;
                self.block(&repeat.step, inside, None)
            }
            Stmt::Breakable(block) => self.block(block, Context { can_break: true, ..context }, None),
            Stmt::Break => ensure(context.can_break, || "a break has nothing to leave".into()),
            Stmt::Continue => ensure(context.can_continue, || "a continue is outside a loop's body".into()),
            Stmt::Return(values) => self.expect(values, &self.function.results),
            Stmt::Discard => {
                self.extent.discards = true;
                Ok(())
            }
        }
    }

    fn expr(&self, expr: &Expr, declared: Type) -> Result<Type, Invalid> {
        match expr {
            Expr::Const(bits) => {
                ensure(declared != Type::Bool || *bits <= 1, || "a boolean is 0 or 1".into())?;
                Ok(declared)
            }
            Expr::Input(_) => Ok(Type::F32),
            Expr::Uniform(id, component) => {
                let uniform = self.program.uniforms.get(id.index());
                Ok(found(uniform.filter(|uniform| *component < uniform.len), expr)?.ty)
            }
            Expr::Load(variable, element) => self.element(*variable, *element),
            Expr::Table(table, index) => {
                self.index(*index)?;
                Ok(found(self.program.tables.get(table.index()), table)?.ty)
            }
            Expr::TextureSide(sampler, axis, level) => {
                let axes = if self.sampler(*sampler)? == Shape::Volume { 3 } else { 2 };
                ensure(*axis < axes, || format!("{sampler:?} has no axis {axis}"))?;
                self.expect(&[*level], &[Type::I32])?;
                Ok(Type::I32)
            }
            Expr::Op(op, operands) => {
                let types = self.types(operands)?;
                op.result_type(&types).ok_or_else(|| Invalid::Malformed(format!("{op:?} of {types:?}")))
            }
        }
    }

    fn element(&self, id: VariableId, element: Element) -> Result<Type, Invalid> {
        let this = FunctionId(self.earlier.len() as u32);
        let variable = self.program.variables.get(id.index());
        let variable =
            found(variable.filter(|variable| variable.owner.is_none_or(|owner| owner == this)), id)?;
        match element {
            Element::At(at) => ensure(at < variable.len, || format!("{id:?} has no element {at}"))?,
            Element::Indexed(index) => self.index(index)?,
        }
        Ok(variable.ty)
    }

    fn index(&self, index: Value) -> Result<(), Invalid> {
        let integer = matches!(self.types(&[index])?[..], [Type::I32 | Type::U32]);
        ensure(integer, || "an index is not an integer".into())
    }

    fn sampler(&self, sampler: SamplerId) -> Result<Shape, Invalid> {
        Ok(found(self.program.samplers.get(sampler.index()), sampler)?.shape)
    }

    fn types(&self, values: &[Value]) -> Result<Vec<Type>, Invalid> {
        let type_of = |value: &Value| {
            found(self.state.get(value.index()).filter(|&&state| state == State::Visible), value)?;
            Ok(self.function.types[value.index()])
        };
        values.iter().map(type_of).collect()
    }

    fn expect(&self, values: &[Value], expected: &[Type]) -> Result<(), Invalid> {
        let types = self.types(values)?;
        ensure(types == expected, || format!("{types:?} where {expected:?} is needed"))
    }

    /// Brings values into scope, and checks that they are new and have these types.
    fn set(&mut self, values: &[Value], types: &[Type]) -> Result<(), Invalid> {
        for value in values {
            let state = self.state.get_mut(value.index()).filter(|state| **state == State::Unset);
            *found(state, value)? = State::Visible;
            self.visible.push(*value);
        }
        self.expect(values, types)
    }
}
