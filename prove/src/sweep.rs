//! Finding wires that always carry the same value, so that what is built on them shares its gates.
//!
//! The circuit is simulated as it grows. Wires that agree in every run are candidates, and a short SAT call either
//! merges them or gives a run that parts them. Only a proof merges, so the runs decide speed and never soundness.

use std::hash::{Hash, Hasher};

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{Rng as _, SeedableRng};
use rustc_hash::{FxHashMap, FxHasher};

use crate::budget::{Budget, GaveUp};
use crate::circuit::{Circuit, Gate, Wire};
use crate::sat::Sat;

/// Each column holds 64 runs.
const RANDOM_COLUMNS: usize = 8;
const MAX_COLUMNS: usize = 40;
const WORK_PER_QUESTION: u64 = 100_000;
/// A solver must assign every gate that it knows, so one that has grown this large starts afresh now and then.
const LARGE_SOLVER: u64 = 2_000;
const QUESTIONS_PER_LARGE_SOLVER: u32 = 64;

pub struct Sweeper {
    /// Every gate's values: first in random runs, and then in runs that parted candidates.
    columns: Vec<Vec<u64>>,
    parting_runs: usize,
    /// The wires that were kept, by their values in the random runs. Each is clear in the first run.
    classes: FxHashMap<u64, Vec<Wire>>,
    settled: FxHashMap<Wire, Wire>,
    sat: Sat,
    questions: u32,
    /// Wires above a pair that was too hard are likely too hard as well.
    failures: u32,
    rng: Rng,
}

impl Sweeper {
    pub fn new(budget: &Budget) -> Sweeper {
        let mut sweeper = Sweeper {
            columns: vec![vec![0]; RANDOM_COLUMNS],
            parting_runs: 0,
            classes: FxHashMap::default(),
            settled: [(Wire::FALSE, Wire::FALSE)].into_iter().collect(),
            sat: Sat::new(budget),
            questions: 0,
            failures: 0,
            rng: Rng::seed_from_u64(0),
        };
        sweeper.classes.insert(sweeper.class(Wire::FALSE), vec![Wire::FALSE]);
        sweeper
    }

    /// For each of a value's wires, the first one seen that is always equal to it.
    pub fn merge(&mut self, circuit: &Circuit, wires: &mut [Wire], budget: &Budget) -> Result<(), GaveUp> {
        self.simulate(circuit);
        self.failures = 0;
        for wire in wires {
            let inverted = wire.read(self.columns[0][wire.gate()]) & 1 == 1;
            let own = wire.inverted_if(inverted);
            if !self.settled.contains_key(&own) {
                let first = self.search(circuit, own, budget)?;
                self.settled.insert(own, first);
            }
            *wire = self.settled[&own].inverted_if(inverted);
        }
        Ok(())
    }

    fn search(&mut self, circuit: &Circuit, wire: Wire, budget: &Budget) -> Result<Wire, GaveUp> {
        let class = self.class(wire);
        let mut members = self.classes.remove(&class).unwrap_or_default();
        budget.spend(members.len() as u64 / 4)?;
        let mut first = wire;
        for &other in &members {
            let agrees = |column: &Vec<u64>| wire.read(column[wire.gate()]) == other.read(column[other.gate()]);
            if self.columns.iter().rev().all(agrees) {
                match self.can_differ(circuit, wire, other, budget)? {
                    Some(true) => continue,
                    Some(false) => first = other,
                    None => self.failures += 1,
                }
                break;
            }
        }
        members.extend((first == wire).then_some(wire));
        self.classes.insert(class, members);
        Ok(first)
    }

    fn can_differ(&mut self, circuit: &Circuit, a: Wire, b: Wire, budget: &Budget) -> Result<Option<bool>, GaveUp> {
        if self.failures >= 2 {
            return Ok(None);
        }
        self.questions += 1;
        if self.sat.size() > LARGE_SOLVER && self.questions > QUESTIONS_PER_LARGE_SOLVER {
            (self.sat, self.questions) = (Sat::new(budget), 0);
        }
        for wires in [[a, !b], [!a, b]] {
            match self.sat.solve(circuit, &wires, WORK_PER_QUESTION, budget)? {
                Some(false) => {}
                Some(true) => return self.keep_run(circuit, budget).map(|()| Some(true)),
                None => return Ok(None),
            }
        }
        Ok(Some(false))
    }

    fn class(&self, wire: Wire) -> u64 {
        let mut hasher = FxHasher::default();
        self.columns[..RANDOM_COLUMNS].iter().for_each(|column| wire.read(column[wire.gate()]).hash(&mut hasher));
        hasher.finish()
    }

    /// Extends every column to the gates that are new.
    fn simulate(&mut self, circuit: &Circuit) {
        for (n, column) in self.columns.iter_mut().enumerate() {
            for gate in &circuit.gates()[column.len()..] {
                let value = gate.evaluate(column).unwrap_or_else(|| {
                    let mut rarely = |halvings| (0..halvings).fold(!0, |all, _| all & self.rng.next_u64());
                    // Inputs are made in order, so repeating the last one gives the runs of bits that boundaries need.
                    column[column.len() - 1] ^ rarely([1, 1, 2, 3, 4, 4, 5, 6][n % RANDOM_COLUMNS])
                });
                column.push(value);
            }
        }
    }

    /// Adds the solver's assignment as a run, in place of the oldest if there is no room.
    fn keep_run(&mut self, circuit: &Circuit, budget: &Budget) -> Result<(), GaveUp> {
        let run = self.parting_runs % (64 * (MAX_COLUMNS - RANDOM_COLUMNS));
        let (index, bit) = (RANDOM_COLUMNS + run / 64, 1 << (run % 64));
        self.parting_runs += 1;
        if index == self.columns.len() {
            self.columns.push(self.columns[index % RANDOM_COLUMNS].clone());
        }
        let column = &mut self.columns[index];
        for (n, &gate) in circuit.gates().iter().enumerate() {
            column[n] = match (gate.evaluate(column), (gate == Gate::Input).then(|| self.sat.value(n)).flatten()) {
                (Some(value), _) => value,
                (None, Some(true)) => column[n] | bit,
                (None, Some(false)) => column[n] & !bit,
                (None, None) => column[n],
            };
        }
        budget.spend(circuit.gates().len() as u64 / 8 + self.sat.size())
    }
}
