//! Strips, threads, divergent derivatives and stopping.

use std::time::Duration;

use screentone_cpu::{Cancel, Error, Format, Frame, Options, Pixel, Renderer, Resolve};
use screentone_ir::{Block, Location, Loop, Op, Stmt, Valid};
use screentone_testkit::conformance::outputs::{three_outputs, with_output};
use screentone_testkit::conformance::rendering::{coordinates, endless_beyond, leaving_left_columns, waves};
use screentone_testkit::conformance::{frame, pass, program};

use crate::{CPU, agreed, configurations};

#[test]
fn rows_are_the_same_however_they_are_split_or_shared() {
    let pass = waves();
    let frame = frame(45, 101);
    let whole = agreed(&pass, Format::Rgba8, frame, "waves");
    for options in configurations(Format::Rgba8) {
        let renderer = Renderer::new(&pass, options).unwrap();
        for (threads, band) in [(1, 1), (1, 7), (3, 50), (5, 101)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut out = vec![0; whole.len()];
            for (top, bytes) in (0..).step_by(band).zip(out.chunks_mut(band * 45 * 4)) {
                let rows = top..top + bytes.len() as u32 / (45 * 4);
                pool.install(|| renderer.draw(frame, rows, bytes, &Cancel::default())).unwrap();
            }
            assert!(out == whole, "{threads} threads, {band} rows, {options:?}");
        }
    }
}

#[test]
fn a_derivative_needs_both_pixels() {
    assert_eq!(
        leaving_left_columns(&CPU, |f| Stmt::Return(vec![f.float(9.0); 4])),
        [9.0, 9.0, 9.0, 0.0, 1.0]
    );
}

#[test]
fn cancelling_ends_a_loop() {
    for options in configurations(Format::Rgba8) {
        let renderer =
            Renderer::new(&endless_beyond(0.0), Options { max_steps: u32::MAX, ..options }).unwrap();
        let cancel = Cancel::default();
        let result = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(5));
                cancel.cancel();
            });
            renderer.draw(frame(64, 64), 0..64, &mut [0; 64 * 64 * 4], &cancel)
        });
        assert_eq!(result, Err(Error::Cancelled));
    }
}

#[test]
fn the_deepest_nesting_allowed_compiles() {
    let program = program(|f| {
        let [x, y] = coordinates(f);
        let mut block = vec![Stmt::Return(vec![y; 4])];
        for depth in 1..Valid::MAX_NESTING {
            let edge = f.float(2.0 * depth as f32 / Valid::MAX_NESTING as f32);
            let condition = f.op(Op::Lt, &[edge, x]);
            block = vec![if depth % 2 == 0 {
                Stmt::If { condition, then: block.into(), otherwise: Block::new() }
            } else {
                block.push(Stmt::Break);
                Stmt::Loop(Box::new(Loop {
                    condition: Some(condition),
                    body: block.into(),
                    ..Loop::default()
                }))
            }];
        }
        block.into_iter().for_each(|stmt| f.push(stmt));
        [x; 4]
    });
    let pixels = CPU.agreed_floats(&pass(program, Vec::new()), frame(3, 1), "nesting");
    assert_eq!(pixels, [[0.5; 4], [1.5; 4], [0.5; 4]]);
}

#[test]
fn all_outputs_in_one_run_are_as_each_is_alone() {
    let pass = three_outputs();
    let frame = frame(37, 11);
    for format in [Format::Float, Format::Rgba8, Format::Rgba8WithAlpha] {
        let alone = [0, 1, 2].map(|index| agreed(&with_output(&pass, index), format, frame, "alone"));
        let pixel =
            |index| alone.iter().flat_map(move |bytes| bytes.chunks(format.bytes()).nth(index).unwrap());
        let expected: Vec<u8> = (0..37 * 11).flat_map(pixel).copied().collect();
        for options in configurations(format) {
            let renderer = Renderer::new(&pass, Options { all_outputs: true, ..options }).unwrap();
            let mut out = vec![0; 37 * 11 * renderer.pixel_bytes()];
            renderer.draw(frame, 0..11, &mut out, &Cancel::default()).unwrap();
            assert!(out == expected, "{options:?}");
        }
    }
}

#[test]
fn the_sample_that_ran_out_of_steps_is_the_one_that_is_blamed() {
    // Only the right half of the last pixel loops, and its centre does not.
    let endless = program(|f| {
        let [x, _] = coordinates(f);
        let edge = f.float(5.2);
        let condition = Some(f.op(Op::Lt, &[edge, x]));
        f.set_location(Some(Location(7)));
        f.push(Stmt::Loop(Box::new(Loop { condition, ..Loop::default() })));
        [x; 4]
    });
    let pass = pass(endless, Vec::new());
    let resolve = Some(Resolve { samples: 2, alpha: false, pixel: Pixel::Rounded8 });
    let frame = Frame { apparent: [6, 2], resolve, ..frame(3, 1) };
    for options in configurations(Format::Float) {
        let renderer = Renderer::new(&pass, Options { max_steps: 100, ..options }).unwrap();
        let result = renderer.draw(frame, 0..1, &mut [0; 12], &Cancel::default());
        assert_eq!(result, Err(Error::Steps { x: 2, y: 0, limit: 100, location: Some(Location(7)) }));
    }
}
