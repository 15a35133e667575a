//! From glslang's SPIR-V, which is structured and unoptimised, to a [`Program`].
//!
//! Any other words get an error, in bounded time and memory. The reader checks that each value has as many scalars as
//! its type, and leaves the types of those scalars to [`Program::validate`].

mod bits;
mod builtin;
mod faces;
mod flow;
mod function;
mod instruction;
mod interface;
mod layout;
mod memory;
mod module;
mod naming;
mod notes;
mod outputs;
mod scalar;
#[cfg(test)]
mod tests;
mod texture;
mod vertex;
mod words;

use std::fmt::Debug;

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::{FunctionId, Invalid, Location, Program, Valid, VariableId};

use crate::front::desktop::Origin;
use crate::{Conventions, Sampler, names};
use function::Instance;
use memory::Storage;
use module::Module;
use scalar::Scalar;
use words::load;

type Id = rspirv::spirv::Word;
type Result<T> = std::result::Result<T, Invalid>;

/// The most scalars that may be made or copied. One operation of the program can take a few, and none takes none.
const MAX_WORK: u64 = 8 * Valid::MAX_OPERATIONS;
/// [`Reader::nesting`] in the outermost block of `main`.
const MAIN_NESTING: u32 = 1;

/// The SPIR-V of one shader stage.
pub struct Stage<'a> {
    pub words: &'a [u32],
    /// One for each of its functions, followed by one for each instruction in that function's blocks.
    pub locations: Vec<Option<Location>>,
    /// Orders the global variables, by name, as the source declares them.
    pub rank: &'a dyn Fn(&str) -> usize,
    pub origin: Origin,
}

/// A program, and what the source says of its inputs.
pub struct Translated {
    pub program: Program,
    /// One for each of the program's uniforms.
    pub uniforms: Vec<Declared>,
    /// One for each of the program's samplers.
    pub samplers: Vec<Sampler>,
    pub supplied: interface::Supplied,
    /// The name and the type of the variable that holds the colour, if any is written.
    pub output: Option<(String, String)>,
    /// The names of the outputs that could be the colour.
    pub pictures: Vec<String>,
    /// Whether it writes the output that [`INKS`] names.
    pub has_inks: bool,
}

/// The name of the output that holds amounts of cyan, magenta, yellow and black ink.
pub const INKS: &str = "cmyk";

/// What the source says of a uniform.
pub struct Declared {
    /// Its type, as GLSL spells it.
    pub type_name: String,
    /// The number that its initialiser gives each component.
    pub initialiser: Option<Vec<f64>>,
}

/// What the translations of a module's functions share.
struct Reader<'m> {
    module: &'m Module<'m>,
    conventions: &'m Conventions,
    program: Program,
    uniforms: Vec<Declared>,
    samplers: Vec<Sampler>,
    /// The first scalar of each uniform and sampler by its name, since the two stages share them.
    declared: FxHashMap<String, Scalar>,
    /// The flag that stands for `discard` if the target is cleared.
    discarded: Option<VariableId>,
    globals: FxHashMap<Id, Storage>,
    /// The globals that the shader can write. They are placed when first used.
    private: FxHashSet<Id>,
    /// The constants that have been stored in a variable.
    constants: FxHashMap<Id, Storage>,
    instances: FxHashMap<Instance, FunctionId>,
    array_bytes: u64,
    /// How many blocks and calls are open.
    nesting: u32,
    work: u64,
    /// The operations that have been written. Each function is called, so the program has at least this many.
    operations: u64,
    /// The bytes that the names of variables and values have taken.
    name_bytes: usize,
}

/// Translates a fragment shader, with the vertex shader that feeds it if the author has one.
pub fn translate(fragment: &Stage, vertex: Option<&Stage>, conventions: &Conventions) -> Result<Translated> {
    let source = load(fragment.words)?;
    let module = Module::new(&source, &fragment.locations)?;
    let Some(vertex) = vertex else { return Reader::new(&module, conventions).read_fragment(fragment, None) };

    let mut inputs = Vec::new();
    for id in module
        .globals
        .iter()
        .filter(|global| interface::is_input(global))
        .filter_map(|global| global.result_id)
    {
        inputs.push((names::original(module.name(id)), module.scalar_types(id)?));
    }
    let vertex_source = load(vertex.words)?;
    let vertex_module = Module::new(&vertex_source, &vertex.locations)?;
    let mut reader = Reader::new(&vertex_module, conventions);
    let translated = reader.read_vertex(vertex, &inputs)?;
    // What is kept by id belongs to one module, and the rest to the program.
    let Reader { program, uniforms, samplers, declared, array_bytes, work, operations, .. } = reader;
    let reader = Reader {
        program,
        uniforms,
        samplers,
        declared,
        array_bytes,
        work,
        operations,
        ..Reader::new(&module, conventions)
    };
    reader.read_fragment(fragment, Some(translated))
}

impl<'m> Reader<'m> {
    fn new(module: &'m Module<'m>, conventions: &'m Conventions) -> Self {
        Self {
            module,
            conventions,
            program: Program::default(),
            uniforms: Vec::new(),
            samplers: Vec::new(),
            declared: FxHashMap::default(),
            discarded: None,
            globals: FxHashMap::default(),
            private: FxHashSet::default(),
            constants: FxHashMap::default(),
            instances: FxHashMap::default(),
            array_bytes: 0,
            nesting: 0,
            work: 0,
            operations: 0,
            name_bytes: 0,
        }
    }

    /// Charges for making or copying scalars, and refuses the shader once it is past [`MAX_WORK`] or is sure to
    /// have too many operations.
    fn spend(&mut self, scalars: usize) -> Result<()> {
        self.work += scalars as u64;
        let is_over = self.work > MAX_WORK || self.operations > Valid::MAX_OPERATIONS;
        if is_over { Err(Invalid::TooLarge) } else { Ok(()) }
    }
}

/// Refuses something that glslang is not known to write, unless the condition holds.
fn ensure(holds: bool, what: impl Debug) -> Result<()> {
    if holds { Ok(()) } else { Err(unexpected(what)) }
}

/// The error for something that glslang is not known to write.
fn unexpected(what: impl Debug) -> Invalid {
    Invalid::Malformed(format!("unexpected SPIR-V: {what:?}"))
}
