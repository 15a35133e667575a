//! The back ends' shared suite on the GPU, and what only a GPU does.

mod channels;
mod faults;
mod presence;
#[path = "../../../screentone-cpu/tests/suite/shared/mod.rs"]
mod shared;
mod tiling;

use screentone_cpu as cpu;
use screentone_gpu::{Device, Error, Format, Frame, Options, Renderer, Watch};
use screentone_ir::{Pass, Pipeline};

use shared::Tolerance;

/// `function` is what WGSL allows a sine. A GPU may weight texels with 8 bits, and estimate the level of detail.
const TOLERANCE: Tolerance =
    Tolerance { function: 1.0 / 2048.0, filter: 2.0 / 255.0, mipmap: 8.0 / 255.0, byte: 0.6 };
/// A driver takes far longer to compile one than the JIT does.
const RANDOM_PROGRAMS: u64 = 15;
const MAX_STEPS: u32 = 1_000_000;

fn can_run() -> bool {
    presence::can_test(!matches!(Device::shared(), Err(Error::NoAdapter)))
}

fn compile(pipeline: impl Into<Pipeline>, max_steps: u32) -> Renderer {
    let options = Options { max_steps, nan_channels: 3 };
    Renderer::new(&Device::shared().unwrap(), &pipeline.into(), options)
        .unwrap_or_else(|error| panic!("{error}"))
}

fn draw(renderer: &mut Renderer, frame: Frame) -> Result<Vec<u8>, Error> {
    let mut out = vec![0x55; (frame.size[0] * frame.size[1]) as usize * frame.format.bytes()];
    renderer.draw(frame, 0..frame.size[1], &mut out, Watch::default())?;
    Ok(out)
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
}

fn attempts(
    pass: &Pass,
    format: cpu::Format,
    frame: cpu::Frame,
    max_steps: u32,
) -> Vec<Result<Vec<u8>, cpu::Error>> {
    let format = match format {
        cpu::Format::Rgba8 => Format::Rgba8,
        cpu::Format::Rgba8WithAlpha => Format::Rgba8WithAlpha,
        cpu::Format::Float | cpu::Format::Buffer => Format::Float,
    };
    let frame = Frame::new([frame.width, frame.height], format, frame.uniforms);
    vec![draw(&mut compile(pass.clone(), max_steps), frame).map_err(|error| match error {
        Error::Steps { x, y, limit } => cpu::Error::Steps { x, y, limit },
        other => panic!("{other}"),
    })]
}

#[track_caller]
fn agreed(pass: &Pass, format: cpu::Format, frame: cpu::Frame, what: &str) -> Vec<u8> {
    attempts(pass, format, frame, MAX_STEPS).remove(0).expect(what)
}
