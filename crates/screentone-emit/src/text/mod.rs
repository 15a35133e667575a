//! What the writers of GLSL and WGSL share: the names, the control flow and the loop budget.
//!
//! The program's functions are kept, because a browser takes over twice as long to compile inlined text. Every
//! name is made from a number, so nothing of the user's text reaches the output. A function is `pN`,
//! since `f32` is a type.

mod body;
pub mod operation;

use screentone_ir::{Input, Lookup, SamplerId, Shape, Type, Valid, Value, VariableId};

use body::Body;
use operation::{Helper, Operation};

/// The bytes of the stripes that a pixel is drawn in once its budget is spent. The player looks for them.
pub const EXHAUSTED: [u8; 3] = [254, 1, 253];

/// The text of each value: a name or a literal.
pub type Names<'a> = &'a dyn Fn(Value) -> String;

/// How a language spells what [`functions`] writes.
pub trait Dialect {
    /// Whether the language has `out` parameters. Without them, a function leaves its results in globals.
    const HAS_OUT_PARAMETERS: bool;
    /// The start and the end of a loop of one pass.
    const ONCE: [&str; 2];
    /// Takes one from `steps`, and breaks if there was none.
    const SPEND_STEP: &str;
    /// Makes the pixel transparent black.
    const DISCARD: &str = "discard;";
    /// Declares a boolean variable, if its name follows.
    const FLAG: &str;
    /// Declares a value of four floats, if its name follows.
    const COLOUR: &str;

    /// A constant that can stand as any operand.
    fn literal(ty: Type, bits: u32) -> String;
    /// The same value, such that no error in an operation on it can stop the compiler.
    fn at_run_time(ty: Type, literal: String) -> String;
    /// What comes before the `=` of a value.
    fn value(ty: Type, name: &str) -> String;
    /// A variable's declaration, and any statement that it needs to be zero.
    fn variable(ty: Type, len: u32, name: &str, is_global: bool) -> (String, String);
    /// What comes before a function's `{`.
    fn signature(name: &str, inputs: &[(Type, String)], outputs: &[(Type, String)]) -> String;
    fn select(condition: &str, then: &str, otherwise: &str) -> String;
    fn input(input: Input) -> &'static str;
    /// The uniforms' word of this index.
    fn word(ty: Type, at: u32) -> String;
    /// An element of a table, given the text that indexes it.
    fn table_element(ty: Type, indexed: String) -> String;
    /// An operation that the language spells in its own way. It is `None` where the languages agree.
    fn operation(operation: &mut Operation) -> Option<String>;
    /// The size of a mip level along `axis`.
    fn side(&self, sampler: SamplerId, level: &str, axis: char) -> String;
    /// The expression of a lookup. A texel is read with [`Helper::Fetch`] or [`Helper::FetchVolume`].
    fn lookup(&self, sampler: SamplerId, shape: Shape, lookup: &Lookup, name: Names) -> String;
}

/// A few distinct items, in order. A B-tree for each kind of item would swell the npm package.
pub struct SortedSet<T>(Vec<T>);

impl<T> Default for SortedSet<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Ord> SortedSet<T> {
    pub fn insert(&mut self, item: T) {
        if let Err(place) = self.0.binary_search(&item) {
            self.0.insert(place, item);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.0.iter().copied()
    }
}

/// What the functions' text refers to.
#[derive(Default)]
pub struct Needs {
    pub helpers: SortedSet<Helper>,
    pub samplers: SortedSet<u32>,
}

/// The part of a shader that comes from the program's functions and variables.
pub struct Functions {
    /// The declarations that go before the helpers.
    pub globals: String,
    /// The statements that go at the start of the entry.
    pub zeroing: String,
    pub text: String,
    pub needs: Needs,
}

/// Where each uniform starts among the words, and then how many words there are.
pub fn first_words(program: &Valid) -> Vec<u32> {
    let mut first_words = vec![0];
    for uniform in &program.uniforms {
        first_words.push(first_words[first_words.len() - 1] + uniform.len);
    }
    first_words
}

/// How many vectors of four hold the words. No array may be empty.
pub fn vectors(program: &Valid) -> u32 {
    first_words(program)[program.uniforms.len()].div_ceil(4).max(1)
}

pub fn functions<D: Dialect>(program: &Valid, dialect: &D) -> Functions {
    let mut owned = vec![Vec::new(); program.functions.len() + 1];
    for (id, variable) in (0..).map(VariableId).zip(&program.variables) {
        owned[variable.owner.map_or(program.functions.len(), |owner| owner.index())].push(id);
    }
    let first_words = first_words(program);
    let mut needs = Needs::default();
    let mut text = String::new();
    crate::with_stack(|| {
        for (index, locals) in owned[..program.functions.len()].iter().enumerate() {
            text += &Body::new(program, dialect, index, &first_words, &mut needs).write(locals);
        }
    });
    let (globals, zeroing) =
        owned[program.functions.len()].iter().map(|&id| variable::<D>(program, id)).unzip();
    Functions { globals, zeroing, text, needs }
}

fn variable<D: Dialect>(program: &Valid, id: VariableId) -> (String, String) {
    let variable = &program.variables[id.index()];
    D::variable(variable.ty, variable.len, &format!("m{}", id.0), variable.owner.is_none())
}

pub fn list(values: &[Value], name: Names) -> String {
    values.iter().map(|&value| name(value)).collect::<Vec<_>>().join(", ")
}

/// The components of a lookup's offset, unless it has none.
pub fn offset_list(offset: [i32; 3], shape: Shape) -> Option<String> {
    let components = offset[..shape.coordinates()].iter().map(i32::to_string);
    (offset != [0; 3]).then(|| components.collect::<Vec<_>>().join(", "))
}

/// A negative literal in parentheses, so that it can follow a minus.
pub fn as_operand(literal: String) -> String {
    if literal.starts_with('-') { format!("({literal})") } else { literal }
}
