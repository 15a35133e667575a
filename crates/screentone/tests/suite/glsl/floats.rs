//! Textures from memory at each depth, and pictures as floats.

use screentone::{Filter, Renderer, Shader, Target, Texture};

use super::{compile, with_body};
use crate::support::{BACKENDS, sized};

fn copying() -> Shader {
    compile(&with_body("", "o = texelFetch(iChannel0, ivec2(p), 0);"))
}

#[test]
fn each_depth_comes_back_whole_and_upright() {
    let floats = [-3.5, 1e20, 0.1, 2.0, 0.25, 0.5, 1e-30, -1.0];
    let words = [1, 257, 32_768, 65_535, 0, 2, 3, 4];
    let textures = [
        (Texture::from_rgba_f32(1, 2, &floats), floats),
        (Texture::from_rgba16(1, 2, &words), words.map(|word| f32::from(word) / 65_535.0)),
        (
            Texture::from_rgba(1, 2, &[0, 51, 102, 255, 255, 0, 0, 0]),
            [0.0, 0.2, 0.4, 1.0, 1.0, 0.0, 0.0, 0.0],
        ),
    ];
    let shader = copying();
    for &backend in BACKENDS.iter() {
        let mut renderer = Renderer::builder(&shader).backend(backend).alpha(true).build().unwrap();
        for (texture, expected) in &textures {
            let mut inputs = sized(&shader, 1, 2);
            let drawn =
                renderer.render_floats(inputs.set_texture("iChannel0", texture.as_ref().unwrap()).unwrap());
            for (drawn, expected) in drawn.unwrap().into_iter().zip(expected) {
                assert!(
                    (drawn - expected).abs() <= 2e-7 * expected.abs(),
                    "{backend}: {drawn} for {expected}"
                );
            }
        }
    }
}

#[test]
fn another_picture_of_any_size_compiles_nothing() {
    let shader = compile(&with_body(
        "",
        "o = vec4(texture(iChannel0, vec2(.5)).r, iChannelResolution[0].xy / 255., 1);",
    ));
    let grey = |side: u8| Texture::from_rgba(side.into(), 3, &vec![side; 12 * usize::from(side)]).unwrap();
    let first = shader.with_texture("iChannel0", &grey(1)).unwrap();
    let mut renderer = Renderer::new(&first).unwrap();
    let kernels = renderer.kernels_compiled();
    for side in [1, 2, 77, 200] {
        let other = shader.with_texture("iChannel0", &grey(side)).unwrap();
        assert_eq!(renderer.render(&sized(&other, 1, 1)).unwrap().rgba(), [side, side, 3, 255]);
    }
    assert_eq!(renderer.kernels_compiled(), kernels);

    let nearest = shader.with_texture("iChannel0", &grey(9).with_filter(Filter::Nearest)).unwrap();
    assert_eq!(renderer.render(&sized(&nearest, 1, 1)).unwrap().rgba()[0], 9);
    assert!(renderer.kernels_compiled() > kernels);
}

#[test]
fn floats_are_what_the_bytes_are_rounded_from() {
    let preset = |name| Shader::preset(name).unwrap();
    let within_range = compile(&with_body("", "o = vec4(fract(p * .37), step(9.5, p.x), 1);"));
    let cases =
        [(preset("halftone_dots"), 1), (preset("raymarch"), 1), (preset("woven"), 2), (within_range, 2)];
    for (case, (shader, samples)) in cases.into_iter().enumerate() {
        let inputs = sized(&shader, 40, 30);
        let mut renderer = Renderer::builder(&shader).samples(samples).build().unwrap();
        let floats = renderer.render_floats(&inputs).unwrap();
        let is_near =
            |(float, &byte): (&f32, &u8)| (float.clamp(0.0, 1.0) * 255.0 - f32::from(byte)).abs() < 0.6;
        assert!(floats.iter().zip(renderer.render(&inputs).unwrap().rgba()).all(is_near), "case {case}");
    }
}

#[test]
fn nan_is_zero_and_averaged_light_may_pass_one() {
    let shader = compile(&with_body("uniform float z;", "o = vec4(z / z, 4. * step(.5, p.x), -1, .5);"));
    let draw = |samples| {
        let mut renderer = Renderer::builder(&shader).samples(samples).build().unwrap();
        renderer.render_floats(&sized(&shader, 1, 1)).unwrap()
    };
    assert_eq!(draw(1), [0.0, 4.0, -1.0, 1.0]);
    let averaged = draw(2);
    assert_eq!([averaged[0], averaged[2]], [0.0; 2]);
    assert!((averaged[1] - 4.0 * 0.5_f32.powf(1.0 / 2.2)).abs() < 1e-3, "{averaged:?}");
}

#[test]
fn wrong_lengths_and_floats_that_an_export_would_clamp_are_refused() {
    let shader = copying();
    assert!(Texture::from_rgba16(2, 2, &[0; 15]).unwrap_err().to_string().starts_with("15 numbers"));
    assert!(Texture::from_rgba_f32(0, 0, &[]).is_err());
    let short = Renderer::new(&shader).unwrap().render_floats_into(&sized(&shader, 2, 1), &mut [0.0; 7]);
    assert_eq!(short.unwrap_err().to_string(), "2x1 pixels take 8 floats, not 7");

    let bound = |level| {
        shader.with_texture("iChannel0", &Texture::from_rgba_f32(1, 1, &[level; 4]).unwrap()).unwrap()
    };
    assert!(bound(0.5).export(Target::Three).is_ok());
    assert!(bound(1.5).export(Target::Three).unwrap_err().to_string().contains("outside 0 to 1"));
    // A bundle holds half floats, and these are four of 1.5.
    assert!(bound(1.5).export(Target::Bundle).unwrap().contains(r#""halves":"AD4APgA+AD4=""#));
}
