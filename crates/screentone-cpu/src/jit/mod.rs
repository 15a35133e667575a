//! The back ends that write machine code. This file and `executable` hold all that is unsafe in the crate.
//!
//! A vector is two rows of 2, 4 or 8 pixels, and a tile is 1, 2 or 4 vectors above one another.

#![allow(unsafe_code)]

mod allocate;
mod arm;
mod assemble;
mod executable;
mod interleave;
mod isa;
mod moves;
mod order;
mod records;
mod select;
mod x86;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytemuck::{Pod, Zeroable};

use crate::machine::{Canvas, Halt, Machine, Tile, Worker};
use crate::memory::Records;
use crate::tape::{Action, Inputs, Plan, Stage, Step};
use crate::{Backend, Error};
use allocate::Memory;
use executable::Executable;
pub use executable::is_allowed;
use isa::{BYTE_SHIFTS, Isa, Layout, byte_sources};
use select::{Code, Constants};

const STOPPED: u64 = 1;
const OUT_OF_FUEL: u64 = 2;
/// The status of a kernel that lacks plane 0. Those for the other planes follow it.
const FIRST_LACK: u64 = 3;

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
    /// The first word of each plane, then of each table, then of each list. The indices of a plane's last record and
    /// last window are among `words`, after the frame slots.
    addresses: *const *const u8,
    /// One flag for each plane.
    is_laid_out: *const bool,
    /// Room for the caller's values of the registers that a kernel borrows.
    saved: [u64; x86::PLANES.len()],
}

#[cfg(target_arch = "x86_64")]
type Entry = unsafe extern "sysv64" fn(&mut Arguments) -> u64;
#[cfg(not(target_arch = "x86_64"))]
type Entry = unsafe extern "C" fn(&mut Arguments) -> u64;

pub struct Jit {
    /// It owns the constants whose addresses are in the code.
    plan: Arc<Plan>,
    layout: Layout,
    constants: Vec<u32>,
    /// The planes that the code reads windows of.
    windowed: BTreeSet<u32>,
    window_lanes: u32,
    spills: u32,
    code: Executable,
    /// Where each stage starts in `code`.
    entries: [usize; 3],
}

impl Jit {
    pub fn new(plan: Arc<Plan>, backend: Backend, interleave: Option<u8>) -> Result<Self, Error> {
        let isa =
            Isa::from_backend(backend).filter(|_| backend.suits_cpu()).ok_or(Error::Unavailable(backend))?;
        let mut constants = Constants::after(plan.frame_slots.len() + 2 * plan.data.planes.len());
        let [column, row, pixel] = [&plan.column, &plan.row, &plan.pixel]
            .map(|tape| Code::select(tape, &plan.data.planes, isa, &mut constants));
        let copies = interleave.map_or_else(|| pixel.choose_copies(isa), u32::from);
        assert!(matches!(copies, 1 | 2 | 4), "a tile is 1, 2 or 4 vectors");
        let elements = plan.data.elements;
        let picks = plan.data.picks.len() as u32;
        let layout = Layout { isa, copies, elements, picks, row_slots: plan.row_slots };

        let mut bytes = Vec::new();
        let mut spills = 0;
        let mut entries = [0; 3];
        for (stage, code, copies) in
            [(Stage::Column, column, 1), (Stage::Row, row, copies), (Stage::Pixel, pixel, copies)]
        {
            let code = code.interleave(isa, copies);
            let (stage_bytes, stage_spills) = match isa {
                Isa::Neon => {
                    arm::stage(&plan, layout, stage, &code, &mut constants).ok_or(Error::TooLarge)?
                }
                Isa::Avx512 | Isa::Avx2 => x86::stage(&plan, layout, stage, &code, &mut constants),
            };
            (spills, entries[stage as usize]) = (spills.max(stage_spills), bytes.len());
            bytes.extend_from_slice(&stage_bytes);
        }
        let code = Executable::new(&bytes).map_err(|error| Error::NoExecutableMemory(error.to_string()))?;
        let window = |step: &Step<Action>| match step {
            Step::Do { action: Action::Window(plane), .. } => Some(*plane),
            _ => None,
        };
        let windowed = plan.pixel.steps.iter().filter_map(window).collect();
        Ok(Self {
            plan,
            layout,
            constants: constants.words,
            windowed,
            window_lanes: backend.window_lanes(),
            spills,
            code,
            entries,
        })
    }

    /// Returns the greatest index at which a window is safe in a plane, and in the others that share its clamping.
    fn last_window(&self, contents: &[Records], plane: usize) -> u32 {
        let kind = |plane: usize| self.plan.data.planes[plane].of_same_size();
        let sharing =
            self.windowed.iter().map(|&other| other as usize).filter(|&other| kind(other) == kind(plane));
        sharing.map(|other| contents[other].last_window(self.window_lanes)).min().unwrap_or(0)
    }
}

/// Returns a list's index among [`Arguments::addresses`], and the index of its last word.
fn list_place(plan: &Plan, list: u32) -> (u32, u32) {
    let before = plan.data.planes.len() + plan.tables.len();
    (before as u32 + list, plan.lists[list as usize].len() as u32 - 1)
}

/// Returns where a kernel finds the index of a plane's last record.
fn last_record(plan: &Plan, plane: u32) -> Memory {
    Memory::Word(plan.frame_slots.len() as u32 + 2 * plane)
}

/// Returns where it finds that of the plane's last window.
fn last_window(plan: &Plan, plane: u32) -> Memory {
    Memory::Word(plan.frame_slots.len() as u32 + 2 * plane + 1)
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
    addresses: Vec<*const u8>,
    is_laid_out: &'a [bool],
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

    fn worker<'a>(&'a self, inputs: &'a Inputs, fuel: u64, stop: &'a AtomicBool) -> Box<dyn Worker + 'a> {
        let Inputs { slots: frame_slots, contents, tables } = inputs;
        assert_eq!(frame_slots.len(), self.plan.frame_slots.len());
        let sizes = self.plan.tables.iter().map(|table| table.last_row() as usize + table.columns.len());
        assert!(sizes.eq(tables.iter().map(Vec::len)), "the tables are whole");
        assert!(
            self.plan.lists.iter().map(Vec::len).eq(contents.lists.iter().map(Vec::len)),
            "the lists are whole"
        );
        let planes = &contents.planes;
        let packings = self.plan.data.planes.iter().map(|plane| plane.packing());
        assert!(
            packings.eq(planes.iter().map(|plane| plane.packing)),
            "the planes are as the code reads them"
        );
        assert_eq!(contents.is_laid_out.len(), planes.len());
        let layout = self.layout;
        let lanes = self.layout.lanes() as usize;
        let mut vectors = Aligned::default();
        let mut words = Aligned::default();

        let all = vectors.with_room_for(layout.spill(self.spills) as usize * lanes);
        let mut fill = |vector: u32, words: &[u32]| {
            let room = all[vector as usize * lanes..].iter_mut().take(lanes.max(words.len()));
            room.zip(words.iter().cycle()).for_each(|(lane, &word)| *lane = word);
        };
        fill(layout.lane_numbers(), &Vec::from_iter(0..layout.lanes()));
        fill(layout.window_places(), &[0, 0, 0x0808_0808, 0x0808_0808]);
        (0..).zip(BYTE_SHIFTS).for_each(|(number, shift)| fill(layout.shuffle(number), &byte_sources(shift)));
        (0..).zip(&contents.picks).for_each(|(number, table)| fill(layout.pick(number), table));

        let copies = layout.word_copies() as usize;
        let last_indices: Vec<u32> = (0..planes.len())
            .flat_map(|plane| [planes[plane].last, self.last_window(planes, plane)])
            .collect();
        let all = [&frame_slots[..], &last_indices, &self.constants].concat();
        let slots = words.with_room_for(all.len() * copies).chunks_exact_mut(copies);
        slots.zip(all).for_each(|(slot, word)| slot.fill(word));
        let plane_addresses = planes.iter().map(|plane| plane.address());
        let other_addresses = tables.iter().chain(&contents.lists).map(|words| words.as_ptr().cast());
        let addresses = plane_addresses.chain(other_addresses).collect();
        Box::new(State {
            jit: self,
            addresses,
            is_laid_out: &contents.is_laid_out,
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
        let jit = self.jit;
        let tile = self.jit.tile();
        assert!(!tiles.is_empty() && tiles.end <= self.tiles, "the tiles have columns");
        if stage == Stage::Pixel {
            let last_row = canvas.stride.checked_mul(jit.plan.planes as usize * tile.height - 1);
            let room = last_row.and_then(|last_row| canvas.bytes.len().checked_sub(last_row));
            assert!(room >= Some(tiles.len() * tile.width * 4), "the canvas holds the tiles");
        }
        let mut arguments = Arguments {
            vectors: self.vectors.words().as_mut_ptr(),
            words: self.words.words().as_ptr(),
            columns: self.columns.words()[tiles.start * jit.column_bytes() / 4..].as_mut_ptr(),
            out: canvas.bytes.as_mut_ptr(),
            stride: canvas.stride,
            tiles: tiles.len(),
            fuel: self.fuel,
            stop: self.stop,
            addresses: self.addresses.as_ptr(),
            is_laid_out: self.is_laid_out.as_ptr(),
            saved: [0; _],
        };
        // SAFETY: `assemble` wrote a function of this type here, for instructions that `Jit::new` saw this CPU has. It
        // touches only what the arguments point to, which `worker` and the assertions above sized by the same layout,
        // and the plan's constants, the planes, the tables and the lists, at indices that it clamps. It restores each
        // register that the calling convention requires.
        let status = unsafe {
            let entry = jit.code.bytes()[jit.entries[stage as usize]..].as_ptr();
            std::mem::transmute::<*const u8, Entry>(entry)(&mut arguments)
        };
        match status {
            STOPPED => Err(Halt::Stopped),
            OUT_OF_FUEL => Err(Halt::OutOfFuel),
            FIRST_LACK.. => Err(Halt::Lacks((status - FIRST_LACK) as u32)),
            _ => Ok(()),
        }
    }
}

impl Worker for State<'_> {
    fn set_columns(&mut self, xs: &[f32]) -> Result<(), Halt> {
        let width = self.jit.tile().width;
        let words = self.jit.column_bytes() / 4;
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
        let layout = self.jit.layout;
        let width = self.jit.tile().width;
        let rows =
            self.vectors.words()[(layout.row(0, 0) * layout.lanes()) as usize..].chunks_exact_mut(width);
        rows.zip(ys).for_each(|(row, y)| row.fill(y.to_bits()));
        self.run(Stage::Row, 0..1, Canvas { bytes: &mut [], stride: 0 })
    }

    fn draw(&mut self, tiles: Range<usize>, canvas: Canvas) -> Result<(), Halt> {
        self.run(Stage::Pixel, tiles, canvas)
    }
}
