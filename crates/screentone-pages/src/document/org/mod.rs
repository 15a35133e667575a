//! Org: finding its `#+begin_shader` blocks, and writing the rest as HTML.

mod blocks;
mod inline;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use orgize::ast::{Headline, Keyword};
use orgize::config::UseSubSuperscript;
use orgize::export::{Container, Event, HtmlExport, TraversalContext, Traverser};
use orgize::rowan::ast::AstNode;
use orgize::{Org, ParseConfig, SyntaxNode};

use super::article::Prose;
use super::slug::Slugs;
use super::{Piece, figure, line_finder};

/// The parser recurses for each level of a list or of emphasis.
const STACK_BYTES: usize = 256 << 20;

/// Its text pieces are HTML. The prose has all but that.
pub fn split(text: &str) -> (Vec<Piece>, Prose) {
    stacker::grow(STACK_BYTES, || {
        let (spelt, unopened) = respell(text);
        let config = ParseConfig {
            // `uv_u` is a name here, far more often than a subscript.
            use_sub_superscript: UseSubSuperscript::Brace,
            // The parser loses a table that has any, so they are matched to their elements here.
            affiliated_keywords: Vec::new(),
            ..ParseConfig::default()
        };
        let org = config.parse(spelt);
        let mut writer = Writer {
            text,
            line_of: Box::new(line_finder(text)),
            html: HtmlExport::default(),
            pieces: Vec::new(),
            prose: Prose { title: org.title(), ..Prose::default() },
            places: Places::of(&org),
            keywords: Vec::new(),
            literal_depth: 0,
            unopened,
        };
        org.traverse(&mut writer);
        writer.place_keywords();
        let Writer { html, mut pieces, prose, unopened, line_of, .. } = writer;
        pieces.push(Piece::Text(html.finish()));
        pieces.extend(unopened.into_iter().map(|start| Piece::Fault(line_of(start), blocks::UNENDED.into())));
        (pieces, prose)
    })
}

/// The text as the parser needs it, with every offset kept, and where each shader block starts. The parser matches
/// the names of blocks in one letter case, and takes `ATTR_` in capitals as its own. It would read a shader as Org,
/// but leaves an export block alone.
fn respell(text: &str) -> (String, BTreeSet<usize>) {
    let (mut spelt, mut starts) = (String::with_capacity(text.len()), BTreeSet::new());
    for line in text.split_inclusive('\n') {
        let (margin, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        let length =
            if rest.starts_with("#+") { rest.find([':', ' ', '\t', '\n']).unwrap_or(rest.len()) } else { 0 };
        let word = match rest[..length].to_ascii_lowercase() {
            word if word == "#+begin_shader" => {
                starts.insert(spelt.len());
                "#+begin_export".into()
            }
            word if word == "#+end_shader" => "#+end_export".into(),
            word => word,
        };
        spelt.extend([margin, &word, &rest[length..]]);
    }
    (spelt, starts)
}

/// What links can lead to.
#[derive(Default)]
struct Places {
    /// The id for each name, target and heading, as a link writes it.
    by_path: HashMap<String, String>,
    /// The id of the heading at each offset.
    headings: HashMap<usize, String>,
}

impl Places {
    fn of(org: &Org) -> Self {
        let (mut places, mut slugs) = (Self::default(), Slugs::default());
        for node in org.document().syntax().descendants() {
            let keyword = Keyword::cast(node.clone()).filter(|keyword| keyword.key() == "name");
            if let Some(name) =
                keyword.map(|name| name.value().trim().to_owned()).or_else(|| inline::target(&node))
            {
                places.by_path.insert(name.clone(), figure::anchor(&name));
            } else if let Some(headline) = Headline::cast(node) {
                let title = headline.title_raw().trim().to_owned();
                let own = headline.properties().and_then(|all| Some(all.get("CUSTOM_ID")?.trim().to_owned()));
                let id = own.unwrap_or_else(|| slugs.unique(&title));
                for path in [format!("*{title}"), title] {
                    places.by_path.entry(path).or_insert(id.clone());
                }
                places.headings.insert(range_of(headline.syntax()).start, id);
            }
        }
        places
    }
}

fn range_of(node: &SyntaxNode) -> Range<usize> {
    node.text_range().into()
}

struct Writer<'t> {
    text: &'t str,
    line_of: Box<dyn Fn(usize) -> usize>,
    /// What has been written since the last shader.
    html: HtmlExport,
    pieces: Vec<Piece>,
    prose: Prose,
    places: Places,
    /// The line, the key and the value of each keyword that waits for its element.
    keywords: Vec<(usize, String, String)>,
    /// How many links and spans of code are open.
    literal_depth: usize,
    /// The starts of the shader blocks that have not been met.
    unopened: BTreeSet<usize>,
}

impl Writer<'_> {
    fn keyword(&mut self, keyword: &Keyword) {
        let (key, value) = (keyword.key().to_string(), keyword.value().trim().to_owned());
        match key.as_str() {
            "html" => self.html.push_str(value + "\n"),
            "subtitle" => self.html.push_str(format!("<p><i>{}</i></p>\n", encode_text(&value))),
            _ => self.keywords.push(((self.line_of)(range_of(keyword.syntax()).start), key, value)),
        }
    }

    /// Uses the waiting keywords for something that is no shader.
    fn place_keywords(&mut self) {
        for (line, key, value) in std::mem::take(&mut self.keywords) {
            match key.as_str() {
                "name" => self.anchor(&value),
                "caption" => self.html.push_str(format!("<p><b>{}</b></p>\n", encode_text(&value))),
                "attr_diff" | "attr_shader" => {
                    self.pieces.push(Piece::Fault(line, format!("no shader block follows this `#+{key}:`")))
                }
                _ => {}
            }
        }
    }

    fn anchor(&mut self, name: &str) {
        self.html.push_str(format!("<span id=\"{}\"></span>", attribute(&figure::anchor(name))));
    }

    fn headline(&mut self, headline: &Headline, context: &mut TraversalContext) {
        let range = range_of(headline.syntax());
        if headline.is_commented() || headline.tags().any(|tag| tag == "noexport") {
            self.unopened.extract_if(range, |_| true).for_each(drop);
            return context.skip();
        }
        let level = (headline.level() + usize::from(self.prose.title.is_some())).min(6);
        let state = headline.todo_keyword().map(|word| format!("{word} ")).unwrap_or_default();
        self.html.push_str(format!(
            "\n<h{level} id=\"{}\">{state}",
            attribute(&self.places.headings[&range.start])
        ));
        headline.title().for_each(|part| self.element(part, context));
        self.html.push_str(format!("</h{level}>\n"));
    }
}

impl Traverser for Writer<'_> {
    fn event(&mut self, event: Event, context: &mut TraversalContext) {
        match &event {
            Event::Enter(Container::Keyword(keyword)) => {
                self.keyword(keyword);
                return context.skip();
            }
            Event::Enter(container) if self.shader(container) => return context.skip(),
            Event::Enter(Container::Comment(_) | Container::PropertyDrawer(_)) => return context.skip(),
            _ => self.place_keywords(),
        }
        match &event {
            Event::Enter(Container::Document(_)) => {
                let title =
                    self.prose.title.as_ref().map(|title| format!("<h1>{}</h1>\n", encode_text(title)));
                self.html.push_str(title.unwrap_or_default());
            }
            Event::Leave(Container::Document(_)) => {}
            Event::Enter(Container::Headline(headline)) => self.headline(headline, context),
            Event::Enter(container) if self.verbatim(container) => context.skip(),
            _ => self.inline(event, context),
        }
    }
}
