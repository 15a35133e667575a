//! A file as it may be published. An image keeps what a browser draws it by, and nothing else.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use screentone_media::image::Orientation;

use super::webp_header;
use screentone_media::container::{self, Container, JPEG_SIGNATURE, PNG_SIGNATURE};

const EXIF_PREFIX: &[u8] = b"Exif\0\0";

/// Opens a JPEG, a PNG or a WebP without its private metadata, and any other file as it is. It is for the command
/// that publishes pages, and is not part of the public interface.
pub fn open_without_metadata(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(12).read_to_end(&mut bytes)?;
    let Some(container) = Container::recognise(&bytes) else {
        return Ok(Box::new(Cursor::new(bytes).chain(file)));
    };
    file.read_to_end(&mut bytes)?;
    let kept = match container {
        Container::Jpeg => jpeg(&bytes),
        Container::Png => png(&bytes),
        Container::Webp => webp(&bytes),
    };
    let damaged =
        || io::Error::other("the image is damaged, so its metadata cannot be removed; save it again");
    Ok(Box::new(Cursor::new(kept.ok_or_else(damaged)?)))
}

fn jpeg(file: &[u8]) -> Option<Vec<u8>> {
    /// The bytes of a JFIF segment before the width and the height of its thumbnail.
    const JFIF_FIELDS: usize = 12;
    let mut kept = JPEG_SIGNATURE.to_vec();
    for segment in container::jpeg_segments(file)? {
        let content = segment.content;
        let rewritten = match segment.kind {
            // A thumbnail may show what was cropped away.
            0xe0 if content.starts_with(b"JFIF\0") => {
                content.get(..JFIF_FIELDS).map(|fields| [fields, &[0, 0]].concat())
            }
            0xe1 if content.starts_with(EXIF_PREFIX) => rotation_alone(content),
            0xe2 if content.starts_with(b"ICC_PROFILE\0") => Some(content.to_vec()),
            // Adobe's segment says what the channels are.
            0xee if content.starts_with(b"Adobe") => content.get(..12).map(<[u8]>::to_vec),
            // Other applications' segments, and comments.
            0xe0..=0xef | 0xfe => None,
            _ => {
                kept.extend(segment.whole);
                continue;
            }
        };
        if let Some(content) = rewritten {
            kept.extend([0xff, segment.kind]);
            kept.extend(u16::try_from(content.len() + 2).ok()?.to_be_bytes());
            kept.extend(content);
        }
    }
    Some(kept)
}

fn png(file: &[u8]) -> Option<Vec<u8>> {
    let mut kept = PNG_SIGNATURE.to_vec();
    for chunk in container::png_chunks(file)? {
        match chunk.kind {
            // A capital marks a chunk that the picture cannot be drawn without.
            [b'A'..=b'Z', ..] | b"tRNS" | b"bKGD" | b"pHYs" => kept.extend(chunk.whole),
            // These describe its colours.
            b"gAMA" | b"cHRM" | b"sRGB" | b"iCCP" | b"cICP" | b"mDCV" | b"cLLI" | b"sBIT" => {
                kept.extend(chunk.whole);
            }
            // These animate it.
            b"acTL" | b"fcTL" | b"fdAT" => kept.extend(chunk.whole),
            b"eXIf" => {
                let Some(exif) = rotation_alone(chunk.content) else { continue };
                let named = [chunk.kind, &exif].concat();
                kept.extend(u32::try_from(exif.len()).ok()?.to_be_bytes());
                kept.extend(&named);
                kept.extend(crc32fast::hash(&named).to_be_bytes());
            }
            _ => {}
        }
    }
    Some(kept)
}

fn webp(file: &[u8]) -> Option<Vec<u8>> {
    const HAS_XMP: u8 = 0x04;
    const HAS_EXIF: u8 = 0x08;
    let chunks = container::webp_chunks(file)?;
    let exif =
        chunks.iter().find(|chunk| chunk.kind == b"EXIF").and_then(|chunk| rotation_alone(chunk.content));
    let dropped_flags = if exif.is_some() { HAS_XMP } else { HAS_XMP | HAS_EXIF };
    let mut kept = b"WEBP".to_vec();
    for chunk in chunks {
        match chunk.kind {
            b"VP8X" => kept.extend(webp_header(chunk.content, !dropped_flags)?),
            b"ICCP" | b"ANIM" | b"ANMF" | b"ALPH" | b"VP8 " | b"VP8L" => kept.extend(chunk.whole),
            _ => {}
        }
    }
    if let Some(exif) = exif {
        kept.extend(container::webp_chunk(b"EXIF", &exif)?);
    }
    container::webp_chunk(b"RIFF", &kept)
}

/// EXIF data that tells only how the picture is turned, with the prefix if this has one. `None` if it is upright.
fn rotation_alone(exif: &[u8]) -> Option<Vec<u8>> {
    /// A big-endian TIFF header, and a directory whose one entry is the orientation, as one 16-bit number.
    const BEFORE_VALUE: &[u8] = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    /// The entry's padding, and the offset that says that no directory follows.
    const AFTER_VALUE: &[u8] = &[0; 6];
    let (prefix, tiff) = exif.split_at(if exif.starts_with(EXIF_PREFIX) { EXIF_PREFIX.len() } else { 0 });
    let orientation = Orientation::from_exif_chunk(tiff).filter(|&turn| turn != Orientation::NoTransforms)?;
    Some([prefix, BEFORE_VALUE, &[orientation.to_exif()], AFTER_VALUE].concat())
}
