//! The reader of SPIR-V. An input is a fragment shader's module, which a vertex shader's may follow.

#![no_main]

use fastrand::Rng;
use screentone_fuzz::check_message;
use screentone_glsl::{Conventions, Reading, Varying, fuzzing};
use screentone_ir::Filter;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
/// This word of the header names the tool that wrote the module. Nothing reads it, so it chooses the conventions.
const GENERATOR: usize = 2;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words = words_of(bytes);
    let (fragment, vertex) = match words.iter().skip(1).position(|&word| word == MAGIC) {
        Some(last) => (&words[..=last], Some(&words[last + 1..])),
        None => (&words[..], None),
    };
    let conventions = conventions(words.get(GENERATOR).copied().unwrap_or(0));
    let translated = match fuzzing::translate(fragment, vertex, &conventions) {
        Ok(translated) => translated,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    // The reader leaves it to the validator to refuse operands of the wrong type.
    let program = match translated.program.validate() {
        Ok(program) => program,
        Err(error) => return check_message(&error.to_string()),
    };
    assert_eq!(program.samplers.len(), translated.samplers.len());
    assert_eq!(program.uniforms.len(), translated.uniforms.len());
    for (uniform, declared) in program.uniforms.iter().zip(&translated.uniforms) {
        assert!(uniform.len > 0, "a uniform is empty");
        assert!(declared.initialiser.as_ref().is_none_or(|numbers| numbers.len() == uniform.len as usize));
    }
});

// Nearly every change to bytes spoils the lengths of the instructions, so most changes are made to whole words.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let mut words = words_of(&bytes[..size]);
    if rng.u8(..10) == 0 || mutate(&mut words, &mut rng).is_none() {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size);
    }
    words.truncate(max_size / 4);
    for (word, place) in words.iter().zip(bytes.as_chunks_mut().0) {
        *place = word.to_le_bytes();
    }
    4 * words.len()
});

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn conventions(bits: u32) -> Conventions {
    let has = |bit: u32| bits >> bit & 1 == 1;
    let buffer = has(0).then_some(if has(1) { Filter::MIPMAP } else { Filter::NEAREST });
    Conventions {
        usual_reading: Reading { is_top_down: has(2), is_srgb: has(3), is_opaque: has(4), buffer },
        is_cleared: has(5),
        output: has(6).then(|| "1".to_owned()),
        varyings: if has(7) {
            vec![("place", Varying::Clip), ("tint", Varying::Centred)]
        } else {
            Vec::new()
        },
        ..Conventions::default()
    }
}

/// Changes one instruction, or the conventions.
fn mutate(words: &mut Vec<u32>, rng: &mut Rng) -> Option<()> {
    let mut instructions = Vec::new();
    let mut start = 0;
    while let Some(&first) = words.get(start) {
        let length = if first == MAGIC { HEADER_WORDS } else { (first as usize >> 16).max(1) };
        if first != MAGIC && start + length <= words.len() {
            instructions.push(start..start + length);
        }
        start += length;
    }
    let own = rng.choice(&instructions)?.clone();
    let other = rng.choice(&instructions)?.clone();
    let operand = rng.choice(own.start + 1..own.end).unwrap_or(own.start);
    let borrowed = words[rng.usize(other.clone())];
    match rng.u8(..12) {
        0 => *words.get_mut(GENERATOR)? = rng.u32(..),
        1 => drop(words.drain(own)),
        2 => drop(words.splice(own.start..own.start, words[other].to_vec())),
        3 => words[own.start] = words[own.start] & !0xffff | words[other.start] & 0xffff,
        4 => words[own.start] = words[own.start] & !0xffff | rng.u32(..400),
        5 => {
            words.insert(own.end, borrowed);
            words[own.start] = words[own.start].wrapping_add(1 << 16);
        }
        6 => {
            words[own.start] = words[own.start].wrapping_sub(1 << 16);
            words.remove(own.end - 1);
        }
        7 => words[operand] = words[operand].wrapping_add_signed(rng.i32(-8..=8)),
        8 => words[operand] = rng.u32(..) >> rng.u32(..32),
        _ => words[operand] = borrowed,
    }
    Some(())
}
