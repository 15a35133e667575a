//! Buffers: their order, their feedback, and the frames that come before a picture.

use screentone::{Animation, Cancel, Format, Inputs, Renderer, Shader};

use super::{agreed, assert_claims, claiming, compile, compile_in, folder, try_in, with_body};
use crate::support::{draw, sized};

const HERE: &str = "#define here(channel) texelFetch(channel, ivec2(gl_FragCoord.xy), 0)";

fn pass(wiring: &str, body: &str) -> String {
    with_body(&format!("{wiring}\n{HERE}"), body)
}

fn in_frame(shader: &Shader, frame: u32) -> Inputs {
    let mut inputs = sized(shader, 23, 9);
    inputs.set_time(f64::from(frame) / 60.0).unwrap();
    inputs
}

/// Tests claims in the picture of a frame, given the other files and the picture's own wiring.
#[track_caller]
fn holds_in(frame: u32, files: &[(&str, &str)], wiring: &str, claims: &[&str]) {
    let shader = compile_in(&folder(files), &claiming(&format!("{wiring}\n{HERE}"), "", claims));
    assert_claims(&shader, in_frame(&shader, frame), claims);
}

/// Each frame blurs the last and adds a moving dot, so no frame is like another.
fn trail() -> Shader {
    compile(&pass(
        "#iChannel0 \"self\"\n#iUniform float fade = .9",
        "o = fade * texture(iChannel0, (p + .3) / iResolution.xy)
           + vec4(.5, .3, iTimeDelta * 9., 1) * step(distance(p, vec2(iTime * 70., 4)), 2.5);",
    ))
}

#[test]
fn a_buffer_holds_whole_floats_and_starts_at_zero() {
    let a = pass("#iChannel0 \"self\"", "o = here(iChannel0) + vec4(1, -1e20, 1.0000001, iFrame);");
    let wiring = "#iChannel2 \"file://a.glsl\"";
    holds_in(
        0,
        &[("a.glsl", &a)],
        wiring,
        &[
            "here(iChannel2) == vec4(1, -1e20, 1.0000001, 0)",
            "iChannelResolution[2] == iResolution && textureSize(iChannel2, n) == ivec2(iResolution.xy)",
        ],
    );
    holds_in(7, &[("a.glsl", &a)], wiring, &["here(iChannel2).x == 8.", "here(iChannel2).w == 28."]);
}

#[test]
fn integers_packed_into_floats_survive_buffers_though_they_are_nan() {
    let packs = with_body(
        &format!("#iChannel0 \"self\"\n{HERE}\nvec4 first(vec4 a, vec4 b) {{ return iFrame == 0 ? a : b; }}"),
        "uvec4 words = uvec4(~0u, 0x7ffe8001u, 0xff800001u, 0) - uvec4(0, p.x, 0, 0);
         o = first(uintBitsToFloat(words), here(iChannel0));
         if (p.y > 1.) o.z = -o.z * p.x;
         o.w = sqrt(-p.x);",
    );
    let copies = pass(
        "#iChannel0 \"file://a.glsl\"\n#iChannel0::MinFilter \"Nearest\"\n#iChannel0::MagFilter \"Nearest\"",
        "o = texture(iChannel0, p / iResolution.xy);",
    );
    holds_in(
        3,
        &[("a.glsl", &packs), ("b.glsl", &copies)],
        "#iChannel0 \"file://b.glsl\"\n#define words floatBitsToUint(here(iChannel0))",
        &[
            "words.xy == uvec2(~0u, 0x7ffe8001u - uint(p.x))",
            "words.z == (p.y > 1. ? 0x7fc00000u : 0xff800001u) && words.w == 0x7fc00000u",
            "floatBitsToInt(intBitsToFloat(n - 1)) == -1",
            "floatBitsToInt(intBitsToFloat(n - 1) + p.x) == 0x7fc00000",
        ],
    );
}

#[test]
fn a_pass_sees_this_frame_of_an_earlier_buffer_and_the_last_of_itself_or_a_later_one() {
    let wiring = "#iChannel0 \"file://a.glsl\"\n#iChannel1 \"file://b.glsl\"";
    let stamp = pass(wiring, "o = vec4(iFrame, here(iChannel0).x, here(iChannel1).x, 0);");
    let files = [("a.glsl", stamp.as_str()), ("b.glsl", &stamp)];
    let in_order = |order: &str| format!("// @passes {order}\n{wiring}");
    let a_first = in_order("a.glsl b.glsl");
    let b_first = in_order("b.glsl a.glsl");
    holds_in(
        5,
        &files,
        &a_first,
        &["here(iChannel0).xyz == vec3(5, 4, 4)", "here(iChannel1).xyz == vec3(5, 5, 4)"],
    );
    holds_in(
        5,
        &files,
        &b_first,
        &["here(iChannel0).xyz == vec3(5, 4, 5)", "here(iChannel1).xyz == vec3(5, 4, 4)"],
    );
}

#[test]
fn without_a_list_a_pass_runs_after_what_it_reads() {
    let a = pass("#iChannel0 \"file://deep/b.glsl\"", "o = here(iChannel0) * 2.;");
    let b = pass("", "o = vec4(iFrame);");
    let folder = folder(&[("a.glsl", &a), ("deep/b.glsl", &b)]);
    let claims = ["here(iChannel0).x == 2e6"];
    let shader =
        compile_in(&folder, &claiming(&format!("#iChannel0 \"file://a.glsl\"\n{HERE}"), "", &claims));
    let names: Vec<&str> = shader.passes().map(|name| name.rsplit(['/', '\\']).next().unwrap()).collect();
    assert_eq!(names, ["b.glsl", "a.glsl", "main.glsl"]);
    // Nothing feeds back, so no earlier frame is drawn.
    assert_claims(&shader, in_frame(&shader, 1_000_000), &claims);
}

#[test]
fn a_buffer_is_never_flipped_and_takes_each_filter_and_wrap() {
    let wiring = "#iChannel0 \"file://a.glsl\"
        #iChannel1 \"file://a.glsl\"
        #iChannel1::MinFilter \"Nearest\"
        #iChannel1::MagFilter \"Nearest\"
        #iChannel1::WrapMode \"Clamp\"
        #iChannel2 \"file://a.glsl\"
        #iChannel2::MinFilter \"LinearMipMapLinear\"
        #iChannel2::WrapMode \"Mirror\"
        #define at(channel, x, y) texture(channel, vec2(x, y) / iResolution.xy + z).xy";
    holds_in(
        0,
        &[("a.glsl", &pass("", "o = vec4(p, 0, 1);"))],
        wiring,
        &[
            "here(iChannel0).xy == p && at(iChannel0, p.x, p.y) == p",
            "near(at(iChannel0, 1.25, 1), vec2(1.25, 1)) && near(at(iChannel0, -.5, 2.5), vec2(3.5, .5))",
            "at(iChannel1, 1.25, .9) == vec2(1.5, .5) && at(iChannel1, -3, 70) == vec2(.5, 1.5)",
            "near(at(iChannel2, -1.5, 2.5), vec2(1.5)) && textureLod(iChannel2, vec2(z), 9.).xy == vec2(2, 1)",
        ],
    );
}

#[test]
fn a_discarded_pixel_keeps_what_its_image_held_two_frames_before() {
    let a = pass("", "if (iFrame > 1) discard; o = vec4(iFrame + 1);");
    for (frame, claim) in [(4, "here(iChannel0).x == 1."), (5, "here(iChannel0).x == 2.")] {
        holds_in(frame, &[("a.glsl", &a)], "#iChannel0 \"file://a.glsl\"", &[claim]);
    }
}

#[test]
fn a_frame_is_the_same_however_it_is_reached() {
    let shader = trail();
    let alone: Vec<_> = (0..8).map(|frame| agreed(&shader, &in_frame(&shader, frame))).collect();
    assert!(alone.windows(2).all(|pair| pair[0] != pair[1]));

    let mut renderer = Renderer::builder(&shader).alpha(true).threads(3).build().unwrap();
    for frame in [2, 3, 3, 7, 1, 0, 6] {
        assert!(renderer.render(&in_frame(&shader, frame)).unwrap() == alone[frame as usize], "{frame}");
    }
    let film = Animation::of_frames(8, 60.0).unwrap().part(3..6).unwrap();
    let mut bytes = Vec::new();
    renderer.write_animation(&in_frame(&shader, 1), &film, Format::Rgba, &mut bytes).unwrap();
    assert!(bytes == alone[4..7].iter().flat_map(|image| image.rgba()).copied().collect::<Vec<u8>>());
    // A time between frames is that of the nearest.
    assert!(renderer.render(in_frame(&shader, 0).set_time(5.3 / 60.0).unwrap()).unwrap() == alone[5]);
}

#[test]
fn a_change_of_value_size_or_rate_starts_again_from_frame_0() {
    let shader = trail();
    type Change = fn(&mut Inputs) -> Result<&mut Inputs, screentone::Error>;
    let changes: [Change; 3] = [
        |inputs| inputs.set("fade", 0.5),
        |inputs| inputs.set_size(9, 23),
        |inputs| inputs.set_frame_rate(120.0),
    ];
    for change in changes {
        let mut renderer = Renderer::new(&shader).unwrap();
        let mut inputs = in_frame(&shader, 6);
        let before = renderer.render(&inputs).unwrap();
        let after = renderer.render(change(&mut inputs).unwrap()).unwrap();
        assert!(after != before && after == draw(&shader, &inputs));
    }
}

#[test]
fn the_keyboard_tells_what_is_held_pressed_and_toggled() {
    let key = "#iChannel0 \"keyboard\"\n#define key(code) vec3(row(code, 0), row(code, 1), row(code, 2))
        #define row(code, y) texelFetch(iChannel0, ivec2(code, y), 0).x";
    let counter = pass(&format!("{key}\n#iChannel1 \"self\""), "o.xyz = here(iChannel1).xyz + key(32);");
    let files = folder(&[("a.glsl", &counter)]);
    let wiring = format!("{key}\n#iChannel1 \"file://a.glsl\"\n{HERE}");
    let expected = [
        (1, "key(32) == vec3(0) && iChannelResolution[0].xy == vec2(256, 3)"),
        (2, "key(32) == vec3(1) && key(33) == vec3(0)"),
        (3, "key(32) == vec3(1, 0, 1)"),
        (4, "key(32) == vec3(0, 0, 1)"),
        (6, "key(32) == vec3(1, 1, 0)"),
        (9, "here(iChannel1).xyz == vec3(3, 2, 4)"),
    ];
    for (frame, claim) in expected {
        let shader = compile_in(&files, &claiming(&wiring, "", &[claim]));
        let mut inputs = in_frame(&shader, frame);
        inputs.press_key(32, 2.0 / 60.0..4.0 / 60.0).unwrap().press_key(32, 0.1..0.1001).unwrap();
        assert_claims(&shader, inputs, &[claim]);
    }
}

#[test]
fn passes_share_a_uniform_by_its_name() {
    let files = folder(&[("a.glsl", &pass("#iUniform float k = 2 in { 0, 5 }", "o = vec4(k);"))]);
    let wiring = format!("#iChannel0 \"file://a.glsl\"\n{HERE}");
    let claims = ["k == 3. && here(iChannel0).x == 3."];
    let shader = compile_in(&files, &claiming(&format!("{wiring}\nuniform float k;"), "", &claims));
    let mut inputs = shader.inputs();
    assert_eq!(inputs.get("k"), Some(&[2.0][..]));
    inputs.set("k", 3.0).unwrap();
    assert_claims(&shader, inputs, &claims);

    let error = try_in(&files, &pass(&format!("{wiring}\n#iUniform int k = 1"), "o = vec4(k);")).unwrap_err();
    assert_eq!(error.diagnostics()[0].message(), "`k` has another type, range or default in another pass");
}

#[test]
fn a_fault_in_a_pass_names_its_file() {
    let main = pass("#iChannel0 \"file://a.glsl\"", "o = here(iChannel0);");
    let error = try_in(&folder(&[("a.glsl", &pass("", "o = nothing;"))]), &main).unwrap_err();
    let fault = &error.diagnostics()[0];
    assert!(fault.file().ends_with("a.glsl") && fault.line() == 3, "{error}");

    let error = try_in(&folder(&[]), &main).unwrap_err();
    assert!(error.diagnostics()[0].message().starts_with("cannot find `a.glsl`"), "{error}");

    let shader = compile_in(&folder(&[("a.glsl", &pass("", "while (p.x > 0.) o.x++;"))]), &main);
    let error =
        Renderer::builder(&shader).max_steps(99).build().unwrap().render(&in_frame(&shader, 0)).unwrap_err();
    assert!(error.code() == "BUDGET" && error.to_string().contains("a.glsl"), "{error}");
}

#[test]
fn too_many_passes_too_large_a_buffer_and_too_late_a_frame_are_refused() {
    let link = |next: usize| pass(&format!("#iChannel0 \"file://{next}.glsl\""), "o = here(iChannel0);");
    let chain: Vec<_> = (1..=16).map(|at| (format!("{at}.glsl"), link(16.min(at + 1)))).collect();
    let files = folder(&chain.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    assert_eq!(compile_in(&files, &link(2)).passes().count(), 16);
    assert_eq!(try_in(&files, &link(1)).unwrap_err().code(), "BUDGET");

    let shader = trail();
    for inputs in [sized(&shader, 12_000, 12_000), sized(&shader, 16_385, 1), in_frame(&shader, 10_000_000)] {
        let refused = Renderer::new(&shader).unwrap().write(&inputs, Format::Rgba, std::io::sink());
        assert_eq!(refused.unwrap_err().code(), "BUDGET");
    }
}

#[test]
fn the_earlier_frames_can_be_stopped_and_the_renderer_used_again() {
    let shader = trail();
    let late = in_frame(&shader, 9_000_000);
    let mut hurried =
        Renderer::builder(&shader).timeout(std::time::Duration::from_millis(500)).build().unwrap();
    assert_eq!(hurried.render(late.clone().set_size(512, 512).unwrap()).unwrap_err().code(), "TIMEOUT");
    assert!(hurried.render(&in_frame(&shader, 0)).unwrap() == draw(&shader, &in_frame(&shader, 0)));

    let cancel = Cancel::new();
    cancel.cancel();
    let mut cancelled = Renderer::builder(&shader).cancel(&cancel).build().unwrap();
    assert_eq!(cancelled.render(&late).unwrap_err().code(), "CANCELLED");
}
