//! Baseline JPEG. Its encoder asks for rows in order, so it streams.

use std::cell::RefCell;
use std::io::{self, Write};

use jpeg_encoder::{Encoder, ImageBuffer, JpegColorType, PixelDensity, SamplingFactor, rgb_to_ycbcr};

use crate::sink::{self, Failure};
use crate::{Bands, Canvas};

/// Writes a JPEG of at most 65,535 pixels a side. `quality` is from 1 to 100.
pub fn write_jpeg(out: impl Write, canvas: &Canvas, quality: u8, bands: &mut dyn Bands) -> io::Result<()> {
    sink::encode(out, |sink| {
        let rows = Rows { canvas, failure: sink.failure, held: RefCell::new((bands, 0, Vec::new())) };
        let mut encoder = Encoder::new(sink, quality);
        // Shaders draw hard coloured edges, which halved chroma would smear.
        encoder.set_sampling_factor(SamplingFactor::F_1_1);
        if let Some(dpi) = canvas.dpi {
            encoder.set_density(PixelDensity::dpi(dpi.round() as u16));
        }
        Ok(encoder.encode_image(rows)?)
    })
}

struct Rows<'a> {
    canvas: &'a Canvas<'a>,
    failure: &'a Failure,
    /// The source, and the first row and the bytes of the band in hand.
    held: RefCell<(&'a mut dyn Bands, usize, Vec<u8>)>,
}

impl ImageBuffer for Rows<'_> {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.canvas.width as u16
    }

    fn height(&self) -> u16 {
        self.canvas.height as u16
    }

    /// It cannot fail, so after a failure it gives black until the encoder next writes, and is refused.
    fn fill_buffers(&self, y: u16, planes: &mut [Vec<u8>; 4]) {
        let (bands, top, band) = &mut *self.held.borrow_mut();
        let row_bytes = self.canvas.row_bytes();
        if (usize::from(y) - *top) * row_bytes >= band.len() {
            *top = y.into();
            band.clear();
            if !self.failure.has_happened() {
                let _ = bands
                    .next()
                    .map(|next| band.extend_from_slice(next))
                    .map_err(|error| self.failure.keep(error));
            }
            band.resize(band.len().max(row_bytes), 0);
        }
        for &[red, green, blue, _] in band[(usize::from(y) - *top) * row_bytes..][..row_bytes].as_chunks().0 {
            let values: [u8; 3] = rgb_to_ycbcr(red, green, blue).into();
            planes.iter_mut().zip(values).for_each(|(plane, value)| plane.push(value));
        }
    }
}
