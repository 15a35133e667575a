//! The `screentone` command.

mod args;
mod check;
mod commands;
mod diff;
mod export;
mod import;
mod interrupt;
mod joins;
mod loading;
mod output;
mod placement;
mod progress;
mod publish;
mod render;
mod report;

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};
use report::Failure;

fn main() -> ExitCode {
    screentone::serve_as_worker();
    let command = Cli::parse().command;
    // As with diff(1), 1 says that the two differ.
    let trouble = if matches!(command, Command::Diff(_)) { 2 } else { 1 };
    // For the studio, Ctrl-C is the usual way to end.
    if !matches!(command, Command::Studio(_)) {
        interrupt::end_cleanly_on_signals(trouble);
    }
    match run(command) {
        Ok(status) => status,
        // Whatever failed did so because of it.
        Err(_) if interrupt::has_come() => interrupt::end(trouble),
        Err(failure) => failure.report(trouble),
    }
}

fn run(command: Command) -> Result<ExitCode, Failure> {
    let done = match command {
        Command::Diff(args) => return diff::run(&args),
        Command::Page(args) => publish::page(&args),
        Command::Mdbook { question } => publish::mdbook(question.as_ref()),
        Command::Render(args) => render::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Eval(args) => commands::eval(&args),
        Command::Export(args) => export::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Bind { scene, bindings } => commands::answer(screentone::bind_files(scene, bindings)),
        Command::Atlas(args) => commands::atlas(&args),
        Command::Bench(args) => commands::bench(&args),
        Command::Studio(args) => commands::studio(&args),
        Command::Presets { name } => commands::presets(name.as_deref()),
        Command::Notices => output::print(
            &[screentone::FONT_NOTICE, screentone::JPEG_NOTICE, screentone_studio::NOTICES].join("\n"),
        ),
        Command::Completions { shell } => commands::completions(shell),
    };
    done.map(|()| ExitCode::SUCCESS)
}
