//! What an atomic or a fence orders, and for whom.

use crate::{Flags, Instruction, Opcode};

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
}
