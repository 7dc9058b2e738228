//! The same file, with its symbols at other addresses.

use std::sync::Arc;

use super::statement::Listing;
use super::{Module, Placement, Result, file, link};

/// How many placed forms of a module are kept.
const KEPT: usize = 8;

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
