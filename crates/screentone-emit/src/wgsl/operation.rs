//! The operations that WGSL spells its own way, and the helpers that define what it leaves open.

use screentone_ir::{Op, Type};

use super::type_name;
use crate::text::operation::{Helper, Operation};

pub fn definition(helper: Helper) -> &'static str {
    match helper {
        // WGSL's own `%` is 0 for a divisor of 0, but refuses a constant one.
        Helper::Quotient => {
            "fn quotient_u32(a: u32, b: u32) -> u32 { return select(a / b, 0u, b == 0u); }
fn quotient_i32(a: i32, b: i32) -> i32 { return select(a / b, 0i, b == 0i); }
fn remainder_u32(a: u32, b: u32) -> u32 { return a % b; }
fn remainder_i32(a: i32, b: i32) -> i32 { return a % b; }
"
        }
        Helper::Modulo => "fn modulo(x: f32, y: f32) -> f32 { return select(x - y * floor(x / y), x, y == 0.); }\n",
        Helper::Power => {
            "fn power(x: f32, y: f32) -> f32 {
let nan = bitcast<f32>(bitcast<u32>(x) | 0x7fc00000u);
return select(select(nan, pow(x, y), x >= 0.), nan, abs(x) + abs(y) == 0.);
}
"
        }
        Helper::Angle => {
            "fn angle(y: f32, x: f32) -> f32 { return select(atan2(y, x), 0., abs(x) + abs(y) == 0.); }\n"
        }
        Helper::Wave => {
            "fn wave(turns: f32) -> f32 {
let t = turns - floor(turns + .5);
let a = max(min(t, .5 - t), -.5 - t) * 6.2831853;
let s = a * a;
return clamp(a + a * s * (-.1666666 + s * (.008333065 + s * (-1.9809439e-4 + s * 2.604e-6))), -1., 1.);
}
fn sine(x: f32) -> f32 { return wave(x * .15915494); }
fn cosine(x: f32) -> f32 { return wave(x * .15915494 + .25); }
"
        }
        // A driver may assume that no quotient is infinite.
        Helper::Ramp => {
            "fn ramp(a: f32, b: f32, x: f32) -> f32 {
let ratio = (x - a) / (b - a);
let t = select(select(0., min(ratio, 1.), ratio > 0.), f32(x > a), a == b);
return t * t * (3. - 2. * t);
}
"
        }
        // WGSL saturates too, but at the greatest floats below 2^31 and 2^32.
        Helper::Saturate => {
            "fn toInt(x: f32) -> i32 { return select(i32(select(0., x, abs(x) > 0.)), 2147483647i, x > 2147483520.); }
fn toUint(x: f32) -> u32 { return select(u32(select(0., x, x > 0.)), 4294967295u, x > 4294967040.); }
"
        }
        Helper::Fetch => {
            "fn fetch(image: texture_2d<f32>, p: vec2i, level: i32) -> vec4f {
let at = vec3u(vec3i(p, level));
let size = vec3u(max(textureDimensions(image) >> vec2u(at.z), vec2u(1)), textureNumLevels(image));
let exists = all(at < size);
let safe = at * u32(exists);
return select(vec4f(0), textureLoad(image, safe.xy, safe.z), exists);
}
"
        }
        Helper::FetchVolume => {
            "fn fetch_volume(image: texture_3d<f32>, p: vec3i, level: i32) -> vec4f {
let at = vec4u(vec4i(p, level));
let size = vec4u(max(textureDimensions(image) >> vec3u(at.w), vec3u(1)), textureNumLevels(image));
let exists = all(at < size);
let safe = at * u32(exists);
return select(vec4f(0), textureLoad(image, safe.xyz, safe.w), exists);
}
"
        }
    }
}

pub fn expression(operation: &mut Operation) -> Option<String> {
    let [a, b, _] = operation.three();
    let ty = type_name(operation.ty);
    let magnitude = || format!("(bitcast<u32>({a}) & 0x7fffffffu)");
    Some(match (operation.op, operation.ty) {
        (Op::Neg, Type::U32) => format!("0u - {a}"),
        (Op::Div, Type::I32 | Type::U32) => operation.helped(Helper::Quotient, &format!("quotient_{ty}")),
        (Op::Mod, Type::I32 | Type::U32) => operation.helped(Helper::Quotient, &format!("remainder_{ty}")),
        (Op::Shl, _) => format!("{a} << (u32({b}) & 31u)"),
        (Op::Shr, _) => format!("{a} >> (u32({b}) & 31u)"),
        (Op::Convert(Type::F32), _) => operation.call("f32"),
        (Op::Bitcast(to), _) => operation.call(&format!("bitcast<{}>", type_name(to))),
        (Op::IsNan, _) => format!("{} > 0x7f800000u", magnitude()),
        (Op::IsInf, _) => format!("{} == 0x7f800000u", magnitude()),
        (Op::InverseSqrt, _) => operation.call("inverseSqrt"),
        (Op::PackHalf, _) => format!("pack2x16float(vec2f({a}, 0))"),
        (Op::UnpackHalf, _) => format!("unpack2x16float({a}).x"),
        (Op::DerivativeX, _) => operation.call("dpdxFine"),
        // WebGPU's y runs down.
        (Op::DerivativeY, _) => operation.call("-dpdyFine"),
        _ => return None,
    })
}
