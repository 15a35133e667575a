//! Telling the user what went wrong, on standard error, and counting the warnings for `--deny-warnings`.

pub mod json;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use screentone::{Diagnostic, Severity};
use screentone_pages::Report;

static DENIES_WARNINGS: AtomicBool = AtomicBool::new(false);
static WARNINGS: AtomicUsize = AtomicUsize::new(0);

/// Why a command ends early.
pub enum Error {
    /// An error of the library, which has a code and may have diagnostics.
    Library(screentone::Error),
    /// An error of the command line's own.
    Message(String),
    /// What was wrong has been shown already.
    Reported,
    /// Whatever was reading standard output has all that it wants.
    PipeClosed,
}

impl From<screentone::Error> for Error {
    fn from(error: screentone::Error) -> Self {
        Self::Library(error)
    }
}

impl Error {
    /// Shows the error, and gives `status` to exit with.
    pub fn report(self, status: u8) -> ExitCode {
        self.show();
        status.into()
    }

    pub fn show(&self) {
        match self {
            Self::Library(cause) => error(cause),
            Self::Message(message) => draw(&[Group::with_title(Level::ERROR.primary_title(message))]),
            Self::Reported | Self::PipeClosed => {}
        }
    }

    /// The same error, with the place that it arose at before its message.
    pub fn at(self, place: &str) -> Self {
        match self {
            Self::Library(cause) => screentone::Error::new(cause.kind(), format!("{place}: {cause}")).into(),
            Self::Message(message) => Self::Message(format!("{place}: {message}")),
            other => other,
        }
    }
}

pub fn error(error: &screentone::Error) {
    if error.diagnostics().is_empty() {
        draw(&[Group::with_title(Level::ERROR.primary_title(error.to_string()).id(error.code()))]);
    }
    diagnostics(error.diagnostics());
}

pub fn warning(message: &str) {
    count_warning();
    draw(&[Group::with_title(Level::WARNING.primary_title(message))]);
}

/// Says how the work is going.
pub fn status(message: &str) {
    let _: io::Result<()> = writeln!(anstream::stderr(), "{}", printable(message));
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        if diagnostic.severity() != Severity::Error {
            count_warning();
        }
        // annotate-snippets would count a byte-order mark as a column, and does not take a lone CR as a line's end.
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

/// Makes any warning a reason to fail.
pub fn deny_warnings() {
    DENIES_WARNINGS.store(true, Ordering::Relaxed);
}

pub fn denies_warnings() -> bool {
    DENIES_WARNINGS.load(Ordering::Relaxed)
}

fn count_warning() {
    WARNINGS.fetch_add(1, Ordering::Relaxed);
}

/// How many warnings have been told, in any form.
pub fn warning_count() -> usize {
    WARNINGS.load(Ordering::Relaxed)
}

/// Starts the count again, for a command that does its work many times.
pub fn forget_warnings() {
    WARNINGS.store(0, Ordering::Relaxed);
}

/// Whether warnings are denied, and there has been one since their count was `earlier`.
pub fn has_denied_since(earlier: usize) -> bool {
    denies_warnings() && warning_count() > earlier
}

/// Fails if warnings are denied and there has been one. It is asked before a file is written, and when a command ends.
pub fn refuse_denied_warnings() -> Result<(), Error> {
    if !has_denied_since(0) {
        return Ok(());
    }
    let count = warning_count();
    let warnings = if count == 1 { "warning" } else { "warnings" };
    Err(Error::Message(format!("--deny-warnings refuses {count} {warnings}")))
}

/// Replaces control characters. A hint may quote the source and is drawn as it is, so it must not carry terminal
/// commands.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}

fn draw(report: &[Group]) {
    // There is nowhere left to say that standard error failed.
    let _: io::Result<()> = writeln!(anstream::stderr(), "{}", Renderer::styled().render(report));
}

/// Builds pages, and shows what the build had to say.
pub fn build_pages<T>(build: impl FnOnce(&mut Report) -> Option<T>) -> Result<T, Error> {
    let mut report = Report::default();
    let built = build(&mut report);
    diagnostics(&report.warnings);
    for notice in &report.notices {
        warning(notice);
    }
    for cause in &report.errors {
        error(cause);
    }
    built.ok_or(Error::Reported)
}
