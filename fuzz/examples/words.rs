//! Compiles each shader in one folder to SPIR-V in another, as the seeds of the `spirv` target.
//!
//! What follows a form feed in a shader is its vertex shader.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use screentone_glsl::{Declaration, Interface, fuzzing};
use screentone_ir::Invalid;
use screentone_load::hosts;

fn main() -> Result<(), Box<dyn Error>> {
    let folders: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [from, to] = &folders[..] else { return Err("give the folder to read and the one to write".into()) };
    let declare =
        |name: &str, type_name: &str| Declaration { name: name.into(), type_name: type_name.into() };
    let uniforms = hosts::implicit_uniforms().map(|uniform| declare(&uniform.name, uniform.type_name));
    let samplers = hosts::samplers().map(|sampler| declare(sampler, "sampler2D"));
    let interface = Interface { implicit: uniforms.chain(samplers).collect(), ..Interface::default() };

    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let text = fs::read_to_string(entry.path())?;
        let compile = |(index, source)| fuzzing::words(source, interface.clone(), index > 0);
        // Many of the sources are cases of errors, or need a host.
        let Ok(stages) = text.split('\x0c').enumerate().map(compile).collect::<Result<Vec<_>, _>>() else {
            continue;
        };
        let translated =
            fuzzing::translate(&stages[0], stages.get(1).map(Vec::as_slice), &Default::default());
        if let Err(Invalid::Malformed(why)) = translated.and_then(|translated| translated.program.validate())
        {
            return Err(format!("{} does not translate: {why}", entry.path().display()).into());
        }
        let bytes: Vec<u8> = stages.concat().into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(to.join(entry.file_name()), bytes)?;
    }
    Ok(())
}
