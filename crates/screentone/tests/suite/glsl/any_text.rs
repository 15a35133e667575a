//! Any text either draws the same on every back end or is diagnosed.

use screentone::{Preset, Renderer};

use super::try_compile;
use crate::support::{BACKENDS, sized};

#[rustfmt::skip]
const SCRAPS: [&str; 40] = [
    "(", ")", "{", "}", "[", "]", ";", ",", ".", "?", ":", "\"", "\\", "\\\n", "\n#", "\n#if ",
    "\n#define ", "\n#include ", "/*", "//", "\n// @slider ", "“", "😀", "\0", "\r", "1", "1e", "0x", "1.",
    "++", "-", "float ", "struct ", "uniform ", "out ", "break;", "return;", "discard;", "iChannel0",
    "gl_FragColor",
];

#[test]
fn damaged_shaders_draw_or_are_diagnosed() {
    let whole = Preset::named("raymarch").unwrap().source();
    let words: Vec<&str> = whole.split_inclusive([' ', '(', ')', ';', ',', '\n']).collect();
    let rounds = screentone_testkit::random::seeds(300).end;
    let mut random = fastrand::Rng::with_seed(3);
    let mut drawn = 0;
    for _ in 0..rounds {
        let mut damaged = words.clone();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(..damaged.len());
            match random.u8(..11) {
                0 => damaged.truncate(at + 1),
                1 | 2 => damaged[at] = "",
                3 | 4 => damaged[at] = random.choice(&words).unwrap(),
                // This kind of damage compiles, and brings infinities and NaNs.
                5..8 => {
                    let product = damaged[at..].iter_mut().find(|word| **word == "* ");
                    product
                        .into_iter()
                        .for_each(|word| *word = random.choice(["/ ", "- ", "/ 0. * "]).unwrap());
                }
                _ => damaged.insert(at, random.choice(SCRAPS).unwrap()),
            }
        }
        let source = damaged.concat();
        match try_compile(&source) {
            Ok(shader) => {
                let draw = |&backend| {
                    let mut renderer =
                        Renderer::builder(&shader).backend(backend).max_steps(1000).build().unwrap();
                    renderer.render(&sized(&shader, 9, 5)).map_err(|error| error.code())
                };
                let results: Vec<_> = BACKENDS.iter().map(draw).collect();
                assert!(results.iter().all(|result| *result == results[0]), "{source}");
                drawn += 1;
            }
            Err(error) => {
                let message = error.diagnostics()[0].message();
                assert!(
                    !message.is_empty()
                        && !message.contains("screentone_")
                        && !message.contains("malformed program"),
                    "{error}\n{source}"
                );
            }
        }
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&drawn), "{drawn} of {rounds} compiled");
}
