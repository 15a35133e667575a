//! The instructions inside a block.

use rspirv::dr::Instruction;
use rspirv::spirv::Op as Spirv;
use screentone_ir::{Op, Type};

use super::function::Translation;
use super::module::{first_ids, ids, literals};
use super::scalar::{MATRIX_SCALARS, Scalar};
use super::{Id, Result, ensure, unexpected};
use crate::names;

/// The operation that an instruction applies to each component, and whether it swaps its operands.
fn componentwise(opcode: Spirv) -> Option<(Op, bool)> {
    use Spirv::*;
    let op = match opcode {
        FOrdGreaterThan | SGreaterThan | UGreaterThan => return Some((Op::Lt, true)),
        FOrdGreaterThanEqual | SGreaterThanEqual | UGreaterThanEqual => return Some((Op::Le, true)),
        FOrdLessThan | SLessThan | ULessThan => Op::Lt,
        FOrdLessThanEqual | SLessThanEqual | ULessThanEqual => Op::Le,
        FOrdEqual | IEqual | LogicalEqual => Op::Eq,
        FUnordNotEqual | INotEqual | LogicalNotEqual => Op::Ne,
        FNegate | SNegate => Op::Neg,
        FAdd | IAdd => Op::Add,
        FSub | ISub => Op::Sub,
        FMul | IMul | VectorTimesScalar | MatrixTimesScalar => Op::Mul,
        FDiv | SDiv | UDiv => Op::Div,
        FMod | SMod | SRem | UMod => Op::Mod,
        Not | LogicalNot => Op::Not,
        BitwiseAnd | LogicalAnd => Op::And,
        BitwiseOr | LogicalOr => Op::Or,
        BitwiseXor => Op::Xor,
        ShiftLeftLogical => Op::Shl,
        ShiftRightLogical | ShiftRightArithmetic => Op::Shr,
        ConvertFToS => Op::Convert(Type::I32),
        ConvertFToU => Op::Convert(Type::U32),
        ConvertSToF | ConvertUToF => Op::Convert(Type::F32),
        IsNan => Op::IsNan,
        IsInf => Op::IsInf,
        Select => Op::Select,
        DPdx | DPdxFine | DPdxCoarse => Op::DerivativeX,
        DPdy | DPdyFine | DPdyCoarse => Op::DerivativeY,
        _ => return None,
    };
    Some((op, false))
}

/// Whether an instruction may be given arrays and structs.
fn takes_any_type(opcode: Spirv) -> bool {
    use Spirv::*;
    matches!(
        opcode,
        CompositeConstruct | CompositeExtract | CompositeInsert | CopyObject | CopyLogical | Select
    )
}

impl Translation<'_, '_> {
    pub fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let id = match (instruction.class.opcode, instruction.result_id) {
            (Spirv::Store, _) => {
                let [to, from] = first_ids(instruction)?;
                return self.assign(to, from);
            }
            (_, Some(id)) => id,
            _ => return Err(unexpected(instruction)),
        };
        let scalars = match instruction.class.opcode {
            Spirv::Variable => {
                if let Some(initialiser) = ids(instruction).next() {
                    self.assign(id, initialiser)?;
                }
                return Ok(());
            }
            Spirv::AccessChain => {
                let pointer = self.access_chain(first_ids::<1>(instruction)?[0], ids(instruction).skip(1))?;
                ensure(pointer.scalars() == self.module.layout(id)?.scalars, instruction)?;
                self.pointers.insert(id, pointer);
                return self.reader.spend(1);
            }
            Spirv::Load => {
                let [pointer] = first_ids(instruction)?;
                if names::is_unset(self.module.name(pointer)) {
                    self.unset.insert(id);
                }
                self.load(pointer)?
            }
            Spirv::Phi => self.load(id)?,
            Spirv::Undef => Scalar::zeros(self.module.layout(id)?),
            Spirv::FunctionCall => self.call_instruction(instruction)?,
            Spirv::ExtInst => self.builtin(instruction)?.into(),
            opcode => {
                let most = if takes_any_type(opcode) { usize::MAX } else { MATRIX_SCALARS };
                let operands = self.operands(ids(instruction), most)?;
                let operands: Vec<&[Scalar]> = operands.iter().map(|operand| &operand[..]).collect();
                self.compute(instruction, id, &operands)?.into()
            }
        };
        ensure(scalars.len() == self.module.layout(id)?.scalars, instruction)?;
        self.reader.spend(scalars.len())?;
        self.values.insert(id, scalars);
        Ok(())
    }

    /// Translates an instruction whose result depends only on the values of its operands.
    fn compute(&mut self, instruction: &Instruction, id: Id, operands: &[&[Scalar]]) -> Result<Vec<Scalar>> {
        let opcode = instruction.class.opcode;
        let layout = self.module.layout(id)?;
        ensure(layout.scalars > 0, instruction)?;
        Ok(match (opcode, componentwise(opcode), operands) {
            (_, Some((op, true)), &[left, right]) => self.each(op, &[right, left]),
            // glslang takes the 1 of `++`, and the 0 that makes a boolean, from either integer type.
            (Spirv::IAdd | Spirv::ISub | Spirv::INotEqual, Some((op, _)), &[left, right]) => {
                let ty = self.type_of(left[0]);
                let right: Vec<Scalar> = right.iter().map(|&scalar| self.cast(scalar, ty)).collect();
                self.each(op, &[left, &right])
            }
            (_, Some((op, _)), _) => self.each(op, operands),
            (Spirv::CompositeConstruct | Spirv::CopyObject | Spirv::CopyLogical | Spirv::Image, ..) => {
                let scalars: usize = operands.iter().map(|operand| operand.len()).sum();
                ensure(scalars == layout.scalars, instruction)?;
                operands.concat()
            }
            (Spirv::Bitcast, _, [from]) => {
                let ty = layout.leaf().ok_or_else(|| unexpected(instruction))?.held_as();
                from.iter().map(|&scalar| self.cast(scalar, ty)).collect()
            }
            (Spirv::CompositeExtract, _, [whole]) => {
                let [composite] = first_ids(instruction)?;
                let start = self.offset(composite, instruction)?;
                whole.get(start..start + layout.scalars).ok_or_else(|| unexpected(instruction))?.to_vec()
            }
            (Spirv::CompositeInsert, _, [part, whole]) => {
                let mut whole = whole.to_vec();
                let start = self.offset(id, instruction)?;
                let replaced = whole.get_mut(start..start + part.len());
                replaced.ok_or_else(|| unexpected(instruction))?.copy_from_slice(part);
                whole
            }
            (Spirv::VectorShuffle, ..) => {
                let both = operands.concat();
                literals(instruction).filter_map(|at| both.get(at as usize).copied()).collect()
            }
            (Spirv::VectorExtractDynamic, _, [vector, [index]]) => {
                self.note_index(*index, vector.len());
                let positions = self.positions(*index, vector.len());
                vec![self.choose(&positions, vector)]
            }
            (Spirv::VectorInsertDynamic, _, [vector, component, [index]]) => {
                self.note_index(*index, vector.len());
                let positions = self.positions(*index, vector.len());
                self.each(Op::Select, &[&positions, component, vector])
            }
            (Spirv::Any, _, [vector]) => vec![self.fold(Op::Or, vector)],
            (Spirv::All, _, [vector]) => vec![self.fold(Op::And, vector)],
            (Spirv::Fwidth | Spirv::FwidthFine | Spirv::FwidthCoarse, _, [_]) => {
                let [across, up] = [Op::DerivativeX, Op::DerivativeY].map(|derivative| {
                    let difference = self.each(derivative, operands);
                    self.each(Op::Abs, &[&difference])
                });
                self.each(Op::Add, &[&across, &up])
            }
            (Spirv::Dot, _, [a, b]) => vec![self.dot(a, b)],
            (Spirv::VectorTimesMatrix, _, [vector, matrix]) => self.product(vector, matrix, 1),
            (Spirv::MatrixTimesVector | Spirv::MatrixTimesMatrix | Spirv::OuterProduct, _, [a, b]) => {
                ensure(a.len().is_multiple_of(layout.rows()), instruction)?;
                self.product(a, b, layout.rows())
            }
            (Spirv::Transpose, _, [matrix]) => {
                ensure(matrix.len() == layout.scalars, instruction)?;
                let columns = layout.scalars / layout.rows();
                (0..columns).flat_map(|row| matrix[row..].iter().step_by(columns).copied()).collect()
            }
            (Spirv::BitFieldSExtract | Spirv::BitFieldUExtract, _, [words, [offset], [count]]) => {
                words.iter().map(|&word| self.extract_field(word, *offset, *count)).collect()
            }
            (Spirv::BitFieldInsert, _, [words, fields, [offset], [count]]) => {
                let pairs = words.iter().zip(*fields);
                pairs.map(|(&word, &field)| self.insert_field(word, field, *offset, *count)).collect()
            }
            (Spirv::BitReverse, _, [words]) => words.iter().map(|&word| self.reverse_bits(word)).collect(),
            (Spirv::BitCount, _, [words]) => words.iter().map(|&word| self.count_bits(word)).collect(),
            (Spirv::IAddCarry, _, [left, _]) => {
                let sums = self.each(Op::Add, operands);
                let carries: Vec<_> =
                    sums.iter().zip(*left).map(|(&sum, &left)| self.one_if_less(sum, left)).collect();
                [sums, carries].concat()
            }
            (Spirv::ISubBorrow, _, [left, right]) => {
                let borrows =
                    left.iter().zip(*right).map(|(&left, &right)| self.one_if_less(left, right)).collect();
                [self.each(Op::Sub, operands), borrows].concat()
            }
            (Spirv::UMulExtended | Spirv::SMulExtended, _, [left, right]) => {
                let high =
                    left.iter().zip(*right).map(|(&left, &right)| self.high_product(left, right)).collect();
                [self.each(Op::Mul, operands), high].concat()
            }
            _ => self.texture(instruction, id, operands)?,
        })
    }

    /// Counts the scalars of `whole` that come before the part that an instruction's numbers name.
    fn offset(&self, whole: Id, instruction: &Instruction) -> Result<usize> {
        let mut layout = self.module.layout(whole)?;
        let mut offset = 0;
        for index in literals(instruction) {
            let (part, before, _) = layout.part(index as usize).ok_or_else(|| unexpected(instruction))?;
            layout = part;
            offset += before;
        }
        Ok(offset)
    }
}
