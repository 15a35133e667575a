//! GLSL's lexer, its directives, and its lines such as `#iUniform`.

#![no_main]

use screentone_fuzz::{check_control, check_diagnostic, check_places};
use screentone_glsl::{File, fuzzing, lexer};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = String::from_utf8_lossy(bytes);
    let mut end = 0;
    for piece in lexer::pieces(&source) {
        assert!(piece.start == end && !piece.text.is_empty(), "{piece:?} does not follow byte {end}");
        end = piece.bytes().end;
    }
    assert_eq!(end, source.len(), "the pieces leave some text out");

    screentone_glsl::named_paths(&source);
    let found = fuzzing::directives(&source);
    found.controls.iter().for_each(check_control);
    check_places(&json!([found.places, found.diagnostics]), &source);
    let files = [File { name: "fuzz.glsl".into(), text: source.as_ref().into() }];
    for diagnostic in found.diagnostics {
        check_diagnostic(&diagnostic.locate(&files).1, &source);
    }
});
