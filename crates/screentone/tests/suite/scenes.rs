//! Scenes, drawn. `bench/gl_scene.py` compares them with Mesa's.

use std::time::Duration;

use screentone::{
    Animation, Backend, Cancel, Format, Image, Inspector, Output, Progress, Renderer, Shader, Target,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{BACKENDS, draw, grey, sized};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
/// The background's light is a half.
const BACKGROUND: [u8; 4] = [0, 0, 186, 255];

/// A card with any other keys. It is a square from -1 to 1 that faces the camera, and as it is it just fills the picture.
fn card(material: &str, keys: Value) -> Value {
    let mut node = json!({
        "type": "mesh", "parentId": null, "visible": true, "geometryId": "card", "materialId": material,
        "translation": [0, 0, 0], "rotationXYZW": [0, 0, 0, 1], "scale": [1, 1, 1],
    });
    node.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    node
}

fn stage(mut nodes: Vec<Value>) -> Value {
    for (index, node) in nodes.iter_mut().enumerate() {
        node["id"] = format!("n{index}").into();
    }
    let unlit = |id, color| json!({ "id": id, "type": "unlit", "colorSpace": "linear", "color": color });
    json!({
        "format": "barocss-gpu-engine-scene", "version": 0, "id": "stage",
        "coordinateSystem": "right-handed-y-up", "positionUnit": "scene", "background": [0, 0, 0.5],
        "camera": { "eye": [0, 0, 1], "target": [0, 0, 0], "up": [0, 1, 0], "fovYDegrees": 90, "near": 0.5, "far": 4 },
        "geometries": [{
            "format": "barocss-gpu-triangle-geometry", "version": 0, "id": "card",
            "coordinateSystem": "right-handed-y-up", "positionUnit": "scene", "winding": "ccw",
            "positions": [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0], "normals": [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1],
            "uvs": [0, 0, 1, 0, 1, 1, 0, 1], "indices": [0, 1, 2, 0, 2, 3],
        }],
        "materials": [unlit("red", [1, 0, 0]), unlit("green", [0, 1, 0])],
        "nodes": nodes,
    })
}

/// Binds the first material to `red`, and any second to `green`.
fn bound(scene: &Value, materials: &[(&Shader, Value)]) -> Shader {
    bind(scene, materials).unwrap()
}

fn bind(scene: &Value, materials: &[(&Shader, Value)]) -> Result<Shader, screentone::Error> {
    let entry = |((material, uniforms), id): (&(&Shader, Value), &str)| {
        let ir: Value = serde_json::from_str(&material.export(Target::Ir).unwrap()).unwrap();
        json!({ "materialId": id, "material": ir, "uniforms": uniforms })
    };
    let bindings = json!({
        "format": "barocss-gpu-engine-uv-repeating-material-bindings", "version": 0, "sceneId": "stage",
        "bindings": Vec::from_iter(materials.iter().zip(["red", "green"]).map(entry)),
    });
    Shader::scene("stage.json", &scene.to_string(), Some(&bindings.to_string()))
}

fn unlit(scene: &Value) -> Shader {
    Shader::scene("stage.json", &scene.to_string(), None).unwrap()
}

fn pixels(scene: &Shader, width: u32, height: u32) -> Vec<[u8; 4]> {
    draw(scene, &sized(scene, width, height)).rgba().as_chunks().0.into()
}

/// A card that lies level below the eye, and reaches behind it and past the far plane.
fn floor(material: &str) -> Value {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    card(
        material,
        json!({ "rotationXYZW": [-half, 0, 0, half], "scale": [8, 8, 1], "translation": [0, -0.25, 0] }),
    )
}

/// Two materials, one with derivatives, on cards that cut through each other and through both planes.
fn busy() -> Shader {
    let leaning = json!({ "rotationXYZW": [0.2, 0.4, 0.4, 0.8], "translation": [0.1, 0, -0.3] });
    let dots =
        grey("@uniform phase: float(0, 1, 0);", "fract(fract(uv_u) * 9 + phase) * fract(fract(uv_v) * 7)");
    let rings = grey("@profile extended;", "aastep(0, sin(length(uv - .5) * 40))");
    bound(&stage(vec![floor("red"), card("green", leaning)]), &[(&dots, json!({})), (&rings, json!({}))])
}

fn greatest_difference(a: &Image, b: &Image) -> u8 {
    a.rgba().iter().zip(b.rgba()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn a_card_that_fills_the_picture_shows_its_material_as_that_is_drawn_alone() {
    let cases = [("halftone_dots", "density", 3), ("truchet", "tiles", 3), ("ripples", "", 0)];
    for (preset, name, value) in cases {
        let material = Shader::preset(preset).unwrap();
        let mut alone = sized(&material, 64, 64);
        let mut uniforms = json!({});
        if !name.is_empty() {
            alone.set(name, value).unwrap();
            uniforms[name] = value.into();
        }
        let scene = bound(&stage(vec![card("red", json!({}))]), &[(&material, uniforms)]);
        for (seconds, samples) in [(0.0, 1), (1.7, 1), (100.3, 2)] {
            let picture = |inputs: &mut screentone::Inputs| {
                let mut renderer = Renderer::builder(inputs.shader()).samples(samples).build().unwrap();
                renderer.render(inputs.set_time(seconds).unwrap()).unwrap()
            };
            let difference = greatest_difference(&picture(&mut alone), &picture(&mut sized(&scene, 64, 64)));
            assert!(difference <= 1, "{preset} at {seconds} s differs by {difference}");
        }
    }
}

#[test]
fn a_binding_sets_a_colour_and_a_surface_is_opaque() {
    let source =
        "@shader #ink { @profile extended; @uniform ink: color(#F00); @fragment { color: ink; alpha: .5; } }";
    let material = Shader::compile("ink.tone", source).unwrap();
    let scene = bound(&stage(vec![card("red", json!({}))]), &[(&material, json!({ "ink": "#20A0F0" }))]);
    let picture = Renderer::builder(&scene).alpha(true).build().unwrap().render(&sized(&scene, 1, 1));
    assert_eq!(picture.unwrap().rgba(), [0x20, 0xa0, 0xf0, 255]);
}

#[test]
fn a_binding_sets_whole_numbers_and_choices_but_has_no_image_to_give() {
    let scene = stage(vec![card("red", json!({}))]);
    let declarations = "@profile extended; @uniform rows: int(0, 4, 0); @uniform bond: choice(none, some);";
    let material = grey(declarations, "clamp(rows * bond / 8, 0, 1)");
    let chosen = bound(&scene, &[(&material, json!({ "rows": 4, "bond": "some" }))]);
    assert_eq!(pixels(&chosen, 1, 1), [[186, 186, 186, 255]]);

    let source =
        "@shader #p { @profile extended; @uniform photo: image; @fragment { color: texture(photo, uv); } }";
    let error = bind(&scene, &[(&Shader::compile("p.tone", source).unwrap(), json!({}))]).unwrap_err();
    assert!(error.code() == "MATERIAL" && error.to_string().contains("reads the image `photo`"), "{error}");
}

#[test]
fn the_nearest_front_face_between_the_planes_is_seen() {
    let at = |material, z: f64| card(material, json!({ "translation": [0, 0, z], "scale": [9, 9, 1] }));
    let cases = [
        (vec![], BACKGROUND),
        (vec![at("red", 0.0), at("green", -1.0)], RED),
        (vec![at("red", -1.0), at("green", 0.0)], GREEN),
        (vec![at("red", 0.51), at("green", 0.49)], GREEN),
        (vec![at("red", -2.99)], RED),
        (vec![at("red", -3.01)], BACKGROUND),
        (vec![at("red", 2.0)], BACKGROUND),
        (vec![card("red", json!({ "rotationXYZW": [0, 1, 0, 0] }))], BACKGROUND),
        (vec![card("red", json!({ "visible": false })), at("green", -1.0)], GREEN),
    ];
    for (index, (nodes, colour)) in cases.into_iter().enumerate() {
        assert_eq!(pixels(&unlit(&stage(nodes)), 5, 5), [colour; 25], "case {index}");
    }
}

#[test]
fn the_first_of_two_surfaces_in_one_plane_is_drawn_whole() {
    let leaning = |material, size: f64| {
        card(material, json!({ "rotationXYZW": [0.2, 0.4, 0.4, 0.8], "scale": [size, size, 1] }))
    };
    let alone = pixels(&unlit(&stage(vec![leaning("red", 0.4)])), 60, 60);
    let both = pixels(&unlit(&stage(vec![leaning("red", 0.4), leaning("green", 7.0)])), 60, 60);
    assert!(alone.contains(&RED) && both.contains(&GREEN));
    assert!(alone.iter().zip(both).all(|(&alone, both)| (alone == RED) == (both == RED)));
}

#[test]
fn a_clipped_floor_has_no_cracks_and_its_uvs_are_in_perspective() {
    let mut scene = stage(vec![floor("red")]);
    scene["camera"]["near"] = 1e-4.into();
    let scene = bound(&scene, &[(&grey("", "clamp(uv_v, 0, 1)"), json!({}))]);
    let floats = Renderer::new(&scene).unwrap().render_floats(&sized(&scene, 63, 64)).unwrap();
    for (row, line) in floats.as_chunks::<4>().0.chunks(63).enumerate() {
        let fall = (row as f32 + 0.5) / 32.0 - 1.0;
        let distance = 0.25 / fall;
        let light = if (0.0..4.0).contains(&distance) { 0.5 + (distance - 1.0) / 16.0 } else { 0.0 };
        assert!(line.iter().all(|pixel| (pixel[0].powf(2.2) - light).abs() < 1e-5), "row {row}");
    }
}

#[test]
fn a_material_that_wraps_at_an_edge_leaves_no_specks_along_it() {
    // The card's left edge is a thousandth of a pixel to the right of a column's centres, and is rounded onto them.
    let shifted = card("red", json!({ "translation": [0.125 + 0.00025, 0, 0] }));
    let scene = bound(&stage(vec![shifted]), &[(&grey("", "fract(uv_u)"), json!({}))]);
    assert_eq!(pixels(&scene, 8, 8)[8], [0, 0, 0, 255]);
}

#[test]
fn samples_are_averaged_as_light_and_alpha_leaves_the_background_out() {
    let scene = unlit(&stage(vec![card("red", json!({ "translation": [-1, 0, 0] }))]));
    let row = |alpha| {
        let mut renderer = Renderer::builder(&scene).samples(4).alpha(alpha).build().unwrap();
        renderer.render(&sized(&scene, 3, 3)).unwrap().rgba().as_chunks().0[..3].to_vec()
    };
    assert_eq!(row(false), [RED, [186, 0, 136, 255], BACKGROUND]);
    assert_eq!(row(true), [RED, [255, 0, 0, 128], [0; 4]]);
}

#[test]
fn every_back_end_and_number_of_threads_gives_the_same_bytes() {
    let scene = busy();
    for &backend in BACKENDS.iter() {
        for threads in [1, 3] {
            let mut renderer =
                Renderer::builder(&scene).backend(backend).threads(threads).samples(3).build().unwrap();
            let floats = renderer.render_floats(sized(&scene, 91, 53).set_time(0.7).unwrap()).unwrap();
            let digest = Sha256::digest(Vec::from_iter(floats.iter().flat_map(|float| float.to_le_bytes())));
            assert_eq!(&format!("{digest:x}")[..16], "4763c93c7e9e88ca", "{backend} on {threads}");
        }
    }
}

#[test]
fn bands_make_the_same_picture_as_one_piece_does() {
    let scene = busy();
    // With an odd height, the bands part in the middle of quads.
    let mut inputs = sized(&scene, 150, 101);
    inputs.set_scale(7.0).unwrap();
    let progress = Progress::new();
    let mut renderer = Renderer::builder(&scene).threads(1).progress(&progress).build().unwrap();
    let mut file = Vec::new();
    renderer.write(&inputs, Output::from(Format::Png).depth(16), &mut file).unwrap();
    assert_eq!(progress.fraction(), 1.0);
    let streamed = image::load_from_memory(&file).unwrap().into_rgba16().into_raw();
    assert!(streamed == renderer.render_16(&inputs).unwrap());
}

#[test]
fn dither_carries_on_from_tile_to_tile() {
    let material = grey("", ".3");
    let scene = bound(&stage(vec![card("red", json!({ "scale": [90, 1, 1] }))]), &[(&material, json!({}))]);
    let file = |shader| {
        let mut file = Vec::new();
        let output = Output::from(Format::Png).dither(true);
        Renderer::new(shader).unwrap().write(&sized(shader, 300, 8), output, &mut file).unwrap();
        file
    };
    assert!(file(&scene) == file(&material));
}

#[test]
fn a_scene_repeats_when_all_the_materials_that_it_shows_do() {
    let looping = |seconds: f64| grey(&format!("@profile extended; @loop {seconds};"), "fract(time)");
    let period = |first, second, is_shown: bool| {
        let cards = stage(vec![card("red", json!({})), card("green", json!({ "visible": is_shown }))]);
        bound(&cards, &[(&looping(first), json!({})), (&looping(second), json!({}))]).period()
    };
    assert_eq!(period(4.0, 6.0, true), Some(12.0));
    assert_eq!(period(4.0, 6.0, false), Some(4.0));
    assert_eq!(period(4.0, 4.013, true), None);
    let both = stage(vec![card("red", json!({})), card("green", json!({}))]);
    let apart = bound(&both, &[(&looping(4.0), json!({})), (&looping(4.013), json!({}))]);
    let refusal = Animation::looping(&apart, 30.0).unwrap_err().to_string();
    assert!(refusal.contains("`red` repeats in 4 s, `green` repeats in 4.013 s"), "{refusal}");
    let source = "@shader #g { @profile extended; @loop 4.013; @fragment { color: #888; emission: #f00 * fract(time); } }";
    let glowing = Shader::compile("glowing.tone", source).unwrap();
    assert_eq!(bound(&both, &[(&looping(4.0), json!({})), (&glowing, json!({}))]).period(), Some(4.0));
    let still = unlit(&stage(vec![]));
    assert!(Animation::looping(&still, 30.0).unwrap_err().to_string().contains("bind materials that move"));
}

#[test]
fn a_scene_can_be_stopped() {
    let scene = busy();
    let cancel = Cancel::new();
    cancel.cancel();
    let mut cancelled = Renderer::builder(&scene).cancel(&cancel).build().unwrap();
    assert_eq!(cancelled.render(&scene.inputs()).unwrap_err().code(), "CANCELLED");
    let mut hurried =
        Renderer::builder(&scene).samples(32).timeout(Duration::from_millis(20)).build().unwrap();
    assert_eq!(hurried.render(&sized(&scene, 4000, 4000)).unwrap_err().code(), "TIMEOUT");
}

#[test]
fn what_only_a_shader_can_do_is_refused() {
    let scene = busy();
    let errors = [
        scene.export(Target::Glsl).unwrap_err(),
        scene.export(Target::Bundle).unwrap_err(),
        scene.showing("color", None, 1).unwrap_err(),
        scene.inputs().set("phase", 0.5).unwrap_err(),
        scene.inputs().evaluate(0.5, 0.5).unwrap_err(),
        Inspector::new().probe(&scene.inputs(), 0, 0).unwrap_err(),
        Renderer::builder(&scene).backend(Backend::Gpu).build().unwrap_err(),
        Shader::compile("stage.json", scene.source()).unwrap_err(),
    ];
    for error in errors {
        assert!(error.to_string().contains("`stage.json` is a scene"), "{error}");
    }
}

#[test]
fn an_extended_material_repeats_over_uvs_that_pass_one() {
    let mut scene = stage(vec![card("red", json!({}))]);
    scene["geometries"][0]["uvs"] = json!([-1, 0, 1, 0, 1, 2, -1, 2]);
    let [base, extended] =
        [("", "fract(uv_u) * fract(uv_v)"), ("@profile extended;", "uv_u * uv_v")].map(|(profile, level)| {
            let shader = bound(&scene, &[(&grey(profile, level), json!({}))]);
            draw(&shader, &sized(&shader, 16, 16))
        });
    assert_eq!(base, extended);

    let ir: Value =
        serde_json::from_str(&grey("@profile extended;", "uv_u").export(Target::Ir).unwrap()).unwrap();
    let bindings = json!({
        "format": "barocss-gpu-engine-uv-repeating-material-bindings", "version": 0, "sceneId": "stage",
        "bindings": [{ "materialId": "red", "material": ir, "uniforms": {} }],
    });
    let wraps = |scene: &Value| {
        screentone::bind(&scene.to_string(), &bindings.to_string())
            .unwrap()
            .contains("material_color(fract(v_engine_uv))")
    };
    assert!(wraps(&scene) && !wraps(&stage(vec![card("red", json!({}))])));
}
