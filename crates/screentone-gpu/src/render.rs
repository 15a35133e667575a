//! A compiled pipeline, and the contents of its buffers.

use std::ops::Range;
use std::sync::Arc;

use screentone_emit::wgsl::kernel::{Host, Target};
use screentone_ir::{Pipeline, Source};

use crate::images::{self, Images};
use crate::job::{Job, Scratch, Sink};
use crate::mipmaps::Halver;
use crate::pace::Pace;
use crate::stage::Stage;
use crate::{Device, Error, Format, Nans, Watch};

/// How to draw a pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most loop iterations in one pixel. More than `i32::MAX` counts as that.
    pub max_steps: u32,
    /// How many of the picture's channels, from red on, are watched for NaN.
    pub nan_channels: usize,
}

/// The inputs of one picture.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The width and the height, from 1 to 65,536.
    pub size: [u32; 2],
    /// Those that the shader sees. Its coordinates are scaled to match.
    pub apparent: [u32; 2],
    /// Where each pixel is sampled, from 0 to 1 across and up.
    pub offset: [f64; 2],
    /// What is stored for each pixel.
    pub format: Format,
    /// The bits of each component of each of the program's uniforms.
    pub uniforms: &'a [u32],
}

impl<'a> Frame<'a> {
    /// A frame that is sampled at its pixels' centres, and that the shader sees at its true size.
    pub fn new(size: [u32; 2], format: Format, uniforms: &'a [u32]) -> Self {
        Self { size, apparent: size, offset: [0.5; 2], format, uniforms }
    }

    fn host(self, Options { max_steps, nan_channels }: Options) -> Host<'a> {
        let Self { size, apparent, offset, format, uniforms } = self;
        let budget = max_steps.min(i32::MAX as u32);
        Host { size, apparent, offset, corner: [0; 2], extent: size, budget, format, nan_channels, uniforms }
    }
}

/// A pipeline, compiled for a GPU. After a failure its buffers must be reset before they are used.
pub struct Renderer {
    device: Arc<Device>,
    pipeline: Pipeline,
    options: Options,
    /// Those of the buffers, then the picture's.
    stages: Vec<(Stage, Pace)>,
    images: Images,
    /// If any buffer has mip levels.
    halver: Option<Halver>,
    scratch: Scratch,
}

impl Renderer {
    /// Compiles the passes and uploads their textures. If there are buffers, call [`Self::reset`] next.
    pub fn new(device: &Arc<Device>, pipeline: &Pipeline, options: Options) -> Result<Self, Error> {
        device.checked(|| {
            let images = Images::new(device, pipeline)?;
            let buffers = pipeline.buffers.iter().map(|pass| (pass, Target::Buffer));
            let passes = buffers.chain([(&pipeline.image, Target::Picture)]);
            let stages = passes.map(|(pass, target)| Ok((Stage::new(device, pass, target)?, Pace::new())));
            let has_mipmaps = (0..pipeline.buffers.len()).any(|buffer| pipeline.has_mipmaps(buffer));
            Ok(Self {
                device: device.clone(),
                pipeline: pipeline.clone(),
                options,
                stages: stages.collect::<Result<_, Error>>()?,
                images,
                halver: has_mipmaps.then(|| Halver::new(device)),
                scratch: Scratch::default(),
            })
        })
    }

    /// The GPU that it draws on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Makes every buffer zeros, of this size.
    pub fn reset(&mut self, size: [u32; 2]) -> Result<(), Error> {
        self.device.checked(|| self.images.reset(&self.device, &self.pipeline, size))
    }

    /// Sets the red of each texel of [`Source::Keyboard`], row after row.
    pub fn press(&mut self, keys: &[bool]) -> Result<(), Error> {
        let mut channels = self.pipeline.passes().flat_map(|pass| pass.channels.iter().flatten());
        self.device.checked(|| {
            if channels.any(|channel| matches!(channel.source, Source::Keyboard)) {
                self.images.press(&self.device, keys);
            }
            Ok(())
        })
    }

    /// Draws one buffer whole. A frame draws each in turn.
    pub fn draw_buffer(&mut self, buffer: usize, uniforms: &[u32], watch: Watch) -> Result<(), Error> {
        let device = self.device.clone();
        let spare = self.images.spare(buffer).clone();
        device.checked(|| {
            let frame = Frame::new([spare.width(), spare.height()], Format::Float, uniforms);
            self.run(buffer, frame, 0..spare.height(), Sink::Buffer(&images::level(&spare, 0)), watch)?;
            self.images.swap(buffer);
            let halver = self.halver.as_ref().filter(|_| spare.mip_level_count() > 1);
            halver.map_or(Ok(()), |halver| halver.update(&device, &spare))
        })
    }

    /// Draws some rows of the picture, counted from the top. A row is the same whichever others it is drawn with.
    ///
    /// # Panics
    /// If the rows or `out` do not fit the frame.
    pub fn draw(
        &mut self,
        frame: Frame,
        rows: Range<u32>,
        out: &mut [u8],
        watch: Watch,
    ) -> Result<Option<Nans>, Error> {
        let row_bytes = frame.size[0] as usize * frame.format.bytes();
        assert!(rows.end <= frame.size[1] && out.len() == rows.len() * row_bytes, "the buffer fits the rows");
        self.device
            .clone()
            .checked(|| self.run(self.pipeline.buffers.len(), frame, rows, Sink::Picture(out), watch))
    }

    fn run(
        &mut self,
        pass: usize,
        frame: Frame,
        rows: Range<u32>,
        sink: Sink,
        watch: Watch,
    ) -> Result<Option<Nans>, Error> {
        let (stage, pace) = &mut self.stages[pass];
        let host = frame.host(self.options);
        let device = &*self.device;
        let scratch = &mut self.scratch;
        Job { device, stage, pace, scratch, host, rows, sink, watch }.run(&self.images)
    }
}
