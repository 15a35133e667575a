//! GLSL's built-in functions, as operations on scalars.

use rspirv::dr::Instruction;
use rspirv::spirv::GlslStd450Op as Builtin;
use screentone_ir::{Op, Type};

use super::function::Translation;
use super::module::{first_ids, ids, literals};
use super::scalar::{Scalar, Scalars};
use super::{Result, unexpected};

fn componentwise(builtin: Builtin) -> Option<Op> {
    use Builtin::*;
    Some(match builtin {
        Round | RoundEven => Op::Round,
        Trunc => Op::Trunc,
        FAbs | SAbs => Op::Abs,
        FSign | SSign => Op::Sign,
        Floor => Op::Floor,
        Ceil => Op::Ceil,
        Fract => Op::Fract,
        Sin => Op::Sin,
        Cos => Op::Cos,
        Tan => Op::Tan,
        Asin => Op::Asin,
        Acos => Op::Acos,
        Atan => Op::Atan,
        Sinh => Op::Sinh,
        Cosh => Op::Cosh,
        Tanh => Op::Tanh,
        Asinh => Op::Asinh,
        Acosh => Op::Acosh,
        Atanh => Op::Atanh,
        Atan2 => Op::Atan2,
        Pow => Op::Pow,
        Exp => Op::Exp,
        Log => Op::Log,
        Exp2 => Op::Exp2,
        Log2 => Op::Log2,
        Sqrt => Op::Sqrt,
        InverseSqrt => Op::InverseSqrt,
        FMin | UMin | SMin => Op::Min,
        FMax | UMax | SMax => Op::Max,
        FClamp | UClamp | SClamp => Op::Clamp,
        FMix => Op::Mix,
        Step => Op::Step,
        SmoothStep => Op::SmoothStep,
        _ => return None,
    })
}

impl Translation<'_, '_> {
    pub fn builtin(&mut self, call: &Instruction) -> Result<Vec<Scalar>> {
        let builtin = literals(call).next().and_then(Builtin::from_u32).ok_or_else(|| unexpected(call))?;
        if builtin == Builtin::Modf {
            let [_, number, pointer] = first_ids(call)?;
            let [fraction, whole] = self.split(&self.operand(number)?);
            return self.store(pointer, whole.into()).map(|()| fraction);
        }
        let operands = ids(call).skip(1).map(|id| self.operand(id)).collect::<Result<Vec<Scalars>>>()?;
        let operands: Vec<&[Scalar]> = operands.iter().map(|operand| &operand[..]).collect();
        if let Some(op) = componentwise(builtin) {
            return Ok(self.each(op, &operands));
        }
        Ok(match (builtin, &operands[..]) {
            (Builtin::Radians, [degrees]) => self.scale(degrees, 1f32.to_radians().into()),
            (Builtin::Degrees, [radians]) => self.scale(radians, 1f32.to_degrees().into()),
            (Builtin::ModfStruct, [number]) => self.split(number).concat(),
            (Builtin::Length, [vector]) => vec![self.length(vector)],
            (Builtin::Distance, [_, _]) => {
                let difference = self.each(Op::Sub, &operands);
                vec![self.length(&difference)]
            }
            (Builtin::Normalize, [number @ [_]]) => self.each(Op::Sign, &[number]),
            (Builtin::Normalize, [vector]) => {
                let squared = self.dot(vector, vector);
                let factor = self.unary(Op::InverseSqrt, squared);
                self.scale(vector, factor)
            }
            (Builtin::Cross, [a @ [_, _, _], b @ [_, _, _]]) => {
                [(1, 2), (2, 0), (0, 1)].map(|(i, j)| self.determinant(&[a[i], a[j], b[i], b[j]])).into()
            }
            (Builtin::FaceForward, [normal, incident, reference]) => {
                let facing = self.dot(reference, incident);
                let faces = self.binary(Op::Lt, facing, 0.0);
                let reversed = self.each(Op::Neg, &[normal]);
                self.each(Op::Select, &[&[faces], normal, &reversed])
            }
            (Builtin::Reflect, [incident, normal]) => {
                let along = self.dot(normal, incident);
                let twice = self.binary(Op::Mul, along, 2.0);
                let change = self.scale(normal, twice);
                self.each(Op::Sub, &[incident, &change])
            }
            (Builtin::Refract, [incident, normal, [ratio]]) => self.refract(incident, normal, *ratio),
            (Builtin::Determinant, [matrix]) => vec![self.determinant(matrix)],
            (Builtin::MatrixInverse, [matrix]) => self.inverse(matrix),
            (Builtin::PackHalf2x16, [pair]) => {
                let halves = self.each(Op::PackHalf, &[pair]);
                vec![self.join(&halves)]
            }
            (Builtin::PackUnorm2x16, [pair]) => vec![self.pack(pair, 0.0, 65_535.0)],
            (Builtin::PackSnorm2x16, [pair]) => vec![self.pack(pair, -1.0, 32_767.0)],
            (Builtin::UnpackHalf2x16, [[word]]) => {
                let halves = self.halves(*word, Type::U32);
                self.each(Op::UnpackHalf, &[&halves])
            }
            (Builtin::UnpackUnorm2x16, [[word]]) => self.unpack(*word, Type::U32, 65_535.0),
            (Builtin::UnpackSnorm2x16, [[word]]) => self.unpack(*word, Type::I32, 32_767.0),
            _ => return Err(unexpected(builtin)),
        })
    }

    pub fn scale(&mut self, vector: &[Scalar], factor: Scalar) -> Vec<Scalar> {
        self.each(Op::Mul, &[vector, &[factor]])
    }

    pub fn dot(&mut self, a: &[Scalar], b: &[Scalar]) -> Scalar {
        let products = self.each(Op::Mul, &[a, b]);
        self.fold(Op::Add, &products)
    }

    /// Of two matrices in column order, the first with this many rows.
    pub fn product(&mut self, a: &[Scalar], b: &[Scalar], rows: usize) -> Vec<Scalar> {
        let a_rows: Vec<Vec<Scalar>> =
            (0..rows).map(|row| a[row..].iter().step_by(rows).copied().collect()).collect();
        let pairs = b.chunks(a.len() / rows).flat_map(|column| a_rows.iter().map(move |row| (row, column)));
        pairs.map(|(row, column)| self.dot(row, column)).collect()
    }

    fn length(&mut self, vector: &[Scalar]) -> Scalar {
        if let &[number] = vector {
            return self.unary(Op::Abs, number);
        }
        let squared = self.dot(vector, vector);
        self.unary(Op::Sqrt, squared)
    }

    /// The fractional and the whole part.
    fn split(&mut self, number: &[Scalar]) -> [Vec<Scalar>; 2] {
        let whole = self.each(Op::Trunc, &[number]);
        [self.each(Op::Sub, &[number, &whole]), whole]
    }

    fn refract(&mut self, incident: &[Scalar], normal: &[Scalar], ratio: Scalar) -> Vec<Scalar> {
        let cosine = self.dot(normal, incident);
        let [cosine_squared, ratio_squared] =
            [cosine, ratio].map(|factor| self.binary(Op::Mul, factor, factor));
        let sine_squared = self.binary(Op::Sub, 1.0, cosine_squared);
        let bent_sine_squared = self.binary(Op::Mul, ratio_squared, sine_squared);
        let bent_cosine_squared = self.binary(Op::Sub, 1.0, bent_sine_squared);
        let along = self.binary(Op::Mul, ratio, cosine);
        let bent = self.unary(Op::Sqrt, bent_cosine_squared);
        let along = self.binary(Op::Add, along, bent);
        let kept = self.scale(incident, ratio);
        let change = self.scale(normal, along);
        let ray = self.each(Op::Sub, &[&kept, &change]);
        let is_reflected = self.binary(Op::Lt, bent_cosine_squared, 0.0);
        self.each(Op::Select, &[&[is_reflected], &[0.0.into()], &ray])
    }

    /// By expansion along the first column. The optimiser shares the minors that repeat.
    fn determinant(&mut self, matrix: &[Scalar]) -> Scalar {
        if let &[only] = matrix {
            return only;
        }
        let terms: Vec<Scalar> = (0..matrix.len().isqrt()).map(|row| self.minor(matrix, 0, row)).collect();
        let terms = self.each(Op::Mul, &[&matrix[..terms.len()], &terms]);
        let signs = [Op::Sub, Op::Add].into_iter().cycle();
        signs.zip(&terms[1..]).fold(terms[0], |sum, (op, &term)| self.binary(op, sum, term))
    }

    fn minor(&mut self, matrix: &[Scalar], column: usize, row: usize) -> Scalar {
        let side = matrix.len().isqrt();
        let others = (0..matrix.len()).filter(|at| at / side != column && at % side != row);
        self.determinant(&others.map(|at| matrix[at]).collect::<Vec<_>>())
    }

    fn inverse(&mut self, matrix: &[Scalar]) -> Vec<Scalar> {
        let side = matrix.len().isqrt();
        let determinant = self.determinant(matrix);
        let factors = [1.0, -1.0].map(|sign: f32| self.binary(Op::Div, sign, determinant));
        let entry = |at: usize| {
            let minor = self.minor(matrix, at % side, at / side);
            self.binary(Op::Mul, minor, factors[(at / side + at % side) % 2])
        };
        (0..matrix.len()).map(entry).collect()
    }

    fn pack(&mut self, pair: &[Scalar], least: f32, full: f32) -> Scalar {
        let half = |&number: &Scalar| {
            let clamped = self.op(Op::Clamp, &[number, least.into(), 1.0.into()]);
            let scaled = self.binary(Op::Mul, clamped, full);
            let whole = [Op::Round, Op::Convert(Type::I32), Op::Bitcast(Type::U32)];
            let whole = whole.into_iter().fold(scaled, |number, op| self.unary(op, number));
            self.binary(Op::And, whole, 0xffff_u32)
        };
        let halves: Vec<Scalar> = pair.iter().map(half).collect();
        self.join(&halves)
    }

    fn join(&mut self, halves: &[Scalar]) -> Scalar {
        let placed = self.each(Op::Shl, &[halves, &[0.into(), 16.into()]]);
        self.fold(Op::Or, &placed)
    }

    /// The low and the high 16 bits, each extended as `ty`.
    fn halves(&mut self, word: Scalar, ty: Type) -> Vec<Scalar> {
        let word = self.cast(word, ty);
        let low = self.binary(Op::Shl, word, 16);
        self.each(Op::Shr, &[&[low, word], &[16.into()]])
    }

    fn unpack(&mut self, word: Scalar, ty: Type, full: f32) -> Vec<Scalar> {
        let halves = self.halves(word, ty);
        let numbers = self.each(Op::Convert(Type::F32), &[&halves]);
        let numbers = self.each(Op::Div, &[&numbers, &[full.into()]]);
        self.each(Op::Max, &[&numbers, &[(-1.0).into()]])
    }
}
