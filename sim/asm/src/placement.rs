//! The same file, with its symbols at other addresses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::statement::Listing;
use super::{IMAGE, Module, Result, file, link, plain_name};

/// The part of [`IMAGE`] in which a [`Placement`] may put symbols.
pub const PLACEABLE: Range<u64> = IMAGE.start + (1 << 32)..IMAGE.end - (1 << 32);
/// How many placed forms of a module are kept.
const KEPT: usize = 8;

/// Where the loader has put symbols, by their [`plain_name`]s. The others have their usual addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement(pub BTreeMap<String, u64>);

impl Placement {
    /// A file that aligns a symbol to more than its address has it just below.
    pub fn address(&self, symbol: &str, alignment: u64) -> Option<u64> {
        self.0.get(plain_name(symbol)).map(|address| address - address % alignment.max(1))
    }
}

/// What [`Module::placed`] has made, since all the functions of a file are checked at the same few placements.
#[derive(Debug, Default)]
pub struct PlacedForms(Mutex<Vec<(Placement, Arc<Module>)>>);

impl Clone for PlacedForms {
    /// A copy of a module may be changed.
    fn clone(&self) -> PlacedForms {
        PlacedForms::default()
    }
}

impl Module {
    /// Links its source again. Functions and instructions keep their indices.
    pub fn placed(&self, placement: &Placement) -> Result<Arc<Module>> {
        let mut forms = self.placed_forms.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some((_, module)) = forms.iter().find(|(own, _)| own == placement) {
            return Ok(module.clone());
        }
        let linked = Listing::scan(self.source.text())
            .and_then(|listing| file::walk(&listing, self.target))
            .and_then(|contents| link::link(contents, &self.source, self.target, &self.flag_comments, placement))
            .map_err(|error| error.in_source(&self.source))?;
        let module = Arc::new(Module { functions: self.functions.clone(), lacks_data: self.lacks_data, ..linked });
        forms.insert(0, (placement.clone(), module.clone()));
        forms.truncate(KEPT);
        Ok(module)
    }
}
