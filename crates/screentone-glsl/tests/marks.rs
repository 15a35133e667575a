//! Only a real `#` line is read as one.

use screentone_glsl::{File, Options, Worker, compile, named_paths};
use screentone_ir::Code;

#[test]
fn a_word_that_looks_like_the_mark_of_a_line_is_only_a_word() {
    // These are the bytes of a word in a comment, the middle of a character, and a place past the end.
    for word in
        ["screentone_line_0_6", "screentone_line_0_4", "screentone_line_0_999", "JOIN(screentone_li, ne_0_6)"]
    {
        let source = format!("// é iChannel0 \"../a.png\"\n#define JOIN(a, b) a##b\n{word} void main() {{}}");
        assert_eq!(named_paths(&source), [""; 0], "{word}");

        let mut files = vec![File { name: "test.glsl".into(), text: source.into() }];
        let options = Options {
            defines: &[],
            interface: Default::default(),
            conventions: Default::default(),
            worker: &Worker::None,
            include: &mut |_, _| Err((Code::Input, String::new())),
        };
        assert!(compile(&mut files, options).is_err(), "{word}");
    }
}

#[test]
fn a_bare_path_ends_at_a_space_or_a_quote() {
    assert_eq!(named_paths(r#"// @passes a.glsl b"c d" e-f"g"#), ["a.glsl", "b", "c d", "e-f\"g"]);
}
