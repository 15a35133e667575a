//! The back ends that write machine code. This file holds all that is unsafe in the crate.
//!
//! A vector is two rows of 4 or 8 pixels, and a tile is 1, 2 or 4 vectors above one another.

#![allow(unsafe_code)]

mod allocate;
mod moves;
mod select;
mod x86;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytemuck::{Pod, Zeroable};
use memmap2::{Mmap, MmapMut};

use crate::machine::{Canvas, Halt, Machine, Tile, Worker};
use crate::tape::{Plan, Stage};
use crate::{Backend, Error, Surface};
use select::{Code, Constants};

const STOPPED: u64 = 1;
const OUT_OF_FUEL: u64 = 2;

/// What a kernel is called with. It runs `tiles` tiles, at least one, from left to right.
#[repr(C)]
struct Arguments {
    vectors: *mut u32,
    words: *const u32,
    columns: *mut u32,
    out: *mut u8,
    stride: usize,
    tiles: usize,
    fuel: u64,
    stop: *const AtomicBool,
    /// The first word of each surface. Its last index is among `words`, after the frame slots.
    surfaces: *const *const u32,
}

/// The order of a worker's vectors: array elements, patterns (the lane numbers, then the pick tables),
/// row slots, spills.
#[derive(Clone, Copy, Debug)]
struct Layout {
    avx512: bool,
    /// Vectors in a tile.
    copies: u32,
    elements: u32,
    patterns: u32,
    row_slots: u32,
}

impl Layout {
    fn lanes(self) -> u32 {
        if self.avx512 { 16 } else { 8 }
    }

    fn bytes(self, vectors: u32) -> i32 {
        i32::try_from(u64::from(vectors) * u64::from(self.lanes()) * 4).expect("kernels are limited in size")
    }

    /// AVX2 cannot broadcast an operand, so there each frame slot is a whole vector.
    fn word_copies(self) -> u32 {
        if self.avx512 { 1 } else { self.lanes() }
    }

    fn first_pattern(self) -> u32 {
        self.elements * self.copies
    }

    fn row(self, slot: u32, copy: u32) -> u32 {
        self.first_pattern() + self.patterns + slot * self.copies + copy
    }

    fn first_spill(self) -> u32 {
        self.row(self.row_slots, 0)
    }
}

pub struct Jit {
    /// It owns the buffers whose addresses are in the code.
    plan: Arc<Plan>,
    layout: Layout,
    constants: Vec<u32>,
    spills: u32,
    code: Mmap,
    /// Where each stage starts in `code`.
    entries: [usize; 3],
}

/// The most vectors whose working values fit the registers, or nearly.
fn choose_copies(code: &Code, avx512: bool) -> u32 {
    /// Past this many instructions, more copies cost more in compiling and fetching than they gain.
    const MAX_STEPS: usize = 100_000;
    let (registers, pressure) = (if avx512 { 31.0 } else { 15.0 }, code.pressure());
    let fits = |&copies: &u32| {
        pressure * f64::from(copies) <= 1.25 * registers && code.steps.len() * copies as usize <= MAX_STEPS
    };
    [4, 2].into_iter().find(fits).unwrap_or(1)
}

impl Jit {
    pub fn new(plan: Arc<Plan>, backend: Backend, interleave: Option<u8>) -> Result<Self, Error> {
        if !backend.is_available() {
            return Err(Error::Unavailable(backend));
        }
        let avx512 = backend == Backend::Avx512;
        let mut constants = Constants::after(plan.frame_slots.len() + plan.data.surfaces as usize);
        let [column, row, pixel] =
            [&plan.column, &plan.row, &plan.pixel].map(|tape| Code::select(tape, avx512, &mut constants));
        let copies = interleave.map_or_else(|| choose_copies(&pixel, avx512), u32::from);
        assert!(matches!(copies, 1 | 2 | 4), "a tile is 1, 2 or 4 vectors");
        let patterns = 1 + plan.data.picks.len() as u32;
        let layout =
            Layout { avx512, copies, elements: plan.data.elements, patterns, row_slots: plan.row_slots };

        let (mut bytes, mut spills) = (Vec::new(), 0);
        let stages = [(Stage::Column, column, 1), (Stage::Row, row, copies), (Stage::Pixel, pixel, copies)];
        let entries = stages.map(|(stage, code, copies)| {
            let code = if copies == 1 { code } else { code.interleave(copies) };
            let (stage_bytes, stage_spills) = x86::assemble(&plan, layout, stage, &code, &mut constants);
            spills = spills.max(stage_spills);
            bytes.extend_from_slice(&stage_bytes);
            bytes.len() - stage_bytes.len()
        });
        let map = || {
            let mut pages = MmapMut::map_anon(bytes.len())?;
            pages.copy_from_slice(&bytes);
            pages.make_exec()
        };
        let code = map().map_err(|error| Error::NoExecutableMemory(error.to_string()))?;
        Ok(Self { plan, layout, constants: constants.words, spills, code, entries })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; 16]);

/// Words that start on a cache line.
#[derive(Default)]
struct Aligned(Vec<CacheLine>);

impl Aligned {
    fn with_room_for(&mut self, words: usize) -> &mut [u32] {
        self.0.resize(self.0.len().max(words.div_ceil(16)), CacheLine::zeroed());
        self.words()
    }

    fn words(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

struct State<'a> {
    jit: &'a Jit,
    /// They last as long as `jit` is borrowed.
    surfaces: Vec<*const u32>,
    vectors: Aligned,
    words: Aligned,
    columns: Aligned,
    /// How many tiles `columns` has room for.
    tiles: usize,
    fuel: u64,
    stop: &'a AtomicBool,
}

impl Machine for Jit {
    fn tile(&self) -> Tile {
        Tile { width: self.layout.lanes() as usize / 2, height: 2 * self.layout.copies as usize }
    }

    fn column_bytes(&self) -> usize {
        self.layout.bytes(self.plan.column_slots) as usize
    }

    fn worker<'a>(
        &'a self,
        frame_slots: &[u32],
        surfaces: &'a [Surface],
        fuel: u64,
        stop: &'a AtomicBool,
    ) -> Box<dyn Worker + 'a> {
        assert_eq!(frame_slots.len(), self.plan.frame_slots.len());
        let (layout, lanes) = (self.layout, self.layout.lanes() as usize);
        let (mut vectors, mut words) = (Aligned::default(), Aligned::default());

        let all = vectors.with_room_for((layout.first_spill() + self.spills) as usize * lanes);
        let mut patterns = all.chunks_exact_mut(lanes).skip(layout.first_pattern() as usize);
        patterns.next().into_iter().flatten().zip(0..).for_each(|(lane, number)| *lane = number);
        for (pattern, table) in patterns.zip(&self.plan.data.picks) {
            pattern.iter_mut().zip(table.iter().cycle()).for_each(|(lane, &word)| *lane = word);
        }

        let copies = layout.word_copies() as usize;
        let surfaces = surfaces[..self.plan.data.surfaces as usize].iter().map(Surface::words);
        let last =
            |words: &[u32]| i32::try_from(words.len() - 1).expect("gathers take signed indices") as u32;
        let all = [frame_slots, &Vec::from_iter(surfaces.clone().map(last)), &self.constants].concat();
        let slots = words.with_room_for(all.len() * copies).chunks_exact_mut(copies);
        slots.zip(all).for_each(|(slot, word)| slot.fill(word));
        let surfaces = surfaces.map(<[u32]>::as_ptr).collect();
        Box::new(State {
            jit: self,
            surfaces,
            vectors,
            words,
            columns: Aligned::default(),
            tiles: 0,
            fuel,
            stop,
        })
    }
}

impl State<'_> {
    fn run(&mut self, stage: Stage, tiles: Range<usize>, canvas: Canvas) -> Result<(), Halt> {
        let (jit, tile) = (self.jit, self.jit.tile());
        assert!(!tiles.is_empty() && tiles.end <= self.tiles, "the tiles have columns");
        if stage == Stage::Pixel {
            let last_row = canvas.stride.checked_mul(jit.plan.planes as usize * tile.height - 1);
            let room = last_row.and_then(|last_row| canvas.bytes.len().checked_sub(last_row));
            assert!(room >= Some(tiles.len() * tile.width * 4), "the canvas holds the tiles");
        }
        let arguments = Arguments {
            vectors: self.vectors.words().as_mut_ptr(),
            words: self.words.words().as_ptr(),
            columns: self.columns.words()[tiles.start * jit.column_bytes() / 4..].as_mut_ptr(),
            out: canvas.bytes.as_mut_ptr(),
            stride: canvas.stride,
            tiles: tiles.len(),
            fuel: self.fuel,
            stop: self.stop,
            surfaces: self.surfaces.as_ptr(),
        };
        // SAFETY: `x86::assemble` wrote a function of this type here, for instructions that `Jit::new` saw
        // this CPU has. It touches only what the arguments point to, which `worker` and the assertions
        // above sized by the same layout, and the plan's buffers and the surfaces, at indices that it clamps.
        let status = unsafe {
            let entry = jit.code[jit.entries[stage as usize]..].as_ptr();
            std::mem::transmute::<*const u8, unsafe extern "sysv64" fn(&Arguments) -> u64>(entry)(&arguments)
        };
        match status {
            STOPPED => Err(Halt::Stopped),
            OUT_OF_FUEL => Err(Halt::OutOfFuel),
            _ => Ok(()),
        }
    }
}

impl Worker for State<'_> {
    fn set_columns(&mut self, xs: &[f32]) -> Result<(), Halt> {
        let (width, words) = (self.jit.tile().width, self.jit.column_bytes() / 4);
        self.tiles = xs.len() / width;
        for (slots, xs) in
            self.columns.with_room_for(self.tiles * words).chunks_exact_mut(words).zip(xs.chunks_exact(width))
        {
            slots[..2 * width]
                .chunks_exact_mut(width)
                .for_each(|row| row.copy_from_slice(bytemuck::cast_slice(xs)));
        }
        self.run(Stage::Column, 0..self.tiles, Canvas { bytes: &mut [], stride: 0 })
    }

    fn set_rows(&mut self, ys: &[f32]) -> Result<(), Halt> {
        let (layout, width) = (self.jit.layout, self.jit.tile().width);
        let rows =
            self.vectors.words()[(layout.row(0, 0) * layout.lanes()) as usize..].chunks_exact_mut(width);
        rows.zip(ys).for_each(|(row, y)| row.fill(y.to_bits()));
        self.run(Stage::Row, 0..1, Canvas { bytes: &mut [], stride: 0 })
    }

    fn draw(&mut self, tiles: Range<usize>, canvas: Canvas) -> Result<(), Halt> {
        self.run(Stage::Pixel, tiles, canvas)
    }
}
