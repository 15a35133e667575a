//! Writes the NEON instructions for each operation. A vector is one quad of pixels, with its upper row first.
//!
//! Every gather and array access clamps its own index, as on x86.

use std::mem::offset_of;

use screentone_ir::graph::Prim;

use super::encode::{Direction, Opcode};
use super::{ARGUMENTS, BUFFER, OR, POINTER, SCRATCH, VECTORS, Writer};
use crate::jit::allocate::{Allocator, Class, Memory, Register};
use crate::jit::records::Zip;
use crate::jit::select::Operation;
use crate::jit::{Arguments, last_record, last_window, list_place};
use crate::kernel::{Array, Gathered, Neighbour};
use crate::memory::Records;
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
/// The instruction `bsl`, whose destination starts as the mask.
const SELECT: Opcode = Opcode(0x6e60_1c00);
/// The instructions `bit` and `bif`, which insert the first source where the second is set, or where it is clear.
const INSERT_IF: Opcode = Opcode(0x6ea0_1c00);
const INSERT_UNLESS: Opcode = Opcode(0x6ee0_1c00);

type Emitter<'a, 'w> = Allocator<'a, Writer<'w>>;

pub(super) fn write(emitter: &mut Emitter, operation: Operation, result: Option<Val>, operands: &[Val]) {
    let a = operands[0];
    let result = || result.expect("the operation has a result");
    let (action, copy, uniform, constant) = match operation {
        Operation::Plain { action, copy, uniform, constant } => (action, copy, uniform, constant),
        Operation::Shift(prim, count) => {
            let from = emitter.register(a);
            let to = emitter.result(result());
            return emitter.out.shift(prim, to, from, count.into());
        }
        Operation::RecordOffsets(plane) => return record_offsets(emitter, plane, result(), a),
        Operation::Record { plane, lane } => return record(emitter, plane, lane, result(), a),
        Operation::WindowStarts(plane) => {
            clamp(emitter, last_window(emitter.out.plan, plane), result(), a);
            return;
        }
        Operation::Zip(Zip { bytes, is_upper }) => {
            let opcode = 0x4e00_3800 | bytes.ilog2() << 22 | u32::from(is_upper) << 14; // zip1, zip2
            binary(emitter, Opcode(opcode), result(), [a, operands[1]]);
            return;
        }
        _ => unreachable!("{operation:?} is selected only for AVX-512"),
    };
    match action {
        Action::Prim(prim) => primitive(emitter, prim, result(), operands),
        Action::Quad(neighbour) => {
            let opcode = match neighbour {
                Neighbour::Left | Neighbour::First => 0x4e80_2800, // trn1
                Neighbour::Right => 0x4e80_6800,                   // trn2
                Neighbour::Upper => 0x4ec0_3800,                   // zip1, of halves
                Neighbour::Lower => 0x4ec0_7800,                   // zip2
            };
            binary(emitter, Opcode(opcode), result(), [a, a]);
        }
        Action::Pick(table) => pick(emitter, table, result(), a),
        Action::Gather(from) => gather(emitter, from, result(), a, uniform),
        Action::Window(plane) => window(emitter, plane, result(), a),
        Action::Take => take(emitter, result(), [a, operands[1]]),
        Action::Recall { table, column } => {
            let last = emitter.out.constants.home(emitter.out.plan.tables[table as usize].last_row());
            clamp_index(emitter, a, last);
            emitter.out.point_at_start(emitter.out.plan.data.planes.len() as u32 + table);
            emitter.out.point_at_lane(0, 2);
            emitter.out.asm.add(POINTER, POINTER, 4 * column as i32);
            let to = emitter.result(result());
            emitter.out.asm.broadcast(to, POINTER);
        }
        Action::Load(array) => {
            let is_whole = element(emitter, array, a, copy, uniform, constant);
            let to = emitter.result(result());
            emitter.out.element(Direction::Load, to, is_whole);
        }
        Action::Store(array) => {
            let value = emitter.register(operands[1]);
            let is_whole = element(emitter, array, a, copy, uniform, constant);
            emitter.out.element(Direction::Store, value, is_whole);
        }
        Action::Output(_) | Action::Demand(_) => unreachable!("`assemble` writes {action:?}"),
    }
}

fn primitive(emitter: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    use Prim::*;
    let a = operands[0];
    let b = operands[operands.len().min(2) - 1];
    let opcode = match prim {
        MulAdd | MulSub | NegMulAdd => return fused(emitter, prim, result, operands),
        Select => return select(emitter, result, operands),
        Lesser | Greater => return extreme(emitter, prim, result, [a, b]),
        Shl | ShrSigned | ShrUnsigned => return shift(emitter, prim, result, [a, b]),
        ToInt => return to_int(emitter, result, a),
        DotHalves => return dot_halves(emitter, result, [a, b]),
        Ne => {
            let to = binary(emitter, EQUAL, result, [a, b]);
            return emitter.out.asm.op(NOT, to, to, 0);
        }
        Neg => NEGATE,
        Abs => Opcode(0x4ea0_f800),
        Sqrt => Opcode(0x6ea1_f800),
        Floor => Opcode(0x4e21_9800),
        Ceil => Opcode(0x4ea1_8800),
        Trunc => Opcode(0x4ea1_9800),
        Round => Opcode(0x4e21_8800),
        ToFloat => Opcode(0x4e21_d800),
        OddBytes => Opcode(0x6f18_0400), // ushr, of halves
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
        let from = emitter.register(a);
        let to = emitter.result(result);
        emitter.out.asm.op(opcode, to, from, 0);
    } else {
        binary(emitter, opcode, result, if matches!(prim, Lt | Le | IntLt) { [b, a] } else { [a, b] });
    }
}

fn binary(emitter: &mut Emitter, opcode: Opcode, result: Val, [a, b]: [Val; 2]) -> Register {
    let a = emitter.register(a);
    let b = emitter.register(b);
    let to = emitter.result(result);
    emitter.out.asm.op(opcode, to, a, b);
    to
}

fn fused(emitter: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    let a = emitter.register(operands[0]);
    let b = emitter.register(operands[1]);
    let to = if prim == Prim::MulSub {
        let subtrahend = emitter.register(operands[2]);
        let to = emitter.separate_result(result);
        emitter.out.asm.op(NEGATE, to, subtrahend, 0);
        to
    } else {
        emitter.result_over(result, operands[2])
    };
    emitter.out.asm.op(if prim == Prim::NegMulAdd { Opcode(0x4ea0_cc00) } else { MUL_ADD }, to, a, b);
}

fn dot_halves(emitter: &mut Emitter, result: Val, [a, b]: [Val; 2]) {
    let a = emitter.register(a);
    let b = emitter.register(b);
    let to = emitter.result(result);
    emitter.out.asm.op(Opcode(0x0e60_c000), SCRATCH, a, b); // smull
    emitter.out.asm.op(Opcode(0x4e60_c000), to, a, b); // smull2
    emitter.out.asm.op(Opcode(0x4ea0_bc00), to, SCRATCH, to); // addp
}

/// There is an instruction to overwrite each operand, so one that is not needed again is chosen.
fn select(emitter: &mut Emitter, result: Val, operands: &[Val]) {
    let mask = operands[0];
    let yes = operands[1];
    let no = operands[2];
    let forms = [(INSERT_IF, [no, yes, mask]), (INSERT_UNLESS, [yes, no, mask]), (SELECT, [mask, yes, no])];
    let cheapest = forms.into_iter().min_by_key(|&(_, [target, ..])| emitter.overwriting_cost(target));
    let (opcode, [target, first, second]) = cheapest.expect("there are forms");
    let first = emitter.register(first);
    let second = emitter.register(second);
    let to = emitter.result_over(result, target);
    emitter.out.asm.op(opcode, to, first, second);
}

/// Writes a minimum or a maximum as a comparison and a select. `fmin` and `fminnm` will not do, because each treats a
/// NaN or a zero differently from the primitive.
fn extreme(emitter: &mut Emitter, prim: Prim, result: Val, [a, b]: [Val; 2]) {
    let a = emitter.register(a);
    let b = emitter.register(b);
    let to = emitter.separate_result(result);
    let [high, low] = if prim == Prim::Lesser { [b, a] } else { [a, b] };
    emitter.out.asm.op(GREATER, to, high, low);
    emitter.out.asm.op(SELECT, to, a, b);
}

/// Converts to an integer. `fcvtzs` saturates and gives 0 for NaN, so those lanes are set to `i32::MIN` as on x86.
fn to_int(emitter: &mut Emitter, result: Val, value: Val) {
    let from = emitter.register(value);
    let to = emitter.separate_result(result);
    emitter.out.constant(to, 2_147_483_648f32.to_bits());
    emitter.out.asm.op(GREATER, to, to, from);
    emitter.out.asm.op(Opcode(0x4ea1_b800), SCRATCH, from, 0); // fcvtzs
    let least = emitter.temporary(Class::Vector);
    emitter.out.constant(least, i32::MIN as u32);
    emitter.out.asm.op(SELECT, to, SCRATCH, least);
}

/// Shifts each lane by its own count. NEON has only a left shift for this, where a negative count shifts right.
fn shift(emitter: &mut Emitter, prim: Prim, result: Val, [value, count]: [Val; 2]) {
    let value = emitter.register(value);
    let count = emitter.register(count);
    let to = emitter.result(result);
    emitter.out.constant(SCRATCH, 31);
    emitter.out.asm.op(AND, SCRATCH, SCRATCH, count);
    if prim != Prim::Shl {
        emitter.out.asm.op(Opcode(0x6ea0_b800), SCRATCH, SCRATCH, 0); // neg
    }
    emitter.out.asm.op(
        Opcode(if prim == Prim::ShrSigned { 0x4ea0_4400 } else { 0x6ea0_4400 }),
        to,
        value,
        SCRATCH,
    );
}

/// Picks from a table of eight words, by looking up bytes in each half of it. The second lookup leaves the result as
/// it is wherever the index is outside its half.
fn pick(emitter: &mut Emitter, table: u32, result: Val, index: Val) {
    let index = emitter.register(index);
    let to = emitter.separate_result(result);
    let bytes = emitter.temporary(Class::Vector);
    let out = &mut *emitter.out;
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

/// Clamps the index to at most the word at `last`, and puts it in the scratch register.
fn clamp_index(emitter: &mut Emitter, index: Val, last: Memory) {
    let index = emitter.register(index);
    emitter.out.access(Direction::Load, SCRATCH, last);
    emitter.out.asm.op(MIN_UNSIGNED, SCRATCH, SCRATCH, index);
}

/// Clamps each index to at most the word at `last`, and returns the result's register.
fn clamp(emitter: &mut Emitter, last: Memory, result: Val, index: Val) -> Register {
    let index = emitter.register(index);
    let to = emitter.result(result);
    emitter.out.access(Direction::Load, SCRATCH, last);
    emitter.out.asm.op(MIN_UNSIGNED, to, SCRATCH, index);
    to
}

fn record_offsets(emitter: &mut Emitter, plane: u32, result: Val, index: Val) {
    let to = clamp(emitter, last_record(emitter.out.plan, plane), result, index);
    if emitter.out.plan.data.planes[plane as usize].packing().stride() == 16 {
        emitter.out.asm.op(INT_ADD, to, to, to);
    }
}

/// Loads a window of 8 bytes for each of the quad's two rows.
fn window(emitter: &mut Emitter, plane: u32, result: Val, starts: Val) {
    let starts = emitter.register(starts);
    let to = emitter.separate_result(result);
    let out = &mut *emitter.out;
    out.point_at_start(plane);
    for half in 0..2 {
        out.asm.take_lane(POINTER, starts, 2 * half);
        out.asm.add_shifted(
            POINTER,
            BUFFER,
            POINTER,
            out.plan.data.planes[plane as usize].packing().stride().ilog2(),
        );
        out.asm.load_half(to, half, POINTER);
    }
}

fn take(emitter: &mut Emitter, result: Val, [windows, places]: [Val; 2]) {
    let windows = emitter.register(windows);
    let places = emitter.register(places);
    let to = emitter.result(result);
    let out = &mut *emitter.out;
    out.asm.vector(Direction::Load, SCRATCH, VECTORS, out.layout.offset(out.layout.window_places()));
    out.asm.op(INT_ADD, SCRATCH, SCRATCH, places);
    out.asm.op(Opcode(0x4e00_0000), to, windows, SCRATCH); // tbl
}

fn record(emitter: &mut Emitter, plane: u32, lane: u8, result: Val, offsets: Val) {
    let offsets = emitter.register(offsets);
    let to = emitter.result(result);
    let out = &mut *emitter.out;
    out.point_at_start(plane);
    out.asm.take_lane(POINTER, offsets, lane.into());
    out.asm.add_shifted(POINTER, BUFFER, POINTER, 3);
    out.asm.vector(Direction::Load, to, POINTER, 0);
}

/// Gathers from records of up to 8 bytes.
fn gather(emitter: &mut Emitter, from: Gathered, result: Val, index: Val, uniform: bool) {
    let (stride, last) = match from {
        Gathered::Constant(table) => {
            let records = Records::words(&emitter.out.plan.data.constants[table as usize]);
            emitter.out.asm.set(BUFFER, records.address() as u64);
            (4, emitter.out.constants.home(records.last))
        }
        Gathered::List(list) => {
            let (address, last) = list_place(emitter.out.plan, list);
            emitter.out.point_at_start(address);
            (4, emitter.out.constants.home(last))
        }
        Gathered::Plane { plane, word } => {
            emitter.out.point_at_start(plane);
            if word > 0 {
                emitter.out.asm.add(BUFFER, BUFFER, 4 * i32::from(word));
            }
            (
                emitter.out.plan.data.planes[plane as usize].packing().stride(),
                last_record(emitter.out.plan, plane),
            )
        }
    };
    clamp_index(emitter, index, last);
    let to = emitter.result(result);
    if uniform {
        emitter.out.point_at_lane(0, stride.ilog2());
        emitter.out.asm.broadcast(to, POINTER);
    } else {
        emitter.out.each_lane(Direction::Load, to, stride.ilog2());
    }
}

/// Computes the address of an array's element for [`Writer::element`], and returns whether the lanes agree on it.
fn element(
    emitter: &mut Emitter,
    array: Array,
    index: Val,
    copy: u32,
    uniform: bool,
    constant: Option<u32>,
) -> bool {
    let layout = emitter.out.layout;
    let first = layout.offset(layout.element(array.start + constant.unwrap_or(0).min(array.last), copy));
    if constant.is_some() {
        emitter.out.asm.add(POINTER, VECTORS, first);
        return true;
    }
    let last = emitter.out.constants.home(array.last);
    clamp_index(emitter, index, last);
    emitter.out.asm.add(BUFFER, VECTORS, first);
    if uniform {
        emitter.out.point_at_lane(0, layout.bytes(layout.copies).ilog2());
        return true;
    }
    let numbers = emitter.temporary(Class::Vector);
    emitter.out.asm.vector(Direction::Load, numbers, VECTORS, 0);
    emitter.out.shift(Prim::Shl, SCRATCH, SCRATCH, (layout.copies * layout.lanes()).ilog2());
    emitter.out.asm.op(INT_ADD, SCRATCH, SCRATCH, numbers);
    false
}

impl Writer<'_> {
    fn constant(&mut self, to: Register, bits: u32) {
        let home = self.constants.home(bits);
        self.access(Direction::Load, to, home);
    }

    fn shift(&mut self, prim: Prim, to: Register, from: Register, count: u32) {
        // A right shift by zero has no encoding.
        if count == 0 {
            return self.asm.op(OR, to, from, from);
        }
        let opcode = match prim {
            Prim::ShrUnsigned => 0x6f00_0400 | (64 - count) << 16,
            Prim::ShrSigned => 0x4f00_0400 | (64 - count) << 16,
            _ => 0x4f00_5400 | (32 + count) << 16,
        };
        self.asm.op(Opcode(opcode), to, from, 0);
    }

    /// Points the buffer register at the plane, the table or the list with this index among the arguments' addresses.
    fn point_at_start(&mut self, index: u32) {
        self.asm.load(BUFFER, ARGUMENTS, offset_of!(Arguments, addresses));
        self.asm.add(BUFFER, BUFFER, 8 * index as i32);
        self.asm.load(BUFFER, BUFFER, 0);
    }

    /// Points into the buffer at the index in one lane of the scratch register, shifted left.
    fn point_at_lane(&mut self, lane: u32, shift: u32) {
        self.asm.take_lane(POINTER, SCRATCH, lane);
        self.asm.add_shifted(POINTER, BUFFER, POINTER, shift);
    }

    /// Writes a gather or a scatter, one lane at a time.
    fn each_lane(&mut self, direction: Direction, register: Register, shift: u32) {
        for lane in 0..4 {
            self.point_at_lane(lane, shift);
            // Loading into a single lane would wait for the register's old value, so the first load clears the rest.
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
