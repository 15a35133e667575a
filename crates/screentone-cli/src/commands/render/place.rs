//! Where a render goes, and in what format.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use screentone::Format;

use super::Render;
use super::numbered::Numbered;
use crate::output::{self, is_standard_stream};
use crate::report::Error;

pub struct Place {
    /// With `--each` it has columns in braces.
    pub path: PathBuf,
    pub format: Format,
    /// The pattern that `path` is, if each frame gets a file of its own.
    pub numbered: Option<Numbered>,
}

/// Works out the output from the options, and refuses any that do not fit together before a shader is compiled.
pub fn of(args: &Render) -> Result<Place, Error> {
    at(args, args.output.clone().unwrap_or_else(|| usual_path(args)))
}

/// The same for another path than the options give.
pub fn at(args: &Render, path: PathBuf) -> Result<Place, Error> {
    // Where a cell gives the ending, each row has its own format.
    let has_open_ending =
        args.each.is_some() && path.extension().is_some_and(|ending| ending.to_string_lossy().contains('}'));
    let named = if has_open_ending { Path::new("") } else { &path };
    let kind = format(args, named, true)?;
    if is_standard_stream(&path) && std::io::stdout().is_terminal() {
        return Err(Error::Message(
            "standard output is a terminal; redirect it, or name a file with -o".into(),
        ));
    }
    let numbered = args.output.as_ref().and_then(|_| Numbered::parse(&path, kind));
    if args.film.is_asked_for()
        && numbered.is_none()
        && !kind.holds_animation()
        && Numbered::is_imitated_by(&path)
    {
        let message = format!("`{}` has no place for a frame's number; write one as `%04d`", path.display());
        return Err(Error::Message(message));
    }
    if let Some(rows) = &args.each {
        if numbered.is_some() {
            let advice = "name it after a column, as in `cards/{id}.png`, or after `{row}`";
            return Err(Error::Message(format!(
                "--each writes one file for a row, and no numbered frames; {advice}"
            )));
        }
        let mut others = args.loading.texture_files().chain([args.shader.as_path()]);
        if is_standard_stream(rows) && others.any(is_standard_stream) {
            return Err(Error::Message(
                "standard input can hold the rows or another file, but not both".into(),
            ));
        }
    }
    Ok(Place { format: format(args, named, numbered.is_some())?, path, numbered })
}

pub fn usual_path(args: &Render) -> PathBuf {
    let stem = output::stem_of(&args.shader);
    let name = match args.each {
        Some(_) => (stem.to_string_lossy().replace('{', "{{").replace('}', "}}") + "-{row}").into(),
        None => PathBuf::from(stem),
    };
    name.with_added_extension(args.format.unwrap_or(Format::Png).ending())
}

/// The format of a file. A `.png` that is to hold a whole film is an APNG.
pub fn format(args: &Render, path: &Path, is_numbered: bool) -> Result<Format, Error> {
    let format = match args.format {
        Some(format) => format,
        None => Format::of_path(path)?,
    };
    let is_one_film = args.film.is_asked_for() && !is_numbered;
    Ok(if is_one_film && format == Format::Png { Format::Apng } else { format })
}
