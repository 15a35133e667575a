//! A material's maps, and its images.

use std::f64::consts::TAU;

use screentone::{Checker, Loader, Map, Renderer, Shader};

use crate::support::{BACKENDS, draw, sized};

fn source(declarations: &str, fields: &str) -> String {
    format!("@shader #m {{ @profile extended; {declarations} @fragment {{ color: #c84; {fields} }} }}")
}

fn map_of(map: Map, fields: &str) -> Shader {
    Shader::compile("m.tone", &source("", fields)).unwrap().with_map(map).unwrap()
}

/// The normal of each pixel, from the top left.
fn normals(shader: &Shader, inputs: &screentone::Inputs) -> Vec<[f64; 3]> {
    let floats = Renderer::new(shader).unwrap().render_floats(inputs).unwrap();
    floats.chunks(4).map(|pixel| [0, 1, 2].map(|axis| 2.0 * f64::from(pixel[axis]) - 1.0)).collect()
}

/// The rise along u and along v that a normal stands for.
fn slopes([x, y, z]: [f64; 3]) -> [f64; 2] {
    [-x / z, -y / z]
}

#[test]
fn data_is_stored_and_averaged_as_it_is_and_colours_are_encoded() {
    let fields = "height: .5; roughness: .2; metallic: 1; occlusion: .8; emission: #fff * .5; alpha: .5;";
    for (map, expected) in [
        (Map::Height, [128, 128, 128, 255]),
        (Map::Roughness, [51, 51, 51, 255]),
        (Map::Metallic, [255; 4]),
        (Map::Occlusion, [204, 204, 204, 255]),
        (Map::Orm, [204, 51, 255, 255]),
        (Map::Normal, [128, 128, 255, 255]),
        (Map::Emission, [186, 186, 186, 255]),
        (Map::Color, [204, 136, 68, 128]),
    ] {
        let shader = map_of(map, fields);
        for samples in [1, 2] {
            let mut renderer = Renderer::builder(&shader).alpha(true).samples(samples).build().unwrap();
            assert_eq!(renderer.render(&sized(&shader, 1, 1)).unwrap().rgba(), expected, "{map}");
        }
    }
    let half = map_of(Map::Height, "height: step(.5, uv_u);");
    let mut renderer = Renderer::builder(&half).samples(2).build().unwrap();
    assert_eq!(renderer.render_16(&sized(&half, 1, 1)).unwrap()[0], 32_768);
}

#[test]
fn a_slope_is_the_same_at_every_size_and_scale() {
    let shader = map_of(Map::Normal, "height: .5 + .25 * sin(tau * uv_u) + .25 * uv_v; relief: .4;");
    for (width, height, scale) in
        [(64, 64, 1.0), (333, 333, 1.0), (40, 40, 3.0), (256, 128, 1.0), (8192, 8, 1.0)]
    {
        let mut inputs = sized(&shader, width, height);
        let columns = inputs.set_scale(scale).unwrap().pixel_size().0 as usize;
        for (index, normal) in normals(&shader, &inputs).into_iter().enumerate() {
            let u = ((index % columns) as f64 + 0.5) / columns as f64;
            let across = 0.4 * 0.25 * TAU * (TAU * u).cos() * f64::from(height) / f64::from(width);
            let [x, y] = slopes(normal);
            assert!((x - across).abs() < 1e-3 && (y - 0.1).abs() < 1e-3, "{width}x{height}: {x}, {y} at {u}");
            assert!((normal.iter().map(|axis| axis * axis).sum::<f64>() - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn strength_scales_the_slope_and_directx_turns_green_over() {
    let ramp = source("", "height: .5 * uv_u + .25 * uv_v;");
    for (loader, expected) in [
        (Loader::new(), [0.05, 0.025]),
        (Loader::new().normal_strength(4.0), [0.2, 0.1]),
        (Loader::new().directx(true), [0.05, -0.025]),
    ] {
        let shader = loader.map("normal").compile("m.tone", &ramp).unwrap();
        let found = slopes(normals(&shader, &sized(&shader, 4, 4))[5]);
        assert!((0..2).all(|axis| (found[axis] - expected[axis]).abs() < 1e-5), "{found:?}");
    }
    assert!(Loader::new().normal_strength(-1.0).compile("m.tone", &ramp).is_err());
}

#[test]
fn one_pixel_sees_each_hard_step_and_the_map_repeats_as_its_height_does() {
    let shader = map_of(Map::Normal, "height: step(.5, fract(uv_u * 4));");
    for width in [64, 200, 1000] {
        let leans: Vec<f64> = normals(&shader, &sized(&shader, width, width))[..width as usize]
            .iter()
            .map(|normal| normal[0])
            .collect();
        let count = |sign: f64| leans.iter().filter(|&&lean| lean * sign > 0.5).count();
        assert_eq!([count(1.0), count(-1.0)], [4, 4], "{width}");
    }
    let bumps = map_of(Map::Normal, "height: noise(uv * 8, 4);");
    let image = draw(&bumps, &sized(&bumps, 64, 64));
    assert!(image.rgba().chunks(4 * 64).all(|row| row[..4 * 32] == row[4 * 32..]));
    assert_eq!(image.rgba()[..4 * 64 * 32], image.rgba()[4 * 64 * 32..]);
}

#[test]
fn every_map_of_the_textures_has_the_same_bytes_on_every_back_end() {
    for name in ["bricks", "cobbles", "planks", "cloth"] {
        let whole = Shader::preset(name).unwrap();
        assert!(whole.maps().count() >= 5, "{name}");
        for shader in [Map::Normal, Map::Orm].map(|map| whole.with_map(map).unwrap()) {
            let inputs = sized(&shader, 37, 21);
            let expected = draw(&shader, &inputs);
            for &backend in BACKENDS.iter() {
                let mut renderer = Renderer::builder(&shader).backend(backend).build().unwrap();
                assert_eq!(renderer.render(&inputs).unwrap(), expected, "{name} on {backend}");
            }
        }
    }
}

#[test]
fn a_seam_in_any_map_is_found_and_named() {
    let shader = Shader::compile("m.tone", &source("", "height: .5; roughness: uv_v;")).unwrap();
    let inputs = sized(&shader, 64, 64);
    let verdict = Checker::new().tile(&inputs).unwrap();
    let [seam] = verdict.seams() else { panic!("{verdict:?}") };
    assert!(seam.to_string().starts_with("in the roughness, the top edge"), "{seam}");
    assert!(Checker::new().tile(&inputs.with_map(Map::Normal).unwrap()).unwrap().is_seamless());
}

#[test]
fn a_whole_number_stays_whole_in_a_sweep() {
    let shader = Shader::compile("m.tone", &source("@uniform n: int(0, 5, 0);", "height: n / 5;")).unwrap();
    let height = shader.with_map(Map::Height).unwrap();
    let mut inputs = sized(&height, 1, 1);
    assert!(inputs.set("n", 2.5).is_err());
    inputs.set("n", "0..5").unwrap();
    let film = screentone::Animation::of_frames(8, 10.0).unwrap();
    let levels: Vec<u8> =
        film.frames().map(|frame| draw(&height, &film.inputs(&inputs, frame)).rgba()[0]).collect();
    assert!(levels.iter().all(|level| level % 51 == 0) && levels[7] == 255, "{levels:?}");
}

#[cfg(feature = "glsl")]
#[test]
fn an_image_is_drawn_as_it_is_evaluated_and_can_give_no_nan() {
    use screentone::Texture;

    use crate::support::{distance, exact};

    let text = "@shader #m { @profile extended; @uniform photo: image;
        @fragment { color: texture(photo, uv); height: sqrt(texture_data(photo, uv).g); alpha: texture_alpha(photo, uv); } }";
    let empty = Shader::compile("m.tone", text).unwrap();
    assert!(empty.warnings()[0].message().contains("no picture is bound to `photo`"));

    let bytes: Vec<u8> = (0..4 * 8 * 4).map(|at| (at * 37 % 251) as u8).collect();
    let shader = empty.with_inputs(&[Texture::from_rgba(8, 4, &bytes).unwrap()]).unwrap();
    assert!(shader.warnings().is_empty());
    let mut renderer = Renderer::builder(&shader).alpha(true).build().unwrap();
    assert_eq!(renderer.render(&shader.inputs()).unwrap().rgba(), bytes);
    let larger = sized(&shader, 32, 16);
    for (index, pixel) in draw(&shader, &larger).rgba().chunks(4).enumerate() {
        let expected =
            exact(&larger, ((index % 32) as f64 + 0.5) / 32.0, 1.0 - ((index / 32) as f64 + 0.5) / 16.0);
        assert!(distance([0, 1, 2].map(|channel| pixel[channel].into()), expected) <= 1.0, "{index}");
    }

    let wild = [f32::NAN, -3.0, f32::INFINITY, 0.25].map(|green| [0.0, green, 0.0, 1.0]);
    let texture =
        Texture::from_rgba_f32(4, 1, wild.as_flattened()).unwrap().with_filter(screentone::Filter::Nearest);
    let height = empty.with_inputs(&[texture]).unwrap().with_map(Map::Height).unwrap();
    assert_eq!(
        Vec::from_iter(draw(&height, &height.inputs()).rgba().iter().step_by(4).copied()),
        [0, 0, 255, 128]
    );
}
