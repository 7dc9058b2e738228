//! How a function is launched: kernel descriptors, their older form, metadata, and Mesa's and PAL's registers.

pub(super) mod bits;
mod config;
mod kernel_code;
mod resources;

use std::collections::BTreeMap;
use std::slice::Iter;

pub use resources::extra_sgprs;
use rustc_hash::FxHashMap;

use self::config::Config;
use super::cursor::{Cursor, lower_case};
use super::statement::Statement;
use super::symbols::Symbols;
use super::{Descriptor, Function, Resources, Result, expression, metadata};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::Target;

/// Each field's name and expression. They may use symbols that are set further down.
type Fields = Vec<(String, Span)>;

#[derive(Default)]
pub(super) struct Launches<'a> {
    descriptors: Vec<(&'a str, Span, Fields)>,
    /// By the index of the function.
    kernel_codes: Vec<(usize, Fields)>,
    configs: Vec<(usize, Vec<Span>)>,
    /// The words of `.AMDGPU.config` for the next function: registers and their values in turn.
    pub config: Vec<Span>,
    pub metadata: Vec<Span>,
    pub pal_metadata: Vec<Span>,
}

impl<'a> Launches<'a> {
    pub fn start_function(&mut self, index: usize) {
        if !self.config.is_empty() {
            self.configs.push((index, std::mem::take(&mut self.config)));
        }
    }

    pub fn read_descriptor(&mut self, mut name: Cursor<'a>, statements: &mut Iter<Statement>) -> Result<()> {
        let start = name.at();
        let (kernel, span) = (name.symbol()?, name.since(start));
        let fields = read_block(".end_amdhsa_kernel", &span, statements, |statement| match statement {
            Statement::Directive { name, arguments, .. } => {
                Some((lower_case(name).strip_prefix(".amdhsa_")?.to_owned(), arguments.clone()))
            }
            _ => None,
        })?;
        self.descriptors.push((kernel, span, fields));
        Ok(())
    }

    pub fn read_kernel_code(&mut self, function: usize, span: &Span, statements: &mut Iter<Statement>) -> Result<()> {
        let fields = read_block(".end_amd_kernel_code_t", span, statements, |statement| match statement {
            Statement::Assignment { name, value } => Some(((*name).to_owned(), value.clone())),
            _ => None,
        })?;
        self.kernel_codes.push((function, fields));
        Ok(())
    }

    pub fn apply(self, functions: &mut [Function], symbols: &Symbols<'a>, target: Target) -> Result<()> {
        let evaluate = |span: &Span| {
            let value = expression::evaluate(&mut symbols.cursor(span), &mut symbols.constants())?;
            Ok(value.known().map(|number| number as u64))
        };
        let descriptor_of = |written: Fields| -> Result<Descriptor> {
            let (mut fields, mut unresolved) = (BTreeMap::new(), Vec::new());
            for (name, span) in written {
                match evaluate(&span)? {
                    Some(value) => _ = fields.insert(name, value),
                    None => unresolved.push(name),
                }
            }
            Ok(Descriptor { fields, unresolved, ..Descriptor::default() })
        };
        for (index, words) in self.configs {
            let mut registers = Vec::new();
            for pair in words.chunks_exact(2) {
                registers.extend(evaluate(&pair[0])?.zip(Some(evaluate(&pair[1])?)));
            }
            Config::of_mesa(&registers, target).into_iter().for_each(|config| config.describe(&mut functions[index]));
        }
        for (index, fields) in self.kernel_codes {
            functions[index].descriptor = Some(kernel_code::translate(descriptor_of(fields)?, target));
        }
        if !(self.descriptors.is_empty() && self.metadata.is_empty() && self.pal_metadata.is_empty()) {
            let mut by_name: FxHashMap<_, _> =
                functions.iter_mut().filter_map(|it| Some((it.name.clone()?, it))).collect();
            for (name, span, fields) in self.descriptors {
                let missing = || Diagnostic::at(span, format!("there is no function `{name:.80}` for this descriptor"));
                let is_unlisted = !self.metadata.is_empty();
                by_name.get_mut(name).ok_or_else(missing)?.descriptor =
                    Some(Descriptor { is_unlisted, ..descriptor_of(fields)? });
            }
            for span in &self.metadata {
                for kernel in metadata::kernels(symbols.cursor(span))? {
                    if let Some(descriptor) = by_name.get_mut(kernel.function()).and_then(|it| it.descriptor.as_mut()) {
                        kernel.describe(descriptor);
                    }
                }
            }
            for span in &self.pal_metadata {
                for (name, stage) in metadata::pal_stages(symbols.cursor(span))? {
                    by_name.entry(name).and_modify(|function| Config::of_pal(stage, target).describe(function));
                }
            }
        }
        for function in functions {
            // Mesa's kernels have both, and the descriptor says it all.
            let Some(descriptor) = &function.descriptor else { continue };
            function.mode = Some(bits::mode(|name| descriptor.fields.get(name).copied()));
            function.resources = Resources::of_kernel(descriptor, target);
            function.config.clear();
        }
        Ok(())
    }
}

/// Gives a kernel that has no descriptor its namesake's. Without one, its first registers would mean something else.
///
/// A replacement has to make do with the resources of the original, but not the other way round.
pub(super) fn lend(lenders: &[Function], borrowers: &mut [Function], are_replacements: bool) {
    let kernels = lenders.iter().filter_map(|it| Some((&it.name, (it.descriptor.as_ref()?, it))));
    let kernels: FxHashMap<_, _> = kernels.collect();
    // A file's only function needs no name.
    let only = match (lenders, &*borrowers) {
        ([lender], [Function { name: None, .. }]) => Some(&lender.name),
        _ => None,
    };
    for borrower in borrowers.iter_mut().filter(|it| it.descriptor.is_none()) {
        if let Some(&(descriptor, lender)) = kernels.get(only.unwrap_or(&borrower.name)) {
            borrower.descriptor = Some(Descriptor { is_borrowed: true, ..descriptor.clone() });
            borrower.mode = borrower.mode.or(lender.mode);
            borrower.config.clear();
            if are_replacements {
                borrower.resources = lender.resources.clone();
            }
        }
    }
}

fn read_block(
    closer: &str,
    opener: &Span,
    statements: &mut Iter<Statement>,
    field: impl Fn(&Statement) -> Option<(String, Span)>,
) -> Result<Fields> {
    let mut fields = Vec::new();
    for statement in statements {
        match (statement, field(statement)) {
            (Statement::Directive { name, .. }, _) if name.eq_ignore_ascii_case(closer) => return Ok(fields),
            (_, Some(field)) => fields.push(field),
            (_, None) => break,
        }
    }
    Err(Diagnostic::at(opener.clone(), format!("expected only fields from here to `{closer}`")))
}
