//! Looking for values at which a refused range is really left, since an interval may be wider than the truth.

use super::list;
use crate::Profile;
use crate::compile::Builder;
use crate::interval::Interval;
use crate::number::{exact, short_beside};
use crate::tree::{INPUTS, NodeId, Op, Tree};

/// The most nodes that are worked out in one search, which holds it to some milliseconds.
const EFFORT: usize = 1_000_000;
const MOST_TRIES: usize = 4000;
/// The best of the scattered tries is improved by steps that halve this many times.
const HALVINGS: i32 = 40;

/// A value to search over.
struct Unknown {
    leaf: Op,
    name: String,
    range: Interval,
    /// What is tried first, and kept if it will do.
    usual: f64,
}

/// An expression, and what it was refused for.
pub struct Quest {
    tree: Tree,
    unknowns: Vec<Unknown>,
    bounds: Interval,
    /// Whether it must stay out of the bounds, rather than in them.
    are_forbidden: bool,
    /// Whether the coordinates count as far beyond the picture.
    repeats: bool,
}

impl Quest {
    pub fn outside(builder: &Builder, node: NodeId, allowed: Interval) -> Self {
        let tree = builder.tree.pruned(node);
        let mut unknowns = Vec::<Unknown>::new();
        for node in &tree.nodes {
            let (name, range, usual) = match node.op {
                _ if unknowns.iter().any(|unknown| unknown.leaf == node.op) => continue,
                Op::Uniform(slot) => {
                    let variable = &builder.variables[slot];
                    (variable.name.clone(), variable.range, variable.default.unwrap_or(variable.range.low))
                }
                Op::Input(index) => (
                    INPUTS.into_iter().chain(["aspect", "time"]).nth(index).unwrap_or_default().into(),
                    node.interval,
                    0.5,
                ),
                _ => continue,
            };
            unknowns.push(Unknown { leaf: node.op, name, range, usual: usual.clamp(range.low, range.high) });
        }
        Self {
            tree,
            unknowns,
            bounds: allowed,
            are_forbidden: false,
            repeats: builder.profile == Profile::Base,
        }
    }

    pub fn inside(builder: &Builder, node: NodeId, forbidden: Interval) -> Self {
        Self { are_forbidden: true, ..Self::outside(builder, node, forbidden) }
    }

    /// The worst component, and how far it offends; that is negative if it does not.
    fn offence(&self, point: &[f64]) -> (f64, f64) {
        let leaf = |op| {
            self.unknowns
                .iter()
                .zip(point)
                .find(|(unknown, _)| unknown.leaf == op)
                .map_or(0.0, |(_, value)| *value)
        };
        let beyond = |value: f64| {
            (self.bounds.low - value).max(value - self.bounds.high)
                * if self.are_forbidden { -1.0 } else { 1.0 }
        };
        let channels = self.tree.values(leaf).pop().unwrap_or_default();
        channels
            .map(|value| (value, beyond(value)))
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default()
    }

    fn search(&self, ranges: &[Interval]) -> Option<Vec<f64>> {
        let tries = (EFFORT / self.tree.nodes.len()).min(MOST_TRIES);
        let mut state = 1u64;
        let mut pick = |range: &Interval| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let inside =
                range.low + (range.high - range.low) * (state >> 32 & 0xff_ffff) as f64 / f64::from(1 << 24);
            // Half of the picks are ends, where most bounds are reached.
            [range.low, range.high, inside, inside][(state >> 62) as usize]
        };
        let scored = |point: Vec<f64>| (self.offence(&point).1, point);
        let mut best = scored(self.unknowns.iter().map(|unknown| unknown.usual).collect());
        let scattered = (0..tries / 2).map(|_| scored(ranges.iter().map(&mut pick).collect()));
        best = scattered.fold(best, |best, tried| if tried.0 > best.0 { tried } else { best });

        let steps = (1..=HALVINGS).flat_map(|halving| {
            (0..ranges.len()).flat_map(move |axis| [1.0, 1.0, -1.0, -1.0].map(|sign| (halving, axis, sign)))
        });
        for (halving, axis, sign) in steps.take(tries / 2) {
            let mut moved = best.1.clone();
            let Interval { low, high } = ranges[axis];
            moved[axis] = (moved[axis] + sign * libm::ldexp(high - low, -halving)).clamp(low, high);
            best = Some(scored(moved)).filter(|tried| tried.0 > best.0).unwrap_or(best);
        }
        (best.0 > 0.0).then(|| self.tidied(best.1, ranges, best.0 / 2.0))
    }

    /// With each value as short as it can be and still offend by more than `least`. A round point may offend by
    /// rounding alone, as `sin(tau)` does.
    fn tidied(&self, mut point: Vec<f64>, ranges: &[Interval], least: f64) -> Vec<f64> {
        for axis in 0..point.len() {
            let found = point[axis];
            let rounded = (0..9)
                .map(|digits| libm::round(found * libm::exp10(digits.into())) / libm::exp10(digits.into()));
            let offends = |&value: &f64| {
                point[axis] = value;
                ranges[axis].holds(value) && self.offence(&point).1 > least
            };
            point[axis] =
                [self.unknowns[axis].usual].into_iter().chain(rounded).find(offends).unwrap_or(found) + 0.0;
        }
        point
    }

    /// Says where the bound is broken, or that no such place was found. A constant needs neither.
    pub fn hint(&self) -> Option<String> {
        self.unknowns.first()?;
        let is_coordinate = |unknown: &Unknown| matches!(unknown.leaf, Op::Input(0 | 1));
        let ranges = |coordinates| {
            self.unknowns
                .iter()
                .map(|unknown| if is_coordinate(unknown) { coordinates } else { unknown.range })
                .collect::<Vec<_>>()
        };
        let beyond = || {
            (self.repeats && self.unknowns.iter().any(is_coordinate))
                .then(|| self.search(&ranges(Interval::SMALL)))?
        };
        let found = self.search(&ranges(Interval::UNIT)).map(|point| (point, ""));
        let Some((point, place)) = found.or_else(|| Some((beyond()?, ", which is outside the picture")))
        else {
            return Some("no values were found that break this, so the bound may be loose".into());
        };
        let settings = self
            .unknowns
            .iter()
            .zip(&point)
            .map(|(unknown, &value)| format!("`{}` = {}", unknown.name, exact(value)));
        let value = short_beside(self.offence(&point).0, &[self.bounds.low, self.bounds.high]);
        Some(format!("this really happens: it is {value} at {}{place}", list(settings)))
    }
}
