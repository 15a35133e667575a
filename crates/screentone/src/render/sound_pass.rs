//! Running a Sound pass, with a pixel for each sample. It always runs on the CPU.

use std::sync::Arc;

use rayon::prelude::*;
use screentone_cpu as cpu;
use screentone_load::{Project, SAMPLE_RATE, Timeline};

use super::cpu_error;
use super::job::Job;
use crate::{Error, ErrorKind, Inputs};

/// The width and height of one picture of samples. A value that moves is read anew for each.
const TILE: [u32; 2] = [64, 8];
const TILE_SAMPLES: usize = (TILE[0] * TILE[1]) as usize;

pub struct SoundPass<'a> {
    job: &'a Job<'a>,
    project: Arc<Project>,
    timeline: Timeline,
    renderer: cpu::Renderer,
}

impl<'a> SoundPass<'a> {
    /// Compiles the Sound pass of a film whose first frame has these inputs, if it has one.
    pub fn new(job: &'a Job, inputs: &Inputs) -> Result<Option<Self>, Error> {
        let project = match &inputs.shader.project().sound {
            None => return Ok(None),
            Some(Ok(project)) => project.clone(),
            Some(Err(diagnostics)) => return Err(Error::diagnosed(diagnostics.clone())),
        };
        let settings = &job.renderer.settings;
        let options = cpu::Options {
            backend: settings.backend.on_cpu().unwrap_or_else(cpu::Backend::fastest),
            format: cpu::Format::Float,
            max_steps: settings.max_steps,
            ..cpu::Options::default()
        };
        let renderer =
            cpu::Renderer::new(&project.pipeline.image, options).map_err(|error| cpu_error(&error))?;
        let mut timeline = inputs.timeline.clone();
        timeline.size = TILE;
        Ok(Some(Self { job, project, timeline, renderer }))
    }

    /// Fills `out` with the samples from the one of this number on. They are clipped, and NaN is silence.
    pub fn read(&self, first: u64, out: &mut [[f32; 2]]) -> Result<(), Error> {
        let end = first + out.len() as u64;
        if end > i32::MAX as u64 {
            return Err(Error::new(
                ErrorKind::Budget,
                "a Sound pass counts its samples in an `int`, so it ends at 13 hours",
            ));
        }
        // Tiles begin at the same samples whatever is asked for, so that parts of a film agree with the whole.
        let tiles = first as usize / TILE_SAMPLES..(end as usize).div_ceil(TILE_SAMPLES);
        let draw = || tiles.into_par_iter().map(|tile| self.tile(tile)).collect::<Vec<_>>();
        let drawn = crate::process::on_pool(self.job.pool, draw);
        let drawn = drawn.into_iter().collect::<Result<Vec<_>, _>>()?;
        let pixels = drawn.iter().flat_map(|tile| tile.rchunks(TILE[0] as usize).flatten());
        for (sample, pixel) in out.iter_mut().zip(pixels.skip(first as usize % TILE_SAMPLES)) {
            *sample =
                [pixel[0], pixel[1]].map(|level| if level.is_nan() { 0.0 } else { level.clamp(-1.0, 1.0) });
        }
        Ok(())
    }

    /// Draws a tile, top row first.
    fn tile(&self, number: usize) -> Result<Vec<[f32; 4]>, Error> {
        let seconds = (number * TILE_SAMPLES) as f64 / f64::from(SAMPLE_RATE);
        let uniforms = self.timeline.at(&self.project, seconds).words(0);
        let frame = cpu::Frame::new(TILE[0], TILE[1], &uniforms);
        let mut pixels = vec![[0.0; 4]; TILE_SAMPLES];
        let drawn =
            self.renderer.draw(frame, 0..TILE[1], bytemuck::cast_slice_mut(&mut pixels), self.job.stop);
        drawn.map_err(|error| self.project.place_error(0, cpu_error(&error)))?;
        Ok(pixels)
    }
}
