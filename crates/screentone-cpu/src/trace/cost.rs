//! Counting the weighted operations of each place in a program.
//!
//! A kernel works out once what is the same in every pixel, and once a row or a column what follows only that. So each
//! slot's rate is followed, and an operation is charged by how often it would really run.

use rustc_hash::FxHashMap;
use screentone_ir::graph::Rate;
use screentone_ir::{FunctionId, Location, VariableId};

use super::code::{CENTRE, Code, Compute, Effects, Function, Noted, Slot};
use super::machine::{Mask, Now, Observer, lanes_of};
use super::routine::Lanes;

/// The weight of a branch that pixels may take differently, which is a test and a select.
const BRANCH: u32 = 2;
/// That of an element which they may choose differently.
const GATHER: u32 = 8;

/// Work, in units of which an addition in one pixel takes [`Costs::ADDITION`].
#[derive(Debug, Default)]
pub struct Costs {
    /// The work of the statements at each location.
    pub own: Vec<u64>,
    /// The work inside the calls of a function from a location.
    pub calls: FxHashMap<(Location, FunctionId), u64>,
    /// The work of each function.
    pub functions: Vec<FunctionCost>,
}

/// The work of a function.
#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionCost {
    /// That of its own statements.
    pub own: u64,
    /// The same, with that of the functions which it calls.
    pub total: u64,
    /// How often it was called, in all pixels together.
    pub calls: u64,
}

impl Costs {
    /// The work of one addition that each pixel does for itself.
    pub const ADDITION: u64 = 1 << 16;

    pub(super) fn plus(self, other: Self) -> Self {
        let (mut sum, other) = if self.functions.is_empty() { (other, self) } else { (self, other) };
        sum.own.iter_mut().zip(other.own).for_each(|(sum, work)| *sum += work);
        other.calls.into_iter().for_each(|(call, work)| *sum.calls.entry(call).or_default() += work);
        for (sum, cost) in sum.functions.iter_mut().zip(other.functions) {
            *sum = FunctionCost {
                own: sum.own + cost.own,
                total: sum.total + cost.total,
                calls: sum.calls + cost.calls,
            };
        }
        sum
    }
}

/// A call that has not ended.
struct Call {
    /// The innermost function that the author wrote.
    function: FunctionId,
    /// The whole work when it began.
    start: u64,
    /// The rate of what has decided whether it left a loop or returned.
    control: Rate,
}

pub struct Counter<'a, 'p, const N: usize> {
    pub costs: Costs,
    /// The lanes whose work counts.
    pub counted: Mask,
    code: &'a Code<'p>,
    rates: Vec<Rate>,
    calls: Vec<Call>,
    whole: u64,
    lanes: [u64; N],
    /// Work that these lanes have each done since the mask last changed, and that is not yet in `lanes`.
    pending: (Mask, u64),
}

impl<'a, 'p, const N: usize> Counter<'a, 'p, N> {
    pub fn new(code: &'a Code<'p>) -> Self {
        let mut rates = vec![Rate::Frame; code.slots];
        rates[CENTRE[0]] = Rate::Column;
        rates[CENTRE[1]] = Rate::Row;
        let functions = vec![FunctionCost::default(); code.functions.len()];
        let costs = Costs { own: vec![0; code.locations], calls: FxHashMap::default(), functions };
        Self { costs, counted: 0, code, rates, calls: Vec::new(), whole: 0, lanes: [0; N], pending: (0, 0) }
    }

    /// Prepares for a run in which these lanes count.
    pub fn start(&mut self, counted: Mask) {
        self.counted = counted;
        self.lanes = [0; N];
    }

    /// The work of each lane in the last run.
    pub fn by_lane(&mut self) -> [u64; N] {
        self.settle(0);
        self.lanes
    }

    fn settle(&mut self, next: Mask) {
        let (lanes, work) = std::mem::replace(&mut self.pending, (next, 0));
        lanes_of(lanes).for_each(|lane| self.lanes[lane] += work);
    }

    fn charge(&mut self, weight: u32, rate: Rate, now: Now) {
        let (Some(location), Some(call)) = (now.location, self.calls.last()) else { return };
        let unit = match rate {
            Rate::Pixel => Costs::ADDITION,
            // A column's work is done again for each strip of rows.
            Rate::Column | Rate::Row => Costs::ADDITION / 64,
            Rate::Frame => 1,
        };
        let lanes = now.active & self.counted;
        let work = u64::from(weight) * unit;
        let all = work * u64::from(lanes.count_ones());
        self.costs.own[location.index()] += all;
        self.costs.functions[call.function.index()].own += all;
        self.whole += all;
        if self.pending.0 != lanes {
            self.settle(lanes);
        }
        self.pending.1 += work;
    }

    fn raise<'v>(&mut self, variables: impl IntoIterator<Item = &'v VariableId>, rate: Rate) {
        for slot in variables.into_iter().flat_map(|variable| self.code.variables[variable.index()].clone()) {
            self.rates[slot] = self.rates[slot] | rate;
        }
    }
}

impl<'p, const N: usize> Observer<'p, N> for Counter<'_, 'p, N> {
    fn computed(&mut self, step: &Compute<'p>, weight: u32, _: &[Lanes<N>], now: Now) {
        let rate = step.operands.iter().fold(Rate::Frame, |rate, &(slot, _)| rate | self.rates[slot]);
        step.results.iter().for_each(|&(result, _)| self.rates[result] = rate);
        self.charge(if step.is_fused { 0 } else { weight }, rate, now);
    }

    fn copied(&mut self, to: Slot, from: Slot, _: Mask) {
        self.rates[to] = self.rates[from];
    }

    fn chosen(&mut self, slot: Slot, index: Slot, now: Now) {
        self.rates[slot] = self.rates[slot] | self.rates[index];
        self.charge(GATHER, self.rates[index], now);
    }

    fn cleared(&mut self, slot: Slot, _: Mask) {
        self.rates[slot] = Rate::Frame;
    }

    fn declared(&mut self, variable: VariableId, _: Mask) {
        self.rates[self.code.variables[variable.index()].clone()].fill(Rate::Frame);
    }

    /// An assignment costs next to nothing, but a shader that does no more than assign still has lines to share its work.
    fn noted(&mut self, _: &Noted<'p>, _: &[Lanes<N>], now: Now) {
        self.charge(1, Rate::Frame, now);
    }

    fn escaping(&mut self, condition: Slot, _: Now) {
        if let Some(call) = self.calls.last_mut() {
            call.control = call.control | self.rates[condition];
        }
    }

    fn decided(&mut self, condition: Slot, effects: &Effects, now: Now) {
        let rate = self.rates[condition];
        self.charge(BRANCH, rate, now);
        if rate != Rate::Frame {
            self.raise(&effects.stores, rate);
        }
    }

    fn turning(&mut self, now: Now) {
        let control = self.calls.last().map_or(Rate::Frame, |call| call.control);
        self.charge(BRANCH, control, now);
    }

    fn entering(&mut self, function: &Function<'p>, now: Now) {
        let caller = self.calls.last().filter(|_| function.location.is_none());
        let owner = caller.map_or(function.id, |caller| caller.function);
        self.calls.push(Call { function: owner, start: self.whole, control: Rate::Frame });
        self.costs.functions[function.id.index()].calls +=
            u64::from((now.active & self.counted).count_ones());
    }

    fn left(&mut self, function: &Function<'p>, now: Now) {
        let Some(Call { start, control, .. }) = self.calls.pop() else { return };
        self.costs.functions[function.id.index()].total += self.whole - start;
        // The work of a function that the author did not write is at the location of its call already.
        if let Some(location) = now.location.filter(|_| function.location.is_some()) {
            *self.costs.calls.entry((location, function.id)).or_default() += self.whole - start;
        }
        function.results.clone().for_each(|result| self.rates[result] = self.rates[result] | control);
        if control != Rate::Frame {
            self.raise(&function.stores, control);
        }
    }
}
