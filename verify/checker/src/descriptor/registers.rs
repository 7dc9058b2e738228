//! Registers that code uses without declaring them. The lifter halts at those that rounding up does not give it.

use waveproof_sim::asm::{Allocation, extra_sgprs};
use waveproof_sim::reg::{Reg, RegRange, Regs};
use waveproof_sim::target::{Feature, Target, Wave};
use waveproof_sim::uop::Program;

use super::Obligation;
use super::declared::{pal_function, resource};
use crate::contract::Kind;
use crate::{Assembly, Pair};

/// AFTER's, less the kinds that BEFORE has too.
pub fn shortfalls(pair: &Pair) -> impl Iterator<Item = Obligation> {
    let [before, after] = [0, 1].map(|side| match pair.subjects[side].as_assembly() {
        Some(code) => {
            let of_launch = [too_many_for_a_group(code), too_few_initial_sgprs(code)];
            [&undeclared(code, &pair.programs[side])[..], &of_launch].concat()
        }
        None => Vec::new(),
    });
    after
        .into_iter()
        .enumerate()
        .filter_map(move |(kind, own)| own.filter(|_| !matches!(before.get(kind), Some(Some(_)))))
}

fn undeclared(code: Assembly, program: &Program) -> [Option<Obligation>; 9] {
    let resources = &code.function.resources;
    let [pal_vgprs, pal_sgprs] = [".vgpr_count", ".sgpr_count"].map(|key| pal_function(code, key));
    if resources.vgprs.is_none() && resources.sgprs.is_none() && resource(code, "num_vgpr").or(pal_vgprs).is_none() {
        return Default::default();
    }
    // The blocks include those of the functions that it calls.
    let instructions = program.blocks.iter().flat_map(|block| &code.module.instructions[block.instructions.clone()]);
    let named: Regs = instructions.flat_map(|it| it.named_ranges()).flat_map(RegRange::regs).collect();
    let count =
        |file: fn(u8) -> Reg, size: u8| (0..=size).rfind(|&n| named.has(file(n))).map_or(0, |n| u64::from(n) + 1);
    let short = |file, used: u64, declared: Option<u64>| {
        declared.filter(|&declared| declared < used).map(|declared| Obligation::Undeclared { file, used, declared })
    };
    let declared = |file: Option<Allocation>| file.map(|it| it.declared);
    let names = |low, high| named.has(low) || named.has(high);
    let sgprs = count(Reg::S, Reg::SGPRS - 1);
    let extra =
        extra_sgprs(code.module.target, names(Reg::VccLo, Reg::VccHi), names(Reg::FlatScratchLo, Reg::FlatScratchHi));
    let told = |field, used: u64| {
        let declared = resource(code, field).filter(|&declared| declared < used)?;
        Some(Obligation::Understated { field, used, declared })
    };
    [
        told("num_vgpr", count(Reg::V, u8::MAX)),
        told("num_agpr", count(Reg::A, u8::MAX)),
        told("numbered_sgpr", sgprs),
        told("uses_vcc", names(Reg::VccLo, Reg::VccHi).into()),
        told("uses_flat_scratch", names(Reg::FlatScratchLo, Reg::FlatScratchHi).into()),
        short("VGPRs", count(Reg::V, u8::MAX), declared(resources.vgprs).or(pal_vgprs)),
        short("AGPRs", count(Reg::A, u8::MAX), declared(resources.agprs)),
        short("SGPRs", sgprs, declared(resources.sgprs).or(pal_sgprs)),
        short("SGPRs with VCC and FLAT_SCRATCH", sgprs + extra, resources.total_sgprs),
    ]
}

fn too_many_for_a_group(code: Assembly) -> Option<Obligation> {
    let descriptor = code.function.descriptor.as_ref()?;
    let required = descriptor.required_group_size.map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
    let (work_items, count) = (required.or(descriptor.max_group_size)?, *descriptor.fields.get("next_free_vgpr")?);
    (!fits(code.module.target, code.function.resources.is_cu_mode, work_items, count))
        .then(|| Obligation::Narrowed { field: "next_free_vgpr".into(), value: count.to_string() })
}

/// A kernel gets as many VGPRs as the functions that it calls, so those must leave room for its group too.
pub fn too_many_for_callers(pair: &Pair, after: Assembly) -> Option<Obligation> {
    let function = pair.subjects[0].as_ir().filter(|_| pair.contract.kind == Kind::Function)?.function;
    // llc may work out a local function's groups from its callers, and lets a wish for few waves override the default.
    let is_open = function.linkage().is_local() || function.attribute("amdgpu-waves-per-eu").is_some();
    let work_items = function.max_group_size().or((!is_open).then(|| function.group_sizes()[1]))?;
    let named = after.instructions().iter().flat_map(|it| it.named_ranges()).flat_map(RegRange::regs);
    let used = named.filter_map(|reg| if let Reg::V(n) = reg { Some(u64::from(n) + 1) } else { None }).max()?;
    (!fits(after.module.target, function.has_feature("+cumode"), work_items, used))
        .then_some(Obligation::TooManyVgprs { used, work_items })
}

/// All the waves of a group share the registers of one compute unit, or of one work-group processor.
fn fits(target: Target, is_cu_mode: bool, work_items: u32, vgprs: u64) -> bool {
    let lanes = target.wave().lanes() as u64;
    let simds = if is_cu_mode && target.has(Feature::WgpMode) { 2 } else { 4 };
    vgprs.saturating_mul(u64::from(work_items).div_ceil(lanes * simds) * lanes) <= target.most_vgpr_words()
}

/// LLVM's FeatureUserSGPRInit16Bug.
fn too_few_initial_sgprs(code: Assembly) -> Option<Obligation> {
    let target = code.module.target;
    let has_bug = matches!(target.name(), "gfx1100" | "gfx1102" | "gfx11-generic") && target.wave() == Wave::W32;
    // A descriptor that is only our guess has no counts.
    let descriptor =
        code.function.descriptor.as_ref().filter(|it| has_bug && it.fields.contains_key("next_free_vgpr"))?;
    let field = |name: &str| descriptor.fields.get(name).copied();
    let is_on = |name| field(&format!("system_sgpr_workgroup_{name}")).map_or(name == "id_x", |value| value != 0);
    let system = ["id_x", "id_y", "id_z", "info"].into_iter().filter(|&name| is_on(name)).count() as u64;
    let count = field("user_sgpr_count").unwrap_or(descriptor.implied_user_sgprs()).saturating_add(system);
    (count < 16).then_some(Obligation::TooFewInitialSgprs(count))
}
