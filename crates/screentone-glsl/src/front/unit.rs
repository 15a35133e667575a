//! The shader's tokens, with what is provided declared before them and an entry after them.

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::{Code, nearest_name};

use super::desktop;
use super::dialect::Dialect;
use super::outline::{Declaration, Declared, outline};
use super::tokens::{Token, Tokens, added};
use crate::directive::hash::WIRABLE;
use crate::lexer::Kind;
use crate::names::{self, COLOUR, Class, Version};
use crate::{Diagnostic, Entry, Interface, Place, Wire};

/// Tokens that are declared as outputs when the shader is compiled, and as plain globals when it is checked.
pub const OUTPUT: &str = "screentone_output";

/// What stands for the built-in variables that glslang will not compile, and its declaration.
const STAND_INS: [(&str, &str, &str); 9] = [
    ("gl_FragColor", COLOUR, ""),
    ("gl_FragData", "screentone_data", "screentone_output vec4 screentone_data[4];"),
    ("gl_FragDepthEXT", "screentone_depth", "float screentone_depth;"),
    (
        "gl_DepthRange",
        "screentone_range",
        "struct screentone_Range { float near, far, diff; } screentone_range = screentone_Range(0., 1., 1.);",
    ),
    ("gl_MaxVertexUniformVectors", "256", ""),
    ("gl_MaxFragmentUniformVectors", "224", ""),
    ("gl_MaxVertexOutputVectors", "16", ""),
    ("gl_MaxFragmentInputVectors", "15", ""),
    ("gl_MaxVaryingVectors", "15", ""),
];

/// The built-in functions that glslang cannot evaluate in a constant expression.
const UNFOLDABLE: [&str; 9] = [
    "determinant",
    "inverse",
    "transpose",
    "packSnorm2x16",
    "packUnorm2x16",
    "packHalf2x16",
    "unpackSnorm2x16",
    "unpackUnorm2x16",
    "unpackHalf2x16",
];

/// Shadertoy's `st_assert`. A pixel where one fails is red, green, blue or yellow, by the greatest number given.
const ASSERT: &str = "int screentone_failed = -1;
    void st_assert(bool holds, int which) { if (!holds && which > screentone_failed) screentone_failed = which; }
    void st_assert(bool holds) { st_assert(holds, 0); }";
const SHOW_FAILURE: &str = "; if (screentone_failed >= 0) screentone_colour =
    screentone_failed > 2 ? vec4(1, 1, 0, 1) : vec4(equal(ivec3(screentone_failed), ivec3(0, 1, 2)), 1)";

/// A whole translation unit, as glslang is to read it.
pub struct Unit<'t> {
    pub dialect: Dialect,
    pub tokens: Tokens<'t>,
    pub declarations: Vec<Declaration>,
    pub functions: FxHashSet<&'t str>,
    /// The keywords of later versions that a desktop shader uses as names.
    pub own_words: FxHashSet<&'t str>,
    /// The tokens that declare a provided uniform a second time, and so must take another name.
    pub repeats: FxHashSet<usize>,
    /// The calls, by the token of the name, that go to a built-in function which the shader overloads.
    pub built_in_calls: FxHashSet<usize>,
    /// The name of the entry, where the source has it.
    pub entry: Place,
    pub entry_kind: Entry,
}

impl<'t> Unit<'t> {
    /// Adds the declarations and the `main` that `code` needs. `entry_macro` is what `mainImage(…)` expands to, if it
    /// is a macro.
    pub fn new(
        code: Vec<Token<'t>>,
        entry_macro: Vec<Token<'t>>,
        interface: &'t Interface,
        wires: &[Wire],
        dialect: Dialect,
    ) -> Result<Self, Diagnostic> {
        let code = Tokens::new(code);
        let defined = |name| {
            (0..code.len())
                .find(|&at| [code.before(at, 1), code.text(at), code.text(at + 1)] == ["void", name, "("])
        };
        let (entry_kind, entry, mut call) = match (defined("main"), defined("mainImage")) {
            (Some(main), _) => (Entry::Main, code.place(main), Vec::new()),
            (None, Some(function)) => {
                let parameters = code.list.get(function..code.partner(function + 1)).unwrap_or_default();
                let qualifiers =
                    parameters.iter().filter(|token| matches!(token.text, "out" | "inout" | "const"));
                let kind = Entry::Function { is_plain: qualifiers.map(|token| token.text).eq(["out"]) };
                (
                    kind,
                    code.place(function),
                    added("mainImage(screentone_colour, screentone_position)").collect(),
                )
            }
            (None, None) if !entry_macro.is_empty() => (Entry::Macro, None, entry_macro),
            (None, None) => return Err(no_entry(&code)),
        };
        let mut first_uses = FxHashMap::default();
        for (at, token) in code.list.iter().chain(&call).enumerate() {
            first_uses.entry(token.text).or_insert(at);
        }
        let own = outline(&code);

        let mut list: Vec<Token> = added("precision highp float; precision highp int;").collect();
        if !call.is_empty() || first_uses.contains_key("gl_FragColor") {
            list.extend(added("screentone_output vec4 screentone_colour;"));
        }
        let stand_ins = stand_ins(dialect).filter(|(name, ..)| first_uses.contains_key(name));
        list.extend(stand_ins.flat_map(|(.., declaration)| added(declaration)));
        let is_own = |name| own.iter().any(|declared| code.text(declared.name) == name);
        if !call.is_empty() && first_uses.contains_key("st_assert") && !is_own("st_assert") {
            list.extend(added(ASSERT));
            call.extend(added(SHOW_FAILURE));
        }
        let mut own_globals = FxHashMap::<&str, Vec<&Declaration>>::default();
        for declared in own.iter().filter(|declared| !matches!(declared.what, Declared::Local { .. })) {
            own_globals.entry(code.text(declared.name)).or_default().push(declared);
        }
        let mut repeats = Vec::new();
        for Offered { name, ty, is_wired } in offered(interface, wires) {
            // A sampler that is wired has a size, even if it is never read.
            let first_use = match first_uses.get(name) {
                Some(&at) => at,
                None if is_wired => usize::MAX,
                None => continue,
            };
            let declared = own_globals.remove(name).unwrap_or_default();
            if declared.iter().any(|declared| declared.what != Declared::Uniform) {
                continue;
            }
            if declared.first().is_none_or(|first| first.name != first_use) {
                list.extend(["uniform", ty, name, ";"].into_iter().flat_map(added));
            }
            repeats.extend(declared.iter().map(|declared| declared.name).filter(|&at| at != first_use));
        }
        let repeats = repeats.into_iter().map(|at| list.len() + at).collect();

        list.extend(code.list);
        if !call.is_empty() {
            list.extend(
                added("void main() { vec2 screentone_position = gl_FragCoord.xy;")
                    .chain(call)
                    .chain(added("; }")),
            );
        }
        let tokens = Tokens::new(without_unfoldable_const(list));
        let declarations = outline(&tokens);
        let functions = declarations.iter().filter(|declared| declared.what == Declared::Function);
        let functions = functions.map(|function| tokens.text(function.name)).collect();
        let own_words = if dialect.version == Version::Desktop {
            desktop::own_words(&tokens)
        } else {
            FxHashSet::default()
        };
        Ok(Self {
            dialect,
            own_words,
            tokens,
            declarations,
            functions,
            repeats,
            built_in_calls: FxHashSet::default(),
            entry: entry.unwrap_or(Place::START),
            entry_kind,
        })
    }

    pub fn is_desktop(&self) -> bool {
        self.dialect.version == Version::Desktop
    }

    /// What a word of the language is, and the version that brought it.
    pub fn classify(&self, word: &str) -> Option<(Class, Version)> {
        match names::classify(word) {
            None if self.is_desktop() => desktop::classify(word).map(|class| (class, Version::Desktop)),
            known => known,
        }
    }

    /// The place of a token; the entry stands for those that were added.
    pub fn place(&self, at: usize) -> Place {
        self.tokens.place(at).unwrap_or_else(|| self.entry.clone())
    }

    /// The tokens that give the types of the channels which the shader leaves us to declare, and which are
    /// among the arguments that end at `close`.
    pub fn channel_types_in_call(&self, close: usize) -> Vec<usize> {
        let arguments = self.tokens.list.get(self.tokens.partner(close)..close).unwrap_or_default();
        let ours = self
            .declarations
            .iter()
            .map(|declared| declared.name)
            .take_while(|&at| self.tokens.list[at].origin.is_none());
        let is_passed =
            |name| WIRABLE.contains(&name) && arguments.iter().any(|argument| argument.text == name);
        ours.filter(|&at| is_passed(self.tokens.text(at))).map(|at| at - 1).collect()
    }
}

/// The stand-ins that a dialect has.
pub fn stand_ins(dialect: Dialect) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let of_desktop = if dialect.version == Version::Desktop { &desktop::STAND_INS[..] } else { &[] };
    STAND_INS.iter().chain(of_desktop).copied()
}

/// A uniform that the shader need not declare.
struct Offered<'t> {
    name: &'t str,
    ty: &'t str,
    is_wired: bool,
}

/// Lists what the host declares, and then the other samplers that are wired. A wire decides its sampler's type, and one
/// in the shader's own lines overrules one of the host's.
fn offered<'t>(interface: &'t Interface, wires: &[Wire]) -> Vec<Offered<'t>> {
    let implicit = interface.implicit.iter();
    let mut offered: Vec<Offered> = implicit
        .map(|uniform| Offered { name: &uniform.name, ty: &uniform.type_name, is_wired: false })
        .collect();
    let by_host = interface.wired.iter().map(|sampler| (sampler.name.as_str(), sampler.type_name.as_str()));
    let by_lines = wires.iter().map(|wire| (wire.sampler, wire.shape.unwrap_or_default().sampler_type()));
    let mut positions: FxHashMap<&str, usize> =
        offered.iter().zip(0..).map(|(known, at)| (known.name, at)).collect();
    for (name, ty) in by_host.chain(by_lines) {
        let wired = Offered { name, ty, is_wired: true };
        let position = *positions.entry(name).or_insert(offered.len());
        match offered.get_mut(position) {
            Some(known) => *known = wired,
            None => offered.push(wired),
        }
    }
    offered
}

/// glslang cannot fold some built-in functions, and so refuses a constant that depends on one. Such a
/// constant becomes a variable. Tokens keep their indices.
fn without_unfoldable_const(mut list: Vec<Token>) -> Vec<Token> {
    let mut unfoldable = FxHashSet::from_iter(UNFOLDABLE);
    for statement in list.split_mut(|token| matches!(token.text, ";" | "{" | "}")) {
        let Some(qualifier) = statement.iter().position(|token| token.text == "const") else { continue };
        if statement[qualifier..].iter().any(|token| unfoldable.contains(token.text)) {
            let names = statement[qualifier..].windows(2).filter(|pair| matches!(pair[1].text, "=" | "["));
            let is_own = |word: &&str| names::classify(word).is_none();
            unfoldable.extend(names.map(|pair| pair[0].text).filter(is_own).filter(|&word| word != "]"));
            statement[qualifier] = Token { text: " ", kind: Kind::Space, origin: None };
        }
    }
    list
}

/// Makes the error for a shader with no entry. It points at a name that looks like one, if there is any.
fn no_entry(code: &Tokens) -> Diagnostic {
    let is_near =
        |at: &usize| code.text(at + 1) == "(" && nearest_name(code.text(*at), ["mainImage"]).is_some();
    let near = (0..code.len()).find(|at| is_near(at) || code.text(*at) == "main");
    let foreign = (0..code.len()).find_map(|at| match [code.text(at), code.text(at + 1)] {
        ["shader_type", _] => Some((at, "a shader of Godot's")),
        ["hook", "("] => Some((at, "a user shader of mpv's")),
        [":", "SV_Target" | "SV_TARGET"] => Some((at + 1, "HLSL")),
        _ => None,
    });
    if let Some((at, language)) = foreign {
        let message = format!("this is {language}, which is not supported");
        return Diagnostic::error(Code::Input, code.place(at).unwrap_or(Place::START), message);
    }
    let message = if code.len() == 0 { "the source is empty" } else { "the shader has no entry" };
    Diagnostic::error(Code::Syntax, near.and_then(|at| code.place(at)).unwrap_or(Place::START), message)
        .hints(["define `void mainImage(out vec4 fragColor, in vec2 fragCoord)`, or `void main()`"])
        .hint_if(code.len() == 0, "or write a material, which starts with `@shader`")
}
