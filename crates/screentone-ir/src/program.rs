//! The [`Program`]: what one pixel does.

use crate::{Block, Op, Shape, Symbol};

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// A scalar that is set once, visible from there to the end of its block. Indexes [`Function::types`].
    Value;
    /// Indexes [`Program::functions`].
    FunctionId;
    /// Indexes [`Program::variables`].
    VariableId;
    /// Indexes [`Program::uniforms`].
    UniformId;
    /// Indexes [`Program::tables`].
    TableId;
    /// Indexes [`Program::samplers`].
    SamplerId;
    /// A place in the source. It indexes a list that the front end keeps, and means nothing to a back end.
    Location;
}

/// The type of a scalar. Where a scalar is held as 32 bits, a boolean is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Type {
    F32,
    I32,
    U32,
    Bool,
}

/// What one pixel does: scalar, typed and structured.
///
/// Values are in SSA form. State that crosses a branch or goes round a loop lives in variables.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Each function calls only earlier ones. The last is the entry: it takes nothing, and returns red, green, blue and
    /// alpha for each output in turn. The first output is the colour.
    pub functions: Vec<Function>,
    /// The mutable state of one pixel.
    pub variables: Vec<Variable>,
    /// Inputs that hold for a frame. A back end takes their components as one list of words, in order.
    pub uniforms: Vec<Uniform>,
    /// Constant arrays.
    pub tables: Vec<Table>,
    /// The images that can be sampled.
    pub samplers: Vec<Sampler>,
    /// What the entry's colour means.
    pub encoding: Encoding,
    /// The outputs that follow the colour. A back end draws the colour alone unless it is asked for more, and
    /// [`Valid::with_output`](crate::Valid::with_output) makes any output the colour.
    pub other_outputs: Vec<Output>,
    /// The names that the source declares.
    pub symbols: Vec<Symbol>,
}

impl Program {
    /// The name of the first output.
    pub const COLOUR: &str = "colour";

    /// The name and the encoding of each output, in the order that the entry returns them.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, Encoding)> {
        let others = self.other_outputs.iter().map(|output| (output.name.as_str(), output.encoding));
        [(Self::COLOUR, self.encoding)].into_iter().chain(others)
    }
}

/// Four floats that each pixel yields besides its colour, such as a material's normal or one plate of a print.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// What a user asks for it by. No two outputs of a program have one name.
    pub name: String,
    /// What its numbers mean.
    pub encoding: Encoding,
}

/// How colour numbers relate to light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// They are written to the picture as they are.
    #[default]
    Display,
    /// They are linear light, and the picture holds their 1/2.2 power.
    Linear,
    /// They are not light at all, as a height is not. They are written, and averaged, as they are.
    Data,
}

impl Encoding {
    /// Whether a program that has it comes from a material.
    pub fn is_of_material(self) -> bool {
        self != Self::Display
    }
}

/// A named input of one or more scalars.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    /// The name in the source.
    pub name: String,
    /// The type of each component.
    pub ty: Type,
    /// How many components it has.
    pub len: u32,
    /// For floats, the least and greatest value that the host will give. The optimiser relies on it.
    pub bounds: Option<(f32, f32)>,
}

/// An image that a program can sample.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampler {
    /// The name in the source.
    pub name: String,
    /// What its lookups read.
    pub shape: Shape,
}

/// Mutable scalars of one pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The part of the source's variable that it holds, such as `p.x`. An array's index is left out, as in
    /// `lights[].colour.x`. It is empty if the front end made the variable for its own use.
    pub name: String,
    /// The type of each element.
    pub ty: Type,
    /// How many elements it has: 1 unless it is an array.
    pub len: u32,
    /// A local is seen by this function alone, and is zero as each call begins. A global (`None`) is
    /// zero as the pixel begins.
    pub owner: Option<FunctionId>,
}

impl Variable {
    /// The name of one element of an array that is named as [`Self::name`] says. The elements of nested arrays are
    /// numbered as those of one.
    pub fn element_name(array: &str, index: impl std::fmt::Display) -> String {
        match array.split_once("[]") {
            Some((before, after)) if !after.contains("[]") => format!("{before}[{index}]{after}"),
            _ => format!("{array}[{index}]"),
        }
    }
}

/// A constant array.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The type of each element.
    pub ty: Type,
    /// The bits of each element. There is at least one.
    pub words: Vec<u32>,
}

/// A function of scalars. One that runs off its end returns zeros.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// The name in the source, for people to read; it need not be unique.
    pub name: String,
    /// Where the source defines it.
    pub location: Option<Location>,
    /// The first `parameters` values are the arguments.
    pub parameters: u32,
    /// What it returns.
    pub results: Vec<Type>,
    /// The type of each [`Value`].
    pub types: Vec<Type>,
    /// What it does.
    pub body: Block,
    /// The names that the source gives to its values, in the order that they are given.
    pub bindings: Vec<Binding>,
}

/// A name for a value. A parameter or a variable that never changes needs no [`Variable`], and has this instead.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// The scalar as the source would write it, such as `p.x`.
    pub name: String,
    /// The value, which may have other names too.
    pub value: Value,
    /// Where it gets the name. A parameter has none.
    pub location: Option<Location>,
}

/// One step of a function.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Stmt {
    /// Sets a value.
    Let(Value, Expr),
    /// Writes an element of a variable.
    Store { variable: VariableId, element: Element, value: Value },
    /// Sets `results` to the red, green, blue and alpha that `lookup` finds.
    Sample { sampler: SamplerId, lookup: Box<Lookup>, results: [Value; 4] },
    /// Runs a function and sets `results` to what it returns.
    Call { function: FunctionId, arguments: Vec<Value>, results: Vec<Value> },
    /// Runs one of two blocks.
    If { condition: Value, then: Block, otherwise: Block },
    /// Runs a loop.
    Loop(Box<Loop>),
    /// Runs a block that [`Stmt::Break`] leaves, as a `switch` needs.
    Breakable(Block),
    /// Leaves the innermost [`Stmt::Loop`] or [`Stmt::Breakable`].
    Break,
    /// Goes to the [`Loop::step`] of the innermost loop whose body it is in.
    Continue,
    /// Leaves the function with these results.
    Return(Vec<Value>),
    /// Makes the pixel transparent black. It runs on only as far as its neighbours' derivatives need.
    Discard,
}

/// `for (; test, condition; step) body`. Each entry to the body counts as one step of the pixel's budget.
///
/// The three blocks do not see one another's values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loop {
    /// Runs before each iteration, to work out the condition.
    pub test: Block,
    /// The loop ends when this is false. It may be a value of `test`.
    pub condition: Option<Value>,
    /// What each iteration does.
    pub body: Block,
    /// Runs after the body, or after a [`Stmt::Continue`]. It may hold a [`Stmt::Break`].
    pub step: Block,
}

/// Which element of a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    /// The one at a constant index, which the validator checks.
    At(u32),
    /// The one at an `I32` or `U32` index, clamped to the variable's length.
    Indexed(Value),
}

/// How a value is worked out.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// These bits.
    Const(u32),
    /// A fact about the pixel or the picture, as `F32`.
    Input(Input),
    /// One component of a uniform.
    Uniform(UniformId, u32),
    /// The present value of an element of a variable.
    Load(VariableId, Element),
    /// The element of a table at an `I32` or `U32` index, clamped to its length.
    Table(TableId, Value),
    /// The width (axis 0), the height or a volume's depth at a mip level (`I32`), as `I32`; 1 if the sampler is
    /// unbound.
    TextureSide(SamplerId, u8, Value),
    /// An operation on one to three values.
    Op(Op, Vec<Value>),
}

/// A fact about the pixel or the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// Pixels from the left edge to the pixel's centre.
    X,
    /// Pixels from the bottom edge to the pixel's centre.
    Y,
    /// The picture's width in pixels.
    Width,
    /// The picture's height in pixels.
    Height,
}

/// Where an image is read. Each list has [`Shape::coordinates`] values.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Lookup {
    /// A filtered sample at `uv` (`F32`), moved by `offset` texels of each level that is read. A cube has no offset.
    Filtered { uv: Vec<Value>, level: Level, offset: [i32; 3] },
    /// The texel at `xy` of mip level `level` (all `I32`); zeros if there is none. A cube has no such lookup.
    Texel { xy: Vec<Value>, level: Value },
}

/// How a filtered sample finds its level of detail. All values are `F32`.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Level {
    /// From the derivatives of the coordinates, plus a bias.
    Implicit { bias: Option<Value> },
    /// This level.
    Exact(Value),
    /// From these derivatives of the coordinates.
    Gradient { dx: Vec<Value>, dy: Vec<Value> },
}

impl Stmt {
    /// The blocks directly inside the statement.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = match self {
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise), None],
            Self::Loop(repeat) => [Some(&repeat.test), Some(&repeat.body), Some(&repeat.step)],
            Self::Breakable(block) => [Some(block), None, None],
            _ => [None; 3],
        };
        blocks.into_iter().flatten()
    }

    /// Calls `visit` on each value that the statement itself reads.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let index = |element: &Element| match *element {
            Element::At(_) => None,
            Element::Indexed(index) => Some(index),
        };
        match self {
            Self::Let(_, Expr::Op(_, values))
            | Self::Call { arguments: values, .. }
            | Self::Return(values) => {
                values.iter().copied().for_each(visit);
            }
            Self::Let(_, Expr::Load(_, element)) => index(element).into_iter().for_each(visit),
            Self::Let(_, Expr::Table(_, value) | Expr::TextureSide(_, _, value))
            | Self::If { condition: value, .. } => visit(*value),
            Self::Store { element, value, .. } => index(element).into_iter().chain([*value]).for_each(visit),
            Self::Sample { lookup, .. } => lookup.operands().into_iter().for_each(visit),
            Self::Loop(repeat) => repeat.condition.into_iter().for_each(visit),
            Self::Let(_, Expr::Const(_) | Expr::Input(_) | Expr::Uniform(..))
            | Self::Breakable(_)
            | Self::Break
            | Self::Continue
            | Self::Discard => {}
        }
    }
}

impl Lookup {
    /// The values that it reads.
    pub fn operands(&self) -> Vec<Value> {
        match self {
            Self::Texel { xy, level } => [&xy[..], &[*level]].concat(),
            Self::Filtered { uv, level, .. } => match level {
                Level::Implicit { bias } => [uv, bias.as_slice()].concat(),
                Level::Exact(level) => [&uv[..], &[*level]].concat(),
                Level::Gradient { dx, dy } => [&uv[..], dx, dy].concat(),
            },
        }
    }
}

/// Calls `visit` on every statement in `block`, at any depth, outer ones first.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        for inner in stmt.blocks() {
            walk(inner, visit);
        }
    }
}

/// Whether `block` has a [`Stmt::Continue`] for the loop around it.
pub fn continues(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Continue => true,
        Stmt::Loop(_) => false,
        _ => stmt.blocks().any(|inner| continues(inner)),
    })
}
