//! Encodes the x86-64 instructions that kernels use.

use crate::jit::assemble::Label;

/// A general register, by its number in an encoding. `rsp` and `r12` are left out, since as a base each needs a longer
/// form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gpr {
    Rax = 0,
    Rcx = 1,
    Rdx = 2,
    Rbx = 3,
    Rsi = 6,
    Rdi = 7,
    R8 = 8,
    R9 = 9,
    R10 = 10,
    R11 = 11,
    R13 = 13,
    R14 = 14,
    R15 = 15,
}

#[derive(Clone, Copy, Debug)]
pub enum Index {
    None,
    /// A general register, and its scale in bytes.
    Gpr(Gpr, u8),
    /// A vector register of signed indices, and their scale in bytes.
    Vector(u8, u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Gpr,
    pub index: Index,
    pub offset: i32,
}

impl Gpr {
    pub fn at(self, offset: i32) -> Address {
        Address { base: self, index: Index::None, offset }
    }
}

/// The ModR/M operand, which is the only one that may be in memory.
#[derive(Clone, Copy, Debug)]
pub enum Rm {
    Register(u8),
    /// An address, and the size in bytes of what is there. That size is also the unit of an EVEX short offset.
    Memory(Address, u8),
    /// The address of one word that is broadcast to every lane. Only EVEX can encode it.
    Broadcast(Address),
}

/// An opcode byte, with its map (1 for `0F`, 2 for `0F38`, 3 for `0F3A`) and its implied prefix (0 for
/// none, 1 for `66`, 2 for `F3`).
#[derive(Clone, Copy, Debug)]
pub struct Opcode(pub u8, pub u8, pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Vex128,
    Vex256,
    Evex128,
    Evex256,
    /// The 512-bit form, with the mask register that limits the lanes written, or 0 for none.
    Evex512(u8),
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Below = 2,
    Zero = 4,
    NotZero = 5,
}

#[derive(Debug, Default)]
pub struct Assembler {
    bytes: Vec<u8>,
    labels: Vec<usize>,
    /// Where each jump ends, and where it goes.
    jumps: Vec<(usize, Label)>,
}

impl Rm {
    /// Returns the extension bits X and B, and bit 4 of a vector index.
    fn extensions(self) -> (u8, u8, u8) {
        match self {
            Self::Register(register) => (register >> 4 & 1, register >> 3 & 1, 0),
            Self::Memory(address, _) | Self::Broadcast(address) => {
                let index = match address.index {
                    Index::None => 0,
                    Index::Gpr(gpr, _) => gpr as u8,
                    Index::Vector(register, _) => register,
                };
                (index >> 3 & 1, address.base as u8 >> 3, index >> 4)
            }
        }
    }
}

impl Assembler {
    pub fn finish(mut self) -> Vec<u8> {
        for &(end, Label(label)) in &self.jumps {
            let distance = self.labels[label] as i32 - end as i32;
            self.bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
        self.bytes
    }

    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    /// Writes a vector or mask instruction. `source` is the `vvvv` operand, or 0 if there is none.
    pub fn vector(
        &mut self,
        form: Form,
        Opcode(map, prefix, opcode): Opcode,
        register: u8,
        source: u8,
        rm: Rm,
    ) {
        let (x, b, high_index) = rm.extensions();
        let inverted = !((register >> 3 & 1) << 7 | x << 6 | b << 5);
        let middle = (!source & 15) << 3 | prefix;
        let unit = match form {
            Form::Vex128 | Form::Vex256 => {
                let middle = middle | u8::from(form == Form::Vex256) << 2;
                if map == 1 && x == 0 && b == 0 {
                    self.bytes.extend([0xc5, inverted & 0x80 | middle]);
                } else {
                    self.bytes.extend([0xc4, inverted & 0xe0 | map, middle]);
                }
                1
            }
            Form::Evex128 | Form::Evex256 | Form::Evex512(_) => {
                let length_and_mask = match form {
                    Form::Evex512(mask) => 0x40 | mask,
                    Form::Evex256 => 0x20,
                    _ => 0,
                };
                let broadcast = u8::from(matches!(rm, Rm::Broadcast(_))) << 4;
                let last = length_and_mask | broadcast | (!(source >> 4 | high_index) & 1) << 3;
                self.bytes.extend([0x62, inverted & 0xe0 | (!register & 16) | map, middle | 4, last]);
                if let Rm::Memory(_, bytes) = rm { i32::from(bytes) } else { 4 }
            }
        };
        self.byte(opcode);
        self.mod_rm(register, rm, unit);
    }

    /// Writes an instruction on general registers. `register` is one of them, or else an extension of the opcode.
    fn scalar(&mut self, wide: bool, opcode: u8, register: u8, rm: Rm) {
        let (x, b, _) = rm.extensions();
        let extensions = u8::from(wide) << 3 | (register >> 3) << 2 | x << 1 | b;
        if extensions != 0 {
            self.byte(0x40 | extensions);
        }
        self.byte(opcode);
        self.mod_rm(register, rm, 1);
    }

    fn mod_rm(&mut self, register: u8, rm: Rm, unit: i32) {
        let register = (register & 7) << 3;
        let address = match rm {
            Rm::Register(other) => return self.byte(0xc0 | register | other & 7),
            Rm::Memory(address, _) | Rm::Broadcast(address) => address,
        };
        let short = if address.offset % unit == 0 { i8::try_from(address.offset / unit).ok() } else { None };
        let mode = if short.is_some() { 0x40 } else { 0x80 };
        let base = address.base as u8 & 7;
        let scaled = |index: u8, scale: u8| {
            [mode | register | 4, (scale.ilog2() as u8) << 6 | (index & 7) << 3 | base]
        };
        match address.index {
            Index::None => self.byte(mode | register | base),
            Index::Gpr(index, scale) => self.bytes.extend(scaled(index as u8, scale)),
            Index::Vector(index, scale) => self.bytes.extend(scaled(index, scale)),
        }
        match short {
            Some(short) => self.byte(short as u8),
            None => self.bytes.extend(address.offset.to_le_bytes()),
        }
    }

    pub fn load(&mut self, to: Gpr, from: Address) {
        self.scalar(true, 0x8b, to as u8, Rm::Memory(from, 8));
    }

    pub fn store(&mut self, to: Address, from: Gpr) {
        self.scalar(true, 0x89, from as u8, Rm::Memory(to, 8));
    }

    pub fn copy(&mut self, to: Gpr, from: Gpr) {
        self.scalar(true, 0x8b, to as u8, Rm::Register(from as u8));
    }

    /// Loads 32 bits and clears the rest.
    pub fn load_word(&mut self, to: Gpr, from: Address) {
        self.scalar(false, 0x8b, to as u8, Rm::Memory(from, 4));
    }

    pub fn set(&mut self, to: Gpr, value: u64) {
        self.bytes.extend([0x48 | to as u8 >> 3, 0xb8 | to as u8 & 7]);
        self.bytes.extend(value.to_le_bytes());
    }

    pub fn add_from(&mut self, to: Gpr, from: Address) {
        self.scalar(true, 0x03, to as u8, Rm::Memory(from, 8));
    }

    pub fn add(&mut self, to: Gpr, value: i32) {
        self.scalar(true, 0x81, 0, Rm::Register(to as u8));
        self.bytes.extend(value.to_le_bytes());
    }

    pub fn subtract(&mut self, from: Gpr, value: i32) {
        self.scalar(true, 0x81, 5, Rm::Register(from as u8));
        self.bytes.extend(value.to_le_bytes());
    }

    pub fn multiply(&mut self, to: Gpr, from: Rm, factor: i32) {
        self.scalar(true, 0x69, to as u8, from);
        self.bytes.extend(factor.to_le_bytes());
    }

    /// Sets the zero flag if the byte is 0.
    pub fn test_byte(&mut self, at: Address) {
        self.scalar(false, 0x80, 7, Rm::Memory(at, 1));
        self.byte(0);
    }

    /// Clears the upper halves of the vector registers, which SSE code needs for speed, and returns.
    pub fn leave(&mut self) {
        self.bytes.extend([0xc5, 0xf8, 0x77, 0xc3]);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, Label(label): Label) {
        self.labels[label] = self.bytes.len();
    }

    pub fn jump(&mut self, condition: Option<Condition>, to: Label) {
        match condition {
            Some(condition) => self.bytes.extend([0x0f, 0x80 | condition as u8, 0, 0, 0, 0]),
            None => self.bytes.extend([0xe9, 0, 0, 0, 0]),
        }
        self.jumps.push((self.bytes.len(), to));
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

    use super::*;

    fn text(write: impl FnOnce(&mut Assembler)) -> String {
        let mut assembler = Assembler::default();
        write(&mut assembler);
        let bytes = assembler.finish();
        let mut formatter = IntelFormatter::new();
        formatter.options_mut().set_number_base(iced_x86::NumberBase::Decimal);
        let line = |instruction| {
            let mut line = String::new();
            formatter.format(&instruction, &mut line);
            line
        };
        Decoder::new(64, &bytes, DecoderOptions::NONE).into_iter().map(line).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn every_register_reaches_every_operand() {
        for (form, name, count) in [(Form::Vex256, "ymm", 16), (Form::Evex512(0), "zmm", 32)] {
            for (opcode, mnemonic) in [(Opcode(1, 0, 0x58), "vaddps"), (Opcode(2, 1, 0x40), "vpmulld")] {
                for a in 0..count {
                    let b = (a * 7 + 3) % count;
                    let c = (a * 5 + 11) % count;
                    let found = text(|asm| asm.vector(form, opcode, a, b, Rm::Register(c)));
                    assert_eq!(found, format!("{mnemonic} {name}{a},{name}{b},{name}{c}"));
                }
            }
        }
    }

    #[test]
    fn offsets_survive_compression() {
        for offset in [4, 64, -64, 124, 128, 508, 512, -512, 8128, 8192, -8192, -8256, 1 << 20] {
            let add = Opcode(1, 0, 0x58);
            let at = Gpr::R8.at(offset);
            let found = text(|asm| {
                asm.vector(Form::Vex256, add, 1, 2, Rm::Memory(at, 32));
                asm.vector(Form::Evex512(3), add, 1, 2, Rm::Memory(at, 64));
                asm.vector(Form::Evex512(0), add, 1, 2, Rm::Broadcast(at));
            });
            let at = format!("[r8{offset:+}]");
            assert_eq!(
                found,
                format!("vaddps ymm1,ymm2,{at}; vaddps zmm1{{k3}},zmm2,{at}; vaddps zmm1,zmm2,{at}{{1to16}}")
            );
        }
    }

    #[test]
    fn gathers_take_any_index_register() {
        let at =
            |index, scale| Rm::Memory(Address { index: Index::Vector(index, scale), ..Gpr::Rax.at(8) }, 4);
        let found = text(|asm| {
            asm.vector(Form::Evex512(2), Opcode(2, 1, 0x90), 17, 0, at(31, 2));
            asm.vector(Form::Evex512(7), Opcode(2, 1, 0x90), 9, 0, at(15, 4));
        });
        assert_eq!(found, "vpgatherdd zmm17,k2,[rax+zmm31*2+8]; vpgatherdd zmm9,k7,[rax+zmm15*4+8]");
    }

    #[test]
    fn a_borrowed_register_is_saved_and_is_the_base_of_a_gather() {
        for (register, name) in super::super::PLANES.into_iter().zip(["rbx", "r13", "r14", "r15"]) {
            assert_eq!(text(|asm| asm.store(Gpr::Rdi.at(8), register)), format!("mov [rdi+8],{name}"));
            let words = Rm::Memory(Address { index: Index::Vector(31, 2), ..register.at(0) }, 4);
            let gather = text(|asm| asm.vector(Form::Evex512(1), Opcode(2, 1, 0x90), 3, 0, words));
            assert_eq!(gather, format!("vpgatherdd zmm3,k1,[{name}+zmm31*2]"));
        }
    }

    #[test]
    fn scalar_instructions_and_jumps() {
        let found = text(|asm| {
            let top = asm.label();
            asm.bind(top);
            asm.load(Gpr::R9, Gpr::Rdi.at(48));
            asm.load_word(Gpr::Rax, Gpr::Rsi.at(-4));
            asm.load(Gpr::Rax, Address { index: Index::Gpr(Gpr::Rax, 4), ..Gpr::R11.at(8) });
            asm.copy(Gpr::R11, Gpr::Rax);
            asm.set(Gpr::Rax, 1 << 40);
            asm.add_from(Gpr::Rax, Gpr::Rdi.at(32));
            asm.add(Gpr::R8, 32);
            asm.subtract(Gpr::R10, 1);
            asm.multiply(Gpr::Rax, Rm::Register(Gpr::Rax as u8), 256);
            asm.test_byte(Gpr::R11.at(1));
            asm.jump(Some(Condition::NotZero), top);
            asm.leave();
        });
        let expected = "mov r9,[rdi+48]; mov eax,[rsi-4]; mov rax,[r11+rax*4+8]; mov r11,rax; \
                        mov rax,1099511627776; add rax,[rdi+32]; add r8,32; \
                        sub r10,1; imul rax,256; cmp byte ptr [r11+1],0; jne 0; vzeroupper; ret";
        assert_eq!(found, expected);
    }
}
