//! One suite for every back end. Those that this CPU lacks are named on standard error and left out.

mod functions;
mod programs;
mod random;
mod reference;
mod rendering;
mod sampling;

use std::io::Write;
use std::sync::{Arc, Once};

use screentone_cpu::{Backend, Cancel, Error, Format, Frame, Options, Renderer};
use screentone_ir::{Channel, FunctionBuilder, Pass, Program, Stmt, Type, Value};

/// Every way to run a pass that must give the same bytes.
fn configurations(format: Format) -> Vec<Options> {
    static NOTICE: Once = Once::new();
    NOTICE.call_once(|| {
        for backend in Backend::ALL.into_iter().filter(|backend| !backend.is_available()) {
            // Written directly, because the harness hides what a passing test prints.
            let notice = format!("not tested: this CPU cannot run the {backend} back end\n");
            std::io::stderr().write_all(notice.as_bytes()).unwrap();
        }
    });
    let mut all = Vec::new();
    for backend in Backend::ALL.into_iter().filter(|backend| backend.is_available()) {
        let interleaves = if backend == Backend::Portable { &[1][..] } else { &[1, 2, 4] };
        let options = Options { backend, format, ..Options::default() };
        all.extend(interleaves.iter().map(|&copies| Options { interleave: Some(copies), ..options }));
        all.push(Options { optimise: false, ..options });
    }
    all
}

fn pass(program: Program, channels: Vec<Option<Channel>>) -> Pass {
    Pass { program: Arc::new(program.validate().unwrap()), channels }
}

/// A program of one function, whose colour `write` gives.
fn program(write: impl FnOnce(&mut FunctionBuilder) -> [Value; 4]) -> Program {
    let mut f = FunctionBuilder::new("main", &[], &[Type::F32; 4]);
    let colour = write(&mut f);
    f.push(Stmt::Return(colour.to_vec()));
    Program { functions: vec![f.finish()], ..Program::default() }
}

fn draw(pass: &Pass, options: Options, frame: Frame) -> Result<Vec<u8>, Error> {
    let mut out = vec![0x55; (frame.width * frame.height) as usize * options.format.bytes()];
    Renderer::new(pass, options)?.draw(frame, 0..frame.height, &mut out, &Cancel::default())?;
    Ok(out)
}

/// The picture that every configuration gives.
#[track_caller]
fn agreed(pass: &Pass, format: Format, frame: Frame, what: &str) -> Vec<u8> {
    let all = configurations(format);
    let first = draw(pass, all[0], frame).unwrap();
    for &options in &all[1..] {
        let other = draw(pass, options, frame).unwrap();
        if let Some(at) = first.iter().zip(&other).position(|(a, b)| a != b) {
            let word = |bytes: &[u8]| u32::from_le_bytes(bytes.as_chunks().0[at / 4]);
            panic!(
                "{what}: word {} is {:x} with {:?}, {:x} with {options:?}",
                at / 4,
                word(&first),
                all[0],
                word(&other)
            );
        }
    }
    first
}

#[track_caller]
fn agreed_floats(pass: &Pass, frame: Frame, what: &str) -> Vec<[f32; 4]> {
    let bytes = agreed(pass, Format::Float, frame, what);
    let floats: Vec<f32> = bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
    floats.as_chunks().0.to_vec()
}

fn frame(width: u32, height: u32) -> Frame<'static> {
    Frame::new(width, height, &[])
}
