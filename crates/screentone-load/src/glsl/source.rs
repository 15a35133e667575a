//! Passes and wires, as a host describes them.

use std::fmt;

use screentone_glsl::{self as compiler, Declaration, File, Place, Reading};
use screentone_ir::{Control, Precision, Shape};

use super::{Generated, to_error};
use crate::hosts::shadertoy::{self, Stock};
use crate::hosts::{Host, Provided};
use crate::{Error, Formula, Pass, Sampling, SoundLayout};

/// What diagnostics call the text that a host puts around an author's.
pub(super) const HOST_TEXT: &str = "<host>";

/// Makes a file of some text of a host's.
pub fn host_text(text: &str) -> File {
    File { name: HOST_TEXT.to_owned(), text: text.into() }
}

pub(super) fn is_host_text(file: &File) -> bool {
    file.name == HOST_TEXT
}

/// A pass as its host describes it. Its code may add wires and earlier passes of its own.
#[derive(Clone, Debug)]
pub struct PassSource {
    /// What it is called, which no other pass is. It is the name of its code, unless several passes share that.
    pub name: String,
    /// Its name with no folders.
    pub title: String,
    /// The host that runs it.
    pub host: &'static Host,
    /// The author's text.
    pub code: File,
    /// The author's texts that are compiled before the code, in order.
    pub preludes: Vec<File>,
    /// The host's text that comes before all of those.
    pub before: String,
    /// The host's text that comes after them.
    pub after: String,
    /// The texts of its vertex shader, if the author has one.
    pub vertex: Vec<File>,
    /// Whether it has none, though its host gives only its own varyings without one.
    pub wants_vertex: bool,
    /// What its host has to say about its code.
    pub warnings: Vec<compiler::Diagnostic>,
    /// The names and values of the macros that this pass alone is given.
    pub defines: Vec<(String, String)>,
    /// The uniforms and samplers that the host declares for it, whether or not it uses them.
    pub declared: Vec<Declaration>,
    /// The ranges and defaults that the host has found for its uniforms.
    pub controls: Vec<Control>,
    /// The uniforms that have a value of their own in this pass.
    pub provided: Vec<Provided>,
    /// What its samplers read.
    pub wires: Vec<Wire>,
    /// The passes that run before it, in order.
    pub earlier: Vec<Input>,
    /// The name or the location of the output that it draws, if that is not the first.
    pub output: Option<String>,
    /// The width and height of its buffer, in terms of the picture's.
    pub size: [Formula; 2],
    /// What its buffer stores.
    pub precision: Precision,
    /// Whether its buffer holds the faces of a cube.
    pub is_cube: bool,
    /// Whether it makes sound, with `mainSound`, and no picture.
    pub is_sound: bool,
}

impl PassSource {
    /// A pass that is only its code, and draws floats at the picture's size as Shadertoy would.
    pub fn new(code: File) -> Self {
        Self {
            name: code.name.clone(),
            title: code.name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            host: &shadertoy::HOST,
            code,
            preludes: Vec::new(),
            before: String::new(),
            after: String::new(),
            vertex: Vec::new(),
            wants_vertex: false,
            warnings: Vec::new(),
            defines: Vec::new(),
            declared: Vec::new(),
            controls: Vec::new(),
            provided: Vec::new(),
            wires: Vec::new(),
            earlier: Vec::new(),
            output: None,
            size: Pass::FULL_SIZE,
            precision: Precision::Float,
            is_cube: false,
            is_sound: false,
        }
    }

    /// A pass that is all the host's own text.
    pub fn of_host(name: &str, code: &str) -> Self {
        Self { name: name.to_owned(), title: String::new(), ..Self::new(host_text(code)) }
    }

    /// A pass that copies the buffer of another. If it runs first, it keeps that one's frame before.
    pub fn copying(name: &str, original: &str) -> Self {
        let code = "void main() { gl_FragColor = texelFetch(iChannel0, ivec2(gl_FragCoord.xy), 0); }";
        let wire = Wire::of_host("iChannel0", Input::Buffer(original.to_owned()), Sampling::NEAREST_CLAMPED);
        Self { wires: vec![wire], ..Self::of_host(name, code) }
    }

    /// Another pass of the same code, whose name ends with `#` and the label.
    #[must_use]
    pub fn variant(&self, label: &str) -> Self {
        Self {
            name: format!("{}#{label}", self.name),
            title: format!("{}#{label}", self.title),
            ..self.clone()
        }
    }

    /// Has the host declare a uniform or a sampler.
    pub fn declare(&mut self, name: &str, type_name: &str) {
        self.declared.push(Declaration { name: name.to_owned(), type_name: type_name.to_owned() });
    }

    /// Has the host declare a uniform that the user sets.
    pub fn add_control(&mut self, control: Control) {
        self.declare(&control.name, &control.type_name);
        self.controls.push(control);
    }

    /// Has the host declare a sampler, and wires it.
    pub fn add_wired(&mut self, wire: Wire) {
        self.declare(&wire.sampler, wire.shape.sampler_type());
        self.wires.push(wire);
    }

    /// The error for something that a host finds in the code.
    pub fn error(&self, diagnostic: compiler::Diagnostic) -> Error {
        to_error([diagnostic], std::slice::from_ref(&self.code))
    }
}

/// What a sampler reads, and how.
#[derive(Clone, Debug)]
pub struct Wire {
    /// The name of the sampler.
    pub sampler: String,
    /// What it reads.
    pub input: Input,
    /// The shape that the sampler is declared with, unless the shader declares it itself.
    pub shape: Shape,
    /// How it is filtered and wrapped.
    pub sampling: Sampling,
    /// Whether an image's last row lies at v = 0. By default it does for a flat image, and not for a cube.
    pub is_flipped: Option<bool>,
    /// How its lookups are written, if not as its host's are.
    pub reading: Option<Reading>,
    /// The one of Shadertoy's own media that it reads, if an export says so.
    pub stock: Option<Stock>,
    /// Whether the author asked for it by name. It is then declared and followed even if nothing reads it.
    pub is_explicit: bool,
    /// Whether a file that cannot be found only leaves it unbound.
    pub may_be_missing: bool,
    /// Where an error about it is shown.
    pub place: Place,
}

impl Wire {
    /// A flat wire that a host makes of its own accord.
    pub fn of_host(sampler: &str, input: Input, sampling: Sampling) -> Self {
        Self {
            sampler: sampler.to_owned(),
            input,
            shape: Shape::Flat,
            sampling,
            is_flipped: None,
            reading: None,
            stock: None,
            is_explicit: false,
            may_be_missing: false,
            place: Place::START,
        }
    }

    /// A flat wire that the author asks for.
    pub fn explicit(sampler: &str, input: Input, sampling: Sampling) -> Self {
        Self { is_explicit: true, ..Self::of_host(sampler, input, sampling) }
    }
}

/// Something that a sampler can read. It displays as the word or the path that names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// It reads what its own pass drew in the step before.
    Itself,
    /// It reads the pass at this path.
    Pass(String),
    /// It reads the pass of this name, which its host has described.
    Buffer(String),
    /// It reads the image, the cube or the volume at this path.
    Media(String),
    /// It reads the cube whose faces are at these paths.
    Faces(Vec<String>),
    /// It reads an image that needs no file.
    Generated(Generated),
    /// It reads the keyboard.
    Keyboard,
    /// It listens to music or a microphone.
    Sound(SoundLayout),
    /// It reads a camera.
    Webcam,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Itself => "self",
            Self::Pass(path) | Self::Buffer(path) | Self::Media(path) => path,
            Self::Faces(paths) => &paths[0],
            Self::Generated(_) => "generated",
            Self::Keyboard => "keyboard",
            Self::Sound(_) => "sound",
            Self::Webcam => "webcam",
        })
    }
}
