//! Reading a cube whose six faces a pass has drawn side by side in one flat buffer.

use screentone_ir::{Blend, Filter, Level, Lookup, Op, Shape};

use super::function::Translation;
use super::scalar::Scalar;
use super::texture::Detail;
use crate::Reading;

const SIDE: f32 = Reading::FACE_SIDE as f32;

impl Translation<'_, '_> {
    /// Samples the cube in a direction.
    ///
    /// Each axis gives one lookup, in the face on the direction's side of it, kept half a texel inside that face. The
    /// face that the direction meets has weight 1, and another has weight only within half a texel of their shared
    /// edge. Their mean is then what a filter across that edge gives.
    pub fn sample_faces(
        &mut self,
        sampler: u32,
        filter: Filter,
        direction: &[Scalar],
        detail: &Detail,
    ) -> Vec<Scalar> {
        let sizes = self.each(Op::Abs, &[direction]);
        let greatest = self.fold(Op::Max, &sizes);
        let on_cube = self.each(Op::Div, &[direction, &[greatest]]);
        let level =
            if filter.levels.is_some() { self.face_level(direction, greatest, detail) } else { 0.0.into() };
        let coarsest = self.unary(Op::Ceil, level);
        let texel = self.unary(Op::Exp2, coarsest);
        // A face runs from -1 to 1, so this is half of a texel.
        let margin = self.binary(Op::Div, texel, SIDE);
        let inside = self.binary(Op::Sub, 1.0, margin);
        let least = self.unary(Op::Neg, inside);
        let kept = self.each(Op::Clamp, &[&on_cube, &[least], &[inside]]);

        let mut nearest = Vec::new();
        let mut sum = vec![Scalar::from(0.0); 4];
        let mut total = Scalar::from(0.0);
        for axis in [2, 1, 0] {
            let texel = self.sample_face(sampler, axis, direction[axis], &kept, level);
            if filter.magnify == Blend::Nearest {
                let is_met = self.binary(Op::Eq, sizes[axis], greatest);
                nearest =
                    if axis == 2 { texel } else { self.each(Op::Select, &[&[is_met], &texel, &nearest]) };
                continue;
            }
            let size = self.unary(Op::Abs, on_cube[axis]);
            let overlap = self.binary(Op::Sub, size, inside);
            let share = self.binary(Op::Div, overlap, margin);
            let share = self.op(Op::Clamp, &[share, 0.0.into(), 1.0.into()]);
            let rest = self.binary(Op::Sub, 2.0, share);
            let weight = self.binary(Op::Div, share, rest);
            // A texel that has no weight must not spread an infinity or a NaN.
            let counts = self.binary(Op::Lt, 0.0, weight);
            let weighted = self.scale(&texel, weight);
            let weighted = self.each(Op::Select, &[&[counts], &weighted, &[0.0.into()]]);
            sum = self.each(Op::Add, &[&sum, &weighted]);
            total = self.binary(Op::Add, total, weight);
        }
        if filter.magnify == Blend::Nearest {
            return nearest;
        }
        let total = self.binary(Op::Max, total, 1.0);
        self.each(Op::Div, &[&sum, &[total]])
    }

    /// Samples the face across an axis, on the side that `along` is on.
    fn sample_face(
        &mut self,
        sampler: u32,
        axis: usize,
        along: Scalar,
        point: &[Scalar],
        level: Scalar,
    ) -> Vec<Scalar> {
        let [columns, rows] = Reading::FACE_GRID;
        let mut in_face = |face: usize| {
            let cell = [face as u32 % columns, face as u32 / columns];
            [(0, columns), (1, rows)].map(|(side, count)| {
                let towards = Shape::CUBE_FACES[face][side];
                let index = towards.iter().position(|&part| part != 0).expect("it is an axis");
                let half = self.binary(Op::Mul, point[index], 0.5 * f32::from(towards[index]));
                let in_cells = self.binary(Op::Add, half, cell[side] as f32 + 0.5);
                self.binary(Op::Div, in_cells, count as f32)
            })
        };
        let positive = in_face(2 * axis);
        let negative = in_face(2 * axis + 1);
        let is_negative = self.binary(Op::Lt, along, 0.0);
        let uv = self.each(Op::Select, &[&[is_negative], &negative, &positive]);
        let lookup =
            Lookup::Filtered { uv: self.values(&uv), level: Level::Exact(self.value(level)), offset: [0; 3] };
        self.push_sample(sampler, lookup)
    }

    /// The mip level, from how far the direction moves across a face from one pixel to the next.
    fn face_level(&mut self, direction: &[Scalar], greatest: Scalar, detail: &Detail) -> Scalar {
        let texels = self.binary(Op::Div, 0.5 * SIDE, greatest);
        let level = self.level_of_detail(direction, &[texels], detail);
        self.op(Op::Clamp, &[level, 0.0.into(), (Reading::FACE_SIDE.ilog2() as f32).into()])
    }
}
