//! `render --each`, which writes one output for each row of a file.

use std::collections::HashSet;
use std::path::Path;

use screentone::{Batch, ErrorKind, Inputs, Renderer, Row};

use super::{Plan, Render, is_wanted, nan_warning, place};
use crate::output::{Sources, is_standard_stream};
use crate::progress::Tally;
use crate::report::{self, Error};

pub fn run(
    args: &Render,
    rows: &Path,
    output: &Path,
    inputs: &Inputs,
    renderer: &mut Renderer,
    sources: &Sources,
) -> Result<(), Error> {
    let batch = if is_standard_stream(rows) {
        Batch::read("-", std::io::stdin().lock(), inputs, output)?
    } else {
        Batch::open(rows, inputs, output)?
    };
    for notice in batch.notices() {
        report::warning(notice);
    }
    let count = batch.len();
    let tally = Tally::new(format!("{count} rows"), count);
    let mut warnings = Warnings { shown: HashSet::new(), tally: &tally };
    let mut failures = 0;
    for row in batch {
        let drawn =
            row.map_err(Error::from).and_then(|row| draw(args, &row, renderer, sources, &mut warnings));
        match drawn {
            Ok(()) => {}
            Err(Error::Library(error)) if error.kind() == ErrorKind::Cancelled => return Err(error.into()),
            Err(error) => {
                failures += 1;
                tally.aside(|| error.show());
            }
        }
        tally.advance();
    }
    match failures {
        0 => Ok(()),
        1 => Err(Error::Message(format!("1 of {count} rows was not drawn"))),
        _ => Err(Error::Message(format!("{failures} of {count} rows were not drawn"))),
    }
}

/// Shows each warning once, with the first row that it holds for.
struct Warnings<'a> {
    shown: HashSet<String>,
    tally: &'a Tally,
}

impl Warnings<'_> {
    fn show_new(&mut self, row: &Row, inputs: &Inputs) {
        for warning in inputs.warnings() {
            if self.shown.insert(warning.to_string()) {
                self.show(row, &warning.to_string());
            }
        }
    }

    fn show(&self, row: &Row, message: &str) {
        self.tally.aside(|| report::warning(&format!("{}: {message}", row.place())));
    }
}

fn draw(
    args: &Render,
    row: &Row,
    renderer: &mut Renderer,
    sources: &Sources,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    if !is_wanted(args, row.path()) {
        return Ok(());
    }
    if let Some(observer) = args.loading.observer() {
        row.picture_files().for_each(|file| observer.observe(file));
    }
    let inputs = row.inputs_with(|sampler, picture| args.loading.sampled(sampler, picture))?;
    warnings.show_new(row, &inputs);
    let mut write = || {
        // A cell may give the ending, and with it the format.
        let plan = Plan::new(args, &inputs, place::format(args, row.path(), false)?, false)?;
        sources.destination(row.path())?.write(|out| plan.write(renderer, &inputs, out))?;
        Ok(plan.animation)
    };
    let animation = write().map_err(|error: Error| error.at(row.place()))?;
    if let Some(nans) = renderer.nan_pixels() {
        warnings.show(row, &nan_warning(nans, &args.drawing.inspector(), &inputs, animation.as_ref()));
    }
    Ok(())
}
