//! The text that is written for each program in `tests/inputs`, as snapshots, and other people's compilers reading it.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use fastrand::Rng;
use screentone_emit::wgsl::kernel::{self, Target};
use screentone_emit::{glsl, wgsl};
use screentone_glsl::{File, Interface, Options, Worker};
use screentone_ir::{Channel, Code, Filter, Pass, Precision, Source, Texels, Texture, Valid, Wrap};
use screentone_material::Material;
use screentone_testkit::conformance::random::random_program;
use screentone_testkit::random::seeds;
use screentone_testkit::{assert_valid_wgsl, cases, needs};

fn compile_glsl(source: &str) -> Valid {
    let mut files = vec![File { name: "test.glsl".into(), text: source.into() }];
    let include = &mut |path: &str, _: &str| Err((Code::Input, format!("there is no file `{path}`")));
    let options = Options {
        defines: &[],
        interface: Interface::default(),
        conventions: Default::default(),
        worker: &Worker::None,
        include,
    };
    screentone_glsl::compile(&mut files, options).unwrap().program
}

/// A pass whose first sampler reads an image. Any other is unbound, which is written differently.
fn pass(program: Valid) -> Pass {
    let mut channels = vec![None; program.samplers.len()];
    if let Some(first) = channels.first_mut() {
        let texture = Texture::new(1, 1, Texels::Rgba8(vec![[255; 4]])).unwrap();
        *first = Some(Channel {
            source: Source::Texture(Arc::new(texture)),
            filter: Filter::MIPMAP,
            wrap: Wrap::Repeat,
        });
    }
    Pass { program: Arc::new(program), channels }
}

/// The name and the pass of each input.
fn inputs() -> Vec<(String, Pass)> {
    let compile = |path: &Path, source: &str| {
        let is_material = path.extension().unwrap() == "tone";
        let program =
            if is_material { Material::compile(source).unwrap().program() } else { compile_glsl(source) };
        (path.file_stem().unwrap().to_str().unwrap().to_owned(), pass(program))
    };
    cases::files("tests/inputs").iter().map(|(path, source)| compile(path, source)).collect()
}

/// Has naga validate each form of WGSL that a pass can be written in.
#[track_caller]
fn validate_wgsl(pass: &Pass) {
    assert_valid_wgsl(&wgsl::write(pass).text);
    for target in [Target::Picture, Target::Buffer(Precision::Float), Target::Buffer(Precision::Byte)] {
        assert_valid_wgsl(&kernel::write(pass, target).module.text);
    }
}

#[test]
fn snapshots() {
    for (name, pass) in inputs() {
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(format!("{name}.glsl"), glsl::write(&pass.program, &pass.channels, false));
            insta::assert_snapshot!(format!("{name}.wgsl"), wgsl::write(&pass).text);
        });
    }
}

#[test]
fn naga_takes_the_wgsl() {
    for (_, pass) in inputs() {
        validate_wgsl(&pass);
    }
}

#[test]
fn naga_takes_the_wgsl_of_random_programs() {
    for seed in seeds(40) {
        validate_wgsl(&pass(random_program(&mut Rng::with_seed(seed), true).validate().unwrap()));
    }
}

#[test]
fn glslang_takes_the_glsl() {
    if !needs::has_program("glslangValidator") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("glslangValidator");
    for (name, pass) in inputs() {
        for is_buffer in [false, true] {
            let path = folder.path().join(format!("{name}-{is_buffer}.frag"));
            std::fs::write(&path, glsl::write(&pass.program, &pass.channels, is_buffer)).unwrap();
            command.arg(path);
        }
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn naga_takes_constants_that_wgsl_would_refuse_to_fold() {
    let globals = "const float TABLE[3] = float[](1. / 0., 0. / 0., 3.4028235e38); const bool FLAGS[2] = bool[](true, false);
        float big() { return 3e38; } int least() { return -2147483647 - 1; }";
    let body = "float huge = 3e38, zero = 0., minus = -1.; int none = 0, most = 2147483647, n = int(p.x); uint one = 1u;
        o = vec4(huge * huge, 1. / zero, p.x / 0., sqrt(minus)) + log(zero) + acos(huge) + exp(huge) + pow(minus, .3);
        o += TABLE[n] + TABLE[none] + TABLE[none + 1] + TABLE[2] + big() * big() + clamp(p.x, 2., 1.) + smoothstep(1., 1., p.x);
        o += float(n / 0 + n % 0 + most / none + (most + most) + least() / -1 - least() + (n << 40) + (most << 31) + int(huge));
        o += float(-one + (one - 2u) + uint(minus) + packHalf2x16(vec2(huge))) + uintBitsToFloat(one * 0x7f800000u);
        o += float(FLAGS[n]) + float(isnan(zero / zero)) + float(isinf(huge)) + 1e-45;
        for (int i = 0; i < n; i++) { switch (i) { case 1: continue; case 2: return; } if (p.y > 9.) o += fwidth(p.x * o.x); }";
    validate_wgsl(&pass(compile_glsl(&format!(
        "{globals}\nvoid mainImage(out vec4 o, vec2 p) {{ {body} }}"
    ))));
}

/// Functions are numbered, and `f16`, `f32` and `f64` are types.
#[test]
fn no_numbered_name_in_wgsl_is_a_type() {
    let mut source = "float f0(float x) { return x; }\n".to_owned();
    for index in 0..70 {
        source += &format!("float f{}(float x) {{ return sin(f{index}(x)); }}\n", index + 1);
    }
    source += "void mainImage(out vec4 o, vec2 p) { o += f70(p.x); }";
    validate_wgsl(&pass(compile_glsl(&source)));
}
