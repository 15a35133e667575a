//! What the tests of engine code share: their shaders, and other people's compilers.

use std::process::Command;

use screentone_testkit::needs::has_program;

use crate::support::Folder;

/// Text that must stay text in every target.
pub const AWKWARD: &str = "// `${x}` \\n </script> <!-- */ dégradé 颜色 \u{85}\u{b}\0 ??/\n";

/// What Shadertoy puts before a shader.
const SHADERTOY: &str = include_str!("engines-shadertoy.glsl");

/// A folder with each shader of `engines-cases.txt`, and the file and the options of those with this ending.
pub fn cases(ending: &str, save: impl Fn(&str) -> String) -> (Folder, Vec<&'static str>) {
    let folder = Folder::new();
    let mut lines = Vec::new();
    for case in include_str!("engines-cases.txt").split("\n=== ").skip(1) {
        let (line, source) = case.split_once('\n').unwrap();
        let file = line.split(' ').next().unwrap();
        folder.write(file, save(source));
        lines.extend((file.ends_with(ending) && !file.starts_with("lib/")).then_some(line));
    }
    folder.run("render neon_plasma --size 8x4 -o photo.png").ok();
    (folder, lines)
}

/// The text of an export, which is also left in the folder with its images.
#[track_caller]
pub fn export(folder: &Folder, arguments: &str, target: &str, file: &str) -> String {
    folder.run(&format!("export {arguments} --to {target} -o {file}")).exits(0);
    String::from_utf8(folder.read(file)).unwrap()
}

/// Texts for glslangValidator, which is slow to start and so gets many at once.
#[derive(Default)]
pub struct Glslang {
    glsl: Vec<String>,
    hlsl: Vec<String>,
}

impl Glslang {
    pub fn add(&mut self, target: &str, text: String) {
        match target {
            "glsl" => self.glsl.push(text),
            "shadertoy" => self.glsl.push(SHADERTOY.to_owned() + &text),
            "hlsl" => self.hlsl.push(text),
            _ => panic!("glslang does not read {target}"),
        }
    }

    #[track_caller]
    pub fn takes_all(self) {
        if !has_program("glslangValidator") {
            return;
        }
        // Given several files of HLSL, it would link them.
        let hlsl = self.hlsl.chunks(1).map(|one| (one, "-D -V -e main"));
        for (texts, flags) in hlsl.chain([(&self.glsl[..], "")]).filter(|(texts, _)| !texts.is_empty()) {
            let folder = Folder::new();
            let mut command = Command::new("glslangValidator");
            for (index, text) in texts.iter().enumerate() {
                folder.write(format!("{index}.frag"), text);
                command.arg(format!("{index}.frag"));
            }
            let output = command.args(flags.split_whitespace()).current_dir(folder.path("")).output();
            let output = output.unwrap();
            let log = String::from_utf8_lossy(&output.stdout);
            let before = log.split("ERROR").next().unwrap().lines();
            let culprit =
                before.filter_map(|line| line.strip_suffix(".frag")?.parse::<usize>().ok()).next_back();
            assert!(output.status.success(), "{log}\n{}", texts[culprit.unwrap_or(0)]);
        }
    }
}

/// Requires `render` to draw both within 1 in each channel, at all but a share of the pixels.
#[track_caller]
pub fn draws_alike(folder: &Folder, original: &str, exported: &str, may_differ: f64) {
    let draw = |arguments| {
        folder.run(&format!("render {arguments} --size 40x30 --time 1.3 -o - --format rgba")).exits(0).stdout
    };
    let ours = draw(original);
    let theirs = draw(exported);
    let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 1);
    let count = ours.chunks(4).zip(theirs.chunks(4)).filter(differs).count();
    let text = String::from_utf8(folder.read(exported.split(' ').next().unwrap())).unwrap();
    assert!(count as f64 <= may_differ * 1200.0, "{count} pixels of {original} differ in\n{text}");
}
