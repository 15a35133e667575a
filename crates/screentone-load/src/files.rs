//! Where the loader gets the files that a shader names.

use std::sync::Arc;

use screentone_ir::Texture;

use crate::Error;

/// What a file is wanted for, which decides where it is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It is an include or a pass.
    Source,
    /// It is the font of a text directive.
    Font,
    /// It is an image, a volume, a clip or a sound, which may also be in a folder of media.
    Media,
}

/// What the file of a flat channel holds.
pub enum FileKind {
    /// It is this image, with its top row at v = 1.
    Still(Texture),
    /// It is a clip. Whoever draws gives its frames, which have the same type of texel as this image.
    Clip(Texture),
    /// It is a sound.
    Sound,
}

/// Gives text, bytes, images and fonts by name. The `screentone` crate has the one that reads the disk.
///
/// A *path* is what an author wrote, and a *name* is what [`Self::find`] makes of it. Diagnostics show names, and a
/// source has one name however it is reached.
pub trait Files {
    /// Finds the file that the source named `from` refers to as `path`, and returns its name.
    fn find(&mut self, path: &str, from: &str, purpose: Purpose) -> Result<String, Error>;

    /// Reads a source.
    fn text(&mut self, name: &str) -> Result<Arc<str>, Error>;

    /// Reads a file of at most `limit` bytes.
    fn bytes(&mut self, name: &str, limit: usize) -> Result<Vec<u8>, Error>;

    /// Decodes an image, with its top row at v = 1.
    fn image(&mut self, name: &str) -> Result<Texture, Error>;

    /// Opens the file of a flat channel.
    fn medium(&mut self, name: &str) -> Result<FileKind, Error> {
        self.image(name).map(FileKind::Still)
    }

    /// The installed fonts.
    #[cfg(feature = "text")]
    fn fonts(&mut self) -> &mut dyn screentone_atlas::Fonts;

    /// Says that the source is a stranger's text which nobody has read, and so may name no file outside its folder.
    fn distrust(&mut self);
}
