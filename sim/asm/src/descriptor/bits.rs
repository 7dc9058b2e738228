//! Where each field is in the 64 bytes of a kernel descriptor, as `AMDGPUUsage` lays them out.

use crate::target::Feature::*;
use crate::target::{Feature, Target, Wave};

/// The words of a descriptor that hold several fields.
const RSRC3: usize = 11;
pub const RSRC1: usize = 12;
pub const RSRC2: usize = 13;
pub const PROPERTIES: usize = 14;

/// A directive's name, its word, its lowest bit, its width, and the feature that it needs.
type Field = (&'static str, usize, u32, u32, Option<Feature>);

const FIELDS: [Field; 44] = [
    ("group_segment_fixed_size", 0, 0, 32, None),
    ("private_segment_fixed_size", 1, 0, 32, None),
    ("kernarg_size", 2, 0, 32, None),
    ("accum_offset", RSRC3, 0, 6, Some(Cdna2)),
    ("tg_split", RSRC3, 16, 1, Some(Cdna2)),
    ("shared_vgpr_count", RSRC3, 0, 4, Some(SharedVgprs)),
    ("next_free_vgpr", RSRC1, 0, 6, None),
    ("total_sgprs", RSRC1, 6, 4, Some(AllocatedSgprs)),
    ("float_round_mode_32", RSRC1, 12, 2, None),
    ("float_round_mode_16_64", RSRC1, 14, 2, None),
    ("float_denorm_mode_32", RSRC1, 16, 2, None),
    ("float_denorm_mode_16_64", RSRC1, 18, 2, None),
    ("dx10_clamp", RSRC1, 21, 1, Some(IeeeMode)),
    ("ieee_mode", RSRC1, 23, 1, Some(IeeeMode)),
    ("fp16_overflow", RSRC1, 26, 1, Some(Fp16Overflow)),
    ("workgroup_processor_mode", RSRC1, 29, 1, Some(WgpMode)),
    ("memory_ordered", RSRC1, 30, 1, Some(WgpMode)),
    ("forward_progress", RSRC1, 31, 1, Some(WgpMode)),
    ("system_sgpr_private_segment_wavefront_offset", RSRC2, 0, 1, None),
    ("user_sgpr_count", RSRC2, 1, 5, None),
    ("system_sgpr_workgroup_id_x", RSRC2, 7, 1, None),
    ("system_sgpr_workgroup_id_y", RSRC2, 8, 1, None),
    ("system_sgpr_workgroup_id_z", RSRC2, 9, 1, None),
    ("system_sgpr_workgroup_info", RSRC2, 10, 1, None),
    ("system_vgpr_workitem_id", RSRC2, 11, 2, None),
    ("exception_fp_ieee_invalid_op", RSRC2, 24, 1, None),
    ("exception_fp_denorm_src", RSRC2, 25, 1, None),
    ("exception_fp_ieee_div_zero", RSRC2, 26, 1, None),
    ("exception_fp_ieee_overflow", RSRC2, 27, 1, None),
    ("exception_fp_ieee_underflow", RSRC2, 28, 1, None),
    ("exception_fp_ieee_inexact", RSRC2, 29, 1, None),
    ("exception_int_div_zero", RSRC2, 30, 1, None),
    ("user_sgpr_private_segment_buffer", PROPERTIES, 0, 1, None),
    ("user_sgpr_dispatch_ptr", PROPERTIES, 1, 1, None),
    ("user_sgpr_queue_ptr", PROPERTIES, 2, 1, None),
    ("user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1, None),
    ("user_sgpr_dispatch_id", PROPERTIES, 4, 1, None),
    ("user_sgpr_flat_scratch_init", PROPERTIES, 5, 1, None),
    ("user_sgpr_private_segment_size", PROPERTIES, 6, 1, None),
    ("wavefront_size32", PROPERTIES, 10, 1, None),
    ("uses_dynamic_stack", PROPERTIES, 11, 1, None),
    ("user_sgpr_kernarg_preload_length", PROPERTIES, 16, 7, None),
    ("user_sgpr_kernarg_preload_offset", PROPERTIES, 23, 9, None),
    ("round_robin_scheduling", RSRC1, 21, 1, Some(RoundRobinScheduling)),
];

/// The unit in which a descriptor counts SGPRs.
pub const SGPR_GRANULE: u64 = 8;

/// The same for VGPRs.
pub fn vgpr_granule(target: Target) -> u64 {
    if target.wave() == Wave::W32 || target.has(Cdna2) { 8 } else { 4 }
}

/// The directives that one word stands for. `total_sgprs` is ours: a word does not say which are set aside for VCC.
pub fn decode(word: usize, bits: u32, target: Target) -> impl Iterator<Item = (&'static str, u64)> {
    let own = FIELDS.into_iter().filter(move |field| field.1 == word && field.4.is_none_or(|it| target.has(it)));
    own.map(move |(name, _, lowest, width, _)| {
        let value = u64::from(bits >> lowest & u32::MAX >> (32 - width));
        match name {
            "accum_offset" => (name, (value + 1) * 4),
            "next_free_vgpr" => (name, (value + 1) * vgpr_granule(target)),
            "total_sgprs" => (name, (value + 1) * SGPR_GRANULE),
            "system_sgpr_private_segment_wavefront_offset" if target.has(ArchitectedScratch) => {
                ("enable_private_segment", value)
            }
            _ => (name, value),
        }
    })
}

/// The largest value that a directive can encode, if we know the directive.
pub fn largest(name: &str, target: Target) -> Option<u64> {
    match name {
        "next_free_vgpr" => Some(64 * vgpr_granule(target)),
        "accum_offset" => Some(256),
        "total_sgprs" => None,
        "enable_private_segment" | "reserve_vcc" | "reserve_flat_scratch" | "reserve_xnack_mask" => Some(1),
        _ => FIELDS.iter().find(|field| field.0 == name).map(|field| (1 << field.3) - 1),
    }
}

/// MODE's fields as a descriptor names them, each with its lowest bit, its mask and its default.
pub const MODE_FIELDS: [(&str, u32, u32, u64); 7] = [
    ("float_round_mode_32", 0, 3, 0),
    ("float_round_mode_16_64", 2, 3, 0),
    ("float_denorm_mode_32", 4, 3, 0),
    ("float_denorm_mode_16_64", 6, 3, 3),
    ("dx10_clamp", 8, 1, 1),
    ("ieee_mode", 9, 1, 1),
    ("fp16_overflow", 23, 1, 0),
];

pub fn mode(field: impl Fn(&str) -> Option<u64>) -> u32 {
    MODE_FIELDS
        .iter()
        .map(|&(name, shift, mask, default)| (field(name).unwrap_or(default) as u32 & mask) << shift)
        .sum()
}

/// The four fields that older formats write as one `float_mode`.
pub fn split_float_mode(value: u64) -> impl Iterator<Item = (&'static str, u64)> {
    MODE_FIELDS[..4].iter().map(move |&(name, shift, mask, _)| (name, value >> shift & u64::from(mask)))
}
