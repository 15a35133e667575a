//! The instructions inside a block.

use rspirv::dr::Instruction;
use rspirv::spirv::Op as Spirv;
use screentone_ir::{Op, Type};

use super::function::Translation;
use super::module::{first_ids, ids, literals};
use super::scalar::{Scalar, Scalars};
use super::{Id, Result, unexpected};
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
        DPdx => Op::DerivativeX,
        DPdy => Op::DerivativeY,
        _ => return None,
    };
    Some((op, false))
}

impl Translation<'_, '_> {
    pub fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let id = match (instruction.class.opcode, instruction.result_id) {
            (Spirv::Store, _) => return first_ids(instruction).and_then(|[to, from]| self.assign(to, from)),
            (_, Some(id)) => id,
            _ => return Err(unexpected(instruction)),
        };
        let scalars = match instruction.class.opcode {
            Spirv::Variable => {
                return ids(instruction).try_for_each(|initialiser| self.assign(id, initialiser));
            }
            Spirv::AccessChain => {
                let pointer = self.access_chain(first_ids::<1>(instruction)?[0], ids(instruction).skip(1))?;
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
            _ => {
                let operands =
                    ids(instruction).map(|id| self.operand(id)).collect::<Result<Vec<Scalars>>>()?;
                self.compute(
                    instruction,
                    id,
                    &operands.iter().map(|operand| &operand[..]).collect::<Vec<_>>(),
                )?
                .into()
            }
        };
        if scalars.len() != self.module.layout(id)?.scalars {
            return Err(unexpected(instruction));
        }
        self.reader.spend(scalars.len())?;
        self.values.insert(id, scalars);
        Ok(())
    }

    fn compute(&mut self, instruction: &Instruction, id: Id, operands: &[&[Scalar]]) -> Result<Vec<Scalar>> {
        let opcode = instruction.class.opcode;
        let layout = self.module.layout(id)?;
        Ok(match (opcode, componentwise(opcode), operands) {
            (_, Some((op, true)), &[left, right]) => self.each(op, &[right, left]),
            // glslang takes the 1 of `++`, and the 0 that makes a boolean, from either integer type.
            (Spirv::IAdd | Spirv::ISub | Spirv::INotEqual, Some((op, _)), &[left, right]) => {
                let ty = self.type_of(left[0]);
                let right: Vec<Scalar> = right.iter().map(|&scalar| self.cast(scalar, ty)).collect();
                self.each(op, &[left, &right])
            }
            (_, Some((op, _)), _) => self.each(op, operands),
            (Spirv::CompositeConstruct | Spirv::CopyObject | Spirv::Image, ..) => operands.concat(),
            (Spirv::Bitcast, _, [from]) => {
                let ty = layout.leaf().ok_or_else(|| unexpected(instruction))?.held_as();
                from.iter().map(|&scalar| self.cast(scalar, ty)).collect()
            }
            (Spirv::CompositeExtract, _, [whole]) => {
                whole[self.offset(first_ids::<1>(instruction)?[0], instruction)?..][..layout.scalars].to_vec()
            }
            (Spirv::CompositeInsert, _, [part, whole]) => {
                let mut whole = whole.to_vec();
                whole[self.offset(id, instruction)?..][..part.len()].copy_from_slice(part);
                whole
            }
            (Spirv::VectorShuffle, ..) => {
                let both = operands.concat();
                literals(instruction).filter_map(|at| both.get(at as usize).copied()).collect()
            }
            (Spirv::VectorExtractDynamic, _, [vector, [index]]) => {
                let positions = self.positions(*index, vector.len());
                vec![self.choose(&positions, vector)]
            }
            (Spirv::VectorInsertDynamic, _, [vector, component, [index]]) => {
                let positions = self.positions(*index, vector.len());
                self.each(Op::Select, &[&positions, component, vector])
            }
            (Spirv::Any, _, [vector]) => vec![self.fold(Op::Or, vector)],
            (Spirv::All, _, [vector]) => vec![self.fold(Op::And, vector)],
            (Spirv::Fwidth, _, [_]) => {
                let [across, up] = [Op::DerivativeX, Op::DerivativeY].map(|derivative| {
                    let difference = self.each(derivative, operands);
                    self.each(Op::Abs, &[&difference])
                });
                self.each(Op::Add, &[&across, &up])
            }
            (Spirv::Dot, _, [a, b]) => vec![self.dot(a, b)],
            (Spirv::VectorTimesMatrix, _, [vector, matrix]) => self.product(vector, matrix, 1),
            (Spirv::MatrixTimesVector | Spirv::MatrixTimesMatrix | Spirv::OuterProduct, _, [a, b]) => {
                self.product(a, b, layout.rows())
            }
            (Spirv::Transpose, _, [matrix]) => {
                let columns = layout.scalars / layout.rows();
                (0..columns).flat_map(|row| matrix[row..].iter().step_by(columns).copied()).collect()
            }
            _ => self.texture(instruction, id, operands)?,
        })
    }

    /// The scalars of `whole` before the part that an instruction's numbers name.
    fn offset(&self, whole: Id, instruction: &Instruction) -> Result<usize> {
        let mut layout = self.module.layout(whole)?;
        let mut offset = 0;
        for index in literals(instruction) {
            let (part, before, _) = layout.part(index as usize).ok_or_else(|| unexpected(instruction))?;
            (layout, offset) = (part, offset + before);
        }
        Ok(offset)
    }
}
