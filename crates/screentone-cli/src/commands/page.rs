//! The `page` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use screentone_pages::{Request, SiteFile};

use crate::output::Sources;
use crate::placement::{Contents, Origin, Placement};
use crate::report::{self, Error};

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

pub fn run(Page { sources, output, root, force }: &Page) -> Result<(), Error> {
    let request = Request { sources, root: root.as_deref(), output };
    let website = report::build_pages(|report| screentone_pages::website(&request, report))?;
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
