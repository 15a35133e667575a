//! What a name is, and what the compiler proves of a material's expression.

use std::ops::Range;

use crate::cursor::{Context, Cursor, swizzle};
use crate::description::Description;
use crate::position::offset_of_units;
use crate::vocabulary::Kind;

const MAX_OVERLOADS: usize = 12;
/// A longer expression is not quoted, since the editor marks it.
const MAX_QUOTED_BYTES: usize = 48;

/// Describes what a cursor is on, and gives the bytes that this is about.
pub fn hover(cursor: &Cursor) -> Option<(Description, Range<usize>)> {
    let mut description = describe_name(cursor);
    let mut bytes = cursor.bytes.clone();
    if cursor.unit.is_material
        && let Some((sentence, expression)) = proved_range(&cursor.unit.own().file.text, cursor.offset)
    {
        if description.is_empty() {
            bytes = expression;
        }
        description.paragraphs.insert(0, sentence);
    }
    (!description.is_empty()).then_some((description, bytes))
}

fn describe_name(cursor: &Cursor) -> Description {
    let mut description = Description::default();
    let mut declarations = cursor.declarations();
    let mut word = cursor.word();
    // The vocabulary says more of a host's name than the host's own declaration does.
    declarations.retain(|(source, _)| word.is_none() || source.is_written());
    for (_, symbol) in declarations.iter().take(MAX_OVERLOADS) {
        description.code.push(symbol.signature.clone());
    }
    if let Some((source, symbol)) = declarations.first() {
        let directives = symbol.directives(&source.file.text);
        // A uniform with a directive or an initialiser is the author's own, whatever its name.
        let is_provided = directives.is_empty()
            && symbol.signature.starts_with("uniform ")
            && !symbol.signature.contains('=');
        word = word.filter(|word| is_provided && matches!(word.kind, Kind::Value | Kind::Uniform));
        description
            .code
            .extend(directives.iter().filter_map(|words| Some(format!("// {}", words.lines().next()?))));
        description.remark = symbol.remark(&source.file.text);
    } else if let Some(word) = word {
        description.code.clone_from(&word.signatures);
    } else if let Context::Member(Some(owner)) = &cursor.context {
        description
            .code
            .extend(swizzle(owner, cursor.name()).map(|type_name| format!("{type_name} {}", cursor.name())));
    }
    description.paragraphs.extend(word.map(|word| word.description()));
    description
}

/// A sentence on the innermost expression at a byte of a material, and that expression's bytes.
fn proved_range(text: &str, offset: usize) -> Option<(String, Range<usize>)> {
    let unit = text[..offset].encode_utf16().count();
    let around =
        screentone::inferred_ranges(text).into_iter().filter(|seen| seen.utf16_range().contains(&unit));
    let inner = around.min_by_key(|seen| seen.utf16_range().len())?;
    let bytes =
        offset_of_units(text, inner.utf16_range().start)..offset_of_units(text, inner.utf16_range().end);
    let written = &text[bytes.clone()];
    let is_quotable = written.len() <= MAX_QUOTED_BYTES && !written.contains(['\n', '\r', '`']);
    let subject = if is_quotable { format!("`{written}`") } else { "This expression".to_owned() };
    let verdict = match inner.values().map(|values| [*values.start(), *values.end()].map(rounded)) {
        None => "is a color".to_owned(),
        Some([low, high]) if low == high => format!("is {low}"),
        Some([low, high]) => format!("is within [{low}, {high}]"),
    };
    Some((format!("{subject} {verdict}."), bytes))
}

/// Seven digits are all that a 32-bit float has, and they hide the margin that a bound keeps for rounding.
fn rounded(bound: f64) -> String {
    // Adding zero turns a negative zero into a plain one.
    let number = format!("{bound:.6e}").parse().unwrap_or(bound) + 0.0;
    if number != 0.0 && number.abs() < 1e-6 { format!("{number:e}") } else { number.to_string() }
}
