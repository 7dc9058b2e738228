//! Which inputs count, and what is compared. Tests and proofs both work from this.

mod convention;
mod describe;
mod observed;
mod preconditions;

pub use convention::Convention;
pub(crate) use convention::{RESULT_VGPRS, possible_result_vgprs};
pub use observed::{Lanes, Observed, nans_match};
pub use preconditions::{Precondition, Preconditions};
pub use waveproof_ir::abi::{FRAME_BYTES, STACK_POINTER};
use waveproof_sim::asm::Descriptor;
use waveproof_sim::diagnostic::Source;
use waveproof_sim::lift::default_mode;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Target;
use waveproof_sim::uop::{Bit, Event, Format, Int, KnownBits, RegSet};

use crate::assume::Assumption;

/// The one float control of MODE that is not among its low bits.
const FP16_OVFL: u32 = 1 << 23;

/// What a program is, which settles its inputs and what is observed of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs off its end. Any input; every register and all memory.
    Snippet,
    /// Returns to its caller, under the calling convention.
    Function,
    /// Ends the wave. Memory.
    Kernel,
    /// Its returned registers, memory, exports and messages.
    Shader,
}

/// The MODE register at the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ModeRule {
    /// Each side starts with its descriptor's MODE, or else LLVM's default.
    #[default]
    Own,
    Given(u32),
    /// The float controls are inputs.
    Any,
}

/// What the user said. The texts are read once the wave size is known.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub kind: Option<Kind>,
    pub live_out: Vec<Source>,
    pub dead: Vec<Source>,
    pub assumptions: Vec<Source>,
    /// LLVM IR that defines the functions.
    pub ir: Option<waveproof_ir::Module>,
    pub mode: ModeRule,
    pub active_lanes_only: bool,
    pub nans_equal: bool,
}

/// A register that holds part of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Returned {
    pub reg: Reg,
    /// The bits that are defined.
    pub mask: u32,
    /// If the result is known to be a float, whose NaNs are then all alike.
    pub format: Option<Format>,
    /// Whether this is the upper word of an f64.
    pub upper: bool,
}

/// The registers that hold what a program computes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Results {
    AllBut(RegSet),
    Listed(Vec<Returned>),
    /// Any but these may be a result, or a mere temporary.
    Unknown(RegSet),
}

/// What is special when BEFORE is LLVM IR. Both sides then end with the registers that [`waveproof_ir::lift`] names.
#[derive(Clone, Debug, Default)]
pub struct Refinement {
    /// The results that are halves in the form of an f32, which the caller rounds.
    pub widened_halves: RegSet,
    /// Whether LDS is the compiler's own, to keep allocas in.
    pub ignores_lds: bool,
}

/// The terms of one check. [`Contract::infer`] works them out from two programs and a [`Request`].
#[derive(Clone, Debug)]
pub struct Contract {
    pub target: Target,
    pub kind: Kind,
    pub mode: ModeRule,
    /// Those that do not depend on what the programs do with memory. A [`Pair`](crate::Pair) has them all.
    pub preconditions: Preconditions,
    pub results: Results,
    /// For a function: what it must preserve.
    pub convention: Convention,
    /// For a function: the VGPRs whose inactive lanes the source itself writes.
    pub lane_written: RegSet,
    /// For a function: how far to shift s32 right to get the scratch address at which its frame starts.
    pub stack_shift: u32,
    /// For a function: whether s0 to s3 are its caller's scratch descriptor, which it must preserve too.
    pub keeps_scratch_descriptor: bool,
    /// For a function whose results are not known: how many VGPRs may hold them.
    pub result_vgprs: u8,
    /// For a kernel that has one: its arguments, and the dispatches that it allows.
    pub descriptor: Option<Descriptor>,
    pub active_lanes_only: bool,
    /// Whether any two words that are NaNs in one of `formats` count as equal.
    pub nans_equal: bool,
    /// The float formats that the programs mention.
    pub formats: Vec<Format>,
    pub refinement: Option<Refinement>,
}

impl Contract {
    /// Any input, and everything observed.
    pub fn snippet(target: Target) -> Contract {
        Contract {
            target,
            kind: Kind::Snippet,
            mode: ModeRule::Own,
            preconditions: Preconditions::default(),
            results: Results::AllBut(RegSet::new()),
            convention: Convention::C,
            lane_written: RegSet::new(),
            stack_shift: 0,
            keeps_scratch_descriptor: false,
            result_vgprs: convention::RESULT_VGPRS,
            descriptor: None,
            active_lanes_only: false,
            nans_equal: false,
            formats: Vec::new(),
            refinement: None,
        }
    }

    /// The bits that every value of an input has.
    pub fn known_bits(&self, reg: Reg) -> KnownBits {
        match reg {
            Reg::Scc => KnownBits::at_most(1),
            Reg::SramEccOff if !self.preconditions.bits().contains_key(&reg) => KnownBits::at_most(1),
            Reg::Mode => KnownBits { zeros: KnownBits::at_most(default_mode(self.target)).zeros & !FP16_OVFL, ones: 0 },
            _ => self.preconditions.bits().get(&reg).copied().unwrap_or_default(),
        }
    }

    /// What the user assumes of a register replaces what we would.
    pub fn assume(&mut self, assumption: Assumption) {
        for reg in assumption.registers() {
            self.preconditions.release(reg);
            if reg == Reg::Mode && self.mode == ModeRule::Own {
                self.mode = ModeRule::Any;
            }
        }
        self.preconditions.add(Precondition::Holds(assumption));
    }

    /// The same contract, but only for inputs with an active lane.
    pub fn with_active_lane(mut self) -> Contract {
        self.preconditions.add(Precondition::Holds(Assumption::some_lane_is_active(self.target.wave())));
        self
    }

    /// Whether a word is a NaN, or the upper word of one, in a format that the programs mention.
    pub fn may_be_nan(&self, word: u32) -> bool {
        self.formats.iter().any(|format| format.is_nan(u64::from(word) << format.bits().saturating_sub(32)))
    }

    /// Whether two events differ in a lane. Tests and proofs both ask this.
    pub fn events_differ<'b>(&self, events: [Event; 2], active: [Bit<'b>; 2], values: [Int<'b>; 2]) -> Bit<'b> {
        let formats = if matches!(events[0], Event::ExportChannel { .. }) { self.loose_formats() } else { &[] };
        let words = formats.iter().filter(|format| format.bits() <= 32);
        let unequal = words.fold(values[0].ne(values[1]), |differ, &format| differ & !nans_match(format, values));
        values[0].builder().bit(events[0] != events[1]) | active[0] ^ active[1] | active[0] & unequal
    }

    /// The formats whose NaNs are alike wherever they are found.
    pub fn loose_formats(&self) -> &[Format] {
        if self.nans_equal { &self.formats } else { &[] }
    }
}
