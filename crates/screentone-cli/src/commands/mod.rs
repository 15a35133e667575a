//! The command line. Each command has a module, with its arguments and its `run`.

mod atlas;
mod bench;
mod bind;
mod check;
mod completions;
mod diff;
mod eval;
mod export;
mod import;
mod mdbook;
mod notices;
mod page;
mod presets;
mod probe;
mod profile;
mod render;
mod studio;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::report::Error;

/// Turns a few lines of shader into a picture, with no GPU.
#[derive(Parser)]
#[command(name = "screentone", version, max_term_width = 110)]
#[command(after_help = "Start with:  screentone render halftone_dots -o halftone.png")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Fail if there is any warning
    #[arg(long, global = true)]
    pub deny_warnings: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw a picture or an animation
    Render(render::Render),
    /// Compile shaders and report on them
    Check(check::Check),
    /// Show each value that one pixel takes, and where its first NaN comes from
    Probe(probe::Probe),
    /// Show the share of the work that each line and function does, and draw a heat map
    Profile(profile::Profile),
    /// Print a material's exact colour at one point, as JSON
    Eval(eval::Eval),
    /// Write a shader in another form
    Export(export::Export),
    /// Write a Shadertoy export as files to edit, one for each pass
    Import(import::Import),
    /// Compare two shaders, or a shader and a PNG; exit with 0 if the pictures are the same, 1 if not, 2 on trouble
    Diff(diff::Diff),
    /// Compare a folder's shaders with their stored pictures, and run GLSL functions named test_…
    Test(test::Test),
    /// Build a page or a site with live shaders from Markdown or Org
    Page(page::Page),
    /// Do the same for a whole book, as an mdBook preprocessor
    Mdbook(mdbook::Mdbook),
    /// Check a scene and its material bindings, and print them prepared, as JSON
    Bind(bind::Bind),
    /// Write the texture of a text directive, and print its metrics as JSON
    Atlas(atlas::Atlas),
    /// Time whole frames, drawn to memory
    Bench(bench::Bench),
    /// Edit, tune and play shaders in the browser
    Studio(studio::Studio),
    /// List the built-in shaders, or print the source of one
    Presets(presets::Presets),
    /// Print the licences and credits of what is built in
    Notices,
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    pub fn run(&self) -> Result<ExitCode, Error> {
        let done = match self {
            Self::Atlas(args) => atlas::run(args),
            Self::Bench(args) => bench::run(args),
            Self::Bind(args) => bind::run(args),
            Self::Check(args) => check::run(args),
            Self::Eval(args) => eval::run(args),
            Self::Export(args) => export::run(args),
            Self::Import(args) => import::run(args),
            Self::Mdbook(args) => mdbook::run(args),
            Self::Page(args) => page::run(args),
            Self::Presets(args) => presets::run(args),
            Self::Probe(args) => probe::run(args),
            Self::Profile(args) => profile::run(args),
            Self::Render(args) => render::run(args),
            Self::Studio(args) => studio::run(args),
            Self::Test(args) => test::run(args),
            Self::Completions(args) => completions::run(args, Cli::command()),
            Self::Notices => notices::run(),
            // As with diff(1), its exit status also says whether the two sides differ.
            Self::Diff(args) => return diff::run(args),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}
