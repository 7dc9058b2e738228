//! What an atomic or a fence orders, and for whom.

use std::ops::RangeInclusive;

use crate::address_space::{CONSTANT, CONSTANT_32};
use crate::{Body, Flags, Function, Instruction, Opcode, Operand, Prim, Root};

/// The targets of an export that let the next stage of the pipeline start: the positions, and the primitive.
pub const SIGNALLING_EXPORTS: RangeInclusive<u8> = 12..=20;

/// The threads that an order is for. A single thread and a wavefront need the same of hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Wavefront,
    Workgroup,
    Agent,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Synchronization {
    pub scope: Scope,
    pub acquires: bool,
    pub releases: bool,
    /// `seq_cst`
    pub is_sequential: bool,
    /// `unordered`, which is only indivisible.
    pub is_unordered: bool,
    /// A `one-as` scope orders no access to global memory with one to LDS.
    pub is_one_space: bool,
    /// A fence may name the memories that it is for.
    pub orders_global: bool,
    pub orders_lds: bool,
}

impl Instruction {
    /// `None` unless it is an atomic or a fence.
    pub fn synchronization(&self) -> Option<Synchronization> {
        let is_update = matches!(self.opcode, Opcode::Atomic(_) | Opcode::CompareExchange);
        (is_update || self.opcode == Opcode::Fence || self.has(Flags::ATOMIC)).then_some(())?;
        let name = self.attributes.get("syncscope").map_or("", |it| it.trim_matches('"'));
        let stem = name.strip_suffix("one-as");
        let scope = match stem.unwrap_or(name).trim_end_matches('-') {
            "singlethread" | "wavefront" => Scope::Wavefront,
            "workgroup" => Scope::Workgroup,
            // No modelled target has clusters, and LLVM then takes the agent.
            "agent" | "cluster" => Scope::Agent,
            _ => Scope::System,
        };
        let tags = self.attributes.get("!mmra").filter(|_| self.opcode == Opcode::Fence).map_or("", String::as_str);
        let [global, lds] = ["global", "local"].map(|space| {
            ["amdgpu-as", "amdgpu-synchronize-as"].iter().any(|key| tags.contains(&format!("\"{key}\",!\"{space}\"")))
        });
        Some(Synchronization {
            scope,
            acquires: self.acquires(),
            releases: self.releases(),
            is_sequential: self.attributes.contains_key("seq_cst"),
            is_unordered: self.attributes.contains_key("unordered"),
            is_one_space: stem.is_some(),
            orders_global: global || !lds,
            orders_lds: lds || !global,
        })
    }

    /// Whether it is a message, or the export of a position or a primitive.
    pub fn is_signal(&self) -> bool {
        let target = self.operands.first().filter(|_| self.calls("amdgcn.exp")).and_then(Operand::constant);
        self.calls("amdgcn.s.sendmsg") || target.is_some_and(|it| SIGNALLING_EXPORTS.contains(&(it as u8)))
    }

    /// The operand of the `s_waitcnt` that it asks for.
    pub fn awaited_counts(&self) -> Option<u16> {
        Some(self.operands.first().filter(|_| self.calls("amdgcn.s.waitcnt"))?.constant()? as u16)
    }

    /// The cache bits that a scalar buffer load asks for, as the target encodes them.
    pub fn cache_policy(&self) -> Option<u32> {
        self.intrinsic().filter(|name| name.starts_with("amdgcn.s.buffer.load"))?;
        Some(self.operands.get(2).and_then(Operand::constant)? as u32)
    }

    /// Whether it is a load after which the cache may drop what was stored there.
    pub fn is_last_use(&self) -> bool {
        const LAST_USE: u32 = 3;
        self.attributes.contains_key("!amdgpu.last.use") || self.cache_policy().is_some_and(|it| it & 7 == LAST_USE)
    }
}

impl Body {
    /// Whether an instruction is no atomic or fence, and yet it matters which accesses come before it.
    pub(crate) fn bounds_accesses_at(&self, instruction: &Instruction) -> bool {
        let waits = |it: &Instruction| it.awaited_counts().is_some();
        let may_publish = || self.instructions.iter().any(|it| it.opcode == Opcode::Fence || waits(it));
        // Without branches, every lane counts the same signals.
        let is_counted = instruction.is_signal() && self.blocks.len() == 1;
        instruction.clobbers_memory() || waits(instruction) || is_counted && may_publish()
    }
}

impl Function {
    /// Whether an instruction reads memory that nothing keeps other threads from writing.
    pub fn reads_shared_memory(&self, instruction: &Instruction) -> bool {
        let (Ok(body), Some(pointer)) = (&self.body, instruction.addresses().last()) else { return false };
        let is_own = |root: &Root| match *root {
            Root::Parameter(n) => self.parameters[n].facts.flags.has(Flags::NOALIAS),
            _ => matches!(root, Root::Alloca(_) | Root::Runtime | Root::Nowhere),
        };
        !instruction.has(Flags::INVARIANT | Flags::NOCLOBBER)
            && !matches!(pointer.ty.prim(), Some(Prim::Pointer(CONSTANT | CONSTANT_32)))
            && !body.roots(pointer).iter().any(is_own)
    }
}
