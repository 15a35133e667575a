//! The portable back end: each step runs over a block of 128 lanes, which the compiler vectorises.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use screentone_ir::graph::Prim;
use screentone_ir::with_every_prim;

use crate::kernel::{Array, Leaf, Neighbour};
use crate::machine::{Canvas, Halt, Machine, Tile, Worker};
use crate::tape::{Action, Inputs, Lifetimes, Plan, Source, Stage, Step, Tape};

const TILE: Tile = Tile { width: 16, height: 8 };
const LANES: usize = TILE.width * TILE.height;

/// One value of a tile, in rows. A row is read whole before it is written, so a result may overwrite
/// its own operand.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([[u32; TILE.width]; TILE.height]);

impl Block {
    #[inline(always)]
    fn from_fn(lane: impl Fn(usize) -> u32) -> Self {
        let mut block = Self([[0; TILE.width]; TILE.height]);
        block.0.as_flattened_mut().iter_mut().enumerate().for_each(|(index, word)| *word = lane(index));
        block
    }

    #[inline(always)]
    fn lane(&self, index: usize) -> u32 {
        self.0.as_flattened()[index]
    }

    #[inline(always)]
    fn any(&self) -> bool {
        self.0.as_flattened().iter().fold(0, |any, lane| any | lane) != 0
    }
}

/// A step whose values are indices of blocks.
#[derive(Clone, Copy)]
enum Instruction {
    Do {
        action: Action,
        result: usize,
        operands: [usize; 3],
    },
    Copy {
        to: usize,
        from: usize,
    },
    /// Jumps to `target` unless a lane of `mask` is set.
    JumpIfNone {
        mask: usize,
        target: usize,
    },
    Jump(usize),
    Spend(u32),
    Demand(u32),
}

/// Blocks start with the frame slots, then the column slots and the row slots.
pub struct Interpreter {
    plan: Arc<Plan>,
    stages: [Vec<Instruction>; 3],
    blocks: usize,
}

impl Interpreter {
    pub fn new(plan: Arc<Plan>) -> Self {
        let translated = [&plan.column, &plan.row, &plan.pixel].map(|tape| translate(&plan, tape));
        let blocks = translated.iter().map(|(_, blocks)| *blocks).max().unwrap_or(0);
        Self { stages: translated.map(|(instructions, _)| instructions), blocks, plan }
    }
}

fn block_of(plan: &Plan, source: Source) -> usize {
    match source {
        Source::Frame(slot) => slot as usize,
        Source::Column(slot) => plan.frame_slots.len() + slot as usize,
        Source::Row(slot) => plan.frame_slots.len() + (plan.column_slots + slot) as usize,
    }
}

/// Gives each value a block, which is used again once the value is dead, and turns regions into jumps. It returns the
/// instructions, and how many blocks they need.
fn translate(plan: &Plan, tape: &Tape) -> (Vec<Instruction>, usize) {
    let mut lifetimes = Lifetimes::new(&tape.steps, tape.values.len());
    for (step, &close) in tape.steps.iter().zip(&lifetimes.close) {
        // A phi is written at its loop's end, so it keeps its block until then.
        if matches!(step, Step::Loop { .. }) {
            step.for_each_result(|phi| lifetimes.end[phi as usize] = lifetimes.end[phi as usize].max(close));
        }
    }
    let mut ending = lifetimes.by_end().into_iter().peekable();
    let mut blocks: Vec<usize> =
        tape.values.iter().map(|value| value.source.map_or(0, |source| block_of(plan, source))).collect();
    let mut count = block_of(plan, Source::Row(plan.row_slots));
    let mut free = Vec::new();
    let mut allocate = |free: &mut Vec<usize>| {
        free.pop().unwrap_or_else(|| {
            count += 1;
            count - 1
        })
    };

    let mut code = Vec::new();
    let mut open = Vec::new();
    for (position, step) in (0..).zip(&tape.steps) {
        step.for_each_result(|value| blocks[value as usize] = allocate(&mut free));
        let block = |value: u32| blocks[value as usize];
        match step {
            Step::Do { action: Action::Demand(plane), .. } => code.push(Instruction::Demand(*plane)),
            Step::Do { action, result, operands } => code.push(Instruction::Do {
                action: *action,
                result: result.map_or(0, block),
                operands: std::array::from_fn(|i| block(operands[i.min(operands.len() - 1)])),
            }),
            Step::Guard(masks) => {
                open.push((code.len(), &[][..]));
                code.push(Instruction::JumpIfNone { mask: block(masks[0]), target: 0 });
            }
            Step::Loop { phis, steps } => {
                code.extend(
                    phis.iter().map(|&(phi, first)| Instruction::Copy { to: block(phi), from: block(first) }),
                );
                open.push((code.len(), phis));
                code.push(Instruction::Spend(*steps));
            }
            Step::EndGuard => {
                let (jump, _) = open.pop().expect("regions nest");
                land_here(&mut code, jump);
            }
            Step::EndLoop { again, next } => {
                let (head, phis) = open.pop().expect("regions nest");
                let exit = code.len();
                code.push(Instruction::JumpIfNone { mask: block(again[0]), target: 0 });
                // A next value that is itself one of these phis is set aside before any is overwritten.
                let mut copies = Vec::new();
                let mut spares = Vec::new();
                for (&(phi, _), &next) in phis.iter().zip(next) {
                    let mut from = block(next);
                    if lifetimes.start[next as usize] == lifetimes.start[phi as usize] {
                        let spare = allocate(&mut free);
                        code.push(Instruction::Copy { to: spare, from });
                        spares.push(spare);
                        from = spare;
                    }
                    copies.push(Instruction::Copy { to: block(phi), from });
                }
                free.append(&mut spares);
                code.extend(copies.into_iter().chain([Instruction::Jump(head)]));
                land_here(&mut code, exit);
            }
        }
        while let Some(value) = ending.next_if(|&value| lifetimes.end[value as usize] <= position) {
            free.extend(lifetimes.start[value as usize].map(|_| block(value)));
        }
    }
    (code, count)
}

/// Points a forward jump at the instruction that will be added next.
fn land_here(code: &mut [Instruction], jump: usize) {
    let here = code.len();
    if let Instruction::JumpIfNone { target, .. } = &mut code[jump] {
        *target = here;
    }
}

impl Machine for Interpreter {
    fn tile(&self) -> Tile {
        TILE
    }

    fn column_bytes(&self) -> usize {
        self.plan.column_slots as usize * TILE.width * 4
    }

    fn worker<'a>(&'a self, inputs: &'a Inputs, fuel: u64, stop: &'a AtomicBool) -> Box<dyn Worker + 'a> {
        let mut blocks: Vec<Block> = inputs.slots.iter().map(|&word| Block::from_fn(|_| word)).collect();
        blocks.resize(self.blocks, Block::from_fn(|_| 0));
        let elements = vec![Block::from_fn(|_| 0); self.plan.data.elements as usize];
        let planes = vec![Block::from_fn(|_| 0); self.plan.planes as usize];
        let arch = pulp::Arch::new();
        Box::new(State {
            interpreter: self,
            inputs,
            arch,
            blocks,
            elements,
            planes,
            columns: Vec::new(),
            fuel,
            stop,
        })
    }
}

struct State<'a> {
    interpreter: &'a Interpreter,
    inputs: &'a Inputs<'a>,
    arch: pulp::Arch,
    blocks: Vec<Block>,
    elements: Vec<Block>,
    planes: Vec<Block>,
    /// One row of each column slot, for each tile.
    columns: Vec<[u32; TILE.width]>,
    fuel: u64,
    stop: &'a AtomicBool,
}

/// Runs a stage inside a function that is compiled for the widest vectors this CPU has.
struct Run<'s, 'a>(&'s mut State<'a>, Stage);

impl pulp::WithSimd for Run<'_, '_> {
    type Output = Result<(), Halt>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        self.0.execute(self.1)
    }
}

impl State<'_> {
    fn run(&mut self, stage: Stage) -> Result<(), Halt> {
        self.check_stop()?;
        self.arch.dispatch(Run(self, stage))
    }

    #[inline(always)]
    fn check_stop(&self) -> Result<(), Halt> {
        if self.stop.load(Ordering::Relaxed) { Err(Halt::Stopped) } else { Ok(()) }
    }

    fn column_blocks(&self) -> Range<usize> {
        let plan = &self.interpreter.plan;
        block_of(plan, Source::Column(0))..block_of(plan, Source::Column(plan.column_slots))
    }

    #[inline(always)]
    fn execute(&mut self, stage: Stage) -> Result<(), Halt> {
        let code = &self.interpreter.stages[stage as usize];
        let mut next = 0;
        let mut fuel = self.fuel;
        while let Some(&instruction) = code.get(next) {
            next += 1;
            match instruction {
                Instruction::Do { action, result, operands } => self.act(stage, action, result, operands),
                Instruction::Copy { to, from } => self.blocks[to] = self.blocks[from],
                Instruction::JumpIfNone { mask, target } if !self.blocks[mask].any() => next = target,
                Instruction::JumpIfNone { .. } => {}
                Instruction::Jump(target) => next = target,
                Instruction::Demand(plane) if self.inputs.contents.is_laid_out[plane as usize] => {}
                Instruction::Demand(plane) => return Err(Halt::Lacks(plane)),
                Instruction::Spend(steps) => {
                    self.check_stop()?;
                    fuel = fuel.checked_sub(steps.into()).ok_or(Halt::OutOfFuel)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn act(&mut self, stage: Stage, action: Action, result: usize, [a, b, c]: [usize; 3]) {
        let plan = &*self.interpreter.plan;
        let blocks = &mut self.blocks[..];
        let element = |array: Array, index: u32| (array.start + index.min(array.last)) as usize;
        match action {
            Action::Prim(prim) => {
                macro_rules! specialise {
                    ($($name:ident)*) => {
                        match prim { $(Prim::$name => apply(Prim::$name, blocks, result, [a, b, c]),)* }
                    };
                }
                with_every_prim!(specialise);
            }
            Action::Quad(neighbour) => {
                let (clear, set) = match neighbour {
                    Neighbour::Left => (1, 0),
                    Neighbour::Right => (0, 1),
                    Neighbour::Upper => (TILE.width, 0),
                    Neighbour::Lower => (0, TILE.width),
                    Neighbour::First => (3, 0),
                };
                blocks[result] = Block::from_fn(|lane| blocks[a].lane((lane & !clear | set) % LANES));
            }
            Action::Pick(table) => {
                // A tree of selects, because indexing would compile to a slow gather.
                let [t0, t1, t2, t3, t4, t5, t6, t7] = self.inputs.contents.picks[table as usize];
                blocks[result] = Block::from_fn(|lane| {
                    let index = blocks[a].lane(lane);
                    let by = |bit: u32, clear, set| {
                        Prim::Select.apply((index >> bit & 1).wrapping_neg(), set, clear)
                    };
                    by(2, by(1, by(0, t0, t1), by(0, t2, t3)), by(1, by(0, t4, t5), by(0, t6, t7)))
                });
            }
            Action::Gather(from) => {
                let (records, word) = self.inputs.contents.source(from);
                blocks[result] = Block::from_fn(|lane| records.read(blocks[a].lane(lane), word));
            }
            Action::Window(plane) => {
                let records = self.inputs.contents.planes[plane as usize];
                let mut block = blocks[a];
                for group in block.0.as_flattened_mut().as_chunks_mut().0 {
                    *group = records.window(group[0]);
                }
                blocks[result] = block;
            }
            Action::Take => {
                blocks[result] = Block::from_fn(|lane| {
                    let byte = |place: u8| {
                        let word = blocks[a].lane(lane & !3 | usize::from(place / 4 % 4));
                        if place >= Leaf::NO_BYTE { 0 } else { (word >> (8 * (place % 4))) as u8 }
                    };
                    u32::from_le_bytes(blocks[b].lane(lane).to_le_bytes().map(byte))
                });
            }
            Action::Demand(_) => unreachable!("it is an instruction of its own"),
            Action::Recall { table, column } => {
                let row = blocks[a].lane(0).min(plan.tables[table as usize].last_row());
                let word = self.inputs.tables[table as usize][(row + column) as usize];
                blocks[result] = Block::from_fn(|_| word);
            }
            Action::Load(array) => {
                blocks[result] =
                    Block::from_fn(|lane| self.elements[element(array, blocks[a].lane(lane))].lane(lane));
            }
            Action::Store(array) => {
                for lane in 0..LANES {
                    let block = &mut self.elements[element(array, blocks[a].lane(lane))];
                    block.0.as_flattened_mut()[lane] = blocks[b].lane(lane);
                }
            }
            Action::Output(slot) => match stage {
                Stage::Column => blocks[block_of(plan, Source::Column(slot))] = blocks[a],
                Stage::Row => blocks[block_of(plan, Source::Row(slot))] = blocks[a],
                Stage::Pixel => self.planes[slot as usize] = blocks[a],
            },
        }
    }
}

#[inline(always)]
fn apply(prim: Prim, blocks: &mut [Block], result: usize, [a, b, c]: [usize; 3]) {
    for row in 0..TILE.height {
        let a = blocks[a].0[row];
        let b = blocks[b].0[row];
        let c = blocks[c].0[row];
        let out = &mut blocks[result].0[row];
        for lane in 0..TILE.width {
            out[lane] = prim.apply(a[lane], b[lane], c[lane]);
        }
    }
}

impl Worker for State<'_> {
    fn set_columns(&mut self, xs: &[f32]) -> Result<(), Halt> {
        self.columns.clear();
        let slots = self.column_blocks();
        for xs in xs.chunks_exact(TILE.width) {
            self.blocks[slots.start] = Block::from_fn(|lane| xs[lane % TILE.width].to_bits());
            self.run(Stage::Column)?;
            self.columns.extend(self.blocks[slots.clone()].iter().map(|block| block.0[0]));
        }
        Ok(())
    }

    fn set_rows(&mut self, ys: &[f32]) -> Result<(), Halt> {
        let y = block_of(&self.interpreter.plan, Source::Row(0));
        self.blocks[y] = Block::from_fn(|lane| ys[lane / TILE.width].to_bits());
        self.run(Stage::Row)
    }

    fn draw(&mut self, tiles: Range<usize>, canvas: Canvas) -> Result<(), Halt> {
        let slots = self.column_blocks();
        for (place, tile) in tiles.enumerate() {
            for (block, row) in self.blocks[slots.clone()].iter_mut().zip(&self.columns[tile * slots.len()..])
            {
                block.0.fill(*row);
            }
            self.run(Stage::Pixel)?;
            for (index, row) in self.planes.iter().flat_map(|plane| &plane.0).enumerate() {
                let bytes = row.map(u32::to_le_bytes);
                let start = index * canvas.stride + place * size_of_val(&bytes);
                canvas.bytes[start..][..size_of_val(&bytes)].copy_from_slice(bytes.as_flattened());
            }
        }
        Ok(())
    }
}
