//! A value that changes at given times.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A first value, and the values that take its place in turn. Clones share the changes.
#[derive(Clone, Debug, Default)]
pub struct Track<T> {
    pub first: T,
    /// They are in order of time.
    changes: Arc<Vec<Change<T>>>,
}

#[derive(Clone, Debug)]
struct Change<T> {
    seconds: f64,
    value: T,
    /// A number that no other change has had, which is renewed whenever an earlier change is made. So two tracks whose
    /// latest changes have one serial agree on all the changes before, and nothing need compare those.
    serial: u64,
}

fn new_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl<T: Clone> Track<T> {
    pub fn new(first: T) -> Self {
        Self { first, changes: Arc::default() }
    }

    /// Makes it hold `value` from a time until its next change, or with no time from the start.
    pub fn set(&mut self, from: Option<f64>, value: T) {
        let Some(seconds) = from else {
            self.first = value;
            return;
        };
        let changes = Arc::make_mut(&mut self.changes);
        let position = changes.partition_point(|change| change.seconds <= seconds);
        changes.insert(position, Change { seconds, value, serial: 0 });
        for change in &mut changes[position..] {
            change.serial = new_serial();
        }
    }

    /// Its value once each change for whose time `has_come` holds has been made.
    pub fn value(&self, has_come: impl Fn(f64) -> bool) -> &T {
        self.latest(has_come).map_or(&self.first, |change| &change.value)
    }

    /// The time of the last of those changes, if there are any.
    pub fn changed_at(&self, has_come: impl Fn(f64) -> bool) -> Option<f64> {
        self.latest(has_come).map(|change| change.seconds)
    }

    /// A number that stands for all of those changes, if there are any.
    pub fn serial(&self, has_come: impl Fn(f64) -> bool) -> Option<u64> {
        self.latest(has_come).map(|change| change.serial)
    }

    fn latest(&self, has_come: impl Fn(f64) -> bool) -> Option<&Change<T>> {
        self.changes[..self.changes.partition_point(|change| has_come(change.seconds))].last()
    }
}
