//! A block as a live picture above its source. Its HTML is one line, so that it can stand anywhere in Markdown.

use std::path::{Path, PathBuf};

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use screentone::{Error, Inputs, Language, Loader, Shader, Texture, Theme};

use super::block::{Block, Shows};
use super::changeset::{self, Listing};
use super::scope::Scope;
use super::{Document, Report, highlight, plain_lines};

const CONTEXT_LINES: usize = 3;
/// A material fills a square, and both fit in a column of text.
const MATERIAL_SIZE: (u32, u32) = (420, 420);
const GLSL_SIZE: (u32, u32) = (720, 405);

pub struct Figure<'a> {
    pub block: &'a Block,
    /// The files that it was made from.
    pub inputs: Vec<PathBuf>,
    listing: Listing,
    width: u32,
    view: String,
}

/// The shader that a figure is shown as changes to.
pub struct Base<'a> {
    pub id: &'a str,
    pub figure: &'a Figure<'a>,
    /// That of its page; empty for the same page.
    pub url: String,
}

/// Apart from the ids of headings, which may be the same word.
pub fn anchor(id: &str) -> String {
    format!("shader-{id}")
}

/// What a page needs once: the figures' style, and a place for the reader's settings, which a script fills.
pub fn preamble() -> String {
    let style: String = include_str!("figure.css").lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let themes = Theme::all().map(Theme::name).collect::<Vec<_>>().join(" ");
    format!("<style>{style}</style><div class=\"st-reader\" data-themes=\"{themes}\" hidden></div>")
}

impl<'a> Figure<'a> {
    /// `None` if it has put an error in `report`.
    pub fn new(document: &Document, block: &'a Block, scope: &Scope, report: &mut Report) -> Option<Self> {
        if block.shows == Shows::Source && block.file.is_none() {
            return Some(Self::of_excerpt(block));
        }
        let folder = document.path.parent().unwrap_or(Path::new(""));
        let made = compile_within(document, block, folder, scope).and_then(|(shader, files)| {
            report.warnings.extend_from_slice(shader.warnings());
            let inputs = inputs(&shader, block)?;
            let label = block.label.as_ref().or(block.id.as_ref()).map_or("Shader", String::as_str);
            let source = plain_lines(&listed(&shader)).trim_matches('\n').to_owned();
            Ok(Self {
                block,
                inputs: files,
                listing: Listing { highlighted: highlight::lines(&source, shader.language()), source },
                width: inputs.size().0,
                view: match block.shows {
                    Shows::Source => String::new(),
                    _ => crate::inline_view(&inputs, label)?.replace('\n', ""),
                },
            })
        });
        made.map_err(|error| {
            let kind = error.kind();
            let first = error.diagnostics().first();
            let reason = match first.map(|first| Path::new(first.file()) == document.path) {
                Some(true) => return report.errors.push(error),
                Some(false) => "the shader here does not compile".to_owned(),
                None => return report.errors.push(document.refuse(block.line, kind, error)),
            };
            report.errors.extend([error, document.refuse(block.line, kind, reason)]);
        })
        .ok()
    }

    /// Text that is only listed is not compiled, so it need not be a whole shader.
    fn of_excerpt(block: &'a Block) -> Self {
        let source = block.text.trim_matches('\n').to_owned();
        let is_material = source.lines().any(|line| line.trim_start().starts_with('@'));
        let language = if is_material { Language::Material } else { Language::Glsl };
        let listing = Listing { highlighted: highlight::lines(&source, language), source };
        Self { block, inputs: Vec::new(), listing, width: 0, view: String::new() }
    }

    pub fn html(&self, base: Option<&Base>, preamble: &str) -> String {
        let Self { block, listing, width, view, .. } = self;
        let code = |class, label, rows: &[String]| {
            format!(
                "<pre class=\"{class}\" tabindex=\"0\" role=\"group\" aria-label=\"{label}\"><span>{}</span></pre>",
                rows.join("&#10;")
            )
        };
        let name = block.id.as_deref().map(encode_text).unwrap_or_default();
        let mut caption = block.label.as_deref().map_or(name.clone(), encode_text).into_owned();
        let mut changes = String::new();
        let has_source = block.shows != Shows::Picture;
        if let Some(Base { id, figure, url }) = base.filter(|_| has_source) {
            let link =
                format!("<a href=\"{}#{}\">{}</a>", attribute(url), attribute(&anchor(id)), encode_text(id));
            let switch = "<label><input type=\"checkbox\" role=\"switch\"> Full source</label>";
            caption = format!("<b>{caption}</b> <span>changes from {link}</span> {switch}");
            let rows = changeset::rows(&figure.listing, listing, block.context.unwrap_or(CONTEXT_LINES));
            let same = [changeset::hunk("The source is the same.")];
            changes = code("st-changes", "Changes", if rows.is_empty() { &same } else { &rows });
        } else if !caption.is_empty() {
            caption = format!("<b>{caption}</b>");
        }
        let id =
            block.id.as_ref().map(|id| format!(" id=\"{}\"", attribute(&anchor(id)))).unwrap_or_default();
        let source =
            if has_source { code("st-source", "Source", &listing.highlighted) } else { String::new() };
        format!(
            "<figure class=\"st-figure\"{id} style=\"--st-width: {width}px\">{preamble}{view}\
             <div class=\"st-caption\">{caption}</div>{changes}{source}</figure>"
        )
    }
}

/// The source, or for an export, which is JSON, each tab under its name.
fn listed(shader: &Shader) -> String {
    let tab = |(name, text): (&str, &str)| {
        Some(format!("// {}\n{}\n", name.strip_prefix(shader.name())?.strip_prefix('#')?, text.trim_end()))
    };
    let tabs: Vec<String> = shader.sources().filter_map(tab).collect();
    if tabs.is_empty() { shader.source().to_owned() } else { tabs.join("\n") }
}

/// The shader and every file that went into it, if all of those may be published.
fn compile_within(
    document: &Document,
    block: &Block,
    folder: &Path,
    scope: &Scope,
) -> Result<(Shader, Vec<PathBuf>), Error> {
    let named = block.file.iter().chain(block.textures.iter().map(|(_, file)| file));
    let mut files: Vec<PathBuf> = named.map(|file| folder.join(file)).collect();
    // Opening a pipe might never end, so these are judged before they are read.
    files.iter().try_for_each(|file| scope.require(file))?;
    let shader = compile(document, block, folder)?;
    // The user chose the document itself, wherever it is.
    files.extend(shader.files().map(Path::to_owned).filter(|file| *file != document.path));
    files.iter().try_for_each(|file| scope.require(file))?;
    Ok((shader, files))
}

fn compile(document: &Document, block: &Block, folder: &Path) -> Result<Shader, Error> {
    let bind = |shader: Shader| {
        let with = |shader: Shader, (sampler, file): &(String, String)| {
            shader.with_texture(sampler, &Texture::open(folder.join(file))?)
        };
        block.textures.iter().try_fold(shader, with)
    };
    let loader = block.pick.as_deref().into_iter().fold(Loader::new(), Loader::pick);
    let loader = block.media.iter().map(|media| folder.join(media)).fold(loader, Loader::media_folder);
    if let Some(file) = &block.file {
        return bind(loader.open(folder.join(file))?);
    }
    if block.is_expanded {
        return bind(
            loader.compile(
                &format!("{} (the block, with its includes)", document.path.display()),
                &block.text,
            )?,
        );
    }
    let compile = |source: &str| loader.compile(&document.path.to_string_lossy(), source).and_then(bind);
    let first = compile(&block.text);
    if first.as_ref().map_or_else(Error::diagnostics, Shader::warnings).is_empty() {
        return first;
    }
    // After blank lines, each place that is named is the document's own. They could take it past a limit, though.
    let placed = compile(&("\n".repeat(block.line) + &block.text));
    let code = |outcome: &Result<Shader, Error>| outcome.as_ref().err().map(Error::code);
    if code(&placed) == code(&first) { placed } else { first }
}

fn inputs(shader: &Shader, block: &Block) -> Result<Inputs, Error> {
    let (width, height) =
        block.size.unwrap_or(if shader.language() == Language::Material { MATERIAL_SIZE } else { GLSL_SIZE });
    let mut inputs = shader.inputs();
    inputs.set_size(width, height)?.set_time(block.time.unwrap_or(0.0))?;
    block.settings.iter().try_for_each(|(name, value)| inputs.set(name, value.as_str()).map(drop))?;
    Ok(inputs)
}
