//! Compiling a source and the passes that it reads, and putting them in order.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use screentone_glsl::{self as compiler, Fault, File, Place, Wire};
use screentone_ir::{
    self as ir, Channel, Code, FunctionBuilder, Input, Lookup, Op, Pass, Pipeline, Program, SamplerId, Shape,
    Source, Stmt, Type,
};

use super::files::Files;
use super::media::Media;
use super::{Glsl, Options, Part};
use crate::{Control, Diagnostic, Error};

/// The most passes in one shader. Each may take the compiler 5 s.
const MAX_PASSES: usize = 16;

/// A pass whose channels do not yet know the numbers of their buffers.
struct Loaded {
    part: Part,
    pass: Pass,
    /// The sampler, the line and the file of each channel that reads a pass.
    reads: Vec<(usize, Wire, File)>,
    /// The files that its `@passes` lists.
    listed: Vec<(File, Place)>,
    period: Option<f64>,
}

pub struct Builder<'a> {
    options: &'a Options,
    disk: Files<'a>,
    media: Media,
    /// The names of the passes that have been met.
    seen: HashSet<String>,
    /// Those that `@passes` gives a place.
    placed: HashSet<String>,
    /// In the order that they run.
    loaded: Vec<Loaded>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub fn new(options: &'a Options, disk: Files<'a>) -> Self {
        let (seen, placed, loaded, warnings) = Default::default();
        Self { options, disk, media: Media::default(), seen, placed, loaded, warnings }
    }

    pub fn build(mut self, main: File) -> Result<(Glsl, Pipeline), Error> {
        self.visit(main)?;
        let Self { mut loaded, warnings, media, disk, .. } = self;
        let name_of = |loaded: &Loaded| loaded.part.files[0].name.clone();
        let mut files: Vec<File> = loaded.iter().flat_map(|loaded| &loaded.part.files).cloned().collect();
        let mut names = HashSet::new();
        files.retain(|file| names.insert(file.name.clone()));
        let titles = loaded.iter().map(name_of).collect();

        // A pass that the picture never reads is compiled, so that its faults are told, but is not drawn.
        let mut needed = HashSet::from([name_of(&loaded[loaded.len() - 1])]);
        for _ in 0..loaded.len() {
            let readers = loaded.iter().filter(|loaded| needed.contains(&name_of(loaded)));
            needed.extend(Vec::from_iter(
                readers.flat_map(|loaded| &loaded.reads).map(|(.., file)| file.name.clone()),
            ));
        }
        loaded.retain(|loaded| needed.contains(&name_of(loaded)));

        let numbers: HashMap<String, usize> = loaded.iter().map(name_of).zip(0..).collect();
        for Loaded { pass, reads, .. } in &mut loaded {
            for (sampler, Wire { filter, wrap, .. }, file) in reads.drain(..) {
                pass.channels[sampler] =
                    Some(Channel { source: Source::Buffer(numbers[&file.name]), filter, wrap });
            }
        }
        let period = loaded.iter().rev().find_map(|loaded| loaded.period);
        let (parts, mut buffers): (Vec<Part>, Vec<Pass>) =
            loaded.into_iter().map(|loaded| (loaded.part, loaded.pass)).unzip();
        let main = buffers.len() - 1;
        let is_read = buffers.iter().flat_map(Pass::buffers_read).any(|(buffer, _)| buffer == main);
        let image = if is_read { showing(main) } else { buffers.remove(main) };
        let controls = controls(&parts)?;
        let images = media.into_paths();
        let named_files = [disk.into_paths(), images.clone()].concat();
        let glsl =
            Glsl { parts, controls, period, warnings, files, titles, images, named_files, is_export: false };
        Ok((glsl, Pipeline { buffers, image }))
    }

    /// A pass runs after those that it lists, and after any other that it is the first to read.
    fn visit(&mut self, file: File) -> Result<(), Error> {
        self.seen.insert(file.name.clone());
        let loaded = self.compile(file)?;
        self.placed.extend(loaded.listed.iter().map(|(file, _)| file.name.clone()));
        let listed = loaded.listed.iter().map(|(file, place)| (file, place, true));
        for (file, place, is_listed) in
            listed.chain(loaded.reads.iter().map(|(_, wire, file)| (file, &wire.place, false)))
        {
            if self.seen.contains(&file.name) || (!is_listed && self.placed.contains(&file.name)) {
                continue;
            }
            if self.seen.len() == MAX_PASSES {
                let fault = Fault::error(
                    Code::Budget,
                    place.clone(),
                    format!("a shader may have {MAX_PASSES} passes"),
                );
                return Err(Error::diagnosed(loaded.part.diagnostics([fault])));
            }
            self.visit(file.clone())?;
        }
        self.loaded.push(loaded);
        Ok(())
    }

    fn compile(&mut self, file: File) -> Result<Loaded, Error> {
        let code = self.disk.code_of(&file);
        let mut files = vec![file];
        let include = &mut |path: &str, from: &str| self.disk.include(path, from);
        let options =
            compiler::Options { defines: &self.options.defines, worker: self.options.worker()?, include };
        let compiled = compiler::compile(&mut files, options);
        let refuse = |faults: Vec<Fault>| Error::diagnosed(super::diagnostics(faults, &files, code.as_ref()));
        let compiler::Shader { program, uniforms, samplers, texts, period, wires, passes, anatomy, warnings } =
            compiled.map_err(refuse)?;

        #[cfg(feature = "text")]
        let (atlases, warnings) =
            super::atlas::bake(&texts, &grids_read(&program, &uniforms), &mut self.disk, &files, warnings)
                .map_err(|fault| refuse(fault.into()))?;
        #[cfg(not(feature = "text"))]
        if let Some(text) = texts.first() {
            return Err(refuse(
                Fault::error(Code::Input, text.place.clone(), "baking text needs the `text` feature").into(),
            ));
        }
        let part = Part {
            files,
            code,
            anatomy,
            uniforms,
            samplers,
            stand_ins: Vec::new(),
            #[cfg(feature = "text")]
            atlases,
        };
        self.warnings.extend(part.diagnostics(warnings));
        let channels = part.samplers.iter().map(|sampler| part.baked_channel(&sampler.name)).collect();
        let pass = Pass { program: Arc::new(program), channels };
        let mut loaded = Loaded { part, pass, reads: Vec::new(), listed: Vec::new(), period };
        let connect = || {
            for (path, place) in passes {
                let file = self.open(&path, &place, &loaded.part)?;
                loaded.listed.push((file, place));
            }
            wires.iter().try_for_each(|wire| self.wire(wire, &mut loaded))
        };
        let connected = { connect }();
        connected.map_err(|fault| Error::diagnosed(loaded.part.diagnostics([fault])))?;
        Ok(loaded)
    }

    fn open(&mut self, path: &str, place: &Place, reader: &Part) -> Result<File, Fault> {
        let found = self.disk.pass(path, &reader.files[place.file].name);
        found.map_err(|(code, message)| Fault::error(code, place.clone(), message))
    }

    fn wire(&mut self, wire: &Wire, loaded: &mut Loaded) -> Result<(), Fault> {
        let refuse = |code, message| Fault::error(code, wire.place.clone(), message);
        let name = wire.sampler;
        let target = wire.target.as_str();
        // A shader may give the name to something else of its own.
        let Some(index) = loaded.part.samplers.iter().position(|sampler| sampler.name == name) else {
            return Ok(());
        };
        let kind = loaded.part.samplers[index].kind;
        let shape = Shape::of_sampler(kind)
            .ok_or_else(|| refuse(Code::Type, format!("`{name}` is a {kind}, which cannot be wired")))?;
        let is_pass = target == "self" || is_source(target);
        let source = match (target, shape) {
            (_, Shape::Flat) if is_pass => {
                let own = &loaded.part.files[0];
                let file = if target == "self" {
                    own.clone()
                } else {
                    self.open(target, &wire.place, &loaded.part)?
                };
                loaded.reads.push((index, wire.clone(), file));
                return Ok(());
            }
            ("keyboard", Shape::Flat) => {
                // The site reads it so whatever the settings say. A blend would let one key press its neighbour.
                let keyboard =
                    Channel { source: Source::Keyboard, filter: ir::Filter::NEAREST, wrap: ir::Wrap::Clamp };
                loaded.pass.channels[index] = Some(keyboard);
                return Ok(());
            }
            (_, Shape::Cube | Shape::Volume)
                if matches!(target, "self" | "keyboard") || (is_pass && shape == Shape::Volume) =>
            {
                return Err(refuse(Code::Type, format!("`{name}` is a {kind}, and `{target}` is flat")));
            }
            _ => {
                let from = &loaded.part.files[wire.place.file].name;
                let found = self.media.load(wire, shape, &self.disk, from);
                let is_replaced =
                    shape == Shape::Flat && self.options.bound_later.iter().any(|later| later == name);
                if found.is_err() && is_replaced {
                    return Ok(());
                }
                let (texture, lack) = found.map_err(|(code, message)| refuse(code, message))?;
                loaded.part.stand_ins.extend(lack.map(|lack| (index, texture.clone(), lack)));
                Source::Texture(texture)
            }
        };
        loaded.pass.channels[index] = Some(Channel { source, filter: wire.filter, wrap: wire.wrap });
        Ok(())
    }
}

/// The names of the atlases whose `NAMEGrid` the program reads.
#[cfg(feature = "text")]
fn grids_read<'a>(program: &ir::Valid, uniforms: &'a [compiler::Uniform]) -> Vec<&'a str> {
    let is_read = screentone_emit::bundle::uniforms_read(program);
    let grid = |(uniform, is_read): (&'a compiler::Uniform, bool)| match &uniform.provided {
        Some(compiler::Provided::GridOf(atlas)) if is_read => Some(atlas.as_str()),
        _ => None,
    };
    uniforms.iter().zip(is_read).filter_map(grid).collect()
}

pub fn is_source(path: &str) -> bool {
    crate::Language::of_file(Path::new(path)) == Some(crate::Language::Glsl)
}

/// One for each name, the main source's first. A uniform takes its range and default from any pass that gives them.
fn controls(parts: &[Part]) -> Result<Vec<Control>, Error> {
    let mut controls = Vec::<Control>::new();
    let mut positions = HashMap::new();
    let is_plain = |control: &ir::Control| {
        control.slider.is_none() && control.default.iter().all(|&number| number == 0.0)
    };
    for part in parts.last().into_iter().chain(&parts[..parts.len() - 1]) {
        for control in
            part.uniforms.iter().filter(|uniform| uniform.is_control()).map(|uniform| &uniform.control)
        {
            let at = *positions.entry(&control.name).or_insert(controls.len());
            match controls.get_mut(at) {
                None => controls.push(Control(control.clone())),
                Some(Control(known))
                    if known.type_name == control.type_name && (known == control || is_plain(control)) => {}
                Some(Control(known)) if known.type_name == control.type_name && is_plain(known) => {
                    *known = control.clone()
                }
                Some(_) => {
                    let message =
                        format!("`{}` has another type, range or default in another pass", control.name);
                    let fault = Fault::error(Code::Type, Place::START, message);
                    let hint =
                        "passes share a uniform by its name; declare it in one file that each includes";
                    return Err(Error::diagnosed(part.diagnostics([fault.hints([hint])])));
                }
            }
        }
    }
    Ok(controls)
}

/// A pass that shows a buffer as it is.
fn showing(buffer: usize) -> Pass {
    let mut f = FunctionBuilder::new("show", &[], &[Type::F32; 4]);
    let xy = [Input::X, Input::Y].map(|input| {
        let centre = f.input(input);
        f.op(Op::Convert(Type::I32), &[centre])
    });
    let lookup = Lookup::Texel { xy: xy.into(), level: f.int(0) };
    let results = [Type::F32; 4].map(|ty| f.fresh(ty));
    f.push(Stmt::Sample { sampler: SamplerId(0), lookup: Box::new(lookup), results });
    f.push(Stmt::Return(results.into()));
    let program =
        Program { functions: vec![f.finish()], samplers: vec![ir::Sampler::default()], ..Program::default() };
    let channel =
        Channel { source: Source::Buffer(buffer), filter: ir::Filter::NEAREST, wrap: ir::Wrap::Clamp };
    Pass { program: Arc::new(program.validate().expect("it is well formed")), channels: vec![Some(channel)] }
}
