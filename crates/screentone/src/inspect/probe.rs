//! What one pixel did.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use screentone_cpu::trace::{self, Entry, Reading};
use screentone_cpu::{Pixel, Resolve, Resolver};
use screentone_ir::{self as ir, AssignmentKind, Encoding, Location, Type};

use super::Hazard;
use super::replay::Stage;

/// What one pixel did, from [`Inspector::probe`](super::Inspector::probe).
#[derive(Clone, Debug)]
pub struct Probe {
    pass: String,
    pixel: (u32, u32),
    color: [f32; 4],
    is_discarded: bool,
    is_unfinished: bool,
    steps: Vec<Step>,
    count: u64,
    pub(super) hazards: Vec<Hazard>,
}

/// A line of a source. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Place {
    /// What diagnostics call the file.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: usize,
}

/// One thing that a pixel did.
#[derive(Clone, Debug)]
pub enum Step {
    /// It assigned to a variable.
    Value(Value),
    /// It called a function.
    Call(Call),
    /// It ran a loop.
    Loop(Loop),
}

/// A name and the value that it was given. It displays as `name = value`, and a precision is its significant digits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Value {
    /// Where it was given.
    pub place: Place,
    /// The variable, or the part of one, such as `hit.normal` or `lights[2]`.
    pub name: String,
    /// Its components. A matrix has them column by column, and an array only its first 64.
    pub numbers: Vec<Number>,
}

/// A float, an integer or a boolean. It displays as GLSL writes it, and a precision is its significant digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number(ir::Number);

/// A call of one of the author's functions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The function's name.
    pub function: String,
    /// Where it was called from. For the shader's entry, that is where it is defined.
    pub place: Place,
    /// What its parameters were given.
    pub arguments: Vec<Value>,
    /// What it did.
    pub steps: Vec<Step>,
    /// What it returned, under the name `return`. A struct has a value for each member.
    pub result: Vec<Value>,
    /// Whether the first NaN was made in it, even if no variable was given that.
    pub made_nan: bool,
}

/// A run of a loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// Where the loop is.
    pub place: Place,
    /// How many turns it took.
    pub count: u32,
    /// Those that were kept.
    pub turns: Vec<Turn>,
    /// What its own numbers were in the turns that were left out.
    pub spans: Vec<Span>,
}

/// One turn of a loop, with its test and its step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Turn {
    /// It counts from 0.
    pub number: u32,
    /// What it did.
    pub steps: Vec<Step>,
    /// Whether the first NaN was made in it, even if no variable was given that.
    pub made_nan: bool,
}

/// The range of a number over some turns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The variable.
    pub name: String,
    /// The least that it was given.
    pub least: Number,
    /// The greatest, or NaN if it was ever given that.
    pub greatest: Number,
}

impl Number {
    /// Its exact value. A boolean is 0 or 1.
    pub fn get(self) -> f64 {
        self.0.get()
    }

    /// `float`, `int`, `uint` or `bool`.
    pub fn type_name(self) -> &'static str {
        match self.0.ty {
            Type::F32 => "float",
            Type::I32 => "int",
            Type::U32 => "uint",
            Type::Bool => "bool",
        }
    }
}

impl From<f32> for Number {
    fn from(float: f32) -> Self {
        Self(ir::Number { ty: Type::F32, bits: float.to_bits() })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [open, close] = if self.numbers.len() == 1 { ["", ""] } else { ["(", ")"] };
        write!(f, "{} = {open}", self.name)?;
        for (index, number) in self.numbers.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            number.fmt(f)?;
        }
        f.write_str(close)
    }
}

impl Probe {
    pub(super) fn new(stage: &Stage, pixel: (u32, u32), traced: &trace::Probe) -> Self {
        let is_light = stage.pass().program.encoding == Encoding::Linear;
        Self {
            pass: stage.name().to_owned(),
            pixel,
            color: if is_light { displayed(traced.colour) } else { traced.colour },
            is_discarded: traced.is_discarded,
            is_unfinished: traced.is_unfinished,
            steps: Namer { stage, places: HashMap::new() }.steps(&traced.record.entries, &mut Vec::new()),
            count: traced.record.values,
            hazards: Vec::new(),
        }
    }

    /// The name of the pass that the pixel is in.
    pub fn pass(&self) -> &str {
        &self.pass
    }

    /// The pixel's column, and its row from the top.
    pub fn pixel(&self) -> (u32, u32) {
        self.pixel
    }

    /// Its red, green, blue and alpha, as [`Renderer::render_floats`](crate::Renderer::render_floats) gives them with the
    /// alpha kept, except that a NaN is left as it is.
    pub fn color(&self) -> [f32; 4] {
        self.color
    }

    /// Whether it ran `discard`.
    pub fn is_discarded(&self) -> bool {
        self.is_discarded
    }

    /// Whether it was stopped for running too many turns of loops. Its steps are then those up to there.
    pub fn is_unfinished(&self) -> bool {
        self.is_unfinished
    }

    /// What it did, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The assignments among those steps, at any depth, in the order that they ran.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let mut pending: Vec<&Step> = self.steps.iter().rev().collect();
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Step::Value(value) => return Some(value),
                    Step::Call(call) => pending.extend(call.steps.iter().rev()),
                    Step::Loop(repeat) => {
                        pending.extend(repeat.turns.iter().flat_map(|turn| &turn.steps).rev())
                    }
                }
            }
        })
    }

    /// How many more assignments ran, which its limits left out.
    pub fn omitted(&self) -> u64 {
        self.count - self.values().count() as u64
    }

    /// The NaNs that reached its colour, in the order that they were made, and then the undefined results that did.
    pub fn hazards(&self) -> &[Hazard] {
        &self.hazards
    }

    /// The first operation that made a NaN which reached its colour, even through a `clamp` or a `max`.
    pub fn first_nan(&self) -> Option<&Hazard> {
        self.hazards.first().filter(|hazard| hazard.made_nan())
    }
}

/// Encodes linear light as a render does.
fn displayed(light: [f32; 4]) -> [f32; 4] {
    let mut resolver =
        Resolver::new(Resolve { samples: 1, alpha: true, pixel: Pixel::Unclamped }, Encoding::Linear, 1);
    let mut colour = [0_f32; 4];
    resolver.gather(bytemuck::cast_slice(&light));
    resolver.store(0..1, bytemuck::cast_slice_mut(&mut colour));
    colour
}

/// Puts a record in the terms of the source.
struct Namer<'a> {
    stage: &'a Stage<'a>,
    places: HashMap<Option<Location>, Place>,
}

impl Namer<'_> {
    fn place(&mut self, location: Option<Location>) -> Place {
        self.places.entry(location).or_insert_with(|| self.stage.place(location)).clone()
    }

    /// The arguments and the result of the call that the entries are in go to `own`, since a `return` may be in a loop.
    fn steps(&mut self, entries: &[Entry], own: &mut Vec<(AssignmentKind, Value)>) -> Vec<Step> {
        let mut steps = Vec::new();
        for entry in entries {
            match entry {
                Entry::Value(reading) => match reading.assignment.kind {
                    AssignmentKind::Store => steps.push(Step::Value(self.value(reading))),
                    kind => own.push((kind, self.value(reading))),
                },
                Entry::Call { function, location, entries, made_nan } => {
                    let function = &self.stage.pass().program.functions[function.index()];
                    let mut its_own = Vec::new();
                    let inner = self.steps(entries, &mut its_own);
                    let of_kind = |wanted| {
                        its_own
                            .iter()
                            .filter(|(kind, _)| *kind == wanted)
                            .map(|(_, value)| value.clone())
                            .collect()
                    };
                    steps.push(Step::Call(Call {
                        function: function.name.clone(),
                        place: self.place(location.or(function.location)),
                        arguments: of_kind(AssignmentKind::Argument),
                        steps: inner,
                        result: of_kind(AssignmentKind::Result),
                        made_nan: *made_nan,
                    }));
                }
                // A loop of the host's own has nothing to show but what it calls.
                Entry::Loop { location: None, turns, .. } => {
                    turns.iter().for_each(|turn| steps.extend(self.steps(&turn.entries, own)));
                }
                Entry::Loop { location, count, turns, spans } => {
                    let turn = |turn: &trace::Turn| Turn {
                        number: turn.number,
                        steps: self.steps(&turn.entries, own),
                        made_nan: turn.made_nan,
                    };
                    let turns = turns.iter().map(turn).collect();
                    let span = |&trace::Span { assignment, ends: [least, greatest] }: &trace::Span| Span {
                        name: assignment.name.clone(),
                        least: Number(least),
                        greatest: Number(greatest),
                    };
                    let spans = spans.iter().map(span).collect();
                    steps.push(Step::Loop(Loop {
                        place: self.place(*location),
                        count: *count,
                        turns,
                        spans,
                    }));
                }
            }
        }
        steps
    }

    fn value(&mut self, reading: &Reading) -> Value {
        let mut name = reading.assignment.name.clone();
        for index in &reading.indices {
            name = name.replacen("[]", &format!("[{index}]"), 1);
        }
        Value {
            place: self.place(reading.location),
            name,
            numbers: reading.parts.iter().copied().map(Number).collect(),
        }
    }
}
