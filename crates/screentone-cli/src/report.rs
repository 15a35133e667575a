//! Telling the user what went wrong, on standard error.

use std::io::{self, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use screentone::{Diagnostic, Error, Severity};
use screentone_pages::Report;

/// Why a command ends early.
pub enum Failure {
    Refused(Error),
    Message(String),
    /// What was wrong has been shown already.
    Reported,
    /// Whatever was reading standard output has all that it wants.
    PipeClosed,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Failure {
    /// Gives `status`, unless nothing is wrong.
    pub fn report(self, status: u8) -> ExitCode {
        match self {
            Self::Refused(refusal) => error(&refusal),
            Self::Message(message) => draw(&[Group::with_title(Level::ERROR.primary_title(message))]),
            Self::Reported => {}
            Self::PipeClosed => return ExitCode::SUCCESS,
        }
        status.into()
    }
}

pub fn error(error: &Error) {
    if error.diagnostics().is_empty() {
        draw(&[Group::with_title(Level::ERROR.primary_title(error.to_string()).id(error.code()))]);
    }
    diagnostics(error.diagnostics());
}

pub fn warning(message: &str) {
    draw(&[Group::with_title(Level::WARNING.primary_title(message))]);
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        // The drawing knows neither a byte-order mark nor a lone CR as a line's end.
        let text = diagnostic.source().trim_start_matches('\u{feff}');
        let skipped = diagnostic.source().len() - text.len();
        let ends_line = |(at, character)| {
            if character == '\r' && !text[at..].starts_with("\r\n") { '\n' } else { character }
        };
        let text: String = text.char_indices().map(ends_line).collect();
        let shift = |bytes: std::ops::Range<usize>| {
            bytes.start.saturating_sub(skipped)..bytes.end.saturating_sub(skipped)
        };

        let (own, others): (Vec<_>, Vec<_>) =
            diagnostic.labels().partition(|label| label.byte_range() == diagnostic.byte_range());
        let primary = AnnotationKind::Primary
            .span(shift(diagnostic.byte_range()))
            .label(own.first().map(|label| label.text()));
        let context = others
            .iter()
            .map(|label| AnnotationKind::Context.span(shift(label.byte_range())).label(label.text()));
        let snippet = Snippet::source(&text).path(diagnostic.file()).annotation(primary).annotations(context);
        let level = if diagnostic.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(diagnostic.message()).id(diagnostic.code());
        let hints = diagnostic.hints().iter().map(|hint| Level::HELP.message(printable(hint)));
        draw(&[title.element(snippet).elements(hints)]);
    }
}

/// A hint may quote the source, and is drawn as it is, so it must not carry terminal commands.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}

fn draw(report: &[Group]) {
    // There is nowhere left to say that standard error failed.
    let _: io::Result<()> = writeln!(anstream::stderr(), "{}", Renderer::styled().render(report));
}

/// Builds pages, and shows what the build had to say.
pub fn of_pages<T>(build: impl FnOnce(&mut Report) -> Option<T>) -> Result<T, Failure> {
    let mut report = Report::default();
    let built = build(&mut report);
    diagnostics(&report.warnings);
    report.notices.iter().for_each(|notice| warning(notice));
    report.errors.iter().for_each(error);
    built.ok_or(Failure::Reported)
}
