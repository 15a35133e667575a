//! Turns a shader block into a figure: a live picture above its source.
//!
//! A figure's HTML is one line, so that it can stand anywhere in Markdown.

use std::path::{Path, PathBuf};

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use screentone::{Error, Inputs, Language, Loader, Shader, Texture, Theme};

use super::block::{Block, Shows};
use super::changeset::{self, Listing};
use super::scope::Scope;
use super::{Document, Report, highlight, plain_lines};

const CONTEXT_LINES: usize = 3;
/// The default sizes. A material fills a square, and both sizes fit in a column of text.
const MATERIAL_SIZE: (u32, u32) = (420, 420);
const GLSL_SIZE: (u32, u32) = (720, 405);

pub struct Figure<'a> {
    pub block: &'a Block,
    /// The files that it was made from.
    pub inputs: Vec<PathBuf>,
    listing: Listing,
    width: u32,
    view: String,
    /// Whether its element needs the second script.
    pub takes_media: bool,
}

/// The shader that a figure is shown as changes to.
pub struct Base<'a> {
    pub id: &'a str,
    pub figure: &'a Figure<'a>,
    /// The URL of its page, which is empty if that is the same page.
    pub url: String,
}

/// Returns the HTML id for a shader's id. The prefix keeps it apart from a heading with the same word.
pub fn anchor(id: &str) -> String {
    format!("shader-{id}")
}

/// Returns what a page needs once: the figures' style, and a place for the reader's settings, which a script fills.
pub fn preamble() -> String {
    let style: String = include_str!("figure.css").lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let themes = Theme::all().map(Theme::name).collect::<Vec<_>>().join(" ");
    format!("<style>{style}</style><div class=\"st-reader\" data-themes=\"{themes}\" hidden></div>")
}

impl<'a> Figure<'a> {
    /// Makes the figure for a block. Returns `None` if it has put an error in `report`.
    pub fn new(document: &Document, block: &'a Block, scope: &Scope, report: &mut Report) -> Option<Self> {
        if block.shows == Shows::Source && block.file.is_none() {
            return Some(Self::from_excerpt(block));
        }
        let error = match Self::compiled(document, block, scope, report) {
            Ok(figure) => return Some(figure),
            Err(error) => error,
        };
        // Every error must lead the reader to a line of the document, so one is added unless it names one already.
        let kind = error.kind();
        match error.diagnostics().first() {
            None => report.errors.push(document.refuse(block.line, kind, error)),
            Some(first) if Path::new(first.file()) == document.path => report.errors.push(error),
            Some(_) => {
                report.errors.push(error);
                report.errors.push(document.refuse(block.line, kind, "the shader here does not compile"));
            }
        }
        None
    }

    fn compiled(
        document: &Document,
        block: &'a Block,
        scope: &Scope,
        report: &mut Report,
    ) -> Result<Self, Error> {
        let folder = document.path.parent().unwrap_or(Path::new(""));
        let (shader, files) = compile_within(document, block, folder, scope)?;
        let inputs = inputs(&shader, block)?;
        report.warnings.extend(inputs.warnings());
        let label = block.label.as_ref().or(block.id.as_ref()).map_or("Shader", String::as_str);
        let source = plain_lines(&listed(&shader)).trim_matches('\n').to_owned();
        let listing = Listing { highlighted: highlight::lines(&source, shader.language()), source };
        let crate::InlineView { html, takes_media } = match block.shows {
            Shows::Source => crate::InlineView::default(),
            _ => crate::inline_view(&inputs, label)?,
        };
        let view = html.replace('\n', "");
        Ok(Self { block, inputs: files, listing, width: inputs.size().0, view, takes_media })
    }

    /// Makes a figure that only lists its text. That is not compiled, so it need not be a whole shader.
    fn from_excerpt(block: &'a Block) -> Self {
        let source = block.text.trim_matches('\n').to_owned();
        let is_material = source.lines().any(|line| line.trim_start().starts_with('@'));
        let language = if is_material { Language::Material } else { Language::Glsl };
        let listing = Listing { highlighted: highlight::lines(&source, language), source };
        Self { block, inputs: Vec::new(), listing, width: 0, view: String::new(), takes_media: false }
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
        if has_source && let Some(Base { id, figure, url }) = base {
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

/// Returns the text to list. That is the source, except that a Shadertoy export shows each tab in place of its JSON.
fn listed(shader: &Shader) -> String {
    let tab = |(name, text): (&str, &str)| {
        Some(format!("// {}\n{}\n", name.strip_prefix(shader.name())?.strip_prefix('#')?, text.trim_end()))
    };
    let tabs: Vec<String> = shader.sources().filter_map(tab).collect();
    if tabs.is_empty() { shader.source().to_owned() } else { tabs.join("\n") }
}

/// Compiles a block, and returns the shader and every file that went into it. It fails if any of those files may not
/// be published.
fn compile_within(
    document: &Document,
    block: &Block,
    folder: &Path,
    scope: &Scope,
) -> Result<(Shader, Vec<PathBuf>), Error> {
    let named = block.file.iter().chain(&block.inputs).chain(block.textures.iter().map(|(_, file)| file));
    let mut files: Vec<PathBuf> = named.map(|file| folder.join(file)).collect();
    // Opening a pipe might never end, so the files that the block names are checked before they are read.
    for file in &files {
        scope.require(file)?;
    }
    let shader = compile(document, block, folder)?;
    // The user chose the document itself, wherever it is.
    files.extend(shader.files().map(Path::to_owned).filter(|file| *file != document.path));
    for file in &files {
        scope.require(file)?;
    }
    Ok((shader, files))
}

fn compile(document: &Document, block: &Block, folder: &Path) -> Result<Shader, Error> {
    let bind = |mut shader: Shader| {
        for (sampler, file) in &block.textures {
            shader = shader.with_texture(sampler, &Texture::open(folder.join(file))?)?;
        }
        let pictures = block.inputs.iter().map(|file| Texture::open(folder.join(file)));
        shader.with_inputs(&pictures.collect::<Result<Vec<_>, _>>()?)
    };
    let mut loader = block.host.into_iter().fold(Loader::new(), Loader::host);
    if let Some(pick) = block.pick.as_deref() {
        loader = loader.pick(pick);
    }
    if let Some(media) = &block.media {
        loader = loader.media_folder(folder.join(media));
    }
    if let Some(file) = &block.file {
        return bind(loader.open(folder.join(file))?);
    }
    if block.is_expanded {
        let name = format!("{} (the block, with its includes)", document.path.display());
        return bind(loader.compile(&name, &block.text)?);
    }
    let compile = |source: &str| loader.compile(&document.path.to_string_lossy(), source).and_then(bind);
    let first = compile(&block.text);
    let diagnostics = match &first {
        Ok(shader) => shader.warnings(),
        Err(error) => error.diagnostics(),
    };
    if diagnostics.is_empty() {
        return first;
    }
    // The block is compiled again after blank lines, so that diagnostics give the document's own line numbers. Those
    // lines could take it past a limit on size, so the result is used only if the outcome is the same.
    let placed = compile(&("\n".repeat(block.line) + &block.text));
    let code = |outcome: &Result<Shader, Error>| outcome.as_ref().err().map(Error::code);
    if code(&placed) == code(&first) { placed } else { first }
}

fn inputs(shader: &Shader, block: &Block) -> Result<Inputs, Error> {
    let mut inputs = shader.inputs();
    let (width, height) = match block.size {
        Some(size) => size,
        None if shader.language() == Language::Material => MATERIAL_SIZE,
        None if block.inputs.is_empty() => GLSL_SIZE,
        None => {
            // A figure has the shape of its first picture, and no side longer than the usual width.
            let (width, height) = inputs.size();
            let longest = width.max(height).max(GLSL_SIZE.0);
            [width, height].map(|side| (side * GLSL_SIZE.0 / longest).max(1)).into()
        }
    };
    inputs.set_size(width, height)?.set_time(block.time.unwrap_or(0.0))?;
    for (name, value) in &block.settings {
        inputs.set(name, value.as_str())?;
    }
    Ok(inputs)
}
