//! `.amd_kernel_code_t`, the descriptor of code objects before version 3, and of Mesa's kernels.

use std::collections::BTreeMap;

use super::bits;
use crate::Descriptor;
use crate::target::{Feature, Target};

/// Gives each field the name of its `.amdhsa_` directive, if there is one.
pub fn translate(old: Descriptor, target: Target) -> Descriptor {
    let mut fields = BTreeMap::new();
    let in_granules = |value: u64, granule: u64| value.saturating_add(1).saturating_mul(granule);
    for (name, value) in old.fields {
        let (new, value) = match &*name {
            "float_mode" => {
                fields.extend(bits::split_float_mode(value).map(|(name, value)| (name.to_owned(), value)));
                continue;
            }
            "enable_wgp_mode" | "enable_mem_ordered" if !target.has(Feature::WgpMode) => continue,
            "granulated_wavefront_sgpr_count" if !target.has(Feature::AllocatedSgprs) => continue,
            "granulated_workitem_vgpr_count" => {
                ("next_free_vgpr".into(), in_granules(value, bits::vgpr_granule(target)))
            }
            "granulated_wavefront_sgpr_count" => ("total_sgprs".into(), in_granules(value, bits::SGPR_GRANULE)),
            _ => (new_name(name), value),
        };
        // Registers are counted twice, and each count has to cover the code.
        fields.entry(new).and_modify(|other| *other = value.min(*other)).or_insert(value);
    }
    Descriptor { fields, unresolved: old.unresolved.into_iter().map(new_name).collect(), ..old }
}

fn new_name(name: String) -> String {
    match &*name {
        "enable_dx10_clamp" | "enable_ieee_mode" | "enable_wavefront_size32" => name.replace("enable_", ""),
        "enable_wgp_mode" => "workgroup_processor_mode".to_owned(),
        "enable_mem_ordered" => "memory_ordered".to_owned(),
        "enable_fwd_progress" => "forward_progress".to_owned(),
        "enable_vgpr_workitem_id" => "system_vgpr_workitem_id".to_owned(),
        "enable_sgpr_private_segment_wave_byte_offset" => "system_sgpr_private_segment_wavefront_offset".to_owned(),
        "workitem_private_segment_byte_size" => "private_segment_fixed_size".to_owned(),
        "workgroup_group_segment_byte_size" => "group_segment_fixed_size".to_owned(),
        "kernarg_segment_byte_size" => "kernarg_size".to_owned(),
        "wavefront_sgpr_count" => "total_sgprs".to_owned(),
        "workitem_vgpr_count" => "next_free_vgpr".to_owned(),
        "is_dynamic_callstack" => "uses_dynamic_stack".to_owned(),
        _ if name.starts_with("enable_sgpr_workgroup_") => name.replace("enable_", "system_"),
        _ if name.starts_with("enable_sgpr_") => name.replace("enable_", "user_"),
        _ => name,
    }
}
