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
        ("exp(k * 100)", "exp(k)"),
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
    for pattern in ["hash(P, 4)", "noise(P, 4)", "fbm(P, 4)", "voronoi(P, 4).x / 2", "voronoi(P, 4).y / 2"] {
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
        ("", "smoothstep(.5, .4, uv_u)", "`1 - smoothstep("),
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
