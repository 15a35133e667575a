//! The parts that a JPEG, a PNG or a WebP file is made of. Whatever follows the end of the image is no part of it.

#![allow(missing_docs, reason = "each item has the name that its format gives it")]

pub const JPEG_SIGNATURE: &[u8] = &[0xff, 0xd8];
pub const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
pub const START_OF_SCAN: u8 = 0xda;
pub const END_OF_IMAGE: u8 = 0xd9;

pub enum Container {
    Jpeg,
    Png,
    Webp,
}

impl Container {
    /// Tells the kind of a file. Like a browser, it goes by the first twelve bytes and not by the name.
    pub fn recognise(file: &[u8]) -> Option<Self> {
        match file {
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::Webp),
            _ if file.starts_with(PNG_SIGNATURE) => Some(Self::Png),
            _ => None,
        }
    }
}

/// A segment, whose kind is its marker, or a chunk, whose kind is its name.
pub struct Part<'f, Kind> {
    pub kind: Kind,
    pub content: &'f [u8],
    /// All its bytes, with its header and its checksum, its padding or its scan.
    pub whole: &'f [u8],
}

/// Splits a JPEG into its segments. The last is the end of the image, or a scan that is cut short.
pub fn jpeg_segments(file: &[u8]) -> Option<Vec<Part<'_, u8>>> {
    let mut rest = file.strip_prefix(JPEG_SIGNATURE)?;
    let mut segments = Vec::new();
    loop {
        // Decoders pass over padding between segments.
        rest = &rest[next_marker(rest)?..];
        let kind = rest[1];
        if kind == END_OF_IMAGE {
            segments.push(Part { kind, content: &[], whole: &rest[..2] });
            return Some(segments);
        }
        let mut end = 2 + usize::from(u16::from_be_bytes(*rest[2..].first_chunk()?));
        let content = rest.get(4..end)?;
        if kind == START_OF_SCAN {
            let Some(scan_length) = next_marker(&rest[end..]) else {
                segments.push(Part { kind, content, whole: rest });
                return Some(segments);
            };
            end += scan_length;
        }
        segments.push(Part { kind, content, whole: &rest[..end] });
        rest = &rest[end..];
    }
}

/// Where the next marker starts, passing over the escapes and the restart markers within a scan.
fn next_marker(bytes: &[u8]) -> Option<usize> {
    bytes.windows(2).position(|pair| pair[0] == 0xff && !matches!(pair[1], 0 | 0xd0..=0xd7 | 0xff))
}

pub fn png_chunks(file: &[u8]) -> Option<Vec<Part<'_, &[u8]>>> {
    let mut rest = file.strip_prefix(PNG_SIGNATURE)?;
    let mut chunks = Vec::new();
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (whole, after) = rest.split_at_checked(length.checked_add(12)?)?;
        rest = after;
        let kind = &whole[4..8];
        chunks.push(Part { kind, content: &whole[8..8 + length], whole });
        if kind == b"IEND" {
            return Some(chunks);
        }
    }
}

pub fn webp_chunks(file: &[u8]) -> Option<Vec<Part<'_, &[u8]>>> {
    let length = u32::from_le_bytes(*file.get(4..)?.first_chunk()?) as usize;
    let mut rest = file.get(12..length.checked_add(8)?)?;
    let mut chunks = Vec::new();
    while !rest.is_empty() {
        let length = u32::from_le_bytes(*rest.get(4..)?.first_chunk()?) as usize;
        let (whole, after) = rest.split_at_checked(length.checked_add(8 + length % 2)?)?;
        rest = after;
        chunks.push(Part { kind: &whole[..4], content: &whole[8..8 + length], whole });
    }
    Some(chunks)
}

/// Writes a chunk, or with the name `RIFF` a whole file.
pub fn webp_chunk(name: &[u8], content: &[u8]) -> Option<Vec<u8>> {
    let length = u32::try_from(content.len()).ok()?.to_le_bytes();
    let padding = vec![0; content.len() % 2];
    Some([name, &length, content, &padding].concat())
}
