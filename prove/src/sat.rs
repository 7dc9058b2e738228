//! Asking CaDiCaL about a circuit. A gate becomes clauses when a question first depends on it.

use std::time::Instant;

use cadical_sys::{CaDiCal, Status, Terminator};

use crate::budget::{Budget, GaveUp, must_stop};
use crate::circuit::{Circuit, Gate, Wire};
use crate::monitor::Monitor;

/// What a call costs besides its ticks.
const CALL_WORK: u64 = 300;

pub struct Sat {
    solver: CaDiCal,
    /// Each gate's variable, or zero.
    variables: Vec<i32>,
    count: i32,
}

struct Stop(Option<Instant>, Monitor);

impl Terminator for Stop {
    fn terminated(&mut self) -> bool {
        must_stop(self.0, &self.1)
    }
}

impl Sat {
    pub fn new(budget: &Budget) -> Sat {
        let mut solver = CaDiCal::new();
        // Guessing whole assignments costs more than most of our questions do.
        solver.set("lucky", 0);
        solver.connect_terminator(Stop(budget.deadline(), budget.monitor.clone()));
        Sat { solver, variables: Vec::new(), count: 0 }
    }

    /// How many gates it knows.
    pub fn size(&self) -> u64 {
        self.count as u64
    }

    pub fn assert(&mut self, circuit: &Circuit, wire: Wire) {
        self.load(circuit, wire);
        self.clause(&[wire]);
    }

    /// Whether all these wires can be set at once, or `None` if `work` was not enough to tell.
    pub fn solve(
        &mut self,
        circuit: &Circuit,
        wires: &[Wire],
        work: u64,
        budget: &Budget,
    ) -> Result<Option<bool>, GaveUp> {
        let known = self.size();
        wires.iter().for_each(|&wire| self.load(circuit, wire));
        budget.spend(CALL_WORK + 4 * Budget::GATE * (self.size() - known))?;
        wires.iter().for_each(|&wire| self.solver.assume(self.literal(wire)));
        let start = self.solver.get_statistic_value("ticks");
        self.solver.limit("ticks", work.min(budget.left()).try_into().unwrap_or(-1));
        let status = self.solver.solve();
        let spent = budget.spend((self.solver.get_statistic_value("ticks") - start) as u64);
        match status {
            Status::SATISFIABLE => Ok(Some(true)),
            Status::UNSATISFIABLE => Ok(Some(false)),
            Status::UNKNOWN => spent.map(|()| None),
        }
    }

    /// A gate's value in the assignment that was just found, unless no question has depended on it.
    pub fn value(&mut self, gate: usize) -> Option<bool> {
        let variable = self.variables.get(gate).copied().filter(|&variable| variable != 0)?;
        Some(self.solver.val(variable) > 0)
    }

    fn literal(&self, wire: Wire) -> i32 {
        if wire.is_inverted() { -self.variables[wire.gate()] } else { self.variables[wire.gate()] }
    }

    fn clause(&mut self, wires: &[Wire]) {
        wires.iter().for_each(|&wire| self.solver.add(self.literal(wire)));
        self.solver.add(0);
    }

    fn load(&mut self, circuit: &Circuit, root: Wire) {
        self.variables.resize(circuit.gates().len(), 0);
        let mut stack = vec![root.plain()];
        while let Some(&out) = stack.last() {
            let gate = circuit.gates()[out.gate()];
            if let Some(operand) = gate.operands().iter().find(|operand| self.variables[operand.gate()] == 0) {
                stack.push(operand.plain());
                continue;
            }
            stack.pop();
            if self.variables[out.gate()] == 0 {
                self.count += 1;
                self.variables[out.gate()] = self.count;
                self.define(out, gate);
            }
        }
    }

    fn define(&mut self, out: Wire, gate: Gate) {
        let clauses: &[&[Wire]] = match gate {
            Gate::Input => &[],
            Gate::False => &[&[!out]],
            Gate::And([a, b]) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
            Gate::Xor([a, b]) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
            Gate::Mux([c, a, b]) => {
                &[&[!out, !c, a], &[!out, c, b], &[out, !c, !a], &[out, c, !b], &[!out, a, b], &[out, !a, !b]]
            }
            Gate::Majority([a, b, c]) => {
                &[&[!out, a, b], &[!out, a, c], &[!out, b, c], &[out, !a, !b], &[out, !a, !c], &[out, !b, !c]]
            }
        };
        clauses.iter().for_each(|clause| self.clause(clause));
    }
}
