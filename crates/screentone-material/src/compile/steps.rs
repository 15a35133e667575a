//! Reads the steps of sliders from comments of the form `// @step NAME VALUE`.
//!
//! They are comments so that other compilers of the language accept the source. For the same reason, a
//! mistake in one is only a warning.

use screentone_ir::{Code, Diagnostic, Span, nearest_name};

use super::lexer::is_space;
use super::{Kind, Token};
use crate::Uniform;

const KEYWORD: &str = "@step";

/// Sets the steps that line comments give, and warns of those that it cannot use.
pub fn apply(trivia: &[Token], uniforms: &mut [Uniform]) -> Vec<Diagnostic> {
    let mut set_at: Vec<Option<Span>> = vec![None; uniforms.len()];
    let mut warnings = Vec::new();
    for &comment in trivia.iter().filter(|token| token.kind == Kind::LineComment) {
        match read(comment, uniforms) {
            Ok(None) => {}
            Ok(Some((index, step))) => {
                uniforms[index].step = step;
                if let Some(earlier) = set_at[index].replace(comment.span) {
                    let message =
                        format!("the step of `{}` is given twice; the last holds", uniforms[index].name);
                    warnings.push(
                        Diagnostic::warning(Code::Type, comment.span, message).label(earlier, "also here"),
                    );
                }
            }
            Err(warning) => warnings.push(warning),
        }
    }
    warnings
}

/// Returns the index of the uniform that a comment names and its step, or `None` for an ordinary comment.
fn read(comment: Token, uniforms: &[Uniform]) -> Result<Option<(usize, f64)>, Diagnostic> {
    let ignored =
        |code, at: Token, why: String| Diagnostic::warning(code, at.span, format!("{why}; it is ignored"));
    let words = words(comment);
    let (name, value) = match words[..] {
        [keyword, name, value] if keyword.is(KEYWORD) => (name, value),
        [keyword, ..] if keyword.is(KEYWORD) => {
            let warning =
                ignored(Code::Syntax, comment, "this `@step` does not have just a name and a number".into());
            return Err(warning.hint("write it as in `// @step density .25`"));
        }
        [keyword, _, _]
            if keyword.text.starts_with('@') && nearest_name(keyword.text, [KEYWORD]).is_some() =>
        {
            return Err(ignored(Code::Syntax, keyword, format!("{keyword} is not known"))
                .hint("did you mean `@step`?"));
        }
        _ => return Ok(None),
    };
    let names: Vec<&str> = uniforms.iter().map(|uniform| uniform.name.as_str()).collect();
    let Some(index) = names.iter().position(|known| name.is(known)) else {
        let mut warning =
            ignored(Code::Type, name, format!("this `@step` is for {name}, which is not a uniform"));
        if let Some(nearest) = nearest_name(name.text, names) {
            warning = warning.hint(format!("did you mean `{nearest}`?"));
        }
        return Err(warning);
    };
    let read_step = |text: &str| crate::number::read(text).filter(|&step| step > 0.0);
    if let Some(step) = read_step(value.text) {
        if uniforms[index].is_whole() && step != libm::floor(step) {
            return Err(ignored(
                Code::Range,
                value,
                format!("{name} is a whole number, and the step {value} is not"),
            ));
        }
        return Ok(Some((index, step)));
    }
    Err(match read_step(&value.text.replace(',', ".")) {
        Some(step) => ignored(Code::Syntax, value, format!("the step {value} has a decimal comma"))
            .hint(format!("write a point: `{step}`")),
        None => ignored(Code::Range, value, format!("the step {value} is not a number above zero")),
    })
}

/// Splits the text after the `//` into words, each with its own span.
fn words(comment: Token) -> Vec<Token> {
    let mut start = comment.span.start + 2;
    let pieces = comment.text[2..].split(is_space).map(|text| {
        let span = Span { start, end: start + text.encode_utf16().count() as u32 };
        // Every space is one UTF-16 unit.
        start = span.end + 1;
        Token { text, span, ..comment }
    });
    pieces.filter(|word| !word.text.is_empty()).collect()
}
