//! The trait through which a host supplies fonts, so that baking itself does no I/O.

use std::fmt;
use std::sync::Arc;

/// A source of fonts other than the built-in one.
pub trait Fonts {
    /// Returns the regular face of the family with this name.
    fn family(&mut self, name: &str) -> Option<FontData>;

    /// Returns a face that has this character, preferring a bold one.
    fn fallback(&mut self, character: char) -> Option<FontData>;
}

/// A host with no fonts, whose atlases are the same on every machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoFonts;

impl Fonts for NoFonts {
    fn family(&mut self, _: &str) -> Option<FontData> {
        None
    }

    fn fallback(&mut self, _: char) -> Option<FontData> {
        None
    }
}

/// One face of a font file. Clones share the bytes.
#[derive(Clone)]
pub struct FontData {
    pub(crate) bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    pub(crate) index: u32,
    /// Where to set a variable font's weight axis.
    pub(crate) weight: Option<f32>,
}

impl FontData {
    /// Selects the face at `index` of a font collection. A file with only one face has it at 0.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static, index: u32) -> Self {
        Self { bytes: Arc::new(bytes), index, weight: None }
    }

    fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }
}

impl PartialEq for FontData {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.weight) == (other.index, other.weight)
            && (std::ptr::eq(self.bytes(), other.bytes()) || self.bytes() == other.bytes())
    }
}

impl fmt::Debug for FontData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FontData(face {} of {} bytes)", self.index, self.bytes().len())
    }
}
