//! The words that may stand at a place. The editor narrows them by what has been typed.

use std::collections::HashSet;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, Documentation, InsertTextFormat, TextEdit,
};
use screentone_glsl::names::OURS;

use crate::cursor::{Context, Cursor, swizzle};
use crate::description::Description;
use crate::outline::{self, Symbol};
use crate::position::line_around;
use crate::server::Abilities;
use crate::unit::Origin;
use crate::vocabulary::{Kind, Word, fill};

const SWIZZLES: [&str; 13] = ["x", "y", "z", "w", "xy", "xz", "yx", "xyz", "r", "g", "b", "a", "rgb"];

/// Lists the words for a cursor, the nearest first. Each takes the place of `typed`.
pub fn completion(cursor: &Cursor, typed: gen_lsp_types::Range, abilities: Abilities) -> Vec<CompletionItem> {
    let unit = cursor.unit;
    // A template's quotes and line ends would break the JSON around a tab.
    let takes_snippets = abilities.snippets && matches!(unit.own().origin, Origin::File);
    let of_word = |word: &Word| word_item(word, Abilities { snippets: takes_snippets, ..abilities });
    let mut items: Vec<CompletionItem> = match &cursor.context {
        Context::Nothing | Context::Member(None) => Vec::new(),
        Context::Marked(kind) => unit.words().filter(|word| word.kind == *kind).map(of_word).collect(),
        Context::Member(Some(owner)) => {
            let members = unit.members(owner).into_iter().map(|(_, symbol)| symbol_item(symbol));
            members.chain(swizzle_items(owner, unit.is_material)).collect()
        }
        Context::Directed => {
            let is_uniform =
                |symbol: &&Symbol| symbol.signature.trim_start_matches('@').starts_with("uniform ");
            unit.own().outline.symbols.iter().filter(is_uniform).map(symbol_item).collect()
        }
        Context::Code => {
            let (written, of_host): (Vec<_>, Vec<_>) =
                unit.visible(cursor.bytes.start).into_iter().partition(|(source, _)| source.is_written());
            let of_host = of_host.into_iter().filter(|(_, symbol)| !symbol.name.starts_with(OURS));
            let written = written.into_iter().map(|(_, symbol)| symbol_item(symbol));
            written
                .chain(words_in_code(cursor).map(of_word))
                .chain(of_host.map(|(_, symbol)| symbol_item(symbol)))
                .collect()
        }
    };
    let mut labels = HashSet::new();
    items.retain(|item| labels.insert(item.label.clone()));
    for (rank, item) in items.iter_mut().enumerate() {
        let new_text = item.insert_text.take().unwrap_or_else(|| item.label.clone());
        item.text_edit = Some(CompletionItemTextEdit::TextEdit(TextEdit { range: typed, new_text }));
        item.sort_text = Some(format!("{rank:06}"));
    }
    items
}

fn words_in_code(cursor: &Cursor) -> impl Iterator<Item = &'static Word> {
    let unit = cursor.unit;
    let text = &unit.own().file.text;
    let line = &text[line_around(text, cursor.bytes.start).start..cursor.bytes.start];
    // It is by declaring one of a host's uniforms that a shader comes to belong to it, so any host's are offered there.
    let is_declaring = line.split_whitespace().next() == Some("uniform");
    let declarable = unit.all_words().iter().filter(move |word| is_declaring && word.kind == Kind::Uniform);
    let usable = unit.words().filter(|word| match word.kind {
        Kind::Keyword | Kind::Type | Kind::Value | Kind::Function => true,
        Kind::Declaration => !unit.is_material,
        Kind::Uniform | Kind::Directive | Kind::Preprocessor => false,
    });
    declarable.chain(usable)
}

fn symbol_item(symbol: &Symbol) -> CompletionItem {
    let kind = match symbol.kind {
        outline::Kind::Variable => CompletionItemKind::Variable,
        outline::Kind::Function | outline::Kind::Prototype => CompletionItemKind::Function,
        outline::Kind::Struct => CompletionItemKind::Struct,
        outline::Kind::Member => CompletionItemKind::Field,
        outline::Kind::Macro => CompletionItemKind::Constant,
    };
    item(&symbol.name, kind, &symbol.signature)
}

fn word_item(word: &Word, abilities: Abilities) -> CompletionItem {
    let kind = match word.kind {
        Kind::Type => CompletionItemKind::Struct,
        Kind::Value | Kind::Uniform => CompletionItemKind::Constant,
        Kind::Function => CompletionItemKind::Function,
        Kind::Keyword | Kind::Declaration | Kind::Directive | Kind::Preprocessor => {
            CompletionItemKind::Keyword
        }
    };
    let description = Description { paragraphs: vec![word.description()], ..Description::default() };
    let template = word.template.as_ref().filter(|_| abilities.snippets);
    CompletionItem {
        documentation: Some(Documentation::MarkupContent(description.markup(abilities.markdown_completions))),
        insert_text: template.map(|template| fill(template, |number, text| format!("${{{number}:{text}}}"))),
        insert_text_format: template.map(|_| InsertTextFormat::Snippet),
        ..item(&word.name, kind, &word.signatures[0])
    }
}

fn swizzle_items(owner: &str, is_material: bool) -> Vec<CompletionItem> {
    let offered = if is_material { &SWIZZLES[..2] } else { &SWIZZLES[..] };
    let of_letters =
        |letters: &&str| Some(item(letters, CompletionItemKind::Field, &swizzle(owner, letters)?));
    offered.iter().filter_map(of_letters).collect()
}

fn item(label: &str, kind: CompletionItemKind, detail: &str) -> CompletionItem {
    CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        detail: Some(detail.to_owned()),
        ..Default::default()
    }
}
