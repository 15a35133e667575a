//! gl-transitions.

use screentone::{Filter, Texture};

use super::hosts::quad;
use super::{agreed, compile, top_left, warnings};
use crate::support::sized;

const FADE: &str = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }";

#[test]
fn comments_give_the_defaults() {
    let shader = compile(&format!(
        "uniform float a; // = 4.0
        uniform vec2 b /* = vec2(1.) */, c /* = vec2(-.5, 2) */;
        uniform float d, e; // = 0.25; // Both.
        uniform vec3 f; // = 0.5
        uniform bool g; // = 1
        uniform ivec2 h; //= ivec2(10, 20)
        float late = a * ratio;
        vec4 mainImage(vec2 uv) {{ return vec4(late); }}
        {FADE}"
    ));
    let defaults: Vec<String> = shader
        .controls()
        .iter()
        .map(|control| format!("{}={:?}", control.name(), control.default()))
        .collect();
    for wanted in "a=[4.0] b=[1.0,1.0] c=[-0.5,2.0] d=[0.25] e=[0.25] f=[0.5,0.5,0.5] g=[1.0] h=[10.0,20.0] progress=[0.5]".split(' ') {
        assert!(defaults.contains(&wanted.replace(',', ", ")), "{wanted} is not among {defaults:?}");
    }
}

#[test]
fn progress_runs_from_the_first_picture_to_the_second_with_their_alpha() {
    let clear = Texture::from_rgba(1, 1, &[0, 100, 0, 55]).unwrap();
    let shader = compile(FADE).with_inputs(&[quad(), clear]).unwrap();
    assert_eq!((shader.inputs().size(), warnings(&shader).len()), ((2, 2), 0));
    let at = |progress| top_left(&shader, shader.inputs().set("progress", progress).unwrap());
    assert_eq!([0.0, 0.4, 1.0].map(at), [[255, 0, 0, 255], [153, 40, 0, 175], [0, 100, 0, 55]]);
}

#[test]
fn a_picture_of_another_shape_covers_the_frame_unless_the_fit_says_otherwise() {
    let reds: Vec<u8> = (1..17).flat_map(|column| [column, 0, 0, 255]).collect();
    let wide = Texture::from_rgba(8, 2, &reds).unwrap().with_filter(Filter::Nearest);
    let shader = compile(FADE).with_inputs(&[wide]).unwrap();
    let reds = |fit, width, height| {
        let mut inputs = sized(&shader, width, height);
        let image = agreed(&shader, inputs.set("progress", 0).unwrap().set("fit", fit).unwrap());
        image.rgba().iter().step_by(4).take(width as usize).copied().collect::<Vec<_>>()
    };
    assert_eq!(reds("cover", 2, 2), [4, 5]);
    assert_eq!(reds("stretch", 8, 8), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(reds("contain", 12, 2), [0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0]);
}

#[test]
fn a_misspelt_function_is_named() {
    let error = super::refusal(&FADE.replace("transition", "transiton"));
    assert!(format!("{error:?}").contains("define `vec4 transition(vec2 uv)`"), "{error:?}");
}
