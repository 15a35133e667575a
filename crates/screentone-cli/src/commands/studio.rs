//! The `studio` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::options::parse::folder;
use crate::report::{self, Error};
use crate::{interrupt, output};

#[derive(Args)]
pub struct Studio {
    /// A shader, a Shadertoy export, a folder of them, or the name of a preset [default: halftone_dots, in the working folder]
    path: Option<PathBuf>,
    /// The port to listen on; 0 takes a free one [default: 7420, or a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Also search this folder for the images of channels, such as Shadertoy's; repeatable
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = folder)]
    media: Vec<PathBuf>,
    /// Open this shader of a list of Shadertoy exports: its id, its position from 1, or its title [default: 1]
    #[arg(long, value_name = "SHADER", requires = "path")]
    pick: Option<String>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: &Studio) -> Result<(), Error> {
    let to_error = |error: std::io::Error| Error::Message(error.to_string());
    let path = args.path.as_deref();
    let pick = args.pick.as_deref();
    let server = screentone_studio::Server::bind(path, pick, &args.media, args.port).map_err(to_error)?;
    output::print(&format!("{}\n", server.url()))?;
    if let Some(warning) = server.warning() {
        report::warning(warning);
    }
    // Other accounts can see a program's arguments, so the browser is given a file that holds the address. It must
    // be there whenever the browser gets round to it.
    let mut redirect = None;
    if !args.no_open {
        redirect = server.redirect_file().ok();
        let is_opened = redirect.as_ref().is_some_and(|path| open::that_detached(path).is_ok());
        if !is_opened {
            report::warning("no browser could be started; open that address in one");
        }
    }
    server.serve(!interrupt::ignores_hang_ups()).map_err(to_error)?;
    drop(redirect);
    Ok(())
}
