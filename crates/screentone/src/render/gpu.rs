//! The GPU as an engine. It draws the samples, and the CPU resolves them, so that both finish a picture alike.

use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use screentone_cpu::{Cancel, Frame, Keys, Nans, Resolve, Resolver};
use screentone_gpu::{self as gpu, Format, Watch};
use screentone_ir::{Encoding, Pipeline};

use super::engine::Engine;
use crate::{Error, ErrorKind};

/// Samples are drawn for about this many pixels at a time.
const STRIP_PIXELS: usize = 1 << 20;
/// A thread resolves about this many at a time.
const PART_PIXELS: usize = 1 << 14;

pub struct Gpu {
    renderer: gpu::Renderer,
    /// For plain bytes.
    format: Format,
    encoding: Encoding,
    nan_channels: usize,
}

impl Gpu {
    pub fn new(pipeline: &Pipeline, options: gpu::Options, keeps_alpha: bool) -> Result<Self, Error> {
        let renderer =
            gpu::Device::shared().and_then(|device| gpu::Renderer::new(&device, pipeline, options));
        Ok(Self {
            renderer: renderer.map_err(explain)?,
            format: if keeps_alpha { Format::Rgba8WithAlpha } else { Format::Rgba8 },
            encoding: pipeline.image.program.encoding,
            nan_channels: options.nan_channels,
        })
    }

    /// Each sample is gathered while the next is drawn.
    fn draw_resolved(
        &mut self,
        frame: gpu::Frame,
        resolve: Resolve,
        rows: Range<u32>,
        out: &mut [u8],
        stop: &Cancel,
    ) -> Result<Nans, gpu::Error> {
        let width = frame.size[0] as usize;
        let nan_channels = self.nan_channels;
        let part_rows = PART_PIXELS.div_ceil(width);
        let sample_bytes = Format::Float.bytes();
        let resolver = |_| Resolver::new(resolve, self.encoding, width);
        let mut resolvers: Vec<_> = (0..rows.len().div_ceil(part_rows)).map(resolver).collect();
        let mut marks = vec![false; rows.len() * width];
        let [mut drawn, mut next] = [(); 2].map(|()| vec![0; marks.len() * sample_bytes]);

        let renderer = &mut self.renderer;
        let mut draw = |offset, floats: &mut [u8]| {
            let watch = Watch { is_cancelled: &|| stop.is_cancelled(), rows_drawn: None };
            renderer.draw(gpu::Frame { offset, format: Format::Float, ..frame }, rows.clone(), floats, watch)
        };
        let mut gather = |floats: &[u8]| {
            let parts = floats.par_chunks(part_rows * width * sample_bytes);
            resolvers.par_iter_mut().zip(parts).for_each(|(resolver, part)| resolver.gather(part));
        };
        for (index, offset) in resolve.offsets().enumerate() {
            let (found, _) = rayon::join(|| draw(offset, &mut next), || (index > 0).then(|| gather(&drawn)));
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

    fn reset(&mut self, size: [u32; 2]) -> Result<(), Error> {
        self.renderer.reset(size).map_err(explain)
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
        self.renderer.draw_buffer(buffer, uniforms, watch).map_err(explain)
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
            let watch = Watch { is_cancelled: &|| stop.is_cancelled(), rows_drawn };
            if let Some(nans) = self.renderer.draw(plain, rows, out, watch).map_err(explain)? {
                note(nans.count, Some(nans.first));
            }
            return Ok(());
        };
        let strip_rows = STRIP_PIXELS / width as usize;
        let strips = out.chunks_mut(strip_rows * width as usize * resolve.pixel.bytes());
        for (top, bytes) in rows.clone().step_by(strip_rows).zip(strips) {
            let strip = top..rows.end.min(top + strip_rows as u32);
            let nans = self.draw_resolved(plain, resolve, strip.clone(), bytes, stop).map_err(explain)?;
            note(nans.count, nans.first);
            rows_drawn.map(|rows| rows.fetch_add(strip.len() as u64, Ordering::Relaxed));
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
