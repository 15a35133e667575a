//! Materials as engine code. The browser's tests draw the targets that `render` cannot.

use fastrand::Rng;
use screentone_testkit::assert_valid_wgsl;
use screentone_testkit::random::{random_extended, random_material};

use crate::engines::{AWKWARD, Glslang, cases, draws_alike, export};
use crate::support::{FADE, Folder};

const TARGETS: [&str; 6] = ["glsl", "wgsl", "hlsl", "shadertoy", "godot", "three"];

/// Names that a material may have, and some target may not.
const NAMES: &str = "half half_ Half _half __half sample filter input output common active texture texture2D \
    sampler2D image2D vec3 vec3f mat2x3 float3 float4x4 int uint bool length distance step dot mod frac lerp \
    saturate select line point linear vector matrix pass Technique in out inout main mainImage fs_main vs_main fn \
    let var loop type target set self ref from f32 i32 u_time u_resolution iTime iResolution gl_FragCoord gl_ gl \
    GL_ES __LINE__ _ __ _1 a__b webgl_x uv position fragColor fragCoord params Params Corner index time seconds \
    phase_now hex hex_color base pow2 pow3 random defined true register shared TIME RENDERSIZE inputImage";

fn check(folder: &Folder, arguments: &str, glslang: &mut Glslang, may_differ: f64) {
    assert_valid_wgsl(&export(folder, arguments, "wgsl", "out.wgsl"));
    glslang.add("hlsl", export(folder, arguments, "hlsl", "out.hlsl"));
    for target in ["glsl", "shadertoy"] {
        glslang.add(target, export(folder, arguments, target, "out.glsl"));
        let sampler = if target == "glsl" { "photo" } else { "iChannel0" };
        let picture = format!(" --texture {sampler}=out-photo.png --filter linear");
        let exported = format!("out.glsl{}", if arguments.contains("photo=") { &picture } else { "" });
        draws_alike(folder, arguments, &exported, may_differ);
    }
    export(folder, arguments, "isf", "out.fs");
    draws_alike(folder, arguments, "out.fs", may_differ);
}

#[test]
fn presets_and_awkward_materials_compile_and_draw_the_same() {
    let (folder, cases) = cases(".tone", |source| format!("{AWKWARD}// \\\n/* \u{2028} \\ \n*/{source}"));
    let mut glslang = Glslang::default();
    for arguments in
        cases.into_iter().chain(["halftone_dots", "contour_bands", "woven", "caustics", "neon_plasma"])
    {
        check(&folder, arguments, &mut glslang, 0.005);
    }
    glslang.takes_all();
}

#[test]
fn random_materials_with_reserved_names_compile_and_draw_the_same() {
    let mut rng = Rng::with_seed(5);
    let folder = Folder::new();
    let mut glslang = Glslang::default();
    let mut names: Vec<&str> = NAMES.split(' ').collect();
    for _ in 0..24 {
        rng.shuffle(&mut names);
        let source = random_material(&mut rng).replace(", ", rng.choice([", ", ", // x\n"]).unwrap());
        let plain = ["k0", "k1", "k2", "k3", "v0", "v1", "v2", "T", "f0", "f1"];
        let rename = |piece: &str| {
            let word = piece.trim_end_matches(|last: char| !last.is_alphanumeric());
            let name = plain.iter().position(|&name| name == word).map_or(word, |index| names[index]);
            format!("{name}{}", &piece[word.len()..])
        };
        let source: String =
            source.split_inclusive(|next: char| !next.is_alphanumeric()).map(rename).collect();
        folder.write("a.tone", source);
        check(&folder, "a.tone", &mut glslang, 0.02);
    }
    glslang.takes_all();
}

#[test]
fn extended_materials_compile_and_draw_the_same() {
    let mut rng = Rng::with_seed(6);
    let folder = Folder::new();
    let mut glslang = Glslang::default();
    for preset in screentone::presets().filter(|preset| preset.source().contains("@profile extended;")) {
        check(&folder, preset.name(), &mut glslang, 0.02);
    }
    let sources = std::iter::repeat_with(|| random_extended(&mut rng));
    for source in sources.filter(|source| screentone::Shader::compile("a.tone", source).is_ok()).take(16) {
        folder.write("a.tone", source);
        check(&folder, "a.tone", &mut glslang, 0.02);
    }
    glslang.takes_all();
}

#[test]
fn exports_keep_to_the_domains_that_were_proved() {
    let folder = Folder::new();
    let mut glslang = Glslang::default();
    for grey in [
        "sqrt(mod(floor(uv_u * 256) * .1, .1) / 1000)",
        "root(.3 - a * 3)",
        "bent(vec2(.3 - a * 3, uv_u)).x",
        "atan2(-floor(uv_v * 4), -floor(uv_u * 4))",
    ] {
        let source = format!(
            "@shader #a {{ @profile extended; @uniform a: float(0, .1, .1);
               @fn root(x: float(0, 1)): float(sqrt(x));
               @fn bent(p: vec2(0, 1)): vec2(pow(p, 1.5).x, log(p + 1).y);
               @fragment {{ color: mix(#000, #fff, .5 + .1 * {grey}); }} }}"
        );
        folder.write("a.tone", source);
        check(&folder, "a.tone", &mut glslang, 0.0);
    }
    glslang.takes_all();
}

#[test]
fn every_reserved_name_can_be_a_uniform() {
    let folder = Folder::new();
    let mut glslang = Glslang::default();
    for names in NAMES.split(' ').collect::<Vec<_>>().chunks(14) {
        let uniforms: String =
            names.iter().map(|name| format!("@uniform {name}: float(0, .06, .05);")).collect();
        let colour = format!("mix(#000, #fff, pow(phase, 2) * ({}))", names.join(" + "));
        let source = format!(
            "@shader #{} {{ @uniform phase: float(0, 1, 0); {uniforms} @fragment {{ color: {colour}; }} }}",
            names[0]
        );
        folder.write("a.tone", source);
        check(&folder, "a.tone --set phase=.7", &mut glslang, 0.0);
    }
    glslang.takes_all();
}

#[test]
fn ranges_and_set_values_become_each_targets_hints() {
    let folder = Folder::new().with("fade.tone", FADE);
    for (target, lines) in TARGETS.into_iter().zip([
        &["// @slider gain 0 1 0.75 0.25\nuniform float gain;"][..],
        &["  gain: f32, // 0 to 1, in steps of 0.25", "new Float32Array([0.75])"],
        &["uniform float gain < float UIMin = 0.0; float UIMax = 1.0; float UIStep = 0.25; > = 0.75;"],
        &["const float gain = 0.75; // 0 to 1, in steps of 0.25"],
        &["uniform float gain : hint_range(0.0, 1.0, 0.25) = 0.75;"],
        &["gain: { min: 0, max: 1, step: 0.25 }", "gain: { value: 0.75 }"],
    ]) {
        let text = export(&folder, "fade.tone --set gain=.75", target, "out.txt");
        assert!(lines.iter().all(|line| text.contains(line)) && !text.contains("@step"), "{text}");
    }
}

#[test]
fn names_comments_and_line_breaks_are_kept() {
    let source = "@shader #dots {
        // Of the ink.
        @fn curve(t: float(0, 1)): float(t * t); // beside

        /* A block. */
        @let shade: float(curve(fract(uv_u)) / 2);
        @fragment {
            color: mix(
                #fed, // paper
                rgb(0, 0, 16),
                shade
                    // A little more.
                    + .25
            );
        }
    }";
    let text = Folder::new().run_with_input("export - --to hlsl", source).ok().text().to_owned();
    let functions = "// Of the ink.\nfloat curve(float t) {\n  return t * t;\n} // beside\n";
    let body = "float3 dots(float uv_u, float uv_v) {
  // A block.
  float shade = curve(frac(uv_u)) / 2.0;
  return lerp(
    hex_color(0xFFEEDD), // paper
    hex_color(0x000010),
    shade
      // A little more.
      + 0.25
  );
}";
    assert!(text.contains(functions) && text.contains(body), "{text}");
}

#[test]
fn a_renamed_uniform_is_reported() {
    let folder = Folder::new().with("a.tone", FADE.replace("gain", "half"));
    folder
        .run("export a.tone --to hlsl")
        .exits(0)
        .says("HLSL reserves the name `half`, so that uniform is `half_`");
    assert!(folder.run("export a.tone --to wgsl").ok().text().contains("params.half)"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_text() {
    let (clean, _) = cases(".tone", str::to_owned);
    let (saved, lines) = cases(".tone", |source| format!("\u{feff}{}", source.replace('\n', "\r\n")));
    for target in TARGETS {
        assert_eq!(export(&saved, lines[0], target, "out.txt"), export(&clean, lines[0], target, "out.txt"));
    }
}
