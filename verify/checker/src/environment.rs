//! What BEFORE says of the launches and the pointers that AFTER has to cope with.

use std::collections::BTreeSet;

use waveproof_ir::abi::FRAME_BYTES;
use waveproof_ir::address_space::{FLAT, LOCAL, PRIVATE};
use waveproof_ir::lift::LiftConfig;
use waveproof_ir::{Prim, Root};
use waveproof_sim::asm::Encoding;
use waveproof_sim::lift::{DynamicLds, Environment, Probe};

use crate::subject::Before;
use crate::{Assembly, Subject};

/// The environment in which to lift one side.
pub fn environment(subjects: [&dyn Subject; 2], side: usize) -> Environment {
    let known = match (Before::of(subjects[0]), subjects[1].as_assembly()) {
        (Some(Before::Code(before)), Some(after)) if side == 1 => Environment {
            dynamic_lds: dynamic_lds(before, after),
            is_one_wave: before.function.is_one_wave(before.module.target),
            ..Environment::default()
        },
        (Some(Before::Ir(config)), Some(after)) if side == 1 => of_ir(config, after),
        _ => Environment::default(),
    };
    Environment { is_cautious: true, probe: [Probe::Before, Probe::After][side], ..known }
}

/// Nothing in a file shows whether its kernel counts on dynamic LDS, so AFTER is held only to what BEFORE reserves.
fn dynamic_lds(before: Assembly, after: Assembly) -> DynamicLds {
    let callable = before.module.functions.iter().filter(|function| function.descriptor.is_none());
    let mut code = callable.chain([before.function]).flat_map(|it| before.module.instructions_of(it));
    match before.function.resources.lds_bytes {
        None => DynamicLds::Any,
        Some(_) if !code.any(|it| matches!(it.encoding, Encoding::Ds | Encoding::Flat)) => DynamicLds::Bytes(0),
        Some(size) => after_static_lds(size, after),
    }
}

fn after_static_lds(size: u64, after: Assembly) -> DynamicLds {
    match after.function.resources.lds_bytes {
        Some(own) if own < size => DynamicLds::ExpectedAt(size.min(u32::MAX.into()) as u32),
        _ => DynamicLds::Any,
    }
}

fn of_ir(config: &LiftConfig, after: Assembly) -> Environment {
    let function = config.function;
    let Ok(body) = &function.body else { return Environment::default() };
    let size_in_lds =
        |name: &str| config.module.globals.get(name).filter(|it| it.space == LOCAL).map(|global| global.ty.size());
    // The address spaces in which pointers lead to what the function does not allocate, and its variables in LDS.
    let (mut foreign, mut variables) = (BTreeSet::new(), BTreeSet::new());
    for address in body.instructions.iter().flat_map(|instruction| instruction.addresses()) {
        let Some(Prim::Pointer(space @ (FLAT | LOCAL | PRIVATE))) = address.ty.prim() else { continue };
        for root in body.roots(address) {
            match root {
                Root::Alloca(_) => {}
                Root::Global(name) if size_in_lds(&name) == Some(0) => _ = foreign.insert(LOCAL),
                Root::Global(name) => _ = variables.insert(name),
                _ => _ = foreign.insert(space),
            }
        }
    }
    // Outside HSA and PAL, a variable may be left for the driver's linker to place and to count.
    let mut symbols = after.module.instructions_of(after.function).iter().flat_map(|it| it.symbols());
    let dynamic_lds = match foreign.contains(&LOCAL) {
        _ if symbols.any(|symbol| symbol.contains("@abs32")) => DynamicLds::Any,
        true => {
            after_static_lds(variables.iter().filter_map(|name| size_in_lds(name)).fold(0, u64::saturating_add), after)
        }
        false => DynamicLds::Bytes(0),
    };
    Environment {
        dynamic_lds,
        has_foreign_flat_pointers: foreign.contains(&FLAT),
        foreign_scratch: (foreign.contains(&PRIVATE) || foreign.contains(&FLAT)).then_some(FRAME_BYTES as u32),
        has_stray_stores: body.instructions.iter().any(|it| it.stores_nowhere(body).is_some()),
        is_cu_mode: function.has_feature("+cumode"),
        is_one_wave: function.is_one_wave(after.module.target.wave()),
        has_wide_scratch_elements: ["+max-private-element-size-8", "+max-private-element-size-16"]
            .iter()
            .any(|it| function.has_feature(it)),
        requires_alignment: function.has_feature("-unaligned-access-mode"),
        ..Environment::default()
    }
}
