//! Stored pictures, which a shader is later compared with.
//!
//! A snapshot is a PNG with a text chunk that says how it was drawn. The chunk also tells it from a file of the user's,
//! and so needs no record beside it that two branches would both change.

use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Error, ErrorKind, Image, Inputs, RendererBuilder, read, write_file};

const KEYWORD: &str = "Screentone snapshot";
const VERSION: u64 = 1;

/// A picture that is kept for a test, with the time that it shows. It is what `screentone test` stores.
///
/// ```
/// use screentone::{Comparison, Renderer, Shader, Snapshot};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("woven.png");
/// let shader = Shader::preset("woven")?;
/// let mut inputs = shader.inputs();
/// inputs.set_size(64, 64)?.set_time(2.0)?;
/// Snapshot::draw(Renderer::builder(&shader), &inputs, false)?.save(&path)?;
///
/// // A later run draws it in the same way.
/// let stored = Snapshot::open(&path)?;
/// let mut inputs = shader.inputs();
/// stored.apply_to(&mut inputs)?;
/// let drawn = Snapshot::draw(Renderer::builder(&shader), &inputs, stored.has_alpha())?;
/// assert!(Comparison::new(stored.image(), drawn.image(), 0).is_same());
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    image: Image,
    time: f64,
    has_alpha: bool,
}

impl Snapshot {
    /// The name of the folder, beside a shader, that holds its snapshot.
    pub const FOLDER: &str = "snapshots";

    /// Makes a snapshot of a picture that shows this time. `has_alpha` says whether the shader's alpha was kept.
    pub fn new(image: Image, time: f64, has_alpha: bool) -> Self {
        Self { image, time, has_alpha }
    }

    /// Draws one, with the shader's alpha or opaque.
    pub fn draw(renderer: RendererBuilder, inputs: &Inputs, has_alpha: bool) -> Result<Self, Error> {
        let image = renderer.alpha(has_alpha).build()?.render(inputs)?;
        Ok(Self::new(image, inputs.time(), has_alpha))
    }

    /// Where `screentone test` keeps a shader's snapshot. For `art/sun.glsl` it is `art/snapshots/sun.glsl.png`.
    pub fn path_for(shader: impl AsRef<Path>) -> PathBuf {
        let shader = shader.as_ref();
        let name = shader.file_name().unwrap_or_default();
        shader.with_file_name(Self::FOLDER).join(name).with_added_extension("png")
    }

    /// Reads one. Any other picture is taken to show time 0, and to have alpha if a pixel is not opaque.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let note = read_note(path)?;
        let image = Image::open(path)?;
        let Some(note) = note else {
            let has_alpha = image.rgba().as_chunks::<4>().0.iter().any(|pixel| pixel[3] < u8::MAX);
            return Ok(Self::new(image, 0.0, has_alpha));
        };
        Ok(Self::new(image, note["time"].as_f64().unwrap_or(0.0), note["alpha"] == true))
    }

    /// Whether the file is one that [`Self::save`] wrote, and so may be replaced or removed.
    pub fn is_saved_at(path: impl AsRef<Path>) -> bool {
        matches!(read_note(path.as_ref()), Ok(Some(_)))
    }

    /// Writes it as a PNG. It replaces an earlier snapshot, and refuses to replace any other file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if path.exists() && read_note(path)?.is_none() {
            let message = format!(
                "`{}` is not a snapshot that Screentone wrote, so it is kept; move it or delete it",
                path.display()
            );
            return Err(Error::new(ErrorKind::Output, message));
        }
        write_file(path, |out| Ok(self.encode(out).map_err(io::Error::from)?))
    }

    fn encode(&self, out: &mut dyn Write) -> Result<(), png::EncodingError> {
        let note = json!({"version": VERSION, "time": self.time, "alpha": self.has_alpha});
        let mut encoder = png::Encoder::new(out, self.image.width(), self.image.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.add_text_chunk(KEYWORD.to_owned(), note.to_string())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.image.rgba())?;
        writer.finish()
    }

    /// Gives its size and its time to the inputs of a picture that is to be compared with it.
    pub fn apply_to(&self, inputs: &mut Inputs) -> Result<(), Error> {
        inputs.set_size(self.image.width(), self.image.height())?.set_time(self.time)?;
        Ok(())
    }

    /// Its picture.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The time that it shows, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Whether the shader's alpha was kept.
    pub fn has_alpha(&self) -> bool {
        self.has_alpha
    }
}

/// What a file's text chunk says, or `None` if the file is no snapshot.
fn read_note(path: &Path) -> Result<Option<Value>, Error> {
    // Opening a pipe might never end.
    if path.exists() && !path.is_file() {
        return Err(Error::new(ErrorKind::Input, format!("`{}` is not a regular file", path.display())));
    }
    let Ok(reader) = png::Decoder::new(BufReader::new(read::open(path)?)).read_info() else {
        return Ok(None);
    };
    let chunks = &reader.info().uncompressed_latin1_text;
    let Some(chunk) = chunks.iter().find(|chunk| chunk.keyword == KEYWORD) else { return Ok(None) };
    let note: Value = serde_json::from_str(&chunk.text).unwrap_or_default();
    if note["version"] != VERSION {
        let version = &note["version"];
        let message =
            format!("`{}` is a snapshot of version {version}; this release reads {VERSION}", path.display());
        return Err(Error::new(ErrorKind::Version, message));
    }
    Ok(Some(note))
}
