//! The `lsp` command.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use screentone::{Host, Loader};
use screentone_lsp::Ending;

use crate::options::{host, with_macro};
use crate::report::Error;

#[derive(Args)]
pub struct Lsp {
    /// The program or site that every shader is written for [default: recognised from each source]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = host())]
    host: Option<Host>,
    /// Also search this folder for includes and fonts; repeatable
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_folders: Vec<PathBuf>,
    /// Also search this folder for the images of channels; repeatable
    #[arg(long = "media", value_name = "DIR", value_hint = ValueHint::DirPath)]
    media_folders: Vec<PathBuf>,
    /// Define a macro, as 1 if no value is given; repeatable
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// It changes nothing, but VS Code's client library passes it.
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(args: &Lsp) -> Result<(), Error> {
    if io::stdin().is_terminal() {
        let message =
            "`screentone lsp` is for an editor to start; `screentone check` reports on a shader here";
        return Err(Error::Message(message.into()));
    }
    let mut loader = args.host.into_iter().fold(Loader::new(), Loader::host);
    loader = args.include_folders.iter().fold(loader, Loader::include_folder);
    loader = args.media_folders.iter().fold(loader, Loader::media_folder);
    loader = args.defines.iter().map(String::as_str).fold(loader, with_macro);
    match screentone_lsp::serve(loader) {
        Ok(Ending::Orderly) => Ok(()),
        Ok(Ending::Abrupt) => Err(Error::Message("the editor left without asking for a shutdown".into())),
        Err(error) => Err(Error::Message(format!("cannot talk with the editor: {error}"))),
    }
}
