//! What a file tells the linker and the loader of its symbols.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Linkage {
    /// The symbols that other files and the runtime can find.
    pub exported: BTreeSet<String>,
    /// Those of them that another file may define in some other way.
    pub replaceable: BTreeSet<String>,
    /// What the directive ahead of each function asks for, and of each descriptor, whose name ends in `.kd`.
    pub alignments: BTreeMap<String, u64>,
    pub code_object_version: Option<i64>,
}

impl Linkage {
    pub(super) fn export(&mut self, symbol: &str, is_weak: bool) {
        self.exported.insert(symbol.to_owned());
        self.replaceable.extend(is_weak.then(|| symbol.to_owned()));
    }
}
