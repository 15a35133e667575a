//! `#include`, and macros given as options.

use std::fs;

use screentone::{Error, Loader, Shader};
use tempfile::TempDir;

use super::{agreed, folder, with_body};
use crate::support::sized;

fn open(folder: &TempDir, loader: Loader, head: &str) -> Result<Shader, Error> {
    fs::create_dir_all(folder.path().join("art")).unwrap();
    fs::write(folder.path().join("art/main.glsl"), with_body(head, "o = vec4(A, B, C, 1);")).unwrap();
    loader.trust_glsl().open(folder.path().join("art/main.glsl"))
}

#[test]
fn an_include_is_beside_its_file_or_else_in_an_include_folder() {
    let folder = folder(&[
        (
            "art/my lib/é.glsl",
            "\u{feff}#pragma once\r\n#include \"b.glsl\"\r\n// @slider A 0 1 .2\r\nuniform float A;",
        ),
        ("art/my lib/b.glsl", "#include \"../my lib/é.glsl\"\n#define B .4"),
        ("art/empty.glsl", ""),
        ("shelf/b.glsl", "#error the nearer one wins"),
        ("shelf/c.glsl", "#ifndef C\n#define C GIVEN\n#endif // no last line end"),
    ]);
    let loader = Loader::new()
        .include_folder(folder.path().join("shelf"))
        .define("GIVEN", "0.")
        .define("GIVEN", "(.3 * 2.)");
    let head = "#include \"my lib/é.glsl\" // why\n# include <c.glsl>\n#include \".\\my lib\\é.glsl\"\n#include \"empty.glsl\"";
    let shader = open(&folder, loader, head).unwrap();
    assert_eq!(agreed(&shader, &sized(&shader, 1, 1)).rgba(), [51, 102, 153, 255]);
    assert_eq!(shader.includes().count(), 4);
}

#[test]
fn an_error_names_its_own_file_and_line() {
    let folder = folder(&[
        ("art/good.glsl", "\n\n\nfloat A, B;\n"),
        ("art/bad.glsl", "#include \"good.glsl\"\n\nfloat C = true;"),
    ]);
    for (head, file, line, words) in [
        ("#include \"bad.glsl\"", "bad.glsl", 3, "expected `float`"),
        ("#include \"good.glsl\"", "main.glsl", 2, "`C` is not declared"),
        ("\n#include \"none.glsl\"", "main.glsl", 2, "cannot find `none.glsl`"),
        ("#include \".\"", "main.glsl", 1, "not a regular file"),
        ("#include “good.glsl”", "main.glsl", 1, "straight double quotes"),
    ] {
        let error = open(&folder, Loader::new(), head).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(
            first.file().ends_with(file) && first.line() == line && first.message().contains(words),
            "{first:?}"
        );
    }
}

#[test]
fn includes_have_limits() {
    let chain: Vec<_> =
        (1..=32).map(|depth| (format!("art/{depth}"), format!("#include \"{}\"", depth + 1))).collect();
    let half = format!("// {}", "x".repeat(600_000));
    let mut files: Vec<_> = chain.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    files.extend([
        ("art/33", "float A, B, C;"),
        ("art/self", "#include \"self\""),
        ("art/big", &half),
        ("art/large", &half),
    ]);
    let folder = folder(&files);
    assert!(open(&folder, Loader::new(), "#include \"2\"\n#include \"big\"\n#include \"big\"").is_ok());
    for (head, words) in [
        ("#include \"1\"", "32 deep"),
        ("#include \"self\"", "32 deep"),
        ("#include \"big\"\n#include \"large\"", "1 MiB"),
    ] {
        let error = open(&folder, Loader::new(), head).unwrap_err();
        assert!(error.code() == "BUDGET" && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_confined_source_reads_nothing_outside_its_folder() {
    let folder = folder(&[("secret.glsl", "float A, B, C;"), ("art/own.glsl", "float A, B, C;")]);
    let confined = || Loader::new().confine_to(folder.path().join("art"));
    assert!(open(&folder, confined(), "#include \"../art/own.glsl\"").is_ok());
    assert!(open(&folder, Loader::new(), "#include \"../secret.glsl\"").is_ok());
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret.glsl", folder.path().join("art/link.glsl")).unwrap();
    let absolute = format!("#include \"{}\"", folder.path().join("secret.glsl").display());
    for head in [
        "#include \"../secret.glsl\"",
        "#include \"link.glsl\"",
        &absolute,
        "float A, B, C; // @glyph t a font=../secret.glsl",
    ] {
        let error = open(&folder, confined(), head).unwrap_err();
        assert!(error.to_string().contains("may not be read"), "{error}");
    }
}

#[test]
fn a_macro_given_as_an_option_stays_a_macro() {
    for (name, value) in
        [("A", "1\n#error"), ("A", "1 /*"), ("A", "\\"), ("A B", "1"), ("", "1"), ("A", "\0"), ("GL_A", "1")]
    {
        let error = open(&folder(&[]), Loader::new().define(name, value), "float B, C;").unwrap_err();
        assert_eq!(error.code(), "INPUT", "{name:?} {value:?}: {error}");
    }
}

#[test]
fn a_test_is_its_own_capped_worker_with_no_setting_up() {
    let shader = Shader::compile("a.glsl", &with_body("", "o++;")).unwrap();
    assert_eq!(crate::support::draw(&shader, &crate::support::sized(&shader, 1, 1)).rgba(), [255; 4]);

    // Each macro doubles the one before, so in this process the last would take all the machine's memory.
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    let error =
        Shader::compile("a.glsl", &with_body(&format!("#define M0 o++;\n{doubling}"), "M40")).unwrap_err();
    assert_eq!(error.code(), "BUDGET", "{error}");
}

#[test]
fn a_worker_that_is_named_must_exist() {
    let error =
        Loader::new().worker("no-such-program").compile("a.glsl", &with_body("", "o++;")).unwrap_err();
    assert!(error.to_string().contains("cannot use `no-such-program` as a worker"), "{error}");
}
