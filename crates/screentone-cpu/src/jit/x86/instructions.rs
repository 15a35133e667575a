//! Writes the AVX2 or AVX-512 instructions for each operation.

use screentone_ir::graph::Prim;

use super::encode::{Form, Gpr, Opcode, Rm};
use super::loads::{
    Element, clamp, element, gather, gather_from, load_parts, recall, record_offsets, scatter,
};
use super::{LOAD, OR, STORE, Writer};
use crate::jit::allocate::{Allocator, Class, FIRST_MASK, Place, Register};
use crate::jit::isa::BYTE_SHIFTS;
use crate::jit::last_window;
use crate::jit::records::Zip;
use crate::jit::select::Operation;
use crate::kernel::Neighbour;
use crate::tape::{Action, Val};

const AND: Opcode = Opcode(1, 0, 0x54);
pub const XOR: Opcode = Opcode(1, 0, 0x57);
pub const INT_ADD: Opcode = Opcode(1, 1, 0xfe);
const INT_EQ: Opcode = Opcode(1, 1, 0x76);
pub const MIN_UNSIGNED: Opcode = Opcode(2, 1, 0x3b);
const SHUFFLE_BYTES: Opcode = Opcode(2, 1, 0x00);
const SHIFT_BY_CONSTANT: Opcode = Opcode(1, 1, 0x72);

pub type Emitter<'a, 'w> = Allocator<'a, Writer<'w>>;

pub(super) fn write(emitter: &mut Emitter, operation: Operation, result: Option<Val>, operands: &[Val]) {
    let a = operands[0];
    let result = || result.expect("the operation has a result");
    match operation {
        Operation::Shift(prim, count) => {
            let from = emitter.register(a);
            let to = emitter.result(result());
            emitter.out.shift(prim, to, from, count);
        }
        Operation::CompareWithin(prim, negated) => {
            let within = emitter.register(operands[2]) % FIRST_MASK;
            compare(emitter, prim, result(), [a, operands[1]], negated, within);
        }
        Operation::Ternary(table) => {
            let (order, [to, source], rm) = overwriting(emitter, result(), operands);
            // The operands have been reordered, so the truth table is permuted to match. In the number of a row,
            // bit 2 is the destination's bit and bit 0 is the last operand's.
            let original = |row: u8| (0..3).fold(0, |sum, at| sum | (row >> (2 - at) & 1) << (2 - order[at]));
            emitter.out.op(Opcode(3, 1, 0x25), to, source, rm); // vpternlogd
            emitter.out.asm.byte((0..8).fold(0, |sum, row| sum | (table >> original(row) & 1) << row));
        }
        Operation::Saturate => saturate(emitter, result(), operands),
        Operation::RecordOffsets(plane) => {
            record_offsets(emitter, plane, result(), a);
            emitter.memory(result());
        }
        Operation::Record { plane, lane } => load_parts(emitter, plane, 8, lane, result(), a),
        Operation::WindowStarts(plane) => {
            clamp(emitter, last_window(emitter.out.plan, plane), result(), a);
            emitter.memory(result());
        }
        Operation::Zip(order) => zip(emitter, order, result(), [a, operands[1]]),
        Operation::Plain { action, copy, uniform, constant } => match action {
            Action::Prim(prim) => primitive(emitter, prim, result(), operands),
            Action::Quad(neighbour) => {
                let from = emitter.register(a);
                let to = emitter.result(result());
                emitter.out.quad(neighbour, to, from);
            }
            Action::Pick(table) => {
                let index = emitter.register(a);
                let to = emitter.result(result());
                let table = emitter.out.pattern(emitter.out.layout.pick(table));
                emitter.out.op(Opcode(2, 1, 0x16), to, index, table); // vpermps
            }
            Action::Gather(from) => gather(emitter, from, result(), a, uniform),
            Action::Window(plane) => {
                let stride = emitter.out.plan.data.planes[plane as usize].packing().stride();
                load_parts(emitter, plane, stride as u8, 0, result(), a);
            }
            Action::Take => on_parts(emitter, SHUFFLE_BYTES, result(), [a, operands[1]]),
            Action::Recall { table, column } => recall(emitter, table, column, result(), a),
            Action::Load(array) => match element(emitter, array, a, copy, uniform, constant) {
                Element::Whole(address) => {
                    let to = emitter.result(result());
                    emitter.out.op(LOAD, to, 0, emitter.out.whole(address));
                }
                Element::PerLane(start) => gather_from(emitter, result(), start, 4),
            },
            Action::Store(array) => {
                let value = emitter.register(operands[1]);
                match element(emitter, array, a, copy, uniform, constant) {
                    Element::Whole(address) => emitter.out.op(STORE, value, 0, emitter.out.whole(address)),
                    Element::PerLane(start) => scatter(emitter, value, start),
                }
            }
            Action::Output(_) | Action::Demand(_) => unreachable!("`assemble` writes {action:?}"),
        },
    }
}

fn primitive(emitter: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    use Prim::*;
    let a = operands[0];
    let b = operands[operands.len().min(2) - 1];
    // These are `vroundps` on AVX2 and `vrndscaleps` on AVX-512. Bit 3 suppresses the inexact exception.
    let rounding = |mode: u8| (Opcode(3, 1, 0x08), Some(8 | mode));
    let (opcode, immediate) = match prim {
        Eq | Ne | Lt | Le | IntEq | IntLt => return compare(emitter, prim, result, [a, b], false, 0),
        MulAdd | MulSub | NegMulAdd => return fused(emitter, prim, result, operands),
        MaskAnd | MaskOr | MaskXor | MaskAndNot if emitter.out.is_avx512() => {
            return mask_logic(emitter, prim, result, [a, b]);
        }
        MaskAndNot => return binary(emitter, Opcode(1, 0, 0x55), result, [b, a], false),
        Select => return select(emitter, result, operands),
        Shl | ShrSigned | ShrUnsigned => return shift(emitter, prim, result, [a, b]),
        OddBytes => {
            let from = emitter.register(a);
            let to = emitter.result(result);
            emitter.out.op(Opcode(1, 1, 0x71), 2, to, Rm::Register(from)); // vpsrlw
            return emitter.out.asm.byte(8);
        }
        DotHalves => return on_parts(emitter, Opcode(1, 1, 0xf5), result, [a, b]), // vpmaddwd
        Neg | Abs => unreachable!("selection turns {prim:?} into logic"),
        Round => rounding(0),
        Floor => rounding(1),
        Ceil => rounding(2),
        Trunc => rounding(3),
        Sqrt => (Opcode(1, 0, 0x51), None),    // vsqrtps
        ToFloat => (Opcode(1, 0, 0x5b), None), // vcvtdq2ps
        ToInt => (Opcode(1, 2, 0x5b), None),   // vcvttps2dq
        Add => (Opcode(1, 0, 0x58), None),     // vaddps
        Mul => (Opcode(1, 0, 0x59), None),     // vmulps
        Sub => (Opcode(1, 0, 0x5c), None),     // vsubps
        Lesser => (Opcode(1, 0, 0x5d), None),  // vminps
        Div => (Opcode(1, 0, 0x5e), None),     // vdivps
        Greater => (Opcode(1, 0, 0x5f), None), // vmaxps
        IntAdd => (INT_ADD, None),
        IntSub => (Opcode(1, 1, 0xfa), None), // vpsubd
        IntMul => (Opcode(2, 1, 0x40), None), // vpmulld
        And | MaskAnd => (AND, None),
        Or | MaskOr => (OR, None),
        Xor | MaskXor => (XOR, None),
        MinSigned => (Opcode(2, 1, 0x39), None), // vpminsd
        MinUnsigned => (MIN_UNSIGNED, None),
        MaxSigned => (Opcode(2, 1, 0x3d), None),   // vpmaxsd
        MaxUnsigned => (Opcode(2, 1, 0x3f), None), // vpmaxud
    };
    if prim.arity() == 2 {
        return binary(emitter, opcode, result, [a, b], prim.commutes());
    }
    let from = emitter.operand(a);
    let to = emitter.result(result);
    emitter.out.op(opcode, to, 0, emitter.out.rm(from));
    if let Some(byte) = immediate {
        emitter.out.asm.byte(byte);
    }
}

/// Returns whether swapping two operands would save a load, since only the second can be in memory.
fn should_swap(emitter: &Emitter, [a, b]: [Val; 2]) -> bool {
    !emitter.is_in_register(a) && emitter.is_in_register(b)
}

fn binary(emitter: &mut Emitter, opcode: Opcode, result: Val, [a, b]: [Val; 2], commutes: bool) {
    let [a, b] = if commutes && should_swap(emitter, [a, b]) { [b, a] } else { [a, b] };
    let a = emitter.register(a);
    let b = emitter.operand(b);
    let to = emitter.result(result);
    emitter.out.op(opcode, to, a, emitter.out.rm(b));
}

/// Writes an instruction that works on bytes or 16-bit halves. AVX-512 cannot broadcast a word to one of those.
fn on_parts(emitter: &mut Emitter, opcode: Opcode, result: Val, [a, b]: [Val; 2]) {
    if emitter.out.is_avx512() {
        emitter.register(b);
    }
    binary(emitter, opcode, result, [a, b], false);
}

fn zip(emitter: &mut Emitter, Zip { bytes, is_upper }: Zip, result: Val, operands: [Val; 2]) {
    let upper = if is_upper { 8 } else { 0 };
    match bytes {
        2 => on_parts(emitter, Opcode(1, 1, 0x61 + upper), result, operands), // vpunpcklwd, vpunpckhwd
        4 => binary(emitter, Opcode(1, 1, 0x62 + upper), result, operands, false), // vpunpckldq, vpunpckhdq
        _ => {
            binary(emitter, Opcode(1, 0, 0xc6), result, operands, false); // vshufps
            emitter.out.asm.byte(if is_upper { 0xee } else { 0x44 });
        }
    }
}

fn shift(emitter: &mut Emitter, prim: Prim, result: Val, [value, count]: [Val; 2]) {
    let value = emitter.register(value);
    let count = emitter.register(count);
    let to = emitter.result(result);
    let scratch = emitter.out.scratch_vector();
    let low_bits = emitter.out.constant(31);
    emitter.out.op(AND, scratch, count, low_bits);
    let opcode = match prim {
        Prim::ShrUnsigned => 0x45,
        Prim::ShrSigned => 0x46,
        _ => 0x47,
    };
    emitter.out.op(Opcode(2, 1, opcode), to, value, Rm::Register(scratch));
}

/// Writes a comparison. Only AVX-512 can use `negated`, and `within`, which is a mask register or 0.
fn compare(emitter: &mut Emitter, prim: Prim, result: Val, [a, b]: [Val; 2], negated: bool, within: u8) {
    let avx512 = emitter.out.is_avx512();
    // Each entry has the predicate, and then the one for swapped operands. Flipping bit 2 negates a predicate.
    let (opcode, predicates) = match prim {
        Prim::IntEq if !avx512 => return binary(emitter, INT_EQ, result, [a, b], true),
        Prim::IntLt if !avx512 => return binary(emitter, Opcode(1, 1, 0x66), result, [b, a], false), // vpcmpgtd
        Prim::IntEq => (Opcode(3, 1, 0x1f), [0, 0]),
        Prim::IntLt => (Opcode(3, 1, 0x1f), [1, 6]),
        Prim::Eq => (Opcode(1, 0, 0xc2), [0, 0]),
        Prim::Ne => (Opcode(1, 0, 0xc2), [4, 4]),
        Prim::Lt => (Opcode(1, 0, 0xc2), [1, 14]),
        _ => (Opcode(1, 0, 0xc2), [2, 13]),
    };
    let swap = should_swap(emitter, [a, b]);
    let [a, b] = if swap { [b, a] } else { [a, b] };
    let a = emitter.register(a);
    let b = emitter.operand(b);
    let to = emitter.result(result);
    let form = if avx512 { Form::Evex512(within) } else { Form::Vex256 };
    emitter.out.asm.vector(form, opcode, to % FIRST_MASK, a, emitter.out.rm(b));
    emitter.out.asm.byte(predicates[usize::from(swap)] ^ u8::from(negated) << 2);
}

fn mask_logic(emitter: &mut Emitter, prim: Prim, result: Val, [a, b]: [Val; 2]) {
    let [a, b, to] = [emitter.register(a), emitter.register(b), emitter.result(result)]
        .map(|register| register % FIRST_MASK);
    let opcode = match prim {
        Prim::MaskAnd => 0x41,
        Prim::MaskAndNot => 0x42,
        Prim::MaskOr => 0x45,
        _ => 0x47,
    };
    emitter.out.asm.vector(Form::Vex256, Opcode(1, 0, opcode), to, b, Rm::Register(a));
}

fn select(emitter: &mut Emitter, result: Val, operands: &[Val]) {
    let mask = emitter.register(operands[0]);
    let no = emitter.register(operands[2]);
    let yes = emitter.operand(operands[1]);
    let to = emitter.result(result);
    let yes = emitter.out.rm(yes);
    if emitter.out.is_avx512() {
        emitter.out.asm.vector(Form::Evex512(mask % FIRST_MASK), Opcode(2, 1, 0x65), to, no, yes); // vblendmps
    } else {
        emitter.out.op(Opcode(3, 1, 0x4a), to, no, yes); // vblendvps
        emitter.out.asm.byte(mask << 4);
    }
}

/// Writes a saturating conversion, for AVX-512 only. Every lane starts as `i32::MAX`. Then the lanes with a NaN are
/// cleared, and those below 2^31 are converted.
fn saturate(emitter: &mut Emitter, result: Val, operands: &[Val]) {
    let float = emitter.register(operands[0]);
    let limit = emitter.operand(operands[1]);
    let fits = emitter.temporary(Class::Mask) % FIRST_MASK;
    emitter.out.asm.vector(Form::Evex512(0), Opcode(1, 0, 0xc2), fits, float, emitter.out.rm(limit)); // vcmpltps
    emitter.out.asm.byte(1);
    // The table has four bits for each class of float, and starts with the two kinds of NaN. An 8 gives zero, and
    // a 0 keeps the destination.
    let to = emitter.result_over(result, operands[2]);
    let responses = emitter.out.constant(0x88);
    emitter.out.op(Opcode(3, 1, 0x54), to, float, responses); // vfixupimmps
    emitter.out.asm.byte(0);
    emitter.out.asm.vector(Form::Evex512(fits), Opcode(1, 2, 0x5b), to, 0, Rm::Register(float)); // vcvttps2dq
}

/// Places three operands for an instruction that overwrites one of them. Returns the indices of the operands that
/// became the destination, the source register and the last operand, followed by where those three are.
fn overwriting(emitter: &mut Emitter, result: Val, operands: &[Val]) -> ([usize; 3], [Register; 2], Rm) {
    let target = [2, 0, 1].into_iter().min_by_key(|&at| emitter.overwriting_cost(operands[at])).unwrap_or(2);
    let mut source = (target + 1) % 3;
    let mut last = (target + 2) % 3;
    if should_swap(emitter, [operands[source], operands[last]]) {
        std::mem::swap(&mut source, &mut last);
    }
    let register = emitter.register(operands[source]);
    let place = emitter.operand(operands[last]);
    ([target, source, last], [emitter.result_over(result, operands[target]), register], emitter.out.rm(place))
}

fn fused(emitter: &mut Emitter, prim: Prim, result: Val, operands: &[Val]) {
    let (order, [to, source], rm) = overwriting(emitter, result, operands);
    // The addend decides the form: 231 adds the destination, 132 the source register, and 213 the last operand.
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
    emitter.out.op(Opcode(2, 1, form + variant), to, source, rm);
}

impl Writer<'_> {
    pub(super) fn constant(&mut self, bits: u32) -> Rm {
        let home = self.constants.home(bits);
        self.rm(Place::Memory(home))
    }

    pub(super) fn pattern(&self, number: u32) -> Rm {
        self.whole(self.vector_address(number))
    }

    pub(super) fn shift(&mut self, prim: Prim, to: Register, from: Register, count: u8) {
        if let Some(number) = BYTE_SHIFTS.iter().position(|&shift| shift == (prim, count))
            && !self.is_avx512()
        {
            return self.op(SHUFFLE_BYTES, to, from, self.pattern(self.layout.shuffle(number)));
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
    pub(super) fn first_lane_times(&mut self, factor: i32) {
        let form = if self.is_avx512() { Form::Evex128 } else { Form::Vex128 };
        self.asm.vector(form, Opcode(1, 1, 0x7e), self.scratch_vector(), 0, Rm::Register(Gpr::Rax as u8)); // vmovd
        self.asm.multiply(Gpr::Rax, Rm::Register(Gpr::Rax as u8), factor);
    }

    /// Gives each lane the value of a neighbour in its quad. A vector is two rows of pixels, with the upper row in its
    /// low half.
    fn quad(&mut self, neighbour: Neighbour, to: Register, from: Register) {
        let (opcode, halves) = if self.is_avx512() { (0x23, [0x44, 0xee]) } else { (0x06, [0x00, 0x11]) };
        match neighbour {
            Neighbour::Left => self.op(Opcode(1, 2, 0x12), to, 0, Rm::Register(from)), // vmovsldup
            Neighbour::Right => self.op(Opcode(1, 2, 0x16), to, 0, Rm::Register(from)), // vmovshdup
            Neighbour::First => {
                self.op(Opcode(1, 0, 0xc6), to, from, Rm::Register(from)); // vshufps
                self.asm.byte(0);
            }
            Neighbour::Upper | Neighbour::Lower => {
                self.op(Opcode(3, 1, opcode), to, from, Rm::Register(from)); // vshuff32x4, vperm2f128
                self.asm.byte(halves[usize::from(neighbour == Neighbour::Lower)]);
            }
        }
    }
}
