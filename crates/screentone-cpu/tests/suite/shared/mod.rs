//! The tests that every back end must pass, the GPU's too.
//!
//! The crate that includes them gives `can_run`, `TOLERANCE`, `RANDOM_PROGRAMS`, `attempts` and `agreed`.

/// Makes a test of each function, which runs if this machine has the back end.
macro_rules! tests {
    ($($name:ident)*) => {
        mod test {
            $(#[test]
            fn $name() {
                if crate::can_run() {
                    super::$name();
                }
            })*
        }
    };
}

pub mod functions;
pub mod programs;
pub mod random;
mod reference;
pub mod rendering;
mod sampling;

use std::sync::Arc;

use screentone_cpu::{Format, Frame};
use screentone_ir::{Channel, FunctionBuilder, Pass, Program, Stmt, Type, Value};

use crate::agreed;

/// The error that a back end may have where a test's own bound is smaller. Integers and control flow have none.
pub struct Tolerance {
    /// In a built-in function: absolute below 1, and relative above.
    pub function: f64,
    /// In a filtered sample, whose channels are from 0 to 1.
    pub filter: f64,
    /// In a sample between mip levels.
    pub mipmap: f64,
    /// In a byte of the picture, from the exact value.
    pub byte: f64,
}

pub fn pass(program: Program, channels: Vec<Option<Channel>>) -> Pass {
    Pass { program: Arc::new(program.validate().unwrap()), channels }
}

/// A program of one function, whose colour `write` gives.
pub fn program(write: impl FnOnce(&mut FunctionBuilder) -> [Value; 4]) -> Program {
    let mut f = FunctionBuilder::new("main", &[], &[Type::F32; 4]);
    let colour = write(&mut f);
    f.push(Stmt::Return(colour.to_vec()));
    Program { functions: vec![f.finish()], ..Program::default() }
}

#[track_caller]
pub fn agreed_floats(pass: &Pass, frame: Frame, what: &str) -> Vec<[f32; 4]> {
    let bytes = agreed(pass, Format::Float, frame, what);
    let floats: Vec<f32> = bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
    floats.as_chunks().0.to_vec()
}

pub fn frame(width: u32, height: u32) -> Frame<'static> {
    Frame::new(width, height, &[])
}
