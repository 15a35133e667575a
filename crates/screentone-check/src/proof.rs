//! Tries to prove that a program is the same expression at both ends of a span.
//!
//! It interprets both ends at once, in real numbers. Whatever moves along the span may pass only through continuous
//! operations, so that its value at an end is also its limit there. The proof gives up at a branch or a loop.

use std::f64::consts::TAU;

use screentone_ir::{Element, Expr, Function, Input, Op, Program, Stmt, Type, Valid};

use crate::Span;

/// The relative error allowed in a whole number of turns. 2π is written as an `f32`, as may be what multiplies it,
/// and each is off by up to 2^-24 of itself.
const TURN_ROUNDING: f64 = 1.0 / (1 << 22) as f64;

/// What is known of how a value changes from the start of the span to its end.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    /// A float that is the same everywhere.
    Number(f64),
    /// A value that does not change along the span, though it may vary across it.
    Invariant,
    /// A value that goes continuously from one known number to another.
    Between(f64, f64),
    /// A continuous value that ends this much above where it starts.
    Gains(f64),
    Unknown,
}

use Term::{Between, Gains, Invariant, Number, Unknown};

impl Term {
    fn ends(self) -> Option<(f64, f64)> {
        match self {
            Number(number) => Some((number, number)),
            Between(start, end) => Some((start, end)),
            _ => None,
        }
    }

    fn gain(self) -> Option<f64> {
        match self {
            Number(_) | Invariant => Some(0.0),
            Between(start, end) => Some(end - start),
            Gains(gain) => Some(gain),
            Unknown => None,
        }
    }

    fn is_invariant(self) -> bool {
        matches!(self, Number(_) | Invariant)
    }

    fn agrees(self) -> bool {
        self.gain() == Some(0.0)
    }
}

/// Returns whether the colour is proved to be the same at both ends. `words` are the uniforms at each end.
pub fn ends_agree(program: &Program, span: Span, size: [u32; 2], words: [&[u32]; 2]) -> bool {
    let mut first_words = Vec::new();
    let mut next_word = 0;
    for uniform in &program.uniforms {
        first_words.push(next_word);
        next_word += uniform.len;
    }
    let variables = program.variables.iter().map(|variable| vec![Invariant; variable.len as usize]).collect();
    let mut run = Run { program, span, size, words, first_words, variables };
    let entry = program.functions.last().expect("a program has an entry");
    let colour = stacker::grow(Valid::STACK_BYTES, || run.call(entry, &[]));
    colour.is_some_and(|colour| colour.into_iter().all(Term::agrees))
}

struct Run<'a> {
    program: &'a Program,
    span: Span,
    size: [u32; 2],
    words: [&'a [u32]; 2],
    first_words: Vec<u32>,
    variables: Vec<Vec<Term>>,
}

impl Run<'_> {
    fn call(&mut self, function: &Function, arguments: &[Term]) -> Option<Vec<Term>> {
        let mut terms = arguments.to_vec();
        terms.resize(function.types.len(), Unknown);
        let mut locals = Vec::new();
        for stmt in &function.body {
            let terms_of =
                |values: &[screentone_ir::Value]| values.iter().map(|at| terms[at.index()]).collect();
            match stmt {
                Stmt::Let(value, Expr::Op(op, operands)) => {
                    let operands: Vec<Term> = terms_of(operands);
                    terms[value.index()] = self.apply(*op, &operands);
                }
                Stmt::Let(value, expr) => {
                    terms[value.index()] = self.read(expr, function.types[value.index()])
                }
                Stmt::Store { variable, element: Element::At(at), value } => {
                    self.variables[variable.index()][*at as usize] = terms[value.index()];
                    if self.program.variables[variable.index()].owner.is_some() {
                        locals.push((*variable, *at));
                    }
                }
                Stmt::Call { function, arguments, results } => {
                    let arguments: Vec<Term> = terms_of(arguments);
                    let returned = self.call(&self.program.functions[function.index()], &arguments)?;
                    for (value, term) in results.iter().zip(returned) {
                        terms[value.index()] = term;
                    }
                }
                Stmt::Return(values) => {
                    // The function's variables are zero again at its next call.
                    for (id, at) in locals {
                        self.variables[id.index()][at as usize] = Invariant;
                    }
                    return Some(terms_of(values));
                }
                _ => return None,
            }
        }
        None
    }

    fn read(&self, expr: &Expr, ty: Type) -> Term {
        let float = |bits: u32| f64::from(f32::from_bits(bits));
        let [width, height] = self.size.map(f64::from);
        match *expr {
            Expr::Const(bits) if ty == Type::F32 => Number(float(bits)),
            Expr::Input(Input::Width) => Number(width),
            Expr::Input(Input::Height) => Number(height),
            Expr::Input(Input::X) if self.span == Span::Width => Between(0.0, width),
            Expr::Input(Input::Y) if self.span == Span::Height => Between(0.0, height),
            Expr::Const(_) | Expr::Input(_) => Invariant,
            Expr::Uniform(uniform, component) => {
                let at = (self.first_words[uniform.index()] + component) as usize;
                let [start, end] = self.words.map(|words| words[at]);
                match (ty, start == end) {
                    (Type::F32, true) => Number(float(start)),
                    (Type::F32, false) => Between(float(start), float(end)),
                    (_, true) => Invariant,
                    (_, false) => Unknown,
                }
            }
            Expr::Load(variable, Element::At(at)) => self.variables[variable.index()][at as usize],
            _ => Unknown,
        }
    }

    fn apply(&self, op: Op, operands: &[Term]) -> Term {
        let arithmetic = |a: f64, b: f64| match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            _ => a / b,
        };
        let gains = |gain: Option<f64>| gain.map_or(Unknown, Gains);
        match (op, operands) {
            (Op::Neg, &[term @ (Number(_) | Between(..) | Gains(_))]) => {
                self.apply(Op::Mul, &[term, Number(-1.0)])
            }
            (Op::Add | Op::Sub | Op::Mul | Op::Div, &[Number(a), Number(b)]) => Number(arithmetic(a, b)),
            (Op::Clamp, &[Number(x), Number(low), Number(high)]) => Number(x.max(low).min(high)),
            (Op::Clamp, &[Between(start, end), Number(low), Number(high)]) => {
                Between(start.max(low).min(high), end.max(low).min(high))
            }
            _ if operands.iter().all(|term| term.is_invariant()) => Invariant,
            (Op::Add | Op::Sub | Op::Mul, &[a, b]) | (Op::Div, &[a, b @ Number(_)])
                if let (Some(a), Some(b)) = (a.ends(), b.ends()) =>
            {
                Between(arithmetic(a.0, b.0), arithmetic(a.1, b.1))
            }
            (Op::Add | Op::Sub, &[a, b]) => gains(a.gain().zip(b.gain()).map(|(a, b)| arithmetic(a, b))),
            (Op::Mul | Op::Div, &[term, Number(factor)]) | (Op::Mul, &[Number(factor), term]) => {
                gains(term.gain().map(|gain| arithmetic(gain, factor)))
            }
            (Op::Sin | Op::Cos, &[angle]) => {
                let is_whole_turns =
                    |gain: f64| (gain - (gain / TAU).round() * TAU).abs() <= gain.abs() * TURN_ROUNDING;
                if angle.gain().is_some_and(is_whole_turns) { Gains(0.0) } else { Unknown }
            }
            _ if self.is_continuous(op, operands) && operands.iter().all(|term| term.agrees()) => Gains(0.0),
            _ => Unknown,
        }
    }

    fn is_continuous(&self, op: Op, operands: &[Term]) -> bool {
        match (op, operands) {
            (Op::Mul | Op::Abs | Op::Min | Op::Max | Op::Clamp | Op::Mix | Op::Exp | Op::Tanh, _) => true,
            (Op::SmoothStep, [Number(low), Number(high), _]) => low != high,
            (Op::Select, [condition, ..]) => condition.is_invariant(),
            // These are continuous only inside their domains, which only a material is known to stay within.
            (Op::Sqrt | Op::Log | Op::Div, _) => self.program.encoding.is_of_material(),
            _ => false,
        }
    }
}
