//! What a file promises the linker and the loader, which no run of a function shows.
//!
//! BEFORE, in either form, becomes a table of `Promise`s, and one comparison holds AFTER's symbols to that. Each
//! attribute that the parser records must be the same, unless a rule in `symbol` says why it may differ.

mod of_code;
mod of_ir;
mod reach;
mod symbol;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

pub use reach::{named_by, needed_by};
use waveproof_ir::{self as ir, Part};
use waveproof_sim::asm::{Definition, Module, Symbol, Visibility, plain_name};
use waveproof_sim::state::State;

use crate::contract::{Contract, Request};
use crate::report::{Cause, Observable, Reason};
use crate::{Assembly, Counterexample, Difference, Options, Report, Verdict, altered, toolchain};

/// The starts of names that a compiler makes up or supplies to every file, and that no program looks for.
const COMPILERS_OWN: [&str; 3] = ["__hip_cuid_", "__oclc_ABI_version", "llvm."];

/// What BEFORE says of a symbol.
struct Promise<'m> {
    symbol: Cow<'m, Symbol>,
    /// Of a variable or a table.
    size: u64,
    contents: Vec<(u64, Part<'m>)>,
    /// Whether it may go once its own file has no use for it.
    is_discardable: bool,
}

trait Before {
    /// All that it defines or declares.
    fn names(&self) -> Vec<&str>;

    fn promise(&self, name: &str) -> Option<Promise<'_>>;

    /// Whether it says what sections and groups its symbols are in.
    fn has_sections(&self) -> bool;

    /// Whether what AFTER adds is sure to be new.
    fn is_whole(&self) -> bool;

    /// Whether its compiler would add or export this symbol.
    fn implies(&self, name: &str) -> bool;

    /// What AFTER changes of the file as a whole.
    fn settings(&self, after: &Module) -> Vec<Change>;
}

/// Something that is not in AFTER as it is in BEFORE.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The symbol, the section or the directive.
    name: String,
    difference: Difference,
    /// Whether any program that uses the symbol may see it. Otherwise that depends on the linker and the loader.
    is_sure: bool,
}

impl Change {
    fn new(name: &str, what: impl ToString, values: [impl ToString; 2]) -> Change {
        let difference = Difference::new(
            Observable::Interface(what.to_string()),
            values.map(|it| format!("{:.120}", it.to_string())),
        );
        Change { name: name.to_owned(), difference, is_sure: false }
    }

    /// `None` if the values are the same.
    fn of(name: &str, aspect: &str, values: [String; 2]) -> Option<Change> {
        (values[0] != values[1]).then(|| Change::new(name, format!("{aspect} of `{name:.80}`"), values))
    }

    fn sure(self) -> Change {
        Change { is_sure: true, ..self }
    }
}

/// With `only`, just the symbols of these names are compared.
pub fn of_modules(modules: &[Module; 2], only: Option<&BTreeSet<String>>) -> Vec<Change> {
    let has_descriptor =
        |module: &Module| module.linkage.symbols.values().any(|it| it.definition == Some(Definition::Descriptor));
    let is_whole = modules[1].linkage.is_whole || modules.iter().all(has_descriptor);
    compare(&of_code::Code::new(&modules[0]), &modules[1], is_whole, only)
}

pub fn against_ir(ir: &ir::Module, code: &Module, only: Option<&BTreeSet<String>>) -> Vec<Change> {
    compare(&of_ir::Ir::new(ir), code, code.linkage.is_whole, only)
}

fn compare(before: &dyn Before, module: &Module, is_whole: bool, only: Option<&BTreeSet<String>>) -> Vec<Change> {
    if module.lacks_data {
        return Vec::new();
    }
    let after = symbol::Rewrite::new(module, is_whole);
    let names: BTreeSet<&str> = match only {
        Some(names) => names.iter().map(String::as_str).collect(),
        None => before.names().into_iter().chain(module.linkage.symbols.keys().map(|it| plain_name(it))).collect(),
    };
    let names = names.into_iter().filter(|name| !COMPILERS_OWN.iter().any(|start| name.starts_with(start)));
    let promises: BTreeMap<&str, Option<Promise>> = names.map(|name| (name, before.promise(name))).collect();
    let addresses = promises.values().flatten().flat_map(|it| &it.contents).filter_map(|(_, part)| match *part {
        Part::Address(name, _) => Some(plain_name(name)),
        _ => None,
    });
    let aliased = promises.values().flatten().filter(|it| it.symbol.is_exported()).filter_map(|it| {
        if let Some(Definition::Alias(target)) = &it.symbol.definition {
            Some(plain_name(&target.symbol))
        } else {
            None
        }
    });
    let pointed_to: BTreeSet<&str> = addresses.chain(aliased).collect();
    let changes = promises.iter().filter_map(|(name, promise)| match promise {
        Some(promise) => after.breaks(name, promise, pointed_to.contains(name), before),
        None => after.adds(name).filter(|_| before.is_whole() && !before.implies(name)),
    });
    changes.chain(is_whole.then(|| before.settings(module)).into_iter().flatten()).collect()
}

/// Adds the changes to the reports on a file's functions. A function's own takes the place of a lesser verdict.
pub fn account_for(changes: Vec<Change>, after: &Module, options: &Options, reports: &mut Vec<Report>) {
    let input = changes.iter().any(|it| it.is_sure).then(|| any_input(after, options));
    let places: BTreeMap<String, usize> = reports.iter().enumerate().map(|(at, it)| (it.name.clone(), at)).collect();
    let mut others = Vec::new();
    for change in changes {
        let report = report(change, input.as_ref());
        match places.get(report.name.strip_suffix(".kd").unwrap_or(&report.name)).map(|&at| &mut reports[at]) {
            Some(own) if own.verdict < report.verdict => *own = Report { name: own.name.clone(), ..report },
            Some(_) => {}
            None => others.push(report),
        }
    }
    others.sort_by_key(|it| it.verdict != Verdict::Different);
    reports.splice(..0, others);
}

/// For checks that report only on functions: a file's first answers for all of it, and each other for what it needs.
pub fn add_to(report: Report, ir: &ir::Module, code: Assembly, options: &Options) -> Report {
    let names = (code.function.range.start > 0).then(|| needed_by(code));
    let (name, mut reports) = (report.name.clone(), vec![report]);
    account_for(against_ir(ir, code.module, names.as_ref()), code.module, options, &mut reports);
    Report { name, ..reports.into_iter().max_by_key(|it| it.verdict).expect("its own is among them") }
}

fn report(Change { name, difference, is_sure }: Change, input: Option<&State>) -> Report {
    let reason = Reason::from(Cause::Differs(difference.clone().into()));
    let report = match input.filter(|_| is_sure) {
        Some(state) => Report {
            counterexample: Some(Counterexample { state: state.clone(), differences: vec![difference] }),
            ..Report::new(Verdict::Different, reason)
        },
        None => Report::unknown(Cause::Linking(reason)),
    };
    Report { name, ..report }
}

/// A valid input of the file's first function, since no input is more to blame than another.
fn any_input(module: &Module, options: &Options) -> State {
    let of_function = |function| {
        let code = Assembly { module, function };
        altered::any_input([&code, &code], &Contract::infer([code, code], &Request::default()).ok()?, options)
    };
    module.functions.first().and_then(of_function).unwrap_or_else(|| State::new(module.target.wave()))
}

/// Whether the loader may bind it to another code object's definition.
pub(crate) fn is_preemptible(symbol: &Symbol) -> bool {
    symbol.is_exported() && symbol.visibility == Visibility::Default
}

/// Since gfx10, hardware prefetches instructions past the last, and those must be mapped.
fn lost_padding(needed: u64, after: &Module) -> Option<Change> {
    let has_text = |it: &Symbol| {
        it.definition == Some(Definition::Code) && it.section.as_ref().is_some_and(|it| it.name == ".text")
    };
    let own = after.linkage.symbols.values().any(has_text).then(|| toolchain::end_padding(after))?;
    let values = [needed, own].map(|bytes| format!("{bytes} bytes"));
    (own < needed).then(|| Change::new(".text", "the padding after the code", values))
}

/// By its name in LLVM IR.
fn find<'m>(module: &'m Module, name: &str) -> Option<&'m Symbol> {
    module.linkage.symbols.get(name).or_else(|| module.linkage.symbols.get(&format!(".L{name}")))
}

/// The first contents of each variable and table.
fn data_of(module: &Module) -> rustc_hash::FxHashMap<&str, &[u8]> {
    module.data.iter().map(|it| (plain_name(&it.name), &it.bytes[..])).collect()
}
