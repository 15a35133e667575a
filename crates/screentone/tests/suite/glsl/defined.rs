//! What GLSL leaves undefined, and Screentone defines.

use screentone::Renderer;

use super::{colour, compile, holds, with_body};
use crate::support::{BACKENDS, sized};

#[test]
fn a_variable_is_zero_each_time_it_is_declared() {
    holds(
        "struct Pair { int a; vec2 b; }; float global;
         float fresh() { float x; return x += 1.; }
         void add(out float x) { x += 1.; } void never(out float x) {} float falls(int x) { if (x > 0) return 1.; }",
        "float sum, given = 7., ignored = 7.;
         for (int i; i < 3 + n; i++) {
           float a, b = 1., list[20]; Pair pair; float[2] two; mat2 m; struct { int c; } own;
           sum += ++a + b + ++list[n + 3] + float(++pair.a) + ++two[1] + ++m[1][0] + float(++own.c) + fresh();
         }
         add(given); never(ignored);",
        &["sum == 24.", "given == 1. && ignored == 0.", "global == 0. && falls(n) == 0."],
    );
}

#[test]
fn functions_have_a_result_everywhere() {
    holds(
        "",
        "float nan = sqrt(z - 1.), huge = z + 3e38;",
        &[
            "near(smoothstep(1., 0., z + .25), .84375)",
            "smoothstep(z, z, 1.) == 1. && smoothstep(z, z, -1.) == 0. && !isnan(smoothstep(z, z, z))",
            "pow(z - 2., 3.) == -8. && pow(vec2(z - 2.), vec2(16, -2)) == vec2(65536, .25)",
            "isnan(pow(z - 2., 17.)) && isnan(pow(z - 2., .5)) && isnan(pow(z - 2., z + 2.))",
            "min(nan, 1.) == 1. && min(1., nan) == 1. && max(nan, 1.) == 1. && max(1., nan) == 1.",
            "mod(vec3(z - 2.5), vec3(2, 0, z)) == vec3(1.5, -2.5, -2.5)",
            "clamp(nan, .25, .5) == .25",
            "tanh(huge) == 1. && tanh(-huge) == -1. && tanh(z + 90.) == 1.",
            "abs(sin(huge)) <= 1. && abs(cos(huge)) <= 1. && abs(sin(z - 1e12)) <= 1.",
            "abs(sin(z + 1e4) + .30561439) < 1e-6 && abs(cos(z - 1e4) + .95215537) < 1e-6",
        ],
    );
    assert_eq!(
        colour(&with_body("", "o = vec4(sqrt(-p.x), 1. / (p.x - .5), log(p.x - .5), 1);")),
        [0, 255, 0]
    );
}

#[test]
fn integers_have_a_result_everywhere() {
    holds(
        "",
        "int least = n - 2147483647 - 1;",
        &[
            "7 / n == 0 && 7 % n == 0 && 7u / uint(n) == 0u && 7u % uint(n) == 0u",
            "(n - 7) / 2 == -3 && (n - 7) % 2 == -1 && 7 % (n - 2) == 1 && least / (n - 1) == least",
            "int(z + 1e20) == 2147483647 && int(z - 1e20) == least && int(sqrt(z - 1.)) == 0",
            "uint(z + 1e20) == 0xffffffffu && uint(z - 5.) == 0u",
            "1 << (n + 33) == 2 && 8u >> (n + 34) == 2u",
        ],
    );
}

#[test]
fn an_index_is_clamped_to_its_own_array() {
    holds(
        "struct Row { float cells[3]; }; const float TABLE[12] = float[](1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12.);",
        "vec3 v = vec3(1, 2, 3); mat2 m = mat2(1, 2, 3, 4); Row rows[4]; float list[40];
         rows[n].cells[n + 5] = 1.; list[n + 1000] = 2.; list[n - 1] = 3.; v[n - 9] = 7.;",
        &[
            "v[n + 9] == 3. && v.x == 7. && m[n + 5][n - 5] == 3.",
            "rows[0].cells[2] == 1. && rows[1].cells[2] == 0.",
            "list[39] == 2. && list[0] == 3. && list[uint(n - 1)] == 2.",
            "TABLE[n + 99] == 12. && TABLE[n - 99] == 1.",
        ],
    );
}

#[test]
fn steps_are_counted_as_the_source_runs_them() {
    // 3 and 12 in loops that can be unrolled, and 5 more in the pixel of column 6.
    let body = "for (int i; i < 3; i++) for (int k; k < 4; k++) o += .01; for (float x; x < 5. && p == vec2(6.5); x++) o++;";
    let shader = compile(&with_body("", body));
    for &backend in BACKENDS.iter() {
        let draw = |steps| {
            Renderer::builder(&shader)
                .backend(backend)
                .max_steps(steps)
                .build()
                .unwrap()
                .render(&sized(&shader, 20, 9))
        };
        assert!(draw(20).is_ok());
        let error = draw(19).unwrap_err();
        assert_eq!(error.code(), "BUDGET");
        assert!(error.to_string().contains("column 6, row 2 from the top"), "{error}");
    }
}
