//! Generates the code for a stage. It walks the steps, handles control flow itself, and has a [`Target`] write the
//! instructions for each operation.

use std::collections::BTreeMap;

use super::allocate::{Allocator, FIRST_MASK, Memory, Place, Register};
use super::isa::Layout;
use super::moves::{Mover, parallel_move};
use super::select::{Code, Operation};
use super::{FIRST_LACK, OUT_OF_FUEL, STOPPED};
use crate::tape::{Action, Stage, Step, Val};

/// A jump target, by its number.
#[derive(Clone, Copy, Debug)]
pub struct Label(pub usize);

/// An instruction set's writer of a function that takes the address of [`Arguments`](super::Arguments) and returns a
/// status.
pub trait Target: Mover + Sized {
    fn label(&mut self) -> Label;
    fn bind(&mut self, label: Label);
    fn jump(&mut self, to: Label);
    fn enter(&mut self);
    /// Jumps to `stopped` if the render must stop, and otherwise gives the tile its fuel.
    fn start_tile(&mut self, stopped: Label);
    /// Moves on to the next tile and jumps to `tile`, if there is one.
    fn end_tile(&mut self, tile: Label);
    fn leave(&mut self, status: u64);
    /// Jumps if no lane of any mask is set.
    fn jump_if_none(&mut self, masks: &[Register], to: Label);
    /// Takes some of the fuel, and jumps if there is not enough.
    fn spend(&mut self, steps: u32, out_of_fuel: Label);
    fn jump_unless_stopped(&mut self, to: Label);
    fn jump_unless_laid_out(&mut self, plane: u32, to: Label);
    /// Stores a vector's two halves to `row` of the canvas and the row below.
    fn store_rows(&mut self, from: Register, row: u32);
    /// Writes any operation other than an output or a demand.
    fn write(allocator: &mut Allocator<Self>, operation: Operation, result: Option<Val>, operands: &[Val]);
}

/// Writes a stage as a function, and returns how many spill slots it uses.
pub fn assemble<T: Target>(out: &mut T, layout: Layout, stage: Stage, code: &Code) -> u32 {
    let tile = out.label();
    let stopped = out.label();
    let out_of_fuel = out.label();
    out.enter();
    out.bind(tile);
    out.start_tile(stopped);

    // The mask register k0 is left out, because as a write mask it means that every lane is written.
    let usable = [(1 << layout.isa.registers()) - 1, 0xfe << FIRST_MASK];
    let mut allocator = Allocator::new(out, code, usable);
    let mut guards = Vec::new();
    let mut loops = Vec::new();
    let mut lacks = BTreeMap::new();
    for (position, step) in (0..).zip(&code.steps) {
        allocator.begin(position);
        match *step {
            Step::Do {
                action: Operation::Plain { action: Action::Output(slot), copy, .. },
                operands,
                ..
            } => {
                let class = allocator.class(operands[0]);
                let from = allocator.register(operands[0]);
                let out = &mut *allocator.out;
                let mut store = |to| out.transfer(Place::Memory(to), Place::Register(from), class);
                match stage {
                    Stage::Column => store(Memory::Column(slot)),
                    Stage::Row => store(Memory::Row(slot, copy)),
                    Stage::Pixel => out.store_rows(from, 2 * (slot * layout.copies + copy)),
                }
            }
            Step::Do { action: Operation::Plain { action: Action::Demand(plane), .. }, .. } => {
                let exit =
                    *lacks.entry(FIRST_LACK + u64::from(plane)).or_insert_with(|| allocator.out.label());
                allocator.out.jump_unless_laid_out(plane, exit);
            }
            Step::Do { action, result, operands } => T::write(&mut allocator, action, result, &operands),
            Step::Guard(ref masks) => {
                let skip = jump_if_none(&mut allocator, masks);
                guards.push((skip, allocator.snapshot()));
            }
            Step::EndGuard => {
                let (skip, snapshot) = guards.pop().expect("regions nest");
                allocator.restore(&snapshot);
                allocator.out.bind(skip);
            }
            Step::Loop { ref phis, steps } => {
                let head = allocator.enter_loop(phis);
                let top = allocator.out.label();
                allocator.out.bind(top);
                allocator.out.spend(steps, out_of_fuel);
                loops.push((top, head));
            }
            Step::EndLoop { ref again, ref next } => {
                let (top, head) = loops.pop().expect("regions nest");
                let exit = jump_if_none(&mut allocator, again);
                parallel_move(allocator.repeat(&head, next), allocator.out);
                allocator.out.jump_unless_stopped(top);
                allocator.out.jump(stopped);
                allocator.out.bind(exit);
            }
        }
        allocator.end();
    }
    let spills = allocator.spills;

    out.end_tile(tile);
    out.leave(0);
    for (status, label) in [(STOPPED, stopped), (OUT_OF_FUEL, out_of_fuel)].into_iter().chain(lacks) {
        out.bind(label);
        out.leave(status);
    }
    spills
}

/// Writes a jump that is taken if no lane of any mask is set, and returns its label for the caller to bind.
fn jump_if_none(allocator: &mut Allocator<impl Target>, masks: &[Val]) -> Label {
    let registers: Vec<Register> = masks.iter().map(|&mask| allocator.register(mask) % FIRST_MASK).collect();
    let label = allocator.out.label();
    allocator.out.jump_if_none(&registers, label);
    label
}
