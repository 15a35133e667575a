//! Writes the AVX2 or AVX-512 instructions that read and write memory at an index.
//!
//! Every one clamps its index, so no shader can reach other memory, whatever the optimiser believes.

use std::mem::offset_of;

use screentone_ir::graph::Prim;

use super::encode::{Address, Form, Gpr, Index, Opcode, Rm};
use super::instructions::{Emitter, INT_ADD, MIN_UNSIGNED, XOR};
use super::{BROADCAST, BUFFER, LOAD, STORE, argument, load_address};
use crate::jit::allocate::{Class, FIRST_MASK, Memory, Place, Register};
use crate::jit::{Arguments, last_record, list_place};
use crate::kernel::{Array, Gathered};
use crate::memory::Records;
use crate::tape::Val;

/// Clamps the index to at most `last`, and puts it in the scratch register.
fn clamp_index(emitter: &mut Emitter, index: Val, last: Rm) -> Register {
    let index = emitter.register(index);
    let scratch = emitter.out.scratch_vector();
    emitter.out.op(MIN_UNSIGNED, scratch, index, last);
    scratch
}

/// Gathers from records of up to 8 bytes.
pub fn gather(emitter: &mut Emitter, from: Gathered, result: Val, index: Val, uniform: bool) {
    let (start, stride, last) = match from {
        Gathered::Constant(table) => {
            let records = Records::words(&emitter.out.plan.data.constants[table as usize]);
            emitter.out.row = None;
            emitter.out.asm.set(BUFFER, records.address() as u64);
            (BUFFER.at(0), 4, emitter.out.constant(records.last))
        }
        Gathered::List(list) => {
            let (address, last) = list_place(emitter.out.plan, list);
            emitter.out.row = None;
            load_address(&mut emitter.out.asm, BUFFER, address);
            (BUFFER.at(0), 4, emitter.out.constant(last))
        }
        Gathered::Plane { plane, word } => {
            let stride = emitter.out.plan.data.planes[plane as usize].packing().stride() as u8;
            let last = emitter.out.rm(Place::Memory(last_record(emitter.out.plan, plane)));
            (emitter.out.plane_start(plane).at(4 * i32::from(word)), stride, last)
        }
    };
    clamp_index(emitter, index, last);
    if uniform {
        // Every lane has the same index, and one load is far cheaper than a gather.
        emitter.out.first_lane_times(stride.into());
        let word = Address { index: Index::Gpr(Gpr::Rax, 1), ..start };
        let to = emitter.result(result);
        emitter.out.op(BROADCAST, to, 0, Rm::Memory(word, 4));
    } else {
        gather_from(emitter, result, start, stride);
    }
}

/// Clamps each index to at most the word at `last`, and returns the result's register.
pub fn clamp(emitter: &mut Emitter, last: Memory, result: Val, index: Val) -> Register {
    let index = emitter.register(index);
    let to = emitter.result(result);
    emitter.out.op(MIN_UNSIGNED, to, index, emitter.out.rm(Place::Memory(last)));
    to
}

pub fn record_offsets(emitter: &mut Emitter, plane: u32, result: Val, index: Val) {
    let to = clamp(emitter, last_record(emitter.out.plan, plane), result, index);
    if emitter.out.plan.data.planes[plane as usize].packing().stride() == 16 {
        emitter.out.op(INT_ADD, to, to, Rm::Register(to));
    }
}

/// Fills each 16 bytes of the result from a plane, at `scale` times the offset in one of the four lanes there.
pub fn load_parts(emitter: &mut Emitter, plane: u32, scale: u8, lane: u8, result: Val, offsets: Val) {
    let offsets = emitter.memory(offsets);
    let to = emitter.result(result);
    let writer = &mut *emitter.out;
    let offsets = writer.address(offsets);
    let start = writer.plane_start(plane).at(0);
    let bytes = Rm::Memory(Address { index: Index::Gpr(Gpr::Rax, scale), ..start }, 16);
    for part in 0..writer.layout.lanes() as u8 / 4 {
        writer.asm.load_word(Gpr::Rax, in_lane(offsets, 4 * part + lane));
        if part == 0 {
            let form = if writer.is_avx512() { Form::Evex128 } else { Form::Vex128 };
            writer.asm.vector(form, LOAD, to, 0, bytes);
        } else {
            writer.op(Opcode(3, 1, 0x18), to, to, bytes); // vinsertf32x4, vinsertf128
            writer.asm.byte(part);
        }
    }
}

/// Loads a column of a table's row. The row's address stays in [`BUFFER`] for the next column.
pub fn recall(emitter: &mut Emitter, table: u32, column: u32, result: Val, row: Val) {
    if emitter.out.row.replace(row) != Some(row) {
        let last = emitter.out.constant(emitter.out.plan.tables[table as usize].last_row());
        clamp_index(emitter, row, last);
        emitter.out.first_lane_times(4);
        emitter.out.asm.load(BUFFER, argument(offset_of!(Arguments, addresses)));
        emitter
            .out
            .asm
            .add_from(Gpr::Rax, BUFFER.at(8 * (emitter.out.plan.data.planes.len() as u32 + table) as i32));
        emitter.out.asm.copy(BUFFER, Gpr::Rax);
    }
    let to = emitter.result(result);
    emitter.out.op(BROADCAST, to, 0, Rm::Memory(BUFFER.at(4 * column as i32), 4));
}

/// Returns the form for a gather or a scatter of every lane. Each needs a fresh mask, because it clears its own.
fn all_lanes(emitter: &mut Emitter) -> Form {
    let mask = emitter.temporary(Class::Mask) % FIRST_MASK;
    emitter.out.asm.vector(Form::Vex256, Opcode(1, 0, 0x46), mask, 0, Rm::Register(0)); // kxnorw
    Form::Evex512(mask)
}

/// Loads each lane's word from `start` plus its index in the scratch register, times `scale` bytes.
pub fn gather_from(emitter: &mut Emitter, result: Val, start: Address, scale: u8) {
    let scratch = emitter.out.scratch_vector();
    if emitter.out.is_avx512() {
        let form = all_lanes(emitter);
        let to = emitter.separate_result(result);
        // A gather merges into its destination, and would otherwise wait for whatever was there.
        emitter.out.op(XOR, to, to, Rm::Register(to));
        let words = Rm::Memory(Address { index: Index::Vector(scratch, scale), ..start }, 4);
        return emitter.out.asm.vector(form, Opcode(2, 1, 0x90), to, 0, words); // vpgatherdd
    }
    // Many of the CPUs that stop at AVX2 take longer over their own gather than over eight loads.
    let to = emitter.result(result);
    let writer = &mut *emitter.out;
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

/// Stores each lane's word at `start` plus its index in the scratch register.
pub fn scatter(emitter: &mut Emitter, value: Register, start: Address) {
    if emitter.out.is_avx512() {
        let form = all_lanes(emitter);
        let index = Index::Vector(emitter.out.scratch_vector(), 4);
        let words = Rm::Memory(Address { index, ..start }, 4);
        return emitter.out.asm.vector(form, Opcode(2, 1, 0xa0), value, 0, words); // vpscatterdd
    }
    let scratch = emitter.out.scratch_vector();
    let writer = &mut *emitter.out;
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
pub enum Element {
    /// The lanes agree on the index, so it is one vector.
    Whole(Address),
    /// Each lane has its own word, which lies past this address by its index in the scratch register.
    PerLane(Address),
}

pub fn element(
    emitter: &mut Emitter,
    array: Array,
    index: Val,
    copy: u32,
    uniform: bool,
    constant: Option<u32>,
) -> Element {
    let layout = emitter.out.layout;
    let first =
        emitter.out.vector_address(layout.element(array.start + constant.unwrap_or(0).min(array.last), copy));
    if constant.is_some() {
        return Element::Whole(first);
    }
    let last = emitter.out.constant(array.last);
    let index = clamp_index(emitter, index, last);
    if uniform {
        emitter.out.first_lane_times(layout.bytes(layout.copies));
        return Element::Whole(Address { index: Index::Gpr(Gpr::Rax, 1), ..first });
    }
    emitter.out.shift(Prim::Shl, index, index, (layout.copies * layout.lanes()).ilog2() as u8);
    let lane_numbers = emitter.out.pattern(layout.lane_numbers());
    emitter.out.op(INT_ADD, index, index, lane_numbers);
    Element::PerLane(first)
}
