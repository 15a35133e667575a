//! Taking the metadata out of an image's own file, which may tell where a photo was taken and by whom.
//!
//! Each format has a list of the parts to keep. Libraries that edit these containers pass on whatever follows a
//! JPEG's first scan, where phones put second pictures and video, each with metadata of its own.

pub(crate) mod originals;
pub(crate) mod public;

use screentone_media::container::{
    self, Container, END_OF_IMAGE, JPEG_SIGNATURE, PNG_SIGNATURE, START_OF_SCAN,
};

/// The file with nothing but its picture, which a bundle can hold in place of the texels. A browser might act on a
/// colour profile or a rotation otherwise than we did, so those go too. `None` if a browser might not decode it to
/// the texels that we did, or it would be no smaller than they are.
pub(crate) fn stripped(file: &[u8]) -> Option<Vec<u8>> {
    match Container::recognise(file)? {
        Container::Jpeg => jpeg(file),
        Container::Png => png(file),
        Container::Webp => webp(file),
    }
}

fn jpeg(file: &[u8]) -> Option<Vec<u8>> {
    let mut kept = JPEG_SIGNATURE.to_vec();
    for segment in container::jpeg_segments(file)? {
        let content = segment.content;
        match segment.kind {
            // A frame, which must be grey or of three channels. Decoders disagree about CMYK.
            0xc0..=0xc2 if matches!(content.get(5), Some(1 | 3)) => kept.extend(segment.whole),
            // Huffman tables, quantisation tables and the restart interval.
            0xc4 | 0xdb | 0xdd | START_OF_SCAN => kept.extend(segment.whole),
            // Adobe's segment says whether the channels are RGB.
            0xee if content.starts_with(b"Adobe") && content.len() == 12 => kept.extend(segment.whole),
            // Other applications' segments, and comments.
            0xe0..=0xef | 0xfe => {}
            END_OF_IMAGE => return Some([&kept, segment.whole].concat()),
            _ => return None,
        }
    }
    None
}

fn png(file: &[u8]) -> Option<Vec<u8>> {
    const BIT_DEPTH_AT: usize = 8;
    let mut kept = PNG_SIGNATURE.to_vec();
    for chunk in container::png_chunks(file)? {
        match chunk.kind {
            // A browser is given 8 bits a channel.
            b"IHDR" if chunk.content.get(BIT_DEPTH_AT) == Some(&16) => return None,
            b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT" | b"IEND" => kept.extend(chunk.whole),
            _ => {}
        }
    }
    Some(kept)
}

fn webp(file: &[u8]) -> Option<Vec<u8>> {
    const HAS_ALPHA: u8 = 0x10;
    let mut kept = b"WEBP".to_vec();
    for chunk in container::webp_chunks(file)? {
        match chunk.kind {
            b"VP8X" => kept.extend(webp_header(chunk.content, HAS_ALPHA)?),
            b"ALPH" | b"VP8 " | b"VP8L" => kept.extend(chunk.whole),
            b"ANIM" => return None,
            _ => {}
        }
    }
    container::webp_chunk(b"RIFF", &kept)
}

/// The `VP8X` chunk with no other flags than these. Its flags announce the other chunks.
fn webp_header(content: &[u8], kept_flags: u8) -> Option<Vec<u8>> {
    let mut content = content.to_vec();
    *content.first_mut()? &= kept_flags;
    container::webp_chunk(b"VP8X", &content)
}
