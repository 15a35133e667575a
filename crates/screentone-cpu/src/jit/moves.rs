//! Turns a parallel move into a sequence of single moves, in which no value is overwritten before it is read.

use rustc_hash::FxHashMap;

use super::allocate::{Class, Memory, Place};

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Place,
    pub from: Place,
    pub class: Class,
}

pub trait Mover {
    /// Copies a value and leaves the flags alone. From memory to memory it overwrites [`Self::scratch`].
    fn transfer(&mut self, to: Place, from: Place, class: Class);

    /// Returns a register of this class that is never allocated.
    fn scratch(&self, class: Class) -> Place;
}

/// Writes the moves so that they act as if all were made at once. No two may have the same destination.
pub fn parallel_move(mut moves: Vec<Move>, out: &mut impl Mover) {
    moves.retain(|step| step.to != step.from);
    let needs_scratch =
        moves.iter().any(|step| matches!((step.to, step.from), (Place::Memory(_), Place::Memory(_))));
    let writer: FxHashMap<Place, usize> =
        moves.iter().enumerate().map(|(index, step)| (step.to, index)).collect();
    // A move waits while others have yet to read its destination.
    let mut readers = vec![0; moves.len()];
    for step in &moves {
        if let Some(&index) = writer.get(&step.from) {
            readers[index] += 1;
        }
    }

    let mut done = vec![false; moves.len()];
    for start in 0..moves.len() {
        let mut next = Some(start);
        while let Some(index) = next
            && !done[index]
            && readers[index] == 0
        {
            out.transfer(moves[index].to, moves[index].from, moves[index].class);
            done[index] = true;
            next = writer.get(&moves[index].from).copied();
            if let Some(freed) = next {
                readers[freed] -= 1;
            }
        }
    }
    // The moves that are left form cycles. Each cycle is broken by setting one value aside.
    for start in 0..moves.len() {
        if done[start] {
            continue;
        }
        // A spill slot may hold a mask now and a vector next, so what is set aside has its reader's class.
        let first = moves[start].to;
        let mut reader = moves[start];
        while reader.from != first {
            reader = moves[writer[&reader.from]];
        }
        let class = reader.class;
        let aside = if needs_scratch { Place::Memory(Memory::Spill(0)) } else { out.scratch(class) };
        out.transfer(aside, first, class);
        let mut index = start;
        while !std::mem::replace(&mut done[index], true) {
            let step = moves[index];
            out.transfer(step.to, if step.from == first { aside } else { step.from }, step.class);
            index = writer[&step.from];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Simulator(FxHashMap<Place, Place>);

    impl Mover for Simulator {
        fn transfer(&mut self, to: Place, from: Place, class: Class) {
            let value = self.0[&from];
            if matches!((to, from), (Place::Memory(_), Place::Memory(_))) {
                self.0.insert(self.scratch(class), value);
            }
            self.0.insert(to, value);
        }

        fn scratch(&self, _: Class) -> Place {
            Place::Register(15)
        }
    }

    #[test]
    fn a_cycle_through_spill_slots_keeps_each_value_in_its_class() {
        struct Typed(FxHashMap<Place, (Place, Class)>);
        impl Mover for Typed {
            fn transfer(&mut self, to: Place, from: Place, class: Class) {
                assert_eq!(self.0[&from].1, class, "{from:?} to {to:?}");
                self.0.insert(to, self.0[&from]);
            }

            fn scratch(&self, class: Class) -> Place {
                Place::Register(if class == Class::Mask { 32 } else { 31 })
            }
        }
        let [vector, mask] = [1, 33].map(Place::Register);
        let [a, b] = [2, 3].map(|spill| Place::Memory(Memory::Spill(spill)));
        let cycle = [
            (a, vector, Class::Vector),
            (vector, b, Class::Vector),
            (b, mask, Class::Mask),
            (mask, a, Class::Mask),
        ];
        let mut moves = cycle.map(|(to, from, class)| Move { to, from, class });
        for _ in 0..moves.len() {
            let mut machine = Typed(moves.iter().map(|step| (step.from, (step.from, step.class))).collect());
            parallel_move(moves.to_vec(), &mut machine);
            assert!(moves.iter().all(|step| machine.0[&step.to].0 == step.from));
            moves.rotate_left(1);
        }
    }

    #[test]
    fn every_destination_gets_the_old_value_of_its_source() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..2000 {
            let spills = (2..2 + round % 4).map(|spill| Place::Memory(Memory::Spill(spill)));
            let places: Vec<Place> = (0..4).map(Place::Register).chain(spills).collect();
            let mut sources = places.clone();
            rng.shuffle(&mut sources);
            for _ in 0..rng.u8(..3) {
                sources[rng.usize(..places.len())] = places[rng.usize(..places.len())];
            }
            let moves: Vec<Move> = places
                .iter()
                .zip(sources)
                .map(|(&to, from)| Move { to, from, class: Class::Vector })
                .collect();
            let mut simulator = Simulator(places.iter().map(|&place| (place, place)).collect());
            parallel_move(moves.clone(), &mut simulator);
            assert!(moves.iter().all(|step| simulator.0[&step.to] == step.from), "{moves:?}");
        }
    }
}
