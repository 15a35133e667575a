//! Publishes Markdown and Org documents with shader blocks, as a site or as a book.
//!
//! Each reader splits its text into [`Piece`]s. [`assemble`] then replaces every block with a figure.

mod block;
mod book;
mod changeset;
mod figure;
mod footnotes;
mod highlight;
mod markdown;
mod names;
mod org;
mod prose;
mod scope;
mod site;
mod slug;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;

use screentone::{Diagnostic, Error, ErrorKind};

use block::Block;
pub use book::book;
use figure::{Base, Figure};
use names::{IdScope, Names};
use scope::Scope;
pub use site::{Request, SiteFile, Website, website};

/// The errors and warnings of a build, which has failed if there is any error.
#[derive(Debug, Default)]
pub struct Report {
    /// The errors, which name the line of a document where there is one.
    pub errors: Vec<Error>,
    /// The warnings from shaders that compiled.
    pub warnings: Vec<Diagnostic>,
    /// Other things that may be wrong.
    pub notices: Vec<String>,
}

impl Report {
    /// Returns the value of a success, or else keeps the error and returns `None`.
    fn record<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(error) => {
                self.errors.push(error);
                None
            }
        }
    }
}

enum Piece {
    /// The text between blocks, which is Markdown or HTML.
    Text(String),
    Block(Box<Block>),
    /// The number of a line that cannot be read, and the reason.
    Error(usize, String),
}

impl Piece {
    fn from_block(line: usize, block: Result<Block, String>) -> Self {
        match block {
            Ok(block) => Self::Block(Box::new(block)),
            Err(reason) => Self::Error(line, reason),
        }
    }
}

struct Document {
    /// The path of its file. Files that it names are found beside it.
    path: PathBuf,
    /// The path of its page, from the top of the site or the book.
    page: PathBuf,
    pieces: Vec<Piece>,
}

impl Document {
    fn refuse(&self, line: usize, kind: ErrorKind, reason: impl Display) -> Error {
        Error::new(kind, format!("{}:{line}: {reason}", self.path.display()))
    }

    fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Block(block) = piece { Some(&**block) } else { None })
    }

    fn url_from(&self, other: &Self) -> String {
        if self.page == other.page {
            String::new()
        } else {
            crate::html::url_between(&other.page, &self.page)
        }
    }
}

/// Removes any byte-order mark, and makes every line end a single LF.
fn plain_lines(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Returns a function that finds the line, counting from 1, of any offset in the text.
fn line_finder(text: &str) -> impl Fn(usize) -> usize + use<> {
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    move |offset| 1 + ends.partition_point(|&end| end < offset)
}

struct Assembled {
    /// The text of each document, with figures in place of its blocks.
    texts: Vec<String>,
    /// For each document, whether a figure of it needs the element's second script.
    takes_media: Vec<bool>,
    /// The files that the shaders were made from.
    inputs: Vec<PathBuf>,
}

/// Replaces the blocks of every document with figures. Returns `None` if `report` has any error by then.
fn assemble(documents: &[Document], scope: &Scope, ids: IdScope, report: &mut Report) -> Option<Assembled> {
    let names = Names::new(documents, ids, report);
    // Each figure is kept with the index of its document and, if it is a changeset, that of its base's document.
    let mut figures = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        for piece in &document.pieces {
            match piece {
                Piece::Text(_) => {}
                Piece::Error(line, reason) => {
                    report.errors.push(document.refuse(*line, ErrorKind::Input, reason))
                }
                Piece::Block(block) => {
                    let mut home = None;
                    if let Some(from) = &block.from {
                        let found = names.home_of_base(index, block, from);
                        let refuse = |reason| document.refuse(block.line, ErrorKind::Input, reason);
                        home = report.record(found.map_err(refuse));
                    }
                    if let Some(figure) = Figure::new(document, block, scope, report) {
                        figures.push((index, figure, home));
                    }
                }
            }
        }
    }
    if !report.errors.is_empty() {
        return None;
    }

    let by_id: HashMap<(usize, &str), &Figure> = figures
        .iter()
        .filter_map(|(index, figure, _)| Some(((*index, figure.block.id.as_deref()?), figure)))
        .collect();
    let mut remaining = figures.iter();
    let mut texts = Vec::new();
    for document in documents {
        let mut preamble = figure::preamble();
        let mut text = String::new();
        for piece in &document.pieces {
            if let Piece::Text(part) = piece {
                text += part;
                continue;
            }
            let (_, figure, home) = remaining.next().expect("with no errors, each block has a figure");
            let base = figure.block.from.as_deref().zip(*home).map(|(id, home)| Base {
                id,
                figure: by_id[&(home, id)],
                url: documents[home].url_from(document),
            });
            text += &figure.html(base.as_ref(), &std::mem::take(&mut preamble));
        }
        texts.push(text);
    }
    let inputs = figures.iter().flat_map(|(_, figure, _)| &figure.inputs).cloned().collect();
    let mut takes_media = vec![false; documents.len()];
    for (index, figure, _) in &figures {
        takes_media[*index] |= figure.takes_media;
    }
    Some(Assembled { texts, takes_media, inputs })
}

/// Returns the scripts that make a document's figures play, or nothing if it has none. Each script starts a line, so
/// that Markdown takes it as one block of HTML.
fn scripts(document: &Document, takes_media: bool) -> Result<String, Error> {
    if document.blocks().next().is_none() {
        return Ok(String::new());
    }
    Ok(format!(
        "\n\n<script>{}</script>\n\n{}\n",
        screentone_web::READER,
        crate::inline_scripts(takes_media)?
    ))
}
