//! From a colour to the words that are stored.

use screentone_ir::Encoding;

use super::bits::Bits;
use super::integer::CANONICAL_NAN;
use super::lane::Lane;
use crate::Format;

/// Adding this rounds a float below 256 into the lowest byte, and leaves the next two bytes clear.
const BYTE_ROUNDER: f32 = 8_388_608.0;
/// The same with the second byte set, which is an opaque alpha once blue is shifted into place.
const OPAQUE_ROUNDER: f32 = BYTE_ROUNDER + 65_280.0;

/// The red of a discarded pixel of a buffer. It is a NaN that packed data is unlikely to be, and a red
/// that does have these bits becomes the usual NaN.
pub const DISCARDED: u32 = 0xffb5_c39d;

pub fn words<'k>(
    colour: [Lane<'k>; 4],
    discarded: Lane<'k>,
    bits: &Bits,
    encoding: Encoding,
    format: Format,
) -> Vec<Lane<'k>> {
    let byte = match encoding {
        Encoding::Display | Encoding::Data => plain_byte,
        Encoding::Linear => gamma_byte,
    };
    let rgb = |blue_rounder| {
        let [red, green] = [colour[0], colour[1]].map(|value| byte(value, BYTE_ROUNDER));
        red | (green << 8) | (byte(colour[2], blue_rounder) << 16)
    };
    match format {
        Format::Rgba8 => vec![rgb(OPAQUE_ROUNDER)],
        Format::Rgba8WithAlpha => {
            vec![(rgb(BYTE_ROUNDER) & 0x00ff_ffff) | (plain_byte(colour[3], BYTE_ROUNDER) << 24)]
        }
        Format::Float => colour.map(Lane::visible_bits).to_vec(),
        Format::ByteBuffer => {
            let [red, green, blue, alpha] =
                colour.map(|value| (plain_byte(value, BYTE_ROUNDER) - BYTE_ROUNDER) / 255.0);
            vec![discarded.select(DISCARDED, red), green, blue, alpha]
        }
        Format::Buffer => {
            let stored = |channel: usize| match colour[channel] {
                value if bits.settles_channel(channel) => value.visible_bits(),
                value if channel == 0 => value.int_eq(DISCARDED).select(CANONICAL_NAN, value),
                value => value,
            };
            let [red, green, blue, alpha] = std::array::from_fn(stored);
            vec![discarded.select(DISCARDED, red), green, blue, alpha]
        }
    }
}

fn plain_byte(value: Lane, rounder: f32) -> Lane {
    value.saturate().mul_add(255.0, rounder)
}

/// 255 x^(1/2.2), within 0.02 before rounding: a cubic in the mantissa, times the exponent's share.
///
/// That share is the product of two tables of eight, which is what one AVX2 permute can index.
fn gamma_byte(light: Lane, rounder: f32) -> Lane {
    let table = |entry: fn(f64) -> f64| std::array::from_fn(|i| (entry(i as f64) as f32).to_bits());
    let fine = table(|low_bits| libm::exp2(low_bits / 2.2));
    let coarse = table(|high_bits| 255.0 * libm::exp2((8.0 * high_bits - 63.0) / 2.2));
    // From 2^-63 to 1 the exponent field is 64 plus six bits, all of which are set in 1.
    let light = light.greater(1e-12).lesser(1.0);
    let mantissa = light | 1.0;
    let cubic = mantissa.polynomial(&[0.416_984_05, 0.739_526_03, -0.181_479_3, 0.025_041_368]);
    cubic.mul_add((light >> 23).pick(fine) * (light >> 26).pick(coarse), rounder)
}
