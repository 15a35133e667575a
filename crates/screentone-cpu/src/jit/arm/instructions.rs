//! The instructions for each operation. A vector is one quad, its upper row first.
//!
//! Every gather and array access clamps its own index, as on x86.

use std::mem::offset_of;

use screentone_ir::graph::Prim;

use super::encode::{Direction, Opcode};
use super::{ARGUMENTS, BUFFER, OR, POINTER, SCRATCH, VECTORS, Writer};
use crate::jit::Arguments;
use crate::jit::allocate::{Allocator, Class, Memory, Register};
use crate::jit::select::Operation;
use crate::kernel::{Array, Gathered, Neighbour};
use crate::tape::{Action, Val};

const AND: Opcode = Opcode(0x4e20_1c00);
const NOT: Opcode = Opcode(0x6e20_5800);
const NEGATE: Opcode = Opcode(0x6ea0_f800);
const EQUAL: Opcode = Opcode(0x4e20_e400);
const GREATER: Opcode = Opcode(0x6ea0_e400);
const MUL_ADD: Opcode = Opcode(0x4e20_cc00);
const INT_ADD: Opcode = Opcode(0x4ea0_8400);
const INT_MUL: Opcode = Opcode(0x4ea0_9c00);
const MIN_UNSIGNED: Opcode = Opcode(0x6ea0_6c00);
/// `bsl`: the destination is the mask.
const SELECT: Opcode = Opcode(0x6e60_1c00);
/// `bit` and `bif`: the first source goes in where the second is set, or clear.
const INSERT_IF: Opcode = Opcode(0x6ea0_1c00);
const INSERT_UNLESS: Opcode = Opcode(0x6ee0_1c00);

type Emitter<'a, 'w> = Allocator<'a, Writer<'w>>;

pub(super) fn write(e: &mut Emitter, operation: Operation, result: Option<Val>, operands: &[Val]) {
    let a = operands[0];
    let result = || result.expect("the operation has a result");
    let (action, copy, uniform, constant) = match operation {
        Operation::Plain { action, copy, uniform, constant } => (action, copy, uniform, constant),
        Operation::Shift(prim, count) => {
            let from = e.register(a);
            let to = e.result(result());
            return e.out.shift(prim, to, from, count.into());
        }
        _ => unreachable!("{operation:?} is selected only for AVX-512"),
    };
    match action {
        Action::Prim(prim) => primitive(e, prim, result(), operands),
        Action::Quad(neighbour) => {
            let opcode = match neighbour {
                Neighbour::Left => 0x4e80_2800,  // trn1
                Neighbour::Right => 0x4e80_6800, // trn2
                Neighbour::Upper => 0x4ec0_3800, // zip1, of halves
                Neighbour::Lower => 0x4ec0_7800, // zip2
            };
            binary(e, Opcode(opcode), result(), [a, a]);
        }
        Action::Pick(table) => pick(e, table, result(), a),
        Action::Gather(from) => gather(e, from, result(), a, uniform),
        Action::Recall { table, column } => {
            let last = e.out.constants.home(e.out.plan.tables[table as usize].last_row());
            clamp_index(e, a, last);
            e.out.asm.load(BUFFER, ARGUMENTS, offset_of!(Arguments, surfaces));
            e.out.asm.add(BUFFER, BUFFER, 8 * (e.out.plan.data.surfaces + table) as i32);
            e.out.asm.load(BUFFER, BUFFER, 0);
            e.out.point_at_lane(0, 2);
            e.out.asm.add(POINTER, POINTER, 4 * column as i32);
            let to = e.result(result());
            e.out.asm.broadcast(to, POINTER);
        }
        Action::Load(array) => {
            let is_whole = element(e, array, a, copy, uniform, constant);
            let to = e.result(result());
            e.out.element(Direction::Load, to, is_whole);
        }
        Action::Store(array) => {
            let value = e.register(operands[1]);
            let is_whole = element(e, array, a, copy, uniform, constant);
            e.out.element(Direction::Store, value, is_whole);
        }
        Action::Output(_) => unreachable!("`assemble` writes the outputs"),
    }
}

fn primitive(e: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    use Prim::*;
    let a = operands[0];
    let b = operands[operands.len().min(2) - 1];
    let opcode = match prim {
        MulAdd | MulSub | NegMulAdd => return fused(e, prim, result, operands),
        Select => return select(e, result, operands),
        Lesser | Greater => return extreme(e, prim, result, [a, b]),
        Shl | ShrSigned | ShrUnsigned => return shift(e, prim, result, [a, b]),
        ToInt => return to_int(e, result, a),
        Ne => {
            let to = binary(e, EQUAL, result, [a, b]);
            return e.out.asm.op(NOT, to, to, 0);
        }
        Neg => NEGATE,
        Abs => Opcode(0x4ea0_f800),
        Sqrt => Opcode(0x6ea1_f800),
        Floor => Opcode(0x4e21_9800),
        Ceil => Opcode(0x4ea1_8800),
        Trunc => Opcode(0x4ea1_9800),
        Round => Opcode(0x4e21_8800),
        ToFloat => Opcode(0x4e21_d800),
        Add => Opcode(0x4e20_d400),
        Sub => Opcode(0x4ea0_d400),
        Mul => Opcode(0x6e20_dc00),
        Div => Opcode(0x6e20_fc00),
        Eq => EQUAL,
        Lt => GREATER,
        Le => Opcode(0x6e20_e400), // fcmge
        IntAdd => INT_ADD,
        IntSub => Opcode(0x6ea0_8400),
        IntMul => INT_MUL,
        And | MaskAnd => AND,
        Or | MaskOr => OR,
        Xor | MaskXor => Opcode(0x6e20_1c00),
        MaskAndNot => Opcode(0x4e60_1c00),
        MinSigned => Opcode(0x4ea0_6c00),
        MaxSigned => Opcode(0x4ea0_6400),
        MinUnsigned => MIN_UNSIGNED,
        MaxUnsigned => Opcode(0x6ea0_6400),
        IntEq => Opcode(0x6ea0_8c00),
        IntLt => Opcode(0x4ea0_3400), // cmgt
    };
    if prim.arity() == 1 {
        let from = e.register(a);
        let to = e.result(result);
        e.out.asm.op(opcode, to, from, 0);
    } else {
        binary(e, opcode, result, if matches!(prim, Lt | Le | IntLt) { [b, a] } else { [a, b] });
    }
}

fn binary(e: &mut Emitter, opcode: Opcode, result: Val, [a, b]: [Val; 2]) -> Register {
    let a = e.register(a);
    let b = e.register(b);
    let to = e.result(result);
    e.out.asm.op(opcode, to, a, b);
    to
}

fn fused(e: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    let a = e.register(operands[0]);
    let b = e.register(operands[1]);
    let to = if prim == Prim::MulSub {
        let subtrahend = e.register(operands[2]);
        let to = e.separate_result(result);
        e.out.asm.op(NEGATE, to, subtrahend, 0);
        to
    } else {
        e.result_over(result, operands[2])
    };
    e.out.asm.op(if prim == Prim::NegMulAdd { Opcode(0x4ea0_cc00) } else { MUL_ADD }, to, a, b);
}

/// There is an instruction to overwrite each operand, so one that is not needed again is chosen.
fn select(e: &mut Emitter, result: Val, operands: &[Val]) {
    let [mask, yes, no] = [0, 1, 2].map(|at| operands[at]);
    let forms = [(INSERT_IF, [no, yes, mask]), (INSERT_UNLESS, [yes, no, mask]), (SELECT, [mask, yes, no])];
    let cheapest = forms.into_iter().min_by_key(|&(_, [target, ..])| e.overwriting_cost(target));
    let (opcode, [target, first, second]) = cheapest.expect("there are forms");
    let first = e.register(first);
    let second = e.register(second);
    let to = e.result_over(result, target);
    e.out.asm.op(opcode, to, first, second);
}

/// `fmin` and `fminnm` each treat a NaN or a zero otherwise than the primitive does.
fn extreme(e: &mut Emitter, prim: Prim, result: Val, [a, b]: [Val; 2]) {
    let a = e.register(a);
    let b = e.register(b);
    let to = e.separate_result(result);
    let [high, low] = if prim == Prim::Lesser { [b, a] } else { [a, b] };
    e.out.asm.op(GREATER, to, high, low);
    e.out.asm.op(SELECT, to, a, b);
}

/// `fcvtzs` saturates, and gives 0 for NaN.
fn to_int(e: &mut Emitter, result: Val, value: Val) {
    let from = e.register(value);
    let to = e.separate_result(result);
    e.out.constant(to, 2_147_483_648f32.to_bits());
    e.out.asm.op(GREATER, to, to, from);
    e.out.asm.op(Opcode(0x4ea1_b800), SCRATCH, from, 0); // fcvtzs
    let least = e.temporary(Class::Vector);
    e.out.constant(least, i32::MIN as u32);
    e.out.asm.op(SELECT, to, SCRATCH, least);
}

/// A negative count shifts right.
fn shift(e: &mut Emitter, prim: Prim, result: Val, [value, count]: [Val; 2]) {
    let value = e.register(value);
    let count = e.register(count);
    let to = e.result(result);
    e.out.constant(SCRATCH, 31);
    e.out.asm.op(AND, SCRATCH, SCRATCH, count);
    if prim != Prim::Shl {
        e.out.asm.op(Opcode(0x6ea0_b800), SCRATCH, SCRATCH, 0); // neg
    }
    e.out.asm.op(Opcode(if prim == Prim::ShrSigned { 0x4ea0_4400 } else { 0x6ea0_4400 }), to, value, SCRATCH);
}

/// Looks up bytes in each half of the table. An index past a half leaves the result as it is.
fn pick(e: &mut Emitter, table: u32, result: Val, index: Val) {
    let index = e.register(index);
    let to = e.separate_result(result);
    let bytes = e.temporary(Class::Vector);
    let out = &mut *e.out;
    let mut apply = |opcode, from, constant| {
        out.constant(SCRATCH, constant);
        out.asm.op(opcode, bytes, from, SCRATCH);
    };
    apply(AND, index, 7);
    apply(INT_MUL, bytes, 0x0404_0404);
    apply(INT_ADD, bytes, 0x0302_0100);
    let half = |half| out.layout.offset(out.layout.pick(table) + half);
    let [low, high] = [0, 1].map(half);
    out.asm.vector(Direction::Load, SCRATCH, VECTORS, low);
    out.asm.op(Opcode(0x4e00_0000), to, SCRATCH, bytes); // tbl
    out.constant(SCRATCH, 0x1010_1010);
    out.asm.op(Opcode(0x6e20_1c00), bytes, bytes, SCRATCH); // eor
    out.asm.vector(Direction::Load, SCRATCH, VECTORS, high);
    out.asm.op(Opcode(0x4e00_1000), to, SCRATCH, bytes); // tbx
}

/// Puts the index, no greater than the word at `last`, in the scratch register.
fn clamp_index(e: &mut Emitter, index: Val, last: Memory) {
    let index = e.register(index);
    e.out.access(Direction::Load, SCRATCH, last);
    e.out.asm.op(MIN_UNSIGNED, SCRATCH, SCRATCH, index);
}

fn gather(e: &mut Emitter, from: Gathered, result: Val, index: Val, uniform: bool) {
    let (stride, last) = match from {
        Gathered::Buffer(buffer) => {
            let (start, stride, last) = e.out.plan.data.buffers[buffer as usize].layout();
            e.out.asm.set(BUFFER, start as u64);
            (stride, e.out.constants.home(last))
        }
        Gathered::Surface(surface) => {
            e.out.asm.load(BUFFER, ARGUMENTS, offset_of!(Arguments, surfaces));
            e.out.asm.load(BUFFER, BUFFER, 8 * surface as usize);
            (4, Memory::Word(e.out.plan.frame_slots.len() as u32 + surface))
        }
    };
    clamp_index(e, index, last);
    let to = e.result(result);
    if uniform {
        e.out.point_at_lane(0, stride.ilog2());
        e.out.asm.broadcast(to, POINTER);
    } else {
        e.out.each_lane(Direction::Load, to, stride.ilog2());
    }
}

/// Prepares for [`Writer::element`], and says whether the lanes agree on the index.
fn element(
    e: &mut Emitter,
    array: Array,
    index: Val,
    copy: u32,
    uniform: bool,
    constant: Option<u32>,
) -> bool {
    let layout = e.out.layout;
    let first = layout.offset(layout.element(array.start + constant.unwrap_or(0).min(array.last), copy));
    if constant.is_some() {
        e.out.asm.add(POINTER, VECTORS, first);
        return true;
    }
    let last = e.out.constants.home(array.last);
    clamp_index(e, index, last);
    e.out.asm.add(BUFFER, VECTORS, first);
    if uniform {
        e.out.point_at_lane(0, layout.bytes(layout.copies).ilog2());
        return true;
    }
    let numbers = e.temporary(Class::Vector);
    e.out.asm.vector(Direction::Load, numbers, VECTORS, 0);
    e.out.shift(Prim::Shl, SCRATCH, SCRATCH, (layout.copies * layout.lanes()).ilog2());
    e.out.asm.op(INT_ADD, SCRATCH, SCRATCH, numbers);
    false
}

impl Writer<'_> {
    fn constant(&mut self, to: Register, bits: u32) {
        let home = self.constants.home(bits);
        self.access(Direction::Load, to, home);
    }

    fn shift(&mut self, prim: Prim, to: Register, from: Register, count: u32) {
        let opcode = match prim {
            _ if count == 0 => return self.asm.op(OR, to, from, from),
            Prim::ShrUnsigned => 0x6f00_0400 | (64 - count) << 16,
            Prim::ShrSigned => 0x4f00_0400 | (64 - count) << 16,
            _ => 0x4f00_5400 | (32 + count) << 16,
        };
        self.asm.op(Opcode(opcode), to, from, 0);
    }

    /// Points into the buffer at the index in one lane of the scratch register, shifted left.
    fn point_at_lane(&mut self, lane: u32, shift: u32) {
        self.asm.take_lane(POINTER, SCRATCH, lane);
        self.asm.add_shifted(POINTER, BUFFER, POINTER, shift);
    }

    /// A gather or a scatter.
    fn each_lane(&mut self, direction: Direction, register: Register, shift: u32) {
        for lane in 0..4 {
            self.point_at_lane(lane, shift);
            // Loading one lane would wait for whatever the others held.
            if lane == 0 && direction == Direction::Load {
                self.asm.load_first_lane(register, POINTER);
            } else {
                self.asm.lane(direction, register, lane, POINTER);
            }
        }
    }

    fn element(&mut self, direction: Direction, register: Register, is_whole: bool) {
        if is_whole {
            self.asm.vector(direction, register, POINTER, 0)
        } else {
            self.each_lane(direction, register, 2)
        }
    }
}
