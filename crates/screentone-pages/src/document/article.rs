//! One document as one page.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use screentone::Error;

use super::{Document, MAX_BYTES, Report, assemble, markdown, org, plain_lines, scripts};

/// A page, and what it needs beside it.
pub struct Article {
    /// The page, with its shaders, posters and scripts inside.
    pub html: String,
    /// The images that it shows, by their paths from the document's folder, which are also those from its own.
    pub images: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Prose {
    pub title: Option<String>,
    pub html: String,
    /// Their URLs.
    pub images: Vec<String>,
}

/// Builds a file that ends in `.org` as Org, and any other as Markdown. `None` once `report` has an error.
pub fn article(path: &Path, report: &mut Report) -> Option<Article> {
    let text = read(path).map_err(|error| report.errors.push(error)).ok()?;
    let is_org = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("org"));
    let (pieces, prose) = if is_org { org::split(&text) } else { (markdown::split(&text), Prose::default()) };
    let documents = [Document { path: path.to_owned(), url: String::new(), pieces }];
    let filled = assemble(&documents, report)?.concat();
    let prose = if is_org { Prose { html: filled, ..prose } } else { markdown::to_html(&filled) };

    let scripts = scripts(&documents[0]).map_err(|error| report.errors.push(error)).ok()?;
    let title =
        prose.title.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
    let body = format!("<main>\n{}</main>{scripts}", prose.html);
    Some(Article {
        html: crate::html::document(&title, include_str!("article.css"), &body),
        images: prose.images.iter().filter_map(|url| local_image(path, url, report)).collect(),
    })
}

pub fn read(path: &Path) -> Result<String, Error> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::of_publishing("INPUT", format!("cannot read `{name}`: {error}")))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::of_publishing(
            "BUDGET",
            format!("`{name}` is larger than the limit of {} MiB", MAX_BYTES >> 20),
        ));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        Error::of_publishing(
            "INPUT",
            format!("`{name}` is not UTF-8 text (at byte {}); save it as UTF-8", error.valid_up_to()),
        )
    });
    text.map(plain_lines)
}

fn local_image(document: &Path, url: &str, report: &mut Report) -> Option<PathBuf> {
    let written =
        url.split(['?', '#']).next().filter(|path| !path.contains(':') && !path.starts_with('/'))?;
    let path = PathBuf::from(&*percent_decode_str(written).decode_utf8_lossy());
    let problem = if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        "is outside the document's folder, so it is not copied"
    } else if !document.with_file_name(&path).is_file() {
        "is missing"
    } else {
        return Some(path);
    };
    report.notices.push(format!("{}: the image `{url}` {problem}", document.display()));
    None
}
