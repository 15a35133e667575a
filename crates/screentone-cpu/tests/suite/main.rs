//! One suite for every back end. Those that this CPU lacks are named on standard error and left out.

mod exactness;
mod rendering;
mod snapshots;
mod tuning;

mod conformance {
    screentone_testkit::conformance_tests!(crate::CPU);
}

use std::sync::Once;

use screentone_cpu::trace::{Limits, Tracer};
use screentone_cpu::{Backend, Buffers, Cancel, Error, Format, Frame, Options, Renderer};
use screentone_ir::{Pass, Pipeline};
use screentone_testkit::conformance::{Engine, Subject, Tolerance, pixels};
use screentone_testkit::needs::report_skip;

const TOLERANCE: Tolerance = Tolerance { function: 0.0, filter: 0.0, mipmap: 0.0, byte: 0.0 };
const RANDOM_PROGRAMS: u64 = 250;

const CPU: Subject = Subject {
    can_run: || true,
    tolerance: TOLERANCE,
    random_programs: RANDOM_PROGRAMS,
    attempts,
    agreed,
    engines,
};

/// Every way to run a pass that must give the same bytes.
fn configurations(format: Format) -> Vec<Options> {
    static NOTICE: Once = Once::new();
    NOTICE.call_once(|| {
        for backend in Backend::ALL.into_iter().filter(|backend| !backend.is_available()) {
            report_skip(&format!("the {backend} back end, which this CPU cannot run"));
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

/// Those that optimise, with kernels that are tuned even to the smallest frame.
fn tuned_configurations(format: Format) -> Vec<Options> {
    let optimising = configurations(format).into_iter().filter(|options| options.optimise);
    optimising.map(|options| Options { tune_from: 0, ..options }).collect()
}

fn draw(pass: &Pass, options: Options, frame: Frame) -> Result<Vec<u8>, Error> {
    let mut out = vec![0x55; (frame.width * frame.height) as usize * options.format.bytes()];
    Renderer::new(pass, options)?.draw(frame, 0..frame.height, &mut out, &Cancel::default())?;
    Ok(out)
}

/// What each configuration makes of a budget.
fn attempts(pass: &Pass, format: Format, frame: Frame, max_steps: u32) -> Vec<Result<Vec<u8>, Error>> {
    configurations(format)
        .into_iter()
        .map(|options| draw(pass, Options { max_steps, ..options }, frame))
        .collect()
}

/// The picture that every configuration gives.
fn agreed(pass: &Pass, format: Format, frame: Frame, what: &str) -> Vec<u8> {
    let mut all = configurations(format);
    if !pass.channels.is_empty() {
        all.extend(tuned_configurations(format));
    }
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
    if format == Format::Float {
        check_probes(pass, frame, &pixels(&first), what);
    }
    first
}

/// Requires a probe of some pixels to give their colours to the bit.
fn check_probes(pass: &Pass, frame: Frame, drawn: &[[f32; 4]], what: &str) {
    let options = Options { format: Format::Float, nan_channels: 4, ..Options::default() };
    let tracer = Tracer::new(pass, options, &|_| true);
    let bits = |colour: [f32; 4]| colour.map(|channel| (!channel.is_nan()).then_some(channel.to_bits()));
    for index in (0..drawn.len()).rev().step_by(drawn.len() / 12 + 1) {
        let pixel = [index as u32 % frame.width, index as u32 / frame.width];
        let probe =
            tracer.probe(&frame, pixel, Limits { turns: 2, entries: 100 }, &Cancel::default()).unwrap();
        assert_eq!(bits(probe.colour), bits(drawn[index]), "{what}: the probe of {pixel:?}");
    }
}

fn engines(pipeline: &Pipeline) -> Vec<Box<dyn Engine>> {
    let engine = |options| -> Box<dyn Engine> {
        let buffers = Buffers::new(pipeline, options).unwrap();
        Box::new(Cpu { buffers, image: Renderer::new(&pipeline.image, options).unwrap() })
    };
    configurations(Format::Float).into_iter().map(engine).collect()
}

struct Cpu {
    buffers: Buffers,
    image: Renderer,
}

impl Engine for Cpu {
    fn reset(&mut self, sizes: &[[u32; 2]]) {
        self.buffers.reset(sizes).unwrap();
    }

    fn bind(&mut self, pipeline: &Pipeline) {
        self.buffers.bind(pipeline).unwrap();
        self.image.bind(&pipeline.image).unwrap();
    }

    fn kernels_compiled(&self) -> u64 {
        self.buffers.kernels_compiled() + self.image.kernels_compiled()
    }

    fn draw_buffer(&mut self, buffer: usize) {
        self.buffers.draw(buffer, &[], None, &Cancel::default()).unwrap();
    }

    fn draw(&mut self, [width, height]: [u32; 2]) -> Vec<[f32; 4]> {
        let frame = Frame { surfaces: self.buffers.surfaces(), ..Frame::new(width, height, &[]) };
        let mut out = vec![0; (width * height) as usize * Format::Float.bytes()];
        self.image.draw(frame, 0..height, &mut out, &Cancel::default()).unwrap();
        pixels(&out)
    }
}
