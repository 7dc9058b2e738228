//! What a row of the hazard table can say.

use waveproof_asm::target::{Feature, Target, Wave};

use super::machine_instr::MachineInstr;
use super::resource::ResourceSet;

pub(super) struct Rule {
    pub name: &'static str,
    pub targets: Targets,
    /// An instruction that must come first for the producer to count.
    pub primer: Option<Primer>,
    pub producer: Role,
    pub consumer: Role,
    pub window: Window,
    /// An instruction that closes the window early.
    pub closed_by: fn(&MachineInstr) -> bool,
    pub only_if: fn(&Encounter) -> bool,
    pub cure: Cure,
    /// Only some releases of LLVM avoid it.
    pub is_disputed: bool,
}

/// Which instructions play a part, and with which of their resources. The test is cheap, and the resources may not be.
#[derive(Clone, Copy)]
pub(super) struct Role(pub fn(&MachineInstr) -> bool, pub fn(&MachineInstr) -> ResourceSet);

#[derive(Clone, Copy)]
pub(super) struct Primer {
    pub role: Role,
    /// The resources that an instruction makes safe again.
    pub undone_by: fn(&MachineInstr) -> ResourceSet,
    /// Whether it counts however long ago it was: in the producer itself, or in a caller or callee.
    pub is_lasting: bool,
}

/// How much must come between producer and consumer.
#[derive(Clone, Copy)]
pub(super) enum Window {
    /// Any instruction is one, and `s_nop N` is N + 1.
    WaitStates(u8),
    /// As many wait states as this gives for a producer and a consumer.
    Passes(fn(&MachineInstr, &MachineInstr) -> u8),
    Valus(u8),
    /// So many VALU instructions, or two transcendental ones.
    ValusOrTwoTranscendentals(u8),
    /// No distance is enough, but a newer write of the register takes the producer's place.
    UntilRewritten,
    Forever,
}

#[derive(Clone, Copy)]
pub(super) enum Cure {
    Nops,
    /// A wait for this dependency counter to reach zero.
    Drain(&'static str),
    Insert(&'static str),
    /// A move of the consumer's source to itself.
    IdleMove,
    /// No instruction before the consumer helps.
    None,
}

/// A consumer within the window of a producer, on one of its resources.
pub(super) struct Encounter<'a> {
    pub producer: &'a MachineInstr<'a>,
    pub consumer: &'a MachineInstr<'a>,
    pub age: u8,
    /// Empty if a branch is taken on the way.
    pub between: &'a [MachineInstr<'a>],
}

/// Those that have a hazard.
#[derive(Clone, Copy)]
pub(super) struct Targets {
    with: Feature,
    unless: Option<Feature>,
    is_wave64_only: bool,
}

impl Targets {
    pub const fn with(feature: Feature) -> Targets {
        Targets { with: feature, unless: None, is_wave64_only: false }
    }

    pub fn include(self, target: Target) -> bool {
        target.has(self.with)
            && self.unless.is_none_or(|feature| !target.has(feature))
            && (!self.is_wave64_only || target.wave() == Wave::W64)
    }
}

impl Role {
    pub fn resources(self, instr: &MachineInstr) -> ResourceSet {
        if self.0(instr) { self.1(instr) } else { ResourceSet::NONE }
    }
}

impl Rule {
    pub const fn unless(self, feature: Feature) -> Rule {
        Rule { targets: Targets { unless: Some(feature), ..self.targets }, ..self }
    }

    pub const fn in_wave64(self) -> Rule {
        Rule { targets: Targets { is_wave64_only: true, ..self.targets }, ..self }
    }

    pub const fn within(self, window: Window) -> Rule {
        Rule { window, ..self }
    }

    pub const fn after(self, primer: Primer) -> Rule {
        Rule { primer: Some(primer), ..self }
    }

    pub const fn disputed(self) -> Rule {
        Rule { is_disputed: true, ..self }
    }

    pub const fn closed_by(self, closed_by: fn(&MachineInstr) -> bool) -> Rule {
        Rule { closed_by, ..self }
    }

    pub const fn only_if(self, only_if: fn(&Encounter) -> bool) -> Rule {
        Rule { only_if, ..self }
    }
}
