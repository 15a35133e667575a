//! From a name and some bytes to a shader.

use std::io;

use screentone::{Language, Loader, Shader, Target};
use serde_json::{Value, json};

use crate::support::{draw, extended_presets, material_presets, sized};

const RED: &str = "@shader #red { @fragment { color: #f00; } }";

#[test]
fn the_ending_or_else_the_first_token_gives_the_language() {
    let ir = Shader::compile("red.tone", RED).unwrap().export(Target::Ir).unwrap();
    let commented = format!("\u{feff} // {{\r\n/* [ */ {RED}");
    for (name, source) in [("A.TONE", RED), ("a.txt", RED), ("-", &commented), ("a.Json", &ir), ("a", &ir)] {
        assert_eq!(Shader::compile(name, source).unwrap().language(), Language::Material, "{name}");
    }
    for (name, source, language) in [
        ("a.tone", &*ir, Some(Language::Material)),
        ("a.FRAG", RED, Some(Language::Glsl)),
        ("a", "shader #red {", Some(Language::Glsl)),
        ("a.json", RED, None),
        ("a.json", "{}", None),
    ] {
        assert_eq!(Shader::compile(name, source).unwrap_err().language(), language, "{name}");
    }
}

#[test]
fn an_ir_draws_what_its_source_draws() {
    for shader in material_presets().into_iter().chain(extended_presets()) {
        let again = Shader::compile("a.json", &shader.export(Target::Ir).unwrap()).unwrap();
        assert_eq!(again.controls(), shader.controls());
        assert_eq!(draw(&again, &sized(&again, 19, 11)), draw(&shader, &sized(&shader, 19, 11)));
    }
}

#[test]
fn a_refused_ir_is_named_and_an_edit_is_told_from_another_profile() {
    let ir = Shader::compile("red.tone", RED).unwrap().export(Target::Ir).unwrap();
    for (key, value, code, cause) in [
        ("shaderId", json!("blue"), "IR", None),
        ("source", json!("@shader"), "IR", Some("SYNTAX")),
        ("version", json!(1), "PROFILE", None),
        ("profile", json!("another"), "PROFILE", None),
        ("source", json!(" ".repeat(70_000)), "BUDGET", Some("BUDGET")),
        ("uniforms", json!(vec![0; 300]), "MATERIAL", Some("INPUT")),
    ] {
        let mut edited: Value = serde_json::from_str(&ir).unwrap();
        edited[key] = value;
        let error = Shader::compile("red.json", &edited.to_string()).unwrap_err();
        assert_eq!((error.code(), error.cause_code()), (code, cause), "{error}");
        assert!(error.to_string().starts_with("in `red.json`, "), "{error}");
    }
}

#[test]
fn reading_stops_at_the_limit() {
    let padded = |bytes: usize| RED.to_owned() + &" ".repeat(bytes - RED.len());
    assert!(Loader::new().read("a.tone", padded(65_536).as_bytes()).is_ok());
    for name in ["a.tone", "-"] {
        assert_eq!(Loader::new().read(name, padded(65_537).as_bytes()).unwrap_err().code(), "BUDGET");
    }
    for (name, limit) in [("a.tone", "65536 bytes"), ("a.json", "64 MiB")] {
        let error = Loader::new().read(name, io::repeat(b' ')).unwrap_err();
        assert_eq!(error.to_string(), format!("`{name}` is larger than the limit of {limit}"));
    }
}

#[test]
fn a_missing_name_gets_advice() {
    for (name, message) in [
        ("wovn", "there is no file `wovn`, and there is no preset `wovn`; did you mean `woven`?"),
        ("woven.tone", "there is no file `woven.tone`; did you mean the preset `woven`?"),
    ] {
        assert_eq!(Loader::new().file_or_preset(name).unwrap_err().to_string(), message);
    }
    let error = Loader::new().file_or_preset("no/such.tone").unwrap_err();
    assert_eq!((error.code(), error.io_kind()), ("INPUT", Some(io::ErrorKind::NotFound)));
}

#[test]
fn the_systems_error_is_the_source_of_ours() {
    let error = screentone::Shader::open("no such file.tone").unwrap_err();
    let source = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!((error.kind(), source.kind()), (screentone::ErrorKind::Input, std::io::ErrorKind::NotFound));
}
