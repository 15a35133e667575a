//! What each host of one file gives to its shaders. ISF and gl-transitions have files of their own.

use screentone::{Host, Loader, Shader, Texture};

use super::{agreed, assert_claims, claiming, colour, compile, refusal, top_left, warnings, with_body};
use crate::support::sized;

fn host_of(source: &str) -> &'static str {
    compile(source).host().unwrap().name()
}

/// Red and green above, and blue and white below.
pub fn quad() -> Texture {
    Texture::from_rgba(2, 2, [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]].as_flattened())
        .unwrap()
}

/// The top left pixel at a step, with 60 steps a second.
#[track_caller]
pub fn at_step(shader: &Shader, step: u32) -> [u8; 4] {
    top_left(shader, sized(shader, 4, 4).set_time(f64::from(step) / 60.0).unwrap())
}

#[test]
fn a_host_is_recognised_by_what_only_its_shaders_have() {
    let main = |lines: &str, value: &str| format!("{lines}\nvoid main() {{ gl_FragColor = vec4({value}); }}");
    for (source, host) in [
        (main("uniform float time;", "time"), "sandbox"),
        (main("uniform float time, frame;", "time + frame"), "twigl"),
        (main("uniform vec2 r; uniform float t;", "r, t, 1"), "twigl"),
        (main("", "r, t, 1"), "twigl"),
        ("// Two letters.\no++;".to_owned(), "twigl"),
        (main("uniform float fGlobalTime;", "fGlobalTime"), "bonzomatic"),
        (main("uniform sampler2D u_image0;", "texture2D(u_image0, vec2(0))"), "comfyui"),
        (main("uniform float u_time;", "u_time"), "glslviewer"),
        (with_body("", "o = iCurrentCursor;"), "ghostty"),
        (with_body("uniform float time;", "o += time;"), "shadertoy"),
        (main("uniform int time;", "time"), "shadertoy"),
        (main("// uniform float time;", "1"), "shadertoy"),
        (main("/* { \"name\": \"no header\" } */", "1"), "shadertoy"),
    ] {
        assert_eq!(host_of(&source), host, "{source}");
        assert_eq!(host_of(&format!("\u{feff}{}", source.replace('\n', "\r\n"))), host, "{source}");
    }
    assert_eq!(Host::all().count(), 10);
    assert!("twiggle".parse::<Host>().unwrap_err().to_string().contains("`twigl`"));
}

#[test]
fn a_uniform_with_a_default_is_the_authors_and_a_set_value_wins() {
    let source = |lines: &str| {
        format!("{lines}\nuniform vec2 resolution;\nvoid main() {{ gl_FragColor = vec4(time); }}")
    };
    for own in ["uniform float time = .2;", "// @slider time 0 1 .2\nuniform float time;"] {
        let shader = compile(&source(own));
        assert_eq!((at_step(&shader, 48)[0], shader.controls().len()), (51, 1), "{own}");
    }
    let shader = compile(&source("uniform float time;"));
    assert_eq!((at_step(&shader, 48)[0], shader.controls().len()), (204, 0));
    assert_eq!(top_left(&shader, sized(&shader, 1, 1).set("time", 0.4).unwrap())[0], 102);
}

#[test]
fn sandboxs_backbuffer_has_eight_bits_and_its_surface_follows_the_aspect() {
    let fading = compile(
        "uniform sampler2D backbuffer; uniform float time;
        void main() { gl_FragColor = texture2D(backbuffer, vec2(.5)) + vec4(.4, 1., 0, 0) / 255.; }",
    );
    assert_eq!(at_step(&fading, 9)[..2], [0, 10]);
    let surface = compile(
        "varying vec2 surfacePosition; uniform vec2 surfaceSize;
        void main() { gl_FragColor = vec4(-surfacePosition.x, surfacePosition.y, surfaceSize.x / 4., 1); }",
    );
    assert_eq!(top_left(&surface, &sized(&surface, 4, 2)), [191, 64, 128, 255]);
}

#[test]
fn twigl_has_its_functions_its_frame_before_and_two_outputs() {
    assert_eq!(colour("o.rgb = hsv(1. / 3., 1., .8);"), [0, 204, 0]);
    assert_eq!(colour("o.rg = vec2(1, 0) * rotate2D(-PI / 2.); o.b = PI2 / 8.;"), [0, 255, 200]);
    assert_eq!(
        colour("o.rgb = abs(rotate3D(PI2 / 3., vec3(1)) * vec3(1, 0, 0));")
            .iter()
            .filter(|&&level| level == 255)
            .count(),
        1
    );
    assert_eq!(colour("float hsv(float a) { return a; } void main() { o = vec4(hsv(.2) + t); }"), [51; 3]);
    assert_eq!(at_step(&compile("o = texture(b, FC.xy / r) + f / 255.;"), 3)[0], 1 + 2 + 3 + 4);
    let two = compile("o0 = texture(b1, FC.xy / r); o1 = texture(b1, FC.xy / r) + 10. / 255.;");
    assert_eq!(at_step(&two, 3)[0], 30);
}

#[test]
fn twigls_noises_are_smooth_and_fill_their_range() {
    for call in ["snoise2D(p)", "snoise3D(vec3(p, .3))", "snoise4D(vec4(p, .3, .7))"] {
        let shader = compile(&format!("vec2 p = FC.xy / 32.; o += .5 + .5 * {call};"));
        let image = agreed(&shader, &sized(&shader, 256, 128));
        let reds: Vec<u8> = image.rgba().iter().step_by(4).copied().collect();
        let steepest =
            reds.chunks(256).flat_map(|row| row.windows(2)).map(|pair| pair[0].abs_diff(pair[1])).max();
        let range = [*reds.iter().min().unwrap(), *reds.iter().max().unwrap()];
        assert!(steepest < Some(40) && range[0] < 50 && range[1] > 205, "{call}: {steepest:?} {range:?}");
    }
}

#[test]
fn bonzomatic_has_silent_spectra_and_the_frame_before() {
    let shader = compile(
        "#version 410 core
        uniform float fGlobalTime, fFrameTime; uniform sampler1D texFFT; uniform sampler2D texPreviousFrame, texNoise;
        layout(location = 0) out vec4 out_color;
        void main() {
            out_color = vec4(texture(texPreviousFrame, vec2(.5)).r + 2 / 255., texture(texFFT, .3).r, fFrameTime * 12, 0);
        }",
    );
    assert_eq!(at_step(&shader, 4), [10, 0, 51, 0]);
    assert_eq!(warnings(&shader), ["no sound is given, so `texFFT` reads silence"]);
}

#[test]
fn glslviewers_buffers_have_their_sizes_and_a_double_one_reads_itself() {
    let shader = compile(
        "uniform vec2 u_resolution;
        uniform sampler2D u_buffer0; // 12x3
        uniform sampler2D u_buffer1; // 0.5
        uniform sampler2D u_doubleBuffer0;
        void main() {
        #if defined(BUFFER_0) || defined(BUFFER_1)
            gl_FragColor = u_resolution.xyxy;
        #elif defined(DOUBLE_BUFFER_0)
            gl_FragColor = texture2D(u_doubleBuffer0, vec2(.5)) + 300.;
        #elif defined(GLSLVIEWER)
            vec2 at = vec2(.5);
            float count = texture2D(u_doubleBuffer0, at).x / 300.;
            gl_FragColor = vec4(texture2D(u_buffer0, at).xy, texture2D(u_buffer1, at).x, count) / 255.;
        #endif
        }",
    );
    assert_eq!(at_step(&shader, 6), [12, 3, 2, 7]);
    assert_eq!(shader.passes().count(), 1);
    let huge = "uniform sampler2D u_buffer0; // 20000x1\n#ifdef BUFFER_0\n#endif\nvoid main() {}";
    assert_eq!((refusal(huge).code(), refusal(huge).line()), ("BUDGET", 1));
}

#[test]
fn a_picture_goes_upright_through_each_hosts_filter() {
    for source in [
        "varying vec2 vTexCoord; uniform sampler2D tex0; void main() { gl_FragColor = texture2D(tex0, vTexCoord); }",
        "#version 300 es\nprecision highp float; in vec2 v_texCoord; uniform sampler2D u_image0; out vec4 fragColor0;
        void main() { fragColor0 = texture(u_image0, v_texCoord); }",
        "uniform sampler2D u_tex0; varying vec2 v_texcoord; void main() { gl_FragColor = texture2D(u_tex0, v_texcoord); }",
        "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy) * iCurrentCursorColor * 1; }",
    ] {
        let shader = compile(source).with_inputs(&[quad()]).unwrap();
        assert_eq!(warnings(&shader), [""; 0], "{source}");
        assert_eq!(agreed(&shader, &shader.inputs()).rgba()[..12], [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255]);
    }
}

#[test]
fn comfyuis_passes_each_read_the_one_before_and_any_output_can_be_drawn() {
    let source = "#version 300 es\n#pragma passes 3\nprecision highp float;
        uniform sampler2D u_image0, u_curve0; uniform int u_pass; in vec2 v_texCoord;
        layout(location = 0) out vec4 fragColor0; layout(location = 1) out vec4 fragColor1;
        void main() {
            fragColor0 = texture(u_image0, v_texCoord) * vec4(.5, 1, 1, 1) + vec4(0, u_pass, 0, 0) / 255.;
            fragColor1 = texture(u_curve0, vec2(.2, .5));
        }";
    let first = compile(source).with_inputs(&[quad()]).unwrap();
    assert_eq!(top_left(&first, &first.inputs()), [32, 3, 0, 255]);
    for map in ["fragColor1", "1"] {
        let second = Loader::new().trust_glsl().map(map).compile("a.glsl", source).unwrap();
        assert_eq!(at_step(&second, 0), [51, 0, 0, 255]);
    }
    assert!(
        Loader::new()
            .trust_glsl()
            .map("depth")
            .compile("a.glsl", source)
            .unwrap_err()
            .to_string()
            .contains("fragColor1")
    );
    assert_eq!(refusal(&source.replace("passes 3", "passes 65")).line(), 2);
}

#[test]
fn the_vs_code_extension_has_its_further_names() {
    let claims = [
        "iGlobalFrame == 30 && iViewMatrix == mat4(1) && iMouseButton == vec4(0)",
        "iChannelResolution[9].x == 0. && defined",
        "isKeyDown(Key_A) && isKeyToggled(Key_A) && !isKeyPressed(Key_A) && !isKeyDown(Key_Space)",
        "isKeyReleased(Key_Space) && !isKeyReleased(Key_A)",
    ];
    let lines = "#iKeyboard\n#ifdef SHADER_TOY\nconst bool defined = true;\n#endif";
    let shader = compile(&claiming(lines, "", &claims));
    let mut inputs = shader.inputs();
    inputs.set_time(0.5).unwrap().press_key(b'A', 0.1..1.0).unwrap().press_key(b' ', 0.1..0.5).unwrap();
    assert_claims(&shader, inputs, &claims);
}

#[test]
fn what_is_read_and_never_set_is_named_with_the_nearest_known_name() {
    let hints = |lines: &str, value: &str| {
        let shader = compile(&format!("{lines}\nvoid main() {{ gl_FragColor = vec4({value}); }}"));
        shader
            .warnings()
            .iter()
            .map(|warning| format!("{}: {}", warning.message(), warning.hints()[0]))
            .collect::<Vec<_>>()
    };
    for (lines, value, words) in [
        ("uniform float uTime;", "uTime", "`uTime`, so it starts at 0: did you mean `"),
        ("uniform vec2 resolution; uniform float tiem;", "tiem", "did you mean `time`?"),
        ("uniform vec2 resolution; uniform vec4 mouse;", "mouse", "GLSL Sandbox provides `mouse` as a vec2"),
        ("uniform float wobble;", "wobble", "`--set wobble=VALUE` sets it"),
        ("varying vec3 vNormal;", "vNormal, 1", "nothing supplies `vNormal`"),
    ] {
        assert!(
            matches!(&hints(lines, value)[..], [only] if only.contains(words)),
            "{:?}",
            hints(lines, value)
        );
    }
    assert_eq!(hints("uniform float idle; uniform float zero = 0.;", "zero"), [""; 0]);

    let shader = compile(&with_body("uniform float a, b;", "o += a + b;"));
    let left = shader.inputs().set("a", 0).unwrap().warnings();
    assert_eq!(left.iter().map(|warning| warning.unset_uniform()).collect::<Vec<_>>(), [Some("b")]);
    assert!(
        refusal(&with_body("#pragma glslify: noise = require(glsl-noise)", "")).message().contains("glslify")
    );
}

#[test]
fn a_bare_body_may_lack_its_last_semicolon() {
    let shader = compile("o=vec4(1,0,1,1) // Magenta");
    assert_eq!(top_left(&shader, &crate::support::sized(&shader, 1, 1)), [255, 0, 255, 255]);
}
