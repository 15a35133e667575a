//! Org: finding its `#+begin_shader` blocks, and writing the rest as HTML.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use orgize::ast::{AffiliatedKeyword, Headline, Link};
use orgize::config::UseSubSuperscript;
use orgize::export::{Container, Event, HtmlExport, TraversalContext, Traverser};
use orgize::rowan::ast::AstNode;
use orgize::{ParseConfig, SyntaxKind, SyntaxNode};

use super::article::Prose;
use super::block::Block;
use super::slug::{Slugs, slug};
use super::{Piece, figure, line_finder};

/// The parser recurses for each level of a list or of emphasis.
const STACK_BYTES: usize = 256 << 20;

/// Its text pieces are HTML. The prose has all but that.
pub fn split(text: &str) -> (Vec<Piece>, Prose) {
    stacker::grow(STACK_BYTES, || {
        let (spelt, unopened) = respell(text);
        // `uv_u` is a name here, far more often than a subscript.
        let org = ParseConfig { use_sub_superscript: UseSubSuperscript::Brace, ..ParseConfig::default() }
            .parse(spelt);
        let keywords = org.document().syntax().descendants().filter_map(AffiliatedKeyword::cast);
        let names = keywords
            .filter(|keyword| keyword.key() == "NAME")
            .filter_map(|name| Some(name.value()?.trim().to_owned()));
        let mut writer = Writer {
            text,
            line_of: Box::new(line_finder(text)),
            html: HtmlExport::default(),
            pieces: Vec::new(),
            prose: Prose { title: org.title(), ..Prose::default() },
            slugs: Slugs::default(),
            names: names.collect(),
            unopened,
        };
        org.traverse(&mut writer);
        let Writer { html, mut pieces, prose, unopened, line_of, .. } = writer;
        pieces.push(Piece::Text(html.finish()));
        let reason =
            "this block has no `#+end_shader`; a line inside it that starts with `*` needs a comma before it";
        pieces.extend(unopened.into_iter().map(|start| Piece::Fault(line_of(start), reason.into())));
        (pieces, prose)
    })
}

/// The text as the parser needs it, with every offset kept, and where each shader block starts. The parser knows
/// keywords in capitals only. It would read a shader as Org, but leaves an export block alone.
fn respell(text: &str) -> (String, BTreeSet<usize>) {
    let (mut spelt, mut starts) = (String::with_capacity(text.len()), BTreeSet::new());
    for line in text.split_inclusive('\n') {
        let (margin, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        let length =
            if rest.starts_with("#+") { rest.find([':', ' ', '\t', '\n']).unwrap_or(rest.len()) } else { 0 };
        let word = match rest[..length].to_ascii_uppercase() {
            word if word == "#+BEGIN_SHADER" => {
                starts.insert(spelt.len());
                "#+BEGIN_EXPORT".into()
            }
            word if word == "#+END_SHADER" => "#+END_EXPORT".into(),
            word => word,
        };
        spelt.extend([margin, &word, &rest[length..]]);
    }
    (spelt, starts)
}

/// Reads `:name some words :other "a :value"`.
fn options_of(text: &str) -> Result<Vec<(String, String)>, String> {
    let (mut options, mut is_quoted) = (Vec::<(String, String)>::new(), false);
    for word in text.split_whitespace() {
        match (word.strip_prefix(':').filter(|name| !name.is_empty() && !is_quoted), options.last_mut()) {
            (Some(name), _) => options.push((name.to_owned(), String::new())),
            (None, Some((_, value))) => value.extend([if value.is_empty() { "" } else { " " }, word]),
            (None, None) => return Err(format!("`{word}` is not an option; write :NAME VALUE")),
        }
        is_quoted ^= word.matches('"').count() % 2 == 1;
    }
    let unquoted = |value: &str| value.strip_prefix('"')?.strip_suffix('"').map(str::to_owned);
    Ok(options.into_iter().map(|(name, value)| (name, unquoted(&value).unwrap_or(value))).collect())
}

fn place_of(block: &SyntaxNode, kind: SyntaxKind) -> Range<usize> {
    block
        .children()
        .find(|child| child.kind() == kind)
        .map(|child| child.text_range().into())
        .unwrap_or_default()
}

struct Writer<'t> {
    text: &'t str,
    line_of: Box<dyn Fn(usize) -> usize>,
    /// What has been written since the last shader.
    html: HtmlExport,
    pieces: Vec<Piece>,
    prose: Prose,
    slugs: Slugs,
    /// What `#+NAME:` lines give, which links may name.
    names: HashSet<String>,
    /// The starts of the shader blocks that have not been met.
    unopened: BTreeSet<usize>,
}

impl Writer<'_> {
    /// A block's lines as they were written, less their common margin and the commas that guard them.
    fn content(&mut self, block: &SyntaxNode) -> String {
        let inside =
            place_of(block, SyntaxKind::BLOCK_BEGIN).end..place_of(block, SyntaxKind::BLOCK_END).start;
        self.unopened.extract_if(inside.clone(), |_| true).for_each(drop);
        let lines =
            self.text[inside].split_inclusive('\n').map(|line| (line, line.trim_start_matches([' ', '\t'])));
        let margins =
            lines.clone().filter(|(_, rest)| *rest != "\n").map(|(line, rest)| line.len() - rest.len());
        let margin = margins.min().unwrap_or(0);
        let unguard = |(line, rest): (&str, &str)| {
            let is_guarded = rest.starts_with(',')
                && ["*", "#+"].iter().any(|start| rest.trim_start_matches(',').starts_with(start));
            let indent = line.len() - rest.len();
            [&line[margin.min(indent)..indent], &rest[usize::from(is_guarded)..]].concat()
        };
        lines.map(unguard).collect()
    }

    fn shader(&mut self, node: &SyntaxNode) {
        let begin = place_of(node, SyntaxKind::BLOCK_BEGIN);
        let (line, source) = ((self.line_of)(begin.start), self.content(node));
        let own = self.text[begin].trim_start().split_once([' ', '\t']).map_or("", |(_, options)| options);
        let of_keyword = |keyword: AffiliatedKeyword| {
            let value = keyword.value().map(|value| value.trim().to_owned()).unwrap_or_default();
            match &*keyword.key() {
                "NAME" => Ok(vec![("id".to_owned(), value)]),
                "ATTR_DIFF" | "ATTR_SHADER" => options_of(&value),
                _ => Ok(Vec::new()),
            }
        };
        let options =
            node.children().filter_map(AffiliatedKeyword::cast).map(of_keyword).chain([options_of(own)]);
        let block = options
            .collect::<Result<Vec<_>, _>>()
            .and_then(|options| Block::new(line, source, options.concat()));
        self.pieces.push(Piece::Text(std::mem::take(&mut self.html).finish()));
        self.pieces.push(
            block.map_or_else(|reason| Piece::Fault(line, reason), |block| Piece::Block(Box::new(block))),
        );
    }

    fn verbatim(&mut self, text: &str) {
        self.html.push_str(format!("<pre><code>{}</code></pre>\n", encode_text(text)));
    }

    fn headline(&mut self, headline: &Headline, context: &mut TraversalContext) {
        if headline.is_commented() || headline.tags().any(|tag| tag == "noexport") {
            self.unopened
                .extract_if(Range::<usize>::from(headline.syntax().text_range()), |_| true)
                .for_each(drop);
            return context.skip();
        }
        let level = (headline.level() + usize::from(self.prose.title.is_some())).min(6);
        let own_id =
            headline.properties().and_then(|properties| Some(properties.get("CUSTOM_ID")?.trim().to_owned()));
        let id = own_id.unwrap_or_else(|| self.slugs.unique(&headline.title_raw()));
        self.html.push_str(format!("\n<h{level} id=\"{}\">", attribute(&id)));
        headline.title().for_each(|part| self.element(part, context));
        self.html.push_str(format!("</h{level}>\n"));
    }

    /// Writes a link to a shader or a heading, and says whether it was one.
    fn inner_link(&mut self, link: &Link, context: &mut TraversalContext) -> bool {
        let path = link.path();
        let id = match path.strip_prefix('*') {
            Some(heading) => slug(heading),
            None if self.names.contains(&*path) => figure::anchor(&path),
            None => return false,
        };
        self.html.push_str(format!("<a href=\"#{}\">", attribute(&id)));
        if !link.has_description() {
            self.html.push_str(format!("{}</a>", encode_text(path.trim_start_matches('*'))));
            context.skip();
        }
        true
    }
}

impl Traverser for Writer<'_> {
    fn event(&mut self, event: Event, context: &mut TraversalContext) {
        let container = match &event {
            Event::Enter(container) => container,
            Event::Leave(Container::Document(_)) => return,
            _ => return self.html.event(event, context),
        };
        match container {
            Container::Document(_) => {
                let title =
                    self.prose.title.as_ref().map(|title| format!("<h1>{}</h1>\n", encode_text(title)));
                return self.html.push_str(title.unwrap_or_default());
            }
            Container::Headline(headline) => return self.headline(headline, context),
            Container::Link(link) => {
                if link.is_image() {
                    self.prose.images.push(link.path().trim_start_matches("file:").to_owned());
                }
                if !self.inner_link(link, context) {
                    self.html.event(event, context);
                }
                return;
            }
            Container::ExportBlock(block) => {
                if self.unopened.remove(&place_of(block.syntax(), SyntaxKind::BLOCK_BEGIN).start) {
                    self.shader(block.syntax());
                } else if let (content, true) = (
                    self.content(block.syntax()),
                    block.ty().is_some_and(|ty| ty.eq_ignore_ascii_case("html")),
                ) {
                    self.html.push_str(content);
                }
            }
            Container::SourceBlock(block) => {
                let content = self.content(block.syntax());
                self.verbatim(&content);
            }
            Container::ExampleBlock(block) => {
                let content = self.content(block.syntax());
                self.verbatim(&content);
            }
            Container::FixedWidth(lines) => self.verbatim(&lines.value()),
            Container::CommentBlock(block) => drop(self.content(block.syntax())),
            Container::FnRef(note) => {
                let written = note.syntax().to_string();
                let inside = written.trim_start_matches("[fn:").trim_end_matches(']');
                self.html.push_str(match inside.split_once(':') {
                    Some((_, words)) => format!(" ({})", encode_text(words.trim())),
                    None => format!("<sup><a href=\"#fn-{0}\">{0}</a></sup>", attribute(inside)),
                });
            }
            Container::FnDef(note) => {
                let written = note.syntax().to_string();
                let parts = written.split_once("[fn:").and_then(|(_, rest)| rest.split_once(']'));
                let (name, words) = parts.unwrap_or_default();
                self.html.push_str(format!(
                    "<p id=\"fn-{0}\"><sup>{0}</sup>{1}</p>\n",
                    attribute(name),
                    encode_text(words)
                ));
            }
            Container::Comment(_) | Container::PropertyDrawer(_) | Container::AffiliatedKeyword(_) => {}
            _ => return self.html.event(event, context),
        }
        context.skip();
    }
}
