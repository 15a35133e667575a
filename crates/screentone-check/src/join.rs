//! The two checks: whether a picture tiles across its edges, and whether it loops across the end of its period.

use std::time::{Duration, Instant};

use screentone_cpu::{Cancel, Error};
use screentone_ir::{Pass, Program, Type};

use crate::probe::{Grid, Probe, Slice, unwrapped};
use crate::proof::ends_agree;
use crate::rule::{self, Detail, Jump, Side};

/// The fewest points along an edge.
const EDGE_POINTS: u32 = 1024;
const ROUGH_EDGE_POINTS: u32 = 512;
/// The most points along a side of a frame.
const FRAME_POINTS: u32 = 1024;
const ROUGH_FRAME_POINTS: u32 = 96;

/// A dimension along which a shader's end must meet its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Span {
    Width,
    Height,
    Period,
}

/// The worst point of a span that does not join.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam {
    /// The span that has the seam.
    pub span: Span,
    /// The jump in one channel, in levels of 255.
    pub levels: u8,
    /// The point's position, with each coordinate from 0 to 1, measured from the bottom left.
    pub uv: [f64; 2],
}

impl Seam {
    fn on_edge(span: Span, jump: &Jump) -> Self {
        let uv = if span == Span::Width { [1.0, jump.place[0]] } else { [jump.place[0], 1.0] };
        Self { span, levels: jump.levels, uv }
    }
}

/// What a check found.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The seams that were found. There are none if the shader joins.
    pub seams: Vec<Seam>,
    /// Whether the ends were shown to be one expression.
    pub is_proved: bool,
}

/// The limits that stop a check early, with [`Error::Cancelled`].
#[derive(Clone, Copy, Debug)]
pub struct Limits<'a> {
    /// The caller's means of cancelling the check.
    pub cancel: &'a Cancel,
    /// The time allowed for each frame of a loop, or for all the slices across one span of a picture.
    pub timeout: Duration,
}

impl Limits<'_> {
    fn run<T>(self, work: impl FnOnce(&Cancel) -> T) -> T {
        match Instant::now().checked_add(self.timeout) {
            Some(deadline) => self.cancel.until(deadline, work),
            None => work(self.cancel),
        }
    }
}

/// A pass, compiled to have its edges checked with any values.
pub struct Tiling {
    program: Program,
    /// The probe for the width, and then the one for the height.
    probes: [Probe; 2],
}

impl Tiling {
    /// Compiles the probes for a pass.
    pub fn new(pass: &Pass) -> Result<Self, Error> {
        let probes = [Probe::new(pass, true)?, Probe::new(pass, false)?];
        Ok(Self { program: unwrapped(&pass.program), probes })
    }

    /// Checks both pairs of edges. `words` are the uniforms.
    pub fn check(&self, size: [u32; 2], words: &[u32], limits: Limits) -> Result<Verdict, Error> {
        let seams = [self.seam(0, size, words, limits)?, self.seam(1, size, words, limits)?];
        let agree = |span| ends_agree(&self.program, span, size, [words; 2]);
        let is_proved = seams == [None; 2] && agree(Span::Width) && agree(Span::Height);
        Ok(Verdict { seams: seams.into_iter().flatten().collect(), is_proved })
    }

    /// Returns whether [`Self::check`] would find no seam. It stops at the first, and attempts no proof.
    pub fn joins(&self, size: [u32; 2], words: &[u32], limits: Limits) -> Result<bool, Error> {
        Ok(self.seam(0, size, words, limits)?.is_none() && self.seam(1, size, words, limits)?.is_none())
    }

    fn seam(
        &self,
        axis: usize,
        size: [u32; 2],
        words: &[u32],
        limits: Limits,
    ) -> Result<Option<Seam>, Error> {
        let span = f64::from(size[axis]);
        let length = f64::from(size[1 - axis]);
        let draw = |side: Side, distance: f64, detail: Detail, cancel: &Cancel| {
            let points =
                if detail == Detail::Fine { size[1 - axis].max(EDGE_POINTS) } else { ROUGH_EDGE_POINTS };
            let along = length / f64::from(points);
            // Derivatives need a second line, which must lie on the same side as the first.
            let across = along.min(span / f64::from(EDGE_POINTS));
            let is_before = matches!(side, Side::Before(_));
            let mut grid = Grid { points: [points; 2], origin: [along / 2.0; 2], pitch: [along; 2] };
            let mut origin = side.at(distance) * span;
            if is_before {
                origin -= across;
            }
            grid.points[axis] = 2;
            grid.origin[axis] = origin;
            grid.pitch[axis] = across;
            let mut slice = self.probes[axis].draw(size, words, grid, cancel)?;
            let lower = slice.colours.split_off(slice.columns);
            if !is_before {
                slice.colours = lower;
            }
            Ok(slice)
        };
        let jump = limits
            .run(|cancel| rule::seam(&|side, distance, detail| draw(side, distance, detail, cancel)))?;
        Ok(jump.map(|jump| Seam::on_edge([Span::Width, Span::Height][axis], &jump)))
    }
}

/// Checks the edges of a picture by its pixels, which are in rows from the top.
pub fn tiling_of_pixels(width: usize, colours: &[[u8; 4]]) -> Result<Verdict, Error> {
    let size = [width, colours.len() / width];
    let mut seams = Vec::new();
    for (axis, span) in [Span::Width, Span::Height].into_iter().enumerate() {
        let line = |at: usize| {
            let colours: Vec<[u8; 4]> = match axis {
                0 => colours.iter().skip(at).step_by(width).rev().copied().collect(),
                _ => colours[at * width..][..width].into(),
            };
            Slice { columns: colours.len(), colours }
        };
        let last = size[axis] - 1;
        let jump = rule::sampled_seam(&[last.saturating_sub(1), last, 0, last.min(1)].map(line))?;
        if let Some(jump) = jump {
            seams.push(Seam::on_edge(span, &jump));
        }
    }
    Ok(Verdict { seams, is_proved: false })
}

/// Checks a loop by its last two frames and its first two, in that order.
pub fn looping_of_frames(width: usize, frames: [Vec<[u8; 4]>; 4]) -> Result<Verdict, Error> {
    let jump = rule::sampled_seam(&frames.map(|colours| Slice { columns: width, colours }))?;
    let seam = jump.map(|jump| Seam { span: Span::Period, levels: jump.levels, uv: jump.place });
    Ok(Verdict { seams: seam.into_iter().collect(), is_proved: false })
}

/// Checks the end of a period against its start. `words_at` gives the uniforms at a fraction of the period, which is
/// at least 0 and less than 1.
pub fn looping(
    pass: &Pass,
    size: [u32; 2],
    words_at: impl Fn(f64) -> Vec<u32>,
    limits: Limits,
) -> Result<Verdict, Error> {
    let probe = Probe::new(pass, false)?;
    let ends = [words_at(0.0), words_at(1.0 - 1e-12)];
    // The host wraps its clock, so it cannot give uniforms past the end. There each float is extrapolated: it moves on
    // from its last value as it moved at the start.
    let carried_on = |share: f64| {
        let types = pass.program.uniforms.iter().flat_map(|uniform| (0..uniform.len).map(|_| uniform.ty));
        let carry = |(at, (word, ty)): (usize, (u32, Type))| {
            let [word, start, end] = [word, ends[0][at], ends[1][at]].map(f32::from_bits);
            if ty == Type::F32 { (end + (word - start)).to_bits() } else { ends[1][at] }
        };
        words_at(share - 1.0).into_iter().zip(types).enumerate().map(carry).collect()
    };
    let jump = rule::seam(&|side, distance, detail| {
        let most = if detail == Detail::Fine { FRAME_POINTS } else { ROUGH_FRAME_POINTS };
        let points = size.map(|side| side.clamp(2, most));
        let pitch = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(points[axis]));
        let grid = Grid { points, origin: pitch.map(|pitch| pitch / 2.0), pitch };
        let share = side.at(distance);
        let words = if share < 1.0 { words_at(share) } else { carried_on(share) };
        limits.run(|cancel| probe.draw(size, &words, grid, cancel))
    })?;
    let is_proved = jump.is_none() && ends_agree(&pass.program, Span::Period, size, [&ends[0], &ends[1]]);
    let seam = jump.map(|jump| Seam { span: Span::Period, levels: jump.levels, uv: jump.place });
    Ok(Verdict { seams: seam.into_iter().collect(), is_proved })
}
