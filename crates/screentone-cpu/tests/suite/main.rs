//! One suite for every back end. Those that this CPU lacks are named on standard error and left out.

mod exactness;
mod rendering;
mod shared;

use std::io::Write;
use std::sync::Once;

use screentone_cpu::{Backend, Cancel, Error, Format, Frame, Options, Renderer};
use screentone_ir::Pass;

use shared::Tolerance;

const TOLERANCE: Tolerance = Tolerance { function: 0.0, filter: 0.0, mipmap: 0.0, byte: 0.0 };
const RANDOM_PROGRAMS: u64 = 250;

fn can_run() -> bool {
    true
}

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
