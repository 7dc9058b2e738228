//! What a file tells the linker and the loader.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Linkage {
    /// Each function, object, descriptor and `.set` symbol, and each other name that a directive is about.
    pub symbols: BTreeMap<String, Symbol>,
    /// The directives that emit data under no label, by their section, as in `.init_array`.
    pub unlabelled: BTreeMap<String, Vec<String>>,
    /// The text of those that are for the linker, and whose effect is not modelled.
    pub directives: BTreeSet<String>,
    /// The triple, the processor and its features.
    pub target_id: Option<String>,
    pub code_object_version: Option<i64>,
    /// Whether it has what only a compiler bothers to write. An excerpt does not mean what it leaves out.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub binding: Binding,
    pub visibility: Visibility,
    /// What `.type` says: `function` or `object`.
    pub kind: Option<String>,
    /// What `.size` says, if that is a plain number.
    pub size: Option<u64>,
    pub definition: Option<Definition>,
    pub section: Option<Arc<Section>>,
    /// What the directives ahead of its definition make sure of.
    pub alignment: u64,
    /// The addresses among its first contents, by their offsets.
    pub pointers: BTreeMap<usize, Pointer>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Local,
    Global,
    Weak,
    Common,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    Code,
    Data,
    Descriptor,
    Lds {
        bytes: u64,
    },
    Number(i64),
    Alias(Pointer),
    /// The text of one that is neither a number nor an address.
    Expression(String),
}

/// An address that the linker fills in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub symbol: String,
    pub offset: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    /// As written, or else those that go with its name: `a` to load it, `w` to write it and `x` to run it.
    pub flags: String,
    /// Whether it is `@nobits`, and so holds only zeros.
    pub is_blank: bool,
    /// Of the sections of one group's name, the linker keeps those of one file.
    pub group: Option<String>,
}

impl Linkage {
    pub(super) fn symbol(&mut self, name: &str) -> &mut Symbol {
        self.symbols.entry(name.to_owned()).or_default()
    }

    /// Whether another file may define it in some other way.
    pub fn is_replaceable(&self, name: &str) -> bool {
        let is_grouped = |it: &Symbol| it.section.as_ref().is_some_and(|section| section.group.is_some());
        self.symbols.get(name).is_some_and(|it| it.binding == Binding::Weak && !is_grouped(it))
    }

    /// One of the numbers that llc sets for a function's callers, such as `num_vgpr`.
    pub fn resource(&self, function: &str, name: &str) -> Option<u64> {
        let symbol = ["", ".L"].iter().find_map(|prefix| self.symbols.get(&format!("{prefix}{function}.{name}")))?;
        if let Some(Definition::Number(value)) = symbol.definition { Some(value.max(0) as u64) } else { None }
    }
}

impl Symbol {
    /// Whether other files or the runtime can find it here.
    pub fn is_exported(&self) -> bool {
        self.binding != Binding::Local && self.definition.is_some()
    }
}

impl Section {
    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// Whether code may write it. The loader alone writes `.data.rel.ro`.
    pub fn is_writable(&self) -> bool {
        let starts = |prefixes: [&str; 2]| prefixes.iter().any(|prefix| self.name.starts_with(prefix));
        !starts([".rodata", ".data.rel.ro"]) && (self.has('w') || starts([".data", ".bss"]))
    }

    /// Whether its name means no more to a linker than its flags do.
    pub fn is_ordinary(&self) -> bool {
        let is_in =
            |family: &str| self.name.strip_prefix(family).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        [".text", ".data", ".bss", ".rodata"].into_iter().any(is_in)
    }
}

/// A symbol's name in LLVM IR, which lacks the prefix of a private one.
pub fn plain_name(symbol: &str) -> &str {
    symbol.strip_prefix(".L").unwrap_or(symbol)
}
