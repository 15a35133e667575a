//! Running a pass one statement at a time, to see what some of its pixels do.
//!
//! ```text
//! Program ─ code ─► steps ─ machine ─┬─ record ──► every value of one pixel
//!                     │              ├─ hazards ─► the NaNs and undefined results that reach the colour
//!                  routine           └─ cost ────► the work of each place and of each pixel
//! ```
//!
//! A kernel keeps nothing of the source's order or names, so this walks the program as it is written. Each operation is
//! a routine of the primitives that a kernel would have for it, and so every value has the same bits as it does there.

mod code;
mod cost;
mod hazards;
mod machine;
mod record;
mod routine;
mod undefined;

use std::sync::atomic::AtomicBool;

use rayon::prelude::*;
use screentone_ir::{Location, Pass, Valid};

use crate::channels::Channels;
use crate::lower::Purpose;
use crate::tiles::coordinate;
use crate::{Cancel, Error, Frame, Options};
use code::Code;
use cost::Counter;
pub use cost::{Costs, FunctionCost};
use hazards::Tracker;
pub use hazards::{Cause, Hazard};
use machine::{Ending, Machine, Observer, Stopped};
use record::Recorder;
pub use record::{Entry, Limits, Reading, Record, Span, Turn};
use routine::World;

/// How many pixels run together when there are many.
const WIDE: usize = 64;
/// A survey runs this many batches of pixels, unless it uses up its steps first.
const SURVEY_BATCHES: usize = 64;
/// Once a survey has taken this many steps it starts no more batches, and it gives up a batch that takes eight times as
/// many. It is bounded by steps and not by time, so that it finds the same on every machine.
const SURVEY_STEPS: u64 = 3_000_000;
/// A program with more scalars than this is surveyed a quad at a time, to save memory.
const MAX_WIDE_SLOTS: usize = 1 << 16;

/// A pixel, by its column and its row from the top.
pub type Pixel = [u32; 2];

/// A pass that is ready to be traced.
pub struct Tracer<'p> {
    code: Code<'p>,
    channels: Channels,
    options: Options,
}

/// What one pixel did.
pub struct Probe<'p> {
    /// What the pass returned for it, which is zeros if it was discarded.
    pub colour: [f32; 4],
    /// Whether it was discarded.
    pub is_discarded: bool,
    /// Whether it was stopped at [`Options::max_steps`].
    pub is_unfinished: bool,
    /// Its values.
    pub record: Record<'p>,
    /// What reached its colour, in the order that they happened.
    pub hazards: Vec<Hazard>,
}

/// What the batches of a survey found.
#[derive(Default)]
struct Surveyed {
    hazards: Vec<Hazard>,
    /// The steps of the batches that ended.
    steps: u64,
    /// The column, and the row from the bottom, of the first pixel that was stopped at [`Options::max_steps`].
    unfinished: Option<[u32; 2]>,
}

/// The work of a picture, from a grid of its pixels.
pub struct Profile {
    /// That of the whole grid.
    pub costs: Costs,
    /// The pixels on a side of each cell of the grid.
    pub stride: u32,
    /// The cells in a row.
    pub columns: u32,
    /// The work of a pixel in each cell, from the bottom row up.
    pub cells: Vec<u64>,
}

impl<'p> Tracer<'p> {
    /// Of the options it reads the format, the budget of steps, and how many channels count as the colour. Whatever is
    /// at a location that `is_authored` refuses is put down to the call that led to it.
    pub fn new(pass: &'p Pass, options: Options, is_authored: &(dyn Fn(Location) -> bool + Sync)) -> Self {
        let channels = Channels::new(pass, None);
        let recipe = channels.recipe(options, Purpose::Draw);
        let code = with_stack(|| Code::new(&pass.program, recipe, is_authored));
        Self { code, channels, options }
    }

    fn world<'a>(&'a self, frame: &Frame<'a>, stop: &'a AtomicBool) -> World<'a> {
        let words = self.channels.frame_words(frame);
        World { channels: &self.channels, words, frame: *frame, stop, max_steps: self.options.max_steps }
    }

    /// The hazards that reach the colour of one pixel, in the order that they happen.
    pub fn hazards(&self, frame: &Frame, pixel: Pixel, cancel: &Cancel) -> Result<Vec<Hazard>, Error> {
        let stop = cancel.flag();
        let world = self.world(frame, &stop);
        let (quad, lane) = quad_around(frame, pixel);
        let mut machine = Machine::new(&self.code, &world);
        let mut tracker = Tracker::new(&self.code, &world, self.options.nan_channels);
        let ending = run(&mut machine, frame, quad, &mut tracker).map_err(|_| Error::Cancelled)?;
        Ok(tracker.reaching(&ending, lane, pixel))
    }

    /// Records one pixel. The other three of its quad run with it, for their derivatives.
    pub fn probe(
        &self,
        frame: &Frame,
        pixel: Pixel,
        mut limits: Limits,
        cancel: &Cancel,
    ) -> Result<Probe<'p>, Error> {
        let hazards = self.hazards(frame, pixel, cancel)?;
        let first_nan = hazards.iter().find(|hazard| hazard.made_nan).map(|hazard| hazard.clock);
        let stop = cancel.flag();
        let world = self.world(frame, &stop);
        let (quad, lane) = quad_around(frame, pixel);
        let mut machine = Machine::new(&self.code, &world);
        loop {
            let mut recorder = Recorder::new(&self.code, lane, limits, first_nan);
            match run(&mut machine, frame, quad, &mut recorder) {
                Ok(ending) => {
                    return Ok(Probe {
                        colour: ending.colour.map(|channel| f32::from_bits(channel[lane])),
                        is_discarded: ending.discarded >> lane & 1 == 1,
                        is_unfinished: ending.unfinished >> lane & 1 == 1,
                        record: recorder.finish(),
                        hazards,
                    });
                }
                Err(Stopped::Cancelled) => return Err(Error::Cancelled),
                Err(Stopped::Enough) => limits = limits.with_fewer_turns(),
            }
        }
    }

    /// The hazards that reach the colour of any of some thousands of pixels, which are spread over the picture. Each
    /// place in the source is given once.
    ///
    /// The quad at the centre is always run to its end, and it is an error if that runs out of steps. So no hazards
    /// never means that no pixel was run.
    pub fn survey(&self, frame: &Frame, cancel: &Cancel) -> Result<Vec<Hazard>, Error> {
        let centre = self.survey_by::<4>(frame, 1, u64::MAX, cancel)?;
        if let Some(place) = centre.unfinished {
            return Err(self.out_of_steps(frame, place, cancel));
        }
        if centre.steps > SURVEY_STEPS {
            return Ok(centre.hazards);
        }
        let survey_by =
            if self.code.slots > MAX_WIDE_SLOTS { Self::survey_by::<4> } else { Self::survey_by::<WIDE> };
        let spread = survey_by(self, frame, SURVEY_BATCHES, 8 * SURVEY_STEPS, cancel)?;
        Ok(if spread.steps == 0 { centre.hazards } else { spread.hazards })
    }

    /// Runs up to this many batches of `N` pixels, and stops at one that takes more steps than `fuel`.
    fn survey_by<const N: usize>(
        &self,
        frame: &Frame,
        batches: usize,
        fuel: u64,
        cancel: &Cancel,
    ) -> Result<Surveyed, Error> {
        let stop = cancel.flag();
        let world = self.world(frame, &stop);
        let mut machine = Machine::<N>::new(&self.code, &world);
        let mut tracker = Tracker::new(&self.code, &world, self.options.nan_channels);
        let mut quads = scattered(frame).map(|pixel| quad_around(frame, pixel).0);
        let mut surveyed = Surveyed::default();
        machine.fuel = fuel;
        for _ in 0..batches {
            let places: Vec<[u32; 2]> = quads.by_ref().take(N / 4).flatten().collect();
            let ending =
                match run(&mut machine, frame, std::array::from_fn(|lane| places[lane]), &mut tracker) {
                    Ok(ending) => ending,
                    Err(Stopped::Cancelled) => return Err(Error::Cancelled),
                    Err(Stopped::Enough) => break,
                };
            for (lane, &[x, y]) in places.iter().enumerate() {
                // A quad at an odd edge has helpers outside the picture.
                if x < frame.width && y < frame.height {
                    surveyed.hazards.extend(tracker.newly_reaching(&ending, lane, [x, frame.height - 1 - y]));
                    if ending.unfinished >> lane & 1 == 1 {
                        surveyed.unfinished.get_or_insert([x, y]);
                    }
                }
            }
            surveyed.steps += ending.clock;
            if surveyed.steps > SURVEY_STEPS {
                break;
            }
        }
        Ok(surveyed)
    }

    /// Counts the work of at most about `most_pixels`, on the present rayon pool.
    pub fn profile(&self, frame: &Frame, most_pixels: u32, cancel: &Cancel) -> Result<Profile, Error> {
        const TILE: u32 = WIDE.isqrt() as u32;
        // An odd stride sees both colours of a chequerboard.
        let pixels = f64::from(frame.width) * f64::from(frame.height);
        let stride = (pixels / f64::from(most_pixels)).sqrt().ceil() as u32 | 1;
        let [columns, rows] = [frame.width, frame.height].map(|side| side.div_ceil(stride));
        let place = |cell: u32, side: u32| {
            // Derivatives need true neighbours, which then stand for the cells around their quad.
            if self.code.derives {
                ((cell | 1) * stride).min(side - 1) & !1 | cell & 1
            } else {
                (cell * stride + stride / 2).min(side - 1)
            }
        };
        let stop = cancel.flag();
        let world = self.world(frame, &stop);
        let mut cells = vec![0; columns as usize * rows as usize];
        let count_band = |(band, out): (usize, &mut [u64])| {
            let mut machine = Machine::<WIDE>::new(&self.code, &world);
            let mut counter = Counter::new(&self.code);
            for left in (0..columns).step_by(TILE as usize) {
                let in_tile: [[u32; 2]; WIDE] = std::array::from_fn(|lane| {
                    let [quad, corner] = [lane as u32 / 4, lane as u32 % 4];
                    [left + quad % (TILE / 2) * 2 + corner % 2, quad / (TILE / 2) * 2 + corner / 2]
                });
                let index = |[x, y]: [u32; 2]| {
                    Some((y * columns + x) as usize).filter(|&at| x < columns && at < out.len())
                };
                let indices = in_tile.map(index);
                let places = in_tile
                    .map(|[x, y]| [place(x, frame.width), place(band as u32 * TILE + y, frame.height)]);
                counter.start(machine::mask_of(&indices, Option::is_some));
                let ending = run(&mut machine, frame, places, &mut counter).map_err(|_| Error::Cancelled)?;
                let unfinished = ending.unfinished & counter.counted;
                if let Some(lane) = machine::lanes_of(unfinished).next() {
                    return Err(self.out_of_steps(frame, places[lane], cancel));
                }
                for (index, work) in indices.into_iter().zip(counter.by_lane()) {
                    if let Some(index) = index {
                        out[index] = work;
                    }
                }
            }
            Ok(counter.costs)
        };
        let bands = cells.par_chunks_mut((TILE * columns) as usize).enumerate();
        let costs = bands.map(count_band).try_reduce(Costs::default, |a, b| Ok(a.plus(b)))?;
        Ok(Profile { costs, stride, columns, cells })
    }

    fn out_of_steps(&self, frame: &Frame, [x, y]: [u32; 2], cancel: &Cancel) -> Error {
        let x = x.min(frame.width - 1);
        let y = (frame.height - 1).saturating_sub(y);
        let sample = crate::Sample { x, y, offset: [0.5; 2] };
        let location = crate::blame::find_loop(&self.channels, self.options, frame, sample, cancel);
        Error::Steps { x, y, limit: self.options.max_steps, location }
    }
}

fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(Valid::STACK_BYTES / 2, Valid::STACK_BYTES, work)
}

/// Runs the pixels at these columns, and rows from the bottom.
fn run<'p, const N: usize>(
    machine: &mut Machine<'_, 'p, N>,
    frame: &Frame,
    places: [[u32; 2]; N],
    observer: &mut impl Observer<'p, N>,
) -> Result<Ending<N>, Stopped> {
    let centres = [0, 1].map(|axis| {
        let side = [frame.width, frame.height][axis] as usize;
        places.map(|place| coordinate(place[axis] as isize, 0.5, side, frame.apparent[axis]).to_bits())
    });
    with_stack(|| machine.run(centres, observer))
}

/// The columns and the rows from the bottom of a pixel's quad, and which of the four the pixel is.
fn quad_around(frame: &Frame, [x, row]: Pixel) -> ([[u32; 2]; 4], usize) {
    let y = frame.height - 1 - row;
    let quad = [0, 1, 2, 3].map(|corner| [x & !1 | (corner % 2), y & !1 | (corner / 2)]);
    (quad, (x % 2 + y % 2 * 2) as usize)
}

/// The centre and the corners, where shaders often go wrong, and then pixels that fill the picture ever more densely.
fn scattered(frame: &Frame) -> impl Iterator<Item = Pixel> + use<> {
    /// Roberts's R2 sequence moves by the reciprocals of the plastic number and of its square, here times 2^32.
    const STEPS: [u32; 2] = [3_242_174_889, 2_447_445_414];
    let size = [frame.width, frame.height];
    let [right, bottom] = size.map(|side| side - 1);
    let landmarks = [[size[0] / 2, bottom / 2], [0, 0], [right, 0], [0, bottom], [right, bottom]];
    let point = move |number: u32| {
        [0, 1]
            .map(|axis| ((u64::from(number.wrapping_mul(STEPS[axis])) * u64::from(size[axis])) >> 32) as u32)
    };
    landmarks.into_iter().chain((1..).map(point))
}
