//! From a source to its canonical tree.
//!
//! The language fixes which of several faults is reported: the first, in one left-to-right pass that
//! parses, types, bounds and charges at once. So the [`Parser`] knows the grammar and the names in
//! scope, and hands each construct to the [`Builder`], which knows nodes, intervals and the budget.

mod algebra;
mod builder;
mod builtins;
mod cursor;
mod declarations;
mod expansions;
mod expressions;
mod functions;
mod lexer;
mod library;
mod prelude;
mod record;
mod steps;

use screentone_ir::{Code, Diagnostic, Span};

pub use builder::{Builder, Variable};
pub use builtins::BUILTINS;
use cursor::Cursor;
use lexer::Lexed;
pub use lexer::{Kind, Token, starts_with_at, tokenize};
pub use prelude::prelude;

use crate::explain::Repair;
use crate::explain::witness::Quest;
use crate::interval::Interval;
use crate::material::Compiled;
use crate::syntax::{Declaration, Expr};
use crate::tree::{INPUTS, NodeId, Type};
use crate::{Limits, Material, Profile, Uniform};

pub type Result<T> = std::result::Result<T, Box<Fault>>;

/// Why compiling stopped.
pub struct Fault {
    pub diagnostic: Diagnostic,
    /// Edits that might help. They become hints only once they have been tried.
    pub repairs: Vec<Repair>,
    /// UTF-16 units of the source that the parser had yet to read; `None` if it never started. Counted
    /// from the end, so that it can be compared across edits to what was read.
    pub unread: Option<u32>,
    /// For a range, what to search for values that break it.
    pub quest: Option<Quest>,
    /// The faults of later declarations.
    pub later: Vec<Fault>,
}

impl Fault {
    /// The use of a name whose own declaration has failed. It is not reported.
    fn echo() -> Box<Self> {
        Diagnostic::error(Code::Type, Span::default(), "").into()
    }
}

impl From<Diagnostic> for Box<Fault> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(Fault { diagnostic, repairs: Vec::new(), unread: None, quest: None, later: Vec::new() })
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
enum Meaning {
    /// Indexes [`Builder::variables`].
    Uniform(usize),
    /// Indexes [`Parser::functions`].
    Function(usize),
    /// A let, or a colour uniform.
    Let(NodeId),
    /// Its declaration has a fault.
    Broken,
}

#[derive(Clone)]
struct Function<'s> {
    name: Token<'s>,
    parameters: Vec<Parameter<'s>>,
    /// The word for its type.
    result: Token<'s>,
    tokens: &'s [Token<'s>],
    /// The position of the body's first token. Each call compiles it again.
    body: usize,
    is_prelude: bool,
}

#[derive(Clone, Copy)]
struct Parameter<'s> {
    name: Token<'s>,
    ty: Type,
    range: Interval,
    /// The numbers of that range.
    literals: Span,
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    builder: Builder<'s>,
    declared: Vec<(Token<'s>, Meaning)>,
    uniforms: Vec<Uniform>,
    functions: Vec<Function<'s>>,
    /// The seconds of `@loop`.
    period: Option<f64>,
    /// Whether the source is the prelude.
    is_prelude: bool,
    /// How many have been read.
    atoms: u32,
    /// Those that reading has gone on from.
    faults: Vec<Fault>,
    /// The function whose body is being read, and what its parameters stand for.
    inside: Option<(Function<'s>, Vec<NodeId>)>,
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
    fn new(source: &'s str, Lexed { tokens, profile, .. }: &'s Lexed<'s>) -> Self {
        let cursor = Cursor::new(tokens, profile.limits().literal);
        let builder = Builder::new(source, tokens, *profile);
        Self {
            cursor,
            builder,
            declared: Vec::new(),
            uniforms: Vec::new(),
            functions: Vec::new(),
            period: None,
            is_prelude: false,
            atoms: 0,
            faults: Vec::new(),
            inside: None,
            seen: Vec::new(),
            written: Vec::new(),
            outline: Vec::new(),
        }
    }

    fn is_extended(&self) -> bool {
        self.builder.profile == Profile::Extended
    }

    fn limits(&self) -> Limits {
        self.builder.profile.limits()
    }

    fn type_names(&self) -> &'static [&'static str] {
        if self.is_extended() { &Type::NAMES } else { &["float", "color"] }
    }

    /// The inputs and constants besides the coordinates.
    fn provided_names(&self) -> &'static [&'static str] {
        if self.is_extended() { &["uv", "aspect", "time", "pi", "tau"] } else { &[] }
    }

    fn parameter_names(&self) -> impl Iterator<Item = &'s str> {
        self.inside.iter().flat_map(|(function, _)| &function.parameters).map(|parameter| parameter.name.text)
    }

    fn operand(&mut self, node: NodeId, span: Span) -> Operand {
        let Interval { low, high } = self.builder.interval(node);
        if !self.in_prelude() {
            self.seen.push(Inferred {
                span,
                range: (self.builder.ty(node) != Type::Color).then_some((low, high)),
            });
        }
        Operand { node, span }
    }

    fn lookup(&self, name: &str) -> Option<(Token<'s>, Meaning)> {
        self.declared.iter().copied().find(|(token, _)| token.is(name))
    }

    /// The names that have a value outside a function.
    fn value_names(&self) -> impl Iterator<Item = &'s str> {
        let values = self.declared.iter().filter(|(_, meaning)| !matches!(meaning, Meaning::Function(_)));
        values.map(|(name, _)| name.text).chain(INPUTS).chain(self.provided_names().iter().copied())
    }

    fn function_names(&self) -> impl Iterator<Item = &'s str> {
        let functions = self.declared.iter().filter(|(_, meaning)| matches!(meaning, Meaning::Function(_)));
        functions.map(|(name, _)| name.text)
    }
}

/// The range of each expression that comes before a source's first fault, in order of place. Inside a
/// function they hold for the whole range of its parameter.
pub fn infer(source: &str) -> Vec<Inferred> {
    let lexed = (source.len() <= Material::MAX_SOURCE_BYTES).then(|| tokenize(source, Profile::Base));
    let Some(Ok(lexed)) = lexed else { return Vec::new() };
    let mut parser = Parser::new(source, &lexed);
    let _ = parser.program();
    parser.seen.sort_by_key(|seen| (seen.span.start, seen.span.end));
    parser.seen.dedup_by_key(|seen| seen.span);
    parser.seen
}

pub fn compile(source: &str) -> Result<Compiled> {
    compile_as(source, Profile::Base)
}

/// In `profile`, unless the source opts in to another.
pub fn compile_as(source: &str, profile: Profile) -> Result<Compiled> {
    if source.len() > Material::MAX_SOURCE_BYTES {
        let message = format!("the source is longer than its limit of {} bytes", Material::MAX_SOURCE_BYTES);
        return Err(Diagnostic::error(Code::Budget, Span::default(), message)
            .hint("comments count too")
            .into());
    }
    let lexed = tokenize(source, profile)?;
    let mut parser = Parser::new(source, &lexed);
    let outcome = parser.program().map_err(|fault| Fault { unread: Some(parser.cursor.unread()), ..*fault });
    let (root, last) = outcome.map_or_else(|fault| (None, Some(fault)), |root| (Some(root), None));
    let mut faults =
        parser.faults.into_iter().chain(last).filter(|fault| !fault.diagnostic.message.is_empty());
    if let Some(first) = faults.next() {
        return Err(Box::new(Fault { later: faults.collect(), ..first }));
    }
    let (id, color) = root.expect("an echo follows a fault");
    let mut uniforms = parser.uniforms;
    let warnings = steps::apply(&lexed.between, &mut uniforms);
    Ok(Compiled {
        source: source.to_owned(),
        id: id.to_owned(),
        uniforms,
        tree: parser.builder.tree.pruned(color),
        charge: parser.builder.charge,
        profile: lexed.profile,
        period: parser.period,
        warnings,
    })
}
