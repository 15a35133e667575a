//! The `bind` command.

use std::path::PathBuf;

use clap::Args;

use crate::answer;
use crate::report::Failure;

#[derive(Args)]
pub struct Bind {
    #[arg(value_name = "SCENE.json")]
    scene: PathBuf,
    #[arg(value_name = "BINDINGS.json")]
    bindings: PathBuf,
}

pub fn run(args: &Bind) -> Result<(), Failure> {
    answer::print(screentone::bind_files(&args.scene, &args.bindings))
}
