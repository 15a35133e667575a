//! From a direction to a place on a face of a cube, by OpenGL's table.

use super::lane::Lane;

/// The face that a direction meets.
pub struct Face<'k> {
    /// Whether it lies across x, and whether across y.
    is_across: [Lane<'k>; 2],
    /// The sign bit of the direction on that axis.
    sign: Lane<'k>,
}

impl<'k> Face<'k> {
    pub fn facing(direction: &[Lane<'k>]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| direction[axis].abs());
        let is_x = x.gt(y) & x.gt(z);
        let is_y = y.gt(z).and_not(is_x);
        let major = is_x.select(direction[0], is_y.select(direction[1], direction[2]));
        // A NaN's own sign differs between CPUs.
        Self { is_across: [is_x, is_y], sign: major.lt(0.0).select(i32::MIN, 0) }
    }

    /// Its layer of the texture.
    pub fn index(&self) -> Lane<'k> {
        let [is_x, is_y] = self.is_across;
        is_x.select(0, is_y.select(2, 4)).int_add(self.sign >> 31)
    }

    /// Splits a vector into its parts along the face's u, its v and its centre.
    fn turn(&self, vector: &[Lane<'k>]) -> [Lane<'k>; 3] {
        let [is_x, is_y] = self.is_across;
        let [x, y, z] = [0, 1, 2].map(|axis| vector[axis]);
        [
            is_x.select(-z ^ self.sign, is_y.select(x, x ^ self.sign)),
            is_y.select(z ^ self.sign, -y),
            is_x.select(x, is_y.select(y, z)) ^ self.sign,
        ]
    }

    /// Where the direction meets it, from 0 to 1.
    pub fn place(&self, direction: &[Lane<'k>]) -> [Lane<'k>; 2] {
        let [u, v, depth] = self.turn(direction);
        let scale = depth.with(0.5) / depth;
        [u, v].map(|along| along.mul_add(scale, 0.5))
    }

    /// How far that place moves as the direction takes a small step.
    pub fn movement(&self, direction: &[Lane<'k>], step: &[Lane<'k>]) -> [Lane<'k>; 2] {
        let turned = self.turn(direction);
        let step = self.turn(step);
        let scale = turned[2].with(0.5) / turned[2];
        [0, 1].map(|axis| (turned[axis] * scale).neg_mul_add(step[2] * 2.0, step[axis]) * scale)
    }
}
