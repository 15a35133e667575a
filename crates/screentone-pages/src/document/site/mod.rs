//! Builds a site from lessons in Markdown and Org: a page for each, and copies of the files that they link to.

mod lessons;
mod links;
mod markup;
mod navigation;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use screentone::Error;

use super::prose::{self, Outline};
use super::{Document, IdScope, Report, assemble, footnotes, markdown, org, scripts};
use crate::html;
use lessons::{Lesson, Plan, is_org};
use links::Linker;

const INDEX: &str = "index.html";

/// What a site is built from.
pub struct Request<'a> {
    /// The files and folders, of which there must be at least one. A file that ends in `.org` is read as Org, and any
    /// other as Markdown.
    pub sources: &'a [PathBuf],
    /// A folder whose files may be published, besides those of the sources.
    pub root: Option<&'a Path>,
    /// Where the site will go, which is not searched for lessons.
    pub output: &'a Path,
}

/// A site that is ready to be written.
pub struct Website {
    /// The copied files, followed by the pages that link to them.
    pub files: Vec<SiteFile>,
    /// Every file that it was made from.
    pub inputs: Vec<PathBuf>,
}

/// A page, or the copy of a file.
pub struct SiteFile {
    /// Its path from the top of the site.
    pub path: PathBuf,
    /// The lesson or the file that it is made from. For the index of a folder it is that folder, whichever lesson
    /// gives the index, if any does.
    pub source: PathBuf,
    /// Other sources whose page it may replace. A lesson that was built alone is an index until its folder is built.
    pub predecessors: Vec<PathBuf>,
    /// The HTML of a page, with its shaders, posters and scripts inside, or `None` for a copied file.
    pub html: Option<String>,
}

struct Page {
    /// Its path from the top of the site.
    path: PathBuf,
    title: String,
    /// Its body, with addresses as they were written.
    html: String,
    /// The ids that Org links can lead to, as in [`Outline`].
    places: HashMap<String, String>,
}

/// Builds a site in memory. Returns `None` if it has put an error in `report`.
pub fn website(request: &Request, report: &mut Report) -> Option<Website> {
    let plan = Plan::new(request, report);
    let plan = report.record(plan)?;
    let mut documents = Vec::new();
    let mut outlines = Vec::new();
    for lesson in &plan.lessons {
        match read(lesson) {
            Ok((document, outline)) => {
                documents.push(document);
                outlines.push(outline);
            }
            Err(error) => report.errors.push(error),
        }
    }
    let assembled = assemble(&documents, &plan.scope, IdScope::PerPage, report)?;
    let texts = assembled.texts.into_iter().zip(outlines);
    let mut pages: Vec<Page> = plan
        .lessons
        .iter()
        .zip(texts)
        .map(|(lesson, (text, outline))| page_of(lesson, text, outline))
        .collect();
    let count = pages.len();
    if pages[0].path != Path::new(INDEX) {
        pages.push(contents_of(&pages));
    }
    let index = pages.get(count).unwrap_or(&pages[0]);

    let mut linker = Linker::new(&plan, &pages);
    let mut files = Vec::new();
    for (at, (lesson, document)) in plan.lessons.iter().zip(&documents).enumerate() {
        let mut body = linker.link(at, report);
        if !plan.is_single {
            body = navigation::around(&body, at, &pages[..count], index);
        }
        let scripts = report.record(scripts(document, assembled.takes_media[at]))?;
        files.push(finished(&plan, &pages[at], Some(lesson), &body, &scripts));
    }
    if let Some(contents) = pages.get(count) {
        files.push(finished(&plan, contents, None, &contents.html, ""));
    }

    let mut inputs = assembled.inputs;
    inputs.extend(documents.into_iter().map(|document| document.path));
    inputs.extend(linker.files.values().cloned());
    let copies = linker.files.into_iter().map(|(path, source)| SiteFile {
        path,
        source,
        predecessors: Vec::new(),
        html: None,
    });
    Some(Website { files: copies.chain(files).collect(), inputs })
}

fn read(lesson: &Lesson) -> Result<(Document, Outline), Error> {
    let text = prose::read(&lesson.path)?;
    let (pieces, outline) = if is_org(&lesson.path) {
        org::split(&text)
    } else {
        (markdown::split(&footnotes::without_unused(&text)), Outline::default())
    };
    Ok((Document { path: lesson.path.clone(), page: lesson.page.clone(), pieces }, outline))
}

/// Makes a lesson's page from its text, which has its figures in place. Org is HTML by now, and Markdown is not yet.
fn page_of(lesson: &Lesson, text: String, outline: Outline) -> Page {
    let (html, Outline { title, places }) =
        if is_org(&lesson.path) { (text, outline) } else { markdown::to_html(&text) };
    let stem = || lesson.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let title = title.filter(|title| !title.is_empty()).unwrap_or_else(stem);
    Page { path: lesson.page.clone(), title, html, places }
}

fn contents_of(lessons: &[Page]) -> Page {
    let mut page = Page {
        path: INDEX.into(),
        title: "Contents".to_owned(),
        html: String::new(),
        places: HashMap::new(),
    };
    page.html = navigation::contents(&page, lessons);
    page
}

fn finished(plan: &Plan, page: &Page, lesson: Option<&Lesson>, body: &str, scripts: &str) -> SiteFile {
    let html =
        html::document(&page.title, include_str!("style.css"), &format!("<main>\n{body}</main>{scripts}"));
    let (source, predecessors) = sources_of(plan, page, lesson);
    SiteFile { path: page.path.clone(), source, predecessors, html: Some(html) }
}

/// Returns the source of a page and its predecessors, as [`SiteFile`] describes them.
fn sources_of(plan: &Plan, page: &Page, lesson: Option<&Lesson>) -> (PathBuf, Vec<PathBuf>) {
    match lesson {
        Some(lesson) if plan.is_single => {
            let stem = lesson.path.file_stem().unwrap_or_default();
            let is_index = ["index", "readme"].iter().any(|name| stem.eq_ignore_ascii_case(name));
            let predecessors = if is_index { vec![plan.top.clone()] } else { Vec::new() };
            (lesson.path.clone(), predecessors)
        }
        Some(lesson) if !page.path.ends_with(INDEX) => (lesson.path.clone(), Vec::new()),
        Some(lesson) if page.path != Path::new(INDEX) => {
            (lesson.place.parent().unwrap_or(&plan.top).to_owned(), vec![lesson.path.clone()])
        }
        _ => (plan.top.clone(), plan.lessons.iter().map(|lesson| lesson.path.clone()).collect()),
    }
}
