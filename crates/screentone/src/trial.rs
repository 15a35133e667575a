//! Trying a shader on the CPU before a browser gives it to a GPU, where nothing can stop a loop.

use std::time::{Duration, Instant};

use crate::{Cancel, Error, ErrorKind, Inputs, Language, Renderer, Shader};

/// A trial may use one part in this many of a budget. The rest is for the pictures that were not tried.
const ROOM: u32 = 8;
const TIMEOUT: Duration = Duration::from_secs(3);

/// Finds how many loop iterations a pixel of a shader should be allowed in a browser.
///
/// A shader gets the least budget that leaves it room, so that a loop which some value makes endless is still brief.
/// The studio and published pages both ask here, so they accept the same shaders.
pub struct LoopTrial {
    shader: Shader,
    cancel: Cancel,
    /// One for each of the budgets, compiled when it is first needed.
    renderers: [Option<Renderer>; Self::BUDGETS.len()],
}

/// What one picture of a [`LoopTrial`] needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrialResult {
    /// One of [`LoopTrial::BUDGETS`].
    pub budget: u32,
    /// How long one thread took for a pixel.
    pub ms_per_pixel: f64,
}

impl LoopTrial {
    /// The loop iterations a pixel that a browser may be allowed, from the least.
    pub const BUDGETS: [u32; 3] = [4096, 65_536, 262_144];
    /// The size that is drawn.
    pub const SIZE: (u32, u32) = (64, 36);
    /// With buffers a picture may take every frame before it, so callers try this early one, whatever their time.
    pub const BUFFERED_FRAME: f64 = 2.0;

    /// Makes a trial. Nothing is compiled yet.
    pub fn new(shader: &Shader, cancel: &Cancel) -> Self {
        Self { shader: shader.clone(), cancel: cancel.clone(), renderers: Default::default() }
    }

    /// The least budget that this shader is given, whatever a trial finds.
    pub fn least_budget(&self) -> u32 {
        // The first frames tell little of the later, and one pixel that runs out can spoil a buffer for good.
        if self.shader.has_buffers() { Self::BUDGETS[1] } else { Self::BUDGETS[0] }
    }

    /// Draws a small picture with these values and at this time. It fails with [`ErrorKind::LoopSteps`] if no budget
    /// holds it, and with [`ErrorKind::Timeout`] if it is so slow that 3 s do not draw that many pixels.
    pub fn run(&mut self, inputs: &Inputs) -> Result<TrialResult, Error> {
        let least = self.least_budget();
        // A material has no loops.
        if self.shader.language() == Language::Material {
            return Ok(TrialResult { budget: least, ms_per_pixel: 0.0 });
        }
        let mut small = inputs.clone();
        small.set_size(Self::SIZE.0, Self::SIZE.1)?;
        let last = Self::BUDGETS.len() - 1;
        for tier in (0..last).filter(|&tier| Self::BUDGETS[tier] >= least) {
            match self.attempt(tier, Self::BUDGETS[tier] / ROOM, &small) {
                Err(error) if error.kind() == ErrorKind::LoopSteps => {}
                settled => return settled,
            }
        }
        // There is no larger budget to fall back on, so all of this one may be used.
        self.attempt(last, Self::BUDGETS[last], &small)
    }

    fn attempt(&mut self, tier: usize, max_steps: u32, inputs: &Inputs) -> Result<TrialResult, Error> {
        let renderer = match &mut self.renderers[tier] {
            Some(renderer) => renderer,
            empty => {
                let builder =
                    Renderer::builder(&self.shader).threads(1).timeout(TIMEOUT).cancel(&self.cancel);
                empty.insert(builder.max_steps(max_steps).build()?)
            }
        };
        let start = Instant::now();
        let drawn = renderer.render(inputs);
        let own_pixels = f64::from(Self::SIZE.0 * Self::SIZE.1);
        // A buffer of a fixed size, such as a cube's, may be thousands of times the picture. Part of it is trial enough.
        let fixed_pixels = inputs.moment().fixed_texels().unwrap_or(0.0);
        match drawn {
            Err(error) if error.kind() != ErrorKind::Timeout || fixed_pixels <= own_pixels => {
                return Err(error);
            }
            _ => {}
        }
        let pixels = own_pixels + fixed_pixels;
        Ok(TrialResult {
            budget: Self::BUDGETS[tier],
            ms_per_pixel: start.elapsed().as_secs_f64() * 1e3 / pixels,
        })
    }
}
