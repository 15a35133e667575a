//! From glslang's SPIR-V, which is structured and unoptimised, to a [`Program`].

mod builtin;
mod flow;
mod function;
mod instruction;
mod interface;
mod layout;
mod memory;
mod module;
mod scalar;
mod texture;

use std::fmt::Debug;

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::{FunctionId, Invalid, Program, Valid};

use crate::Sampler;
use function::Instance;
use memory::Storage;
use module::Module;

type Id = rspirv::spirv::Word;
type Result<T> = std::result::Result<T, Invalid>;

/// Scalars made or copied. One operation of the program can take a few, and none takes none.
const MAX_WORK: u64 = 8 * Valid::MAX_OPERATIONS;
/// An instruction's length has 16 bits. Three of its words come before any list.
const MAX_INSTRUCTION_WORDS: usize = 0xffff;
/// [`Reader::nesting`] in the outermost block of `main`.
const MAIN_NESTING: u32 = 1;

/// A program, and what the source says of its inputs.
pub struct Translated {
    pub program: Program,
    /// The GLSL type of each of the program's uniforms.
    pub uniform_types: Vec<String>,
    /// One for each of the program's samplers.
    pub samplers: Vec<Sampler>,
    /// The `in` variables that are read, and that nothing supplies.
    pub unsupplied: Vec<String>,
    /// Those that are given the place in the picture.
    pub coordinates: Vec<String>,
    /// The name and the type of the variable that holds the colour, if any is written.
    pub output: Option<(String, String)>,
}

struct Reader<'m> {
    module: &'m Module<'m>,
    program: Program,
    uniform_types: Vec<String>,
    samplers: Vec<Sampler>,
    globals: FxHashMap<Id, Storage>,
    /// The globals that the shader can write. They are placed when first used.
    private: FxHashSet<Id>,
    /// The constants that have been stored in a variable.
    constants: FxHashMap<Id, Storage>,
    instances: FxHashMap<Instance, FunctionId>,
    array_bytes: u64,
    /// Blocks and calls that are open.
    nesting: u32,
    work: u64,
}

/// `rank` orders the global variables, by name, as the source declares them.
pub fn translate(words: &[u32], rank: impl Fn(&str) -> usize) -> Result<Translated> {
    let source = rspirv::dr::load_words(words).map_err(|error| {
        // glslang lets the length of a longer instruction wrap round, and what follows then makes no sense.
        let may_have_wrapped = words.len() > MAX_INSTRUCTION_WORDS;
        if may_have_wrapped { Invalid::ListTooLong(MAX_INSTRUCTION_WORDS - 3) } else { unexpected(error) }
    })?;
    let module = Module::new(&source)?;
    let reader = Reader {
        module: &module,
        program: Program::default(),
        uniform_types: Vec::new(),
        samplers: Vec::new(),
        globals: FxHashMap::default(),
        private: FxHashSet::default(),
        constants: FxHashMap::default(),
        instances: FxHashMap::default(),
        array_bytes: 0,
        nesting: 0,
        work: 0,
    };
    reader.read(&source, rank)
}

impl Reader<'_> {
    fn spend(&mut self, scalars: usize) -> Result<()> {
        self.work += scalars as u64;
        if self.work > MAX_WORK { Err(Invalid::TooLarge) } else { Ok(()) }
    }
}

/// Something that glslang is not known to write.
fn unexpected(what: impl Debug) -> Invalid {
    Invalid::Malformed(format!("unexpected SPIR-V: {what:?}"))
}
