//! The descriptor of each mnemonic: what analyses need to know of an instruction, whether or not it is modelled.
//!
//! `table` says it all by patterns of names. An [`Opcode`] is worked out from it when the parser first meets a
//! mnemonic, and every instruction points to its own. What also depends on modifiers or on the target is a method of
//! [`Instruction`](crate::Instruction), such as `role` and `counter`.

mod counter;
mod matrix;
mod pattern;
mod table;
mod traits;
mod ty;

use std::fmt;
use std::sync::LazyLock;

use waveproof_reg::{Reg, RegRange, Wave};

pub use self::counter::{Counter, Wait};
pub use self::matrix::{Matrix, MatrixUnit, Pipeline};
use self::pattern::{all, first};
pub use self::traits::Trait;
pub use self::ty::{Kind, Ty};
use crate::{Encoding, cache};

pub struct Opcode {
    pub mnemonic: &'static str,
    pub unit: Unit,
    /// Those of the first operands, in the form that has the most results. All others are read.
    pub roles: &'static [Role],
    pub implicit_reads: Vec<Implicit>,
    pub implicit_writes: Vec<Implicit>,
    pub indexed_operands: &'static [IndexedOperand],
    pub control: Control,
    pub access: Option<Access>,
    /// What it writes back or invalidates, in the bits of [`cache`].
    pub cache_effects: u32,
    /// The counter that it raises on a target that has them all. An atomic's is that of the form that returns.
    pub counter: Option<Counter>,
    pub wait: Option<Wait>,
    pub result_type: Ty,
    pub source_type: Ty,
    /// [`Instruction::matrix`](crate::Instruction::matrix) adds what modifiers choose.
    pub matrix: Option<Matrix>,
    /// A bit for each [`Trait`].
    traits: u128,
}

/// The part of the hardware that runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Salu,
    Valu,
    Smem,
    Vmem,
    Lds,
    /// The loads of attributes, since gfx11.
    LdsDirect,
    Export,
    /// It is data among the instructions.
    None,
}

/// What an instruction does with the registers of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    /// To keep other lanes, or the rest of a register that is written in part, is not to read.
    Write,
    ReadWrite,
}

/// A register that an instruction uses although no operand names it. MODE and the program counter are not listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implicit {
    Exec,
    Vcc,
    Scc,
    M0,
    FlatScratch,
}

/// An operand to whose register number a field of M0 is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexedOperand {
    pub position: usize,
    pub offset: u32,
    pub width: u32,
}

/// Where a wave goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Next,
    /// To a label.
    Jump,
    /// To a label or to the next instruction, by a condition.
    Branch,
    /// The same, to run a loop once for each half of a wave.
    SubvectorLoop,
    /// To a label, and back.
    Call,
    IndirectCall,
    /// To an address in registers: a return, a tail call or a long branch.
    IndirectJump,
    End,
    Trap,
    ReturnFromTrap,
    /// On, once the group's other waves have arrived.
    Barrier,
    /// The two halves of a barrier.
    BarrierSignal,
    BarrierWait,
}

/// What an instruction does in memory, LDS included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    Atomic,
    /// An image query, a ray query or a GDS semaphore.
    Other,
}

impl Opcode {
    /// That of a directive such as `.long` among a function's instructions.
    pub(crate) fn data() -> &'static Opcode {
        static DATA: LazyLock<Opcode> = LazyLock::new(|| Opcode::new(".data", Encoding::Data));
        &DATA
    }

    /// The encoding is the mnemonic's shortest.
    pub(crate) fn new(mnemonic: &'static str, encoding: Encoding) -> Opcode {
        let (unit, (result_type, source_type)) = (Unit::of(encoding), Ty::of_mnemonic(mnemonic));
        Opcode {
            mnemonic,
            unit,
            roles: table::roles_of(encoding).or_else(|| first(table::ROLES, mnemonic)).unwrap_or(&[Role::Write]),
            implicit_reads: all(table::IMPLICIT_READS, mnemonic).chain(table::implicit_read_of(encoding)).collect(),
            implicit_writes: all(table::IMPLICIT_WRITES, mnemonic).collect(),
            indexed_operands: first(table::INDEXED_OPERANDS, mnemonic).unwrap_or_default(),
            control: first(table::CONTROL, mnemonic).unwrap_or(Control::Next),
            access: first(table::ACCESSES, mnemonic).flatten(),
            cache_effects: first(&cache::CONTROLS, mnemonic).unwrap_or(0),
            counter: first(table::COUNTERS, mnemonic).unwrap_or(table::counter_of(unit)),
            wait: first(table::WAITS, mnemonic),
            result_type,
            source_type,
            matrix: Matrix::of_mnemonic(mnemonic),
            traits: all(table::TRAITS, mnemonic).fold(0, |set, it| set | 1 << it as u8),
        }
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits >> wanted as u8 & 1 == 1
    }
}

impl PartialEq for Opcode {
    fn eq(&self, other: &Opcode) -> bool {
        self.mnemonic == other.mnemonic
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.mnemonic)
    }
}

impl Unit {
    fn of(encoding: Encoding) -> Unit {
        use Encoding::*;
        match encoding {
            Sop1 | Sop2 | Sopc | Sopk | Sopp => Unit::Salu,
            Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd | Vintrp | Vinterp => Unit::Valu,
            Smem => Unit::Smem,
            Flat | Global | Scratch | Mubuf | Mtbuf | Image => Unit::Vmem,
            Ds => Unit::Lds,
            LdsDirect => Unit::LdsDirect,
            Export => Unit::Export,
            Data => Unit::None,
        }
    }
}

impl Role {
    pub fn reads(self) -> bool {
        self != Role::Write
    }

    pub fn writes(self) -> bool {
        self != Role::Read
    }
}

impl Implicit {
    pub fn registers(self, wave: Wave) -> RegRange {
        match self {
            Implicit::Exec => RegRange::exec(wave),
            Implicit::Vcc => RegRange { first: Reg::VccLo, ..RegRange::exec(wave) },
            Implicit::Scc => Reg::Scc.into(),
            Implicit::M0 => Reg::M0.into(),
            Implicit::FlatScratch => RegRange { first: Reg::FlatScratchLo, count: 2 },
        }
    }
}

impl Control {
    pub fn is_call(self) -> bool {
        matches!(self, Control::Call | Control::IndirectCall)
    }
}
