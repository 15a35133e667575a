//! The `page` and `mdbook` commands.

use std::io;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use screentone_pages::Report;

use crate::output::{self, Sources};
use crate::placement::{Contents, Origin, Placement};
use crate::report::{self, Failure};

#[derive(Args)]
pub struct Page {
    /// Markdown, or Org if it ends in .org
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The folder for index.html, and for the images that it shows
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Replace files in that folder that were not made from this document
    #[arg(long)]
    force: bool,
}

#[derive(Subcommand)]
pub enum Question {
    /// Exit with 0 if shaders can play in this renderer's output, as mdBook asks first
    Supports { renderer: String },
}

fn tell<T>(build: impl FnOnce(&mut Report) -> Option<T>) -> Result<T, Failure> {
    let mut report = Report::default();
    let built = build(&mut report);
    report::diagnostics(&report.warnings);
    report.notices.iter().for_each(|notice| report::warning(notice));
    report.errors.iter().for_each(report::error);
    built.ok_or(Failure::Reported)
}

pub fn page(Page { file, output: folder, force }: &Page) -> Result<(), Failure> {
    let article = tell(|report| screentone_pages::article(file, report))?;
    let mut sources = Sources::default().with([file]);
    let mut placement = Placement::new(folder, *force);
    for image in article.images {
        let original = file.with_file_name(&image);
        sources = sources.with([&original]);
        placement.add(image, Origin::Source(original.clone(), None), Contents::CopyOf(original));
    }
    placement.add(
        "index.html",
        Origin::Source(file.clone(), None),
        Contents::Bytes(article.html.into_bytes()),
    );
    placement.write(&sources)
}

pub fn mdbook(question: Option<&Question>) -> Result<(), Failure> {
    if let Some(Question::Supports { renderer }) = question {
        return if renderer == "html" { Ok(()) } else { Err(Failure::Reported) };
    }
    // At a terminal there is no book to wait for.
    let request = if io::IsTerminal::is_terminal(&io::stdin()) {
        Ok(String::new())
    } else {
        io::read_to_string(io::stdin())
    };
    let request = request.map_err(|error| Failure::Message(format!("cannot read the book: {error}")))?;
    let book = tell(|report| screentone_pages::book(&request, report))?;
    output::print(&book)
}
