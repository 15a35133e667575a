//! The `import` command.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use screentone::Loader;

use crate::options::parse::folder;
use crate::output::{self, Sources, is_standard_stream};
use crate::placement::{Contents, Origin, Placement};
use crate::report::{self, Error, printable};

#[derive(Args)]
pub struct Import {
    /// A Shadertoy export, a list of them, or - for standard input
    #[arg(value_name = "FILE.json", value_hint = ValueHint::FilePath)]
    export: PathBuf,
    /// The folder to write; each shader of a list gets one inside it [default: NAME]
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: Option<PathBuf>,
    /// Take only this shader of a list: its id, its position from 1, or its title
    #[arg(long, value_name = "SHADER")]
    pick: Option<String>,
    /// Also search this folder for the images of channels, which are copied beside the files; repeatable
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = folder)]
    media: Vec<PathBuf>,
    /// Write over files that hold something else
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Import) -> Result<(), Error> {
    let imports = if is_standard_stream(&args.export) {
        screentone::Import::read("-", std::io::stdin().lock(), args.pick.as_deref())?
    } else {
        screentone::Import::open(&args.export, args.pick.as_deref())?
    };
    let root = args.output.clone().unwrap_or_else(|| output::stem_of(&args.export).into());
    let mut taken = HashSet::new();
    let subfolder_of =
        |import| if imports.len() == 1 { String::new() } else { folder_name(import, &mut taken) };
    let subfolders: Vec<PathBuf> = imports.iter().map(subfolder_of).map(PathBuf::from).collect();

    let mut loader = Loader::new();
    for media in &args.media {
        loader = loader.media_folder(media);
    }
    let mut sources = Sources::default().with([&args.export]);
    let mut placement = Placement::new(&root, args.force);
    for (import, subfolder) in imports.iter().zip(&subfolders) {
        import.check_paths(&args.export.to_string_lossy())?;
        for (name, original) in import.images(&loader, &args.export) {
            sources = sources.with([&original]);
            placement.add(subfolder.join(name), Origin::Template, Contents::CopyOf(original));
        }
        for (name, text) in import.files() {
            placement.add(subfolder.join(name), Origin::Template, Contents::Bytes(text.into_bytes()));
        }
    }
    placement.write(&sources)?;

    for (import, subfolder) in imports.iter().zip(&subfolders) {
        let folder: PathBuf = root.join(subfolder).components().collect();
        let warn = |note: &str| report::warning(&printable(&format!("in `{}`, {note}", folder.display())));
        for note in import.notes() {
            warn(note);
        }
        for path in import.media().iter().filter(|path| !folder.join(path).exists()) {
            warn(&format!(
                "the site's `{path}` is not part of an export; put it there, or draw with --media DIR"
            ));
        }
        let main = import.files().last().map(|(name, _)| folder.join(name)).unwrap_or_default();
        output::print(&format!("{}\n", main.display()))?;
    }
    Ok(())
}

/// The folder for one shader of a list: its title in plain letters, or else its id. The name is in lower case, since
/// some file systems ignore case.
fn folder_name(import: &screentone::Import, taken: &mut HashSet<String>) -> String {
    const MAX_CHARACTERS: usize = 48;
    let plain = |text: &str| {
        let text: String = text.to_lowercase().chars().take(MAX_CHARACTERS).collect();
        text.split(|character: char| !character.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("-")
    };
    let mut name = [import.title(), import.id(), "shader"]
        .map(plain)
        .into_iter()
        .find(|name| !name.is_empty())
        .unwrap_or_default();
    while !taken.insert(name.clone()) {
        name = format!("{name}-{}", taken.len() + 1);
    }
    name
}
