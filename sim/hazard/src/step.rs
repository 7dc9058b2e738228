//! One instruction, as the analyses see it: which unit runs it, and which registers it touches.

use std::cell::OnceCell;

use waveproof_asm::Encoding::*;
use waveproof_asm::target::Target;
use waveproof_asm::{Instruction, Modifier, Module, OperandKind};
use waveproof_isa::lift;
use waveproof_reg::{Reg, RegRange};

use super::places::{Place, Places};

pub(super) struct Step<'m> {
    module: &'m Module,
    pub index: usize,
    pub instruction: &'m Instruction,
    /// It costs a lift, and most instructions of most programs are never asked.
    usage: OnceCell<Box<[Places; 2]>>,
}

impl<'m> Step<'m> {
    pub fn new(module: &'m Module, index: usize) -> Step<'m> {
        Step { module, index, instruction: &module.instructions[index], usage: OnceCell::new() }
    }

    pub fn target(&self) -> Target {
        self.module.target
    }

    pub fn name(&self) -> &'static str {
        self.instruction.mnemonic
    }

    pub fn starts(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.name().starts_with(prefix))
    }

    pub fn has(&self, modifier: Modifier) -> bool {
        self.instruction.modifier(modifier).is_some()
    }

    pub fn is_valu(&self) -> bool {
        matches!(self.instruction.encoding, Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd | Vintrp | Vinterp)
    }

    pub fn is_salu(&self) -> bool {
        matches!(self.instruction.encoding, Sop1 | Sop2 | Sopc | Sopk | Sopp)
    }

    pub fn is_smem(&self) -> bool {
        self.instruction.encoding == Smem
    }

    pub fn is_vmem(&self) -> bool {
        matches!(self.instruction.encoding, Flat | Global | Scratch | Mubuf | Mtbuf | Image)
    }

    pub fn is_lds(&self) -> bool {
        self.instruction.encoding == Ds
    }

    pub fn is_export(&self) -> bool {
        self.instruction.encoding == Export
    }

    pub fn is_transcendental(&self) -> bool {
        self.starts(&["v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_"])
    }

    pub fn is_call(&self) -> bool {
        matches!(self.name(), "s_swappc_b64" | "s_call_b64")
    }

    /// A memory load that goes straight to LDS.
    pub fn loads_to_lds(&self) -> bool {
        self.is_vmem() && (self.has(Modifier::Lds) || self.name().contains("_lds_"))
    }

    pub fn is_atomic(&self) -> bool {
        self.name().contains("_atomic")
    }

    pub fn writes_memory(&self) -> bool {
        let is_memory = self.is_vmem() || self.is_smem();
        is_memory && (self.name().contains("_store") || self.is_atomic()) || self.loads_to_lds()
    }

    /// One of the instructions that use GDS whatever their modifiers, and whose order matters.
    pub fn is_ordered_gds(&self) -> bool {
        self.starts(&["ds_gws_", "ds_ordered_count", "ds_add_gs_reg", "ds_sub_gs_reg"])
    }

    /// Its SCC is the barrier's answer, which arrives later.
    pub fn asks_barrier(&self) -> bool {
        matches!(self.name(), "s_barrier_signal_isfirst" | "s_barrier_leave")
    }

    /// How many address registers an image instruction lists one by one.
    pub fn scattered_addresses(&self) -> usize {
        let list = match self.instruction.operands.first().map(|operand| &operand.kind) {
            Some(OperandKind::Verbatim(text)) if self.instruction.encoding == Image => text.split(',').skip(1),
            _ => return 0,
        };
        let mut list = list.map(str::trim).peekable();
        if !list.peek().is_some_and(|first| first.starts_with('[')) {
            return 0;
        }
        list.position(|it| it.matches(']').count() > it.trim_start_matches('[').matches('[').count())
            .map_or(0, |n| n + 1)
    }

    /// A branch's offset in words, where that is already encoded. An assembler may still pad a branch to a label.
    pub fn encoded_branch_offset(&self) -> Option<u64> {
        let label = self.instruction.symbols().next().filter(|_| self.instruction.encoding == Sopp)?;
        let (addresses, goal) = (&self.module.addresses, *self.module.labels.get(label)?);
        let last = goal.checked_sub(1).filter(|&last| last > self.index)?;
        let bytes = addresses[last] + u64::from(self.module.instructions[last].size) - addresses[self.index + 1];
        let is_written = self.module.source.text()[self.instruction.span.clone()].contains(label);
        (!is_written || self.module.lacks_data).then_some(bytes / 4)
    }

    /// Its last field, such as the count of a wait.
    pub fn field(&self) -> Option<i64> {
        self.instruction.operands.iter().rev().find_map(|operand| match operand.kind {
            OperandKind::Field(value) => Some(value),
            _ => None,
        })
    }

    /// Whether it waits for this dependency counter, such as `depctr_sa_sdst`, to reach zero.
    pub fn drains(&self, counter: &str) -> bool {
        self.name() == "s_wait_idle" || self.instruction.count(counter, self.target()) == Some(0)
    }

    pub fn operand(&self, position: usize) -> Places {
        Place::all(self.instruction.operands.get(position).into_iter().flat_map(|operand| registers(&operand.kind)))
    }

    /// The registers that its operands name, from this position on.
    pub fn operands_from(&self, position: usize) -> Places {
        let operands = self.instruction.operands.iter().chain(self.instruction.dual.iter().flat_map(|it| &it.operands));
        Place::all(operands.skip(position).flat_map(|operand| registers(&operand.kind)))
    }

    /// Whether it may touch an SGPR or VCC. It is cheaper than asking which.
    pub fn may_touch_sgprs(&self) -> bool {
        let selects = |it: &Instruction| it.mnemonic.contains("cndmask");
        self.starts(&["v_div_fmas", "s_cbranch_vcc"])
            || [Some(self.instruction), self.instruction.dual.as_deref()].into_iter().flatten().any(selects)
            || self.operands_from(0).meets(Place::SGPRS)
    }

    pub fn reads(&self) -> Places {
        self.usage()[0]
    }

    pub fn writes(&self) -> Places {
        self.usage()[1]
    }

    /// The VGPRs whose values a vector store or atomic sends to memory.
    pub fn store_data(&self) -> Places {
        match self.instruction.encoding {
            _ if !self.name().contains("_store") && !self.name().contains("_atomic") => Places::NONE,
            Mubuf | Mtbuf => self.operand(0) & Place::VGPRS,
            Image => self.tuples().first().copied().unwrap_or_default(),
            Flat | Global | Scratch => self.operand(1 + usize::from(self.has_destination())) & Place::VGPRS,
            _ => Places::NONE,
        }
    }

    /// Whether its first operand is written, going by its name and form alone.
    pub fn has_destination(&self) -> bool {
        let says = |words: &[&str]| words.iter().any(|word| self.name().contains(word));
        match self.instruction.encoding {
            Sopc | Sopp | Export | Data => false,
            Sop1 | Sop2 | Sopk => !says(&["s_set", "s_cmpk", "s_wait", "s_cbranch", "s_rfe", "s_sleep", "s_barrier"]),
            Ds => says(&["read", "load", "_rtn", "permute", "swizzle", "append", "consume", "ordered"]),
            _ if says(&["_atomic"]) => self.returns_old_value(),
            _ if self.is_vmem() || self.is_smem() => {
                !says(&["_store", "prefetch", "probe", "discard"]) && !self.loads_to_lds()
            }
            _ => true,
        }
    }

    fn returns_old_value(&self) -> bool {
        match self.instruction.operands.first().map(|operand| &operand.kind) {
            Some(OperandKind::Verbatim(text)) => ["glc", "sc0", "_RETURN"].iter().any(|flag| text.contains(flag)),
            _ => {
                let hint = self.instruction.modifier(Modifier::TemporalHint);
                self.has(Modifier::Glc) || self.has(Modifier::Sc0) || hint.is_some_and(|hint| hint & 1 == 1)
            }
        }
    }

    /// Reads and writes.
    pub fn usage(&self) -> &[Places; 2] {
        self.usage.get_or_init(|| {
            let lifted = lift::usage(self.module, self.index).map(|it| [it.reads, it.writes].map(Place::all));
            // A hint lifts to nothing, but still reads its operands.
            let [reads, writes] =
                lifted.ok().filter(|&it| it != [Places::NONE; 2]).unwrap_or_else(|| self.usage_by_operands());
            Box::new([reads | self.implied_reads(), if self.asks_barrier() { Place::SCC } else { writes }])
        })
    }

    /// What hardware reads although no operand names it, and the simulator may not need it.
    fn implied_reads(&self) -> Places {
        let encoding = self.instruction.encoding;
        let has_lanes = self.is_vmem() || self.is_lds() || self.is_export() || encoding == LdsDirect;
        let uses_m0 = matches!(encoding, Vintrp | LdsDirect) || self.has(Modifier::Gds) || self.loads_to_lds();
        let implied = [
            (has_lanes && !self.instruction.operands.is_empty(), Place::EXEC),
            (matches!(encoding, Flat | Scratch), Place::FLAT_SCRATCH),
            (uses_m0, Place::M0),
        ];
        implied.into_iter().filter(|&(applies, _)| applies).fold(Places::NONE, |all, (_, places)| all | places)
    }

    /// For an instruction that is not modelled.
    fn usage_by_operands(&self) -> [Places; 2] {
        let tuples = self.tuples();
        let Some((&first, rest)) = tuples.split_first() else { return [Places::NONE; 2] };
        let sources = rest.iter().fold(Places::NONE, |all, &tuple| all | tuple);
        let accumulates = self.name().contains("mac_")
            || self.name().contains("_atomic") && matches!(self.instruction.encoding, Mubuf | Image | Smem);
        match self.has_destination() {
            true if accumulates => [sources | first, first],
            true => [sources, first],
            false => [sources | first, Places::NONE],
        }
    }

    /// The registers of each operand, even of those that are kept as text.
    fn tuples(&self) -> Vec<Places> {
        match self.instruction.operands.first().map(|operand| &operand.kind) {
            Some(OperandKind::Verbatim(text)) => text.split(',').map(registers_in_text).collect(),
            _ => (0..self.instruction.operands.len()).map(|position| self.operand(position)).collect(),
        }
    }
}

fn registers(operand: &OperandKind) -> impl Iterator<Item = Reg> {
    operand.range().into_iter().flat_map(RegRange::regs)
}

/// Reads `v3`, `[v3` or `s[0:7] dmask:0xf`.
fn registers_in_text(text: &str) -> Places {
    let text = text.trim_start_matches([' ', '\t', '[', '-', '|']).to_ascii_lowercase();
    let word = text.split_whitespace().next().unwrap_or("");
    let (prefix, rest) = word.split_at(word.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(word.len()));
    let numbers: Vec<u8> = rest.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect();
    match (Reg::first_of_file(prefix), numbers.first(), numbers.last()) {
        (Some(file), Some(&first), Some(&last)) => Place::all((first..=last).filter_map(|n| file.offset(n))),
        _ => Places::NONE,
    }
}
