//! Shaders that are written for other hosts, and the pictures that `-i` gives them.

use serde_json::{Value, json};

use crate::engines::{Glslang, draws_alike, export};
use crate::support::{Folder, backends, decode_png, has_player};

const FILTER: &str = "/*{ \"INPUTS\": [{\"NAME\": \"inputImage\", \"TYPE\": \"image\"}] }*/
void main() { gl_FragColor = IMG_NORM_PIXEL(inputImage, isf_FragNormCoord + vec2(SHIFT, 0)); }";

/// A folder with `quad.png`, which has red and green above, and blue and white below.
fn with_quad() -> Folder {
    let source = "void main() {
        bvec2 is = greaterThan(gl_FragCoord.xy, vec2(1));
        gl_FragColor = vec4(is.x != is.y, is.x, !is.y, 1);
    }";
    let folder = Folder::new().with("quad.glsl", source);
    folder.run("render quad.glsl --size 2x2").ok();
    folder
}

/// Writes each case's file, and returns the arguments that draw it, with its top left colour.
fn cases(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let case = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let name = case["name"].as_str().unwrap();
        folder.write(name, case["source"].as_str().unwrap());
        let options = case["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let arguments = [name].into_iter().chain(options).collect::<Vec<_>>().join(" ");
        (arguments, serde_json::from_value(case["rgb"].clone()).unwrap())
    };
    include_str!("host-cases.jsonl").lines().map(case).collect()
}

#[test]
fn the_hosts_cases_pass_on_every_back_end_with_no_warning() {
    let folder = with_quad();
    let cases = cases(&folder);
    assert_eq!(cases.len(), 17);
    for backend in backends() {
        for (arguments, rgb) in &cases {
            let pixels = folder.pixels(&format!("{arguments} --size 4x4 --backend {backend}"));
            let is_right = rgb.iter().zip(&pixels).all(|(wanted, &drawn)| wanted.abs_diff(drawn) <= 1);
            assert!(is_right, "{arguments} on {backend}: {:?}", &pixels[..3]);
        }
    }
}

#[test]
fn check_names_the_host_and_an_option_overrides_it() {
    let folder = with_quad();
    cases(&folder);
    let files = "sandbox.glsl twigl-geekest.glsl bonzomatic.glsl viewer-buffer.frag p5-texel-size.frag filter.fs \
                 fade.glsl desktop-braces.glsl";
    let lines = folder.run(&format!("check {files} woven --json")).ok().json_lines();
    let hosts: Value = lines.iter().map(|line| line["host"].clone()).collect();
    assert_eq!(
        hosts,
        json!(["sandbox", "twigl", "bonzomatic", "glslviewer", "p5", "isf", "transition", "shadertoy", null])
    );
    assert_eq!(lines[6]["inputs"], json!(["from", "to"]));
    assert!(folder.run("check sandbox.glsl").ok().text().contains("host: sandbox (GLSL Sandbox)"));

    folder.write("mouse.glsl", "uniform vec2 mouse; void main() { gl_FragColor = vec4(mouse, 0, 1); }");
    assert_eq!(folder.pixels("mouse.glsl --size 1x1"), [128, 128, 0, 255]);
    assert_eq!(folder.pixels("mouse.glsl --size 1x1 --host TWIGL"), [0, 0, 0, 255]);
    folder.run("check mouse.glsl --host twigle").exits(2).says("twigl");
}

#[test]
fn an_input_gives_the_size_and_is_sampled_as_its_host_would() {
    let folder = with_quad().with("filter.fs", FILTER);
    let quad = decode_png(&folder.read("quad.png"));
    folder.run("render filter.fs -i quad.png -DSHIFT=0").ok();
    assert_eq!(decode_png(&folder.read("filter.png")), quad);
    let piped =
        folder.run_with_input("render filter.fs -i - -DSHIFT=0 -o - --format rgba", folder.read("quad.png"));
    assert_eq!(piped.ok().stdout, quad.1);

    let green = [0, 255, 0, 255];
    let red = [255, 0, 0, 255];
    assert_eq!(folder.pixels("filter.fs -i quad.png -DSHIFT=1")[..4], green);
    assert_eq!(folder.pixels("filter.fs --texture inputImage=quad.png --size 2x2 -DSHIFT=1")[..4], green);
    assert_eq!(folder.pixels("filter.fs -i quad.png -DSHIFT=1 --wrap inputImage=repeat")[..4], red);
    folder.write("toy.glsl", "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel1, p / 2. + 1.); }");
    assert_eq!(folder.pixels("toy.glsl -i quad.png"), quad.1);
}

#[test]
fn an_input_that_has_no_place_or_would_be_lost_is_refused() {
    let folder = with_quad().with("filter.fs", FILTER.replace("SHIFT", "0"));
    let before = folder.read("quad.png");
    folder.write("photo", &before);
    for (arguments, words) in [
        ("filter.fs -i quad.png -i quad.png", "takes one picture, for `inputImage`, and not 2"),
        ("woven -i quad.png", "has no free input"),
        ("filter.fs -i quad.png -o quad.png", "is an input of this command"),
        ("filter.fs -i filter.fs", "`filter.fs` is not a PNG"),
        ("- -i -", "the shader or a picture, but not both"),
        ("quad.png", "give it the picture with `-i`"),
        ("photo", "give it the picture with `-i`"),
    ] {
        folder.run(&format!("render {arguments}")).exits(1).says(words);
    }
    assert_eq!(folder.read("quad.png"), before);
}

#[test]
fn a_uniform_that_nothing_sets_is_named_until_an_option_does() {
    let folder = Folder::new()
        .with("a.glsl", "uniform float u_tim; void main() { gl_FragColor = vec4(u_tim); }")
        .with("values.json", r#"{"u_tim": 0}"#);
    for command in ["render", "check", "export --to bundle"] {
        folder.run(&format!("{command} a.glsl --size 1x1")).exits(0).says("did you mean `u_time`?");
        folder.run(&format!("{command} a.glsl --size 1x1 --set u_tim=0")).ok();
    }
    assert_eq!(folder.run("check a.glsl --values values.json --json").json()["diagnostics"], json!([]));
}

#[test]
fn a_block_of_a_page_takes_a_host_and_inputs() {
    if !has_player() {
        return;
    }
    let block = |options: &str| {
        format!("```shader {options}\nvoid main() {{ gl_FragColor = IMG_THIS_PIXEL(iChannel0); }}\n```")
    };
    let folder = Folder::new().with("a.md", block("host=isf input=tall.png")).with("b.md", block("host=ifs"));
    folder.run("render woven --size 400x1440 -o tall.png").ok();
    folder.run("page a.md -o out").ok();
    assert!(String::from_utf8(folder.read("out/index.html")).unwrap().contains("--st-width: 200px"));
    folder.run("page b.md -o out").exits(1).says("there is no host `ifs`");
}

#[test]
fn each_case_of_one_pass_is_exported_and_draws_the_same() {
    let folder = with_quad();
    let mut glslang = Glslang::default();
    for (arguments, _) in cases(&folder).iter().filter(|(arguments, _)| !arguments.contains("buffer")) {
        let arguments = arguments.replace("--time 0.5", "");
        let has_pictures = ["-i", "--texture", "canvas"].iter().any(|word| arguments.contains(word));
        export(&folder, &arguments, "isf", "out.fs");
        draws_alike(&folder, &arguments, "out.fs", 0.0);
        glslang.add("glsl", export(&folder, &arguments, "glsl", "out.glsl"));
        glslang.add("shadertoy", export(&folder, &arguments, "shadertoy", "out.glsl"));
        if !has_pictures {
            draws_alike(&folder, &arguments, "out.glsl", 0.0);
        }
    }
    glslang.takes_all();
}

#[test]
fn an_export_to_isf_has_typed_inputs_and_the_usual_names_for_pictures() {
    let source = "// @slider TIME 0 4 3\n// @select mode 1 a */b\nuniform float TIME; uniform int mode;
        uniform vec3 tint = vec3(1, .5, 0); uniform mat2 turn = mat2(1);
        void mainImage(out vec4 o, vec2 p) {
            o = texture(iChannel1, turn * p / iChannelResolution[1].xy) * vec4(tint, 1) * TIME / 4. * float(mode);
            o.b += iMouse.x + iDate.y;
        }";
    let folder = with_quad().with("a.glsl", source);
    cases(&folder);
    let run = folder.run("export a.glsl --to isf -o out.fs").exits(0);
    run.says("ISF has no input for these, so they are fixed at their values: `turn`");
    let report = folder.run("check out.fs --json").json();
    let names: Vec<&Value> =
        report["uniforms"].as_array().unwrap().iter().map(|uniform| &uniform["name"]).collect();
    assert_eq!(
        json!([report["host"], report["inputs"], names]),
        json!(["isf", ["inputImage"], ["time", "mode", "tint", "mouse"]])
    );
    assert_eq!(report["uniforms"][1]["options"], json!(["a", "*/b"]));
    draws_alike(&folder, "a.glsl -i quad.png", "out.fs -i quad.png", 0.0);
    draws_alike(&folder, "a.glsl -i quad.png --set TIME=1", "out.fs -i quad.png --set time=1", 0.0);
    let tiling = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / 13.); }";
    folder.write("tiling.glsl", tiling);
    export(&folder, "tiling.glsl -i quad.png", "isf", "out.fs");
    draws_alike(&folder, "tiling.glsl -i quad.png", "out.fs", 0.0);

    export(&folder, "fade.glsl", "isf", "out.fs");
    assert_eq!(folder.run("check out.fs --json").json()["inputs"], json!(["startImage", "endImage"]));
    let options = "-i quad.png -i quad.png --set progress=.3 --set dim=.8 --set fit=stretch";
    draws_alike(&folder, &format!("fade.glsl {options}"), &format!("out.fs {options}"), 0.0);
}

#[test]
fn desktop_glsl_is_exported_as_generated_code_with_the_same_uniforms() {
    let source = "#version 400\n// @slider steps 0 9 3\nuniform float steps; uniform mat2x3 p0 = mat2x3(1, 2, 3, 4, 5, 6);
        uniform vec2 c[2] = {vec2(.1), vec2(.2, .3)}; in vec2 uv; out vec4 view;
        void main() { for (int i = 0; i < steps; i++) view += vec4(p0 * uv / 40 + c[i & 1].y, 1) / 2; view.b = iTime / 2; }";
    let folder = Folder::new().with("a.glsl", source);
    let mut glslang = Glslang::default();
    for (target, file) in [("shadertoy", "out.glsl"), ("isf", "out.fs")] {
        let run = folder.run(&format!("export a.glsl --to {target} -o {file}")).exits(0);
        run.says("generated from its compiled form");
        draws_alike(&folder, "a.glsl", file, 0.0);
    }
    draws_alike(&folder, "a.glsl --set steps=1", "out.fs --set steps=1", 0.0);
    glslang.add("glsl", export(&folder, "a.glsl", "glsl", "out.glsl"));
    glslang.takes_all();
}
