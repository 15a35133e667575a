//! What the hosts read before anything is compiled: the survey, headers, comments, and Shadertoy's exports.
//!
//! What follows a form feed is the vertex shader beside the source.

#![no_main]

use std::collections::HashSet;
use std::sync::Arc;

use screentone_fuzz::{check_control, check_message, check_places};
use screentone_glsl::{File, lexer};
use screentone_ir::Texture;
use screentone_load::glsl::{self, PassSource};
use screentone_load::hosts::{self, shadertoy};
use screentone_load::{Error, ErrorKind, Files, Purpose, text};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    if input.starts_with(['{', '[']) {
        match text::parse_json("fuzz.json", &input) {
            Ok(json) => check_exports(&json),
            Err(error) => check_message(&error.to_string()),
        }
        return;
    }
    let (source, vertex) = input.split_once('\x0c').unwrap_or((&input, ""));
    let code = File { name: "fuzz.fs".into(), text: source.into() };
    // `--host` can hand any source to any host. The length chooses one, since trying them all is several times slower.
    let forced = hosts::RECOGNISED[source.len() % hosts::RECOGNISED.len()];
    for host in [None, Some(forced)] {
        match glsl::describe(code.clone(), host, &mut Beside(vertex)) {
            Ok(passes) => check_passes(&passes, source),
            Err(error) => {
                assert!(!error.diagnostics().is_empty(), "an error has no place: {error}");
                check_message(&error.to_string());
            }
        }
    }
});

fn check_passes(passes: &[PassSource], source: &str) {
    let names: HashSet<&str> = passes.iter().map(|pass| pass.name.as_str()).collect();
    assert!(!passes.is_empty() && names.len() == passes.len(), "passes share a name: {names:?}");
    for pass in passes {
        pass.controls.iter().for_each(check_control);
        // These are written into GLSL, so each must be no more than a name.
        let declared = pass.declared.iter().map(|declared| &declared.name);
        for name in declared.chain(pass.defines.iter().map(|(name, _)| name)) {
            assert!(lexer::is_word(name), "a host declares {name:?}");
        }
        for wire in &pass.wires {
            check_places(&json!(wire.place), source);
        }
        for side in pass.size.iter().filter_map(|side| side.number()) {
            assert!(side <= f64::from(Texture::MAX_SIDE), "a buffer has a side of {side}");
        }
    }
}

/// An export is a stranger's, so nothing in it may lead out of its folder, or out of the comment that credits it.
fn check_exports(json: &Value) {
    let exports = match shadertoy::read_exports("fuzz.json", json, None) {
        Ok(exports) => exports,
        Err(error) => return check_message(&error.to_string()),
    };
    for export in exports {
        for path in export.media_files() {
            let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains([':', '\\', '"']);
            assert!(path.split('/').all(is_plain), "an export reads {path:?}");
        }
        for fact in [&export.id, &export.title, &export.author] {
            let comment = format!("// {fact}\n");
            assert_eq!(lexer::pieces(&comment).count(), 2, "a credit is more than a comment: {fact:?}");
        }
        let names: Vec<&str> = export.files().map(|(name, _)| name).collect();
        assert_eq!(names.last(), Some(&"image.glsl"));
        assert_eq!(HashSet::<&&str>::from_iter(&names).len(), names.len(), "tabs share a name: {names:?}");
        export.outside_path();
    }
}

/// A folder whose only other file is a vertex shader, unless that is empty.
struct Beside<'a>(&'a str);

fn missing<T>(name: &str) -> Result<T, Error> {
    Err(Error::new(ErrorKind::Input, format!("there is no file {name:?}")))
}

impl Files for Beside<'_> {
    fn find(&mut self, path: &str, _: &str, _: Purpose) -> Result<String, Error> {
        if path == "fuzz.vs" && !self.0.is_empty() { Ok(path.to_owned()) } else { missing(path) }
    }

    fn text(&mut self, _: &str) -> Result<Arc<str>, Error> {
        Ok(self.0.into())
    }

    fn bytes(&mut self, name: &str, _: usize) -> Result<Vec<u8>, Error> {
        missing(name)
    }

    fn image(&mut self, name: &str) -> Result<Texture, Error> {
        missing(name)
    }

    fn distrust(&mut self) {}
}
