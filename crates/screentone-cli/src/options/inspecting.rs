//! The options that `probe` and `profile` share.

use std::time::Duration;

use clap::Args;
use screentone::{Error, Inputs, Inspector, Size};

use super::parse::{duration, number, rate};

#[derive(Args)]
#[command(next_help_heading = "Drawing")]
pub struct Inspecting {
    /// Look at this pass, by its file or a name such as 'Buffer A'
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// The picture's size in pixels, or on paper as 2inx3in, 210mmx297mm, A4 or A4-landscape [default: 1024x1024 for a material, 1280x720 for GLSL, or the first -i's]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Look at the same composition N times larger; the shader still sees --size
    #[arg(long, value_name = "N", default_value_t = 1.0, allow_negative_numbers = true, value_parser = number)]
    scale: f64,
    /// Count the shader's alpha as part of its colour
    #[arg(long)]
    alpha: bool,
    /// The frames a second of the film that the picture is from
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = rate)]
    pub fps: Option<f64>,
    /// Stop a pixel that runs more loop iterations than this [default: 1000000]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Give up after this many seconds
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = duration)]
    timeout: Option<Duration>,
}

impl Inspecting {
    pub fn prepare(&self, mut inputs: Inputs) -> Result<(Inspector, Inputs), Error> {
        if let Some(size) = self.size {
            inputs.resize(size)?;
        }
        if let Some(fps) = self.fps {
            inputs.set_frame_rate(fps)?;
        }
        inputs.set_scale(self.scale)?;
        let mut inspector = Inspector::new().alpha(self.alpha).cancel(crate::interrupt::switch());
        inspector = self.pass.as_deref().into_iter().fold(inspector, Inspector::pass);
        inspector = self.max_steps.into_iter().fold(inspector, Inspector::max_steps);
        Ok((self.timeout.into_iter().fold(inspector, Inspector::timeout), inputs))
    }
}
