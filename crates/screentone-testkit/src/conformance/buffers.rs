//! The size and the precision of buffers.

use screentone_ir::Type::{F32, I32};
use screentone_ir::*;

use super::Subject;
use super::binding::{channel, fetch, wired};

/// A pipeline whose picture shows one level of its one buffer.
fn showing(pass: Pass, precision: Precision, level: i32) -> Pipeline {
    let image = wired(vec![channel(Source::Buffer(0), Filter::MIPMAP)], |f| fetch(f, 0, level));
    Pipeline { buffers: vec![Buffer { pass, precision }], image }
}

/// Each texel as 255 times its value, which must be whole.
#[track_caller]
fn bytes(pixels: Vec<[f32; 4]>) -> Vec<[u8; 4]> {
    let byte = |value: f32| {
        let scaled = value * 255.0;
        assert!((scaled - scaled.round()).abs() < 1e-4 && (0.0..=1.0).contains(&value), "{value}");
        scaled.round() as u8
    };
    pixels.into_iter().map(|pixel| pixel.map(byte)).collect()
}

pub fn each_buffer_has_its_own_size(subject: &Subject) {
    let facts =
        wired(Vec::new(), |f| [Input::X, Input::Y, Input::Width, Input::Height].map(|at| f.input(at)));
    let buffers = [0, 1].map(|buffer| channel(Source::Buffer(buffer), Filter::NEAREST));
    let image = wired(buffers.into(), |f| {
        let [x, y, width, _] = fetch(f, 0, 0);
        let [.., height] = fetch(f, 1, 0);
        let level = f.int(0);
        let side = f.define(I32, Expr::TextureSide(SamplerId(1), 0, level));
        [f.op(Op::Mul, &[x, y]), width, height, f.op(Op::Convert(F32), &[side])]
    });
    let pipeline = Pipeline { buffers: vec![facts.clone().into(), facts.into()], image };
    for engine in &mut subject.engines(&pipeline) {
        for sizes in [[[3, 2], [7, 5]], [[9, 1], [2, 40]]] {
            engine.reset(&sizes);
            engine.draw_buffer(0);
            engine.draw_buffer(1);
            for (index, pixel) in (0..).zip(engine.draw([8, 6])) {
                let x = index % 8;
                let y = 5 - index / 8;
                let [in_first, in_second] = sizes.map(|[width, height]| f32::from(x < width && y < height));
                let expected = [
                    in_first * (x as f32 + 0.5) * (y as f32 + 0.5),
                    in_first * sizes[0][0] as f32,
                    in_second * sizes[1][1] as f32,
                    sizes[1][0] as f32,
                ];
                assert_eq!(pixel, expected, "{sizes:?} at {x}, {y}");
            }
        }
    }
}

pub fn a_byte_buffer_clamps_and_rounds_and_a_float_buffer_does_not(subject: &Subject) {
    const TEXELS: [[f32; 4]; 2] = [[-0.3, 1.7, 0.25, 0.999], [f32::NAN, f32::INFINITY, 0.0019, 0.0021]];
    let texture = Texture::new(2, 1, Texels::Rgba32(TEXELS.into())).unwrap();
    let copying = wired(vec![channel(Source::Texture(texture.into()), Filter::NEAREST)], |f| fetch(f, 0, 0));
    for precision in [Precision::Byte, Precision::Float] {
        for engine in &mut subject.engines(&showing(copying.clone(), precision, 0)) {
            engine.reset(&[[2, 1]]);
            engine.draw_buffer(0);
            let pixels = engine.draw([2, 1]);
            match precision {
                Precision::Byte => assert_eq!(bytes(pixels), [[0, 255, 64, 255], [0, 255, 0, 1]]),
                Precision::Float => assert_eq!(format!("{pixels:?}"), format!("{TEXELS:?}")),
            }
        }
    }
}

pub fn a_byte_buffer_rounds_its_mip_levels_and_keeps_discarded_pixels(subject: &Subject) {
    // The texels are 0, 0, 0 and 255, since all but the upper right one are discarded. Their mean is 63.75.
    let corner = wired(Vec::new(), |f| {
        let xy = [f.input(Input::X), f.input(Input::Y)];
        let product = f.op(Op::Mul, &xy);
        let one = f.float(1.0);
        let condition = f.op(Op::Lt, &[product, one]);
        f.push(Stmt::If { condition, then: vec![Stmt::Discard].into(), otherwise: Block::new() });
        [one; 4]
    });
    for engine in &mut subject.engines(&showing(corner, Precision::Byte, 1)) {
        engine.reset(&[[2, 2]]);
        engine.draw_buffer(0);
        assert_eq!(bytes(engine.draw([1, 1])), [[64; 4]]);
    }
}
