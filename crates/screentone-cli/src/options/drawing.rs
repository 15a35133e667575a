//! The options that say how a picture is drawn.

use std::time::Duration;

use clap::{Args, ValueEnum};
use screentone::{Backend, Error, Inputs, Inspector, Renderer, RendererBuilder, Size};

use super::parse::{duration, number};

#[derive(Args, Clone)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// The picture's size in pixels, or on paper as 2inx3in, 210mmx297mm, A4 or A4-landscape [default: 1024x1024 for a material, 1280x720 for GLSL, or the first -i's]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Draw the same composition N times larger; the shader still sees --size
    #[arg(long, value_name = "N", default_value_t = 1.0, allow_negative_numbers = true, value_parser = number)]
    pub scale: f64,
    /// Average N×N samples inside each pixel, in linear light
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// Keep the shader's alpha, rather than making every pixel opaque
    #[arg(long)]
    pub alpha: bool,
    /// What draws; all but gpu give the same bytes
    #[arg(long, default_value = "auto")]
    backend: BackendName,
    /// How many threads draw [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    threads: Option<u32>,
    /// Give up if one pixel runs more loop iterations than this [default: 1000000]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Give up after this many seconds
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = duration)]
    pub timeout: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Auto,
    Avx512,
    Avx2,
    Neon,
    Portable,
    Gpu,
}

impl Drawing {
    /// One that sees what these options draw.
    pub fn inspector(&self) -> Inspector {
        let inspector = Inspector::new().alpha(self.alpha).cancel(crate::interrupt::switch());
        let inspector = self.max_steps.into_iter().fold(inspector, Inspector::max_steps);
        self.timeout.into_iter().fold(inspector, Inspector::timeout)
    }

    pub fn prepare(&self, mut inputs: Inputs) -> Result<(RendererBuilder, Inputs), Error> {
        if let Some(size) = self.size {
            inputs.resize(size)?;
        }
        inputs.set_scale(self.scale)?;
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Avx512 => Backend::Avx512,
            BackendName::Avx2 => Backend::Avx2,
            BackendName::Neon => Backend::Neon,
            BackendName::Portable => Backend::Portable,
            BackendName::Gpu => Backend::Gpu,
        };
        let mut builder =
            Renderer::builder(inputs.shader()).alpha(self.alpha).samples(self.samples).backend(backend);
        if let Some(threads) = self.threads {
            builder = builder.threads(threads as usize);
        }
        if let Some(steps) = self.max_steps {
            builder = builder.max_steps(steps);
        }
        if let Some(timeout) = self.timeout {
            builder = builder.timeout(timeout);
        }
        Ok((builder, inputs))
    }
}
