//! What the presets' comments promise.

use std::f64::consts::TAU;

use screentone::{Checker, Preset, Shader};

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
fn the_guides_materials_cost_what_the_guides_say() {
    for (name, nodes) in [("halftone_dots", 92), ("contour_bands", 63)] {
        let cost = Shader::preset(name).unwrap().cost().unwrap();
        assert_eq!((cost.nodes(), cost.depth()), (nodes, 16), "{name}");
    }
}

#[test]
fn materials_tile_at_their_defaults() {
    let (first, last) = (1e-9, 1.0 - 1e-9);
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
            let (start, mut later) = (shader.inputs(), shader.inputs());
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
