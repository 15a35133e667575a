//! The uniforms that a shader is given.

use screentone::{Inputs, Theme};

use super::{assert_claims, claiming, compile};

#[track_caller]
fn given(
    globals: &str,
    prepare: impl FnOnce(&mut Inputs) -> Result<&mut Inputs, screentone::Error>,
    claims: &[&str],
) {
    let shader = compile(&claiming(globals, "", claims));
    let mut inputs = shader.inputs();
    prepare(&mut inputs).unwrap();
    assert_claims(&shader, inputs, claims);
}

#[test]
fn a_still_has_values_that_repeat() {
    given(
        "uniform vec2 u_resolution, u_mouse; uniform float u_time, u_delta; uniform int u_frame; uniform vec4 u_date;",
        |inputs| inputs.set_time(2.51),
        &[
            "iResolution == vec3(6, 2, 1) && u_resolution == vec2(6, 2)",
            "iTime == 2.51 && iGlobalTime == iTime && u_time == iTime",
            "iFrame == 151 && u_frame == 151 && iFrameRate == 60. && near(iTimeDelta, 1. / 60.) && u_delta == iTimeDelta",
            "iMouse == vec4(0) && u_mouse == vec2(0) && iDate == vec4(2000, 0, 1, iTime) && u_date == iDate",
            "iSampleRate == 44100. && iChannelTime[3] == 0. && iChannelResolution[n + 3] == vec3(0, 0, 1)",
            "near(iAccent, vec3(223, 162, 44) / 255.) && near(iBackground, vec3(13, 14, 12) / 255.)",
        ],
    );
}

#[test]
fn any_of_them_can_be_set() {
    given(
        "uniform vec2 u_mouse; uniform vec3 own;",
        |inputs| {
            inputs
                .set("iMouse", "1,2,3,4")?
                .set("iFrameRate", 10)?
                .set("iTime", 3)?
                .set("iAccent", "#ff0000")?;
            inputs.set_theme(Theme::Lite).set("iSampleRate", 1)
        },
        &[
            "iMouse == vec4(1, 2, 3, 4) && u_mouse == vec2(1, 2) && own == vec3(0)",
            "iGlobalTime == 3. && iFrame == 30 && iTimeDelta == .1",
            "iAccent == vec3(1, 0, 0) && near(iBackground, vec3(211, 214, 205) / 255.)",
        ],
    );
    let error = compile("void mainImage(out vec4 o, vec2 p) { o++; }").inputs().set("imouse", 1).unwrap_err();
    assert!(error.to_string().contains("did you mean `iMouse`?"), "{error}");
}

#[test]
fn they_can_be_declared_again_or_replaced() {
    let globals =
        "float early() { return iTime; } uniform float iTime; uniform float iTime; uniform vec2 iResolution;
        uniform float iFrame; const float iDate = 5.;\n// @slider iSampleRate 0 9 7";
    given(
        globals,
        |inputs| inputs.set_time(2.0),
        &[
            "early() == 2. && iTime == 2.",
            "iResolution == vec2(3, 2) && iFrame == 120.",
            "iDate == 5. && iSampleRate == 7.",
        ],
    );
    assert_eq!(compile(&claiming(globals, "", &["iSampleRate > 0."])).controls().len(), 2);
}

#[test]
fn a_loop_wraps_time_in_binary64() {
    for time in [1e9 + 0.25, -3.75] {
        given("// @loop 4", |inputs| inputs.set_time(time), &["iTime == .25 && iFrame == 15"]);
    }
}
