//! From a direction to a place on a face of a cube, by OpenGL's table.

use screentone_ir::Shape;

use super::lane::Lane;

/// The texels of a cube's faces, each with a border of those that adjoin it, so that filtering crosses an edge.
pub fn bordered(side: u32) -> impl Iterator<Item = usize> {
    let side = i64::from(side);
    let faces = Shape::CUBE_FACES.map(|face| face.map(|axis| axis.map(i64::from)));
    let places =
        (0..6).flat_map(move |face| (-1..=side).flat_map(move |y| (-1..=side).map(move |x| (face, x, y))));
    places.map(move |(face, x, y): (usize, i64, i64)| {
        // In half texels from the middle of the cube.
        let place = [2 * x + 1 - side, 2 * y + 1 - side, side];
        let direction = [0, 1, 2].map(|axis| (0..3).map(|at| faces[face][at][axis] * place[at]).sum::<i64>());
        let along = |vector: [i64; 3]| (0..3).map(|axis| vector[axis] * direction[axis]).sum::<i64>();
        let face = (0..6).max_by_key(|&face| along(faces[face][2])).unwrap_or(face);
        let [x, y] = [0, 1].map(|axis| ((along(faces[face][axis]) + side - 1) / 2).clamp(0, side - 1));
        ((face as i64 * side + y) * side + x) as usize
    })
}

/// The face that a direction meets.
pub struct Face<'k> {
    /// Whether it lies across x, and whether across y.
    is_across: [Lane<'k>; 2],
    /// The sign bit of the direction on that axis.
    sign: Lane<'k>,
}

impl<'k> Face<'k> {
    pub fn of(direction: &[Lane<'k>]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| direction[axis].abs());
        let is_x = x.gt(y) & x.gt(z);
        let is_y = y.gt(z).and_not(is_x);
        let major = is_x.select(direction[0], is_y.select(direction[1], direction[2]));
        // A NaN's own sign differs between CPUs.
        Self { is_across: [is_x, is_y], sign: major.lt(0.0).select(i32::MIN, 0) }
    }

    /// Its layer.
    pub fn index(&self) -> Lane<'k> {
        let [is_x, is_y] = self.is_across;
        is_x.select(0, is_y.select(2, 4)).int_add(self.sign >> 31)
    }

    /// A vector along its u, its v and its centre.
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
