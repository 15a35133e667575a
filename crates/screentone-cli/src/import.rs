//! The `import` command.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::args::is_standard_stream;
use crate::output;
use crate::report::{self, Failure, printable};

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
    /// Write over files that hold something else
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Import) -> Result<(), Failure> {
    let imports = if is_standard_stream(&args.export) {
        screentone::Import::read("-", std::io::stdin().lock(), args.pick.as_deref())?
    } else {
        screentone::Import::open(&args.export, args.pick.as_deref())?
    };
    let root = args.output.clone().unwrap_or_else(|| output::stem_of(&args.export).into());
    let mut taken = HashSet::new();
    let folder_of =
        |import| if imports.len() == 1 { root.clone() } else { root.join(folder_name(import, &mut taken)) };
    let folders: Vec<PathBuf> = imports.iter().map(folder_of).collect();

    let files = || {
        imports
            .iter()
            .zip(&folders)
            .flat_map(|(import, folder)| import.files().map(|(name, text)| (folder.join(name), text)))
    };
    // Nothing is written unless all can be, since a file that differs has likely been edited.
    for (path, text) in files() {
        output::spare(&args.export, &path)?;
        if !args.force && differs(&path, &text) {
            return Err(Failure::Message(format!(
                "`{}` holds something else; choose another folder, or write over it with --force",
                path.display()
            )));
        }
    }
    files().try_for_each(|(path, text)| output::write(&path, |out| Ok(out.write_all(text.as_bytes())?)))?;

    for (import, folder) in imports.iter().zip(&folders) {
        let warn = |note: &str| report::warning(&printable(&format!("in `{}`, {note}", folder.display())));
        import.notes().iter().for_each(|note| warn(note));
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

fn differs(path: &Path, text: &str) -> bool {
    let is_same =
        |length| length == text.len() as u64 && std::fs::read(path).is_ok_and(|old| old == text.as_bytes());
    path.metadata().is_ok_and(|file| !is_same(file.len()))
}

/// Its title in plain letters, or else its id. Some file systems ignore case, so it has none.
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
