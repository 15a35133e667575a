//! The Sound pass, whose `mainSound` is drawn with a pixel for each sample.

use crate::glsl::PassSource;
use crate::hosts::Provided;
use crate::{Formula, SAMPLE_RATE};

/// What a file draws if it has only sound.
pub const BLANK_PICTURE: &str = "void main() { gl_FragColor = vec4(0.0, 0.0, 0.0, 1.0); }\n";

const FIRST_SAMPLE: &str = "screentone_first_sample";

/// This comes before the author's text, where no macro of theirs can change it. Whole seconds are split off, so that
/// the time is as exact as a float can be however long the sound is. Any `main` of the author's is for the picture.
const CLOCK: &str = "int screentone_sample() {
    return screentone_first_sample + int(gl_FragCoord.y) * int(iResolution.x) + int(gl_FragCoord.x);
}
float screentone_seconds() {
    return float(screentone_sample() / 44100) + float(screentone_sample() % 44100) / 44100.0;
}
#define main screentone_picture
";

const _: () = assert!(SAMPLE_RATE == 44_100, "the GLSL above has this written in");

/// The pass with an entry for each form of `mainSound`: today's, and then the older one that has only the time.
pub fn forms(pass: &PassSource) -> [PassSource; 2] {
    let mut pass = pass.clone();
    let first = (Formula::TIME * f64::from(SAMPLE_RATE) + 0.5).floor();
    pass.declare(FIRST_SAMPLE, "int");
    pass.provided.push(Provided::new(FIRST_SAMPLE, "int", [first]));
    pass.before += CLOCK;
    ["screentone_sample(), screentone_seconds()", "screentone_seconds()"].map(|arguments| PassSource {
        after: format!(
            "#undef main\nvoid main() {{ gl_FragColor = vec4(mainSound({arguments}), 0.0, 1.0); }}\n"
        ),
        ..pass.clone()
    })
}
