//! Checking a whole file against one of LLVM IR.

use rayon::prelude::*;
use waveproof_ir as ir;
use waveproof_sim::asm;
use waveproof_sim::diagnostic::Diagnostic;

use super::{IrFunction, Origin};
use crate::contract::Request;
use crate::{Assembly, Options, Report, Verdict, linkage, signature};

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
        return Ok(vec![check(signature::find(ir, only)?, snippet)?]);
    }
    let by_name = code.functions.iter().filter_map(|function| Some((function.name.as_deref()?, function))).collect();
    let mut reports = check_namesakes(ir, (code.source.name(), by_name), only, check)?;
    let chosen = only.map(|name| code.choose_function(Some(name))).transpose()?;
    let names = chosen.map(|function| linkage::needed_by(Assembly { module: code, function }));
    linkage::account_for(linkage::against_ir(ir, code, names.as_ref()), code, options, &mut reports);
    Ok(reports)
}

pub(super) fn check_namesakes<T: Sync>(
    ir: &ir::Module,
    (other_file, others): (&str, rustc_hash::FxHashMap<&str, &T>),
    only: Option<&str>,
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
        None => Ok(Report {
            name: function.name.clone(),
            ..Report::new(Verdict::Unknown, format!("it is only in {}", ir.source.name()))
        }),
    };
    functions.par_iter().map(check_one).collect::<Vec<_>>().into_iter().collect()
}
