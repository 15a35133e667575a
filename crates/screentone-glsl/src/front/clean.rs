//! A file as people save it, made fit for glslang's preprocessor. Every line keeps its number.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::Code;

use crate::directive::hash;
use crate::lexer::{Kind, Piece, pasted, pieces};
use crate::names::{NOTHING, OURS};
use crate::{Fault, Place};

#[derive(Default)]
pub struct Cleaned {
    /// Ends with a line end.
    pub text: String,
    /// The number in its `#version` line.
    pub version: Option<(String, Place)>,
    /// Whether it has `#pragma once`.
    pub is_once: bool,
    /// What each `#include` names, and where. In `text` each names its file and its index here.
    pub includes: Vec<(String, Place)>,
}

pub fn clean(file: usize, source: &str) -> Result<Cleaned, Fault> {
    let mut cleaned = Cleaned::default();
    let mut open_conditions = Vec::new();
    let pieces: Vec<Piece> = pieces(source).collect();
    if let Some(comment) = pieces.last().filter(|last| last.kind == Kind::OpenComment) {
        let place = Place::bytes(file, comment.start..comment.start + 2);
        return Err(Fault::error(Code::Syntax, place, "this comment has no `*/` to end it"));
    }
    let empty_arguments = empty_arguments(&pieces);
    for line in pieces.split_inclusive(|piece| piece.kind == Kind::LineEnd) {
        let code: Vec<&Piece> = line.iter().filter(|piece| piece.is_code()).take(3).collect();
        let (directive, place) = match code[..] {
            [hash, name, ..] if hash.text == "#" => {
                (name.text, Place::bytes(file, hash.start..name.bytes().end))
            }
            _ => ("", Place::START),
        };
        match directive {
            "if" | "ifdef" | "ifndef" => open_conditions.push(place.clone()),
            "else" | "elif" | "endif" if open_conditions.is_empty() => {
                return Err(Fault::error(
                    Code::Syntax,
                    place,
                    format!("this `#{directive}` follows no `#if`"),
                ));
            }
            "endif" => drop(open_conditions.pop()),
            _ => {}
        }
        match (directive, code.get(2)) {
            ("version", Some(number)) => drop(cleaned.version.get_or_insert((number.text.to_owned(), place))),
            ("pragma", Some(word)) => cleaned.is_once |= word.text == "once",
            ("include", Some(open)) if let Some(path) = included_path(&source[open.start..]) => {
                let _ = write!(cleaned.text, "#include \"{file} {}\"", cleaned.includes.len());
                cleaned
                    .includes
                    .push((path.to_owned(), Place::bytes(file, open.start..open.start + path.len() + 2)));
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
        return Err(Fault::error(Code::Syntax, place, "this condition has no `#endif`"));
    }
    // Two, in case a backslash ends the file.
    cleaned.text += " \n\n";
    Ok(cleaned)
}

/// Where a `)` ends an empty argument to a macro of one parameter, which glslang would take for no argument.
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

fn included_path(text: &str) -> Option<&str> {
    let close = [('"', '"'), ('<', '>')].into_iter().find(|&(open, _)| text.starts_with(open))?.1;
    let end = text[1..].find([close, '\n', '\r'])?;
    text[1 + end..].starts_with(close).then(|| &text[1..1 + end])
}

fn copy(file: usize, piece: &Piece, out: &mut String) {
    let _ = match piece.kind {
        Kind::Word | Kind::Number | Kind::Symbol => out.write_str(piece.text),
        Kind::Space => out.write_str(" "),
        Kind::LineEnd => out.write_str("\n"),
        Kind::Continuation => out.write_str("\\\n"),
        // A line end inside a comment does not end a directive.
        Kind::LineComment | Kind::BlockComment | Kind::OpenComment => {
            write!(out, " /*{}*/", "\n".repeat(piece.line_ends()))
        }
        // It is a fault only if the preprocessor keeps it, so a word records where it was.
        Kind::Stray => write!(out, " {OURS}stray_{file}_{} ", piece.start),
    };
}

/// The fault that a word stands for, if it took the place of a character that GLSL does not use.
pub fn stray(word: &str, sources: &[String]) -> Option<Fault> {
    let (file, start) = word.strip_prefix(OURS)?.strip_prefix("stray_")?.split_once('_')?;
    let (file, start): (usize, usize) = file.parse().ok().zip(start.parse().ok())?;
    let character = sources.get(file)?.get(start..)?.chars().next()?;
    let advice = match character {
        '"' | '\'' => Some(r#"GLSL has no strings; `// @sdf NAME "TEXT"` bakes text into a texture"#),
        '\\' => Some("a backslash that continues a line must be the last character on it"),
        '@' => Some("a directive is a comment, so it starts `// @`"),
        _ => pasted(character),
    };
    let shown = match character {
        _ if character.is_ascii_graphic() => format!("`{character}`"),
        _ if character.is_control() => format!("U+{:04X}", u32::from(character)),
        _ => format!("`{character}` (U+{:04X})", u32::from(character)),
    };
    let message = format!(
        "GLSL has no character {shown}{}",
        advice.map(|advice| format!("; {advice}")).unwrap_or_default()
    );
    Some(Fault::error(Code::Syntax, Place::bytes(file, start..start + character.len_utf8()), message))
}
