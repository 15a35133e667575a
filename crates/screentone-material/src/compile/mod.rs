//! Compiles a source to its canonical tree.
//!
//! The language fixes which of several errors is reported: the first, in one left-to-right pass that
//! parses, types, bounds and charges at once. So the [`Parser`] knows the grammar and the names in
//! scope, and hands each construct to the [`Builder`], which knows nodes, intervals and the budget.

mod algebra;
mod builder;
mod builtins;
mod colors;
mod cursor;
mod declarations;
mod expansions;
mod expressions;
mod fragment;
mod functions;
mod lexer;
mod library;
mod prelude;
mod record;
mod steps;
mod uniforms;
mod vectors;

use screentone_ir::{Code, Diagnostic, Span};

pub use builder::{Builder, Variable};
pub use builtins::BUILTINS;
use cursor::Cursor;
use lexer::Lexed;
pub use lexer::{Kind, Token, starts_with_at, tokenize};
pub use prelude::prelude;

use crate::explain::Repair;
use crate::explain::witness::WitnessSearch;
use crate::interval::Interval;
use crate::maps::Outputs;
use crate::material::Compiled;
use crate::provenance::{Mark, Milestone, Provenance};
use crate::syntax::{Declaration, Expr, Form};
use crate::tree::{INPUTS, NodeId, Op, Type};
use crate::{Limits, Material, Profile, Uniform};

pub type Result<T> = std::result::Result<T, Box<CompileError>>;

/// An error that stopped compiling, with what [`crate::explain`] needs to add hints to it.
pub struct CompileError {
    pub diagnostic: Diagnostic,
    /// Edits that might help. They become hints only once they have been tried.
    pub repairs: Vec<Repair>,
    /// How many UTF-16 units of the source the parser had yet to read, or `None` if it never started. It is
    /// counted from the end, so that it stays comparable after an edit to the part that was read.
    pub unread: Option<u32>,
    /// For a range error, the search for values at which the range is really left.
    pub witness: Option<WitnessSearch>,
    /// The errors of later declarations.
    pub later: Vec<CompileError>,
}

impl CompileError {
    /// Makes the error for using a name whose own declaration failed. It is never reported, since the
    /// declaration's error already explains it.
    fn cascade() -> Box<Self> {
        Diagnostic::error(Code::Type, Span::default(), "").into()
    }

    fn is_cascade(&self) -> bool {
        self.diagnostic.message.is_empty()
    }
}

impl From<Diagnostic> for Box<CompileError> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(CompileError {
            diagnostic,
            repairs: Vec::new(),
            unread: None,
            witness: None,
            later: Vec::new(),
        })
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
enum Symbol {
    /// A float uniform, by its index in [`Builder::variables`].
    Uniform(usize),
    /// A function, by its index in [`Parser::functions`].
    Function(usize),
    /// A let, or a colour uniform.
    Let(NodeId),
    /// An image, by its index in [`Builder::images`].
    Image(u8),
    /// A name whose declaration has an error.
    Poisoned,
}

#[derive(Clone)]
struct Function<'s> {
    name: Token<'s>,
    parameters: Vec<Parameter<'s>>,
    /// The token that names its result type.
    result: Token<'s>,
    tokens: &'s [Token<'s>],
    /// The position of the body's first token. Each call compiles it again.
    body: usize,
    /// Whether the body is in braces, with lets and a `return`.
    is_block: bool,
    /// How many names were declared before it, which are those that it sees.
    scope: usize,
    is_prelude: bool,
}

#[derive(Clone, Copy)]
struct Parameter<'s> {
    name: Token<'s>,
    ty: Type,
    range: Interval,
    /// Where the numbers of that range are written.
    literals: Span,
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    builder: Builder<'s>,
    declared: Vec<(Token<'s>, Symbol)>,
    uniforms: Vec<Uniform>,
    functions: Vec<Function<'s>>,
    /// The period that `@loop` gives, in seconds.
    period: Option<f64>,
    /// Whether the source is the prelude.
    is_prelude: bool,
    /// How many atoms have been read, counting those of inlined bodies.
    atoms: u32,
    /// The errors from which the parser has recovered.
    errors: Vec<CompileError>,
    /// The function whose body is being read, and what its parameters and its lets so far stand for.
    inside: Option<(Function<'s>, Vec<(Token<'s>, NodeId)>)>,
    /// Where the declaration that is being read starts.
    start: Span,
    /// The form of the atom that has just been compiled, if its tokens do not show that.
    respelt: Option<Form>,
    warnings: Vec<Diagnostic>,
    /// The range of each expression and declared name so far. A function's body appears again for each call.
    inferred: Vec<Inferred>,
    /// A stack of the syntax trees that have been read, and are not yet part of another or of a declaration.
    written: Vec<Expr>,
    /// The syntax of each finished declaration.
    outline: Vec<Declaration>,
    /// One for each of those.
    milestones: Vec<Milestone>,
    /// One for each finished expression.
    marks: Vec<Mark>,
}

/// The range that is proved for an expression or a declared name.
#[derive(Clone, Debug, PartialEq)]
pub struct Inferred {
    /// Where it is written.
    pub span: Span,
    /// Its least and greatest values, or `None` for a colour.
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
            errors: Vec::new(),
            inside: None,
            start: Span::default(),
            respelt: None,
            warnings: Vec::new(),
            inferred: Vec::new(),
            written: Vec::new(),
            outline: Vec::new(),
            milestones: Vec::new(),
            marks: Vec::new(),
        }
    }

    fn is_extended(&self) -> bool {
        self.builder.profile == Profile::Extended
    }

    fn limits(&self) -> Limits {
        self.builder.profile.limits()
    }

    fn type_names(&self) -> &'static [&'static str] {
        if self.is_extended() { &Type::NAMES } else { &Type::NAMES[..2] }
    }

    /// Returns the types whose names no declaration may take. A stored source may have a `vec3` of its own.
    fn closed_type_names(&self) -> &'static [&'static str] {
        if self.is_extended() { &Type::NAMES[..3] } else { &Type::NAMES[..2] }
    }

    /// Returns the names of the inputs and constants other than the coordinates.
    fn provided_names(&self) -> &'static [&'static str] {
        if self.is_extended() { &["uv", "aspect", "time", "pi", "tau"] } else { &[] }
    }

    /// Returns the names of the inputs that a declaration may take for itself.
    fn open_input_names(&self) -> &'static [&'static str] {
        if self.is_extended() { &["dpi", "resolution"] } else { &[] }
    }

    /// Returns the names of the parameters and the lets of the function that is being read.
    fn local_names(&self) -> impl Iterator<Item = &'s str> {
        self.inside.iter().flat_map(|(_, locals)| locals).map(|(name, _)| name.text)
    }

    /// Pairs a node with its span, and records its range for [`infer`].
    fn operand(&mut self, node: NodeId, span: Span) -> Operand {
        let Interval { low, high } = self.builder.interval(node);
        if !self.in_prelude() {
            let range = if self.builder.ty(node) == Type::Color { None } else { Some((low, high)) };
            self.inferred.push(Inferred { span, range });
        }
        Operand { node, span }
    }

    /// Finds a declared name. A function's body is read again at each call, and must mean what it did at first.
    fn lookup(&self, name: &str) -> Option<(Token<'s>, Symbol)> {
        let scope = match &self.inside {
            Some((function, _)) if function.is_prelude && !self.is_prelude => 0,
            Some((function, _)) => function.scope,
            None => self.declared.len(),
        };
        self.declared[..scope].iter().copied().find(|(token, _)| token.is(name))
    }

    /// Returns the names that have a value outside a function.
    fn value_names(&self) -> impl Iterator<Item = &'s str> {
        let values = self.declared.iter().filter(|(_, symbol)| !matches!(symbol, Symbol::Function(_)));
        let inputs = self.provided_names().iter().chain(self.open_input_names()).copied();
        values.map(|(name, _)| name.text).chain(INPUTS).chain(inputs)
    }

    fn function_names(&self) -> impl Iterator<Item = &'s str> {
        let functions = self.declared.iter().filter(|(_, symbol)| matches!(symbol, Symbol::Function(_)));
        functions.map(|(name, _)| name.text)
    }
}

/// Returns the name of every function that either profile has built in.
pub fn builtins() -> impl Iterator<Item = &'static str> {
    let closed =
        BUILTINS.into_iter().chain(library::EXTENDED_BUILTINS).chain(prelude::PUBLIC.iter().copied());
    closed.chain(library::OPEN_BUILTINS).chain(prelude::OPEN.iter().copied())
}

/// Returns the range of each expression before a source's first error, in source order. Inside a function, the
/// ranges hold for every value of its parameters.
pub fn infer(source: &str) -> Vec<Inferred> {
    if source.len() > Material::MAX_SOURCE_BYTES {
        return Vec::new();
    }
    let Ok(lexed) = tokenize(source, Profile::Base) else { return Vec::new() };
    let mut parser = Parser::new(source, &lexed);
    let _ = parser.program();
    parser.inferred.sort_by_key(|seen| (seen.span.start, seen.span.end));
    parser.inferred.dedup_by_key(|seen| seen.span);
    parser.inferred
}

pub fn compile(source: &str) -> Result<Compiled> {
    compile_as(source, Profile::Base)
}

/// Compiles under `profile`, unless the source opts in to the extended one.
pub fn compile_as(source: &str, profile: Profile) -> Result<Compiled> {
    if source.len() > Material::MAX_SOURCE_BYTES {
        let message = format!("the source is longer than its limit of {} bytes", Material::MAX_SOURCE_BYTES);
        return Err(Diagnostic::error(Code::Budget, Span::default(), message)
            .hint("comments count too")
            .into());
    }
    let lexed = tokenize(source, profile)?;
    let mut parser = Parser::new(source, &lexed);
    let outcome = parser.program();
    let mut errors = parser.errors;
    let root = match outcome {
        Ok(root) => Some(root),
        Err(error) => {
            errors.push(CompileError { unread: Some(parser.cursor.unread()), ..*error });
            None
        }
    };
    errors.retain(|error| !error.is_cascade());
    if !errors.is_empty() {
        let first = errors.remove(0);
        return Err(Box::new(CompileError { later: errors, ..first }));
    }
    let (id, outputs) = root.expect("a cascading error follows a real one");
    let mut uniforms = parser.uniforms;
    let mut warnings = steps::apply(&lexed.trivia, &mut uniforms);
    warnings.append(&mut parser.warnings);
    let roots: Vec<NodeId> = outputs.0.iter().map(|&(_, node)| node).collect();
    let (tree, copies) = parser.builder.tree.pruned_with_copies(&roots);
    let copied = |(field, node): (_, NodeId)| (field, copies[node.0].expect("a root is kept"));
    let mut images = parser.builder.images;
    for node in &tree.nodes {
        if let Op::Sample { image, .. } = node.op {
            images[usize::from(image)].is_read = true;
        }
    }
    Ok(Compiled {
        source: source.to_owned(),
        id: id.to_owned(),
        uniforms,
        images,
        tree,
        outputs: Outputs(outputs.0.into_iter().map(copied).collect()),
        provenance: Provenance::new(
            &parser.outline,
            &parser.milestones,
            &parser.marks,
            &parser.builder.tree,
            &copies,
        ),
        charge: parser.builder.charge,
        profile: lexed.profile,
        period: parser.period,
        warnings,
    })
}
