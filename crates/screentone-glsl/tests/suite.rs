//! The compiler by itself, with a small host of its own. What shaders draw is tested in the `screentone` crate.

use screentone_glsl::{Declaration, File, Interface, Options, Shader, Worker};
use screentone_ir::{Code, Diagnostic, Severity};
use screentone_testkit::cases::{self, Finding};

fn compile(source: &str) -> (Option<Shader>, Vec<Diagnostic>) {
    let declare =
        |name: &str, type_name: &str| Declaration { name: name.into(), type_name: type_name.into() };
    let interface = Interface {
        implicit: vec![
            declare("iTime", "float"),
            declare("iResolution", "vec3"),
            declare("iChannel0", "sampler2D"),
        ],
        explicit: vec![declare("u_time", "float")],
        ..Interface::default()
    };
    let mut files = vec![File { name: "test.glsl".into(), text: source.into() }];
    let include = &mut |path: &str, _: &str| Err((Code::Input, format!("there is no file `{path}`")));
    let options =
        Options { defines: &[], interface, conventions: Default::default(), worker: &Worker::None, include };
    let compiled = screentone_glsl::compile(&mut files, options);
    let found = match &compiled {
        Ok(shader) => &shader.warnings,
        Err(errors) => errors,
    };
    let diagnostics = found.iter().map(|diagnostic| diagnostic.clone().locate(&files).1).collect();
    (compiled.ok(), diagnostics)
}

/// A shader's errors, or its warnings if it compiles.
fn diagnose(source: &str) -> Vec<Diagnostic> {
    compile(source).1
}

/// Their places leave out carriage returns, so that they do not depend on how the source was saved.
fn findings(source: &str) -> Vec<Finding> {
    let without_returns = |offset: usize| offset - source[..offset].matches('\r').count();
    let finding = |Diagnostic { severity, code, message, span, hints, .. }| {
        let bytes = span.bytes(source);
        assert!(!source[bytes.clone()].ends_with('\r'), "{message}");
        let severity = if severity == Severity::Error { "error" } else { "warning" };
        Finding::diagnostic(
            without_returns(bytes.start)..without_returns(bytes.end),
            severity,
            code.as_str(),
            &message,
            &hints,
        )
    };
    diagnose(source).into_iter().map(finding).collect()
}

#[test]
fn diagnostics() {
    cases::run("tests/diagnostics", |case| {
        let found = findings(case.source);
        assert_eq!(findings(&case.source.replace('\n', "\r\n")), found, "{} with CRLF", case.name);
        found
    });
}

/// This is no case in a file, because Git would then take that file as binary.
#[test]
fn a_null_character_is_named() {
    let source = "void main() { gl_FragColor.x = 1.\0; }";
    let error = diagnose(source).remove(0);
    assert_eq!((&source[error.span.bytes(source)], error.code), ("\0", Code::Syntax));
    assert!(error.message.contains("U+0000"), "{error:?}");
}

#[test]
fn a_shader_gets_at_most_ten_errors() {
    let source = format!("void mainImage(out vec4 o, vec2 p) {{\n{}}}", "o.x = true;\n".repeat(50));
    assert_eq!(diagnose(&source).len(), 10);
}

#[test]
fn a_field_that_cannot_be_a_swizzle_is_an_error_at_the_field() {
    let source = "void mainImage(out vec4 o, vec2 p) { o.q2 = 1.; }";
    let error = diagnose(source).remove(0);
    assert_eq!((&source[error.span.bytes(source)], error.code), ("q2", Code::Type));
    assert_eq!(error.message, "`q2`: unknown swizzle selection");
}

/// Each shader in `tests/programs` has a snapshot of the program that it compiles to.
#[test]
fn programs() {
    for (path, source) in cases::files("tests/programs") {
        let (shader, diagnostics) = compile(&source);
        assert_eq!(diagnostics, [], "{}", path.display());
        let name = path.file_stem().unwrap().to_str().unwrap();
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, shader.unwrap().program.to_string());
        });
    }
}
