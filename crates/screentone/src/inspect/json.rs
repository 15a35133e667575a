//! A probe and a profile as JSON, which the command line prints and the studio reads.

use serde_json::{Value as Json, json};

use super::{Hazard, Number, Probe, Profile, Step, Value};

/// JSON has no infinity, so it is written as a number that is too great for a 32-bit float, and so reads back as one.
const INFINITY: f64 = 1e39;

impl Probe {
    /// It as one line of JSON, in the form that the manual gives for `screentone probe --json`.
    pub fn to_json(&self) -> String {
        let mut lists = Lists::default();
        lists.add(self.steps(), Context::default());
        let (x, y) = self.pixel();
        json!({
            "pass": self.pass(),
            "at": [x, y],
            "color": self.color().map(|channel| number(channel.into())),
            "discarded": self.is_discarded(),
            "unfinished": self.is_unfinished(),
            "values": lists.values,
            "scopes": lists.scopes,
            "omitted": self.omitted(),
            "first_nan": self.first_nan().map(hazard),
            "hazards": self.hazards().iter().map(hazard).collect::<Json>(),
        })
        .to_string()
    }
}

impl Profile {
    /// It as one line of JSON, in the form that the manual gives for `screentone profile --json`.
    pub fn to_json(&self) -> String {
        let lines = self.lines().iter().map(|line| {
            json!({"file": *line.place.file, "line": line.place.line, "share": line.share, "total": line.total})
        });
        let functions = self.functions().iter().map(|function| {
            json!({
                "name": function.name, "file": *function.place.file, "line": function.place.line,
                "share": function.share, "total": function.total, "calls": function.calls,
            })
        });
        json!({
            "lines": lines.collect::<Json>(), "functions": functions.collect::<Json>(),
            "mean": self.mean(), "peak": self.peak(),
        })
        .to_string()
    }
}

/// A float has the fewest digits that give its bits back.
fn number(number: Number) -> Json {
    match number.get() {
        whole if number.type_name() != "float" => json!(whole as i64),
        float if float.is_infinite() => json!(INFINITY.copysign(float)),
        _ => json!(number.to_string().parse::<f64>().ok()),
    }
}

fn value(value: &Value) -> Json {
    json!({
        "file": *value.place.file, "line": value.place.line, "name": value.name,
        "value": value.numbers.iter().copied().map(number).collect::<Json>(),
        "type": value.numbers.first().map(|first| first.type_name()),
    })
}

fn hazard(hazard: &Hazard) -> Json {
    let diagnostic = hazard.diagnostic();
    json!({
        "file": diagnostic.file(), "line": diagnostic.line(), "column": diagnostic.column(),
        "message": diagnostic.message(), "nan": hazard.made_nan(), "pass": hazard.pass(),
        "at": diagnostic.pixel(),
    })
}

/// What a step is inside.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    scope: Option<usize>,
    function: Option<&'a str>,
    turn: Option<u32>,
}

/// The tree of steps as two lists, each in the order that its items began.
#[derive(Default)]
struct Lists {
    values: Vec<Json>,
    scopes: Vec<Json>,
}

impl Lists {
    fn add<'a>(&mut self, steps: &'a [Step], context: Context<'a>) {
        for step in steps {
            match step {
                Step::Value(assigned) => {
                    let mut item = value(assigned);
                    item["function"] = json!(context.function);
                    item["turn"] = json!(context.turn);
                    item["scope"] = json!(context.scope);
                    self.values.push(item);
                }
                Step::Call(call) => {
                    let scope = self.open(context.scope, json!({
                        "kind": "call", "function": call.function, "file": *call.place.file, "line": call.place.line,
                        "arguments": call.arguments.iter().map(value).collect::<Json>(),
                        "result": call.result.iter().map(value).collect::<Json>(), "nan": call.made_nan,
                    }));
                    self.add(&call.steps, Context { scope, function: Some(&call.function), ..context });
                }
                Step::Loop(repeat) => {
                    let spans = repeat.spans.iter();
                    let spans = spans.map(|span| json!({"name": span.name, "least": number(span.least), "greatest": number(span.greatest)}));
                    let parent = self.open(
                        context.scope,
                        json!({
                            "kind": "loop", "file": *repeat.place.file, "line": repeat.place.line,
                            "turns": repeat.count, "omitted": spans.collect::<Json>(),
                        }),
                    );
                    for turn in &repeat.turns {
                        let scope = self
                            .open(parent, json!({"kind": "turn", "turn": turn.number, "nan": turn.made_nan}));
                        self.add(&turn.steps, Context { scope, turn: Some(turn.number), ..context });
                    }
                }
            }
        }
    }

    fn open(&mut self, parent: Option<usize>, mut scope: Json) -> Option<usize> {
        scope["parent"] = json!(parent);
        scope["start"] = self.values.len().into();
        self.scopes.push(scope);
        Some(self.scopes.len() - 1)
    }
}
