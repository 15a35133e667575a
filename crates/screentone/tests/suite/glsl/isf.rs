//! The Interactive Shader Format.

use screentone::{Loader, Renderer, Shader, Texture};

use super::hosts::{at_step, quad};
use super::{agreed, compile, folder, refusal, top_left, warnings};
use crate::support::sized;

fn isf(header: &str, body: &str) -> String {
    format!("/*{{\n{header}\n}}*/\nvoid main() {{ {body} }}")
}

fn with_vertex_shader(vertex: &str, fragment: &str) -> Result<Shader, screentone::Error> {
    let folder = folder(&[("a.vs", vertex), ("a.fs", fragment)]);
    Loader::new().trust_glsl().open(folder.path().join("a.fs"))
}

#[test]
fn inputs_are_controls_with_the_defaults_of_vvisf() {
    let shader = compile(&isf(
        r#""ISFVSN": "2", "DESCRIPTION": "Two
        lines", "INPUTS": [
            {"NAME": "plain", "TYPE": "float"},
            {"NAME": "over", "TYPE": "float", "MIN": "2", "MAX": 4, "DEFAULT": 9},
            {"NAME": "flag", "TYPE": "bool", "DEFAULT": "0"},
            {"NAME": "mode", "TYPE": "long", "VALUES": [10, 30], "LABELS": ["Low", "Very high"], "DEFAULT": 30},
            {"NAME": "at", "TYPE": "point2D", "DEFAULT": [1, 2]},
            {"NAME": "ink", "TYPE": "color", "DEFAULT": [1, 0.5, 0]},
            {"NAME": "go", "TYPE": "event"},
        ],"#,
        "gl_FragColor = vec4(mode) / 255.;",
    ));
    let described: Vec<String> = shader
        .controls()
        .iter()
        .map(|control| {
            format!(
                "{} {} {:?} {:?}",
                control.type_name(),
                control.name(),
                control.default(),
                control.range()
            )
        })
        .collect();
    assert_eq!(
        described,
        [
            "float plain [0.5] Some(0.0..=1.0)",
            "float over [4.0] Some(2.0..=4.0)",
            "bool flag [0.0] None",
            "int mode [30.0] Some(10.0..=30.0)",
            "vec2 at [1.0, 2.0] None",
            "vec4 ink [1.0, 0.5, 0.0, 1.0] None",
            "bool go [0.0] None",
        ]
    );
    assert_eq!(warnings(&shader), [""; 0]);
    let mut inputs = sized(&shader, 1, 1);
    assert_eq!(top_left(&shader, inputs.set("mode", "Low").unwrap())[0], 10);
    assert_eq!(inputs.set("mode", 20).unwrap_err().to_string(), "`mode` is 20, but must be one of 10, 30");
}

#[test]
fn an_event_is_true_for_one_step() {
    let shader = compile(&isf(
        r#""INPUTS": [{"NAME": "go", "TYPE": "event"}], "PASSES": [{"TARGET": "count", "PERSISTENT": true}]"#,
        "gl_FragColor = vec4(IMG_THIS_PIXEL(count).r + float(go) / 255., go, 0, 1);",
    ));
    let mut inputs = sized(&shader, 1, 1);
    inputs.change("go", 0.1, true).unwrap().change("go", 0.3, true).unwrap();
    let mut renderer = Renderer::new(&shader).unwrap();
    let mut at = |seconds| renderer.render(inputs.set_time(seconds).unwrap()).unwrap().rgba()[..2].to_vec();
    assert_eq!([0.0, 0.1, 0.2, 0.3, 0.5].map(&mut at), [[0, 0], [1, 255], [1, 0], [2, 255], [2, 0]]);
    assert_eq!(
        top_left(&shader, sized(&shader, 1, 1).set("go", true).unwrap().set_time(1.0).unwrap())[..2],
        [1, 255]
    );
}

#[test]
fn passes_have_their_own_sizes_and_formats_and_only_a_persistent_one_lasts() {
    let shader = compile(&isf(
        r#""INPUTS": [{"NAME": "rows", "TYPE": "float", "MIN": 1, "MAX": 9, "DEFAULT": 3}],
        "PASSES": [
            {"TARGET": "small", "WIDTH": "max(floor($WIDTH / 3.0), 1)", "HEIGHT": "$rows * 2"},
            {"TARGET": "floats", "FLOAT": true, "PERSISTENT": 1},
            {"TARGET": "brief", "FLOAT": true},
            {}
        ]"#,
        "if (PASSINDEX == 0) gl_FragColor = vec4(RENDERSIZE / 255., 7, 1);
        else if (PASSINDEX == 1) gl_FragColor = IMG_THIS_PIXEL(floats) + 2.;
        else if (PASSINDEX == 2) gl_FragColor = IMG_THIS_PIXEL(brief) + 2.;
        else gl_FragColor = vec4(IMG_PIXEL(small, vec2(.5)).rg, IMG_THIS_PIXEL(floats).r / 255.,
            (IMG_THIS_PIXEL(brief).r + IMG_THIS_PIXEL(small).b + IMG_SIZE(small).y) / 255.);",
    ));
    let mut inputs = sized(&shader, 20, 4);
    assert_eq!(top_left(&shader, inputs.set_time(4.0 / 60.0).unwrap()), [6, 6, 10, 2 + 1 + 6]);
    assert_eq!(top_left(&shader, inputs.set("rows", 5).unwrap()), [6, 10, 10, 2 + 1 + 10]);
}

#[test]
fn version_one_and_the_names_outside_the_specification_work() {
    let shader = compile(&isf(
        r#""PERSISTENT_BUFFERS": ["last"], "PASSES": [{"TARGET": "last"}],
        "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#,
        "gl_FragColor = vec4(IMG_NORM_PIXEL(last, vv_FragNormCoord).r + 1. / 255., _inputImage_imgSize.x / 255.,
            _inputImage_imgRect.z - float(_inputImage_flip), float(FRAMEINDEX) * TIMEDELTA / TIME * DATE.y);",
    ));
    assert_eq!(at_step(&shader.with_inputs(&[quad()]).unwrap(), 4), [5, 2, 255, 255]);
}

#[test]
fn images_are_imported_or_given_in_order_and_sound_is_silent() {
    let folder = folder(&[]);
    image::RgbImage::from_pixel(1, 1, [0, 0, 51].into()).save(folder.path().join("blue.png")).unwrap();
    for imported in [r#"{"blue": {"PATH": "blue.png"}}"#, r#"[{"NAME": "blue", "PATH": "blue.png"}]"#] {
        let source = isf(
            &format!(
                r#""IMPORTED": {imported}, "INPUTS": [{{"NAME": "endImage", "TYPE": "image"}},
                {{"NAME": "startImage", "TYPE": "image"}}, {{"NAME": "wave", "TYPE": "audio"}}]"#
            ),
            "gl_FragColor = vec4(IMG_THIS_PIXEL(startImage).r, IMG_THIS_PIXEL(endImage).g, IMG_THIS_PIXEL(blue).b,
                IMG_THIS_PIXEL(wave).r);",
        );
        let shader = super::compile_in(&folder, &source);
        assert_eq!(shader.free_inputs().collect::<Vec<_>>(), ["startImage", "endImage"]);
        let grey = Texture::from_rgba(1, 1, &[9; 4]).unwrap();
        assert_eq!(at_step(&shader.with_inputs(&[quad(), grey]).unwrap(), 0), [255, 9, 51, 128]);
    }
}

#[test]
fn a_vertex_shader_runs_at_the_corners_and_may_move_them() {
    let fragment = "/*{\"INPUTS\": [{\"NAME\": \"gain\", \"TYPE\": \"float\", \"DEFAULT\": 1}]}*/
        varying float square; varying vec2 near[2];
        void main() { gl_FragColor = vec4(square, near[1].y, isf_FragNormCoord.x, 1); }";
    let vertex = |last: &str| {
        format!(
            "varying float square; varying vec2 near[2];
            void main() {{
                isf_vertShaderInit();
                square = gain * pow(isf_FragNormCoord.x, 2.);
                near[1] = isf_FragNormCoord - 1. / RENDERSIZE;
                {last}
            }}"
        )
    };
    // Run for each pixel, the square of an eighth would be 4 levels.
    assert_eq!(at_step(&with_vertex_shader(&vertex(""), fragment).unwrap(), 0), [32, 159, 32, 255]);
    let moved = with_vertex_shader(&vertex("gl_Position.x = gl_Position.x / 2. + .5;"), fragment).unwrap();
    let image = agreed(&moved, &sized(&moved, 4, 1));
    assert_eq!(
        image.rgba().chunks(4).map(|pixel| [pixel[2], pixel[3]]).collect::<Vec<_>>(),
        [[0, 0], [0, 0], [64, 255], [191, 255]]
    );

    let error = with_vertex_shader(&vertex("missing;"), fragment).unwrap_err();
    assert!(error.diagnostics()[0].file().ends_with("a.vs") && error.diagnostics()[0].line() == 6, "{error}");
}

#[test]
fn a_bad_header_is_refused_at_its_place() {
    let pass = |size: &str| {
        format!("\"INPUTS\": [],\n\"PASSES\": [{{\"TARGET\": \"a\", \"WIDTH\": \"{size}\"}}, {{}}]")
    };
    for (header, place, words) in [
        ("\"INPUTS\": [{\"NAME\": \"a\" \"TYPE\": 1}]".to_owned(), (2, 25), "not valid JSON"),
        ("\"INPUTS\": [{\"NAME\": \"a\", \"TYPE\": \"flaot\"}]".to_owned(), (2, 35), "unknown type `flaot`"),
        ("\"INPUTS\": [{\"NAME\": \"a; b\", \"TYPE\": \"float\"}]".to_owned(), (2, 22), "cannot be a name"),
        ("\"INPUTS\": 3".to_owned(), (2, 2), "must be a list"),
        (
            "\"INPUTS\": [], \"IMPORTED\": {\"a\": {\"PATH\": \"none.png\"}}".to_owned(),
            (2, 43),
            "cannot find `none.png`",
        ),
        (pass("$WIDHT / 2"), (3, 39), "did you mean `WIDTH`"),
        (pass("$WIDTH / * 2"), (3, 47), "in this `WIDTH`"),
        (pass("200 * 200"), (3, 38), "1 to 16384 texels a side"),
    ] {
        let fault = refusal(&isf(&header, "gl_FragColor = IMG_THIS_PIXEL(a);"));
        assert!(fault.message().contains(words), "{fault:?}");
        assert_eq!((fault.line(), fault.column()), place, "{fault:?}");
    }
    let wide = compile(&isf(&pass("$WIDTH * 1000"), "gl_FragColor = IMG_THIS_PIXEL(a);"));
    let error =
        Renderer::new(&wide).and_then(|mut renderer| renderer.render(&sized(&wide, 17, 1))).unwrap_err();
    assert!(error.code() == "BUDGET" && error.to_string().contains("16384"), "{error}");
}

#[test]
fn a_misspelt_key_is_named_and_a_key_of_another_program_is_not() {
    let header = r#""INPUTS": [{"NAME": "a", "TYPE": "float", "DEFUALT": 0.3, "UNITS": "px", "LABEL": "A"}]"#;
    let shader = compile(&isf(header, "gl_FragColor = vec4(a);"));
    let said = warnings(&shader);
    assert_eq!(said.len(), 1, "{said:?}");
    assert!(said[0].contains("DEFUALT"), "{said:?}");

    let source = isf(r#""PASES": [{"TARGET": "trail"}]"#, "gl_FragColor = IMG_THIS_PIXEL(trail);");
    let error = super::try_compile(&source).unwrap_err();
    assert!(format!("{error:?}").contains("did you mean `PASSES`?"), "{error:?}");
}

#[test]
fn a_licence_may_come_before_the_header_and_a_lost_brace_is_named() {
    let source = isf(r#""INPUTS": [{"NAME": "a", "TYPE": "float"}]"#, "gl_FragColor = vec4(a);");
    assert_eq!(compile(&format!("/* All rights reserved. */\n{source}")).controls()[0].name(), "a");
    let error = refusal(&source.replacen('{', "", 1));
    assert!(format!("{error:?}").contains("must start with `{`"), "{error:?}");
}

#[test]
fn a_varying_that_lacks_its_vertex_shader_is_named() {
    let source = isf(r#""ISFVSN": "2""#, "gl_FragColor = vec4(left, isf_FragNormCoord);");
    let shader = compile(&source.replace("void main", "varying vec2 left, unread;\nvoid main"));
    let said = warnings(&shader);
    assert_eq!(said.len(), 1, "{said:?}");
    assert!(said[0].contains("no vertex shader sets `left`"), "{said:?}");
}
