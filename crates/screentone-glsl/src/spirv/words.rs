//! From words to instructions.

use rspirv::dr;
use rspirv::spirv::Op;
use rustc_hash::FxHashSet;
use screentone_ir::Invalid;

use super::{Result, ensure, unexpected};

const HEADER_WORDS: usize = 5;
/// An instruction's length has 16 bits. Three of its words come before any list.
const MAX_INSTRUCTION_WORDS: usize = 0xffff;

/// Parses a module, in which no id is defined twice.
pub fn load(words: &[u32]) -> Result<dr::Module> {
    let parsed = check_instructions(words).and_then(|()| dr::load_words(words).map_err(unexpected));
    // glslang lets the length of a longer instruction wrap round, and what follows then makes no sense.
    if parsed.is_err() && words.len() > MAX_INSTRUCTION_WORDS {
        return Err(Invalid::ListTooLong(MAX_INSTRUCTION_WORDS - 3));
    }
    let module = parsed?;
    let mut defined = FxHashSet::default();
    for instruction in module.all_inst_iter() {
        ensure(instruction.result_id.is_none_or(|id| defined.insert(id)), instruction)?;
    }
    Ok(module)
}

/// Refuses what `rspirv` can panic on: an instruction that runs past the end, and an `OpSpecConstantOp`.
fn check_instructions(words: &[u32]) -> Result<()> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    while let Some(&first) = rest.first() {
        let length = first as usize >> 16;
        ensure((1..=rest.len()).contains(&length), "the length of an instruction")?;
        ensure(first & 0xffff != Op::SpecConstantOp as u32, Op::SpecConstantOp)?;
        rest = &rest[length..];
    }
    Ok(())
}
