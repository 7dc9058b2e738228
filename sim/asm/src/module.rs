//! A parsed file: its functions, their addresses, and the data that they refer to.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use waveproof_reg::{Reg, RegRange};

use super::{Encoding, Instruction, Linkage, OperandKind, Placement};
use crate::diagnostic::{Source, Span};
use crate::target::Target;

/// What [`parse`](super::parse) makes of a file.
#[derive(Clone, Debug)]
pub struct Module {
    pub source: Source,
    pub target: Target,
    /// Every instruction of the file, in order.
    pub instructions: Vec<Instruction>,
    /// The address of each instruction.
    pub addresses: Vec<u64>,
    /// Each code label, with the index of the instruction after it. That may be the end of its function's range.
    pub labels: BTreeMap<String, usize>,
    /// A bare snippet is one function without a name.
    pub functions: Vec<Function>,
    /// Tables, variables and the global offset table, with relocations applied.
    pub data: Vec<Segment>,
    /// Those of them that are not writable.
    pub constants: Arc<[Segment]>,
    pub stack_access: StackAccess,
    /// Whether the file is a disassembly, which has neither the data nor the relocations that its code needs.
    pub lacks_data: bool,
    /// The symbols that the file uses and does not define, with their addresses.
    pub externals: BTreeMap<String, u64>,
    pub linkage: Linkage,
    /// The text after `waveproof:` in each comment that starts so.
    pub flag_comments: Vec<Span>,
    /// That for which it is linked.
    pub placement: Placement,
    pub placed_forms: PlacedForms,
}

/// What [`Module::placed`] has made, since all the functions of a file are checked at the same few placements.
#[derive(Debug, Default)]
pub struct PlacedForms(pub(crate) Mutex<Vec<(Placement, Arc<Module>)>>);

impl Clone for PlacedForms {
    /// A copy of a module may be changed.
    fn clone(&self) -> PlacedForms {
        PlacedForms::default()
    }
}

/// How a file's code reaches its stack. A function that does not show it goes with the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StackAccess {
    /// No instruction shows it.
    Unseen,
    /// Through the buffer descriptor in [`StackAccess::DESCRIPTOR`].
    Buffer,
    /// With scratch instructions.
    Direct,
}

impl StackAccess {
    /// Where a callable function gets the descriptor of its scratch memory.
    pub const DESCRIPTOR: RegRange = RegRange { first: Reg::S(0), count: 4 };

    pub(super) fn of(instructions: &[Instruction]) -> StackAccess {
        let shown = |it: &Instruction| match (it.encoding, it.operands.get(2).map(|operand| &operand.kind)) {
            (Encoding::Scratch, _) => StackAccess::Direct,
            (Encoding::Mubuf, Some(OperandKind::Regs(StackAccess::DESCRIPTOR))) => StackAccess::Buffer,
            _ => StackAccess::Unseen,
        };
        instructions.iter().map(shown).max().unwrap_or(StackAccess::Unseen)
    }
}

/// A function, a kernel, a shader or a bare snippet.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Option<String>,
    /// Indices into [`Module::instructions`].
    pub range: Range<usize>,
    pub descriptor: Option<Descriptor>,
    /// MODE's float fields, where a descriptor or a Mesa or PAL configuration gives them.
    pub mode: Option<u32>,
    /// Mesa's or PAL's settings for it, under the names of a descriptor's fields where that has the same.
    pub config: Settings,
    pub resources: Resources,
    pub features: FunctionFeatures,
}

impl Function {
    /// Whether its own descriptor allows no group a second wave.
    pub fn is_one_wave(&self, target: Target) -> bool {
        let own = self.descriptor.as_ref().filter(|it| !it.is_borrowed);
        own.and_then(|it| it.max_group_size).is_some_and(|size| size as usize <= target.wave().lanes())
    }
}

/// What a function was compiled for beyond its file's target. Only its IR can say.
#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionFeatures {
    /// Its group may be split between compute units, and so has no LDS.
    pub is_tg_split: bool,
    pub lacks_xnack: bool,
}

/// Keys and values as a file has them.
pub type Settings = BTreeMap<String, Value>;

/// A setting that is a number or a flag.
pub fn setting(settings: &Settings, key: &str) -> Option<u64> {
    settings.get(key).and_then(|value| value.as_u64().or(value.as_bool().map(u64::from)))
}

/// What a descriptor or a configuration reserves. Where that is `None`, code may use all that there is.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub vgprs: Option<Allocation>,
    pub agprs: Option<Allocation>,
    pub sgprs: Option<Allocation>,
    /// The SGPRs that are declared, with those that hold VCC and FLAT_SCRATCH.
    pub total_sgprs: Option<u64>,
    /// For each lane.
    pub scratch_bytes: Option<u64>,
    /// A launch may add more.
    pub lds_bytes: Option<u64>,
    /// Whether a group stays in one compute unit, and does not spread over both of a work-group processor.
    pub is_cu_mode: bool,
    /// Why no assembler or runtime would accept the descriptor.
    pub defect: Option<String>,
}

impl Resources {
    /// How many registers there are in the file of this one.
    pub fn allocation(&self, reg: Reg) -> Option<Allocation> {
        match reg {
            Reg::V(_) => self.vgprs,
            Reg::A(_) => self.agprs,
            Reg::S(_) => self.sgprs,
            _ => None,
        }
    }

    pub fn has(&self, reg: Reg) -> bool {
        self.allocation(reg).zip(reg.numbered()).is_none_or(|(file, (_, number))| u64::from(number) < file.allocated)
    }
}

/// A count of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub declared: u64,
    /// Rounded up as the descriptor encodes it.
    pub allocated: u64,
}

/// What a kernel's descriptor and metadata say of its launch.
#[derive(Clone, Debug, Default)]
pub struct Descriptor {
    /// The `.amdhsa_` directives that were given, without that prefix. An `.amd_kernel_code_t` is translated to them.
    pub fields: BTreeMap<String, u64>,
    /// Those that have no value, since they name a function of another file.
    pub unresolved: Vec<String>,
    /// `None` when the file has no metadata for the kernel.
    pub arguments: Option<Vec<Argument>>,
    pub max_group_size: Option<u32>,
    pub required_group_size: Option<[u32; 3]>,
    /// The metadata's other keys for the kernel, and those for the whole file.
    pub metadata: Settings,
    pub file_metadata: Arc<Settings>,
    /// Whether the file has metadata, but not for this kernel.
    pub is_unlisted: bool,
    /// Whether the kernel's own file has none, and this is its namesake's in the other file of a pair.
    pub is_borrowed: bool,
}

/// A kernel argument, from the file's metadata.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub name: Option<String>,
    pub offset: u32,
    pub size: u32,
    /// `.value_kind`: `by_value`, `global_buffer`, `hidden_block_count_x` and so on.
    pub kind: String,
    pub is_restrict: bool,
    /// Its other keys.
    pub metadata: Settings,
}

impl Argument {
    /// Whether the runtime supplies it.
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }

    /// The offset after its last byte.
    pub fn end(&self) -> u64 {
        u64::from(self.offset) + u64::from(self.size)
    }
}

/// A table or a variable, with its first contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub name: String,
    pub address: u64,
    pub bytes: Vec<u8>,
    pub writable: bool,
}
