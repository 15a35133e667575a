//! Runs the steps of a program for some pixels together, and tells an observer of each.

use std::sync::atomic::Ordering;

use screentone_ir::graph::TRUE;
use screentone_ir::{Location, Type, VariableId};

use super::code::{
    CENTRE, Code, Compute, Effects, Function, Loop, Noted, Position, Preset, Slot, Step, Steps, Typed,
};
use super::routine::{Lanes, Routine, World};

/// A bit for each lane.
pub type Mask = u64;

pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros();
        mask &= mask.checked_sub(1)?;
        Some(lane as usize)
    })
}

#[inline(always)]
pub fn mask_of<T, const N: usize>(lanes: &[T; N], holds: impl Fn(&T) -> bool) -> Mask {
    lanes.iter().enumerate().fold(0, |mask, (lane, word)| mask | Mask::from(holds(word)) << lane)
}

/// When and where a step is taken, and by which lanes.
#[derive(Clone, Copy)]
pub struct Now {
    /// How many steps came before it.
    pub clock: u64,
    /// That of the step, or else of the innermost call that has one.
    pub location: Option<Location>,
    pub active: Mask,
}

/// Whatever follows a run. It is told of each thing after that has happened, unless the method says otherwise.
#[allow(unused_variables, reason = "an observer ignores most of what it is told")]
pub trait Observer<'p, const N: usize> {
    /// Whether the run may as well end.
    fn has_enough(&self) -> bool {
        false
    }
    /// `weight` is about how many additions would take as long.
    fn computed(&mut self, step: &Compute<'p>, weight: u32, slots: &[Lanes<N>], now: Now) {}
    fn copied(&mut self, to: Slot, from: Slot, lanes: Mask) {}
    fn loaded(&mut self, to: Slot, from: Slot, variable: VariableId, now: Now) {
        self.copied(to, from, now.active);
    }
    /// An index has had a say in what is in a slot.
    fn chosen(&mut self, slot: Slot, index: Slot, now: Now) {}
    /// A slot is given what depends on no other.
    fn cleared(&mut self, slot: Slot, lanes: Mask) {}
    /// A variable's life begins.
    fn declared(&mut self, variable: VariableId, lanes: Mask) {}
    fn noted(&mut self, note: &Noted<'p>, slots: &[Lanes<N>], now: Now) {}
    /// A condition is about to decide whether some lanes leave a loop or a function.
    fn escaping(&mut self, condition: Slot, now: Now) {}
    /// A condition has decided whether to take steps that have these effects.
    fn decided(&mut self, condition: Slot, effects: &Effects, now: Now) {}
    fn discarded(&mut self, lanes: Mask) {}
    fn entering(&mut self, function: &Function<'p>, now: Now) {}
    fn left(&mut self, function: &Function<'p>, now: Now) {}
    fn looping(&mut self, now: Now) {}
    /// A loop is about to run its test.
    fn testing(&mut self, now: Now) {}
    /// A loop's test has let these lanes into its body.
    fn turning(&mut self, now: Now) {}
    fn looped(&mut self, now: Now) {}
}

/// Why a run did not reach its end.
pub enum Stopped {
    Cancelled,
    /// The observer has enough, or the fuel has run out.
    Enough,
}

/// How a run ended.
pub struct Ending<const N: usize> {
    pub colour: [Lanes<N>; 4],
    pub discarded: Mask,
    /// The lanes that were stopped for taking too many turns of loops.
    pub unfinished: Mask,
    /// How many steps it took.
    pub clock: u64,
}

pub struct Machine<'a, 'p, const N: usize> {
    /// The most steps in a run.
    pub fuel: u64,
    code: &'a Code<'p>,
    world: &'a World<'a>,
    arch: pulp::Arch,
    slots: Vec<Lanes<N>>,
    scratch: Vec<Lanes<N>>,
    now: Now,
    /// A mask and its words, which are kept since they change far less often than they are read.
    spread: (Mask, Lanes<N>),
    /// The lanes that wait at the end of the innermost loop or `switch`, and those that wait for the loop's next turn.
    broken: Mask,
    continued: Mask,
    discarded: Mask,
    /// The lanes that have ended early.
    ended: Mask,
    turns: [u32; N],
}

impl<'a, 'p, const N: usize> Machine<'a, 'p, N> {
    const ALL: Mask = Mask::MAX >> (Mask::BITS as usize - N);

    pub fn new(code: &'a Code<'p>, world: &'a World<'a>) -> Self {
        let mut slots = vec![[0; N]; code.slots];
        for &(slot, preset) in &code.presets {
            slots[slot].fill(match preset {
                Preset::Const(bits) => bits,
                Preset::Word(word, ty) => as_held(world.words[word as usize], ty),
            });
        }
        Self {
            fuel: u64::MAX,
            code,
            world,
            arch: pulp::Arch::new(),
            slots,
            scratch: vec![[0; N]; code.routines.iter().map(Routine::len).max().unwrap_or(0)],
            now: Now { clock: 0, location: None, active: 0 },
            spread: (0, [0; N]),
            broken: 0,
            continued: 0,
            discarded: 0,
            ended: 0,
            turns: [0; N],
        }
    }

    /// Runs the pixels whose centres have these coordinates.
    pub fn run(
        &mut self,
        centres: [Lanes<N>; 2],
        observer: &mut impl Observer<'p, N>,
    ) -> Result<Ending<N>, Stopped> {
        let code = self.code;
        for (slot, centre) in CENTRE.into_iter().zip(centres) {
            self.slots[slot] = centre;
        }
        self.now = Now { clock: 0, location: None, active: Self::ALL };
        self.discarded = 0;
        self.ended = 0;
        self.turns = [0; N];
        self.declare(&code.globals, observer);
        let entry = &code.functions[code.program.entry().index()];
        self.call(entry, observer)?;
        let shown = |slot: Slot| {
            std::array::from_fn(
                |lane| if self.discarded >> lane & 1 == 1 { 0 } else { self.slots[slot][lane] },
            )
        };
        Ok(Ending {
            colour: std::array::from_fn(|channel| shown(entry.results.start + channel)),
            discarded: self.discarded,
            unfinished: self.ended & !self.discarded,
            clock: self.now.clock,
        })
    }

    fn declare(&mut self, variables: &[VariableId], observer: &mut impl Observer<'p, N>) {
        for &variable in variables {
            self.slots[self.code.variables[variable.index()].clone()].fill([0; N]);
            observer.declared(variable, self.now.active);
        }
    }

    fn call(&mut self, function: &Function<'p>, observer: &mut impl Observer<'p, N>) -> Result<(), Stopped> {
        let before = self.now;
        observer.entering(function, before);
        self.declare(&function.locals, observer);
        for result in function.results.clone() {
            self.slots[result] = [0; N];
            observer.cleared(result, before.active);
        }
        self.steps(&function.body, function, observer)?;
        self.now = Now { clock: self.now.clock, ..before };
        observer.left(function, self.now);
        self.now.active &= !self.ended;
        Ok(())
    }

    fn steps(
        &mut self,
        steps: &Steps<'p>,
        function: &Function<'p>,
        observer: &mut impl Observer<'p, N>,
    ) -> Result<(), Stopped> {
        let outer = self.now.location;
        for (step, location) in steps {
            if self.now.active == 0 {
                break;
            }
            self.now.location = location.or(outer);
            self.now.clock += 1;
            self.step(step, function, observer)?;
        }
        self.now.location = outer;
        Ok(())
    }

    fn step(
        &mut self,
        step: &Step<'p>,
        function: &Function<'p>,
        observer: &mut impl Observer<'p, N>,
    ) -> Result<(), Stopped> {
        let now = self.now;
        match step {
            Step::Compute(compute) => {
                let weight = self.compute(compute);
                observer.computed(compute, weight, &self.slots, now);
            }
            &Step::Load { to, variable, at } => self.each_element(variable, at, |this, from, now| {
                this.copy(to, from, if matches!(at, Position::At(_)) { Self::ALL } else { now.active });
                observer.loaded(to, from, variable, now);
                if let Position::Indexed((index, _)) = at {
                    observer.chosen(to, index, now);
                }
            }),
            &Step::Store { variable, at, from } => self.each_element(variable, at, |this, to, now| {
                this.copy(to, from, now.active);
                observer.copied(to, from, now.active);
                if let Position::Indexed((index, _)) = at {
                    observer.chosen(to, index, now);
                }
            }),
            &Step::Table { to: (to, ty), words, index } => {
                self.slots[to] = self.clamped(index, words.len()).map(|at| as_held(words[at], ty));
                observer.cleared(to, now.active);
                observer.chosen(to, index.0, now);
            }
            Step::Call { function, arguments, results } => {
                let callee = &self.code.functions[function.index()];
                for (to, &from) in callee.parameters.clone().zip(arguments) {
                    self.copy(to, from, Self::ALL);
                    observer.copied(to, from, now.active);
                }
                self.call(callee, observer)?;
                for (&to, from) in results.iter().zip(callee.results.clone()) {
                    self.copy(to, from, Self::ALL);
                    observer.copied(to, from, now.active);
                }
            }
            Step::If { condition, arms, effects } => {
                if effects.escape() {
                    observer.escaping(*condition, now);
                }
                let holds = self.holds(*condition);
                let mut arrived = 0;
                for (arm, lanes) in arms.iter().zip([holds, !holds]) {
                    self.now.active = now.active & lanes;
                    self.steps(arm, function, observer)?;
                    arrived |= self.now.active;
                }
                self.now.active = arrived;
                observer.decided(*condition, effects, now);
            }
            Step::Loop(repeat) => self.repeat(repeat, function, observer)?,
            Step::Breakable(steps) => {
                let outer = std::mem::take(&mut self.broken);
                self.steps(steps, function, observer)?;
                self.now.active |= std::mem::replace(&mut self.broken, outer);
            }
            Step::Break => self.broken |= std::mem::take(&mut self.now.active),
            Step::Continue => self.continued |= std::mem::take(&mut self.now.active),
            Step::Return(values) => {
                for (to, &from) in function.results.clone().zip(values) {
                    self.copy(to, from, now.active);
                    observer.copied(to, from, now.active);
                }
                self.now.active = 0;
            }
            Step::Discard => {
                self.discarded |= now.active;
                observer.discarded(now.active);
                self.end(if self.code.derives { whole_quads(now.active) } else { now.active });
            }
            Step::Note(note) => observer.noted(note, &self.slots, now),
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        repeat: &Loop<'p>,
        function: &Function<'p>,
        observer: &mut impl Observer<'p, N>,
    ) -> Result<(), Stopped> {
        let entered = self.now;
        let outer_broken = std::mem::take(&mut self.broken);
        let outer_continued = std::mem::take(&mut self.continued);
        observer.looping(entered);
        while self.now.active != 0 {
            if self.world.stop.load(Ordering::Relaxed) {
                return Err(Stopped::Cancelled);
            }
            if self.now.clock > self.fuel || observer.has_enough() {
                return Err(Stopped::Enough);
            }
            self.now.clock += 1;
            observer.testing(self.now);
            self.steps(&repeat.test, function, observer)?;
            if let Some(condition) = repeat.condition {
                observer.escaping(condition, self.now);
                let holds = self.holds(condition);
                self.broken |= self.now.active & !holds;
                self.now.active &= holds;
            }
            for lane in lanes_of(self.now.active) {
                if self.turns[lane] == self.world.max_steps {
                    self.end(1 << lane);
                } else {
                    self.turns[lane] += 1;
                }
            }
            observer.turning(self.now);
            self.steps(&repeat.body, function, observer)?;
            self.now.active |= std::mem::take(&mut self.continued);
            self.steps(&repeat.step, function, observer)?;
        }
        self.now.active = std::mem::replace(&mut self.broken, outer_broken);
        self.continued = outer_continued;
        observer.looped(Now { clock: self.now.clock, ..entered });
        Ok(())
    }

    fn end(&mut self, lanes: Mask) {
        self.ended |= lanes;
        self.now.active &= !lanes;
    }

    fn holds(&self, condition: Slot) -> Mask {
        mask_of(&self.slots[condition], |&word| word != 0)
    }

    fn spread(&mut self, mask: Mask) {
        if self.spread.0 != mask {
            self.spread = (mask, std::array::from_fn(|lane| (mask >> lane & 1) as u32 * TRUE));
        }
    }

    fn copy(&mut self, to: Slot, from: Slot, lanes: Mask) {
        let words = self.slots[from];
        if lanes == Self::ALL {
            self.slots[to] = words;
            return;
        }
        self.spread(lanes);
        for ((kept, word), mask) in self.slots[to].iter_mut().zip(words).zip(self.spread.1) {
            *kept = word & mask | *kept & !mask;
        }
    }

    /// Runs a routine in every lane, since no inactive lane ever reads a value that is defined without it.
    fn compute(&mut self, compute: &Compute) -> u32 {
        self.spread(self.now.active);
        let routine = &self.code.routines[compute.routine];
        let Self { slots, scratch, spread, world, .. } = self;
        let weight = self.arch.dispatch(
            #[inline(always)]
            || routine.run(|position| &slots[compute.inputs[position]], &spread.1, world, scratch),
        );
        for (&(to, _), &from) in compute.results.iter().zip(&routine.results) {
            self.slots[to] = self.scratch[from];
        }
        weight
    }

    fn clamped(&self, (index, ty): Typed, len: usize) -> [usize; N] {
        let natural = |word: u32| if ty == Type::I32 { (word as i32).max(0) as usize } else { word as usize };
        self.slots[index].map(|word| natural(word).min(len - 1))
    }

    /// Visits the slot of each element that any active lane chooses, with the lanes that choose it.
    fn each_element(
        &mut self,
        variable: VariableId,
        at: Position,
        mut visit: impl FnMut(&mut Self, Slot, Now),
    ) {
        let elements = self.code.variables[variable.index()].clone();
        let now = self.now;
        let chosen = match at {
            Position::At(at) => return visit(self, elements.start + at, now),
            Position::Indexed(index) => self.clamped(index, elements.len()),
        };
        let mut left = now.active;
        while let Some(first) = lanes_of(left).next() {
            let active = left & mask_of(&chosen, |&at| at == chosen[first]);
            visit(self, elements.start + chosen[first], Now { active, ..now });
            left &= !active;
        }
    }
}

fn as_held(word: u32, ty: Type) -> u32 {
    if ty == Type::Bool && word != 0 { TRUE } else { word }
}

/// The lanes of a mask whose whole quad is in it.
fn whole_quads(mask: Mask) -> Mask {
    let firsts = mask & mask >> 1 & mask >> 2 & mask >> 3 & 0x1111_1111_1111_1111;
    firsts * 0xf
}
