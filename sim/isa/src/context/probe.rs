//! Letting the second side of a check do what is not modelled only where the first does it too.
//!
//! Two extra inputs, which the sides share, pick one such thing. An input on which the first side does it is left out,
//! and one on which the second does it gives no verdict. Zero picks nothing, so that no real input is lost.

use waveproof_reg::{Reg, Temp};
use waveproof_uop::{Bit, HaltKind, Int};

use super::Inst;

const CHOICE: Reg = Temp::AddressProbe.scalar(0);
const MASK: Reg = Temp::AddressProbe.scalar(1);

/// Which side of a check the code is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Probe {
    /// Neither, as in a run.
    #[default]
    Off,
    Before,
    After,
}

impl Probe {
    pub const INPUTS: [Reg; 2] = [CHOICE, MASK];
    /// The reason of the first side's halts.
    pub const MET: &str = "they look for what only AFTER may be doing, and BEFORE does it too";
}

impl<'b> Inst<'b> {
    /// Each set bit of `settings` stands for something that is not modelled.
    pub fn probe_settings(&self, settings: Int<'b>, lanes: Bit<'b>, what: &str) {
        if settings.constant() != Some(0) {
            self.probe(1, what, |_| (settings & self.builder().read(MASK)).ne(0) & lanes);
        }
    }

    /// For up to three words whose values the second side may not make up.
    pub fn probe_identity(&self, words: Int<'b>, lanes: Bit<'b>, what: &str) {
        self.probe(2, what, |choice| {
            let is_picked =
                |(word, n): (Int<'b>, u64)| choice.field(2, 2).eq(n) & (word.bit(choice.field(4, 5)) ^ choice.bit(9));
            words.words().zip(1..4).map(is_picked).fold(self.builder().bit(false), |any, it| any | it) & lanes
        });
    }

    pub fn probe_lanes(&self, lanes: Bit<'b>, what: &str) {
        if lanes.constant() != Some(false) {
            self.probe(3, what, |_| lanes);
        }
    }

    fn probe(&self, kind: u64, what: &str, is_picked: impl FnOnce(Int<'b>) -> Bit<'b>) {
        let (halt, reason) = match self.environment().probe {
            Probe::Off => return,
            Probe::Before => (HaltKind::Undefined, Probe::MET.to_owned()),
            Probe::After => (HaltKind::Unmodelled, format!("`{}` {what}", self.instruction.mnemonic)),
        };
        let choice = self.builder().read(CHOICE);
        self.scope.halt_if(choice.field(0, 2).eq(kind) & is_picked(choice), halt, &reason, self.index);
    }
}
