//! Cubes, volumes and each filter against the CPU, and the WGSL of random programs.

use std::sync::Arc;

use fastrand::Rng;
use screentone_cpu as cpu;
use screentone_ir::Type::{F32, I32};
use screentone_ir::*;
use screentone_testkit::conformance::random::random_program;
use screentone_testkit::conformance::rendering::coordinates;
use screentone_testkit::conformance::{frame, pass, program};
use screentone_testkit::random::seeds;

use crate::{GPU, MAX_STEPS, RANDOM_PROGRAMS, TOLERANCE, can_run, compile, floats};

const SIDE: u32 = 24;

fn noise(shape: Shape, size: [u32; 3], filter: Filter, wrap: Wrap) -> Channel {
    let mut rng = Rng::with_seed(9);
    let texels = Texels::Rgba8((0..size.iter().product()).map(|_: u32| rng.u32(..).to_le_bytes()).collect());
    Channel { source: Source::Texture(Arc::new(Texture::shaped(shape, size, texels).unwrap())), filter, wrap }
}

/// Points that wander about the origin, up to 1.5 away along each axis.
fn wandering(f: &mut FunctionBuilder, shape: Shape) -> Vec<Value> {
    let [x, y] = coordinates(f);
    let coordinate = |&(a, b): &(f32, f32)| {
        let a = f.float(a);
        let b = f.float(b);
        let period = f.float(3.0);
        let middle = f.float(1.5);
        let products = [f.op(Op::Mul, &[x, a]), f.op(Op::Mul, &[y, b])];
        let sum = f.op(Op::Add, &products);
        let wrapped = f.op(Op::Mod, &[sum, period]);
        f.op(Op::Sub, &[wrapped, middle])
    };
    [(0.7131, 0.1973), (0.2719, 1.1347), (1.3331, 0.5527)][..shape.coordinates()]
        .iter()
        .map(coordinate)
        .collect()
}

/// The greatest difference from the CPU, for each pixel.
fn differences(channel: Channel, lookup: impl FnOnce(&mut FunctionBuilder, Shape) -> Lookup) -> Vec<f64> {
    let shape = channel.texture().unwrap().shape();
    let program = program(|f| {
        let lookup = Box::new(lookup(f, shape));
        let results = std::array::from_fn(|_| f.fresh(F32));
        f.push(Stmt::Sample { sampler: SamplerId(0), lookup, results });
        results
    });
    let samplers = vec![Sampler { shape, ..Sampler::default() }];
    let pass = pass(Program { samplers, ..program }, vec![Some(channel)]);
    let frame = frame(SIDE, SIDE);
    let options = cpu::Options { format: cpu::Format::Float, ..Default::default() };
    let mut expected = [0; 16 * 24 * 24];
    cpu::Renderer::new(&pass, options)
        .unwrap()
        .draw(frame, 0..SIDE, &mut expected, &cpu::Cancel::default())
        .unwrap();
    let difference = |(found, expected): ([f32; 4], &[f32])| {
        found.iter().zip(expected).map(|(a, b)| f64::from(a - b).abs()).fold(0.0, f64::max)
    };
    GPU.agreed_floats(&pass, frame, "sample")
        .into_iter()
        .zip(floats(&expected).chunks(4))
        .map(difference)
        .collect()
}

#[test]
fn every_shape_and_filter_is_as_on_the_cpu() {
    if !can_run() {
        return;
    }
    let blocky = Filter { magnify: Blend::Nearest, minify: Blend::Linear, levels: None };
    let stepped = Filter { levels: Some(Blend::Nearest), ..Filter::LINEAR };
    let cases = [
        (Filter::NEAREST, Wrap::Mirror, 0.0),
        (Filter::LINEAR, Wrap::Clamp, 2.0),
        (Filter::MIPMAP, Wrap::Repeat, 0.5),
        (stepped, Wrap::Repeat, 0.8),
        (blocky, Wrap::Repeat, -1.0),
        (blocky, Wrap::Repeat, 1.0),
    ];
    for (shape, size) in [(Shape::Flat, [11, 6, 1]), (Shape::Cube, [16, 16, 6]), (Shape::Volume, [5, 8, 3])] {
        for (filter, wrap, level) in cases {
            let found = differences(noise(shape, size, filter, wrap), |f, shape| Lookup::Filtered {
                uv: wandering(f, shape),
                level: Level::Exact(f.float(level)),
                offset: if shape == Shape::Cube {
                    [0; 3]
                } else {
                    [1, -2, i32::from(shape == Shape::Volume)]
                },
            });
            // A point on a texel's edge may fall to either side, and a cube's corners are left to the GPU.
            let apart = found.iter().filter(|&&difference| difference > TOLERANCE.mipmap).count();
            assert!(apart * 50 <= found.len(), "{shape:?}, {filter:?}: {apart} pixels differ");
        }
    }
}

#[test]
fn a_volume_is_fetched_as_on_the_cpu() {
    if !can_run() {
        return;
    }
    let found = differences(noise(Shape::Volume, [6, 4, 10], Filter::MIPMAP, Wrap::Clamp), |f, _| {
        let [x, y] = coordinates(f).map(|centre| f.op(Op::Convert(I32), &[centre]));
        let four = f.int(4);
        let xy = vec![f.op(Op::Mod, &[x, four]), f.op(Op::Mod, &[y, four]), f.op(Op::Div, &[x, four])];
        Lookup::Texel { xy, level: f.op(Op::Div, &[y, four]) }
    });
    assert!(found.iter().all(|&difference| difference < 1e-6));
}

/// Their results turn on NaN and on rounding, so only the CPU back ends are compared on them.
#[test]
fn random_programs_of_floats_and_samples_compile() {
    if !can_run() {
        return;
    }
    for seed in seeds(RANDOM_PROGRAMS) {
        let filter = if seed % 2 == 0 { Filter::MIPMAP } else { Filter::LINEAR };
        let channel = (seed % 5 > 0).then(|| noise(Shape::Flat, [7, 5, 1], filter, Wrap::Repeat));
        compile(pass(random_program(&mut Rng::with_seed(seed), true), vec![channel]), MAX_STEPS);
    }
}
