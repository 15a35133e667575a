//! Checking a file that has no entry, and that no shader is known to include.

use std::ops::Range;

use gen_lsp_types::DiagnosticSeverity;
use screentone::Severity;
use screentone_glsl::File;
use screentone_glsl::lexer::{self, pieces};

use super::{Report, Reporter, load, plain};
use crate::cursor::{Context, Cursor};
use crate::outline::Kind;
use crate::position::{self, line_around};
use crate::unit::Unit;
use crate::vocabulary;
use crate::workspace::Document;

/// It is put after a file that no shader includes, so that the compiler has somewhere to start.
pub const STAND_IN_ENTRY: &str = "\n\nvoid mainImage(out vec4 screentone_out, in vec2 screentone_at) {}\n";
/// Each name on a line costs a pass over the text, so only this many are asked about.
const MAX_NAMES: usize = 64;

impl Reporter<'_> {
    /// Checks a file that has no entry and no includer, as far as it stands alone.
    pub(super) fn report_library(&self, document: &Document, unit: &Unit) -> Report {
        let file = &document.file;
        let text = format!("{}{STAND_IN_ENTRY}", file.text);
        let mut outcome = load(self.workspace, &File { name: file.name.clone(), text: text.into() });
        outcome.diagnostics.retain(|found| found.severity() == Severity::Error);
        let foreign = outcome.diagnostics.iter().enumerate().find_map(|(index, found)| {
            let start = Some(found.byte_range().start)
                .filter(|&start| found.file() == file.name && start < file.text.len())?;
            Some((index, foreign_name(unit, line_around(&file.text, start))?))
        });
        if let Some((index, _)) = foreign {
            outcome.diagnostics.truncate(index);
        }
        let mut report = Report { awaits_includer: true, ..self.place(document, &outcome) };
        if let Some((_, bytes)) = foreign {
            let message = format!(
                "`{}` is not declared here, and no shader nearby includes this file, so the rest is not checked",
                &file.text[bytes.clone()]
            );
            let note = plain(position::range(&file.text, bytes), DiagnosticSeverity::Information, message);
            report.findings.push((document.uri.clone(), note));
        }
        report
    }
}

/// The first name that nothing declares, on a line or in a macro that the line uses. An includer may well declare it.
fn foreign_name(unit: &Unit, line: Range<usize>) -> Option<Range<usize>> {
    let own = unit.own();
    let words = |bytes: Range<usize>| {
        let words = pieces(&own.file.text[bytes.clone()]).filter(|piece| piece.kind == lexer::Kind::Word);
        words.map(move |word| bytes.start + word.start).take(MAX_NAMES).collect::<Vec<_>>()
    };
    // An `#error` is there for the condition on the line above it.
    let is_raised = own.file.text[line.clone()].trim_start().starts_with("#error");
    let above = line_around(&own.file.text, own.file.text[..line.start].trim_end().len());
    let mut starts = words(if is_raised { above } else { line });
    for next in 0..MAX_NAMES {
        let cursor = Cursor::new(unit, *starts.get(next)?);
        let declarations = cursor.declarations();
        let is_built_in = cursor.name() == "defined"
            || cursor.word().is_some_and(|word| word.kind != vocabulary::Kind::Uniform);
        if cursor.context == Context::Code && declarations.is_empty() && !is_built_in {
            return Some(cursor.bytes);
        }
        let macros = declarations
            .iter()
            .filter(|(source, symbol)| symbol.kind == Kind::Macro && std::ptr::eq(*source, own));
        starts.extend(macros.flat_map(|(_, symbol)| words(symbol.place.end..symbol.extent.end)));
    }
    None
}
