//! What diagnostics say. Their codes and spans are in the conformance test.

mod support;

use screentone_ir::{Diagnostic, Severity};
use screentone_material::Material;
use support::{compile, grey, preset};

/// The message, then the labels as `[text] label`, then the hints as `= hint`.
fn lines(source: &str, diagnostic: &Diagnostic) -> Vec<String> {
    let labels = diagnostic
        .labels
        .iter()
        .map(|label| format!("[{}] {}", &source[label.span.bytes(source)], label.text));
    let hints = diagnostic.hints.iter().map(|hint| format!("= {hint}"));
    [diagnostic.message.clone()].into_iter().chain(labels).chain(hints).collect()
}

fn refusal(source: &str) -> Vec<String> {
    lines(source, &Material::compile(source).unwrap_err())
}

#[track_caller]
fn assert_says(source: &str, words: &str) {
    let said = refusal(source).join("\n");
    assert!(said.contains(words), "{source}\n{said}");
}

#[test]
fn a_range_error_gives_both_intervals_their_origin_and_fixes() {
    let uniforms = "@uniform ink: float(0, 3, .9); @uniform idle: float(0, 9, 1);";
    assert_eq!(
        refusal(&grey(uniforms, "fract(uv_u * .1 + idle) * ink")),
        [
            "the ratio of `mix` ranges over [0, 3], but must stay within [0, 1]",
            "[fract(uv_u * .1 + idle) * ink] this ranges over [0, 3]",
            "[0, 3, .9] `ink` ranges over [0, 3]",
            "= that range comes from `ink` in [0, 3] and `fract` (always counted as [0, 1])",
            "= this really happens: it is 2.9994 at `uv_u` = 0, `idle` = 7.9998 and `ink` = 3",
            "= narrow `ink` to `float(0, 1, 0.9)`",
            "= or fit it to the range: `fract(uv_u * .1 + idle) * ink / 3`",
            "= or cut off the excess: `clamp(fract(uv_u * .1 + idle) * ink, 0, 1)`",
        ]
    );
}

#[test]
fn each_offered_fix_compiles_as_written() {
    let k = "@uniform k: float(-2, 12, 6);";
    let halftone = preset("halftone_dots");
    for (source, faulty, fix) in [
        (grey("", "fract(uv_u * 2)"), "uv_u * 2", "fract(uv_u) * 2"),
        (grey("", "fract(uv_u + uv_v)"), "uv_u + uv_v", "fract(uv_u) + fract(uv_v)"),
        (grey("@let wide: float(uv_v * 8);", "fract(wide)"), "uv_v", "fract(uv_v)"),
        (grey("", "sin(uv_u)"), "sin(uv_u)", "(sin(uv_u) + 1) / 2"),
        (grey(k, "k - 1"), "k - 1", "clamp(k - 1, 0, 1)"),
        (grey(k, "k / 4"), "float(-2, 12, 6)", "float(0, 4, 4)"),
        (grey(k, "clamp(.5, 1, 0)"), "clamp(.5, 1, 0)", "clamp(.5, 0, 1)"),
        (grey(k, "clamp(.5, k, 1) * 0"), "clamp(.5, k, 1)", "min(max(.5, k), 1)"),
        (grey("", "pow(uv_u, 3) * 0"), "uv_u", "clamp(uv_u, -100, 100)"),
        (grey("@fn f(x: float(0, 500)): float(fract(x * 4));", "f(1)"), "float(0, 500)", "float(0, 250)"),
        (halftone.replace("2, 12, 6", "2, 200, 6"), "float(2, 200, 6)", "float(2, 159.1, 6)"),
    ] {
        assert_says(&source, &format!("`{fix}`"));
        compile(&source.replacen(faulty, fix, 1));
    }
}

#[test]
fn a_fix_that_would_break_the_budget_is_not_offered() {
    let said = refusal(&preset("halftone_dots").replace("0, 1, .9", "0, 2, .9"));
    assert_eq!(said.last().unwrap(), "= narrow `ink` to `float(0, 1, 0.9)`");
}

#[test]
fn a_later_fault_does_not_hide_a_fix() {
    assert_says(&grey("@let a: float(sin(uv_u * 9));", "nope"), "`fract(uv_u) * 9`");
}

#[test]
fn a_budget_error_says_what_used_the_budget() {
    let lets = "@let wave: float(sin(fract(uv_u) * 9) * cos(fract(uv_v) * 9));
                @let spare: float(pow(wave, 8));
                @let mask: float(smoothstep(0, 1, wave));";
    assert_eq!(
        refusal(&grey(lets, "mask * mask * mask")),
        [
            "the material is too large: its charge reaches 299 nodes here, and the limit is 256",
            "[spare] charged 96",
            "[mask] charged 64",
            "[wave] charged 11",
            "= so far the charge is 96 to `spare` (never used, but charged), 64 to `mask`, 11 to `wave` \
             and 128 to the fragment",
            "= of that, copies and expansions take 126 for 2 uses of `mask`, 84 for 1 use of `pow`, \
             51 for 1 use of `smoothstep` and 22 for 2 uses of `wave`",
            "= each use of `mask` is charged as a whole copy of its formula, so use it less or simplify it",
            "= the extended profile takes this as it is: write `@profile extended;` as the first declaration",
        ]
    );
}

#[test]
fn a_depth_error_gives_the_deepest_chain() {
    assert_says(
        &preset("halftone_dots").replace(") * ink", ") * ink * ink"),
        "`uv_u` → `fract` → `*` → `-` → `cos` → `+` (2 levels) → `smoothstep` (7 levels) → `*` (2 levels) → `mix`",
    );
}

#[test]
fn an_error_in_a_body_names_the_call() {
    let source = grey("@fn f(x: float(0, 1)): float(pow(x, 8));\n", "f(f(fract(uv_u)) * .5 * .5)");
    assert_says(&source, "[f(f(fract(uv_u)) * .5 * .5)] in this call");
    assert_says(&source, "the call of `f` on line 2");
}

#[test]
fn misspellings_get_the_nearest_name() {
    let known = "@uniform density: float(0, 1, 0); @fn ease(level: float(0, 1)): float(level);";
    for (source, nearest) in [
        (grey(known, "desnity"), "density"),
        (grey(known, "smoothstpe(0, 1, 1)"), "smoothstep"),
        (grey(known, "eas(1)"), "ease"),
        (grey(known, "UV_V"), "uv_v"),
        (grey(&known.replace("(level);", "(levl);"), "1"), "level"),
        (grey("@unifrom k: float(0, 1, 0);", "1"), "@uniform"),
        (grey("@uniform k: flaot(0, 1, 0);", "1"), "float"),
        (grey("@let c: colour(#fff);", "1"), "color"),
        (grey("", "1").replace("color", "colour"), "color"),
        (grey("", "1").replace("shader", "shadre"), "shader"),
    ] {
        assert_says(&source, &format!("= did you mean `{nearest}`?"));
    }
}

#[test]
fn pasted_characters_are_named() {
    for (ratio, name) in [
        ("“1”", "a curly quote (`“`, U+201C)"),
        ("1 – .5", "a long dash (`–`, U+2013)"),
        ("1 − .5", "a Unicode minus"),
        ("1 × .5", "a multiplication sign"),
        ("1\u{200B}", "an invisible character (U+200B)"),
        ("\u{1B}", "an invisible character (U+001B)"),
    ] {
        assert!(refusal(&grey("", ratio))[0].starts_with(name), "{ratio}");
    }
}

#[test]
fn decimal_commas_are_named() {
    let x = "@let x: float(fract(uv_u));";
    for (source, typed, meant) in [
        (grey("@uniform k: float(0,1,0,5);", "k"), "`0,5`", "`0.5`"),
        (grey("@uniform k: float(0, 0,8, 0,4);", "k"), "`0,8` and `0,4`", "`0.8` and `0.4`"),
        (grey(x, "0,5*x"), "`0,5`", "`0.5`"),
        (grey("@let a: float(0,5*uv_u);", "1"), "`0,5`", "`0.5`"),
        (grey("", "abs(sin(0,5))"), "`0,5`", "`0.5`"),
        (grey(x, "smoothstep(0,0,5,x)"), "`0,5`", "`0.5`"),
        (grey("@fn f(x: float(0,1)): float(x);", "f(0,25)"), "`0,25`", "`0.25`"),
        (grey("@uniform j: float(0,1,0,5); @uniform k: float(0,1,0,7);", "k"), "`0,5`", "`0.5`"),
    ] {
        let said = refusal(&source);
        assert!(said[0].contains(&format!("{typed} look")) && said[0].contains("decimal comma"), "{said:?}");
        assert_says(&source, &format!("= write a point: {meant}"));
    }
    // A point would only lead to another fault in the same statement.
    assert_says(&grey("", "sin(0,5)"), "if `0,5` has a decimal comma");
    assert_says(&grey("", "0,5*uv_u"), "if `0,5` has a decimal comma");
}

#[test]
fn ordinary_commas_are_not_blamed() {
    for source in [
        grey("", "clamp(0,1)"),
        grey("@uniform k: float(0,1,1);", "clamp(k,0,1)*nope"),
        grey("", "sin(0, 5)"),
    ] {
        assert!(!refusal(&source).concat().contains("decimal"), "{source}");
    }
}

#[test]
fn glsl_habits_get_the_way_to_write_them() {
    for (source, advice) in [
        (grey("", "vec3(1)"), "there are no vectors"),
        (grey("@let c: vec3(#fff);", "1"), "the type of a color is `color`"),
        (grey("@let a = 1;", "a"), "`@let name: float(…);`"),
        (grey("@uniform float k;", "k"), "`@uniform name: float(min, max, default);`"),
        (grey("uniform k: float(0, 1, 0);", "k"), "a declaration begins with `@`"),
        (grey("", "uv_u^2"), "`pow(x, 2)`"),
        (grey("", "uv_u**2"), "`pow(x, 2)`"),
        (grey("", "1 / uv_u"), "only a plain number can follow `/`"),
        (grey("", "uv.x"), "`uv_u` and `uv_v`"),
        (grey("", "uv_x"), "`uv_u` and `uv_v`"),
        (grey("", "iTime"), "`@uniform phase"),
        (grey("", "0.5f"), "no suffix"),
        (grey("", "2uv_u"), "a product needs its `*`"),
        (grey("@let a: float(1); @uniform k: float(0, 1, 0);", "a"), "out of order"),
        (grey("@let a: float(b); @let b: float(1);", "a"), "declare `b` above its first use"),
        (grey("@step k .1", "1"), "goes in a comment"),
        ("void main() {}".to_owned(), "looks like GLSL"),
    ] {
        assert_says(&source, advice);
    }
}

fn step_and_warnings(comments: &str) -> (f64, String) {
    let source = grey(&format!("{comments}\n@uniform density: float(0, 1, 0);"), "density");
    let material = compile(&source);
    assert!(material.warnings().iter().all(|warning| warning.severity == Severity::Warning));
    let said: Vec<String> = material.warnings().iter().flat_map(|warning| lines(&source, warning)).collect();
    (material.controls()[0].slider.unwrap().step, said.join("\n"))
}

#[test]
fn steps_come_from_line_comments_alone() {
    for (comments, step) in [
        ("", 0.01),
        ("// @step density .25", 0.25),
        ("//@step\tdensity\u{A0}2e-2 \r", 0.02),
        ("/* // @step density .25 */", 0.01),
        ("/*\n// @step density .25\n*/", 0.01),
        ("// write @step density .25", 0.01),
        ("// @author A. Painter", 0.01),
    ] {
        assert_eq!(step_and_warnings(comments), (step, String::new()), "{comments}");
    }
}

#[test]
fn a_faulty_step_is_only_a_warning() {
    for (comments, step, words) in [
        ("// @step desnity .25", 0.01, "did you mean `density`?"),
        ("// @stpe density .25", 0.01, "did you mean `@step`?"),
        ("// @step density", 0.01, "`// @step density .25`"),
        ("// @step density 0,25", 0.01, "decimal comma"),
        ("// @step density 0", 0.01, "above zero"),
        ("// @step density inf", 0.01, "above zero"),
        ("// @step density .1\n// @step density .2", 0.2, "given twice"),
    ] {
        let (found, said) = step_and_warnings(comments);
        assert!(found == step && said.contains(words), "{comments}: {found} {said}");
    }
    let source = grey("/* 🎨 */ // @step é .1\n", "1");
    assert_eq!(&source[compile(&source).warnings()[0].span.bytes(&source)], "é");
}
