//! Records the syntax tree while the parser compiles, for the exporters, which keep the author's names and comments.

use screentone_ir::Span;

use super::{Kind, Parser, Symbol, Token, tokenize};
use crate::Material;
use crate::provenance::Milestone;
use crate::syntax::{Aside, Declaration, Declared, Expr, Form, Syntax};
use crate::tree::{NodeId, Op, Type};

impl Material {
    /// Returns the material's syntax tree, with nothing expanded.
    pub fn syntax(&self) -> Syntax {
        let lexed = tokenize(self.source(), self.profile()).expect("it has compiled");
        let mut parser = Parser::new(self.source(), &lexed);
        assert!(parser.program().is_ok(), "it has compiled");
        Syntax {
            start: lexed.tokens[0].span.start,
            declarations: parser.outline,
            asides: asides(&lexed.trivia),
        }
    }
}

impl Parser<'_> {
    /// Replaces the expressions from index `first` on by one that has them as its parts, and gives its height.
    pub(super) fn record(&mut self, form: Form, span: Span, ty: Type, first: usize) -> u32 {
        let at = if let Form::Operator(_, at) = form { at } else { span.start };
        // The user cannot see the prelude's text, so what that makes is left to the call.
        if !self.inside.as_ref().is_some_and(|(function, _)| function.is_prelude) {
            self.marks.push((at, self.builder.tree.nodes.len()));
        }
        let parts = self.written.split_off(first);
        let height = 1 + parts.iter().map(|part| part.height).max().unwrap_or(0);
        self.written.push(Expr { span, form, ty, height, parts });
        height
    }

    /// Returns the form of the atom that starts with `first` and has just been compiled to `node`.
    pub(super) fn form_of_atom(&mut self, first: Token, node: NodeId) -> Form {
        if let Some(form) = self.respelt.take() {
            return form;
        }
        let text = first.text.to_owned();
        let is_call = self.cursor.previous().is(")");
        match (first.kind, self.builder.tree[node].op) {
            (Kind::Number, Op::Float(value)) => Form::Number(value),
            (Kind::Word, _) if !is_call => Form::Name(text),
            (Kind::Word, _) if matches!(self.lookup(&text), Some((_, Symbol::Function(_)))) => {
                Form::Call(text)
            }
            (_, Op::Color(color)) if first.kind == Kind::Hash || first.is("rgb") => Form::Color(color.bytes),
            (Kind::Word, _) => Form::Builtin(text),
            _ if first.is("(") => Form::Group,
            _ => Form::Sign(text),
        }
    }

    /// Takes the expression that was read last.
    pub(super) fn last_written(&mut self) -> Expr {
        self.written.pop().expect("an expression was read")
    }

    /// Records the declaration that ends with the token just read.
    pub(super) fn record_declaration(&mut self, declared: Declared) {
        let value = match (&declared, self.declared.last()) {
            (Declared::Let { .. }, Some((_, Symbol::Let(node)))) => Some(*node),
            _ => None,
        };
        self.milestones.push(Milestone { nodes: self.builder.tree.nodes.len(), value });
        self.outline.push(Declaration { span: self.start.to(self.cursor.previous().span), declared });
    }
}

/// Splits white space and comments into line ends and single lines of comment.
fn asides(trivia: &[Token]) -> Vec<Aside> {
    let mut asides = Vec::new();
    for token in trivia {
        let inside = token.text.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/"));
        let comment = token.text.strip_prefix("//").or(inside);
        let text = comment.unwrap_or(token.text).replace("\r\n", "\n");
        let at = token.span.start;
        for (index, line) in text.split(['\n', '\r', '\u{2028}', '\u{2029}']).enumerate() {
            if index > 0 {
                asides.push(Aside { at, comment: None });
            }
            if comment.is_some() {
                asides.push(Aside { at, comment: Some(line.to_owned()) });
            }
        }
    }
    asides
}
