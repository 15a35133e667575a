//! Writing an IR, reading it back, and evaluating a request that holds one.

mod support;

use std::error::Error;

use screentone_material::{Material, MaterialError, evaluate};
use screentone_testkit::random::random_material;
use serde_json::{Value, json};
use support::{accepted, compile, grey};

fn fade() -> Material {
    compile(&grey("@uniform gain: float(-1, 1, .5);", "fract(uv_u) * abs(gain)"))
}

fn request(material: &Material) -> Value {
    json!({ "material": material.to_ir(), "uniforms": {}, "uv": [0.5, 0] })
}

fn edited(mut value: Value, pointer: &str, new: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match value.pointer_mut(parent).unwrap() {
        Value::Array(items) => items[key.parse::<usize>().unwrap()] = new,
        object => object[key] = new,
    }
    value
}

#[test]
fn materials_can_cross_threads() {
    let material = fade();
    let shared = &material;
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| shared.clone()).join().unwrap()).id(), "t");
}

#[test]
fn every_material_survives_json_text() {
    let deepest = (1..16).fold("#123".to_owned(), |inner, _| format!("mix({inner}, #456, .5)"));
    let deepest = compile(&format!("@shader #deep {{ @fragment {{ color: {deepest}; }} }}"));
    assert_eq!(deepest.depth(), Material::MAX_DEPTH);
    let mut rng = fastrand::Rng::with_seed(4);
    let random = (0..200).map(|_| compile(&random_material(&mut rng)));
    for material in accepted().into_iter().chain(random).chain([deepest]) {
        let read: Value = serde_json::from_str(&request(&material).to_string()).unwrap();
        assert_eq!(Material::from_ir(&read["material"]).unwrap().to_ir(), material.to_ir());
        assert_eq!(evaluate(&read).unwrap().rgb(), material.sample([], [0.5, 0.0]).unwrap().rgb());
    }
}

#[test]
fn an_edit_is_refused_by_its_path() {
    for (pointer, new, words) in [
        ("/version", json!(1), "`material.version` is 1, not 0"),
        ("/shaderId", json!("other"), "`material.shaderId` is \"other\", not \"t\""),
        (
            "/uniforms/0/max",
            json!(1.0000000000000002),
            "`material.uniforms[0].max` is 1.0000000000000002, not 1",
        ),
        ("/uniforms/0/step", json!(1), "`material.uniforms[0].step` was added"),
        ("/uniforms", json!([]), "`material.uniforms` is an array of 0, not an array of 1"),
        ("/expression/args/0/linear/1", json!(2e-15), "`material.expression.args[0].linear[1]`"),
        ("/expression/args/2", json!({ "kind": "binary" }), "`material.expression.args[2].type` is missing"),
        ("/source", json!(7), "`material.source` must be a string"),
        ("/note", json!(7), "unknown key `note`"),
    ] {
        let error = Material::from_ir(&edited(fade().to_ir(), pointer, new)).unwrap_err();
        assert_eq!((error.code(), error.cause()), ("IR", None));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn another_spelling_of_the_same_ir_is_accepted() {
    let ir = edited(fade().to_ir(), "/expression/args/1/linear/0", json!(1.0 - f64::EPSILON));
    let mut ir = edited(edited(ir, "/version", json!(-0.0)), "/uniforms/0/max", json!(1.0));
    ir.sort_all_objects();
    assert_eq!(Material::from_ir(&ir).unwrap().to_ir(), fade().to_ir());
}

#[test]
fn a_broken_source_gives_its_diagnostic() {
    let error = Material::from_ir(&edited(fade().to_ir(), "/source", json!(grey("", "2")))).unwrap_err();
    assert_eq!((error.code(), error.cause()), ("IR", Some("RANGE")));
    assert_eq!(error.diagnostic(), Material::compile(&grey("", "2")).err().as_ref());
}

#[test]
fn the_size_guard_comes_first() {
    let nested = |levels| (0..levels).fold(json!(0), |inner, _| json!([inner]));
    let keys = |count| (0..count).map(|key: u32| (key.to_string(), 0)).collect::<Value>();
    for (data, code) in [
        (nested(34), "IR"),
        (nested(35), "BUDGET"),
        (json!("é".repeat(65_536)), "IR"),
        (json!("🎨".repeat(32_769)), "BUDGET"),
        (json!(vec![0; 256]), "IR"),
        (json!(vec![0; 257]), "INPUT"),
        (keys(16), "IR"),
        (keys(17), "INPUT"),
        (json!([vec![vec![0; 89]; 91]]), "IR"),
        (json!([vec![vec![0; 89]; 91], 0]), "BUDGET"),
    ] {
        assert_eq!(Material::from_ir(&data).unwrap_err().code(), code);
    }
}

#[test]
fn a_sample_holds_all_that_it_came_from() {
    let material = fade();
    let sample = material.sample([("gain", 1.0), ("gain", -0.0)], [-0.0, 2.0]).unwrap();
    let expected = json!({
        "format": "barocss-gpu-authored-material-sample", "version": 0, "profile": "binary64-linear-rgb-v0",
        "colorSpace": "linear-rgb", "uvUnit": "dimensionless", "source": material.source(),
        "material": material.to_ir(), "uniforms": { "gain": 0 }, "uv": [-0.0, 2], "linearRGB": [0, 0, 0],
    });
    assert_eq!(serde_json::to_string(&sample).unwrap(), expected.to_string());
}

#[test]
fn a_request_is_checked_in_order() {
    let seventeen = (0..17).map(|key| (format!("k{key}"), 0)).collect::<Value>();
    // Each edit is made on top of those before it, and must win over them.
    let mut faulty = request(&fade());
    for (pointer, new, code, cause, words) in [
        (
            "/uniforms/gain",
            json!(1.5),
            "UNIFORM",
            Some("UNIFORM"),
            "`gain` is 1.5, but must be within [-1, 1]",
        ),
        ("/uniforms", json!({ "gian": 0 }), "UNIFORM", Some("UNIFORM"), "did you mean `gain`?"),
        ("/uniforms", json!({ "gain": "1" }), "UNIFORM", Some("UNIFORM"), "must be a number"),
        ("/uniforms", json!([]), "UNIFORM", Some("UNIFORM"), "must be an object"),
        ("/material/shaderId", json!("x"), "MATERIAL", Some("IR"), "shaderId"),
        ("/uniforms", seventeen, "MATERIAL", Some("INPUT"), "17 keys"),
        ("/material/source", json!(" ".repeat(65_537)), "BUDGET", Some("BUDGET"), "material.source"),
        ("/uniforms/__proto__", json!(0), "UNIFORM", None, "__proto__"),
        ("/uv", json!([0, 1000.5]), "UV", None, "[-1000, 1000]"),
        ("/uv", json!([0, 0, 0]), "UV", None, "two numbers"),
        ("/material/profile", json!("mesh-opaque-fragment-v0"), "PROFILE", None, "material.profile"),
        ("/material/format", json!(null), "PROFILE", None, "material.format"),
        ("/material/version", json!(1), "PROFILE", None, "material.version"),
        ("/material", json!({ "format": "" }), "INPUT", None, "must be an IR"),
        ("/time", json!(0), "INPUT", None, "unknown key `time`"),
    ] {
        faulty = edited(faulty, pointer, new);
        let error = evaluate(&faulty).unwrap_err();
        assert_eq!((error.code(), error.cause()), (code, cause), "{error}");
        assert!(error.to_string().contains(words), "{error}");
        let source = error.source().and_then(|source| source.downcast_ref::<MaterialError>());
        assert_eq!(source.map(MaterialError::code), cause);
    }
    let code = |request: Value| evaluate(&request).unwrap_err().code();
    assert_eq!(code(json!({ "material": fade().to_ir(), "uniforms": {} })), "UV");
    assert_eq!(code(json!({ "material": fade().to_ir(), "uv": [0, 0] })), "INPUT");
    assert_eq!(code(json!(null)), "INPUT");
}

#[test]
fn a_sample_refuses_what_json_cannot_hold() {
    assert_eq!(fade().sample([("gain", f64::NAN)], [0.0; 2]).unwrap_err().code(), "UNIFORM");
    assert_eq!(fade().sample([("gain", 9.0)], [f64::INFINITY, 0.0]).unwrap_err().code(), "UV");
    let reserved = compile(&grey("@uniform __proto__: float(0, 1, 0);", "1"));
    let error = evaluate(&request(&reserved)).unwrap_err();
    assert_eq!((error.code(), error.cause()), ("UNIFORM", None));
}

#[test]
fn the_manual_s_example_compiles() {
    let (_, rest) = include_str!("../../../docs/materials.md").split_once("```tone").unwrap();
    let material = compile(rest.split_once("```").unwrap().0);
    assert_eq!((material.uniforms()[0].step, material.warnings()), (1.0, &[][..]));
}
