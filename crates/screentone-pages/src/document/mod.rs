//! Markdown and Org with shader blocks, as one page or as a book.
//!
//! Each reader splits its text into [`Piece`]s. [`assemble`] then replaces every block with a figure.

mod article;
mod block;
mod book;
mod changeset;
mod figure;
mod highlight;
mod markdown;
mod org;
mod slug;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;

use screentone::{Diagnostic, Error};

pub use article::{Article, article};
use block::Block;
pub use book::book;
use figure::{Base, Figure};

/// The most bytes in a document or a chapter.
const MAX_BYTES: usize = 4 << 20;

/// What a build has to say. It has failed if there is any error.
#[derive(Debug, Default)]
pub struct Report {
    /// Each names a line of a document.
    pub errors: Vec<Error>,
    /// Those of shaders that compiled.
    pub warnings: Vec<Diagnostic>,
    /// Other things that may be wrong.
    pub notices: Vec<String>,
}

enum Piece {
    /// Markdown or HTML.
    Text(String),
    Block(Box<Block>),
    /// Why something at this line cannot be read.
    Fault(usize, String),
}

impl Piece {
    fn of_block(line: usize, block: Result<Block, String>) -> Self {
        block.map_or_else(|reason| Self::Fault(line, reason), |block| Self::Block(Box::new(block)))
    }
}

struct Document {
    /// Where it is. Files that it names are found beside it.
    path: PathBuf,
    /// Its page's URL, from the top of the book.
    url: String,
    pieces: Vec<Piece>,
}

impl Document {
    fn refuse(&self, line: usize, code: &'static str, reason: impl Display) -> Error {
        Error::of_publishing(code, format!("{}:{line}: {reason}", self.path.display()))
    }

    fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Block(block) = piece { Some(&**block) } else { None })
    }

    fn url_from(&self, other: &Self) -> String {
        if self.url == other.url {
            String::new()
        } else {
            "../".repeat(other.url.matches('/').count()) + &self.url
        }
    }
}

/// With no byte-order mark, and LF alone between lines.
fn plain_lines(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Finds the line, from 1, of each of a text's offsets.
fn line_finder(text: &str) -> impl Fn(usize) -> usize + use<> {
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    move |offset| 1 + ends.partition_point(|&end| end < offset)
}

/// The text of each document, with figures for its blocks. `None` once `report` has an error.
fn assemble(documents: &[Document], report: &mut Report) -> Option<Vec<String>> {
    let mut named: HashMap<&str, (&Document, &Block)> = HashMap::new();
    for document in documents {
        for piece in &document.pieces {
            let (line, reason) = match piece {
                Piece::Fault(line, reason) => (*line, reason.clone()),
                Piece::Block(block) if let Some(id) = &block.id => {
                    let &mut (home, first) = named.entry(id).or_insert((document, block));
                    if std::ptr::eq(first, &**block) {
                        continue;
                    }
                    (
                        block.line,
                        format!(
                            "the id `{id}` is repeated; it is first at {}:{}",
                            home.path.display(),
                            first.line
                        ),
                    )
                }
                _ => continue,
            };
            report.errors.push(document.refuse(line, "INPUT", reason));
        }
    }

    let mut figures = Vec::new();
    for (document, block) in
        documents.iter().flat_map(|document| document.blocks().map(move |block| (document, block)))
    {
        match block.from.as_deref() {
            Some(from) if Some(from) == block.id.as_deref() => {
                report.errors.push(document.refuse(
                    block.line,
                    "INPUT",
                    format!("`{from}` cannot be a changeset from itself"),
                ));
            }
            Some(from) if !named.contains_key(from) => {
                let nearest = named
                    .keys()
                    .map(|id| (strsim::osa_distance(id, from), id))
                    .min()
                    .filter(|&(edits, _)| edits <= 2);
                let advice = nearest.map(|(_, id)| format!("; did you mean `{id}`?")).unwrap_or_default();
                report.errors.push(document.refuse(
                    block.line,
                    "INPUT",
                    format!("no shader has the id `{from}`{advice}"),
                ));
            }
            _ => {}
        }
        figures.extend(Figure::new(document, block, report));
    }
    if !report.errors.is_empty() {
        return None;
    }

    let by_id: HashMap<&str, &Figure> =
        figures.iter().filter_map(|figure| Some((figure.block.id.as_deref()?, figure))).collect();
    let mut figures = figures.iter();
    let fill = |document: &Document| {
        let mut preamble = Some(figure::preamble());
        let text = document.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            _ => {
                let figure = figures.next().expect("with no errors, each block has a figure");
                let base = figure.block.from.as_deref().map(|id| Base {
                    id,
                    figure: by_id[id],
                    url: named[id].0.url_from(document),
                });
                figure.html(base.as_ref(), &preamble.take().unwrap_or_default())
            }
        });
        text.collect()
    };
    Some(documents.iter().map(fill).collect())
}

/// What makes a document's figures play, or nothing if it has none. Each script starts a line, and so is one
/// block of HTML to Markdown.
fn scripts(document: &Document) -> Result<String, Error> {
    if document.blocks().next().is_none() {
        return Ok(String::new());
    }
    Ok(format!("\n\n<script>{}</script>\n\n<script>{}</script>\n", screentone_web::READER, crate::script()?))
}
