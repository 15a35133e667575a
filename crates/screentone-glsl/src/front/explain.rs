//! The errors of glslang's log, put in plain words at the user's own tokens.

use std::ops::Range;

use screentone_ir::{Code, nearest_name};

use super::glslang::LoggedError;
use super::outline::Declared;
use super::rewrite::{OWN, token_of_line};
use super::unit::Unit;
use crate::diagnostic::MAX_DIAGNOSTICS;
use crate::lexer::Kind;
use crate::names::{self, Class};
use crate::{Diagnostic, Interface, directive};

const NO_CONVERSIONS: &str = "GLSL ES never converts by itself; write `1.0` for `1`, or `float(n)` for `n`";

/// What other shading languages call things.
const HABITS: [(&str, &str); 19] = [
    ("lerp", "mix"),
    ("frac", "fract"),
    ("fmod", "mod"),
    ("atan2", "atan"),
    ("rsqrt", "inversesqrt"),
    ("saturate", "clamp(x, 0.0, 1.0)"),
    ("ddx", "dFdx"),
    ("ddy", "dFdy"),
    ("tex2D", "texture"),
    ("fma", "a * b + c"),
    ("float2", "vec2"),
    ("float3", "vec3"),
    ("float4", "vec4"),
    ("float2x2", "mat2"),
    ("float3x3", "mat3"),
    ("double", "float"),
    ("half", "float"),
    ("PI", "radians(180.0)"),
    ("M_PI", "radians(180.0)"),
];

/// Turns logged errors into diagnostics, with what it knows of the shader that they are about.
pub struct Explainer<'a> {
    pub unit: &'a Unit<'a>,
    pub sources: &'a [String],
    pub interface: &'a Interface,
}

impl LoggedError {
    /// The token that it is at, in a text from [`super::rewrite`].
    pub fn token(&self) -> Option<usize> {
        self.place.as_ref().map(|&(_, line)| token_of_line(line))
    }

    pub fn is_about_overloads(&self) -> bool {
        self.reason.starts_with("no matching overloaded function")
    }
}

/// Gives glslang's words the form of a diagnostic's message, with no capital and no full stop.
pub fn sentence(reason: &str) -> String {
    let mut sentence = reason.trim_end_matches(['.', ':', ' ']).replace(OWN, "");
    if sentence.chars().nth(1).is_some_and(|second| second.is_ascii_lowercase()) {
        sentence[..1].make_ascii_lowercase();
    }
    sentence
}

/// Turns glslang's description of a type, such as `temp highp 3-component vector of float`, into GLSL's name for it.
fn type_name(described: &str) -> String {
    let words: Vec<&str> = described.split_whitespace().collect();
    let number = |ending| words.iter().find_map(|word| word.strip_suffix(ending));
    if described.contains("structure") {
        return "a struct".to_owned();
    }
    let scalar = words.last().copied().unwrap_or_default();
    let shape = words.windows(2).find(|pair| pair[1] == "matrix").and_then(|pair| pair[0].split_once('X'));
    let element = match (number("-component"), shape) {
        (Some(count), _) => format!("{}vec{count}", if scalar == "float" { "" } else { &scalar[..1] }),
        (_, Some((columns, rows))) if columns == rows => format!("mat{columns}"),
        (_, Some((columns, rows))) => format!("mat{columns}x{rows}"),
        _ => scalar.to_owned(),
    };
    match number("-element") {
        Some(len) => format!("`{element}[{len}]`"),
        None => format!("`{element}`"),
    }
}

impl Explainer<'_> {
    /// Explains a log. Only the first error in a statement is kept, since the rest mostly follow from it.
    pub fn explain(&self, logged_errors: &[LoggedError]) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let mut statement_end = 0;
        for logged in logged_errors {
            let Some(at) = logged.token() else { return self.link_error(&logged.reason).into() };
            let at = at.min(self.unit.tokens.len() - 1);
            // glslang puts the error of an initialiser at the name that is declared.
            let is_initialiser = matches!(logged.subject.as_str(), "=" | "uniform" | "initializer");
            let at = if is_initialiser && self.unit.tokens.text(at + 1) == "=" { at + 1 } else { at };
            let is_added = self.unit.tokens.list[at].origin.is_none();
            if !errors.is_empty() && (at < statement_end || is_added) {
                continue;
            }
            let statement = self.statement(at);
            statement_end = statement.end + 1;
            errors.push(self.diagnose(at, logged).hints(self.decimal_comma(statement)));
            if errors.len() == MAX_DIAGNOSTICS {
                break;
            }
        }
        errors
    }

    /// Returns the tokens of the statement around this one.
    fn statement(&self, at: usize) -> Range<usize> {
        let tokens = &self.unit.tokens;
        let divides = |&at: &usize| matches!(tokens.text(at), ";" | "{" | "}" | "");
        let start = (0..at).rfind(divides).map_or(0, |before| before + 1);
        let end = (at..=tokens.len()).find(divides).unwrap_or(at);
        start..end
    }

    /// Explains one logged error, which is at the token `at`.
    fn diagnose(&self, at: usize, logged: &LoggedError) -> Diagnostic {
        let reason = logged.reason.as_str();
        let word = self.unit.tokens.text(at);
        let subject = logged.subject.replace(OWN, "");
        let quoted: Vec<&str> = reason.split('\'').skip(1).step_by(2).collect();
        let mismatch = |message: String, [a, b]: [&str; 2]| {
            let mixes =
                a.contains("float") != b.contains("float") && (a.contains("int") || b.contains("int"));
            Diagnostic::error(Code::Type, self.unit.place(at), message)
                .hint_if(mixes && !self.unit.is_desktop(), NO_CONVERSIONS)
        };
        let combining = |operator: &str, left: &str, right: &str| {
            let message =
                format!("`{operator}` cannot combine {} with {}", type_name(left), type_name(right));
            let is_remainder = operator.starts_with('%') && left.contains("float");
            mismatch(message, [left, right]).hint_if(is_remainder, "for floats, write `mod(a, b)`")
        };
        let is_compound = word.len() > 1 && word.ends_with('=');
        match quoted[..] {
            _ if reason.starts_with("syntax error") => self.syntax(at, reason),
            // The parser's stack is full.
            _ if reason.starts_with("memory exhausted") => {
                Diagnostic::error(Code::Budget, self.unit.place(at), "this is nested too deeply to compile")
            }
            _ if reason == "undeclared identifier" => self.unknown(at, "is not declared"),
            _ if logged.is_about_overloads() => self.call(at),
            _ if reason.starts_with("Reserved word") => {
                Diagnostic::error(Code::Syntax, self.unit.place(at), format!("`{word}` is a reserved word"))
                    .hints([self.hint(at).unwrap_or_else(|| "choose another name".into())])
            }
            _ if subject == "uniform" && reason.starts_with("cannot initialize")
                || subject == "initializer" && self.is_in_uniform(at) =>
            {
                let message = "a uniform's initialiser must be a constant, and `#version 300 es` allows none";
                Diagnostic::error(Code::Type, self.unit.place(at), message)
                    .hints(["make it `const`, or give it a default with `// @slider NAME MIN MAX DEFAULT`"])
            }
            // glslang reports every error of `%=` and its like as a failed conversion.
            [from, to] if reason.starts_with("cannot convert from") && is_compound => {
                combining(word, to, from)
            }
            [from, to] if reason.starts_with("cannot convert from") => {
                mismatch(format!("expected {}, found {}", type_name(to), type_name(from)), [from, to])
            }
            [operator, left, right] if reason.starts_with("wrong operand types") => {
                combining(if operator == ":" { "?:" } else { operator }, left, right)
            }
            _ => {
                let about = if subject.trim().is_empty() { String::new() } else { format!("`{subject}`: ") };
                Diagnostic::error(Code::Type, self.unit.place(at), about + &sentence(reason))
            }
        }
    }

    fn is_in_uniform(&self, at: usize) -> bool {
        self.statement(at).any(|at| self.unit.tokens.text(at) == "uniform")
    }

    /// Explains a syntax error. glslang names only the token that it stopped at, so this looks for the cause: an open
    /// bracket, an unknown type or a missing `;`.
    fn syntax(&self, at: usize, reason: &str) -> Diagnostic {
        let tokens = &self.unit.tokens;
        let last = (0..at).rfind(|&at| tokens.list[at].origin.is_some()).unwrap_or(0);
        let is_unclosed = |&open: &usize| {
            matches!(tokens.text(open), "(" | "[" | "{") && tokens.partner(open) == tokens.len()
        };
        let unclosed = (0..=at).rfind(is_unclosed).filter(|&open| tokens.list[open].origin.is_some());
        if tokens.list[at].origin.is_none() || reason.contains("unexpected end of file") {
            return match unclosed {
                Some(open) => Diagnostic::error(
                    Code::Syntax,
                    self.unit.place(open),
                    format!("this `{}` is never closed", tokens.text(open)),
                ),
                None => Diagnostic::error(Code::Syntax, self.unit.place(last), "the source ends too early"),
            };
        }
        let starts_statement = last == self.statement(at).start
            || matches!(tokens.before(last, 1), "(" | "," | "const" | "uniform" | "in" | "out");
        let is_type = |word| {
            names::classify(word).is_some()
                || (0..last).any(|at| tokens.text(at) == word && tokens.before(at, 1) == "struct")
        };
        let is_same_line = tokens.list[last].origin == tokens.list[at].origin;
        if tokens.is_word(at)
            && tokens.is_word(last)
            && starts_statement
            && is_same_line
            && !is_type(tokens.text(last))
        {
            return self.unknown(last, "is not a type");
        }
        let error =
            Diagnostic::error(Code::Syntax, self.unit.place(at), format!("unexpected `{}`", tokens.text(at)));
        let could_end = tokens.list[last].kind != Kind::Symbol
            || matches!(tokens.text(last), ")" | "]" | "++" | "--" | "}");
        match unclosed {
            Some(open) if open != at => error.label(self.unit.place(open), "this is never closed"),
            _ if could_end
                && (!is_same_line || tokens.text(at) == "}")
                && tokens.list[at].origin.is_some() =>
            {
                error
                    .label(self.unit.place(last), "a `;` may be missing after this")
                    .hints([format!("end the statement with `;` after `{}`", tokens.text(last))])
            }
            _ => error,
        }
    }

    /// Makes the error for an unknown name. `predicate` completes its message.
    fn unknown(&self, at: usize, predicate: &str) -> Diagnostic {
        let message = format!("`{}` {predicate}", self.unit.tokens.text(at));
        Diagnostic::error(Code::Type, self.unit.place(at), message).hints(self.hint(at))
    }

    /// Guesses what an unknown name was meant as.
    fn hint(&self, at: usize) -> Option<String> {
        let tokens = &self.unit.tokens;
        let word = self.unit.tokens.text(at);
        let directives = self.sources.iter().flat_map(|source| directive::scan(0, source)).flatten();
        let wanted = directives.filter_map(|directive| match directive.uniform() {
            Some((name, ty)) if name == word => Some(ty.to_owned()),
            _ => None,
        });
        let provided = self.interface.explicit.iter().filter(|uniform| uniform.name == word);
        let provided = provided.map(|uniform| uniform.type_name.clone());
        if let Some(ty) = wanted.chain(provided).next() {
            return Some(format!("declare it with `uniform {ty} {word};`"));
        }
        let globals =
            self.unit.declarations.iter().filter(|declared| !matches!(declared.what, Declared::Local { .. }));
        if globals.clone().any(|declared| declared.name > at && tokens.text(declared.name) == word) {
            return Some(format!("`{word}` is declared further down; GLSL needs it before its first use"));
        }
        if let Some((_, ours)) = HABITS.into_iter().find(|&(theirs, _)| theirs == word) {
            return Some(format!("GLSL ES writes this as `{ours}`"));
        }
        let own = (0..at)
            .rev()
            .filter(|&at| tokens.is_word(at) && tokens.list[at].origin.is_some())
            .map(|at| tokens.text(at));
        let built_in = names::in_class(Class::Function).chain(names::in_class(Class::Type));
        let implicit = self.interface.implicit.iter().map(|uniform| uniform.name.as_str());
        let known = own.chain(built_in).chain(implicit);
        nearest_name(word, known.filter(|&name| name != word))
            .map(|nearest| format!("did you mean `{nearest}`?"))
    }

    /// Explains a call that fits no overload. The token `close` ends its arguments.
    fn call(&self, close: usize) -> Diagnostic {
        let tokens = &self.unit.tokens;
        let open = tokens.partner(close).min(close);
        let name = tokens.before(open, 1);
        let at = open.saturating_sub(1);
        if name == "mainImage" && tokens.list[at].origin.is_none() {
            let message = "`mainImage` must take `(out vec4 fragColor, in vec2 fragCoord)`";
            return Diagnostic::error(Code::Type, self.unit.entry.clone(), message);
        }
        let earlier = self
            .unit
            .declarations
            .iter()
            .filter(|declared| declared.what == Declared::Function && declared.name < at);
        let own: Vec<usize> =
            earlier.map(|function| function.name).filter(|&at| tokens.text(at) == name).take(3).collect();
        if own.is_empty()
            && self.unit.classify(name).is_none()
            && names::modern_texture_function(name).is_none()
        {
            return self.unknown(at, "is not a function");
        }
        let is_whole_argument = |at: usize| {
            matches!(tokens.before(at, 1), "(" | "," | "-") && matches!(tokens.text(at + 1), ")" | ",")
        };
        let passes_integer = (open..close).any(|at| self.is_integer(at) && is_whole_argument(at));
        let message = format!("`{name}` does not take these arguments");
        let mut error = Diagnostic::error(Code::Type, self.unit.place(at), message);
        for declaration in own {
            error = error.label(self.unit.place(declaration), "it is declared here");
        }
        error.hint_if(passes_integer && !self.unit.is_desktop(), NO_CONVERSIONS)
    }

    fn is_integer(&self, at: usize) -> bool {
        self.unit.tokens.text(at).parse::<u64>().is_ok()
    }

    /// Gives a hint if the statement seems to have a decimal comma. That is a comma between two whole numbers, with no
    /// space beside it and no third number after it.
    fn decimal_comma(&self, mut statement: Range<usize>) -> Option<String> {
        let tokens = &self.unit.tokens;
        let comma = statement.find(|&at| {
            at > 0 && tokens.text(at) == "," && self.is_integer(at - 1) && self.is_integer(at + 1)
        })?;
        let place = tokens.place(comma)?;
        let typed = [tokens.before(comma, 1), tokens.text(comma + 1)].join(",");
        let source = self.sources.get(place.file)?;
        let after =
            source[place.find(source).start..].strip_prefix(',')?.strip_prefix(tokens.text(comma + 1))?;
        let is_list = after.strip_prefix(',').is_some_and(|rest| !rest.starts_with(' '));
        if is_list {
            return None;
        }
        Some(format!("if `{typed}` is one number, write a decimal point, not a decimal comma"))
    }

    /// Explains an error in linking, which has no place. Its reason names a function as `name(` and the types of its
    /// parameters.
    fn link_error(&self, reason: &str) -> Diagnostic {
        let named = reason.lines().nth(1).and_then(|line| line.trim().split_once('('));
        let name = named.map_or("", |(name, _)| names::original(name));
        let function = self.unit.declarations.iter().rfind(|declared| {
            declared.what == Declared::Function && self.unit.tokens.text(declared.name) == name
        });
        let place =
            function.map_or_else(|| self.unit.entry.clone(), |function| self.unit.place(function.name));
        let first = reason.lines().next().unwrap_or_default();
        let message = if first.starts_with("Recursion") {
            format!("`{name}` is recursive, which GLSL does not allow")
        } else if first.starts_with("No function definition") {
            format!("`{name}` is declared, but never defined")
        } else {
            sentence(first)
        };
        Diagnostic::error(Code::Type, place, message)
    }
}
