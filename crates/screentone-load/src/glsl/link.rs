//! Finding every pass that a picture needs, and putting them in order.

use std::collections::HashSet;
use std::sync::Arc;

use screentone_glsl::{self as compiler, File, Place};
use screentone_ir::{self as ir, Buffer, Code, Pipeline};

use super::channels::{self, Feed, Named};
use super::controls::{self, Controls};
use super::media::Library;
use super::pass::{self, Compiled, Compiler};
use super::showing::showing;
use super::source::{HOST_TEXT, is_host_text};
use super::{PassSource, to_error, unset};
use crate::hosts::{Host, shadertoy};
use crate::{Clock, Diagnostic, Error, Files, Language, Options, Origin, Outline, Pass, Project, SourceText};

/// The most passes of one shader that are compiled apart. Each may take the compiler 5 s.
pub const MAX_PASSES: usize = 16;
/// The most passes in all, which may be more where a host runs one text several times.
pub const MAX_DRAWS: usize = 64;
const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// Loads a project whose picture is drawn by the last of `described`.
///
/// The others are compiled only if some pass names them. A pass that is named and not described is a plain file.
///
/// # Panics
/// If no pass is described.
pub fn load(
    mut described: Vec<PassSource>,
    files: &mut dyn Files,
    options: &Options,
) -> Result<Project, Error> {
    let main = described.last_mut().expect("a project has a pass");
    main.output.clone_from(&options.output);
    let main = main.clone();
    let mut linker = Linker {
        own_files: described.iter().map(|source| source.code.name.clone()).collect(),
        described,
        files,
        options,
        compiler: Compiler::default(),
        library: Library::default(),
        seen: Vec::new(),
        listed: HashSet::new(),
        ordered: Vec::new(),
    };
    match linker.visit(main) {
        Ok(()) => {
            let sound = linker.sound();
            let outline = linker.outline(sound.iter().flatten().next());
            finish(linker.ordered, sound, outline.clone()).map_err(|error| error.with_outline(outline))
        }
        Err(error) => Err(error.with_outline(linker.guess_outline())),
    }
}

/// A pass, and what each of its samplers reads.
struct Wired {
    pass: Compiled,
    feeds: Vec<Feed>,
}

impl Wired {
    /// The pass as a back end takes it, and what else is known of it. `number_of` numbers a buffer by its name.
    fn linked(&self, controls: &Controls, number_of: impl Fn(&str) -> usize + Copy) -> (ir::Pass, Pass) {
        let Self { pass, feeds } = self;
        let channels = feeds.iter().map(|feed| feed.channel(number_of)).collect();
        let described = Pass {
            name: pass.name().to_owned(),
            title: pass.source.title.clone(),
            size: pass.source.size.clone(),
            uniforms: controls.bind(pass),
            samplers: channels::describe(pass, feeds),
            atlases: pass.code.atlases.clone(),
        };
        (ir::Pass { program: pass.code.program.clone(), channels }, described)
    }

    fn passes_read(&self) -> impl Iterator<Item = &Named> {
        self.feeds.iter().filter_map(|feed| if let Feed::Pass(named, _) = feed { Some(named) } else { None })
    }
}

struct Linker<'a> {
    described: Vec<PassSource>,
    /// The names of the texts that the main source holds, which are no files of their own.
    own_files: HashSet<String>,
    files: &'a mut dyn Files,
    options: &'a Options,
    compiler: Compiler,
    library: Library,
    /// The name and the code of each pass that has been met, starting with the main one.
    seen: Vec<(String, File)>,
    /// The names of the passes that some list gives a place in the order.
    listed: HashSet<String>,
    /// The passes that are finished, in the order that they run.
    ordered: Vec<Wired>,
}

impl Linker<'_> {
    /// Compiles a pass and, depth first, those that it names. It runs after the passes that it lists, and after any
    /// other that it is the first to read.
    fn visit(&mut self, source: PassSource) -> Result<(), Error> {
        self.seen.push((source.name.clone(), source.code.clone()));
        let pass = self.compiler.compile(source, self.files, self.options)?;
        let refuse = |error| to_error([error], pass.files());
        let mut earlier = Vec::new();
        for (input, place) in &pass.earlier {
            earlier.extend(channels::named_pass(input, place, &pass, self.files).map_err(refuse)?);
        }
        let feeds = channels::connect(&pass, self.files, &mut self.library, self.options).map_err(refuse)?;
        let wired = Wired { pass, feeds };

        self.listed.extend(earlier.iter().map(|named| named.name.clone()));
        for named in &earlier {
            self.visit_once(named, &wired.pass)?;
        }
        for named in wired.passes_read() {
            if !self.listed.contains(&named.name) {
                self.visit_once(named, &wired.pass)?;
            }
        }
        self.ordered.push(wired);
        Ok(())
    }

    /// Visits a pass that `reader` names, unless it has been met.
    fn visit_once(&mut self, named: &Named, reader: &Compiled) -> Result<(), Error> {
        if self.seen.iter().any(|(name, _)| *name == named.name) {
            return Ok(());
        }
        let is_described =
            |described: &[PassSource]| described.iter().position(|source| source.name == named.name);
        let is_new_text = named.code.is_some();
        if (is_new_text && self.compiler.count() >= MAX_PASSES) || self.seen.len() > MAX_DRAWS {
            let limit = if is_new_text { MAX_PASSES } else { MAX_DRAWS };
            let message = format!("a shader may have {limit} passes");
            return Err(to_error(
                [compiler::Diagnostic::error(Code::Budget, named.place.clone(), message)],
                reader.files(),
            ));
        }
        if let (None, Some(code)) = (is_described(&self.described), &named.code) {
            self.described.extend(super::describe(code.clone(), None, self.files)?);
        }
        let position = is_described(&self.described).expect("a host describes each pass that it names");
        self.visit(self.described[position].clone())
    }

    /// Compiles the Sound pass, if any text has one. The picture does not need it, so its errors are kept for later.
    fn sound(&mut self) -> Option<Result<Wired, Vec<Diagnostic>>> {
        let [form, older_form] =
            shadertoy::sound::forms(self.described.iter().rfind(|source| source.is_sound)?);
        let mut compiled = self.compiler.compile(form, self.files, self.options);
        // Macros and includes may hide which form the author wrote, but the wrong one fails in the host's own text.
        let is_of_host = |error: &Error| error.diagnostics().iter().any(|found| found.file() == HOST_TEXT);
        if compiled.as_ref().is_err_and(is_of_host) {
            compiled = self.compiler.compile(older_form, self.files, self.options);
        }
        let wired = compiled.and_then(|pass| {
            let connected = channels::connect(&pass, self.files, &mut self.library, self.options);
            let mut feeds = connected.map_err(|error| to_error([error], pass.files()))?;
            for feed in feeds.iter_mut().filter(|feed| feed.changes()) {
                *feed = Feed::Nothing(Some("a Sound pass reads only still images".to_owned()));
            }
            Ok(Wired { pass, feeds })
        });
        Some(wired.map_err(|error| error.diagnostics().to_vec()))
    }

    /// The outline of a project whose passes have all compiled. Its texts follow the order of its passes.
    fn outline(&self, sound: Option<&Wired>) -> Outline {
        let all = sound.into_iter().chain(&self.ordered);
        let mut texts = Vec::new();
        for Wired { pass, .. } in all.clone() {
            let (own, included) = pass.files().split_at(1 + pass.code.unit.anatomy.preludes);
            texts.extend(own[1..].iter().chain(&own[..1]).chain(included));
        }
        // A text that several passes share is listed where the last of them runs, so the main source comes last.
        let mut passes = self.distinct(all.rev().map(|wired| &wired.pass.source.code));
        passes.reverse();
        Outline { sources: self.distinct(texts), passes: passes.into_iter().map(|text| text.name).collect() }
    }

    /// The outline of a project that is refused. The compiler tells nothing of a pass that it refuses, so the sources
    /// which the main one seems to name are added, and an editor can keep their tabs open while it is being mended.
    fn guess_outline(&mut self) -> Outline {
        let main = self.seen[0].1.clone();
        let named = compiler::named_sources(&main.text);
        let mut open = |paths: Vec<String>| -> Vec<File> {
            let sources = paths.iter().filter(|path| Language::of_file(path) == Some(Language::Glsl));
            sources
                .take(MAX_PASSES)
                .filter_map(|path| pass::open(self.files, path, &main.name).ok())
                .collect()
        };
        let includes = open(named.includes);
        let mut passes = open(named.passes);
        passes.extend(self.seen[1..].iter().map(|(_, code)| code.clone()));
        passes.retain(|pass| pass.name != main.name && !is_host_text(pass));
        passes.sort_by(|one, other| one.name.cmp(&other.name));
        passes.dedup_by(|one, other| one.name == other.name);
        passes.push(main);
        Outline {
            sources: self.distinct(self.compiler.texts.iter().chain(&includes).chain(&passes)),
            passes: passes.into_iter().map(|pass| pass.name).collect(),
        }
    }

    /// Keeps the first of the author's texts of each name.
    fn distinct<'f>(&self, texts: impl IntoIterator<Item = &'f File>) -> Vec<SourceText> {
        let mut names = HashSet::new();
        let mut sources = Vec::new();
        for File { name, text } in texts.into_iter().filter(|file| !is_host_text(file)) {
            if names.insert(name) {
                sources.push(SourceText {
                    name: name.clone(),
                    text: text.clone(),
                    is_separate: !self.own_files.contains(name),
                });
            }
        }
        sources
    }
}

/// Puts the compiled passes together, with their controls shared and their buffers numbered.
fn finish(
    ordered: Vec<Wired>,
    sound: Option<Result<Wired, Vec<Diagnostic>>>,
    outline: Outline,
) -> Result<Project, Error> {
    let mut warnings: Vec<_> =
        ordered.iter().rev().flat_map(|wired| wired.pass.code.warnings.clone()).collect();
    let wired = needed(ordered);
    let main_index = wired.len() - 1;
    let main = &wired[main_index].pass.source;

    // The main source's controls come first, since they are the ones that its author sees.
    let main_first = wired[main_index..].iter().chain(&wired[..main_index]);
    let main_first = main_first.chain(sound.iter().flatten()).map(|wired| &wired.pass);
    let mut controls = Controls::default();
    for pass in main_first.clone() {
        controls.add(pass)?;
    }
    warnings.extend(unset::warnings(main_first));

    let number_of = |name: &str| {
        wired.iter().position(|other| other.pass.name() == name).expect("a pass that is read is needed")
    };
    let mut buffers = Vec::new();
    let mut passes = Vec::new();
    for reader in &wired {
        validate_shapes(reader, |name| wired[number_of(name)].pass.source.is_cube)?;
        let (pass, described) = reader.linked(&controls, number_of);
        buffers.push(Buffer { pass, precision: reader.pass.source.precision });
        passes.push(described);
    }
    let settable = controls::settable(&passes);

    // A main source that is read, or has a size of its own, needs a buffer too. The picture then only shows that.
    let is_main_read = wired.iter().flat_map(Wired::passes_read).any(|named| named.name == main.name);
    let image = if is_main_read || main.size != Pass::FULL_SIZE {
        let (image, pass) = showing(main_index, &passes[main_index]);
        passes.push(pass);
        image
    } else {
        buffers.remove(main_index).pass
    };
    let mut project = Project {
        name: main.code.name.clone(),
        source: main.code.text.clone(),
        host: Some(main.host.name),
        pipeline: Pipeline { buffers, image },
        inputs: inputs(&passes, main.host),
        sampling: main.host.sampling,
        mouse: main.host.mouse,
        passes,
        sound: None,
        controls: controls.list.clone(),
        settable,
        clock: Some(Clock::Time { period: wired.iter().rev().find_map(|wired| wired.pass.code.period) }),
        default_size: DEFAULT_SIZE,
        map: None,
        normals: Default::default(),
        compiler_warnings: warnings,
        latest_atlases: Arc::default(),
        outline,
        origin: Origin::Glsl(wired.iter().map(|wired| wired.pass.code.unit.clone()).collect()),
    };
    if let Some(Err(errors)) = &sound {
        project.compiler_warnings.extend(errors.iter().take(1).map(Diagnostic::in_sound_pass));
    }
    project.sound = sound.map(|sound| Ok(Arc::new(sound_project(&sound?, &controls, &project))));
    Ok(project)
}

/// Makes a project of a Sound pass, which the timeline of the picture's project can be read for.
fn sound_project(sound: &Wired, controls: &Controls, picture: &Project) -> Project {
    let (image, pass) = sound.linked(controls, |_| unreachable!("a Sound pass reads no buffer"));
    Project {
        pipeline: image.into(),
        passes: vec![pass],
        // Its samples go on through a loop of the picture.
        clock: Some(Clock::Time { period: None }),
        compiler_warnings: sound.pass.code.warnings.clone(),
        latest_atlases: Arc::default(),
        origin: Origin::Glsl(vec![sound.pass.code.unit.clone()]),
        ..picture.clone()
    }
}

/// Checks that each sampler which reads a pass is a cube just if that pass draws one.
fn validate_shapes(reader: &Wired, is_cube: impl Fn(&str) -> bool) -> Result<(), Error> {
    for (sampler, feed) in reader.pass.code.samplers.iter().zip(&reader.feeds) {
        let Feed::Pass(Named { name, place, .. }, _) = feed else { continue };
        if sampler.reads_faces() != is_cube(name) {
            let drawn = if is_cube(name) { "a cube" } else { "flat" };
            let message = format!("`{}` is a {}, and `{name}` is {drawn}", sampler.name, sampler.kind);
            let hint = "a pass draws a cube if it defines `mainCubemap`";
            let error = compiler::Diagnostic::error(Code::Type, Place::clone(place), message).hints([hint]);
            return Err(to_error([error], reader.pass.files()));
        }
    }
    Ok(())
}

/// The samplers that wait for pictures: first those that the host has an order for, and then any other that is read.
fn inputs(passes: &[Pass], host: &Host) -> Vec<String> {
    let vacant = passes.iter().rev().flat_map(|pass| &pass.samplers);
    let vacant = vacant.filter(|sampler| sampler.vacancy.is_some() && sampler.takes_image());
    let rank = |name: &str| host.inputs.iter().position(|known| *known == name);
    let mut seen = HashSet::new();
    let wanted = vacant
        .filter(|sampler| (sampler.is_read || rank(&sampler.name).is_some()) && seen.insert(&sampler.name));
    let mut names: Vec<String> = wanted.map(|sampler| sampler.name.clone()).collect();
    names.sort_by_key(|name| rank(name).unwrap_or(usize::MAX));
    names
}

/// Drops the passes that the picture never reads. They were compiled only so that their errors are told.
fn needed(mut passes: Vec<Wired>) -> Vec<Wired> {
    let mut needed = HashSet::new();
    let mut pending = vec![passes[passes.len() - 1].pass.name().to_owned()];
    while let Some(name) = pending.pop() {
        let reader = passes.iter().find(|wired| wired.pass.name() == name);
        if needed.insert(name)
            && let Some(reader) = reader
        {
            pending.extend(reader.passes_read().map(|named| named.name.clone()));
        }
    }
    passes.retain(|wired| needed.contains(wired.pass.name()));
    passes
}
