//! What a renderer draws, and how it stops.

use std::io::{self, Cursor, Write};
use std::time::Duration;

use screentone::{Backend, Cancel, Format, Inputs, Renderer, RendererBuilder, Shader};

use crate::support::{BACKENDS, draw, grey, sized};

fn reds(shader: &Shader, inputs: &Inputs) -> Vec<u8> {
    draw(shader, inputs).rgba().iter().copied().step_by(4).collect()
}

/// The largest picture, which no machine finishes before a test stops it.
fn endless(builder: RendererBuilder, shader: &Shader, out: impl Write) -> screentone::Error {
    let inputs = sized(shader, Inputs::MAX_SIDE, Inputs::MAX_SIDE);
    builder.build().unwrap().write(&inputs, Format::Rgba, out).unwrap_err()
}

#[test]
fn u_runs_right_and_v_runs_up_through_pixel_centres() {
    // 255 × 0.25^(1/2.2) and 255 × 0.75^(1/2.2)
    let low = 136;
    let high = 224;
    let across = grey("", "fract(uv_u)");
    let up = grey("", "fract(uv_v)");
    assert_eq!(reds(&across, &sized(&across, 2, 2)), [low, high, low, high]);
    assert_eq!(reds(&up, &sized(&up, 2, 2)), [high, high, low, low]);
}

#[test]
fn every_colour_byte_comes_out_as_written() {
    for byte in 0..=255_u8 {
        let [r, g, b] = [byte, 255 - byte, byte.wrapping_mul(7)];
        let source = format!("@shader #flat {{ @fragment {{ color: rgb({r}, {g}, {b}); }} }}");
        let shader = Shader::compile("flat.tone", &source).unwrap();
        assert_eq!(draw(&shader, &sized(&shader, 1, 1)).rgba(), [r, g, b, 255]);
    }
}

#[test]
fn time_moves_phase_from_its_set_value_and_wraps() {
    let shader = grey("@uniform phase: float(1, 5, 1);", "(phase - 1) / 4");
    for (phase, seconds, moved) in
        [(1, 0.0, 1), (5, 0.0, 5), (2, 2.5, 4), (4, 2.5, 2), (2, -2.5, 4), (2, 500.0, 2)]
    {
        let mut timed = sized(&shader, 1, 1);
        let mut still = sized(&shader, 1, 1);
        timed.set("phase", phase).unwrap().set_time(seconds).unwrap();
        still.set("phase", moved).unwrap();
        assert_eq!(timed.evaluate(0.0, 0.0).unwrap().linear_rgb(), [f64::from(moved - 1) / 4.0; 3]);
        assert_eq!(reds(&shader, &timed), reds(&shader, &still), "{phase} after {seconds} s");
        assert_eq!(timed.get("phase").unwrap(), [f64::from(phase)]);
    }
}

#[test]
fn time_moves_no_other_uniform() {
    let shader = grey("@uniform time: float(0, 1, .25);", "time");
    assert_eq!(reds(&shader, sized(&shader, 1, 1).set_time(0.5).unwrap()), [136]);
}

#[test]
fn a_renderer_keeps_nothing_from_one_picture_to_the_next() {
    let shader = Shader::preset("woven").unwrap();
    for &backend in BACKENDS.iter() {
        let mut renderer = Renderer::builder(&shader).backend(backend).build().unwrap();
        for (width, height, threads) in [(70, 50, 4), (70, 50, 8), (9, 101, 8), (70, 50, 4)] {
            let mut inputs = sized(&shader, width, height);
            inputs.set("threads", threads).unwrap();
            assert_eq!(renderer.render(&inputs).unwrap(), draw(&shader, &inputs), "{backend}");
        }
    }
}

#[test]
fn files_written_in_bands_hold_the_picture() {
    let shader = Shader::preset("caustics").unwrap();
    let inputs = sized(&shader, 1201, 1003);
    let image = draw(&shader, &inputs);
    let mut renderer = Renderer::new(&shader).unwrap();
    let mut raw = Vec::new();
    let mut file = Vec::new();
    renderer.write(&inputs, Format::Rgba, &mut raw).unwrap();
    assert!(raw == image.rgba());

    renderer.write(&inputs, Format::Png, &mut file).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rgb).unwrap();
    assert_eq!(reader.info().size(), (1201, 1003));
    assert!(rgb.chunks(3).eq(raw.chunks(4).map(|pixel| &pixel[..3])));
}

#[test]
fn misuse_is_refused() {
    let shader = grey("", "1");
    let other = grey("", "0");
    let mut renderer = Renderer::new(&shader).unwrap();
    let inputs = sized(&shader, 2, 2);
    assert_eq!(renderer.render(&other.inputs()).unwrap_err().code(), "INPUT");
    let error = renderer.render_into(&inputs, &mut [0; 15]).unwrap_err();
    assert_eq!(error.to_string(), "2x2 pixels take 16 bytes, not 15");
    let error = renderer.write(&inputs, Format::Png, &mut [0; 9][..]).unwrap_err();
    assert_eq!((error.code(), error.io_kind()), ("OUTPUT", Some(io::ErrorKind::WriteZero)));
    for threads in [0, RendererBuilder::MAX_THREADS + 1] {
        assert_eq!(Renderer::builder(&shader).threads(threads).build().unwrap_err().code(), "INPUT");
    }
}

#[test]
fn auto_is_the_fastest_and_a_missing_back_end_is_an_error() {
    let shader = grey("", "1");
    assert_eq!(Some(&Renderer::new(&shader).unwrap().backend()), BACKENDS.last());
    for backend in [Backend::Neon, Backend::Avx2, Backend::Avx512] {
        let built = Renderer::builder(&shader).backend(backend).build();
        let expected = if backend.is_available() { Ok(backend) } else { Err("BACKEND") };
        assert_eq!(built.map(|renderer| renderer.backend()).map_err(|error| error.code()), expected);
    }
}

#[test]
fn a_timeout_ends_a_picture_and_leaves_the_switch_alone() {
    let shader = Shader::preset("caustics").unwrap();
    let cancel = Cancel::new();
    for &backend in BACKENDS.iter() {
        let builder = Renderer::builder(&shader).backend(backend).cancel(&cancel);
        let error = endless(builder.clone().timeout(Duration::from_millis(20)), &shader, io::sink());
        assert_eq!(error.code(), "TIMEOUT");
        assert_eq!(error.to_string(), "the render passed its timeout of 0.02 s");

        let inputs = sized(&shader, 9, 9);
        for ample in [Duration::from_secs(3600), Duration::MAX] {
            let mut renderer = builder.clone().timeout(ample).build().unwrap();
            assert_eq!(renderer.render(&inputs).unwrap(), draw(&shader, &inputs));
        }
    }
}

#[test]
fn cancelling_ends_a_picture_under_way_and_all_later_ones() {
    struct CancelOnWrite<'a>(&'a Cancel);
    impl Write for CancelOnWrite<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.cancel();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let shader = grey("", "fract(uv_u)");
    for &backend in BACKENDS.iter() {
        for timeout in [Duration::MAX, Duration::from_secs(3600)] {
            let cancel = Cancel::new();
            let builder = Renderer::builder(&shader).backend(backend).timeout(timeout).cancel(&cancel);
            assert_eq!(endless(builder.clone(), &shader, CancelOnWrite(&cancel)).code(), "CANCELLED");
            let later = builder.build().unwrap().render(&sized(&shader, 1, 1));
            assert_eq!(later.unwrap_err().code(), "CANCELLED");
        }
    }
}

#[test]
fn save_picks_the_format_by_the_ending_and_refuses_one_that_it_does_not_know() {
    let folder = tempfile::tempdir().unwrap();
    let shader = screentone::Shader::preset("woven").unwrap();
    let inputs = crate::support::sized(&shader, 8, 8);
    let mut renderer = screentone::Renderer::new(&shader).unwrap();
    for (name, start) in [("new/a.PNG", &b"\x89PNG"[..]), ("a.jpeg", b"\xff\xd8"), ("a.gif", b"GIF")] {
        renderer.save(&inputs, folder.path().join(name)).unwrap();
        assert!(std::fs::read(folder.path().join(name)).unwrap().starts_with(start), "{name}");
    }
    let film = screentone::Animation::of_frames(2, 10.0).unwrap();
    renderer.save_animation(&inputs, &film, folder.path().join("film.png")).unwrap();
    assert!(std::fs::read(folder.path().join("film.png")).unwrap().windows(4).any(|chunk| chunk == b"acTL"));

    let error = renderer.save(&inputs, folder.path().join("a.bmp")).unwrap_err();
    assert_eq!(error.kind(), screentone::ErrorKind::Input);
    assert!(!folder.path().join("a.bmp").exists());
}
