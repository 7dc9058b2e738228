//! The ways of naming a symbol that the linker refuses in a code object, which is a shared library.

use waveproof_ir::address_space::LOCAL;
use waveproof_sim::asm::{Definition, Visibility, plain_name};

use super::{Before, Obligation};
use crate::Assembly;

const RELATIVE: &str = "@rel32";
const ABSOLUTE: &str = "@abs32";

pub fn refused(before: Before, after: Assembly) -> Option<Obligation> {
    let is_hsa = after.module.linkage.target_id.as_ref().is_some_and(|id| id.contains("amdhsa"));
    let is_refused = |symbol: &str, kind: &str| match before {
        Before::Ir(ir) => {
            let name = plain_name(symbol);
            let is_fixed = ir.module.globals.get(name).is_some_and(|it| it.space == LOCAL || it.addresses.is_some());
            let of_data = ir.module.symbols.get(name).map(|it| it.linkage.clone());
            let linkage = of_data.or_else(|| Some(ir.module.function(name)?.linkage())).filter(|_| !is_fixed);
            linkage.is_some_and(|it| if kind == ABSOLUTE { is_hsa } else { it.is_preemptible() })
        }
        Before::Code(code) => {
            let own = after.module.linkage.symbols.get(symbol);
            let is_bound = own
                .is_some_and(|it| it.visibility != Visibility::Default || it.definition.is_some() && !it.is_exported());
            let is_lds = own.is_some_and(|it| matches!(it.definition, Some(Definition::Lds { .. })));
            let had = |wanted: &str| uses(code).any(|(old, rest)| old == symbol && rest.starts_with(wanted));
            let is_wrong = match kind {
                ABSOLUTE => is_hsa && !is_lds && (had("@gotpcrel") || had(RELATIVE)),
                _ => after.module.linkage.is_whole && !is_bound && had("@gotpcrel"),
            };
            is_wrong && !had(kind)
        }
    };
    uses(after).find_map(|(symbol, rest)| {
        let kind = [RELATIVE, ABSOLUTE].into_iter().find(|kind| rest.starts_with(kind))?;
        is_refused(symbol, kind).then(|| Obligation::Relocation { symbol: symbol.to_owned(), kind })
    })
}

/// Each symbol that has a relocation, with what follows it.
fn uses(code: Assembly<'_>) -> impl Iterator<Item = (&str, &str)> {
    code.instructions().iter().flat_map(|it| it.symbols()).filter_map(|text| Some(text.split_at(text.find('@')?)))
}
