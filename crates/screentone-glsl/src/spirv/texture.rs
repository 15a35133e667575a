//! The texture functions.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{ImageOperands, Op as Spirv};
use screentone_ir::{Expr, Invalid, Level, Lookup, Op, SamplerId, Shape, Stmt, Type};

use super::function::Translation;
use super::layout::Leaf;
use super::module::first_ids;
use super::scalar::Scalar;
use super::{Id, Result, unexpected};
use crate::{Reading, Sampler};

/// The arguments that choose a level of detail. Each is empty if it is not given.
#[derive(Default)]
pub struct Detail {
    bias: Vec<Scalar>,
    level: Vec<Scalar>,
    dx: Vec<Scalar>,
    dy: Vec<Scalar>,
}

/// A call of a texture function, for one of the samplers that it may be given.
struct Call<'a> {
    instruction: &'a Instruction,
    sampler: u32,
    /// The sampler's type in GLSL.
    kind: &'static str,
    shape: Shape,
    reading: Reading,
    coordinates: &'a [Scalar],
    detail: Detail,
    /// One offset in texels, or for `textureGatherOffsets` four.
    offset: Vec<Scalar>,
    /// The channel that a gather reads.
    component: Option<Scalar>,
}

impl<'a> Call<'a> {
    /// `operands` are those after the sampler.
    fn new(
        instruction: &'a Instruction,
        sampler: u32,
        described: &Sampler,
        operands: &[&'a [Scalar]],
    ) -> Option<Self> {
        let given = |flag| {
            (instruction.operands.iter())
                .any(|operand| matches!(operand, Operand::ImageOperands(flags) if flags.intersects(flag)))
        };
        let mut operands = operands.iter().copied();
        let coordinates = operands.next().unwrap_or_default();
        let is_gather = instruction.class.opcode == Spirv::ImageGather;
        let component = if is_gather { operands.next()?.first().copied() } else { None };
        let mut next =
            |flag| if given(flag) { operands.next().unwrap_or_default().to_vec() } else { Vec::new() };
        // They come in the order of their flags.
        let detail = Detail {
            bias: next(ImageOperands::BIAS),
            level: next(ImageOperands::LOD),
            dx: next(ImageOperands::GRAD),
            dy: next(ImageOperands::GRAD),
        };
        let offset = next(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS);
        let Sampler { kind, reading, .. } = *described;
        let shape = Shape::of_sampler(kind)?;
        Some(Self { instruction, sampler, kind, shape, reading, coordinates, detail, offset, component })
    }

    /// How many coordinates the shader gives.
    fn dimensions(&self) -> usize {
        if self.kind == Sampler::LINE { 1 } else { self.shape.coordinates() }
    }

    /// The shader's coordinates, without the one that a projection divides by.
    fn point(&self) -> Result<&'a [Scalar]> {
        self.coordinates.get(..self.dimensions()).ok_or_else(|| unexpected(self.instruction))
    }
}

impl Translation<'_, '_> {
    pub fn texture(
        &mut self,
        instruction: &Instruction,
        id: Id,
        operands: &[&[Scalar]],
    ) -> Result<Vec<Scalar>> {
        let ([[sampler], operands @ ..], Some(Leaf::Sampler(kind))) =
            (operands, self.module.layout(first_ids::<1>(instruction)?[0])?.leaf())
        else {
            return Err(unexpected(instruction));
        };
        let candidates: Vec<u32> = match *sampler {
            Scalar::Sampler(known) => vec![known],
            _ => (0..)
                .zip(&self.reader.samplers)
                .filter(|(_, other)| other.kind == kind)
                .map(|(at, _)| at)
                .collect(),
        };
        let mut found: Option<Vec<Scalar>> = None;
        for candidate in candidates {
            self.reader.spend(1)?;
            let described = &mut self.reader.samplers[candidate as usize];
            described.is_read = true;
            let result = match Call::new(instruction, candidate, described, operands) {
                Some(call) => self.texture_call(call)?,
                None => self.unbound_result(id, instruction.class.opcode == Spirv::ImageQuerySizeLod)?,
            };
            // GLSL ES 1.00 lets a loop's counter index samplers. Unrolling folds this choice away.
            found = Some(match found {
                None => result,
                Some(earlier) => {
                    let is_chosen = self.binary(Op::Eq, *sampler, Scalar::Sampler(candidate));
                    self.each(Op::Select, &[&[is_chosen], &result, &earlier])
                }
            });
        }
        found.ok_or_else(|| unexpected(instruction))
    }

    /// Returns what a sampler that can never be bound gives: sizes of 1, the colour (0, 0, 0, 1), or a shadow of 0.
    fn unbound_result(&self, id: Id, is_size: bool) -> Result<Vec<Scalar>> {
        let component = |(at, zero): (usize, &Scalar)| match *zero {
            Scalar::Const(Type::F32, _) if at == 3 => Scalar::from(1.0),
            Scalar::Const(ty, _) if at == 3 || is_size => Scalar::Const(ty, 1),
            zero => zero,
        };
        Ok(Scalar::zeros(self.module.layout(id)?).iter().enumerate().map(component).collect())
    }

    fn texture_call(&mut self, call: Call) -> Result<Vec<Scalar>> {
        match call.instruction.class.opcode {
            Spirv::ImageQuerySizeLod | Spirv::ImageQuerySize => {
                let mut sides = self.sides(&call, call.coordinates.first().copied().unwrap_or(0.into()));
                sides.truncate(call.dimensions());
                Ok(sides)
            }
            Spirv::ImageQueryLevels => {
                let last = self.last_level(&call);
                Ok(vec![self.binary(Op::Add, last, 1)])
            }
            Spirv::ImageQueryLod => self.query_level(&call),
            Spirv::ImageFetch => self.fetch(&call),
            Spirv::ImageGather => self.gather(&call),
            Spirv::ImageSampleImplicitLod | Spirv::ImageSampleExplicitLod => {
                let point = call.point()?.to_vec();
                self.sample(call, point)
            }
            Spirv::ImageSampleProjImplicitLod | Spirv::ImageSampleProjExplicitLod => {
                let divisor =
                    call.coordinates.get(call.dimensions()).ok_or_else(|| unexpected(call.instruction))?;
                let point = self.each(Op::Div, &[call.point()?, &[*divisor]]);
                self.sample(call, point)
            }
            _ => Err(unexpected(call.instruction)),
        }
    }

    /// The width, the height and a volume's depth at a mip level, as `I32`.
    fn sides(&mut self, call: &Call, level: Scalar) -> Vec<Scalar> {
        if call.shape == Shape::Cube && call.reading.buffer.is_some() {
            let side = self.binary(Op::Shr, Reading::FACE_SIDE as i32, level);
            return vec![self.binary(Op::Max, side, 1); 2];
        }
        let level = self.value(level);
        let axes = if call.shape == Shape::Volume { 3 } else { 2 };
        let sides = (0..axes).map(|axis| Expr::TextureSide(SamplerId(call.sampler), axis, level));
        sides.map(|side| Scalar::Value(self.builder.define(Type::I32, side))).collect()
    }

    /// The sides of the first level, as floats.
    fn size(&mut self, call: &Call) -> Vec<Scalar> {
        let sides = self.sides(call, 0.into());
        self.each(Op::Convert(Type::F32), &[&sides])
    }

    /// The number of the last level that a full set of mipmaps has.
    fn last_level(&mut self, call: &Call) -> Scalar {
        let sides = self.sides(call, 0.into());
        let longest = self.fold(Op::Max, &sides);
        self.highest_bit(longest)
    }

    /// `textureQueryLod`: the level that would be read, and the same before it is clamped.
    fn query_level(&mut self, call: &Call) -> Result<Vec<Scalar>> {
        let mut size = self.size(call);
        size.truncate(call.dimensions());
        let level = self.level_of_detail(call.point()?, &size, &Detail::default());
        let last = self.last_level(call);
        let last = self.unary(Op::Convert(Type::F32), last);
        Ok(vec![self.op(Op::Clamp, &[level, 0.0.into(), last]), level])
    }

    /// The level of detail at a point, of whose units each has `texels`.
    pub fn level_of_detail(&mut self, point: &[Scalar], texels: &[Scalar], detail: &Detail) -> Scalar {
        if let [level] = detail.level[..] {
            return level;
        }
        let squares =
            [(Op::DerivativeX, &detail.dx), (Op::DerivativeY, &detail.dy)].map(|(derivative, given)| {
                let step = if given.is_empty() { self.each(derivative, &[point]) } else { given.clone() };
                let step = self.each(Op::Mul, &[&step, texels]);
                self.dot(&step, &step)
            });
        let longest = self.fold(Op::Max, &squares);
        let twice = self.unary(Op::Log2, longest);
        let level = self.binary(Op::Mul, twice, 0.5);
        self.binary(Op::Add, level, detail.bias.first().copied().unwrap_or(0.0.into()))
    }

    fn fetch(&mut self, call: &Call) -> Result<Vec<Scalar>> {
        let mut xy = call.point()?.to_vec();
        if !call.offset.is_empty() {
            xy = self.each(Op::Add, &[&xy, &call.offset]);
        }
        let level = call.detail.level.first().copied().unwrap_or(0.into());
        if call.kind == Sampler::LINE {
            let height = self.sides(call, level)[1];
            xy.push(self.binary(Op::Shr, height, 1));
        } else if call.reading.is_top_down && call.shape == Shape::Flat {
            let height = self.sides(call, level)[1];
            let top = self.binary(Op::Sub, height, 1);
            xy[1] = self.binary(Op::Sub, top, xy[1]);
        }
        let level = self.value(level);
        let lookup = Lookup::Texel { xy: self.values(&xy), level };
        let texel = self.push_sample(call.sampler, lookup);
        Ok(self.decode(texel, call.reading))
    }

    /// Reads one channel of the four texels around a point. Each is sampled at its centre, so that the wrap applies.
    fn gather(&mut self, call: &Call) -> Result<Vec<Scalar>> {
        let (Shape::Flat, Some(Scalar::Const(_, channel @ 0..4))) = (call.shape, call.component) else {
            return Err(Invalid::Refused("`textureGather` is supported only for flat images".into()));
        };
        let size = self.size(call);
        let point = call.point()?;
        let in_texels = if call.kind == Sampler::RECTANGLE {
            point.to_vec()
        } else {
            self.each(Op::Mul, &[point, &size])
        };
        let shifted = self.each(Op::Sub, &[&in_texels, &[0.5.into()]]);
        let first = self.each(Op::Floor, &[&shifted]);
        let offsets = self.each(Op::Convert(Type::F32), &[&call.offset]);
        let mut gathered = Vec::new();
        for (index, corner) in [[0.5, 1.5], [1.5, 1.5], [1.5, 0.5], [0.5, 0.5]].into_iter().enumerate() {
            // With an offset for each, all four are taken from the first corner.
            let (corner, offset) = match offsets.len() {
                8 => ([0.5, 0.5], &offsets[2 * index..][..2]),
                _ => (corner, &offsets[..]),
            };
            let mut centre = self.each(Op::Add, &[&first, &corner.map(Scalar::from)]);
            if !offset.is_empty() {
                centre = self.each(Op::Add, &[&centre, offset]);
            }
            let mut uv = self.each(Op::Div, &[&centre, &size]);
            if call.reading.is_top_down {
                uv[1] = self.binary(Op::Sub, 1.0, uv[1]);
            }
            let level = Level::Exact(self.value(0.0.into()));
            let lookup = Lookup::Filtered { uv: self.values(&uv), level, offset: [0; 3] };
            let texel = self.push_sample(call.sampler, lookup);
            gathered.push(self.decode(texel, call.reading)[channel as usize]);
        }
        Ok(gathered)
    }

    fn sample(&mut self, mut call: Call, mut uv: Vec<Scalar>) -> Result<Vec<Scalar>> {
        if let (Shape::Cube, Some(filter)) = (call.shape, call.reading.buffer) {
            return Ok(self.sample_faces(call.sampler, filter, &uv, &call.detail));
        }
        if call.kind == Sampler::LINE {
            // A line is the middle row of a flat image.
            uv.push(0.5.into());
            for gradient in
                [&mut call.detail.dx, &mut call.detail.dy].into_iter().filter(|given| !given.is_empty())
            {
                gradient.push(0.0.into());
            }
        } else if call.kind == Sampler::RECTANGLE {
            let size = self.size(&call);
            uv = self.each(Op::Div, &[&uv, &size]);
            call.detail = Detail { level: vec![0.0.into()], ..Detail::default() };
        }
        let mut offset = [0; 3];
        for (texels, given) in offset.iter_mut().zip(&call.offset) {
            let Scalar::Const(_, bits) = *given else { return Err(unexpected(call.instruction)) };
            *texels = bits as i32;
        }
        if call.reading.is_top_down && call.shape == Shape::Flat {
            uv[1] = self.binary(Op::Sub, 1.0, uv[1]);
            offset[1] = offset[1].wrapping_neg();
        }
        let Detail { bias, level, dx, dy } = &call.detail;
        let level = match (&level[..], &dx[..]) {
            (&[level], _) => Level::Exact(self.value(level)),
            (_, []) => Level::Implicit { bias: bias.first().map(|&bias| self.value(bias)) },
            _ => Level::Gradient { dx: self.values(dx), dy: self.values(dy) },
        };
        let lookup = Lookup::Filtered { uv: self.values(&uv), level, offset };
        let texel = self.push_sample(call.sampler, lookup);
        Ok(self.decode(texel, call.reading))
    }

    pub fn push_sample(&mut self, sampler: u32, lookup: Lookup) -> Vec<Scalar> {
        let results = [Type::F32; 4].map(|ty| self.builder.fresh(ty));
        self.builder.push(Stmt::Sample { sampler: SamplerId(sampler), lookup: Box::new(lookup), results });
        results.map(Scalar::Value).into()
    }

    /// Gives a sample what its host's texture format would.
    fn decode(&mut self, mut texel: Vec<Scalar>, reading: Reading) -> Vec<Scalar> {
        if reading.is_srgb {
            for channel in &mut texel[..3] {
                let toe = self.binary(Op::Div, *channel, 12.92);
                let lifted = self.binary(Op::Add, *channel, 0.055);
                let base = self.binary(Op::Div, lifted, 1.055);
                let base = self.binary(Op::Max, base, 0.0);
                let curve = self.binary(Op::Pow, base, 2.4);
                let is_dark = self.binary(Op::Le, *channel, 0.040_45);
                *channel = self.op(Op::Select, &[is_dark, toe, curve]);
            }
        }
        if reading.is_opaque {
            texel[3] = 1.0.into();
        }
        texel
    }
}
