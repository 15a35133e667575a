//! A scheduled pass as text, for people to read. Nothing parses it, and it may change in any release.

use std::fmt::{self, Display, Formatter};

use screentone_ir::{Pass, Valid};

use crate::compile::plan;
use crate::kernel::{Array, Choices, Gathered};
use crate::lower::{Header, Image, Purpose, Recipe};
use crate::plane::{Levels, Packing, Plane};
use crate::table::Table;
use crate::tape::{Action, Plan, Scalar, Source, Stage, Step, Tape, Val};
use crate::{Error, Options};

/// Deeper regions are not indented further, so that the text grows no faster than the tape.
const MAX_INDENT: usize = 32;

/// What the CPU runs for a pass, as text. It is the same for every back end.
///
/// The stages come in the order that they run: once for the frame, once for each column, once for each row, and once
/// for each pixel. A value of the frame stage is `f7`, one of a table is `t7`, and one of another stage is `v7`. A
/// constant has no type, so it is written as whichever of an integer, a float and a bit pattern it looks like.
pub fn dump_tape(pass: &Pass, options: Options) -> Result<String, Error> {
    let plan = plan(Recipe::new(&pass.program, &Image::for_pass(pass), options, Purpose::Draw))?;
    Ok(Dump { program: &pass.program, plan: &plan, inputs: input_names(&pass.program) }.to_string())
}

struct Dump<'a> {
    program: &'a Valid,
    plan: &'a Plan,
    /// The name of each of the frame's inputs.
    inputs: Vec<String>,
}

fn input_names(program: &Valid) -> Vec<String> {
    let mut names = vec!["width".to_owned(), "height".to_owned()];
    for uniform in &program.uniforms {
        match uniform.len {
            1 => names.push(uniform.name.clone()),
            len => names.extend((0..len).map(|component| format!("{}[{component}]", uniform.name))),
        }
    }
    for sampler in &program.samplers {
        names.extend(Header::word_names().map(|word| format!("{}.{word}", sampler.name)));
    }
    names
}

impl Display for Dump<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "frame:")?;
        for (index, &step) in (0..).zip(&self.plan.frame) {
            if !matches!(step, Scalar::Const(_) | Scalar::Word(_)) {
                writeln!(out, "    f{index} = {}", self.scalar(step, |operand| self.frame_value(operand)))?;
            }
        }
        for (index, steps) in self.plan.lists.iter().enumerate() {
            writeln!(out, "list {index}: {}", list(steps.iter().map(|&step| self.frame_value(step))))?;
        }
        for (index, table) in self.plan.tables.iter().enumerate() {
            writeln!(out, "table {index}:")?;
            self.table(out, table)?;
        }
        self.tape(out, "column", Stage::Column, &self.plan.column)?;
        self.tape(out, "row", Stage::Row, &self.plan.row)?;
        self.tape(out, "pixel", Stage::Pixel, &self.plan.pixel)
    }
}

impl Dump<'_> {
    /// What stands for the result of a step of the frame stage.
    fn frame_value(&self, step: u32) -> String {
        match self.plan.frame[step as usize] {
            Scalar::Const(bits) => constant(bits),
            Scalar::Word(word) => self.inputs[word as usize].clone(),
            _ => format!("f{step}"),
        }
    }

    fn frame_slot(&self, slot: u32) -> String {
        self.frame_value(self.plan.frame_slots[slot as usize])
    }

    fn scalar(&self, step: Scalar, name: impl Fn(u32) -> String) -> String {
        match step {
            Scalar::Const(bits) => constant(bits),
            Scalar::Word(slot) => self.frame_slot(slot),
            Scalar::Prim(prim, operands) => {
                format!("{prim:?} {}", list(operands[..prim.arity()].iter().map(|&operand| name(operand))))
            }
            Scalar::Pick(table, index) => self.pick(table, &name(index)),
            Scalar::Gather(from, index) => self.gather(from, &name(index)),
        }
    }

    fn pick(&self, table: u32, index: &str) -> String {
        match self.plan.data.picks[table as usize] {
            Choices::Constant(words) => {
                format!("pick {index} of [{}]", list(words.into_iter().map(constant)))
            }
            Choices::Words(first) => format!("pick {index} of 8 from {}", self.inputs[first as usize]),
        }
    }

    fn gather(&self, from: Gathered, index: &str) -> String {
        match from {
            Gathered::Constant(table) => format!("gather constants#{table}[{index}]"),
            Gathered::List(list) => format!("gather list {list}[{index}]"),
            Gathered::Plane { plane, word } => format!("gather {}[{index}].{word}", self.plane(plane)),
        }
    }

    fn plane(&self, plane: u32) -> String {
        match self.plan.data.planes[plane as usize] {
            Plane::Surface(0) => "keyboard".to_owned(),
            Plane::Surface(surface) => format!("buffer#{}", surface - 1),
            Plane::Texture { sampler, levels, packing } => {
                let levels = if levels == Levels::Smaller { ".smaller" } else { "" };
                let packing = match packing {
                    Packing::Pairs(channel) => ["red", "green", "blue", "alpha"][usize::from(channel)],
                    Packing::Stacks => "stacks",
                    Packing::Bytes | Packing::Shorts | Packing::Floats => "texels",
                };
                format!("{}{levels}.{packing}", self.program.samplers[sampler.index()].name)
            }
        }
    }

    fn table(&self, out: &mut Formatter<'_>, table: &Table) -> fmt::Result {
        let is_phi =
            |value: u32| table.levels.iter().flat_map(|level| &level.phis).any(|phi| phi[0] == value);
        let name = |value: u32| match table.steps[value as usize] {
            Scalar::Const(bits) if !is_phi(value) => constant(bits),
            _ => format!("t{value}"),
        };
        let steps = |out: &mut Formatter<'_>, depth: usize, steps: &[u32]| {
            for &index in steps {
                let step = table.steps[index as usize];
                if !matches!(step, Scalar::Const(_)) {
                    writeln!(out, "{}t{index} = {}", indent(depth), self.scalar(step, name))?;
                }
            }
            Ok(())
        };
        steps(out, 1, &table.inputs)?;
        for (depth, level) in (1..).zip(&table.levels) {
            let phi =
                |&[phi, first, next]: &[u32; 3]| format!("t{phi} = {} then {}", name(first), name(next));
            writeln!(
                out,
                "{}{} times with ({}):",
                indent(depth),
                level.trips,
                list(level.phis.iter().map(phi))
            )?;
            steps(out, depth + 1, &level.body)?;
        }
        let columns = list(table.columns.iter().map(|&column| name(column)));
        writeln!(out, "{}add row ({columns})", indent(table.levels.len() + 1))
    }

    fn tape(&self, out: &mut Formatter<'_>, title: &str, stage: Stage, tape: &Tape) -> fmt::Result {
        writeln!(out, "{title}:")?;
        let name = |value: Val| {
            let info = tape.values[value as usize];
            match (info.source, info.constant) {
                (_, Some(bits)) if info.is_mask => (bits != 0).to_string(),
                (Some(Source::Frame(slot)), _) => self.frame_slot(slot),
                (Some(Source::Column(0)), _) => "x".to_owned(),
                (Some(Source::Row(0)), _) => "y".to_owned(),
                (Some(Source::Column(slot)), _) => format!("column[{slot}]"),
                (Some(Source::Row(slot)), _) => format!("row[{slot}]"),
                (None, _) => format!("v{value}"),
            }
        };
        let names = |values: &[Val]| list(values.iter().map(|&value| name(value)));
        let mut depth = 1;
        for step in &tape.steps {
            let text = match step {
                Step::Do { action, result, operands } => {
                    let operands: Vec<String> = operands.iter().map(|&operand| name(operand)).collect();
                    let text = self.action(stage, *action, &operands);
                    match result {
                        Some(result) => format!("v{result} = {text}"),
                        None => text,
                    }
                }
                Step::Guard(masks) => format!("if any {} {{", names(masks)),
                Step::EndGuard => "}".to_owned(),
                Step::Loop { phis, steps } => {
                    let phis = list(phis.iter().map(|&(phi, first)| format!("v{phi} = {}", name(first))));
                    format!("loop with ({phis}) spending {steps} {{")
                }
                Step::EndLoop { again, next } => {
                    format!("}} again with ({}) if any {}", names(next), names(again))
                }
            };
            if matches!(step, Step::EndGuard | Step::EndLoop { .. }) {
                depth -= 1;
            }
            writeln!(out, "{}{text}", indent(depth))?;
            if matches!(step, Step::Guard(_) | Step::Loop { .. }) {
                depth += 1;
            }
        }
        Ok(())
    }

    fn action(&self, stage: Stage, action: Action, operands: &[String]) -> String {
        let first = &operands[0];
        let element = |array: Array| format!("array@{}[{first}]", array.start);
        match action {
            Action::Prim(prim) => format!("{prim:?} {}", operands.join(", ")),
            Action::Quad(neighbour) => format!("{first} of the quad's {neighbour:?}"),
            Action::Pick(table) => self.pick(table, first),
            Action::Gather(from) => self.gather(from, first),
            Action::Window(plane) => format!("window {}[{first}]", self.plane(plane)),
            Action::Take => format!("bytes {} of {first}", operands[1]),
            Action::Demand(plane) => format!("demand {}", self.plane(plane)),
            Action::Recall { table, column } => format!("table {table}[{first} + {column}]"),
            Action::Load(array) => element(array),
            Action::Store(array) => format!("{} = {}", element(array), operands[1]),
            Action::Output(slot) => match stage {
                Stage::Column => format!("column[{slot}] = {first}"),
                Stage::Row => format!("row[{slot}] = {first}"),
                Stage::Pixel => format!("out[{slot}] = {first}"),
            },
        }
    }
}

fn constant(bits: u32) -> String {
    let float = f32::from_bits(bits);
    // Read as floats, these integers would be denormal or NaN.
    if (bits as i32).unsigned_abs() < 1 << 22 {
        (bits as i32).to_string()
    } else if (1e-12..1e12).contains(&float.abs()) {
        format!("{float:?}")
    } else {
        format!("{bits:#010x}")
    }
}

fn indent(depth: usize) -> String {
    "    ".repeat(depth.min(MAX_INDENT))
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
