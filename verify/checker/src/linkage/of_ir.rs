//! The promises of a module of LLVM IR, as llc would write them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use waveproof_ir::abi::System;
use waveproof_ir::{self as ir, CallingConvention, Linkage, Part, address_space};
use waveproof_sim::asm::{Binding, Definition, Module, Pointer, Section, Symbol, Visibility};

use super::symbol::{DESCRIPTOR_ALIGN, ENTRY_ALIGN};
use super::{Before, Change, Promise, lost_padding};
use crate::toolchain;

/// Each list of functions that the loader calls, and its sections.
const STRUCTORS: [(&str, &str); 2] = [("llvm.global_ctors", ".init_array"), ("llvm.global_dtors", ".fini_array")];
const DEFAULT_PRIORITY: u32 = 65535;
/// Three cache lines, of the smallest size.
const PREFETCHED_BYTES: u64 = 3 * 64;
/// The starts of what llc exports for constructors and for values without a name.
const ADDED_BY_LLC: [&str; 4] = ["amdgcn.device.", "__init_array_", "__fini_array_", "__unnamed_"];
/// llc exports what is in this section, and the kernels that it stands for.
const RUNTIME_HANDLES: &str = ".amdgpu.kernel.runtime.handle";

pub struct Ir<'m> {
    module: &'m ir::Module,
    functions: FxHashMap<&'m str, &'m ir::Function>,
}

impl<'m> Ir<'m> {
    pub fn new(module: &'m ir::Module) -> Ir<'m> {
        Ir { module, functions: module.functions.iter().map(|it| (it.name.as_str(), it)).collect() }
    }

    fn of_data(&self, name: &str) -> Option<Promise<'m>> {
        let (own, global) = (self.module.symbols.get(name)?, self.module.globals.get(name));
        let mut promise = linked(&own.linkage);
        let symbol = promise.symbol.to_mut();
        match global {
            // The compiler lays these out itself, and keeps no symbol for most.
            Some(global) if global.space == address_space::LOCAL => return None,
            _ if own.linkage.is_declaration || own.linkage.has_any(&["available_externally"]) => {}
            _ if own.linkage.has_any(&["alias", "ifunc"]) => symbol.definition = Some(aliasee(&own.definition)),
            _ => {
                let is_constant = own.linkage.has_any(&["constant"]);
                let (usual, flags) = if is_constant { (".rodata", "a") } else { (".data", "aw") };
                let name = own.section.as_deref().map_or(usual, |it| it.trim_matches('"'));
                (symbol.definition, symbol.kind) = (Some(Definition::Data), Some("object".into()));
                (symbol.section, symbol.size) = (Some(section(name, flags).into()), global.map(|it| it.ty.size()));
                symbol.alignment = own.align.or(global.map(|it| it.ty.align())).unwrap_or(1);
                promise.size = global.map_or(0, |it| it.ty.stored_size());
                promise.contents = global.map_or(vec![(0, Part::Unmodelled)], ir::Global::initial_parts);
            }
        }
        Some(promise)
    }

    /// The hidden arguments moved in version 5.
    fn version(&self, after: &Module) -> Option<Change> {
        let versions = [i64::from(self.module.code_object_version? / 100), after.linkage.code_object_version?];
        let change = Change::new(".amdhsa_code_object_version", "`.amdhsa_code_object_version`", versions);
        ((versions[0] < 5) != (versions[1] < 5)).then_some(change)
    }

    /// The entries of each section.
    fn structors(&self) -> BTreeMap<String, Vec<String>> {
        let mut sections = BTreeMap::<String, Vec<String>>::new();
        for (list, section) in STRUCTORS {
            let Some(global) = self.module.globals.get(list) else { continue };
            let entry_bytes = global.ty.repeated().map_or(1, |it| it.size().max(1));
            let mut priority = DEFAULT_PRIORITY;
            for (at, part) in global.initial_parts() {
                match (at % entry_bytes, part) {
                    (0, Part::Bytes(bytes)) => priority = bytes.first_chunk().map_or(0, |&it| u32::from_le_bytes(it)),
                    (0, _) => priority = 0,
                    (8, Part::Address(function, _)) => {
                        let suffix = if priority == DEFAULT_PRIORITY { String::new() } else { format!(".{priority}") };
                        sections.entry(format!("{section}{suffix}")).or_default().push(format!(".quad {function}"));
                    }
                    _ => {}
                }
            }
        }
        sections
    }
}

impl Before for Ir<'_> {
    fn names(&self) -> Vec<&str> {
        self.functions.keys().copied().chain(self.module.symbols.keys().map(String::as_str)).collect()
    }

    fn promise(&self, name: &str) -> Option<Promise<'_>> {
        if name.bytes().all(|it| it.is_ascii_digit()) {
            return None;
        }
        let kernel = name.strip_suffix(".kd").and_then(|kernel| self.functions.get(kernel));
        let (function, definition, section, alignment) = match (self.functions.get(name), kernel) {
            (Some(function), _) => {
                let is_entry = function.convention == CallingConvention::Kernel || function.convention.is_shader();
                let asked = function.attribute("align").and_then(|it| it.parse().ok()).unwrap_or(1);
                (
                    function,
                    Definition::Code,
                    section(".text", "ax"),
                    if is_entry { ENTRY_ALIGN.max(asked) } else { asked },
                )
            }
            (None, Some(kernel)) => (kernel, Definition::Descriptor, section(".rodata", "a"), DESCRIPTOR_ALIGN),
            (None, None) => return self.of_data(name),
        };
        let mut promise = linked(&function.linkage());
        let symbol = promise.symbol.to_mut();
        if definition == Definition::Descriptor {
            // The assembler gives it the linkage of its kernel.
            *symbol = Symbol::default();
        } else {
            symbol.kind = Some("function".into());
        }
        (symbol.definition, symbol.section, symbol.alignment) = (Some(definition), Some(section.into()), alignment);
        Some(promise)
    }

    fn has_sections(&self) -> bool {
        false
    }

    fn is_whole(&self) -> bool {
        true
    }

    fn implies(&self, name: &str) -> bool {
        let is_handle = |it: &ir::Symbol| it.section.as_ref().is_some_and(|it| it.contains(RUNTIME_HANDLES));
        let is_enqueued = |it: &&ir::Function| {
            it.convention == CallingConvention::Kernel && self.module.symbols.values().any(is_handle)
        };
        self.module.symbols.get(name).is_some_and(is_handle)
            || self.functions.get(name).is_some_and(is_enqueued)
            || ADDED_BY_LLC.iter().any(|start| name.starts_with(start))
            || self.module.globals.get(name).is_some_and(|it| it.space == address_space::LOCAL)
            || self.module.assembly.iter().any(|line| line.contains(name))
    }

    fn settings(&self, after: &Module) -> Vec<Change> {
        let (old, new) = (self.structors(), &after.linkage.unlabelled);
        let own = new.keys().filter(|name| STRUCTORS.iter().any(|(_, section)| name.starts_with(section)));
        let sections: BTreeSet<&String> = old.keys().chain(own).collect();
        let text = |mut lines: Vec<&str>| {
            lines.sort_unstable();
            if lines.is_empty() { "empty".to_owned() } else { format!("`{}`", lines.join("; ")) }
        };
        let change = |name: &String| {
            let was = old.get(name).into_iter().flatten().map(String::as_str).collect();
            let is = new.get(name).into_iter().flatten().map(String::as_str).collect();
            Change::of(name, "the data", [was, is].map(text))
        };
        sections.into_iter().filter_map(change).chain(self.version(after)).chain(padding(after)).collect()
    }
}

/// Under HSA and PAL it is the compiler that pads the code. Mesa's drivers do so themselves.
fn padding(after: &Module) -> Option<Change> {
    let is_padded = after.target.has_mnemonic("s_code_end")
        && after.linkage.target_id.as_deref().map(System::of_triple) == Some(System::Amd)
        && toolchain::releases(after).is_some();
    is_padded.then(|| lost_padding(PREFETCHED_BYTES, after))?
}

/// An undefined symbol with this linkage.
fn linked(linkage: &Linkage) -> Promise<'static> {
    let binding = match () {
        () if linkage.is_local() => Binding::Local,
        () if linkage.has_any(&["common"]) => Binding::Common,
        () if linkage.has_any(&["weak", "weak_odr", "linkonce", "linkonce_odr", "extern_weak"]) => Binding::Weak,
        () => Binding::Global,
    };
    let visibility = match () {
        () if linkage.has_any(&["hidden"]) => Visibility::Hidden,
        () if linkage.has_any(&["protected"]) => Visibility::Protected,
        () => Visibility::Default,
    };
    let symbol = Cow::Owned(Symbol { binding, visibility, ..Symbol::default() });
    Promise { symbol, size: 0, contents: Vec::new(), is_discardable: linkage.is_discardable() }
}

fn section(name: &str, flags: &str) -> Section {
    Section { name: name.into(), flags: flags.into(), is_blank: false, group: None }
}

/// From the tokens of an alias: a symbol, or a step of bytes from one.
fn aliasee(tokens: &[String]) -> Definition {
    let symbol = tokens.iter().find_map(|it| it.strip_prefix('@')).map(|it| it.trim_matches('"').to_owned());
    let offset = match tokens {
        _ if !tokens.iter().any(|it| it == "getelementptr") => Some(0),
        [.., symbol, _, _, step, _] if symbol.starts_with('@') && tokens.windows(2).any(|it| it == ["(", "i8"]) => {
            step.parse().ok()
        }
        _ => None,
    };
    match symbol.zip(offset) {
        Some((symbol, offset)) => Definition::Alias(Pointer { symbol, offset }),
        None => Definition::Expression(tokens.join(" ")),
    }
}
