//! The level of detail of a sample: how far its image is shrunk, as a power of two.

use screentone_ir::Shape;
use screentone_ir::graph::Rate;

use super::cube::Face;
use super::image::Image;
use super::lane::Lane;

/// An image counts as shrunk only past this level of detail. The derivatives of a picture that is read at its own size
/// carry rounding errors, which must not blur it.
const DEAD_ZONE: f32 = 1.0 / 256.0;
/// A pixel's step of up to this many texels gives a level of detail within the [`DEAD_ZONE`].
const UNSHRUNK_STEP: f32 = 1.001;
/// The polynomial for log2(1 + m) / m, from 0 to 1. The logarithm is within 0.001, and exact at both ends.
const MANTISSA_LOG2: [f32; 3] = [1.422_851_6, -0.582_031_25, 0.159_179_69];

pub struct Detail<'k> {
    pub level: Lane<'k>,
    /// Each lane that [is shrunk](Self::is_shrunk) is in one of these masks. They take less work to find than the
    /// level, and most samples need no more.
    pub signs: Vec<Lane<'k>>,
    /// This has only lanes whose level is 1 or more.
    pub is_halved: Lane<'k>,
}

impl<'k> Detail<'k> {
    pub fn exactly(level: Lane<'k>) -> Self {
        Self { level, signs: vec![level.gt(DEAD_ZONE)], is_halved: level.ge(1.0) }
    }

    pub fn biased(mut self, bias: Lane<'k>) -> Self {
        let biased = Self::exactly(self.level + bias);
        self.signs.push(bias.gt(0.0));
        if biased.is_shrunk().is(false) || self.signs.iter().any(|sign| sign.facts().rate == Rate::Pixel) {
            return biased;
        }
        Self { signs: self.signs, ..biased }
    }

    pub fn may_shrink(&self) -> Lane<'k> {
        self.signs.iter().fold(self.level.with(false), |any, &sign| any | sign)
    }

    pub fn is_shrunk(&self) -> Lane<'k> {
        self.level.gt(DEAD_ZONE)
    }
}

/// Whether a sample's u follows the column alone and its v the row alone, as in most filters of a picture.
pub fn is_separable(uv: &[Lane]) -> bool {
    let follows = |coordinate: Lane, rate: Rate| coordinate.facts().rate | rate == rate;
    matches!(*uv, [u, v] if follows(u, Rate::Column) && follows(v, Rate::Row))
}

impl Image {
    /// The level of detail at which the longer of a pixel's steps, in texture coordinates, is one texel.
    pub fn detail<'k>(&self, uv: &[Lane<'k>], steps: [Vec<Lane<'k>>; 2]) -> Detail<'k> {
        let size = self.first_level(uv[0]).size;
        let [dx, dy] = steps.map(|step| {
            let step =
                if self.shape == Shape::Cube { Face::facing(uv).movement(uv, &step).into() } else { step };
            let texels: Vec<Lane> = step.iter().zip(size).map(|(&step, side)| step * side.float()).collect();
            let (&last, others) = texels.split_last().expect("an image has axes");
            others.iter().fold(last * last, |sum, &texels| texels.mul_add(texels, sum))
        });
        // A NaN becomes 0 here, so that its bits are never read.
        let square = dx.greater(dy).greater(0.0);
        let signs = vec![square.gt(UNSHRUNK_STEP * UNSHRUNK_STEP)];
        Detail { level: rough_log2(square) * 0.5, signs, is_halved: square.ge(4.0) }
    }

    /// The level of detail from the derivatives of the coordinates, among the `active` lanes.
    pub fn implicit_detail<'k>(&self, uv: &[Lane<'k>], active: Lane<'k>) -> Detail<'k> {
        let derivatives = [Lane::derivative_x, Lane::derivative_y];
        let steps =
            derivatives.map(|derive| uv.iter().map(|&coordinate| derive(coordinate, active)).collect());
        let detail = self.detail(uv, steps);
        if !is_separable(uv) {
            return detail;
        }
        // Each coordinate is tested alone and in every lane, so that the tests are made once a column and once a row.
        // Its other derivative is 0 or NaN, and neither makes a step longer.
        let size = self.first_level(active).size;
        let signs = [0, 1].map(|axis| {
            let step = derivatives[axis](uv[axis], active.with(true));
            (step * size[axis].float()).abs().gt(UNSHRUNK_STEP)
        });
        Detail { signs: signs.into(), ..detail }
    }
}

/// The logarithm to base 2 of a float that is not negative, as closely as the weight of a mip level needs it.
fn rough_log2(value: Lane) -> Lane {
    let exponent = (value >> 23).int_add(-127).float();
    let mantissa = ((value & 0x007f_ffff) | 1.0) - 1.0;
    mantissa.mul_add(mantissa.polynomial(&MANTISSA_LOG2), exponent)
}
