//! What a renderer lays out.

use std::sync::Arc;

use screentone_ir::{Channel, Filter, Input, Level, Lookup, Op, Pass, Source, Texels, Texture, Wrap};
use screentone_testkit::conformance::binding::{sample, wired};

use crate::plane::{Levels, Packing, Plane};
use crate::{Backend, Cancel, Frame, Options, Renderer};

/// It shows the first few channels of a texture of 16×16 texels, which it reads at `step` texels a pixel.
pub fn reader(texels: Texels, step: f32, channels: usize) -> Pass {
    reader_of(Texture::new(16, 16, texels).unwrap(), Wrap::Repeat, step, channels)
}

fn reader_of(texture: Texture, wrap: Wrap, step: f32, channels: usize) -> Pass {
    let sides = [(Input::X, texture.width()), (Input::Y, texture.height())];
    let source = Source::Texture(Arc::new(texture));
    wired(vec![Some(Channel { source, filter: Filter::MIPMAP, wrap })], |f| {
        let uv = sides.map(|(input, side)| {
            let operands = [f.input(input), f.float(step / side as f32)];
            f.op(Op::Mul, &operands)
        });
        let lookup =
            Lookup::Filtered { uv: uv.into(), level: Level::Implicit { bias: None }, offset: [0; 3] };
        let colour = sample(f, 0, lookup);
        std::array::from_fn(|channel| colour[channel % channels])
    })
}

#[test]
fn only_the_planes_that_a_frame_needs_are_laid_out() {
    use Levels::{First, Smaller};
    use Packing::{Pairs, Stacks};
    let cases: [(f32, usize, u64, &[_]); 6] = [
        (1.0, 3, 0, &[]),
        (0.5, 3, 0, &[(First, Pairs(0)), (First, Pairs(1)), (First, Pairs(2))]),
        (0.5, 3, u64::MAX, &[(First, Stacks)]),
        (0.5, 1, u64::MAX, &[(First, Pairs(0))]),
        (1.5, 3, u64::MAX, &[(First, Stacks), (Smaller, Stacks)]),
        (3.0, 3, u64::MAX, &[(Smaller, Stacks)]),
    ];
    for backend in Backend::ALL.into_iter().filter(|backend| backend.is_available()) {
        for (step, channels, tune_from, expected) in cases {
            let pass = reader(Texels::Rgba8(vec![[9; 4]; 256]), step, channels);
            let renderer =
                Renderer::new(&pass, Options { backend, tune_from, ..Options::default() }).unwrap();
            renderer.draw(Frame::new(16, 16, &[]), 0..16, &mut [0; 1024], &Cancel::default()).unwrap();
            let packings = [Pairs(0), Pairs(1), Pairs(2), Pairs(3), Stacks];
            let all =
                [First, Smaller].into_iter().flat_map(|levels| packings.map(|packing| (levels, packing)));
            let is_laid_out = |&(levels, packing): &_| {
                let plane = Plane::Texture { sampler: screentone_ir::SamplerId(0), levels, packing };
                renderer.channels.records(plane, &[], false).is_some()
            };
            assert_eq!(Vec::from_iter(all.filter(is_laid_out)), expected, "{backend}, a step of {step}");
        }
    }
}

#[test]
fn deferred_frames_draw_as_copied_ones_do_and_are_copied_only_if_they_must_be() {
    const SIDE: u32 = 140;
    let draw = |renderer: &Renderer| {
        let mut pixels = vec![0; 4 * SIDE.pow(2) as usize];
        renderer.draw(Frame::new(SIDE, SIDE, &[]), 0..SIDE, &mut pixels, &Cancel::default()).unwrap();
        pixels
    };
    // Each case is a size, the texels that a pixel steps over, and whether the texture must be read whole.
    let cases = [
        ([64, 64], 1.0, true),
        ([64, 62], 0.7, false),
        ([33, 63], 0.7, false),
        ([96, 68], 1.5, false),
        ([64, 96], 9.0, false),
        ([35, 65], 1.5, true),
        ([2, 2], 1.5, false),
    ];
    for backend in Backend::ALL.into_iter().filter(|backend| backend.is_available()) {
        for (([width, height], step, is_whole), wrap) in
            cases.into_iter().zip([Wrap::Repeat, Wrap::Clamp].iter().cycle())
        {
            // Only a tuned kernel knows that it reads whole texels.
            let tune_from = if step == 1.0 { 0 } else { u64::MAX };
            let options = Options { backend, tune_from, ..Options::default() };
            let pass_of = |texture| reader_of(texture, *wrap, step, 4);
            let frame = |seed: u64| {
                let read = move |row: usize, texels: &mut [[u8; 4]]| {
                    fastrand::Rng::with_seed(seed << 32 | row as u64).fill(texels.as_flattened_mut());
                };
                Texture::deferred(width, height, Arc::new(read)).unwrap()
            };
            let first = pass_of(frame(0));
            let mut renderer = Renderer::new(&first, options).unwrap();
            draw(&renderer);
            for seed in 1..3 {
                let pass = Pass { program: first.program.clone(), ..pass_of(frame(seed)) };
                renderer.bind(&pass).unwrap();
                let copied = pass_of(Texture::new(width, height, frame(seed).into_texels()).unwrap());
                let case = format!("{backend}, {width}x{height} at a step of {step}");
                assert!(draw(&renderer) == draw(&Renderer::new(&copied, options).unwrap()), "{case}");
                let texture = pass.channels[0].as_ref().unwrap().texture().unwrap();
                assert_eq!(texture.reader().is_none(), is_whole, "{case}");
            }
        }
    }
}
