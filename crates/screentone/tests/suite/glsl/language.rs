//! What GLSL ES defines.

use super::{agreed, compile, holds, with_body};
use crate::support::sized;

#[test]
fn parameters_are_copied_in_and_out() {
    holds(
        "void swap(inout float a, inout float b) { float t = a; a = b; b = t; }
         float split(float x, out float twice, out vec2 pair) { x += 1.; twice = 2. * x; pair = vec2(x, -x); return x; }
         float g = 1.; void late(out float a) { a = 5.; g += 1.; a += g; }
         int pick(float x) { return 1; } int pick(int x) { return 2; } int pick(vec2 x) { return 3; }
         float later(const in float x[2]);
         float later(const in float x[2]) { return x[1]; }",
        "vec4 v = vec4(1, 2, 3, 4) + z; swap(v.x, v.w);
         float x = 1. + z, list[3]; vec3 w; float got = split(x, list[n + 1], w.zx); late(g);",
        &[
            "v == vec4(4, 2, 3, 1)",
            "x == 1. && got == 2. && list[1] == 4. && w == vec3(-2, 0, 2)",
            "g == 7.",
            "ivec3(pick(z), pick(n), pick(p)) == ivec3(1, 2, 3)",
            "later(list[0] == 0. ? float[](z, 8.) : float[](z, 9.)) == 8.",
        ],
    );
}

#[test]
fn structs_and_arrays_nest_and_take_any_index() {
    holds(
        "struct Leaf { vec2 at; int tags[3]; }; struct Tree { Leaf leaves[4]; mat2 turn; bool old; };
         const int PRIMES[10] = int[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29);
         Leaf grow(int i) { return Leaf(vec2(i, -i), int[](i, 2 * i, 3 * i)); }",
        "Tree t; for (int i = n; i < 4; i++) t.leaves[i] = grow(i);
         Tree copy = t; copy.leaves[n + 2].tags[n + 1]++; copy.turn[n + 1][n] = 6.; copy.leaves[n + 3].at[n + 1] *= 2.;
         float big[300]; for (int i = 0; i < 300; i++) big[(i * 7 + int(p.x)) % 300] = float(i);
         struct { int a; } unnamed; unnamed.a += 2;",
        &[
            "t.leaves[n + 2].tags[n + 1] == 4 && copy.leaves[2].tags[1] == 5",
            "copy.turn == mat2(0, 0, 6, 0) && copy.leaves[3].at == vec2(3, -6)",
            "copy != t && t.leaves[1] == grow(n + 1) && copy.leaves[1].tags == t.leaves[1].tags",
            "PRIMES[n + 9] == 29 && PRIMES.length() == 10",
            "big[int(p.x) + 14] == 2.",
            "unnamed.a == 2",
        ],
    );
}

/// The CPU runs such a loop two iterations at a time.
#[test]
fn a_small_loop_ends_at_its_count_or_its_break() {
    for count in [99, 100, 1023, 1024, 1025, 1026] {
        holds(
            &format!(
                "int run(int stop) {{ int i; for (i = 0; i < {count}; i++) if (i == stop) break; return i; }}"
            ),
            "int odd = int(p.y);",
            &[
                &format!("run(n - 1) == {count}"),
                "run(97 + odd) == 97 + odd",
                &format!("run({count} + odd) == {count}"),
            ],
        );
    }
}

#[test]
fn matrices_are_in_column_order() {
    holds(
        "",
        "mat2 a = mat2(1, 2, 3, 4) + z; mat2x3 b = mat2x3(1, 2, 3, 4, 5, 6) + z;
         mat4 c = mat4(2, 0, 1, 0, 0, 3, 0, 1, 1, 0, 1, 0, 0, 2, 0, 1) + z;",
        &[
            "a * vec2(1, 10) == vec2(31, 42) && vec2(1, 10) * a == vec2(21, 43)",
            "b * a == mat2x3(9, 12, 15, 19, 26, 33)",
            "transpose(b) == mat3x2(1, 4, 2, 5, 3, 6)",
            "outerProduct(b[0], a[1]) == mat2x3(3, 6, 9, 4, 8, 12)",
            "determinant(a) == -2. && determinant(c) == 1.",
            "inverse(c) * c == mat4(1)",
            "mat3(a) == mat3(1, 2, 0, 3, 4, 0, 0, 0, 1) && matrixCompMult(a, a) == mat2(1, 4, 9, 16)",
        ],
    );
}

#[test]
fn integers_wrap_and_keep_their_sign() {
    holds(
        "",
        "uint u = uint(n); uint count = u; count++; ++count; uvec2 pair = uvec2(u); pair--;",
        &[
            "count == 2u && pair == uvec2(0xffffffffu)",
            "bool(count) && !bool(u) && bvec2(pair) == bvec2(true) && uint(n == 0) == 1u",
            "n + 2147483647 + 1 < 0 && u - 1u > 5u",
            "(n - 8) >> 1 == -4 && (u - 8u) >> 1 == 0x7ffffffcu && ivec2(n + 1) << uvec2(1, 2) == ivec2(2, 4)",
            "(u + 4000000000u) / 7u == 571428571u && (u + 4000000000u) % 7u == 3u",
            "float(u + 4000000000u) == 4e9 && uint(z + 4e9) == 4000000000u",
            "floatBitsToUint(z + 1.) == 0x3f800000u && intBitsToFloat(n + 0x40000000) == 2.",
            "packHalf2x16(vec2(1, -2) + z) == 0xc0003c00u && unpackHalf2x16(u + 0xc0003c00u) == vec2(1, -2)",
            "packSnorm2x16(vec2(-1, .5) + z) == 0x40008001u && unpackUnorm2x16(u + 0xffff0000u) == vec2(0, 1)",
        ],
    );
}

#[test]
fn control_flow_differs_from_pixel_to_pixel() {
    let shader = compile(&with_body(
        "int root(int x) { for (int i = 0;; i++) if (i * i > x) return i - 1; }
         int cases(int x) {
           int sum = 0;
           for (int i = 0; i < 3; i++) {
             switch ((x + i) % 6) { case 0: continue; default: sum += 1; case 1: sum += 2; break; case 2: case 3: if (x > 20) return 99; sum += 8; case 4: }
             sum *= 2;
           }
           return sum;
         }",
        "int x = int(p.x), steps = 0, y = x + 1;
         do { if (y % 2 == 0) { y /= 2; continue; } y = 3 * y + 1; } while (++steps < 200 && y > 1);
         while (bool more = y++ < 0) steps = 0;
         o = vec4(root(x), cases(x), steps, 255) / 255.; if (x % 7 == 3) discard;",
    ));
    let cases = |x: u32| {
        (0..3).try_fold(0, |sum, i| match (x + i) % 6 {
            0 => Some(sum),
            1 => Some(2 * (sum + 2)),
            2 | 3 => (x <= 20).then_some(2 * (sum + 8)),
            4 => Some(2 * sum),
            _ => Some(2 * (sum + 3)),
        })
    };
    for (x, pixel) in (0u32..).zip(agreed(&shader, &sized(&shader, 41, 1)).rgba().chunks(4)) {
        let walk = std::iter::successors(Some(x + 1), |y| Some(if y % 2 == 0 { y / 2 } else { 3 * y + 1 }));
        let steps = 1 + walk.skip(1).take_while(|&y| y > 1).count() as u8;
        let expected =
            if x % 7 == 3 { [0; 4] } else { [x.isqrt() as u8, cases(x).unwrap_or(99), steps, 255] };
        assert_eq!(pixel, expected, "{x}");
    }
}

#[test]
fn only_the_chosen_operand_runs() {
    holds(
        "int calls; bool yes() { calls++; return true; }",
        "bool a = n > 0 && yes(), b = n == 0 || yes(), c = n == 0 && yes(); int d = n > 0 ? calls++ : calls + 10;
         int e = (calls += 2, calls * 2); bool f = yes() ^^ yes();",
        &["!a && b && c && !f", "d == 11 && e == 6 && calls == 5"],
    );
}

#[test]
fn a_long_chain_of_conditions_compiles() {
    let chain: String =
        (0..900).map(|case| format!("if (n + 777 == {case}) found = {case}; else ")).collect();
    holds("", &format!("int found; {chain} found = -1;"), &["found == 777"]);
}

#[test]
fn derivatives_are_fine_and_zero_without_a_neighbour() {
    let shader = compile(&with_body(
        "",
        "float v = p.x * p.y; o = vec4(dFdx(v), dFdy(v), 0, 255);
         if (p.x < 3.) o.b = dFdx(p.x); if (p.x < 1. && p.y < 1.) discard; o *= 2. / 255.; o.b += dFdy(p.y) * 100. / 255.;",
    ));
    for (index, pixel) in agreed(&shader, &sized(&shader, 5, 3)).rgba().chunks(4).enumerate() {
        let x = index as u8 % 5;
        let y = 2 - index as u8 / 5;
        let expected = if (x, y) == (0, 0) {
            [0; 4]
        } else {
            [2 * y + 1, 2 * x + 1, if x < 2 { 102 } else { 100 }, 255]
        };
        assert_eq!(pixel, expected, "{x}, {y}");
    }
}

#[test]
fn a_sine_hash_of_large_numbers_is_still_noise() {
    let shader = compile(&with_body(
        "",
        "o = vec4(fract(sin(dot(floor(p) + 2e4, vec2(127.1, 311.7))) * 43758.5453));",
    ));
    let image = agreed(&shader, &sized(&shader, 128, 128));
    let values: Vec<usize> = image.rgba().iter().step_by(4).map(|&red| usize::from(red) / 64).collect();
    for distance in [1, 128] {
        let mut pairs = [0; 16];
        values.iter().zip(&values[distance..]).for_each(|(a, b)| pairs[4 * a + b] += 1);
        assert!(pairs.iter().all(|count| (800..1250).contains(count)), "{distance}: {pairs:?}");
    }
}

/// A long `switch` is split for glslang, so this follows a plain model of one across the joins.
#[test]
fn a_long_switch_breaks_falls_through_and_defaults_as_a_short_one() {
    const LABELS: usize = 800;
    let mut random = fastrand::Rng::with_seed(13);
    for (default_at, suffix) in
        [(None, ""), (Some(0), ""), (Some(256), "u"), (Some(300), ""), (Some(LABELS - 1), "")]
    {
        let mut values: Vec<Option<usize>> = (0..LABELS).map(Some).collect();
        random.shuffle(&mut values);
        default_at.inspect(|&at| values[at] = None);
        // The cases around the first join all fall through.
        let breaks: Vec<bool> = (0..LABELS).map(|at| !(250..260).contains(&at) && random.bool()).collect();
        let mut cases = String::new();
        for (at, value) in values.iter().enumerate() {
            let label =
                value.map_or("default".into(), |value| format!("case true ? {value}{suffix} : 0{suffix}"));
            cases += &format!("{label}: sum += {at}; {}\n", if breaks[at] { "break;" } else { "" });
        }
        let selector = if suffix.is_empty() { "int" } else { "uint" };
        let body = format!(
            "int sum = 0, runs = 0; switch (runs++, {selector}(p.x)) {{ {cases} }} o = vec4(sum % 251, runs, 0, 0) / 255.;"
        );
        let shader = super::compile(&super::with_body("", &body));
        let image = super::agreed(&shader, &crate::support::sized(&shader, LABELS as u32 + 9, 1));
        for (selector, pixel) in image.rgba().chunks(4).enumerate() {
            let entry = values.iter().position(|&value| value == Some(selector)).or(default_at);
            let last = |entry| (entry..LABELS).find(|&at| breaks[at]).unwrap_or(LABELS - 1);
            let sum: usize = entry.map_or(0, |entry| (entry..=last(entry)).sum());
            assert_eq!(pixel[..2], [(sum % 251) as u8, 1], "{default_at:?} {selector}");
        }
    }
}
