//! The promises of a file of assembly.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use waveproof_ir::Part;
use waveproof_sim::asm::{Module, Section, Symbol, plain_name};

use super::{Before, Change, Promise, data_of, find, lost_padding};
use crate::toolchain;

const POINTER_BYTES: usize = 8;

pub struct Code<'m> {
    module: &'m Module,
    data: FxHashMap<&'m str, &'m [u8]>,
}

impl<'m> Code<'m> {
    pub fn new(module: &'m Module) -> Code<'m> {
        Code { module, data: data_of(module) }
    }

    /// A processor that is said to have a feature on or off no longer loads the code with the other setting.
    fn target(&self, after: &Module) -> Option<Change> {
        let ids = [self.module.linkage.target_id.as_ref()?, after.linkage.target_id.as_ref()?];
        let [old, new] = ids.map(|id| id.split('-').nth(2).filter(|&system| system != "unknown").unwrap_or_default());
        let allowed = format!("{}:{}", ids[0], after.target.id());
        let is_narrower = ids[1].split(':').skip(1).any(|feature| !allowed.split(':').any(|it| it == feature));
        (old != new || is_narrower).then(|| Change::new(".amdgcn_target", "the target", ids))
    }

    /// The hidden arguments moved in version 5.
    fn version(&self, after: &Module) -> Option<Change> {
        let versions = [self.module.linkage.code_object_version?, after.linkage.code_object_version?];
        let change = Change::new(".amdhsa_code_object_version", "`.amdhsa_code_object_version`", versions);
        ((versions[0] < 5) != (versions[1] < 5)).then_some(change)
    }
}

impl Before for Code<'_> {
    fn names(&self) -> Vec<&str> {
        self.module.linkage.symbols.keys().chain(self.module.externals.keys()).map(|it| plain_name(it)).collect()
    }

    fn promise(&self, name: &str) -> Option<Promise<'_>> {
        let undefined = || self.module.externals.contains_key(name).then(|| Cow::Owned(Symbol::default()));
        let (own, bytes) = (find(self.module, name), self.data.get(name).copied().unwrap_or_default());
        let (mut contents, mut next) = (Vec::new(), 0);
        for (&at, pointer) in own.iter().flat_map(|it| &it.pointers) {
            contents.push((next as u64, Part::Bytes(bytes.get(next..at)?.into())));
            contents.push((at as u64, Part::Address(&pointer.symbol, pointer.offset)));
            next = at + POINTER_BYTES;
        }
        contents.push((next as u64, Part::Bytes(bytes.get(next..)?.into())));
        let symbol = own.map(Cow::Borrowed).or_else(undefined)?;
        Some(Promise { size: bytes.len() as u64, contents, is_discardable: false, symbol })
    }

    fn has_sections(&self) -> bool {
        self.is_whole()
    }

    fn is_whole(&self) -> bool {
        self.module.linkage.is_whole
    }

    fn implies(&self, _: &str) -> bool {
        false
    }

    fn settings(&self, after: &Module) -> Vec<Change> {
        let [old, new] = [self.module, after].map(|it| &it.linkage);
        let mut changes: Vec<Change> = self.target(after).into_iter().chain(self.version(after)).collect();
        if !self.is_whole() {
            return changes;
        }
        changes.extend(lost_padding(toolchain::end_padding(self.module), after));
        let sections: BTreeSet<&String> = old.unlabelled.keys().chain(new.unlabelled.keys()).collect();
        // Elsewhere such data is only padding.
        let is_collected = |name: &&String| {
            !Section { name: name.to_string(), flags: String::new(), is_blank: false, group: None }.is_ordinary()
        };
        changes.extend(sections.into_iter().filter(is_collected).filter_map(|name| {
            let lines = [old, new]
                .map(|it| it.unlabelled.get(name).map_or("empty".into(), |all| format!("`{}`", all.join("; "))));
            Change::of(name, "the data", lines)
        }));
        changes.extend(old.directives.symmetric_difference(&new.directives).map(|text| {
            let values = [old, new].map(|it| if it.directives.contains(text) { "present" } else { "absent" });
            Change::new(text.split(' ').next().unwrap_or(text), format!("`{text:.80}`"), values)
        }));
        let is_known = |name: &str| self.module.externals.contains_key(name) || old.symbols.contains_key(name);
        let needed = after.externals.keys().filter(|name| !is_known(name) && !name.contains("__oclc_ABI_version"));
        changes.extend(
            needed.map(|name| Change::new(name, format!("`{name:.80}`"), ["absent", "needed from another file"])),
        );
        changes
    }
}
