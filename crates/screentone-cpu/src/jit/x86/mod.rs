//! Kernels for AVX2 and AVX-512: the frame of a function, its branches, and where its memory lies.
//!
//! A kernel is a System V leaf function on every system, Windows too. It touches no stack and only
//! registers that its caller saves.

mod encode;
mod instructions;

use std::mem::offset_of;

use super::allocate::{Allocator, Class, FIRST_MASK, Memory, Place, Register};
use super::moves::{Move, Mover, shuffle};
use super::select::{Code, Constants};
use super::{Arguments, Layout, OUT_OF_FUEL, STOPPED};
use crate::tape::{Plan, Stage, Step, Val};
use encode::{Address, Assembler, Condition, Form, Gpr, Label, Opcode, Rm};

const ARGUMENTS: Gpr = Gpr::Rdi;
const VECTORS: Gpr = Gpr::Rsi;
const WORDS: Gpr = Gpr::Rdx;
const COLUMNS: Gpr = Gpr::Rcx;
const OUT: Gpr = Gpr::R8;
const FUEL: Gpr = Gpr::R9;
const TILES: Gpr = Gpr::R10;
/// Like `rax`, it holds an address within one operation.
const BUFFER: Gpr = Gpr::R11;

/// How far past the start of the words and of the vectors their registers point, so that short offsets
/// reach both ways.
const WORD_BIAS: i32 = 512;
const VECTOR_BIAS: i32 = 8192;

const LOAD: Opcode = Opcode(1, 0, 0x10);
const STORE: Opcode = Opcode(1, 0, 0x11);
const OR: Opcode = Opcode(1, 0, 0x56);
const MASK_OR: Opcode = Opcode(1, 0, 0x45);

/// Writes the instructions of one stage.
struct Writer<'a> {
    asm: Assembler,
    plan: &'a Plan,
    layout: Layout,
    stage: Stage,
    constants: &'a mut Constants,
}

fn argument(offset: usize) -> Address {
    ARGUMENTS.at(offset as i32)
}

/// Clears the zero flag if the render must stop.
fn test_stop(asm: &mut Assembler) {
    asm.load(Gpr::Rax, argument(offset_of!(Arguments, stop)));
    asm.test_byte(Gpr::Rax.at(0));
}

/// The machine code of a stage, and how many spill slots it uses.
pub fn assemble(
    plan: &Plan,
    layout: Layout,
    stage: Stage,
    code: &Code,
    constants: &mut Constants,
) -> (Vec<u8>, u32) {
    let mut writer = Writer { asm: Assembler::default(), plan, layout, stage, constants };
    let asm = &mut writer.asm;
    let [tile, stopped, out_of_fuel] = [asm.label(), asm.label(), asm.label()];
    asm.load(VECTORS, argument(offset_of!(Arguments, vectors)));
    asm.add(VECTORS, layout.bytes(layout.first_pattern()) + VECTOR_BIAS);
    asm.load(WORDS, argument(offset_of!(Arguments, words)));
    asm.add(WORDS, WORD_BIAS);
    asm.load(COLUMNS, argument(offset_of!(Arguments, columns)));
    asm.load(OUT, argument(offset_of!(Arguments, out)));
    asm.load(TILES, argument(offset_of!(Arguments, tiles)));
    asm.bind(tile);
    test_stop(asm);
    asm.jump(Some(Condition::NotZero), stopped);
    asm.load(FUEL, argument(offset_of!(Arguments, fuel)));

    let usable = [(1 << writer.scratch_vector()) - 1, 0xfe << FIRST_MASK];
    let mut allocator = Allocator::new(&mut writer, code, usable);
    let detours = body(&mut allocator, code, stopped, out_of_fuel);
    let spills = allocator.spills;

    let asm = &mut writer.asm;
    asm.add(COLUMNS, layout.bytes(plan.column_slots));
    asm.add(OUT, layout.bytes(1) / 2);
    asm.subtract(TILES, 1);
    asm.jump(Some(Condition::NotZero), tile);
    for (label, status) in [(None, 0), (Some(stopped), STOPPED), (Some(out_of_fuel), OUT_OF_FUEL)] {
        label.into_iter().for_each(|label| asm.bind(label));
        asm.set(Gpr::Rax, status);
        asm.leave();
    }
    for Detour { from, moves, to } in detours {
        writer.asm.bind(from);
        shuffle(moves, &mut writer);
        writer.asm.jump(None, to);
    }
    (writer.asm.finish(), spills)
}

/// The moves on the path that skips a guard, kept out of the way of the path that does not.
struct Detour {
    from: Label,
    moves: Vec<Move>,
    to: Label,
}

fn body(allocator: &mut Allocator<Writer>, code: &Code, stopped: Label, out_of_fuel: Label) -> Vec<Detour> {
    let (mut guards, mut loops, mut detours) = (Vec::new(), Vec::new(), Vec::new());
    for (position, step) in (0..).zip(&code.steps) {
        allocator.begin(position);
        match step {
            Step::Do { action, result, operands } => {
                instructions::write(allocator, *action, *result, operands)
            }
            Step::Guard(masks) => {
                let skip = jump_if_none(allocator, masks);
                guards.push((skip, allocator.snapshot()));
            }
            Step::EndGuard => {
                let (skip, snapshot) = guards.pop().expect("regions nest");
                let moves = allocator.join(&snapshot);
                let join = if moves.is_empty() { skip } else { allocator.out.asm.label() };
                allocator.out.asm.bind(join);
                detours.extend((!moves.is_empty()).then_some(Detour { from: skip, moves, to: join }));
            }
            Step::Loop { phis, steps } => {
                let (head, asm) = (allocator.enter_loop(phis), &mut allocator.out.asm);
                let top = asm.label();
                asm.bind(top);
                asm.subtract(FUEL, *steps as i32);
                asm.jump(Some(Condition::Below), out_of_fuel);
                loops.push((top, head));
            }
            Step::EndLoop { again, next } => {
                let (top, head) = loops.pop().expect("regions nest");
                let exit = jump_if_none(allocator, again);
                shuffle(allocator.repeat(&head, next), allocator.out);
                let asm = &mut allocator.out.asm;
                test_stop(asm);
                asm.jump(Some(Condition::Zero), top);
                asm.jump(None, stopped);
                asm.bind(exit);
            }
        }
        allocator.end();
    }
    detours
}

/// Jumps to the label that it returns if no lane of any mask is set.
fn jump_if_none(allocator: &mut Allocator<Writer>, masks: &[Val]) -> Label {
    let registers: Vec<Register> = masks.iter().map(|&mask| allocator.register(mask) % FIRST_MASK).collect();
    let writer = &mut *allocator.out;
    let avx512 = writer.layout.avx512;
    let (or, scratch) = if avx512 { (MASK_OR, 0) } else { (OR, writer.scratch_vector()) };
    let mut union = |registers: &[Register]| {
        registers[1..].iter().fold(registers[0], |union, &register| {
            writer.asm.vector(Form::Vex256, or, scratch, union, Rm::Register(register));
            scratch
        })
    };
    if let ([.., last], true) = (&registers[..], avx512) {
        let others = union(&registers[..(registers.len() - 1).max(1)]);
        writer.asm.vector(Form::Vex128, Opcode(1, 0, 0x98), others, 0, Rm::Register(*last)); // kortestw
    } else {
        let all = union(&registers);
        writer.asm.vector(Form::Vex256, Opcode(2, 1, 0x0e), all, 0, Rm::Register(all)); // vtestps
    }
    let label = writer.asm.label();
    writer.asm.jump(Some(Condition::Zero), label);
    label
}

impl Writer<'_> {
    fn form(&self) -> Form {
        if self.layout.avx512 { Form::Evex512(0) } else { Form::Vex256 }
    }

    /// The last vector register.
    fn scratch_vector(&self) -> Register {
        if self.layout.avx512 { 31 } else { 15 }
    }

    /// A vector of the worker's memory, by its number in the [`Layout`].
    fn vector_address(&self, number: u32) -> Address {
        VECTORS.at(self.layout.bytes(number) - self.layout.bytes(self.layout.first_pattern()) - VECTOR_BIAS)
    }

    fn address(&self, memory: Memory) -> Address {
        match memory {
            Memory::Word(slot) => WORDS.at((slot * self.layout.word_copies() * 4) as i32 - WORD_BIAS),
            Memory::Column(slot) => COLUMNS.at(self.layout.bytes(slot)),
            Memory::Row(slot, copy) => self.vector_address(self.layout.row(slot, copy)),
            Memory::Spill(spill) => self.vector_address(self.layout.first_spill() + spill),
        }
    }

    fn whole(&self, address: Address) -> Rm {
        Rm::Memory(address, self.layout.bytes(1) as u8)
    }

    fn rm(&self, place: Place) -> Rm {
        match place {
            Place::Register(register) => Rm::Register(register % FIRST_MASK),
            Place::Memory(memory @ Memory::Word(_)) if self.layout.avx512 => {
                Rm::Broadcast(self.address(memory))
            }
            Place::Memory(memory) => self.whole(self.address(memory)),
        }
    }

    /// A full-width instruction with no mask.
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
                Rm::Broadcast(word) => self.op(Opcode(2, 1, 0x18), to, 0, Rm::Memory(word, 4)), // vbroadcastss
                from => self.op(LOAD, to, 0, from),
            },
            (_, Place::Register(from), Class::Vector) => self.op(STORE, from, 0, self.rm(to)),
            // A frame's mask is a word of equal bits, so its low half serves as well as a stored mask.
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
