//! The resources that a function declares for its callers.

use crate::Assembly;
use crate::toolchain::{head_and_tail, number};

/// What a function that is no kernel tells those that call it, which compute their descriptors from that.
pub fn resource(code: Assembly, name: &str) -> Option<u64> {
    let is_entry = code.function.descriptor.is_some() || !code.function.config.is_empty();
    code.module.linkage.resource(code.function.name.as_deref().filter(|_| !is_entry)?, name)
}

/// The same from its entry under `.shader_functions` in PAL's metadata.
pub fn pal_function(code: Assembly, key: &str) -> Option<u64> {
    let (name, [_, tail]) = (code.function.name.as_deref()?, head_and_tail(code.module));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = tail.split_once(".shader_functions:")?.1.lines();
    let head =
        lines.find(|line| line.trim().strip_suffix(':').is_some_and(|it| it.trim_matches(['\'', '"']) == name))?;
    let mut entry = lines.take_while(|line| indent(line) > indent(head));
    let value = entry.find_map(|line| line.trim().strip_prefix(key)?.strip_prefix(':'))?;
    number(value)
}
