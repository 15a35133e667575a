//! Filtering float buffers in the shader's own code, for the many phones whose GPU cannot.
//!
//! The host of such a GPU defines `FILTER_IN_CODE`, reads each buffer with the nearest texel of the nearest level,
//! and draws its mip levels with [`halving`]. The GPU still does the wrapping. The rules are those of
//! `lower/sample.rs` in the CPU crate.

use screentone_ir::{Blend, Filter, Level, SamplerId, Shape, Source, Value};

use crate::text::{Names, list, offset_list};

/// A sample is placed to 1/256 of a texel, so that one at a texel's centre takes nothing from the neighbours. A texel
/// with no weight changes nothing, even if it is infinite or NaN.
const HELPERS: &str = "\
vec2 sizeOf(highp sampler2D s, float level) { return vec2(max(textureSize(s, 0) >> int(level), 1)); }
vec4 between(vec4 a, vec4 b, float t) { return mix(a, mix(a, b, t), bvec4(t > 0.)); }
vec4 nearest(highp sampler2D s, vec2 uv, vec2 offset, float level) {
return textureLod(s, uv + offset / sizeOf(s, level), level);
}
vec4 linear(highp sampler2D s, vec2 uv, vec2 offset, float level) {
vec2 size = sizeOf(s, level), at = roundEven((uv * size + offset - .5) * 256.) / 256., t = fract(at);
vec4 c = (floor(at).xyxy + vec4(.5, .5, 1.5, 1.5)) / size.xyxy;
vec4 below = between(textureLod(s, c.xy, level), textureLod(s, c.zy, level), t.x);
return between(below, between(textureLod(s, c.xw, level), textureLod(s, c.zw, level), t.x), t.y);
}
float detailOf(highp sampler2D s, vec2 dx, vec2 dy) {
return log2(max(length(dx * sizeOf(s, 0.)), length(dy * sizeOf(s, 0.))));
}
";

/// The filter of a channel that reads a buffer with more than its nearest texel.
pub fn filter_of(channel: Option<&screentone_ir::Channel>) -> Option<Filter> {
    let channel = channel?;
    let blends = matches!(channel.source, Source::Buffer(_)) && channel.filter != Filter::NEAREST;
    blends.then_some(channel.filter)
}

/// What [`lookup`] needs for these samplers. It is empty if there are none.
pub fn definitions(samplers: impl Iterator<Item = (u32, Filter)>) -> String {
    let functions: String = samplers.map(|(id, filter)| function(id, filter)).collect();
    if functions.is_empty() {
        return functions;
    }
    format!(
        "#ifdef FILTER_IN_CODE\n#define EITHER(by_gpu, in_code) in_code\n{HELPERS}{functions}\
         #else\n#define EITHER(by_gpu, in_code) by_gpu\n#endif\n"
    )
}

fn function(id: u32, filter: Filter) -> String {
    let within = |blend, level: &str| match blend {
        Blend::Nearest => format!("nearest(s{id}, uv, offset, {level})"),
        Blend::Linear => format!("linear(s{id}, uv, offset, {level})"),
    };
    let minified = |level| within(filter.minify, level);
    let mut colour = match filter.levels {
        None => minified("0."),
        Some(Blend::Nearest) => minified("ceil(level - .5)"),
        Some(Blend::Linear) => {
            format!("between({}, {}, fract(level))", minified("floor(level)"), minified("ceil(level)"))
        }
    };
    if filter.magnify != filter.minify {
        colour = format!("mix({}, {colour}, bvec4(detail > 0.))", within(filter.magnify, "0."));
    }
    format!(
        "vec4 filter{id}(vec2 uv, vec2 offset, float detail) {{\n\
         float level = mix(0., min(detail, float(n{id} - 1)), detail > 0.);\nreturn {colour};\n}}\n"
    )
}

/// The same sample as `by_gpu`, on either kind of GPU.
pub fn lookup(
    by_gpu: &str,
    SamplerId(id): SamplerId,
    filter: Filter,
    (uv, level, offset): (&[Value], &Level, [i32; 3]),
    name: Names,
) -> String {
    let uv = format!("vec2({})", list(uv, name));
    let detail = match level {
        _ if !filter.needs_detail() => "0.".to_owned(),
        Level::Implicit { bias } => {
            let bias = bias.map(|bias| format!(" + {}", name(bias))).unwrap_or_default();
            format!("detailOf(s{id}, dFdx({uv}), dFdy({uv})){bias}")
        }
        Level::Exact(level) => name(*level),
        Level::Gradient { dx, dy } => {
            format!("detailOf(s{id}, vec2({}), vec2({}))", list(dx, name), list(dy, name))
        }
    };
    let offset = offset_list(offset, Shape::Flat).unwrap_or_else(|| "0".to_owned());
    format!("EITHER({by_gpu}, filter{id}({uv}, vec2({offset}), {detail}))")
}

/// A fragment shader that draws a mip level of `s0` from the one before. The host gives that level as `budget`.
/// On a GPU that makes its own levels it is compiled, to nothing, and never run.
pub fn halving() -> String {
    format!(
        "#version 300 es\nprecision highp float;\nuniform highp sampler2D s0;\nuniform int budget;\nout vec4 pixel;\n\
         {HELPERS}void main() {{\n#ifdef FILTER_IN_CODE\nfloat level = float(budget);\n\
         pixel = linear(s0, gl_FragCoord.xy / sizeOf(s0, level), vec2(0), level - 1.);\n#endif\n}}\n"
    )
}
