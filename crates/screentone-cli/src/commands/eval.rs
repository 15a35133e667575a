//! The `eval` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::answer;
use crate::options::parse::number;
use crate::options::{Loading, SHADER_HELP, Values};
use crate::report::Error;

#[derive(Args)]
pub struct Eval {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    shader: PathBuf,
    /// The point: 0,0 is the bottom left of the picture and 1,1 the top right
    #[arg(long, value_name = "U,V", allow_hyphen_values = true, value_parser = point)]
    uv: (f64, f64),
    #[command(flatten)]
    values: Values,
}

pub fn run(args: &Eval) -> Result<(), Error> {
    let (u, v) = args.uv;
    answer::print(Loading::default().load(&args.shader).and_then(|shader| {
        // A bad point is reported before a bad value, as the language orders its checks.
        shader.inputs().evaluate(u, v)?;
        Ok(args.values.inputs_and_warn(&shader)?.evaluate(u, v)?.to_json())
    }))
}

fn point(text: &str) -> Result<(f64, f64), String> {
    let (u, v) = text.split_once(',').ok_or("write two numbers with a comma between, such as 0.5,0.25")?;
    Ok((number(u)?, number(v)?))
}
