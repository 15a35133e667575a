//! The material language, from its source or from its stored IR.

use std::sync::Arc;

use screentone_ir::{self as ir, Code, Control, Type};
use screentone_material::{Image, Material, Normals};
use serde_json::{Value, json};

use super::Provided;
use crate::{
    Binding, Clock, Diagnostic, Error, Formula, Origin, Outline, Pass, Project, Role, Sampler, Sampling,
    Signal, Uniform,
};

/// The project of a compiled material, which has one pass.
pub fn project(name: &str, material: Material) -> Project {
    let source = Arc::from(material.source());
    let controls = material.controls();
    let mut uniforms: Vec<Uniform> = Vec::new();
    for (index, control) in controls.iter().enumerate() {
        // A whole number is a float like any other once it is in the program.
        let declared = Control { scalar: Type::F32, ..control.clone() };
        uniforms.push(Uniform { declared, binding: Binding::Control(index) });
    }
    let clock = match material.period() {
        Some(period) => {
            // The program of a material that loops takes the time after its own uniforms.
            uniforms.push(provided("time", Formula::TIME));
            Some(Clock::Time { period: Some(period) })
        }
        None => material.clock().and_then(|(moved, rate)| {
            let index = controls.iter().position(|control| control.name == moved)?;
            Some(Clock::Control { index, rate })
        }),
    };
    if material.reads_dpi() {
        uniforms.push(provided("dpi", Signal::Dpi.part(0)));
    }
    let samplers: Vec<Sampler> =
        material.images().iter().map(|image| sampler(image, name, &source)).collect();
    let channels = vec![None; samplers.len()];
    let pass = Pass {
        name: name.to_owned(),
        title: String::new(),
        size: Pass::FULL_SIZE,
        uniforms,
        samplers,
        atlases: Vec::new(),
    };
    let warnings = material.warnings().iter().map(|warning| Diagnostic::new(name, &source, warning.clone()));
    Project {
        sound: None,
        name: name.to_owned(),
        host: None,
        inputs: material.images().iter().map(|image| image.name.clone()).collect(),
        sampling: Sampling::MIPMAP_REPEATING,
        mouse: [0.0; 2],
        pipeline: ir::Pass { program: Arc::new(material.program()), channels }.into(),
        passes: vec![pass],
        controls,
        settable: Vec::new(),
        clock,
        default_size: Material::DEFAULT_SIZE,
        map: None,
        normals: Normals::default(),
        compiler_warnings: warnings.collect(),
        latest_atlases: Arc::default(),
        outline: Outline::default(),
        source,
        origin: Origin::Material(material),
    }
}

fn provided(name: &str, value: Formula) -> Uniform {
    let declared = Control::plain(name, "float", Type::F32, 1);
    Uniform { declared, binding: Binding::Provided(Provided::new(name, "float", [value])) }
}

/// An image that still waits for its picture.
fn sampler(Image { name, span, is_read }: &Image, file: &str, source: &Arc<str>) -> Sampler {
    let warning = ir::Diagnostic::warning(
        Code::Input,
        *span,
        format!("no picture is bound to `{name}`, so it is black"),
    )
    .hint("`-i FILE` gives it a picture");
    Sampler {
        name: name.clone(),
        type_name: "sampler2D",
        is_read: *is_read,
        role: Role::Image,
        vacancy: Some(Sampling::MIPMAP_REPEATING),
        layout: None,
        playing: None,
        warning: is_read.then(|| Diagnostic::new(file, source, warning).about_unbound_sampler()),
    }
}

pub(crate) fn load(name: &str, source: &str) -> Result<Project, Error> {
    match Material::compile_all(source) {
        Ok(material) => Ok(project(name, material)),
        Err(errors) => {
            let source = Arc::from(source);
            Err(Error::diagnosed(
                errors.into_iter().map(|error| Diagnostic::new(name, &source, error)).collect(),
            ))
        }
    }
}

pub(crate) fn is_ir(json: &Value) -> bool {
    json.get("shaderId").is_some()
}

pub(crate) fn load_ir(name: &str, ir: Value) -> Result<Project, Error> {
    let invalid = match Material::from_ir(&ir) {
        Ok(material) => return Ok(project(name, material)),
        Err(invalid) => invalid,
    };
    // Only the evaluator tells another profile, or an oversized file, from an edit.
    let request = Value::from_iter([("material", ir), ("uniforms", json!({})), ("uv", json!([0, 0]))]);
    let error = match screentone_material::evaluate(&request) {
        Err(error) if error.cause() != Some("IR") => Error::specified(error.code(), error.cause(), &error),
        _ => Error::specified(invalid.code(), invalid.cause(), &invalid),
    };
    Err(error.in_file(name))
}
