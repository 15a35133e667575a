//! Finding where NaNs and undefined results are made, and which of them reach the colour.
//!
//! Each scalar has a *taint*: the set of hazards that have had a say in it. A taint goes on though a `clamp` or a
//! comparison makes a number of a NaN, since a GPU may make another. It ends only where the result cannot depend on it:
//! in the side that a select leaves, in an `&&` that the other side decides, and in the author's own test for NaN.

use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::{Location, Lookup, Number, Op, SamplerId, Type, VariableId};

use super::code::{Code, Compute, Computed, Effects, Function, Noted, Slot};
use super::machine::{Ending, Mask, Now, Observer, lanes_of, mask_of};
use super::routine::{Lanes, World};
use super::{Pixel, undefined};
use crate::lower::Header;

/// One place in the source is remembered this often in a run. After that the last time in each lane stands for the rest.
const MAX_TIMES: usize = 4096;
/// The most hazards in a taint. It keeps the earliest.
const MAX_TAINT: usize = 32;

/// Something that a pixel did which a GPU may do otherwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Hazard {
    /// What it did.
    pub cause: Cause,
    /// Where that is.
    pub location: Option<Location>,
    /// Whether it made a NaN from numbers.
    pub made_nan: bool,
    /// The pixel.
    pub pixel: Pixel,
    /// How many steps came before it.
    pub clock: u64,
}

/// What a [`Hazard`] is.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Cause {
    /// An operation was given these operands.
    Op(Op, Vec<Number>),
    /// The compiler worked out a NaN from constants.
    Constant,
    /// An element of a variable was read before it was set.
    Unset(VariableId, u32),
    /// An index was outside an array, a vector or a matrix of this length.
    Index { index: Number, len: u32 },
    /// A texel was fetched from outside its image, by these coordinates and then this mip level.
    Outside(SamplerId, Vec<Number>),
    /// An image held a NaN at these coordinates.
    Sampled(SamplerId, Vec<Number>),
}

impl Hazard {
    /// Shaders pack integers into floats and buffers, so these NaNs are faults only if the colour is NaN too.
    fn may_be_packed(&self) -> bool {
        matches!(self.cause, Cause::Sampled(..) | Cause::Op(Op::Bitcast(_), _))
    }

    /// Hazards of one site are the same fault.
    fn site(&self) -> Site {
        (self.location, discriminant(&self.cause), self.made_nan)
    }
}

type Site = (Option<Location>, Discriminant<Cause>, bool);

/// Indexes [`Taints::sets`].
type Taint = u32;
const CLEAN: Taint = 0;
/// This is no set, but marks an element that nothing has been stored in.
const UNSET: Taint = Taint::MAX;

/// The sets of hazards that a run has made.
struct Taints<const N: usize> {
    hazards: Vec<Hazard>,
    /// Each lists hazards in order, and has only the earliest of each site.
    sets: Vec<Rc<[usize]>>,
    unions: FxHashMap<[Taint; 2], Taint>,
    /// How often each site has been met, and its last taint in each lane.
    times: FxHashMap<Site, (usize, [Taint; N])>,
}

impl<const N: usize> Taints<N> {
    fn new() -> Self {
        Self {
            hazards: Vec::new(),
            sets: vec![Rc::new([])],
            unions: FxHashMap::default(),
            times: FxHashMap::default(),
        }
    }

    fn of(&mut self, hazard: Hazard, lane: usize) -> Taint {
        let (times, last) = self.times.entry(hazard.site()).or_insert((0, [CLEAN; N]));
        if *times < MAX_TIMES || last[lane] == CLEAN {
            *times += 1;
            last[lane] = self.sets.len() as Taint;
            self.sets.push(Rc::new([self.hazards.len()]));
            self.hazards.push(hazard);
        }
        last[lane]
    }

    fn union(&mut self, a: Taint, b: Taint) -> Taint {
        if a == CLEAN || b == CLEAN || a == b {
            return a.max(b);
        }
        *self.unions.entry([a, b]).or_insert_with(|| {
            let mut all = [&self.sets[a as usize][..], &self.sets[b as usize][..]].concat();
            all.sort_unstable();
            let mut sites = FxHashSet::default();
            all.retain(|&hazard| sites.insert(self.hazards[hazard].site()));
            all.truncate(MAX_TAINT);
            [a, b].into_iter().find(|&known| *self.sets[known as usize] == all).unwrap_or_else(|| {
                self.sets.push(all.into());
                self.sets.len() as Taint - 1
            })
        })
    }
}

/// The taints of one scalar. Those outside the mask are clean, whatever is stored for them.
#[derive(Clone, Copy)]
struct Shadow<const N: usize> {
    mask: Mask,
    taints: [Taint; N],
}

impl<const N: usize> Shadow<N> {
    const CLEAN: Self = Self { mask: 0, taints: [CLEAN; N] };

    fn get(&self, lane: usize) -> Taint {
        if self.mask >> lane & 1 == 1 { self.taints[lane] } else { CLEAN }
    }

    fn set(&mut self, lane: usize, taint: Taint) {
        self.mask = self.mask & !(1 << lane) | Mask::from(taint != CLEAN) << lane;
        self.taints[lane] = taint;
    }

    /// An element that is unset stays so, since that is the greater fault.
    fn add(&mut self, other: &Self, lanes: Mask, taints: &mut Taints<N>) {
        for lane in lanes_of(other.mask & lanes) {
            if self.get(lane) != UNSET {
                self.set(lane, taints.union(self.get(lane), other.taints[lane]));
            }
        }
    }
}

pub struct Tracker<'a, 'p, const N: usize> {
    code: &'a Code<'p>,
    world: &'a World<'a>,
    /// How many channels, from red on, are the colour.
    channels: usize,
    taints: Taints<N>,
    shadows: Vec<Shadow<N>>,
    /// For each open call, what has decided whether it left a loop or returned.
    controls: Vec<Shadow<N>>,
    /// What counts whether or not the colour is made from it.
    certain: Shadow<N>,
    reported: FxHashSet<Site>,
}

impl<'a, 'p, const N: usize> Tracker<'a, 'p, N> {
    pub fn new(code: &'a Code<'p>, world: &'a World<'a>, channels: usize) -> Self {
        Self {
            code,
            world,
            channels,
            taints: Taints::new(),
            shadows: vec![Shadow::CLEAN; code.slots],
            controls: Vec::new(),
            certain: Shadow::CLEAN,
            reported: FxHashSet::default(),
        }
    }

    /// The hazards that have reached the colour of one lane, in the order that they happened.
    pub fn reaching(&mut self, ending: &Ending<N>, lane: usize, pixel: Pixel) -> Vec<Hazard> {
        let mut taint = self.certain.get(lane);
        if (ending.discarded | ending.unfinished) >> lane & 1 == 0 {
            let entry = &self.code.functions[self.code.program.entry().index()];
            for channel in entry.results.clone().take(self.channels) {
                taint = self.taints.union(taint, self.shadows[channel].get(lane));
            }
        }
        let is_nan =
            ending.colour[..self.channels].iter().any(|channel| f32::from_bits(channel[lane]).is_nan());
        let hazards = self.taints.sets[taint as usize].iter().map(|&hazard| &self.taints.hazards[hazard]);
        let faults = hazards.filter(|hazard| is_nan || !hazard.may_be_packed());
        faults.map(|hazard| Hazard { pixel, ..hazard.clone() }).collect()
    }

    /// Those of them whose sites it has not given before.
    pub fn newly_reaching(&mut self, ending: &Ending<N>, lane: usize, pixel: Pixel) -> Vec<Hazard> {
        let mut hazards = self.reaching(ending, lane, pixel);
        hazards.retain(|hazard| self.reported.insert(hazard.site()));
        hazards
    }

    fn taint(&mut self, cause: Cause, made_nan: bool, lane: usize, now: Now) -> Taint {
        self.taints
            .of(Hazard { cause, location: now.location, made_nan, pixel: [0; 2], clock: now.clock }, lane)
    }

    /// The lanes in which an operand's taint has a say in the result.
    fn heeded(&self, step: &Compute, position: usize, slots: &[Lanes<N>]) -> Mask {
        let slot = |position: usize| step.operands[position].0;
        let holds = |position: usize| mask_of(&slots[slot(position)], |&word| word != 0);
        let doubted = |position: usize| self.shadows[slot(position)].mask;
        match (step.what, step.operands[position].1, position) {
            (Computed::Op(Op::IsNan), ..) => !nans(&slots[slot(0)]),
            (Computed::Op(Op::Eq | Op::Ne), Type::F32, _) => !(nans(&slots[slot(0)]) & nans(&slots[slot(1)])),
            (Computed::Op(Op::Select), _, 1) => holds(0),
            (Computed::Op(Op::Select), _, 2) => !holds(0),
            (Computed::Op(Op::And), Type::Bool, _) => holds(1 - position) | doubted(1 - position),
            (Computed::Op(Op::Or), Type::Bool, _) => !holds(1 - position) | doubted(1 - position),
            _ => Mask::MAX,
        }
    }

    /// The lanes that fetch from outside an image.
    fn outside(&self, sampler: SamplerId, step: &Compute, slots: &[Lanes<N>]) -> Mask {
        let Some(image) = self.world.channels.images[sampler.index()] else { return 0 };
        let header = &self.world.words[image.header as usize..];
        let Some((&(level, _), place)) = step.operands.split_last() else { return 0 };
        let is_outside = |lane: usize| {
            let level = slots[level][lane];
            let mut axes = place.iter().zip(&header[Header::SIZE as usize..]);
            level >= header[Header::LEVELS as usize]
                || axes.any(|(&(at, _), side)| slots[at][lane] >= (side >> level).max(1))
        };
        mask_of::<_, N>(&std::array::from_fn(is_outside), |&holds| holds)
    }

    fn add_to_variables<'v>(
        &mut self,
        variables: impl IntoIterator<Item = &'v VariableId>,
        shadow: &Shadow<N>,
        lanes: Mask,
    ) {
        for slot in variables.into_iter().flat_map(|variable| self.code.variables[variable.index()].clone()) {
            self.shadows[slot].add(shadow, lanes, &mut self.taints);
        }
    }
}

#[inline(always)]
fn nans<const N: usize>(words: &Lanes<N>) -> Mask {
    let is_nan = |&bits: &u32| f32::from_bits(bits).is_nan();
    // This test is vectorised, and nearly always says no.
    if words.iter().fold(false, |any, word| any | is_nan(word)) { mask_of(words, is_nan) } else { 0 }
}

impl<'p, const N: usize> Observer<'p, N> for Tracker<'_, 'p, N> {
    fn computed(&mut self, step: &Compute<'p>, _: u32, slots: &[Lanes<N>], now: Now) {
        let nans_of = |scalars: &[(Slot, Type)]| {
            let floats = scalars.iter().filter(|&&(_, ty)| ty == Type::F32);
            floats.fold(0, |mask, &(slot, _)| mask | nans(&slots[slot]))
        };
        let operand = |position: usize| &slots[step.operands[position].0];
        let undefined = match step.what {
            Computed::Settle => return,
            Computed::Op(op) => undefined::lanes(op, step.operands[0].1, operand, now.active),
            Computed::Sample(sampler, Lookup::Texel { .. }) => {
                self.outside(sampler, step, slots) & now.active
            }
            _ => 0,
        };
        let mut made_nan = nans_of(&step.results) & now.active;
        if made_nan != 0 {
            made_nan &= !nans_of(&step.operands);
        }
        let is_derivative = matches!(step.what, Computed::Op(Op::DerivativeX | Op::DerivativeY));
        let tainted =
            step.operands.iter().fold(0, |mask, &(slot, _)| mask | self.shadows[slot].mask) & now.active;
        if tainted | undefined | made_nan == 0 {
            step.results.iter().for_each(|&(result, _)| self.shadows[result].mask = 0);
            return;
        }

        let mut shadow = Shadow::CLEAN;
        for (position, &(slot, _)) in step.operands.iter().enumerate() {
            if self.shadows[slot].mask & now.active != 0 {
                let heeded = self.heeded(step, position, slots) & now.active;
                shadow.add(&self.shadows[slot], heeded, &mut self.taints);
            }
        }
        if is_derivative {
            let distance = if matches!(step.what, Computed::Op(Op::DerivativeX)) { 1 } else { 2 };
            for lane in lanes_of(shadow.mask) {
                let partner = lane ^ distance;
                shadow.set(partner, self.taints.union(shadow.get(partner), shadow.get(lane)));
                made_nan &= !(1 << partner);
            }
        }
        for lane in lanes_of(undefined | made_nan) {
            let is_nan = made_nan >> lane & 1 == 1;
            let numbers =
                step.operands.iter().map(|&(slot, ty)| Number { ty, bits: slots[slot][lane] }).collect();
            let cause = match step.what {
                Computed::Op(op) => Cause::Op(op, numbers),
                Computed::Sample(sampler, _) if is_nan => Cause::Sampled(sampler, numbers),
                Computed::Sample(sampler, _) => Cause::Outside(sampler, numbers),
                _ => Cause::Constant,
            };
            let taint = self.taint(cause, is_nan, lane, now);
            shadow.set(lane, self.taints.union(shadow.get(lane), taint));
        }
        step.results.iter().for_each(|&(result, _)| self.shadows[result] = shadow);
    }

    fn copied(&mut self, to: Slot, from: Slot, lanes: Mask) {
        let tainted = self.shadows[from].mask & lanes;
        self.shadows[to].mask = self.shadows[to].mask & !lanes | tainted;
        for lane in lanes_of(tainted) {
            self.shadows[to].taints[lane] = self.shadows[from].taints[lane];
        }
    }

    fn loaded(&mut self, to: Slot, from: Slot, variable: VariableId, now: Now) {
        self.copied(to, from, now.active);
        for lane in lanes_of(self.shadows[to].mask & now.active) {
            if self.shadows[to].taints[lane] == UNSET {
                let element = from - self.code.variables[variable.index()].start;
                self.shadows[to].taints[lane] =
                    self.taint(Cause::Unset(variable, element as u32), false, lane, now);
            }
        }
    }

    fn chosen(&mut self, slot: Slot, index: Slot, now: Now) {
        if self.shadows[index].mask & now.active != 0 {
            let index = self.shadows[index];
            self.shadows[slot].add(&index, now.active, &mut self.taints);
        }
    }

    fn cleared(&mut self, slot: Slot, lanes: Mask) {
        self.shadows[slot].mask &= !lanes;
    }

    fn declared(&mut self, variable: VariableId, lanes: Mask) {
        let is_authors = !self.code.program.variables[variable.index()].name.is_empty();
        for shadow in &mut self.shadows[self.code.variables[variable.index()].clone()] {
            shadow.mask &= !lanes;
            if is_authors {
                lanes_of(lanes).for_each(|lane| shadow.set(lane, UNSET));
            }
        }
    }

    fn noted(&mut self, note: &Noted<'p>, slots: &[Lanes<N>], now: Now) {
        match *note {
            Noted::Assign { .. } => {}
            Noted::Unset(variables) => {
                variables.iter().for_each(|&variable| self.declared(variable, now.active))
            }
            // On a GPU this can damage other variables, or end the program.
            Noted::Index { index: (slot, ty), len } => {
                for lane in lanes_of(now.active & mask_of(&slots[slot], |&index| index >= len)) {
                    let taint = self.taint(
                        Cause::Index { index: Number { ty, bits: slots[slot][lane] }, len },
                        false,
                        lane,
                        now,
                    );
                    self.certain.set(lane, self.taints.union(self.certain.get(lane), taint));
                }
            }
        }
    }

    fn escaping(&mut self, condition: Slot, now: Now) {
        if let Some(control) = self.controls.last_mut() {
            control.add(&self.shadows[condition], now.active, &mut self.taints);
        }
    }

    fn decided(&mut self, condition: Slot, effects: &Effects, now: Now) {
        if self.shadows[condition].mask & now.active != 0 {
            self.add_to_variables(&effects.stores, &self.shadows[condition].clone(), now.active);
        }
    }

    fn discarded(&mut self, lanes: Mask) {
        for control in &self.controls {
            self.certain.add(control, lanes, &mut self.taints);
        }
    }

    fn entering(&mut self, function: &Function<'p>, _: Now) {
        if function.id == self.code.program.entry() {
            self.taints = Taints::new();
            self.certain = Shadow::CLEAN;
            self.controls.clear();
        }
        self.controls.push(Shadow::CLEAN);
    }

    fn left(&mut self, function: &Function<'p>, now: Now) {
        if let Some(control) = self.controls.pop().filter(|control| control.mask != 0) {
            for result in function.results.clone() {
                self.shadows[result].add(&control, now.active, &mut self.taints);
            }
            self.add_to_variables(&function.stores, &control, now.active);
        }
    }
}
