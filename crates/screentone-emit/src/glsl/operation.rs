//! Each [`Op`] as an expression, with the results that it defines where GLSL does not.

use std::collections::BTreeSet;

use screentone_ir::{Op, Type};

use super::type_name;

/// A function that is written once, ahead of those that call it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Quotient,
    Modulo,
    Power,
    Angle,
    Ramp,
    Saturate,
    Fetch,
}

impl Helper {
    /// A browser makes a branch of any `?:` or `&&` with more than names in it, and SwiftShader's time to
    /// compile grows steeply with branches. So these have none.
    pub fn definition(self) -> &'static str {
        match self {
            Self::Quotient => {
                "uint quotient(uint a, uint b) { return a / max(b, 1u) * min(b, 1u); }
int quotient(int a, int b) { return int(quotient(uint(abs(a)), uint(abs(b)))) * sign(a) * sign(b); }
uint remainder(uint a, uint b) { return a % max(b, 1u); }
int remainder(int a, int b) { return int(remainder(uint(abs(a)), uint(abs(b)))) * sign(a); }
"
            }
            Self::Modulo => {
                "float modulo(float x, float y) { return mix(x - y * floor(x / y), x, y == 0.); }\n"
            }
            Self::Power => {
                "float power(float x, float y) {
float nan = uintBitsToFloat(floatBitsToUint(x) | 0x7fc00000u);
return mix(mix(nan, pow(x, y), x >= 0.), nan, abs(x) + abs(y) == 0.);
}
"
            }
            Self::Angle => {
                "float angle(float y, float x) { return mix(atan(y, x), 0., abs(x) + abs(y) == 0.); }\n"
            }
            Self::Ramp => {
                "float ramp(float a, float b, float x) {
float t = (x - a) / (b - a);
t = mix(0., min(t, 1.), t > 0.);
return t * t * (3. - 2. * t);
}
"
            }
            // The bounds are the greatest floats below 2^31 and 2^32.
            Self::Saturate => {
                "int toInt(float x) {
return int(clamp(mix(0., x, abs(x) > 0.), -2147483648., 2147483520.)) + 127 * int(x > 2147483520.);
}
uint toUint(float x) { return uint(min(mix(0., x, x > 0.), 4294967040.)) + 255u * uint(x > 4294967040.); }
"
            }
            Self::Fetch => {
                "vec4 fetch(highp sampler2D s, int levels, ivec2 p, int level) {
ivec3 size = ivec3(max(textureSize(s, 0) >> (level & 31), 1), levels), at = ivec3(p, level);
bool exists = all(lessThan(uvec3(at), uvec3(size)));
at *= int(exists);
return mix(vec4(0, 0, 0, levels == 0), texelFetch(s, at.xy, at.z), bvec4(exists));
}
"
            }
        }
    }
}

/// `ty` is the type of the first operand, and `exponent` the second operand if that is a constant. Each
/// operand is a name or a literal, so it may be repeated.
pub fn expression(
    op: Op,
    ty: Type,
    operands: &[&str],
    exponent: Option<f32>,
    helpers: &mut BTreeSet<Helper>,
) -> String {
    let [a, b, c] = std::array::from_fn(|i| operands.get(i).copied().unwrap_or_default());
    let call = |name: &str| format!("{name}({})", operands.join(", "));
    let infix = |operator: &str| format!("{a} {operator} {b}");
    let mut helped = |helper, name| {
        helpers.insert(helper);
        call(name)
    };
    match (op, ty) {
        (Op::Neg, _) => format!("-{a}"),
        (Op::Not, Type::Bool) => format!("!{a}"),
        (Op::Not, _) => format!("~{a}"),
        (Op::Add, _) => infix("+"),
        (Op::Sub, _) => infix("-"),
        (Op::Mul, _) => infix("*"),
        (Op::Div, Type::F32) => infix("/"),
        (Op::Div, _) => helped(Helper::Quotient, "quotient"),
        (Op::Mod, Type::F32) => helped(Helper::Modulo, "modulo"),
        (Op::Mod, _) => helped(Helper::Quotient, "remainder"),
        (Op::And, Type::Bool) => infix("&&"),
        (Op::Or, Type::Bool) => infix("||"),
        (Op::Xor, Type::Bool) | (Op::Ne, _) => infix("!="),
        (Op::And, _) => infix("&"),
        (Op::Or, _) => infix("|"),
        (Op::Xor, _) => infix("^"),
        (Op::Shl, _) => format!("{a} << (int({b}) & 31)"),
        (Op::Shr, _) => format!("{a} >> (int({b}) & 31)"),
        (Op::Eq, _) => infix("=="),
        (Op::Lt, _) => infix("<"),
        (Op::Le, _) => infix("<="),
        (Op::Select, _) => format!("{a} ? {b} : {c}"),
        (Op::Clamp, _) => format!("min(max({a}, {b}), {c})"),
        (Op::SmoothStep, _) => helped(Helper::Ramp, "ramp"),
        (Op::Atan2, _) => helped(Helper::Angle, "angle"),
        (Op::Tanh, _) => format!("tanh(clamp({a}, -10., 10.))"),
        (Op::Pow, _) => match exponent {
            Some(0.5) => format!("sqrt({a})"),
            Some(0.0) => "1.".into(),
            Some(whole) if whole.fract() == 0.0 && whole.abs() <= 16.0 => {
                let product = vec![a; whole.abs() as usize].join(" * ");
                if whole < 0.0 { format!("1. / ({product})") } else { product }
            }
            _ => helped(Helper::Power, "power"),
        },
        (Op::Convert(Type::I32), _) => helped(Helper::Saturate, "toInt"),
        (Op::Convert(Type::U32), _) => helped(Helper::Saturate, "toUint"),
        (Op::Bitcast(Type::F32), Type::I32) => call("intBitsToFloat"),
        (Op::Bitcast(Type::F32), _) => call("uintBitsToFloat"),
        (Op::Bitcast(to), Type::F32) => format!("{}(floatBitsToUint({a}))", type_name(to)),
        (Op::Convert(to) | Op::Bitcast(to), _) => call(type_name(to)),
        (Op::PackHalf, _) => format!("packHalf2x16(vec2({a}, 0))"),
        (Op::UnpackHalf, _) => format!("unpackHalf2x16({a}).x"),
        (Op::DerivativeX, _) => call("dFdx"),
        (Op::DerivativeY, _) => call("dFdy"),
        (Op::Round, _) => call("roundEven"),
        // The rest have GLSL's names.
        (
            Op::Abs | Op::Sign | Op::Floor | Op::Ceil | Op::Trunc | Op::Fract | Op::Sqrt | Op::InverseSqrt,
            _,
        )
        | (Op::Sin | Op::Cos | Op::Tan | Op::Asin | Op::Acos | Op::Atan | Op::Sinh | Op::Cosh, _)
        | (Op::Asinh | Op::Acosh | Op::Atanh | Op::Exp | Op::Log | Op::Exp2 | Op::Log2, _)
        | (Op::IsNan | Op::IsInf | Op::Min | Op::Max | Op::Step | Op::Mix, _) => {
            call(&format!("{op:?}").to_lowercase())
        }
    }
}
