//! Searches for a witness to a range error: values of the inputs at which the range really is left.
//!
//! An interval may be wider than the values that occur. A witness tells the author whether the error is real.

use super::list;
use crate::Profile;
use crate::compile::Builder;
use crate::interval::Interval;
use crate::number::{exact, short_beside};
use crate::tree::{NodeId, Op, Tree, input};

/// The most nodes that are evaluated in one search, which keeps it to some milliseconds.
const EFFORT: usize = 1_000_000;
const MOST_TRIES: usize = 4000;
/// The best of the random tries is improved by coordinate descent, whose step is halved this many times.
const HALVINGS: i32 = 40;

/// A uniform or an input whose value is searched for.
struct Unknown {
    leaf: Op,
    name: String,
    range: Interval,
    /// The value that is tried first, and is reported if it also breaks the bound.
    usual: f64,
    is_whole: bool,
}

impl Unknown {
    /// Returns the value that it takes for a number in its range.
    fn value(&self, number: f64) -> f64 {
        if self.is_whole { libm::round(number) + 0.0 } else { number }
    }
}

/// A refused expression, with the bounds that its interval broke.
pub struct WitnessSearch {
    tree: Tree,
    unknowns: Vec<Unknown>,
    bounds: Interval,
    /// Whether the value must stay outside the bounds, rather than inside them.
    are_forbidden: bool,
    /// Whether the coordinates may lie far outside the picture, as they may in the base profile.
    coordinates_repeat: bool,
}

impl WitnessSearch {
    /// Prepares a search for values at which `node` is outside `allowed`.
    pub fn outside(builder: &Builder, node: NodeId, allowed: Interval) -> Self {
        let tree = builder.tree.pruned(node);
        let mut unknowns = Vec::<Unknown>::new();
        for node in &tree.nodes {
            if unknowns.iter().any(|unknown| unknown.leaf == node.op) {
                continue;
            }
            let (name, range, usual) = match node.op {
                Op::Uniform(slot) => {
                    let variable = &builder.variables[slot];
                    (variable.name.clone(), variable.range, variable.default.unwrap_or(variable.range.low))
                }
                Op::Input(index) => (input::NAMES[index].to_owned(), node.interval, 0.5),
                // The image is taken to be of one colour.
                Op::Sample { image, channel } => {
                    let name = &builder.images[usize::from(image)].name;
                    (format!("{name}.{}", ['r', 'g', 'b', 'a'][usize::from(channel)]), node.interval, 0.5)
                }
                _ => continue,
            };
            let usual = usual.clamp(range.low, range.high);
            unknowns.push(Unknown {
                leaf: node.op,
                name,
                range,
                usual,
                is_whole: builder.is_whole_uniform(node.op),
            });
        }
        Self {
            tree,
            unknowns,
            bounds: allowed,
            are_forbidden: false,
            coordinates_repeat: builder.profile == Profile::Base,
        }
    }

    /// Prepares a search for values at which `node` is inside `forbidden`.
    pub fn inside(builder: &Builder, node: NodeId, forbidden: Interval) -> Self {
        Self { are_forbidden: true, ..Self::outside(builder, node, forbidden) }
    }

    /// Returns the value of the worst component at `point`, and by how much it violates the bounds. That amount is
    /// negative if it does not.
    fn violation(&self, point: &[f64]) -> (f64, f64) {
        let leaf = |op, _| {
            self.unknowns
                .iter()
                .zip(point)
                .find(|(unknown, _)| unknown.leaf == op)
                .map_or(0.0, |(unknown, &value)| unknown.value(value))
        };
        let beyond = |value: f64| {
            let outside_by = (self.bounds.low - value).max(value - self.bounds.high);
            if self.are_forbidden { -outside_by } else { outside_by }
        };
        let channels = self.tree.values(leaf).pop().unwrap_or_default();
        channels
            .map(|value| (value, beyond(value)))
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default()
    }

    /// Looks for a point within `ranges` that violates the bounds: first at random, and then by coordinate descent.
    fn search(&self, ranges: &[Interval]) -> Option<Vec<f64>> {
        let tries = (EFFORT / self.tree.nodes.len()).min(MOST_TRIES);
        // A linear congruential generator with a fixed seed, so that a source always gets the same hint.
        let mut state = 1u64;
        let mut pick = |range: &Interval| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let bits = (state >> 32 & 0xff_ffff) as f64;
            let inside = range.low + (range.high - range.low) * bits / f64::from(1 << 24);
            // Half of the picks are ends, where most bounds are reached.
            [range.low, range.high, inside, inside][(state >> 62) as usize]
        };
        let mut best: Vec<f64> = self.unknowns.iter().map(|unknown| unknown.usual).collect();
        let mut best_excess = self.violation(&best).1;
        for _ in 0..tries / 2 {
            let point: Vec<f64> = ranges.iter().map(&mut pick).collect();
            let excess = self.violation(&point).1;
            if excess > best_excess {
                best = point;
                best_excess = excess;
            }
        }

        let steps = (1..=HALVINGS).flat_map(|halving| {
            (0..ranges.len()).flat_map(move |axis| [1.0, 1.0, -1.0, -1.0].map(|sign| (halving, axis, sign)))
        });
        for (halving, axis, sign) in steps.take(tries / 2) {
            let mut moved = best.clone();
            let Interval { low, high } = ranges[axis];
            moved[axis] = (moved[axis] + sign * libm::ldexp(high - low, -halving)).clamp(low, high);
            let excess = self.violation(&moved).1;
            if excess > best_excess {
                best = moved;
                best_excess = excess;
            }
        }
        if best_excess > 0.0 { Some(self.shortened(best, ranges, best_excess / 2.0)) } else { None }
    }

    /// Shortens each value to the fewest digits at which the violation is still more than `least`. The margin
    /// matters because a round point may violate a bound by rounding alone, as `sin(tau)` does.
    fn shortened(&self, mut point: Vec<f64>, ranges: &[Interval], least: f64) -> Vec<f64> {
        for axis in 0..point.len() {
            let found = point[axis];
            let rounded = (0..9)
                .map(|digits| libm::round(found * libm::exp10(digits.into())) / libm::exp10(digits.into()));
            let violates = |&value: &f64| {
                point[axis] = value;
                ranges[axis].contains(value) && self.violation(&point).1 > least
            };
            let mut candidates = [self.unknowns[axis].usual].into_iter().chain(rounded);
            let shortest = candidates.find(violates).unwrap_or(found);
            point[axis] = shortest + 0.0;
        }
        point
    }

    /// Says where the bound is broken, or that no such place was found. A constant needs neither.
    pub fn hint(&self) -> Option<String> {
        if self.unknowns.is_empty() {
            return None;
        }
        let is_coordinate = |unknown: &Unknown| matches!(unknown.leaf, Op::Input(0 | 1));
        let ranges = |coordinates| {
            self.unknowns
                .iter()
                .map(|unknown| if is_coordinate(unknown) { coordinates } else { unknown.range })
                .collect::<Vec<_>>()
        };
        let mut found = self.search(&ranges(Interval::UNIT));
        let mut place = "";
        if found.is_none() && self.coordinates_repeat && self.unknowns.iter().any(is_coordinate) {
            found = self.search(&ranges(Interval::SMALL));
            place = ", which is outside the picture";
        }
        let Some(point) = found else {
            return Some("no values were found that break this, so the bound may be loose".into());
        };
        let settings = self
            .unknowns
            .iter()
            .zip(&point)
            .map(|(unknown, &value)| format!("`{}` = {}", unknown.name, exact(unknown.value(value))));
        let value = short_beside(self.violation(&point).0, &[self.bounds.low, self.bounds.high]);
        Some(format!("this really happens: it is {value} at {}{place}", list(settings)))
    }
}
