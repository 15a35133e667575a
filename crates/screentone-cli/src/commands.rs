//! What each command does, but for those with a file of their own.

use std::path::Path;
use std::time::Instant;

use clap::CommandFactory;
use screentone::{Error, Preset, Shader};
use serde_json::json;

use crate::args::{Atlas, Bench, Cli, Eval, Studio, is_standard_stream};
use crate::loading::Loading;
use crate::output::{self, Sources};
use crate::report::{self, Failure};

pub fn load(loading: &Loading, path: &Path) -> Result<Shader, Error> {
    if let Some(name) = loading.idle_mode() {
        report::warning(&format!(
            "--filter and --wrap change nothing for `{name}`, which no --texture binds"
        ));
    }
    loading.load(path).inspect(|shader| report::diagnostics(shader.warnings()))
}

pub fn eval(args: &Eval) -> Result<(), Failure> {
    let (u, v) = args.uv;
    answer(load(&Loading::default(), &args.shader).and_then(|shader| {
        // A bad point is reported before a bad value, as the language orders its checks.
        shader.inputs().evaluate(u, v)?;
        Ok(args.values.inputs(&shader)?.evaluate(u, v)?.to_json())
    }))
}

/// Prints a line of JSON either way, so that a program need read only standard output.
pub fn answer(result: Result<String, Error>) -> Result<(), Failure> {
    let error = match result {
        Ok(json) => return output::print(&(json + "\n")),
        Err(error) => error,
    };
    let (code, cause) = match error.code() {
        // A request reports a fault of its material as a cause.
        "IR" => ("MATERIAL", Some("IR")),
        code => (code, error.cause_code()),
    };
    let refusal = json!({"ok": false, "code": code, "cause": cause, "message": error.to_string()});
    // The refusal decides the exit status, whether or not anyone reads this.
    let _ = output::print(&format!("{refusal}\n"));
    Err(error.into())
}

pub fn atlas(args: &Atlas) -> Result<(), Failure> {
    let shader = load(&args.loading, &args.shader)?;
    let atlas = shader.atlas(&args.name)?;
    let path = args.output.clone().unwrap_or_else(|| format!("{}.png", args.name).into());
    if is_standard_stream(&path) || path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("png"))
    {
        return Err(Failure::Message(
            "an atlas goes to a .png file, and its metrics to standard output".into(),
        ));
    }
    let sources = Sources::of_shader(&args.shader, &shader).with(args.loading.texture_files());
    sources.write(&path, |out| atlas.write_png(out))?;
    output::print(&format!("{}\n", atlas.metrics_json()))
}

pub fn bench(args: &Bench) -> Result<(), Failure> {
    let milliseconds = |since: Instant| since.elapsed().as_micros() as f64 / 1000.0;
    let start = Instant::now();
    let shader = load(&args.loading, &args.shader)?;
    let (builder, mut inputs) = args.drawing.prepare(args.values.inputs(&shader)?)?;
    let mut renderer = builder.build()?;
    let compile = milliseconds(start);

    // An untimed first frame brings in the buffer's pages.
    let mut pixels = renderer.render(&inputs)?.into_rgba();
    let time_frame = |_| {
        // A renderer keeps its buffers, so only the next frame draws every pass.
        if shader.has_buffers() {
            inputs.set_time(inputs.time() + inputs.frame_rate().recip())?;
        }
        let start = Instant::now();
        renderer.render_into(&inputs, &mut pixels).map(|()| milliseconds(start))
    };
    let mut times = (0..args.runs).map(time_frame).collect::<Result<Vec<f64>, Error>>()?;
    times.sort_by(f64::total_cmp);
    let (least, median) = (times[0], times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]));

    let (backend, (width, height)) = (renderer.backend().to_string(), inputs.pixel_size());
    output::print(&if args.json {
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
    })
}

pub fn studio(args: &Studio) -> Result<(), Failure> {
    let failed = |error: std::io::Error| Failure::Message(error.to_string());
    let (path, pick) = (args.path.as_deref(), args.pick.as_deref());
    let server = screentone_studio::Server::bind(path, pick, &args.media, args.port).map_err(failed)?;
    output::print(&format!("{}\n", server.url()))?;
    if let Some(warning) = server.warning() {
        report::warning(warning);
    }
    // Other accounts can see a program's arguments, so the browser is given a file that holds the address. It must
    // be there whenever the browser gets round to it.
    let redirect = (!args.no_open).then(|| server.redirect_file());
    if let Some(file) = &redirect
        && !file.as_ref().is_ok_and(|path| open::that_detached(path).is_ok())
    {
        report::warning("no browser could be started; open that address in one");
    }
    server.serve(!crate::interrupt::ignores_hang_ups()).map_err(failed)
}

pub fn presets(name: Option<&str>) -> Result<(), Failure> {
    if let Some(name) = name {
        return output::print(Preset::named(name)?.source());
    }
    let width = screentone::presets().map(|preset| preset.name().len()).max().unwrap_or(0);
    let line = |preset: Preset| format!("{:width$}  {}\n", preset.name(), preset.description());
    output::print(&screentone::presets().map(line).collect::<String>())
}

pub fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // The generator panics if a write fails, so it is given memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "screentone", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}
