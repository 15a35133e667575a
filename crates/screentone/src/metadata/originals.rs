//! Putting an image into a bundle as the files that it was read from, which are smaller than its texels.

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone_ir as ir;
use screentone_load::bundle::{Part, Picture};

use super::stripped;

/// The picture from the files that it was read from, if a browser can make the same texels of them.
pub fn picture(texture: &ir::Texture) -> Option<Picture> {
    let encoded = |original: &ir::Original| Some(BASE64_STANDARD.encode(stripped(&original.file)?));
    let [width, height, layers] = texture.size();
    match texture.originals() {
        [] => None,
        [only] if !only.is_transposed && !only.is_mirrored && !only.is_inverted => {
            Some(Picture::Whole { file: encoded(only)? })
        }
        originals if is_opaque(texture) => {
            // The first layer is at the bottom.
            let parts = originals.iter().zip((0..layers).rev()).map(|(original, row)| {
                Some(Part { file: encoded(original)?, transform: transform(original, width, height, row) })
            });
            Some(Picture::Drawn { size: [width, height * layers], parts: parts.collect::<Option<_>>()? })
        }
        _ => None,
    }
}

fn is_opaque(texture: &ir::Texture) -> bool {
    matches!(texture.texels(), ir::Texels::Rgba8(texels) if texels.iter().all(|texel| texel[3] == u8::MAX))
}

/// The matrix that draws a file as the layer of this size in this row of a canvas, counted from the top.
fn transform(original: &ir::Original, width: u32, height: u32, row: u32) -> [i32; 6] {
    let across = if original.is_mirrored { -1 } else { 1 };
    let down = if original.is_inverted { -1 } else { 1 };
    let left = if original.is_mirrored { width as i32 } else { 0 };
    let edge = if original.is_inverted { row + 1 } else { row };
    let top = (height * edge) as i32;
    if original.is_transposed { [0, down, across, 0, left, top] } else { [across, 0, 0, down, left, top] }
}
