//! The symbols that belong to one function: the weak ones that it names, and those that tell its callers what it uses.

use super::declared::{pal_function, resource};
use super::{Obligation, frame};
use crate::{Assembly, Pair};

/// A caller that sees one of these set leaves room for a stack of unknown size.
const STACK_FLAGS: [&str; 3] = ["has_dyn_sized_stack", "has_recursion", "has_indirect_call"];
/// PAL's keys for a function that may not go, and the one of them that may not shrink either.
const PAL_KEYS: [&str; 4] = [".stack_frame_size_in_bytes", ".vgpr_count", ".sgpr_count", PAL_LDS];
const PAL_LDS: &str = ".lds_size";

pub fn findings(pair: &Pair, after: Assembly) -> impl Iterator<Item = Obligation> {
    let before = pair.subjects[0].as_assembly().filter(|_| !after.module.lacks_data);
    let cleared = STACK_FLAGS.into_iter().find(|flag| {
        resource(after, flag) == Some(0) && before.and_then(|it| resource(it, flag)).is_some_and(|it| it != 0)
    });
    let cleared = cleared.map(|flag| Obligation::Narrowed { field: flag.into(), value: "0".into() });
    let against_code = before.and_then(|before| bound_early(before, after).or_else(|| lost_pal_key(before, after)));
    [against_code, cleared, frame::understated(pair, before, after)].into_iter().flatten()
}

fn bound_early(before: Assembly, after: Assembly) -> Option<Obligation> {
    fn named(code: Assembly<'_>) -> impl Iterator<Item = &str> {
        code.instructions().iter().flat_map(|it| it.symbols()).filter_map(|text| text.split(['@', '+', '-']).next())
    }
    let mut replaceable = named(before).filter(|symbol| before.module.linkage.is_replaceable(symbol));
    replaceable
        .find(|&symbol| named(after).all(|it| it != symbol))
        .map(|symbol| Obligation::BoundEarly(symbol.to_owned()))
}

fn lost_pal_key(before: Assembly, after: Assembly) -> Option<Obligation> {
    PAL_KEYS.into_iter().filter(|_| after.module.linkage.is_whole).find_map(|key| {
        let value = match (pal_function(before, key)?, pal_function(after, key)) {
            (_, None) => "left out".to_owned(),
            (old, Some(new)) => (key == PAL_LDS && new < old).then(|| new.to_string())?,
        };
        Some(Obligation::Narrowed { field: key.into(), value })
    })
}
