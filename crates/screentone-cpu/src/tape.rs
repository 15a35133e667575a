//! A kernel in the order that it runs, split by rate.

use screentone_ir::graph::Prim;

use crate::kernel::{Array, Choices, Data, Gathered, Neighbour};
use crate::memory::{Contents, Records};
use crate::plane::Plane;
use crate::table::Table;

/// Indexes [`Tape::values`]. Each value is set once.
pub type Val = u32;

/// Where an earlier stage left a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Frame(u32),
    /// Slot 0 is the x coordinate.
    Column(u32),
    /// Slot 0 is the y coordinate.
    Row(u32),
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(dead_code, reason = "only the JIT needs more than the source")
)]
pub struct ValueInfo {
    pub is_mask: bool,
    /// Whether all lanes of a tile agree.
    pub uniform: bool,
    /// Whether the lanes in each column of a tile agree.
    pub columnar: bool,
    /// Where it is read from. It is `None` if a step of this tape sets it.
    pub source: Option<Source>,
    pub constant: Option<u32>,
}

impl ValueInfo {
    /// A word that is the same in all lanes.
    pub fn uniform_word(source: Option<Source>, constant: Option<u32>) -> Self {
        Self { is_mask: false, uniform: true, columnar: true, source, constant }
    }
}

/// What an instruction does with its operands; the leaves of a kernel explain each.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Prim(Prim),
    Quad(Neighbour),
    Pick(u32),
    Gather(Gathered),
    Window(u32),
    Take,
    /// Halts the tile unless this plane is laid out. The operand is unused.
    Demand(u32),
    /// A column of one of [`Plan::tables`]. The operand, the same in all lanes, is the first word of the row.
    Recall {
        table: u32,
        column: u32,
    },
    /// The operand is the index.
    Load(Array),
    /// The operands are the index and the value.
    Store(Array),
    /// Stores the operand: to a slot in the column and row stages, to a plane in the pixel stage.
    Output(u32),
}

impl Action {
    /// The plane that it reads, if any.
    pub fn plane(self) -> Option<u32> {
        match self {
            Self::Gather(Gathered::Plane { plane, .. }) | Self::Window(plane) => Some(plane),
            _ => None,
        }
    }
}

/// One to three values.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    values: [Val; 3],
    len: u8,
}

impl FromIterator<Val> for Operands {
    fn from_iter<I: IntoIterator<Item = Val>>(values: I) -> Self {
        let mut operands = Self { values: [0; 3], len: 0 };
        for value in values {
            operands.values[usize::from(operands.len)] = value;
            operands.len += 1;
        }
        operands
    }
}

impl std::ops::Deref for Operands {
    type Target = [Val];

    fn deref(&self) -> &[Val] {
        &self.values[..usize::from(self.len)]
    }
}

/// One step of a tape, whose instructions do an `A`. Guards and loops nest.
#[derive(Clone, Debug)]
pub enum Step<A> {
    Do {
        action: A,
        result: Option<Val>,
        operands: Operands,
    },
    /// Skips to its [`Step::EndGuard`] if no lane of any of the masks is set.
    Guard(Box<[Val]>),
    EndGuard,
    /// Each pair is a phi and its first value. Each pass spends `steps` of the tile's fuel.
    Loop {
        phis: Box<[(Val, Val)]>,
        steps: u32,
    },
    /// If any lane of `again` is set, gives the phis their `next` values all at once and repeats.
    EndLoop {
        again: Box<[Val]>,
        next: Box<[Val]>,
    },
}

impl<A> Step<A> {
    pub fn for_each_use(&self, visit: impl FnMut(Val)) {
        match self {
            Self::Do { operands, .. } => operands.iter().copied().for_each(visit),
            Self::Guard(masks) => masks.iter().copied().for_each(visit),
            Self::EndGuard => {}
            Self::Loop { phis, .. } => phis.iter().map(|&(_, first)| first).for_each(visit),
            Self::EndLoop { again, next } => again.iter().chain(next).copied().for_each(visit),
        }
    }

    pub fn for_each_result(&self, visit: impl FnMut(Val)) {
        match self {
            Self::Do { result, .. } => result.iter().copied().for_each(visit),
            Self::Loop { phis, .. } => phis.iter().map(|&(phi, _)| phi).for_each(visit),
            _ => {}
        }
    }
}

/// The steps of one stage, in static single assignment form.
#[derive(Clone, Debug, Default)]
pub struct Tape {
    pub steps: Vec<Step<Action>>,
    pub values: Vec<ValueInfo>,
}

impl Tape {
    pub fn add_value(&mut self, info: ValueInfo) -> Val {
        self.values.push(info);
        self.values.len() as Val - 1
    }

    /// Appends a step, and returns its result.
    pub fn compute(&mut self, prim: Prim, operands: &[Val]) -> Val {
        let uniform = operands.iter().all(|&operand| self.values[operand as usize].uniform);
        let columnar = operands.iter().all(|&operand| self.values[operand as usize].columnar);
        let is_mask = prim.compares() || prim.combines_masks();
        let result = self.add_value(ValueInfo { is_mask, uniform, columnar, source: None, constant: None });
        let operands = operands.iter().copied().collect();
        self.steps.push(Step::Do { action: Action::Prim(prim), result: Some(result), operands });
        result
    }
}

/// The positions from which and until which each value is needed.
#[derive(Debug)]
pub struct Lifetimes {
    /// The step that sets each value. It is `None` for one that comes from an earlier stage.
    pub start: Vec<Option<u32>>,
    /// A value that a loop uses but does not set lasts until that loop's end.
    pub end: Vec<u32>,
    /// For each step that opens a guard or a loop, the position of the one that closes it.
    pub close: Vec<u32>,
}

impl Lifetimes {
    pub fn new<A>(steps: &[Step<A>], values: usize) -> Self {
        let mut close = vec![0; steps.len()];
        let mut open = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            match step {
                Step::Guard(_) | Step::Loop { .. } => open.push(position),
                Step::EndGuard | Step::EndLoop { .. } => {
                    close[open.pop().expect("regions nest")] = position as u32
                }
                Step::Do { .. } => {}
            }
        }

        let mut start = vec![None; values];
        let mut end = vec![0; values];
        let mut loops: Vec<u32> = Vec::new();
        for (position, step) in (0..).zip(steps) {
            step.for_each_use(|value| {
                let value = value as usize;
                // The outermost open loop that began after the value was set needs it again in every pass.
                let outermost = loops.get(loops.partition_point(|&opened| Some(opened) <= start[value]));
                end[value] = outermost.map_or(position, |&opened| close[opened as usize]).max(end[value]);
            });
            step.for_each_result(|value| {
                start[value as usize] = Some(position);
                end[value as usize] = position;
            });
            match step {
                Step::Loop { .. } => loops.push(position),
                Step::EndLoop { .. } => {
                    loops.pop();
                }
                _ => {}
            }
        }
        Self { start, end, close }
    }

    /// The values, ordered by when they end.
    pub fn by_end(&self) -> Vec<Val> {
        let mut values: Vec<Val> = (0..self.end.len() as Val).collect();
        values.sort_by_key(|&value| self.end[value as usize]);
        values
    }
}

/// A scalar step of the frame stage. Operands index earlier steps.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Const(u32),
    Word(u32),
    Prim(Prim, [u32; 3]),
    Pick(u32, u32),
    Gather(Gathered, u32),
}

/// A stage that runs on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Column,
    Row,
    Pixel,
}

/// The four stages of a kernel. Each runs as seldom as its values change.
#[derive(Clone, Debug)]
pub struct Plan {
    pub frame: Vec<Scalar>,
    /// Which step of `frame` fills each frame slot.
    pub frame_slots: Vec<u32>,
    /// Which step gives each word of each list.
    pub lists: Vec<Vec<u32>>,
    pub column: Tape,
    pub column_slots: u32,
    pub row: Tape,
    pub row_slots: u32,
    pub pixel: Tape,
    /// How many words each pixel yields.
    pub planes: u32,
    /// The most steps that a lane takes outside every loop of `pixel`.
    pub steps: u32,
    pub tables: Vec<Table>,
    pub data: Data,
    /// For each of [`Data::planes`], whether every frame reads it. The others wait for an [`Action::Demand`].
    pub always_reads: Vec<bool>,
}

/// What the frame stage leaves for the others.
pub struct Inputs<'a> {
    pub slots: Vec<u32>,
    pub contents: Contents<'a>,
    /// The rows of each of [`Plan::tables`].
    pub tables: Vec<Vec<u32>>,
}

impl Scalar {
    /// The step that does for one lane what a pure action does for all. `step_of` gives the step that stands for an
    /// operand.
    pub fn from_action(action: Action, operands: &[Val], step_of: impl Fn(Val) -> u32) -> Self {
        let operands = std::array::from_fn(|i| step_of(operands[i.min(operands.len() - 1)]));
        match action {
            Action::Prim(prim) => Self::Prim(prim, operands),
            Action::Pick(table) => Self::Pick(table, operands[0]),
            Action::Gather(from) => Self::Gather(from, operands[0]),
            _ => unreachable!("{action:?} has no meaning for one lane alone"),
        }
    }

    /// `values` are those of the steps that its operands index.
    #[inline(always)]
    pub fn evaluate(self, values: &[u32], words: &[u32], contents: &Contents) -> u32 {
        let value = |index: u32| values[index as usize];
        match self {
            Self::Const(bits) => bits,
            Self::Word(index) => words[index as usize],
            Self::Prim(prim, [a, b, c]) => prim.apply(value(a), value(b), value(c)),
            Self::Pick(table, index) => contents.picks[table as usize][value(index) as usize % 8],
            Self::Gather(from, index) => {
                let (records, word) = contents.source(from);
                records.read(value(index), word)
            }
        }
    }
}

impl Plan {
    /// Runs the frame stage on the frame's inputs. `records_of` gives a plane if it is laid out, which it must be if
    /// the flag is set.
    pub fn run_frame<'a>(
        &'a self,
        words: &[u32],
        records_of: impl Fn(Plane, bool) -> Option<Records<'a>>,
    ) -> Inputs<'a> {
        let plane = |(&plane, &is_needed): (&Plane, &bool)| match records_of(plane, is_needed) {
            Some(records) => (records, true),
            None => (Records::blank(plane.packing()), false),
        };
        let (planes, is_laid_out) = self.data.planes.iter().zip(&self.always_reads).map(plane).unzip();
        let pick = |choices: &Choices| match *choices {
            Choices::Constant(table) => table,
            Choices::Words(first) => std::array::from_fn(|at| words[first as usize + at]),
        };
        let mut contents = Contents {
            constants: &self.data.constants,
            planes,
            is_laid_out,
            lists: Vec::new(),
            picks: self.data.picks.iter().map(pick).collect(),
        };

        let mut values: Vec<u32> = Vec::with_capacity(self.frame.len());
        for step in &self.frame {
            values.push(step.evaluate(&values, words, &contents));
        }
        let results =
            |steps: &Vec<u32>| steps.iter().map(|&step| values[step as usize]).collect::<Vec<u32>>();
        let slots = results(&self.frame_slots);
        contents.lists = self.lists.iter().map(results).collect();
        let tables = self.tables.iter().map(|table| table.fill(&slots, &contents)).collect();
        Inputs { slots, contents, tables }
    }
}
