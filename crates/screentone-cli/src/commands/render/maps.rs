//! `--map all`, which writes a file for each of a material's maps.

use std::path::{Path, PathBuf};

use screentone::{Map, Shader};

use super::Render;
use super::place::{self, Place};
use crate::output::{is_standard_stream, means_standard_output};
use crate::report::Error;

/// It stands for the map's name in the name of an output.
const PLACEHOLDER: &str = "{map}";

/// The shader of each map, and where it goes. `path` is where one picture would.
pub fn each_map(args: &Render, shader: &Shader, path: &Path) -> Result<Vec<(Shader, Place)>, Error> {
    let refuse =
        |reason: &str| Err(Error::Message(format!("--map all writes a file for each map, {reason}")));
    if shader.maps().next().is_none() {
        return refuse("and only a material has maps; name one plate or `out` variable at a time");
    }
    if args.storing.grey {
        return refuse(
            "and --grey would spoil the colour and the normal; the maps of one number are grey without it",
        );
    }
    if means_standard_output(path) {
        return refuse("so it cannot write to standard output");
    }
    if args.each.as_deref().is_some_and(is_standard_stream) {
        return refuse("and standard input can give the rows only once");
    }
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let path = if is_folder { path.join(place::usual_path(args)) } else { path.to_owned() };
    shader.maps().map(|map| Ok((shader.with_map(map)?, place::at(args, path_for(&path, map))?))).collect()
}

/// `{map}` is replaced, or else the map's name follows the file's own.
fn path_for(path: &Path, map: Map) -> PathBuf {
    if let Some(text) = path.to_str().filter(|text| text.contains(PLACEHOLDER)) {
        return text.replace(PLACEHOLDER, map.name()).into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{map}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
