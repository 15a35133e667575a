//! Register allocation, in the same pass that writes the instructions.
//!
//! There is no interference graph. The instruction writer walks the steps in order, and for each asks here for its
//! operands and its result, between [`Allocator::begin`] and [`Allocator::end`]. Any load or store that this takes is
//! written on the spot. The registers of the present step are locked, so that fetching one operand never evicts
//! another.
//!
//! When none is free, the value whose next use is furthest off is spilled, which is Belady's rule. A value never
//! changes, so it is stored at most once, and one that is in memory already counts as twice as far off.
//!
//! Where two paths meet they must agree on where each value is, so one of them moves values to suit the other:
//!
//! - A guard jumps over steps that no lane needs. [`Allocator::snapshot`] records the state at the jump, and
//!   [`Allocator::restore`] comes back to it after those steps.
//! - [`Allocator::enter_loop`] chooses what stays in registers for a whole loop: its phis, and as many of the values
//!   from outside as its own work leaves room for. [`Allocator::repeat`] gives the moves that restore that on the
//!   back edge.

use rustc_hash::FxHashMap;

use super::moves::{Move, Mover, parallel_move};
use super::select::{Code, Virtual};
use crate::tape::{Lifetimes, Step, Val};

/// A vector register, or from [`FIRST_MASK`] a mask register.
pub type Register = u8;

pub const FIRST_MASK: Register = 32;
const REGISTERS: usize = 40;
/// A value in memory is worth a register if it is used again within this many instructions.
const SOON: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Vector,
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// A frame slot: one word for all lanes.
    Word(u32),
    Column(u32),
    /// A row slot, and the number of the interleaved vector whose copy it is.
    Row(u32, u32),
    /// Room for one vector. The first [`SCRATCH_SPILLS`] are for use within one instruction.
    Spill(u32),
}

pub const SCRATCH_SPILLS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(Register),
    Memory(Memory),
}

/// The allocator's state at a jump: the value in each register, and whether memory had it too.
pub struct Snapshot {
    position: u32,
    held: Vec<(Val, Register, bool)>,
}

/// Where a loop's head expects values to be.
pub struct LoopHead {
    invariants: Vec<(Val, Register)>,
    phis: Vec<Place>,
}

pub struct Allocator<'a, M> {
    pub out: &'a mut M,
    code: &'a Code,
    lifetimes: Lifetimes,
    /// The positions of each value's uses, as one list after another. Each list ends with the end of its lifetime.
    uses: Vec<u32>,
    /// For each value, the index in `uses` of its next use.
    next_use: Vec<u32>,
    /// The values that are not yet dead, in the order that they die.
    ending: std::iter::Peekable<std::vec::IntoIter<Val>>,
    position: u32,

    /// For each class, the registers that may be handed out.
    usable: [u64; 2],
    holder: [Option<Val>; REGISTERS],
    occupied: u64,
    /// The registers that the current instruction needs, which must not be evicted.
    locked: u64,
    register: Vec<Option<Register>>,
    memory: Vec<Option<Memory>>,
    /// For a value that becomes a phi on the back edge, that phi's register. Putting it there saves a move.
    wanted: FxHashMap<Val, Register>,
    free_spills: Vec<u32>,
    pub spills: u32,
}

/// Iterates over the registers in a bit set, from the lowest up.
fn bits(mut set: u64) -> impl Iterator<Item = Register> {
    std::iter::from_fn(move || {
        if set == 0 {
            return None;
        }
        let lowest = set.trailing_zeros() as Register;
        set &= set - 1;
        Some(lowest)
    })
}

impl<'a, M: Mover> Allocator<'a, M> {
    pub fn new(out: &'a mut M, code: &'a Code, usable: [u64; 2]) -> Self {
        let lifetimes = Lifetimes::new(&code.steps, code.values.len());
        // The lists of uses are built as in a counting sort. Each cursor starts at the end of its value's list, and is
        // at the first use once the steps have been walked backwards.
        let mut next_use = vec![1u32; code.values.len()];
        for step in &code.steps {
            step.for_each_use(|value| next_use[value as usize] += 1);
        }
        let mut total = 0;
        for cursor in &mut next_use {
            total += *cursor;
            *cursor = total - 1;
        }
        let mut uses = vec![0; total as usize];
        for (&last, &end) in next_use.iter().zip(&lifetimes.end) {
            uses[last as usize] = end;
        }
        for (position, step) in code.steps.iter().enumerate().rev() {
            step.for_each_use(|value| {
                next_use[value as usize] -= 1;
                uses[next_use[value as usize] as usize] = position as u32;
            });
        }
        Self {
            out,
            code,
            ending: lifetimes.by_end().into_iter().peekable(),
            lifetimes,
            uses,
            next_use,
            position: 0,
            usable,
            holder: [None; REGISTERS],
            occupied: 0,
            locked: 0,
            register: vec![None; code.values.len()],
            memory: code.values.iter().map(|value| value.home).collect(),
            wanted: FxHashMap::default(),
            free_spills: Vec::new(),
            spills: SCRATCH_SPILLS,
        }
    }

    /// Starts on the step at `position`.
    pub fn begin(&mut self, position: u32) {
        self.position = position;
        let step = &self.code.steps[position as usize];
        step.for_each_use(|value| self.next_use[value as usize] += 1);
        if let Step::Do { operands, .. } = step {
            self.locked = operands
                .iter()
                .filter_map(|&value| self.register[value as usize])
                .fold(0, |set, r| set | 1 << r);
        }
    }

    /// Ends the current step, and frees the registers and spill slots of the values that die in it.
    pub fn end(&mut self) {
        self.locked = 0;
        while let Some(value) =
            self.ending.next_if(|&value| self.lifetimes.end[value as usize] <= self.position)
        {
            self.release(value);
            if let Some(Memory::Spill(spill)) = self.memory[value as usize] {
                self.free_spills.push(spill);
            }
        }
    }

    pub fn class(&self, value: Val) -> Class {
        self.code.values[value as usize].class
    }

    pub fn is_in_register(&self, value: Val) -> bool {
        self.register[value as usize].is_some()
    }

    /// Returns whether the current step is the last to need a value.
    pub fn dies(&self, value: Val) -> bool {
        self.lifetimes.end[value as usize] <= self.position
    }

    /// Ranks the cost of giving this operand to [`Self::result_over`]: nothing, then a load, then a copy.
    pub fn overwriting_cost(&self, value: Val) -> u8 {
        match (self.is_in_register(value), self.dies(value)) {
            (true, true) => 0,
            (false, _) => 1,
            (true, false) => 2,
        }
    }

    /// Returns the register of an operand that must be in one, loading it if need be.
    pub fn register(&mut self, value: Val) -> Register {
        let register = self.register[value as usize].unwrap_or_else(|| {
            let from = self.place(value);
            let register = self.temporary(self.class(value));
            self.out.transfer(Place::Register(register), from, self.class(value));
            self.assign(value, register);
            register
        });
        self.locked |= 1 << register;
        register
    }

    /// Returns the place of an operand that may be in memory. It is loaded if it is needed again soon and there is
    /// room.
    pub fn operand(&mut self, value: Val) -> Place {
        let roomy = self.free(self.class(value)).count_ones() > 2;
        if roomy && !self.dies(value) && self.distance(value) <= SOON {
            self.register(value);
        }
        self.place(value)
    }

    /// Returns the memory that holds an operand whose lanes are read one by one, storing it if need be.
    pub fn memory(&mut self, value: Val) -> Memory {
        self.evict(value);
        self.memory[value as usize].expect("an evicted value is in memory")
    }

    /// Returns a register for the current step alone, distinct from every other that the step has been given.
    pub fn temporary(&mut self, class: Class) -> Register {
        let register = match bits(self.free(class)).next() {
            Some(free) => free,
            None => self.evict_furthest(class),
        };
        self.locked |= 1 << register;
        register
    }

    /// Frees the unlocked register whose value is next used furthest off, and returns it.
    fn evict_furthest(&mut self, class: Class) -> Register {
        // A value that is already in memory needs no store, so it counts as twice as far off.
        let appeal =
            |value: Val| u64::from(self.distance(value)) << u8::from(self.memory[value as usize].is_some());
        let candidates = bits(self.usable[class as usize] & !self.locked);
        let victim = candidates.max_by_key(|&register| self.holder[usize::from(register)].map(appeal));
        let victim = victim.expect("no instruction needs every register");
        if let Some(value) = self.holder[usize::from(victim)] {
            self.evict(value);
        }
        victim
    }

    /// Returns the register for the result of a single instruction. It may reuse the register of an operand.
    pub fn result(&mut self, value: Val) -> Register {
        for register in bits(std::mem::take(&mut self.locked)) {
            if let Some(operand) = self.holder[usize::from(register)]
                && self.dies(operand)
            {
                self.release(operand);
            }
        }
        self.separate_result(value)
    }

    /// Returns the register for a result that is written before the operands are all read, and so reuses none of
    /// theirs.
    pub fn separate_result(&mut self, value: Val) -> Register {
        let class = self.class(value);
        let wanted = self.wanted.remove(&value).filter(|wanted| self.free(class) >> wanted & 1 == 1);
        let register = wanted.unwrap_or_else(|| self.temporary(class));
        self.locked |= 1 << register;
        self.assign(value, register);
        register
    }

    /// Returns the register for a result that overwrites `operand`, with the operand's value already in it.
    pub fn result_over(&mut self, value: Val, operand: Val) -> Register {
        let from = self.place(operand);
        if let Place::Register(register) = from
            && self.dies(operand)
        {
            self.release(operand);
            self.assign(value, register);
            return register;
        }
        let register = self.separate_result(value);
        self.out.transfer(Place::Register(register), from, self.class(value));
        register
    }

    fn place(&self, value: Val) -> Place {
        match self.register[value as usize] {
            Some(register) => Place::Register(register),
            None => Place::Memory(self.memory[value as usize].expect("a live value is somewhere")),
        }
    }

    /// Returns how many steps away a value's next use is.
    fn distance(&self, value: Val) -> u32 {
        self.uses[self.next_use[value as usize] as usize].saturating_sub(self.position)
    }

    fn free(&self, class: Class) -> u64 {
        self.usable[class as usize] & !self.occupied & !self.locked
    }

    fn held(&self) -> impl Iterator<Item = (Val, Register)> {
        bits(self.occupied).filter_map(|register| Some((self.holder[usize::from(register)]?, register)))
    }

    fn assign(&mut self, value: Val, register: Register) {
        self.holder[usize::from(register)] = Some(value);
        self.register[value as usize] = Some(register);
        self.occupied |= 1 << register;
    }

    fn release(&mut self, value: Val) {
        if let Some(register) = self.register[value as usize].take() {
            self.holder[usize::from(register)] = None;
            self.occupied &= !(1 << register);
        }
    }

    fn new_spill(&mut self) -> Memory {
        if let Some(free) = self.free_spills.pop() {
            return Memory::Spill(free);
        }
        self.spills += 1;
        Memory::Spill(self.spills - 1)
    }

    fn evict(&mut self, value: Val) {
        if self.memory[value as usize].is_none() {
            let from = self.place(value);
            let spill = self.new_spill();
            self.out.transfer(Place::Memory(spill), from, self.class(value));
            self.memory[value as usize] = Some(spill);
        }
        self.release(value);
    }

    /// Records the state at the jump that skips a guard.
    pub fn snapshot(&self) -> Snapshot {
        let held =
            self.held().map(|(value, register)| (value, register, self.memory[value as usize].is_some()));
        Snapshot { position: self.position, held: held.collect() }
    }

    /// Ends a guard by putting back the state that it began with, so that the path which skips it has nothing to do.
    /// What the guard itself made takes the registers that are left.
    pub fn restore(&mut self, skipped: &Snapshot) {
        let outer = skipped.held.iter().filter(|&&(value, ..)| !self.dies(value));
        let outer: Vec<(Val, Register, bool)> = outer.copied().collect();
        let claimed = outer.iter().fold(0u64, |set, &(_, register, _)| set | 1 << register);
        let mut moves = Vec::new();
        for &(value, register, _) in &outer {
            moves.push(Move {
                to: Place::Register(register),
                from: self.place(value),
                class: self.class(value),
            });
        }
        let mut displaced = Vec::new();
        for (value, register) in self.held().collect::<Vec<_>>() {
            let is_inner = self.lifetimes.start[value as usize] > Some(skipped.position);
            if is_inner && claimed >> register & 1 == 0 {
                continue;
            }
            if is_inner {
                displaced.push((value, register));
            }
            self.release(value);
        }
        for &(value, register, _) in &outer {
            self.assign(value, register);
        }
        for (value, from) in displaced {
            let class = self.class(value);
            match bits(self.free(class)).next() {
                Some(register) => self.assign(value, register),
                None if self.memory[value as usize].is_some() => continue,
                None => self.memory[value as usize] = Some(self.new_spill()),
            }
            moves.push(Move { to: self.place(value), from: Place::Register(from), class });
        }
        parallel_move(moves, self.out);
        // A value that was spilled only inside the guard is not in memory on the other path.
        for &(value, _, was_stored) in &outer {
            if !was_stored && let Some(Memory::Spill(spill)) = self.memory[value as usize].take() {
                self.free_spills.push(spill);
            }
        }
    }

    /// Chooses what stays in registers through the loop that starts here, and puts it there.
    pub fn enter_loop(&mut self, phis: &[(Val, Val)]) -> LoopHead {
        let (mut room, mut outside) = self.survey_loop();
        outside.extend(self.held().map(|(value, _)| value).filter(|&value| !self.dies(value)));
        let mut kept: Vec<Val> = Vec::new();
        for value in outside {
            let room = &mut room[self.class(value) as usize];
            if *room > 0 && !kept.contains(&value) {
                *room -= 1;
                kept.push(value);
            }
        }

        let mut sources: Vec<(Val, Place)> = kept.iter().map(|&value| (value, self.place(value))).collect();
        sources.extend(phis.iter().map(|&(phi, first)| (phi, self.place(first))));
        for (value, _) in self.held().collect::<Vec<_>>() {
            if kept.contains(&value) || self.dies(value) { self.release(value) } else { self.evict(value) }
        }
        // What is in a register stays there if it can, and then the rest take what is free. The loop's
        // own work needs a few of each class.
        for &(value, from) in &sources {
            if let Place::Register(register) = from
                && self.holder[usize::from(register)].is_none()
            {
                self.assign(value, register);
            }
        }
        for &(value, _) in &sources {
            let free = self.free(self.class(value));
            if self.is_in_register(value) {
                continue;
            }
            if let Some(register) = bits(free).next()
                && (free.count_ones() > 1 || kept.contains(&value))
            {
                self.assign(value, register);
            } else if self.memory[value as usize].is_none() {
                self.memory[value as usize] = Some(self.new_spill());
            }
        }
        let moves = sources.iter().map(|&(value, from)| Move {
            to: self.place(value),
            from,
            class: self.class(value),
        });
        parallel_move(moves.collect(), self.out);

        let places: Vec<Place> = phis.iter().map(|&(phi, _)| self.place(phi)).collect();
        if let Step::EndLoop { next, .. } =
            &self.code.steps[self.lifetimes.close[self.position as usize] as usize]
        {
            for (&next, place) in next.iter().zip(&places) {
                if let Place::Register(register) = *place {
                    self.wanted.insert(next, register);
                }
            }
        }
        let invariants =
            kept.iter().filter_map(|&value| Some((value, self.register[value as usize]?))).collect();
        LoopHead { invariants, phis: places }
    }

    /// Returns how many registers of each class the loop's own values leave free, and the values from outside that
    /// it uses, with the most used first.
    fn survey_loop(&self) -> ([i32; 2], Vec<Val>) {
        let open = self.position;
        let close = self.lifetimes.close[self.position as usize];
        let mut changes = vec![[0; 2]; (close - open + 2) as usize];
        let mut counts: FxHashMap<Val, u32> = FxHashMap::default();
        for position in open..=close {
            let step = &self.code.steps[position as usize];
            step.for_each_result(|value| {
                let class = self.class(value) as usize;
                let end = self.lifetimes.end[value as usize].min(close + 1);
                changes[(position - open) as usize][class] += 1;
                changes[(end - open) as usize][class] -= 1;
            });
            step.for_each_use(|value| {
                if position > open && self.lifetimes.start[value as usize] < Some(open) {
                    // A frame slot is the cheapest operand to read from memory, so it has the least claim on a
                    // register.
                    let Virtual { home, .. } = self.code.values[value as usize];
                    let weight = if matches!(home, Some(Memory::Word(_))) { 1 } else { 4 };
                    *counts.entry(value).or_default() += weight;
                }
            });
        }
        let room = [0, 1].map(|class| {
            let mut live = 0;
            let mut peak = i32::MIN;
            for change in &changes {
                live += change[class];
                peak = peak.max(live);
            }
            // One more register is kept for loads and copies.
            self.usable[class].count_ones() as i32 - peak - 1
        });
        let mut outside: Vec<Val> = counts.keys().copied().collect();
        outside.sort_unstable_by_key(|value| (std::cmp::Reverse(counts[value]), *value));
        (room, outside)
    }

    /// Returns the moves that the back edge needs, so that the loop's head finds every value in its place.
    pub fn repeat(&self, head: &LoopHead, next: &[Val]) -> Vec<Move> {
        let invariants = head.invariants.iter().map(|&(value, register)| (value, Place::Register(register)));
        let all = invariants.chain(next.iter().copied().zip(head.phis.iter().copied()));
        all.map(|(value, to)| Move { to, from: self.place(value), class: self.class(value) }).collect()
    }
}
