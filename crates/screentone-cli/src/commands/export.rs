//! The `export` command.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use screentone::{Gltf, Inputs, Mesh, Size};
use screentone_pages::{ExportNames, ExportTarget};

use crate::options::{Loading, SHADER_HELP, Values};
use crate::output::{self, Sources};
use crate::placement::{Contents, Origin, Placement};
use crate::report::{self, Error};

#[derive(Args)]
pub struct Export {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    shader: PathBuf,
    /// The form to write
    #[arg(long, value_name = "TARGET", ignore_case = true, value_parser = target())]
    to: ExportTarget,
    /// The file to write, or for a bundle its .json file or a folder; images and scripts go beside it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Let the files that go in a folder replace ones that were not made from this shader
    #[arg(long)]
    force: bool,
    /// For gltf, the size of the maps; for html and bundle, the poster's size, up to 4096 a side, which also gives the picture's shape; for GLSL as wgsl or three, the first size
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// For gltf, what the material is put on [default: plane]
    #[arg(long, value_name = "MESH", ignore_case = true, value_parser = mesh())]
    mesh: Option<Mesh>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    loading: Loading,
}

fn target() -> impl TypedValueParser<Value = ExportTarget> {
    let value = |target: ExportTarget| PossibleValue::new(target.info().name).help(target.info().description);
    PossibleValuesParser::new(ExportTarget::all().into_iter().map(value))
        .try_map(|name| ExportTarget::named(&name).ok_or("it is no target"))
}

fn mesh() -> impl TypedValueParser<Value = Mesh> {
    PossibleValuesParser::new(Mesh::all().map(Mesh::name))
        .try_map(|name| Mesh::named(&name).ok_or("it is no mesh"))
}

pub fn run(args: &Export) -> Result<(), Error> {
    let name = output::stem_of(&args.shader).to_string_lossy();
    let given = args.output.clone().unwrap_or("-".into());
    let is_folder = args.to.is_bundle() && names_a_folder(&given);
    let path = if is_folder { given.join(format!("{name}.{}", args.to.info().ending)) } else { given };
    if args.to == ExportTarget::Gltf {
        validate_glb_path(&path)?;
    } else if args.mesh.is_some() {
        return Err(Error::Message("only `--to gltf` has a mesh; leave out --mesh".into()));
    }
    let shader = args.loading.load(&args.shader)?;
    let mut inputs = args.values.inputs_and_warn(&shader)?;
    if let Some(size) = args.size {
        inputs.resize(size)?;
    }
    if let Some(notice) = inputs.export_notice() {
        report::warning(notice);
    }
    let sources =
        Sources::of_shader(&args.shader, &shader).with(&args.values.file).with(args.loading.texture_files());
    if args.to == ExportTarget::Gltf {
        return write_glb(&inputs, args.mesh.unwrap_or_default(), &sources, &path);
    }
    let to_stream = output::means_standard_output(&path);
    if to_stream && args.to.is_bundle() {
        return output::print(&screentone_pages::bundle(&inputs)?);
    }
    let stem = if to_stream { name.clone() } else { output::stem_of(&path).to_string_lossy() };
    let file = path.file_name().unwrap_or_default();
    let made =
        args.to.write(&inputs, &ExportNames { title: &name, file: &file.to_string_lossy(), stem: &stem })?;
    for note in &made.notes {
        report::warning(note);
    }

    if to_stream {
        if !made.files.is_empty() {
            let names: Vec<_> = made.files.iter().map(|(name, _)| format!("`{name}`")).collect();
            report::warning(&format!("it needs {}; with -o they are written beside it", names.join(", ")));
        }
        return output::print(&made.text);
    }
    if made.files.is_empty() {
        return sources.write(&path, |out| Ok(out.write_all(made.text.as_bytes())?));
    }
    // A path that names a folder has no file name to place, so it is refused first.
    sources.destination(&path)?;

    let origin = Origin::Source(args.shader.clone(), args.loading.pick.clone());
    let mut placement = Placement::new(path.parent().unwrap_or(&path), args.force);
    for (name, bytes) in made.files {
        let origin = if screentone_pages::is_script(&name) { Origin::Program } else { origin.clone() };
        placement.add(name, origin, Contents::Bytes(bytes));
    }
    let text = Contents::Bytes(made.text.into_bytes());
    if is_folder {
        placement.add(file, origin, text);
    } else {
        placement.add_chosen(file, origin, text);
    }
    placement.write(&sources)?;
    output::print(&made.snippet.unwrap_or_default())
}

fn validate_glb_path(path: &Path) -> Result<(), Error> {
    if output::means_standard_output(path) && io::stdout().is_terminal() {
        return Err(Error::Message(
            "standard output is a terminal; redirect it, or name a .glb file with -o".into(),
        ));
    }
    // Programs go by the ending, and would read such a file as JSON.
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gltf")) {
        let glb = path.with_extension("glb");
        return Err(Error::Message(format!("the export is binary glTF, so name it `{}`", glb.display())));
    }
    Ok(())
}

fn write_glb(inputs: &Inputs, mesh: Mesh, sources: &Sources, path: &Path) -> Result<(), Error> {
    // Baking may take a while, so a place that cannot be written is refused first.
    if !output::means_standard_output(path) {
        sources.destination(path)?;
    }
    let glb = Gltf::new().mesh(mesh).bake(inputs)?;
    sources.write(path, |out| Ok(out.write_all(&glb)?))
}

/// Anything but a `.json` file or a device is a folder, so that a page named by mistake is not written over.
fn names_a_folder(path: &Path) -> bool {
    let is_device = path.exists() && !path.is_file() && !path.is_dir();
    let is_json = path.to_string_lossy().to_ascii_lowercase().ends_with(".json") && !path.is_dir();
    !output::means_standard_output(path) && !is_device && !is_json
}
