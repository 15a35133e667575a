//! Compiling a pass to the kernels that draw it.

use std::sync::{Arc, OnceLock};

use screentone_ir::Valid;

use crate::channels::Channels;
use crate::interpreter::Interpreter;
use crate::kernel::Kernel;
use crate::lower::{Purpose, Recipe, lower};
use crate::machine::Machine;
use crate::schedule::schedule;
use crate::tape::Plan;
use crate::tuning::Tuner;
use crate::{Backend, Error, Format, Frame, Options};

fn lowered(recipe: Recipe) -> Result<Kernel, Error> {
    let is_buffer = matches!(recipe.options.format, Format::Buffer | Format::ByteBuffer);
    assert!(!(is_buffer && recipe.options.all_outputs), "a buffer holds one output");
    with_stack(|| lower(recipe)).ok_or(Error::TooLarge)
}

/// Runs a stage of compiling, which recurses as deeply as the program nests.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(Valid::STACK_BYTES, work)
}

/// Lowers and schedules a program, but writes no code for it.
pub fn plan(recipe: Recipe) -> Result<Plan, Error> {
    let kernel = lowered(recipe)?;
    Ok(with_stack(|| schedule(&kernel)))
}

/// One kernel, ready to run.
pub struct Compiled {
    pub plan: Arc<Plan>,
    pub machine: Box<dyn Machine>,
    /// The steps that a tile may take in its loops. It is `None` if the unrolled ones may be too many already.
    pub fuel: Option<u64>,
}

impl Compiled {
    pub fn new(recipe: Recipe) -> Result<Self, Error> {
        Self::from_kernel(&lowered(recipe)?, recipe.options, recipe.purpose)
    }

    pub fn from_kernel(kernel: &Kernel, options: Options, purpose: Purpose) -> Result<Self, Error> {
        let plan = Arc::new(with_stack(|| schedule(kernel)));
        let fuel = match purpose {
            Purpose::Draw => options.max_steps.checked_sub(plan.steps).map(u64::from),
            Purpose::Count | Purpose::Blame => Some(u64::MAX),
        };
        let machine = with_stack(|| machine(plan.clone(), options))?;
        Ok(Self { plan, machine, fuel })
    }
}

fn machine(plan: Arc<Plan>, options: Options) -> Result<Box<dyn Machine>, Error> {
    match options.backend {
        Backend::Portable => Ok(Box::new(Interpreter::new(plan))),
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        backend => Ok(Box::new(crate::jit::Jit::new(plan, backend, options.interleave)?)),
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        backend => Err(Error::Unavailable(backend)),
    }
}

/// The kernels of a pass. All of them give the same bytes.
pub struct Kernels {
    /// This one can draw any frame.
    usual: Arc<Compiled>,
    /// It is there if a kernel that is tuned to a frame could be faster.
    tuner: Option<Tuner>,
    /// Counting each pixel's steps would slow every loop. So the usual kernel counts only the iterations of a whole
    /// tile, which no pixel in it can exceed, and this one is compiled if a tile ever runs past the budget.
    counting: OnceLock<Result<Compiled, Error>>,
}

impl Kernels {
    pub fn new(channels: &Channels, options: Options) -> Result<Self, Error> {
        let kernel = lowered(channels.recipe(options, Purpose::Draw))?;
        let usual = Arc::new(Compiled::from_kernel(&kernel, options, Purpose::Draw)?);
        let tuner = Tuner::new(kernel, &usual.plan, options)?;
        Ok(Self { usual, tuner, counting: OnceLock::new() })
    }

    /// The kernel that a frame is started with. `words` are the [frame's inputs](Channels::frame_words).
    pub fn for_frame(
        &self,
        channels: &Channels,
        options: Options,
        frame: &Frame,
        words: &[u32],
    ) -> Arc<Compiled> {
        let tuned = self.tuner.as_ref().and_then(|tuner| tuner.kernel(channels, options, frame, words));
        tuned.unwrap_or_else(|| self.usual.clone())
    }

    /// The kernel that counts each pixel's steps.
    pub fn counting(&self, channels: &Channels, options: Options) -> Result<&Compiled, Error> {
        let compile = || Compiled::new(channels.recipe(options, Purpose::Count));
        self.counting.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// How many have been compiled.
    pub fn count(&self) -> u64 {
        1 + self.tuner.as_ref().map_or(0, Tuner::count) + u64::from(self.counting.get().is_some())
    }
}
