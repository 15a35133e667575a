//! Running a vertex shader at the picture's corners, and interpolating what it gives.
//!
//! The picture is a strip of two triangles. The corners' values depend only on uniforms, so the CPU back end works them
//! out once a frame.

use rustc_hash::FxHashMap;
use screentone_ir::{FunctionBuilder, FunctionId, Input, Op, Stmt, Type, Value};

use super::function::Translation;
use super::scalar::{Scalar, Scalars};
use super::{Id, Reader, Result, Stage};
use crate::names::{self, CLIP};

/// The corners, in the order of the strip. Its triangles are the first three and the last three.
const CORNERS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
/// A pixel on the diagonal must belong to one of the triangles, however its weights round.
const EDGE_SLACK: f32 = 1e-6;

/// A translated vertex shader.
pub struct Vertex {
    /// It takes a corner, and returns the four numbers of its position and then the scalars of each varying.
    function: FunctionId,
    /// The name of each varying, and how many scalars it has.
    varyings: Vec<(String, usize)>,
    /// Whether it may move the corners.
    moves: bool,
}

impl Reader<'_> {
    /// Translates a vertex shader, for a fragment shader whose inputs have these names and types.
    pub fn read_vertex(&mut self, stage: &Stage, wanted: &[(&str, Vec<Type>)]) -> Result<Vertex> {
        let module = self.module;
        let globals = self.sorted_globals(stage);
        let named: FxHashMap<&str, Id> =
            globals.iter().map(|&(id, _)| (names::original(module.name(id)), id)).collect();
        let clip = named.get(CLIP).copied().ok_or_else(|| super::unexpected("no position"))?;
        let mut returned = vec![clip];
        let mut results = vec![Type::F32; 4];
        let mut varyings = Vec::new();
        for (name, types) in wanted {
            if let Some(&id) = named.get(name)
                && module.scalar_types(id)? == *types
            {
                returned.push(id);
                results.extend(types);
                varyings.push(((*name).to_owned(), types.len()));
            }
        }

        let mut entry = Translation::new(self, FunctionBuilder::new("corner", &[Type::F32; 2], &results));
        let corner = [0, 1].map(|index| Scalar::Value(Value(index)));
        for (id, global) in globals {
            if !super::interface::is_input(global) {
                entry.declare_global(id, global, true)?;
                continue;
            }
            let zeros = Scalar::zeros(module.layout(id)?);
            entry.reader.private.insert(id);
            entry.store(id, if zeros.len() == 2 { corner.into() } else { zeros })?;
        }
        entry.call(module.main, &[])?;
        let mut scalars = Vec::new();
        for id in returned {
            scalars.extend_from_slice(&entry.load(id)?);
        }
        let values = entry.values(&scalars);
        entry.builder.push(Stmt::Return(values));
        // The host's own function sets the position once.
        Ok(Vertex { function: entry.finish(), varyings, moves: module.usage(clip).writes > 1 })
    }
}

impl Translation<'_, '_> {
    /// The value of each varying at the pixel. The entry returns transparent black if no triangle covers that.
    pub fn interpolate(
        &mut self,
        vertex: &Vertex,
        is_flat: impl Fn(&str) -> bool,
    ) -> FxHashMap<String, Scalars> {
        let corners = CORNERS.map(|corner| {
            let arguments = self.values(&corner.map(Scalar::from));
            let types = self.reader.program.functions[vertex.function.index()].results.clone();
            let results: Vec<Value> = types.into_iter().map(|ty| self.builder.fresh(ty)).collect();
            self.builder.push(Stmt::Call { function: vertex.function, arguments, results: results.clone() });
            results.into_iter().map(Scalar::Value).collect::<Vec<_>>()
        });
        let position = [Input::X, Input::Y].map(Scalar::Input);
        let size = [Input::Width, Input::Height].map(Scalar::Input);
        let uv = self.each(Op::Div, &[&position, &size]);
        let (is_second, weights) =
            if vertex.moves { self.moved_weights(&corners, &uv) } else { self.plain_weights(&uv) };

        let mut index = 4;
        let mut varyings = FxHashMap::default();
        for (name, count) in &vertex.varyings {
            let mut scalars = Vec::new();
            for at in index..index + count {
                let [first, right, top, last] = corners.each_ref().map(|corner| corner[at]);
                // A value that is not interpolated comes from the last corner of its triangle.
                if is_flat(name) || self.type_of(first) != Type::F32 {
                    scalars.push(self.op(Op::Select, &[is_second, last, top]));
                    continue;
                }
                // Differences keep a value exact if it is the same at every corner.
                let own = self.op(Op::Select, &[is_second, last, first]);
                let towards = self.each(Op::Sub, &[&[right, top], &[own]]);
                let change = self.dot(&towards, &weights);
                scalars.push(self.binary(Op::Add, own, change));
            }
            index += count;
            varyings.insert(name.clone(), scalars.into());
        }
        varyings
    }

    /// Whether a pixel is in the second triangle, and the weights there of the two corners that the triangles share.
    fn plain_weights(&mut self, uv: &[Scalar]) -> (Scalar, Vec<Scalar>) {
        let sum = self.binary(Op::Add, uv[0], uv[1]);
        let is_second = self.binary(Op::Lt, 1.0, sum);
        let mirrored = self.each(Op::Sub, &[&[1.0.into()], &[uv[1], uv[0]]]);
        (is_second, self.each(Op::Select, &[&[is_second], &mirrored, uv]))
    }

    /// The same for corners that may be anywhere, with perspective. The second triangle is drawn over the first.
    fn moved_weights(&mut self, corners: &[Vec<Scalar>; 4], uv: &[Scalar]) -> (Scalar, Vec<Scalar>) {
        let twice = self.scale(uv, 2.0.into());
        let mut pixel = self.each(Op::Sub, &[&twice, &[1.0.into()]]);
        pixel.push(1.0.into());
        let [first, second] =
            [0, 3].map(|own| self.triangle([&corners[own], &corners[1], &corners[2]], &pixel));
        let is_covered = self.binary(Op::Or, first.0, second.0);
        let condition = self.value(is_covered);
        self.builder.open();
        let black = self.values(&[0.0.into(); 4]);
        self.builder.push(Stmt::Return(black));
        let otherwise = self.builder.close();
        self.builder.push(Stmt::If { condition, then: Default::default(), otherwise });
        (second.0, self.each(Op::Select, &[&[second.0], &second.1, &first.1]))
    }

    /// Whether a triangle covers a pixel, and the weights of its last two corners.
    ///
    /// The corners' x, y and w are the columns of a matrix. Its inverse takes the pixel to weights that are all
    /// positive just where the triangle lies in front of the eye, so no corner need be clipped or divided by its w.
    fn triangle(&mut self, corners: [&[Scalar]; 3], pixel: &[Scalar]) -> (Scalar, Vec<Scalar>) {
        let matrix = corners.map(|corner| [corner[0], corner[1], corner[3]]).concat();
        let inverse = self.inverse(&matrix);
        let weights = self.product(&inverse, pixel, 3);
        let depth = self.dot(&weights, &corners.map(|corner| corner[2]));
        let depth = self.unary(Op::Abs, depth);
        let mut tests = self.each(Op::Le, &[&[(-EDGE_SLACK).into()], &weights]);
        tests.push(self.binary(Op::Le, depth, 1.0 + EDGE_SLACK));
        let total = self.fold(Op::Add, &weights);
        (self.fold(Op::And, &tests), self.each(Op::Div, &[&weights[1..], &[total]]))
    }
}
