//! Selects the operations that read planes 16 bytes at a time.
//!
//! A gather loads one word for each lane, so four words of a record would take four gathers. Loading each lane's whole
//! record takes a quarter of the loads. Four vectors then hold a 4×4 matrix of words in each 16 bytes, with a row for
//! each lane, and transposing those matrices gives a vector for each word.

use super::allocate::Class;
use super::select::{Code, Operation, Virtual};
use crate::plane::{Packing, Plane};
use crate::tape::{Action, Val};

/// Interleaves two vectors within each 16 bytes.
#[derive(Clone, Copy, Debug)]
pub struct Zip {
    /// The size of what is interleaved: 2, 4 or 8.
    pub bytes: u8,
    /// Whether it takes the upper eight bytes of each vector, or else the lower.
    pub is_upper: bool,
}

/// What has been done so far for the records at one index.
#[derive(Debug)]
pub struct Loaded {
    /// For lanes 0 and 1 of each four, and then for lanes 2 and 3, two vectors that zip to give those lanes' words.
    sources: [[Val; 2]; 2],
    /// Those zips, for words 0 and 1 and for words 2 and 3. Each is made when it is first needed.
    zipped: [Option<[Val; 2]>; 2],
}

impl Code {
    /// Selects the operations that set `result` to a word of the records at `index`.
    pub(super) fn gather_record(&mut self, plane: u32, packing: Packing, word: u8, index: Val, result: Val) {
        let mut loaded = match self.records.remove(&(plane, index)) {
            Some(loaded) => loaded,
            None => self.load_records(plane, packing, index),
        };
        let bytes = if packing == Packing::Stacks { 2 } else { 4 };
        let zip = Operation::Zip(Zip { bytes, is_upper: word >= 2 });
        let zipped = *loaded.zipped[usize::from(word / 2)]
            .get_or_insert_with(|| loaded.sources.map(|pair| self.temporary(zip, &pair)));
        self.push(Operation::Zip(Zip { bytes: 8, is_upper: word % 2 == 1 }), Some(result), &zipped);
        self.records.insert((plane, index), loaded);
    }

    fn load_records(&mut self, plane: u32, packing: Packing, index: Val) -> Loaded {
        let offsets = self.temporary(Operation::RecordOffsets(plane), &[index]);
        let sources = [[0, 1], [2, 3]].map(|lanes| {
            let records = lanes.map(|lane| self.temporary(Operation::Record { plane, lane }, &[offsets]));
            if packing != Packing::Stacks {
                return records;
            }
            // Half of each word is in the left texel's stack, and half in the right's. These are the two lanes' left
            // stacks and their right ones.
            [false, true].map(|is_upper| self.temporary(Operation::Zip(Zip { bytes: 2, is_upper }), &records))
        });
        Loaded { sources, zipped: [None; 2] }
    }

    /// Selects the operations that set `result` to the windows at `index`.
    pub(super) fn window(&mut self, planes: &[Plane], plane: u32, index: Val, result: Val) {
        let key = (planes[plane as usize].of_same_size(), index);
        let starts = match self.window_starts.get(&key) {
            Some(&starts) => starts,
            None => self.temporary(Operation::WindowStarts(plane), &[index]),
        };
        self.window_starts.insert(key, starts);
        let load =
            Operation::Plain { action: Action::Window(plane), copy: 0, uniform: false, constant: None };
        self.push(load, Some(result), &[starts]);
    }

    /// Adds an operation whose result the tape has no value for.
    fn temporary(&mut self, operation: Operation, operands: &[Val]) -> Val {
        let shared = self.values[operands[0] as usize].shared;
        self.values.push(Virtual { class: Class::Vector, shared, home: None });
        let result = self.values.len() as Val - 1;
        self.push(operation, Some(result), operands);
        result
    }
}
