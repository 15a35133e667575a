//! Kernels that are tuned to how a frame reads its images.
//!
//! Before a large frame is drawn, a small kernel surveys one row and one column of it. That shows which
//! [claims](crate::lower::Claims) hold in every pixel, and a kernel that takes those for granted draws the frame. It
//! gives the same bytes as the usual one. A film's frames mostly give the same survey, and so share a kernel.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use crate::channels::Channels;
use crate::compile::Compiled;
use crate::kernel::Kernel;
use crate::lower::{Claims, Purpose, Recipe};
use crate::machine::{Canvas, Halt, Worker};
use crate::tape::Plan;
use crate::tiles::coordinate;
use crate::{Error, Frame, Options};

/// The most tuned kernels that a pass keeps. After that a frame makes do with one of them, or with the usual kernel.
const MAX_KERNELS: usize = 4;
/// A kernel with more steps than this for each sample that could gain spends too little of its time on them.
const MAX_STEPS_PER_SAMPLE: usize = 1_500;

pub struct Tuner {
    survey: Compiled,
    testable: Claims,
    kernels: Mutex<Vec<(Claims, Arc<Compiled>)>>,
}

impl Tuner {
    /// Takes the survey from the usual kernel, if tuning could pay.
    pub fn new(kernel: Kernel, plan: &Plan, options: Options) -> Result<Option<Self>, Error> {
        let testable = kernel.survey.claims.clone();
        let most_steps = MAX_STEPS_PER_SAMPLE * kernel.survey.samples as usize;
        if testable.is_empty() || plan.pixel.steps.len() > most_steps {
            return Ok(None);
        }
        let survey = Compiled::from_kernel(&kernel.into_survey(), options, Purpose::Draw)?;
        Ok(Some(Self { survey, testable, kernels: Mutex::default() }))
    }

    /// How many kernels it has compiled.
    pub fn count(&self) -> u64 {
        self.kernels.lock().unwrap_or_else(PoisonError::into_inner).len() as u64
    }

    /// A kernel for this frame, unless the usual one is as good.
    pub fn kernel(
        &self,
        channels: &Channels,
        options: Options,
        frame: &Frame,
        words: &[u32],
    ) -> Option<Arc<Compiled>> {
        if u64::from(frame.width) * u64::from(frame.height) < options.tune_from {
            return None;
        }
        let claims = self.testable.without(self.doubts(channels, frame, words).ok()?);
        if claims.is_empty() {
            return None;
        }
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = kernels.len() == MAX_KERNELS;
        let exact = kernels.iter().find(|(known, _)| *known == claims);
        let found = exact.or_else(|| kernels.iter().find(|(known, _)| is_full && known.is_within(&claims)));
        if found.is_some() || is_full {
            return found.map(|(_, kernel)| kernel.clone());
        }
        // The usual kernel can draw the frame if this one cannot be made.
        let kernel =
            Compiled::new(Recipe { claims: &claims, ..channels.recipe(options, Purpose::Draw) }).ok()?;
        let kernel = Arc::new(kernel);
        kernels.push((claims, kernel.clone()));
        Some(kernel)
    }

    /// Runs the survey along the top of the frame and down its left side, for each of a pixel's samples.
    fn doubts(&self, channels: &Channels, frame: &Frame, words: &[u32]) -> Result<u32, Halt> {
        let inputs = channels.inputs(&self.survey.plan, words, frame.surfaces);
        // A survey has no loops, so it needs no fuel and nothing need stop it.
        let never = AtomicBool::new(false);
        let mut worker = self.survey.machine.worker(&inputs, 0, &never);
        let tile = self.survey.machine.tile();
        let [width, height] = [frame.width, frame.height].map(|side| side as usize);
        let mut doubts = 0;
        let mut found = Vec::new();
        let mut run = |worker: &mut dyn Worker, pixels: usize| {
            found.resize(pixels * tile.height, 0u32);
            let canvas = Canvas { bytes: bytemuck::cast_slice_mut(&mut found), stride: 4 * pixels };
            worker.draw(0..pixels / tile.width, canvas)?;
            doubts = found.iter().fold(doubts, |all, &word| all | u32::from_le(word));
            Ok(())
        };
        let offsets: Vec<[f64; 2]> =
            frame.resolve.map_or(vec![[0.5; 2]], |resolve| resolve.offsets().collect());
        for [across, up] in offsets {
            let x_of = |column| coordinate(column as isize, across, width, frame.apparent[0]);
            let y_of = |row| coordinate(row as isize, up, height, frame.apparent[1]);
            let xs: Vec<f32> = (0..width.next_multiple_of(tile.width)).map(x_of).collect();
            let ys: Vec<f32> = (0..height.next_multiple_of(tile.height)).rev().map(y_of).collect();
            worker.set_columns(&xs)?;
            for (index, ys) in ys.chunks_exact(tile.height).enumerate() {
                worker.set_rows(ys)?;
                run(&mut *worker, if index == 0 { xs.len() } else { tile.width })?;
            }
        }
        Ok(doubts)
    }
}
