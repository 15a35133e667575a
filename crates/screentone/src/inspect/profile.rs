//! Where the work of a frame goes.

use std::collections::BTreeMap;

use screentone_cpu::trace::{self, Costs};
use screentone_ir::Location;

use super::probe::Place;
use super::replay::Stage;
use crate::{Error, Image};

/// About the most pixels of a pass that are counted.
const MAX_PIXELS: u32 = 120_000;
/// From no work to the most: black, violet, crimson, orange and pale yellow, which grow steadily lighter.
const HEAT: [[f64; 3]; 5] =
    [[0.0, 0.0, 8.0], [84.0, 24.0, 116.0], [190.0, 52.0, 84.0], [248.0, 144.0, 24.0], [255.0, 252.0, 190.0]];

/// Where the work of a frame goes, from [`Inspector::profile`](super::Inspector::profile).
#[derive(Clone, Debug)]
pub struct Profile {
    lines: Vec<LineShare>,
    functions: Vec<FunctionShare>,
    mean: f64,
    grids: Vec<Grid>,
}

/// The work of a line, as shares of the whole frame's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LineShare {
    /// The line.
    pub place: Place,
    /// Its text, with no space around it.
    pub text: String,
    /// That of its own operations. These sum to 1 over all the lines.
    pub share: f64,
    /// The same, with that of the functions which it calls.
    pub total: f64,
}

/// The work of a function, as shares of the whole frame's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionShare {
    /// Its name.
    pub name: String,
    /// Where it is defined.
    pub place: Place,
    /// That of its own lines.
    pub share: f64,
    /// The same, with that of the functions which it calls.
    pub total: f64,
    /// How often a pixel calls it, on average.
    pub calls: f64,
}

/// The work of the pixels of one pass.
#[derive(Clone, Debug)]
struct Grid {
    size: [u32; 2],
    stride: u32,
    columns: u32,
    cells: Vec<u64>,
}

impl Profile {
    /// The lines that did any work, the dearest first.
    pub fn lines(&self) -> &[LineShare] {
        &self.lines
    }

    /// The functions that were called, by their totals, the dearest first.
    pub fn functions(&self) -> &[FunctionShare] {
        &self.functions
    }

    /// The work for one pixel on average, as a number of additions.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The work of the dearest pixel that was counted, which is the top of the scale of the heat map.
    pub fn peak(&self) -> f64 {
        let Some(last) = self.grids.last() else { return 0.0 };
        let [width, height] = last.size;
        let along = |side: u32| (0..side).step_by(last.stride as usize);
        along(height).flat_map(|y| along(width).map(move |x| self.work_at(x, y))).fold(0.0, f64::max)
    }

    /// The work of each pixel, from black for none, through violet, red and orange, to pale yellow for the
    /// [most](Self::peak). The work of a buffer is spread over the picture.
    pub fn heat_map(&self) -> Result<Image, Error> {
        let [width, height] = self.size();
        let peak = self.peak().max(f64::MIN_POSITIVE);
        let pixels = (0..height).rev().flat_map(|y| (0..width).map(move |x| heat(self.work_at(x, y) / peak)));
        let mut rgba = Vec::new();
        rgba.try_reserve_exact(4 * width as usize * height as usize).map_err(|_| {
            Error::new(
                crate::ErrorKind::Budget,
                format!("there is not enough memory for {width}x{height} pixels"),
            )
        })?;
        rgba.extend(pixels.flatten());
        Image::from_rgba(width, height, rgba)
    }

    fn size(&self) -> [u32; 2] {
        self.grids.last().map_or([1; 2], |last| last.size)
    }

    /// `y` counts from the bottom.
    fn work_at(&self, x: u32, y: u32) -> f64 {
        let size = self.size();
        let in_pass = |grid: &Grid| {
            let cell = |at: u32, axis: usize| {
                u64::from(at) * u64::from(grid.size[axis]) / u64::from(size[axis]) / u64::from(grid.stride)
            };
            grid.cells[(cell(y, 1) * u64::from(grid.columns) + cell(x, 0)) as usize] as f64 * area(grid.size)
        };
        self.grids.iter().map(in_pass).sum::<f64>() / area(size) / Costs::ADDITION as f64
    }
}

fn area([width, height]: [u32; 2]) -> f64 {
    f64::from(width) * f64::from(height)
}

fn heat(level: f64) -> [u8; 4] {
    let along = level.min(1.0) * (HEAT.len() - 1) as f64;
    let index = (along as usize).min(HEAT.len() - 2);
    let [from, to] = [HEAT[index], HEAT[index + 1]];
    let [red, green, blue] =
        [0, 1, 2].map(|at| (from[at] + (to[at] - from[at]) * (along - index as f64)).round() as u8);
    [red, green, blue, u8::MAX]
}

/// The sums over the passes so far. Its shares are still amounts of work.
#[derive(Default)]
pub struct Tally {
    lines: BTreeMap<Place, LineShare>,
    functions: BTreeMap<(Place, String), FunctionShare>,
    grids: Vec<Grid>,
}

impl Tally {
    pub fn add(&mut self, stage: &Stage) -> Result<(), Error> {
        let counted = stage.tracer().profile(&stage.frame, MAX_PIXELS, stage.replay.stop);
        let trace::Profile { costs, stride, columns, cells } =
            counted.map_err(|error| stage.explain(&error))?;
        let size = [stage.frame.width, stage.frame.height];
        let pixels_a_cell = area(size) / cells.len() as f64;
        let program = &stage.pass().program;
        let mut texts = BTreeMap::new();
        let mut add_to_line = |location: Location, own: u64, total: u64| {
            let Some(found) = stage.moment.project.whereabouts(stage.index, location) else { return };
            let place = stage.place(Some(location));
            let line = self.lines.entry(place.clone()).or_insert_with(|| {
                let lines = texts.entry(found.file).or_insert_with(|| lines_of(found.text));
                let text = lines.get(place.line - 1).cloned().unwrap_or_default();
                LineShare { place, text, share: 0.0, total: 0.0 }
            });
            line.share += own as f64 * pixels_a_cell;
            line.total += total as f64 * pixels_a_cell;
        };
        for (&own, location) in costs.own.iter().zip(0..).filter(|&(&own, _)| own > 0) {
            add_to_line(Location(location), own, own);
        }
        for (&(location, callee), &work) in &BTreeMap::from_iter(costs.calls) {
            // A function that is on the line of its call has been counted there already.
            if stage.place(program.functions[callee.index()].location) != stage.place(Some(location)) {
                add_to_line(location, 0, work);
            }
        }
        for (function, cost) in
            program.functions.iter().zip(&costs.functions).filter(|(_, cost)| cost.calls > 0)
        {
            if function
                .location
                .is_some_and(|location| stage.moment.project.whereabouts(stage.index, location).is_some())
            {
                let place = stage.place(function.location);
                let name = function.name.clone();
                let none = FunctionShare {
                    name: name.clone(),
                    place: place.clone(),
                    share: 0.0,
                    total: 0.0,
                    calls: 0.0,
                };
                let sums = self.functions.entry((place, name)).or_insert(none);
                sums.share += cost.own as f64 * pixels_a_cell;
                sums.total += cost.total as f64 * pixels_a_cell;
                sums.calls += cost.calls as f64 * pixels_a_cell;
            }
        }
        self.grids.push(Grid { size, stride, columns, cells });
        Ok(())
    }

    pub fn finish(self) -> Profile {
        let whole = self.lines.values().map(|line| line.share).sum::<f64>().max(f64::MIN_POSITIVE);
        let pixels = self.grids.last().map_or(1.0, |last| area(last.size));
        let line = |line: LineShare| LineShare {
            share: line.share / whole,
            total: (line.total / whole).min(1.0),
            ..line
        };
        let function = |function: FunctionShare| FunctionShare {
            share: function.share / whole,
            total: (function.total / whole).min(1.0),
            calls: function.calls / pixels,
            ..function
        };
        let mut lines: Vec<LineShare> = self.lines.into_values().map(line).collect();
        let mut functions: Vec<FunctionShare> = self.functions.into_values().map(function).collect();
        lines.sort_by(|a, b| b.share.total_cmp(&a.share));
        functions.sort_by(|a, b| b.total.total_cmp(&a.total));
        Profile { lines, functions, mean: whole / pixels / Costs::ADDITION as f64, grids: self.grids }
    }
}

/// A line ends at LF, CRLF or CR, as for a diagnostic.
fn lines_of(text: &str) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.split(['\n', '\r']).map(|line| line.trim().to_owned()).collect()
}
