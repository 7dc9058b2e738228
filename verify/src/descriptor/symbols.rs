//! What the linker and the loader make of a file's symbols.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Finding, Original, own_descriptor};
use crate::{Assembly, Subject};

/// What hardware needs of a kernel's first instruction, and of its descriptor.
const ALIGNMENTS: [(&str, u64); 2] = [("", 256), (".kd", 64)];

/// A variable or a table of BEFORE's file.
struct Object<'a> {
    name: &'a str,
    size: u64,
    first_bytes: Option<&'a [u8]>,
    is_writable: bool,
}

pub fn compare(before: Original, after: Assembly) -> Vec<Finding> {
    let mut findings = changed_objects(&objects(before, after), after);
    if let Original::Code(before) = before
        && !after.module.lacks_data
    {
        findings.extend(placement(before, after));
        findings.extend(bound_early(before, after));
    }
    findings
}

/// The file's first function answers for them all, as does each that may name one.
fn objects<'a>(before: Original<'a>, after: Assembly) -> Vec<Object<'a>> {
    let is_first = after.function.range.start == 0;
    match before {
        Original::Code(code) if is_first || (&code as &dyn Subject).reads_image() => (code.module.data.iter())
            .map(|it| Object {
                name: &it.name,
                size: it.bytes.len() as u64,
                first_bytes: Some(&it.bytes),
                is_writable: it.writable,
            })
            .collect(),
        Original::Ir(ir) if is_first || !ir.objects.variables.is_empty() || !ir.objects.image.is_empty() => {
            (ir.module.globals.iter())
                .map(|(name, it)| {
                    let first_bytes = it.bytes.as_deref().or(it.first_bytes.as_deref());
                    Object { name, size: it.ty.stored_size(), first_bytes, is_writable: it.bytes.is_none() }
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

/// A run takes a variable's contents as an input, but the first launch finds the file's. Others may read a table.
fn changed_objects(objects: &[Object], after: Assembly) -> Vec<Finding> {
    let own: FxHashMap<_, _> = after.module.data.iter().map(|it| (it.name.as_str(), &it.bytes)).collect();
    let is_shared = |it: &&Object| it.is_writable || after.module.linkage.exported.contains(it.name);
    let change = |&Object { name, size, first_bytes, .. }: &Object| {
        let Some(own) = own.get(name) else {
            let is_whole_file = after.module.linkage.code_object_version.is_some() && !after.module.lacks_data;
            let is_lost = is_whole_file && first_bytes.is_some() && after.module.externals.contains_key(name);
            return is_lost.then(|| Finding::Narrowed { field: name.to_owned(), value: "undefined".into() });
        };
        if (own.len() as u64) < size {
            let values = [size, own.len() as u64].map(|size| format!("{size} bytes"));
            return Some(Finding::Interface { what: format!("the size of `{name}`"), values });
        }
        let at = first_bytes?.iter().zip(own.iter()).position(|(old, new)| old != new)?;
        let values = [first_bytes?[at], own[at]].map(|byte| format!("{byte:#04x}"));
        Some(Finding::Interface { what: format!("the first value of byte {at} of `{name}`"), values })
    };
    objects.iter().filter(is_shared).filter_map(change).collect()
}

/// Only what BEFORE's file says is asked of AFTER's, since an excerpt says nothing of it.
fn placement(before: Assembly, after: Assembly) -> Option<Finding> {
    let (name, [old, new]) = (before.function.name.as_ref()?, [before, after].map(|it| &it.module.linkage));
    let has_descriptors = own_descriptor(before).and(own_descriptor(after)).is_some();
    if !has_descriptors && new.code_object_version.is_none() {
        return None;
    }
    if old.exported.contains(name) && !new.exported.contains(name) {
        return Some(Finding::Narrowed { field: ".globl".into(), value: "missing".into() });
    }
    // The hidden arguments moved in version 5.
    if let Some((earlier, version)) = old.code_object_version.zip(new.code_object_version)
        && (earlier < 5) != (version < 5)
    {
        return Some(Finding::Unmodelled { field: ".amdhsa_code_object_version".into(), value: version.to_string() });
    }
    ALIGNMENTS.into_iter().filter(|_| has_descriptors).find_map(|(suffix, needed)| {
        let symbol = format!("{name}{suffix}");
        let [old, new] = [old, new].map(|it| it.alignments.get(&symbol).copied());
        let value = format!("{} bytes for `{symbol}`", new?);
        (old? >= needed && new? < needed).then(|| Finding::Narrowed { field: ".p2align".into(), value })
    })
}

fn bound_early(before: Assembly, after: Assembly) -> Option<Finding> {
    fn named(code: Assembly<'_>) -> BTreeSet<&str> {
        let texts = code.module.instructions[code.function.range.clone()].iter().flat_map(|it| it.symbols());
        texts.filter_map(|text| text.split(['@', '+', '-']).next()).collect()
    }
    let replaceable = &before.module.linkage.replaceable;
    let lost = (!replaceable.is_empty()).then(|| &named(before) - &named(after))?;
    lost.into_iter().find(|&symbol| replaceable.contains(symbol)).map(|symbol| Finding::BoundEarly(symbol.to_owned()))
}
