//! GLSL sources as engine code. The browser's tests draw the targets that `render` cannot.

use screentone_testkit::assert_valid_wgsl;

use crate::engines::{AWKWARD, Glslang, cases, draws_alike, export};
use crate::support::{Folder, decode_png};

const PLAIN: &str =
    "// Mine.\nvoid mainImage(out vec4 o, in vec2 p) {\n\to = vec4(p / iResolution.xy, 0, 1);\n}\n";

fn with_body(globals: &str, body: &str) -> Folder {
    Folder::new().with("a.glsl", format!("{globals}\nvoid mainImage(out vec4 o, vec2 p) {{ {body} }}"))
}

#[test]
fn each_dialect_compiles_and_draws_the_same() {
    let saved =
        |source: &str| format!("\u{feff}{AWKWARD}{}", source.replace('\n', "\r\n").replace("  ", "\u{a0}"));
    let (folder, cases) = cases(".glsl", saved);
    let mut glslang = Glslang::default();
    for arguments in cases.into_iter().chain(["rings", "raymarch"]) {
        assert_valid_wgsl(&export(&folder, arguments, "wgsl", "out.wgsl"));
        for target in ["glsl", "shadertoy"] {
            glslang.add(target, export(&folder, arguments, target, "out.glsl"));
            let images = match (arguments.split(' ').next().unwrap(), target) {
                ("text.glsl", _) => "--texture iChannel0=out-iChannel0.png --wrap iChannel0=mirror",
                ("viewer.glsl", "glsl") => {
                    "--texture texture_=out-texture.png --texture u_tex0=out-u_tex0.png --filter nearest --wrap mirror"
                }
                ("viewer.glsl", _) => {
                    "--texture iChannel0=out-texture.png --texture iChannel1=out-u_tex0.png --filter nearest --wrap mirror"
                }
                _ => "",
            };
            draws_alike(&folder, arguments, &format!("out.glsl {images}"), 0.0);
        }
        // ISF can wrap only a plain lookup, and this case has every kind.
        let arguments =
            &arguments.replace("iChannel0=photo.png --wrap mirror", "iChannel0=photo.png --wrap clamp");
        export(&folder, arguments, "isf", "out.fs");
        draws_alike(&folder, arguments, "out.fs", 0.0);
    }
    glslang.takes_all();
}

#[test]
fn the_users_text_is_kept_as_it_is() {
    let folder = Folder::new().with("a.glsl", PLAIN);
    for target in ["glsl", "three"] {
        assert!(folder.run(&format!("export a.glsl --to {target}")).ok().text().contains(PLAIN));
    }
    let pasted = folder.run("export a.glsl --to shadertoy").ok().text().to_owned();
    assert_eq!(pasted.split_once("\n\n").unwrap().1, PLAIN);
}

#[test]
fn images_are_written_beside_it_under_its_name() {
    let folder = with_body(
        "// @glyph a A\n// @glyph A B\nuniform sampler2D a, A;",
        "o = texture(a, p) + texture(A, p);",
    );
    folder.run("atlas a.glsl A -o atlas.png").ok();
    for target in ["glsl", "wgsl", "shadertoy", "three"] {
        let text = export(&folder, "a.glsl", target, &format!("{target}/b.txt"));
        assert!(text.contains("b-a.png") && text.contains("b-A-.png"), "{text}");
        assert!(
            decode_png(&folder.read(&format!("{target}/b-A-.png"))) == decode_png(&folder.read("atlas.png"))
        );
    }
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let (folder, _) = cases(".glsl", str::to_owned);
    let mut glslang = Glslang::default();
    let name = "a\nb\\\n\u{2028}é\".txt";
    for target in ["glsl", "shadertoy", "wgsl"] {
        let mut command =
            folder.command(&format!("export viewer.glsl --texture u_tex0=photo.png --to {target} -o"));
        assert!(command.arg(name).output().unwrap().status.success());
        let text = String::from_utf8(folder.read(name)).unwrap();
        if target == "wgsl" { assert_valid_wgsl(&text) } else { glslang.add(target, text) }
    }
    glslang.takes_all();
}

#[test]
fn what_a_target_cannot_hold_is_named() {
    let (folder, _) = cases(".glsl", str::to_owned);
    for (arguments, words) in [
        ("controls.glsl --to shadertoy", "fixed at their values: `gain`, `bias`, `mode`, `tint`, `shift`"),
        (
            "controls.glsl --to glsl --set bias=2",
            "no default in GLSL, so these are fixed at their values: `bias`\n",
        ),
        (
            "text.glsl --to shadertoy -o out.txt",
            "which was `word`, is empty unless a browser extension loads `out-word.png`",
        ),
        ("viewer.glsl --to three", "reserves the name `texture`, so that uniform is `texture_`"),
        (
            "text.glsl --to isf --texture iChannel0=photo.png",
            "clamps wherever `iChannel0` is read other than",
        ),
        ("overloads.glsl --to glsl", "`st_assert` does nothing in GLSL"),
    ] {
        folder.run(&format!("export {arguments}")).exits(0).says(words);
    }
    let chain = "if (p.x > o.x) o += fwidth(p.x); else ".repeat(130) + "o.y = 1.;";
    with_body("", &chain)
        .run("export a.glsl --to wgsl")
        .exits(0)
        .says("a WGSL compiler may refuse more than 127");
    with_body("#define LATE float late = iTime;\nLATE", "o += late;")
        .run("export a.glsl --to glsl")
        .exits(0)
        .says("a macro hides `late`");
}

#[test]
fn what_cannot_be_written_is_refused() {
    let five = "o = texture(a, p) + texture(b, p) + texture(c, p) + texture(d, p) + texture(iChannel2, p);";
    for (globals, body, target, words) in [
        (
            "",
            "o += 1.;",
            "hlsl",
            "only a material can be exported to HLSL; GLSL goes to `glsl`, `wgsl`, `shadertoy`, `three` and `isf`",
        ),
        ("", "o += 1.;", "godot", "only a material can be exported to Godot"),
        ("uniform sampler2D a, b, c, d;", five, "shadertoy", "`d`: its four channels are in use"),
        ("uniform sampler2D a[2];", "o = texture(a[1], p);", "shadertoy", "none in an array or a struct"),
        ("uniform Block { float a; };", "o += a;", "three", "the block `Block`"),
        (
            "#define U uniform float\nU a;",
            "o += a;",
            "shadertoy",
            "`a` must be declared as `uniform TYPE NAME;`",
        ),
    ] {
        let folder = with_body(globals, body);
        folder.run(&format!("export a.glsl --to {target} -o out.txt")).exits(1).says(words);
        assert_eq!(folder.names(), ["a.glsl"]);
    }
    let guarded = format!("#ifndef BIG\n#define BIG\n// {}\n#endif\n", "x".repeat(500_000));
    let folder = with_body(&"#include \"big.glsl\"\n".repeat(9), "o += 1.;").with("big.glsl", guarded);
    folder.run("export a.glsl --to glsl").exits(1).says("larger than 4 MiB");
}
