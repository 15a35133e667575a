//! Markdown and Org with shader blocks, as a site or as a book.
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
use names::{IdsAre, Names};
use scope::Scope;
pub use site::{Request, SiteFile, Website, website};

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
    /// Its page, from the top of the site or the book.
    page: PathBuf,
    pieces: Vec<Piece>,
}

impl Document {
    fn refuse(&self, line: usize, kind: ErrorKind, reason: impl Display) -> Error {
        Error::of_publishing(kind, format!("{}:{line}: {reason}", self.path.display()))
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

/// With no byte-order mark, and LF alone between lines.
fn plain_lines(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Finds the line, from 1, of each of a text's offsets.
fn line_finder(text: &str) -> impl Fn(usize) -> usize + use<> {
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    move |offset| 1 + ends.partition_point(|&end| end < offset)
}

struct Assembled {
    /// That of each document, with figures for its blocks.
    texts: Vec<String>,
    /// The files that the shaders were made from.
    inputs: Vec<PathBuf>,
}

/// `None` once `report` has an error.
fn assemble(documents: &[Document], scope: &Scope, ids: IdsAre, report: &mut Report) -> Option<Assembled> {
    let names = Names::new(documents, ids, report);
    // Each figure has the index of its document, and that of its base's if it is a changeset.
    let mut figures = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        for piece in &document.pieces {
            match piece {
                Piece::Text(_) => {}
                Piece::Fault(line, reason) => {
                    report.errors.push(document.refuse(*line, ErrorKind::Input, reason))
                }
                Piece::Block(block) => {
                    let home = block.from.as_deref().and_then(|from| {
                        let home = names.home_of_base(index, block, from);
                        home.map_err(|reason| {
                            report.errors.push(document.refuse(block.line, ErrorKind::Input, reason))
                        })
                        .ok()
                    });
                    figures.extend(
                        Figure::new(document, block, scope, report).map(|figure| (index, figure, home)),
                    );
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
    Some(Assembled { texts, inputs })
}

/// What makes a document's figures play, or nothing if it has none. Each script starts a line, and so is one
/// block of HTML to Markdown.
fn scripts(document: &Document) -> Result<String, Error> {
    if document.blocks().next().is_none() {
        return Ok(String::new());
    }
    Ok(format!("\n\n<script>{}</script>\n\n<script>{}</script>\n", screentone_web::READER, crate::script()?))
}
