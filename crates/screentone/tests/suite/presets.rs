//! What the presets' comments promise.

use std::f64::consts::TAU;

use screentone::{Checker, Preset, Renderer, Shader};

use crate::support::{distance, exact, extended_presets, material_presets};

fn places() -> impl Iterator<Item = f64> {
    (0..97).map(|index| (f64::from(index) + 0.37) / 97.0)
}

#[test]
fn each_has_a_description_and_no_warnings() {
    for preset in screentone::presets() {
        assert_eq!(Preset::named(preset.name()).unwrap(), preset);
        assert_eq!(preset.source().lines().next().unwrap(), format!("// {}", preset.description()));
        assert!(Shader::preset(preset.name()).unwrap().warnings().is_empty(), "{}", preset.name());
    }
}

#[test]
fn a_probe_of_each_has_the_rendered_colour_to_the_bit() {
    for preset in screentone::presets() {
        let shader = Shader::preset(preset.name()).unwrap();
        let mut inputs = shader.inputs();
        inputs.set_size(33, 19).unwrap().set_time(0.1).unwrap();
        let drawn = Renderer::builder(&shader).alpha(true).build().unwrap().render_floats(&inputs).unwrap();
        for (x, y) in [(32, 0), (13, 10)] {
            let colour = screentone::Inspector::new().probe(&inputs, x, y).unwrap().color();
            assert_eq!(colour, drawn[4 * (33 * y + x) as usize..][..4], "{} at {x},{y}", preset.name());
        }
    }
}

#[test]
fn the_guides_materials_cost_what_the_guides_say() {
    for (name, nodes) in [("halftone_dots", 92), ("contour_bands", 63)] {
        let cost = Shader::preset(name).unwrap().cost().unwrap();
        assert_eq!((cost.nodes(), cost.depth()), (nodes, 16), "{name}");
    }
}

#[test]
fn materials_tile_at_their_defaults() {
    let first = 1e-9;
    let last = 1.0 - 1e-9;
    for shader in material_presets() {
        let inputs = shader.inputs();
        for at in places() {
            assert!(distance(exact(&inputs, first, at), exact(&inputs, last, at)) < 0.1, "{shader:?} {at}");
            assert!(distance(exact(&inputs, at, first), exact(&inputs, at, last)) < 0.1, "{shader:?} {at}");
        }
    }
}

#[test]
fn materials_move_with_phase_and_loop_over_its_range() {
    for shader in material_presets() {
        let control = shader.controls().iter().find(|control| control.name() == "phase").unwrap();
        assert_eq!(control.range(), Some(0.0..=TAU));
        let change = |phase: f64| {
            let start = shader.inputs();
            let mut later = shader.inputs();
            later.set("phase", phase).unwrap();
            let points = places().map(|u| (u, (u * 13.0).fract()));
            points.map(|(u, v)| distance(exact(&start, u, v), exact(&later, u, v))).fold(0.0, f64::max)
        };
        assert!(change(2.0) > 20.0 && change(TAU) < 0.01, "{shader:?}");
    }
}

#[test]
fn extended_presets_tile_and_loop() {
    for shader in extended_presets() {
        let inputs = crate::support::sized(&shader, 256, 256);
        let tile = Checker::new().tile(&inputs).unwrap();
        assert!(tile.is_seamless(), "{shader:?}: {tile:?}");
        if shader.period().is_some() {
            assert!(Checker::new().looping(&inputs).unwrap().is_seamless(), "{shader:?}");
        }
    }
}

/// The ink of each pixel of a screen in black on white, in linear light.
fn ink(name: &str, (width, height): (u32, u32), values: &[(&str, f64)]) -> Vec<f64> {
    let shader = Shader::preset(name).unwrap();
    let mut inputs = crate::support::sized(&shader, width, height);
    inputs.set("paper", "#ffffff").unwrap().set("ink", "#000000").unwrap();
    for &(control, value) in values {
        inputs.set(control, value).unwrap();
    }
    let image = Renderer::new(&shader).unwrap().render(&inputs).unwrap();
    image.rgba().iter().step_by(4).map(|&red| 1.0 - (f64::from(red) / 255.0).powf(2.2)).collect()
}

#[test]
fn a_screen_lays_the_ink_that_its_tone_asks_for() {
    let screens: [(&str, &[(&str, f64)]); 7] = [
        ("dot_screen", &[]),
        ("dot_screen", &[("swing", 0.0)]),
        ("dot_screen", &[("swing", 0.0), ("across", 1.0), ("up", 0.0)]),
        ("dot_screen", &[("across", 20.0), ("up", 20.0)]),
        ("line_screen", &[]),
        ("line_screen", &[("lines", 4.0), ("bend", 4.0)]),
        ("line_screen", &[("lines", 20.0), ("bend", 0.0)]),
    ];
    for (name, values) in screens {
        for size in [(512, 512), (600, 300), (333, 470)] {
            for tone in [0.0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.98, 1.0] {
                let pixels = ink(name, size, &[values, &[("tone", tone)]].concat());
                let mean = pixels.iter().sum::<f64>() / pixels.len() as f64;
                assert!((mean - tone).abs() < 0.01, "{name} {values:?} {size:?}: {mean} for {tone}");
                if tone == 0.0 || tone == 1.0 {
                    assert!(pixels.iter().all(|&pixel| pixel == tone), "{name} {values:?} {size:?} {tone}");
                }
            }
        }
    }
}

#[test]
fn dots_are_round_and_tile_at_any_size() {
    for (width, height) in [(600, 300), (300, 600), (640, 360), (500, 370)] {
        // The corners of the picture hold the quarters of one dot, whose radius is measured along two edges.
        let pixels = ink("dot_screen", (width, height), &[("across", 3.0), ("up", 1.0), ("swing", 0.0)]);
        let inked = |step: usize| pixels.iter().step_by(step).take_while(|&&pixel| pixel > 0.5).count();
        let across = inked(1);
        let down = inked(width as usize);
        assert!(across > 20 && across.abs_diff(down) <= 1, "{width}x{height}: {across} by {down}");

        let inputs = crate::support::sized(&Shader::preset("dot_screen").unwrap(), width, height);
        assert!(Checker::new().tile(&inputs).unwrap().is_seamless(), "{width}x{height}");
    }
}

#[test]
fn a_slider_with_no_step_gets_one_that_suits_its_span() {
    for (span, step) in
        [(0.002, 0.00001), (0.01, 0.0001), (0.05, 0.01), (1.0, 0.01), (10.0, 0.1), (500.0, 1.0)]
    {
        let source =
            format!("@shader #a {{ @uniform x: float(0, {span}, 0); @fragment {{ color: #000; }} }}");
        assert_eq!(Shader::compile("a.tone", &source).unwrap().controls()[0].step(), Some(step), "{span}");
    }
}
