//! Words that glslang would not write, and shaders that ask for more work than their size shows.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::Op;
use screentone_ir::Invalid;

use crate::{Conventions, Interface, fuzzing};

const SHADER: &str = "#version 460
    uniform mat2 turn; uniform sampler2D image; uniform int at; out vec4 o;
    struct Pair { vec2 parts[2]; };
    const Pair FIRST = Pair(vec2[](vec2(1), vec2(2)));
    float last(inout Pair pair) { pair.parts[at].x++; return pair.parts[1][at]; }
    void main() {
        Pair pair = FIRST;
        for (int i = 0; i < at && last(pair) > 0.; i++) o.xy += inverse(transpose(turn)) * o.zw;
        o += texture(image, unpackUnorm2x16(packUnorm4x8(o))).y;
    }";

fn compile(source: &str) -> Vec<u32> {
    fuzzing::words(source, Interface::default(), false).unwrap()
}

fn translate(words: &[u32]) -> Result<(), Invalid> {
    fuzzing::translate(words, None, &Conventions::default())?.program.validate().map(drop)
}

fn is_malformed(words: &[u32]) -> bool {
    matches!(translate(words), Err(Invalid::Malformed(why)) if why.starts_with("unexpected SPIR-V"))
}

fn edited(edit: impl FnOnce(&mut dr::Module)) -> Vec<u32> {
    let mut module = dr::load_words(compile(SHADER)).unwrap();
    edit(&mut module);
    module.assemble()
}

fn first(module: &mut dr::Module, opcode: Op) -> &mut Instruction {
    module.all_inst_iter_mut().find(|instruction| instruction.class.opcode == opcode).unwrap()
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    let words = compile(SHADER);
    assert_eq!(translate(&words), Ok(()));
    for length in 0..words.len() {
        assert!(is_malformed(&words[..length]), "{length}");
    }
}

#[test]
fn a_specialisation_constant_of_any_operation_is_refused() {
    let mut words = compile(SHADER);
    words.extend([5 << 16 | Op::SpecConstantOp as u32, 1, 1000, Op::Constant as u32, 0]);
    assert!(is_malformed(&words));
}

#[test]
fn an_id_that_is_defined_twice_is_refused() {
    assert!(is_malformed(&edited(|module| {
        let again = first(module, Op::Constant).clone();
        module.types_global_values.push(again);
    })));
}

#[test]
fn a_branch_that_goes_round_outside_a_loop_is_refused() {
    assert!(is_malformed(&edited(|module| {
        let start = first(module, Op::Label).result_id.unwrap();
        first(module, Op::Branch).operands[0] = Operand::IdRef(start);
    })));
}

#[test]
fn a_selection_that_merges_at_itself_is_refused() {
    assert!(is_malformed(&edited(|module| {
        for block in &mut module.functions[0].blocks {
            let label = block.label_id().unwrap();
            for merge in block.instructions.iter_mut().filter(|own| own.class.opcode == Op::SelectionMerge) {
                merge.operands[0] = Operand::IdRef(label);
            }
        }
    })));
}

#[test]
fn an_array_of_nothing_is_refused() {
    assert!(is_malformed(&edited(|module| {
        let void = first(module, Op::TypeVoid).result_id.unwrap();
        first(module, Op::TypeArray).operands[0] = Operand::IdRef(void);
    })));
}

/// Most of these changes give an instruction an operand or a result of another size.
#[test]
fn no_change_to_one_word_panics() {
    let words = compile(SHADER);
    let ids = words[3];
    let mut refused = 0;
    for at in 0..words.len() {
        for id in (at as u32 % 7..ids).step_by(7) {
            let mut changed = words.clone();
            changed[at] = id;
            refused += usize::from(translate(&changed).is_err());
        }
    }
    assert!(refused > words.len(), "{refused}");
}

#[test]
fn a_row_that_is_chosen_from_a_large_uniform_is_over_the_budget() {
    let source = "#version 460
        uniform float rows[500][500]; uniform int at; out vec4 o;
        void main() { float row[500] = rows[at]; o = vec4(row[at]); }";
    assert_eq!(translate(&compile(source)), Err(Invalid::TooLarge));
}

#[test]
fn outputs_have_a_limit() {
    let source = "#version 460\nout vec4 o[257]; void main() { o[0] = vec4(1); }";
    assert_eq!(translate(&compile(source)), Err(Invalid::Refused("a shader may have 256 outputs".into())));
}
