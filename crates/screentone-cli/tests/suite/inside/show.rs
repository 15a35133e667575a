use super::{feedback, shader};

const BODY: &str = "float t = .2;
    t *= 2.;
    { float t = 1.; t -= .2; }
    for (float t = 0.; t < .5; t += .2) {
        Hit hit = Hit(t, vec3(.2, .4, .6));
    }
    bool is_left = p.x < 1.;
    if (is_left) {
        int one = int(p.x) + 1;
    }
    // The colour is never what is shown.
    o = vec4(0);";
const HIT: &str = "struct Hit { float t; vec3 normal; };";

#[test]
fn a_variable_is_drawn_as_it_is_after_its_line() {
    let folder = shader(HIT, BODY);
    let cases = [
        ("t@2", [51, 51, 51]),
        ("t@3", [102; 3]),
        ("t@4", [204; 3]),
        ("t@6", [102; 3]),
        ("t@13", [102; 3]),
        ("hit.normal@6", [51, 102, 153]),
        ("hit.normal.br@6", [153, 51, 0]),
        ("p@2", [128, 128, 0]),
        ("p.y@1", [128; 3]),
        ("is_left@8", [255; 3]),
    ];
    for (shown, colour) in cases {
        assert_eq!(folder.pixels(&format!("a.glsl --size 1x1 --show {shown}"))[..3], colour, "{shown}");
    }
    assert_eq!(folder.pixels("a.glsl --size 2x1 --alpha --show one@10"), [255, 255, 255, 255, 0, 0, 0, 0]);
}

#[test]
fn what_cannot_be_shown_is_refused_with_what_can() {
    let folder = shader(HIT, BODY);
    let refusal = |shown: &str| folder.run(&format!("render a.glsl --show {shown}"));
    refusal("hit@8").exits(1).says("`hit` is not live at a.glsl:8, where there are `is_left`, `o`, `p`, `t`");
    refusal("is_left@3").exits(1).says("where there are `o`, `p`, `t`");
    refusal("hit@6").exits(1).says("`hit.t`, `hit.normal`");
    refusal("t@12").exits(1).says("no code runs at a.glsl:12");
    refusal("t@b.glsl:1").exits(1).says("`b.glsl` is not one of `a.glsl`");
    refusal("t").exits(2).says("such as normal@42");
    assert_eq!(folder.names(), ["a.glsl"]);
}

#[test]
fn a_variable_of_a_buffer_is_shown_while_its_feedback_goes_on() {
    let shown = feedback("").pixels("a.glsl --size 1x1 --time 0.05 --show before@sum.glsl:3");
    assert_eq!(shown, [48, 48, 48, 255]);
}

#[test]
fn any_line_of_a_statement_stands_for_all_of_it() {
    let folder =
        shader("", "float a = .2;\na = mix(a,\n p.x * 2.,\n .5\n);\nif (p.x > 0.)\n a = 0.;\no = vec4(a);");
    for (line, level) in [(2, 51), (3, 153), (4, 153), (5, 153), (6, 153), (7, 153), (8, 0)] {
        assert_eq!(folder.pixels(&format!("a.glsl --size 1x1 --show a@{line}"))[0], level, "line {line}");
    }
}
