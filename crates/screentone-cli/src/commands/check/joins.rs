//! What `check --tile` and `check --loop` find, as text and as JSON.

use screentone::{Checker, Error, Join, Language, Seam, Shader, Verdict};
use serde_json::{Value, json};

use super::Check;
use super::json::number;

#[derive(Default)]
pub struct Joins {
    tile: Option<Verdict>,
    /// For a material, the steps of each slider that tile.
    steps: Option<Vec<(String, Vec<f64>)>>,
    looping: Option<Verdict>,
}

impl Joins {
    /// What was found before an error is kept.
    pub fn find(&mut self, args: &Check, shader: &Shader) -> Result<(), Error> {
        let mut inputs = args.values.inputs(shader)?;
        if let Some(size) = args.size {
            inputs.resize(size)?;
        }
        let checker = args.timeout.into_iter().fold(Checker::new(), Checker::timeout);
        if args.tile {
            self.tile = Some(checker.tile(&inputs)?);
            if shader.language() == Language::Material {
                self.steps = Some(checker.tiling_steps(&inputs)?);
            }
        }
        self.looping = args.looping.then(|| checker.looping(&inputs)).transpose()?;
        Ok(())
    }

    pub fn are_seamless(&self) -> bool {
        self.tile.iter().chain(&self.looping).all(Verdict::is_seamless)
    }

    pub fn lines(&self, shader: &Shader) -> Vec<String> {
        let mut lines = Vec::new();
        lines.extend(self.tile.iter().flat_map(|verdict| verdict_lines("tile", verdict)));
        for control in shader.controls() {
            let (Some(found), Some(range), Some(step)) = (&self.steps, control.range(), control.step())
            else {
                continue;
            };
            let name = control.name();
            let Some((_, steps)) = found.iter().find(|(searched, _)| searched == name) else {
                lines.push(format!("    {name} has too many steps to search; give it a larger `// @step`"));
                continue;
            };
            let is_every = steps.len() as f64 * step > range.end() - range.start() + step * 1e-6;
            let listed = match steps[..] {
                [] => "no step".to_owned(),
                _ if is_every => "every step".to_owned(),
                _ => steps.iter().map(f64::to_string).collect::<Vec<_>>().join(", "),
            };
            lines.push(format!("    {name} tiles at {listed}"));
        }
        lines.extend(self.looping.iter().flat_map(|verdict| verdict_lines("loop", verdict)));
        lines
    }

    pub fn add_to(&self, line: &mut Value, shader: &Shader) {
        if let Some(verdict) = &self.tile {
            line["tile"] = verdict_json(verdict);
        }
        if let Some(sliders) = &self.steps {
            let listed = |steps: &[f64]| steps.iter().copied().map(number).collect::<Value>();
            line["tile"]["steps"] =
                sliders.iter().map(|(name, steps)| (name.clone(), listed(steps))).collect();
        }
        if let Some(verdict) = &self.looping {
            line["loop"] = verdict_json(verdict);
            line["loop"]["period"] = shader.period().map(number).into();
        }
    }
}

fn method(verdict: &Verdict) -> &'static str {
    if verdict.is_proved() { "proved" } else { "sampled" }
}

fn verdict_lines(check: &str, verdict: &Verdict) -> impl Iterator<Item = String> {
    let outcome = if verdict.is_seamless() { "seamless" } else { "seam" };
    let seams = verdict.seams().iter().map(|seam| format!("    {seam}"));
    std::iter::once(format!("  {check}: {outcome} ({})", method(verdict))).chain(seams)
}

fn verdict_json(verdict: &Verdict) -> Value {
    let seam = |seam: &Seam| {
        let join = match seam.join() {
            Join::LeftRight => "left-right",
            Join::TopBottom => "top-bottom",
            _ => "end-start",
        };
        let mut described =
            json!({"join": join, "jump": seam.jump(), "uv": [number(seam.uv().0), number(seam.uv().1)]});
        if let Some(map) = seam.map() {
            described["map"] = map.name().into();
        }
        described
    };
    let seams: Value = verdict.seams().iter().map(seam).collect();
    json!({"seamless": verdict.is_seamless(), "method": method(verdict), "seams": seams})
}
