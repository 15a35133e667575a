//! Every render ends, and says why.

use std::cell::Cell;

use screentone_gpu::{Device, Error, Format, Frame, Options, Renderer, Watch};
use screentone_ir::{Block, Op, Pipeline, Stmt};
use screentone_testkit::conformance::rendering::{coordinates, endless_beyond, waves};
use screentone_testkit::conformance::{pass, program};

use crate::tiling::counting;
use crate::{MAX_STEPS, can_run, compile, draw, floats};

const OPTIONS: Options = Options { max_steps: MAX_STEPS, nan_channels: 0 };

fn square(side: u32) -> Frame<'static> {
    Frame::new([side; 2], Format::Float, &[])
}

#[test]
fn an_endless_loop_ends_the_render_wherever_it_is() {
    if !can_run() {
        return;
    }
    let wide = Frame::new([4000, 20], Format::Rgba8, &[]);
    let result = draw(&mut compile(endless_beyond(3990.0), 50_000), wide).map(drop);
    assert!(matches!(result, Err(Error::Steps { x: 3990.., limit: 50_000, .. })), "{result:?}");

    let mut renderer = compile(Pipeline { buffers: vec![endless_beyond(20.0).into()], image: waves() }, 1000);
    renderer.reset(&[[21, 1]]).unwrap();
    assert_eq!(
        renderer.draw_buffer(0, &[], Watch::default()),
        Err(Error::Steps { x: 20, y: 0, limit: 1000 })
    );
}

#[test]
fn a_driver_that_ends_long_loops_gives_no_wrong_picture() {
    if !can_run() {
        return;
    }
    match draw(&mut compile(counting(0.0, 100_000.0), MAX_STEPS), square(1)) {
        Ok(pixel) => assert_eq!(floats(&pixel)[0], 100_000.0),
        Err(error) => assert_eq!(error, Error::CutShort { x: 0, y: 0 }),
    }
}

#[test]
fn a_discarded_pixel_spends_no_steps() {
    if !can_run() {
        return;
    }
    let discarding = program(|f| {
        f.push(Stmt::Discard);
        f.push(Stmt::Loop(Box::default()));
        [f.float(1.0); 4]
    });
    assert_eq!(draw(&mut compile(pass(discarding, Vec::new()), 1000), square(1)), Ok(vec![0; 16]));
}

#[test]
fn cancelling_stops_between_tiles_and_leaves_the_renderer_whole() {
    if !can_run() {
        return;
    }
    let mut renderer = compile(waves(), MAX_STEPS);
    let frame = Frame::new([300, 300], Format::Rgba8, &[]);
    let asked = Cell::new(0);
    let mut out = vec![0; 300 * 300 * 4];
    let watch = Watch { is_cancelled: &|| asked.replace(asked.get() + 1) > 1, rows_drawn: None };
    assert_eq!(renderer.draw(frame, 0..300, &mut out, watch), Err(Error::Cancelled));
    assert_eq!(out.last(), Some(&0));
    assert!(draw(&mut renderer, frame) == draw(&mut compile(waves(), MAX_STEPS), frame));
}

#[test]
fn a_lost_device_is_an_error_before_and_during_a_render() {
    if !can_run() {
        return;
    }
    let device = Device::open().unwrap();
    let pipeline = Pipeline { buffers: vec![waves().into()], image: waves() };
    let mut renderer = Renderer::new(&device, &pipeline, OPTIONS).unwrap();
    renderer.reset(&[[8, 8]]).unwrap();
    let close = || {
        device.close();
        false
    };
    let watch = Watch { is_cancelled: &close, rows_drawn: None };
    let results = [
        renderer.draw(square(100), 0..100, &mut vec![0; 100 * 100 * 16], watch).map(drop),
        draw(&mut renderer, square(1)).map(drop),
        renderer.draw_buffer(0, &[], Watch::default()),
        renderer.reset(&[[8, 8]]),
        Renderer::new(&device, &pipeline, OPTIONS).map(drop),
    ];
    for result in results {
        assert_eq!(result.unwrap_err().to_string(), "the GPU was lost: it was closed");
    }
}

#[test]
fn what_a_gpu_cannot_hold_is_refused() {
    if !can_run() {
        return;
    }
    let nested = program(|f| {
        let [x, y] = coordinates(f);
        let condition = f.op(Op::Lt, &[x, y]);
        let nest =
            |then: Vec<Stmt>, _| vec![Stmt::If { condition, then: then.into(), otherwise: Block::new() }];
        (0..200).fold(vec![Stmt::Return(vec![y; 4])], nest).into_iter().for_each(|stmt| f.push(stmt));
        [x; 4]
    });
    let compiled = Renderer::new(&Device::shared().unwrap(), &pass(nested, Vec::new()).into(), OPTIONS);
    assert_eq!(compiled.map(drop), Err(Error::TooDeep(201)));

    let reset =
        compile(Pipeline { buffers: vec![waves().into()], image: waves() }, MAX_STEPS).reset(&[[1 << 20, 1]]);
    assert!(matches!(reset, Err(Error::ImageTooLarge { side: 1_048_576, .. })), "{reset:?}");
}
