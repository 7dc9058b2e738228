//! What the rest of a file says of a label, which decides whether it starts a function.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression;
use crate::statement::{Listing, Statement};

/// What `.type` or `.globl` says of a symbol.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Declared {
    Global,
    Function,
    Object,
}

pub(super) fn declarations<'a>(listing: &Listing<'a>) -> FxHashMap<&'a str, Declared> {
    let mut declared = FxHashMap::default();
    for statement in &listing.statements {
        let Statement::Directive { name, arguments, .. } = statement else { continue };
        let mut cursor = listing.cursor(arguments);
        let Ok(symbol) = cursor.symbol() else { continue };
        let kind = match *name {
            ".type" if cursor.rest().contains("object") => Declared::Object,
            ".type" | ".amdhsa_kernel" | ".amdgpu_hsa_kernel" => Declared::Function,
            ".globl" | ".global" | ".weak" => Declared::Global,
            _ => continue,
        };
        // `f$local` is a second name for `f`.
        if !symbol.ends_with("$local") {
            declared.entry(symbol).and_modify(|earlier| *earlier = kind.max(*earlier)).or_insert(kind);
        }
    }
    declared
}

pub(super) fn branch_targets<'a>(listing: &Listing<'a>) -> FxHashSet<&'a str> {
    let target = |statement: &Statement| {
        let Statement::Instruction { span, .. } = statement else { return None };
        let mut cursor = listing.cursor(span);
        let mnemonic = cursor.keyword();
        (mnemonic.starts_with("s_branch") || mnemonic.starts_with("s_cbranch")).then(|| cursor.symbol().ok())?
    };
    listing.statements.iter().filter_map(target).collect()
}

/// Whether a label has one of the spellings that compilers give to basic blocks.
pub(super) fn is_local(name: &str) -> bool {
    let is_block = name.strip_prefix("BB").is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    name.starts_with('.') || name.ends_with("$local") || is_block || expression::is_numeric(name)
}
