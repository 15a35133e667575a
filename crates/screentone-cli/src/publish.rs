//! The `page` and `mdbook` commands.

use std::io;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use screentone_pages::{Report, Request, SiteFile};

use crate::output::{self, Sources};
use crate::placement::{Contents, Origin, Placement};
use crate::report::{self, Failure};

#[derive(Args)]
pub struct Page {
    /// Lessons in Markdown, or in Org if they end in .org, or folders of them
    #[arg(required = true, value_name = "FILE|DIR", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    /// The folder for the pages, and for the files that they link to
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Also publish files from this folder, when the lessons use some from outside their own
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    root: Option<PathBuf>,
    /// Replace files in the output folder that were not made from these lessons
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

pub fn page(Page { sources, output, root, force }: &Page) -> Result<(), Failure> {
    let request = Request { sources, root: root.as_deref(), output };
    let website = tell(|report| screentone_pages::website(&request, report))?;
    let mut placement = Placement::new(output, *force);
    for SiteFile { path, source, predecessors, html } in website.files {
        let contents = match html {
            Some(html) => Contents::Bytes(html.into_bytes()),
            None => Contents::PublicCopyOf(source.clone()),
        };
        let predecessors = predecessors.into_iter().map(|source| Origin::Source(source, None)).collect();
        placement.add_successor(path, Origin::Source(source, None), predecessors, contents);
    }
    placement.write(&Sources::default().with(website.inputs))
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
