use gen_lsp_types::Position;

use super::{CARET, Editor, export};
use crate::position;

#[test]
fn a_position_past_an_end_means_that_end() {
    let at = |line, character| position::offset("a😀b\r\nc\rd", Position { line, character });
    assert_eq!(
        [at(0, 1), at(0, 2), at(0, 3), at(0, 99), at(1, 0), at(2, 0), at(9, 0)],
        [1, 1, 5, 6, 8, 10, 11]
    );
}

#[cfg(unix)]
#[test]
fn a_path_is_spelt_as_a_uri_and_back() {
    use std::path::Path;

    use gen_lsp_types::Uri;

    use crate::uri;

    let path = Path::new("/a b/é#1%.glsl");
    assert_eq!(uri::from_path(path).0, "file:///a%20b/%C3%A9%231%25.glsl");
    for start in ["file://", "file://localhost", "file:"] {
        assert_eq!(uri::to_path(&Uri(format!("{start}/a%20b/%c3%a9%231%25.glsl"))).unwrap(), path);
    }
}

#[test]
fn any_text_is_answered_at_any_place() {
    let parts = "float|struct|uniform|for|else|a|b|vec2|S|1.|(|)|{|}|[|]|;|,|.|=|:|#|@|\n|\r\n| | |\"|\\|//|/*|*/|é|😀|\u{feff}|\
        #define |#undef |#include \"|#iUniform |#iChannel0 |// @passes |// @slider |@fn |@let |@profile ";
    let parts: Vec<&str> = parts.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut editor = Editor::new(&[]);
    let mut answers = 0;
    for round in 0..1200 {
        let mut chosen: Vec<String> = (0..random.usize(..24))
            .map(|_| parts[random.usize(..parts.len())].to_owned() + ["", " "][random.usize(..2)])
            .collect();
        chosen.insert(random.usize(..=chosen.len()), CARET.into());
        let text = chosen.concat();
        let (name, text) =
            [("a.tone", text.clone()), ("a.glsl", text.clone()), ("a.json", export("", &text))][round % 3]
                .clone();
        answers += usize::from(!editor.hover(name, &text).is_empty());
        answers += editor.definitions(name, &text).len();
        answers += usize::from(!editor.completions(name, &text).is_empty());
    }
    assert!(answers > 400, "only {answers} questions had an answer");
}
