//! What a renderer lays out.

use std::sync::Arc;

use screentone_ir::{Channel, Filter, Input, Level, Lookup, Op, Pass, Source, Texels, Texture, Wrap};
use screentone_testkit::conformance::binding::{sample, wired};

use crate::plane::{Levels, Packing, Plane};
use crate::{Backend, Cancel, Frame, Options, Renderer};

/// It shows the first few channels of a texture of 16×16 texels, which it reads at `step` texels a pixel.
pub fn reader(texels: Texels, step: f32, channels: usize) -> Pass {
    let source = Source::Texture(Arc::new(Texture::new(16, 16, texels).unwrap()));
    wired(vec![Some(Channel { source, filter: Filter::MIPMAP, wrap: Wrap::Repeat })], |f| {
        let uv = [Input::X, Input::Y].map(|input| {
            let operands = [f.input(input), f.float(step / 16.0)];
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
