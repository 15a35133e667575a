//! Writing a [`Function`].

use crate::{Binding, Block, Expr, Function, Input, Location, Note, Op, Stmt, Type, Value};

/// Appends statements to a function, numbering and typing its values.
///
/// It writes just what it is told to. Which products are fused depends on that, and must not depend on
/// the optimiser.
#[derive(Debug)]
pub struct FunctionBuilder {
    function: Function,
    /// The blocks around the one being written, which is `function.body`; outermost first.
    outer: Vec<Block>,
    location: Option<Location>,
}

impl FunctionBuilder {
    /// Starts a function. Its arguments are `Value(0)`, `Value(1)` and so on.
    pub fn new(name: &str, parameters: &[Type], results: &[Type]) -> Self {
        let function = Function {
            name: name.to_owned(),
            location: None,
            parameters: parameters.len() as u32,
            results: results.to_vec(),
            types: parameters.to_vec(),
            body: Block::new(),
            bindings: Vec::new(),
        };
        Self { function, outer: Vec::new(), location: None }
    }

    /// The type of a value.
    pub fn type_of(&self, value: Value) -> Type {
        self.function.types[value.index()]
    }

    /// What the function returns.
    pub fn results(&self) -> &[Type] {
        &self.function.results
    }

    /// A new value, which a statement has yet to set.
    pub fn fresh(&mut self, ty: Type) -> Value {
        self.function.types.push(ty);
        Value(self.function.types.len() as u32 - 1)
    }

    /// Says where the statements and the names that follow are in the source.
    pub fn set_location(&mut self, location: Option<Location>) {
        self.location = location;
    }

    /// Where the statements that follow are in the source.
    pub fn location(&self) -> Option<Location> {
        self.location
    }

    /// Says where the function itself is defined, which is also where what follows is.
    pub fn set_defined_at(&mut self, location: Option<Location>) {
        self.function.location = location;
        self.location = location;
    }

    /// Appends a note to the open block, unless this is code that the source does not have.
    pub fn note(&mut self, note: Note) {
        if let Some(location) = self.location {
            self.function.body.note(note, location);
        }
    }

    /// The open block's last note, if that is of the present location.
    pub fn last_note(&mut self) -> Option<&mut Note> {
        self.function.body.last_note_at(self.location?)
    }

    /// Gives a value a name that it has in the source.
    pub fn name(&mut self, value: Value, name: impl Into<String>) {
        self.function.bindings.push(Binding { name: name.into(), value, location: self.location });
    }

    /// Appends a statement to the open block.
    pub fn push(&mut self, stmt: Stmt) {
        self.function.body.push(stmt, self.location);
    }

    /// Appends a [`Stmt::Let`].
    pub fn define(&mut self, ty: Type, expr: Expr) -> Value {
        let value = self.fresh(ty);
        self.push(Stmt::Let(value, expr));
        value
    }

    /// A float constant.
    pub fn float(&mut self, value: f32) -> Value {
        self.define(Type::F32, Expr::Const(value.to_bits()))
    }

    /// A signed constant.
    pub fn int(&mut self, value: i32) -> Value {
        self.define(Type::I32, Expr::Const(value as u32))
    }

    /// A fact about the pixel or the picture.
    pub fn input(&mut self, input: Input) -> Value {
        self.define(Type::F32, Expr::Input(input))
    }

    /// An operation. Operands of the wrong type are left for the validator to report.
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        let types: Vec<Type> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        self.define(op.result_type(&types).unwrap_or(Type::F32), Expr::Op(op, operands.to_vec()))
    }

    /// Starts an inner block. Statements go to it until [`Self::close`].
    pub fn open(&mut self) {
        self.outer.push(std::mem::take(&mut self.function.body));
    }

    /// Ends the innermost open block and returns it, to be put in a statement.
    ///
    /// # Panics
    /// If no block is open.
    pub fn close(&mut self) -> Block {
        let outer = self.outer.pop().expect("close follows open");
        std::mem::replace(&mut self.function.body, outer)
    }

    /// The finished function.
    ///
    /// # Panics
    /// If a block is still open.
    pub fn finish(self) -> Function {
        assert!(self.outer.is_empty(), "every opened block is closed");
        self.function
    }
}
