//! The `presets` command.

use clap::Args;
use screentone::Preset;

use crate::output;
use crate::report::Error;

#[derive(Args)]
pub struct Presets {
    name: Option<String>,
}

pub fn run(args: &Presets) -> Result<(), Error> {
    if let Some(name) = &args.name {
        return output::print(Preset::named(name)?.source());
    }
    let width = screentone::presets().map(|preset| preset.name().len()).max().unwrap_or(0);
    let line = |preset: Preset| format!("{:width$}  {}\n", preset.name(), preset.description());
    output::print(&screentone::presets().map(line).collect::<String>())
}
