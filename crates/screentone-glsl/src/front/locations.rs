//! From SPIR-V's `OpLine` instructions to a list of tokens, in a form that is small enough for the worker's pipe.
//!
//! The text that glslang compiles has one token a line, so each `OpLine` names a token. They would be over a third of
//! the module, so the worker takes them out, and sends one number for each instruction in their place.

use std::ops::RangeInclusive;

use rspirv::spirv::{GlslStd450Op, Op};
use rustc_hash::FxHashMap;
use screentone_ir::Location;
use serde::{Deserialize, Serialize};

use super::rewrite::token_of_line;
use super::tokens::Tokens;
use crate::Place;

/// The words of a module before its first instruction.
const HEADER_WORDS: usize = 5;
/// Macros can make far more tokens than a source holds. Past this many, only those of loops are given locations.
const MAX_LOCATIONS: usize = 1 << 18;
/// The name of a built-in function is looked for outside this many brackets.
const MAX_BRACKETS: usize = 32;

/// Which token each instruction of a module comes from.
#[derive(Default, Serialize, Deserialize)]
pub struct Locations {
    /// For each function and each instruction in its blocks, in order, one more than its location, or 0 if it has none.
    instructions: Vec<u32>,
    /// For each location, its token's file and line, an index into `spellings`, and how many tokens of that spelling
    /// come earlier on the line.
    tokens: Vec<[usize; 4]>,
    spellings: Vec<String>,
    /// One for each location.
    extents: Vec<Extent>,
}

/// What surrounds a token.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extent {
    /// The numbers of the tokens from its own to the last that can see what is declared there.
    pub scope: RangeInclusive<u32>,
    /// The lines of its statement. The head of an `if` or of a loop counts as a statement of its own.
    pub statement: RangeInclusive<usize>,
}

impl Locations {
    /// The location of each function and of each instruction in its blocks, in order. Labels do not count.
    pub fn for_instructions(&self) -> Vec<Option<Location>> {
        self.instructions.iter().map(|number| number.checked_sub(1).map(Location)).collect()
    }

    /// What surrounds each location.
    pub fn extents(&self) -> &[Extent] {
        &self.extents
    }

    /// Where each location is.
    pub fn places(&self) -> Vec<Place> {
        let place = |&[file, line, spelling, nth]: &[usize; 4]| {
            Place::token(file, line, &self.spellings[spelling], nth)
        };
        self.tokens.iter().map(place).collect()
    }
}

/// Returns the module without its `OpLine` instructions, and what they said.
pub fn extract(words: Vec<u32>, tokens: &Tokens) -> (Vec<u32>, Locations) {
    let Some((header, mut rest)) = words.split_at_checked(HEADER_WORDS) else {
        return (words, Locations::default());
    };
    let mut kept = header.to_vec();
    let mut numbering = Numbering::new(tokens);
    let mut is_in_block = false;
    let mut token = None;
    while let Some(&first) = rest.first() {
        let length = first as usize >> 16;
        // glslang lets the length of a very long instruction wrap round. The parent explains that, from all the words.
        let Some(instruction) = rest.split_off(..length).filter(|_| length > 0) else {
            return (words, Locations::default());
        };
        match (Op::from_u32(first & 0xffff), instruction) {
            (Some(Op::Line), &[_, _file, line, _column]) => {
                token = Some(token_of_line(line as usize));
                continue;
            }
            // A line holds until the end of its block.
            (Some(Op::Label), _) => {
                is_in_block = true;
                token = None;
            }
            (Some(Op::Function), _) => numbering.add(token, false),
            (Some(Op::FunctionEnd), _) => {
                is_in_block = false;
                token = None;
            }
            (Some(Op::ExtInst), &[_, _type, _result, _set, function, ..]) if is_in_block => {
                let call = token
                    .zip(GlslStd450Op::from_u32(function))
                    .and_then(|(at, function)| numbering.call_around(at, function));
                numbering.add(call.or(token), false);
            }
            (opcode, _) if is_in_block => numbering.add(token, opcode == Some(Op::LoopMerge)),
            _ => {}
        }
        kept.extend_from_slice(instruction);
    }
    (kept, numbering.locations)
}

/// For each token, the lines of its statement.
fn statement_lines(tokens: &Tokens) -> Vec<RangeInclusive<usize>> {
    let origin = |at: usize| tokens.list.get(at).and_then(|token| token.origin);
    let file = |at: usize| origin(at).map(|(file, _)| file);
    let line = |at: usize| origin(at).map_or(0, |(_, line)| line);
    let mut lines = Vec::with_capacity(tokens.len());
    for at in 0..tokens.len() {
        let ends_statement = match tokens.text(at) {
            ")" => matches!(tokens.before(tokens.partner(at), 1), "if" | "for" | "while" | "switch"),
            word => matches!(word, ";" | "{" | "}" | "else" | "do"),
        };
        if ends_statement || file(at) != file(at + 1) || at + 1 == tokens.len() {
            lines.resize(at + 1, line(lines.len())..=line(at));
        }
    }
    lines
}

fn open_brackets(tokens: &Tokens) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let innermost = |at: usize| {
        if tokens.text(at) == ")" {
            open.pop();
        }
        let around = open.last().copied();
        open.extend((tokens.text(at) == "(").then_some(at));
        around
    };
    (0..tokens.len()).map(innermost).collect()
}

/// For each token, the last of the innermost block or `for` statement that holds it.
fn scope_ends(tokens: &Tokens) -> Vec<usize> {
    let mut open = Vec::new();
    let mut ends = Vec::with_capacity(tokens.len());
    // Loops that nest with no braces end together, so the end is not looked for again.
    let mut loop_end = 0;
    let mut searched = 0..0;
    for at in 0..tokens.len() {
        while open.pop_if(|end| *end < at).is_some() {}
        match tokens.text(at) {
            "{" => open.push(tokens.partner(at)),
            "for" => {
                if !searched.contains(&at) {
                    let body = body_end_or_brace(tokens, at);
                    searched = at..body;
                    loop_end = statement_end(tokens, body);
                }
                open.push(loop_end);
            }
            _ => {}
        }
        ends.push(open.last().copied().unwrap_or(tokens.len()));
    }
    ends
}

/// The first `;` or `{` from here on that is in no brackets.
fn body_end_or_brace(tokens: &Tokens, mut at: usize) -> usize {
    while !matches!(tokens.text(at), ";" | "{" | "") {
        at = tokens.skip(at);
    }
    at
}

/// The last token of the statement that has this `;` or `{`, with any `else` that follows.
fn statement_end(tokens: &Tokens, mut at: usize) -> usize {
    while tokens.text(tokens.skip(at)) == "else" {
        at = body_end_or_brace(tokens, tokens.skip(at));
    }
    tokens.skip(at) - 1
}

/// Gives locations to the tokens that instructions come from, in the order that they are met.
struct Numbering<'a> {
    tokens: &'a Tokens<'a>,
    /// For each token, how many of the same spelling come earlier on its line.
    earlier_alike: Vec<usize>,
    scope_ends: Vec<usize>,
    statements: Vec<RangeInclusive<usize>>,
    /// For each token, the innermost `(` that is open there.
    brackets: Vec<Option<usize>>,
    /// For each token, what [`Locations::instructions`] holds for it.
    numbers: Vec<u32>,
    spellings: FxHashMap<&'a str, usize>,
    locations: Locations,
}

impl<'a> Numbering<'a> {
    fn new(tokens: &'a Tokens<'a>) -> Self {
        // `Tokens::place` counts for one token. Asking it about each would take quadratic time on a long line.
        let mut earlier_alike = Vec::with_capacity(tokens.len());
        for line in tokens.list.chunk_by(|a, b| a.origin == b.origin) {
            let mut counts = FxHashMap::<&str, usize>::default();
            for token in line {
                let count = counts.entry(token.text).or_default();
                earlier_alike.push(*count);
                *count += 1;
            }
        }
        let numbers = vec![0; tokens.len()];
        Self {
            tokens,
            earlier_alike,
            scope_ends: scope_ends(tokens),
            statements: statement_lines(tokens),
            brackets: open_brackets(tokens),
            numbers,
            spellings: FxHashMap::default(),
            locations: Locations::default(),
        }
    }

    /// Adds an instruction that glslang says is at this token.
    fn add(&mut self, token: Option<usize>, is_loop: bool) {
        let number = token.and_then(|at| self.number(self.head_of(at), is_loop));
        self.locations.instructions.push(number.unwrap_or(0));
    }

    /// glslang puts a call at its closing bracket, but a reader looks for the function's name.
    fn head_of(&self, at: usize) -> usize {
        let name = self.tokens.partner(at).wrapping_sub(1);
        if self.tokens.text(at) == ")" && self.tokens.is_word(name) { name } else { at }
    }

    /// glslang often puts a built-in function at its last operand. This finds the function's name from there.
    fn call_around(&self, at: usize, function: GlslStd450Op) -> Option<usize> {
        // SPIR-V's name is GLSL's, but may start with a letter for the type, and `atan` of two operands ends in 2.
        let name = format!("{function:?}");
        let spellings = [&name[..], &name[1..], name.trim_end_matches('2')];
        let is_its_name =
            |&word: &usize| spellings.iter().any(|name| name.eq_ignore_ascii_case(self.tokens.text(word)));
        let outer = |&word: &usize| self.brackets.get(word).copied()??.checked_sub(1);
        std::iter::successors(Some(self.head_of(at)), outer).take(MAX_BRACKETS).find(is_its_name)
    }

    /// A token that was added to the source has no number.
    fn number(&mut self, at: usize, is_loop: bool) -> Option<u32> {
        let token = self.tokens.list.get(at)?;
        let (file, line) = token.origin?;
        let Locations { tokens, spellings, extents, .. } = &mut self.locations;
        if self.numbers[at] == 0 && (is_loop || tokens.len() < MAX_LOCATIONS) {
            let spelling = *self.spellings.entry(token.text).or_insert_with(|| {
                spellings.push(token.text.to_owned());
                spellings.len() - 1
            });
            tokens.push([file, line, spelling, self.earlier_alike[at]]);
            extents.push(Extent {
                scope: at as u32..=self.scope_ends[at] as u32,
                statement: self.statements[at].clone(),
            });
            self.numbers[at] = tokens.len() as u32;
        }
        Some(self.numbers[at])
    }
}
