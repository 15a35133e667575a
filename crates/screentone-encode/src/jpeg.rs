//! Writes baseline JPEGs. The encoder asks for rows in order, so only one band is held at a time.

use std::cell::RefCell;
use std::io::{self, Write};

use jpeg_encoder::{Encoder, ImageBuffer, JpegColorType, PixelDensity, SamplingFactor, rgb_to_ycbcr};

use crate::sink::{self, FirstError};
use crate::{Bands, Canvas};

/// Writes a JPEG of at most 65,535 pixels a side. `quality` is from 1 to 100.
pub fn write_jpeg(out: impl Write, canvas: &Canvas, quality: u8, bands: &mut dyn Bands) -> io::Result<()> {
    sink::encode(out, |sink| {
        let current = RefCell::new(CurrentBand { source: bands, top: 0, bytes: Vec::new() });
        let rows = Rows { canvas, first_error: sink.first_error, current };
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
    first_error: &'a FirstError,
    /// The encoder asks for rows through a shared reference, so this needs a cell.
    current: RefCell<CurrentBand<'a>>,
}

struct CurrentBand<'a> {
    source: &'a mut dyn Bands,
    /// The number of the band's first row.
    top: usize,
    bytes: Vec<u8>,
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

    /// The trait gives this method no way to fail. So after an error it gives black rows, until the encoder's next
    /// write is refused.
    fn fill_buffers(&self, y: u16, planes: &mut [Vec<u8>; 4]) {
        let CurrentBand { source, top, bytes: band } = &mut *self.current.borrow_mut();
        let row_bytes = self.canvas.row_bytes();
        if (usize::from(y) - *top) * row_bytes >= band.len() {
            *top = y.into();
            band.clear();
            if !self.first_error.has_happened() {
                match source.next() {
                    Ok(next) => band.extend_from_slice(next),
                    Err(error) => {
                        self.first_error.keep(error);
                    }
                }
            }
            band.resize(band.len().max(row_bytes), 0);
        }
        let row = &band[(usize::from(y) - *top) * row_bytes..][..row_bytes];
        for &[red, green, blue, _] in row.as_chunks().0 {
            let values: [u8; 3] = rgb_to_ycbcr(red, green, blue).into();
            for (plane, value) in planes.iter_mut().zip(values) {
                plane.push(value);
            }
        }
    }
}
