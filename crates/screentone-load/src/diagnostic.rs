//! Errors and warnings at places in a source.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use screentone_ir as ir;

/// Whether a diagnostic refuses its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The source is refused.
    Error,
    /// The source is accepted, but may not do what was meant.
    Warning,
}

/// An error or a warning at a place in a source. It displays as `file:line:column: message`.
#[derive(Clone)]
pub struct Diagnostic {
    file: String,
    source: Arc<str>,
    inner: ir::Diagnostic,
    is_about_unbound_sampler: bool,
    unset_uniform: Option<String>,
    pixel: Option<(u32, u32)>,
}

/// Words that belong under a place in a diagnostic's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    bytes: Range<usize>,
    text: &'a str,
}

impl Label<'_> {
    /// The place, in bytes of [`Diagnostic::source`].
    pub fn byte_range(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The words.
    pub fn text(&self) -> &str {
        self.text
    }
}

impl Diagnostic {
    /// For Screentone's own crates. It is no part of the public interface.
    #[doc(hidden)]
    pub fn new(file: &str, source: &Arc<str>, inner: ir::Diagnostic) -> Self {
        Self {
            file: file.to_owned(),
            source: source.clone(),
            inner,
            is_about_unbound_sampler: false,
            unset_uniform: None,
            pixel: None,
        }
    }

    pub(crate) fn about_unbound_sampler(self) -> Self {
        Self { is_about_unbound_sampler: true, ..self }
    }

    #[cfg(feature = "glsl")]
    pub(crate) fn about_unset_uniform(self, name: &str) -> Self {
        Self { unset_uniform: Some(name.to_owned()), ..self }
    }

    /// An error of a Sound pass, as the warning that it is to someone who wants only the picture.
    #[cfg(feature = "glsl")]
    pub(crate) fn in_sound_pass(&self) -> Self {
        let mut warning = self.clone();
        warning.inner.severity = ir::Severity::Warning;
        warning.inner.message.insert_str(0, "the Sound pass cannot be played: ");
        warning
    }

    pub(crate) fn at_pixel(self, pixel: (u32, u32)) -> Self {
        Self { pixel: Some(pixel), ..self }
    }

    /// If it is about what a pixel did, the column of that, and its row from the top.
    pub fn pixel(&self) -> Option<(u32, u32)> {
        self.pixel
    }

    /// If it only warns that nothing sets a uniform, the name of that. It no longer holds once you set that.
    pub fn unset_uniform(&self) -> Option<&str> {
        self.unset_uniform.as_deref()
    }

    /// Whether it only warns that a sampler has no texture yet. An editor that binds textures itself can leave it out.
    pub fn is_about_unbound_sampler(&self) -> bool {
        self.is_about_unbound_sampler
    }

    /// The name of the file that it is in.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The text of that file.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether it refuses the source.
    pub fn severity(&self) -> Severity {
        match self.inner.severity {
            ir::Severity::Error => Severity::Error,
            ir::Severity::Warning => Severity::Warning,
        }
    }

    /// `SYNTAX`, `TYPE`, `RANGE`, `BUDGET` or `INPUT`.
    pub fn code(&self) -> &'static str {
        self.inner.code.as_str()
    }

    /// One line that says what is wrong.
    pub fn message(&self) -> &str {
        &self.inner.message
    }

    /// Explanations and fixes.
    pub fn hints(&self) -> &[String] {
        &self.inner.hints
    }

    /// The place, in UTF-16 code units of the source as given, which is what web editors count.
    pub fn utf16_range(&self) -> Range<usize> {
        self.inner.span.start as usize..self.inner.span.end as usize
    }

    /// The place, in bytes, widened to whole characters.
    pub fn byte_range(&self) -> Range<usize> {
        self.inner.span.bytes(&self.source)
    }

    /// The line that it starts on, from 1. A line ends at LF, CRLF or CR.
    pub fn line(&self) -> usize {
        let before = self.text_before();
        1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
    }

    /// The character of that line that it starts at, from 1.
    pub fn column(&self) -> usize {
        1 + self.text_before().chars().rev().take_while(|character| !matches!(character, '\n' | '\r')).count()
    }

    /// Words for its own place and for others that explain it.
    pub fn labels(&self) -> impl Iterator<Item = Label<'_>> {
        self.inner
            .labels
            .iter()
            .map(|label| Label { bytes: label.span.bytes(&self.source), text: &label.text })
    }

    fn text_before(&self) -> &str {
        self.source[..self.byte_range().start].trim_start_matches('\u{feff}')
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line(), self.column(), self.message())
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} {self} {:?}", self.severity(), self.code(), self.hints())
    }
}
