//! The words of GLSL ES, and the names that a shader's own take on the way through glslang.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Starts each name that is added to the source.
pub const OURS: &str = "screentone_";
/// The variable that takes the colour of `mainImage`, and stands for `gl_FragColor`.
pub(crate) const COLOUR: &str = "screentone_colour";
/// The global that a host declares in a vertex shader, to stand for `gl_Position`.
pub const CLIP: &str = "screentone_clip";
/// A macro that expands to no tokens.
pub(crate) const NOTHING: &str = "screentone_nothing";
/// This is put before a shader's own name, so that no later version of GLSL can claim it. No word that is left as it is
/// starts with this.
pub(crate) const RENAMED: &str = "Z";
/// Starts the name of a variable that is never set, and stands for zero of its type.
pub(crate) const UNSET: &str = "U";

/// The name as the source has it.
pub(crate) fn original(name: &str) -> &str {
    name.strip_prefix(RENAMED).unwrap_or(name)
}

pub(crate) fn is_unset(name: &str) -> bool {
    name.starts_with(UNSET)
}

/// A version of GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Version {
    Es100,
    Es300,
    /// Any version of desktop GLSL, or of ES after 3.00.
    Desktop,
}

/// What a word of the language is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Type,
    Keyword,
    Function,
}

/// The words of the language, by class and by the version that brought them.
const WORDS: [(Class, Version, &str); 6] = [
    (
        Class::Type,
        Version::Es100,
        "void bool int float vec2 vec3 vec4 bvec2 bvec3 bvec4 ivec2 ivec3 ivec4 mat2 mat3 mat4 sampler2D samplerCube",
    ),
    (
        Class::Type,
        Version::Es300,
        "uint uvec2 uvec3 uvec4 mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4 sampler3D \
         sampler2DShadow samplerCubeShadow sampler2DArray sampler2DArrayShadow isampler2D isampler3D isamplerCube \
         isampler2DArray usampler2D usampler3D usamplerCube usampler2DArray",
    ),
    (
        Class::Keyword,
        Version::Es100,
        "const uniform varying in out inout lowp mediump highp precision invariant struct true false if else for \
         while do break continue return discard",
    ),
    (Class::Keyword, Version::Es300, "layout centroid flat smooth switch case default"),
    (
        Class::Function,
        Version::Es100,
        "radians degrees sin cos tan asin acos atan pow exp log exp2 log2 sqrt inversesqrt abs sign floor ceil \
         fract mod min max clamp mix step smoothstep length distance dot cross normalize faceforward reflect \
         refract matrixCompMult lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not \
         dFdx dFdy fwidth",
    ),
    (
        Class::Function,
        Version::Es300,
        "sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf floatBitsToInt floatBitsToUint \
         intBitsToFloat uintBitsToFloat packSnorm2x16 unpackSnorm2x16 packUnorm2x16 unpackUnorm2x16 packHalf2x16 \
         unpackHalf2x16 outerProduct transpose determinant inverse textureSize texture textureProj textureLod \
         textureOffset texelFetch texelFetchOffset textureProjOffset textureLodOffset textureProjLod \
         textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset",
    ),
];

/// What a word of the language is, and the version that brought it.
pub fn classify(word: &str) -> Option<(Class, Version)> {
    static KNOWN: LazyLock<FxHashMap<&str, (Class, Version)>> = LazyLock::new(|| {
        let each = |(class, since, words): (_, _, &'static str)| {
            words.split(' ').map(move |word| (word, (class, since)))
        };
        WORDS.into_iter().flat_map(each).collect()
    });
    KNOWN.get(word).copied()
}

/// The words of GLSL ES that are of a class.
pub fn in_class<'a>(wanted: Class) -> impl Iterator<Item = &'a str> {
    WORDS.into_iter().filter(move |&(class, ..)| class == wanted).flat_map(|(.., words)| words.split(' '))
}

/// The GLSL ES 3.00 name of one of 1.00's texture functions.
pub fn modern_texture_function(word: &str) -> Option<&'static str> {
    let variant = ["texture1D", "texture2DRect", "texture2D", "texture3D", "textureCube"]
        .iter()
        .find_map(|shape| word.strip_prefix(shape))?;
    Some(match variant {
        "" => "texture",
        "Proj" => "textureProj",
        "Lod" | "LodEXT" => "textureLod",
        "ProjLod" | "ProjLodEXT" => "textureProjLod",
        "GradEXT" | "GradARB" => "textureGrad",
        "ProjGradEXT" => "textureProjGrad",
        _ => return None,
    })
}

/// Whether the word may pick components of a vector.
pub fn could_be_swizzle(word: &str) -> bool {
    word.len() <= 4 && word.bytes().all(|letter| b"xyzwrgbastpq".contains(&letter))
}
