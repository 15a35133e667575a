//! The `screentone` command.

mod answer;
mod commands;
mod controls;
mod interrupt;
mod options;
mod output;
mod placement;
mod progress;
mod report;

use std::process::ExitCode;

use clap::Parser;

use commands::{Cli, Command};

fn main() -> ExitCode {
    let command = Cli::parse().command;
    // As with diff(1), 1 says that the two differ.
    let trouble = if matches!(command, Command::Diff(_)) { 2 } else { 1 };
    // For the studio, Ctrl-C is the usual way to end.
    if !matches!(command, Command::Studio(_)) {
        interrupt::end_cleanly_on_signals(trouble);
    }
    match command.run() {
        Ok(status) => status,
        // Whatever failed did so because of it.
        Err(_) if interrupt::has_come() => interrupt::end(trouble),
        Err(failure) => failure.report(trouble),
    }
}
