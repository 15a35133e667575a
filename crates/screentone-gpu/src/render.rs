//! A compiled pipeline, and the contents of its buffers.

use std::ops::Range;
use std::sync::Arc;

use screentone_emit::wgsl::kernel::{self, Host, Target};
use screentone_ir::{Pass, Pipeline, Precision, Source};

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
    /// The width and the height that the shader sees. Its coordinates are scaled to match.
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
    /// There is one for each buffer, and then one for the picture.
    stages: Vec<(Stage, Pace)>,
    images: Images,
    /// There is one for each precision at which a buffer has mip levels.
    halvers: Vec<(Precision, Halver)>,
    scratch: Scratch,
    kernels_compiled: u64,
}

/// Each pass in the order that they run, and where its pixels go.
fn targets(pipeline: &Pipeline) -> impl Iterator<Item = (&Pass, Target)> {
    let buffers = pipeline.buffers.iter().map(|buffer| (&buffer.pass, Target::Buffer(buffer.precision)));
    buffers.chain([(&pipeline.image, Target::Picture)])
}

impl Renderer {
    /// Compiles the passes and uploads their textures. If there are buffers, call [`Self::reset`] next.
    pub fn new(device: &Arc<Device>, pipeline: &Pipeline, options: Options) -> Result<Self, Error> {
        device.checked(|| {
            let images = Images::new(device, pipeline)?;
            let mut stages = Vec::new();
            for (pass, target) in targets(pipeline) {
                stages.push((Stage::new(device, pass, target)?, Pace::new()));
            }
            let mut halvers = Vec::new();
            for (index, buffer) in pipeline.buffers.iter().enumerate() {
                if pipeline.has_mipmaps(index) && halvers.iter().all(|(of, _)| *of != buffer.precision) {
                    halvers.push((buffer.precision, Halver::new(device, buffer.precision)));
                }
            }
            Ok(Self {
                device: device.clone(),
                pipeline: pipeline.clone(),
                options,
                kernels_compiled: stages.len() as u64,
                stages,
                images,
                halvers,
                scratch: Scratch::default(),
            })
        })
    }

    /// Takes the channels of `pipeline` in place of its own. The buffers keep their contents, and after a failure it
    /// still has the old channels.
    ///
    /// A new texture is only uploaded. A pass is compiled again if a sampler is bound where it was not, or if a filter
    /// begins or ceases to need a level of detail.
    ///
    /// # Panics
    /// Unless each pass that it was compiled from [can take](Pass::can_bind) the channels of its counterpart.
    pub fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        let pairs = || self.pipeline.passes().zip(pipeline.passes());
        let can_bind = self.pipeline.buffers.len() == pipeline.buffers.len()
            && pairs().all(|(old, new)| old.can_bind(new));
        assert!(can_bind, "the pipeline has the same programs and buffers");
        if pairs().all(|(old, new)| old.channels == new.channels) {
            return Ok(());
        }

        // wgpu reports an error only once the work is over, so nothing is replaced until then.
        let device = &*self.device;
        let (images, stages) = device.checked(|| {
            let images = self.images.with_textures_of(device, pipeline)?;
            let mut stages = Vec::new();
            for (((old, target), new), (stage, _)) in
                targets(&self.pipeline).zip(pipeline.passes()).zip(&self.stages)
            {
                if kernel::is_same_for(&old.channels, &new.channels) {
                    let mut stage = stage.clone();
                    stage.set_channels(device, new);
                    stages.push(stage);
                } else {
                    self.kernels_compiled += 1;
                    stages.push(Stage::new(device, new, target)?);
                }
            }
            Ok((images, stages))
        })?;
        for ((stage, _), new) in self.stages.iter_mut().zip(stages) {
            *stage = new;
        }
        self.images = images;
        self.pipeline = pipeline.clone();
        Ok(())
    }

    /// How many passes it has compiled so far, which tells an upload from a compile without timing either.
    pub fn kernels_compiled(&self) -> u64 {
        self.kernels_compiled
    }

    /// The GPU that it draws on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The pipeline that it draws, with the channels that were last bound.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// The width and the height that a buffer was last reset to.
    pub fn buffer_size(&self, buffer: usize) -> [u32; 2] {
        let image = self.images.spare(buffer);
        [image.width(), image.height()]
    }

    /// Makes every buffer zeros, each of its own width and height.
    ///
    /// # Panics
    /// Unless there is one size for each buffer.
    pub fn reset(&mut self, sizes: &[[u32; 2]]) -> Result<(), Error> {
        assert_eq!(self.pipeline.buffers.len(), sizes.len(), "each buffer has a size");
        self.device.checked(|| self.images.reset(&self.device, &self.pipeline, sizes))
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
            let frame = Frame::new(self.buffer_size(buffer), Format::Float, uniforms);
            self.run(buffer, frame, 0..spare.height(), Sink::Buffer(&images::level(&spare, 0)), watch)?;
            self.images.swap(buffer);
            let precision = self.pipeline.buffers[buffer].precision;
            match self.halvers.iter().find(|(of, _)| *of == precision) {
                Some((_, halver)) if spare.mip_level_count() > 1 => halver.update(&device, &spare),
                _ => Ok(()),
            }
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
