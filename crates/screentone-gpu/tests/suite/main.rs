//! The back ends' shared suite on the GPU, and what only a GPU does.

mod channels;
mod errors;
mod tiling;

mod conformance {
    screentone_testkit::conformance_tests!(crate::GPU);
}

use screentone_cpu as cpu;
use screentone_gpu::{Device, Error, Format, Frame, Options, Renderer, Watch};
use screentone_ir::{Pass, Pipeline};
use screentone_testkit::conformance::{Engine, Subject, Tolerance, pixels};
use screentone_testkit::needs;

/// `function` is what WGSL allows a sine. A GPU may weight texels with 8 bits, and estimate the level of detail.
const TOLERANCE: Tolerance =
    Tolerance { function: 1.0 / 2048.0, filter: 2.0 / 255.0, mipmap: 8.0 / 255.0, byte: 0.6 };
/// A driver takes far longer to compile one than the JIT does.
const RANDOM_PROGRAMS: u64 = 15;
const MAX_STEPS: u32 = 1_000_000;

const GPU: Subject =
    Subject { can_run, tolerance: TOLERANCE, random_programs: RANDOM_PROGRAMS, attempts, agreed, engines };

fn can_run() -> bool {
    needs::has("a GPU", !matches!(Device::shared(), Err(Error::NoAdapter)))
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
        cpu::Format::Float | cpu::Format::Buffer | cpu::Format::ByteBuffer => Format::Float,
    };
    let on_gpu = Frame::new([frame.width, frame.height], format, frame.uniforms);
    vec![draw(&mut compile(pass.clone(), max_steps), on_gpu).map_err(|error| match error {
        // The GPU says which pixel it was, and the CPU finds the loop.
        Error::Steps { x, y, limit } => {
            let options = cpu::Options { max_steps, ..cpu::Options::default() };
            let sample = cpu::Sample { x, y, offset: on_gpu.offset };
            let location = cpu::blame(pass, options, &frame, sample, &cpu::Cancel::default());
            cpu::Error::Steps { x, y, limit, location }
        }
        other => panic!("{other}"),
    })]
}

fn agreed(pass: &Pass, format: cpu::Format, frame: cpu::Frame, what: &str) -> Vec<u8> {
    attempts(pass, format, frame, MAX_STEPS).remove(0).expect(what)
}

fn engines(pipeline: &Pipeline) -> Vec<Box<dyn Engine>> {
    vec![Box::new(Gpu(compile(pipeline.clone(), MAX_STEPS)))]
}

struct Gpu(Renderer);

impl Engine for Gpu {
    fn reset(&mut self, sizes: &[[u32; 2]]) {
        self.0.reset(sizes).unwrap();
    }

    fn bind(&mut self, pipeline: &Pipeline) {
        self.0.bind(pipeline).unwrap();
    }

    fn kernels_compiled(&self) -> u64 {
        self.0.kernels_compiled()
    }

    fn draw_buffer(&mut self, buffer: usize) {
        self.0.draw_buffer(buffer, &[], Watch::default()).unwrap();
    }

    fn draw(&mut self, size: [u32; 2]) -> Vec<[f32; 4]> {
        pixels(&draw(&mut self.0, Frame::new(size, Format::Float, &[])).unwrap())
    }
}
