//! The texture functions.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{ImageOperands, Op as Spirv};
use screentone_ir::{Expr, Level, Lookup, Op, SamplerId, Shape, Stmt, Type, Value};

use super::function::Translation;
use super::layout::Leaf;
use super::module::first_ids;
use super::scalar::Scalar;
use super::{Id, Result, unexpected};

/// The arguments after the coordinates.
#[derive(Default)]
struct Extras<'a> {
    bias: &'a [Scalar],
    level: &'a [Scalar],
    dx: &'a [Scalar],
    dy: &'a [Scalar],
    offset: &'a [Scalar],
}

impl<'a> Extras<'a> {
    fn new(instruction: &Instruction, operands: &[&'a [Scalar]]) -> Self {
        let given = |flag| {
            (instruction.operands.iter())
                .any(|operand| matches!(operand, Operand::ImageOperands(flags) if flags.intersects(flag)))
        };
        let mut operands = operands.iter().copied();
        let mut next = |flag| given(flag).then(|| operands.next()).flatten().unwrap_or_default();
        // They come in the order of their flags.
        Self {
            bias: next(ImageOperands::BIAS),
            level: next(ImageOperands::LOD),
            dx: next(ImageOperands::GRAD),
            dy: next(ImageOperands::GRAD),
            offset: next(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET),
        }
    }
}

impl Translation<'_, '_> {
    pub fn texture(
        &mut self,
        instruction: &Instruction,
        id: Id,
        operands: &[&[Scalar]],
    ) -> Result<Vec<Scalar>> {
        let ([[sampler], coordinates, extras @ ..], Some(Leaf::Sampler(kind))) =
            (operands, self.module.layout(first_ids::<1>(instruction)?[0])?.leaf())
        else {
            return Err(unexpected(instruction));
        };
        let is_size = instruction.class.opcode == Spirv::ImageQuerySizeLod;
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
            self.reader.samplers[candidate as usize].is_read = true;
            let result = match Shape::of_sampler(kind) {
                None => self.unbound_result(id, is_size)?,
                Some(shape) if is_size => {
                    let sampler = SamplerId(candidate);
                    let level = self.value(coordinates[0]);
                    let sides = (0..2 + u8::from(shape == Shape::Volume))
                        .map(|axis| Expr::TextureSide(sampler, axis, level));
                    sides.map(|side| Scalar::Value(self.builder.define(Type::I32, side))).collect()
                }
                Some(shape) => {
                    let extras = Extras::new(instruction, extras);
                    let lookup =
                        Box::new(self.lookup(instruction, shape.coordinates(), coordinates, &extras)?);
                    let results = [Type::F32; 4].map(|ty| self.builder.fresh(ty));
                    self.builder.push(Stmt::Sample { sampler: SamplerId(candidate), lookup, results });
                    results.map(Scalar::Value).into()
                }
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

    /// Sizes of 1, the colour (0, 0, 0, 1), or a shadow of 0.
    fn unbound_result(&self, id: Id, is_size: bool) -> Result<Vec<Scalar>> {
        let component = |(at, zero): (usize, &Scalar)| match *zero {
            Scalar::Const(Type::F32, _) if at == 3 => Scalar::from(1.0),
            Scalar::Const(ty, _) if at == 3 || is_size => Scalar::Const(ty, 1),
            zero => zero,
        };
        Ok(Scalar::zeros(self.module.layout(id)?).iter().enumerate().map(component).collect())
    }

    fn lookup(
        &mut self,
        instruction: &Instruction,
        count: usize,
        coordinates: &[Scalar],
        extras: &Extras,
    ) -> Result<Lookup> {
        let point = |this: &mut Self, point: &[Scalar]| -> Result<Vec<Value>> {
            Ok(this.values(point.get(..count).ok_or_else(|| unexpected(instruction))?))
        };
        let uv = match (instruction.class.opcode, coordinates) {
            (Spirv::ImageSampleImplicitLod | Spirv::ImageSampleExplicitLod, _) => coordinates.to_vec(),
            (Spirv::ImageSampleProjImplicitLod | Spirv::ImageSampleProjExplicitLod, _)
                if coordinates.len() > count =>
            {
                self.each(Op::Div, &[&coordinates[..count], &[coordinates[count]]])
            }
            (Spirv::ImageFetch, _) => {
                let xy = match extras.offset {
                    [] => coordinates.to_vec(),
                    offset => self.each(Op::Add, &[coordinates, offset]),
                };
                let level = self.value(extras.level.first().copied().unwrap_or(0.into()));
                return Ok(Lookup::Texel { xy: point(self, &xy)?, level });
            }
            _ => return Err(unexpected(instruction)),
        };
        let offset = match *extras.offset {
            [] => [0; 3],
            [Scalar::Const(_, x), Scalar::Const(_, y)] => [x as i32, y as i32, 0],
            [Scalar::Const(_, x), Scalar::Const(_, y), Scalar::Const(_, z)] => [x as i32, y as i32, z as i32],
            _ => return Err(unexpected(instruction)),
        };
        let level = match (extras.level, extras.dx) {
            (&[level], _) => Level::Exact(self.value(level)),
            (_, []) => Level::Implicit { bias: extras.bias.first().map(|&bias| self.value(bias)) },
            _ => Level::Gradient { dx: point(self, extras.dx)?, dy: point(self, extras.dy)? },
        };
        Ok(Lookup::Filtered { uv: point(self, &uv)?, level, offset })
    }
}
