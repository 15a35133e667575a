//! A file as people save it, made fit for glslang's preprocessor. Every line keeps its number.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::Code;

use crate::directive::hash;
use crate::lexer::{Kind, Piece, pasted, pieces};
use crate::names::{NOTHING, OURS};
use crate::{Diagnostic, Place};

/// The macros that tell the version, and ours that stand for them. glslang's own would follow the `#version` that it
/// preprocesses with, and not the one that the source is read as.
pub const VERSION_MACRO: (&str, &str) = ("__VERSION__", "screentone_version");
pub const ES_MACRO: (&str, &str) = ("GL_ES", "screentone_es");

#[derive(Default)]
pub struct Cleaned {
    /// The text for the preprocessor. It ends with a line end.
    pub text: String,
    /// The number in its `#version` line.
    pub version: Option<(String, Place)>,
    /// Why it could not be cleaned, if it is an include that is kept all the same.
    pub error: Option<Diagnostic>,
    /// Whether it names a macro that tells the version.
    pub asks_version: bool,
    /// Whether it has `#pragma once`.
    pub is_once: bool,
    /// What each `#include` names, and where. In `text` each names its file and its index here.
    pub includes: Vec<(String, Place)>,
}

/// Rewrites one file. Comments are emptied, the `#` lines that glslang would misread are replaced, and conditions are
/// checked to be balanced.
pub fn clean(file: usize, source: &str) -> Result<Cleaned, Diagnostic> {
    let mut cleaned = Cleaned::default();
    let mut open_conditions = Vec::new();
    let pieces: Vec<Piece> = pieces(source).collect();
    if let Some(comment) = pieces.last().filter(|last| last.kind == Kind::OpenComment) {
        let place = Place::bytes(file, comment.start..comment.start + 2);
        return Err(Diagnostic::error(Code::Syntax, place, "this comment has no `*/` to end it"));
    }
    let empty_arguments = empty_arguments(&pieces);
    cleaned.asks_version = pieces.iter().any(|piece| stand_in(piece.text) != piece.text);
    for line in pieces.split_inclusive(|piece| piece.kind == Kind::LineEnd) {
        let code: Vec<&Piece> = line.iter().filter(|piece| piece.is_code()).take(5).collect();
        let words: Vec<&str> = code.iter().map(|piece| piece.text).collect();
        let (directive, place) = match code[..] {
            [hash, name, ..] if hash.text == "#" => {
                (name.text, Place::bytes(file, hash.start..name.bytes().end))
            }
            _ => ("", Place::START),
        };
        match directive {
            "if" | "ifdef" | "ifndef" => open_conditions.push(place.clone()),
            "else" | "elif" | "endif" if open_conditions.is_empty() => {
                return Err(Diagnostic::error(
                    Code::Syntax,
                    place,
                    format!("this `#{directive}` follows no `#if`"),
                ));
            }
            "endif" => {
                open_conditions.pop();
            }
            _ => {}
        }
        match (directive, code.get(2)) {
            ("version", Some(number)) => {
                cleaned.version.get_or_insert((number.text.to_owned(), place));
            }
            ("pragma", Some(_)) if hash::is_refused_pragma(&words[2..]) => {
                cleaned.text += &hash::stand_in((file, code[1].start), source);
            }
            ("pragma", Some(word)) => cleaned.is_once |= word.text == "once",
            ("include", Some(open)) if let Some(path) = included_path(&source[open.start..]) => {
                let _ = write!(cleaned.text, "#include \"{file} {}\"", cleaned.includes.len());
                let place = Place::bytes(file, open.start..open.start + path.len() + 2);
                cleaned.includes.push((path.strip_prefix("file://").unwrap_or(path).to_owned(), place));
            }
            // The path is malformed. glslang says so, unless the line is left out.
            ("include", _) => cleaned.text += "#include",
            // With no words after it, glslang would name the next line.
            ("error", _) => cleaned.text += "#error here",
            // Errors name real lines, and each extension of WebGL's is part of GLSL ES 3.00.
            ("line" | "extension", _) => {}
            (word, _) if hash::is_hash_line(word) => {
                cleaned.text += &hash::stand_in((file, code[1].start), source)
            }
            _ => {
                for piece in line {
                    if empty_arguments.contains(&piece.start) {
                        cleaned.text += NOTHING;
                    }
                    copy(file, piece, &mut cleaned.text);
                }
                continue;
            }
        }
        cleaned.text += &"\n".repeat(line.iter().map(Piece::line_ends).sum());
    }
    if let Some(place) = open_conditions.pop() {
        return Err(Diagnostic::error(Code::Syntax, place, "this condition has no `#endif`"));
    }
    // There are two line ends, in case a backslash ends the file and removes one.
    cleaned.text += " \n\n";
    Ok(cleaned)
}

/// Finds each `)` that ends an empty argument to a macro of one parameter, which glslang would take for no argument.
fn empty_arguments(pieces: &[Piece]) -> FxHashSet<usize> {
    let code: Vec<&Piece> = pieces.iter().filter(|piece| piece.is_code()).collect();
    let mut takes_one = FxHashMap::default();
    for [hash, define, name, open, first, second] in code.array_windows() {
        if [hash.text, define.text, open.text] == ["#", "define", "("] && open.start == name.bytes().end {
            *takes_one.entry(name.text).or_insert(true) &= first.kind == Kind::Word && second.text == ")";
        }
    }
    let is_empty_call = |[name, open, close]: &&[&Piece; 3]| {
        [open.text, close.text] == ["(", ")"] && takes_one.get(name.text) == Some(&true)
    };
    code.array_windows().filter(is_empty_call).map(|[.., close]| close.start).collect()
}

/// Returns the path in quotes or angle brackets that `text` starts with.
fn included_path(text: &str) -> Option<&str> {
    let close = match text.chars().next()? {
        '"' => '"',
        '<' => '>',
        _ => return None,
    };
    let inside = &text[1..];
    let end = inside.find([close, '\n', '\r'])?;
    if inside[end..].starts_with(close) { Some(&inside[..end]) } else { None }
}

/// The word that the preprocessor is given for one of the source's.
pub fn stand_in(word: &str) -> &str {
    [VERSION_MACRO, ES_MACRO].into_iter().find(|(theirs, _)| *theirs == word).map_or(word, |(_, ours)| ours)
}

/// Appends a piece in a form that glslang's preprocessor takes.
fn copy(file: usize, piece: &Piece, out: &mut String) {
    let _ = match piece.kind {
        Kind::Word => out.write_str(stand_in(piece.text)),
        Kind::Number | Kind::Symbol => out.write_str(piece.text),
        Kind::Space => out.write_str(" "),
        Kind::LineEnd => out.write_str("\n"),
        Kind::Continuation => out.write_str("\\\n"),
        // A line end inside a comment does not end a directive.
        Kind::LineComment | Kind::BlockComment | Kind::OpenComment => {
            write!(out, " /*{}*/", "\n".repeat(piece.line_ends()))
        }
        // It is an error only if the preprocessor keeps it, so a word records where it was.
        Kind::Stray => write!(out, " {OURS}stray_{file}_{} ", piece.start),
    };
}

/// Returns the error that a word stands for, if it took the place of a character that GLSL does not use.
pub fn stray(word: &str, sources: &[String]) -> Option<Diagnostic> {
    let (file, start) = word.strip_prefix(OURS)?.strip_prefix("stray_")?.split_once('_')?;
    let file: usize = file.parse().ok()?;
    let start: usize = start.parse().ok()?;
    let character = sources.get(file)?.get(start..)?.chars().next()?;
    let hint = match character {
        '"' | '\'' => Some(r#"GLSL has no strings; `// @sdf NAME "TEXT"` bakes text into a texture"#),
        '\\' => Some("a backslash that continues a line must be the last character on it"),
        '@' => Some("a directive is a comment, so it starts `// @`"),
        _ => pasted(character),
    };
    let shown = if character.is_ascii_graphic() {
        format!("`{character}`")
    } else if character.is_control() {
        format!("U+{:04X}", u32::from(character))
    } else {
        format!("`{character}` (U+{:04X})", u32::from(character))
    };
    let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
    let message = format!("GLSL has no character {shown}{hint}");
    Some(Diagnostic::error(Code::Syntax, Place::bytes(file, start..start + character.len_utf8()), message))
}
