//! The `page` and `mdbook` commands.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueHint};
use screentone_pages::Report;

use crate::output;
use crate::report::{self, Failure};

#[derive(Args)]
pub struct Page {
    /// Markdown, or Org if it ends in .org
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The folder for index.html, and for the images that it shows
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,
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

pub fn page(Page { file, output: folder }: &Page) -> Result<(), Failure> {
    let page = folder.join("index.html");
    output::spare(file, &page)?;
    let article = tell(|report| screentone_pages::article(file, report))?;
    for image in &article.images {
        let (original, copy) = (file.with_file_name(image), folder.join(image));
        // The page may be built in the document's own folder.
        if output::spare(&original, &copy).is_ok() {
            output::write(&copy, |out| Ok(io::copy(&mut File::open(&original)?, out).map(drop)?))?;
        }
    }
    output::write(&page, |out| Ok(out.write_all(article.html.as_bytes())?))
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
    output::write(Path::new("-"), |out| Ok(out.write_all(book.as_bytes())?))
}
