//! Numbered frames, with names such as `out/%04d.png`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use screentone::{Format, Pattern};

use crate::report::Error;

/// A name with a place for a frame's number.
pub struct Numbered(Pattern);

impl Numbered {
    pub fn parse(path: &Path, format: Format) -> Option<Self> {
        // The name of a film, such as `my%20d.gif`, cannot be meant as a pattern unless it is plainly one.
        let is_film = format.holds_animation() && format != Format::Rgba;
        Pattern::parse(path, is_film).map(Self)
    }

    /// Whether a name that is no pattern of ours is one of another program's, such as `####`, `%04i` or `$F4`.
    pub fn is_imitated_by(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_conversion = |after_percent: &str| {
            let mut letters =
                after_percent.trim_start_matches(|flag: char| "0123456789-+. ".contains(flag)).chars();
            let has_zero = after_percent.starts_with('0');
            matches!(letters.next(), Some('d' | 'i' | 'u'))
                && (has_zero || !letters.next().is_some_and(char::is_alphabetic))
        };
        name.contains("##") || name.contains("$F") || name.split('%').skip(1).any(is_conversion)
    }

    pub fn path(&self, frame: u32) -> PathBuf {
        self.0.path(frame)
    }

    /// Refuses to carry on a film whose frames have another size. The frame on each side counts too, since a share
    /// of a film may be all new.
    pub fn check_sizes(&self, frames: Range<u32>, format: Format, size: (u32, u32)) -> Result<(), Error> {
        let (width, height) = size;
        for frame in frames.start.saturating_sub(1)..=frames.end {
            let path = self.path(frame);
            let Some(length) = finished_length(&path) else { continue };
            let found = if format == Format::Rgba {
                (length != 4 * u64::from(width) * u64::from(height)).then(|| format!("{} pixels", length / 4))
            } else {
                let header = imagesize::size(&path).ok();
                let other =
                    header.filter(|other| (other.width, other.height) != (width as usize, height as usize));
                other.map(|other| format!("{}x{}", other.width, other.height))
            };
            if let Some(found) = found {
                return Err(Error::Message(format!(
                    "`{}` is {found}, and this film is {width}x{height}; choose another folder, or leave out \
                     --skip-existing to draw every frame again",
                    path.display()
                )));
            }
        }
        Ok(())
    }
}

/// The length of a frame that is done. Files are renamed into place, so one that has anything in it is whole.
pub fn finished_length(path: &Path) -> Option<u64> {
    let file = path.metadata().ok()?;
    (file.is_file() && file.len() > 0).then_some(file.len())
}
