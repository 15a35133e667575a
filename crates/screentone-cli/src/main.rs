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
use report::Error;

fn main() -> ExitCode {
    let Cli { command, deny_warnings } = Cli::parse();
    if deny_warnings {
        report::deny_warnings();
    }
    // As with diff(1), 1 says that the two differ.
    let trouble = if matches!(command, Command::Diff(_)) { 2 } else { 1 };
    // For the studio and for a watch, Ctrl-C is the usual way to end.
    match &command {
        Command::Studio(_) => {}
        Command::Render(render) if render.watch => interrupt::end_cleanly_on_signals(0),
        _ => interrupt::end_cleanly_on_signals(trouble),
    }
    let outcome = match command.run() {
        Err(Error::PipeClosed) => Ok(ExitCode::SUCCESS),
        outcome => outcome,
    };
    match outcome.and_then(|status| report::refuse_denied_warnings().map(|()| status)) {
        Ok(status) => status,
        // Whatever failed did so because of it.
        Err(_) if interrupt::has_come() => interrupt::end(trouble),
        Err(failure) => failure.report(trouble),
    }
}
