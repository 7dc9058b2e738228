//! Where symbols may be in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use super::plain_name;

/// Code and data are in this window. Unless a [`Placement`] moves it, a symbol is in the first 4 GiB
/// at an address that follows from its name, so that two versions of a file agree on it.
pub const IMAGE: Range<u64> = 0x7e00_0000_0000..0x7e42_0000_0000;
/// The part of [`IMAGE`] in which a [`Placement`] may put symbols.
pub const PLACEABLE: Range<u64> = IMAGE.start + (1 << 32)..IMAGE.end - (1 << 32);

/// Where the loader has put symbols, by their [`plain_name`]s. The others have their usual addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement(pub BTreeMap<String, u64>);

impl Placement {
    /// A file that aligns a symbol to more than its address has it just below.
    pub fn address(&self, symbol: &str, alignment: u64) -> Option<u64> {
        self.0.get(plain_name(symbol)).map(|address| address - address % alignment.max(1))
    }
}
