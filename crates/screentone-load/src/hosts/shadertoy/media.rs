//! How the site names and stores its own images, cubes and volumes.

use screentone_ir::{Shape, Texels, Texture};

use crate::{Error, ErrorKind};

/// The most bytes in the file of a volume.
pub const MAX_VOLUME_BYTES: usize = 1 << 30;
const VOLUME_HEADER_BYTES: usize = 20;

/// Whether it is one of the site's own files, by its address or by the path that an export gives it.
pub fn is_on_the_site(path: &str) -> bool {
    const FOLDERS: [&str; 8] = [
        "media/a/",
        "media/ap/",
        "media/previz/",
        "presets/previz/",
        "presets/tex",
        "presets/cube",
        "presets/vid",
        "presets/mzk",
    ];
    let path = path.split_once("shadertoy.com/").map_or(path, |(_, path)| path);
    FOLDERS.iter().any(|folder| path.trim_start_matches('/').starts_with(folder))
}

/// The faces of one of the site's cubes are `a.png`, and then `a_1.png` to `a_5.png`.
pub fn cube_faces(first: &str) -> Vec<String> {
    let (stem, ending) = first.rsplit_once('.').unwrap_or((first, ""));
    let others = (1..6).map(|face| format!("{stem}_{face}.{ending}"));
    [first.to_owned()].into_iter().chain(others).collect()
}

/// Reads a volume. Its file has `BIN`, a zero, three sides of 32 bits, a byte that counts the channels, three zeros,
/// and then a byte for each channel of each texel.
pub fn read_volume(name: &str, bytes: &[u8]) -> Result<Texture, Error> {
    let refuse = |reason: &str| {
        Error::new(ErrorKind::Input, format!("`{name}` is not a volume in Shadertoy's format: {reason}"))
    };
    let (header, data) =
        bytes.split_at_checked(VOLUME_HEADER_BYTES).ok_or_else(|| refuse("it is too short"))?;
    let &[[b'B', b'I', b'N', _], width, height, depth, [channels @ 1..=4, 0, 0, 0]] = header.as_chunks().0
    else {
        return Err(refuse("it must start with `BIN`, and have one to four channels of 8 bits"));
    };
    let size = [width, height, depth].map(u32::from_le_bytes);
    let texel_count: u128 = size.into_iter().map(u128::from).product();
    if data.is_empty() || data.len() as u128 != texel_count * u128::from(channels) {
        return Err(refuse("its length does not fit its size"));
    }
    if u64::from(size[1]) * u64::from(size[2]) > Texture::MAX_ROWS.into() {
        let message = format!("`{name}` has more than {} rows in all its slices", Texture::MAX_ROWS);
        return Err(Error::new(ErrorKind::Budget, message));
    }
    let widened = |given: &[u8]| {
        let mut texel = [0, 0, 0, 255];
        texel[..given.len()].copy_from_slice(given);
        texel
    };
    let texels = Texels::Rgba8(data.chunks(channels.into()).map(widened).collect());
    Texture::shaped(Shape::Volume, size, texels).ok_or_else(|| crate::glsl::too_many_texels(name))
}
