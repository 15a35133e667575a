//! Makes a normal map from the height.

use screentone_ir::{Input, Op, Value};

use super::{Lowering, Values};
use crate::{Field, Normals};

impl Lowering<'_> {
    /// Returns the pixel's colour in the normal map. `values` has the relief.
    pub(super) fn normal(&mut self, values: &Values, normals: Normals) -> [Value; 3] {
        let relief = self.field(values, Field::Relief)[0];
        let rises = [0, 1].map(|axis| self.rise(axis));
        let code = &mut self.code;
        let strength = normals.strength as f32;
        // The normal leans away from the rise.
        let factors = [-strength, if normals.is_directx { strength } else { -strength }];
        let [x, y] = [0, 1].map(|axis| {
            let factor = code.float(factors[axis]);
            let depth = code.op(Op::Mul, &[relief, factor]);
            code.op(Op::Mul, &[rises[axis], depth])
        });
        let square = [x, y].into_iter().fold(self.one, |sum, lean| {
            let square = code.op(Op::Mul, &[lean, lean]);
            code.op(Op::Add, &[sum, square])
        });
        let length = code.op(Op::Sqrt, &[square]);
        let half = code.float(0.5);
        let scale = code.op(Op::Div, &[half, length]);
        [x, y, self.one].map(|component| {
            let scaled = code.op(Op::Mul, &[component, scale]);
            code.op(Op::Add, &[scaled, half])
        })
    }

    /// Returns how much the height rises along an axis, over a distance of the picture's own height.
    ///
    /// It is measured between the pixel's two edges. Those never leave the picture, so the map tiles if the height does.
    /// Neighbours share an edge to the bit, so exactly one of them sees a hard step.
    fn rise(&mut self, axis: usize) -> Value {
        let code = &mut self.code;
        let centre = code.input([Input::X, Input::Y][axis]);
        let side = code.input([Input::Width, Input::Height][axis]);
        // A picture that is drawn larger than it is seen has pixels of less than 1.
        let pixel = code.op([Op::DerivativeX, Op::DerivativeY][axis], &[centre]);
        let pixel = code.op(Op::Abs, &[pixel]);
        let least_share = code.float(Normals::LEAST_SPAN as f32);
        let least = code.op(Op::Mul, &[side, least_share]);
        let span = code.op(Op::Max, &[pixel, least]);
        let half = code.float(0.5);
        let reach = code.op(Op::Mul, &[span, half]);
        let edges = [Op::Sub, Op::Add].map(|op| {
            let edge = code.op(op, &[centre, reach]);
            code.op(Op::Clamp, &[edge, self.zero, side])
        });
        let [before, after] = edges.map(|edge| {
            let mut uv = self.uv;
            uv[axis] = self.code.op(Op::Div, &[edge, side]);
            let values = self.values(&[Field::Height], uv);
            self.field(&values, Field::Height)[0]
        });

        let code = &mut self.code;
        code.set_location(Some(self.material.0.provenance.fragment()));
        let rise = code.op(Op::Sub, &[after, before]);
        let run = code.op(Op::Sub, &[edges[1], edges[0]]);
        // Both edges of a helper pixel outside the picture are at its border.
        let run = code.op(Op::Max, &[run, least_share]);
        let slope = code.op(Op::Div, &[rise, run]);
        let unit = code.input(Input::Height);
        code.op(Op::Mul, &[slope, unit])
    }
}
