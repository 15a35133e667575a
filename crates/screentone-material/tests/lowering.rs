//! The GLSL, the WGSL and the program that a material lowers to.

mod support;

use screentone_ir::{Encoding, Expr, Input, Op, Stmt, Valid};
use screentone_material::Material;
use screentone_testkit::assert_valid_wgsl;
use screentone_testkit::random::random_material;
use serde_json::{Value, json};
use support::{accepted, compile, grey};

fn example() -> Material {
    let uniforms = ["a", "b", "c", "d", "e"].map(|name| format!("@uniform {name}: float(0, .1, 0);"));
    compile(&grey(&uniforms.concat(), "fract(+e - -uv_v / -2)").replace("#000", "#0A8000"))
}

fn text<'a>(lowered: &'a Value, key: &str) -> &'a str {
    lowered[key].as_str().unwrap()
}

#[test]
fn glsl_has_the_specified_text() {
    let material = compile(&example().source().replace("#0A8000", "#000"));
    let lowered = material.lower_glsl();
    assert_eq!(
        lowered["expression"],
        "clamp(mix(vec3(0.0000000000000000,0.0000000000000000,0.0000000000000000),\
         vec3(1.0000000000000000,1.0000000000000000,1.0000000000000000),\
         clamp(fract(((+mat_u_4)-((-v_engine_uv.y)*-0.50000000000000000))),0.0,1.0)),vec3(0.0),vec3(1.0))"
    );
    assert!(text(&lowered, "uniformDeclarations").ends_with("mat_u_3;\nuniform float mat_u_4;"));
    assert_eq!(lowered["inputDeclarations"], "in vec2 v_engine_uv;");
    assert_eq!(
        lowered["uniformLayout"][4],
        json!({ "name": "e", "type": "float", "min": 0, "max": 0.1, "default": 0, "glslName": "mat_u_4" })
    );
}

#[test]
fn wgsl_has_the_specified_text() {
    let lowered = example().lower_wgsl().unwrap();
    assert_eq!(
        lowered["expression"],
        "clamp(material_mix(vec3<f32>(8.04658514e-4f,2.19519719e-1f,0.00000000e+0f),\
         vec3<f32>(1.00000000e+0f,1.00000000e+0f,1.00000000e+0f),\
         fract((materialParams.slot[1].x-((-engine_uv.y)*-5.00000000e-1f)))),vec3<f32>(0.0),vec3<f32>(1.0))"
    );
    assert_eq!(
        lowered["uniformLayout"][4],
        json!({
            "name": "e", "type": "float", "min": 0, "max": 0.1, "default": 0,
            "index": 4, "byteOffset": 16, "access": "materialParams.slot[1].x",
        })
    );
    assert_eq!((&lowered["uniformByteLength"], &lowered["material"]), (&json!(64), &example().to_ir()));
}

#[test]
fn naga_accepts_the_wgsl() {
    let mut rng = fastrand::Rng::with_seed(5);
    for material in accepted().into_iter().chain((0..100).map(|_| compile(&random_material(&mut rng)))) {
        let lowered = material.lower_wgsl().unwrap();
        let shader = format!(
            "{}
            @group(0) @binding(0) var<uniform> materialParams: MaterialParams;
            fn material_mix(a: vec3f, b: vec3f, t: f32) -> vec3f {{ return mix(a, b, saturate(t)); }}
            @fragment fn main(@location(0) engine_uv: vec2f) -> @location(0) vec4f {{ return vec4f({}, 1); }}",
            text(&lowered, "declarations"),
            text(&lowered, "expression"),
        );
        assert_valid_wgsl(&shader);
    }
}

/// Runs a program in binary64, so that it differs from the evaluator only by its `f32` constants.
fn run(program: &Valid, uniforms: &[f64], [u, v]: [f64; 2]) -> Vec<f64> {
    let function = &program.functions[0];
    let mut values = vec![0.0; function.types.len()];
    for stmt in &function.body {
        let (target, expr) = match stmt {
            Stmt::Let(target, expr) => (target, expr),
            Stmt::Return(results) => return results.iter().map(|result| values[result.index()]).collect(),
            _ => panic!("{stmt:?}"),
        };
        values[target.index()] = match expr {
            Expr::Const(bits) => f64::from(f32::from_bits(*bits)),
            Expr::Uniform(id, 0) => uniforms[id.index()],
            Expr::Input(Input::X) => u * 64.0,
            Expr::Input(Input::Width) => 64.0,
            Expr::Input(Input::Y) => v * 32.0,
            Expr::Input(Input::Height) => 32.0,
            Expr::Op(op, operands) => {
                match (op, &operands.iter().map(|at| values[at.index()]).collect::<Vec<f64>>()[..]) {
                    (Op::Neg, [x]) => -x,
                    (Op::Sin, [x]) => x.sin(),
                    (Op::Cos, [x]) => x.cos(),
                    (Op::Fract, [x]) => x - x.floor(),
                    (Op::Add, [a, b]) => a + b,
                    (Op::Sub, [a, b]) => a - b,
                    (Op::Mul, [a, b]) => a * b,
                    (Op::Div, [a, b]) => a / b,
                    (Op::Clamp, [x, low, high]) => x.max(*low).min(*high),
                    _ => panic!("{op:?}"),
                }
            }
            _ => panic!("{expr:?}"),
        };
    }
    panic!("no result")
}

#[test]
fn the_program_computes_what_the_evaluator_does() {
    let mut rng = fastrand::Rng::with_seed(6);
    // `fract` jumps, and a rounded constant can land on the other side.
    let sources = std::iter::repeat_with(|| random_material(&mut rng));
    let smooth =
        sources.filter(|source| source.matches("fract(").count() == source.matches("fract(uv").count());
    for source in smooth.take(300) {
        let material = compile(&source);
        let evaluator = material.evaluator([]).unwrap();
        for uv in [[0.13, 0.71], [0.87, 0.29]] {
            let expected = evaluator.rgb(uv);
            let found = run(&material.program(), evaluator.values(), uv);
            assert!((0..3).all(|channel| (expected[channel] - found[channel]).abs() < 1e-4), "{source}");
            assert_eq!(found[3], 1.0);
        }
    }
}

#[test]
fn the_program_declares_bounds_and_writes_a_shared_subtree_once() {
    let declarations =
        "@uniform idle: float(-.1, 3, 0); @let wave: float(sin(uv_u)); @let unused: float(cos(1));";
    let program = compile(&grey(declarations, "smoothstep(0, 1, wave * wave)")).program();
    assert_eq!(program.encoding, Encoding::Linear);
    assert_eq!((program.uniforms[0].name.as_str(), program.uniforms[0].bounds), ("idle", Some((-0.1, 3.0))));
    let count = |wanted| {
        let body = program.functions[0].body.iter();
        body.filter(|stmt| matches!(stmt, Stmt::Let(_, Expr::Op(op, _)) if *op == wanted)).count()
    };
    assert_eq!([Op::Sin, Op::Cos, Op::Clamp].map(count), [1, 0, 3]);
}
