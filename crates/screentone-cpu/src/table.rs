//! What a loop works out alike for every pixel, done once for each frame.

use crate::memory::Contents;
use crate::tape::Scalar;

/// Scalar loops, one inside the other, which give a row of words in each pass of the innermost.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// How each value is set. One that is a phi is never run. [`Scalar::Word`] indexes the frame slots.
    pub steps: Vec<Scalar>,
    /// The steps that run once, before any loop.
    pub inputs: Vec<u32>,
    /// The loops, outermost first.
    pub levels: Vec<Level>,
    /// The values of a row.
    pub columns: Vec<u32>,
}

/// One loop of a [`Table`].
#[derive(Clone, Debug, Default)]
pub struct Level {
    pub trips: u32,
    /// Each phi, its first value and its next.
    pub phis: Vec<[u32; 3]>,
    /// The steps of a pass, in order. They run before any inner loop.
    pub body: Vec<u32>,
}

struct Filler<'a, F> {
    table: &'a Table,
    values: Vec<u32>,
    evaluate: F,
    words: Vec<u32>,
}

impl Table {
    /// The first word of the last row.
    pub fn last_row(&self) -> u32 {
        (self.levels.iter().map(|level| level.trips).product::<u32>() - 1) * self.columns.len() as u32
    }

    /// Runs the loops on a frame's slots, and returns the rows one after another.
    pub fn fill(&self, slots: &[u32], contents: &Contents) -> Vec<u32> {
        let evaluate = |step: Scalar, values: &[u32]| step.evaluate(values, slots, contents);
        let mut filler =
            Filler { table: self, values: vec![0; self.steps.len()], evaluate, words: Vec::new() };
        filler.run(&self.inputs);
        filler.repeat(&self.levels);
        filler.words
    }
}

impl<F: Fn(Scalar, &[u32]) -> u32> Filler<'_, F> {
    fn run(&mut self, steps: &[u32]) {
        for &step in steps {
            self.values[step as usize] = (self.evaluate)(self.table.steps[step as usize], &self.values);
        }
    }

    fn repeat(&mut self, levels: &[Level]) {
        let Some((level, inner)) = levels.split_first() else {
            self.words.extend(self.table.columns.iter().map(|&column| self.values[column as usize]));
            return;
        };
        let mut carried = Vec::new();
        for trip in 0..level.trips {
            // One phi may be the next value of another, so all are read before any is written.
            for &[_, first, next] in &level.phis {
                let source = if trip == 0 { first } else { next };
                carried.push(self.values[source as usize]);
            }
            for (&[phi, ..], value) in level.phis.iter().zip(carried.drain(..)) {
                self.values[phi as usize] = value;
            }
            self.run(&level.body);
            self.repeat(inner);
        }
    }
}
