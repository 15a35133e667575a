//! From a [`Program`](screentone_ir::Program) to a [`Kernel`], by running it on symbolic lanes.

mod analysis;
mod bits;
mod cells;
mod cube;
mod flow;
mod image;
mod integer;
mod lane;
mod loops;
mod math;
mod ops;
mod output;
mod sample;
mod values;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use screentone_ir::{
    Filter, Function, FunctionId, Lookup, SamplerId, Table, Type, Uniform, Valid, Value, Variable, VariableId,
};

use crate::Format;
use crate::kernel::{Array, Buffer, Kernel};
use analysis::{Analysis, FunctionFacts};
use bits::Bits;
use cells::{Cell, Cells};
use flow::Target;
pub use image::Image;
use image::Store;
pub use integer::CANONICAL_NAN;
use lane::{Builder, Lane};
pub use output::DISCARDED;

/// The most nodes in a kernel, which holds its memory to a few hundred megabytes.
pub const MAX_NODES: u32 = 4_000_000;
/// An array with more elements than this lives in memory, unless every index turns out to be a constant.
const MAX_SELECTED_ELEMENTS: u32 = 8;
/// With more than this, it does if it is ever indexed by a value.
const MAX_HOPEFUL_ELEMENTS: u32 = 512;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub format: Format,
    pub optimise: bool,
    /// Unless this is 0, an output after the colour is nonzero where one of so many channels is NaN.
    pub nan_channels: usize,
    /// If given, each lane counts its own steps and halts past this many; a last output is then nonzero.
    pub step_limit: Option<u32>,
}

/// `None` if the kernel would have more than [`MAX_NODES`].
pub fn lower(program: &Valid, images: &[Option<Image>], settings: Settings) -> Option<Kernel> {
    let needs_detail = |sampler: SamplerId| {
        images[sampler.index()].as_ref().is_some_and(|image| image.filter.needs_detail())
    };
    let copies = |sampler: SamplerId, lookup: &Lookup| {
        matches!(images[sampler.index()], Some(Image { store: Store::Surface(_), filter, .. })
            if filter == Filter::NEAREST || matches!(lookup, Lookup::Texel { .. }))
    };
    let bits = Bits::new(program, copies, settings.format == Format::Buffer);
    let analysis = Analysis::new(program, bits, needs_detail);
    let indexed_beyond = |most: u32| -> BTreeSet<VariableId> {
        let is_long = |id: &VariableId| program.variables[id.index()].len > most;
        analysis.indexed.iter().copied().filter(is_long).collect()
    };
    // An array in cells is far better: what is in it can fold, or be worked out once a frame. So that is tried
    // first, and again without the arrays for which it failed.
    let mut in_memory = indexed_beyond(MAX_HOPEFUL_ELEMENTS);
    let at_worst = indexed_beyond(MAX_SELECTED_ELEMENTS);
    for _ in 0..if settings.optimise { 2 } else { 0 } {
        if in_memory == at_worst {
            break;
        }
        match attempt(program, &analysis, images, settings, &in_memory) {
            (Some(kernel), misplaced) if misplaced.is_empty() => return Some(kernel),
            (Some(_), misplaced) => in_memory.extend(misplaced),
            (None, _) => break,
        }
    }
    attempt(program, &analysis, images, settings, &at_worst).0
}

/// The kernel is of no use unless the set is empty. That has the arrays that should have been in memory.
fn attempt(
    program: &Valid,
    analysis: &Analysis,
    images: &[Option<Image>],
    settings: Settings,
    in_memory: &BTreeSet<VariableId>,
) -> (Option<Kernel>, BTreeSet<VariableId>) {
    let builder = Builder::new(settings.optimise);
    let mut lowering = Lowering::new(&builder, program, analysis, images, settings.step_limit, in_memory);
    let (colour, halted) = lowering.pixel();
    let discarded = lowering.read(lowering.discarded);
    let mut outputs = output::words(colour, discarded, &analysis.bits, program.encoding, settings.format);
    let is_nan = colour.iter().take(settings.nan_channels).map(|&channel| channel.differs(channel));
    outputs.extend(is_nan.reduce(|a, b| a | b).map(|any| any.select(1, 0)));
    outputs.extend(settings.step_limit.map(|_| halted.select(1, 0)));
    let outputs = outputs.iter().map(|output| output.node).collect();
    let steps = lowering.unrolled_steps;
    let misplaced = lowering.misplaced.take();
    ((builder.size() <= MAX_NODES).then(|| builder.finish(outputs, steps)), misplaced)
}

/// Where a variable's elements are.
#[derive(Clone, Copy)]
enum Storage {
    Cells(Cell),
    Memory(Array),
}

/// One inlined call.
struct Call<'k> {
    function: FunctionId,
    values: Vec<Lane<'k>>,
}

struct Lowering<'k> {
    builder: &'k Builder,
    program: &'k Valid,
    analysis: &'k Analysis<'k>,
    images: &'k [Option<Image>],
    tables: Vec<Arc<Buffer>>,
    /// The first frame word of each uniform.
    uniform_words: Vec<u32>,
    step_limit: Option<u32>,

    cells: Cells<'k>,
    storage: Vec<Storage>,
    /// The long arrays in cells that have been indexed by what is no constant.
    misplaced: RefCell<BTreeSet<VariableId>>,
    /// Each function's results, and then its locals.
    function_cells: Vec<Range<Cell>>,
    steps: Cell,
    discarded: Cell,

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
        program: &'k Valid,
        analysis: &'k Analysis<'k>,
        images: &'k [Option<Image>],
        step_limit: Option<u32>,
        in_memory: &BTreeSet<VariableId>,
    ) -> Self {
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
        let table = |table: &Table| {
            Arc::new(Buffer::new(table.words.iter().flat_map(|word| word.to_le_bytes()).collect(), 4))
        };
        let first_word =
            |next: &mut u32, uniform: &Uniform| Some(std::mem::replace(next, *next + uniform.len));
        Self {
            builder,
            program,
            analysis,
            images,
            tables: program.tables.iter().map(table).collect(),
            uniform_words: program.uniforms.iter().scan(2, first_word).collect(),
            step_limit,
            storage,
            misplaced: RefCell::default(),
            function_cells,
            steps: cells.add(1, Some(builder.lane(0))),
            discarded: cells.add(1, Some(builder.lane(false))),
            cells,
            mask: builder.lane(true),
            call: Call { function: program.entry(), values: Vec::new() },
            targets: Vec::new(),
            rest_guards: 0,
            copies: 1,
            unrolled_steps: 0,
        }
    }

    /// The pixel's colour, and whether it ran out of steps.
    fn pixel(&mut self) -> ([Lane<'k>; 4], Lane<'k>) {
        let mut colour = Vec::new();
        self.cells.open(Some(self.mask));
        self.target(Target::Pixel, |this| {
            this.analysis.globals.iter().for_each(|&global| this.clear(global));
            colour = this.inline(this.program.entry(), Vec::new());
        });
        let discarded = self.read(self.discarded);
        let halted = self.out_of_steps().and_not(discarded);
        (std::array::from_fn(|i| discarded.select(0.0, colour[i])), halted)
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
