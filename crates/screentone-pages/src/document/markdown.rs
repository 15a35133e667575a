//! Reads Markdown: it finds the ```` ```shader ```` fences, and writes the rest as HTML.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::block::Block;
use super::prose::Outline;
use super::slug::Slugs;
use super::{Piece, line_finder};

/// The extensions of Markdown that mdBook reads.
pub const DIALECT: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES);

/// Splits Markdown at its shader blocks. The text pieces are still Markdown.
pub fn split(text: &str) -> Vec<Piece> {
    let line_of = line_finder(text);
    let mut pieces = Vec::new();
    let mut copied = 0;
    let mut events = Parser::new_ext(text, DIALECT).into_offset_iter();
    while let Some((event, place)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        let (language, options) = info.split_once([' ', '\t', ',']).unwrap_or((&info, ""));
        if !language.eq_ignore_ascii_case("shader") {
            continue;
        }
        let source = events.by_ref().map_while(|(event, _)| {
            if let Event::Text(part) = event { Some(part.into_string()) } else { None }
        });
        let line = line_of(place.start);
        let source = source.collect();
        let block = parse_options(options).and_then(|options| Block::new(line, source, options));

        // A blank line ends the figure's HTML. Inside a list or a quotation it must have their margin.
        let before = &text[copied..place.start];
        let margin =
            before.rsplit('\n').next().unwrap_or_default().replace(|c| !matches!(c, '>' | '\t'), " ");
        pieces.push(Piece::Text(before.to_owned()));
        pieces.push(Piece::from_block(line, block));
        pieces.push(Piece::Text(format!("\n{margin}")));
        copied = place.start + text[place].trim_end_matches('\n').len();
    }
    pieces.push(Piece::Text(text[copied..].to_owned()));
    pieces
}

fn parse_options(text: &str) -> Result<Vec<(String, String)>, String> {
    // To a shell, `#` starts a comment, which would hide the options after it. Markdown has no NUL.
    let words = shlex::split(&text.replace('#', "\0"))
        .ok_or("these options cannot be read; write NAME=VALUE, and close each quote")?;
    let option = |word: String| match word.trim_end_matches(',').split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None if text.contains(['“', '”', '‘', '’']) => {
            Err("write straight quotes around a value, not curly quotes".to_owned())
        }
        None => Err(format!(
            "`{word}` is not an option; write NAME=VALUE, with quotes around a value that has spaces"
        )),
    };
    words.into_iter().map(|word| option(word.replace('\0', "#"))).collect()
}

/// Splits off the front matter. The main parse cannot do it, as it would also find some between any two later rules.
pub fn front_matter(text: &str) -> (&str, &str) {
    let first = Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter().next();
    match first {
        Some((Event::Start(Tag::MetadataBlock(_)), place)) if !text[place.clone()].contains("<figure") => {
            text.split_at(place.end)
        }
        _ => ("", text),
    }
}

pub fn to_html(text: &str) -> (String, Outline) {
    let (matter, text) = front_matter(text);
    let title = matter.lines().find_map(|line| line.strip_prefix("title:"));
    let title = title.map(|title| title.trim().trim_matches(['"', '\'']).to_owned());
    let mut outline = Outline { title, ..Outline::default() };
    let mut slugs = Slugs::default();
    let mut events: Vec<Event> = Parser::new_ext(text, DIALECT).collect();
    for at in 0..events.len() {
        let Event::Start(Tag::Heading { level, .. }) = events[at] else { continue };
        let inside = events[at..].iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let words = inside.filter_map(|event| {
            if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None }
        });
        let title: String = words.collect();
        if let Event::Start(Tag::Heading { id: id @ None, .. }) = &mut events[at] {
            *id = Some(slugs.unique(&title).into());
        }
        // An Org lesson links to a heading by its words.
        if let Event::Start(Tag::Heading { id: Some(id), .. }) = &events[at] {
            outline.places.entry(format!("*{title}")).or_insert_with(|| id.to_string());
        }
        if level == HeadingLevel::H1 {
            outline.title.get_or_insert(title);
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    (html, outline)
}
