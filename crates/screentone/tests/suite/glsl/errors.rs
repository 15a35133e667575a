//! The diagnostics that depend on the hosts; the glsl crate's tests have the compiler's own. `«` and `»` in a source
//! mark where each must point.

use screentone::Diagnostic;

use super::{compile, refusal, with_body};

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
fn a_sampler_with_no_texture_is_a_warning_at_its_first_use() {
    let source = "void mainImage(out vec4 o, vec2 p) {\n o = texture(«iChannel2», p); }";
    let warning = |source: &str| compile(source).warnings()[0].clone();
    assert_marked(source, "INPUT", "no texture is bound to `iChannel2`", warning);
}

#[test]
fn a_hint_names_the_uniforms_of_the_hosts() {
    for (body, words) in [
        ("o.x = «itime»;", "did you mean `iTime`?"),
        ("o.x = «u_time»;", "declare it with `uniform float u_time;`"),
    ] {
        assert_marked(&with_body("", body), "TYPE", words, refusal);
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
