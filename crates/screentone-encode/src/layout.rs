//! How a file stores a row, and the conversion to that from the RGBA of a band.

use crate::Canvas;

/// BT.709's weights of red, green and blue. They add up to 65,536, so a grey keeps its level.
const LUMA_WEIGHTS: [u32; 3] = [13_933, 46_871, 4_732];

/// The channels that a file stores, apart from alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// Red, green and blue.
    Rgb,
    /// Their luma.
    Grey,
    /// Grey if every pixel turns out to be, and otherwise RGB. Only TIFF and PDF can wait to see.
    GreyIfNeutral,
    /// The four numbers of each pixel are amounts of cyan, magenta, yellow and black ink.
    Cmyk,
}

/// The form of a stored row. Each row starts on a byte, and numbers of 16 bits have the high byte first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The number of channels other than alpha: 1, 3 or 4.
    pub colours: usize,
    pub alpha: bool,
    /// The bits of a channel: 1, 8 or 16.
    pub bits: usize,
    width: usize,
    dither: bool,
}

impl Layout {
    pub fn of(canvas: &Canvas) -> Self {
        let colours = match canvas.channels {
            Channels::Grey | Channels::GreyIfNeutral => 1,
            Channels::Rgb => 3,
            Channels::Cmyk => 4,
        };
        Self {
            colours,
            alpha: canvas.alpha && colours < 4,
            bits: if canvas.is_bilevel { 1 } else { 8 * canvas.channel_bytes },
            width: canvas.width as usize,
            dither: canvas.dithers_bilevel,
        }
    }

    /// The same layout, with red, green and blue.
    pub fn in_colour(self) -> Self {
        Self { colours: 3, ..self }
    }

    /// The number of channels, with alpha.
    pub fn channels(self) -> usize {
        self.colours + usize::from(self.alpha)
    }

    /// The bytes of a pixel, rounded up.
    pub fn pixel_bytes(self) -> usize {
        (self.channels() * self.bits).div_ceil(8)
    }

    pub fn row_bytes(self) -> usize {
        (self.width * self.channels() * self.bits).div_ceil(8)
    }

    /// Converts the row `y` of a band. `to` must be at least as long as `row`, and all of it may be overwritten.
    pub fn pack(self, row: &[u8], y: usize, to: &mut [u8]) {
        match (self.channels(), self.bits) {
            (_, 1) => self.pack_bits(row, y, to),
            (1 | 2, 8) => {
                for (pixel, stored) in row.as_chunks::<4>().0.iter().zip(to.chunks_exact_mut(self.channels()))
                {
                    stored[stored.len() - 1] = pixel[3];
                    stored[0] = byte_luma(pixel);
                }
            }
            (1 | 2, _) => {
                let pixels = row.as_chunks::<2>().0.as_chunks::<4>().0;
                for (pixel, stored) in
                    pixels.iter().zip(to.as_chunks_mut().0.chunks_exact_mut(self.channels()))
                {
                    let [red, green, blue, _] = pixel.map(u16::from_be_bytes);
                    stored[stored.len() - 1] = pixel[3];
                    stored[0] = luma(red, green, blue).to_be_bytes();
                }
            }
            (3, 8) => drop_alpha::<4>(row, to),
            (3, _) => drop_alpha::<8>(row, to),
            _ => to[..row.len()].copy_from_slice(row),
        }
    }

    /// Sets a bit for each level that is nearer to 255 than to 0, or that is above the dither's threshold.
    fn pack_bits(self, row: &[u8], y: usize, to: &mut [u8]) {
        let is_set = |level: u8, x: usize| u8::from(level > if self.dither { threshold(x, y) } else { 127 });
        let pixels_a_byte = 8 / self.colours;
        for (index, (pixels, byte)) in row.as_chunks::<4>().0.chunks(pixels_a_byte).zip(to).enumerate() {
            let mut bits = 0;
            for (x, pixel) in (index * pixels_a_byte..).zip(pixels) {
                bits = match self.colours {
                    1 => bits << 1 | is_set(byte_luma(pixel), x),
                    _ => pixel.iter().fold(bits, |bits, &ink| bits << 1 | is_set(ink, x)),
                };
            }
            *byte = bits << (8 - pixels.len() * self.colours);
        }
    }

    /// Whether red, green and blue are equal in every pixel of a band.
    pub fn is_neutral(self, band: &[u8]) -> bool {
        if self.bits == 16 {
            let pixels = band.as_chunks::<2>().0.as_chunks::<4>().0;
            return pixels.iter().all(|[red, green, blue, _]| red == green && green == blue);
        }
        band.as_chunks::<4>().0.iter().all(|[red, green, blue, _]| red == green && green == blue)
    }

    /// Turns stored rows of grey, of 8 or 16 bits, back into the RGBA of a band.
    pub fn unpack_grey(self, rows: &[u8]) -> Vec<u8> {
        let channel_bytes = self.bits / 8;
        let mut band = Vec::with_capacity(4 * rows.len());
        for pixel in rows.chunks_exact(self.pixel_bytes()) {
            let (grey, alpha) = pixel.split_at(channel_bytes);
            let alpha = if self.alpha { alpha } else { &[u8::MAX; 2][..channel_bytes] };
            for channel in [grey, grey, grey, alpha] {
                band.extend_from_slice(channel);
            }
        }
        band
    }
}

/// Each pixel is copied whole, and its alpha then overwritten.
fn drop_alpha<const WHOLE: usize>(row: &[u8], to: &mut [u8]) {
    for (index, pixel) in row.as_chunks::<WHOLE>().0.iter().enumerate() {
        to[index * (WHOLE / 4 * 3)..][..WHOLE].copy_from_slice(pixel);
    }
}

fn luma(red: u16, green: u16, blue: u16) -> u16 {
    let [of_red, of_green, of_blue] = LUMA_WEIGHTS;
    let sum = of_red * u32::from(red) + of_green * u32::from(green) + of_blue * u32::from(blue);
    ((sum + (1 << 15)) >> 16) as u16
}

fn byte_luma(pixel: &[u8; 4]) -> u8 {
    luma(pixel[0].into(), pixel[1].into(), pixel[2].into()) as u8
}

/// Roberts's R2 sequence, from 0 to 254, so that black and white stay flat.
fn threshold(x: usize, y: usize) -> u8 {
    let turn = (x as u32).wrapping_mul(0xc13f_a9a9).wrapping_add((y as u32).wrapping_mul(0x91e1_0da6));
    (((turn >> 16) * 255) >> 16) as u8
}
