//! The arguments that the runtime adds after a kernel's own. It fills in only those that the metadata lists.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;

use waveproof_ir::abi::{Interface, System};
use waveproof_sim::asm::{Argument, Descriptor, setting};
use waveproof_sim::layout::{KERNARG, KERNARG_ALIGN, RUNTIME};
use waveproof_sim::lift;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::state::State;
use waveproof_sim::uop::{Op, Space};

use super::{Before, Obligation, own_descriptor};
use crate::{Assembly, Subject};

/// A kind, its offset among the hidden arguments, and its size.
type Slot = (&'static str, u32, u32);

/// What code objects of version 5 and later always have, if they have any.
const ALWAYS: [Slot; 13] = [
    ("hidden_block_count_x", 0, 4),
    ("hidden_block_count_y", 4, 4),
    ("hidden_block_count_z", 8, 4),
    ("hidden_group_size_x", 12, 2),
    ("hidden_group_size_y", 14, 2),
    ("hidden_group_size_z", 16, 2),
    ("hidden_remainder_x", 18, 2),
    ("hidden_remainder_y", 20, 2),
    ("hidden_remainder_z", 22, 2),
    ("hidden_global_offset_x", 40, 8),
    ("hidden_global_offset_y", 48, 8),
    ("hidden_global_offset_z", 56, 8),
    ("hidden_grid_dims", 64, 2),
];

/// What they have if the kernel needs it.
const ON_DEMAND: [Slot; 10] = [
    ("hidden_printf_buffer", 72, 8),
    ("hidden_hostcall_buffer", 80, 8),
    ("hidden_multigrid_sync_arg", 88, 8),
    ("hidden_heap_v1", 96, 8),
    ("hidden_default_queue", 104, 8),
    ("hidden_completion_action", 112, 8),
    ("hidden_dynamic_lds_size", 120, 4),
    ("hidden_private_base", 192, 4),
    ("hidden_shared_base", 196, 4),
    ("hidden_queue_ptr", 200, 8),
];

/// Those of earlier versions that have one place. Byte 24 is for either printf's buffer or the host calls'.
const EARLIER: [Slot; 6] = [
    ("hidden_global_offset_x", 0, 8),
    ("hidden_global_offset_y", 8, 8),
    ("hidden_global_offset_z", 16, 8),
    ("hidden_default_queue", 32, 8),
    ("hidden_completion_action", 40, 8),
    ("hidden_multigrid_sync_arg", 48, 8),
];

fn listed(descriptor: &Descriptor) -> impl Iterator<Item = &Argument> {
    descriptor.arguments.iter().flatten().filter(|argument| argument.is_hidden())
}

fn is_version_5(descriptor: &Descriptor) -> bool {
    descriptor.file_metadata.get("amdhsa.version").and_then(|version| version[1].as_u64()) >= Some(2)
}

fn placed(interface: &Interface, &(kind, offset, size): &Slot) -> Argument {
    let start = interface.kernarg_size.saturating_add(7) & !7;
    Argument { offset: start.saturating_add(offset), size, kind: kind.to_owned(), ..Argument::default() }
}

/// The hidden arguments of a kernel of LLVM IR. The ABI places them, and compiled code shows only its version.
pub fn hidden_arguments(interface: &Interface, compiled: &Descriptor) -> Vec<Argument> {
    if !is_version_5(compiled) || listed(compiled).next().is_none() {
        return listed(compiled).cloned().collect();
    }
    let is_listed = |slot: &&Slot| listed(compiled).any(|argument| argument.kind == slot.0);
    ALWAYS.iter().chain(ON_DEMAND.iter().filter(is_listed)).map(|slot| placed(interface, slot)).collect()
}

/// Where code without metadata finds its apertures before gfx9.
pub fn aperture_arguments(interface: &Interface, system: System) -> Vec<Argument> {
    let start = interface.kernarg_size.next_multiple_of(if system == System::Amd { 8 } else { 4 });
    let slots = ON_DEMAND.iter().filter(|slot| slot.0.ends_with("_base"));
    slots.map(|slot| Argument { offset: start + slot.1, ..placed(interface, slot) }).collect()
}

pub fn findings(before: Before, after: Assembly) -> impl Iterator<Item = Obligation> {
    let lifted = LazyCell::new(|| argument_loads(after));
    let loads = || &lifted[..];
    [unlisted(before, after, loads), overread(before, after, loads)].into_iter().flatten()
}

/// The first hidden argument that AFTER reads where BEFORE has it, and that its own metadata does not have there.
fn unlisted<'l>(before: Before, after: Assembly, loads: impl Fn() -> &'l [Range<u64>]) -> Option<Obligation> {
    let own = own_descriptor(after).filter(|descriptor| descriptor.arguments.is_some())?;
    let expected: Vec<Argument> = match before {
        Before::Code(code) => listed(code.function.descriptor.as_ref()?).cloned().collect(),
        Before::Ir(ir) if !ir.function.body.as_ref().ok()?.calls("amdgcn.implicitarg.ptr") => return None,
        Before::Ir(ir) => {
            let slots = if is_version_5(own) { [&ALWAYS[..], &ON_DEMAND].concat() } else { EARLIER.to_vec() };
            slots.iter().map(|slot| placed(&ir.interface, slot)).collect()
        }
    };
    let sizes = [
        own.fields.get("kernarg_size").copied().filter(|&size| size > 0),
        setting(&own.metadata, ".kernarg_segment_size"),
    ];
    let size = sizes.into_iter().flatten().min().unwrap_or(u64::MAX);
    let is_provided = |wanted: &Argument| {
        let is_same = |it: &Argument| (&it.kind, it.offset, it.size) == (&wanted.kind, wanted.offset, wanted.size);
        wanted.kind == "hidden_none" || listed(own).any(is_same) && wanted.end() <= size
    };
    let lost: Vec<Argument> = expected.into_iter().filter(|argument| !is_provided(argument)).collect();
    if lost.is_empty() {
        return None;
    }
    // A load of the last explicit arguments may be widened into the hidden ones.
    let first_hidden = listed(own).chain(&lost).map(|it| u64::from(it.offset)).min()?;
    let found = loads().iter().filter(|load| load.start >= first_hidden).find_map(|load| {
        lost.iter().find(|argument| u64::from(argument.offset) < load.end && load.start < argument.end())
    })?;
    Some(Obligation::UnlistedArgument { kind: found.kind.clone(), offset: found.offset })
}

/// The segment may end a page, and so nothing is mapped past its last aligned piece.
fn overread<'l>(before: Before, after: Assembly, loads: impl Fn() -> &'l [Range<u64>]) -> Option<Obligation> {
    let size = Some(lift::kernarg_size(own_descriptor(after)?)).filter(|&size| size > 0)?;
    let furthest = |loads: &[Range<u64>]| loads.iter().map(|load| load.end).max().unwrap_or(0);
    let is_past = |end: u64, size: u64| end > size.next_multiple_of(KERNARG_ALIGN.into());
    let end = Some(furthest(loads())).filter(|&end| is_past(end, size))?;
    let is_new = match before {
        Before::Code(code) => is_past(end, furthest(&argument_loads(code))),
        Before::Ir(ir) => !ir.function.body.as_ref().ok()?.calls("amdgcn.kernarg.segment.ptr"),
    };
    is_new.then_some(Obligation::PastArguments(end - 1))
}

/// The bytes of each instruction that loads from a fixed offset of the arguments.
fn argument_loads(code: Assembly) -> Vec<Range<u64>> {
    let usual = State::new(code.module.target.wave());
    let is_of_grid = |field: &Dispatch| {
        matches!(
            field,
            Dispatch::Groups(_)
                | Dispatch::GroupSize(_)
                | Dispatch::Group(_)
                | Dispatch::Remainder(_)
                | Dispatch::Wave
                | Dispatch::RunsPrologue
        )
    };
    let addresses = Dispatch::all().filter(|field| !is_of_grid(field)).map(Reg::Dispatch);
    let fixed = addresses.map(|reg| (reg, usual.get(reg, 0))).chain([(Reg::Mode, code.mode())]).collect();
    let mut loads = BTreeMap::<u32, Range<u64>>::new();
    for block in code.lift(&lift::Options { fixed, ..Default::default() }).blocks {
        for (_, node) in block.graph.nodes() {
            if let Op::Load { space: Space::Global, bytes } = node.op
                && let [Some(low), Some(high)] = [0, 1].map(|word| block.graph.constant(node.args()[word]))
                && let Some(start) =
                    Some(high << 32 | low).filter(|at| RUNTIME.contains(at)).and_then(|at| at.checked_sub(KERNARG))
            {
                let whole = loads.entry(node.origin).or_insert(start..start);
                *whole = whole.start.min(start)..whole.end.max(start + u64::from(bytes));
            }
        }
    }
    loads.into_values().collect()
}
