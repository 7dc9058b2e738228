//! Where each field is in the 64 bytes of a kernel descriptor, as `AMDGPUUsage` lays them out.

use std::ops::RangeInclusive;

use crate::target::Generation::{self, *};
use crate::target::{Feature, Target, Wave};

/// The words of a descriptor that hold several fields.
const RSRC3: usize = 11;
pub const RSRC1: usize = 12;
pub const RSRC2: usize = 13;
pub const PROPERTIES: usize = 14;

/// A directive's name, its word, its lowest bit, its width, and where it exists.
type Field = (&'static str, usize, u32, u32, RangeInclusive<Generation>);

const ALL: RangeInclusive<Generation> = Gfx6..=Gfx12;

const FIELDS: [Field; 44] = [
    ("group_segment_fixed_size", 0, 0, 32, ALL),
    ("private_segment_fixed_size", 1, 0, 32, ALL),
    ("kernarg_size", 2, 0, 32, ALL),
    ("accum_offset", RSRC3, 0, 6, Gfx9..=Gfx9),
    ("tg_split", RSRC3, 16, 1, Gfx9..=Gfx9),
    ("shared_vgpr_count", RSRC3, 0, 4, Gfx10..=Gfx11),
    ("next_free_vgpr", RSRC1, 0, 6, ALL),
    ("total_sgprs", RSRC1, 6, 4, Gfx6..=Gfx9),
    ("float_round_mode_32", RSRC1, 12, 2, ALL),
    ("float_round_mode_16_64", RSRC1, 14, 2, ALL),
    ("float_denorm_mode_32", RSRC1, 16, 2, ALL),
    ("float_denorm_mode_16_64", RSRC1, 18, 2, ALL),
    ("dx10_clamp", RSRC1, 21, 1, Gfx6..=Gfx11),
    ("ieee_mode", RSRC1, 23, 1, Gfx6..=Gfx11),
    ("fp16_overflow", RSRC1, 26, 1, Gfx9..=Gfx12),
    ("workgroup_processor_mode", RSRC1, 29, 1, Gfx10..=Gfx12),
    ("memory_ordered", RSRC1, 30, 1, Gfx10..=Gfx12),
    ("forward_progress", RSRC1, 31, 1, Gfx10..=Gfx12),
    ("system_sgpr_private_segment_wavefront_offset", RSRC2, 0, 1, ALL),
    ("user_sgpr_count", RSRC2, 1, 5, ALL),
    ("system_sgpr_workgroup_id_x", RSRC2, 7, 1, ALL),
    ("system_sgpr_workgroup_id_y", RSRC2, 8, 1, ALL),
    ("system_sgpr_workgroup_id_z", RSRC2, 9, 1, ALL),
    ("system_sgpr_workgroup_info", RSRC2, 10, 1, ALL),
    ("system_vgpr_workitem_id", RSRC2, 11, 2, ALL),
    ("exception_fp_ieee_invalid_op", RSRC2, 24, 1, ALL),
    ("exception_fp_denorm_src", RSRC2, 25, 1, ALL),
    ("exception_fp_ieee_div_zero", RSRC2, 26, 1, ALL),
    ("exception_fp_ieee_overflow", RSRC2, 27, 1, ALL),
    ("exception_fp_ieee_underflow", RSRC2, 28, 1, ALL),
    ("exception_fp_ieee_inexact", RSRC2, 29, 1, ALL),
    ("exception_int_div_zero", RSRC2, 30, 1, ALL),
    ("user_sgpr_private_segment_buffer", PROPERTIES, 0, 1, ALL),
    ("user_sgpr_dispatch_ptr", PROPERTIES, 1, 1, ALL),
    ("user_sgpr_queue_ptr", PROPERTIES, 2, 1, ALL),
    ("user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1, ALL),
    ("user_sgpr_dispatch_id", PROPERTIES, 4, 1, ALL),
    ("user_sgpr_flat_scratch_init", PROPERTIES, 5, 1, ALL),
    ("user_sgpr_private_segment_size", PROPERTIES, 6, 1, ALL),
    ("wavefront_size32", PROPERTIES, 10, 1, ALL),
    ("uses_dynamic_stack", PROPERTIES, 11, 1, ALL),
    ("user_sgpr_kernarg_preload_length", PROPERTIES, 16, 7, ALL),
    ("user_sgpr_kernarg_preload_offset", PROPERTIES, 23, 9, ALL),
    ("round_robin_scheduling", RSRC1, 21, 1, Gfx12..=Gfx12),
];

/// The unit in which a descriptor counts SGPRs.
pub const SGPR_GRANULE: u64 = 8;

/// The same for VGPRs.
pub fn vgpr_granule(target: Target) -> u64 {
    if target.wave() == Wave::W32 || target.has(Feature::Cdna2) { 8 } else { 4 }
}

/// The directives that one word stands for. `total_sgprs` is ours: a word does not say which are set aside for VCC.
pub fn decode(word: usize, bits: u32, target: Target) -> impl Iterator<Item = (&'static str, u64)> {
    let own = FIELDS.into_iter().filter(move |field| field.1 == word && field.4.contains(&target.generation()));
    own.filter_map(move |(name, _, lowest, width, _)| {
        let value = u64::from(bits >> lowest & u32::MAX >> (32 - width));
        Some(match name {
            "accum_offset" | "tg_split" if !target.has(Feature::Cdna2) => return None,
            "accum_offset" => (name, (value + 1) * 4),
            "next_free_vgpr" => (name, (value + 1) * vgpr_granule(target)),
            "total_sgprs" => (name, (value + 1) * SGPR_GRANULE),
            "system_sgpr_private_segment_wavefront_offset" if target.has(Feature::ArchitectedScratch) => {
                ("enable_private_segment", value)
            }
            _ => (name, value),
        })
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
