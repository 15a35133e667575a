//! The GPU as an engine. It draws the samples, and the CPU resolves them, so that both finish a picture alike.

use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use screentone_cpu::{self as cpu, Cancel, Frame, Keys, Nans, Resolve, Resolver};
use screentone_gpu::{self as gpu, Format, Watch};
use screentone_ir::{Encoding, Pass, Pipeline};

use super::engine::Engine;
use crate::{Error, ErrorKind};

/// Samples are drawn for about this many pixels at a time.
const STRIP_PIXELS: usize = 1 << 20;
/// A thread resolves about this many at a time.
const PART_PIXELS: usize = 1 << 14;

pub struct Gpu {
    renderer: gpu::Renderer,
    /// What the picture is stored as when it is not resolved from floats.
    format: Format,
    encoding: Encoding,
    options: gpu::Options,
}

impl Gpu {
    pub fn new(pipeline: &Pipeline, options: gpu::Options, keeps_alpha: bool) -> Result<Self, Error> {
        let renderer =
            gpu::Device::shared().and_then(|device| gpu::Renderer::new(&device, pipeline, options));
        Ok(Self {
            renderer: renderer.map_err(explain)?,
            format: if keeps_alpha { Format::Rgba8WithAlpha } else { Format::Rgba8 },
            encoding: pipeline.image.program.encoding,
            options,
        })
    }

    /// Draws one sample of each pixel in some rows of the picture.
    fn draw_sample(
        &mut self,
        frame: gpu::Frame,
        rows: Range<u32>,
        out: &mut [u8],
        rows_drawn: Option<&AtomicU64>,
        stop: &Cancel,
    ) -> Result<Option<gpu::Nans>, Error> {
        let watch = Watch { is_cancelled: &|| stop.is_cancelled(), rows_drawn };
        let drawn = self.renderer.draw(frame, rows, out, watch);
        drawn.map_err(|error| self.explain_drawing(error, &self.renderer.pipeline().image, frame, stop))
    }

    /// The GPU reports only which pixel ran out of steps, so the CPU runs that pixel again to find the loop. It cannot
    /// if the pass reads a buffer or the keyboard, whose contents are on the GPU.
    fn explain_drawing(&self, error: gpu::Error, pass: &Pass, frame: gpu::Frame, stop: &Cancel) -> Error {
        let reads_only_textures = pass.channels.iter().flatten().all(|channel| channel.texture().is_some());
        let location = match error {
            // A loop that the driver cut short may well be endless too.
            gpu::Error::Steps { x, y, .. } | gpu::Error::CutShort { x, y } if reads_only_textures => {
                let options = cpu::Options { max_steps: self.options.max_steps, ..cpu::Options::default() };
                let [width, height] = frame.size;
                let on_cpu = Frame { apparent: frame.apparent, ..Frame::new(width, height, frame.uniforms) };
                cpu::blame(pass, options, &on_cpu, cpu::Sample { x, y, offset: frame.offset }, stop)
            }
            _ => None,
        };
        explain(error).at_location(location)
    }

    /// Draws rows once for each sample, and averages them. The CPU gathers one sample while the GPU draws the next.
    fn draw_resolved(
        &mut self,
        frame: gpu::Frame,
        resolve: Resolve,
        rows: Range<u32>,
        out: &mut [u8],
        stop: &Cancel,
    ) -> Result<Nans, Error> {
        let width = frame.size[0] as usize;
        let nan_channels = self.options.nan_channels;
        let part_rows = PART_PIXELS.div_ceil(width);
        let sample_bytes = Format::Float.bytes();
        let resolver = |_| Resolver::new(resolve, self.encoding, width);
        let mut resolvers: Vec<_> = (0..rows.len().div_ceil(part_rows)).map(resolver).collect();
        let mut marks = vec![false; rows.len() * width];
        let mut drawn = vec![0; marks.len() * sample_bytes];
        let mut next = vec![0; drawn.len()];

        let mut draw = |offset, floats: &mut [u8]| {
            let frame = gpu::Frame { offset, format: Format::Float, ..frame };
            self.draw_sample(frame, rows.clone(), floats, None, stop)
        };
        let mut gather = |floats: &[u8]| {
            let parts = floats.par_chunks(part_rows * width * sample_bytes);
            resolvers.par_iter_mut().zip(parts).for_each(|(resolver, part)| resolver.gather(part));
        };
        for (index, offset) in resolve.offsets().enumerate() {
            let gather_last = || {
                if index > 0 {
                    gather(&drawn);
                }
            };
            let (found, ()) = rayon::join(|| draw(offset, &mut next), gather_last);
            std::mem::swap(&mut drawn, &mut next);
            if found?.is_some() {
                for (mark, sample) in marks.iter_mut().zip(drawn.chunks_exact(sample_bytes)) {
                    *mark |= sample.as_chunks().0[..nan_channels]
                        .iter()
                        .any(|&word| f32::from_le_bytes(word).is_nan());
                }
            }
        }
        gather(&drawn);

        let parts = out.par_chunks_mut(part_rows * width * resolve.pixel.bytes());
        resolvers.par_iter().zip(parts).enumerate().for_each(|(index, (resolver, part))| {
            resolver.store(rows.start as usize + index * part_rows..rows.end as usize, part);
        });
        let mut nans = Nans::default();
        nans.add(&marks, rows.start as usize, width);
        Ok(nans)
    }
}

impl Engine for Gpu {
    fn adapter(&self) -> Option<&str> {
        Some(self.renderer.device().name())
    }

    fn reset(&mut self, sizes: &[[u32; 2]]) -> Result<(), Error> {
        self.renderer.reset(sizes).map_err(explain)
    }

    fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        self.renderer.bind(pipeline).map_err(explain)
    }

    fn kernels_compiled(&self) -> u64 {
        self.renderer.kernels_compiled()
    }

    fn press(&mut self, keys: &Keys) -> Result<(), Error> {
        self.renderer.press(keys.as_flattened()).map_err(explain)
    }

    fn draw_buffer(
        &mut self,
        buffer: usize,
        uniforms: &[u32],
        rows_drawn: &AtomicU64,
        stop: &Cancel,
    ) -> Result<(), Error> {
        let watch = Watch { is_cancelled: &|| stop.is_cancelled(), rows_drawn: Some(rows_drawn) };
        self.renderer.draw_buffer(buffer, uniforms, watch).map_err(|error| {
            let frame = gpu::Frame::new(self.renderer.buffer_size(buffer), Format::Float, uniforms);
            self.explain_drawing(error, &self.renderer.pipeline().buffers[buffer].pass, frame, stop)
        })
    }

    fn draw(&mut self, frame: Frame, rows: Range<u32>, out: &mut [u8], stop: &Cancel) -> Result<(), Error> {
        let Frame { width, height, apparent, uniforms, rows_drawn, .. } = frame;
        let plain = gpu::Frame { apparent, ..gpu::Frame::new([width, height], self.format, uniforms) };
        let note = |count, first| {
            if let Some((total, first)) = frame.nans.zip(first) {
                total.lock().unwrap_or_else(PoisonError::into_inner).add_counted(count, first);
            }
        };
        let Some(resolve) = frame.resolve else {
            if let Some(nans) = self.draw_sample(plain, rows, out, rows_drawn, stop)? {
                note(nans.count, Some(nans.first));
            }
            return Ok(());
        };
        let strip_rows = STRIP_PIXELS / width as usize;
        let strips = out.chunks_mut(strip_rows * width as usize * resolve.pixel.bytes());
        for (top, bytes) in rows.clone().step_by(strip_rows).zip(strips) {
            let strip = top..rows.end.min(top + strip_rows as u32);
            let nans = self.draw_resolved(plain, resolve, strip.clone(), bytes, stop)?;
            note(nans.count, nans.first);
            if let Some(rows_drawn) = rows_drawn {
                rows_drawn.fetch_add(strip.len() as u64, Ordering::Relaxed);
            }
        }
        Ok(())
    }
}

fn explain(error: gpu::Error) -> Error {
    use gpu::Error::*;
    let kind = match error {
        Cancelled => return Error::new(ErrorKind::Cancelled, error.to_string()),
        Steps { .. } => return Error::new(ErrorKind::LoopSteps, error.to_string()),
        NoMemory | ImageTooLarge { .. } | TooDeep(_) | CutShort { .. } => ErrorKind::Budget,
        NoAdapter | Lost(_) | Refused(_) | NoFloatFilter => ErrorKind::Backend,
    };
    Error::new(kind, format!("{error}; the back end `auto` draws on the CPU"))
}
