//! GLSL and its options.

use serde_json::{Value, json};

use crate::support::{Folder, backends, decode_png, keys};

const COPY: &str = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / 8. + vec2(1, 0)); }";

#[test]
fn the_conformance_cases_pass_on_every_back_end() {
    let backends = backends();
    let cases: Vec<Value> =
        include_str!("glsl-cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((cases.len(), backends[0]), (29, "portable"));
    for case in cases {
        let folder = Folder::new().with("a.glsl", case["source"].as_str().unwrap());
        let Some(rgb) = case["rgb"].as_array() else {
            let report = folder.run("check a.glsl --json").exits(1).json();
            assert_eq!(report["diagnostics"][0]["line"], case["error_line"], "{}", case["name"]);
            continue;
        };
        let options: Vec<&str> =
            case["args"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        for backend in &backends {
            let line = format!(
                "render a.glsl --size 8x8 --backend {backend} -o - --format rgba {}",
                options.join(" ")
            );
            let run = folder.run(&line).exits(0);
            let pixels =
                if case["name"] == "nan-in-max" { run.says("64 pixels have NaN") } else { run.ok() }.stdout;
            let is_right = |pixel: &[u8]| {
                pixel[3] == 255
                    && rgb.iter().zip(pixel).all(|(a, &b)| a.as_u64().unwrap().abs_diff(b.into()) <= 1)
            };
            assert!(
                pixels.len() == 256 && pixels.chunks(4).all(is_right),
                "{} on {backend}: {pixels:?}",
                case["name"]
            );
        }
    }
}

#[test]
fn macros_include_folders_themes_and_alpha_reach_the_shader() {
    let folder = Folder::new()
        .with(
            "a.frag",
            "#include \"half.glsl\"\nvoid main() { gl_FragColor = vec4(iAccent.g, ON, LEVEL, HALF); }",
        )
        .with("lib/half.glsl", "#define HALF .4");
    let options = "a.frag --size 1x1 -I lib -D ON -DLEVEL=.2 --theme green";
    assert_eq!(folder.pixels(options), [0xd7, 255, 51, 255]);
    folder.run(&format!("render {options} --alpha")).ok();
    assert_eq!(decode_png(&folder.read("a.png")).1, [0xd7, 255, 51, 102]);
    folder.run(&format!("render {options} --format png -o lib/half.glsl")).exits(1);
    assert_eq!(folder.read("lib/half.glsl"), b"#define HALF .4");
}

#[test]
fn a_texture_is_bound_with_its_modes() {
    let folder = Folder::new().with("copy.glsl", COPY);
    let picture = folder.pixels("caustics --size 8x8");
    folder.run("render caustics --size 8x8 -o in.png").ok();
    let options = "copy.glsl --size 8x8 --texture iChannel0=in.png";
    assert_eq!(folder.pixels(options), picture);
    let mirrored: Vec<u8> = picture.chunks(32).flat_map(|row| row.rchunks(4).flatten().copied()).collect();
    assert_eq!(
        folder.pixels(&format!("{options} --wrap iChannel0=mirror --wrap clamp --filter nearest")),
        mirrored
    );

    folder.run("render copy.glsl --size 8x8").exits(0).says("no texture is bound to `iChannel0`");
    folder.run("check copy.glsl --texture iChannel0=in.png").ok();
    folder.run(&format!("render {options} --wrap other=clamp")).exits(0).says("change nothing for `other`");
    folder.run(&format!("render {options} --wrap round")).exits(2).says("clamp, repeat, mirror");
    folder.run(&format!("render {options} -o in.png")).exits(1);
    folder.run("render copy.glsl --texture iChannel0=copy.glsl").exits(1).says("not a PNG");
    folder.run("render woven --texture iChannel0=in.png").exits(1).says("no sampler `iChannel0`");
}

#[test]
fn check_lists_controls_and_names_the_file_of_each_error() {
    let folder = Folder::new()
        .with("good.glsl", "// @select mode 1 a b\nuniform int mode; uniform vec2 shift;\nvoid mainImage(out vec4 o, vec2 p) { o += iTime; }")
        .with("bad.glsl", "#include \"lib/part.glsl\"\nvoid main() {}")
        .with("lib/part.glsl", "// 😀\nfloat a = b;");
    let [good, bad] = &folder.run("check good.glsl bad.glsl --json").exits(1).json_lines()[..] else {
        panic!("two lines")
    };
    assert_eq!(
        keys(good),
        ["file", "ok", "language", "diagnostics", "host", "inputs", "texts", "uniforms", "operations"]
    );
    assert_eq!(
        good["uniforms"],
        json!([
            {"name": "mode", "type": "int", "default": 1, "min": 0, "max": 1, "step": 1, "options": ["a", "b"]},
            {"name": "shift", "type": "vec2", "default": [0, 0]},
        ])
    );
    let found = ["file", "start", "end", "line", "column"].map(|key| bad["diagnostics"][0][key].clone());
    assert_eq!((&bad["language"], json!(found)), (&json!("glsl"), json!(["lib/part.glsl", 16, 17, 2, 11])));
}

#[test]
fn atlas_writes_a_texture_top_row_first() {
    let folder = Folder::new().with("a.glsl", "// @tileset iChannel0 █\n".to_owned() + COPY);
    let metrics = folder.run("atlas a.glsl iChannel0 -o out/tiles.png").ok().json();
    assert_eq!(
        json!([metrics["width"], metrics["grid"], metrics["count"], metrics["spread"]]),
        json!([2048, [8, 8], 1, 24])
    );
    let (size, rgba) = decode_png(&folder.read("out/tiles.png"));
    let texel = |x: usize, y: usize| &rgba[4 * (2048 * y + x)..][..4];
    assert_eq!(
        (size, texel(128, 1920), texel(128, 128)),
        ((2048, 2048), &[255; 4][..], &[255, 255, 255, 0][..])
    );

    folder.run("atlas a.glsl tiles").exits(1).says("the choices are iChannel0");
    folder.run("atlas a.glsl iChannel0 -o -").exits(1).says(".png");
}

#[test]
fn notices_credit_the_font_the_compiler_and_the_crates_of_every_system() {
    let notices = Folder::new().run("notices").ok();
    for credit in ["Bitstream", "Khronos", "\nrayon\n", "\nwindows-sys\n", "\nobjc2-metal\n"] {
        assert!(notices.text().contains(credit), "{credit}");
    }
}

#[test]
fn what_only_a_material_can_do_is_refused_for_glsl() {
    let folder = Folder::new();
    assert_eq!(folder.run("eval raymarch --uv 0,0").exits(1).json()["code"], "INPUT");
    folder.run("export raymarch --to ir").exits(1).says("only a material");
}

#[test]
fn a_library_can_name_the_command_as_its_worker() {
    let loader = screentone::Loader::new().worker(env!("CARGO_BIN_EXE_screentone"));
    assert_eq!(loader.compile("copy.glsl", COPY).unwrap().samplers().collect::<Vec<_>>(), ["iChannel0"]);
    #[cfg(unix)]
    {
        let error = loader.worker("true").compile("copy.glsl", COPY).unwrap_err();
        assert!(error.to_string().contains("did not answer as Screentone"), "{error}");
    }
}
