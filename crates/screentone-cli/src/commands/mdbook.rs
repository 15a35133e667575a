//! The `mdbook` command.

use std::io::{self, IsTerminal};

use clap::{Args, Subcommand};

use crate::output;
use crate::report::{self, Error};

#[derive(Args)]
pub struct Mdbook {
    #[command(subcommand)]
    question: Option<Question>,
}

#[derive(Subcommand)]
enum Question {
    /// Exit with 0 if shaders can play in this renderer's output, as mdBook asks first
    Supports { renderer: String },
}

pub fn run(args: &Mdbook) -> Result<(), Error> {
    if let Some(Question::Supports { renderer }) = &args.question {
        return if renderer == "html" { Ok(()) } else { Err(Error::Reported) };
    }
    // At a terminal there is no book to wait for.
    let request = if io::stdin().is_terminal() { Ok(String::new()) } else { io::read_to_string(io::stdin()) };
    let request = request.map_err(|error| Error::Message(format!("cannot read the book: {error}")))?;
    let book = report::build_pages(|report| screentone_pages::book(&request, report))?;
    output::print(&book)
}
