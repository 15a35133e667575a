//! Drawing.

use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use screentone_cpu as cpu;

use crate::{Error, Inputs, Shader, error};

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
    /// An interpreter that runs on any CPU.
    Portable,
}

impl Backend {
    /// Whether this machine can run it.
    pub fn is_available(self) -> bool {
        self.on_cpu().is_available()
    }

    fn on_cpu(self) -> cpu::Backend {
        match self {
            Self::Auto => cpu::Backend::fastest(),
            Self::Avx512 => cpu::Backend::Avx512,
            Self::Avx2 => cpu::Backend::Avx2,
            Self::Portable => cpu::Backend::Portable,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::Auto { f.write_str("auto") } else { self.on_cpu().fmt(f) }
    }
}

/// A kind of file that [`Renderer::write`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// An 8-bit PNG.
    Png,
    /// Four bytes a pixel, top row first, with no header.
    Rgba,
}

/// A switch that stops renders, from any thread. Its clones are the same switch, and it stays thrown.
#[derive(Clone, Debug, Default)]
pub struct Cancel(cpu::Cancel);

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

/// A picture in memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

impl Image {
    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes a pixel, top row first, encoded for display.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// The bytes of [`Self::rgba`].
    pub fn into_rgba(self) -> Vec<u8> {
        self.rgba
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

/// The options of a [`Renderer`].
#[derive(Clone, Debug)]
#[must_use]
pub struct RendererBuilder {
    shader: Shader,
    backend: Backend,
    threads: Option<usize>,
    options: cpu::Options,
    timeout: Option<Duration>,
    cancel: Cancel,
}

impl RendererBuilder {
    /// The most threads that can be asked for.
    pub const MAX_THREADS: usize = 1024;

    /// What draws. One that this machine lacks is an error, never a silent fallback.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Draws on this many threads of its own, rather than on the present rayon pool, which has every core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Ends a picture with the code `TIMEOUT` once it has taken this long.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Ends a picture with the code `BUDGET` if one pixel runs more loop iterations than this. The default
    /// is 1,000,000.
    pub fn max_steps(self, max_steps: u32) -> Self {
        Self { options: cpu::Options { max_steps, ..self.options }, ..self }
    }

    /// Whether to keep the shader's alpha. By default every pixel is opaque.
    pub fn alpha(self, keep: bool) -> Self {
        let format = if keep { cpu::Format::Rgba8WithAlpha } else { cpu::Format::Rgba8 };
        Self { options: cpu::Options { format, ..self.options }, ..self }
    }

    /// Lets `cancel` stop its renders.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Compiles the shader for the back end.
    pub fn build(self) -> Result<Renderer, Error> {
        let pool = self.threads.map(thread_pool).transpose()?;
        let compile = |backend: cpu::Backend| {
            cpu::Renderer::new(&self.shader.0.pass, cpu::Options { backend, ..self.options })
                .map(|cpu| (cpu, backend))
        };
        let compiled = match compile(self.backend.on_cpu()) {
            Err(cpu::Error::NoExecutableMemory(_)) if self.backend == Backend::Auto => {
                compile(cpu::Backend::Portable)
            }
            compiled => compiled,
        };
        let (cpu, backend) = compiled.map_err(|fault| error::of_cpu(&fault))?;
        let backend = match backend {
            cpu::Backend::Avx512 => Backend::Avx512,
            cpu::Backend::Avx2 => Backend::Avx2,
            cpu::Backend::Portable => Backend::Portable,
        };
        Ok(Renderer { cpu, pool, settings: Self { backend, ..self } })
    }
}

fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
    if !(1..=RendererBuilder::MAX_THREADS).contains(&threads) {
        let most = RendererBuilder::MAX_THREADS;
        return Err(Error::new(
            "INPUT",
            format!("the number of threads must be from 1 to {most}, not {threads}"),
        ));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::new("BACKEND", format!("cannot start {threads} threads: {error}")))
}

/// A shader, compiled for a back end. Keep it to draw many pictures.
pub struct Renderer {
    cpu: cpu::Renderer,
    pool: Option<rayon::ThreadPool>,
    settings: RendererBuilder,
}

impl Renderer {
    /// A renderer that uses the fastest back end and every core.
    pub fn new(shader: &Shader) -> Result<Self, Error> {
        Self::builder(shader).build()
    }

    /// Starts on a renderer with other options.
    pub fn builder(shader: &Shader) -> RendererBuilder {
        let (options, cancel) = (cpu::Options::default(), Cancel::new());
        RendererBuilder {
            shader: shader.clone(),
            backend: Backend::Auto,
            threads: None,
            options,
            timeout: None,
            cancel,
        }
    }

    /// The back end in use; never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.settings.backend
    }

    /// Draws a picture in memory.
    pub fn render(&mut self, inputs: &Inputs) -> Result<Image, Error> {
        let ((width, height), mut rgba) = (inputs.size(), Vec::new());
        let bytes = usize::try_from(u64::from(width) * u64::from(height) * 4).unwrap_or(usize::MAX);
        let no_room =
            |_| Error::new("BUDGET", format!("there is not enough memory for {width}x{height} pixels"));
        rgba.try_reserve_exact(bytes).map_err(no_room)?;
        rgba.resize(bytes, 0);
        self.render_into(inputs, &mut rgba)?;
        Ok(Image { width, height, rgba })
    }

    /// Draws into a buffer of exactly four bytes a pixel, laid out as [`Image::rgba`].
    pub fn render_into(&mut self, inputs: &Inputs, rgba: &mut [u8]) -> Result<(), Error> {
        let (width, height) = inputs.size();
        let needed = u64::from(width) * u64::from(height) * 4;
        if rgba.len() as u64 != needed {
            return Err(Error::new(
                "INPUT",
                format!("{width}x{height} pixels take {needed} bytes, not {}", rgba.len()),
            ));
        }
        self.picture(inputs, |draw| draw(0..height, rgba))
    }

    /// Draws a picture and writes it as a file, a few megabytes at a time. On failure `out` may hold part
    /// of one.
    pub fn write(&mut self, inputs: &Inputs, format: Format, out: impl Write) -> Result<(), Error> {
        let format = match format {
            Format::Png => {
                screentone_encode::Format::Png { alpha: self.settings.options.format != cpu::Format::Rgba8 }
            }
            Format::Rgba => screentone_encode::Format::Rgba,
        };
        self.picture(inputs, |draw| screentone_encode::write(out, format, inputs.size().into(), draw))
    }

    /// Gives `work` a function that draws rows of one picture, within the timeout.
    fn picture(
        &self,
        inputs: &Inputs,
        work: impl FnOnce(&DrawRows) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let RendererBuilder { shader, timeout, cancel, .. } = &self.settings;
        if !Arc::ptr_eq(&inputs.shader.0, &shader.0) {
            return Err(Error::new("INPUT", "the inputs were made for another shader than the renderer's"));
        }
        let ((width, height), uniforms) = (inputs.size(), &inputs.words());
        let run = |stop: &cpu::Cancel| {
            work(&|rows, bytes| {
                let draw = || self.cpu.draw(cpu::Frame { width, height, uniforms }, rows, bytes, stop);
                let drawn = if let Some(pool) = &self.pool { pool.install(draw) } else { draw() };
                drawn.map_err(|fault| match timeout {
                    Some(limit) if fault == cpu::Error::Cancelled && !cancel.is_cancelled() => Error::new(
                        "TIMEOUT",
                        format!("the render passed its timeout of {} s", limit.as_secs_f64()),
                    ),
                    _ => error::of_cpu(&fault),
                })
            })
        };
        match timeout.and_then(|timeout| Instant::now().checked_add(timeout)) {
            Some(deadline) => cancel.0.until(deadline, run),
            None => run(&cancel.0),
        }
    }
}

type DrawRows<'a> = dyn Fn(Range<u32>, &mut [u8]) -> Result<(), Error> + 'a;

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Renderer").field(&self.settings).finish()
    }
}
