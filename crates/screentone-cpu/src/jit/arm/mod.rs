//! Writes kernels for NEON. This module has a function's entry and exit, its branches and its addressing.
//!
//! A kernel is a leaf function by Arm's own convention. It leaves alone x18, which Apple and Windows reserve.

mod encode;
mod instructions;

use std::mem::offset_of;

use super::Arguments;
use super::allocate::{Allocator, Class, Memory, Place, Register};
use super::assemble::{Label, Target, assemble};
use super::isa::Layout;
use super::moves::Mover;
use super::select::{Code, Constants, Operation};
use crate::tape::{Plan, Stage, Val};
use encode::{Assembler, Condition, Direction, Gpr, Opcode};

const ARGUMENTS: Gpr = Gpr(0);
const STATUS: Gpr = Gpr(0);
const VECTORS: Gpr = Gpr(1);
const WORDS: Gpr = Gpr(2);
const COLUMNS: Gpr = Gpr(3);
const OUT: Gpr = Gpr(4);
const FUEL: Gpr = Gpr(5);
const TILES: Gpr = Gpr(6);
const STRIDE: Gpr = Gpr(7);
const STOP: Gpr = Gpr(8);
/// These two hold an address within one operation.
const POINTER: Gpr = Gpr(9);
const BUFFER: Gpr = Gpr(10);

const SCRATCH: Register = 31;

const OR: Opcode = Opcode(0x4ea0_1c00);
const GREATER_OF_PAIRS: Opcode = Opcode(0x6ea0_a400);

/// Writes the instructions of one stage.
struct Writer<'a> {
    asm: Assembler,
    plan: &'a Plan,
    layout: Layout,
    constants: &'a mut Constants,
}

/// Returns the machine code of a stage and how many spill slots it uses, or `None` if it is too long for any jump.
pub fn stage(
    plan: &Plan,
    layout: Layout,
    stage: Stage,
    code: &Code,
    constants: &mut Constants,
) -> Option<(Vec<u8>, u32)> {
    // Short jumps are tried first, since nearly every kernel is small enough for them.
    for is_far in [false, true] {
        let mut writer = Writer { asm: Assembler::new(is_far), plan, layout, constants };
        let spills = assemble(&mut writer, layout, stage, code);
        if let Some(bytes) = writer.asm.finish() {
            return Some((bytes, spills));
        }
    }
    None
}

impl Target for Writer<'_> {
    fn label(&mut self) -> Label {
        self.asm.label()
    }

    fn bind(&mut self, label: Label) {
        self.asm.bind(label);
    }

    fn jump(&mut self, to: Label) {
        self.asm.jump(to);
    }

    fn enter(&mut self) {
        self.asm.enter();
        for (register, offset) in [
            (VECTORS, offset_of!(Arguments, vectors)),
            (WORDS, offset_of!(Arguments, words)),
            (COLUMNS, offset_of!(Arguments, columns)),
            (OUT, offset_of!(Arguments, out)),
            (TILES, offset_of!(Arguments, tiles)),
            (STRIDE, offset_of!(Arguments, stride)),
            (STOP, offset_of!(Arguments, stop)),
        ] {
            self.asm.load(register, ARGUMENTS, offset);
        }
        self.asm.add(VECTORS, VECTORS, self.layout.bytes(self.layout.lane_numbers()));
    }

    fn start_tile(&mut self, stopped: Label) {
        self.asm.load_byte(POINTER, STOP);
        self.asm.jump_if(Condition::NotZero(POINTER), stopped);
        self.asm.load(FUEL, ARGUMENTS, offset_of!(Arguments, fuel));
    }

    fn end_tile(&mut self, tile: Label) {
        self.asm.add(COLUMNS, COLUMNS, self.layout.bytes(self.plan.column_slots));
        self.asm.add(OUT, OUT, self.layout.bytes(1) / 2);
        self.asm.subtract(TILES, 1);
        self.asm.jump_if(Condition::NotZero(TILES), tile);
    }

    fn leave(&mut self, status: u64) {
        self.asm.set(STATUS, status);
        self.asm.leave();
    }

    fn jump_if_none(&mut self, masks: &[Register], to: Label) {
        let all = masks[1..].iter().fold(masks[0], |union, &mask| {
            self.asm.op(OR, SCRATCH, union, mask);
            SCRATCH
        });
        self.asm.op(GREATER_OF_PAIRS, SCRATCH, all, all);
        self.asm.take_low_half(POINTER, SCRATCH);
        self.asm.jump_if(Condition::Zero(POINTER), to);
    }

    fn spend(&mut self, steps: u32, out_of_fuel: Label) {
        self.asm.subtract(FUEL, steps);
        self.asm.jump_if(Condition::Below, out_of_fuel);
    }

    fn jump_unless_stopped(&mut self, to: Label) {
        self.asm.load_byte(POINTER, STOP);
        self.asm.jump_if(Condition::Zero(POINTER), to);
    }

    fn jump_unless_laid_out(&mut self, plane: u32, to: Label) {
        self.asm.load(POINTER, ARGUMENTS, offset_of!(Arguments, is_laid_out));
        self.asm.add(POINTER, POINTER, plane as i32);
        self.asm.load_byte(POINTER, POINTER);
        self.asm.jump_if(Condition::Zero(POINTER), to);
    }

    fn store_rows(&mut self, from: Register, row: u32) {
        self.asm.add_product(POINTER, OUT, STRIDE, row);
        self.asm.store_half(from, 0, POINTER);
        self.asm.add_shifted(POINTER, POINTER, STRIDE, 0);
        self.asm.store_half(from, 1, POINTER);
    }

    fn write(allocator: &mut Allocator<Self>, operation: Operation, result: Option<Val>, operands: &[Val]) {
        instructions::write(allocator, operation, result, operands);
    }
}

impl Writer<'_> {
    fn access(&mut self, direction: Direction, register: Register, memory: Memory) {
        let layout = self.layout;
        let (base, offset) = match memory {
            Memory::Word(slot) => (WORDS, layout.bytes(slot)),
            Memory::Column(slot) => (COLUMNS, layout.bytes(slot)),
            Memory::Row(slot, copy) => (VECTORS, layout.offset(layout.row(slot, copy))),
            Memory::Spill(spill) => (VECTORS, layout.offset(layout.spill(spill))),
        };
        self.asm.vector(direction, register, base, offset);
    }
}

impl Mover for Writer<'_> {
    fn transfer(&mut self, to: Place, from: Place, _: Class) {
        match (to, from) {
            (Place::Register(to), Place::Register(from)) => self.asm.op(OR, to, from, from),
            (Place::Register(to), Place::Memory(from)) => self.access(Direction::Load, to, from),
            (Place::Memory(to), Place::Register(from)) => self.access(Direction::Store, from, to),
            (Place::Memory(to), Place::Memory(from)) => {
                self.access(Direction::Load, SCRATCH, from);
                self.access(Direction::Store, SCRATCH, to);
            }
        }
    }

    fn scratch(&self, _: Class) -> Place {
        Place::Register(SCRATCH)
    }
}
