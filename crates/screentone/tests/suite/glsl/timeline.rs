//! Values, images and keys that change at a time, and the feedback that replays them.

use screentone::{Animation, ErrorKind, Inputs, Progress, Renderer, Shader, Texture};

use super::{compile, with_body};
use crate::support::sized;

/// Each step adds to red the control, to green the image, to blue the mouse, and to alpha whether space is held.
fn summing() -> (Shader, Inputs) {
    let source = with_body(
        "#iChannel0 \"self\"\n#iChannel2 \"keyboard\"\nuniform float flow;",
        "o = texelFetch(iChannel0, ivec2(0), 0)
           + vec4(flow, texelFetch(iChannel1, ivec2(0), 0).r, iMouse.x, texelFetch(iChannel2, ivec2(32, 0), 0).r);",
    );
    let shader = compile(&source);
    let mut inputs = sized(&shader, 1, 1);
    inputs.set_step_rate(1.0).unwrap();
    (shader, inputs)
}

fn red(level: f32) -> Texture {
    Texture::from_rgba_f32(1, 1, &[level, 0.0, 0.0, 1.0]).unwrap()
}

/// A renderer that tells how many steps each picture took.
struct Counting {
    renderer: Renderer,
    progress: Progress,
}

impl Counting {
    fn new(shader: &Shader) -> Self {
        let progress = Progress::new();
        Self {
            renderer: Renderer::builder(shader).alpha(true).progress(&progress).build().unwrap(),
            progress,
        }
    }

    /// Returns the pixel, and the steps that were drawn for it. A new renderer must give the same pixel.
    #[track_caller]
    fn draw(&mut self, inputs: &mut Inputs, seconds: f64) -> (Vec<f32>, u64) {
        let pixel = self.renderer.render_floats(inputs.set_time(seconds).unwrap()).unwrap();
        assert_eq!(pixel, Self::new(inputs.shader()).renderer.render_floats(inputs).unwrap());
        (pixel, self.progress.rows() - 1)
    }
}

#[test]
fn feedback_sees_each_step_as_it_was() {
    let (shader, mut inputs) = summing();
    // The order in which changes are made does not matter.
    inputs.change("flow", 4.0, 100).unwrap().change("flow", 2.0, 10).unwrap().set("flow", 1).unwrap();
    inputs
        .set_texture("iChannel1", &red(2.0))
        .unwrap()
        .change_texture("iChannel1", 3.0, &red(-20.0))
        .unwrap();
    inputs.change("iMouse", 1.0, [3.0, 0.0, 0.0, 0.0]).unwrap().press_key(32, 1.0..3.0).unwrap();
    let mut counting = Counting::new(&shader);
    assert_eq!(counting.draw(&mut inputs, 4.0), (vec![122.0, -34.0, 12.0, 2.0], 5));
    assert_eq!(counting.draw(&mut inputs, 1.0), (vec![2.0, 4.0, 3.0, 1.0], 2));
    assert_eq!(inputs.get("flow"), Some(&[1.0][..]));
    assert_eq!(inputs.set_time(3.0).unwrap().get("flow"), Some(&[10.0][..]));
}

#[test]
fn a_change_in_the_future_costs_no_replay() {
    let (shader, mut inputs) = summing();
    let mut counting = Counting::new(&shader);
    inputs.set_texture("iChannel1", &red(0.0)).unwrap();
    assert_eq!(counting.draw(&mut inputs, 0.0).1, 1);
    let kernels = counting.renderer.kernels_compiled();
    let mut sum = 0.0;
    for step in 1..20 {
        let seconds = f64::from(step);
        inputs.change("flow", seconds, seconds).unwrap().change("iMouse", seconds, [seconds; 4]).unwrap();
        inputs.change_texture("iChannel1", seconds, &red(step as f32)).unwrap();
        inputs.press_key(32, seconds..seconds + 0.5).unwrap();
        sum += step as f32;
        assert_eq!(counting.draw(&mut inputs, seconds), (vec![sum, sum, sum, step as f32], 1));
    }
    assert_eq!(counting.renderer.kernels_compiled(), kernels);
}

#[test]
fn a_change_in_the_past_is_replayed() {
    type Edit = fn(&mut Inputs) -> Result<&mut Inputs, screentone::Error>;
    let edits: [(Edit, [f32; 4]); 6] = [
        (|inputs| inputs.set("flow", 1), [43.0, 0.0, 0.0, 0.0]),
        (|inputs| inputs.change("flow", 1.0, 1), [42.0, 0.0, 0.0, 0.0]),
        (|inputs| inputs.change("iMouse", 5.0, [1.0; 4]), [40.0, 0.0, 2.0, 0.0]),
        (|inputs| inputs.set_texture("iChannel1", &red(1.0)), [40.0, 7.0, 0.0, 0.0]),
        (|inputs| inputs.change_texture("iChannel1", 5.0, &red(1.0)), [40.0, 2.0, 0.0, 0.0]),
        (|inputs| inputs.press_key(32, 2.0..4.0), [40.0, 0.0, 0.0, 2.0]),
    ];
    for (edit, expected) in edits {
        let (shader, mut inputs) = summing();
        let mut counting = Counting::new(&shader);
        counting.draw(inputs.change("flow", 3.0, 10).unwrap(), 5.0);
        assert_eq!(counting.draw(edit(&mut inputs).unwrap(), 6.0), (expected.to_vec(), 7));
    }
}

#[test]
fn a_frame_number_that_is_set_to_its_first_value_is_still_a_change() {
    let shader =
        compile(&with_body("#iChannel0 \"self\"", "o = texelFetch(iChannel0, ivec2(0), 0) + float(iFrame);"));
    let mut inputs = sized(&shader, 1, 1);
    let mut counting = Counting::new(&shader);
    assert_eq!(counting.draw(inputs.set_step_rate(1.0).unwrap(), 3.0).0[0], 6.0);
    assert_eq!(counting.draw(inputs.set("iFrame", 0).unwrap(), 4.0).0[0], 0.0);
}

#[test]
fn a_film_without_feedback_follows_its_changes_too() {
    let shader = compile(&with_body("uniform float level;", "o = vec4(level);"));
    let mut inputs = sized(&shader, 1, 1);
    inputs.change("level", 0.2, 1).unwrap();
    let film = Animation::of_frames(4, 10.0).unwrap();
    let mut frames = Vec::new();
    Renderer::new(&shader)
        .unwrap()
        .write_animation(&inputs, &film, screentone::Format::Rgba, &mut frames)
        .unwrap();
    assert_eq!(Vec::from_iter(frames.into_iter().step_by(4)), [0, 0, 255, 255]);
}

#[test]
fn a_bad_change_is_refused() {
    let (_, mut inputs) = summing();
    for seconds in [-1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(inputs.change("flow", seconds, 1).unwrap_err().kind(), ErrorKind::Input);
    }
    for name in ["iTime", "iFrameRate", "flaw"] {
        assert_eq!(inputs.change(name, 1.0, 1).unwrap_err().kind(), ErrorKind::Uniform, "{name}");
    }
    assert_eq!(inputs.change_texture("iChannel0", 1.0, &red(0.0)).unwrap_err().kind(), ErrorKind::Uniform);
}
