//! Taking the metadata out of an image's own file, so that a bundle can hold that in place of the texels.
//!
//! Only what draws the picture is kept. The rest may tell where a photo was taken, and a browser might act on a
//! colour profile or a rotation otherwise than we did. So each format has a list of the parts to keep. Libraries
//! that edit these containers pass on whatever follows a JPEG's first scan, where phones put second pictures and
//! video, each with metadata of its own.

/// The file with nothing but its picture. `None` if a browser might not decode it to the texels that we did, or it
/// would be no smaller than they are.
pub(crate) fn stripped(file: &[u8]) -> Option<Vec<u8>> {
    match file {
        [0xff, 0xd8, rest @ ..] => jpeg(rest),
        [0x89, b'P', b'N', b'G', ..] => png(file),
        [b'R', b'I', b'F', b'F', ..] => webp(file),
        _ => None,
    }
}

/// `rest` follows the marker that starts the image.
fn jpeg(mut rest: &[u8]) -> Option<Vec<u8>> {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: u8 = 0xd9;
    let mut kept = vec![0xff, 0xd8];
    loop {
        // Decoders pass over padding between segments.
        rest = &rest[next_marker(rest)?..];
        let marker = rest[1];
        if marker == END_OF_IMAGE {
            kept.extend([0xff, END_OF_IMAGE]);
            return Some(kept);
        }
        let length = u16::from_be_bytes(*rest[2..].first_chunk()?);
        let (segment, after) = rest.split_at_checked(2 + usize::from(length))?;
        let content = segment.get(4..)?;
        rest = after;
        match marker {
            // A frame, which must be grey or of three channels. Decoders disagree about CMYK.
            0xc0..=0xc2 if matches!(content.get(5), Some(1 | 3)) => kept.extend(segment),
            // Huffman tables, quantisation tables and the restart interval.
            0xc4 | 0xdb | 0xdd => kept.extend(segment),
            START_OF_SCAN => {
                let (scan, after) = rest.split_at(next_marker(rest)?);
                kept.extend(segment);
                kept.extend(scan);
                rest = after;
            }
            // Adobe's segment says whether the channels are RGB.
            0xee if content.starts_with(b"Adobe") && content.len() == 12 => kept.extend(segment),
            // Other applications' segments, and comments.
            0xe0..=0xef | 0xfe => {}
            _ => return None,
        }
    }
}

/// Where the next marker starts, passing over the escapes and the restart markers within a scan.
fn next_marker(bytes: &[u8]) -> Option<usize> {
    bytes.windows(2).position(|pair| pair[0] == 0xff && !matches!(pair[1], 0 | 0xd0..=0xd7 | 0xff))
}

fn png(file: &[u8]) -> Option<Vec<u8>> {
    const BIT_DEPTH_AT: usize = 16;
    let (signature, mut rest) = file.split_at_checked(8)?;
    let mut kept = signature.to_vec();
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (chunk, after) = rest.split_at_checked(length.checked_add(12)?)?;
        rest = after;
        match &chunk[4..8] {
            // A browser is given 8 bits a channel.
            b"IHDR" if chunk.get(BIT_DEPTH_AT) == Some(&16) => return None,
            b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT" => kept.extend(chunk),
            b"IEND" => return Some([&kept, chunk].concat()),
            _ => {}
        }
    }
}

fn webp(file: &[u8]) -> Option<Vec<u8>> {
    const HAS_ALPHA: u8 = 0x10;
    let length = u32::from_le_bytes(*file.get(4..)?.first_chunk()?) as usize;
    let mut rest = file.get(12..length.checked_add(8)?)?;
    let mut kept = b"WEBP".to_vec();
    while !rest.is_empty() {
        let length = u32::from_le_bytes(*rest.get(4..)?.first_chunk()?) as usize;
        let (chunk, after) = rest.split_at_checked(length.checked_add(8 + length % 2)?)?;
        rest = after;
        match &chunk[..4] {
            // Its flags announce the other chunks.
            b"VP8X" => {
                kept.extend(&chunk[..8]);
                kept.push(chunk.get(8)? & HAS_ALPHA);
                kept.extend(&chunk[9..]);
            }
            b"ALPH" | b"VP8 " | b"VP8L" => kept.extend(chunk),
            b"ANIM" => return None,
            _ => {}
        }
    }
    Some([b"RIFF", &u32::try_from(kept.len()).ok()?.to_le_bytes(), &kept[..]].concat())
}
