//! Checking again with code and data elsewhere, since a loader gives a symbol no more alignment than it asks for.
//!
//! A first check has each symbol on a page boundary. Each further [`Pattern`] is a whole check, with its own proof, at
//! addresses that between them give every bit above the alignment both values, carry into the high word, and leave
//! nothing mapped past an object's end. That is a sample of the addresses, and `assumed` says so.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_ir::{self as ir, address_space};
use waveproof_sim::asm::{Definition, Module, PLACEABLE, Placement, plain_name};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::layout::PAGE_BYTES;

use crate::contract::Precondition;
use crate::proof::{Limit, Settings};
use crate::report::{Assumed, Cause, Note};
use crate::{Assembly, Options, Report, Verdict, code_address, linkage};

/// Each object gets a multiple of this to itself, while they last.
const BOUNDARY: u64 = 1 << 32;
/// A symbol that is larger, or aligned to more, stays where it is.
const MAX_BYTES: u64 = 1 << 28;
/// Carries make a proof harder than it is on a page boundary, so it gets this many times the work.
const PROOF_FACTOR: u64 = 8;
const WORD_BYTES: u64 = 4;

/// One side of a check.
#[derive(Clone, Copy)]
pub enum Side<'m> {
    Code(Assembly<'m>),
    Ir(&'m ir::Module, &'m ir::Function),
}

/// Where an object stands to its boundary.
#[derive(Clone, Copy)]
enum Pattern {
    /// As late as it can start below it, so that all the bits are set.
    Across,
    /// It ends there, at the end of a page.
    Before,
    /// The bits alternate, and those of neighbours are opposite.
    Striped,
}

#[derive(Clone, Copy)]
struct Extent {
    bytes: u64,
    alignment: u64,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Code,
    Constant,
    Variable,
    /// Another file defines it, and nothing says how that aligns it.
    Foreign,
}

/// Takes a pass at the usual addresses, and returns the worst of it and of what `check` says of other placements.
/// `source` is the IR of two sides of assembly.
pub fn sweep(
    sides: [Side; 2],
    source: Option<&ir::Module>,
    options: &Options,
    mut report: Report,
    check: impl Fn(&Placement, &Options) -> Result<Report, Diagnostic>,
) -> Result<Report, Diagnostic> {
    let named: BTreeSet<String> = sides.into_iter().filter(|_| report.passes()).flat_map(names).collect();
    if named.is_empty() {
        return Ok(report);
    }
    let extents = extents(sides, source);
    let kinds: Vec<Kind> = named.iter().filter_map(|name| Some(extents.get(name.as_str())?.kind)).collect();
    let patterns = match () {
        () if kinds.is_empty() => return Ok(report),
        () if kinds.iter().all(|&kind| kind == Kind::Code) => &[Pattern::Across][..],
        () => &[Pattern::Across, Pattern::Before, Pattern::Striped],
    };
    let mut count = 1;
    for &pattern in patterns {
        let options = Options {
            proof: options.proof.filter(|_| report.verdict == Verdict::Proved).map(with_more_work),
            smt_lib: false,
            ..options.clone()
        };
        let check_with = |foreign_alignment| {
            let mut placement = place(&extents, pattern, foreign_alignment);
            let mut found = check(&placement, &options)?;
            if let Some(counterexample) = &mut found.counterexample {
                let is_own = |name: &str| {
                    sides.iter().any(|it| matches!(it, Side::Code(code) if code.function.name.as_deref() == Some(name)))
                };
                placement.0.retain(|name, _| named.contains(name) || is_own(name));
                counterexample.state.symbols = placement;
            }
            Ok::<_, Diagnostic>(found)
        };
        let mut other = check_with(WORD_BYTES)?;
        if other.verdict == Verdict::Different && kinds.contains(&Kind::Foreign) {
            let aligned = check_with(PAGE_BYTES)?;
            let reason = Cause::ForeignAlignment(other.reason);
            other = if aligned.verdict == Verdict::Different {
                aligned
            } else {
                Report { trials: 1, ..Report::unknown(reason) }
            };
        }
        match other.verdict {
            // BEFORE itself needs more alignment than this.
            Verdict::Unknown if other.trials == 0 => continue,
            Verdict::Unknown | Verdict::Different => {
                other.notes.push(Note::OnlyWhenPlaced);
                other.assumed.retain(|it| !matches!(it, Assumed::Precondition(Precondition::FixedImage)));
                return Ok(Report { name: report.name, smt_lib: report.smt_lib, ..other });
            }
            Verdict::Tested if report.verdict == Verdict::Proved => {
                (report.verdict, report.reason, report.trials) = (other.verdict, other.reason, other.trials)
            }
            Verdict::Tested | Verdict::Proved => {}
        }
        count += 1;
    }
    if count > 1 {
        report.assumed.retain(|it| !matches!(it, Assumed::Precondition(Precondition::FixedImage)));
        report.assumed.push(Assumed::Placements(count));
    }
    Ok(report)
}

fn with_more_work(settings: Settings) -> Settings {
    let Limit::Work(work) = settings.limit else { return settings };
    Settings { limit: Limit::Work(work.saturating_mul(PROOF_FACTOR)), ..settings }
}

/// Runs `check` on the same functions, with their files linked again.
pub fn with_placed<const N: usize, T>(
    codes: [Assembly; N],
    placement: &Placement,
    check: impl FnOnce([Assembly; N]) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let modules = codes.iter().map(|code| code.module.placed(placement)).collect::<Result<Vec<_>, _>>()?;
    check(std::array::from_fn(|n| Assembly { module: &modules[n], function: codes[n].function }))
}

fn names(side: Side) -> BTreeSet<String> {
    match side {
        Side::Code(code) if code_address::takes_addresses(code) && !code.module.lacks_data => linkage::named_by(code),
        Side::Code(_) => BTreeSet::new(),
        Side::Ir(_, function) => function.named_globals().into_iter().map(str::to_owned).collect(),
    }
}

/// Those of the whole files, so that all their functions share the same few placements.
fn extents<'m>(sides: [Side<'m>; 2], source: Option<&'m ir::Module>) -> BTreeMap<&'m str, Extent> {
    let of_side = |side: Side<'m>| match side {
        Side::Code(code) => of_code(code.module),
        Side::Ir(module, _) => of_ir(module),
    };
    let modules = sides.iter().filter_map(|it| if let Side::Ir(module, _) = *it { Some(module) } else { None });
    let declarations: Vec<&ir::Module> = modules.chain(source).collect();
    let mut extents = BTreeMap::<&str, Extent>::new();
    for (name, new) in source.map(of_ir).into_iter().flatten().chain(sides.into_iter().flat_map(of_side)) {
        match extents.get_mut(name) {
            // With IR, a foreign symbol that is no variable in global memory is a function, or in LDS.
            None if new.kind == Kind::Foreign && !declarations.is_empty() => {}
            None => _ = extents.insert(name, new),
            Some(_) if new.kind == Kind::Foreign => {}
            // Each side has its own copy of a constant, which BEFORE aligns as it asks. They must share the others.
            Some(old) => {
                let alignment =
                    if new.kind == Kind::Constant { new.alignment } else { old.alignment.max(new.alignment) };
                *old = Extent { bytes: old.bytes.max(new.bytes), alignment, kind: new.kind };
            }
        }
    }
    extents.retain(|_, it| it.bytes.max(it.alignment) <= MAX_BYTES);
    extents
}

fn of_code(module: &Module) -> Vec<(&str, Extent)> {
    // An excerpt may have lost its directives.
    let least = if module.linkage.is_whole { 1 } else { WORD_BYTES };
    let alignment = |name: &str, wanted| {
        module.linkage.symbols.get(name).filter(|it| it.definition == Some(wanted)).map(|it| it.alignment.max(least))
    };
    let functions = module.functions.iter().filter(|it| !it.range.is_empty()).filter_map(|function| {
        let (name, addresses) = (function.name.as_deref()?, &module.addresses[function.range.clone()]);
        let bytes = addresses[addresses.len() - 1] - addresses[0] + PAGE_BYTES;
        Some((name, Extent { bytes, alignment: alignment(name, Definition::Code)?.max(WORD_BYTES), kind: Kind::Code }))
    });
    let objects = module.data.iter().filter_map(|it| {
        let kind = if it.writable { Kind::Variable } else { Kind::Constant };
        Some((
            &*it.name,
            Extent { bytes: it.bytes.len() as u64, alignment: alignment(&it.name, Definition::Data)?, kind },
        ))
    });
    let foreign =
        module.externals.keys().map(|name| (&**name, Extent { bytes: PAGE_BYTES, alignment: 1, kind: Kind::Foreign }));
    functions.chain(objects).chain(foreign).map(|(name, extent)| (plain_name(name), extent)).collect()
}

fn of_ir(module: &ir::Module) -> Vec<(&str, Extent)> {
    let is_loaded = |space| [address_space::FLAT, address_space::GLOBAL, address_space::CONSTANT].contains(&space);
    let globals = module.globals.iter().filter(|(_, it)| is_loaded(it.space) && it.addresses.is_none());
    let extent = |it: &ir::Global| {
        let kind = if it.bytes.is_some() { Kind::Constant } else { Kind::Variable };
        Extent {
            bytes: Some(it.ty.size()).filter(|&size| size > 0).unwrap_or(PAGE_BYTES),
            alignment: it.align.max(1),
            kind,
        }
    };
    globals.map(|(name, it)| (plain_name(name), extent(it))).collect()
}

fn place(extents: &BTreeMap<&str, Extent>, pattern: Pattern, foreign_alignment: u64) -> Placement {
    // Functions, and objects for which no boundary is left, follow one another below the first.
    let mut boundaries = (PLACEABLE.start + 2 * BOUNDARY..PLACEABLE.end).step_by(BOUNDARY as usize);
    let (mut next, mut addresses) = (PLACEABLE.start, BTreeMap::new());
    for (index, (&name, extent)) in extents.iter().enumerate() {
        let alignment = if extent.kind == Kind::Foreign { foreign_alignment } else { extent.alignment };
        let below = match pattern {
            Pattern::Across => alignment,
            // Whole words, in case BEFORE counts on them without saying so.
            Pattern::Before => extent.bytes.next_multiple_of(alignment.max(WORD_BYTES)),
            Pattern::Striped => (0x0555_5555u64 << (index % 2)).next_multiple_of(alignment),
        };
        let address = match (extent.kind != Kind::Code).then(|| boundaries.next()).flatten() {
            Some(boundary) => boundary - below,
            None => {
                let unit = alignment.max(PAGE_BYTES);
                let address = next.next_multiple_of(unit) + unit - below % unit;
                next = address + extent.bytes + PAGE_BYTES;
                if next > PLACEABLE.start + BOUNDARY {
                    continue;
                }
                address
            }
        };
        addresses.insert(name.to_owned(), address);
    }
    Placement(addresses)
}
