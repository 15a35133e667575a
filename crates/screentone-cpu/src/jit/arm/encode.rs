//! Encodes the AArch64 instructions that kernels use.

use crate::jit::assemble::Label;

/// A general register.
#[derive(Clone, Copy, Debug)]
pub struct Gpr(pub u8);

/// The register that holds an offset which is too large for its instruction.
const LONG_OFFSET: Gpr = Gpr(16);

/// A vector instruction, with zeros for its registers.
#[derive(Clone, Copy, Debug)]
pub struct Opcode(pub u32);

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Zero(Gpr),
    NotZero(Gpr),
    /// The last subtraction borrowed.
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
}

#[derive(Debug)]
pub struct Assembler {
    words: Vec<u32>,
    labels: Vec<usize>,
    /// Where each jump is, whether it is conditional, and where it goes.
    jumps: Vec<(usize, bool, Label)>,
    /// A conditional jump reaches only 1 MiB. In far code it hops over one that reaches 128 MiB.
    is_far: bool,
}

impl Assembler {
    pub fn new(is_far: bool) -> Self {
        Self { words: Vec::new(), labels: Vec::new(), jumps: Vec::new(), is_far }
    }

    /// Resolves the jumps and returns the code, or `None` if some jump does not reach.
    pub fn finish(mut self) -> Option<Vec<u8>> {
        for &(at, is_conditional, Label(label)) in &self.jumps {
            let (bits, shift) = if is_conditional { (19, 5) } else { (26, 0) };
            let distance = self.labels[label] as i64 - at as i64;
            if !(-1 << (bits - 1)..1 << (bits - 1)).contains(&distance) {
                return None;
            }
            self.words[at] |= (distance as u32 & ((1 << bits) - 1)) << shift;
        }
        Some(self.words.iter().flat_map(|word| word.to_le_bytes()).collect())
    }

    /// Writes an instruction with its destination and up to two sources in their usual fields.
    pub fn op(&mut self, Opcode(opcode): Opcode, to: u8, first: u8, second: u8) {
        self.words.push(opcode | u32::from(second) << 16 | u32::from(first) << 5 | u32::from(to));
    }

    /// Loads or stores a whole vector.
    pub fn vector(&mut self, direction: Direction, register: u8, base: Gpr, offset: i32) {
        let load = u32::from(direction == Direction::Load) << 22;
        if offset % 16 == 0 && (0..4096).contains(&(offset / 16)) {
            self.op(Opcode(0x3d80_0000 | load | (offset as u32 / 16) << 10), register, base.0, 0);
        } else {
            self.set(LONG_OFFSET, u64::from(offset as u32));
            self.op(Opcode(0x3ca0_c800 | load), register, base.0, LONG_OFFSET.0);
        }
    }

    /// Loads or stores one word of a vector.
    pub fn lane(&mut self, direction: Direction, register: u8, lane: u32, at: Gpr) {
        let load = u32::from(direction == Direction::Load) << 22;
        self.op(Opcode(0x0d00_8000 | load | (lane >> 1) << 30 | (lane & 1) << 12), register, at.0, 0);
    }

    /// Loads a word into lane 0, and clears the others.
    pub fn load_first_lane(&mut self, register: u8, at: Gpr) {
        self.op(Opcode(0xbd40_0000), register, at.0, 0);
    }

    /// Loads a word into every lane.
    pub fn broadcast(&mut self, register: u8, at: Gpr) {
        self.op(Opcode(0x4d40_c800), register, at.0, 0);
    }

    /// Loads the low (0) or high (1) half of a vector. Loading the low half clears the high.
    pub fn load_half(&mut self, register: u8, half: u32, at: Gpr) {
        self.op(Opcode(if half == 0 { 0xfd40_0000 } else { 0x4d40_8400 }), register, at.0, 0);
    }

    /// Stores the low (0) or high (1) half of a vector.
    pub fn store_half(&mut self, register: u8, half: u32, at: Gpr) {
        self.op(Opcode(0x0d00_8400 | half << 30), register, at.0, 0);
    }

    /// Copies one word of a vector, and clears the rest of `to`.
    pub fn take_lane(&mut self, to: Gpr, register: u8, lane: u32) {
        self.op(Opcode(0x0e04_3c00 | lane << 19), to.0, register, 0);
    }

    pub fn take_low_half(&mut self, to: Gpr, register: u8) {
        self.op(Opcode(0x9e66_0000), to.0, register, 0);
    }

    /// Loads 64 bits from a small offset that is a multiple of 8.
    pub fn load(&mut self, to: Gpr, base: Gpr, offset: usize) {
        assert!(offset.is_multiple_of(8) && offset < 8 << 12, "the offset fits the instruction");
        self.op(Opcode(0xf940_0000 | (offset as u32 / 8) << 10), to.0, base.0, 0);
    }

    pub fn load_byte(&mut self, to: Gpr, at: Gpr) {
        self.op(Opcode(0x3940_0000), to.0, at.0, 0);
    }

    pub fn set(&mut self, to: Gpr, value: u64) {
        for part in 0..4 {
            let bits = u32::from((value >> (16 * part)) as u16);
            if part == 0 || bits != 0 {
                let opcode = if part == 0 { 0xd280_0000 } else { 0xf280_0000 };
                self.op(Opcode(opcode | part << 21 | bits << 5), to.0, 0, 0);
            }
        }
    }

    pub fn add(&mut self, to: Gpr, from: Gpr, value: i32) {
        if (0..4096).contains(&value) {
            self.op(Opcode(0x9100_0000 | (value as u32) << 10), to.0, from.0, 0);
        } else {
            self.set(LONG_OFFSET, u64::from(value as u32));
            self.op(Opcode(0x8b20_c000), to.0, from.0, LONG_OFFSET.0);
        }
    }

    /// Computes `to = base + (index << shift)`.
    pub fn add_shifted(&mut self, to: Gpr, base: Gpr, index: Gpr, shift: u32) {
        self.op(Opcode(0x8b00_0000 | shift << 10), to.0, base.0, index.0);
    }

    /// Computes `to = base + index * factor`.
    pub fn add_product(&mut self, to: Gpr, base: Gpr, index: Gpr, factor: u32) {
        self.set(LONG_OFFSET, factor.into());
        self.op(Opcode(0x9b00_0000 | u32::from(base.0) << 10), to.0, index.0, LONG_OFFSET.0);
    }

    /// Subtracts a constant, and sets the flags.
    pub fn subtract(&mut self, from: Gpr, value: u32) {
        if value < 4096 {
            self.op(Opcode(0xf100_0000 | value << 10), from.0, from.0, 0);
        } else {
            self.set(LONG_OFFSET, value.into());
            self.op(Opcode(0xeb00_0000), from.0, from.0, LONG_OFFSET.0);
        }
    }

    /// Pushes the low halves of v8 to v15, which a function must keep.
    pub fn enter(&mut self) {
        for pair in [8, 10, 12, 14] {
            self.op(Opcode(0x6dbf_0000 | u32::from(pair + 1) << 10), pair, 31, 0);
        }
    }

    /// Pops the registers that [`Self::enter`] pushed, and returns.
    pub fn leave(&mut self) {
        for pair in [14, 12, 10, 8] {
            self.op(Opcode(0x6cc1_0000 | u32::from(pair + 1) << 10), pair, 31, 0);
        }
        self.words.push(0xd65f_03c0);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, Label(label): Label) {
        self.labels[label] = self.words.len();
    }

    pub fn jump(&mut self, to: Label) {
        self.jumps.push((self.words.len(), false, to));
        self.words.push(0x1400_0000);
    }

    pub fn jump_if(&mut self, condition: Condition, to: Label) {
        let (word, inversion) = match condition {
            Condition::Zero(Gpr(register)) => (0xb400_0000 | u32::from(register), 1 << 24),
            Condition::NotZero(Gpr(register)) => (0xb500_0000 | u32::from(register), 1 << 24),
            Condition::Below => (0x5400_0003, 1),
        };
        if self.is_far {
            self.words.push(word ^ inversion | 2 << 5);
            self.jump(to);
        } else {
            self.jumps.push((self.words.len(), true, to));
            self.words.push(word);
        }
    }
}

#[cfg(test)]
mod tests {
    use yaxpeax_arch::{Decoder, U8Reader};
    use yaxpeax_arm::armv8::a64::InstDecoder;

    use super::*;

    fn text(is_far: bool, write: impl FnOnce(&mut Assembler)) -> String {
        let mut assembler = Assembler::new(is_far);
        write(&mut assembler);
        let line = |word| InstDecoder::default().decode(&mut U8Reader::new(word)).unwrap().to_string();
        assembler.finish().unwrap().chunks(4).map(line).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn offsets_and_numbers_of_any_size_are_reached() {
        let found = text(false, |asm| {
            asm.vector(Direction::Load, 31, Gpr(1), 65_520);
            asm.vector(Direction::Store, 2, Gpr(3), 65_536);
            asm.vector(Direction::Load, 2, Gpr(3), -16);
            asm.add(Gpr(4), Gpr(5), 4095);
            asm.add(Gpr(4), Gpr(5), 4096);
            asm.subtract(Gpr(6), 4095);
            asm.subtract(Gpr(6), 4096);
        });
        let expected = "ldr q31, [x1, #0xfff0]; mov x16, #0x0; movk x16, #0x1, lsl #16; str q2, [x3, w16, sxtw #0]; \
                        mov x16, #0xfff0; movk x16, #0xffff, lsl #16; ldr q2, [x3, w16, sxtw #0]; \
                        add x4, x5, #0xfff; mov x16, #0x1000; add x4, x5, w16, sxtw; \
                        subs x6, x6, #0xfff; mov x16, #0x1000; subs x6, x6, x16";
        assert_eq!(found, expected);
    }

    #[test]
    fn a_far_jump_hops_over_a_longer_one() {
        let write = |asm: &mut Assembler| {
            let top = asm.label();
            asm.bind(top);
            asm.jump_if(Condition::Below, top);
            asm.jump_if(Condition::Zero(Gpr(9)), top);
        };
        assert_eq!(text(false, write), "b.lo $+0x0; cbz x9, $-0x4");
        assert_eq!(text(true, write), "b.hs $+0x8; b $-0x4; cbnz x9, $+0x8; b $-0xc");

        let reaches = |is_far, words| {
            let mut asm = Assembler::new(is_far);
            let end = asm.label();
            asm.jump_if(Condition::Below, end);
            asm.words.resize(words, 0);
            asm.bind(end);
            asm.finish().is_some()
        };
        assert!(reaches(false, (1 << 18) - 1) && !reaches(false, 1 << 18) && reaches(true, 1 << 18));
    }
}
