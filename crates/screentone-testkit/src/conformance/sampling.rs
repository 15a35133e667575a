//! Texture sampling against the formulas of OpenGL ES, in binary64 and with weights of 8 bits.

use std::sync::Arc;

use fastrand::Rng;
use screentone_ir::Type::{F32, I32};
use screentone_ir::*;

use super::{Subject, frame, pass, program};

const SIZE: [i64; 2] = [8, 4];

fn sampled(
    subject: &Subject,
    channel: Option<Channel>,
    lookup: impl FnOnce(&mut FunctionBuilder) -> Lookup,
) -> Vec<[f32; 4]> {
    let program = program(|f| {
        let lookup = Box::new(lookup(f));
        let results = std::array::from_fn(|_| f.fresh(F32));
        f.push(Stmt::Sample { sampler: SamplerId(0), lookup, results });
        results
    });
    subject.agreed_floats(
        &pass(Program { samplers: vec![Sampler::default()], ..program }, vec![channel]),
        frame(40, 40),
        "sample",
    )
}

/// `scale` × pixel − 1.3, on both axes.
pub fn stretched(f: &mut FunctionBuilder, scale: f32) -> [Value; 2] {
    [Input::X, Input::Y].map(|input| {
        let centre = f.input(input);
        let scale = f.float(scale);
        let shift = f.float(1.3);
        let scaled = f.op(Op::Mul, &[centre, scale]);
        f.op(Op::Sub, &[scaled, shift])
    })
}

fn coordinates(pixel: usize, scale: f32) -> [f64; 2] {
    [pixel % 40, 39 - pixel / 40].map(|at| (at as f64 + 0.5) * f64::from(scale) - 1.3)
}

/// Textures of each kind, and their texels as a shader sees them. The floats run past both 0 and 1.
fn textures() -> Vec<(Arc<Texture>, Vec<[f64; 4]>)> {
    let mut rng = Rng::with_seed(8);
    let deep: Vec<[u16; 4]> = (0..32).map(|_| std::array::from_fn(|_| rng.u16(..))).collect();
    let bytes: Vec<[u8; 4]> = deep.iter().map(|texel| texel.map(|channel| channel as u8)).collect();
    let plain: Vec<[f64; 4]> =
        bytes.iter().map(|texel| texel.map(|channel| f64::from(channel) / 255.0)).collect();
    let floats: Vec<[f32; 4]> =
        plain.iter().map(|texel| texel.map(|value| (value * 1.5 - 0.25) as f32)).collect();
    // Green is the twin of red, and alpha is the same everywhere.
    let plainer: Vec<[u8; 4]> = bytes.iter().map(|&[red, _, blue, _]| [red, red, blue, 200]).collect();
    let kinds = [
        (Texels::Rgba32(floats.clone()), floats.iter().map(|texel| texel.map(f64::from)).collect()),
        (Texels::Rgba8(plainer), plain.iter().map(|t| [t[0], t[0], t[2], 200.0 / 255.0]).collect()),
        (
            Texels::Alpha8(bytes.iter().map(|texel| texel[3]).collect()),
            plain.iter().map(|t| [1.0, 1.0, 1.0, t[3]]).collect(),
        ),
        (Texels::Rgba8(bytes), plain),
        (
            Texels::Rgba16(deep.clone()),
            deep.iter().map(|texel| texel.map(|channel| f64::from(channel) / 65_535.0)).collect(),
        ),
    ];
    kinds.map(|(texels, values)| (Arc::new(Texture::new(8, 4, texels).unwrap()), values)).to_vec()
}

/// A texel of a mip level: the mean of the texels that it covers.
fn texel(values: &[[f64; 4]], level: u32, xy: [i64; 2], wrap: Wrap, channel: usize) -> f64 {
    let [xs, ys] = [0, 1].map(|axis| {
        let side = (SIZE[axis] >> level).max(1);
        let at = match (wrap, xy[axis].rem_euclid(2 * side)) {
            (Wrap::Clamp, _) => xy[axis].clamp(0, side - 1),
            (Wrap::Mirror, at) if at >= side => 2 * side - 1 - at,
            (_, at) => at % side,
        };
        at * SIZE[axis] / side..(at + 1) * SIZE[axis] / side
    });
    let covered: Vec<f64> =
        ys.flat_map(|y| xs.clone().map(move |x| values[(y * 8 + x) as usize][channel])).collect();
    covered.iter().sum::<f64>() / covered.len() as f64
}

fn linear(values: &[[f64; 4]], level: u32, uv: [f64; 2], wrap: Wrap, channel: usize) -> f64 {
    // A sample is placed to the nearest 256th of a texel.
    let position = |axis: usize| uv[axis] * (SIZE[axis] >> level).max(1) as f64 - 0.5;
    let [x, y] = [0, 1].map(|axis| (position(axis) * 256.0).round() / 256.0);
    let corner = |[dx, dy]: [f64; 2]| {
        let cx = x.floor() + dx;
        let cy = y.floor() + dy;
        texel(values, level, [cx as i64, cy as i64], wrap, channel)
            * (1.0 - (x - cx).abs())
            * (1.0 - (y - cy).abs())
    };
    [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(corner).iter().sum()
}

#[track_caller]
fn assert_close(pixels: &[[f32; 4]], tolerance: f64, what: &str, expected: impl Fn(usize, usize) -> f64) {
    for (index, &found) in pixels.as_flattened().iter().enumerate() {
        let expected = expected(index / 4, index % 4);
        assert!(
            (f64::from(found) - expected).abs() <= tolerance,
            "{what}, pixel {}: {found} for {expected}",
            index / 4
        );
    }
}

pub fn nearest_and_linear_follow_each_wrap(subject: &Subject) {
    const SCALE: f32 = 0.0913;
    for (texture, values) in textures() {
        for wrap in [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror] {
            let [nearest, blended] = [Filter::NEAREST, Filter::LINEAR].map(|filter| {
                let level = Level::Implicit { bias: None };
                let channel = Channel { source: Source::Texture(texture.clone()), filter, wrap };
                sampled(subject, Some(channel), |f| Lookup::Filtered {
                    uv: stretched(f, SCALE).into(),
                    level,
                    offset: [0, 1, 0],
                })
            });
            let uv = |pixel| [coordinates(pixel, SCALE)[0], coordinates(pixel, SCALE)[1] + 0.25];
            assert_close(&nearest, 1e-6, &format!("nearest, {wrap:?}"), |pixel, channel| {
                texel(
                    &values,
                    0,
                    [0, 1].map(|axis| (uv(pixel)[axis] * SIZE[axis] as f64).floor() as i64),
                    wrap,
                    channel,
                )
            });
            assert_close(
                &blended,
                subject.tolerance.filter.max(1e-5),
                &format!("linear, {wrap:?}"),
                |pixel, channel| linear(&values, 0, uv(pixel), wrap, channel),
            );
        }
    }
}

pub fn mipmaps_blend_the_levels_around_the_detail(subject: &Subject) {
    for (texture, values) in textures() {
        for scale in [0.05f32, 0.17, 0.4, 3.0] {
            let detail = (f64::from(scale) * 8.0).log2().clamp(0.0, 3.0);
            let levels: [fn(&mut FunctionBuilder, f32) -> Level; 3] = [
                |_, _| Level::Implicit { bias: None },
                |f, scale| Level::Exact(f.float((scale * 8.0).log2())),
                |f, scale| Level::Gradient {
                    dx: vec![f.float(0.0); 2],
                    dy: vec![f.float(0.0), f.float(2.0 * scale)],
                },
            ];
            for level in levels {
                let channel = Channel {
                    source: Source::Texture(texture.clone()),
                    filter: Filter::MIPMAP,
                    wrap: Wrap::Repeat,
                };
                let pixels = sampled(subject, Some(channel), |f| Lookup::Filtered {
                    uv: stretched(f, scale).into(),
                    level: level(f, scale),
                    offset: [0; 3],
                });
                // Each of three levels rounds to a byte.
                assert_close(
                    &pixels,
                    subject.tolerance.mipmap.max(1.5 / 255.0),
                    &format!("scale {scale}"),
                    |pixel, channel| {
                        let at =
                            |level| linear(&values, level, coordinates(pixel, scale), Wrap::Repeat, channel);
                        at(detail as u32) * (1.0 - detail.fract()) + at(detail.ceil() as u32) * detail.fract()
                    },
                );
            }
        }
    }
}

pub fn a_fetch_outside_is_zero_and_an_unbound_sampler_is_black(subject: &Subject) {
    let lookup = |f: &mut FunctionBuilder| {
        let floored = stretched(f, 1.0).map(|coordinate| f.op(Op::Floor, &[coordinate]));
        Lookup::Texel {
            xy: floored.map(|coordinate| f.op(Op::Convert(I32), &[coordinate])).into(),
            level: f.int(0),
        }
    };
    for (texture, values) in textures() {
        let pixels = sampled(
            subject,
            Some(Channel { source: Source::Texture(texture), filter: Filter::LINEAR, wrap: Wrap::Clamp }),
            lookup,
        );
        assert_close(&pixels, 1e-6, "fetch", |pixel, channel| {
            match coordinates(pixel, 1.0).map(|at| at.floor() as i64) {
                xy @ [0..8, 0..4] => texel(&values, 0, xy, Wrap::Clamp, channel),
                _ => 0.0,
            }
        });
    }
    assert_eq!(sampled(subject, None, lookup), [[0.0, 0.0, 0.0, 1.0]; 1600]);
}
