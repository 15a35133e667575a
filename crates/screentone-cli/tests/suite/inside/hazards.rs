use super::{feedback, probe, shader};

/// The line and the message of each warning that `check` gives with a pixel.
fn warnings(globals: &str, body: &str) -> Vec<String> {
    let report = shader(globals, body).run("check a.glsl --size 8x8 --json").ok().json();
    let diagnostics =
        report["diagnostics"].as_array().unwrap().iter().filter(|item| item["pixel"].is_array());
    diagnostics.map(|item| format!("{} {}", item["line"], item["message"].as_str().unwrap())).collect()
}

#[test]
fn what_reaches_the_colour_is_named_with_its_operands() {
    let cases = [
        ("o = vec4(clamp(sqrt(p.x - 5.), 0., 1.));", "2 `sqrt` of -0.5 makes NaN, in pixel 4,3"),
        ("o = vec4(log(4. - p.x) > 0. ? 1 : 0);", "2 `log` of -0.5 makes NaN"),
        ("o = vec4(0); if (acos(p.x) > 1.) o.r = 1.;", "2 `acos` of 4.5 makes NaN"),
        (
            "o = vec4(0);\nfor (int i = 0; i < 3; i++) { if (sqrt(-p.x) > 1.) break; o += .1; }",
            "3 `sqrt` of -4.5",
        ),
        ("o = vec4(floor(p.x / 9.) / floor(p.y / 9.));", "2 `0 / 0` makes NaN"),
        (
            "o = vec4(normalize(floor(p / 9.)), 0, 1);",
            "2 `normalize` of a vector with no direction makes NaN",
        ),
        ("vec2 zero = floor(p / 9.); o = vec4(normalize(\nzero), 0, 1);", "2 `normalize` of a vector"),
        ("o.rg = p;", "3 returning `o.z` before it is set"),
        ("o = vec4(pow(p.x - 5., 2.));", "2 `pow` of -0.5 and 2 is undefined in GLSL"),
        (
            "o = vec4(smoothstep(1., .25, p.x));",
            "2 `smoothstep` with reversed edges, 1 and 0.25, is undefined",
        ),
        ("o = vec4(clamp(p.x, 1., 0.));", "2 `clamp` with reversed bounds"),
        ("float sum;\nsum += p.x;\no = vec4(sum);", "3 a read of `sum` before it is set is undefined"),
        ("o += p.x;", "2 a read of `o.x` before it is set"),
        (
            "o = vec4(0); for (int i = 0; i < 2; i++) { float a; if (i == 0) a = 1.; o += a; }",
            "2 a read of `a`",
        ),
        (
            "float a[2] = float[](1., 2.);\no = vec4(a[int(p.x)]);",
            "3 an index of 4, out of range for a length of 2",
        ),
        ("o = vec4(p[int(p.x) - 5]);", "2 an index of -1"),
        ("o = vec4((int(p.x) - 5) % 2);", "2 `-1 % 2` is undefined"),
        ("o = vec4(uint(-p.x));", "2 `uint` of -4.5 is undefined"),
        ("o = vec4(0); if (p.x < 5.) o.r = dFdx(p.y * p.x);", "2 a derivative in a branch"),
    ];
    for (body, expected) in cases {
        let found = warnings("", body);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{body}: {found:?}");
    }
}

#[test]
fn what_does_not_reach_the_colour_is_not_reported() {
    let cases = [
        "float unused = sqrt(-p.x); o = vec4(1);",
        "float root = sqrt(p.x - 5.); o = vec4(p.x < 5. ? 0. : root);",
        "float root = sqrt(p.x - 5.); if (p.x < 5.) root = 0.; o = vec4(root);",
        "float root = sqrt(p.x - 5.); if (isnan(root)) root = 0.; o = vec4(root);",
        "float root = sqrt(p.x - 5.); o = vec4(root != root ? 0. : root);",
        "float root = sqrt(p.x - 5.); bool hits = p.x > 5.; bool is_far = root > 1.; o = vec4(hits && is_far);",
        "o = vec4(1, 1, 1, sqrt(-p.x));",
        "vec4 partial; partial.rgb = vec3(p, 0); vec4 copy = partial; o = vec4(copy.rgb, 1);",
        "o.rgb = vec3(p, 0);",
        "o = vec4(refract(normalize(vec3(1, -.1, 0) * p.x), vec3(0, 1, 0), 2.), 1);",
        "o = vec4(floatBitsToUint(uintBitsToFloat(~uint(p.x))) & 1u);",
        "if (p.x > 99.) o = vec4(pow(-p.x, .5)); else o = vec4(1);",
    ];
    for body in cases {
        assert_eq!(warnings("", body), [""; 0], "{body}");
    }
}

#[test]
fn the_time_that_reached_the_colour_is_the_one_named() {
    let folder =
        shader("float root(float x) { return sqrt(x); }", "root(-1.);\no = vec4(max(root(-p.x), 0.));");
    let found = probe(&folder, "a.glsl --at 2,0");
    assert_eq!([&found["first_nan"]["line"], &found["first_nan"]["column"]], [1, 30]);
    assert!(found["first_nan"]["message"].as_str().unwrap().starts_with("`sqrt` of -2.5"), "{found}");
}

#[test]
fn a_render_names_the_origin_in_its_frame_and_back_through_a_buffer() {
    let film = shader("", "o = vec4(sqrt(.5 - iTime));");
    film.run("render a.glsl --size 2x2 --duration 2 --fps 1 -o f%d.png")
        .exits(0)
        .says("in frame 1, and comes from `sqrt` of -0.5 at a.glsl:2");

    let folder = feedback("\nif (iFrame == 2 && p.x > 3.) o.r = log(-before);");
    folder
        .run("render a.glsl --size 4x4 --time 0.1")
        .exits(0)
        .says("comes from `log` of -0.125 at sum.glsl:5");
    let found = probe(&folder, "a.glsl --size 4x4 --time 0.1 --at 3,2");
    assert!(
        found["first_nan"]["message"].as_str().unwrap().ends_with("in pixel 3,2 of `sum.glsl` in frame 2"),
        "{found}"
    );
}

#[test]
fn an_export_to_an_engine_says_so_and_warnings_can_be_denied() {
    let folder = shader("", "o = vec4(smoothstep(1., 0., p.x));");
    folder
        .run("export a.glsl --to three")
        .exits(0)
        .says("may draw this differently: `smoothstep` with reversed edges");
    folder.run("check a.glsl --deny-warnings").exits(1);
}

#[test]
fn a_shader_too_heavy_for_many_pixels_is_searched_in_a_few() {
    let body = "float s = pow(-p.x, 2.);
        for (int i = 0; i < 900000; i++) s = s * .5 + p.y;
        o = vec4(s);";
    let heavy_at_the_edge =
        body.replace("900000", "(p.x < 2. ? 900000 : 1)").replace("p.y", &["p.y"; 40].join(" + "));
    for body in [body, &heavy_at_the_edge] {
        shader("", body).run("check a.glsl --deny-warnings --timeout 600").exits(1).says("`pow` of");
    }
}

#[test]
fn a_shader_that_cannot_be_searched_is_not_passed_in_silence() {
    let unsearched = "was not searched for NaN and undefined results";
    let endless = shader("", "o = vec4(0); while (p.x > 0.) o.r += 1.;");
    endless.run("check a.glsl").exits(0).says(unsearched);
    endless.run("check a.glsl --deny-warnings").exits(1).says(unsearched);
    endless.run("export a.glsl --to three").exits(0).says(unsearched);
    endless.run("check a.glsl --timeout 0.000001").exits(0).says("passed its timeout");
}

#[test]
fn no_preset_leans_on_what_is_undefined() {
    let names: Vec<&str> = screentone::presets().map(|preset| preset.name()).collect();
    shader("", "").run(&format!("check {} --size 96x54 --time 1 --deny-warnings", names.join(" "))).ok();
}
