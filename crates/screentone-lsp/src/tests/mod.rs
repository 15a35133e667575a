//! Tests of what the server answers. The command's own tests hold it to the protocol, and to a real editor.

mod diagnostics;
mod names;
mod texts;

use std::fs;

use gen_lsp_types::{Message, Range, Uri};
use tempfile::TempDir;

use crate::completion::completion;
use crate::cursor::Cursor;
use crate::definition::definition;
use crate::diagnostics::Reporter;
use crate::hover::hover;
use crate::server::Abilities;
use crate::unit::Unit;
use crate::workspace::{Document, Workspace};
use crate::{position, uri};

/// It marks the cursor in a text.
const CARET: char = '‸';

/// An editor with one folder open.
struct Editor {
    folder: TempDir,
    workspace: Workspace,
}

impl Editor {
    /// `files` are on the disk, and not open.
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::with_prefix("a shader's ").unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let workspace = Workspace { folders: vec![folder.path().to_owned()], ..Workspace::default() };
        Self { folder, workspace }
    }

    fn open(&mut self, name: &str, text: &str) -> Document {
        let uri = if name.contains(':') {
            Uri(name.into())
        } else {
            uri::from_path(&self.folder.path().join(name))
        };
        self.workspace.set(uri, 1, text.into()).clone()
    }

    fn at<T: Default>(&mut self, name: &str, marked: &str, ask: impl FnOnce(&Self, &Cursor) -> T) -> T {
        let document = self.open(name, &marked.replace(CARET, ""));
        let found = Unit::at(&self.workspace, &document.file, marked.find(CARET).unwrap());
        found.map(|(unit, offset)| ask(self, &Cursor::new(&unit, offset))).unwrap_or_default()
    }

    fn hover(&mut self, name: &str, marked: &str) -> String {
        self.at(name, marked, |_, cursor| {
            hover(cursor).map(|(found, _)| found.markup(false).value).unwrap_or_default()
        })
    }

    fn completions(&mut self, name: &str, marked: &str) -> Vec<String> {
        let items =
            self.at(name, marked, |_, cursor| completion(cursor, Range::default(), Abilities::default()));
        items.into_iter().map(|item| item.label).collect()
    }

    fn definitions(&mut self, name: &str, marked: &str) -> Vec<String> {
        self.at(name, marked, |editor, cursor| {
            definition(&editor.workspace, cursor)
                .iter()
                .map(|found| editor.show(&found.uri, found.range))
                .collect()
        })
    }

    /// Each is its place, its severity and the first line of its message.
    fn diagnostics(&mut self, name: &str, text: &str) -> Vec<String> {
        let document = self.open(name, text);
        let findings = Reporter::new(&self.workspace).report(&document).findings;
        let show = |(uri, found): &(Uri, gen_lsp_types::Diagnostic)| {
            let Message::String(message) = &found.message else { unreachable!() };
            format!(
                "{} {:?}: {}",
                self.show(uri, found.range),
                found.severity.unwrap(),
                message.lines().next().unwrap()
            )
        };
        findings.iter().map(show).collect()
    }

    /// A place as its file, its line and column from 1, and the text that the editor would mark there.
    fn show(&self, uri: &Uri, range: Range) -> String {
        let path = uri::to_path(uri).unwrap_or_else(|| self.folder.path().join(&uri.0));
        let text = match self.workspace.documents.get(&uri.0) {
            Some(document) => document.file.text.to_string(),
            None => fs::read_to_string(&path).unwrap().replace('\u{feff}', ""),
        };
        let marked = &text[position::offset(&text, range.start)..position::offset(&text, range.end)];
        let name = path.file_name().unwrap().to_string_lossy();
        format!("{name}:{}:{} [{marked}]", range.start.line + 1, range.start.character + 1)
    }
}

#[track_caller]
fn assert_starts(found: &[String], starts: &[&str]) {
    let is_match =
        found.len() == starts.len() && found.iter().zip(starts).all(|(one, start)| one.starts_with(start));
    assert!(is_match, "found {found:#?}, and expected {starts:#?}");
}

/// A Shadertoy export with these tabs, on one line.
fn export(common: &str, image: &str) -> String {
    let tab = |kind, code| serde_json::json!({ "inputs": [], "outputs": [], "code": code, "name": kind, "type": kind });
    serde_json::json!({ "info": { "id": "a", "name": "a" }, "renderpass": [tab("image", image), tab("common", common)] })
        .to_string()
}
