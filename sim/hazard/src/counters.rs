//! Which counter each memory operation raises, in what order it comes back, and which instructions wait.

use waveproof_asm::Encoding::*;
use waveproof_asm::target::Generation::*;
use waveproof_asm::target::Target;
use waveproof_asm::{FunctionFeatures, Modifier};
use waveproof_reg::Reg;

use super::places::{Place, Places};
use super::step::Step;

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

impl Counter {
    /// Those that guard registers on a target.
    pub(super) fn of_loads(target: Target) -> &'static [Counter] {
        use Counter::*;
        if target.generation() >= Gfx12 { &[Load, Sample, Bvh, Export, Lds, Scalar] } else { &[Load, Export, Lds] }
    }

    fn name(self, target: Target) -> &'static str {
        match (self, target.generation() >= Gfx12) {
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
    pub(super) fn limit(self, target: Target) -> u8 {
        match (self, target.generation()) {
            (Counter::Export | Counter::Bvh, _) => 6,
            (Counter::Load, Gfx6 | Gfx7 | Gfx8) | (Counter::Lds, Gfx6 | Gfx7 | Gfx8 | Gfx9) => 14,
            (Counter::Scalar, _) => 30,
            _ => 62,
        }
    }

    /// The age at which an operation must be done before the next can join it, because the counter is full. AMD says so
    /// of gfx9 and later, and LLVM relies on it for exports.
    pub(super) fn full_at(self, target: Target) -> Option<u8> {
        (self == Counter::Export || target.generation() >= Gfx9).then(|| self.limit(target))
    }

    /// The instruction that waits until at most `count` operations are left.
    pub(super) fn wait(self, count: u8, target: Target) -> String {
        match self.name(target) {
            name if target.generation() >= Gfx12 => format!("s_wait_{name} {count}"),
            "vscnt" => format!("s_waitcnt_vscnt null, {count}"),
            name => format!("s_waitcnt {name}({count})"),
        }
    }

    /// How many operations an instruction lets stay in flight, if it waits on this counter.
    pub(super) fn left_by(self, step: &Step) -> Option<i64> {
        let name = self.name(step.target());
        if step.instruction.encoding == Vinterp && self == Counter::Export {
            return Some(step.instruction.modifier(Modifier::WaitExp).unwrap_or(0));
        }
        match step.name().strip_prefix("s_wait")? {
            "_idle" => Some(0),
            // gfx12 keeps the old instruction, as a wait for everything.
            "cnt" if step.target().generation() >= Gfx12 => Some(0),
            "cnt" => step.instruction.count(name, step.target()),
            "_loadcnt_dscnt" | "_storecnt_dscnt" if self == Counter::Lds => Some(step.field()? & 63),
            "_loadcnt_dscnt" | "_storecnt_dscnt" if step.name().contains(name) => Some(step.field()? >> 8 & 63),
            // With a register, the count is not known.
            rest if rest.split_once('_')?.1 == name && step.operand(0) == Places::NONE => step.field(),
            _ => None,
        }
    }
}

/// Operations of one order on one counter finish in the order that they were issued.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    /// Only a count of zero shows that it is done.
    Any,
    Memory,
    Gds,
    /// Of the data of a gfx6 store.
    StoreData,
    Pixel,
    Position,
    Parameter,
}

/// One operation's entry on one counter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Queue {
    pub counter: Counter,
    pub order: Order,
    /// It has yet to read its registers, and not to write them.
    pub is_reading: bool,
    /// It matters only if a flat address is in LDS. Without global instructions, most are not.
    pub is_doubtful: bool,
}

impl Queue {
    pub fn new(counter: Counter, order: Order) -> Queue {
        Queue { counter, order, is_reading: false, is_doubtful: false }
    }

    /// Whether it finishes after an earlier operation in that queue.
    pub fn follows(self, earlier: Queue) -> bool {
        (self.counter, self.order) == (earlier.counter, earlier.order) && self.order != Order::Any
    }

    fn reading(order: Order) -> Queue {
        Queue { is_reading: true, ..Queue::new(Counter::Export, order) }
    }
}

/// The queues that an instruction joins, each with the places that are busy until it leaves. An export or a GDS
/// operation reads even EXEC only once it is granted.
pub(super) fn issued_by(step: &Step, features: FunctionFeatures) -> Vec<(Queue, Places)> {
    let generation = step.target().generation();
    match step.instruction.encoding {
        Smem | Sop1 | Sopp
            if step.is_smem() || step.asks_barrier() || step.starts(&["s_sendmsg_rtn", "s_get_barrier_state"]) =>
        {
            vec![(
                Queue::new(if generation >= Gfx12 { Counter::Scalar } else { Counter::Lds }, Order::Any),
                step.writes(),
            )]
        }
        LdsDirect => vec![(Queue::new(Counter::Export, Order::Memory), step.writes())],
        Export => {
            let order = match step.field() {
                Some(12..=16) => Order::Position,
                Some(32..) => Order::Parameter,
                _ => Order::Pixel,
            };
            vec![(Queue::reading(order), step.operands_from(0) | Place::EXEC)]
        }
        Ds if step.has(Modifier::Gds) => vec![
            (Queue::new(Counter::Lds, Order::Gds), step.writes() | traffic(step)),
            (Queue::reading(Order::Gds), ((step.reads() & Place::VGPRS) - step.writes()) | Place::EXEC),
        ],
        Ds if step.name() != "ds_nop" => vec![(Queue::new(Counter::Lds, Order::Memory), step.writes() | traffic(step))],
        // No compiler relies on a cache instruction to raise a counter, before gfx12.
        Mubuf if step.instruction.operands.is_empty() => Vec::new(),
        _ if step.is_vmem() => vector_memory(step, features),
        _ => Vec::new(),
    }
}

fn vector_memory(step: &Step, features: FunctionFeatures) -> Vec<(Queue, Places)> {
    let generation = step.target().generation();
    let is_cache_control = step.instruction.operands.is_empty();
    let returns = if is_cache_control { !step.name().contains("_wb") } else { step.has_destination() };
    let counter = match generation {
        Gfx10 | Gfx11 | Gfx12 if !returns && !step.loads_to_lds() => Counter::Store,
        Gfx12 if step.starts(&["image_bvh"]) => Counter::Bvh,
        Gfx12 if step.starts(&["image_sample", "image_gather", "image_get_lod", "image_msaa"]) => Counter::Sample,
        _ => Counter::Load,
    };
    let busy = if is_cache_control { Places::NONE } else { step.writes() | traffic(step) };
    let may_spill = counter == Counter::Store && matches!(step.instruction.encoding, Flat | Scratch);
    let spaces = [may_spill.then_some(Place::SCRATCH), step.loads_to_lds().then_some(Place::FILLED)];
    let busy = busy | spaces.into_iter().flatten().collect();
    let queue = Queue::new(counter, Order::Memory);
    match (step.instruction.encoding, generation) {
        (Flat, _) if features.is_tg_split => vec![(queue, busy)],
        (Flat, Gfx7 | Gfx8) => {
            vec![(queue, busy), (Queue { is_doubtful: true, ..Queue::new(Counter::Lds, Order::Any) }, busy)]
        }
        (Flat, Gfx9) => [counter, Counter::Lds].map(|counter| (Queue::new(counter, Order::Any), busy)).into(),
        (Flat, _) => vec![(queue, busy), (Queue::new(Counter::Lds, Order::Memory), busy)],
        (_, Gfx6) if step.store_data() != Places::NONE => {
            vec![(queue, busy), (Queue::reading(Order::StoreData), step.store_data())]
        }
        _ => vec![(queue, busy)],
    }
}

/// What it does to memory that other waves share.
pub(super) fn traffic(step: &Step) -> Places {
    let says = |words: &[&str]| words.iter().any(|word| step.name().contains(word));
    let is_spill = step.instruction.encoding == Mubuf && step.operand(3).meets(Place::all([Reg::S(32), Reg::S(33)]));
    let is_private = is_spill || step.instruction.encoding == Scratch || says(&["permute", "swizzle"]);
    let only_loads = says(&["load", "read", "sample", "gather"]) && !step.loads_to_lds();
    (!is_private).then_some(if only_loads { Place::LOADED } else { Place::STORED }).into_iter().collect()
}
