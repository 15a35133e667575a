//! Sliders, choices, loops and text.

use serde_json::{Value, json};

use super::errors::assert_marked;
use super::{agreed, compile, holds, refusal, with_body};
use crate::support::sized;

#[test]
fn controls_come_in_the_order_declared() {
    let shader = compile(&with_body(
        "// @slider wide -25 25 0\n//@slider\tfine 0 4.9 1 // how fine\n// @select mode 1 flat \"very soft\" 3
         /* // @slider hidden 0 1 9 */\n// @author someone
         uniform float fine, middle; uniform float wide, given; // @slider given 0 1 .5 .25
         // @slider middle 0 5 5\nuniform int mode; uniform vec2 u_resolution;
         struct Light { vec3 tint; bool on; }; uniform Light lights[1]; uniform mat2 turns[3];",
        "o = vec4(iTime);",
    ));
    let described: Vec<_> = shader
        .controls()
        .iter()
        .map(|control| (control.name(), control.type_name(), control.step()))
        .collect();
    assert_eq!(
        described,
        [
            ("fine", "float", Some(0.01)),
            ("middle", "float", Some(0.1)),
            ("wide", "float", Some(1.0)),
            ("given", "float", Some(0.25)),
            ("mode", "int", Some(1.0)),
            ("lights[0].tint", "vec3", None),
            ("lights[0].on", "bool", None),
            ("turns", "mat2[3]", None),
        ]
    );
    assert_eq!(shader.controls()[4].options(), ["flat", "very soft", "3"]);
    assert_eq!(shader.inputs().set("mode", "very soft").unwrap().get("mode"), Some(&[1.0][..]));
    assert_eq!(shader.inputs().set("fine", 5.0).unwrap_err().code(), "UNIFORM");
}

#[test]
fn text_that_cannot_be_baked_is_an_error_at_its_directive() {
    for (directive, code, words) in [
        ("«@sdf t Hi font=missing.ttf»", "INPUT", "cannot find `missing.ttf`"),
        ("«@sdf t Hi font=\"No Such Family\"»", "INPUT", "No Such Family"),
    ] {
        let source = with_body(&format!("uniform sampler2D t;\n// {directive}"), "o++;");
        assert_marked(&source, code, words, refusal);
    }
}

#[test]
fn text_has_companions_and_is_white() {
    holds(
        "// @tileset t \"a \\\\\\\"\\e\u{301}a\" 8\n// @glyph iChannel1 wide\nuniform sampler2D t; uniform vec2 tGrid;
         uniform float tCount, tAspect, iChannel1Aspect;",
        "vec2 size = vec2(textureSize(iChannel1, 0));",
        &[
            "tCount == 7. && tGrid == vec2(8) && tAspect == 1. && textureSize(t, 0) == ivec2(2048)",
            "size.y == 512. && near(iChannel1Aspect, size.x / 512.) && iChannelResolution[1].xy == size",
            "texture(t, vec2(.9)) == vec4(1, 1, 1, 0)",
        ],
    );
}

#[test]
fn text_is_upright_and_a_tileset_fills_from_the_bottom() {
    for (option, row) in [("", 0), ("rows=top", 7)] {
        let directive = format!("// @tileset t \" ▘█\" {option}\nuniform sampler2D t;");
        let shader = compile(&with_body(
            &directive,
            "o = vec4(texture(t, (floor(p / 2.) + .5 + .4 * (fract(p / 2.) - .5)) / 8.).a > .5);",
        ));
        let image = agreed(&shader, &sized(&shader, 16, 16));
        let lit: Vec<_> = (0..256)
            .filter(|at| image.rgba()[4 * at] > 0)
            .map(|at| (at % 16, 15 - at / 16 - 2 * row))
            .collect();
        assert_eq!(lit, [(2, 1), (4, 1), (5, 1), (4, 0), (5, 0)], "{option}");
    }
}

#[test]
fn an_atlas_states_its_metrics_and_its_limits() {
    let shader = compile(&with_body("// @sdf iChannel0 A 12.5", "o = texture(iChannel0, p);"));
    let metrics: Value = serde_json::from_str(shader.atlas("iChannel0").unwrap().metrics_json()).unwrap();
    assert_eq!(
        [&metrics["kind"], &metrics["width"], &metrics["spread"]],
        [&json!("sdf"), &json!(2048), &json!(12.5)]
    );
    assert!(shader.atlas("iChannel1").unwrap_err().to_string().contains("did you mean `iChannel0`?"));

    let many: String = (0..17).map(|index| format!("// @glyph t{index} ab\n")).collect();
    for directives in [many, format!("// @sdf t {}", "x".repeat(1025))] {
        assert_eq!(refusal(&with_body(&directives, "o++;")).code(), "BUDGET");
    }
    let lacking = compile(&with_body("// @glyph iChannel0 a\u{10fffd}", "o = texture(iChannel0, p);"));
    assert!(lacking.warnings()[0].message().contains("U+10FFFD"), "{:?}", lacking.warnings());
}

#[test]
fn a_shader_that_asks_for_the_grid_may_count_rows_from_either_end() {
    for (count, grid) in [(3, "[8,8]"), (33, "[8,9]"), (64, "[8,15]"), (95, "[14,14]")] {
        // Every third character is solid, and the picture has a pixel for each.
        let text: String = (0..count).map(|index| if index % 3 == 0 { '█' } else { ' ' }).collect();
        let directive = format!("// @tileset t \"{text}\"\nuniform sampler2D t;\nuniform vec2 tGrid;");
        for row in ["row", "tGrid.y - 1. - row"] {
            let body = format!(
                "float row = floor(p.x / tGrid.x), column = floor(p.x - row * tGrid.x);
                 o = vec4(texture(t, (vec2(column, {row}) + .5) / tGrid).a > .5);"
            );
            let shader = compile(&with_body(&directive, &body));
            assert!(
                shader.atlas("t").unwrap().metrics_json().contains(&format!("\"grid\":{grid}")),
                "{count}"
            );
            let image = agreed(&shader, &sized(&shader, count, 1));
            let drawn: String =
                image.rgba().iter().step_by(4).map(|&red| if red > 0 { '█' } else { ' ' }).collect();
            assert_eq!(drawn, text, "{row}");
        }
    }
}

#[test]
fn a_grid_that_is_written_in_or_given_an_order_does_not_grow() {
    let text = "x".repeat(64);
    for (option, scale) in [("", "vec2(8)"), ("rows=bottom", "tGrid"), ("rows=top", "tGrid")] {
        let directive = format!("// @tileset t {text} {option}\nuniform sampler2D t;\nuniform vec2 tGrid;");
        let shader = compile(&with_body(&directive, &format!("o = texture(t, p / {scale});")));
        assert_eq!(shader.atlas("t").unwrap().size(), (2048, 2048), "{option}");
    }
}
