//! Textures as arguments: what binding another one draws, and when it compiles.

use std::sync::Arc;

use fastrand::Rng;
use screentone_ir::Type::{F32, I32};
use screentone_ir::*;

use super::sampling::stretched;
use super::{Subject, pass, program};

const SIZE: [u32; 2] = [24, 20];

pub fn sample(f: &mut FunctionBuilder, sampler: u32, lookup: Lookup) -> [Value; 4] {
    let results = std::array::from_fn(|_| f.fresh(F32));
    f.push(Stmt::Sample { sampler: SamplerId(sampler), lookup: Box::new(lookup), results });
    results
}

/// The texel of a level that has the pixel's own coordinates.
pub fn fetch(f: &mut FunctionBuilder, sampler: u32, level: i32) -> [Value; 4] {
    let xy = [Input::X, Input::Y].map(|input| {
        let centre = f.input(input);
        f.op(Op::Convert(I32), &[centre])
    });
    let level = f.int(level);
    sample(f, sampler, Lookup::Texel { xy: xy.into(), level })
}

pub fn channel(source: Source, filter: Filter) -> Option<Channel> {
    Some(Channel { source, filter, wrap: Wrap::Repeat })
}

pub fn wired(channels: Vec<Option<Channel>>, write: impl FnOnce(&mut FunctionBuilder) -> [Value; 4]) -> Pass {
    pass(Program { samplers: vec![Sampler::default(); channels.len()], ..program(write) }, channels)
}

fn texture([width, height]: [u32; 2], texels: Texels) -> Source {
    Source::Texture(Arc::new(Texture::new(width, height, texels).unwrap()))
}

fn noise(size: [u32; 2], texel: fn([u8; 4]) -> [u8; 4]) -> Source {
    let mut rng = Rng::with_seed(size[0].into());
    texture(size, Texels::Rgba8((0..size[0] * size[1]).map(|_| texel(rng.u32(..).to_le_bytes())).collect()))
}

/// It adds up a filtered sample, a fetch and the texture's width.
fn reader(channel: Option<Channel>) -> Pipeline {
    let image = wired(vec![channel], |f| {
        let uv = stretched(f, 0.0913).into();
        let level = Level::Implicit { bias: None };
        let filtered = sample(f, 0, Lookup::Filtered { uv, level, offset: [1, 0, 0] });
        let fetched = fetch(f, 0, 0);
        let mut sums: [Value; 4] = std::array::from_fn(|i| f.op(Op::Add, &[filtered[i], fetched[i]]));
        let level = f.int(0);
        let width = f.define(I32, Expr::TextureSide(SamplerId(0), 0, level));
        let width = f.op(Op::Convert(F32), &[width]);
        sums[2] = f.op(Op::Add, &[sums[2], width]);
        sums
    });
    image.into()
}

/// Binds each channel in turn. The picture must be that of a pipeline compiled with it. Returns, for each engine,
/// how many kernels the binding compiled.
fn bind_in_turn(subject: &Subject, first: Option<Channel>, others: &[Option<Channel>]) -> Vec<u64> {
    let mut pipeline = reader(first);
    let mut all = subject.engines(&pipeline);
    let at_first: Vec<u64> = all.iter().map(|engine| engine.kernels_compiled()).collect();
    let mut before = all[0].draw(SIZE);
    for (index, channel) in others.iter().enumerate() {
        pipeline.image.channels[0] = channel.clone();
        let expected = subject.engines(&pipeline)[0].draw(SIZE);
        assert!(expected != before, "channel {index} changes the picture");
        for engine in &mut all {
            engine.bind(&pipeline);
            assert!(engine.draw(SIZE) == expected, "channel {index}");
        }
        before = expected;
    }
    all.iter().zip(at_first).map(|(engine, count)| engine.kernels_compiled() - count).collect()
}

pub fn a_texture_of_another_size_or_content_compiles_nothing(subject: &Subject) {
    let grey = noise([8, 8], |[value, ..]| [value, value, value, 255]);
    let others = [
        noise([8, 8], |texel| texel),
        noise([1, 1], |texel| texel),
        noise([13, 2], |_| [9, 8, 7, 6]),
        // This one has more levels than the eight of one pick.
        noise([1500, 7], |texel| texel),
        grey.clone(),
    ];
    for filter in [Filter::NEAREST, Filter::LINEAR, Filter::MIPMAP] {
        let others = others.clone().map(|source| channel(source, filter));
        let compiled = bind_in_turn(subject, channel(grey.clone(), filter), &others);
        assert!(compiled.iter().all(|&count| count == 0), "{filter:?}: {compiled:?}");
    }
}

/// Each takes over the memory of the one before. Their sides can be halved exactly from no times to six.
pub fn the_frames_of_a_film_are_each_read_as_if_alone(subject: &Subject) {
    for size in [[15, 33], [18, 70], [20, 36], [40, 104], [64, 128]] {
        let changes: [fn([u8; 4]) -> [u8; 4]; 3] =
            [|texel| texel, |texel| texel.map(|byte| !byte), |[r, g, b, a]| [g, b, a, r]];
        let [first, others @ ..] = changes.map(|change| channel(noise(size, change), Filter::MIPMAP));
        bind_in_turn(subject, first, &others);
    }
}

pub fn a_sampler_can_be_bound_unbound_and_given_another_type_filter_or_wrap(subject: &Subject) {
    let bytes = noise([5, 3], |texel| texel);
    let floats = texture([2, 1], Texels::Rgba32(vec![[-3.0, 0.5, 40.0, 1.0], [7.0; 4]]));
    let others = [
        channel(bytes.clone(), Filter::LINEAR),
        channel(bytes.clone(), Filter::NEAREST),
        Some(Channel { source: bytes.clone(), filter: Filter::NEAREST, wrap: Wrap::Mirror }),
        channel(noise([64, 64], |texel| texel), Filter::MIPMAP),
        channel(floats, Filter::MIPMAP),
        channel(texture([1, 2], Texels::Rgba16(vec![[1, 300, 9000, 65_535], [77; 4]])), Filter::MIPMAP),
        channel(texture([2, 1], Texels::Alpha8(vec![3, 200])), Filter::MIPMAP),
        None,
    ];
    for count in bind_in_turn(subject, None, &others) {
        assert!((3..=others.len() as u64).contains(&count), "{count}");
    }
}

pub fn every_level_of_a_large_texture_can_be_read(subject: &Subject) {
    // The mean of a ramp's first 2^level texels is half way along them.
    let ramp = texture([2048, 1], Texels::Rgba32((0..2048).map(|x| [x as f32; 4]).collect()));
    let image = wired(vec![channel(ramp, Filter::MIPMAP)], |f| {
        let x = f.input(Input::X);
        let level = f.op(Op::Convert(I32), &[x]);
        let xy = vec![f.int(0); 2];
        sample(f, 0, Lookup::Texel { xy, level })
    });
    let expected: Vec<_> = (0..12).map(|level| [((1 << level) - 1) as f32 / 2.0; 4]).collect();
    for engine in &mut subject.engines(&image.into()) {
        assert_eq!(engine.draw([12, 1]), expected);
    }
}

/// There are more than the JIT has registers for.
pub fn each_of_many_textures_is_read_from_its_own_memory(subject: &Subject) {
    let digit = |place: i32| {
        let texels = [1.0, 2.0].map(|digit| [digit * 10f32.powi(place); 4]);
        channel(texture([2, 1], Texels::Rgba32(texels.into())), Filter::NEAREST)
    };
    let image = wired((0..6).map(digit).collect(), |f| {
        let mut sum = f.float(0.0);
        for sampler in 0..6 {
            let [red, ..] = fetch(f, sampler, 0);
            sum = f.op(Op::Add, &[sum, red]);
        }
        [sum; 4]
    });
    for engine in &mut subject.engines(&image.into()) {
        assert_eq!(engine.draw([2, 1]), [[111_111.0; 4], [222_222.0; 4]]);
    }
}

pub fn binding_leaves_the_buffers_alone(subject: &Subject) {
    let flat = |value| channel(texture([1, 1], Texels::Rgba32(vec![[value; 4]])), Filter::NEAREST);
    let itself = channel(Source::Buffer(0), Filter::NEAREST);
    let summing = wired(vec![itself.clone(), None], |f| {
        let terms = [fetch(f, 0, 0), fetch(f, 1, 0)];
        std::array::from_fn(|i| f.op(Op::Add, &[terms[0][i], terms[1][i]]))
    });
    let mut pipeline =
        Pipeline { buffers: vec![summing.into()], image: wired(vec![itself], |f| fetch(f, 0, 0)) };
    for engine in &mut subject.engines(&pipeline) {
        engine.reset(&[[1, 1]]);
        for value in [1.0, 20.0, 300.0] {
            pipeline.buffers[0].pass.channels[1] = flat(value);
            engine.bind(&pipeline);
            engine.bind(&pipeline);
            engine.draw_buffer(0);
        }
        assert_eq!(engine.draw([1, 1]), [[321.0; 4]]);
        // There is one for each pass, and one for the sampler that was unbound at first.
        assert_eq!(engine.kernels_compiled(), 3);
    }
}
