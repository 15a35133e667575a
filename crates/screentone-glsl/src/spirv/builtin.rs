//! GLSL's built-in functions, as operations on scalars.

use rspirv::dr::Instruction;
use rspirv::spirv::GlslStd450Op as Builtin;
use screentone_ir::{Op, Type};

use super::function::Translation;
use super::module::{first_ids, ids, literals};
use super::scalar::{MATRIX_SCALARS, Scalar};
use super::{Result, unexpected};

/// Returns the operation that a built-in function applies to each component, if it is of that kind.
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

fn is_square(matrix: &[Scalar]) -> bool {
    matches!(matrix.len(), 4 | 9 | 16)
}

impl Translation<'_, '_> {
    pub fn builtin(&mut self, call: &Instruction) -> Result<Vec<Scalar>> {
        let builtin = literals(call).next().and_then(Builtin::from_u32).ok_or_else(|| unexpected(call))?;
        if builtin == Builtin::Modf {
            let [_, number, pointer] = first_ids(call)?;
            let [fraction, whole] = self.split(&self.operand(number)?);
            self.store(pointer, whole.into())?;
            return Ok(fraction);
        }
        // A pixel has one sample, which is at its centre.
        if matches!(builtin, Builtin::InterpolateAtCentroid | Builtin::InterpolateAtSample) {
            return Ok(self.load(first_ids::<2>(call)?[1])?.to_vec());
        }
        let operands = self.operands(ids(call).skip(1), MATRIX_SCALARS)?;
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
            (Builtin::Determinant, [matrix]) if is_square(matrix) => vec![self.determinant(matrix)],
            (Builtin::MatrixInverse, [matrix]) if is_square(matrix) => self.inverse(matrix),
            (Builtin::PackHalf2x16, [pair @ [_, _]]) => {
                let halves = self.each(Op::PackHalf, &[pair]);
                vec![self.join(&halves)]
            }
            (Builtin::PackUnorm2x16, [pair @ [_, _]]) => vec![self.pack(pair, 0.0, 65_535.0)],
            (Builtin::PackSnorm2x16, [pair @ [_, _]]) => vec![self.pack(pair, -1.0, 32_767.0)],
            (Builtin::UnpackHalf2x16, [[word]]) => {
                let halves = self.fields(*word, 2, Type::U32);
                self.each(Op::UnpackHalf, &[&halves])
            }
            (Builtin::UnpackUnorm2x16, [[word]]) => self.unpack(*word, 2, Type::U32, 65_535.0),
            (Builtin::UnpackSnorm2x16, [[word]]) => self.unpack(*word, 2, Type::I32, 32_767.0),
            (Builtin::PackUnorm4x8, [four @ [_, _, _, _]]) => vec![self.pack(four, 0.0, 255.0)],
            (Builtin::PackSnorm4x8, [four @ [_, _, _, _]]) => vec![self.pack(four, -1.0, 127.0)],
            (Builtin::UnpackUnorm4x8, [[word]]) => self.unpack(*word, 4, Type::U32, 255.0),
            (Builtin::UnpackSnorm4x8, [[word]]) => self.unpack(*word, 4, Type::I32, 127.0),
            (Builtin::Fma, [left, right, addend]) => {
                let product = self.each(Op::Mul, &[left, right]);
                self.each(Op::Add, &[&product, addend])
            }
            (Builtin::FrexpStruct, [numbers]) => {
                let parts: Vec<[Scalar; 2]> =
                    numbers.iter().map(|&number| self.split_float(number)).collect();
                [0, 1].iter().flat_map(|&part| parts.iter().map(move |pair| pair[part])).collect()
            }
            (Builtin::Ldexp, [numbers, exponents]) => numbers
                .iter()
                .zip(*exponents)
                .map(|(&number, &exponent)| self.scale_float(number, exponent))
                .collect(),
            (Builtin::FindILsb, [words]) => words.iter().map(|&word| self.lowest_bit(word)).collect(),
            (Builtin::FindSMsb | Builtin::FindUMsb, [words]) => {
                words.iter().map(|&word| self.highest_bit(word)).collect()
            }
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

    /// The product of two matrices in column order, of which the first has this many rows.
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

    /// Splits each component into its fractional and its whole part.
    fn split(&mut self, number: &[Scalar]) -> [Vec<Scalar>; 2] {
        let whole = self.each(Op::Trunc, &[number]);
        [self.each(Op::Sub, &[number, &whole]), whole]
    }

    fn refract(&mut self, incident: &[Scalar], normal: &[Scalar], ratio: Scalar) -> Vec<Scalar> {
        let cosine = self.dot(normal, incident);
        let cosine_squared = self.binary(Op::Mul, cosine, cosine);
        let ratio_squared = self.binary(Op::Mul, ratio, ratio);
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

    /// The determinant, by expansion along the first column. The optimiser shares the minors that repeat.
    fn determinant(&mut self, matrix: &[Scalar]) -> Scalar {
        if let &[only] = matrix {
            return only;
        }
        let terms: Vec<Scalar> = (0..matrix.len().isqrt()).map(|row| self.minor(matrix, 0, row)).collect();
        let terms = self.each(Op::Mul, &[&matrix[..terms.len()], &terms]);
        let signs = [Op::Sub, Op::Add].into_iter().cycle();
        signs.zip(&terms[1..]).fold(terms[0], |sum, (op, &term)| self.binary(op, sum, term))
    }

    /// Returns the determinant of a matrix without one column and one row.
    fn minor(&mut self, matrix: &[Scalar], column: usize, row: usize) -> Scalar {
        let side = matrix.len().isqrt();
        let others = (0..matrix.len()).filter(|at| at / side != column && at % side != row);
        self.determinant(&others.map(|at| matrix[at]).collect::<Vec<_>>())
    }

    pub fn inverse(&mut self, matrix: &[Scalar]) -> Vec<Scalar> {
        let side = matrix.len().isqrt();
        let determinant = self.determinant(matrix);
        let factors = [1.0, -1.0].map(|sign: f32| self.binary(Op::Div, sign, determinant));
        let entry = |at: usize| {
            let minor = self.minor(matrix, at % side, at / side);
            self.binary(Op::Mul, minor, factors[(at / side + at % side) % 2])
        };
        (0..matrix.len()).map(entry).collect()
    }

    /// Packs two or four numbers, each from `least` to 1, as whole numbers of which `full` stands for 1.
    fn pack(&mut self, numbers: &[Scalar], least: f32, full: f32) -> Scalar {
        let mask = u32::MAX >> (32 - 32 / numbers.len());
        let field = |&number: &Scalar| {
            let clamped = self.op(Op::Clamp, &[number, least.into(), 1.0.into()]);
            let scaled = self.binary(Op::Mul, clamped, full);
            let rounded = self.unary(Op::Round, scaled);
            let whole = self.unary(Op::Convert(Type::I32), rounded);
            let bits = self.unary(Op::Bitcast(Type::U32), whole);
            self.binary(Op::And, bits, mask)
        };
        let fields: Vec<Scalar> = numbers.iter().map(field).collect();
        self.join(&fields)
    }

    /// Puts fields of one width together in a word, with the first lowest.
    fn join(&mut self, fields: &[Scalar]) -> Scalar {
        let shifts: Vec<Scalar> = (0..32_i32).step_by(32 / fields.len()).map(Scalar::from).collect();
        let placed = self.each(Op::Shl, &[fields, &shifts]);
        self.fold(Op::Or, &placed)
    }

    /// Splits a word into `count` fields, with the lowest first, and extends each as `ty`.
    fn fields(&mut self, word: Scalar, count: i32, ty: Type) -> Vec<Scalar> {
        let word = self.cast(word, ty);
        let width = 32 / count;
        let mut raised: Vec<Scalar> =
            (1..count).map(|index| self.binary(Op::Shl, word, 32 - index * width)).collect();
        raised.push(word);
        self.each(Op::Shr, &[&raised, &[(32 - width).into()]])
    }

    fn unpack(&mut self, word: Scalar, count: i32, ty: Type, full: f32) -> Vec<Scalar> {
        let fields = self.fields(word, count, ty);
        let numbers = self.each(Op::Convert(Type::F32), &[&fields]);
        let numbers = self.each(Op::Div, &[&numbers, &[full.into()]]);
        self.each(Op::Max, &[&numbers, &[(-1.0).into()]])
    }
}
