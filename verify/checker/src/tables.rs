//! Constant data of which a run of two files of assembly does not show all that matters.

use waveproof_ir as ir;
use waveproof_sim::asm::{Module, PLACEABLE, Placement, Segment, Visibility, plain_name};
use waveproof_sim::diagnostic::Diagnostic;

use crate::contract::Contract;
use crate::report::Obligation;
use crate::{Assembly, Options, altered, linkage, placements};

/// What stands in the way of a pass, for sides that agree on the data that their files have.
pub fn obstacle(
    sides: [Assembly; 2],
    source: Option<&ir::Module>,
    contract: &Contract,
    options: &Options,
) -> Result<Option<Obligation>, Diagnostic> {
    match folded(sides, source, contract, options) {
        None => handed_out(sides, contract, options),
        found => Ok(found),
    }
}

fn tables(code: Assembly<'_>) -> impl Iterator<Item = &Segment> {
    let named = linkage::named_by(code);
    code.module.constants.iter().filter(move |it| named.contains(plain_name(&it.name)))
}

/// The host can write a constant that it can find, as it does HIP's `__constant__`. Only the IR says whether it may.
fn folded(
    sides: [Assembly; 2],
    source: Option<&ir::Module>,
    contract: &Contract,
    options: &Options,
) -> Option<Obligation> {
    let is_open = |table: &&Segment| match source.and_then(|ir| ir.symbols.get(plain_name(&table.name))) {
        Some(symbol) => !symbol.is_fixed(),
        None => sides[0].module.linkage.symbols.get(&table.name).is_some_and(|it| {
            let is_visible = matches!(it.visibility, Visibility::Default | Visibility::Protected);
            it.is_exported() && is_visible && it.pointers.is_empty()
        }),
    };
    let mut names: Vec<&str> = sides.into_iter().flat_map(tables).filter(is_open).map(|it| &*it.name).collect();
    names.sort_unstable();
    names.dedup();
    let matters = |name: &&str| {
        let rewritten = |mut table: Segment| {
            // Small changes keep sizes and indices within reason.
            let is_chosen = table.name == *name;
            table
                .bytes
                .iter_mut()
                .filter(|_| is_chosen)
                .zip([1, 0].into_iter().cycle())
                .for_each(|(it, bit)| *it ^= bit);
            table
        };
        let modules = sides.map(|it| Module {
            constants: it.module.constants.iter().cloned().map(rewritten).collect(),
            ..it.module.clone()
        });
        let [before, after] = [0, 1].map(|side| Assembly { module: &modules[side], ..sides[side] });
        altered::fails([&before, &after], contract, options)
    };
    let name = names.into_iter().find(matters)?;
    // Sides that pass only by their IR differ whatever the data.
    (!altered::fails([&sides[0], &sides[1]], contract, options)).then(|| Obligation::FoldsConstant(name.to_owned()))
}

/// Whoever gets a table's address may read all of it. That address gets out if moving the table changes a result.
fn handed_out(
    [before, after]: [Assembly; 2],
    contract: &Contract,
    options: &Options,
) -> Result<Option<Obligation>, Diagnostic> {
    let is_changed = |new: &&Segment| {
        before.module.constants.iter().any(|old| old.name == new.name && !new.bytes.starts_with(&old.bytes))
    };
    for table in tables(after).filter(is_changed) {
        let name = plain_name(&table.name);
        let placement = Placement([(name.to_owned(), PLACEABLE.start)].into());
        if placements::with_placed([after], &placement, |[moved]| {
            Ok(altered::fails([&after, &moved], contract, options))
        })? {
            return Ok(Some(Obligation::HandsOutTable(name.to_owned())));
        }
    }
    Ok(None)
}
