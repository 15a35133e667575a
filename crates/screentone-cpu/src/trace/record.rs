//! The values of one pixel, in the calls and the turns of loops that they belong to.

use std::collections::VecDeque;

use screentone_ir::{Assignment, AssignmentKind, FunctionId, Location, Number};

use super::code::{Code, Function, Noted, Typed};
use super::machine::{Now, Observer};
use super::routine::Lanes;

/// How much of a pixel is kept.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most turns of a loop, of which half are its first and half its last. The turn that made the first NaN is kept
    /// besides.
    pub turns: usize,
    /// The most entries in all. Fewer turns are kept if that helps, and then what is deepest and latest is left out.
    pub entries: usize,
}

impl Limits {
    const LEAST_TURNS: usize = 2;

    pub(super) fn with_fewer_turns(self) -> Self {
        Self { turns: (self.turns / 4).max(Self::LEAST_TURNS), ..self }
    }
}

/// What a pixel did.
#[derive(Debug, Default)]
pub struct Record<'p> {
    /// The outermost entries.
    pub entries: Vec<Entry<'p>>,
    /// How many values the pixel had, of which the entries may hold only some.
    pub values: u64,
}

/// One thing that a pixel did.
#[derive(Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Entry<'p> {
    /// A name got a value.
    Value(Reading<'p>),
    /// It called a function from here. The entries start with the arguments. It may have made the first NaN.
    Call { function: FunctionId, location: Option<Location>, entries: Vec<Self>, made_nan: bool },
    /// It took `count` turns of a loop, of which these are kept. The spans are over those that are not.
    Loop { location: Option<Location>, count: u32, turns: Vec<Turn<'p>>, spans: Vec<Span<'p>> },
}

/// The numbers of an assignment, one time that it ran.
#[derive(Debug)]
pub struct Reading<'p> {
    /// What was assigned to.
    pub assignment: &'p Assignment,
    /// Where that is.
    pub location: Option<Location>,
    /// One for each of the assignment's indices.
    pub indices: Vec<Number>,
    /// One for each of its parts.
    pub parts: Vec<Number>,
}

/// One turn of a loop.
#[derive(Debug, Default)]
pub struct Turn<'p> {
    /// It counts from 0.
    pub number: u32,
    /// What was done in it.
    pub entries: Vec<Entry<'p>>,
    /// Whether the first NaN was made in it.
    pub made_nan: bool,
    size: usize,
}

/// The least and the greatest number that a scalar was given in a loop's own body.
#[derive(Debug)]
pub struct Span<'p> {
    /// What was assigned to.
    pub assignment: &'p Assignment,
    /// The least and the greatest.
    pub ends: [Number; 2],
}

/// A call, or a turn of a loop, that has not ended.
#[derive(Default)]
struct Open<'p> {
    entries: Vec<Entry<'p>>,
    /// How many entries it has at any depth.
    size: usize,
    start: u64,
}

#[derive(Default)]
struct OpenLoop<'p> {
    count: u32,
    is_testing: bool,
    is_turning: bool,
    kept: Vec<Turn<'p>>,
    /// The turns that will be dropped if enough others follow, unless they made the first NaN.
    latest: VecDeque<Turn<'p>>,
    spans: Vec<Span<'p>>,
}

pub struct Recorder<'p> {
    lane: usize,
    limits: Limits,
    /// The step whose turns are kept whatever the limits.
    pinned: Option<u64>,
    entry: FunctionId,
    open: Vec<Open<'p>>,
    loops: Vec<OpenLoop<'p>>,
    size: usize,
    values: u64,
    has_discarded: bool,
}

impl<'p> Recorder<'p> {
    pub fn new(code: &Code, lane: usize, limits: Limits, pinned: Option<u64>) -> Self {
        let entry = code.program.entry();
        let open = vec![Open::default()];
        Self {
            lane,
            limits,
            pinned,
            entry,
            open,
            loops: Vec::new(),
            size: 0,
            values: 0,
            has_discarded: false,
        }
    }

    pub fn finish(mut self) -> Record<'p> {
        Record { entries: self.close().entries, values: self.values }
    }

    fn is_in(&self, now: Now) -> bool {
        now.active >> self.lane & 1 == 1
    }

    /// Whether there is room for an entry in the innermost call or turn. A quarter is kept for the shader's entry, since
    /// that gives the colour.
    fn has_room(&self) -> bool {
        let most = if self.open.len() <= 2 { self.limits.entries } else { self.limits.entries / 4 * 3 };
        self.size < most
    }

    fn open(&mut self, now: Now) {
        self.open.push(Open { start: now.clock, ..Open::default() });
    }

    fn holds_pinned(pinned: Option<u64>, start: u64, now: Now) -> bool {
        pinned.is_some_and(|clock| start < clock && clock <= now.clock)
    }

    fn close(&mut self) -> Open<'p> {
        self.open.pop().expect("each close follows an open")
    }

    /// Adds an entry that holds `inner` others, which are counted already.
    fn add(&mut self, entry: Entry<'p>, inner: usize) {
        if inner > 0 || (self.has_room() && !self.has_discarded) {
            let open = self.open.last_mut().expect("the outermost is never closed");
            open.entries.push(entry);
            open.size += 1 + inner;
            self.size += 1;
        }
    }

    /// Ends the present turn. If the test let the lane go no further, it returns what the test did.
    fn end_turn(&mut self, now: Now) -> Option<Open<'p>> {
        let repeat = self.loops.last_mut()?;
        if !std::mem::take(&mut repeat.is_testing) {
            return None;
        }
        let open = self.open.pop()?;
        if !std::mem::take(&mut repeat.is_turning) {
            return Some(open);
        }
        let made_nan = Self::holds_pinned(self.pinned, open.start, now);
        let turn = Turn { number: repeat.count, entries: open.entries, made_nan, size: open.size };
        repeat.count += 1;
        if repeat.count as usize <= self.limits.turns.div_ceil(2) {
            repeat.kept.push(turn);
            return None;
        }
        repeat.latest.push_back(turn);
        if repeat.latest.len() > self.limits.turns / 2 {
            match repeat.latest.pop_front()? {
                turn if turn.made_nan => repeat.kept.push(turn),
                turn => {
                    self.size -= turn.size;
                    repeat.summarise(&turn);
                }
            }
        }
        None
    }
}

impl<'p> OpenLoop<'p> {
    fn summarise(&mut self, turn: &Turn<'p>) {
        for entry in &turn.entries {
            let Entry::Value(Reading { assignment, parts, indices, .. }) = entry else { continue };
            let (&[number], []) = (&parts[..], &indices[..]) else { continue };
            let Some(span) = self.spans.iter_mut().find(|span| span.assignment.name == assignment.name)
            else {
                self.spans.push(Span { assignment, ends: [number; 2] });
                continue;
            };
            let [least, greatest] = &mut span.ends;
            if number.get() < least.get() {
                *least = number;
            }
            // A NaN is shown, since it is what a reader would want to know of.
            if number.get() > greatest.get() || number.get().is_nan() {
                *greatest = number;
            }
        }
    }
}

impl<'p> Observer<'p, 4> for Recorder<'p> {
    fn has_enough(&self) -> bool {
        self.limits.turns > Limits::LEAST_TURNS && self.size >= self.limits.entries / 4 * 3
    }

    fn noted(&mut self, note: &Noted<'p>, slots: &[Lanes<4>], now: Now) {
        let Noted::Assign { assignment, indices, parts } = note else { return };
        if !self.is_in(now) || self.has_discarded {
            return;
        }
        self.values += u64::from(assignment.kind == AssignmentKind::Store);
        let numbers = |scalars: &[Typed]| {
            scalars.iter().map(|&(slot, ty)| Number { ty, bits: slots[slot][self.lane] }).collect()
        };
        let reading =
            Reading { assignment, location: now.location, indices: numbers(indices), parts: numbers(parts) };
        self.add(Entry::Value(reading), 0);
    }

    fn discarded(&mut self, lanes: super::machine::Mask) {
        self.has_discarded |= lanes >> self.lane & 1 == 1;
    }

    fn entering(&mut self, function: &Function<'p>, now: Now) {
        if self.is_in(now) && function.location.is_some() && function.id != self.entry {
            self.open(now);
        }
    }

    fn left(&mut self, function: &Function<'p>, now: Now) {
        if self.is_in(now) && function.location.is_some() && function.id != self.entry {
            let Open { entries, size, start } = self.close();
            let made_nan = Self::holds_pinned(self.pinned, start, now);
            self.add(Entry::Call { function: function.id, location: now.location, entries, made_nan }, size);
        }
    }

    fn looping(&mut self, _: Now) {
        self.loops.push(OpenLoop::default());
    }

    fn testing(&mut self, now: Now) {
        if self.is_in(now) {
            self.end_turn(now);
            self.open(now);
            self.loops.last_mut().into_iter().for_each(|repeat| repeat.is_testing = true);
        }
    }

    fn turning(&mut self, now: Now) {
        if self.is_in(now) {
            self.loops.last_mut().into_iter().for_each(|repeat| repeat.is_turning = true);
        }
    }

    fn looped(&mut self, now: Now) {
        let last_test = self.end_turn(now).unwrap_or_default();
        let Some(OpenLoop { count, mut kept, latest, spans, .. }) =
            self.loops.pop().filter(|_| self.is_in(now))
        else {
            return;
        };
        kept.extend(latest);
        let size = kept.iter().map(|turn| turn.size).sum();
        self.add(Entry::Loop { location: now.location, count, turns: kept, spans }, size);
        let open = self.open.last_mut().expect("the outermost is never closed");
        open.entries.extend(last_test.entries);
        open.size += last_test.size;
    }
}
