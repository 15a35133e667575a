//! `--map all`, which writes a file for each of a material's maps, or for each output of GLSL.

use std::path::{Path, PathBuf};

use screentone::Shader;

use super::Render;
use super::place::{self, Place};
use crate::output::{cannot_read_again, means_standard_output};
use crate::report::Error;

/// It stands for the map's name in the name of an output.
const PLACEHOLDER: &str = "{map}";

/// The shader of each map, and where it goes. `path` is where one picture would.
pub fn each_map(args: &Render, shader: &Shader, path: &Path) -> Result<Vec<(Shader, Place)>, Error> {
    if means_standard_output(path) {
        return Err(refusal("so it cannot write to standard output"));
    }
    let is_material = shader.maps().next().is_some();
    let named = if is_material { maps(args, shader)? } else { outputs(args, shader)? };
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let path = if is_folder { path.join(place::usual_path(args)) } else { path.to_owned() };
    named.into_iter().map(|(name, shader)| Ok((shader, place::at(args, path_for(&path, name))?))).collect()
}

/// Whether it is the proof among some plates, which stays in colour however they are stored.
pub fn is_proof(args: &Render, shader: &Shader) -> bool {
    args.loading.names_all_maps() && shader.output() == Some("proof")
}

fn maps(args: &Render, shader: &Shader) -> Result<Vec<(&'static str, Shader)>, Error> {
    if args.storing.grey {
        return Err(refusal(
            "and --grey would spoil the colour and the normal; the maps of one number are grey without it",
        ));
    }
    refuse_streams([&args.each, &args.values.file].into_iter().flatten().map(PathBuf::as_path))?;
    shader.maps().map(|map| Ok((map.name(), shader.with_map(map)?))).collect()
}

/// GLSL is compiled for one output, so it is loaded again for each.
fn outputs<'s>(args: &Render, shader: &'s Shader) -> Result<Vec<(&'s str, Shader)>, Error> {
    if shader.outputs().len() < 2 {
        return Err(refusal(&format!("and `{}` has only its colour", shader.name())));
    }
    refuse_streams(args.named_inputs())?;
    let load = |name: &'s String| {
        let compiled = args.loading.compile_with(&args.shader, |loader| loader.map(name))?;
        Ok((name.as_str(), args.loading.bind(compiled, |_| true)?))
    };
    shader.outputs().iter().map(load).collect()
}

fn refuse_streams<'a>(mut inputs: impl Iterator<Item = &'a Path>) -> Result<(), Error> {
    inputs.find_map(cannot_read_again).map_or(Ok(()), |reason| Err(refusal(&format!("and {reason}"))))
}

fn refusal(reason: &str) -> Error {
    Error::Message(format!("--map all writes a file for each map, {reason}"))
}

/// `{map}` is replaced, or else the map's name follows the file's own.
fn path_for(path: &Path, map: &str) -> PathBuf {
    if let Some(text) = path.to_str().filter(|text| text.contains(PLACEHOLDER)) {
        return text.replace(PLACEHOLDER, map).into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{map}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
