//! The images that a material reads, and what a sample of one is in binary64.

use screentone_ir::{Blend, Channel, Span, Texels, Texture, Wrap};

/// A declared image.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The name in the source.
    pub name: String,
    /// Where that is declared.
    pub span: Span,
    /// Whether any field of the fragment depends on it.
    pub is_read: bool,
}

/// Returns one channel of an image's first level at a point, within [0, 1]. With no image it is opaque black.
pub(crate) fn sample(bound: Option<&Channel>, point: [f64; 2], channel: usize) -> f64 {
    let Some((bound, texture)) = bound.and_then(|bound| Some((bound, bound.texture()?))) else {
        return f64::from(u8::from(channel == 3));
    };
    let sides = [texture.width(), texture.height()].map(i64::from);
    let texel = |place: [f64; 2]| {
        let [x, y] = [0, 1].map(|axis| wrapped(libm::floor(place[axis]) as i64, sides[axis], bound.wrap));
        level(texture, (y * sides[0] + x) as usize, channel)
    };
    let place = [0, 1].map(|axis| point[axis] * sides[axis] as f64);
    let value = if bound.filter.magnify == Blend::Nearest {
        texel(place)
    } else {
        let [x, y] = place.map(|along| along - 0.5);
        let blend = |from: f64, to: f64, along: f64| from + (to - from) * (along - libm::floor(along));
        let row = |y: f64| blend(texel([x, y]), texel([x + 1.0, y]), x);
        blend(row(y), row(y + 1.0), y)
    };
    // A NaN fails the comparison too.
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn wrapped(at: i64, side: i64, wrap: Wrap) -> i64 {
    match wrap {
        Wrap::Clamp => at.clamp(0, side - 1),
        Wrap::Repeat => at.rem_euclid(side),
        Wrap::Mirror => {
            let within_two = at.rem_euclid(2 * side);
            within_two.min(2 * side - 1 - within_two)
        }
    }
}

fn level(texture: &Texture, index: usize, channel: usize) -> f64 {
    match texture.texels() {
        Texels::Rgba16(texels) => f64::from(texels[index][channel]) / 65_535.0,
        Texels::Rgba32(texels) => texels[index][channel].into(),
        bytes => f64::from(bytes.rgba8(index)[channel]) / 255.0,
    }
}
