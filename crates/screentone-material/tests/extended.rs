//! The extended profile: what it means, what it refuses, and what it costs.

mod support;

use std::f64::consts::{E, LN_2, PI};

use screentone_ir::Code;
use screentone_material::Material;
use serde_json::json;
use support::{compile, grey};

fn extended(declarations: &str, ratio: &str) -> String {
    grey(&format!("@profile extended; {declarations}"), ratio)
}

fn level(material: &Material, uv: [f64; 2]) -> f64 {
    material.sample([], uv).unwrap().rgb()[0]
}

fn said(source: &str) -> String {
    let fault = Material::compile(source).unwrap_err();
    format!("{}\n{}", fault.message, fault.hints.join("\n"))
}

#[test]
fn builtins_give_their_documented_values() {
    for (text, expected) in [
        ("sqrt(uv_u)", 0.5),
        ("floor(-uv_u)", -1.0),
        ("round(uv_u * -2)", 0.0),
        ("round(uv_u * 10)", 3.0),
        ("sign(uv_u - uv_v)", -1.0),
        ("step(.25, uv_u) + step(.3, uv_u) * 2 + aastep(.5, uv_v) * 4", 5.0),
        ("mod(-uv_u, 1 + uv_v)", 1.5),
        ("exp(uv_u * 4) + log(uv_u + 1.75)", E + LN_2),
        ("atan2(uv_u, uv_u - .5)", PI * 0.75),
        ("length(vec2(uv_u * 4, uv_v))", 1.25),
        ("dot(uv, vec2(2, 4))", 3.5),
        ("rotate(uv, pi / 2).x * 2 + rotate(uv, tau / 4).y", -1.25),
        ("select(uv_u, .25, 1, 2) + select(uv_u, .3, 2, 4)", 4.0),
        ("pow(uv_u, uv_v * 2 + 1)", 0.03125),
        ("pow(uv_u - 1, 3)", -0.421875),
        ("smoothstep(uv_u - .5, uv_u + 1.5, uv_v)", 0.5),
        ("uv_v / (uv_u + .5)", 1.0),
        ("max(uv, .5).x + (1 - uv * 2).y", 0.0),
        ("dot(vec3(uv, 2).zyx, vec3(1, vec2(4, 8)))", 7.0),
        ("uv.yx.x + uv.xxy.z + vec3(2).b", 3.5),
        ("normalize(vec3(uv_u * 12, 0, -4)).z", -0.8),
        ("length(normalize(uv * 0))", 0.0),
        ("distance(vec3(uv * 4, 1), vec3(3, 4, 3))", 3.0),
        ("cross(vec3(uv, 0), vec3(0, 0, 4)).y", -1.0),
        ("smoothstep(1, 0, uv_u)", 0.84375),
        ("smoothstep(vec2(0, 1), vec2(1, 0), uv_u).x", 0.15625),
        ("pick(uv_v * 2, 3, 5, 7) + pick(uv_u, 1, 2)", 8.0),
        ("rgb(uv_u * 204, 0, 51).r + rgb(vec3(255 * uv_u)).g", 0.2_f64.powf(2.2) + 0.25_f64.powf(2.2)),
        ("(#fff * uv_u).b + (uv_v * #f00 * #fff).r + (#fff / 4).g", 1.25),
        ("(#fff * 8 * uv_v).r + (#fff * -uv_u).r + (#f00 + #ff0).r", 1.75),
        ("(#fff * vec3(uv, 0)).g", 0.75),
        ("min(resolution.x, 2048) / 1024 + min(dpi, 600) / 100", 4.0),
    ] {
        let material = compile(&extended("", &format!("(({text}) + 64) / 128")));
        let value = level(&material, [0.25, 0.75]) * 128.0 - 64.0;
        assert!((value - expected).abs() < 1e-12, "{text} is {value}");
    }
}

#[test]
fn a_domain_must_be_proved() {
    let uniform = "@uniform k: float(0, 2, 1);";
    for (refused, accepted) in [
        ("sqrt(uv_u - .5)", "sqrt(pow(uv_u - .5, 2))"),
        ("sqrt(sin(uv_u * 4))", "sqrt(sin(uv_u * 3))"),
        ("sqrt((uv_u - .5) * (uv_v - .5))", "sqrt((uv_u - .5) * (uv_u - .5))"),
        ("log(k)", "log(k + .001)"),
        ("uv_u / k", "uv_u / max(k, .1)"),
        ("mod(uv_u, k)", "mod(uv_u, mix(1, 2, uv_v))"),
        ("pow(uv_u, k)", "pow(uv_u, k + .1)"),
        ("pow(uv_u - 1, 1.5)", "pow(clamp(uv_u - .5, 0, 1), 1.5)"),
        ("smoothstep(k, 1, uv_u)", "smoothstep(k, k + .1, uv_u)"),
        ("smoothstep(1, k, uv_u)", "smoothstep(k + .1, k, uv_u)"),
        ("exp(k * 100)", "exp(k)"),
        ("rgb(k * 200, 0, 0).r", "rgb(k * 100, 0, 0).r"),
        ("(#fff / k).r", "(#fff / (k + 1)).r"),
        ("pick(k, 0, 1)", "pick(k, 0, 1, 2)"),
        ("sqrt(normalize(uv - .5).x)", "sqrt(normalize(uv - .5).x + 1)"),
        // Positive in binary64, and zero once rounded to 32 bits.
        ("log(uv_u + 1 + 1e-9 - 1)", "log(uv_u + 1e-9)"),
    ] {
        let source = |text| extended(uniform, &format!("fract({text})"));
        assert_eq!(Material::compile(&source(refused)).expect_err(refused).code, Code::Range, "{refused}");
        compile(&source(accepted));
    }
}

#[test]
fn patterns_vary_and_repeat_with_their_period() {
    for pattern in [
        "hash(P, 4)",
        "noise(P, 4)",
        "fbm(P, 4)",
        "voronoi(P, 4).x / 2",
        "voronoi(P, 4).y / 2",
        "voronoi_id(P, 4)",
    ] {
        let [here, shifted] = ["uv * 4", "uv * 4 + vec2(-8, 4)"]
            .map(|point| compile(&extended("", &pattern.replace('P', point))));
        let points = (0..64).map(|at| [f64::from(at) / 64.0, f64::from(at * 27 % 64) / 64.0]);
        let levels: Vec<f64> = points.clone().map(|uv| level(&here, uv)).collect();
        assert!(
            points.zip(&levels).all(|(uv, wanted)| (level(&shifted, uv) - wanted).abs() < 1e-9),
            "{pattern}"
        );
        assert!(levels.iter().any(|other| (other - levels[0]).abs() > 0.1), "{pattern}");
    }
}

#[test]
fn oklab_keeps_its_ends_and_halves_lightness() {
    let blend = |from: &str, to: &str, u| {
        let source = format!(
            "@shader #t {{ @profile extended; @fragment {{ color: mix_oklab({from}, {to}, uv_u); }} }}"
        );
        compile(&source).sample([], [u, 0.0]).unwrap().rgb()
    };
    for (found, expected) in [
        (blend("#f00", "#0ff", 0.0), [1.0, 0.0, 0.0]),
        (blend("#f00", "#0ff", 1.0), [0.0, 1.0, 1.0]),
        (blend("#000", "#fff", 0.5), [0.125; 3]),
    ] {
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5),
            "{found:?}"
        );
    }
}

#[test]
fn time_wraps_and_colours_and_alpha_reach_the_sample() {
    let material = compile(
        "@shader #t { @profile extended; @loop 4; @uniform ink: color(#000);
           @fragment { color: ramp(time / 4, #000, ink, #fff); alpha: aspect / 16; } }",
    );
    let evaluator = material.evaluator_from_json(&json!({ "ink": "#ff0000" })).unwrap();
    let sample = evaluator.at(-1.0, 2.0).sample([0.0, 0.0]).unwrap().to_json();
    assert_eq!((&sample["linearRGB"], &sample["alpha"]), (&json!([1, 0.5, 0.5]), &json!(0.125)));
    assert!(material.evaluator([("ink", 1.0)]).is_err() && material.sample([], [1.5, 0.0]).is_err());
    assert!(said(&extended("", "fract(time)")).contains("@loop"));
}

#[test]
fn a_named_value_is_charged_once_and_the_budget_holds() {
    let chain = |count: usize, step: &str| {
        let link = |at: usize| format!("@let v{}: float({});", at + 1, step.replace('X', &format!("v{at}")));
        extended(
            &format!("@let v0: float(uv_u); {}", (0..count).map(link).collect::<String>()),
            &format!("v{count}"),
        )
    };
    assert!(compile(&chain(200, "fract(X + X * X)")).nodes() < 620);
    let fault = Material::compile(&chain(30, "fbm(uv + X, 4)")).unwrap_err();
    assert_eq!(fault.code, Code::Budget, "{fault:?}");
}

#[test]
fn one_run_reports_each_fault_and_none_that_follows_from_another() {
    let source = extended(
        "@let a: float(sqrt(uv_u - 1)); @let b: float(a + 1); @let c: vec2(nowhere); @let d: float(1 +);",
        "uv_u * 2",
    );
    let faults = Material::compile_all(&source).unwrap_err();
    assert_eq!(faults.len(), 4, "{faults:#?}");
}

#[test]
fn the_base_profile_points_here_only_when_that_would_help() {
    for (ratio, would_help) in [("fract(uv_u * 2)", true), ("fract(sqrt(uv_u))", true), ("uv_u * 2", false)] {
        assert_eq!(said(&grey("", ratio)).contains("@profile extended"), would_help, "{ratio}");
    }
}

#[test]
fn a_range_error_has_a_witness_or_says_that_it_has_none() {
    let real = said(&extended("@uniform k: float(0, 2, 1);", "uv_u * k"));
    assert!(
        real.contains("really happens: it is 2 at")
            && real.contains("`k` = 2")
            && real.contains("`uv_u` = 1"),
        "{real}"
    );
    let wave = said(&extended("", "sin(uv_u * tau)"));
    assert!(wave.contains("really happens: it is -0.9"), "{wave}");
    let loose = said(&extended("", "pow(sin(uv_u * 9), 2) * .9 + pow(cos(uv_u * 9), 2) * .9"));
    assert!(loose.contains("may be loose") && !loose.contains("really"), "{loose}");
}

#[test]
fn a_whole_remainder_stays_below_its_divisor() {
    let board = compile(&extended("", "mod(floor(uv_u * 8) + floor(uv_v * 8), 2)"));
    assert_eq!([0.1, 0.2, 0.3].map(|u| level(&board, [u, 0.0])), [0.0, 1.0, 0.0]);
    for ratio in ["mod(floor(uv_u * 8) + .5, 2)", "mod(floor(uv_u * 8), 1.5)"] {
        assert_eq!(Material::compile(&extended("", ratio)).unwrap_err().code, Code::Range, "{ratio}");
    }
}

#[test]
fn a_declared_vector_may_list_its_components() {
    let declarations = "@fn swap(p: vec2(0, 1)): vec2(p.y, p.x); @let p: vec2(uv_u / 2, uv_v);";
    assert_eq!(level(&compile(&extended(declarations, "swap(p).y")), [0.5, 1.0]), 0.25);
}

#[test]
fn hints_speak_of_this_profile() {
    for (declarations, ratio, hint) in [
        ("@uniform k: float(0, 1, 0); @loop 4;", "k", "straight after `@profile extended;`"),
        ("@uniform k: vec2(0, 1, 0);", "0", "`color(#RRGGBB)`"),
        ("@let p: vec2(.5);", "0", "both components"),
        ("@let c: color(#11223344);", "0", "`alpha: …;`"),
        ("", "uv_u > .5", "`step(edge, x)`"),
        ("", "uv_u % .5", "`mod(x, 4)`"),
        ("", "smoothstep(uv_v, .4, uv_u)", "must keep their order"),
        ("", "uv.z", "`x` and `y`"),
        ("", "(uv + vec3(0)).x", "`.xy`"),
        ("", "(#fff - #111).r", "`.rgb` makes it a vec3"),
        ("@uniform n: int(0, 2.5, 1);", "0", "declare it as a `float`"),
        ("@uniform n: int(0, 9, 1);", "n / 4", "narrow `n` to `int(0, 4, 1)`"),
        ("@uniform photo: image;", "photo", "`texture(photo, uv)`"),
        ("@fn f(x: float(0, 1)): float(x * later); @let later: float(1);", "0", "pass this as an argument"),
    ] {
        let said = said(&extended(declarations, ratio));
        assert!(said.contains(hint), "{said}");
    }
}

#[test]
fn its_ir_has_a_format_of_its_own() {
    let material = compile(&extended("@loop 2; @uniform ink: color(#123);", "noise(uv + time, 2)"));
    assert_eq!(material.to_ir()["format"], "screentone-extended-material");
    assert!(material.lower_wgsl().is_none());
}

#[test]
fn a_function_has_lets_and_sees_uniforms_and_inputs() {
    let declarations = "@uniform gain: float(0, 1, .5);
        @fn shade(x: float(0, 1)): float { @let half: float(x / 2); @let p: vec2(half, uv_v); return p.x * p.y * gain; }
        @let half: float(1);";
    assert_eq!(level(&compile(&extended(declarations, "shade(uv_u) * half")), [0.5, 0.5]), 0.0625);
}

#[test]
fn a_fault_in_a_functions_let_is_reported_once() {
    let declarations =
        "@fn f(x: float(0, 1)): float { @let a: float(nowhere); @let b: float(a + x); return b; }
        @fn g(x: float(0, 1)): float { @let x: float(1); return x; }";
    let faults = Material::compile_all(&extended(declarations, "f(uv_u)")).unwrap_err();
    let messages: Vec<&str> = faults.iter().map(|fault| fault.message.as_str()).collect();
    assert_eq!(messages, ["unknown name `nowhere`", "`x` is already a name in this function"]);
}

#[test]
fn a_source_may_take_the_open_names_for_itself() {
    let names =
        ["vec3", "normalize", "distance", "cross", "pick", "texture", "voronoi_id", "dpi", "resolution"];
    for name in names.into_iter().chain(["height", "image", "int", "choice", "return"]) {
        for (declaration, ratio) in [
            (format!("@uniform {name}: float(0, 1, .25);"), name.to_owned()),
            (format!("@let {name}: float(uv_u);"), name.to_owned()),
            (format!("@fn {name}(x: float(0, 1)): float(x);"), format!("{name}(uv_u)")),
            (format!("@fn f({name}: float(0, 1)): float({name});"), "f(uv_u)".to_owned()),
        ] {
            assert_eq!(level(&compile(&extended(&declaration, &ratio)), [0.25, 0.0]), 0.25, "{declaration}");
        }
    }
    // A function keeps the meaning that a name had where it was declared.
    let both = "@fn unit(p: vec2(0, 1)): float(abs(normalize(p).x)); @fn normalize(p: vec2(0, 1)): float(unit(p) / 2);";
    assert_eq!(level(&compile(&extended(both, "normalize(uv)")), [0.25, 0.0]), 0.5);
}

#[test]
fn whole_numbers_and_choices_take_only_their_own_values() {
    let uniforms = "@uniform rows: int(1, 8, 3); @uniform bond: choice(running, stack, flemish);";
    let material = compile(&extended(uniforms, "mod(rows, 2) * bond / 2"));
    let red = |values| material.evaluator_from_json(&values).map(|evaluator| evaluator.rgb([0.0; 2])[0]);
    assert_eq!(
        [json!({}), json!({"bond": "stack"}), json!({"bond": 2})].map(red),
        [Ok(0.0), Ok(0.5), Ok(1.0)]
    );
    for values in [json!({"rows": 2.5}), json!({"bond": "basket"}), json!({"bond": 3})] {
        assert!(red(values).is_err());
    }
    let ir = material.to_ir();
    assert_eq!(
        (&ir["uniforms"][0]["type"], &ir["uniforms"][1]["options"][2]),
        (&json!("int"), &json!("flemish"))
    );
    assert_eq!(Material::from_ir(&ir).unwrap().uniforms(), material.uniforms());
}

#[test]
fn a_cell_has_one_id_and_one_point() {
    let at = |ratio: &str, uv| level(&compile(&extended("", ratio)), uv);
    let mut ids = std::collections::BTreeMap::new();
    for step in 0..60 {
        let uv = [0.3 + f64::from(step % 10) / 25.0, 0.3 + f64::from(step / 10) / 15.0];
        let [x, y] =
            ["x", "y"].map(|axis| at(&format!("((uv * 8 + voronoi_point(uv * 8, 8)).{axis} + 4) / 16"), uv));
        let id = at("voronoi_id(uv * 8, 8)", uv);
        assert_eq!(*ids.entry([x, y].map(|along| (along * 1e6).round() as i64)).or_insert(id), id);
        assert!(at("min(abs(length(voronoi_point(uv * 8, 8)) - voronoi(uv * 8, 8).x), 1)", uv) < 1e-12);
    }
    let distinct: std::collections::BTreeSet<u64> = ids.values().map(|id| id.to_bits()).collect();
    assert!(ids.len() > 8 && distinct.len() == ids.len(), "{ids:?}");
}

#[test]
fn rgb_warns_of_channels_that_stop_at_one() {
    let warnings =
        |ratio| compile(&extended("@fn dim(x: float(0, 255)): color(rgb(x, x, x));", ratio)).warnings().len();
    assert_eq!(["rgb(uv_u, uv_v, .5).r", "rgb(255 * uv_u, 0, 1).r", "dim(uv_u).r"].map(warnings), [1, 0, 0]);
}

#[test]
fn a_fragment_gives_its_fields_in_any_order_each_within_its_range() {
    let source = |fields: &str| format!("@shader #t {{ @profile extended; @fragment {{ {fields} }} }}");
    let material = compile(&source("height: uv_u; emission: #fff * uv_v; color: #000; relief: 2;"));
    let sample = material.sample([], [0.25, 0.5]).unwrap().to_json();
    assert_eq!(
        [&sample["height"], &sample["emission"], &sample["relief"]],
        [&json!(0.25), &json!([0.5, 0.5, 0.5]), &json!(2)]
    );
    for (fields, words) in [
        ("color: #000; height: uv_u * 2;", "must stay within [0, 1]"),
        ("color: #000; roughness: #fff;", "needs a float"),
        ("color: #000; emission: 1;", "`emission` must be a color"),
        ("color: #000; metallic: 1; metallic: 0;", "already has"),
        ("color: #000; normal: 1;", "give a `height`"),
        ("color: #000; height: 0; relief: uv_u;", "the same all over"),
        ("color: #000; relief: 1;", "has none"),
        ("height: 0;", "no `color`"),
    ] {
        let said = said(&source(fields));
        assert!(said.contains(words), "{said}");
    }
    assert!(Material::compile("@shader #t { @fragment { color: #000; height: 0; } }").is_err());
}
