//! The instructions for each operation.
//!
//! Every gather and array access clamps its own index, so no shader can reach other memory, whatever the
//! optimiser believes.

use std::mem::offset_of;

use screentone_ir::graph::Prim;

use super::encode::{Address, Form, Gpr, Index, Opcode, Rm};
use super::{BROADCAST, BUFFER, LOAD, OR, STORE, Writer, argument};
use crate::jit::Arguments;
use crate::jit::allocate::{Allocator, Class, FIRST_MASK, Memory, Place, Register};
use crate::jit::isa::BYTE_SHIFTS;
use crate::jit::select::Operation;
use crate::kernel::{Array, Gathered, Neighbour};
use crate::tape::{Action, Val};

const AND: Opcode = Opcode(1, 0, 0x54);
const XOR: Opcode = Opcode(1, 0, 0x57);
const INT_ADD: Opcode = Opcode(1, 1, 0xfe);
const INT_EQ: Opcode = Opcode(1, 1, 0x76);
const MIN_UNSIGNED: Opcode = Opcode(2, 1, 0x3b);
const SHIFT_BY_CONSTANT: Opcode = Opcode(1, 1, 0x72);

type Emitter<'a, 'w> = Allocator<'a, Writer<'w>>;

pub(super) fn write(e: &mut Emitter, operation: Operation, result: Option<Val>, operands: &[Val]) {
    let a = operands[0];
    let result = || result.expect("the operation has a result");
    match operation {
        Operation::Shift(prim, count) => {
            let from = e.register(a);
            let to = e.result(result());
            e.out.shift(prim, to, from, count);
        }
        Operation::CompareWithin(prim, negated) => {
            let within = e.register(operands[2]) % FIRST_MASK;
            compare(e, prim, result(), [a, operands[1]], negated, within);
        }
        Operation::Ternary(table) => {
            let (order, [to, source], rm) = overwriting(e, result(), operands);
            // Bit 2 of a row's number is the destination's bit, and bit 0 that of the last operand.
            let original = |row: u8| (0..3).fold(0, |sum, at| sum | (row >> (2 - at) & 1) << (2 - order[at]));
            e.out.op(Opcode(3, 1, 0x25), to, source, rm); // vpternlogd
            e.out.asm.byte((0..8).fold(0, |sum, row| sum | (table >> original(row) & 1) << row));
        }
        Operation::Saturate => saturate(e, result(), operands),
        Operation::Plain { action, copy, uniform, constant } => match action {
            Action::Prim(prim) => primitive(e, prim, result(), operands),
            Action::Quad(neighbour) => {
                let from = e.register(a);
                let to = e.result(result());
                e.out.quad(neighbour, to, from);
            }
            Action::Pick(table) => {
                let index = e.register(a);
                let to = e.result(result());
                let table = e.out.pattern(e.out.layout.pick(table));
                e.out.op(Opcode(2, 1, 0x16), to, index, table); // vpermps
            }
            Action::Gather(buffer) => gather(e, buffer, result(), a, uniform),
            Action::Recall { table, column } => recall(e, table, column, result(), a),
            Action::Load(array) => match element(e, array, a, copy, uniform, constant) {
                Element::Whole(address) => {
                    let to = e.result(result());
                    e.out.op(LOAD, to, 0, e.out.whole(address));
                }
                Element::PerLane(start) => gather_from(e, result(), start, 4),
            },
            Action::Store(array) => {
                let value = e.register(operands[1]);
                match element(e, array, a, copy, uniform, constant) {
                    Element::Whole(address) => e.out.op(STORE, value, 0, e.out.whole(address)),
                    Element::PerLane(start) => scatter(e, value, start),
                }
            }
            Action::Output(_) => unreachable!("`assemble` writes the outputs"),
        },
    }
}

fn primitive(e: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    use Prim::*;
    let a = operands[0];
    let b = operands[operands.len().min(2) - 1];
    let rounding = |mode: u8| (Opcode(3, 1, 0x08), Some(8 | mode));
    let (opcode, immediate) = match prim {
        Eq | Ne | Lt | Le | IntEq | IntLt => return compare(e, prim, result, [a, b], false, 0),
        MulAdd | MulSub | NegMulAdd => return fused(e, prim, result, operands),
        MaskAnd | MaskOr | MaskXor | MaskAndNot if e.out.is_avx512() => {
            return mask_logic(e, prim, result, [a, b]);
        }
        MaskAndNot => return binary(e, Opcode(1, 0, 0x55), result, [b, a], false),
        Select => return select(e, result, operands),
        Shl | ShrSigned | ShrUnsigned => return shift(e, prim, result, [a, b]),
        Neg | Abs => unreachable!("selection turns {prim:?} into logic"),
        Round => rounding(0),
        Floor => rounding(1),
        Ceil => rounding(2),
        Trunc => rounding(3),
        Sqrt => (Opcode(1, 0, 0x51), None),
        ToFloat => (Opcode(1, 0, 0x5b), None),
        ToInt => (Opcode(1, 2, 0x5b), None),
        Add => (Opcode(1, 0, 0x58), None),
        Mul => (Opcode(1, 0, 0x59), None),
        Sub => (Opcode(1, 0, 0x5c), None),
        Lesser => (Opcode(1, 0, 0x5d), None),
        Div => (Opcode(1, 0, 0x5e), None),
        Greater => (Opcode(1, 0, 0x5f), None),
        IntAdd => (INT_ADD, None),
        IntSub => (Opcode(1, 1, 0xfa), None),
        IntMul => (Opcode(2, 1, 0x40), None),
        And | MaskAnd => (AND, None),
        Or | MaskOr => (OR, None),
        Xor | MaskXor => (XOR, None),
        MinSigned => (Opcode(2, 1, 0x39), None),
        MinUnsigned => (MIN_UNSIGNED, None),
        MaxSigned => (Opcode(2, 1, 0x3d), None),
        MaxUnsigned => (Opcode(2, 1, 0x3f), None),
    };
    if prim.arity() == 2 {
        return binary(e, opcode, result, [a, b], prim.commutes());
    }
    let from = e.operand(a);
    let to = e.result(result);
    e.out.op(opcode, to, 0, e.out.rm(from));
    immediate.into_iter().for_each(|byte| e.out.asm.byte(byte));
}

/// Only the second operand can be in memory, so they change places if that saves a load.
fn should_swap(e: &Emitter, [a, b]: [Val; 2]) -> bool {
    !e.is_in_register(a) && e.is_in_register(b)
}

fn binary(e: &mut Emitter, opcode: Opcode, result: Val, [a, b]: [Val; 2], commutes: bool) {
    let [a, b] = if commutes && should_swap(e, [a, b]) { [b, a] } else { [a, b] };
    let a = e.register(a);
    let b = e.operand(b);
    let to = e.result(result);
    e.out.op(opcode, to, a, e.out.rm(b));
}

fn shift(e: &mut Emitter, prim: Prim, result: Val, [value, count]: [Val; 2]) {
    let value = e.register(value);
    let count = e.register(count);
    let to = e.result(result);
    let scratch = e.out.scratch_vector();
    let low_bits = e.out.constant(31);
    e.out.op(AND, scratch, count, low_bits);
    let opcode = match prim {
        Prim::ShrUnsigned => 0x45,
        Prim::ShrSigned => 0x46,
        _ => 0x47,
    };
    e.out.op(Opcode(2, 1, opcode), to, value, Rm::Register(scratch));
}

/// `negated` and `within`, a mask register, are for AVX-512 only.
fn compare(e: &mut Emitter, prim: Prim, result: Val, [a, b]: [Val; 2], negated: bool, within: u8) {
    let avx512 = e.out.is_avx512();
    // Each predicate, and the one for swapped operands. Bit 2 negates it.
    let (opcode, predicates) = match prim {
        Prim::IntEq if !avx512 => return binary(e, INT_EQ, result, [a, b], true),
        Prim::IntLt if !avx512 => return binary(e, Opcode(1, 1, 0x66), result, [b, a], false), // vpcmpgtd
        Prim::IntEq => (Opcode(3, 1, 0x1f), [0, 0]),
        Prim::IntLt => (Opcode(3, 1, 0x1f), [1, 6]),
        Prim::Eq => (Opcode(1, 0, 0xc2), [0, 0]),
        Prim::Ne => (Opcode(1, 0, 0xc2), [4, 4]),
        Prim::Lt => (Opcode(1, 0, 0xc2), [1, 14]),
        _ => (Opcode(1, 0, 0xc2), [2, 13]),
    };
    let swap = should_swap(e, [a, b]);
    let [a, b] = if swap { [b, a] } else { [a, b] };
    let a = e.register(a);
    let b = e.operand(b);
    let to = e.result(result);
    let form = if avx512 { Form::Evex512(within) } else { Form::Vex256 };
    e.out.asm.vector(form, opcode, to % FIRST_MASK, a, e.out.rm(b));
    e.out.asm.byte(predicates[usize::from(swap)] ^ u8::from(negated) << 2);
}

fn mask_logic(e: &mut Emitter, prim: Prim, result: Val, [a, b]: [Val; 2]) {
    let [a, b, to] = [e.register(a), e.register(b), e.result(result)].map(|register| register % FIRST_MASK);
    let opcode = match prim {
        Prim::MaskAnd => 0x41,
        Prim::MaskAndNot => 0x42,
        Prim::MaskOr => 0x45,
        _ => 0x47,
    };
    e.out.asm.vector(Form::Vex256, Opcode(1, 0, opcode), to, b, Rm::Register(a));
}

fn select(e: &mut Emitter, result: Val, operands: &[Val]) {
    let mask = e.register(operands[0]);
    let no = e.register(operands[2]);
    let yes = e.operand(operands[1]);
    let to = e.result(result);
    let yes = e.out.rm(yes);
    if e.out.is_avx512() {
        e.out.asm.vector(Form::Evex512(mask % FIRST_MASK), Opcode(2, 1, 0x65), to, no, yes); // vblendmps
    } else {
        e.out.op(Opcode(3, 1, 0x4a), to, no, yes); // vblendvps
        e.out.asm.byte(mask << 4);
    }
}

/// For AVX-512 only. Lanes start as `i32::MAX`, NaNs are cleared, and those below 2^31 are converted.
fn saturate(e: &mut Emitter, result: Val, operands: &[Val]) {
    let float = e.register(operands[0]);
    let limit = e.operand(operands[1]);
    let fits = e.temporary(Class::Mask) % FIRST_MASK;
    e.out.asm.vector(Form::Evex512(0), Opcode(1, 0, 0xc2), fits, float, e.out.rm(limit)); // vcmpltps
    e.out.asm.byte(1);
    // Four bits for each class of float, the two of NaN first: 8 gives zero, and 0 keeps the destination.
    let to = e.result_over(result, operands[2]);
    let responses = e.out.constant(0x88);
    e.out.op(Opcode(3, 1, 0x54), to, float, responses); // vfixupimmps
    e.out.asm.byte(0);
    e.out.asm.vector(Form::Evex512(fits), Opcode(1, 2, 0x5b), to, 0, Rm::Register(float)); // vcvttps2dq
}

/// Places three operands for an instruction that overwrites one of them. Returns which operand is the
/// destination, which the source register and which the last, and then those three.
fn overwriting(e: &mut Emitter, result: Val, operands: &[Val]) -> ([usize; 3], [Register; 2], Rm) {
    let target = [2, 0, 1].into_iter().min_by_key(|&at| e.overwriting_cost(operands[at])).unwrap_or(2);
    let source = (target + 1) % 3;
    let last = (target + 2) % 3;
    let (source, last) =
        if should_swap(e, [operands[source], operands[last]]) { (last, source) } else { (source, last) };
    let register = e.register(operands[source]);
    let place = e.operand(operands[last]);
    ([target, source, last], [e.result_over(result, operands[target]), register], e.out.rm(place))
}

fn fused(e: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    let (order, [to, source], rm) = overwriting(e, result, operands);
    // The forms 231, 132 and 213 add the destination, the source register and the last operand.
    let form = match order {
        [2, _, _] => 0xb8,
        [_, 2, _] => 0x98,
        _ => 0xa8,
    };
    let variant = match prim {
        Prim::MulAdd => 0,
        Prim::MulSub => 2,
        _ => 4,
    };
    e.out.op(Opcode(2, 1, form + variant), to, source, rm);
}

/// Puts the index, no greater than `last`, in the scratch register.
fn clamp_index(e: &mut Emitter, index: Val, last: Rm) -> Register {
    let index = e.register(index);
    let scratch = e.out.scratch_vector();
    e.out.op(MIN_UNSIGNED, scratch, index, last);
    scratch
}

fn gather(e: &mut Emitter, from: Gathered, result: Val, index: Val, uniform: bool) {
    e.out.row = None;
    let (stride, last) = match from {
        Gathered::Buffer(buffer) => {
            let (start, stride, last) = e.out.plan.data.buffers[buffer as usize].layout();
            e.out.asm.set(BUFFER, start as u64);
            (stride, e.out.constant(last))
        }
        Gathered::Surface(surface) => {
            e.out.asm.load(BUFFER, argument(offset_of!(Arguments, surfaces)));
            e.out.asm.load(BUFFER, BUFFER.at(8 * surface as i32));
            (4, e.out.rm(Place::Memory(Memory::Word(e.out.plan.frame_slots.len() as u32 + surface))))
        }
    };
    clamp_index(e, index, last);
    if uniform {
        // Lane 0 speaks for all, and one load is far cheaper than a gather.
        e.out.first_lane_times(stride.into());
        let word = Address { index: Index::Gpr(Gpr::Rax, 1), ..BUFFER.at(0) };
        let to = e.result(result);
        e.out.op(BROADCAST, to, 0, Rm::Memory(word, 4));
    } else {
        gather_from(e, result, BUFFER.at(0), stride);
    }
}

fn recall(e: &mut Emitter, table: u32, column: u32, result: Val, row: Val) {
    if e.out.row.replace(row) != Some(row) {
        let last = e.out.constant(e.out.plan.tables[table as usize].last_row());
        clamp_index(e, row, last);
        e.out.first_lane_times(4);
        e.out.asm.load(BUFFER, argument(offset_of!(Arguments, surfaces)));
        e.out.asm.add_from(Gpr::Rax, BUFFER.at(8 * (e.out.plan.data.surfaces + table) as i32));
        e.out.asm.copy(BUFFER, Gpr::Rax);
    }
    let to = e.result(result);
    e.out.op(BROADCAST, to, 0, Rm::Memory(BUFFER.at(4 * column as i32), 4));
}

/// A mask register with every lane set, which a gather or a scatter uses up.
fn all_lanes(e: &mut Emitter) -> Form {
    let mask = e.temporary(Class::Mask) % FIRST_MASK;
    e.out.asm.vector(Form::Vex256, Opcode(1, 0, 0x46), mask, 0, Rm::Register(0)); // kxnorw
    Form::Evex512(mask)
}

/// The words at `start` and the indices in the scratch register, times `scale` bytes.
fn gather_from(e: &mut Emitter, result: Val, start: Address, scale: u8) {
    let scratch = e.out.scratch_vector();
    if e.out.is_avx512() {
        let form = all_lanes(e);
        let to = e.separate_result(result);
        // A gather merges into its destination, and would otherwise wait for whatever was there.
        e.out.op(XOR, to, to, Rm::Register(to));
        let words = Rm::Memory(Address { index: Index::Vector(scratch, scale), ..start }, 4);
        return e.out.asm.vector(form, Opcode(2, 1, 0x90), to, 0, words); // vpgatherdd
    }
    // Many of the CPUs that stop at AVX2 take longer over their own gather than over eight loads.
    let to = e.result(result);
    let writer = &mut *e.out;
    let indices = writer.address(Memory::Spill(0));
    writer.op(STORE, scratch, 0, writer.whole(indices));
    let word = Rm::Memory(Address { index: Index::Gpr(Gpr::Rax, scale), ..start }, 4);
    for lane in 0..8 {
        let half = if lane < 4 { to } else { scratch };
        writer.asm.load_word(Gpr::Rax, in_lane(indices, lane));
        if lane % 4 == 0 {
            writer.asm.vector(Form::Vex128, Opcode(1, 1, 0x6e), half, 0, word); // vmovd
        } else {
            writer.asm.vector(Form::Vex128, Opcode(3, 1, 0x22), half, half, word); // vpinsrd
            writer.asm.byte(lane % 4);
        }
    }
    writer.op(Opcode(3, 1, 0x38), to, to, Rm::Register(scratch)); // vinserti128
    writer.asm.byte(1);
}

fn in_lane(vector: Address, lane: u8) -> Address {
    Address { offset: vector.offset + 4 * i32::from(lane), ..vector }
}

/// To the words at `start` and the indices in the scratch register.
fn scatter(e: &mut Emitter, value: Register, start: Address) {
    if e.out.is_avx512() {
        let form = all_lanes(e);
        let index = Index::Vector(e.out.scratch_vector(), 4);
        return e.out.asm.vector(
            form,
            Opcode(2, 1, 0xa0),
            value,
            0,
            Rm::Memory(Address { index, ..start }, 4),
        ); // vpscatterdd
    }
    let scratch = e.out.scratch_vector();
    let writer = &mut *e.out;
    let [indices, values] = [0, 1].map(|spill| writer.address(Memory::Spill(spill)));
    writer.op(STORE, scratch, 0, writer.whole(indices));
    writer.op(STORE, value, 0, writer.whole(values));
    let target = Rm::Memory(Address { index: Index::Gpr(Gpr::Rax, 4), ..start }, 4);
    for lane in 0..8 {
        writer.asm.load_word(Gpr::Rax, in_lane(indices, lane));
        writer.asm.vector(Form::Vex128, Opcode(1, 2, 0x10), scratch, 0, Rm::Memory(in_lane(values, lane), 4)); // vmovss
        writer.asm.vector(Form::Vex128, Opcode(1, 2, 0x11), scratch, 0, target);
    }
}

/// Where an array's element is.
enum Element {
    /// The lanes agree on the index, so it is one vector.
    Whole(Address),
    /// Each lane's word is past here by its index in the scratch register.
    PerLane(Address),
}

fn element(
    e: &mut Emitter,
    array: Array,
    index: Val,
    copy: u32,
    uniform: bool,
    constant: Option<u32>,
) -> Element {
    let layout = e.out.layout;
    let first =
        e.out.vector_address(layout.element(array.start + constant.unwrap_or(0).min(array.last), copy));
    if constant.is_some() {
        return Element::Whole(first);
    }
    let last = e.out.constant(array.last);
    let index = clamp_index(e, index, last);
    if uniform {
        e.out.first_lane_times(layout.bytes(layout.copies));
        return Element::Whole(Address { index: Index::Gpr(Gpr::Rax, 1), ..first });
    }
    e.out.shift(Prim::Shl, index, index, (layout.copies * layout.lanes()).ilog2() as u8);
    let lane_numbers = e.out.pattern(layout.lane_numbers());
    e.out.op(INT_ADD, index, index, lane_numbers);
    Element::PerLane(first)
}

impl Writer<'_> {
    fn constant(&mut self, bits: u32) -> Rm {
        let home = self.constants.home(bits);
        self.rm(Place::Memory(home))
    }

    fn pattern(&self, number: u32) -> Rm {
        self.whole(self.vector_address(number))
    }

    fn shift(&mut self, prim: Prim, to: Register, from: Register, count: u8) {
        if let Some(number) = BYTE_SHIFTS.iter().position(|&shift| shift == (prim, count))
            && !self.is_avx512()
        {
            return self.op(Opcode(2, 1, 0x00), to, from, self.pattern(self.layout.shuffle(number))); // vpshufb
        }
        let extension = match prim {
            Prim::ShrUnsigned => 2,
            Prim::ShrSigned => 4,
            _ => 6,
        };
        self.op(SHIFT_BY_CONSTANT, extension, to, Rm::Register(from));
        self.asm.byte(count);
    }

    /// Sets `rax` to lane 0 of the scratch register, times `factor`.
    fn first_lane_times(&mut self, factor: i32) {
        let form = if self.is_avx512() { Form::Evex128 } else { Form::Vex128 };
        self.asm.vector(form, Opcode(1, 1, 0x7e), self.scratch_vector(), 0, Rm::Register(Gpr::Rax as u8)); // vmovd
        self.asm.multiply(Gpr::Rax, Rm::Register(Gpr::Rax as u8), factor);
    }

    /// A vector is two rows of pixels, the upper in its low half.
    fn quad(&mut self, neighbour: Neighbour, to: Register, from: Register) {
        let (opcode, halves) = if self.is_avx512() { (0x23, [0x44, 0xee]) } else { (0x06, [0x00, 0x11]) };
        match neighbour {
            Neighbour::Left => self.op(Opcode(1, 2, 0x12), to, 0, Rm::Register(from)), // vmovsldup
            Neighbour::Right => self.op(Opcode(1, 2, 0x16), to, 0, Rm::Register(from)), // vmovshdup
            Neighbour::Upper | Neighbour::Lower => {
                self.op(Opcode(3, 1, opcode), to, from, Rm::Register(from)); // vshuff32x4, vperm2f128
                self.asm.byte(halves[usize::from(neighbour == Neighbour::Lower)]);
            }
        }
    }
}
