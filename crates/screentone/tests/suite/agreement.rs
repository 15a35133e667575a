//! Every back end gives the same bytes, and they are the evaluator's.

use fastrand::Rng;
use screentone::{Image, Inputs, Renderer, Shader};
use screentone_testkit::random::{random_extended, random_material};

use crate::support::{BACKENDS, distance, draw, exact, extended_presets, grey, material_presets, sized};

/// A move of u or v of some 16 steps of a 32-bit float near 1, and far less than a pixel.
const NUDGE: f64 = 1e-6;

/// Draws on every back end with each number of threads, and returns the one picture that they give.
fn draw_everywhere(shader: &Shader, inputs: &Inputs, thread_counts: &[usize]) -> Image {
    let expected = draw(shader, inputs);
    for &backend in BACKENDS.iter() {
        for &threads in thread_counts {
            let mut renderer = Renderer::builder(shader).backend(backend).threads(threads).build().unwrap();
            assert_eq!(renderer.backend(), backend);
            let image = renderer.render(inputs).unwrap();
            assert_eq!(image, expected, "{backend} on {threads} threads: {inputs:?}\n{}", shader.source());
        }
    }
    expected
}

#[derive(Debug, Default)]
struct Tally {
    compared: usize,
    skipped: usize,
}

impl Tally {
    /// Requires each pixel to be within 1/255 of the evaluator's unrounded colour at its centre.
    ///
    /// A pixel is at a discontinuity, and is skipped, if the evaluator's own colour changes by more than
    /// a quarter of that when the point is nudged. The picture has no say in which are skipped.
    fn compare(&mut self, shader: &Shader, inputs: &Inputs, image: &Image) {
        let (width, height) = inputs.size();
        assert_eq!((image.width(), image.height()), (width, height));
        assert_eq!(image.rgba().len(), (width * height * 4) as usize);
        for (index, &[r, g, b, alpha]) in (0..).zip(image.rgba().as_chunks().0) {
            assert!(alpha == 255 || shader.source().contains("alpha:"));
            let u = (f64::from(index % width) + 0.5) / f64::from(width);
            let v = 1.0 - (f64::from(index / width) + 0.5) / f64::from(height);
            let expected = exact(inputs, u, v);
            let nudged = [(u - NUDGE, v), (u + NUDGE, v), (u, v - NUDGE), (u, v + NUDGE)];
            if nudged.iter().any(|&(u, v)| distance(exact(inputs, u, v), expected) > 0.25) {
                self.skipped += 1;
                continue;
            }
            self.compared += 1;
            let drawn = [r, g, b].map(f64::from);
            assert!(
                distance(drawn, expected) <= 1.0,
                "{drawn:?}, not {expected:?}, at ({u}, {v}) with {inputs:?}\n{}",
                shader.source()
            );
        }
    }

    fn require_most_compared(&self) {
        assert!(self.compared > 0 && self.skipped * 50 <= self.compared, "{self:?}");
    }
}

fn shuffle_controls(shader: &Shader, inputs: &mut Inputs, rng: &mut Rng) {
    for control in shader.controls() {
        let Some((min, max)) = control.range().map(|range| range.into_inner()) else {
            inputs.set(control.name(), format!("#{:06x}", rng.u32(..1 << 24)).as_str()).unwrap();
            continue;
        };
        let value = (min + (max - min) * rng.f64()).min(max);
        inputs.set(control.name(), if control.type_name() == "int" { value.round() } else { value }).unwrap();
    }
}

#[test]
fn presets_agree_at_every_size_and_thread_count() {
    let mut rng = Rng::with_seed(1);
    for shader in material_presets() {
        let mut tally = Tally::default();
        for (width, height) in [(1, 1), (1, 37), (37, 1), (7, 3), (15, 17), (16, 16), (33, 9), (131, 67)] {
            let mut inputs = sized(&shader, width, height);
            tally.compare(&shader, &inputs, &draw_everywhere(&shader, &inputs, &[1, 2, 5]));
            shuffle_controls(&shader, &mut inputs, &mut rng);
            inputs.set_time(rng.f64() * 20.0).unwrap();
            tally.compare(&shader, &inputs, &draw_everywhere(&shader, &inputs, &[1, 3]));
        }
        tally.require_most_compared();
    }
}

#[test]
fn pictures_of_many_tiles_agree() {
    for shader in material_presets() {
        for (width, height) in [(1031, 263), (Inputs::MAX_SIDE, 1), (1, Inputs::MAX_SIDE)] {
            draw_everywhere(&shader, &sized(&shader, width, height), &[1, 7]);
        }
    }
}

#[test]
fn random_materials_agree() {
    let mut rng = Rng::with_seed(2);
    let mut tally = Tally::default();
    let mut varied = 0;
    for round in 0..400 {
        let shader = Shader::compile("random.tone", &random_material(&mut rng)).unwrap();
        let (width, height) = if round % 20 == 0 { (1, 1) } else { (rng.u32(1..40), rng.u32(1..12)) };
        let mut inputs = sized(&shader, width, height);
        shuffle_controls(&shader, &mut inputs, &mut rng);
        let image = draw_everywhere(&shader, &inputs, &[1, 3]);
        tally.compare(&shader, &inputs, &image);
        varied += usize::from(image.rgba().chunks(4).any(|pixel| pixel != &image.rgba()[..4]));
    }
    tally.require_most_compared();
    assert!(varied >= 150, "only {varied} pictures were more than one flat colour");
}

#[test]
fn random_extended_materials_agree() {
    let mut rng = Rng::with_seed(3);
    let mut tally = Tally::default();
    let mut accepted = 0;
    while accepted < 250 {
        let Ok(shader) = Shader::compile("random.tone", &random_extended(&mut rng)) else { continue };
        accepted += 1;
        let mut inputs = sized(&shader, rng.u32(1..20), rng.u32(1..8));
        shuffle_controls(&shader, &mut inputs, &mut rng);
        inputs.set_time(rng.f64() * 9.0).unwrap();
        tally.compare(&shader, &inputs, &draw_everywhere(&shader, &inputs, &[2]));
    }
    assert!(tally.compared > 5000 && tally.skipped * 10 <= tally.compared, "{tally:?}");
}

#[test]
fn extended_presets_agree() {
    let mut rng = Rng::with_seed(4);
    for shader in extended_presets() {
        draw_everywhere(&shader, &sized(&shader, 131, 67), &[1, 3]);
        // The evaluator has no pixel to fade over.
        let hard = Shader::compile("hard.tone", &shader.source().replace("aastep", "step")).unwrap();
        let mut inputs = sized(&hard, 23, 17);
        let mut tally = Tally::default();
        shuffle_controls(&hard, &mut inputs, &mut rng);
        inputs.set_time(rng.f64() * 20.0).unwrap();
        tally.compare(&hard, &inputs, &draw_everywhere(&hard, &inputs, &[2]));
        assert!(tally.skipped * 10 <= tally.compared, "{tally:?} {hard:?}");
    }
}

#[test]
fn an_antialiased_step_covers_its_share_of_a_pixel() {
    let shader = grey("@profile extended;", "aastep(.4375, uv_u)");
    let reds: Vec<u8> =
        draw(&shader, &sized(&shader, 4, 2)).rgba().iter().step_by(4).take(4).copied().collect();
    // A quarter of the second pixel is past the edge, and 255 * .25^(1 / 2.2) is 136.
    assert_eq!(reds, [0, 136, 255, 255]);
}

#[test]
fn an_angle_ignores_the_sign_of_a_zero() {
    let shader = grey("@profile extended;", ".5 + atan2(-floor(uv_v * 4), -floor(uv_u * 4)) / 7");
    let inputs = sized(&shader, 4, 4);
    let mut tally = Tally::default();
    tally.compare(&shader, &inputs, &draw_everywhere(&shader, &inputs, &[1]));
    assert_eq!(tally.compared, 16);
}

#[test]
fn only_the_pixels_on_a_jump_are_skipped() {
    let shader = grey("", "fract(fract(uv_u) * 2)");
    let inputs = sized(&shader, 5, 1);
    let mut tally = Tally::default();
    tally.compare(&shader, &inputs, &draw(&shader, &inputs));
    assert_eq!((tally.compared, tally.skipped), (4, 1));
}
