//! Random programs, on every back end. `SCREENTONE_TEST_ROUNDS` runs more of them.

use fastrand::Rng;
use screentone_cpu::{Error, Format, Frame};
use screentone_ir::Pass;

use super::random::{random_counting_program, random_program};
use super::{Subject, pass, reference};
use crate::random::seeds;

fn centres(frame: Frame) -> impl Iterator<Item = [f32; 2]> {
    let width = frame.width;
    let height = frame.height;
    (0..height).rev().flat_map(move |y| (0..width).map(move |x| [x as f32 + 0.5, y as f32 + 0.5]))
}

/// Every third has what the CPU keeps in tables.
fn integer_program(rng: &mut Rng, seed: u64) -> Pass {
    pass(if seed % 3 == 2 { random_counting_program(rng) } else { random_program(rng, false) }, Vec::new())
}

pub fn control_flow_and_integers_match_a_plain_interpreter(subject: &Subject) {
    for seed in seeds(subject.random_programs) {
        let mut rng = Rng::with_seed(seed);
        let pass = integer_program(&mut rng, seed);
        let uniforms = [rng.u32(..9), rng.u32(..2), rng.u32(..)];
        let frame = Frame::new(rng.u32(1..22), rng.u32(1..12), &uniforms);
        for (found, centre) in
            subject.agreed_floats(&pass, frame, &format!("seed {seed}")).into_iter().zip(centres(frame))
        {
            let (expected, _) = reference::run(&pass.program, &uniforms, centre);
            assert_eq!(found.map(f32::to_bits)[..], expected, "seed {seed} at {centre:?}");
        }
    }
}

pub fn the_step_budget_is_exact(subject: &Subject) {
    let mut tested = 0;
    for seed in seeds(subject.random_programs * 2 / 5) {
        let mut rng = Rng::with_seed(!seed);
        let pass = integer_program(&mut rng, seed);
        let frame = Frame::new(9, 7, &[3, 1, 5]);
        let steps: Vec<u32> =
            centres(frame).map(|centre| reference::run(&pass.program, frame.uniforms, centre).1).collect();
        let Some(too_few) = steps.iter().max().unwrap().checked_sub(1) else { continue };
        tested += 1;
        let picture = Ok(subject.agreed(&pass, Format::Float, frame, &format!("seed {seed}")));
        assert!(
            subject.attempts(&pass, Format::Float, frame, too_few + 1).iter().all(|other| *other == picture),
            "seed {seed}"
        );
        for (index, attempt) in subject.attempts(&pass, Format::Float, frame, too_few).into_iter().enumerate()
        {
            match attempt {
                Err(Error::Steps { x, y, location, .. }) => {
                    let pixel = (y * frame.width + x) as usize;
                    assert!(steps[pixel] > too_few, "seed {seed}");
                    let centre = centres(frame).nth(pixel).unwrap();
                    let blamed = reference::blame(&pass.program, frame.uniforms, centre, too_few);
                    assert!(
                        location.is_some() && location == blamed,
                        "seed {seed}: {location:?} for {blamed:?}"
                    );
                }
                other => panic!("seed {seed} in configuration {index}: {:?}", other.map(drop)),
            }
        }
    }
    assert!(tested > subject.random_programs * 2 / 25, "only {tested} programs had loops");
}
