//! Each [`Op`] as an expression, where GLSL and WGSL spell it alike.

use screentone_ir::{Op, Type};

use super::Dialect;

/// A function that gives an operation its defined results. It is written once, ahead of those that call it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Quotient,
    Modulo,
    Power,
    Angle,
    Ramp,
    Wave,
    Saturate,
    Fetch,
    FetchVolume,
}

pub struct Operation<'a> {
    pub op: Op,
    /// The type of the first operand.
    pub ty: Type,
    /// Each has no effect and needs no parentheses, so it may be repeated.
    pub operands: Vec<String>,
    /// The second operand, if that is a constant.
    pub exponent: Option<f32>,
    /// A driver's sine may be out by 2^-11, which moves the thin edges of a material by part of a pixel. GLSL
    /// shaders keep it, since they call it far more often and were written for it.
    pub avoids_driver_sine: bool,
    pub helpers: &'a mut super::SortedSet<Helper>,
}

impl Operation<'_> {
    /// The operands; empty past the last.
    pub fn three(&self) -> [String; 3] {
        std::array::from_fn(|i| self.operands.get(i).cloned().unwrap_or_default())
    }

    pub fn call(&self, name: &str) -> String {
        format!("{name}({})", self.operands.join(", "))
    }

    pub fn infix(&self, operator: &str) -> String {
        self.operands.join(&format!(" {operator} "))
    }

    pub fn helped(&mut self, helper: Helper, name: &str) -> String {
        self.helpers.insert(helper);
        self.call(name)
    }

    pub fn write<D: Dialect>(mut self) -> String {
        if let Some(own) = D::operation(&mut self) {
            return own;
        }
        let [a, b, c] = self.three();
        match (self.op, self.ty) {
            (Op::Neg, _) => format!("-{a}"),
            (Op::Not, Type::Bool) => format!("!{a}"),
            (Op::Not, _) => format!("~{a}"),
            (Op::Add, _) => self.infix("+"),
            (Op::Sub, _) => self.infix("-"),
            (Op::Mul, _) => self.infix("*"),
            (Op::Div, Type::F32) => self.infix("/"),
            (Op::Div, _) => self.helped(Helper::Quotient, "quotient"),
            (Op::Mod, Type::F32) => self.helped(Helper::Modulo, "modulo"),
            (Op::Mod, _) => self.helped(Helper::Quotient, "remainder"),
            (Op::Xor, Type::Bool) | (Op::Ne, _) => self.infix("!="),
            (Op::And, _) => self.infix("&"),
            (Op::Or, _) => self.infix("|"),
            (Op::Xor, _) => self.infix("^"),
            (Op::Eq, _) => self.infix("=="),
            (Op::Lt, _) => self.infix("<"),
            (Op::Le, _) => self.infix("<="),
            (Op::Select, _) => D::select(&a, &b, &c),
            (Op::Clamp, _) => format!("min(max({a}, {b}), {c})"),
            (Op::SmoothStep, _) => self.helped(Helper::Ramp, "ramp"),
            (Op::Atan2, _) => self.helped(Helper::Angle, "angle"),
            (Op::Sin, _) if self.avoids_driver_sine => self.helped(Helper::Wave, "sine"),
            (Op::Cos, _) if self.avoids_driver_sine => self.helped(Helper::Wave, "cosine"),
            (Op::Tanh, _) => format!("tanh(clamp({a}, -10., 10.))"),
            (Op::Pow, _) => match self.exponent {
                Some(0.5) => format!("sqrt({a})"),
                Some(0.0) => "1.".into(),
                Some(whole) if whole.fract() == 0.0 && whole.abs() <= 16.0 => {
                    let product = vec![a; whole.abs() as usize].join(" * ");
                    if whole < 0.0 { format!("1. / ({product})") } else { product }
                }
                _ => self.helped(Helper::Power, "power"),
            },
            (Op::Convert(Type::I32), _) => self.helped(Helper::Saturate, "toInt"),
            (Op::Convert(Type::U32), _) => self.helped(Helper::Saturate, "toUint"),
            // Each dialect spells these, or has them under the same name.
            (Op::Convert(_) | Op::Bitcast(_) | Op::PackHalf | Op::UnpackHalf | Op::Shl | Op::Shr, _)
            | (Op::DerivativeX | Op::DerivativeY | Op::Round | Op::InverseSqrt | Op::IsNan | Op::IsInf, _)
            | (Op::Abs | Op::Sign | Op::Floor | Op::Ceil | Op::Trunc | Op::Fract | Op::Sqrt, _)
            | (Op::Sin | Op::Cos | Op::Tan | Op::Asin | Op::Acos | Op::Atan | Op::Sinh | Op::Cosh, _)
            | (Op::Asinh | Op::Acosh | Op::Atanh | Op::Exp | Op::Log | Op::Exp2 | Op::Log2, _)
            | (Op::Min | Op::Max | Op::Step | Op::Mix, _) => {
                self.call(&format!("{:?}", self.op).to_ascii_lowercase())
            }
        }
    }
}
