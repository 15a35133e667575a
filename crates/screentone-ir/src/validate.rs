//! The rules that back ends rely on, checked once.

use std::ops::Deref;

use crate::{
    Element, Expr, Function, FunctionId, Level, Lookup, Program, SamplerId, Shape, Stmt, Type, Value,
    VariableId,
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
}

impl Deref for Valid {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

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
    /// The front end that wrote it has a bug.
    #[error("malformed program: {0}")]
    Malformed(String),
}

impl Program {
    /// Checks types, scopes, indices and limits.
    pub fn validate(self) -> Result<Valid, Invalid> {
        let entry = self.functions.last();
        let returns_colour = entry.is_some_and(|f| f.parameters == 0 && f.results == [Type::F32; 4]);
        ensure(returns_colour, || "the entry takes nothing and returns four floats".into())?;
        let empty =
            self.variables.iter().any(|v| v.len == 0) || self.tables.iter().any(|t| t.words.is_empty());
        ensure(!empty, || "a variable or a table is empty".into())?;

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
            checker.block(&function.body, Place::default(), None)?;
            extents.push(checker.extent);
        }
        let sizes: Vec<u64> = extents.iter().map(|extent| extent.size).collect();
        match sizes.last() {
            Some(&size) if size > Valid::MAX_OPERATIONS => Err(Invalid::TooLarge),
            _ => Ok(Valid {
                program: self,
                sizes,
                discards: extents.last().is_some_and(|entry| entry.discards),
            }),
        }
    }
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::Malformed(fault())) }
}

fn found<T>(item: Option<T>, what: impl std::fmt::Debug) -> Result<T, Invalid> {
    item.ok_or_else(|| Invalid::Malformed(format!("{what:?} is not available here")))
}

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

#[derive(Clone, Copy, Default)]
struct Place {
    nesting: u32,
    can_break: bool,
    can_continue: bool,
}

struct Checker<'a> {
    program: &'a Program,
    function: &'a Function,
    earlier: &'a [Extent],
    state: Vec<State>,
    visible: Vec<Value>,
    extent: Extent,
}

impl Checker<'_> {
    /// `condition` is a boolean that must be visible at the block's end.
    fn block(&mut self, block: &[Stmt], place: Place, condition: Option<Value>) -> Result<(), Invalid> {
        let place = Place { nesting: place.nesting + 1, ..place };
        self.reach(place.nesting)?;
        let outer = self.visible.len();
        for stmt in block {
            self.stmt(stmt, place)?;
        }
        self.expect(condition.as_slice(), &[Type::Bool][..condition.iter().len()])?;
        for value in self.visible.drain(outer..) {
            self.state[value.index()] = State::OutOfScope;
        }
        Ok(())
    }

    fn reach(&mut self, nesting: u32) -> Result<(), Invalid> {
        self.extent.nesting = self.extent.nesting.max(nesting);
        if nesting > Valid::MAX_NESTING { Err(Invalid::TooDeep) } else { Ok(()) }
    }

    fn stmt(&mut self, stmt: &Stmt, place: Place) -> Result<(), Invalid> {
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
                self.reach(place.nesting + extent.nesting)?;
                let callee = &self.program.functions[function.index()];
                self.expect(arguments, &callee.types[..callee.parameters as usize])?;
                self.set(results, &callee.results)
            }
            Stmt::If { condition, then, otherwise } => {
                self.expect(&[*condition], &[Type::Bool])?;
                self.block(then, place, None)?;
                self.block(otherwise, place, None)
            }
            Stmt::Loop(repeat) => {
                let inside = Place { can_break: true, can_continue: false, ..place };
                self.block(&repeat.test, inside, repeat.condition)?;
                self.block(&repeat.body, Place { can_continue: true, ..inside }, None)?;
                self.block(&repeat.step, inside, None)
            }
            Stmt::Breakable(block) => self.block(block, Place { can_break: true, ..place }, None),
            Stmt::Break => ensure(place.can_break, || "a break has nothing to leave".into()),
            Stmt::Continue => ensure(place.can_continue, || "a continue is outside a loop's body".into()),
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
        let variable = found(variable.filter(|v| v.owner.is_none_or(|owner| owner == this)), id)?;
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
            let visible = self.state.get(value.index()) == Some(&State::Visible);
            found(visible.then(|| self.function.types[value.index()]), value)
        };
        values.iter().map(type_of).collect()
    }

    fn expect(&self, values: &[Value], expected: &[Type]) -> Result<(), Invalid> {
        let types = self.types(values)?;
        ensure(types == expected, || format!("{types:?} where {expected:?} is needed"))
    }

    fn set(&mut self, values: &[Value], types: &[Type]) -> Result<(), Invalid> {
        for value in values {
            let state = self.state.get_mut(value.index()).filter(|state| **state == State::Unset);
            *found(state, value)? = State::Visible;
            self.visible.push(*value);
        }
        self.expect(values, types)
    }
}
