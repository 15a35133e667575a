//! Whatever the text, it compiles or is diagnosed.

mod support;

use fastrand::Rng;
use screentone_material::Material;
use screentone_testkit::random::random_material;
use support::grey;

const PIECES: [&str; 40] = [
    "(",
    ")",
    ",",
    ";",
    ":",
    "@",
    "{",
    "}",
    "-",
    "*",
    "/",
    "#",
    "#fff",
    ".",
    "e",
    "0,5",
    "1000",
    "*999",
    "1e-9",
    "uv_u",
    "k0",
    "v0",
    "f0(",
    "pow(",
    "mix(",
    "rgb(",
    "abs(",
    "clamp(",
    "float",
    "@let",
    "/*",
    "/* 🎨é */",
    "//",
    "\n// @step k0 ",
    "\r\n",
    "\u{FEFF}",
    "\u{2028}",
    "😀",
    "\u{301}",
    "\0",
];

/// Whether it compiled.
fn check(source: &str) -> bool {
    let result = Material::compile(source);
    let units = source.encode_utf16().count() as u32;
    for diagnostic in result.as_ref().map_or_else(std::slice::from_ref, Material::warnings) {
        for span in diagnostic.labels.iter().map(|label| label.span).chain([diagnostic.span]) {
            assert!(span.start <= span.end && span.end <= units, "{source}\n{diagnostic:?}");
        }
        for text in diagnostic.hints.iter().chain([&diagnostic.message]) {
            assert!((1..600).contains(&text.len()) && !text.contains(char::is_control), "{source}\n{text}");
        }
    }
    result.is_ok()
}

#[test]
fn damaged_materials_compile_or_are_diagnosed() {
    let mut rng = Rng::with_seed(2);
    let mut compiled = 0;
    for _ in 0..6000 {
        let mut source = random_material(&mut rng);
        for _ in 0..rng.usize(1..3) {
            let start = source.floor_char_boundary(rng.usize(..=source.len()));
            let end = source.floor_char_boundary(start + [0, 0, 1, 4, 5000][rng.usize(0..5)]);
            source.replace_range(start..end, rng.choice(PIECES).unwrap());
        }
        compiled += u32::from(check(&source));
    }
    assert!((100..3000).contains(&compiled), "{compiled}");
}

#[test]
fn widened_materials_compile_or_are_diagnosed() {
    let mut rng = Rng::with_seed(3);
    let swaps = [
        ("fract(uv", "(uv"),
        ("float(0, 1", "float(-9, 900"),
        (" / 32", " * 320"),
        ("* .5", "* 5"),
        (", 0, 1)", ", 1, 0)"),
    ];
    let refused = (0..1000).filter(|_| {
        let (from, to) = rng.choice(swaps).unwrap();
        !check(&random_material(&mut rng).replace(from, to))
    });
    assert!(refused.count() > 200);
}

#[test]
fn the_longest_repetitions_need_little_stack() {
    let run = || {
        for piece in PIECES.into_iter().chain(["1+", "1*", "1/", "0,", "sin(", "f(", "x", "9"]) {
            for count in [20, 1300, 4000, 60_000] {
                let source = grey("@fn f(x: float(0, 1)): float(x);", &piece.repeat(count));
                assert!(!check(&source), "{piece}");
            }
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}
