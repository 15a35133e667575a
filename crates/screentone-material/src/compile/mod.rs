//! From a source to its canonical tree.
//!
//! The language fixes which of several faults is reported: the first, in one left-to-right pass that
//! parses, types, bounds and charges at once. So the [`Parser`] knows the grammar and the names in
//! scope, and hands each construct to the [`Builder`], which knows nodes, intervals and the budget.

mod builder;
mod builtins;
mod cursor;
mod declarations;
mod expansions;
mod expressions;
mod lexer;
mod record;
mod steps;

use screentone_ir::{Code, Diagnostic, Span};

pub use builder::{Builder, Variable};
pub use builtins::BUILTINS;
use cursor::Cursor;
pub use lexer::{Kind, Token, starts_with_at, tokenize};

use crate::explain::Repair;
use crate::interval::Interval;
use crate::material::Compiled;
use crate::syntax::{Declaration, Expr};
use crate::tree::{INPUTS, NodeId, Type};
use crate::{Material, Uniform};

pub type Result<T> = std::result::Result<T, Box<Fault>>;

/// Why compiling stopped.
pub struct Fault {
    pub diagnostic: Diagnostic,
    /// Edits that might help. They become hints only once they have been tried.
    pub repairs: Vec<Repair>,
    /// UTF-16 units of the source that the parser had yet to read; `None` if it never started. Counted
    /// from the end, so that it can be compared across edits to what was read.
    pub unread: Option<u32>,
}

impl From<Diagnostic> for Box<Fault> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(Fault { diagnostic, repairs: Vec::new(), unread: None })
    }
}

/// A compiled expression, and where it is written.
#[derive(Clone, Copy)]
pub struct Operand {
    pub node: NodeId,
    pub span: Span,
}

/// What a declared name stands for.
#[derive(Clone, Copy)]
enum Meaning<'s> {
    /// Indexes [`Builder::variables`].
    Uniform(usize),
    Function(Function<'s>),
    Let(NodeId),
}

#[derive(Clone, Copy)]
struct Function<'s> {
    name: Token<'s>,
    parameter: Token<'s>,
    range: Interval,
    /// The position of the body's first token. Each call compiles it again.
    body: usize,
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    builder: Builder<'s>,
    declared: Vec<(Token<'s>, Meaning<'s>)>,
    /// The function whose body is being read, and what its parameter stands for.
    inside: Option<(Function<'s>, NodeId)>,
    /// Each expression and declared name so far. A function's body comes again for each call.
    seen: Vec<Inferred>,
    /// The expressions that have been read, and are not yet part of another or of a declaration.
    written: Vec<Expr>,
    outline: Vec<Declaration>,
}

/// What is proved of an expression, or of a declared name.
#[derive(Clone, Debug, PartialEq)]
pub struct Inferred {
    /// Where it is written.
    pub span: Span,
    /// Its least and greatest value; `None` for a colour.
    pub range: Option<(f64, f64)>,
}

impl<'s> Parser<'s> {
    fn new(source: &'s str, tokens: &'s [Token<'s>]) -> Self {
        let (cursor, builder) = (Cursor::new(tokens), Builder::new(source, tokens));
        Self {
            cursor,
            builder,
            declared: Vec::new(),
            inside: None,
            seen: Vec::new(),
            written: Vec::new(),
            outline: Vec::new(),
        }
    }

    fn operand(&mut self, node: NodeId, span: Span) -> Operand {
        let Interval { low, high } = self.builder.interval(node);
        self.seen
            .push(Inferred { span, range: (self.builder.ty(node) == Type::Float).then_some((low, high)) });
        Operand { node, span }
    }

    fn lookup(&self, name: &str) -> Option<(Token<'s>, Meaning<'s>)> {
        self.declared.iter().copied().find(|(token, _)| token.is(name))
    }

    /// The names that have a value outside a function.
    fn value_names(&self) -> impl Iterator<Item = &'s str> {
        let values = self.declared.iter().filter(|(_, meaning)| !matches!(meaning, Meaning::Function(_)));
        values.map(|(name, _)| name.text).chain(INPUTS)
    }

    fn function_names(&self) -> impl Iterator<Item = &'s str> {
        let functions = self.declared.iter().filter(|(_, meaning)| matches!(meaning, Meaning::Function(_)));
        functions.map(|(name, _)| name.text)
    }
}

/// The range of each expression that comes before a source's first fault, in order of place. Inside a
/// function they hold for the whole range of its parameter.
pub fn infer(source: &str) -> Vec<Inferred> {
    let lexed = (source.len() <= Material::MAX_SOURCE_BYTES).then(|| tokenize(source));
    let Some(Ok(lexed)) = lexed else { return Vec::new() };
    let mut parser = Parser::new(source, &lexed.tokens);
    let _ = parser.program();
    parser.seen.sort_by_key(|seen| (seen.span.start, seen.span.end));
    parser.seen.dedup_by_key(|seen| seen.span);
    parser.seen
}

pub fn compile(source: &str) -> Result<Compiled> {
    if source.len() > Material::MAX_SOURCE_BYTES {
        let message = format!("the source is longer than its limit of {} bytes", Material::MAX_SOURCE_BYTES);
        return Err(Diagnostic::error(Code::Budget, Span::default(), message)
            .hint("comments count too")
            .into());
    }
    let lexed = tokenize(source)?;
    let mut parser = Parser::new(source, &lexed.tokens);
    let (id, color) = parser.program().map_err(|mut fault| {
        fault.unread = Some(parser.cursor.unread());
        fault
    })?;

    let uniform = |variable: &Variable| {
        let Interval { low: min, high: max } = variable.range;
        Some(Uniform {
            name: variable.name.clone(),
            min,
            max,
            default: variable.default?,
            step: Material::DEFAULT_STEP,
        })
    };
    let mut uniforms: Vec<Uniform> = parser.builder.variables.iter().filter_map(uniform).collect();
    let warnings = steps::apply(&lexed.between, &mut uniforms);
    Ok(Compiled {
        source: source.to_owned(),
        id: id.to_owned(),
        uniforms,
        tree: parser.builder.tree.pruned(color),
        charge: parser.builder.charge,
        warnings,
    })
}
