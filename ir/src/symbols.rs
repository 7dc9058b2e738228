//! What other modules, the linker and the host see of a module, besides what its functions compute.

use std::collections::BTreeSet;

use crate::{Function, Module};

/// The words that say who may name a symbol, replace it or write it.
const KEYWORDS: &str = "private internal available_externally linkonce linkonce_odr weak weak_odr common appending \
    extern_weak hidden protected dso_local thread_local unnamed_addr externally_initialized constant alias ifunc";
/// The parts of a data layout that we take for granted, besides those about buffer pointers.
const USUAL_LAYOUT: &str = "e m:e p:64:64 p1:64:64 p2:32:32 p3:32:32 p4:64:64 p5:32:32 p6:32:32 i64:64 v16:16 v24:32 \
    v32:32 v48:64 v96:128 v192:256 v256:256 v512:512 v1024:1024 v2048:2048 n32:64 S32 A5 G1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linkage {
    keywords: BTreeSet<&'static str>,
    pub is_declaration: bool,
}

/// A variable, a constant or an alias, as it is written.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub linkage: Linkage,
    /// The tokens of its type and its initializer.
    pub definition: Vec<String>,
    pub section: Option<String>,
    pub align: Option<u64>,
}

impl Linkage {
    pub(crate) fn of<'w>(words: impl Iterator<Item = &'w str> + Clone) -> Linkage {
        let has = |keyword: &str| words.clone().any(|word| word == keyword);
        let mut keywords: BTreeSet<_> = KEYWORDS.split(' ').filter(|it| has(it)).collect();
        // These imply it.
        if has("hidden") || has("protected") {
            keywords.remove("dso_local");
        }
        Linkage { keywords, is_declaration: has("external") || has("extern_weak") }
    }

    pub fn has_any(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|it| self.keywords.contains(it))
    }

    pub fn is_local(&self) -> bool {
        self.has_any(&["private", "internal"])
    }

    /// Whether the linker may put another definition in its place, which does something else.
    pub fn is_interposable(&self) -> bool {
        self.has_any(&["weak", "linkonce", "common", "extern_weak"])
    }

    /// Whether another module's copy may take its place, which may have been optimized less.
    pub(crate) fn is_inexact(&self) -> bool {
        self.is_interposable() || self.has_any(&["weak_odr", "linkonce_odr", "available_externally"])
    }

    /// Whether the loader decides which definition a use gets.
    pub fn is_preemptible(&self) -> bool {
        !self.is_local() && !self.has_any(&["hidden", "protected", "dso_local"])
    }

    /// Whether it may go once its own module has no use for it.
    pub fn is_discardable(&self) -> bool {
        self.is_local() || self.is_declaration || self.has_any(&["linkonce", "linkonce_odr", "available_externally"])
    }

    pub fn may_become(&self, after: &Linkage) -> bool {
        if self.is_local() { after.is_local() } else { self == after }
    }
}

impl Symbol {
    /// Whether it is a constant whose contents are those of its initializer.
    pub fn is_fixed(&self) -> bool {
        let linkage = &self.linkage;
        let is_open =
            linkage.is_declaration || linkage.is_interposable() || linkage.has_any(&["externally_initialized"]);
        linkage.has_any(&["constant"]) && !is_open
    }
}

impl Function {
    pub fn linkage(&self) -> Linkage {
        Linkage::of(self.result.attributes.keys().chain(self.attributes.keys()).map(String::as_str))
    }
}

impl Module {
    /// Whether an initializer or an alias names it.
    pub fn has_in_data(&self, name: &str) -> bool {
        let is_it = |word: &String| word.strip_prefix('@').is_some_and(|it| it.trim_matches('"') == name);
        self.symbols.values().any(|it| it.definition.iter().any(is_it))
    }

    fn unusual_layout(&self) -> BTreeSet<&str> {
        let is_usual = |part: &str| {
            USUAL_LAYOUT.split(' ').any(|it| it == part)
                || ["p7:", "p8:", "p9:", "ni:"].iter().any(|it| part.starts_with(it))
        };
        self.data_layout.iter().flat_map(|it| it.split('-')).filter(|it| !it.is_empty() && !is_usual(it)).collect()
    }
}

/// What the second module changes that no run of a function shows: each symbol or setting, with what becomes of it.
pub fn symbol_changes(modules: [&Module; 2]) -> Vec<(String, &'static str)> {
    let [before, after] = modules;
    let triples = modules
        .map(|it| Some(it.triple.as_ref()?.split('-').step_by(2).filter(|&it| it != "unknown").collect::<Vec<_>>()));
    let settings = [
        ("target datalayout", before.unusual_layout() != after.unusual_layout()),
        ("target triple", matches!(&triples, [Some(old), Some(new)] if old != new)),
        ("llvm.module.flags", before.target_flags != after.target_flags),
        ("module asm", before.assembly != after.assembly),
    ];
    let settings = settings.into_iter().filter(|&(_, differs)| differs).map(|(name, _)| (name.into(), "changes it"));
    let changed = before.symbols.keys().filter_map(|name| Some((format!("@{name}"), change(modules, name)?)));
    let added =
        after.symbols.iter().filter(|&(name, it)| !before.symbols.contains_key(name) && !it.linkage.is_discardable());
    settings.chain(changed).chain(added.map(|(name, _)| (format!("@{name}"), "adds it"))).collect()
}

fn change(modules: [&Module; 2], name: &str) -> Option<&'static str> {
    let old = &modules[0].symbols[name];
    let Some(new) = modules[1].symbols.get(name) else {
        return (!old.linkage.is_discardable()).then_some("removes it");
    };
    let globals = modules.map(|it| it.globals.get(name));
    let has_same_contents = match globals {
        [Some(was), Some(is)] if was.contents().is_some() => (was.space, was.contents()) == (is.space, is.contents()),
        [Some(was), Some(is)] if (was.space, was.ty.size()) != (is.space, is.ty.size()) => false,
        _ => {
            old.definition == new.definition || old.definition.last().is_some_and(|it| it == "undef" || it == "poison")
        }
    };
    // Runs show all that the module's own functions read of a constant.
    let is_own = old.linkage.is_local() && !modules[0].has_in_data(name);
    match () {
        () if !old.linkage.may_become(&new.linkage) => Some("changes its linkage"),
        () if !has_same_contents && globals[0].is_none() => Some("changes what it stands for"),
        () if !(has_same_contents || is_own && old.is_fixed()) => Some("changes its size or its initializer"),
        () if matches!(globals, [Some(was), Some(is)] if was.addresses != is.addresses) => Some("changes its address"),
        () if old.section != new.section => Some("changes its section"),
        () if !is_own && matches!(globals, [Some(was), Some(is)] if is.align < was.align) => Some("aligns it less"),
        () if old.linkage.is_declaration && matches!(globals, [Some(was), Some(is)] if is.align > was.align) => {
            Some("takes it to be aligned more")
        }
        () => None,
    }
}
