//! A texture as a file.

use std::io::Write;
use std::ops::Range;

use screentone_encode::{Canvas, Filled};
use screentone_ir::{Texels, Texture};

use crate::{Error, ErrorKind};

/// Writes it as 8-bit RGBA, top row first. Its layers lie above one another, with the first at the bottom.
pub(crate) fn write_png(texture: &Texture, out: impl Write) -> Result<(), Error> {
    // Rounding changes a picture only a little, but clamping could change it wholly.
    if let Texels::Rgba32(texels) = texture.texels()
        && !texels.as_flattened().iter().all(|float| (0.0..=1.0).contains(float))
    {
        let message = "a texture has floats outside 0 to 1, and an export holds 8 bits a channel";
        return Err(Error::new(ErrorKind::Input, message));
    }
    let [width, height, layers] = texture.size();
    let canvas =
        Canvas { alpha: true, pool: crate::process::spare_pool()?, ..Canvas::new(width, height * layers) };
    let mut bands = Filled::new(&canvas, |rows, bytes| {
        copy_rows(texture, rows, bytes);
        Ok(())
    });
    Ok(screentone_encode::write_png(out, &canvas, None, &mut bands)?)
}

/// Copies rows, which count from the top, as 8-bit RGBA.
pub(crate) fn copy_rows(texture: &Texture, rows: Range<u32>, bytes: &mut [u8]) {
    let [width, height, layers] = texture.size();
    for (row, pixels) in rows.zip(bytes.as_chunks_mut().0.chunks_exact_mut(width as usize)) {
        let start = ((height * layers - 1 - row) * width) as usize;
        for (pixel, index) in pixels.iter_mut().zip(start..) {
            *pixel = texture.texels().rgba8(index);
        }
    }
}
