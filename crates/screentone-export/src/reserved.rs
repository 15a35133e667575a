//! The names that each target keeps for itself: keywords, built-in functions, and what the host declares.

/// Built-in functions of all the targets, or of nearly all.
const FUNCTIONS: &str = "abs acos acosh all any asin asinh atan atanh ceil clamp cos cosh cross degrees determinant \
    distance dot exp exp2 faceforward floor fma fract frexp fwidth ldexp length log log2 max min mix modf normalize \
    pow radians reflect refract round sign sin sinh smoothstep sqrt step tan tanh transpose trunc";

/// Keywords of all the targets, or of nearly all.
const KEYWORDS: &str = "bool break case const continue default discard do else false float for if in inout int out \
    return struct switch true uint uniform void while";

/// The reserved words of GLSL ES 3.00 and of later versions, into which drivers and engines translate it.
const GLSL_KEYWORDS: &str = "active asm atomic_uint attribute buffer cast centroid class coherent common defined \
    demote devicecoherent double enum extern external filter fixed flat goto half highp inline input interface \
    invariant layout long lowp main mediump namespace noinline nonprivate noperspective output packed partition patch \
    precise precision public queuefamilycoherent readonly resource restrict sample shadercallcoherent shared short \
    sizeof smooth static subgroupcoherent subroutine superp template this typedef union unsigned using varying \
    volatile workgroupcoherent writeonly";

const GLSL_FUNCTIONS: &str = "absoluteDifference addSaturate average averageRounded bitCount bitfieldExtract \
    bitfieldInsert bitfieldReverse countLeadingZeros countTrailingZeros dFdx dFdxCoarse dFdxFine dFdy dFdyCoarse \
    dFdyFine equal findLSB findMSB floatBitsToInt floatBitsToUint fwidthCoarse fwidthFine greaterThan \
    greaterThanEqual imulExtended intBitsToFloat inverse inversesqrt isinf isnan lessThan lessThanEqual \
    matrixCompMult mod multiply32x16 not notEqual outerProduct packHalf2x16 packSnorm2x16 packSnorm4x8 packUnorm2x16 \
    packUnorm4x8 roundEven subtractSaturate texelFetch texelFetchOffset uaddCarry uintBitsToFloat umulExtended \
    unpackHalf2x16 unpackSnorm2x16 unpackSnorm4x8 unpackUnorm2x16 unpackUnorm4x8 usubBorrow \
    beginInvocationInterlockARB controlBarrier debugPrintfEXT endInvocationInterlockARB helperInvocationEXT \
    memoryBarrier shadow2DEXT shadow2DProjEXT";

/// The stems of type names, each of which may be followed by a size, as in `vec3` or `mat2x4`.
const GLSL_SIZED: &str = "bvec dmat dvec fvec hvec ivec mat uvec vec";
/// The prefixes that each start a family of names, such as `sampler2DArray` or `textureLod`.
const GLSL_FAMILIES: &str =
    "iimage image isampler itexture sampler subpassInput texture uimage usampler utexture";

/// What Shadertoy declares before a shader.
const SHADERTOY: &str = "iCh0 iCh1 iCh2 iCh3 iChannel0 iChannel1 iChannel2 iChannel3 \
    iChannelResolution iChannelTime iDate iFrame iFrameRate iMouse iResolution iSampleRate iTime \
    iTimeDelta shadertoy_out_color st_assert";
/// The other names that glslViewer and Screentone give a shader. An export is the same without the GLSL compiler, as in
/// the npm package, so this does not come from the hosts' tables.
const HOSTED: &str = "HW_PERFORMANCE iAccent iBackground iBitDepth iDpi iGlobalTime iPixelScale mainImage \
    u_date u_delta u_frame u_mouse u_resolution u_time";

/// What three.js puts before a `ShaderMaterial`, and the uniforms that its renderer sets by name.
const THREE: &str = "ACESFilmicToneMapping AgXToneMapping CineonToneMapping CustomToneMapping LinearToneMapping \
    LinearTransferOETF NeutralToneMapping RRTAndODTFit ReinhardToneMapping agxDefaultContrastApprox bindMatrix \
    bindMatrixInverse boneTexture cameraPosition clippingPlanes dfgLUT envMap instanceMatrix isOrthographic \
    linearToOutputTexel logDepthBufFC luminance modelMatrix modelViewMatrix normal normalMatrix pc_fragColor position \
    projectionMatrix receiveShadow sRGBTransferEOTF sRGBTransferOETF saturate toneMapping toneMappingExposure uv vUv \
    viewMatrix";

/// What the hosts of ISF declare before a shader.
const ISF: &str = "DATE FRAMEINDEX FragColor IMG_NORM_PIXEL IMG_PIXEL IMG_SIZE IMG_THIS_NORM_PIXEL IMG_THIS_PIXEL \
    PASSINDEX RENDERSIZE TIME TIMEDELTA endImage inputImage isf_FragColor isf_FragNormCoord isf_VertNorm isf_VertPos \
    startImage vv_FragNormCoord";

const WGSL: &str = "NULL Self abstract active alias alignas alignof array as asm asm_fragment async atan2 atomic \
    attribute auto await become binding_array bitcast cast catch class co_await co_return co_yield coherent \
    column_major common compile compile_fragment concept const_assert const_cast consteval constexpr constinit \
    continuing crate debugger decltype delete demote demote_to_helper diagnostic dpdx dpdy dynamic_cast enable enum \
    explicit export extends extern external f16 f32 f64 fallthrough filter final finally fn friend from fs_main \
    function fxgroup get goto groupshared highp i32 i64 impl implements import inline instanceof interface \
    inverseSqrt layout let loop lowp macro macro_rules match mediump meta mod module move mut mutable namespace new \
    nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator override \
    package packoffset partition pass patch pixelfragment precise precision premerge priv private protected ptr pub \
    public readonly ref regardless register reinterpret_cast require requires resource restrict sampler saturate \
    select self set shared sizeof smooth snorm static static_assert static_cast std storage subroutine super target \
    template this thread_local throw trait try type typedef typeid typename typeof u32 u64 union unless unorm unsafe \
    unsized use using var varying virtual volatile vs_main wgsl where with workgroup writeonly yield";

/// The reserved words of the HLSL compilers FXC, DXC and glslang.
const HLSL: &str = "AppendStructuredBuffer BlendState Buffer ByteAddressBuffer CompileShader ComputeShader \
    ConstantBuffer ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader GeometryShader HullShader \
    InputPatch LineStream NULL OutputPatch PixelShader PointStream RWBuffer RWByteAddressBuffer RWStructuredBuffer \
    RasterizerState RenderTargetView SamplerComparisonState SamplerState StructuredBuffer SubpassInput SubpassInputMS \
    TriangleStream VertexShader abort and asdouble asfloat asint asm_fragment asuint atan2 auto catch cbuffer center \
    centroid char class clip column_major compile compile_fragment const_cast countbits ddx ddx_coarse ddx_fine ddy \
    ddy_coarse ddy_fine defined delete dst dynamic_cast enum errorf explicit export extern f16tof32 f32tof16 \
    firstbithigh firstbitlow fmod frac friend fxgroup globallycoherent goto groupshared indices inline interface \
    isfinite isinf isnan layout lerp line lineadj linear lit log10 long mad main matrix msad4 mul mutable namespace \
    new nointerpolation noise noperspective operator or packoffset payload pixelfragment point precise primitives \
    printf private protected public rcp register reinterpret_cast reversebits row_major rsqrt sample sampler_state \
    saturate select shared short signed sincos sizeof snorm stateblock stateblock_state static static_cast string \
    tbuffer template this throw triangle triangleadj try typedef typeid typename union unorm unsigned using vector \
    vertexfragment vertices virtual volatile wchar_t";
const HLSL_IN_ANY_CASE: &str = "asm decl pass pixelshader technique technique10 technique11 vertexshader";
const HLSL_SIZED: &str = "bool double dword float float16_t float32_t float64_t half int int16_t int32_t int64_t \
    min10float min12int min16float min16int min16uint uint uint16_t uint32_t uint64_t";
const HLSL_FAMILIES: &str = "RWTexture Texture sampler tex texture";

/// The reserved words of Godot 4 and 3. Its other built-in variables are found by [`is_in_capitals`].
const GODOT: &str = "E PI UV defined filter_linear filter_linear_mipmap filter_linear_mipmap_anisotropic \
    filter_nearest filter_nearest_mipmap filter_nearest_mipmap_anisotropic flat fragment global group_uniforms highp \
    hint_albedo hint_aniso hint_anisotropy hint_black hint_black_albedo hint_blit_source0 hint_blit_source1 \
    hint_blit_source2 hint_blit_source3 hint_color hint_default_black hint_default_transparent hint_default_white \
    hint_depth_texture hint_enum hint_normal hint_normal_roughness_texture hint_range hint_roughness_a \
    hint_roughness_b hint_roughness_g hint_roughness_gray hint_roughness_normal hint_roughness_r hint_screen_texture \
    hint_white color_conversion_disabled instance instance_index light lowp mediump render_mode repeat_disable \
    repeat_enable shader_type smooth source_color stencil_mode varying vertex";

fn is_in(lists: &[&str], name: &str) -> bool {
    lists.iter().any(|list| list.split(' ').any(|word| word == name))
}

fn is_sized(types: &str, name: &str) -> bool {
    let is_size =
        |size: &str| matches!(size.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']);
    types.split(' ').any(|ty| name.strip_prefix(ty).is_some_and(is_size))
}

/// A name with an underscore is in no family, which leaves room for renaming.
fn is_of_family(families: &str, name: &str) -> bool {
    let is_ending = |rest: &str| !rest.starts_with(char::is_lowercase) && !rest.contains('_');
    families.split(' ').any(|family| name.strip_prefix(family).is_some_and(is_ending))
}

/// Godot and three.js add such names with each release.
fn is_in_capitals(name: &str) -> bool {
    name.len() > 2 && !name.contains(char::is_lowercase)
}

fn is_glsl_built_in(name: &str) -> bool {
    is_in(&[FUNCTIONS, KEYWORDS, GLSL_FUNCTIONS], name)
        || is_sized(GLSL_SIZED, name)
        || is_of_family(GLSL_FAMILIES, name)
}

pub fn glsl(name: &str) -> bool {
    is_glsl_built_in(name) || is_in(&[GLSL_KEYWORDS, SHADERTOY, HOSTED], name)
}

pub fn isf(name: &str) -> bool {
    is_glsl_built_in(name) || is_in(&[GLSL_KEYWORDS, ISF], name)
}

pub fn three(name: &str) -> bool {
    is_glsl_built_in(name) || is_in(&[GLSL_KEYWORDS, THREE], name) || is_in_capitals(name)
}

pub fn wgsl(name: &str) -> bool {
    let untyped = name.strip_suffix(['f', 'h', 'i', 'u']).unwrap_or(name);
    is_in(&[FUNCTIONS, KEYWORDS, WGSL], name) || is_sized("mat vec", untyped)
}

pub fn hlsl(name: &str) -> bool {
    is_in(&[FUNCTIONS, KEYWORDS, HLSL], name)
        || is_in(&[HLSL_IN_ANY_CASE], &name.to_lowercase())
        || is_sized(HLSL_SIZED, name)
        || is_of_family(HLSL_FAMILIES, name)
}

pub fn godot(name: &str) -> bool {
    is_glsl_built_in(name) || is_in(&[GODOT], name) || is_in_capitals(name)
}

/// The names that must be changed in a GLSL source, even though it has compiled with them.
#[cfg(feature = "glsl")]
pub mod from_glsl {
    use super::{FUNCTIONS, GLSL_FUNCTIONS, GLSL_KEYWORDS, ISF, SHADERTOY, is_in};

    /// A function of some later version or extension, which a driver may know.
    pub fn function(name: &str) -> bool {
        is_in(&[FUNCTIONS, GLSL_FUNCTIONS], name)
    }

    /// A word that GLSL ES 1.00 may have left free.
    pub fn keyword(name: &str) -> bool {
        is_in(&[GLSL_KEYWORDS], name) && !["defined", "main"].contains(&name)
    }

    pub fn by_shadertoy(name: &str) -> bool {
        is_in(&[SHADERTOY], name)
    }

    pub fn by_isf(name: &str) -> bool {
        is_in(&[ISF], name)
    }

    /// Even in a `RawShaderMaterial`, three.js defines two macros, and puts numbers for the counts of its lights.
    pub fn by_three(name: &str) -> bool {
        let is_count = name.contains("NUM_") && name.contains("_LIGHT");
        is_count || name.contains("_CLIPPING_PLANES") || ["SHADER_NAME", "SHADER_TYPE"].contains(&name)
    }
}
