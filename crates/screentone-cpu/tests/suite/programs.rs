//! Random programs, on every back end. `SCREENTONE_TEST_ROUNDS` runs more of them.

use std::sync::Arc;

use fastrand::Rng;
use screentone_cpu::{Error, Format, Frame, Options};
use screentone_ir::{Channel, Filter, Source, Texels, Texture, Wrap};

use crate::random::random_program;
use crate::{agreed_floats, configurations, draw, pass, reference};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SCREENTONE_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

fn centres(frame: Frame) -> impl Iterator<Item = [f32; 2]> {
    let (width, height) = (frame.width, frame.height);
    (0..height).rev().flat_map(move |y| (0..width).map(move |x| [x as f32 + 0.5, y as f32 + 0.5]))
}

#[test]
fn control_flow_and_integers_match_a_plain_interpreter() {
    for seed in seeds(250) {
        let mut rng = Rng::with_seed(seed);
        let pass = pass(random_program(&mut rng, false), Vec::new());
        let uniforms = [rng.u32(..9), rng.u32(..2), rng.u32(..)];
        let frame = Frame::new(rng.u32(1..22), rng.u32(1..12), &uniforms);
        for (found, centre) in
            agreed_floats(&pass, frame, &format!("seed {seed}")).into_iter().zip(centres(frame))
        {
            let (expected, _) = reference::run(&pass.program, &uniforms, centre);
            assert_eq!(found.map(f32::to_bits)[..], expected, "seed {seed} at {centre:?}");
        }
    }
}

#[test]
fn the_step_budget_is_exact() {
    let mut tested = 0;
    for seed in seeds(100) {
        let mut rng = Rng::with_seed(!seed);
        let pass = pass(random_program(&mut rng, false), Vec::new());
        let frame = Frame::new(9, 7, &[3, 1, 5]);
        let steps: Vec<u32> =
            centres(frame).map(|centre| reference::run(&pass.program, frame.uniforms, centre).1).collect();
        let Some(too_few) = steps.iter().max().unwrap().checked_sub(1) else { continue };
        tested += 1;
        for options in configurations(Format::Float) {
            let picture = draw(&pass, options, frame).unwrap();
            assert!(
                draw(&pass, Options { max_steps: too_few + 1, ..options }, frame) == Ok(picture),
                "seed {seed}"
            );
            match draw(&pass, Options { max_steps: too_few, ..options }, frame) {
                Err(Error::Steps { x, y, .. }) => {
                    assert!(steps[(y * frame.width + x) as usize] > too_few, "seed {seed}")
                }
                other => panic!("seed {seed} with {options:?}: {:?}", other.map(drop)),
            }
        }
    }
    assert!(tested > 20, "only {tested} programs had loops");
}

#[test]
fn floats_derivatives_and_samples_are_the_same_everywhere() {
    for seed in seeds(250) {
        let mut rng = Rng::with_seed(seed);
        let texels = Texels::Rgba8((0..35).map(|_| rng.u32(..).to_le_bytes()).collect());
        let channel = Channel {
            source: Source::Texture(Arc::new(Texture::new(7, 5, texels).unwrap())),
            filter: rng.choice([Filter::NEAREST, Filter::LINEAR, Filter::MIPMAP]).unwrap(),
            wrap: rng.choice([Wrap::Clamp, Wrap::Repeat, Wrap::Mirror]).unwrap(),
        };
        let pass = pass(random_program(&mut rng, true), vec![Some(channel)]);
        let uniforms = [rng.u32(..9), rng.u32(..2), (rng.f32() * 4.0 - 1.0).to_bits()];
        let frame = Frame::new(rng.u32(1..22), rng.u32(1..12), &uniforms);
        agreed_floats(&pass, frame, &format!("seed {seed}"));
    }
}
