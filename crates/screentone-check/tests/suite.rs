//! Seams and cost. The shaders are in the folders beside this file, each with its verdict.

use screentone::{Checker, Shader, Verdict};
use screentone_check::{Seam, Span, abrupt_join, looping_of_frames, tiling_of_pixels};
use screentone_testkit::cases::{self, Case, Finding};

fn compile(case: &Case) -> Shader {
    let shader = Shader::compile(&case.path.to_string_lossy(), case.source);
    shader.unwrap_or_else(|error| panic!("{}: {error}", case.name))
}

fn describe(verdict: &Verdict) -> Vec<Finding> {
    if verdict.is_proved() {
        vec![Finding::new("proved")]
    } else if verdict.is_seamless() {
        vec![Finding::new("sampled")]
    } else {
        verdict.seams().iter().map(|seam| Finding::new(format!("seam: {seam}"))).collect()
    }
}

#[test]
fn tiles() {
    cases::run("tests/tile", |case| describe(&Checker::new().tile(&compile(case).inputs()).unwrap()));
}

#[test]
fn loops() {
    cases::run("tests/loop", |case| describe(&Checker::new().looping(&compile(case).inputs()).unwrap()));
}

#[test]
fn operations() {
    cases::run("tests/operations", |case| match compile(case).operations() {
        Some(count) => vec![Finding::new(format!("at most {count}"))],
        None => vec![Finding::new("no bound")],
    });
}

#[test]
fn an_outline_may_graze_the_join() {
    for (preset, values) in [
        ("cells", &[("count", 13.0)][..]),
        ("cells", &[("count", 5.0), ("wall", 0.05)]),
        ("line_screen", &[("lines", 67.0), ("tone", 0.8), ("bend", 0.2)]),
    ] {
        let mut inputs = Shader::preset(preset).unwrap().inputs();
        inputs.set_size(128, 128).unwrap();
        for &(name, value) in values {
            inputs.set(name, value).unwrap();
        }
        assert_eq!(Checker::new().tile(&inputs).unwrap().seams(), [], "{preset} with {values:?}");
    }
}

fn grey(level: u32) -> [u8; 4] {
    [level as u8, level as u8, level as u8, 255]
}

/// The spans and the sizes of some seams.
fn jumps(seams: impl IntoIterator<Item = Seam>) -> Vec<(Span, u8)> {
    seams.into_iter().map(|seam| (seam.span, seam.levels)).collect()
}

#[test]
fn pixels_and_frames_may_change_across_the_join_as_fast_as_beside_it() {
    let ramp: fn(u32) -> u32 = |at| 10 * at;
    let hill: fn(u32) -> u32 = |at| 10 * at.min(16 - at);
    let picture = |level: fn(u32) -> u32| (0..16 * 16).map(|at| grey(level(at % 16))).collect::<Vec<_>>();
    assert_eq!(jumps(tiling_of_pixels(16, &picture(ramp)).unwrap().seams), [(Span::Width, 150)]);
    assert_eq!(jumps(tiling_of_pixels(16, &picture(hill)).unwrap().seams), []);

    let frames = |level: fn(u32) -> u32| [14, 15, 0, 1].map(|frame| vec![grey(level(frame)); 16]);
    assert_eq!(jumps(looping_of_frames(4, frames(ramp)).unwrap().seams), [(Span::Period, 150)]);
    assert_eq!(jumps(looping_of_frames(4, frames(hill)).unwrap().seams), []);
}

#[test]
fn an_image_has_a_seam_only_across_its_gradient() {
    let sky = |[_, y]: [u32; 2]| grey(10 * y);
    assert_eq!(jumps(abrupt_join(Span::Height, [8, 16], sky)), [(Span::Height, 150)]);
    assert_eq!(jumps(abrupt_join(Span::Width, [8, 16], sky)), []);
}
