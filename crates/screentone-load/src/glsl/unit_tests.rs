//! The functions named `test_…`: finding them, and giving a source an entry that calls them.
//!
//! Only the compiler knows which functions the preprocessor leaves, so a source is first compiled with an entry that
//! calls none. Its text is read only to tell where a function is, and why one cannot be called.

use std::collections::HashSet;

use screentone_glsl::lexer::{Kind, Piece, pieces};
use screentone_glsl::{self as compiler, Place};
use screentone_ir::{Code, Control, Type};

use super::source::{HOST_TEXT, is_host_text};
use super::{PassSource, Unit, locate};
use crate::{Diagnostic, Error, Files, Options, Origin, Pass, Project};

/// The control that says which test runs. The pixel's red is 1 if that passes.
pub const SELECTOR: &str = "screentoneTest";
const PREFIX: &str = "test_";
/// What the author's own `main` is renamed to.
const PICTURE: &str = "screentone_picture";
/// The compiler declares `st_assert` only for a `mainImage` that it calls. Here one that does not hold fails the test.
const ASSERT: &str = "void st_assert(bool holds) { if (!holds) screentone_holds = false; }
void st_assert(bool holds, int screentone_which) { st_assert(holds); }
";

/// Loads a project whose last pass runs one of these tests in place of its own entry.
pub(super) fn load(
    described: &[PassSource],
    tests: &[String],
    files: &mut dyn Files,
    options: &Options,
) -> Result<Project, Error> {
    let mut load_with = |prelude: &str| {
        let mut passes = described.to_vec();
        add_entry(passes.last_mut().expect("a project has a pass"), tests, prelude);
        super::load(passes, files, options)
    };
    let is_assert = |error: &Diagnostic| error.source().get(error.byte_range()) == Some("st_assert");
    match load_with("") {
        Err(error) if error.diagnostics().iter().any(is_assert) => load_with(ASSERT),
        loaded => loaded,
    }
}

fn add_entry(pass: &mut PassSource, tests: &[String], prelude: &str) {
    pass.add_control(Control::plain(SELECTOR, "int", Type::I32, 1));
    pass.size = Pass::FULL_SIZE;
    pass.before.insert_str(0, &format!("#define main {PICTURE}\nbool screentone_holds = true;\n{prelude}"));
    pass.after += "#undef main\nvoid main() {\nbool screentone_passed = false;\n";
    for (index, name) in tests.iter().enumerate() {
        pass.after += &format!("if ({SELECTOR} == {index}) screentone_passed = {name}();\n");
    }
    pass.after += "gl_FragColor = vec4(screentone_passed && screentone_holds);\n}\n";
}

/// The unit of the pass that was given that entry. Only a plain GLSL file has one.
fn tested_unit(project: &Project) -> Option<&Unit> {
    let Origin::Glsl(units) = &project.origin else { return None };
    let has_entry = project.controls.iter().any(|control| control.name == SELECTOR);
    units.last().filter(|_| has_entry).map(|unit| &**unit)
}

/// Whether the source had no entry before it was given ours.
pub fn is_library(project: &Project) -> bool {
    let is_entry = |name: &String| name == PICTURE || name == "mainImage";
    tested_unit(project).is_some_and(|unit| !unit.anatomy.functions.iter().any(is_entry))
}

/// The names of the functions that may be tests, in order. One that plainly takes arguments is a helper.
pub fn candidates(project: &Project) -> Vec<String> {
    let Some(unit) = tested_unit(project) else { return Vec::new() };
    let heads = heads(unit);
    let names_with = |has_parameters: bool| -> HashSet<&str> {
        heads.iter().filter(|head| head.has_parameters == has_parameters).map(|head| head.name.text).collect()
    };
    let mut passed_over = &names_with(true) - &names_with(false);
    let named = unit.anatomy.functions.iter().filter(|name| name.starts_with(PREFIX));
    // A prototype repeats a name.
    named.filter(|name| passed_over.insert(name)).cloned().collect()
}

/// For each test that the project's entry calls, the error at its definition that is due if it returns false.
pub fn failures(project: &Project, names: &[String]) -> Vec<Diagnostic> {
    let unit = tested_unit(project).expect("the project was loaded for its tests");
    let heads = heads(unit);
    let failure = |name: &String| {
        let mut definitions =
            heads.iter().filter(|head| head.name.text == name && head.is_plain_definition());
        // The text may have several under `#if`, or none if a macro made it. The program says which was compiled.
        let place = match first_statement(project, unit, name) {
            Some(statement) => {
                let is_before =
                    |head: &&Head| head.file == statement.file && Some(head.line) <= statement.line();
                definitions.rfind(is_before).map_or(statement.clone(), Head::place)
            }
            None => definitions.next().map_or(Place::START, Head::place),
        };
        locate(
            compiler::Diagnostic::error(Code::Input, place, format!("`{name}` returned false")),
            &unit.files,
        )
    };
    names.iter().map(failure).collect()
}

fn first_statement<'u>(project: &Project, unit: &'u Unit, name: &str) -> Option<&'u Place> {
    let Origin::Glsl(units) = &project.origin else { return None };
    let program = &project.pipeline.passes().nth(units.len() - 1)?.program;
    let function =
        program.functions.iter().find(|function| function.name == name && function.parameters == 0)?;
    let location = function.body.located().find_map(|(_, location)| location)?;
    unit.places.get(location.0 as usize)
}

/// What a candidate is, if no entry that calls it can be compiled.
pub enum Rejected {
    /// It is a test that fails for that reason. The diagnostic gives its place.
    Test(Diagnostic),
    /// It returns no `bool`, and this is the warning that says so.
    Lookalike(Diagnostic),
    /// It has no body here, as in a header.
    Prototype,
}

/// Tells why a candidate of this project was refused with `error`.
pub fn explain(project: &Project, name: &str, error: &Error) -> Rejected {
    let unit = tested_unit(project).expect("the project was loaded for its tests");
    let heads: Vec<Head> = heads(unit).into_iter().filter(|head| head.name.text == name).collect();
    let definition = heads.iter().find(|head| head.is_plain_definition());
    if definition.is_none() && !heads.is_empty() {
        return Rejected::Prototype;
    }
    let is_miscalled = error.diagnostics().iter().any(|found| found.file() == HOST_TEXT);
    let place = definition.map_or(Place::START, Head::place);
    let message = format!("`{name}` is not run, since a test takes nothing and returns a `bool`");
    let warning = locate(compiler::Diagnostic::warning(Code::Type, place, message), &unit.files);
    if is_miscalled && definition.is_none_or(|head| head.result != "bool") {
        Rejected::Lookalike(warning)
    } else {
        Rejected::Test(warning)
    }
}

/// The start of a function whose name has the prefix, as the text has it before the preprocessor.
struct Head<'t> {
    file: usize,
    line: usize,
    result: &'t str,
    name: Piece<'t>,
    has_parameters: bool,
    /// Whether a block follows its empty list of parameters.
    has_body: bool,
}

impl Head<'_> {
    fn is_plain_definition(&self) -> bool {
        !self.has_parameters && self.has_body
    }

    fn place(&self) -> Place {
        Place::bytes(self.file, self.name.bytes())
    }
}

fn heads(unit: &Unit) -> Vec<Head<'_>> {
    let mut heads = Vec::new();
    for (file, source) in unit.files.iter().enumerate().filter(|(_, source)| !is_host_text(source)) {
        let numbered = pieces(&source.text).scan(1, |next_line, piece| {
            let line = *next_line;
            *next_line += piece.line_ends();
            Some((line, piece))
        });
        let code: Vec<(usize, Piece)> = numbered.filter(|(_, piece)| piece.is_code()).collect();
        let text = |at: usize| code.get(at).map_or("", |(_, piece)| piece.text);
        for (at, &[(_, result), (line, name), (_, open)]) in code.array_windows().enumerate() {
            // In GLSL two names stand side by side only in a declaration.
            let is_type = result.kind == Kind::Word && !matches!(result.text, "return" | "else" | "define");
            if is_type && name.text.starts_with(PREFIX) && open.text == "(" {
                let close = if text(at + 3) == "void" { at + 4 } else { at + 3 };
                let has_parameters = text(close) != ")";
                let has_body = text(close + 1) == "{";
                heads.push(Head { file, line, result: result.text, name, has_parameters, has_body });
            }
        }
    }
    heads
}
