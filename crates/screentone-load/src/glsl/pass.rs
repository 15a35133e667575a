//! Compiling one pass, with all that the hosts give it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use screentone_glsl::{self as compiler, Conventions, Declaration, File, Interface, Place, Reading};
use screentone_ir::{self as ir, Shape, Valid};

use super::{Input, PassSource, Separation, Unit, Wire, host_text, locate, to_error};
use crate::hosts::{self, Provided, vscode};
use crate::{Atlas, Diagnostic, Error, Files, Formula, Options, Purpose};

/// All that the compiler is given. Passes that differ in nothing here share one compile.
#[derive(PartialEq)]
struct Request {
    /// The code, and then what comes before it.
    files: Vec<File>,
    defines: Vec<(String, String)>,
    interface: Interface,
    conventions: Conventions,
}

/// What the compiler makes of a request.
pub struct Code {
    pub unit: Arc<Unit>,
    pub program: Arc<Valid>,
    uniforms: Vec<compiler::Uniform>,
    pub samplers: Vec<compiler::Sampler>,
    pub atlases: Vec<Atlas>,
    wires: Vec<Wire>,
    /// The paths that `@passes` lists.
    passes: Vec<(String, Place)>,
    pub period: Option<f64>,
    pub warnings: Vec<Diagnostic>,
}

/// A pass whose channels are not yet wired.
pub struct Compiled {
    pub source: PassSource,
    pub code: Arc<Code>,
    /// One for each of the program's uniforms.
    pub uniforms: Vec<Described>,
    pub wires: Vec<Wire>,
    /// The passes that run before it, each with the place that says so.
    pub earlier: Vec<(Input, Place)>,
}

/// A uniform, and who says what it holds.
pub struct Described {
    /// Its declaration, with any range and default that its author or its host gives it.
    pub control: ir::Control,
    pub provided: Option<Provided>,
    /// Whether it has a default of its author's or its host's.
    pub has_default: bool,
    pub place: Place,
}

impl Compiled {
    pub fn name(&self) -> &str {
        &self.source.name
    }

    pub fn files(&self) -> &[File] {
        &self.code.unit.files
    }

    /// The name of the file that a place is in, which is what a path at that place is relative to.
    pub fn file_at(&self, place: &Place) -> &str {
        &self.files()[place.file].name
    }
}

/// Compiles passes, each distinct text once.
#[derive(Default)]
pub struct Compiler {
    done: Vec<(Request, Arc<Code>)>,
    /// Every text that was read, with repeats, even if its pass was then refused.
    pub texts: Vec<File>,
}

impl Compiler {
    /// How many texts it has compiled.
    pub fn count(&self) -> usize {
        self.done.len()
    }

    pub fn compile(
        &mut self,
        source: PassSource,
        files: &mut dyn Files,
        options: &Options,
    ) -> Result<Compiled, Error> {
        let request = request(&source, options);
        let code = match self.done.iter().find(|(known, _)| *known == request) {
            Some((_, code)) => code.clone(),
            None => {
                let code = Arc::new(self.run(&request, &source, files, options)?);
                self.done.push((request, code.clone()));
                code
            }
        };
        // What the code says of a sampler takes the place of what its host says.
        let mut wires = source.wires.clone();
        wires.retain(|wire| code.wires.iter().all(|lines| lines.sampler != wire.sampler));
        wires.extend(code.wires.iter().cloned());
        let by_host = source.earlier.iter().map(|input| (input.clone(), Place::START));
        let by_code = code.passes.iter().map(|(path, place)| (Input::Pass(path.clone()), place.clone()));
        let earlier = by_host.chain(by_code).collect();
        Ok(Compiled { uniforms: describe(&source, &code), source, code, wires, earlier })
    }

    fn run(
        &mut self,
        request: &Request,
        source: &PassSource,
        files: &mut dyn Files,
        options: &Options,
    ) -> Result<Code, Error> {
        let mut own_files = request.files.clone();
        let leaves_texts_blank = options.leaves_texts_blank;
        let include = &mut |path: &str, from: &str| {
            open(files, path, from).map_err(|error| (error.kind().diagnostic_code(), error.to_string()))
        };
        let options = compiler::Options {
            defines: &request.defines,
            interface: request.interface.clone(),
            conventions: request.conventions.clone(),
            worker: &options.worker,
            include,
        };
        let compiled = compiler::compile(&mut own_files, options);
        self.texts.extend(own_files.iter().cloned());
        // A host's warning may be the cause of the errors.
        let of_host = || source.warnings.iter().cloned();
        let mut shader =
            compiled.map_err(|errors| to_error(errors.into_iter().chain(of_host()), &own_files))?;
        shader.warnings.extend(of_host());
        if leaves_texts_blank {
            shader.texts.iter_mut().for_each(blank);
        }
        let atlases = bake(&shader, &own_files, files).map_err(|error| to_error([error], &own_files))?;
        let given = request
            .interface
            .implicit
            .iter()
            .chain(&source.declared)
            .map(|given| given.name.clone())
            .collect();
        let program = Arc::new(shader.program);
        let separation = shader.inks.map(|inks| Separation { colour: program.clone(), inks: Arc::new(inks) });
        Ok(Code {
            program,
            uniforms: shader.uniforms,
            samplers: shader.samplers,
            atlases,
            wires: shader.wires.into_iter().map(vscode::read).collect(),
            passes: shader.passes,
            period: shader.period,
            warnings: shader.warnings.into_iter().map(|warning| locate(warning, &own_files)).collect(),
            unit: Arc::new(Unit {
                files: own_files,
                anatomy: shader.anatomy,
                given,
                separation,
                places: shader.places,
                extents: shader.extents,
            }),
        })
    }
}

/// Makes a text cost nothing to bake. It keeps a box if it has one, since that gives it one more uniform.
fn blank(text: &mut compiler::Text) {
    text.text.clear();
    text.spread = None;
    text.options =
        compiler::TextOptions { sides: text.options.sides.map(|_| [128; 2]), ..Default::default() };
}

#[cfg(feature = "text")]
use super::atlas::bake;

#[cfg(not(feature = "text"))]
fn bake(
    shader: &compiler::Shader,
    _: &[File],
    _: &mut dyn Files,
) -> Result<Vec<Atlas>, compiler::Diagnostic> {
    let Some(text) = shader.texts.last() else { return Ok(Vec::new()) };
    Err(compiler::Diagnostic::error(
        ir::Code::Input,
        text.place.clone(),
        "baking text needs the `text` feature",
    ))
}

/// Reads the source that the file named `from` refers to as `path`.
pub fn open(files: &mut dyn Files, path: &str, from: &str) -> Result<File, Error> {
    let name = files.find(path, from, Purpose::Source)?;
    let text = files.text(&name)?;
    Ok(File { name, text })
}

fn request(source: &PassSource, options: &Options) -> Request {
    let text_of = |text: &str| Some(host_text(text)).filter(|_| !text.is_empty());
    let files =
        [source.code.clone()].into_iter().chain(text_of(&source.before)).chain(source.preludes.clone());
    // The last value of each macro counts, so the user's come after the hosts' and the pass's.
    let common = hosts::COMMON.iter().flat_map(|host| host.defines);
    let common = common.map(|&(name, value)| (name.to_owned(), value.to_owned()));
    let reading = |wire: &Wire| {
        let is_cube_pass = wire.shape == Shape::Cube && matches!(wire.input, Input::Itself | Input::Pass(_));
        let of_faces = Reading { buffer: Some(wire.sampling.filter), ..Reading::default() };
        Some((wire.sampler.clone(), if is_cube_pass { of_faces } else { wire.reading? }))
    };
    Request {
        files: files.collect(),
        defines: common.chain(source.defines.clone()).chain(options.defines.clone()).collect(),
        interface: interface(source),
        conventions: Conventions {
            epilogue: text_of(&source.after),
            vertex: source.vertex.clone(),
            wants_vertex: source.wants_vertex,
            varyings: source.host.varyings.to_vec(),
            readings: source.wires.iter().filter_map(reading).collect(),
            usual_reading: source.host.reading,
            is_cleared: source.host.clears,
            output: source.output.clone(),
        },
    }
}

/// Tells the compiler what the hosts and the wires offer to a shader.
fn interface(source: &PassSource) -> Interface {
    let declaration =
        |name: &str, type_name: &str| Declaration { name: name.into(), type_name: type_name.into() };
    let mut interface = Interface { wired: source.declared.clone(), ..Interface::default() };
    let is_common = hosts::COMMON.iter().any(|common| common.name == source.host.name);
    for host in hosts::COMMON.iter().chain([&source.host].into_iter().filter(|_| !is_common)) {
        let list = if host.declares_uniforms { &mut interface.implicit } else { &mut interface.explicit };
        list.extend((host.uniforms)().iter().map(|uniform| declaration(&uniform.name, uniform.type_name)));
    }
    let flat = Shape::Flat.sampler_type();
    interface.implicit.extend(hosts::samplers().map(|name| declaration(name, flat)));
    let explicit = source.wires.iter().filter(|wire| wire.is_explicit);
    interface.wired.extend(explicit.map(|wire| declaration(&wire.sampler, wire.shape.sampler_type())));
    interface
}

/// Finds out who sets each uniform. One that has a directive or an initialiser is the author's own, whatever its name.
fn describe(source: &PassSource, code: &Code) -> Vec<Described> {
    let common: HashMap<String, Provided> =
        hosts::uniforms().map(|uniform| (uniform.name.clone(), uniform)).collect();
    let of_host = (source.host.uniforms)();
    let controls: HashMap<&str, &ir::Control> =
        source.controls.iter().map(|control| (&*control.name, control)).collect();
    let samplers: HashSet<&str> = code.samplers.iter().map(|sampler| sampler.name.as_str()).collect();
    let provided = |control: &ir::Control| {
        let is_named = |provided: &&Provided| provided.name == control.name;
        // A host's own names are plain words, so one of another type is surely meant as something else.
        let by_host =
            of_host.iter().filter(is_named).find(|provided| provided.type_name == control.type_name);
        let fixed = source.provided.iter().find(is_named).or(by_host).or(common.get(&control.name));
        let derive = |host: &&hosts::Host| {
            (host.derived_uniform)(&control.name, &|name| samplers.contains(name), &code.atlases)
        };
        let mut provided =
            fixed.cloned().or_else(|| [&source.host].into_iter().chain(hosts::COMMON).find_map(derive))?;
        for component in &mut provided.value {
            *component = component.substitute(&|term| face_size(term, code));
        }
        Some(provided)
    };
    let describe = |uniform: &compiler::Uniform| {
        let compiler::Uniform { control, is_own, place } = uniform.clone();
        let by_host = controls
            .get(control.name.as_str())
            .filter(|found| !is_own && found.type_name == control.type_name);
        let has_default = is_own || by_host.is_some();
        let provided = if has_default { None } else { provided(&control) };
        Described { control: by_host.map_or(control, |&found| found.clone()), provided, has_default, place }
    };
    code.uniforms.iter().map(describe).collect()
}

/// The size of a cube is that of a face, and not of the buffer that holds all six.
fn face_size(term: &Formula, code: &Code) -> Option<Formula> {
    let Formula::Image { sampler: name, part } = term else { return None };
    code.samplers.iter().find(|sampler| sampler.name == *name && sampler.reads_faces())?;
    let size = [Reading::FACE_SIDE, Reading::FACE_SIDE, 1];
    Some(f64::from(*size.get(*part)?).into())
}
