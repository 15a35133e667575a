//! Refusals and warnings. `«` and `»` in a source mark where each must point.

use screentone::Diagnostic;

use super::{compile, refusal, try_compile, with_body};

/// Requires the diagnostic that `diagnose` finds to be at the marked place, and to say `words`.
#[track_caller]
pub fn assert_marked(marked: &str, code: &str, words: &str, diagnose: impl Fn(&str) -> Diagnostic) {
    for line_end in ["\n", "\r\n"] {
        let marked = marked.replace('\n', line_end);
        let diagnostic = diagnose(&marked.replace(['«', '»'], ""));
        let source = diagnostic.source();
        let bytes = diagnostic.byte_range();
        let found = format!("{}«{}»{}", &source[..bytes.start], &source[bytes.clone()], &source[bytes.end..]);
        assert_eq!((found, diagnostic.code()), (marked, code), "{diagnostic:?}");
        let said = format!("{}\n{}", diagnostic.message(), diagnostic.hints().join("\n"));
        assert!(said.contains(words), "{said:?} lacks {words:?}");
    }
}

#[test]
fn faults_in_a_body_are_explained_at_their_token() {
    for (body, code, words) in [
        ("/* é😀 */ float radius; o.x = radius + «raduis»;", "TYPE", "did you mean `radius`?"),
        ("o.x = «itime»;", "TYPE", "did you mean `iTime`?"),
        ("o.x = «u_time»;", "TYPE", "declare it with `uniform float u_time;`"),
        ("o = «lerp»(o, o, .5);", "TYPE", "writes this as `mix`"),
        ("«float3» c = p.xyy;", "TYPE", "writes this as `vec3`"),
        ("«vce2» c = p;", "TYPE", "did you mean `vec2`?"),
        ("o.x = «pow»(p.x, 2);", "TYPE", "write `1.0` for `1`"),
        ("o.x = p.x * 2. + p.y «*» 2;", "TYPE", "`*` cannot combine `float` with `int`"),
        ("o.x «%=» 1.;", "TYPE", "`%=` cannot combine `float` with `float`"),
        ("o.x = p.x «%» 1.;", "TYPE", "write `mod(a, b)`"),
        ("o.xyz «*=» mat2(1);", "TYPE", "`*=` cannot combine `vec3` with `mat2`"),
        ("o «=» p;", "TYPE", "expected `vec4`, found `vec2`"),
        ("mat3 m «=» mat2x3(1);", "TYPE", "expected `mat3`, found `mat2x3`"),
        ("float a «=» 0,5;", "TYPE", "decimal comma"),
        ("o = vec4(1)\n«o» *= 2.;", "SYNTAX", "end the statement with `;` after `)`"),
        ("o = vec4(sin(p.x)«;»", "SYNTAX", "unexpected `;`"),
        ("float «input» = 1.;", "SYNTAX", "reserved word"),
        ("o.x = «–»1.;", "SYNTAX", "long dash"),
        ("o.x = «“»a”;", "SYNTAX", "curly quote"),
        ("o.x = 1.«\0»;", "SYNTAX", "U+0000"),
        ("o.«q2» = 1.;", "TYPE", "swizzle"),
    ] {
        assert_marked(&with_body("// first line", body), code, words, refusal);
    }
}

#[test]
fn faults_of_a_whole_source_are_explained() {
    let main = "void main() { gl_FragColor = vec4(1); }";
    for (source, code, words) in [
        ("«»".into(), "SYNTAX", "empty"),
        ("void «mainimage»(out vec4 o, vec2 p) {}".into(), "SYNTAX", "no entry"),
        ("void «mainImage»(out vec3 o, vec2 p) {}".into(), "TYPE", "must take"),
        ("void mainImage(out vec4 o, vec2 p) «{» if (true) { o++; }".into(), "SYNTAX", "never closed"),
        (format!("{main}\n«/*» notes"), "SYNTAX", "no `*/`"),
        (format!("«#ifdef» A\n{main}"), "SYNTAX", "no `#endif`"),
        (format!("{main}\n«#endif»"), "SYNTAX", "follows no `#if`"),
        (format!("\n«#error can't do “this”»\n{main}"), "SYNTAX", "can't do “this”"),
        (format!("«#defien A 1»\n{main}"), "SYNTAX", "invalid directive"),
        (format!("«`»``glsl\n{main}\n```"), "SYNTAX", "Markdown fence"),
        (format!("#define A «−»1.\nfloat a = A;\n{main}"), "SYNTAX", "long dash"),
        (format!("#define A missing\n#line 90\n«float a = A;»\n{main}"), "TYPE", "`missing` is not declared"),
        (format!("uniform float k «=» 1.;\n{main}"), "TYPE", "@slider"),
        (format!("// @slider k 0 1 0\nfloat a = «k»;\n{main}"), "TYPE", "`uniform float k;`"),
        ("void main() { «f»(); }\nvoid f() {}".into(), "TYPE", "further down"),
        ("void «f»();\nvoid main() { f(); }".into(), "TYPE", "never defined"),
        ("void «f»() { f(); }\nvoid main() { f(); }".into(), "TYPE", "recursive"),
        (format!("#version 330\nfloat a «=» 1;\n{main}"), "TYPE", "only GLSL ES"),
    ] {
        assert_marked(&source, code, words, refusal);
    }
}

#[test]
fn each_statement_gets_one_error_and_a_shader_ten() {
    let count = |body: &str| try_compile(&with_body("", body)).unwrap_err().diagnostics().len();
    assert_eq!(count("o = vec4(a + 1, f(b));\no.x = 1;"), 2);
    assert_eq!(count(&"o.x = 1;\n".repeat(50)), 10);
}

#[test]
fn warnings_point_at_their_cause() {
    for (source, words) in [
        ("void «mainImage»(vec4 o, vec2 p) { o++; }", "never writes its colour"),
        ("in float «fog»; void main() { gl_FragColor = vec4(fog); }", "nothing supplies `fog`"),
        (
            "void mainImage(out vec4 o, vec2 p) {\n o = texture(«iChannel2», p); }",
            "no texture is bound to `iChannel2`",
        ),
        ("«#version» 330 core\nout vec4 o; void main() { o = vec4(1); }", "read as GLSL ES 3.00"),
    ] {
        assert_marked(source, "INPUT", words, |source| compile(source).warnings()[0].clone());
    }
}

#[test]
fn too_many_loop_steps_can_be_told_from_the_other_budgets() {
    let shader = super::compile(&super::with_body("", "while (o.x >= 0.) o.x += p.x;"));
    let steps = screentone::Renderer::new(&shader)
        .unwrap()
        .render(&crate::support::sized(&shader, 2, 2))
        .unwrap_err();
    let size = shader.inputs().set_size(70_000, 1).unwrap_err();
    assert_eq!(
        [steps.kind(), size.kind()],
        [screentone::ErrorKind::LoopSteps, screentone::ErrorKind::Budget]
    );
    assert_eq!([steps.code(), size.code()], ["BUDGET"; 2]);
}
