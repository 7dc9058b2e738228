//! The counters of operations in flight, and the ways to wait for them.

use crate::target::{Feature, Target};

/// As gfx12 splits them. Before it, `Load` is vmcnt, `Lds` is lgkmcnt, and gfx10 added `Store` as vscnt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Counter {
    Load,
    Store,
    Sample,
    Bvh,
    Export,
    Lds,
    Scalar,
}

/// What a wait instruction waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Its operand has a count for each of vmcnt, expcnt and lgkmcnt.
    Counts,
    One(Counter),
    /// Its operand has a count for this counter, and one for that of LDS.
    WithLds(Counter),
    /// The counters of dependencies between ALU instructions.
    Dependencies,
    /// Every counter.
    Idle,
    /// A signal from outside the wave.
    Event,
}

impl Counter {
    /// The counters that guard registers on a target.
    pub fn of_loads(target: Target) -> &'static [Counter] {
        use Counter::*;
        match target.has(Feature::ExtendedWaitCounts) {
            true => &[Load, Sample, Bvh, Export, Lds, Scalar],
            false => &[Load, Export, Lds],
        }
    }

    /// The counter that does its work on a target.
    pub fn on(self, target: Target) -> Counter {
        match self {
            Counter::Store if !target.has(Feature::Vscnt) => Counter::Load,
            Counter::Sample | Counter::Bvh if !target.has(Feature::ExtendedWaitCounts) => Counter::Load,
            Counter::Scalar if !target.has(Feature::ExtendedWaitCounts) => Counter::Lds,
            _ => self,
        }
    }

    pub(crate) fn name(self, target: Target) -> &'static str {
        match (self, target.has(Feature::ExtendedWaitCounts)) {
            (Counter::Load, false) => "vmcnt",
            (Counter::Store, false) => "vscnt",
            (Counter::Lds, false) => "lgkmcnt",
            (Counter::Load, true) => "loadcnt",
            (Counter::Store, true) => "storecnt",
            (Counter::Lds, true) => "dscnt",
            (Counter::Sample, _) => "samplecnt",
            (Counter::Bvh, _) => "bvhcnt",
            (Counter::Export, _) => "expcnt",
            (Counter::Scalar, _) => "kmcnt",
        }
    }

    /// The largest count that still waits. All ones does not.
    pub fn limit(self, target: Target) -> u8 {
        let [vmcnt, expcnt, lgkmcnt] = target.waitcnt_masks().map(u16::count_ones);
        let bits = match self {
            Counter::Load => vmcnt,
            Counter::Export => expcnt,
            Counter::Lds => lgkmcnt,
            Counter::Store | Counter::Sample => 6,
            Counter::Scalar => 5,
            Counter::Bvh => 3,
        };
        (1 << bits) - 2
    }

    /// The age at which an operation must be done before the next can join it, because the counter is full. AMD says so
    /// of gfx9 and later, and LLVM relies on it for exports.
    pub fn full_at(self, target: Target) -> Option<u8> {
        (self == Counter::Export || target.has(Feature::FullCountersStall)).then(|| self.limit(target))
    }

    /// The instruction that waits until at most `count` operations are left.
    pub fn wait(self, count: u8, target: Target) -> String {
        match self.name(target) {
            name if target.has(Feature::ExtendedWaitCounts) => format!("s_wait_{name} {count}"),
            "vscnt" => format!("s_waitcnt_vscnt null, {count}"),
            name => format!("s_waitcnt {name}({count})"),
        }
    }
}
