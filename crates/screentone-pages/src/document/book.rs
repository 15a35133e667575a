//! Implements mdBook's preprocessor protocol, which gives `[context, book]` as JSON and takes the book back.

use std::path::{Path, PathBuf};

use screentone::{Error, ErrorKind};
use serde_json::Value;

use super::scope::{Scope, real_folder};
use super::{Assembled, Document, IdScope, Piece, Report, assemble, markdown, plain_lines, prose, scripts};

/// Replaces the shader blocks of every chapter with figures. Returns `None` if it has put an error in `report`.
pub fn book(request: &str, report: &mut Report) -> Option<String> {
    let refuse = |_| {
        Error::new(
            ErrorKind::Input,
            "this reads a book from mdBook; name it in `book.toml`, under `[preprocessor.screentone]`",
        )
    };
    let (context, mut book): (Value, Value) = report.record(serde_json::from_str(request).map_err(refuse))?;
    let root = Path::new(context["root"].as_str().unwrap_or_default());
    let folder = root.join(context["config"]["book"]["src"].as_str().unwrap_or("src"));
    let wider =
        context["config"]["preprocessor"]["screentone"]["root"].as_str().map(|wider| root.join(wider));
    let mut published = vec![root.to_owned()];
    published.extend(wider);
    // The chapters may be kept outside the folder of `book.toml`.
    if folder.is_dir() {
        published.push(folder.clone());
    }
    let published: Result<_, _> = published.iter().map(|folder| real_folder(folder)).collect();
    let published = report.record(published)?;
    let scope = Scope::new(published, "`root` under `[preprocessor.screentone]`");
    // The folder is made relative, so that errors name files as the writer would.
    let folder = std::env::current_dir()
        .ok()
        .and_then(|here| Some(folder.strip_prefix(here).ok()?.to_owned()))
        .unwrap_or(folder);

    let mut documents = Vec::new();
    each_chapter(&mut book, &mut |chapter| documents.push(document(&folder, chapter)));
    let Assembled { mut texts, takes_media, .. } = assemble(&documents, &scope, IdScope::PerBook, report)?;
    for ((text, document), takes_media) in texts.iter_mut().zip(&documents).zip(takes_media) {
        *text += &report.record(scripts(document, takes_media))?;
    }
    let mut texts = texts.into_iter();
    each_chapter(&mut book, &mut |chapter| chapter["content"] = texts.next().into());
    Some(book.to_string())
}

/// mdBook 0.5 calls a book's chapters `items`, and 0.4 `sections`.
fn each_chapter(parent: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    for key in ["items", "sections", "sub_items"] {
        let items = parent.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten();
        for chapter in items.filter_map(|item| item.get_mut("Chapter")).filter(|chapter| chapter.is_object())
        {
            visit(chapter);
            each_chapter(chapter, visit);
        }
    }
}

fn document(folder: &Path, chapter: &Value) -> Document {
    let field = |name: &str| chapter[name].as_str().unwrap_or_default();
    let page = PathBuf::from(field("path")).with_extension("html");
    let path = folder.join(chapter["source_path"].as_str().unwrap_or(field("path")));
    let mut pieces = markdown::split(&plain_lines(field("content")));

    // An `{{#include}}` has been expanded by now, and has moved the lines after it.
    let as_written = prose::read(&path).map(|text| markdown::split(&text)).unwrap_or_default();
    if as_written.len() == pieces.len() {
        for pair in pieces.iter_mut().zip(as_written) {
            match pair {
                (Piece::Block(block), Piece::Block(written)) => {
                    block.line = written.line;
                    block.is_expanded = block.text != written.text;
                }
                (Piece::Error(line, _), Piece::Error(written, _)) => *line = written,
                _ => {}
            }
        }
    }
    Document { path, page, pieces }
}
