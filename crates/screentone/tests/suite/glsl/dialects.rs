//! Entries, versions and macros, and files as people save them.

use super::{agreed, colour, compile, holds, try_compile, with_body};
use crate::support::sized;

const TINT: [u8; 3] = [51, 102, 153];

#[test]
fn every_kind_of_entry_is_found() {
    for source in [
        "void mainImage(inout vec4 o, const vec2 p) { o += vec4(.2, .4, .6, 1); }",
        "#define mainImage(o, p) p *= .4; o = vec4(p.x, .4, .6, 1)",
        "void paint(out vec4 o, vec2 p) { o = vec4(.2, .4, .6, 1); }\n#define mainImage paint",
        "#define mainImage inner(out vec4, vec2); void mainImage(out vec4 o, vec2 p) { inner(o, p); o *= 2.; } void inner
         void mainImage(out vec4 o, vec2 p) { o = vec4(.1, .2, .3, 1); }",
        "void mainImage(out vec4 o, vec2 p) { o = vec4(.1, .2, .3, 1); }
         out vec4 result; void main() { mainImage(result, gl_FragCoord.xy); result *= 2.; }",
        "void main(void) { gl_FragData[0] = vec4(.2, .4, .6, 1); }",
        "#version 300 es\nlayout(location = 1) out vec4 second; layout(location = 0) out mediump vec3 first;
         void main() { second = vec4(1); first = vec3(.2, .4, .6); gl_FragDepth = 0.; }",
        "varying vec2 v_texcoord; void main() { gl_FragColor = vec4(v_texcoord * vec2(.4, .8), .6, 1); }",
    ] {
        assert_eq!(colour(source), TINT, "{source}");
    }
}

#[test]
fn version_100_has_its_own_words() {
    let source = "
        #extension GL_OES_standard_derivatives : enable
        #extension GL_EXT_shader_texture_lod : require
        precision lowp float;
        uniform sampler2D texture;
        float round(float x) { return x + .1; }
        float inverse(float x) { float x = .4; return x; }
        void main() {
          float smooth = dFdx(gl_FragCoord.x), uint = texture2DLodEXT(texture, vec2(0), 0.).a, layout = gl_DepthRange.far;
          gl_FragColor = vec4(round(.1), inverse(9.), .6 * smooth * uint * layout * texture2D(texture, vec2(0)).a, 1);
        }";
    assert_eq!(colour(source), TINT);
    assert_eq!(colour(&format!("#version 100\n{source}")), TINT);
    assert!(try_compile(&format!("#version 300 es\n{source}")).is_err());
    assert!(try_compile("#version 100\nvoid main() { gl_FragColor = vec4(5 % 2); }").is_err());
}

#[test]
fn a_shader_may_use_any_name_that_webgl_leaves_free() {
    holds(
        "float step = 2., length = 3., U7 = 4., Zed = 5.; struct S { float mix, param, xy; };
         float fma(float x) { return x; } float noise1(float x) { return 6.; } float textureGather = 7.;",
        "float buffer = 1., shared = 1., precise = 1., param = 8.; S s = S(1., 2., 3.);",
        &[
            "step * length * U7 * Zed == 120.",
            "fma(param) + noise1(z) + textureGather == 21.",
            "s.mix + s.param + s.xy == 6. && buffer + shared + precise == 3.",
        ],
    );
}

#[test]
fn a_shader_may_overload_or_replace_a_built_in_function() {
    holds(
        "float early(float x) { return sign(x); } float sign(float x) { return 7.; }
         float max(float a, float b, float c) { return max(a, max(b, c)); }
         vec2 min(vec4 v) { return min(v.xy, v.zw); } float length(float a, float b) { return a + b; }
         vec4 texture(sampler2D image, float x) { return texture(image, vec2(x)) * 2.; }",
        "uint dmat2 = 1u; float list[3];",
        &[
            "early(z - 2.) == -1. && sign(z) == 7. && sign(vec2(z - 2.)).x == -1.",
            "max(max(z, 1., 2.), max(3., z), 0.) == 3.",
            "min(min(vec4(4, 3, 2, 5), z + 9.)) == vec2(2, 3)",
            "length(z, 2.) == 2. && list.length() == 3 && dmat2 == 1u",
            "texture(iChannel0, z).a == 2. && texture(iChannel0, p).a == 1.",
        ],
    );
}

#[test]
fn a_constant_may_use_any_built_in_function() {
    holds(
        "const mat2 a = mat2(1, 2, 3, 4), b = transpose(a); const float[2] c = float[](determinant(b), 1.);
         const float d = c[0]; const int count = 2; float list[count];",
        "const vec2 e = unpackHalf2x16(packHalf2x16(vec2(d, 3))); const mat2 f = inverse(mat2(d));",
        &["b[0] == vec2(1, 3)", "e == vec2(-2, 3)", "f[1][1] == -.5"],
    );
}

#[test]
fn a_failed_assertion_paints_its_pixel() {
    for (body, painted) in [
        ("st_assert(p.x > 0.);", TINT),
        ("st_assert(p.x < 0.);", [255, 0, 0]),
        ("st_assert(false, 2); st_assert(false, 1);", [0, 0, 255]),
        ("st_assert(false, 3);", [255, 255, 0]),
    ] {
        assert_eq!(colour(&with_body("", &format!("{body} o = vec4(.2, .4, .6, 1);"))), painted, "{body}");
    }
}

#[test]
fn globals_are_set_in_order_from_anything() {
    holds("float twice(float x) { return 2. * x; } float a = iResolution.y, b = twice(a);", "", &["b == 4."]);
}

#[test]
fn macros_expand() {
    holds(
        "#define SQUARE(x) ((x) * (x))\n#define LONG 1 + /* a\n comment */ \\\n 2 // and another\n#define JOIN(a, b) a ## b
         #if defined(GL_ES) && __VERSION__ == 300 && HW_PERFORMANCE && !UNDEFINED\nconst int chosen = 1;
         #elif 1\nit's not read: “at all”\n#include \"missing.glsl\"\n#error no\n#endif\n#pragma optimize(off)\n#",
        "",
        &["SQUARE(n + 3) == 9", "LONG == 3", "JOIN(cho, sen) == 1", "__LINE__ > 10 && __FILE__ == 0"],
    );
}

#[test]
fn a_macro_argument_may_be_empty() {
    holds(
        "#define TWICE(x) x LESS() * LESS()\n#define LESS(x) (x - 2)\n#define NONE() 7\n#define SUM(a, b) a + b",
        "",
        &["LESS() == -2 && LESS( ) == -2 && LESS(5) == 3", "TWICE() == 4", "NONE() == 7 && SUM(, 1) == 1"],
    );
}

#[test]
fn a_file_as_people_save_it_is_the_same_as_a_clean_one() {
    let clean = "#version 300 es\n// @slider k 0 1 .2\nuniform float k;\n#define C \\\n vec4(k, .4, .6, 1)\nvoid mainImage(out vec4 o, vec2 p) { o = C; } // end";
    for source in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        format!("\u{feff}{clean}"),
        format!("\n\n/* 颜色 \0 */\n{clean} \\"),
    ] {
        assert_eq!(colour(&source), TINT, "{source:?}");
    }
}

#[test]
fn the_origin_is_the_bottom_left_and_centres_are_at_one_half() {
    let shader = compile(&with_body("", "o = vec4(p, gl_FragCoord.w, iResolution.z) * 2. / 255.;"));
    assert_eq!(
        agreed(&shader, &sized(&shader, 2, 2)).rgba(),
        [1, 3, 2, 2, 3, 3, 2, 2, 1, 1, 2, 2, 3, 1, 2, 2]
    );
    assert_eq!(shader.inputs().size(), (1280, 720));
}

#[test]
fn a_channel_takes_the_type_that_it_is_used_as() {
    let globals = "vec4 sky(samplerCube map) { return texture(map, vec3(1)); }";
    let shader = compile(&with_body(
        globals,
        "o = sky(iChannel0) + texture(iChannel1, p.xyy) + texelFetch(iChannel2, ivec3(0), 0);",
    ));
    let white = screentone::Texture::from_rgba(1, 1, &[255; 4]).unwrap();
    for (name, kind) in
        [("iChannel0", "samplerCube"), ("iChannel1", "samplerCube"), ("iChannel2", "sampler3D")]
    {
        let refusal = shader.with_texture(name, &white).unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("`{name}` is a {kind},")), "{refusal}");
    }
    assert_eq!(shader.warnings().len(), 3);
}

#[test]
fn a_function_may_have_the_name_of_one_from_an_extension() {
    holds(
        "float average(float a, float b) { return (a + b) / 2.; } int countLeadingZeros(int a) { return a; }",
        "",
        &["average(z, 3.) == 1.5", "countLeadingZeros(n) == 0"],
    );
}
