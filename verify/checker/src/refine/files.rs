//! Checking a whole file against one of LLVM IR.

use waveproof_ir as ir;
use waveproof_sim::asm;
use waveproof_sim::diagnostic::Diagnostic;

use super::{IrFunction, Origin};
use crate::contract::Request;
use crate::functions::check_each;
use crate::inference::signature;
use crate::report::Cause;
use crate::{Assembly, Options, Report, linkage};

/// Checks each function that the IR defines against its namesake in the code, or only the one named.
pub fn check_against_ir(
    ir: &ir::Module,
    code: &asm::Module,
    only: Option<&str>,
    request: &Request,
    options: &Options,
) -> Result<Vec<Report>, Diagnostic> {
    let origin = Origin::default();
    let check = |function: &ir::Function, compiled: &asm::Function| {
        Ok(IrFunction::new(ir, function, &origin)
            .check(Assembly { module: code, function: compiled }, request, options)?
            .report)
    };
    code.require_instructions()?;
    if let [snippet @ asm::Function { name: None, .. }] = &code.functions[..] {
        return check_each(&[signature::find(ir, only)?], options, |function| check(function, snippet));
    }
    let by_name = code.functions.iter().filter_map(|function| Some((function.name.as_deref()?, function))).collect();
    let mut reports = check_namesakes(ir, (code.source.name(), by_name), only, options, check)?;
    let chosen = only.map(|name| code.choose_function(Some(name))).transpose()?;
    let names = chosen.map(|function| linkage::needed_by(Assembly { module: code, function }));
    linkage::account_for(linkage::against_ir(ir, code, names.as_ref()), code, options, &mut reports);
    Ok(reports)
}

pub(super) fn check_namesakes<T: Sync>(
    ir: &ir::Module,
    (other_file, others): (&str, rustc_hash::FxHashMap<&str, &T>),
    only: Option<&str>,
    options: &Options,
    check: impl Fn(&ir::Function, &T) -> Result<Report, Diagnostic> + Sync,
) -> Result<Vec<Report>, Diagnostic> {
    let functions: Vec<_> =
        ir.functions.iter().filter(|function| only.is_none_or(|name| name == function.name)).collect();
    if !functions.iter().any(|function| others.contains_key(&*function.name)) {
        let problem = only.map_or("no function is".to_owned(), |name| format!("`{name}` is not"));
        return Err(Diagnostic::new(format!("{problem} in both {} and {other_file}", ir.source.name())));
    }
    let check_one = |function: &&ir::Function| match others.get(&*function.name) {
        Some(other) => check(function, other),
        None => Ok(Report::unknown(Cause::OnlyIn(ir.source.name().to_owned())).named(&function.name)),
    };
    check_each(&functions, options, check_one)
}
