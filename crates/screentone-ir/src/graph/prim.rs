//! The primitive operations, and the one definition of each.

/// The bits of a mask that is set. A clear mask is 0.
pub const TRUE: u32 = !0;

/// `x * y + z`, rounded once. With MinGW, `mul_add` calls an `fmaf` that rounds several times.
#[inline(always)]
fn fused(x: f32, y: f32, z: f32) -> f32 {
    #[cfg(all(windows, target_env = "gnu"))]
    return libm::fmaf(x, y, z);
    #[cfg(not(all(windows, target_env = "gnu")))]
    x.mul_add(y, z)
}

/// An operation on 32-bit words that every vector unit does exactly.
///
/// Comparisons give masks, which only [`Prim::Select`] and the `Mask` operations read. The bits of a
/// NaN result differ between CPUs, so code that shows a float's bits first replaces NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "`apply` defines each")]
pub enum Prim {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Round,
    ToFloat,
    /// Converts to an `i32` by truncating. NaN and anything out of range give `i32::MIN`.
    ToInt,
    /// Gives bytes 1 and 3 as two 16-bit halves.
    OddBytes,
    Add,
    Sub,
    Mul,
    Div,
    /// Gives `if a < b { a } else { b }`, which is `b` when they tie or either is NaN.
    Lesser,
    /// Gives `if a > b { a } else { b }`, which is `b` when they tie or either is NaN.
    Greater,
    Eq,
    Ne,
    Lt,
    Le,
    IntAdd,
    IntSub,
    IntMul,
    /// Multiplies the low halves of two words and the high halves, as signed 16-bit integers, and adds the products.
    DotHalves,
    And,
    Or,
    Xor,
    Shl,
    ShrSigned,
    ShrUnsigned,
    MinSigned,
    MaxSigned,
    MinUnsigned,
    MaxUnsigned,
    IntEq,
    /// Compares signed integers.
    IntLt,
    MaskAnd,
    MaskOr,
    MaskXor,
    /// Gives `a & !b`.
    MaskAndNot,
    /// Gives `a * b + c`, rounded once.
    MulAdd,
    /// Gives `a * b - c`, rounded once.
    MulSub,
    /// Gives `c - a * b`, rounded once.
    NegMulAdd,
    Select,
}

/// Invokes a macro with the name of every [`Prim`](crate::graph::Prim), so that a `match` can give each
/// one its own specialised loop.
#[macro_export]
macro_rules! with_every_prim {
    ($callback:ident) => {
        $callback! {
            Neg Abs Sqrt Floor Ceil Trunc Round ToFloat ToInt OddBytes Add Sub Mul Div Lesser Greater Eq Ne Lt Le
            IntAdd IntSub IntMul DotHalves And Or Xor Shl ShrSigned ShrUnsigned MinSigned MaxSigned MinUnsigned
            MaxUnsigned IntEq IntLt MaskAnd MaskOr MaskXor MaskAndNot MulAdd MulSub NegMulAdd Select
        }
    };
}

macro_rules! list {
    ($($prim:ident)*) => { &[$(Prim::$prim),*] };
}

impl Prim {
    /// Every primitive.
    pub const ALL: &[Self] = with_every_prim!(list);

    /// Computes the result for one lane. Operands past [`Self::arity`] are ignored.
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32, c: u32) -> u32 {
        let x = f32::from_bits(a);
        let y = f32::from_bits(b);
        let z = f32::from_bits(c);
        let mask = |set: bool| if set { TRUE } else { 0 };
        let pick = |first: bool| if first { a } else { b };
        match self {
            Self::Neg => a ^ 0x8000_0000,
            Self::Abs => a & 0x7fff_ffff,
            Self::Sqrt => x.sqrt().to_bits(),
            Self::Floor => x.floor().to_bits(),
            Self::Ceil => x.ceil().to_bits(),
            Self::Trunc => x.trunc().to_bits(),
            Self::Round => x.round_ties_even().to_bits(),
            Self::ToFloat => (a as i32 as f32).to_bits(),
            Self::ToInt => (if x.abs() < 2_147_483_648.0 { x as i32 } else { i32::MIN }) as u32,
            Self::OddBytes => a >> 8 & 0x00ff_00ff,
            Self::Add => (x + y).to_bits(),
            Self::Sub => (x - y).to_bits(),
            Self::Mul => (x * y).to_bits(),
            Self::Div => (x / y).to_bits(),
            Self::Lesser => pick(x < y),
            Self::Greater => pick(x > y),
            Self::Eq => mask(x == y),
            Self::Ne => mask(x != y),
            Self::Lt => mask(x < y),
            Self::Le => mask(x <= y),
            Self::IntAdd => a.wrapping_add(b),
            Self::IntSub => a.wrapping_sub(b),
            Self::IntMul => a.wrapping_mul(b),
            Self::DotHalves => {
                let product = |shift: u32| i32::from((a >> shift) as i16) * i32::from((b >> shift) as i16);
                product(0).wrapping_add(product(16)) as u32
            }
            Self::And | Self::MaskAnd => a & b,
            Self::Or | Self::MaskOr => a | b,
            Self::Xor | Self::MaskXor => a ^ b,
            Self::MaskAndNot => a & !b,
            Self::Shl => a.wrapping_shl(b),
            Self::ShrSigned => (a as i32).wrapping_shr(b) as u32,
            Self::ShrUnsigned => a.wrapping_shr(b),
            Self::MinSigned => pick((a as i32) < b as i32),
            Self::MaxSigned => pick(a as i32 > b as i32),
            Self::MinUnsigned => a.min(b),
            Self::MaxUnsigned => a.max(b),
            Self::IntEq => mask(a == b),
            Self::IntLt => mask((a as i32) < b as i32),
            Self::MulAdd => fused(x, y, z).to_bits(),
            Self::MulSub => fused(x, y, -z).to_bits(),
            Self::NegMulAdd => fused(-x, y, z).to_bits(),
            Self::Select => (a & b) | (!a & c),
        }
    }

    /// Returns how many operands the primitive takes.
    pub fn arity(self) -> usize {
        use Prim::*;
        match self {
            Neg | Abs | Sqrt | Floor | Ceil | Trunc | Round | ToFloat | ToInt | OddBytes => 1,
            MulAdd | MulSub | NegMulAdd | Select => 3,
            _ => 2,
        }
    }

    /// Returns whether its first two operands can change places.
    pub fn commutes(self) -> bool {
        use Prim::*;
        matches!(self, Add | Mul | Eq | Ne | MulAdd | MulSub | NegMulAdd | IntAdd | IntMul | IntEq)
            || matches!(self, And | Or | Xor | MaskAnd | MaskOr | MaskXor)
            || matches!(self, MinSigned | MaxSigned | MinUnsigned | MaxUnsigned)
    }

    /// Returns whether it compares two words to give a mask.
    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::IntEq | Self::IntLt)
    }

    /// Returns whether it combines two masks.
    pub fn combines_masks(self) -> bool {
        matches!(self, Self::MaskAnd | Self::MaskOr | Self::MaskXor | Self::MaskAndNot)
    }
}
