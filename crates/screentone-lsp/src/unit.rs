//! A text together with all that is compiled with it, and what a name means there.

use std::collections::HashSet;
use std::ops::Range;

use gen_lsp_types::Location;
use screentone_glsl::{File, MAX_SOURCE_BYTES};
use screentone_load::glsl::{PassSource, describe, host_text};
use screentone_load::hosts::{self, Survey};

use crate::export::{self, Tab};
use crate::files::WithoutMedia;
use crate::includer::{has_entry, is_other_stage};
use crate::outline::{Kind, Outline, Symbol};
use crate::vocabulary::{self, EXTENDED, Word};
use crate::workspace::{Form, Workspace, identity};

/// Where the text of a source is written.
pub enum Origin {
    /// It is the whole of its file.
    File,
    /// It is a tab of this export.
    Tab(File, Tab),
    /// It is what the host declares for the shader in this file.
    Host(File),
}

/// One text of a unit.
pub struct Source {
    pub file: File,
    pub outline: Outline,
    pub origin: Origin,
}

impl Source {
    fn glsl(file: File, origin: Origin) -> Self {
        Self { outline: Outline::of_glsl(&file.text), file, origin }
    }

    fn tab(export: &File, tab: &Tab) -> Self {
        let file = File { name: export.name.clone(), text: tab.code.as_str().into() };
        Self::glsl(file, Origin::Tab(export.clone(), tab.clone()))
    }

    /// Whether an author wrote it, and not the host.
    pub fn is_written(&self) -> bool {
        !matches!(self.origin, Origin::Host(_))
    }

    /// Where some of its bytes are, for the editor.
    pub fn locate(&self, workspace: &Workspace, bytes: Range<usize>) -> Option<Location> {
        let (file, bytes) = match &self.origin {
            Origin::File => (&self.file, bytes),
            Origin::Tab(export, tab) => (export, tab.outward(bytes)),
            // ISF names an input in a string of its header.
            Origin::Host(shader) => {
                let header = &shader.text[..shader.text.find("*/")?];
                let start = header.find(&format!("\"{}\"", &self.file.text[bytes.clone()]))? + 1;
                (shader, start..start + bytes.len())
            }
        };
        Some(workspace.locate(&file.name, &file.text, bytes))
    }
}

/// A symbol, and the source that declares it.
pub type Declared<'u> = (&'u Source, &'u Symbol);

/// A text, the shader that includes it, what those include, and what their host gives.
pub struct Unit {
    /// The text that is asked about comes first.
    pub sources: Vec<Source>,
    pub is_material: bool,
    /// The name of its host or its profile.
    dialect: &'static str,
}

impl Unit {
    /// The unit at a byte of a document, and that byte's place in the unit's first text.
    pub fn at(workspace: &Workspace, file: &File, offset: usize) -> Option<(Self, usize)> {
        match Form::of(file) {
            Form::Json => {
                let tabs = export::tabs(&file.text);
                let (own, inner) = tabs.iter().find_map(|tab| Some((tab, tab.inward(offset)?)))?;
                let common = tabs.iter().find(|tab| tab.is_common && !own.is_common && tab.list == own.list);
                let sources = [own].into_iter().chain(common).map(|tab| Source::tab(file, tab)).collect();
                Some((Self { sources, is_material: false, dialect: hosts::shadertoy::HOST.name }, inner))
            }
            _ if file.text.len() > MAX_SOURCE_BYTES => None,
            Form::Material => {
                let outline = Outline::of_material(&file.text);
                let dialect = if outline.is_extended { EXTENDED } else { "" };
                let sources = vec![Source { file: file.clone(), outline, origin: Origin::File }];
                Some((Self { sources, is_material: true, dialect }, offset))
            }
            Form::Glsl if is_other_stage(file) => Some((
                Self::of_glsl(workspace, file, workspace.fragment_for(file).as_ref().unwrap_or(file)),
                offset,
            )),
            Form::Glsl => {
                let includer = if has_entry(file) { None } else { workspace.includer_of(file) };
                Some((Self::of_glsl(workspace, file, includer.as_ref().unwrap_or(file)), offset))
            }
        }
    }

    /// The unit of a file that is part of the shader `main`, which it may itself be.
    pub fn of_glsl(workspace: &Workspace, file: &File, main: &File) -> Self {
        workspace.with_files(main, |files, options| {
            let mut sources = with_includes(main, files);
            let wanted = identity(&file.name);
            match sources.iter().position(|source| identity(&source.file.name) == wanted) {
                Some(own) => sources.swap(0, own),
                // A vertex shader shares only what its host declares.
                None => sources = with_includes(file, files),
            }
            let named = options.host.as_deref().and_then(|name| hosts::named(name).ok());
            let host = named.unwrap_or_else(|| hosts::recognise(&Survey::new(main)));
            let pass = describe(main.clone(), Some(host), files).ok().and_then(|mut passes| passes.pop());
            let given = declarations(pass.as_ref(), &options.defines);
            sources.push(Source::glsl(host_text(&given), Origin::Host(main.clone())));
            Self { sources, is_material: false, dialect: host.name }
        })
    }

    /// The text that is asked about.
    pub fn own(&self) -> &Source {
        &self.sources[0]
    }

    /// Every word of its language, for any host or profile.
    pub fn all_words(&self) -> &'static [Word] {
        if self.is_material { &vocabulary::MATERIAL } else { &vocabulary::GLSL }
    }

    /// The words that its host or its profile has.
    pub fn words(&self) -> impl Iterator<Item = &'static Word> {
        self.all_words().iter().filter(|word| word.only_in.is_none_or(|dialect| dialect == self.dialect))
    }

    /// The built-in meaning of a name in code. A material is told of the other profile's too, and what they need.
    pub fn word(&self, name: &str) -> Option<&'static Word> {
        let is_it = |word: &&Word| word.name == name;
        if self.is_material { self.all_words().iter().find(is_it) } else { self.words().find(is_it) }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Declared<'_>> {
        self.sources
            .iter()
            .flat_map(|source| source.outline.symbols.iter().map(move |symbol| (source, symbol)))
    }

    /// The symbols that are in scope at a byte of its own text, the innermost first.
    pub fn visible(&self, offset: usize) -> Vec<Declared<'_>> {
        let own = self.own();
        let holds = |range: &Range<usize>| (range.start..=range.end).contains(&offset);
        let in_scope =
            own.outline.symbols.iter().filter(|symbol| symbol.kind != Kind::Member && holds(&symbol.scope));
        let mut visible: Vec<Declared> = in_scope.map(|symbol| (own, symbol)).collect();
        visible.sort_by_key(|(_, symbol)| std::cmp::Reverse(symbol.place.start));
        // A material's function sees no uniform and no let.
        if self.is_material && visible.iter().any(|(_, symbol)| !symbol.is_global) {
            visible.retain(|(_, symbol)| !symbol.is_global || symbol.kind == Kind::Function);
        }
        let others = self.symbols().skip(own.outline.symbols.len());
        visible.extend(others.filter(|(_, symbol)| symbol.is_global && symbol.scope.end == usize::MAX));
        visible
    }

    /// What a name means at a byte of its own text. A global may be several: overloads, or the sides of an `#if`.
    pub fn resolve(&self, name: &str, offset: usize) -> Vec<Declared<'_>> {
        let mut found = self.visible(offset);
        found.retain(|(_, symbol)| symbol.name == name);
        let nearest = found.first().map(|(_, symbol)| *symbol);
        if nearest.is_some_and(|symbol| !symbol.is_global) {
            found.truncate(1);
            return found;
        }
        // A prototype's body, and what a macro or a directive names, may come later in the text.
        let is_unknown = nearest.is_none() && self.word(name).is_none();
        let has_prototype = found.iter().any(|(_, symbol)| symbol.kind == Kind::Prototype);
        let later = self.own().outline.symbols.iter().filter(|symbol| symbol.scope.start > offset);
        let later =
            later.filter(|symbol| symbol.is_global && symbol.name == name && (is_unknown || has_prototype));
        found.extend(later.map(|symbol| (self.own(), symbol)));
        if found.iter().any(|(_, symbol)| symbol.kind == Kind::Function) {
            found.retain(|(_, symbol)| symbol.kind != Kind::Prototype);
        }
        found.sort_by_key(|&(source, symbol)| (!std::ptr::eq(source, self.own()), symbol.place.start));
        found
    }

    /// The members of a struct.
    pub fn members<'u>(&'u self, owner: &str) -> Vec<Declared<'u>> {
        self.symbols().filter(|(_, symbol)| symbol.owner.as_deref() == Some(owner)).collect()
    }
}

/// A file and all that it includes, each once, up to the compiler's limit on their size.
fn with_includes(main: &File, files: &mut WithoutMedia) -> Vec<Source> {
    let mut sources = vec![Source::glsl(main.clone(), Origin::File)];
    let mut seen = HashSet::from([main.name.clone()]);
    let mut bytes = main.text.len();
    let mut next = 0;
    while let Some(source) = sources.get(next) {
        let from = source.file.name.clone();
        let includes: Vec<_> = source.outline.links.iter().filter(|link| link.is_include).cloned().collect();
        for link in includes {
            let Some(file) = files.open(&link.path, &from).filter(|file| seen.insert(file.name.clone()))
            else {
                continue;
            };
            bytes += file.text.len();
            if bytes > MAX_SOURCE_BYTES {
                return sources;
            }
            sources.push(Source::glsl(file, Origin::File));
        }
        next += 1;
    }
    sources
}

/// What a host and the command line give to one pass beyond the vocabulary, written as GLSL.
fn declarations(pass: Option<&PassSource>, defines: &[(String, String)]) -> String {
    let mut text = String::new();
    for (name, value) in pass.iter().flat_map(|pass| &pass.defines).chain(defines) {
        text += &format!("#define {name} {value}\n");
    }
    for declared in pass.iter().flat_map(|pass| &pass.declared) {
        text += &format!("uniform {} {};\n", declared.type_name, declared.name);
    }
    text + pass.map_or("", |pass| &pass.before)
}
