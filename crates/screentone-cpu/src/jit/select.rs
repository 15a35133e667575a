//! Instruction selection: turns a tape's actions into the operations that suit an instruction set.

use rustc_hash::FxHashMap;
use screentone_ir::graph::Prim;

use super::allocate::{Class, Memory};
use super::isa::Isa;
use super::records::{Loaded, Zip};
use crate::kernel::Gathered;
use crate::plane::Plane;
use crate::tape::{Action, Source, Step, Tape, Val, ValueInfo};

const TWO_TO_31: u32 = 2_147_483_648f32.to_bits();

/// What one machine instruction, or a short run of them, does.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// An action of the tape, for the interleaved vector `copy`. `uniform` and `constant` describe its first operand.
    Plain {
        action: Action,
        copy: u32,
        uniform: bool,
        constant: Option<u32>,
    },
    /// A shift by a constant.
    Shift(Prim, u8),
    /// A comparison of two operands, negated if the flag is set, and masked by a third operand.
    CompareWithin(Prim, bool),
    /// Any bitwise function of three operands, by its truth table.
    Ternary(u8),
    /// A saturating conversion from a float to an `i32`, which truncates and turns NaN into 0. The other two operands
    /// are the constants 2^31 and `i32::MAX`.
    Saturate,
    /// Clamps indices to the records of this plane, and gives their offsets in units of 8 bytes.
    RecordOffsets(u32),
    /// Fills each 16 bytes of a vector with the record of one of the four lanes there. The operand has the offsets.
    Record {
        plane: u32,
        lane: u8,
    },
    /// Clamps indices to the windows of this plane. The planes of a texture's pairs are all of one size, and share the
    /// result.
    WindowStarts(u32),
    Zip(Zip),
}

impl Operation {
    /// The plane that it reads, if any.
    pub fn plane(self) -> Option<u32> {
        match self {
            Self::Plain { action, .. } => action.plane(),
            Self::Record { plane, .. } => Some(plane),
            _ => None,
        }
    }
}

/// A virtual register.
#[derive(Clone, Copy, Debug)]
pub struct Virtual {
    pub class: Class,
    /// Whether the interleaved vectors all have the same value, and so share a register.
    pub shared: bool,
    /// The memory from which it can always be loaded, if it comes from an earlier stage.
    pub home: Option<Memory>,
}

#[derive(Debug, Default)]
pub struct Code {
    pub steps: Vec<Step<Operation>>,
    pub values: Vec<Virtual>,
    /// The value of each constant that selection has added.
    pub(super) constants: FxHashMap<u32, Val>,
    /// The definition of each conversion and each `<=`, as its primitive and its first and last operands. It is cleared
    /// at each branch, because a branch may skip those definitions.
    pub(super) definitions: FxHashMap<Val, (Prim, [Val; 2])>,
    /// The records that have been loaded since the last branch, by their plane and their index.
    pub(super) records: FxHashMap<(u32, Val), Loaded>,
    /// The same for the clamped indices of windows.
    pub(super) window_starts: FxHashMap<(Plane, Val), Val>,
}

/// Constants that the instructions need beyond the plan's, kept after its frame slots.
#[derive(Debug)]
pub struct Constants {
    first_slot: u32,
    slots: FxHashMap<u32, u32>,
    pub words: Vec<u32>,
}

impl Constants {
    pub fn after(frame_slots: usize) -> Self {
        Self { first_slot: frame_slots as u32, slots: FxHashMap::default(), words: Vec::new() }
    }

    pub fn home(&mut self, bits: u32) -> Memory {
        Memory::Word(*self.slots.entry(bits).or_insert_with(|| {
            self.words.push(bits);
            self.first_slot + self.words.len() as u32 - 1
        }))
    }
}

impl Code {
    /// Selects the operations for one vector. Interleaving makes the copies later.
    pub fn select(tape: &Tape, planes: &[Plane], isa: Isa, constants: &mut Constants) -> Self {
        let describe = |value: &ValueInfo| Virtual {
            class: if value.is_mask && isa == Isa::Avx512 { Class::Mask } else { Class::Vector },
            // The vectors of a tile lie above one another, so they share their columns.
            shared: value.columnar,
            home: value.source.map(|source| match source {
                Source::Frame(slot) => Memory::Word(slot),
                Source::Column(slot) => Memory::Column(slot),
                Source::Row(slot) => Memory::Row(slot, 0),
            }),
        };
        let mut code = Self { values: tape.values.iter().map(describe).collect(), ..Self::default() };
        for step in &tape.steps {
            if !matches!(step, Step::Do { .. }) {
                code.definitions = FxHashMap::default();
                code.records = FxHashMap::default();
                code.window_starts = FxHashMap::default();
            }
            match step.clone() {
                Step::Do {
                    action: Action::Gather(Gathered::Plane { plane, word }),
                    result: Some(result),
                    operands,
                } if planes[plane as usize].packing().span() == 16 => {
                    code.gather_record(plane, planes[plane as usize].packing(), word, operands[0], result)
                }
                Step::Do { action: Action::Window(plane), result: Some(result), operands } => {
                    code.window(planes, plane, operands[0], result)
                }
                Step::Do { action, result, operands } => {
                    code.instruction(tape, isa, action, result, &operands, constants)
                }
                Step::Guard(masks) => code.steps.push(Step::Guard(masks)),
                Step::EndGuard => code.steps.push(Step::EndGuard),
                Step::Loop { phis, steps } => code.steps.push(Step::Loop { phis, steps }),
                Step::EndLoop { again, next } => code.steps.push(Step::EndLoop { again, next }),
            }
        }
        if isa == Isa::Avx512 {
            code.merge_conversions(tape);
            code.combine();
        }
        code
    }

    fn instruction(
        &mut self,
        tape: &Tape,
        isa: Isa,
        action: Action,
        result: Option<Val>,
        operands: &[Val],
        constants: &mut Constants,
    ) {
        let first = operands[0];
        let last = operands[operands.len() - 1];
        let ValueInfo { uniform, constant, .. } = tape.values[first as usize];
        let plain = |action| Operation::Plain { action, copy: 0, uniform, constant };
        if let Action::Prim(prim @ (Prim::Le | Prim::ToInt)) = action
            && let Some(result) = result
        {
            self.definitions.insert(result, (prim, [first, last]));
        }
        let mut with_constant = |prim, result, value, bits| {
            let constant = *self.constants.entry(bits).or_insert_with(|| {
                self.values.push(Virtual {
                    class: Class::Vector,
                    shared: true,
                    home: Some(constants.home(bits)),
                });
                self.values.len() as Val - 1
            });
            self.push(plain(Action::Prim(prim)), result, &[value, constant]);
        };
        match action {
            Action::Prim(Prim::Neg) if isa != Isa::Neon => {
                with_constant(Prim::Xor, result, first, 0x8000_0000)
            }
            Action::Prim(Prim::Abs) if isa != Isa::Neon => {
                with_constant(Prim::And, result, first, 0x7fff_ffff)
            }
            Action::Prim(shift @ (Prim::Shl | Prim::ShrSigned | Prim::ShrUnsigned)) => {
                match tape.values[last as usize].constant {
                    Some(count) => self.push(Operation::Shift(shift, count as u8 & 31), result, &[first]),
                    None => self.push(plain(action), result, operands),
                }
            }
            // Doubling is done by adding, since some CPUs have adders to spare and none has spare multipliers.
            Action::Prim(Prim::Mul) if tape.values[last as usize].constant == Some(2f32.to_bits()) => {
                self.push(plain(Action::Prim(Prim::Add)), result, &[first, first])
            }
            // Where a mask is a vector, logic is cheaper than a blend.
            Action::Prim(Prim::Select) if isa != Isa::Avx512 => {
                let yes = operands[1];
                let constant = |value: Val| tape.values[value as usize].constant;
                let (prim, operands) = match (constant(yes), constant(last)) {
                    (_, Some(0)) => (Prim::MaskAnd, &[first, yes][..]),
                    (Some(0), _) => (Prim::MaskAndNot, &[last, first][..]),
                    (Some(u32::MAX), _) => (Prim::MaskOr, &[first, last][..]),
                    (Some(0x7fff_ffff), _) if self.overflows_in(tape, first, last) => {
                        (Prim::MaskXor, &[first, last][..])
                    }
                    _ => (Prim::Select, operands),
                };
                self.push(plain(Action::Prim(prim)), result, operands);
            }
            _ => self.push(plain(action), result, operands),
        }
    }

    /// Returns whether `integer` is a float's conversion, and `mask` marks the lanes where that float is too great.
    /// There the conversion is `i32::MIN`, so an `xor` with the mask saturates it to `i32::MAX`.
    fn overflows_in(&self, tape: &Tape, mask: Val, integer: Val) -> bool {
        let Some(&(Prim::Le, [limit, compared])) = self.definitions.get(&mask) else { return false };
        let Some(&(Prim::ToInt, [converted, _])) = self.definitions.get(&integer) else { return false };
        compared == converted && tape.values[limit as usize].constant == Some(TWO_TO_31)
    }

    pub(super) fn push(&mut self, action: Operation, result: Option<Val>, operands: &[Val]) {
        self.steps.push(Step::Do { action, result, operands: operands.iter().copied().collect() });
    }

    fn count_uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.values.len()];
        for step in &self.steps {
            step.for_each_use(|value| uses[value as usize] += 1);
        }
        uses
    }

    /// Replaces the five primitives of each saturating conversion with one operation.
    fn merge_conversions(&mut self, tape: &Tape) {
        let uses = self.count_uses();
        let constant = |value: Val| tape.values.get(value as usize).and_then(|value| value.constant);
        // This maps a value to the step that defines it, if it has one user and there has been no branch since.
        let mut definitions: FxHashMap<Val, usize> = FxHashMap::default();
        let mut merged = vec![false; self.steps.len()];
        for position in 0..self.steps.len() {
            let Step::Do { result, .. } = self.steps[position] else {
                definitions = FxHashMap::default();
                continue;
            };
            let made = |value: Val, prim| operands_of(&self.steps[*definitions.get(&value)?], prim);
            if let Some(&[is_number, inner, zero]) = operands_of(&self.steps[position], Prim::Select)
                && let Some(&[overflows, most, integer]) = made(inner, Prim::Select)
                && let Some(&[float]) = made(integer, Prim::ToInt)
                && let Some(&[limit, compared]) = made(overflows, Prim::Le)
                && compared == float
                && made(is_number, Prim::Eq) == Some(&[float, float])
                && [zero, most, limit].map(constant) == [0, i32::MAX as u32, TWO_TO_31].map(Some)
            {
                for part in [is_number, inner, overflows, integer] {
                    merged[definitions[&part]] = true;
                }
                let operands = [float, limit, most].into_iter().collect();
                self.steps[position] = Step::Do { action: Operation::Saturate, result, operands };
            }
            if let Some(value) = result
                && uses[value as usize] == 1
            {
                definitions.insert(value, position);
            }
        }
        self.remove(merged);
    }

    fn remove(&mut self, unwanted: Vec<bool>) {
        let mut unwanted = unwanted.into_iter();
        self.steps.retain(|_| unwanted.next() == Some(false));
    }

    /// Merges a primitive into its one user where a single instruction does both.
    fn combine(&mut self) {
        use Prim::*;
        let uses = self.count_uses();
        // This maps a value to the step that defines it, if that is a binary primitive with no branch since.
        let mut definitions: FxHashMap<Val, (usize, Prim, [Val; 2])> = FxHashMap::default();
        let mut merged = vec![false; self.steps.len()];
        for (position, step) in self.steps.iter_mut().enumerate() {
            let Step::Do { action, result, operands } = step else {
                definitions = FxHashMap::default();
                continue;
            };
            let Operation::Plain { action: Action::Prim(outer), .. } = *action else { continue };
            let Some(result) = *result else { continue };
            let &[a, b] = &**operands else { continue };
            let orders: &[_] = if outer.commutes() { &[(b, a), (a, b)] } else { &[(b, a)] };
            let merge = orders.iter().find_map(|&(inner, other)| {
                let &(at, prim, [x, y]) = definitions.get(&inner).filter(|_| uses[inner as usize] == 1)?;
                let operation = match (outer, prim) {
                    (MaskAnd | MaskAndNot, _) if prim.compares() => {
                        Operation::CompareWithin(prim, outer == MaskAndNot)
                    }
                    (And | Or | Xor, And | Or | Xor) => {
                        // Applying the function to these three patterns gives its truth table.
                        Operation::Ternary(outer.apply(prim.apply(0xf0, 0xcc, 0), 0xaa, 0) as u8)
                    }
                    _ => return None,
                };
                Some((at, operation, [x, y, other]))
            });
            if let Some((at, operation, three)) = merge {
                merged[at] = true;
                *action = operation;
                *operands = three.into_iter().collect();
            } else if outer.compares() || matches!(outer, And | Or | Xor) {
                definitions.insert(result, (position, outer, [a, b]));
            }
        }
        self.remove(merged);
    }
}

fn operands_of(step: &Step<Operation>, wanted: Prim) -> Option<&[Val]> {
    match step {
        Step::Do { action: Operation::Plain { action: Action::Prim(prim), .. }, operands, .. }
            if *prim == wanted =>
        {
            Some(operands)
        }
        _ => None,
    }
}
