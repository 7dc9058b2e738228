//! How a function is launched: kernel descriptors, their older form, metadata, and Mesa's and PAL's registers.

use std::collections::BTreeMap;
use std::slice::Iter;

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, lower_case};
use super::statement::Statement;
use super::symbols::Symbols;
use super::{Descriptor, Function, Result, expression, metadata};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::{Generation, Target};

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
        // A field that names a function of another file has no value here, and is left out.
        let evaluate_all = |fields: Fields| -> Result<BTreeMap<_, _>> {
            fields
                .into_iter()
                .filter_map(|(name, span)| evaluate(&span).map(|value| Some((name, value?))).transpose())
                .collect()
        };
        let describe = |function: &mut Function, fields| {
            function.mode = Some(mode_of_fields(&fields));
            function.descriptor = Some(Descriptor { fields, ..Descriptor::default() });
        };
        for (index, words) in self.configs {
            for pair in words.chunks_exact(2) {
                const COMPUTE_PGM_RSRC1: u64 = 0xb848;
                if let (Some(COMPUTE_PGM_RSRC1), Some(value)) = (evaluate(&pair[0])?, evaluate(&pair[1])?) {
                    functions[index].mode = mode_of_rsrc1(value, target);
                }
            }
        }
        for (index, fields) in self.kernel_codes {
            describe(&mut functions[index], translate_kernel_code(evaluate_all(fields)?));
        }
        if self.descriptors.is_empty() && self.metadata.is_empty() && self.pal_metadata.is_empty() {
            return Ok(());
        }
        let mut by_name: FxHashMap<_, _> = functions.iter_mut().filter_map(|it| Some((it.name.clone()?, it))).collect();
        for (name, span, fields) in self.descriptors {
            let missing = || Diagnostic::at(span, format!("there is no function `{name:.80}` for this descriptor"));
            describe(by_name.get_mut(name).ok_or_else(missing)?, evaluate_all(fields)?);
        }
        for span in &self.metadata {
            for kernel in metadata::kernels(symbols.cursor(span))? {
                if let Some(descriptor) = by_name.get_mut(kernel.function()).and_then(|it| it.descriptor.as_mut()) {
                    kernel.describe(descriptor);
                }
            }
        }
        for span in &self.pal_metadata {
            for (name, rsrc1) in metadata::pal_stages(symbols.cursor(span))? {
                by_name.entry(name).and_modify(|function| function.mode = mode_of_rsrc1(rsrc1, target));
            }
        }
        Ok(())
    }
}

/// Gives a kernel that has no descriptor its namesake's. Without one, its first registers would mean something else.
pub(super) fn lend(lenders: &[Function], borrowers: &mut [Function]) {
    let kernels = lenders.iter().filter_map(|it| Some((&it.name, (it.descriptor.as_ref()?, it.mode))));
    let kernels: FxHashMap<_, _> = kernels.collect();
    // A file's only function needs no name.
    let only = match (lenders, &*borrowers) {
        ([lender], [Function { name: None, .. }]) => Some(&lender.name),
        _ => None,
    };
    for borrower in borrowers.iter_mut().filter(|it| it.descriptor.is_none()) {
        if let Some(&(descriptor, mode)) = kernels.get(only.unwrap_or(&borrower.name)) {
            borrower.descriptor = Some(Descriptor { is_borrowed: true, ..descriptor.clone() });
            borrower.mode = borrower.mode.or(mode);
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

/// MODE's fields as a descriptor names them, each with its lowest bit, its mask and its default.
const MODE_FIELDS: [(&str, u32, u32, u64); 6] = [
    ("float_round_mode_32", 0, 3, 0),
    ("float_round_mode_16_64", 2, 3, 0),
    ("float_denorm_mode_32", 4, 3, 0),
    ("float_denorm_mode_16_64", 6, 3, 3),
    ("dx10_clamp", 8, 1, 1),
    ("ieee_mode", 9, 1, 1),
];

fn mode_of_fields(fields: &BTreeMap<String, u64>) -> u32 {
    MODE_FIELDS
        .iter()
        .map(|&(name, shift, mask, default)| (*fields.get(name).unwrap_or(&default) as u32 & mask) << shift)
        .sum()
}

/// `None` for the zero that llc writes for a function that is no entry point.
fn mode_of_rsrc1(rsrc1: u64, target: Target) -> Option<u32> {
    // gfx12 has no such bits, and behaves much as if they were set.
    let (dx10_clamp, ieee) =
        if target.generation() >= Generation::Gfx12 { (1, 1) } else { (rsrc1 >> 21 & 1, rsrc1 >> 23 & 1) };
    (rsrc1 >> 12 & 0xfff != 0).then_some((rsrc1 >> 12 & 0xff | dx10_clamp << 8 | ieee << 9) as u32)
}

/// Gives the fields of an `.amd_kernel_code_t` the names of their `.amdhsa_` directives.
fn translate_kernel_code(old: BTreeMap<String, u64>) -> BTreeMap<String, u64> {
    let mut fields = BTreeMap::new();
    for (name, value) in old {
        let new = match &*name {
            "float_mode" => {
                fields.extend(
                    MODE_FIELDS[..4]
                        .iter()
                        .map(|&(name, shift, mask, _)| (name.to_owned(), value >> shift & u64::from(mask))),
                );
                continue;
            }
            "enable_dx10_clamp" | "enable_ieee_mode" | "enable_wavefront_size32" => name.replace("enable_", ""),
            "enable_vgpr_workitem_id" => "system_vgpr_workitem_id".to_owned(),
            "enable_sgpr_private_segment_wave_byte_offset" => "system_sgpr_private_segment_wavefront_offset".to_owned(),
            "workitem_private_segment_byte_size" => "private_segment_fixed_size".to_owned(),
            "workgroup_group_segment_byte_size" => "group_segment_fixed_size".to_owned(),
            "kernarg_segment_byte_size" => "kernarg_size".to_owned(),
            "wavefront_sgpr_count" => "next_free_sgpr".to_owned(),
            "workitem_vgpr_count" => "next_free_vgpr".to_owned(),
            "is_dynamic_callstack" => "uses_dynamic_stack".to_owned(),
            "user_sgpr_count" => name,
            _ if name.starts_with("enable_sgpr_workgroup_") => name.replace("enable_", "system_"),
            _ if name.starts_with("enable_sgpr_") => name.replace("enable_", "user_"),
            _ => continue,
        };
        fields.insert(new, value);
    }
    fields
}
