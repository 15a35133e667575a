//! Covering a strip of the picture with tiles.

use std::ops::Range;

use crate::compile::Compiled;
use crate::lower::DISCARDED;
use crate::machine::{Canvas, Halt, Tile, Worker};
use crate::{Format, Frame, Nans, Options, Resolve, Resolver, Sample};

/// The column stage's results for one run of tiles should stay in the second-level cache. Runs short enough for the
/// first level made a colour grade a tenth slower, since a CPU fetches ahead only along a long row.
const COLUMN_BYTES: usize = 128 << 10;
/// Fewer tiles than this would not repay the row stage.
const MIN_RUN: usize = 16;
/// The column stage's results for a whole row are kept from strip to strip if they take no more than this.
const KEPT_COLUMN_BYTES: usize = 4 << 20;
/// The same for all the threads together, so that a wide plate takes no more memory on many cores than on a few.
const ALL_KEPT_COLUMN_BYTES: usize = 32 << 20;

/// Rows of a picture, counted from the top, and the bytes that they go to.
pub struct Strip<'a> {
    pub rows: Range<usize>,
    pub bytes: &'a mut [u8],
}

/// Why a strip is unfinished.
pub enum Unfinished {
    Halted(Halt),
    /// This sample took more steps than it may.
    OutOfSteps(Sample),
}

impl From<Halt> for Unfinished {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub struct Tiler<'a> {
    worker: Box<dyn Worker + 'a>,
    tile: Tile,
    /// How many tiles side by side share one run of the column stage.
    run: usize,
    /// Whether the worker holds the columns of every run at once.
    keeps_columns: bool,
    width: usize,
    height: usize,
    /// The size that the shader sees.
    apparent: [u32; 2],
    format: Format,
    /// The words in a pixel of the picture. The kernel yields a plane for each.
    words: usize,
    /// Whether a plane after the colour says which pixels are NaN.
    finds_nans: bool,
    /// A mark for each pixel of the strip, over all its samples; empty until one is NaN.
    nans: Vec<bool>,
    /// Whether a last plane says which pixels ran out of steps.
    counts_steps: bool,
    /// Tiles that cannot go straight to the picture are drawn here first.
    staging: Vec<u8>,
    /// One sample of a strip that is resolved.
    floats: Vec<u8>,
    /// The coordinate of each column, up to a whole tile, and the offset that they are for.
    xs: Vec<f32>,
    xs_offset: Option<f64>,
}

impl<'a> Tiler<'a> {
    pub fn new(
        compiled: &Compiled,
        worker: Box<dyn Worker + 'a>,
        frame: &Frame,
        options: &Options,
        pixel_bytes: usize,
        counts_steps: bool,
    ) -> Self {
        let machine = &compiled.machine;
        let words = pixel_bytes / 4;
        let tiles = (frame.width as usize).div_ceil(machine.tile().width);
        let room = KEPT_COLUMN_BYTES.min(ALL_KEPT_COLUMN_BYTES / rayon::current_num_threads());
        Self {
            worker,
            tile: machine.tile(),
            run: (COLUMN_BYTES / machine.column_bytes()).max(MIN_RUN),
            keeps_columns: tiles * machine.column_bytes() <= room,
            width: frame.width as usize,
            height: frame.height as usize,
            apparent: frame.apparent,
            format: options.format,
            words,
            finds_nans: compiled.plan.planes as usize > words + usize::from(counts_steps),
            nans: Vec::new(),
            counts_steps,
            staging: Vec::new(),
            floats: Vec::new(),
            xs: Vec::new(),
            xs_offset: None,
        }
    }

    /// Adds a finished strip's NaN pixels to `total`.
    pub fn move_nans(&mut self, strip: &Strip, total: &mut Nans) {
        total.add(&self.nans, strip.rows.start, self.width);
        self.nans.clear();
    }

    fn planes(&self) -> usize {
        self.words + usize::from(self.finds_nans) + usize::from(self.counts_steps)
    }

    /// Draws a strip once for each sample, as floats, and has `resolver` average them.
    pub fn draw_resolved(
        &mut self,
        strip: &mut Strip,
        resolve: Resolve,
        resolver: &mut Resolver,
    ) -> Result<(), Unfinished> {
        let mut floats = std::mem::take(&mut self.floats);
        floats.resize(strip.rows.len() * self.width * self.format.bytes(), 0);
        resolver.clear();
        for offset in resolve.offsets() {
            self.draw(&mut Strip { rows: strip.rows.clone(), bytes: &mut floats }, offset)?;
            resolver.gather(&floats);
        }
        resolver.store(strip.rows.clone(), strip.bytes);
        self.floats = floats;
        Ok(())
    }

    /// Draws one sample of a strip. `offset` is where each pixel is sampled, from 0 to 1 across and up.
    pub fn draw(&mut self, strip: &mut Strip, offset: [f64; 2]) -> Result<(), Unfinished> {
        let Self { tile, width, height, apparent, .. } = *self;
        if self.xs_offset.take() != Some(offset[0]) {
            let x_of = |column| coordinate(column as isize, offset[0], width, apparent[0]);
            self.xs = (0..width.next_multiple_of(tile.width)).map(x_of).collect();
            if self.keeps_columns {
                self.worker.set_columns(&self.xs)?;
            }
        }
        self.xs_offset = Some(offset[0]);
        let y_of = |row| coordinate(height as isize - 1 - row, offset[1], height, apparent[1]);
        // Quads start at even rows from the bottom, so a tile may begin one row above the strip.
        let top = strip.rows.start as isize - ((height - strip.rows.start) % 2) as isize;
        let mut ys = Vec::new();
        for left in (0..width).step_by(self.run * tile.width) {
            let pixels = (width - left).min(self.run * tile.width);
            let tiles = pixels.div_ceil(tile.width);
            // This is the worker's number for the run's first tile.
            let origin = if self.keeps_columns { left / tile.width } else { 0 };
            if !self.keeps_columns {
                self.worker.set_columns(&self.xs[left..][..tiles * tile.width])?;
            }

            for top in (top..strip.rows.end as isize).step_by(tile.height) {
                let rows = top..top + tile.height as isize;
                ys.clear();
                ys.extend(rows.clone().map(y_of));
                self.worker.set_rows(&ys)?;

                let inside = rows.start >= strip.rows.start as isize && rows.end <= strip.rows.end as isize;
                let direct = if inside && self.planes() == 1 { pixels / tile.width } else { 0 };
                if direct > 0 {
                    let start = ((top as usize - strip.rows.start) * width + left) * 4;
                    let canvas = Canvas { bytes: &mut strip.bytes[start..], stride: width * 4 };
                    self.worker.draw(origin..origin + direct, canvas)?;
                }
                // A pixel out of steps must end the render before other tiles spend theirs.
                let batch = if self.counts_steps { 1 } else { tiles };
                for first in (direct..tiles).step_by(batch) {
                    self.draw_staged(
                        origin + first..origin + tiles.min(first + batch),
                        left + first * tile.width,
                        top,
                        offset,
                        strip,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Draws tiles to the staging area, reads their extra planes, and copies to the strip the pixels that lie in it.
    fn draw_staged(
        &mut self,
        tiles: Range<usize>,
        left: usize,
        top: isize,
        offset: [f64; 2],
        strip: &mut Strip,
    ) -> Result<(), Unfinished> {
        let stride = tiles.len() * self.tile.width;
        let planes = self.planes();
        let words = self.words;
        self.staging.resize(planes * self.tile.height * stride * 4, 0);
        self.worker.draw(tiles, Canvas { bytes: &mut self.staging, stride: stride * 4 })?;

        let staged = self.staging.as_chunks::<4>().0;
        let picture = strip.bytes.as_chunks_mut::<4>().0;
        let pixels = stride.min(self.width - left);
        for (index, row) in (top..).take(self.tile.height).enumerate() {
            let Some(row) = usize::try_from(row).ok().filter(|row| strip.rows.contains(row)) else {
                continue;
            };
            let plane = |plane: usize| &staged[(plane * self.tile.height + index) * stride..][..pixels];
            if self.counts_steps
                && let Some(x) = plane(planes - 1).iter().position(|&halted| halted != [0; 4])
            {
                return Err(Unfinished::OutOfSteps(Sample { x: (left + x) as u32, y: row as u32, offset }));
            }
            let start = (row - strip.rows.start) * self.width + left;
            if self.finds_nans && any_word(plane(words), |word| word != 0) {
                self.nans.resize(strip.rows.len() * self.width, false);
                self.nans[start..]
                    .iter_mut()
                    .zip(plane(words))
                    .for_each(|(mark, &word)| *mark |= word != [0; 4]);
            }
            let out = &mut picture[start * words..];
            if words == 1 {
                out[..pixels].copy_from_slice(plane(0));
                continue;
            }
            if words != 4 || self.format.bytes() == 4 {
                // The pixel has several outputs.
                for word in 0..words {
                    out[word..].iter_mut().step_by(words).zip(plane(word)).for_each(|(to, from)| *to = *from);
                }
                continue;
            }
            let keeps = matches!(self.format, Format::Buffer | Format::ByteBuffer);
            let has_discards = keeps && any_word(plane(0), |red| red == DISCARDED);
            interleave([0, 1, 2, 3].map(plane), out.as_chunks_mut().0, has_discards);
        }
        Ok(())
    }
}

type Word = [u8; 4];

/// A fold has no early exit, so unlike `any` it is vectorised.
fn any_word(words: &[Word], test: impl Fn(u32) -> bool) -> bool {
    words.iter().fold(0, |any, &word| any | u32::from(test(u32::from_le_bytes(word)))) != 0
}

/// Makes pixels of a row of four planes. Those that are discarded are left as they are.
fn interleave([reds, greens, blues, alphas]: [&[Word]; 4], out: &mut [[Word; 4]], has_discards: bool) {
    let colours = reds.iter().zip(greens).zip(blues.iter().zip(alphas));
    let colours = colours.map(|((&red, &green), (&blue, &alpha))| [red, green, blue, alpha]);
    let pixels = out.iter_mut().zip(colours);
    // Only the loop without a test is vectorised.
    if has_discards {
        pixels.filter(|(_, [red, ..])| *red != DISCARDED.to_le_bytes()).for_each(|(to, colour)| *to = colour);
    } else {
        pixels.for_each(|(to, colour)| *to = colour);
    }
}

/// The coordinate of a lane. Those beyond the picture's last quad repeat it, so that they do no work that
/// the picture does not.
pub fn coordinate(pixel: isize, offset: f64, side: usize, apparent: u32) -> f32 {
    let pixel = (pixel & !1).clamp(0, (side as isize - 1) & !1) + (pixel & 1);
    // The optimiser relies on this bound, which only a helper of a shrunken picture can pass.
    ((pixel as f64 + offset) * (f64::from(apparent) / side as f64)).min((Frame::MAX_SIDE + 1).into()) as f32
}
