//! The queues that each memory operation joins, and in what order it leaves them.

use waveproof_asm::Encoding::*;
use waveproof_asm::opcode::{Access, Counter, Unit};
use waveproof_asm::target::Feature;
use waveproof_asm::{FunctionFeatures, Modifier};
use waveproof_reg::Reg;

use super::machine_instr::MachineInstr;
use super::resource::{Resource, ResourceSet};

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

/// The queues that an instruction joins, each with the resources that are busy until it leaves. An export or a GDS
/// operation reads even EXEC only once it is granted.
pub(super) fn issued_by(instr: &MachineInstr, features: FunctionFeatures) -> Vec<(Queue, ResourceSet)> {
    let Some(counter) = instr.counter(instr.target()) else { return Vec::new() };
    match instr.opcode.unit {
        Unit::LdsDirect => vec![(Queue::new(counter, Order::Memory), instr.writes())],
        Unit::Export => {
            let order = match instr.last_field() {
                Some(12..=16) => Order::Position,
                Some(32..) => Order::Parameter,
                _ => Order::Pixel,
            };
            vec![(Queue::reading(order), instr.operands_from(0) | Resource::EXEC)]
        }
        Unit::Lds if instr.has(Modifier::Gds) => vec![
            (Queue::new(Counter::Lds, Order::Gds), instr.writes() | traffic(instr)),
            (Queue::reading(Order::Gds), ((instr.reads() & Resource::VGPRS) - instr.writes()) | Resource::EXEC),
        ],
        Unit::Lds => vec![(Queue::new(counter, Order::Memory), instr.writes() | traffic(instr))],
        Unit::Vmem => vector_memory(instr, counter, features),
        _ => vec![(Queue::new(counter, Order::Any), instr.writes())],
    }
}

fn vector_memory(instr: &MachineInstr, counter: Counter, features: FunctionFeatures) -> Vec<(Queue, ResourceSet)> {
    let (target, is_cache_control) = (instr.target(), instr.opcode.cache_effects != 0);
    let busy = if is_cache_control { ResourceSet::NONE } else { instr.writes() | traffic(instr) };
    let may_spill = counter == Counter::Store && matches!(instr.encoding, Flat | Scratch);
    let spaces = [may_spill.then_some(Resource::SCRATCH), instr.loads_to_lds().then_some(Resource::FILLED)];
    let busy = busy | spaces.into_iter().flatten().collect();
    let queue = Queue::new(counter, Order::Memory);
    match instr.encoding {
        Flat if features.is_tg_split => vec![(queue, busy)],
        Flat if !target.has(Feature::FlatGlobalInsts) => {
            vec![(queue, busy), (Queue { is_doubtful: true, ..Queue::new(Counter::Lds, Order::Any) }, busy)]
        }
        Flat if target.has(Feature::FlatCountsInOrder) => {
            vec![(queue, busy), (Queue::new(Counter::Lds, Order::Memory), busy)]
        }
        Flat => [counter, Counter::Lds].map(|counter| (Queue::new(counter, Order::Any), busy)).into(),
        _ if target.has(Feature::StoreDataOnExpcnt) && instr.store_data() != ResourceSet::NONE => {
            vec![(queue, busy), (Queue::reading(Order::StoreData), instr.store_data())]
        }
        _ => vec![(queue, busy)],
    }
}

/// What it does to memory that other waves share.
pub(super) fn traffic(instr: &MachineInstr) -> ResourceSet {
    let is_spill = instr.encoding == Mubuf && instr.operand(3).meets(Resource::all([Reg::S(32), Reg::S(33)]));
    let is_private = is_spill || instr.encoding == Scratch || instr.opcode.access.is_none();
    let only_loads = instr.opcode.access == Some(Access::Load) && !instr.loads_to_lds();
    (!is_private).then_some(if only_loads { Resource::LOADED } else { Resource::STORED }).into_iter().collect()
}
