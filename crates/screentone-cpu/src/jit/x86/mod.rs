//! Writes kernels for AVX2 and AVX-512. This module has a function's entry and exit, its branches and its addressing.
//!
//! A kernel is a System V leaf function on every system, Windows too. It touches no stack. The only registers that it
//! must preserve are [`PLANES`], which it saves among its arguments.

mod encode;
mod instructions;
mod loads;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::mem::offset_of;

use super::Arguments;
use super::allocate::{Allocator, Class, FIRST_MASK, Memory, Place, Register};
use super::assemble::{Label, Target, assemble};
use super::isa::{Isa, Layout};
use super::moves::Mover;
use super::select::{Code, Constants, Operation};
use crate::tape::{Plan, Stage, Step, Val};
use encode::{Address, Assembler, Condition, Form, Gpr, Index, Opcode, Rm};

const ARGUMENTS: Gpr = Gpr::Rdi;
const VECTORS: Gpr = Gpr::Rsi;
const WORDS: Gpr = Gpr::Rdx;
const COLUMNS: Gpr = Gpr::Rcx;
const OUT: Gpr = Gpr::R8;
const FUEL: Gpr = Gpr::R9;
const TILES: Gpr = Gpr::R10;
/// This register holds the start of the buffer that a gather reads, or of a row of a table.
const BUFFER: Gpr = Gpr::R11;
/// These hold the starts of the planes that a stage gathers from most. Loading the start for each gather made a blur
/// a tenth slower with AVX2.
pub const PLANES: [Gpr; 4] = [Gpr::Rbx, Gpr::R13, Gpr::R14, Gpr::R15];

/// How far past the start of the words and of the vectors their registers point, so that short offsets
/// reach both ways.
const WORD_BIAS: i32 = 512;
const VECTOR_BIAS: i32 = 8192;

const LOAD: Opcode = Opcode(1, 0, 0x10);
const STORE: Opcode = Opcode(1, 0, 0x11);
const BROADCAST: Opcode = Opcode(2, 1, 0x18);
const OR: Opcode = Opcode(1, 0, 0x56);
const MASK_OR: Opcode = Opcode(1, 0, 0x45);

/// Writes the instructions of one stage.
struct Writer<'a> {
    asm: Assembler,
    plan: &'a Plan,
    layout: Layout,
    constants: &'a mut Constants,
    /// The value that names the row of a table, if `BUFFER` points at that row.
    row: Option<Val>,
    /// The plane that each of the first few [`PLANES`] points at.
    pinned: Vec<u32>,
}

fn argument(offset: usize) -> Address {
    ARGUMENTS.at(offset as i32)
}

/// Clears the zero flag if the render must stop.
fn test_stop(asm: &mut Assembler) {
    asm.load(Gpr::Rax, argument(offset_of!(Arguments, stop)));
    asm.test_byte(Gpr::Rax.at(0));
}

/// Returns the machine code of a stage, and how many spill slots it uses.
pub fn stage(
    plan: &Plan,
    layout: Layout,
    stage: Stage,
    code: &Code,
    constants: &mut Constants,
) -> (Vec<u8>, u32) {
    let mut writer = Writer {
        asm: Assembler::default(),
        plan,
        layout,
        constants,
        row: None,
        pinned: busiest_planes(plan, code),
    };
    let spills = assemble(&mut writer, layout, stage, code);
    (writer.asm.finish(), spills)
}

/// The planes that the code gathers from in the most places, up to as many as there are registers for.
fn busiest_planes(plan: &Plan, code: &Code) -> Vec<u32> {
    let mut gathers = vec![0; plan.data.planes.len()];
    for step in &code.steps {
        if let Step::Do { action, .. } = step
            && let Some(plane) = action.plane()
        {
            gathers[plane as usize] += 1;
        }
    }
    let mut planes: Vec<u32> =
        (0..gathers.len() as u32).filter(|&plane| gathers[plane as usize] > 0).collect();
    planes.sort_by_key(|&plane| Reverse(gathers[plane as usize]));
    planes.truncate(PLANES.len());
    planes
}

/// Where the caller's value of one of [`PLANES`] is kept.
fn saved(index: usize) -> Address {
    argument(offset_of!(Arguments, saved) + 8 * index)
}

/// Loads one of the arguments' addresses.
fn load_address(asm: &mut Assembler, to: Gpr, index: u32) {
    asm.load(to, argument(offset_of!(Arguments, addresses)));
    asm.load(to, to.at(8 * index as i32));
}

impl Target for Writer<'_> {
    fn label(&mut self) -> Label {
        self.asm.label()
    }

    fn bind(&mut self, label: Label) {
        self.row = None;
        self.asm.bind(label);
    }

    fn jump(&mut self, to: Label) {
        self.asm.jump(None, to);
    }

    fn enter(&mut self) {
        let asm = &mut self.asm;
        let layout = self.layout;
        asm.load(VECTORS, argument(offset_of!(Arguments, vectors)));
        asm.add(VECTORS, layout.bytes(layout.lane_numbers()) + VECTOR_BIAS);
        asm.load(WORDS, argument(offset_of!(Arguments, words)));
        asm.add(WORDS, WORD_BIAS);
        asm.load(COLUMNS, argument(offset_of!(Arguments, columns)));
        asm.load(OUT, argument(offset_of!(Arguments, out)));
        asm.load(TILES, argument(offset_of!(Arguments, tiles)));
        for (index, &plane) in self.pinned.iter().enumerate() {
            asm.store(saved(index), PLANES[index]);
            load_address(asm, PLANES[index], plane);
        }
    }

    fn start_tile(&mut self, stopped: Label) {
        test_stop(&mut self.asm);
        self.asm.jump(Some(Condition::NotZero), stopped);
        self.asm.load(FUEL, argument(offset_of!(Arguments, fuel)));
    }

    fn end_tile(&mut self, tile: Label) {
        self.asm.add(COLUMNS, self.layout.bytes(self.plan.column_slots));
        self.asm.add(OUT, self.layout.bytes(1) / 2);
        self.asm.subtract(TILES, 1);
        self.asm.jump(Some(Condition::NotZero), tile);
    }

    fn leave(&mut self, status: u64) {
        for (index, &register) in PLANES[..self.pinned.len()].iter().enumerate() {
            self.asm.load(register, saved(index));
        }
        self.asm.set(Gpr::Rax, status);
        self.asm.leave();
    }

    fn jump_if_none(&mut self, masks: &[Register], to: Label) {
        let avx512 = self.is_avx512();
        let (or, scratch) = if avx512 { (MASK_OR, 0) } else { (OR, self.scratch_vector()) };
        let mut union = |masks: &[Register]| {
            masks[1..].iter().fold(masks[0], |union, &mask| {
                self.asm.vector(Form::Vex256, or, scratch, union, Rm::Register(mask));
                scratch
            })
        };
        if avx512 && let [.., last] = masks {
            let others = union(&masks[..(masks.len() - 1).max(1)]);
            self.asm.vector(Form::Vex128, Opcode(1, 0, 0x98), others, 0, Rm::Register(*last)); // kortestw
        } else {
            let all = union(masks);
            self.asm.vector(Form::Vex256, Opcode(2, 1, 0x0e), all, 0, Rm::Register(all)); // vtestps
        }
        self.asm.jump(Some(Condition::Zero), to);
    }

    fn spend(&mut self, steps: u32, out_of_fuel: Label) {
        self.asm.subtract(FUEL, steps as i32);
        self.asm.jump(Some(Condition::Below), out_of_fuel);
    }

    fn jump_unless_stopped(&mut self, to: Label) {
        test_stop(&mut self.asm);
        self.asm.jump(Some(Condition::Zero), to);
    }

    fn jump_unless_laid_out(&mut self, plane: u32, to: Label) {
        self.asm.load(Gpr::Rax, argument(offset_of!(Arguments, is_laid_out)));
        self.asm.test_byte(Gpr::Rax.at(plane as i32));
        self.asm.jump(Some(Condition::Zero), to);
    }

    fn store_rows(&mut self, from: Register, row: u32) {
        let stride = argument(offset_of!(Arguments, stride));
        let target = Rm::Memory(
            Address { index: Index::Gpr(Gpr::Rax, 1), ..OUT.at(0) },
            self.layout.bytes(1) as u8 / 2,
        );
        let (half, extract) = if self.is_avx512() { (Form::Evex256, 0x1b) } else { (Form::Vex128, 0x19) };
        self.asm.multiply(Gpr::Rax, Rm::Memory(stride, 8), row as i32);
        self.asm.vector(half, STORE, from, 0, target);
        self.asm.add_from(Gpr::Rax, stride);
        self.op(Opcode(3, 1, extract), from, 0, target); // vextractf32x8, vextractf128
        self.asm.byte(1);
    }

    fn write(allocator: &mut Allocator<Self>, operation: Operation, result: Option<Val>, operands: &[Val]) {
        instructions::write(allocator, operation, result, operands);
    }
}

impl Writer<'_> {
    /// Returns a register that points at the first word of a plane.
    fn plane_start(&mut self, plane: u32) -> Gpr {
        if let Some(index) = self.pinned.iter().position(|&pinned| pinned == plane) {
            return PLANES[index];
        }
        self.row = None;
        load_address(&mut self.asm, BUFFER, plane);
        BUFFER
    }

    fn is_avx512(&self) -> bool {
        self.layout.isa == Isa::Avx512
    }

    fn form(&self) -> Form {
        if self.is_avx512() { Form::Evex512(0) } else { Form::Vex256 }
    }

    /// Returns the last vector register, which the allocator never uses.
    fn scratch_vector(&self) -> Register {
        self.layout.isa.registers()
    }

    /// Returns the address of a vector of the worker's memory, given its number in the [`Layout`].
    fn vector_address(&self, number: u32) -> Address {
        VECTORS.at(self.layout.offset(number) - VECTOR_BIAS)
    }

    fn address(&self, memory: Memory) -> Address {
        match memory {
            Memory::Word(slot) => WORDS.at((slot * self.layout.word_copies() * 4) as i32 - WORD_BIAS),
            Memory::Column(slot) => COLUMNS.at(self.layout.bytes(slot)),
            Memory::Row(slot, copy) => self.vector_address(self.layout.row(slot, copy)),
            Memory::Spill(spill) => self.vector_address(self.layout.spill(spill)),
        }
    }

    fn whole(&self, address: Address) -> Rm {
        Rm::Memory(address, self.layout.bytes(1) as u8)
    }

    fn rm(&self, place: Place) -> Rm {
        match place {
            Place::Register(register) => Rm::Register(register % FIRST_MASK),
            Place::Memory(memory @ Memory::Word(_)) if self.is_avx512() => {
                Rm::Broadcast(self.address(memory))
            }
            Place::Memory(memory) => self.whole(self.address(memory)),
        }
    }

    /// Writes a full-width instruction with no write mask.
    fn op(&mut self, opcode: Opcode, register: Register, source: Register, rm: Rm) {
        self.asm.vector(self.form(), opcode, register, source, rm);
    }
}

impl Mover for Writer<'_> {
    fn transfer(&mut self, to: Place, from: Place, class: Class) {
        match (to, from, class) {
            (Place::Memory(_), Place::Memory(_), _) => {
                self.transfer(self.scratch(class), from, class);
                self.transfer(to, self.scratch(class), class);
            }
            (Place::Register(to), _, Class::Vector) => match self.rm(from) {
                Rm::Broadcast(word) => self.op(BROADCAST, to, 0, Rm::Memory(word, 4)),
                from => self.op(LOAD, to, 0, from),
            },
            (_, Place::Register(from), Class::Vector) => self.op(STORE, from, 0, self.rm(to)),
            // A mask in a frame slot is a word of equal bits, so its low half can be loaded like a spilled mask.
            (Place::Register(to), _, Class::Mask) => {
                self.asm.vector(Form::Vex128, Opcode(1, 0, 0x90), to % FIRST_MASK, 0, self.rm(from)); // kmovw
            }
            (_, Place::Register(from), Class::Mask) => {
                self.asm.vector(Form::Vex128, Opcode(1, 0, 0x91), from % FIRST_MASK, 0, self.rm(to)); // kmovw
            }
        }
    }

    fn scratch(&self, class: Class) -> Place {
        Place::Register(if class == Class::Mask { FIRST_MASK } else { self.scratch_vector() })
    }
}
