//! The `bind` command.

use std::path::PathBuf;

use clap::Args;

use crate::answer;
use crate::report::Error;

#[derive(Args)]
pub struct Bind {
    #[arg(value_name = "SCENE.json")]
    scene: PathBuf,
    #[arg(value_name = "BINDINGS.json")]
    bindings: PathBuf,
}

pub fn run(args: &Bind) -> Result<(), Error> {
    answer::print(screentone::bind_files(&args.scene, &args.bindings))
}
