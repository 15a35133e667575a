//! The `export` command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};
use screentone::{Inputs, Target};

use crate::options::parse::size;
use crate::options::{Loading, SHADER_HELP, Values};
use crate::output::{self, Sources};
use crate::placement::{Contents, Origin, Placement};
use crate::report::{self, Failure};

#[derive(Args)]
pub struct Export {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    shader: PathBuf,
    /// The form to write
    #[arg(long, value_name = "TARGET", ignore_case = true)]
    to: Form,
    /// The file to write; images and scripts go beside it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Let the files that go in a folder replace ones that were not made from this shader
    #[arg(long)]
    force: bool,
    /// For html and bundle, the poster's size, up to 4096 a side, which also gives the picture's shape; for GLSL as wgsl or three, the first size
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    loading: Loading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    /// A whole fragment shader in GLSL ES 3.00
    Glsl,
    /// A WGSL module
    Wgsl,
    /// A material as an HLSL pixel shader
    Hlsl,
    /// Text to paste into Shadertoy
    Shadertoy,
    /// A material as a Godot 4 shader
    Godot,
    /// A JavaScript module that makes a three.js material
    Three,
    /// One self-contained web page
    Html,
    /// The files for <screentone-view>; -o names its .json file, or a folder
    Bundle,
    /// A material's canonical tree and source, as JSON
    Ir,
    /// A material as one GLSL expression with its declarations, as JSON
    Lowered,
    /// The same in WGSL
    LoweredWgsl,
}

/// All that an export makes.
#[derive(Default)]
struct Made {
    text: String,
    files: Vec<(String, Vec<u8>)>,
    /// For standard output, if the text goes to a file.
    usage: String,
}

pub fn run(args: &Export) -> Result<(), Failure> {
    let name = output::stem_of(&args.shader).to_string_lossy();
    let given = args.output.clone().unwrap_or("-".into());
    let is_folder = args.to == Form::Bundle && names_a_folder(&given);
    let path = if is_folder { given.join(format!("{name}.json")) } else { given };
    let shader = args.loading.load_and_warn(&args.shader)?;
    let mut inputs = args.values.inputs(&shader)?;
    if let Some((width, height)) = args.size {
        inputs.set_size(width, height)?;
    }
    let to_stream = output::means_standard_output(&path);
    if to_stream && args.to == Form::Bundle {
        return output::print(&screentone_pages::bundle(&inputs)?);
    }
    let stem = if to_stream { name.clone() } else { output::stem_of(&path).to_string_lossy() };
    let made = make(args.to, &inputs, &name, &stem, &path)?;

    if to_stream {
        if !made.files.is_empty() {
            let names: Vec<_> = made.files.iter().map(|(name, _)| format!("`{name}`")).collect();
            report::warning(&format!("it needs {}; with -o they are written beside it", names.join(", ")));
        }
        return output::print(&made.text);
    }
    let sources =
        Sources::of_shader(&args.shader, &shader).with(&args.values.file).with(args.loading.texture_files());
    if made.files.is_empty() {
        return sources.write(&path, |out| Ok(out.write_all(made.text.as_bytes())?));
    }
    // A path that names a folder has no file name to place, so it is refused first.
    sources.destination(&path)?;

    let origin = Origin::Source(args.shader.clone(), args.loading.pick.clone());
    let mut placement = Placement::new(path.parent().unwrap_or(&path), args.force);
    for (name, bytes) in made.files {
        let origin = if name == screentone_pages::SCRIPT_NAME { Origin::Program } else { origin.clone() };
        placement.add(name, origin, Contents::Bytes(bytes));
    }
    let main = path.file_name().unwrap_or_default();
    let text = Contents::Bytes(made.text.into_bytes());
    if is_folder {
        placement.add(main, origin, text);
    } else {
        placement.add_chosen(main, origin, text);
    }
    placement.write(&sources)?;
    output::print(&made.usage)
}

/// Anything but a `.json` file or a device is a folder, so that a page named by mistake is not written over.
fn names_a_folder(path: &Path) -> bool {
    let is_device = path.exists() && !path.is_file() && !path.is_dir();
    let is_json = path.to_string_lossy().to_ascii_lowercase().ends_with(".json") && !path.is_dir();
    !output::means_standard_output(path) && !is_device && !is_json
}

fn make(form: Form, inputs: &Inputs, title: &str, stem: &str, path: &Path) -> Result<Made, Failure> {
    let target = match form {
        Form::Html => return Ok(Made { text: screentone_pages::page(inputs, title)?, ..Made::default() }),
        Form::Bundle => {
            let site =
                screentone_pages::site(inputs, &path.file_name().unwrap_or_default().to_string_lossy())?;
            return Ok(Made { text: site.bundle, files: site.files, usage: site.snippet });
        }
        Form::Glsl => Target::Glsl,
        Form::Wgsl => Target::Wgsl,
        Form::Hlsl => Target::Hlsl,
        Form::Shadertoy => Target::Shadertoy,
        Form::Godot => Target::Godot,
        Form::Three => Target::Three,
        Form::Ir => Target::Ir,
        Form::Lowered => Target::Lowered,
        Form::LoweredWgsl => Target::LoweredWgsl,
    };
    let export = inputs.export(target, stem)?;
    export.notes().iter().for_each(|note| report::warning(note));
    let files = export.files().map(|(name, bytes)| (name.to_owned(), bytes.to_owned())).collect();
    Ok(Made { text: export.text().to_owned(), files, ..Made::default() })
}
