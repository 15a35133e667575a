//! Where a diagnostic says that it is.

use screentone::{Language, Severity, Shader};

use crate::support::grey;

#[test]
fn a_place_is_right_however_the_file_was_saved() {
    for mark in ["", "\u{feff}"] {
        for ending in ["\n", "\r\n", "\r"] {
            let before = format!(
                "{mark}// é 😀{ending}@shader #a {{{ending}{ending}\t/* 色😀 */ @fragment {{ color: "
            );
            let source = format!("{before}rde; }} }}{ending}");
            let error = Shader::compile("a.tone", &source).unwrap_err();
            let [diagnostic] = error.diagnostics() else { panic!("{error:?}") };
            let units = before.encode_utf16().count();
            assert_eq!((diagnostic.line(), diagnostic.column()), (4, 30), "{source:?}");
            assert_eq!(diagnostic.utf16_range(), units..units + 3);
            assert_eq!(&diagnostic.source()[diagnostic.byte_range()], "rde");
            assert_eq!(error.to_string(), "a.tone:4:30: unknown name `rde`");
            assert_eq!((error.code(), error.language()), ("TYPE", Some(Language::Material)));
        }
    }
}

#[test]
fn a_byte_order_mark_counts_as_a_unit_but_not_a_column() {
    let error = Shader::compile("a.tone", "\u{feff}oops").unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((diagnostic.line(), diagnostic.column(), diagnostic.utf16_range()), (1, 1, 1..5));
}

#[test]
fn a_fault_at_the_end_or_in_a_wide_character_has_a_place() {
    for (source, line, column, text) in
        [("", 1, 1, ""), ("@shader #a {\r\n", 2, 1, ""), ("@shader 😀", 1, 9, "😀")]
    {
        let error = Shader::compile("a.tone", source).unwrap_err();
        let diagnostic = &error.diagnostics()[0];
        assert_eq!((diagnostic.line(), diagnostic.column()), (line, column), "{source:?}");
        assert_eq!(&source[diagnostic.byte_range()], text);
    }
}

#[test]
fn labels_point_at_what_explains_a_fault() {
    let source =
        "/* é */ @shader #a { @uniform k: float(0, 2, 1); @fragment { color: mix(#000, #fff, k); } }";
    let error = Shader::compile("a.tone", source).unwrap_err();
    let mut places: Vec<&str> =
        error.diagnostics()[0].labels().map(|label| &source[label.byte_range()]).collect();
    places.sort_unstable();
    assert_eq!(places, ["0, 2, 1", "k"]);
}

#[test]
fn a_faulty_step_is_a_warning() {
    let shader = grey("\n// @step gian .5\n@uniform gain: float(0, 1, 1);", "gain");
    let [warning] = shader.warnings() else { panic!("{:?}", shader.warnings()) };
    assert_eq!((warning.severity(), warning.line(), warning.column()), (Severity::Warning, 2, 10));
    assert_eq!(warning.hints(), ["did you mean `gain`?"]);
    assert_eq!(shader.controls()[0].step(), Some(0.01));
}
