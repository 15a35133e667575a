//! Compiling a pass to the kernels that draw it.

use std::sync::{Arc, OnceLock};

use screentone_ir::Valid;

use crate::channels::Channels;
use crate::interpreter::Interpreter;
use crate::lower::{Image, Purpose, lower};
use crate::machine::Machine;
use crate::schedule::schedule;
use crate::tape::Plan;
use crate::{Backend, Error, Format, Options};

/// Lowers and schedules a program. This is all of compiling that does not depend on the back end.
pub fn plan(
    program: &Valid,
    images: &[Option<Image>],
    options: Options,
    purpose: Purpose,
) -> Result<Plan, Error> {
    let is_buffer = matches!(options.format, Format::Buffer | Format::ByteBuffer);
    assert!(!(is_buffer && options.all_outputs), "a buffer holds one output");
    stacker::grow(Valid::STACK_BYTES, || {
        let kernel = lower(program, images, options, purpose).ok_or(Error::TooLarge)?;
        Ok(schedule(&kernel))
    })
}

/// One kernel, ready to run.
pub struct Compiled {
    pub plan: Arc<Plan>,
    pub machine: Box<dyn Machine>,
    /// The steps that a tile may take in its loops. It is `None` if the unrolled ones may be too many already.
    pub fuel: Option<u64>,
}

impl Compiled {
    pub fn new(
        program: &Valid,
        images: &[Option<Image>],
        options: Options,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        let plan = Arc::new(plan(program, images, options, purpose)?);
        let fuel = match purpose {
            Purpose::Draw => options.max_steps.checked_sub(plan.steps).map(u64::from),
            Purpose::Count | Purpose::Blame => Some(u64::MAX),
        };
        let machine = stacker::grow(Valid::STACK_BYTES, || machine(plan.clone(), options))?;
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
    /// This one can draw with any textures of the right types.
    general: Compiled,
    /// If the first textures are grey or opaque, this one takes fewer gathers from any that are like them. A blur of a
    /// grey image is three times as fast. The general kernel is compiled all the same, so that binding never has to.
    special: Option<Special>,
    /// Counting each pixel's steps would slow every loop. So the other kernels count only the iterations of a whole
    /// tile, which no pixel in it can exceed, and this one is compiled if a tile ever runs past the budget.
    counting: OnceLock<Result<Compiled, Error>>,
}

struct Special {
    /// What it takes for granted.
    images: Vec<Option<Image>>,
    compiled: Compiled,
    /// Whether that holds for the textures that are bound now.
    applies: bool,
}

impl Kernels {
    /// Compiles a pass. Call [`Self::prepare`] before anything is drawn.
    pub fn new(channels: &Channels, options: Options) -> Result<Self, Error> {
        let program = &channels.pass.program;
        let general = Compiled::new(program, &channels.images, options, Purpose::Draw)?;
        let mut special = None;
        if let Some(images) = channels.specialised(&general.plan) {
            let compiled = Compiled::new(program, &images, options, Purpose::Draw)?;
            special = Some(Special { images, compiled, applies: true });
        }
        Ok(Self { general, special, counting: OnceLock::new() })
    }

    /// Chooses the kernel for these channels, and has them lay out what it reads.
    pub fn prepare(&mut self, channels: &Channels) {
        if let Some(special) = &mut self.special {
            special.applies = channels.specialised(&self.general.plan).as_ref() == Some(&special.images);
        }
        channels.lay_out(&self.usual().plan);
    }

    /// The kernel that a frame is started with.
    pub fn usual(&self) -> &Compiled {
        match &self.special {
            Some(special) if special.applies => &special.compiled,
            _ => &self.general,
        }
    }

    /// The kernel that counts each pixel's steps.
    pub fn counting(&self, channels: &Channels, options: Options) -> Result<&Compiled, Error> {
        let compile = || Compiled::new(&channels.pass.program, &channels.images, options, Purpose::Count);
        self.counting.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// How many have been compiled.
    pub fn count(&self) -> u64 {
        1 + u64::from(self.special.is_some()) + u64::from(self.counting.get().is_some())
    }
}
