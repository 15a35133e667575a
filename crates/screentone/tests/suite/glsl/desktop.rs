//! Desktop GLSL, from 1.20 to 4.60.

use screentone::Filter;

use super::hosts::quad;
use super::{assert_claims, claiming, colour, compile, holds, refusal, top_left, warnings, with_body};
use crate::support::sized;

#[test]
fn numbers_convert_by_themselves_and_braces_initialise() {
    holds(
        "struct Light { vec2 at; float power[2]; };
        const Light LIGHT = {{1, 2}, {3, 4.5}};
        float table[2][3] = {{1, 2, 3}, {4, 5, 6}};
        float half_of(float whole) { return whole / 2; }",
        "float one = n + 1; uint big = n - 1; mat2 turn = {{0, 1}, {-1, 0}};",
        &[
            "half_of(n + 3) == 1.5 && (n + 3) / 2 == 1",
            "one == 1 && big == 4294967295u",
            "LIGHT.power[n + 1] == 4.5 && LIGHT.at == ivec2(1, 2)",
            "table[n + 1][n + 2] == 6 && table[0].length() == 3",
            "turn * vec2(1 + z, 0) == vec2(0, 1) && pow(z + 3, 2) > 8.99",
        ],
    );
}

#[test]
fn the_later_functions_on_bits_are_exact() {
    holds(
        "",
        "uint carry, high, low; uint sum = uaddCarry(0xffffffffu + uint(n), 2u, carry);
        umulExtended(0x80000001u + uint(n), 6u, high, low);
        int up, down; imulExtended(n - 2, 0x7fffffff, up, down);
        int exponent; float fraction = frexp(z + 12., exponent);
        vec2 slope = vec2(dFdxFine(p.x * p.y), dFdyCoarse(p.y));",
        &[
            "bitCount(n + 0x70f) == 7 && findLSB(n + 40) == 3 && findMSB(n + 40) == 5",
            "findLSB(n) == -1 && findMSB(n - 1) == -1 && findMSB(n - 5) == 2",
            "bitfieldExtract(n + 0xf0, 4, 4) == -1 && bitfieldExtract(uint(n) + 0xf0u, 4, 4) == 15u",
            "bitfieldInsert(n, 5, 8, 3) == 0x500 && bitfieldInsert(n, -1, 0, 32) == -1 && bitfieldReverse(n + 2) == 1 << 30",
            "sum == 1u && carry == 1u && high == 3u && low == 6u && up == -1 && down == 2",
            "fraction == .75 && exponent == 4 && ldexp(z + .75, 4) == 12. && fma(z + 2., 3., 4.) == 10.",
            "packUnorm4x8(vec4(z, 1, .2, 0)) == 0x33ff00u && unpackSnorm4x8(uint(n) + 0x817fu).xy == vec2(1, -1)",
            "slope == vec2(p.y, 1)",
        ],
    );
}

#[test]
fn a_texture_is_gathered_and_may_have_one_dimension_or_be_a_rectangle() {
    let claims = [
        "textureGather(flat_, vec2(.5)) == vec4(1, 0, 1, 0) && textureGather(flat_, vec2(.5), 2) == vec4(0, 0, 1, 1)",
        "textureGatherOffset(flat_, vec2(.5), ivec2(1, 0), 1) == vec4(1, 0, 0, 1)",
        "texture(line, .75).g == 1 && textureSize(line, 0) == 2 && texelFetch(line, 0, 0).g == 0",
        "texture(rectangle, vec2(.5, 1.5)) == vec4(1, 0, 0, 1) && textureQueryLevels(flat_) == 2",
    ];
    let samplers = "uniform sampler2D flat_; uniform sampler1D line; uniform sampler2DRect rectangle;";
    let mut shader = compile(&claiming(samplers, "", &claims));
    for name in ["flat_", "line", "rectangle"] {
        shader = shader.with_texture(name, &quad().with_filter(Filter::Nearest)).unwrap();
    }
    assert_claims(&shader, shader.inputs(), &claims);
}

#[test]
fn an_initialiser_is_a_default_that_can_be_set() {
    let shader = compile(&with_body(
        "const float HALF = .5; uniform vec2 shift = vec2(HALF, 1) / 5; uniform int count = 2 * 3; uniform bool lit = true;",
        "o = vec4(shift, count / 255., lit);",
    ));
    let defaults: Vec<&[f64]> = shader.controls().iter().map(|control| control.default()).collect();
    assert_eq!(defaults, [&[0.1, 0.2][..], &[6.0], &[1.0]]);
    assert_eq!(warnings(&shader), [""; 0]);
    assert_eq!(top_left(&shader, sized(&shader, 1, 1).set("count", 9).unwrap())[1..], [51, 9, 255]);
}

#[test]
fn the_version_macro_is_that_of_the_language_that_was_read() {
    let version = |head: &str, body: &str| {
        let [hundreds, rest, is_es] = colour(&format!(
            "{head}\n#ifdef GL_ES\nprecision highp float;\n#define ES 1.\n#else\n#define ES 0.\n#endif
            void mainImage(out vec4 o, vec2 p) {{
                {body}
                o = vec4(__VERSION__ / 100, __VERSION__ - __VERSION__ / 100 * 100, ES, 0) / 255.;
            }}"
        ));
        (u32::from(hundreds) * 100 + u32::from(rest), is_es == 1)
    };
    assert_eq!(version("", ""), (300, true));
    assert_eq!(version("", "float sample = 1.;"), (100, true));
    assert_eq!(version("", "float one = 1;"), (460, false));
    assert_eq!(version("#version 120", "float sample = 1, smooth = 2;"), (120, false));
    assert_eq!(version("#version 330 core", ""), (330, false));
}

#[test]
fn the_old_pipelines_names_and_a_moved_origin_work() {
    let old = "#version 120\nvoid main() { gl_FragColor = gl_Color * vec4(gl_TexCoord[0].st, 0, 1); }";
    assert_eq!(colour(old), [128, 128, 0]);
    let shader = compile(
        "#version 420\nlayout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
        layout(binding = 2, std140) uniform Block { float unused; }; out vec4 o;
        void main() { o = vec4(gl_FragCoord.xy, 1, 1); }",
    );
    assert_eq!(top_left(&shader, &sized(&shader, 4, 4)), [0, 0, 255, 255]);
}

#[test]
fn what_needs_more_than_a_quad_is_refused_by_name_and_es_stays_strict() {
    for (line, words) in [
        ("layout(r32ui) uniform coherent uimage2D[3] at;", "images that a shader writes"),
        ("buffer Points { vec4 at[]; };", "storage buffers"),
        ("uniform sampler2DMS at;", "kinds of texture"),
    ] {
        let fault = refusal(&format!("#version 450\n{line}\nvoid main() {{ at; }}"));
        assert!(fault.message().contains(words) && fault.line() == 2, "{fault:?}");
    }
    let idle = "#version 420 core\nlayout(r32ui) uniform coherent restrict uimage2D[3] computeTex;";
    assert_eq!(colour(&with_body(idle, "o += 1;")), [255; 3]);
    assert_eq!(refusal(&with_body("#version 300 es", "float a = 1;")).code(), "TYPE");
}
