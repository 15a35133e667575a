//! Moves the values that a loop computes alike for every pixel into a [`Table`], with a row for each iteration.
//!
//! A shader that places a hundred shapes by its loop's counter then places them once in a frame, not once in a tile.

use rustc_hash::FxHashMap;
use screentone_ir::graph::Prim;

use super::loops::{LoopId, Loops};
use super::prune::drop_unused;
use crate::table::Table;
use crate::tape::{Action, Step, Tape, Val, ValueInfo};

/// Finding the row costs about as much as this many steps.
const MIN_SAVING: usize = 10;
/// The most words in all of a kernel's tables, which should stay in the second-level cache.
const MAX_WORDS: usize = 1 << 16;
/// The most steps that filling the tables may take, which is a few milliseconds.
const MAX_WORK: usize = 1 << 20;

/// A loop that gets a table.
struct Choice {
    id: LoopId,
    /// The loops that index its table, each with its trip count. The outermost is first, and this loop is last.
    nest: Vec<(LoopId, u32)>,
    /// The values that each row stores, because steps that stay in the loop read them.
    columns: Vec<Val>,
}

/// Rewrites the tape to read from tables, and returns them. It may add constants that have no frame slot yet.
pub fn tabulate(tape: &mut Tape) -> Vec<Table> {
    let loops = Loops::new(tape);
    let choices = choose(&loops);
    if choices.is_empty() {
        return Vec::new();
    }
    let tables = choices.iter().map(|choice| table(&loops, choice)).collect();
    *tape = Rewriter::rewrite(&loops, &choices);
    drop_unused(tape);
    tables
}

fn table(loops: &Loops, choice: &Choice) -> Table {
    let (mut table, _) = loops.table_of(choice.id, &choice.columns, usize::MAX).expect("there is no limit");
    for (level, &(_, trips)) in table.levels.iter_mut().zip(&choice.nest) {
        level.trips = trips;
    }
    table
}

/// Chooses the loops for which a table saves enough steps, within the limits on size and work.
fn choose(loops: &Loops) -> Vec<Choice> {
    let tape = loops.tape;
    // Masks are not kept in a table, since some CPUs have registers of another kind for them.
    let moves = |value: Val| loops.steady[value as usize] && !tape.values[value as usize].is_mask;
    let mut saved = vec![0; loops.all.len()];
    let mut columns = vec![Vec::new(); loops.all.len()];
    let mut is_column = vec![false; tape.values.len()];
    for (step, &around) in tape.steps.iter().zip(&loops.around) {
        // A value that moves to a table needs a column if its reader stays on the tape, or is in another loop.
        let mut read = |value: Val, stays: bool| {
            if let Some(home) = loops.home(value)
                && moves(value)
                && (stays || Some(home) != around)
                && !std::mem::replace(&mut is_column[value as usize], true)
            {
                columns[home].push(value);
            }
        };
        match (step, around) {
            (&Step::Do { result: Some(result), .. }, Some(id)) if moves(result) => {
                saved[id] += 1;
                step.for_each_use(|value| read(value, false));
            }
            (Step::Loop { phis, .. }, _) => {
                for &(phi, _) in phis {
                    for value in loops.phis[&phi] {
                        read(value, !moves(phi));
                    }
                }
            }
            (Step::EndLoop { again, .. }, _) => {
                for &mask in again {
                    read(mask, true);
                }
            }
            _ => step.for_each_use(|value| read(value, true)),
        }
    }

    let mut words = MAX_WORDS;
    let mut work = MAX_WORK;
    let mut trips = FxHashMap::default();
    let choice = |(id, columns): (LoopId, Vec<Val>)| {
        if columns.is_empty() || saved[id] < columns.len() + MIN_SAVING {
            return None;
        }
        let (table, nest) = loops.table_of(id, &columns, work)?;
        // Building a candidate costs time too, whether or not it is chosen.
        work -= table.steps.len();
        let counted = |id| Some((id, (*trips.entry(id).or_insert_with(|| loops.trips(id)))?));
        let nest: Vec<(LoopId, u32)> = nest.into_iter().map(counted).collect::<Option<_>>()?;
        let mut rows = 1usize;
        let mut steps = 0usize;
        for (level, &(_, trips)) in table.levels.iter().zip(&nest) {
            rows = rows.saturating_mul(trips as usize);
            steps = steps.saturating_add(rows.saturating_mul(level.phis.len() + level.body.len()));
        }
        let words_left = words.checked_sub(rows.saturating_mul(columns.len()))?;
        let work_left = work.checked_sub(steps)?;
        words = words_left;
        work = work_left;
        Some(Choice { id, nest, columns })
    };
    // Inner loops run the most, so they have the first claim on the room.
    columns.into_iter().enumerate().rev().filter_map(choice).collect()
}

struct Rewriter {
    tape: Tape,
    /// For each table, a stack with the offset of the current row in each open loop of its nest.
    rows: Vec<Vec<Val>>,
}

impl Rewriter {
    /// Returns the tape with a load from a table in place of each column's computation.
    ///
    /// Each loop of a nest gets a phi for the offset of its row. That starts at the offset of the loop around it, and
    /// advances by the loop's own stride.
    fn rewrite(loops: &Loops, choices: &[Choice]) -> Tape {
        let values = loops.tape.values.clone();
        let mut this =
            Self { tape: Tape { steps: Vec::new(), values }, rows: vec![Vec::new(); choices.len()] };
        let mut recalls = FxHashMap::default();
        let mut strides = vec![Vec::new(); loops.all.len()];
        for (table, choice) in choices.iter().enumerate() {
            recalls.extend((0..).zip(&choice.columns).map(|(column, &value)| (value, (table, column))));
            let mut stride = choice.columns.len() as u32;
            for &(id, trips) in choice.nest.iter().rev() {
                strides[id].push((table, stride));
                stride *= trips;
            }
        }
        let recalled = |phi: &Val| recalls.contains_key(phi);
        for (step, &around) in loops.tape.steps.iter().zip(&loops.around) {
            match (step, around) {
                (&Step::Do { result: Some(result), .. }, _) if recalled(&result) => {
                    this.recall(result, recalls[&result])
                }
                (Step::Loop { phis, steps }, Some(id)) => {
                    let mut kept: Vec<(Val, Val)> =
                        phis.iter().copied().filter(|(phi, _)| !recalled(phi)).collect();
                    for &(table, _) in &strides[id] {
                        let first = this.rows[table].last().copied().unwrap_or_else(|| this.word(Some(0)));
                        let row = this.word(None);
                        kept.push((row, first));
                        this.rows[table].push(row);
                    }
                    this.tape.steps.push(Step::Loop { phis: kept.into(), steps: *steps });
                    for &(phi, _) in phis {
                        if recalled(&phi) {
                            this.recall(phi, recalls[&phi]);
                        }
                    }
                }
                (Step::EndLoop { again, next }, Some(id)) => {
                    let Step::Loop { phis, .. } = &loops.tape.steps[loops.all[id].open] else {
                        unreachable!("a loop opens so")
                    };
                    let kept = phis.iter().zip(next).filter(|((phi, _), _)| !recalled(phi));
                    let mut next: Vec<Val> = kept.map(|(_, &next)| next).collect();
                    for &(table, stride) in &strides[id] {
                        let row = this.rows[table].pop().expect("the loop has opened");
                        let stride = this.word(Some(stride));
                        next.push(this.tape.compute(Prim::IntAdd, &[row, stride]));
                    }
                    this.tape.steps.push(Step::EndLoop { again: again.clone(), next: next.into() });
                }
                _ => this.tape.steps.push(step.clone()),
            }
        }
        this.tape
    }

    fn word(&mut self, constant: Option<u32>) -> Val {
        self.tape.add_value(ValueInfo::uniform_word(None, constant))
    }

    fn recall(&mut self, value: Val, (table, column): (usize, u32)) {
        let row = *self.rows[table].last().expect("a column is set within its loop");
        let action = Action::Recall { table: table as u32, column };
        self.tape.steps.push(Step::Do { action, result: Some(value), operands: [row].into_iter().collect() });
    }
}
