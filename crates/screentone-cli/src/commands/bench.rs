//! The `bench` command.

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueHint};
use serde_json::json;

use crate::options::{Drawing, Loading, SHADER_HELP, Values};
use crate::output;
use crate::report::Error;

#[derive(Args)]
pub struct Bench {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    shader: PathBuf,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(args: &Bench) -> Result<(), Error> {
    let milliseconds = |since: Instant| since.elapsed().as_micros() as f64 / 1000.0;
    let start = Instant::now();
    let shader = args.loading.load(&args.shader)?;
    let (builder, mut inputs) = args.drawing.prepare(args.values.inputs_and_warn(&shader)?)?;
    let mut renderer = builder.build()?;
    let compile = milliseconds(start);

    // An untimed first frame brings in the buffer's pages.
    let mut pixels = renderer.render(&inputs)?.into_rgba();
    let mut times = Vec::new();
    for _ in 0..args.runs {
        // A renderer keeps its buffers, so only the next frame draws every pass.
        if shader.has_buffers() {
            inputs.set_time(inputs.time() + inputs.frame_rate().recip())?;
        }
        let start = Instant::now();
        renderer.render_into(&inputs, &mut pixels)?;
        times.push(milliseconds(start));
    }
    times.sort_by(f64::total_cmp);
    let least = times[0];
    let median = times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]);

    let backend = renderer.backend().to_string();
    let (width, height) = inputs.pixel_size();
    let text = if args.json {
        let mut report =
            json!({"backend": backend, "compile_ms": compile, "min_ms": least, "median_ms": median});
        if let Some(adapter) = renderer.adapter() {
            report["adapter"] = adapter.into();
        }
        format!("{report}\n")
    } else {
        let backend = renderer.adapter().map_or(backend, str::to_owned);
        format!(
            "{width}x{height} on {backend}: compile {compile:.2} ms; frame {least:.2} ms at least, {median:.2} ms median\n"
        )
    };
    output::print(&text)
}
