//! Finding the loop that made a pixel run out of steps.
//!
//! This happens after the failure, with a kernel of its own that runs that one pixel again, so drawing pays nothing.

use screentone_ir::{Location, Pass};

use crate::channels::Channels;
use crate::compile::Compiled;
use crate::lower::Purpose;
use crate::machine::{Canvas, Halt};
use crate::tiles::coordinate;
use crate::{Cancel, Frame, Options};

/// One sample of one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The pixel's column.
    pub x: u32,
    /// Its row, from the top.
    pub y: u32,
    /// Where it is sampled, from 0 to 1 across and up.
    pub offset: [f64; 2],
}

/// The loop that is to blame if this sample takes more than [`Options::max_steps`].
///
/// Of the loops that are running when the budget ends, that is the innermost that has taken half of the budget since
/// it was last entered, or the outermost if none has. So an endless loop is blamed, and not a short one inside it or a
/// finite one around it. A loop that has no location is passed over.
///
/// It is `None` if the sample stays within the budget, and also if the search fails or is cancelled, since the caller
/// has a more important error to report.
pub fn blame(
    pass: &Pass,
    options: Options,
    frame: &Frame,
    sample: Sample,
    cancel: &Cancel,
) -> Option<Location> {
    find_loop(&Channels::new(pass, None), options, frame, sample, cancel)
}

/// As [`blame`], for a pass whose textures are uploaded already.
pub fn find_loop(
    channels: &Channels,
    options: Options,
    frame: &Frame,
    sample: Sample,
    cancel: &Cancel,
) -> Option<Location> {
    let options = Options { interleave: Some(1), ..options };
    let compiled = Compiled::new(channels.recipe(options, Purpose::Blame)).ok()?;
    let words = channels.frame_words(frame);
    let stop = cancel.flag();

    // The pixel's derivatives need its quad. Copies of that quad fill the tile, so that no other pixel can delay it.
    let tile = compiled.machine.tile();
    let column = sample.x as usize;
    let row = (frame.height - 1 - sample.y) as usize;
    let along = |axis: usize, pixel: usize| {
        let side = [frame.width, frame.height][axis] as usize;
        coordinate(pixel as isize, sample.offset[axis], side, frame.apparent[axis])
    };
    let xs: Vec<f32> = (0..tile.width).map(|lane| along(0, (column & !1) + lane % 2)).collect();
    let ys: Vec<f32> = (0..tile.height).map(|lane| along(1, (row | 1) - lane % 2)).collect();
    let mut verdicts = vec![[0; 4]; tile.width * tile.height];
    loop {
        let inputs = channels.inputs(&compiled.plan, &words, frame.surfaces);
        let mut worker = compiled.machine.worker(&inputs, compiled.fuel?, &stop);
        worker.set_columns(&xs).ok()?;
        worker.set_rows(&ys).ok()?;
        match worker.draw(0..1, Canvas { bytes: verdicts.as_flattened_mut(), stride: 4 * tile.width }) {
            Ok(()) => break,
            Err(Halt::Lacks(plane)) => channels.lay_out(&compiled.plan, plane),
            Err(Halt::Stopped | Halt::OutOfFuel) => return None,
        }
    }

    // A tile's first row is the upper one of its quads.
    let verdict = u32::from_le_bytes(verdicts[(1 - row % 2) * tile.width + column % 2]);
    verdict.checked_sub(1).map(Location)
}
