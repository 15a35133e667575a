//! Bringing a shader's buffers to a frame, by drawing those before it.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use screentone_cpu::Cancel;
use screentone_ir::{Pipeline, Texture};

use super::engine::Engine;
use crate::{Animation, Error, ErrorKind, Inputs};

/// The most bytes in all of a shader's buffers.
const MAX_BYTES: u64 = 4 << 30;

/// An engine, and the frame that its buffers hold.
pub struct History {
    pub engine: Box<dyn Engine>,
    reached: Option<(Run, u32)>,
}

/// All that decides what the buffers hold in a frame, other than its number.
#[derive(PartialEq)]
struct Run {
    size: (u32, u32),
    rate: f64,
    /// Of each buffer, in frame 0.
    uniforms: Vec<Vec<u32>>,
    #[cfg(feature = "glsl")]
    presses: Vec<(u8, Range<f64>)>,
}

impl Run {
    fn of(inputs: &Inputs) -> Self {
        let first = inputs.in_frame(0);
        Self {
            size: inputs.size(),
            rate: inputs.frame_rate(),
            uniforms: (0..inputs.shader.0.pipeline.buffers.len())
                .map(|buffer| first.words_of(buffer))
                .collect(),
            #[cfg(feature = "glsl")]
            presses: inputs.choices.presses.clone(),
        }
    }
}

/// Refuses buffers that are too large, or a frame that is too late, before anything is allocated.
pub fn admit(inputs: &Inputs) -> Result<(), Error> {
    let pipeline = &inputs.shader.0.pipeline;
    let (width, height) = inputs.size();
    if pipeline.buffers.is_empty() {
        return Ok(());
    }
    // Each is two images, and mip levels add a third.
    let thirds: u64 =
        (0..pipeline.buffers.len()).map(|buffer| 2 * (3 + u64::from(pipeline.has_mipmaps(buffer)))).sum();
    let bytes = 16 * u64::from(width) * u64::from(height) * thirds / 3;
    let rate = inputs.frame_rate();
    if bytes > MAX_BYTES || width.max(height) > Texture::MAX_SIDE {
        let message = format!(
            "at {width}x{height} the buffers take {} MiB; the limits are {} MiB together, and {} texels a side",
            bytes.div_ceil(1 << 20),
            MAX_BYTES >> 20,
            Texture::MAX_SIDE
        );
        return Err(Error::new(ErrorKind::Budget, message));
    }
    if rate <= 0.0 {
        return Err(Error::of_uniform(format!("buffers need a frame rate above 0, not {rate}")));
    }
    if pipeline.has_feedback() && inputs.frame_number() >= Animation::MAX_FRAMES.into() {
        let limit = Animation::MAX_FRAMES;
        let message =
            format!("each frame needs the one before, and this time lies past the limit of {limit} frames");
        return Err(Error::new(ErrorKind::Budget, message));
    }
    Ok(())
}

impl History {
    pub fn new(engine: Box<dyn Engine>) -> Self {
        Self { engine, reached: None }
    }

    /// The frames that must be drawn to reach that of `inputs`, if they are not all from 0.
    fn resumed(&self, inputs: &Inputs) -> Option<Range<u32>> {
        let wanted = inputs.frame_number() as u32;
        let (run, reached) = self.reached.as_ref()?;
        (*reached <= wanted && *run == Run::of(inputs)).then(|| reached + 1..wanted.saturating_add(1))
    }

    /// The rows of buffers that are drawn for this many pictures, in order, from `first` to `last`.
    pub fn rows(&self, first: &Inputs, last: &Inputs, pictures: u64, may_resume: bool) -> u64 {
        let pipeline = &first.shader.0.pipeline;
        let start = self.resumed(first).filter(|_| may_resume).map_or(0, |frames| frames.start);
        let frames = (last.frame_number() as u64).saturating_add(1).saturating_sub(start.into());
        let frames = if pipeline.has_feedback() { frames } else { frames.min(pictures) };
        frames.saturating_mul(pipeline.buffers.len() as u64 * u64::from(first.size().1))
    }

    pub fn reach(&mut self, inputs: &Inputs, rows_drawn: &AtomicU64, stop: &Cancel) -> Result<(), Error> {
        admit(inputs)?;
        let pipeline = &inputs.shader.0.pipeline;
        let wanted = inputs.frame_number() as u32;
        // Past the last number, frames can no longer be told apart by it.
        let resumed = self.resumed(inputs).filter(|_| wanted < u32::MAX);
        if resumed.as_ref().is_some_and(Range::is_empty) {
            return Ok(());
        }
        let has_size = self.reached.take().is_some_and(|(run, _)| run.size == inputs.size());
        if pipeline.has_feedback() {
            if resumed.is_none() {
                self.engine.reset(inputs.size().into())?;
            }
            for frame in resumed.map_or(0, |frames| frames.start)..=wanted {
                self.step(pipeline, &inputs.in_frame(frame), rows_drawn, stop)?;
            }
        } else {
            if !has_size {
                self.engine.reset(inputs.size().into())?;
            }
            self.step(pipeline, inputs, rows_drawn, stop)?;
        }
        self.reached = Some((Run::of(inputs), wanted));
        Ok(())
    }

    fn step(
        &mut self,
        pipeline: &Pipeline,
        inputs: &Inputs,
        rows_drawn: &AtomicU64,
        stop: &Cancel,
    ) -> Result<(), Error> {
        #[cfg(feature = "glsl")]
        self.engine.press(&inputs.keys())?;
        (0..pipeline.buffers.len()).try_for_each(|buffer| {
            let drawn = self.engine.draw_buffer(buffer, &inputs.words_of(buffer), rows_drawn, stop);
            #[cfg(feature = "glsl")]
            let drawn = drawn.map_err(|error| match inputs.shader.glsl() {
                Some(glsl) if matches!(error.kind(), ErrorKind::Budget | ErrorKind::LoopSteps) => {
                    error.in_file(glsl.parts[buffer].name())
                }
                _ => error,
            });
            drawn
        })
    }
}
