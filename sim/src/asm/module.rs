//! A parsed file: its functions, their addresses, and the data that they refer to.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Encoding, Instruction, OperandKind};
use crate::diagnostic::{Source, Span};
use crate::reg::{Reg, RegRange};
use crate::target::Target;

/// Code and data are laid out in this window, each symbol at an address that follows from its name, so that two
/// versions of a file agree on them.
pub const IMAGE: Range<u64> = 0x7e00_0000_0000..0x7e01_0000_0000;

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
    /// The text after `waveproof:` in each comment that starts so.
    pub flag_comments: Vec<Span>,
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
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Option<String>,
    /// Indices into [`Module::instructions`].
    pub range: Range<usize>,
    pub descriptor: Option<Descriptor>,
    /// MODE's float fields (bits 0 to 9), where a descriptor or a Mesa or PAL configuration gives them.
    pub mode: Option<u32>,
    pub features: FunctionFeatures,
}

/// What a function was compiled for beyond its file's target. Only its IR can say.
#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionFeatures {
    /// Its group may be split between compute units, and so has no LDS.
    pub is_tg_split: bool,
    pub lacks_xnack: bool,
}

/// What a kernel's descriptor and metadata say of its launch.
#[derive(Clone, Debug, Default)]
pub struct Descriptor {
    /// The `.amdhsa_` directives that were given, without that prefix. An `.amd_kernel_code_t` is translated to them.
    pub fields: BTreeMap<String, u64>,
    /// `None` when the file has no metadata for the kernel.
    pub arguments: Option<Vec<Argument>>,
    pub max_group_size: Option<u32>,
    pub required_group_size: Option<[u32; 3]>,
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
}

/// A table or a variable, with its first contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub name: String,
    pub address: u64,
    pub bytes: Vec<u8>,
    pub writable: bool,
}
