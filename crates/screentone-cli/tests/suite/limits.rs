//! Every render ends, and nothing crashes it. Each command here runs under caps, which end it with a
//! signal if it passes them.

#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::{Folder, Run};

const FOREVER: &str = "while (o.x >= 0.) o.x += p.x * p.y;";

/// Renders a shader with 30 s of processor time and 2 GiB.
fn capped(globals: &str, body: &str, options: &str) -> Run {
    let folder =
        Folder::new().with("a.glsl", format!("{globals}\nvoid mainImage(out vec4 o, vec2 p) {{ {body} }}"));
    let line = format!(
        "ulimit -t 30 && ulimit -d 2097152 && exec \"$0\" render a.glsl --size 16x16 --threads 2 {options}"
    );
    let mut command = Command::new("sh");
    Run::of(
        command
            .args(["-c", &line, env!("CARGO_BIN_EXE_screentone")])
            .current_dir(folder.path(""))
            .env("NO_COLOR", "1"),
    )
}

#[track_caller]
fn over_budget(globals: &str, body: &str, words: &str) {
    capped(globals, body, "").exits(1).says("[BUDGET]").says(words);
}

/// Definitions that each use the one before twice.
fn doubling(count: usize, define: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|index| define(index, index - 1) + "\n").collect()
}

#[test]
fn a_source_has_a_size_limit() {
    capped(&" ".repeat((1 << 20) - 100), "o++;", "").ok();
    over_budget(&" ".repeat(1 << 20), "o++;", "1 MiB");
    capped("#include \"/dev/zero\"", "o++;", "").exits(1).says("not a regular file");
}

#[test]
fn macros_that_never_end_are_stopped() {
    let macros = doubling(60, |this, last| format!("#define M{this} M{last} M{last}"));
    over_budget(&format!("#define M0\n{macros}"), "M60 o++;", "more than 5 s");
}

#[test]
fn a_compiler_that_runs_out_of_memory_or_stack_is_a_refusal() {
    let macros = doubling(40, |this, last| format!("#define M{this} M{last} + M{last}"));
    over_budget(&format!("#define M0 {}\n{macros}", "x".repeat(1000)), "o += M40;", "compiling");
    over_budget("", &format!("o = {}o;", "- ".repeat(400_000)), "nested too deeply");
}

#[test]
fn long_and_deep_expressions_draw_or_are_refused() {
    capped("", &format!("o.x = p.x{};", " + p.y".repeat(20_000)), "").ok();
    let deep = format!("#if {}1{}\n#endif", "(".repeat(100_000), ")".repeat(100_000));
    capped(&deep, "o++;", "").ok();
    over_budget("", &format!("{} o++;", "if (p.x > 1.) ".repeat(1100)), "1024 deep");
}

#[test]
fn inlining_has_a_limit() {
    let functions = doubling(40, |this, last| {
        format!("float f{this}(float x) {{ return f{last}(x) * f{last}(x + 1.); }}")
    });
    let globals = format!("float f0(float x) {{ return x; }}\n{functions}");
    capped(&globals, "o += f12(p.x);", "").ok();
    over_budget(&globals, "o += f40(p.x);", "1000000 operations");
}

#[test]
fn arrays_and_structs_have_a_limit() {
    let body = |len: u32| format!("float a[{len}]; a[int(p.x)] = 1.; o += a[int(p.y)];");
    capped("", &body(16_384), "").ok();
    over_budget("", &body(16_385), "65536");
    over_budget("", &body(2_000_000_000), "");
    let structs = doubling(40, |this, last| format!("struct S{this} {{ S{last} a, b; }};"));
    over_budget(&format!("struct S0 {{ float x; }};\n{structs}"), "S40 s; if (s == s) o++;", "");
}

#[test]
fn an_endless_loop_ends_the_render() {
    over_budget("", FOREVER, "more than 1000000 loop iterations");
    over_budget("", "for (;;) {} o++;", "loop iterations");
    capped("", "for (int i; i < 100; i++) o += p.x;", "--max-steps 99").exits(1).says("more than 99 loop");
}

#[test]
fn a_timeout_stops_a_loop() {
    for backend in ["auto", "portable"] {
        let options = format!("--max-steps 4000000000 --timeout .2 --backend {backend}");
        capped("", FOREVER, &options).exits(1).says("[TIMEOUT]");
    }
}

#[test]
fn a_list_that_the_compiler_cannot_hold_is_over_budget() {
    let table = |len: usize| format!("const float a[{len}] = float[]({}2.);", "1.,".repeat(len - 1));
    capped(&table(65_532), "o += a[int(p.x)];", "").ok();
    for len in [65_533, 65_534, 70_000] {
        over_budget(&table(len), "o += a[int(p.x)];", "65532 elements");
    }
}

/// The worker here sleeps for longer than the limit before it starts, as it would on a machine that is busy.
#[test]
fn only_processor_time_counts_against_the_compiler() {
    use std::os::unix::fs::PermissionsExt;

    let script = format!("#!/bin/sh\nsleep 6\nexec '{}' \"$@\"\n", env!("CARGO_BIN_EXE_screentone"));
    let folder = Folder::new();
    // Another process writes it, since a program cannot be run while any child of this one has it open to write.
    let written = Command::new("sh")
        .args(["-c", "printf %s \"$0\" > worker", &script])
        .current_dir(folder.path(""))
        .status();
    assert!(written.unwrap().success());
    std::fs::set_permissions(folder.path("worker"), PermissionsExt::from_mode(0o755)).unwrap();
    let loader = screentone::Loader::new().worker(folder.path("worker"));
    loader.compile("a.glsl", "void main() { gl_FragColor = vec4(1); }").unwrap();
}

#[test]
fn json_that_would_swell_is_refused_before_it_is_built() {
    for item in ["0,", "[],", "{\"a\":0},"] {
        let folder = Folder::new().with("a.json", format!("[{}0]", item.repeat(60_000_000 / item.len())));
        for arguments in
            ["check a.json", "import a.json", "check woven --values a.json", "bind a.json a.json"]
        {
            let mut command = Command::new("sh");
            let line = format!("ulimit -d 400000 && exec \"$0\" {arguments}");
            command.args(["-c", &line, env!("CARGO_BIN_EXE_screentone")]).current_dir(folder.path(""));
            Run::of(&mut command).exits(1).says("BUDGET").says("keys and values");
        }
    }
}

#[test]
fn threads_far_past_the_cores_are_not_started() {
    let folder = Folder::new();
    let line = "render caustics --size 65536x65536 --backend portable --threads 1024 --format rgba -o -";
    let mut child = folder.command(line).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0; 4]).unwrap();
    let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count();
    child.kill().unwrap();
    child.wait().unwrap();
    let cores = std::thread::available_parallelism().unwrap().get();
    assert!(threads <= 5 * cores + 8, "{threads} threads on {cores} cores");
}

/// In one piece, glslang would pass its time limit on this.
#[test]
fn a_switch_may_be_long() {
    let cases: String = (0..40_000).map(|label| format!("case {label}:")).collect();
    capped("", &format!("switch (int(p.x)) {{ {cases} o++; }}"), "").ok();
    capped(
        "",
        &format!("switch (int(p.x)) {{ case 700: {} o++; }}", &cases[..cases.find("case 900").unwrap()]),
        "",
    )
    .exits(1)
    .says("duplicate");
}
