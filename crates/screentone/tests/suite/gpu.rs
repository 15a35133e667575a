//! The GPU's pictures against the CPU's: presets, passes, and each way to finish a pixel.

use std::time::Duration;

use screentone::{
    Backend, Cancel, Format, Inputs, Loader, Output, Progress, Renderer, RendererBuilder, Shader,
};
use screentone_testkit::needs;

use crate::support::sized;

fn can_run() -> bool {
    needs::has("a GPU", Backend::Gpu.is_available())
}

/// Each pass is its name, its wiring and the body of its `mainImage`. The last is the picture's.
fn project(passes: &[[&str; 3]]) -> Shader {
    let folder = tempfile::tempdir().unwrap();
    for [name, wiring, body] in passes {
        let source = format!(
            "{wiring}\nvoid mainImage(out vec4 o, vec2 p) {{ vec2 uv = p / iResolution.xy; {body} }}"
        );
        std::fs::write(folder.path().join(name), source).unwrap();
    }
    Loader::new().trust_glsl().open(folder.path().join(passes[passes.len() - 1][0])).unwrap()
}

fn single(body: &str) -> Shader {
    project(&[["image.glsl", "", body]])
}

/// For the CPU, then the GPU.
fn both(builder: RendererBuilder) -> [Renderer; 2] {
    [Backend::Auto, Backend::Gpu].map(|backend| builder.clone().backend(backend).build().unwrap())
}

/// The share of bytes that differ by more than `tolerance`.
#[track_caller]
fn share_apart(renderers: &mut [Renderer; 2], inputs: &Inputs, tolerance: u8) -> f64 {
    let [cpu, gpu] = renderers.each_mut().map(|renderer| renderer.render(inputs).unwrap().into_rgba());
    assert!(cpu.chunks(4).any(|pixel| *pixel != cpu[..4]), "the picture is flat: {inputs:?}");
    cpu.iter().zip(&gpu).filter(|(a, b)| a.abs_diff(**b) > tolerance).count() as f64 / cpu.len() as f64
}

#[track_caller]
fn assert_frames_agree(shader: &Shader, mut inputs: Inputs, frames: &[u32]) {
    let mut renderers = both(Renderer::builder(shader).alpha(true));
    for &frame in frames {
        inputs.set_time(f64::from(frame) / 60.0).unwrap();
        assert_eq!(share_apart(&mut renderers, &inputs, 1), 0.0, "frame {frame}");
    }
}

/// Materials, GLSL and atlases.
#[test]
fn every_preset_is_close_to_the_cpu() {
    if !can_run() {
        return;
    }
    for preset in screentone::presets() {
        let shader = Shader::preset(preset.name()).unwrap();
        let mut renderers = both(Renderer::builder(&shader));
        let apart = share_apart(&mut renderers, sized(&shader, 161, 91).set_time(1.3).unwrap(), 8);
        assert!(apart <= 0.01, "{}: {apart}", preset.name());
        assert_eq!(renderers.map(|renderer| renderer.adapter().is_some()), [false, true]);
    }
}

#[test]
fn buffers_feed_back_whole_floats_in_order() {
    if !can_run() {
        return;
    }
    let wiring = "#iChannel0 \"a.glsl\"\n#iChannel1 \"b.glsl\"\n#define here(channel) texelFetch(channel, ivec2(p), 0)";
    let shader = project(&[
        ["a.glsl", wiring, "o = vec4(iFrame, here(iChannel1).x, here(iChannel0).z - 1e6 - p.x, 0);"],
        [
            "b.glsl",
            wiring,
            "if (int(p.y) % 3 == iFrame % 3) discard; o = vec4(iFrame, here(iChannel0).x, p);",
        ],
        [
            "image.glsl",
            &format!("// @passes a.glsl b.glsl\n{wiring}"),
            "o = vec4(here(iChannel0).y, mod(here(iChannel0).z, 16.), here(iChannel1).yw) / 16.;",
        ],
    ]);
    assert_frames_agree(&shader, sized(&shader, 47, 13), &[0, 1, 2, 7, 3]);
}

#[test]
fn a_buffer_is_read_with_each_filter_wrap_and_mip_level() {
    if !can_run() {
        return;
    }
    let wiring = r#"#iChannel0 "a.glsl"
        #iChannel0::WrapMode "Mirror"
        #iChannel1 "a.glsl"
        #iChannel1::MinFilter "Nearest"
        #iChannel1::MagFilter "Nearest"
        #iChannel1::WrapMode "Clamp"
        #iChannel2 "a.glsl"
        #iChannel2::MinFilter "LinearMipMapLinear""#;
    let reads = "vec2 far = uv * 2.93 - 1.001;
        o = vec4(texture(iChannel0, far).x, texture(iChannel1, far).y, textureLod(iChannel2, far, p.x / 7.).z,
                 texture(iChannel2, uv * 4.).w);";
    let shader = project(&[
        [
            "a.glsl",
            "#iChannel0 \"self\"",
            "o = mix(texture(iChannel0, uv), fract(p.xyxy * p.yyxx / 17. + .01), .6);",
        ],
        ["image.glsl", wiring, reads],
    ]);
    for (width, height) in [(45, 27), (64, 32)] {
        let mut inputs = sized(&shader, width, height);
        let apart =
            share_apart(&mut both(Renderer::builder(&shader).alpha(true)), inputs.set_time(0.05).unwrap(), 2);
        assert_eq!(apart, 0.0, "{width}x{height}");
    }
}

#[test]
fn the_keyboard_reaches_buffers_and_the_picture() {
    if !can_run() {
        return;
    }
    let keys = "#iChannel0 \"keyboard\"\n#iChannel1 \"a.glsl\"\n#define here(channel) texelFetch(channel, ivec2(p), 0)";
    let shader = project(&[
        ["a.glsl", keys, "o = here(iChannel1) + here(iChannel0) / 8.;"],
        ["image.glsl", keys, "o = vec4(here(iChannel0).rga, here(iChannel1).r);"],
    ]);
    let mut inputs = sized(&shader, 260, 4);
    inputs.press_key(65, 0.01..0.06).unwrap().press_key(255, 0.03..1.0).unwrap();
    assert_frames_agree(&shader, inputs, &[0, 1, 2, 5]);
}

#[test]
fn samples_scale_depth_and_dither_finish_a_picture_as_on_the_cpu() {
    if !can_run() {
        return;
    }
    // Every value is exact in binary, so the files are the same.
    let shader =
        single("o = vec4(fract(p / 64.), step(.3, fract(p.x + p.y)) * fwidth(p.x), fract(p.y / 8.));");
    let mut inputs = sized(&shader, 150, 61);
    inputs.set_scale(2.0).unwrap();
    let png = || Output::from(Format::Png);
    for (samples, output) in
        [(4, png()), (1, png().depth(16)), (1, png().dither(true)), (2, Format::Exr.into())]
    {
        let [cpu, gpu] = both(Renderer::builder(&shader).samples(samples).alpha(true)).map(|mut renderer| {
            let mut file = Vec::new();
            renderer.write(&inputs, output.clone(), &mut file).unwrap();
            file
        });
        assert!(cpu == gpu, "{samples} samples, {output:?}");
    }
}

#[test]
fn nans_and_progress_are_counted_as_on_the_cpu() {
    if !can_run() {
        return;
    }
    let shader =
        single("o = vec4(p.x > 30.7 && p.y < 20. ? uintBitsToFloat(0x7fc00000u + uint(p.x)) : uv.x);");
    for (samples, columns) in [(1, 9), (2, 10)] {
        let progress = Progress::new();
        let builder = Renderer::builder(&shader).samples(samples).count_nans(true).progress(&progress);
        for mut renderer in both(builder) {
            renderer.render(&sized(&shader, 40, 30)).unwrap();
            let nans = renderer.nan_pixels().unwrap();
            assert_eq!((nans.count(), nans.first()), (20 * u64::from(columns), (40 - columns, 10)));
            assert_eq!(progress.fraction(), 1.0);
        }
    }
}

#[test]
fn a_budget_a_timeout_or_a_switch_ends_a_render() {
    if !can_run() {
        return;
    }
    let endless = project(&[
        ["a.glsl", "", "o = vec4(0); while (o.x < p.x) o = sin(o + iTime);"],
        ["image.glsl", "#iChannel0 \"a.glsl\"", "o = texture(iChannel0, uv);"],
    ]);
    let slow = single("for (int i = 0; i < 20000; i++) o = sin(o + p.x);");
    let cancel = Cancel::new();
    cancel.cancel();
    for (builder, inputs, code, words) in [
        (Renderer::builder(&endless), endless.inputs(), "BUDGET", "a.glsl:2:81: the pixel in column"),
        (Renderer::builder(&slow).cancel(&cancel), slow.inputs(), "CANCELLED", "cancelled"),
        (
            Renderer::builder(&slow).samples(32).timeout(Duration::from_millis(50)),
            slow.inputs(),
            "TIMEOUT",
            "0.05 s",
        ),
    ] {
        let error = builder.backend(Backend::Gpu).build().unwrap().render(&inputs).unwrap_err();
        assert!(error.code() == code && error.to_string().contains(words), "{error}");
    }
}
