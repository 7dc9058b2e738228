//! The known bits that follow from what the user assumes. Anything else that an assumption says is left unused.

use std::collections::BTreeMap;

use super::Expr;
use crate::reg::{Reg, RegRange};
use crate::target::Wave;
use crate::uop::{Builder, Folding, Graph, Id, KnownBits, Op};

/// What is sure to hold wherever some expressions do.
#[derive(Debug, Default)]
pub struct Assumed {
    /// Of a vector register, in every lane.
    pub bits: BTreeMap<Reg, KnownBits>,
    /// Whether exec is not zero.
    pub some_lane_active: bool,
}

struct Reader<'g> {
    graph: &'g Graph,
    some_lane_active: Id,
    found: Assumed,
}

impl Assumed {
    /// If the assumptions contradict each other, a bit may come out as both zero and one.
    pub fn from<'e>(assumptions: impl IntoIterator<Item = &'e Expr>, wave: Wave) -> Assumed {
        let builder = Builder::new(Folding::On);
        let truth = |expr: &Expr| expr.value(&builder, &|reg| builder.read(reg)).ne(0).id();
        let some_lane_active = truth(&Expr::some_lane_is_active(wave));
        let truths: Vec<Id> = assumptions.into_iter().map(truth).collect();
        let mut reader = Reader { graph: &builder.take(), some_lane_active, found: Assumed::default() };
        truths.into_iter().for_each(|id| reader.condition(id, true));

        let mut found = reader.found;
        let exec = RegRange::exec(wave).regs();
        found.some_lane_active |= exec.filter_map(|half| found.bits.get(&half)).any(|bits| bits.ones != 0);
        found
    }
}

impl Reader<'_> {
    fn constant(&self, id: Id) -> Option<u32> {
        self.graph.constant(id).map(|value| value as u32)
    }

    fn condition(&mut self, id: Id, holds: bool) {
        self.found.some_lane_active |= holds && id == self.some_lane_active;
        let node = &self.graph[id];
        match (node.op, node.args(), holds) {
            (Op::Not, &[a], _) => self.condition(a, !holds),
            (Op::And, &[a, b], true) | (Op::Or, &[a, b], false) => {
                self.condition(a, holds);
                self.condition(b, holds);
            }
            (Op::Equal, &[a, b], true) if let Some(value) = self.constant(b) => self.word(a, KnownBits::exactly(value)),
            (Op::Equal, &[a, b], false)
                if self.constant(b) == Some(0) && self.graph[a].known.max().is_power_of_two() =>
            {
                self.word(a, KnownBits::exactly(self.graph[a].known.max()));
            }
            (Op::Less { signed: false }, &[a, b], true) if let Some(bound @ 1..) = self.constant(b) => {
                self.word(a, KnownBits::at_most(bound - 1));
            }
            (Op::Less { signed: false }, &[a, b], false) if let Some(bound) = self.constant(a) => {
                self.word(b, KnownBits::at_most(bound));
            }
            _ => {}
        }
    }

    fn word(&mut self, id: Id, KnownBits { zeros, ones }: KnownBits) {
        let node = &self.graph[id];
        match (node.op, node.args()) {
            (Op::Read(reg), _) => {
                let bits = self.found.bits.entry(reg).or_default();
                *bits = KnownBits { zeros: bits.zeros | zeros, ones: bits.ones | ones };
            }
            (Op::Not, &[a]) => self.word(a, KnownBits { zeros: ones, ones: zeros }),
            (Op::And, &[a, b]) if let Some(mask) = self.constant(b) => {
                self.word(a, KnownBits { zeros: zeros & mask, ones: ones & mask });
            }
            (Op::Or, &[a, b]) => [a, b].into_iter().for_each(|side| self.word(side, KnownBits { zeros, ones: 0 })),
            (Op::Lshr, &[a, b]) if let Some(by @ ..32) = self.constant(b) => {
                self.word(a, KnownBits { zeros: zeros << by, ones: ones << by });
            }
            _ => {}
        }
    }
}
