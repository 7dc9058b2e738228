//! Every field of a descriptor, of the metadata and of Mesa's and PAL's settings, with how a check accounts for it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use waveproof_ir::lift::LiftConfig;
use waveproof_sim::asm::{Settings, setting};

use self::Account::*;
use super::{Before, Obligation, own_descriptor};
use crate::Assembly;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Account {
    /// Part of MODE, with which each side starts.
    Mode,
    /// A kernel's launch is lifted from it. Code without a descriptor is not launched, so there it must match.
    Launch,
    /// Must cover what the code uses: see [`Resources`](waveproof_sim::asm::Resources).
    Reserves,
    /// Compared in [`arguments`](super::arguments).
    Arguments,
    /// Must be as in BEFORE. IR leaves it to the compiler.
    Matches,
    /// The same, but it may be set only if the IR has this feature.
    Feature(&'static str),
    /// Limits the launches, and may do so no more than BEFORE does.
    Limits,
    /// Not modelled, unless it has this value.
    Only(u64),
    NoBearing,
}

/// Descriptors' fields go by their `.amdhsa_` names, and keys of metadata start with a dot or a namespace.
#[rustfmt::skip]
const FIELDS: &[(Account, &[&str])] = &[
    (Mode, &[
        "float_round_mode_32", "float_round_mode_16_64", "float_denorm_mode_32", "float_denorm_mode_16_64",
        "dx10_clamp", "ieee_mode", "fp16_overflow",
    ]),
    (Launch, &[
        "user_sgpr_count", "user_sgpr_private_segment_buffer", "user_sgpr_dispatch_ptr", "user_sgpr_queue_ptr",
        "user_sgpr_kernarg_segment_ptr", "user_sgpr_dispatch_id", "user_sgpr_flat_scratch_init",
        "user_sgpr_private_segment_size", "user_sgpr_kernarg_preload_length", "user_sgpr_kernarg_preload_offset",
        "system_sgpr_workgroup_id_x", "system_sgpr_workgroup_id_y", "system_sgpr_workgroup_id_z",
        "system_sgpr_workgroup_info", "system_vgpr_workitem_id", "wavefront_size32", "wavefront_size",
        ".wavefront_size",
    ]),
    (Reserves, &[
        "next_free_vgpr", "accum_offset", "next_free_sgpr", "total_sgprs", "reserve_vcc", "reserve_flat_scratch",
        "group_segment_fixed_size", ".group_segment_fixed_size", "private_segment_fixed_size",
        ".private_segment_fixed_size", "enable_private_segment", "system_sgpr_private_segment_wavefront_offset",
        "uses_dynamic_stack", ".uses_dynamic_stack",
    ]),
    (Arguments, &[
        "kernarg_size", ".kernarg_segment_size", ".kernarg_segment_align", "kernarg_segment_alignment", ".access",
        ".actual_access", ".is_const", ".pointee_align",
    ]),
    (Limits, &[
        ".uniform_work_group_size", ".max_num_workgroups_x", ".max_num_workgroups_y", ".max_num_workgroups_z",
    ]),
    (Matches, &[
        "workgroup_processor_mode", ".workgroup_processor_mode", "reserve_xnack_mask", "is_xnack_enabled",
        "enable_trap_handler", "gds_segment_byte_size", "group_segment_alignment", "private_segment_alignment",
        "amd_machine_kind", "amd_machine_version_major", "amd_machine_version_minor", "amd_machine_version_stepping",
        ".name", ".kind", ".device_enqueue_symbol", ".address_space", ".is_pipe", ".is_volatile", "amdhsa.target",
        "amdhsa.printf",
    ]),
    (Feature("+tgsplit"), &["tg_split"]),
    (Only(0), &[
        "exception_fp_ieee_invalid_op", "exception_fp_denorm_src", "exception_fp_ieee_div_zero",
        "exception_fp_ieee_overflow", "exception_fp_ieee_underflow", "exception_fp_ieee_inexact",
        "exception_int_div_zero", "enable_exception", "enable_exception_msb", ".excp_en", "shared_vgpr_count", "priv",
        "debug_mode", ".debug_mode", "enable_ordered_append_gds", "workgroup_fbarrier_count",
        "user_sgpr_grid_workgroup_count_x", "user_sgpr_grid_workgroup_count_y", "user_sgpr_grid_workgroup_count_z",
    ]),
    (Only(1), &["memory_ordered", ".mem_ordered", "is_ptr64", "private_element_size"]),
    (Only(256), &["kernel_code_entry_byte_offset"]),
    // Scheduling, occupancy, statistics, versions, and hints for tools.
    (NoBearing, &[
        "forward_progress", ".forward_progress", "round_robin_scheduling", "inst_pref_size", "priority",
        "kernel_code_prefetch_byte_size", "granulated_lds_size", "amd_code_version_major", "amd_code_version_minor",
        "is_debug_enabled", "reserved_vgpr_first", "reserved_vgpr_count", "reserved_sgpr_first", "reserved_sgpr_count",
        "debug_wavefront_private_segment_offset_sgpr", "debug_private_segment_buffer_sgpr", "call_convention",
        "runtime_loader_kernel_symbol", ".sgpr_count", ".vgpr_count", ".agpr_count", ".sgpr_spill_count",
        ".vgpr_spill_count", ".language", ".language_version", ".vec_type_hint", ".workgroup_size_hint", ".type_name",
        ".value_type", "amdhsa.version", ".internal_pipeline_hash", ".shaders", ".shader_functions",
    ]),
];

fn account(field: &str) -> Option<Account> {
    FIELDS.iter().find(|(_, names)| names.contains(&field)).map(|&(account, _)| account)
}

/// Where settings come from, which decides what to make of a key that the table lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Descriptor,
    Metadata,
    /// The driver's own settings are among these, and IR says nothing of them.
    Config,
}

pub fn compare(before: Before, after: Assembly) -> Vec<Obligation> {
    let (code, ir) = match before {
        Before::Code(code) => (Some(code), None),
        Before::Ir(ir) => (None, Some(ir)),
    };
    let Some(own) = own_descriptor(after) else {
        // Code that was cut out of its file has lost its settings, and is meant for the other side's.
        let old = code.map(|code| &code.function.config).filter(|config| !config.is_empty());
        let old = old.filter(|_| !after.function.config.is_empty());
        return compare_settings(Source::Config, old, &after.function.config, ir);
    };
    let numbers = |fields: &BTreeMap<String, u64>| -> Settings {
        fields.iter().map(|(name, &value)| (name.clone(), value.into())).collect()
    };
    let old = code.and_then(own_descriptor);
    let mut findings =
        compare_settings(Source::Descriptor, old.map(|it| numbers(&it.fields)).as_ref(), &numbers(&own.fields), ir);
    if own.arguments.is_some() {
        let old = old.filter(|it| it.arguments.is_some());
        findings.extend(compare_settings(Source::Metadata, old.map(|it| &it.metadata), &own.metadata, ir));
        findings.extend(compare_settings(Source::Metadata, old.map(|it| &*it.file_metadata), &own.file_metadata, ir));
    }
    let unresolved = own.unresolved.iter().filter(|name| account(name) != Some(NoBearing));
    findings
        .extend(unresolved.map(|name| Obligation::Unmodelled { field: name.clone(), value: "set elsewhere".into() }));

    // The runtime adds to a dynamic stack, so that no run shows whether the fixed part is large enough.
    let stack = |fields: &BTreeMap<String, u64>| fields.get("private_segment_fixed_size").copied();
    if let (None, Some(size)) = (after.function.resources.scratch_bytes, stack(&own.fields))
        && Some(size) < old.and_then(|it| stack(&it.fields))
    {
        findings.push(Obligation::Narrowed { field: "private_segment_fixed_size".into(), value: size.to_string() });
    }
    findings.extend(ir.and_then(|ir| against_attributes(ir, after, &own.metadata)));
    findings
}

/// The other keys of one argument.
pub fn compare_argument(before: Option<&Settings>, after: &Settings) -> Vec<Obligation> {
    compare_settings(Source::Metadata, before, after, None)
}

fn compare_settings(
    source: Source,
    before: Option<&Settings>,
    after: &Settings,
    ir: Option<&LiftConfig>,
) -> Vec<Obligation> {
    let names: BTreeSet<&String> = after.keys().chain(before.into_iter().flat_map(Settings::keys)).collect();
    let check = |name: &String| {
        let own = setting(after, name);
        let is_clear = own == Some(0) || !after.contains_key(name);
        let is_same = before.is_none_or(|before| is_same(name, before, after));
        let is_fine = match account(name) {
            Some(Launch) => source != Source::Config || is_same,
            Some(Mode | Reserves | Arguments | NoBearing) => true,
            Some(Matches) => is_same,
            Some(Feature(feature)) => is_same && (is_clear || ir.is_none_or(|ir| ir.function.has_feature(feature))),
            Some(Limits) => {
                let allowed = before.map(|before| setting(before, name)).or_else(|| Some(limit_in_ir(ir?, name)));
                return (!is_clear
                    && allowed.is_some_and(|allowed| allowed.is_none_or(|it| it == 0 || own < Some(it))))
                .then(|| Obligation::Narrowed { field: name.clone(), value: describe(after.get(name)) });
            }
            Some(Only(value)) => own == Some(value) || !after.contains_key(name),
            None => match source {
                Source::Descriptor => is_clear && is_same,
                Source::Metadata => is_same && (before.is_some() || is_clear),
                Source::Config => is_same,
            },
        };
        (!is_fine).then(|| Obligation::Unmodelled { field: name.clone(), value: describe(after.get(name)) })
    };
    names.into_iter().filter_map(check).collect()
}

/// Compilers differ in which of the defaults they write out.
fn is_same(name: &str, before: &Settings, after: &Settings) -> bool {
    let default = match name {
        "workgroup_processor_mode" => 1,
        // These repeat what the descriptor or the target says.
        ".workgroup_processor_mode" | "reserve_xnack_mask" | "amdhsa.target"
            if !before.contains_key(name) || !after.contains_key(name) =>
        {
            return true;
        }
        _ => 0,
    };
    let number = |side: &Settings| if side.contains_key(name) { setting(side, name) } else { Some(default) };
    before.get(name) == after.get(name) || number(before).is_some() && number(before) == number(after)
}

fn describe(value: Option<&Value>) -> String {
    value.map_or("left out".to_owned(), |value| format!("{:.80}", value.to_string()))
}

fn limit_in_ir(ir: &LiftConfig, field: &str) -> Option<u64> {
    match ["_x", "_y", "_z"].iter().position(|axis| field.ends_with(axis)) {
        Some(axis) => ir.function.attribute("amdgpu-max-num-workgroups")?.split(',').nth(axis)?.trim().parse().ok(),
        None => ir.function.has_uniform_groups().then_some(1),
    }
}

/// What the IR settles of the fields that are otherwise the compiler's choice.
fn against_attributes(ir: &LiftConfig, after: Assembly, metadata: &Settings) -> Option<Obligation> {
    let function = ir.function;
    let has_wgp_mode = own_descriptor(after)?.fields.get("workgroup_processor_mode") == Some(&1);
    let lanes = after.module.target.wave().lanes();
    let name = metadata.get(".name").filter(|&name| *name != *function.name);
    let (field, value) = match name {
        Some(_) => (".name", describe(name)),
        // Code for CU mode leaves out what keeps the two compute units' caches coherent.
        None if has_wgp_mode && function.has_feature("+cumode") => ("workgroup_processor_mode", 1.to_string()),
        None if function.has_feature(&format!("+wavefrontsize{}", 96 - lanes)) => {
            (".wavefront_size", lanes.to_string())
        }
        None => return None,
    };
    Some(Obligation::Unmodelled { field: field.to_owned(), value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_has_one_account() {
        let names: Vec<&str> = FIELDS.iter().flat_map(|(_, names)| *names).copied().collect();
        assert_eq!(names.iter().collect::<BTreeSet<_>>().len(), names.len());
    }
}
