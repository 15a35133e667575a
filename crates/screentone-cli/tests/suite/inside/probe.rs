use serde_json::json;

use super::{feedback, probe, shader, values};
use crate::support::{FADE, Folder};

#[test]
fn each_assignment_has_its_line_name_and_value_in_order() {
    let folder = shader(
        "struct Hit { float t; vec2 n; }; void twice(inout float x) { x *= 2.; }",
        "float a = 1.5;
        float copy = a;
        vec3 v = vec3(p, a);
        v.zx += 1.;
        int n[3];
        n[int(p.x) % 3] = -7;
        Hit hit = Hit(a, p);
        bool is_left = p.x < 2.;
        twice(a);
        o = vec4(v, copy);",
    );
    let found = probe(&folder, "a.glsl --size 8x4 --at 1,0");
    let expected = [
        "2 a [1.5]",
        "3 copy [1.5]",
        "4 v [1.5,3.5,1.5]",
        "5 v.zx [2.5,2.5]",
        "7 n[1] [-7]",
        "8 hit.t [1.5]",
        "8 hit.n [1.5,3.5]",
        "9 is_left [1]",
        "1 x [3.0]",
        "10 a [3.0]",
        "11 o [2.5,3.5,2.5,1.5]",
    ];
    assert_eq!(values(&found), expected);
    assert_eq!(found["color"], json!([2.5, 3.5, 2.5, 1.5]));
    assert_eq!(found["first_nan"], json!(null));
    assert_eq!(found["values"][8]["function"], "twice");
}

#[test]
fn values_know_their_file_call_and_turn_through_includes_and_macros() {
    let folder = shader(
        "#include \"lib.glsl\"\n",
        "float sum = 0.;
        for (int i = 0; i < 3; i++) ADD(square(float(i)));
        o = vec4(sum);",
    );
    folder.write(
        "lib.glsl",
        "#define ADD(x) sum += x\r\nfloat square(float x) {\r\n  float y = x * x;\r\n  return y;\r\n}\r\n",
    );
    let found = probe(&folder, "a.glsl --at 0,0");
    let of = |name: &str| -> Vec<_> {
        let named = found["values"].as_array().unwrap().iter().filter(|value| value["name"] == name);
        named.map(|value| json!([value["file"], value["line"], value["turn"], value["value"][0]])).collect()
    };
    assert_eq!(of("y"), [0, 1, 2].map(|turn| json!(["lib.glsl", 3, turn, f64::from(turn * turn)])));
    assert_eq!(of("sum").last(), Some(&json!(["a.glsl", 4, 2, 5.0])));
    let call =
        found["scopes"].as_array().unwrap().iter().rfind(|scope| scope["function"] == "square").unwrap();
    assert_eq!(
        [&call["line"], &call["arguments"][0]["value"], &call["result"][0]["value"]],
        [&json!(4), &json!([2.0]), &json!([4.0])]
    );
}

#[test]
fn a_long_loop_keeps_its_ends_and_the_turn_of_the_first_nan() {
    let folder = shader(
        "",
        "float sum = 0.;
        for (int i = 0; i < 20000; i++) {
            sum += sqrt(i == 7777 ? -p.x : p.x);
        }
        o = vec4(max(sum, 0.));",
    );
    let found = probe(&folder, "a.glsl --at 0,0 --turns 4");
    let turns = found["scopes"].as_array().unwrap().iter().filter_map(|scope| scope["turn"].as_u64());
    assert_eq!(Vec::from_iter(turns), [0, 1, 7777, 19_998, 19_999]);
    assert_eq!(found["omitted"], 2 * (20_000 - 5));
    assert_eq!(found["first_nan"]["line"], 4);
    assert!(values(&found).contains(&"4 sum [null]".to_owned()));
    let text = folder.run("probe a.glsl --at 0,0").exits(0);
    assert!(text.text().contains("turns 2 to 7776 are left out, with sum from"), "{}", text.text());
}

#[test]
fn nested_and_endless_loops_stay_under_the_cap() {
    let nested = "float sum = 0.;
        for (int i = 0; i < 40; i++) for (int j = 0; j < 40; j++) for (int k = 0; k < 40; k++) sum += 1.;
        o = vec4(sum);";
    let found = probe(&shader("", nested), "a.glsl --at 0,0");
    assert!(values(&found).len() <= 20_000 && found["omitted"].as_u64() > Some(100_000));
    assert_eq!(values(&found).last().unwrap(), "4 o [64000.0,64000.0,64000.0,64000.0]");

    let endless = shader("", "float x = p.x; while (x > 0.) x += 1.; o = vec4(x);");
    let run = endless.run("probe a.glsl --at 0,0 --max-steps 500").exits(0).says("was stopped");
    assert!(run.text().contains("a loop of 500 turns"), "{}", run.text());
}

#[test]
fn any_pass_can_be_probed_at_any_frame() {
    let folder = feedback("");
    let found = probe(&folder, "a.glsl --size 4x4 --at 1,1 --time 0.05 --pass sum.glsl");
    assert_eq!(values(&found), ["3 before [0.1875]", "4 o [0.25,0.25,0.25,0.25]"]);
    assert_eq!(probe(&folder, "a.glsl --size 4x4 --at 1,1 --time 0.05")["color"][0], 0.125);
    folder.run("probe a.glsl --at 1,1 --pass none").exits(1).says("`a.glsl`, `sum.glsl`");
}

#[test]
fn a_material_shows_its_lets() {
    let source = FADE
        .replace("@fragment", "@let ramp: float(fract(uv_u));\n  @fragment")
        .replace("fract(uv_u) *", "ramp *");
    let folder = Folder::new().with("a.tone", source);
    let found = probe(&folder, "a.tone --size 2x2 --at 1,0");
    assert_eq!(values(&found), ["4 ramp [0.75]", "5 color [0.375,0.375,0.375]"]);
    let byte = (255.0 * found["color"][0].as_f64().unwrap()).round() as u8;
    assert_eq!(byte, folder.pixels("a.tone --size 2x2")[4]);
    assert_eq!(folder.pixels("a.tone --size 2x1 --show ramp@5"), [64, 64, 64, 255, 191, 191, 191, 255]);
}

#[test]
fn a_pixel_outside_is_refused_with_those_inside() {
    let folder = shader("", "o = vec4(1);");
    folder.run("probe a.glsl --size 8x4 --at 8,0").exits(1).says("columns 0 to 7 and the rows 0 to 3");
    folder.run("probe a.glsl --at -1,0").exits(2).says("a whole number from 0");
}

#[test]
fn the_built_in_colour_is_a_value_too() {
    let folder =
        Folder::new().with("a.glsl", "void main() {\n gl_FragColor = vec4(.5);\n gl_FragColor.a = 1.;\n}");
    assert_eq!(
        values(&probe(&folder, "a.glsl --at 0,0")),
        ["2 gl_FragColor [0.5,0.5,0.5,0.5]", "3 gl_FragColor.w [1.0]"]
    );
}
