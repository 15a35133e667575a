//! The `completions` command.

use clap::Args;

use crate::output;
use crate::report::Error;

#[derive(Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

pub fn run(args: &Completions, mut command_line: clap::Command) -> Result<(), Error> {
    // The generator panics if a write fails, so it is given memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command_line, "screentone", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}
