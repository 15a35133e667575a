//! Random materials of the extended profile. They are written with no regard for ranges, so the compiler alone
//! decides which are safe.

use fastrand::Rng;

/// `F`, `V`, `W` and `C` stand for any float, `vec2`, `vec3` and colour.
const FLOATS: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(F * F)",
    "(F / F)",
    "(F / (abs(F) + .5))",
    "-F",
    "sin(F)",
    "cos(F * 7)",
    "abs(F)",
    "sign(F)",
    "floor(F)",
    "round(F)",
    "fract(F)",
    "exp(F)",
    "sqrt(F)",
    "log(F)",
    "pow(F, F)",
    "pow(F, 2)",
    "pow(F, 3)",
    "mod(F, F)",
    "min(F, F)",
    "max(F, F)",
    "step(F, F)",
    "smoothstep(F, F, F)",
    "smoothstep(k - .5, k + .5, F)",
    "clamp(F, F, F)",
    "mix(F, F, F)",
    "select(F, F, F, F)",
    "atan2(F, F)",
    "length(V)",
    "dot(V, V)",
    "V.x",
    "V.y",
    "hash(V * 5, 3)",
    "noise(V * 3, 4)",
    "fbm(V, 2)",
    "bend(fract(F), fract(V))",
    "smoothstep(k + .5, k - .5, F)",
    "dot(W, W)",
    "distance(W, W)",
    "W.z",
    "C.g",
    "voronoi_id(V * 2, 5)",
    "pick(style, F, F, F)",
    "mod(floor(F * 5), count)",
    "twist(fract(F))",
];
const VECTORS: &[&str] = &[
    "vec2(F, F)",
    "(V + V)",
    "(V * F)",
    "(F - V)",
    "abs(V)",
    "sin(V)",
    "max(V, F)",
    "rotate(V, F)",
    "voronoi(V * 2, 5)",
    "voronoi_point(V * 2, count)",
    "V.yx",
    "W.zx",
    "normalize(V + 3)",
];
const SPATIAL: &[&str] = &[
    "vec3(F, F, F)",
    "vec3(V, F)",
    "vec3(F)",
    "(W * F)",
    "(W - W)",
    "V.xyy",
    "C.bgr",
    "normalize(W + 3)",
    "cross(W, W)",
];
const COLORS: &[&str] = &[
    "mix(C, C, F)",
    "mix(C, C, sin(F) * .5 + .5)",
    "mix_oklab(C, C, fract(F))",
    "ramp(F, C, C, C)",
    "select(F, F, C, C)",
    "(C * F)",
    "(C * C)",
    "(C + C / 2)",
    "rgb(255 * fract(F), 90, 200)",
    "rgb(200 * fract(W) + 20)",
    "pick(style, C, C, C)",
];

fn expand(rng: &mut Rng, pattern: &str, levels: u32) -> String {
    let part = |letter| {
        let (forms, leaves): (_, &[&str]) = match letter {
            'F' => (
                FLOATS,
                &["uv_u", "uv_v", "uv_u", "uv_v", "k", "gain", "time", "aspect", "pi", ".3", "1", "0"],
            ),
            'V' => (VECTORS, &["uv", "(uv - .5)", "vec2(uv_v, k)"]),
            'W' => (SPATIAL, &["vec3(uv, k)", "vec3(gain, uv_v, count)"]),
            'C' => (COLORS, &["ink", "#fc8", "#136", "#000", "#fff"]),
            _ => return letter.to_string(),
        };
        let choices = if levels == 0 || rng.u8(0..6) == 0 { leaves } else { forms };
        let form = choices[rng.usize(0..choices.len())];
        expand(rng, form, levels.saturating_sub(1))
    };
    pattern.chars().map(part).collect()
}

/// A source that is well typed. It may leave a domain.
pub fn random_extended(rng: &mut Rng) -> String {
    let ratio = rng.choice(["F", "cos(F) * .5 + .5", "fract(F)"]).unwrap();
    let alpha = rng.choice(["1", "F"]).unwrap();
    let ratio = expand(rng, ratio, 3);
    let colors = expand(rng, "C, C", 1);
    let alpha = expand(rng, alpha, 1);
    format!(
        "@shader #random {{
          @profile extended;
          @loop 3;
          @uniform k: float(-2, 1.5, .25);
          @uniform gain: float(.1, 1, .7);
          @uniform ink: color(#c42);
          @uniform count: int(1, 6, 3);
          @uniform style: choice(plain, bold, fine);
          @fn bend(x: float(0, 1), p: vec2(0, 1)): float(x * p.y - sqrt(p.x));
          @fn twist(x: float(0, 1)): float {{
            @let turned: vec2(rotate(uv, x + time));
            return turned.x * gain + bend(x, uv);
          }}
          @fragment {{ color: mix({colors}, {ratio}); alpha: {alpha}; }}
        }}"
    )
}
