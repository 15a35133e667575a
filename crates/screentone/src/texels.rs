//! A texture as a file.

use std::io::Write;
use std::ops::Range;

use screentone_encode::{Canvas, Filled};
use screentone_ir::{Texels, Texture};

use crate::Error;

/// As 8-bit RGBA, top row first. Its layers lie above one another, the first at the bottom.
pub(crate) fn write_png(texture: &Texture, out: impl Write) -> Result<(), Error> {
    let [width, height, layers] = texture.size();
    let canvas = Canvas { alpha: true, ..Canvas::new(width, height * layers) };
    let mut bands = Filled::new(&canvas, |rows, bytes| {
        copy_rows(texture, rows, bytes);
        Ok(())
    });
    Ok(screentone_encode::write_png(out, &canvas, None, &mut bands)?)
}

/// Rows counted from the top, as 8-bit RGBA.
pub(crate) fn copy_rows(texture: &Texture, rows: Range<u32>, bytes: &mut [u8]) {
    let [width, height, layers] = texture.size();
    for (row, pixels) in rows.zip(bytes.as_chunks_mut().0.chunks_exact_mut(width as usize)) {
        let start = ((height * layers - 1 - row) * width) as usize;
        pixels.iter_mut().zip(start..).for_each(|(pixel, at)| *pixel = rgba8(texture, at));
    }
}

pub(crate) fn rgba8(texture: &Texture, at: usize) -> [u8; 4] {
    match texture.texels() {
        Texels::Alpha8(alpha) => [255, 255, 255, alpha[at]],
        Texels::Rgba8(texels) => texels[at],
        Texels::Rgba16(texels) => texels[at].map(|wide| ((u32::from(wide) + 128) / 257) as u8),
    }
}
