//! What a descriptor reserves for each wave, and whether it makes sense at all.

use super::bits::{self, SGPR_GRANULE};
use crate::target::{Feature, Target};
use crate::{Allocation, Argument, Descriptor, Resources, setting};

/// Each input that takes user SGPRs, with how many.
const USER_SGPRS: [(&str, u64); 8] = [
    ("user_sgpr_private_segment_buffer", 4),
    ("user_sgpr_dispatch_ptr", 2),
    ("user_sgpr_queue_ptr", 2),
    ("user_sgpr_kernarg_segment_ptr", 2),
    ("user_sgpr_dispatch_id", 2),
    ("user_sgpr_flat_scratch_init", 2),
    ("user_sgpr_private_segment_size", 1),
    ("user_sgpr_kernarg_preload_length", 1),
];

/// How many SGPRs at the top of a wave's allocation hold VCC, XNACK's mask and FLAT_SCRATCH, before gfx10.
pub fn extra_sgprs(target: Target, vcc: bool, flat_scratch: bool) -> u64 {
    match flat_scratch || target.has(Feature::ArchitectedScratch) {
        true if target.has(Feature::AllocatedSgprs) && !target.has(Feature::XnackMaskRegister) => 4,
        true => 6,
        false => 2 * u64::from(vcc),
    }
}

impl Resources {
    /// A field that is `None` sets no bound.
    pub(super) fn declared(field: impl Fn(&str) -> Option<u64>, target: Target) -> Resources {
        let field = |name: &str| field(name).map(|value| value.min(u32::MAX.into()));
        let all = field("next_free_vgpr").map(|count| Allocation {
            declared: count,
            allocated: count.max(1).next_multiple_of(bits::vgpr_granule(target)),
        });
        let each = |count: &dyn Fn(u64) -> u64| {
            all.map(|all| Allocation { declared: count(all.declared), allocated: count(all.allocated) })
        };
        // From gfx90a on, AGPRs are the part of one file that starts at an offset. gfx908 has as many as VGPRs.
        let (vgprs, agprs) = match field("accum_offset") {
            Some(offset) => (each(&|count| count.min(offset)), each(&|count| count.saturating_sub(offset))),
            None => (all, all),
        };

        let reserves = |name| field(name) != Some(0);
        let has_flat_scratch = target.has(Feature::FlatAddressSpace) && reserves("reserve_flat_scratch");
        let numbered = field("next_free_sgpr");
        let total = numbered.map(|count| count + extra_sgprs(target, reserves("reserve_vcc"), has_flat_scratch));
        let total_sgprs = total.or(field("total_sgprs")).filter(|_| target.has(Feature::AllocatedSgprs));
        let sgprs = total_sgprs.map(|total| Allocation {
            declared: numbered.unwrap_or(total),
            allocated: match target.has(Feature::SgprInitBug) {
                true => total.max(96),
                false => total.max(1).next_multiple_of(SGPR_GRANULE),
            },
        });

        let has_scratch = field("enable_private_segment").max(field("system_sgpr_private_segment_wavefront_offset"));
        let scratch_bytes = match (has_scratch, field("uses_dynamic_stack")) {
            (Some(0), _) => Some(0),
            (_, Some(1)) => None,
            _ => field("private_segment_fixed_size"),
        };
        Resources {
            vgprs,
            agprs,
            sgprs,
            total_sgprs,
            scratch_bytes,
            lds_bytes: field("group_segment_fixed_size"),
            is_cu_mode: field("workgroup_processor_mode") == Some(0),
            defect: None,
        }
    }

    /// Runtimes take sizes from the descriptor or from the metadata, so the smaller counts.
    pub(super) fn of_kernel(descriptor: &Descriptor, target: Target) -> Resources {
        let field = |name: &str| {
            let is_shared =
                matches!(name, "group_segment_fixed_size" | "private_segment_fixed_size" | "uses_dynamic_stack");
            let own = descriptor.fields.get(name).copied();
            match name {
                _ if descriptor.unresolved.iter().any(|it| it == name) => None,
                _ if is_shared => {
                    let listed = setting(&descriptor.metadata, &format!(".{name}"));
                    Some(own.unwrap_or(0).min(listed.unwrap_or(u64::MAX)))
                }
                "enable_private_segment" if descriptor.unresolved.is_empty() => own.or(Some(0)),
                _ => own,
            }
        };
        let defect = out_of_range(descriptor, target)
            .or_else(|| inconsistency(descriptor, target))
            .or_else(|| misplaced_argument(descriptor));
        Resources { defect, ..Resources::declared(field, target) }
    }
}

impl Descriptor {
    /// How many user SGPRs its enabled inputs take.
    pub fn implied_user_sgprs(&self) -> u64 {
        USER_SGPRS.iter().map(|&(name, size)| self.fields.get(name).map_or(0, |&value| value.min(128) * size)).sum()
    }
}

fn out_of_range(descriptor: &Descriptor, target: Target) -> Option<String> {
    let largest = |name: &str| match name {
        "group_segment_fixed_size" => Some(target.lds_bytes()),
        _ => bits::largest(name, target),
    };
    descriptor.fields.iter().find_map(|(name, &value)| {
        let limit = largest(name).filter(|&limit| value > limit)?;
        Some(format!("`{name}` is {value}, and {target} allows at most {limit}"))
    })
}

fn inconsistency(descriptor: &Descriptor, target: Target) -> Option<String> {
    let field = |name: &str| descriptor.fields.get(name).copied();
    let (implied, lanes) = (descriptor.implied_user_sgprs(), target.wave().lanes() as u64);
    if let Some(count) = field("user_sgpr_count").filter(|&count| count < implied) {
        return Some(format!("`user_sgpr_count` is {count}, and its enabled inputs take {implied}"));
    }
    if let Some((offset, count)) = field("accum_offset").zip(field("next_free_vgpr"))
        && (offset == 0 || offset % 4 != 0 || offset > count.max(1).next_multiple_of(4))
    {
        return Some(format!("`accum_offset` is {offset}, which is no multiple of 4 within its {count} VGPRs"));
    }
    let listed = setting(&descriptor.metadata, ".wavefront_size").filter(|&size| size != lanes)?;
    Some(format!("`.wavefront_size` is {listed}, and its waves have {lanes} lanes"))
}

fn misplaced_argument(descriptor: &Descriptor) -> Option<String> {
    let mut arguments: Vec<&Argument> = descriptor.arguments.iter().flatten().filter(|it| it.size > 0).collect();
    arguments.sort_by_key(|argument| argument.offset);
    if let Some(pair) = arguments.windows(2).find(|pair| pair[0].end() > pair[1].offset.into()) {
        return Some(format!("its arguments at bytes {} and {} overlap", pair[0].offset, pair[1].offset));
    }
    // In a descriptor, 0 leaves the size open.
    let sizes = [
        ("kernarg_size", descriptor.fields.get("kernarg_size").copied().filter(|&size| size > 0)),
        (".kernarg_segment_size", setting(&descriptor.metadata, ".kernarg_segment_size")),
    ];
    // llc lists all the hidden arguments even if it is told to make room for only some.
    let needed = arguments.iter().rfind(|argument| !argument.is_hidden())?.end();
    sizes.into_iter().find_map(|(name, size)| {
        Some(format!("`{name}` is {}, and its arguments take {needed} bytes", size.filter(|&size| size < needed)?))
    })
}
