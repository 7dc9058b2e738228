//! What the hardware and the runtime do before a kernel's first instruction, as LLVM's `AMDGPUUsage` describes it.
//!
//! It is lifted like code, from the [`Dispatch`] registers. Launches, tests and proofs thus share it, and two
//! kernels whose descriptors put their arguments in different registers start from one input.

use waveproof_asm::target::{Feature, Target};
use waveproof_asm::{Argument, Descriptor, Function, Module, setting};
use waveproof_reg::{Dispatch, Reg};
use waveproof_uop::{Bit, HaltKind, Int, Op, SET_UP, Space};

use super::{Control, single};
use crate::context::Scope;
use crate::layout;

const MAX_GROUP_SIZE: u32 = 1024;
const PROLOGUE_BYTES: u64 = 256;

/// LLVM's default: round to nearest even, keep denormals, and IEEE and DX10_CLAMP where they exist.
pub fn default_mode(target: Target) -> u32 {
    if target.has(Feature::IeeeMode) { 0x3f0 } else { 0x0f0 }
}

pub fn max_group_size(descriptor: &Descriptor) -> u32 {
    descriptor.max_group_size.unwrap_or(MAX_GROUP_SIZE).clamp(1, MAX_GROUP_SIZE)
}

/// Where ttmp7 holds the ids of y and z, it has 16 bits for each.
pub fn max_groups(target: Target, axis: usize) -> u32 {
    if axis > 0 && has_ids_in_ttmps(target) { 0xffff } else { u32::MAX }
}

/// CDNA3 has these as well as the SGPRs, for code that is built with `+architected-sgprs`.
fn has_ids_in_ttmps(target: Target) -> bool {
    target.has(Feature::ArchitectedSgprs) || target.has(Feature::Cdna3)
}

pub fn allows_partial_groups(descriptor: &Descriptor) -> bool {
    descriptor.required_group_size.is_none() && setting(&descriptor.metadata, ".uniform_work_group_size") != Some(1)
}

pub fn kernarg_size(descriptor: &Descriptor) -> u64 {
    descriptor.fields.get("kernarg_size").copied().unwrap_or(0)
}

pub fn preloads_arguments(descriptor: &Descriptor) -> bool {
    descriptor.fields.get("user_sgpr_kernarg_preload_length").is_some_and(|&length| length > 0)
}

/// The instruction at which firmware that preloads arguments starts a kernel that asks for that.
pub fn preloaded_entry(module: &Module, function: &Function) -> Option<usize> {
    function.descriptor.as_ref().filter(|descriptor| preloads_arguments(descriptor))?;
    let addresses = &module.addresses[function.range.clone()];
    Some(function.range.start + addresses.binary_search(&(addresses.first()? + PROLOGUE_BYTES)).ok()?)
}

/// A prologue that only stops the wave refuses the firmware that would run it.
pub(super) fn runs_prologue<'b>(scope: Scope<'b>, function: &Function) -> Bit<'b> {
    let goes_on = || single(scope.module, function.range.start).is_ok_and(|it| it.control != Control::EndProgram);
    match preloaded_entry(scope.module, function).is_some() && goes_on() {
        true => scope.registers.peek(Reg::Dispatch(Dispatch::RunsPrologue)).ne(0),
        false => scope.registers.builder.bit(false),
    }
}

struct Launch<'b> {
    scope: Scope<'b>,
    descriptor: &'b Descriptor,
    groups: [Int<'b>; 3],
    whole_size: [Int<'b>; 3],
    remainder: [Int<'b>; 3],
    group: [Int<'b>; 3],
    /// That of this group.
    size: [Int<'b>; 3],
    wave: Int<'b>,
}

pub(super) fn set_up<'b>(scope: Scope<'b>, function: &'b Function) {
    let Some(descriptor) = &function.descriptor else { return };
    let input = |field| scope.registers.peek(Reg::Dispatch(field));
    let axes = |field: fn(u8) -> Dispatch| [0, 1, 2].map(|axis| input(field(axis)));
    let [groups, whole_size, remainder, group] =
        [Dispatch::Groups, Dispatch::GroupSize, Dispatch::Remainder, Dispatch::Group].map(axes);
    let size =
        [0, 1, 2].map(|n| (remainder[n].ne(0) & (group[n] + 1).eq(groups[n])).select(remainder[n], whole_size[n]));
    let launch = Launch { scope, descriptor, groups, whole_size, remainder, group, size, wave: input(Dispatch::Wave) };
    scope.registers.builder.set_origin(SET_UP);
    // Where the descriptor is silent on scratch, the registers that lead to it are no more than a guess.
    if launch.field("private_segment_fixed_size").is_none() {
        Dispatch::SCRATCH.into_iter().for_each(|field| scope.registers.write(Reg::Dispatch(field), launch.word(0)));
        scope.registers.commit();
    }
    launch.require_valid(function.range.start);
    launch.fill_packets();
    launch.set_sgprs(runs_prologue(scope, function));
    launch.set_lanes();
    scope.registers.commit();
}

impl<'b> Launch<'b> {
    fn target(&self) -> Target {
        self.scope.module.target
    }

    fn word(&self, value: u32) -> Int<'b> {
        self.scope.registers.builder.word(value)
    }

    fn field(&self, name: &str) -> Option<u64> {
        self.descriptor.fields.get(name).copied()
    }

    fn enabled(&self, name: &str) -> bool {
        self.field(name).map_or(name == "system_sgpr_workgroup_id_x", |value| value != 0)
    }

    fn work_items(&self) -> Int<'b> {
        self.size[0] * self.size[1] * self.size[2]
    }

    fn first_work_item(&self) -> Int<'b> {
        self.wave * self.target().wave().lanes() as u64
    }

    fn require_valid(&self, instruction: usize) {
        let [x, y, z] = self.whole_size;
        let mut valid = (x * y * z).le(u64::from(max_group_size(self.descriptor)));
        valid = valid & self.wave.lt(32) & self.first_work_item().lt(self.work_items());
        valid = valid & self.scope.driver().kernarg().ge(layout::KERNARG);
        for axis in 0..3 {
            let (groups, size) = (self.groups[axis], self.whole_size[axis]);
            let remainder = self.remainder[axis];
            valid = valid & if allows_partial_groups(self.descriptor) { remainder.lt(size) } else { remainder.eq(0) };
            let required = self.descriptor.required_group_size.map_or(size, |sizes| self.word(sizes[axis]));
            valid = valid & size.eq(required) & (size - 1).lt(u64::from(MAX_GROUP_SIZE)) & self.group[axis].lt(groups);
            // The grid's size in work-items is a word.
            valid =
                valid & groups.widening_mul(size).word(1).eq(0) & groups.le(u64::from(max_groups(self.target(), axis)));
        }
        self.scope.halt_if(!valid, HaltKind::Undefined, "the dispatch is invalid for this kernel", instruction);
    }

    fn store(&self, address: Int<'b>, bytes: u32, value: Int<'b>) {
        let builder = self.scope.registers.builder;
        let always = builder.bit(true).id();
        for n in 0..bytes.div_ceil(4) as usize {
            let at = address + 4 * n as u64;
            let op = Op::Store { space: Space::Global, bytes: bytes.min(4) as u8 };
            builder.add(op, &[at.id(), at.word(1).id(), always, value.word(n).id()]);
        }
    }

    /// The hidden arguments, and the fields of the HSA dispatch packet and queue that code reads.
    fn fill_packets(&self) {
        let (driver, builder) = (self.scope.driver(), self.scope.registers.builder);
        let (packet, queue) = (builder.long(layout::DISPATCH_PACKET), builder.long(layout::QUEUE));
        let [shared, private] = driver.apertures();
        let has_queue = |argument: &Argument| argument.kind == "hidden_queue_ptr";
        let whole_groups = [0, 1, 2].map(|axis| self.groups[axis] - self.remainder[axis].ne(0).int());
        let grid = [0, 1, 2].map(|axis| whole_groups[axis] * self.whole_size[axis] + self.remainder[axis]);
        let dimensions = (1..3).fold(self.word(1), |lower, axis| {
            (self.groups[axis] * self.whole_size[axis]).gt(1).select(axis as u64 + 1, lower)
        });
        for argument in self.descriptor.arguments.iter().flatten() {
            let Some(kind) = argument.kind.strip_prefix("hidden_") else { continue };
            let axis = ["_x", "_y", "_z"].iter().position(|suffix| kind.ends_with(suffix));
            let value = match (axis.map_or(kind, |_| &kind[..kind.len() - 2]), axis) {
                ("block_count", Some(axis)) => whole_groups[axis],
                ("group_size", Some(axis)) => self.whole_size[axis],
                ("remainder", Some(axis)) => self.remainder[axis],
                ("grid_dims", _) => dimensions,
                ("private_base", _) => private,
                ("shared_base", _) => shared,
                ("queue_ptr", _) => queue,
                _ => continue,
            };
            self.store(driver.kernarg() + u64::from(argument.offset), argument.size.clamp(1, 8), value);
        }
        if self.enabled("user_sgpr_dispatch_ptr") {
            self.store(packet + 2, 2, dimensions);
            for (axis, (size, grid)) in (0..).zip(self.whole_size.into_iter().zip(grid)) {
                self.store(packet + 4 + 2 * axis, 2, size);
                self.store(packet + 12 + 4 * axis, 4, grid);
            }
            self.store(packet + 10, 2, self.word(0));
        }
        let reaches_queue =
            self.enabled("user_sgpr_queue_ptr") || self.descriptor.arguments.iter().flatten().any(has_queue);
        if reaches_queue && !self.target().has(Feature::ApertureRegs) {
            self.store(queue + 0x40, 4, shared);
            self.store(queue + 0x44, 4, private);
        }
    }

    fn set_sgprs(&self, runs_prologue: Bit<'b>) {
        let (registers, target) = (self.scope.registers, self.target());
        let (builder, driver) = (registers.builder, self.scope.driver());
        let [id_low, id_high] = [0, 1].map(|word| registers.peek(Reg::Dispatch(Dispatch::Id(word))));
        let private_size = self.word(self.field("private_segment_fixed_size").unwrap_or(0) as u32);
        let mut sgprs: Vec<Option<Int>> = Vec::new();
        let give = |sgprs: &mut Vec<_>, name: &str, value: Int<'b>| {
            sgprs.extend(value.words().map(Some).filter(|_| self.enabled(name)));
        };
        give(&mut sgprs, "user_sgpr_private_segment_buffer", driver.scratch_descriptor());
        give(&mut sgprs, "user_sgpr_dispatch_ptr", builder.long(layout::DISPATCH_PACKET));
        give(&mut sgprs, "user_sgpr_queue_ptr", builder.long(layout::QUEUE));
        give(&mut sgprs, "user_sgpr_kernarg_segment_ptr", driver.kernarg());
        give(&mut sgprs, "user_sgpr_dispatch_id", id_low.join(id_high));
        let base = driver.scratch_base();
        let flat_scratch =
            if target.has(Feature::FlatScratchIsPointer) { base } else { base.word(0).join(private_size) };
        give(&mut sgprs, "user_sgpr_flat_scratch_init", flat_scratch);
        give(&mut sgprs, "user_sgpr_private_segment_size", private_size);

        let first_preloaded = self.field("user_sgpr_kernarg_preload_offset").unwrap_or(0);
        for n in 0..self.field("user_sgpr_kernarg_preload_length").unwrap_or(0).min(32) {
            let at = driver.kernarg() + first_preloaded.wrapping_add(n).wrapping_mul(4);
            let load = Op::Load { space: Space::Global, bytes: 4 };
            let loaded = Int::new(builder, builder.add(load, &[at.id(), at.word(1).id(), builder.bit(true).id()]));
            sgprs.push(Some(runs_prologue.select(registers.peek(Reg::S(sgprs.len() as u8)), loaded)));
        }
        sgprs.resize(sgprs.len().max(self.field("user_sgpr_count").unwrap_or(0).min(32) as usize), None);

        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            give(&mut sgprs, &format!("system_sgpr_workgroup_id_{name}"), self.group[axis]);
        }
        let lanes = target.wave().lanes() as u64;
        let waves = (self.work_items() + (lanes - 1)) >> u64::from(lanes.ilog2());
        give(&mut sgprs, "system_sgpr_workgroup_info", self.wave.eq(0).int() << 31 | self.wave << 6 | waves);
        give(&mut sgprs, "system_sgpr_private_segment_wavefront_offset", driver.scratch_offset());
        for (n, value) in (0..).zip(sgprs) {
            value.into_iter().for_each(|value| registers.write(Reg::S(n), value));
        }
        if has_ids_in_ttmps(target) {
            let z = if self.enabled("system_sgpr_workgroup_id_z") { self.group[2] } else { self.word(0) };
            let y = if ["y", "z"].iter().any(|axis| self.enabled(&format!("system_sgpr_workgroup_id_{axis}"))) {
                self.group[1]
            } else {
                registers.peek(Reg::Ttmp(7)).half(0)
            };
            registers.write(Reg::Ttmp(9), self.group[0]);
            registers.write(Reg::Ttmp(7), y | z << 16);
            registers.write(Reg::Ttmp(8), registers.peek(Reg::Ttmp(8)).with_field(25, 5, self.wave));
        }
    }

    fn set_lanes(&self) {
        let (registers, target) = (self.scope.registers, self.target());
        let work_item = self.first_work_item() + registers.builder.lane_id();
        let exec = work_item.lt(self.work_items()).ballot(target.wave());
        exec.words().zip([Reg::ExecLo, Reg::ExecHi]).for_each(|(word, reg)| registers.write(reg, word));

        let (rows, x) = divide(work_item, self.size[0]);
        let (z, y) = divide(rows, self.size[1]);
        let (flat, zero) = ((self.size[1] * self.size[2]).eq(1), self.word(0));
        let ids = [flat.select(work_item, x), flat.select(zero, y), flat.select(zero, z)].map(|id| id & 0x3ff);
        let ids = ids.into_iter().zip(0..).take(self.field("system_vgpr_workitem_id").unwrap_or(0).min(2) as usize + 1);
        if target.has(Feature::PackedWorkItemIds) {
            registers.write(Reg::V(0), ids.fold(zero, |packed, (id, axis)| packed | id << (10 * u64::from(axis))));
        } else {
            ids.for_each(|(id, axis)| registers.write(Reg::V(axis), id));
        }
    }
}

/// The quotient and remainder of a work-item's number, which has ten bits.
fn divide<'b>(dividend: Int<'b>, divisor: Int<'b>) -> (Int<'b>, Int<'b>) {
    (0..10).rev().fold((dividend.builder().word(0), dividend), |(quotient, rest), bit: u64| {
        let fits = rest.ge(divisor << bit);
        (quotient | fits.select(1 << bit, 0), fits.select(rest - (divisor << bit), rest))
    })
}
