//! From a [`Program`](screentone_ir::Program) to a [`Kernel`], by running it on symbolic lanes.

pub mod alone;
mod analysis;
mod bits;
mod cells;
mod claims;
mod cube;
mod detail;
mod flow;
mod image;
mod integer;
mod lane;
mod loops;
mod math;
mod ops;
mod output;
mod sample;
mod texels;
mod values;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use screentone_ir::{
    Filter, Function, FunctionId, Lookup, SamplerId, Type, Uniform, Valid, Value, Variable, VariableId,
};

use crate::kernel::{Array, Kernel, Survey};
use crate::{Format, Options};
pub use analysis::{Analysis, FunctionFacts};
use bits::Bits;
use cells::{Cell, Cells};
pub use claims::Claims;
use claims::Ledger;
use flow::Target;
pub use image::{Header, Image, Store};
use lane::{Builder, Lane};
pub use output::DISCARDED;

/// The most nodes in a kernel, which holds its memory to a few hundred megabytes.
pub const MAX_NODES: u32 = 4_000_000;
/// An array with more elements than this lives in each lane's memory, unless it turns out to be written only at
/// constant indices, and read at others only while it is the same in every pixel.
const MAX_SELECTED_ELEMENTS: u32 = 8;
/// With more than this, it does if it is ever indexed by a value.
const MAX_HOPEFUL_ELEMENTS: u32 = 512;

/// What a kernel is for, which decides the words that each pixel yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It yields the pixel in its format. If any channels are watched, one more word is nonzero where one is NaN.
    Draw,
    /// Each lane also counts its own steps, and halts when it has taken too many. A last word is then nonzero.
    Count,
    /// Lanes count and halt in the same way, but the only word is one more than the location of the loop that is to
    /// blame, or 0 if there is none.
    Blame,
}

/// All that a kernel is made from.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub program: &'a Valid,
    pub images: &'a [Option<Image>],
    pub options: Options,
    pub purpose: Purpose,
    /// What it may take for granted.
    pub claims: &'a Claims,
}

impl<'a> Recipe<'a> {
    /// One that takes nothing for granted.
    pub fn new(program: &'a Valid, images: &'a [Option<Image>], options: Options, purpose: Purpose) -> Self {
        Self { program, images, options, purpose, claims: Claims::none() }
    }
}

/// Finds what has to be known of a program before it is run.
pub fn analyse(recipe: Recipe<'_>) -> Analysis<'_> {
    let Recipe { program, images, options, .. } = recipe;
    let needs_detail = |sampler: SamplerId| {
        images[sampler.index()].as_ref().is_some_and(|image| image.filter.needs_detail())
    };
    let copies = |sampler: SamplerId, lookup: &Lookup| {
        images[sampler.index()].is_some_and(|image| {
            image.holds_floats()
                && (image.filter == Filter::NEAREST || matches!(lookup, Lookup::Texel { .. }))
        })
    };
    let bits = Bits::new(program, copies, options.format == Format::Buffer);
    Analysis::new(program, bits, needs_detail)
}

/// Returns `None` if the kernel would have more than [`MAX_NODES`].
pub fn lower(recipe: Recipe) -> Option<Kernel> {
    let Recipe { program, options, .. } = recipe;
    let analysis = analyse(recipe);
    let indexed_beyond = |most: u32| -> BTreeSet<VariableId> {
        let is_long = |id: &VariableId| program.variables[id.index()].len > most;
        analysis.indexed.iter().copied().filter(is_long).collect()
    };
    // An array in cells is far better: what is in it can fold, or be worked out once a frame. So that is tried
    // first, and again without the arrays for which it failed.
    let mut in_memory = indexed_beyond(MAX_HOPEFUL_ELEMENTS);
    let at_worst = indexed_beyond(MAX_SELECTED_ELEMENTS);
    let hopeful_attempts = if options.optimise { 2 } else { 0 };
    for _ in 0..hopeful_attempts {
        if in_memory == at_worst {
            break;
        }
        match attempt(recipe, &analysis, &in_memory) {
            (Some(kernel), misplaced) if misplaced.is_empty() => return Some(kernel),
            (Some(_), misplaced) => in_memory.extend(misplaced),
            (None, _) => break,
        }
    }
    attempt(recipe, &analysis, &at_worst).0
}

/// Lowers the program with these arrays in memory. It also returns the arrays that turned out to belong there too, and
/// the kernel is of no use if there are any.
fn attempt(
    recipe: Recipe,
    analysis: &Analysis,
    in_memory: &BTreeSet<VariableId>,
) -> (Option<Kernel>, BTreeSet<VariableId>) {
    let Recipe { program, options, purpose, .. } = recipe;
    let builder = Builder::new(options.optimise);
    let mut lowering = Lowering::new(&builder, recipe, analysis, in_memory);
    let (colours, halted) = lowering.pixel(if options.all_outputs { program.outputs().count() } else { 1 });
    let mut outputs = Vec::new();
    if let Some(blame) = lowering.blame {
        outputs.push(halted.select(lowering.read(blame.last_suspect), 0));
    } else {
        let discarded = lowering.read(lowering.discarded);
        for (&colour, (_, encoding)) in colours.iter().zip(program.outputs()) {
            outputs.extend(output::words(colour, discarded, &analysis.bits, encoding, options.format));
        }
        let is_nan = colours[0].iter().take(options.nan_channels).map(|&channel| channel.differs(channel));
        // If ranges prove that there is no NaN, tiles need no plane for it, and can go straight to the picture.
        let marks = is_nan.reduce(|a, b| a | b).map(|any| any.select(1, 0));
        outputs.extend(marks.filter(|marks| marks.bits() != Some(0)));
        if purpose == Purpose::Count {
            outputs.push(halted.select(1, 0));
        }
    }
    let outputs = outputs.iter().map(|output| output.node).collect();
    let steps = lowering.unrolled_steps;
    let misplaced = lowering.misplaced.take();
    let ledger = &lowering.ledger;
    let survey =
        Survey { claims: ledger.testable(), doubts: ledger.doubts().node, samples: ledger.samples.get() };
    drop(lowering);
    let kernel = (builder.size() <= MAX_NODES).then(|| Kernel { outputs, steps, survey, ..builder.finish() });
    (kernel, misplaced)
}

/// Where a variable's elements are.
#[derive(Clone, Copy)]
enum Storage {
    Cells(Cell),
    Memory(Array),
}

/// What is followed to find the loop that uses up a lane's steps. A loop is named by one more than its location, and 0
/// names none.
#[derive(Clone, Copy)]
struct Blame<'k> {
    /// The loop that would be to blame if the steps ran out at the present statement.
    suspect: Lane<'k>,
    /// What that was at each lane's last step.
    last_suspect: Cell,
}

/// One inlined call.
struct Call<'k> {
    function: FunctionId,
    values: Vec<Lane<'k>>,
}

/// The state of the symbolic run.
struct Lowering<'k> {
    builder: &'k Builder,
    program: &'k Valid,
    analysis: &'k Analysis<'k>,
    images: &'k [Option<Image>],
    ledger: Ledger<'k>,
    tables: Vec<Arc<[u32]>>,
    /// The first frame word of each uniform.
    uniform_words: Vec<u32>,
    /// If each lane counts its own steps, it halts past this many.
    step_limit: Option<u32>,

    cells: Cells<'k>,
    storage: Vec<Storage>,
    /// The long arrays in cells that have been indexed by what is no constant.
    misplaced: RefCell<BTreeSet<VariableId>>,
    /// Each function's results, and then its locals.
    function_cells: Vec<Range<Cell>>,
    /// The loop iterations that each lane has run, if lanes count their own.
    steps: Cell,
    discarded: Cell,
    /// It is only there for [`Purpose::Blame`].
    blame: Option<Blame<'k>>,

    /// The lanes that are running.
    mask: Lane<'k>,
    call: Call<'k>,
    /// What lanes can leave to, outermost first. Cell `i` says which have left to target `i`.
    targets: Vec<Target>,
    /// How many guards over the rest of a block are open.
    rest_guards: u32,
    /// How many copies of the present statement unrolling makes.
    copies: u64,
    /// The unrolled iterations so far in the innermost real loop.
    unrolled_steps: u32,
}

impl<'k> Lowering<'k> {
    fn new(
        builder: &'k Builder,
        recipe: Recipe<'k>,
        analysis: &'k Analysis<'k>,
        in_memory: &BTreeSet<VariableId>,
    ) -> Self {
        let Recipe { program, images, options, purpose, claims } = recipe;
        let mut cells = Cells::default();
        cells.add(flow::MAX_TARGETS, Some(builder.lane(false)));
        let mut storage = vec![Storage::Cells(0); program.variables.len()];
        let mut place = |cells: &mut Cells<'k>, variables: &[VariableId]| {
            for id in variables {
                let Variable { ty, len, .. } = program.variables[id.index()];
                storage[id.index()] = if in_memory.contains(id) {
                    Storage::Memory(builder.array(len))
                } else {
                    Storage::Cells(cells.add(len as usize, Some(zero(builder, ty))))
                };
            }
        };
        place(&mut cells, &analysis.globals);
        let own_cells = |(function, facts): (&Function, &FunctionFacts)| {
            let first = cells.add(function.results.len(), None);
            place(&mut cells, &facts.locals);
            first..cells.add(0, None)
        };
        let function_cells = program.functions.iter().zip(&analysis.functions).map(own_cells).collect();
        let first_word =
            |next: &mut u32, uniform: &Uniform| Some(std::mem::replace(next, *next + uniform.len));
        Self {
            builder,
            program,
            analysis,
            images,
            ledger: Ledger::new(builder, claims, analysis.sites.len(), options.backend.window_lanes()),
            tables: program.tables.iter().map(|table| table.words[..].into()).collect(),
            uniform_words: program.uniforms.iter().scan(2, first_word).collect(),
            // The counter must be able to pass the limit.
            step_limit: (purpose != Purpose::Draw).then_some(options.max_steps.min(u32::MAX - 1)),
            storage,
            misplaced: RefCell::default(),
            function_cells,
            steps: cells.add(1, Some(builder.lane(0))),
            discarded: cells.add(1, Some(builder.lane(false))),
            blame: (purpose == Purpose::Blame).then(|| Blame {
                suspect: builder.lane(0),
                last_suspect: cells.add(1, Some(builder.lane(0))),
            }),
            cells,
            mask: builder.lane(true),
            call: Call { function: program.entry(), values: Vec::new() },
            targets: Vec::new(),
            rest_guards: 0,
            copies: 1,
            unrolled_steps: 0,
        }
    }

    /// The first few of the pixel's outputs, and whether it ran out of steps.
    fn pixel(&mut self, outputs: usize) -> (Vec<[Lane<'k>; 4]>, Lane<'k>) {
        let mut results = Vec::new();
        self.cells.open(Some(self.mask));
        self.target(Target::Pixel, |this| {
            this.analysis.globals.iter().for_each(|&global| this.clear(global));
            results = this.inline(this.program.entry(), Vec::new());
        });
        let discarded = self.read(self.discarded);
        let halted = self.out_of_steps().and_not(discarded);
        let shown = |colour: &[Lane<'k>; 4]| colour.map(|channel| discarded.select(0.0, channel));
        (results.as_chunks().0[..outputs].iter().map(shown).collect(), halted)
    }

    fn read(&self, cell: Cell) -> Lane<'k> {
        self.cells.read(cell).expect("only results are ever without a value")
    }

    fn write(&mut self, cell: Cell, value: Lane<'k>) {
        self.cells.write(cell, self.mask, Some(value));
    }

    fn value(&self, value: Value) -> Lane<'k> {
        let lane = self.call.values[value.index()];
        if self.analysis.bits.settles(self.call.function, value) { lane.visible_bits() } else { lane }
    }
}

fn zero(builder: &Builder, ty: Type) -> Lane<'_> {
    if ty == Type::Bool { builder.lane(false) } else { builder.lane(0) }
}
