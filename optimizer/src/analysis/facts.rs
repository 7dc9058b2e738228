//! What is known of each register at a point: its bits, and how it compares with the exec that the function began with.
//!
//! What is known of a vector register holds in the active lanes only, and is forgotten when lanes are turned on.

use rustc_hash::FxHashMap;
use waveproof_sim::expr::{Assumed, Expr};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{KnownBits, MAX_ARGS, Node, Op, Type, eval};

use super::{Effect, Purity};

const EXEC: [Reg; 2] = [Reg::ExecLo, Reg::ExecHi];
const BOTH_HALVES: u8 = 0b11;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Fact {
    bits: KnownBits,
    /// A bit for each half of the first exec of which this is a subset. For a condition, both or neither.
    within: u8,
    /// A bit for each half of which this is a superset.
    covers: u8,
}

impl Fact {
    fn of_bits(bits: KnownBits) -> Fact {
        let if_all = |bits: u32| if bits == !0 { BOTH_HALVES } else { 0 };
        Fact { bits, within: if_all(bits.zeros), covers: if_all(bits.ones) }
    }

    /// What holds of either.
    fn meet(self, other: Fact) -> Fact {
        let bits = KnownBits { zeros: self.bits.zeros & other.bits.zeros, ones: self.bits.ones & other.bits.ones };
        Fact { bits, within: self.within & other.within, covers: self.covers & other.covers }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facts {
    wave: Wave,
    regs: FxHashMap<Reg, Fact>,
    began_active: bool,
    /// Whether exec is known not to be zero.
    pub some_lane_active: bool,
}

/// The part of the [`Facts`] that bears on one instruction.
#[derive(Clone, Debug, Default)]
pub struct Known {
    bits: Vec<(Reg, KnownBits)>,
    pub some_lane_active: bool,
    /// Whether every active lane was active when the function began.
    pub within_entry: bool,
}

impl Known {
    pub fn bits(&self, reg: Reg) -> KnownBits {
        self.bits.iter().find(|(known, _)| *known == reg).map(|&(_, bits)| bits).unwrap_or_default()
    }
}

impl Facts {
    /// At the start of a function, with nothing assumed.
    pub fn unknown(wave: Wave) -> Facts {
        let own_half =
            |(half, reg): (usize, Reg)| (reg, Fact { within: 1 << half, covers: 1 << half, ..Fact::default() });
        let regs = EXEC.into_iter().enumerate().take(wave.mask_words()).map(own_half).collect();
        Facts { wave, regs, began_active: false, some_lane_active: false }
    }

    pub fn at_entry(wave: Wave, assumptions: &[Expr], mode: Option<u32>) -> Facts {
        let Assumed { bits, some_lane_active } = Assumed::from(assumptions, wave);
        let mut facts = Facts { began_active: some_lane_active, some_lane_active, ..Facts::unknown(wave) };
        for (reg, bits) in bits.into_iter().chain(mode.map(|mode| (Reg::Mode, KnownBits::exactly(mode)))) {
            facts.regs.entry(reg).or_default().bits = bits;
        }
        facts
    }

    /// Where control may come from anywhere.
    pub fn nothing(wave: Wave) -> Facts {
        Facts { regs: FxHashMap::default(), ..Facts::unknown(wave) }
    }

    /// For the instructions that replace some: what was known of their inputs.
    pub fn of_inputs(wave: Wave, first: &Known, inputs: impl Iterator<Item = (Reg, KnownBits)>) -> Facts {
        let mut facts = if first.within_entry { Facts::unknown(wave) } else { Facts::nothing(wave) };
        facts.some_lane_active = first.some_lane_active;
        let shared = [Reg::ExecLo, Reg::ExecHi, Reg::Mode].map(|reg| (reg, first.bits(reg)));
        inputs.chain(shared).for_each(|(reg, bits)| facts.regs.entry(reg).or_default().bits = bits);
        facts
    }

    fn get(&self, reg: Reg) -> Fact {
        self.regs.get(&reg).copied().unwrap_or_default()
    }

    fn each_half_of_exec(&self, halves: impl Fn(Fact) -> u8) -> bool {
        (0..self.wave.mask_words()).all(|half| halves(self.get(EXEC[half])) >> half & 1 == 1)
    }

    pub fn is_within_entry(&self) -> bool {
        self.each_half_of_exec(|fact| fact.within)
    }

    pub fn covers_entry(&self) -> bool {
        self.each_half_of_exec(|fact| fact.covers)
    }

    pub fn known(&self, effect: &Effect) -> Known {
        let reads = effect.reads.iter().take_while(|_| effect.purity == Purity::Pure);
        let regs = reads.chain(EXEC).chain([Reg::Mode]);
        Known {
            bits: regs.map(|reg| (reg, self.get(reg).bits)).filter(|(_, bits)| *bits != KnownBits::default()).collect(),
            some_lane_active: self.some_lane_active,
            within_entry: self.is_within_entry(),
        }
    }

    /// Goes past an instruction.
    pub fn apply(&mut self, effect: &Effect) {
        if effect.purity == Purity::Opaque {
            *self = Facts { began_active: self.began_active, ..Facts::nothing(self.wave) };
            return;
        }
        let mut nodes: Vec<Fact> = Vec::new();
        if !effect.values.is_empty() {
            nodes.reserve(effect.nodes.len());
            effect.nodes.iter().for_each(|node| nodes.push(self.of_node(node, &nodes, effect.crosses_lanes)));
        }
        let exec = EXEC.map(|reg| (reg, self.get(reg).within));
        effect.writes.iter().for_each(|reg| _ = self.regs.remove(&reg));
        let values = effect.values.iter().map(|&(reg, id)| (reg, nodes[id.index()]));
        self.regs.extend(values.filter(|(_, fact)| *fact != Fact::default()));

        if effect.enables_lanes {
            self.regs.retain(|reg, _| !reg.is_vector());
        } else if effect.disables_lanes {
            let halves = exec.into_iter().take(self.wave.mask_words());
            halves.for_each(|(reg, within)| self.regs.entry(reg).or_default().within |= within);
        }
        if effect.changes_exec() {
            let has_known_lane = EXEC[..self.wave.mask_words()].iter().any(|&reg| self.get(reg).bits.ones != 0);
            self.some_lane_active = self.some_lane_active && !effect.disables_lanes
                || self.began_active && self.covers_entry()
                || has_known_lane;
        }
    }

    fn of_node(&self, node: &Node, earlier: &[Fact], crosses_lanes: bool) -> Fact {
        let arg = |n: usize| earlier[node.args()[n].index()];
        if let Some(value) = constant_result(node, arg) {
            return Fact::of_bits(KnownBits::exactly(value));
        }
        let bits = if node.ty == Type::Word { KnownBits::of(node.op, |n| arg(n).bits) } else { KnownBits::default() };
        let (within, covers) = match node.op {
            Op::Read(reg) if !(crosses_lanes && reg.is_vector()) => return self.get(reg),
            Op::Select => {
                return arg(0).bits.constant().map_or(arg(1).meet(arg(2)), |set| arg(if set == 1 { 1 } else { 2 }));
            }
            Op::And => (arg(0).within | arg(1).within, arg(0).covers & arg(1).covers),
            Op::Or => (arg(0).within & arg(1).within, arg(0).covers | arg(1).covers),
            Op::Xor => (arg(0).within & arg(1).within, 0),
            Op::LaneBit => {
                let is_within = (0..self.wave.mask_words()).all(|half| arg(half).within >> half & 1 == 1);
                (if is_within { BOTH_HALVES } else { 0 }, 0)
            }
            Op::Ballot { word } => (arg(0).within & 1 << word, 0),
            _ => (0, 0),
        };
        Fact { bits, within, covers }
    }

    /// Keeps what also holds on another path, and says whether anything was lost. With `widen`, a register of which
    /// anything is lost loses all, so that a loop's counter does not give up one bit in each pass.
    pub fn join(&mut self, other: &Facts, widen: bool) -> bool {
        let mut changed = self.some_lane_active && !other.some_lane_active || self.began_active && !other.began_active;
        self.some_lane_active &= other.some_lane_active;
        self.began_active &= other.began_active;
        self.regs.retain(|&reg, fact| {
            let shared = fact.meet(other.get(reg));
            changed |= shared != *fact;
            *fact =
                if widen && shared.bits != fact.bits { Fact { bits: KnownBits::default(), ..shared } } else { shared };
            *fact != Fact::default()
        });
        changed
    }
}

/// The value of an integer micro-op, where its operands' bits settle it.
fn constant_result(node: &Node, arg: impl Fn(usize) -> Fact) -> Option<u32> {
    if !node.op.is_lanewise() || matches!(node.op, Op::Float(..) | Op::Join | Op::Low | Op::High) {
        return None;
    }
    let mut values = [0; MAX_ARGS];
    for (n, value) in values.iter_mut().enumerate().take(node.op.arity()) {
        *value = arg(n).bits.constant()?.into();
    }
    Some(eval(node.op, values) as u32 & if node.ty == Type::Bit { 1 } else { !0 })
}
