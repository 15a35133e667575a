//! Kernels that are tuned to a frame, against the usual ones.

use std::sync::Arc;

use fastrand::Rng;
use screentone_cpu::{Backend, Cancel, Format, Frame, Options, Pixel, Renderer, Resolve};
use screentone_ir::Type::{F32, I32};
use screentone_ir::*;
use screentone_testkit::conformance::binding::{sample, wired};
use screentone_testkit::conformance::rendering::coordinates;
use screentone_testkit::conformance::{frame, pass, program};
use screentone_testkit::random::seeds;

use crate::{agreed, draw, tuned_configurations};

fn noise(rng: &mut Rng, [width, height]: [u32; 2], kind: u8) -> Source {
    let count = width * height;
    let texels = match kind {
        0 => Texels::Alpha8((0..count).map(|_| rng.u8(..)).collect()),
        1 => Texels::Rgba16((0..count).map(|_| std::array::from_fn(|_| rng.u16(..))).collect()),
        2 => Texels::Rgba32((0..count).map(|_| std::array::from_fn(|_| rng.f32() * 3.0 - 1.0)).collect()),
        _ => Texels::Rgba8((0..count).map(|_| rng.u32(..).to_le_bytes()).collect()),
    };
    Source::Texture(Arc::new(Texture::new(width, height, texels).unwrap()))
}

/// A lookup that moves along each axis by a step of texels for each pixel, from a random start. Now and then
/// it is turned on its side or slanted.
fn random_lookup(f: &mut FunctionBuilder, rng: &mut Rng, size: [u32; 2]) -> Lookup {
    let is_plain = rng.bool();
    let [x, y] = coordinates(f);
    let slanted = f.op(Op::Add, &[x, y]);
    let centres = if rng.u8(..5) > 0 {
        [x, y]
    } else {
        rng.choice([[y, x], [x, slanted], [slanted, y], [x, x]]).unwrap()
    };
    let texels = centres.map(|centre| {
        let step =
            if is_plain { 1.0 } else { rng.choice([1.0, 0.5, 0.37, 0.999, 1.01, 1.3, 2.5, -1.0]).unwrap() };
        let start = rng.choice([0.0, 0.0, 0.0, 1.0, -2.0, 0.5, -7.25]).unwrap();
        let operands = [centre, f.float(step)];
        let operands = [f.op(Op::Mul, &operands), f.float(start)];
        f.op(Op::Add, &operands)
    });
    if rng.u8(..5) == 0 {
        return Lookup::Texel {
            xy: texels.map(|at| f.op(Op::Convert(I32), &[at])).into(),
            level: f.int(rng.i32(0..2)),
        };
    }
    let uv = [0, 1].map(|axis| {
        let side = f.float(size[axis] as f32);
        f.op(Op::Div, &[texels[axis], side])
    });
    let level = match rng.u8(..5) {
        0 => Level::Exact(f.float(rng.f32() * 2.0 - 1.0)),
        1 => Level::Implicit { bias: Some(f.float(rng.f32() * 2.0 - 1.0)) },
        _ => Level::Implicit { bias: None },
    };
    Lookup::Filtered { uv: uv.into(), level, offset: [rng.choice([0, 0, 1]).unwrap(), 0, 0] }
}

#[test]
fn a_tuned_kernel_gives_the_same_bytes() {
    let mut frames = 0;
    let mut tuned = 0;
    for seed in seeds(200) {
        let rng = &mut Rng::with_seed(seed);
        let size = [rng.u32(1..40), rng.u32(1..20)];
        let mut blend = || rng.choice([Blend::Nearest, Blend::Linear, Blend::Linear]).unwrap();
        let filter =
            Filter { magnify: blend(), minify: blend(), levels: Some(blend()).filter(|_| seed % 4 > 0) };
        let wrap = rng.choice([Wrap::Clamp, Wrap::Repeat, Wrap::Mirror]).unwrap();
        let channel = Channel { source: noise(rng, size, (seed % 7) as u8), filter, wrap };
        let pass = wired(vec![Some(channel)], |f| {
            let mut colour = [f.float(0.0); 4];
            // Ten sites are more than have bits of their own in a survey.
            for _ in 0..rng.choice([1, 1, 2, 3, 10]).unwrap() {
                let lookup = random_lookup(f, rng, size);
                let texel = sample(f, 0, lookup);
                for channel in rng.choice([0..4, 0..3, 1..2, 3..4]).unwrap() {
                    colour[channel] = f.op(Op::Add, &[colour[channel], texel[channel]]);
                }
            }
            colour
        });
        let [width, height] = if rng.bool() { size } else { [rng.u32(1..40), rng.u32(1..20)] };
        let mut out = agreed(&pass, Format::Float, frame(width, height), &format!("seed {seed}"));

        // Several samples in a pixel fall between texels where its centre does not.
        let resolve = Some(Resolve { samples: 2, alpha: true, pixel: Pixel::Rounded8 });
        let resolved = Frame { resolve, ..frame(width, height) };
        let [usual, eager] = [u64::MAX, 0].map(|tune_from| {
            let renderer =
                Renderer::new(&pass, Options { format: Format::Float, tune_from, ..Options::default() })
                    .unwrap();
            renderer.draw(frame(width, height), 0..height, &mut out, &Cancel::default()).unwrap();
            tuned += renderer.kernels_compiled() - 1;
            let mut bytes = vec![0; out.len() / 4];
            renderer.draw(resolved, 0..height, &mut bytes, &Cancel::default()).unwrap();
            bytes
        });
        assert!(usual == eager, "seed {seed}");
        frames += 1;
    }
    assert!(2 * tuned > frames, "only {tuned} of {frames} frames had a tuned kernel");
}

/// It reads the picture at the pixel's place, times a uniform.
fn zoom(source: Source) -> Pass {
    let program = program(|f| {
        let zoom = f.define(F32, Expr::Uniform(UniformId(0), 0));
        let uv = [(Input::X, Input::Width), (Input::Y, Input::Height)].map(|(centre, side)| {
            let operands = [f.input(centre), f.input(side)];
            let place = f.op(Op::Div, &operands);
            f.op(Op::Mul, &[place, zoom])
        });
        sample(
            f,
            0,
            Lookup::Filtered { uv: uv.into(), level: Level::Implicit { bias: None }, offset: [0; 3] },
        )
    });
    let uniforms = vec![Uniform { name: "zoom".into(), ty: F32, len: 1, bounds: None }];
    let channel = Channel { source, filter: Filter::MIPMAP, wrap: Wrap::Repeat };
    pass(Program { uniforms, samplers: vec![Sampler::default()], ..program }, vec![Some(channel)])
}

#[test]
fn a_picture_at_its_own_size_keeps_every_bit() {
    let rng = &mut Rng::with_seed(1);
    for size @ [width, height] in [[1, 1], [1920, 3], [3, 1081], [16_383, 2], [2, 16_001]] {
        for kind in 1..4 {
            let source = noise(rng, size, kind);
            let Source::Texture(texture) = source.clone() else { unreachable!() };
            let uniforms = [1f32.to_bits()];
            let pixels =
                crate::CPU.agreed_floats(&zoom(source), Frame::new(width, height, &uniforms), "picture");
            let bottom_up = pixels.chunks(width as usize).rev().flatten();
            let found = match texture.texels() {
                Texels::Rgba8(_) => {
                    Texels::Rgba8(bottom_up.map(|pixel| pixel.map(|v| (v * 255.0).round() as u8)).collect())
                }
                Texels::Rgba16(_) => Texels::Rgba16(
                    bottom_up.map(|pixel| pixel.map(|v| (v * 65_535.0).round() as u16)).collect(),
                ),
                _ => Texels::Rgba32(bottom_up.copied().collect()),
            };
            assert!(found == *texture.texels(), "{size:?}, kind {kind}");
        }
    }
}

#[test]
fn each_frame_of_a_film_gets_a_kernel_that_suits_it() {
    let pass = zoom(noise(&mut Rng::with_seed(2), [32, 16], 3));
    let plain = Options { backend: Backend::Portable, optimise: false, ..Options::default() };
    for options in tuned_configurations(Format::Rgba8) {
        let renderer = Renderer::new(&pass, options).unwrap();
        let mut counts = Vec::new();
        for factor in [1.0f32, 0.7, 0.4, 2.5, f32::NAN, 1.0, 0.9] {
            let uniforms = [factor.to_bits()];
            let frame = Frame::new(32, 16, &uniforms);
            let mut out = vec![0; 32 * 16 * 4];
            renderer.draw(frame, 0..16, &mut out, &Cancel::default()).unwrap();
            assert!(out == draw(&pass, plain, frame).unwrap(), "{factor}, {options:?}");
            counts.push(renderer.kernels_compiled());
        }
        assert_eq!(counts[..3], [2, 3, 3], "frames that read alike share a kernel");
        assert_eq!(counts[4], counts[6], "a kernel is kept for when its frames come again");
    }
}
