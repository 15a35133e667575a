//! Writes a PDF of one page, which is one image. The `pdf-writer` crate holds a whole file in memory, so it writes only
//! the objects, and the image's bytes and the table of offsets are added here.

use std::io::{self, Write};

use pdf_writer::writers::Catalog;
use pdf_writer::{Chunk, Content, Finish, Name, Rect, Ref};

use crate::layout::Layout;
use crate::strips::{Conventions, Strips};
use crate::{Bands, Canvas};

/// The comment's high bytes tell other programs that the file is binary.
const HEADER: &[u8] = b"%PDF-1.6\n%\x80\x80\x80\x80\n";
const POINTS_PER_INCH: f64 = 72.0;
/// Readers take no longer side, so a larger page counts in a larger unit.
const MAX_UNITS: f64 = 14_400.0;
const IMAGE_NAME: Name = Name(b"Picture");

const CATALOG: Ref = Ref::new(1);
const PAGES: Ref = Ref::new(2);
const PAGE: Ref = Ref::new(3);
const CONTENTS: Ref = Ref::new(4);
const IMAGE: Ref = Ref::new(5);

/// The size of a page and of the pixels on it.
#[derive(Clone, Copy, Debug)]
pub struct Paper {
    /// The width and the height. The picture starts at the top left, and may miss the far edges by its rounding.
    pub inches: [f64; 2],
    /// The pixels in an inch.
    pub dpi: f64,
}

/// Writes a PDF of 1 or 8 bits a channel, with no alpha. The pixels pass through a temporary file.
pub fn write_pdf(
    mut out: impl Write,
    canvas: &Canvas,
    paper: Paper,
    bands: &mut dyn Bands,
) -> io::Result<()> {
    let strips = Strips::gather(canvas, Conventions::default(), bands)?;
    let mut front = HEADER.to_vec();
    let mut offsets = Vec::new();
    for object in page_objects(canvas, paper) {
        offsets.push(front.len());
        front.extend(object.as_bytes());
    }
    offsets.push(front.len());
    front.extend(image_opening(canvas, &strips));

    let mut back = b"\nendstream\nendobj\n".to_vec();
    let table_offset = (front.len() + back.len()) as u64 + strips.joined_length();
    let entries = offsets.len() + 1;
    write!(back, "xref\n0 {entries}\n0000000000 65535 f\r\n")?;
    for offset in offsets {
        write!(back, "{offset:010} 00000 n\r\n")?;
    }
    writeln!(back, "trailer\n<< /Size {entries} /Root {} 0 R >>", CATALOG.get())?;
    writeln!(back, "startxref\n{table_offset}\n%%EOF")?;

    out.write_all(&front)?;
    strips.write_joined(&mut out)?;
    out.write_all(&back)?;
    out.flush()
}

/// Every object but the image, in the order of their numbers.
fn page_objects(canvas: &Canvas, paper: Paper) -> [Chunk; 4] {
    let points_per_unit = (paper.inches[0].max(paper.inches[1]) * POINTS_PER_INCH / MAX_UNITS).ceil();
    let in_units = |inches: f64| (inches * POINTS_PER_INCH / points_per_unit) as f32;
    let [page_width, page_height] = paper.inches.map(in_units);
    let [width, height] = [canvas.width, canvas.height].map(|pixels| in_units(f64::from(pixels) / paper.dpi));

    let mut catalog = Chunk::new();
    catalog.indirect(CATALOG).start::<Catalog>().pages(PAGES);
    let mut pages = Chunk::new();
    pages.pages(PAGES).kids([PAGE]).count(1);

    let mut page = Chunk::new();
    let mut entries = page.page(PAGE);
    let bounds = Rect::new(0.0, 0.0, page_width, page_height);
    entries.parent(PAGES).media_box(bounds).trim_box(bounds).contents(CONTENTS);
    if points_per_unit > 1.0 {
        entries.user_unit(points_per_unit as f32);
    }
    entries.resources().x_objects().pair(IMAGE_NAME, IMAGE);
    entries.finish();

    let mut drawing = Content::new();
    drawing.transform([width, 0.0, 0.0, height, 0.0, page_height - height]).x_object(IMAGE_NAME);
    let mut contents = Chunk::new();
    contents.stream(CONTENTS, &drawing.finish());
    [catalog, pages, page, contents]
}

/// The image's object, as far as the first byte of its stream.
fn image_opening(canvas: &Canvas, strips: &Strips) -> Vec<u8> {
    let layout = strips.layout;
    let mut chunk = Chunk::new();
    let mut image = chunk.indirect(IMAGE).dict();
    image.pair(Name(b"Type"), Name(b"XObject")).pair(Name(b"Subtype"), Name(b"Image"));
    image.pair(Name(b"Width"), canvas.width as i32).pair(Name(b"Height"), canvas.height as i32);
    image.pair(Name(b"ColorSpace"), colour_space(layout)).pair(Name(b"BitsPerComponent"), layout.bits as i32);
    if strips.is_deflated() {
        image.pair(Name(b"Filter"), Name(b"FlateDecode"));
    }
    if strips.is_differenced() {
        let mut parameters = image.insert(Name(b"DecodeParms")).dict();
        parameters.pair(Name(b"Predictor"), 2).pair(Name(b"Colors"), layout.channels() as i32);
        parameters.pair(Name(b"Columns"), canvas.width as i32);
    }
    image.finish();
    // The crate's integers have 32 bits, which the length may pass, so the dictionary is opened again for that.
    let bytes = chunk.as_bytes();
    let end = bytes.windows(2).rposition(|pair| pair == b">>").expect("a dictionary has an end");
    [&bytes[..end], format!("  /Length {}\n>>\nstream\n", strips.joined_length()).as_bytes()].concat()
}

/// What the channels mean. Each is the device's own, with no colour profile.
fn colour_space(layout: Layout) -> Name<'static> {
    match layout.colours {
        1 => Name(b"DeviceGray"),
        3 => Name(b"DeviceRGB"),
        _ => Name(b"DeviceCMYK"),
    }
}
