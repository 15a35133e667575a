//! What desktop GLSL has beyond ES 3.00, as far as a fragment shader on a quad can use it.
//!
//! Every desktop version is compiled as 4.60. A word that some later version took is the shader's own wherever it is
//! used as a name, so a source of 1.20 may call a variable `sample` or `smooth`.

use rustc_hash::{FxHashMap, FxHashSet};
use screentone_ir::Code;
use serde::{Deserialize, Serialize};

use super::tokens::{Token, Tokens};
use crate::names::{self, Class, Version};
use crate::{Diagnostic, Place};

const TYPES: [&str; 2] = ["sampler1D", "sampler2DRect"];

const FUNCTIONS: &str = "fma frexp ldexp packUnorm4x8 packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 uaddCarry usubBorrow \
    umulExtended imulExtended bitfieldExtract bitfieldInsert bitfieldReverse bitCount findLSB findMSB textureGather \
    textureGatherOffset textureGatherOffsets textureQueryLod textureQueryLevels dFdxFine dFdyFine dFdxCoarse \
    dFdyCoarse fwidthFine fwidthCoarse interpolateAtCentroid interpolateAtSample";

/// These qualifiers change nothing where each pixel has one sample, and no product is fused differently by back ends.
const IDLE_QUALIFIERS: [&str; 4] = ["precise", "noperspective", "sample", "patch"];

/// What stands for the variables of the fixed pipeline, and its declaration.
pub const STAND_INS: [(&str, &str, &str); 2] = [
    ("gl_Color", "screentone_white", "const vec4 screentone_white = vec4(1);"),
    (
        "gl_TexCoord",
        "screentone_places",
        "in vec2 screentone_uv; vec4 screentone_xy = vec4(screentone_uv, 0, 1);
         vec4 screentone_places[4] = vec4[](screentone_xy, screentone_xy, screentone_xy, screentone_xy);",
    ),
];

/// How a shader has redeclared `gl_FragCoord`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub is_upper_left: bool,
    pub has_whole_centres: bool,
}

/// A shader's tokens, less what the rest of the compiler need not know of.
pub struct Simplified<'t> {
    pub code: Vec<Token<'t>>,
    pub origin: Origin,
    pub warning: Option<Diagnostic>,
}

/// The class of a word that only desktop GLSL has.
pub fn classify(word: &str) -> Option<Class> {
    if TYPES.contains(&word) {
        Some(Class::Type)
    } else if word.len() > 2 && FUNCTIONS.split(' ').any(|function| function == word) {
        Some(Class::Function)
    } else {
        None
    }
}

/// The keywords and types of later versions that the shader declares as names of its own.
pub fn own_words<'t>(tokens: &Tokens<'t>) -> FxHashSet<&'t str> {
    let is_declared = |&at: &usize| {
        let is_late =
            matches!(names::classify(tokens.text(at)), Some((Class::Keyword | Class::Type, Version::Es300)));
        let follows_type = matches!(names::classify(tokens.before(at, 1)), Some((Class::Type, _)));
        is_late
            && match tokens.text(at + 1) {
                "=" | ";" => follows_type || tokens.before(at, 1) == ",",
                "," | ")" | "[" | "(" => follows_type,
                _ => false,
            }
    };
    (0..tokens.len()).filter(is_declared).map(|at| tokens.text(at)).collect()
}

/// Drops the qualifiers that change nothing, narrows doubles, and refuses what needs more than a quad and textures.
pub fn simplify(code: Vec<Token>) -> Result<Simplified, Diagnostic> {
    let tokens = Tokens::new(code);
    let place = |at: usize| tokens.place(at).unwrap_or(Place::START);
    let mut simplified = Simplified { code: Vec::new(), origin: Origin::default(), warning: None };
    let mut at = 0;
    let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
    for token in &tokens.list {
        *uses.entry(token.text).or_default() += 1;
    }
    while at < tokens.len() {
        if let Some(end) = idle_declaration(&tokens, at, &uses) {
            at = end;
            continue;
        }
        if let Some(feature) = unsupported(&tokens, at) {
            let message = format!("`{}` needs {feature}, which are not supported", tokens.text(at));
            return Err(Diagnostic::error(Code::Input, place(at), message));
        }
        if let Some(end) = idle_layout(&tokens, at, &mut simplified.origin) {
            at = end;
            continue;
        }
        let mut token = tokens.list[at];
        if let Some(narrow) = narrowed(&tokens, at) {
            let message = "double precision is not supported, so these numbers have 32 bits";
            simplified.warning.get_or_insert_with(|| Diagnostic::warning(Code::Type, place(at), message));
            token.text = narrow;
        }
        let next = tokens.text(at + 1);
        let qualifies = names::classify(next).is_some() || narrowed(&tokens, at + 1).is_some();
        if !(IDLE_QUALIFIERS.contains(&token.text) && qualifies) {
            simplified.code.push(token);
        }
        at += 1;
    }
    Ok(simplified)
}

/// If a uniform of a type that we lack is declared here and never used, returns the token after its declaration.
/// Bonzomatic's template has such images, which most shaders leave alone. `uses` counts each word.
fn idle_declaration(tokens: &Tokens, start: usize, uses: &FxHashMap<&str, usize>) -> Option<usize> {
    /// More tokens than the qualifiers, the type and the name of any such declaration.
    const LONGEST: usize = 24;
    if !matches!(tokens.text(start), "layout" | "uniform")
        || !matches!(tokens.before(start, 1), ";" | "}" | "")
    {
        return None;
    }
    let end = (start..start + LONGEST).find(|&at| tokens.text(at) == ";")?;
    let type_name = (start..end).find(|&at| unsupported(tokens, at).is_some())?;
    let mut names = (type_name + 1..end).filter(|&at| tokens.is_word(at));
    names.all(|name| uses[tokens.text(name)] == 1).then_some(end + 1)
}

/// If a `layout` that starts here says nothing about an output's location, returns the token to go on from.
fn idle_layout(tokens: &Tokens, at: usize, origin: &mut Origin) -> Option<usize> {
    if [tokens.text(at), tokens.text(at + 1)] != ["layout", "("] || tokens.before(at, 1) == "out" {
        return None;
    }
    let close = tokens.partner(at + 1);
    // A declaration has only a few qualifiers, a type and a name before its end.
    let rest: Vec<&str> = (close + 1..close + 8).map(|at| tokens.text(at)).collect();
    let rest = &rest[..rest.iter().position(|word| matches!(*word, ";" | "{" | "=")).unwrap_or(rest.len())];
    if rest.len() == 1 && tokens.text(close + 2) == ";" || rest.iter().any(|word| word.starts_with("gl_Frag"))
    {
        let has = |qualifier| (at..close).any(|at| tokens.text(at) == qualifier);
        origin.is_upper_left |= has("origin_upper_left");
        origin.has_whole_centres |= has("pixel_center_integer");
        return Some(close + rest.len() + 2);
    }
    if rest.contains(&"out") { None } else { Some(close + 1) }
}

/// The spelling with floats of a type or a number that has doubles.
fn narrowed<'t>(tokens: &Tokens<'t>, at: usize) -> Option<&'t str> {
    let word = tokens.text(at);
    if word.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return word.strip_suffix("lf").or_else(|| word.strip_suffix("LF"));
    }
    let narrow = if word == "double" { "float" } else { word.strip_prefix('d')? };
    let is_type = matches!(names::classify(narrow), Some((Class::Type, _)))
        && ["float", "vec", "mat"].iter().any(|start| narrow.starts_with(start));
    let is_declared = matches!(names::classify(tokens.before(at, 1)), Some((Class::Type, _)));
    let is_used_as_type = tokens.is_word(at + 1) || tokens.text(at + 1) == "(";
    if is_type && word != "dfloat" && is_used_as_type && !is_declared { Some(narrow) } else { None }
}

/// Names the feature that a declaration which starts here needs, if that is one that we lack.
fn unsupported(tokens: &Tokens, at: usize) -> Option<&'static str> {
    const IMAGES: [&str; 5] = ["image1D", "image2D", "image3D", "imageCube", "imageBuffer"];
    const SAMPLERS: [&str; 7] = [
        "sampler1DArray",
        "sampler1DShadow",
        "sampler2DRectShadow",
        "sampler2DMS",
        "samplerBuffer",
        "samplerCubeArray",
        "subpassInput",
    ];
    let word = tokens.text(at);
    let is_among = |types: &[&str]| {
        let plain = word.strip_prefix(['i', 'u']).unwrap_or(word);
        types.iter().any(|name| word.starts_with(name) || plain.starts_with(name))
    };
    let after_size = if tokens.text(at + 1) == "[" { tokens.skip(at + 1) } else { at + 1 };
    match word {
        "subroutine" if tokens.is_word(at + 1) => Some("subroutines"),
        _ if !tokens.is_word(after_size) => None,
        "buffer" if tokens.text(at + 2) == "{" => Some("storage buffers"),
        "atomic_uint" => Some("atomic counters"),
        "int64_t" | "uint64_t" => Some("64-bit integers"),
        _ if is_among(&IMAGES) => Some("images that a shader writes"),
        _ if is_among(&SAMPLERS) => Some("kinds of texture other than 1D, 2D, 3D and cubes"),
        _ => None,
    }
}
