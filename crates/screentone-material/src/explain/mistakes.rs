//! Hints for the common mistakes that people bring from GLSL, from word processors and from written maths.

use screentone_ir::{Code, Diagnostic, Span, nearest_name};

use super::quoted_list;
use crate::compile::{Kind, Token};
use crate::tree::Type;

const DECLARATIONS: [&str; 4] = ["uniform", "fn", "let", "fragment"];
const ORDER: &str =
    "the order is every `@uniform`, every `@fn`, every `@let`, then `@fragment { color: …; }`";
const COORDINATES: &str = "the coordinates are the two floats `uv_u` and `uv_v`";
const NO_VECTORS: &str =
    "there are no vectors: write a color as `#RRGGBB` or `rgb(255, 128, 0)`, and blend with `mix`";
const NO_BRANCHES: &str =
    "there are no comparisons or branches: blend with `mix(a, b, smoothstep(0, .01, x))`";
const NO_REMAINDER: &str = "write the remainder of `x` by 4 as `fract(x / 4) * 4`";

/// Reports a character that begins no token, and suggests what was meant.
pub fn foreign_character(
    character: char,
    span: Span,
    previous: Option<&Token>,
    is_extended: bool,
) -> Diagnostic {
    let follows_word = previous.is_some_and(|token| token.kind == Kind::Word && token.span.end == span.start);
    let no_text = "the language has no quoted text; remove the quotes";
    let either = |base, extended| if is_extended { extended } else { base };
    let (name, hint) = match character {
        '‘' | '’' | '‚' | '“' | '”' | '„' => ("a curly quote", no_text),
        '"' | '\'' | '«' | '»' => ("a quote", no_text),
        '`' => ("a backtick", "remove what is left of the Markdown around the code"),
        '–' | '—' | '―' | '‒' => ("a long dash", "type a plain `-`"),
        '−' | '‐' | '‑' | '－' => ("a Unicode minus or hyphen", "type a plain `-`"),
        '×' | '·' | '⋅' | '∗' => ("a multiplication sign", "type `*`"),
        '÷' => ("a division sign", "type `/`"),
        'π' => ("the letter pi", either("write `3.141592653589793`", "write `pi`")),
        '°' => ("a degree sign", "turn degrees into an angle with `radians(90)`"),
        '…' => ("an ellipsis", "it stands for something that is left for you to write"),
        '！'..='～' => ("a full-width character", "type its plain ASCII form"),
        '=' => (
            "an equals sign",
            "name a value with `@let name: float(…);`, and give the result with `color: …;`",
        ),
        '^' | '²' | '³' => ("a power sign", "write a power as `pow(x, 2)`"),
        '%' => ("a percent sign", either(NO_REMAINDER, "write a remainder as `mod(x, 4)`")),
        '<' | '>' | '?' | '!' | '&' | '|' => (
            "a comparison or logic sign",
            either(NO_BRANCHES, "compare with `step(edge, x)` or `select(x, edge, below, otherwise)`"),
        ),
        '[' | ']' => ("a square bracket", "group with `(` and `)`; there are no arrays"),
        '.' if follows_word => ("a dot", "values have no components; the coordinates are `uv_u` and `uv_v`"),
        '.' => ("a dot", "a decimal point needs a digit beside it, as in `.5`"),
        _ if character.is_alphabetic() => {
            ("a letter outside ASCII", "names use A to Z, digits and `_`; comments take any script")
        }
        _ if character.is_ascii_graphic() || character.escape_debug().len() == 1 => {
            ("a symbol", "remove it, or put it in a comment")
        }
        _ => ("an invisible character", "delete it; it may have come with pasted text"),
    };
    let code_point = format!("U+{:04X}", u32::from(character));
    let is_printable = character.is_ascii_graphic() || character.escape_debug().len() == 1;
    let shown = if character == '`' || !is_printable {
        code_point
    } else if character.is_ascii_graphic() {
        format!("`{character}`")
    } else {
        format!("`{character}`, {code_point}")
    };
    Diagnostic::error(Code::Syntax, span, format!("{name} ({shown}) is not part of the material language"))
        .hint(hint)
}

/// Adds a hint to the error for a source that does not begin with `@`, if it looks like GLSL.
pub fn not_a_material(error: Diagnostic, tokens: &[Token]) -> Diagnostic {
    if tokens.iter().any(|token| matches!(token.text, "void" | "#version" | "precision")) {
        return error.hint("this looks like GLSL, which goes in a file whose name ends in `.glsl`");
    }
    error
}

/// Reports that `found` stands where a declaration should, or where its keyword should if `after_at` is set.
pub fn not_a_declaration(found: Token, after_at: bool) -> Diagnostic {
    let error = |message: String| found.error(Code::Syntax, message);
    let keyword = found.text;
    let nearest = nearest_name(keyword, DECLARATIONS);
    if !after_at {
        if found.is("}") || found.kind == Kind::End {
            return error("the material has no `@fragment`".to_owned())
                .hint("give its color last: `@fragment { color: #fff; }`");
        }
        let hint = match nearest {
            Some(nearest) => format!("a declaration begins with `@`: `@{nearest}`"),
            None if found.is(";") => "remove this `;`".to_owned(),
            None => ORDER.to_owned(),
        };
        return error(format!("expected a declaration, found {found}")).hint(hint);
    }

    if DECLARATIONS.contains(&keyword) {
        let later = if found.is("uniform") { "`@fn` and `@let`" } else { "`@let`" };
        error(format!("this `@{keyword}` is out of order: it must come before every {later}")).hint(ORDER)
    } else if found.kind != Kind::Word {
        error(format!("expected a keyword after `@`, found {found}")).hint(ORDER)
    } else if found.is("profile") {
        error("`@profile` must be the first declaration".into())
    } else if found.is("loop") {
        error("`@loop` must come once, straight after `@profile extended;`".into())
    } else {
        let hint = if found.is("step") {
            "a slider's step goes in a comment: `// @step density .25`".to_owned()
        } else if let Some(nearest) = nearest {
            format!("did you mean `@{nearest}`?")
        } else {
            ORDER.to_owned()
        };
        error(format!("unknown declaration {found}")).hint(hint)
    }
}

/// Adds to `error` the likely reason why `found` follows `previous` in place of `expected`.
pub fn missing_token(error: Diagnostic, expected: &str, [previous, found]: [Token; 2]) -> Diagnostic {
    let ends_value = previous.kind != Kind::Punctuation || previous.is(")");
    let starts_value = matches!(found.kind, Kind::Word | Kind::Number | Kind::Hash) || found.is("(");
    let is_glued = previous.kind == Kind::Number && previous.touches(found);
    match (expected, found.text) {
        ("shader" | "float" | "color", _) if nearest_name(found.text, [expected]).is_some() => {
            error.hint(format!("did you mean `{expected}`?"))
        }
        ("float", _) if type_hint(found.text).is_some() => {
            error.hint("a uniform is one `float(min, max, default)`; to vary a color, `mix` two by a uniform")
        }
        (_, "f" | "F") if is_glued => error.hint("numbers take no suffix: remove the `f`"),
        (_, "e" | "E") if is_glued => error.hint("an exponent needs digits, as in `1e-3`"),
        _ if is_glued && found.kind == Kind::Number => error.hint("a number has only one decimal point"),
        (")" | ";", _) if ends_value && starts_value => error
            .hint(format!("something is missing between {previous} and {found}; a product needs its `*`")),
        (")", ";" | "}" | "") => error.hint("a `(` is never closed"),
        (";", ")") => error.hint("this `)` closes nothing"),
        (";", "@" | "}" | "") => {
            error.label(previous.span, "add `;` after this").hint(format!("add `;` after {previous}"))
        }
        (":", "-") if previous.touches(found) => error.hint("a name cannot hold `-`; use `_`"),
        _ => error,
    }
}

/// Adds to `error` the likely reason why no value follows `previous`.
pub fn missing_value(error: Diagnostic, [previous, found]: [Token; 2]) -> Diagnostic {
    match (previous.text, found.text) {
        ("*", "*") => error.hint("write a power as `pow(x, 2)`"),
        (",", ")") => error.hint("remove the comma after the last argument"),
        _ => error,
    }
}

pub fn not_a_color(token: Token, is_extended: bool) -> Diagnostic {
    let digits = &token.text[1..];
    let hint = match digits.chars().find(|digit| !digit.is_ascii_hexdigit()) {
        Some('-') => {
            "a `-` joins on to a color, and colors cannot be subtracted; blend them with `mix`".to_owned()
        }
        Some(other) => format!("`{other}` is not one of the hex digits 0 to 9 and A to F"),
        None if matches!(digits.len(), 4 | 8) && is_extended => {
            "leave out the alpha digits, and give `alpha: …;` after the fragment's color".to_owned()
        }
        None if matches!(digits.len(), 4 | 8) => {
            "a material is opaque: leave out the alpha digits".to_owned()
        }
        None => "write it as in `#F80` or `#FF8800`".to_owned(),
    };
    token.error(Code::Syntax, format!("{token} is not a color: that takes 3 or 6 hex digits")).hint(hint)
}

pub fn type_hint(word: &str) -> Option<String> {
    match word {
        "vec3" | "vec4" | "rgb" => Some("the type of a color is `color`".to_owned()),
        "vec2" => Some("there are no vectors: use one `float` for each component".to_owned()),
        "int" | "bool" | "double" | "f32" | "number" => Some("every number is a `float`".to_owned()),
        _ => nearest_name(word, Type::NAMES.into_iter().take(2))
            .map(|nearest| format!("did you mean `{nearest}`?")),
    }
}

/// Returns a hint for an unknown name, given the names that are `visible`.
pub fn value_hint(name: &str, visible: &[&str], is_extended: bool) -> String {
    let habit = match name.to_ascii_lowercase().as_str() {
        _ if is_extended => None,
        "time" | "itime" | "u_time" => Some(
            "there is no time: declare `@uniform phase: float(0, 6.283185307179586, 0);`, which a player advances",
        ),
        "pi" | "tau" => {
            Some("there are no named constants: π is `3.141592653589793`, and 2π is `6.283185307179586`")
        }
        "uv" | "st" | "vuv" | "fragcoord" | "gl_fragcoord" | "iresolution" => Some(COORDINATES),
        _ => None,
    };
    match (nearest_name(name, visible.iter().copied()), habit) {
        // `uv_x` is as near to one coordinate as to the other.
        (Some("uv_u"), _) if !name.eq_ignore_ascii_case("uv_u") && name.starts_with("uv_") => {
            COORDINATES.to_owned()
        }
        (Some(nearest), _) => format!("did you mean `{nearest}`?"),
        (None, Some(habit)) => habit.to_owned(),
        (None, None) => format!("here you can use {}", quoted_list(visible.iter().copied())),
    }
}

/// Says what to write in place of a function that other shader languages have.
pub fn function_hint(name: &str) -> Option<&'static str> {
    Some(match name {
        "vec2" | "vec3" | "vec4" | "rgba" | "hsl" => NO_VECTORS,
        "float" | "color" => "a type is written only in a declaration; leave it out here",
        "lerp" => "it is called `mix`",
        "saturate" => "write `clamp(x, 0, 1)`",
        "floor" => "write `x - fract(x)`",
        "mod" | "fmod" => NO_REMAINDER,
        "step" | "sign" | "select" | "if" => NO_BRANCHES,
        "sqrt" | "length" | "distance" => {
            "there is no square root: compare the squared distance, `x * x + y * y`"
        }
        "dot" => "write it out: `a * c + b * d`",
        _ => return None,
    })
}
