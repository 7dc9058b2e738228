//! Holding code to what its descriptor reserves. Beyond that lie other waves' registers and memory.

use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Instruction};
use waveproof_reg::Reg;
use waveproof_uop::{Bit, HaltKind, Int, Space};

use super::{Inst, Probe, Scope};

/// LDS is allocated in far larger blocks, so that a load may be widened to this much at the end.
const WIDEST_LDS_LOAD: u64 = 16;
const STACK_POINTER: Reg = Reg::S(32);

/// What is known of a launch that the code's file does not say. The default knows nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Environment {
    pub dynamic_lds: DynamicLds,
    /// Whether flat pointers from outside may reach LDS, which then need not be the kernel's own.
    pub has_foreign_flat_pointers: bool,
    /// The lowest scratch address that a pointer from outside may have, if there are such pointers.
    pub foreign_scratch: Option<u32>,
    /// Whether some stores are meant to have no valid address, as in many of LLVM's tests.
    pub has_stray_stores: bool,
    /// As `Resources::is_cu_mode`, for code without a descriptor.
    pub is_cu_mode: bool,
    /// Whether no group has a second wave for a barrier to wait for. The lifter adds what a descriptor says.
    pub is_one_wave: bool,
    /// Whether the driver has turned off unaligned access.
    pub requires_alignment: bool,
    /// Whether to refuse an access that LLVM forbids, though hardware seems to allow it.
    pub is_cautious: bool,
    pub probe: Probe,
    /// In a function: how far above the stack pointer its frame may reach.
    pub frame_bytes: Option<u32>,
    /// Whether the driver is asked to swizzle scratch in elements of more than a word.
    pub has_wide_scratch_elements: bool,
}

/// The LDS that a launch adds after the kernel's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DynamicLds {
    /// As much as the code needs.
    #[default]
    Any,
    Bytes(u32),
    /// Any amount, but its users expect it at this address, beyond the end of what the kernel reserves.
    ExpectedAt(u32),
}

impl Scope<'_> {
    pub(crate) fn require_sound_descriptor(self, index: usize) {
        if let Some(defect) = &self.resources.defect {
            let reason = format!("the kernel cannot be launched: {defect}");
            self.halt_if(self.registers.builder.bit(true), HaltKind::Undefined, &reason, index);
        }
    }

    pub(crate) fn require_registers(self, instruction: &Instruction, index: usize) {
        let mut last = instruction.named_ranges().filter_map(|range| range.first.offset(range.count.checked_sub(1)?));
        if let Some(reg) = last.find(|&reg| !self.resources.has(reg)) {
            let count = self.resources.allocation(reg).map_or(0, |file| file.allocated);
            let reason = format!("{reg} is beyond the {count} such registers that the wave is given");
            self.halt_if(self.registers.builder.bit(true), HaltKind::Undefined, &reason, index);
        }
    }
}

impl<'b> Inst<'b> {
    pub fn environment(&self) -> Environment {
        self.scope.options.environment
    }

    /// Whether a group may spread over both halves of a work-group processor, as LLVM has it by default.
    pub fn is_wgp_mode(&self) -> bool {
        self.has(Feature::WgpMode) && !self.scope.resources.is_cu_mode && !self.environment().is_cu_mode
    }

    pub fn is_only_wave(&self) -> bool {
        self.environment().is_one_wave
    }

    /// Rules out an access to LDS or scratch that is not reserved.
    pub fn require_reserved(&self, space: Space, address: Int<'b>, bytes: u64, lanes: Bit<'b>, is_load: bool) {
        let (resources, environment) = (self.scope.resources, self.environment());
        let ends_past = |size: u64| match size.checked_sub(bytes) {
            Some(last) => lanes & address.gt(last.min(u32::MAX.into())),
            None => lanes,
        };
        let beyond =
            |size: u64, what: &str| format!("an access is beyond the {size} bytes of {what} that are reserved");
        let is_foreign = environment.has_foreign_flat_pointers && self.instruction.encoding == Encoding::Flat;
        match (space, resources.scratch_bytes, resources.lds_bytes) {
            (Space::Scratch, Some(size), _) => {
                let is_own = environment.foreign_scratch.map_or(lanes, |start| address.lt(u64::from(start)));
                self.undefined_if(ends_past(size.next_multiple_of(4)) & is_own, &beyond(size, "scratch"));
                if self.instruction.encoding == Encoding::Flat && !self.has(Feature::FlatScratchIsPointer) {
                    let is_cut_off = address.lt(size) & address.ge(self.scope.old(Reg::FlatScratchLo));
                    self.undefined_if(lanes & is_cut_off, "FLAT_SCRATCH does not have the size of a lane's scratch");
                }
            }
            (Space::Scratch, None, _) if is_load && self.instruction.encoding != Encoding::Flat => {
                self.probe_stack(address, lanes)
            }
            (Space::Lds, _, Some(fixed)) => {
                let exceeds =
                    |size: u64| ends_past(if is_load { size.next_multiple_of(WIDEST_LDS_LOAD) } else { size });
                match environment.dynamic_lds {
                    DynamicLds::Bytes(more) if !is_foreign => {
                        let size = fixed + u64::from(more);
                        self.undefined_if(exceeds(size), &beyond(size, "LDS"));
                    }
                    DynamicLds::ExpectedAt(start) => {
                        self.undefined_if(exceeds(fixed) & address.lt(u64::from(start)), &beyond(fixed, "LDS"));
                        let reason = format!("an access may be to dynamic LDS, which moves from {start} to {fixed}");
                        self.scope.halt_if(exceeds(fixed), HaltKind::Unmodelled, &reason, self.index);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Scratch has no bounds check, and above the frame there may be no memory.
    fn probe_stack(&self, address: Int<'b>, lanes: Bit<'b>) {
        let Some(frame_bytes) = self.environment().frame_bytes.map(u64::from) else { return };
        let counts_lanes = self.instruction.encoding != Encoding::Scratch;
        let shift = if counts_lanes { self.target().wave().lanes().ilog2() } else { 0 };
        let top = self.scope.old(STACK_POINTER) >> u64::from(shift);
        self.probe_lanes(
            lanes & address.ge(frame_bytes) & (address - frame_bytes).ge(top),
            "may read beyond the stack, which BEFORE does not on the same input",
        );
    }
}
