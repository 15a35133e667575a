//! Indexes the ids of shader blocks, and finds the block that a `from` option names.

use std::collections::HashMap;

use screentone::ErrorKind;

use super::block::Block;
use super::{Document, Report};

/// The scope within which each id must be unique.
#[derive(Clone, Copy, PartialEq)]
pub enum IdScope {
    /// The lessons of a site may each have their own `hello`.
    PerPage,
    /// A book has a page for printing, with every chapter on it.
    PerBook,
}

pub struct Names<'a> {
    documents: &'a [Document],
    /// For each id, the indices of the documents that have it, in order, each with its block.
    homes: HashMap<&'a str, Vec<(usize, &'a Block)>>,
}

impl<'a> Names<'a> {
    /// Indexes every block's id, and reports each id that is repeated.
    pub fn new(documents: &'a [Document], ids: IdScope, report: &mut Report) -> Self {
        let mut homes: HashMap<&str, Vec<(usize, &Block)>> = HashMap::new();
        for (index, document) in documents.iter().enumerate() {
            for block in document.blocks() {
                let Some(id) = &block.id else { continue };
                let known = homes.entry(id).or_default();
                match known.last() {
                    Some(&(home, first)) if home == index || ids == IdScope::PerBook => {
                        let place = format!("{}:{}", documents[home].path.display(), first.line);
                        let reason = format!("the id `{id}` is repeated; it is first at {place}");
                        report.errors.push(document.refuse(block.line, ErrorKind::Input, reason));
                    }
                    _ => known.push((index, block)),
                }
            }
        }
        Self { documents, homes }
    }

    /// Returns the index of the document that holds the block named `from`. A block in the same document is preferred.
    pub fn home_of_base(&self, document: usize, block: &Block, from: &str) -> Result<usize, String> {
        if block.id.as_deref() == Some(from) {
            return Err(format!("`{from}` cannot be a changeset from itself"));
        }
        match self.homes.get(from).map_or(&[][..], Vec::as_slice) {
            homes if homes.binary_search_by_key(&document, |&(home, _)| home).is_ok() => Ok(document),
            [(home, _)] => Ok(*home),
            [(first, _), (second, _), ..] => {
                let [first, second] = [first, second].map(|&home| self.documents[home].path.display());
                Err(format!("both {first} and {second} have the id `{from}`; rename one"))
            }
            [] => {
                let distances = self.homes.keys().map(|id| (strsim::osa_distance(id, from), id));
                let nearest = distances.min().filter(|&(edits, _)| edits <= 2);
                let advice = match nearest {
                    Some((_, id)) => format!("; did you mean `{id}`?"),
                    None => String::new(),
                };
                Err(format!("no shader has the id `{from}`{advice}"))
            }
        }
    }
}
