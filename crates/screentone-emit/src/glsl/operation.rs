//! The operations that GLSL spells its own way, and the helpers that define what it leaves open.

use screentone_ir::{Op, Type};

use super::type_name;
use crate::text::operation::{Helper, Operation};

/// A browser makes a branch of any `?:` or `&&` with more than names in it, and SwiftShader's time to
/// compile grows steeply with branches. So these have none.
pub fn definition(helper: Helper) -> &'static str {
    match helper {
        Helper::Quotient => {
            "uint quotient(uint a, uint b) { return a / max(b, 1u) * min(b, 1u); }
int quotient(int a, int b) { return int(quotient(uint(abs(a)), uint(abs(b)))) * sign(a) * sign(b); }
uint remainder(uint a, uint b) { return a % max(b, 1u); }
int remainder(int a, int b) { return int(remainder(uint(abs(a)), uint(abs(b)))) * sign(a); }
"
        }
        Helper::Modulo => {
            "float modulo(float x, float y) { return mix(x - y * floor(x / y), x, y == 0.); }\n"
        }
        Helper::Power => {
            "float power(float x, float y) {
float nan = uintBitsToFloat(floatBitsToUint(x) | 0x7fc00000u);
return mix(mix(nan, pow(x, y), x >= 0.), nan, abs(x) + abs(y) == 0.);
}
"
        }
        Helper::Angle => {
            "float angle(float y, float x) { return mix(atan(y, x), 0., abs(x) + abs(y) == 0.); }\n"
        }
        Helper::Ramp => {
            "float ramp(float a, float b, float x) {
float t = (x - a) / (b - a);
t = a == b ? float(x > a) : mix(0., min(t, 1.), t > 0.);
return t * t * (3. - 2. * t);
}
"
        }
        Helper::Wave => {
            "float wave(float turns) {
float t = turns - floor(turns + .5), a = max(min(t, .5 - t), -.5 - t) * 6.2831853, s = a * a;
return clamp(a + a * s * (-.1666666 + s * (.008333065 + s * (-1.9809439e-4 + s * 2.604e-6))), -1., 1.);
}
float sine(float x) { return wave(x * .15915494); }
float cosine(float x) { return wave(x * .15915494 + .25); }
"
        }
        // The bounds are the greatest floats below 2^31 and 2^32.
        Helper::Saturate => {
            "int toInt(float x) {
return int(clamp(mix(0., x, abs(x) > 0.), -2147483648., 2147483520.)) + 127 * int(x > 2147483520.);
}
uint toUint(float x) { return uint(min(mix(0., x, x > 0.), 4294967040.)) + 255u * uint(x > 4294967040.); }
"
        }
        Helper::Fetch => {
            "vec4 fetch(highp sampler2D s, int levels, ivec2 p, int level) {
ivec3 size = ivec3(max(textureSize(s, 0) >> (level & 31), 1), levels), at = ivec3(p, level);
bool exists = all(lessThan(uvec3(at), uvec3(size)));
at *= int(exists);
return mix(vec4(0, 0, 0, levels == 0), texelFetch(s, at.xy, at.z), bvec4(exists));
}
"
        }
        Helper::FetchVolume => {
            "vec4 fetch(highp sampler3D s, int levels, ivec3 p, int level) {
ivec4 size = ivec4(max(textureSize(s, 0) >> (level & 31), 1), levels), at = ivec4(p, level);
bool exists = all(lessThan(uvec4(at), uvec4(size)));
at *= int(exists);
return mix(vec4(0, 0, 0, levels == 0), texelFetch(s, at.xyz, at.w), bvec4(exists));
}
"
        }
    }
}

pub fn expression(operation: &Operation) -> Option<String> {
    let [a, b, _] = operation.three();
    Some(match (operation.op, operation.ty) {
        (Op::And, Type::Bool) => operation.infix("&&"),
        (Op::Or, Type::Bool) => operation.infix("||"),
        (Op::Shl, _) => format!("{a} << (int({b}) & 31)"),
        (Op::Shr, _) => format!("{a} >> (int({b}) & 31)"),
        (Op::Bitcast(Type::F32), Type::I32) => operation.call("intBitsToFloat"),
        (Op::Bitcast(Type::F32), _) => operation.call("uintBitsToFloat"),
        (Op::Bitcast(to), Type::F32) => format!("{}(floatBitsToUint({a}))", type_name(to)),
        (Op::Convert(to @ Type::F32) | Op::Bitcast(to), _) => operation.call(type_name(to)),
        (Op::PackHalf, _) => format!("packHalf2x16(vec2({a}, 0))"),
        (Op::UnpackHalf, _) => format!("unpackHalf2x16({a}).x"),
        (Op::DerivativeX, _) => operation.call("dFdx"),
        (Op::DerivativeY, _) => operation.call("dFdy"),
        (Op::Round, _) => operation.call("roundEven"),
        _ => return None,
    })
}
