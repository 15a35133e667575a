//! The shader's tokens, with what is provided declared before them and an entry after them.

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::{Code, nearest_name};

use super::outline::{Declaration, Declared, outline};
use super::tokens::{Token, Tokens, added};
use crate::lexer::Kind;
use crate::names::{self, COLOUR};
use crate::provided::{CHANNELS, SHADERTOY, WIRABLE};
use crate::{Entry, Fault, Place, Wire};

/// Tokens that are declared as outputs when the shader is compiled, and as plain globals when it is checked.
pub const OUTPUT: &str = "screentone_output";

/// What stands for the built-in variables that glslang will not compile, and its declaration.
pub const STAND_INS: [(&str, &str, &str); 9] = [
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

pub struct Unit<'t> {
    pub tokens: Tokens<'t>,
    pub declarations: Vec<Declaration>,
    pub functions: FxHashSet<&'t str>,
    /// The tokens that declare a provided uniform a second time, and so must take another name.
    pub repeats: FxHashSet<usize>,
    /// The calls, by the token of the name, that go to a built-in function which the shader overloads.
    pub built_in_calls: FxHashSet<usize>,
    /// The name of the entry, where the source has it.
    pub entry: Place,
    pub entry_kind: Entry,
}

impl<'t> Unit<'t> {
    /// `entry_macro` is what `mainImage(…)` expands to, if it is a macro.
    pub fn new(code: Vec<Token<'t>>, entry_macro: Vec<Token<'t>>, wires: &[Wire]) -> Result<Self, Fault> {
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
        let stand_ins = STAND_INS.into_iter().filter(|(name, ..)| first_uses.contains_key(name));
        list.extend(stand_ins.flat_map(|(.., declaration)| added(declaration)));
        let is_own = |name| own.iter().any(|declared| code.text(declared.name) == name);
        if !call.is_empty() && first_uses.contains_key("st_assert") && !is_own("st_assert") {
            list.extend(added(ASSERT));
            call.extend(added(SHOW_FAILURE));
        }
        let mut repeats = Vec::new();
        let wire = |name| wires.iter().find(|wire| wire.sampler == name);
        let channels = WIRABLE.into_iter().filter(|&name| CHANNELS.contains(&name) || wire(name).is_some());
        let typed = |name| (name, wire(name).and_then(|wire| wire.shape).unwrap_or_default().sampler_type());
        for (name, ty) in SHADERTOY.into_iter().map(|(name, ty, _)| (name, ty)).chain(channels.map(typed)) {
            // One that is wired has a size, even if it is never read.
            let Some(first_use) = first_uses.get(name).copied().or(wire(name).map(|_| usize::MAX)) else {
                continue;
            };
            let is_global = |declared: &&Declaration| !matches!(declared.what, Declared::Local { .. });
            let declared: Vec<_> =
                own.iter().filter(is_global).filter(|declared| code.text(declared.name) == name).collect();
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
        Ok(Self {
            tokens,
            declarations,
            functions,
            repeats,
            built_in_calls: FxHashSet::default(),
            entry: entry.unwrap_or(Place::START),
            entry_kind,
        })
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

fn no_entry(code: &Tokens) -> Fault {
    let is_near =
        |at: &usize| code.text(at + 1) == "(" && nearest_name(code.text(*at), ["mainImage"]).is_some();
    let near = (0..code.len()).find(|at| is_near(at) || code.text(*at) == "main");
    let message = if code.len() == 0 { "the source is empty" } else { "the shader has no entry" };
    Fault::error(Code::Syntax, near.and_then(|at| code.place(at)).unwrap_or(Place::START), message)
        .hints(["define `void mainImage(out vec4 fragColor, in vec2 fragCoord)`, or `void main()`"])
        .hints((code.len() == 0).then_some("or write a material, which starts with `@shader`"))
}
