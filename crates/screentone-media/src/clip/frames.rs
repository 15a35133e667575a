//! A clip that has a file for each frame.

use std::sync::Arc;

use screentone_ir::Texture;
use screentone_load::Error;

use super::{Clip, Pace, Source, blank_like};
use crate::ahead::Ahead;
use crate::{MediaFile, Options, Pattern, input_error};

/// Opens the frames that a pattern names. They may start at any number, and none may be missing after that.
pub fn open(name: &str, pattern: &Pattern, options: &Options) -> Result<Clip, Error> {
    let numbers = pattern.numbers().map_err(|error| Error::reading(name, error))?;
    if let Some([before, _]) = numbers.array_windows().find(|[before, after]| before + 1 != *after) {
        let missing = pattern.path(before + 1);
        return Err(input_error(format!(
            "the frames `{name}` have a gap: there is no `{}`",
            missing.display()
        )));
    }
    let paths = numbers.into_iter().map(|number| pattern.path(number));
    let files =
        paths.map(|path| MediaFile::new(&path.to_string_lossy(), &path)).collect::<Result<Vec<_>, _>>()?;
    let none = || input_error(format!("there is no file `{name}`, nor any frame that it numbers"));
    let first = files.first().ok_or_else(none)?.picture()?;
    Ok(Clip {
        name: name.to_owned(),
        size: [first.width(), first.height()],
        blank: blank_like(first.texels()),
        pace: Pace::even(files.len() as u32, &[options.frame_rate]),
        sound: None,
        source: Source::Frames(files.into()),
    })
}

/// Decodes each file in turn, from the one of this index on.
pub fn decode(
    files: &Arc<[MediaFile]>,
    first: u32,
    [width, height]: [u32; 2],
) -> Ahead<Result<Texture, Error>> {
    let files = files.clone();
    let decode = move |file: &MediaFile| {
        let frame = file.picture()?;
        if frame.size() != [width, height, 1] {
            let size = format!("{}x{}", frame.width(), frame.height());
            return Err(input_error(format!(
                "`{}` is {size}, and the first frame is {width}x{height}",
                file.name()
            )));
        }
        Ok(frame)
    };
    Ahead::new(move |sender| {
        // Sending fails only when no more frames are wanted.
        let _ = files[first as usize..].iter().try_for_each(|file| sender.send(decode(file)));
    })
}
