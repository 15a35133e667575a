//! Drawing.

mod engine;
#[cfg(feature = "gpu")]
mod gpu;
mod history;
mod inks;
mod job;
mod memory;
mod nans;
mod scene;
#[cfg(feature = "glsl")]
mod sound_pass;
#[cfg(feature = "glsl")]
mod soundtrack;
mod write;

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use screentone_cpu as cpu;

#[cfg(feature = "glsl")]
pub(crate) use crate::media::Player;
use crate::process::{Uninherited, spare_pool, start_pool};
use crate::{Error, ErrorKind, Inputs, Language, Progress, Shader};
use engine::Engine;
pub(crate) use engine::cpu_error;
use history::History;
pub(crate) use history::validate;
use job::Job;
pub use nans::NanPixels;

/// Only GLSL has anything to play.
#[cfg(not(feature = "glsl"))]
#[derive(Default)]
pub(crate) struct Player {}

#[cfg(not(feature = "glsl"))]
impl Player {
    pub fn play(
        &mut self,
        _: &Inputs,
        _: &mut screentone_load::Moment,
        _: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        Ok(())
    }
}

const MAX_THREADS_A_CORE: usize = 4;

/// A way to draw. Every CPU back end gives the same bytes. It displays as `--backend` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The fastest that this CPU can run.
    #[default]
    Auto,
    /// Machine code for x86-64 with AVX-512.
    Avx512,
    /// Machine code for x86-64 with AVX2 and FMA.
    Avx2,
    /// Machine code for 64-bit Arm, on Linux, macOS or Windows.
    Neon,
    /// An interpreter that runs on any CPU.
    Portable,
    /// A GPU, through Vulkan, Metal or Direct3D 12. It needs the feature `gpu`. Its pictures are close to the
    /// CPU's, but not the same bytes.
    Gpu,
}

impl Backend {
    /// Whether this machine can run it.
    pub fn is_available(self) -> bool {
        #[cfg(feature = "gpu")]
        if self == Self::Gpu {
            return screentone_gpu::Device::shared().is_ok();
        }
        self.on_cpu().is_some_and(cpu::Backend::is_available)
    }

    fn on_cpu(self) -> Option<cpu::Backend> {
        match self {
            Self::Auto => Some(cpu::Backend::fastest()),
            Self::Avx512 => Some(cpu::Backend::Avx512),
            Self::Avx2 => Some(cpu::Backend::Avx2),
            Self::Neon => Some(cpu::Backend::Neon),
            Self::Portable => Some(cpu::Backend::Portable),
            Self::Gpu => None,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.on_cpu() {
            _ if *self == Self::Auto => f.write_str("auto"),
            Some(backend) => backend.fmt(f),
            None => f.write_str("gpu"),
        }
    }
}

/// Reads a name as it displays.
impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Auto, Self::Avx512, Self::Avx2, Self::Neon, Self::Portable, Self::Gpu];
        all.into_iter().find(|backend| backend.to_string() == name).ok_or_else(|| {
            let names = all.map(|backend| format!("`{backend}`")).join(", ");
            Error::new(ErrorKind::Input, format!("there is no back end `{name}`; there are {names}"))
        })
    }
}

/// A switch that stops renders, from any thread. Its clones are the same switch, and it stays thrown.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub(crate) cpu::Cancel);

impl Cancel {
    /// A switch that has not been thrown.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes each render that was given this switch end promptly with the code `CANCELLED`.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether it has been thrown.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// The options of a [`Renderer`].
#[derive(Clone, Debug)]
#[must_use]
pub struct RendererBuilder {
    shader: Shader,
    backend: Backend,
    threads: Option<usize>,
    max_steps: u32,
    alpha: bool,
    /// Whether the four numbers of a pixel are amounts of ink.
    draws_inks: bool,
    samples: u32,
    counts_nans: bool,
    progress: Progress,
    timeout: Option<Duration>,
    cancel: Cancel,
}

impl RendererBuilder {
    /// The most threads that can be asked for.
    pub const MAX_THREADS: usize = 1024;
    /// The most samples along a side of a pixel.
    pub const MAX_SAMPLES: u32 = 32;

    /// What draws. One that this machine lacks is an error, never a silent fallback.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Draws on this many threads of its own, rather than on the present rayon pool, which has every core. No more
    /// than four a core are started.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Ends a picture or an animation with the code `TIMEOUT` once it has taken this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Ends a picture with the code `BUDGET` if one pixel runs more loop iterations than this. The default
    /// is 1,000,000.
    pub fn max_steps(self, max_steps: u32) -> Self {
        Self { max_steps, ..self }
    }

    /// Whether to keep the shader's alpha. By default every pixel is opaque.
    pub fn alpha(self, keep: bool) -> Self {
        Self { alpha: keep, ..self }
    }

    /// Averages this many by this many samples inside each pixel, in linear light. The shader's resolution and
    /// derivatives stay in whole pixels.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Whether to count the pixels that are NaN, for [`Renderer::nan_pixels`]. It changes no picture.
    pub fn count_nans(self, count: bool) -> Self {
        Self { counts_nans: count, ..self }
    }

    /// Lets `progress` show how far its renders have come.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Lets `cancel` stop its renders.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Compiles the shader for the back end.
    pub fn build(self) -> Result<Renderer, Error> {
        if !(1..=Self::MAX_SAMPLES).contains(&self.samples) {
            let message =
                format!("the samples a side must be from 1 to {}, not {}", Self::MAX_SAMPLES, self.samples);
            return Err(Error::new(ErrorKind::Input, message));
        }
        let mut pool = Uninherited::default();
        pool.get_or_try_init(|| self.own_pool())?;
        let (engine, backend) = self.engine()?;
        let adapter = engine.adapter().map(str::to_owned);
        let state =
            Mutex::new(State { history: History::new(engine), resting: None, player: Player::default() });
        Ok(Renderer { state, adapter, pool, nans: Mutex::default(), settings: Self { backend, ..self } })
    }

    fn own_pool(&self) -> Result<Option<Arc<rayon::ThreadPool>>, Error> {
        self.threads.map(|threads| thread_pool(threads).map(Arc::new)).transpose()
    }

    fn engine(&self) -> Result<(Box<dyn Engine>, Backend), Error> {
        match self.backend.on_cpu() {
            Some(backend) => self.cpu_engine(backend),
            None => {
                self.shader.refuse_scene("drawn on the gpu back end")?;
                Ok((self.gpu_engine()?, Backend::Gpu))
            }
        }
    }

    #[cfg(feature = "gpu")]
    fn gpu_engine(&self) -> Result<Box<dyn Engine>, Error> {
        let options =
            screentone_gpu::Options { max_steps: self.max_steps, nan_channels: self.nan_channels() };
        Ok(Box::new(gpu::Gpu::new(&self.shader.project().pipeline, options, self.alpha)?))
    }

    #[cfg(not(feature = "gpu"))]
    fn gpu_engine(&self) -> Result<Box<dyn Engine>, Error> {
        Err(Error::new(
            ErrorKind::Backend,
            "this build has no gpu back end, which needs the cargo feature `gpu`",
        ))
    }

    /// Compiles for the CPU, and says which back end it used.
    fn cpu_engine(&self, backend: cpu::Backend) -> Result<(Box<dyn Engine>, Backend), Error> {
        let cpu = self.compile(backend).map_err(|error| cpu_error(&error))?;
        let backend = match backend {
            cpu::Backend::Avx512 => Backend::Avx512,
            cpu::Backend::Avx2 => Backend::Avx2,
            cpu::Backend::Neon => Backend::Neon,
            cpu::Backend::Portable => Backend::Portable,
        };
        Ok((cpu, backend))
    }

    /// How many channels, from red on, are watched for NaN.
    fn nan_channels(&self) -> usize {
        // A material cannot give NaN.
        let watches = self.counts_nans && self.shader.language() != Language::Material;
        if !watches {
            0
        } else if self.alpha {
            4
        } else {
            3
        }
    }

    /// Says how samples become such pixels. It is `None` for plain bytes, which a back end makes itself.
    fn resolve(&self, pixel: cpu::Pixel) -> Option<cpu::Resolve> {
        let Self { samples, alpha, .. } = *self;
        if self.draws_inks && samples > 1 {
            Some(cpu::Resolve { samples, alpha, pixel: cpu::Pixel::Inks })
        } else if pixel != cpu::Pixel::Rounded8 || samples > 1 {
            Some(cpu::Resolve { samples, alpha, pixel })
        } else {
            None
        }
    }

    fn compile(&self, backend: cpu::Backend) -> Result<Box<dyn Engine>, cpu::Error> {
        if let Some(scene) = &self.shader.0.scene {
            return Ok(Box::new(scene::Raster::new(scene, backend, self.alpha)?));
        }
        let format = if self.alpha { cpu::Format::Rgba8WithAlpha } else { cpu::Format::Rgba8 };
        let options = cpu::Options {
            backend,
            format,
            nan_channels: self.nan_channels(),
            max_steps: self.max_steps,
            ..cpu::Options::default()
        };
        Ok(Box::new(engine::Cpu::new(&self.shader.project().pipeline, options, self.samples > 1)?))
    }
}

fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
    if !(1..=RendererBuilder::MAX_THREADS).contains(&threads) {
        let most = RendererBuilder::MAX_THREADS;
        return Err(Error::new(
            ErrorKind::Input,
            format!("the number of threads must be from 1 to {most}, not {threads}"),
        ));
    }
    // Idle threads search one another for work, so a crowd of them on a few cores costs seconds and gains nothing.
    let cores = std::thread::available_parallelism().map_or(threads, usize::from);
    start_pool(threads.min(cores * MAX_THREADS_A_CORE))
}

/// A shader, compiled for a back end. Keep it to draw many pictures.
///
/// It keeps the buffers of the last frame that it drew. A later frame carries on from there, if its [`Inputs`] agree on
/// the steps that are already drawn. The picture is the same either way. It keeps its place in each clip and sound
/// too, and ends their decoders when it is dropped. In a forked copy of the process it starts threads and decoders of
/// its own.
pub struct Renderer {
    state: Mutex<State>,
    adapter: Option<String>,
    pool: Uninherited<Option<Arc<rayon::ThreadPool>>>,
    nans: Mutex<Option<NanPixels>>,
    settings: RendererBuilder,
}

/// What a renderer keeps from one frame to the next.
struct State {
    history: History,
    /// What draws a transition's clips between their joins, once that is needed.
    resting: Option<History>,
    player: Player,
}

impl Renderer {
    /// A renderer that uses the fastest back end and every core.
    pub fn new(shader: &Shader) -> Result<Self, Error> {
        Self::builder(shader).build()
    }

    /// Starts on a renderer with other options.
    pub fn builder(shader: &Shader) -> RendererBuilder {
        RendererBuilder {
            shader: shader.clone(),
            backend: Backend::Auto,
            threads: None,
            max_steps: cpu::Options::default().max_steps,
            alpha: false,
            draws_inks: false,
            samples: 1,
            counts_nans: false,
            progress: Progress::new(),
            timeout: None,
            cancel: Cancel::new(),
        }
    }

    /// The back end in use; never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.settings.backend
    }

    /// The name of the device and its driver, for people to read, if the back end is [`Backend::Gpu`].
    pub fn adapter(&self) -> Option<&str> {
        self.adapter.as_deref()
    }

    /// The NaN pixels of the last picture or animation, if it had any and they were
    /// [counted](RendererBuilder::count_nans).
    pub fn nan_pixels(&self) -> Option<NanPixels> {
        *self.nans.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends its decoders, and lets go of their files. A later frame of a clip starts them again.
    pub fn close_media(&mut self) {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner).player = Player::default();
    }

    /// How many kernels it has compiled, by which a test can tell an upload from a compile without timing either.
    #[doc(hidden)]
    pub fn kernels_compiled(&self) -> u64 {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).history.engine.kernels_compiled()
    }

    /// Gives `work` a job that draws such pixels, within the timeout.
    fn run<E: From<Error>>(
        &mut self,
        inputs: &Inputs,
        pixel: cpu::Pixel,
        work: impl FnOnce(&Job) -> Result<(), E>,
    ) -> Result<(), E> {
        if !inputs.shader.project().shares_programs(self.settings.shader.project()) {
            return Err(Error::new(
                ErrorKind::Input,
                "the inputs were made for another shader than the renderer's",
            )
            .into());
        }
        self.nans = Mutex::default();
        history::validate(&inputs.moment())?;
        let resolve = self.settings.resolve(pixel);
        let RendererBuilder { timeout, cancel, .. } = &self.settings;
        let own_pool = self.pool.get_or_try_init(|| self.settings.own_pool())?.clone();
        let pool = match &own_pool {
            Some(pool) => Some(&**pool),
            None => spare_pool()?,
        };
        let run = |stop: &cpu::Cancel| work(&Job { renderer: self, inputs, resolve, pool, stop });
        match timeout.and_then(|timeout| Instant::now().checked_add(timeout)) {
            Some(deadline) => cancel.0.until(deadline, run),
            None => run(&cancel.0),
        }
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Renderer").field(&self.settings).finish()
    }
}
