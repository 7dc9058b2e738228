//! A trace as JSON, for scripts.

use serde_json::{Map, Value, json};
use waveproof_sim::engine::set_bits;

use crate::listing::Recording;
use crate::trace::{Cursor, Route, Step};

impl Recording<'_> {
    /// Each step with the lanes that it changed, spelled as in a state file.
    pub fn to_json(&self) -> Value {
        let mut cursor = Cursor::new(&self.trace);
        let steps = self.trace.steps.iter().zip(1..).map(|(step, position)| {
            cursor.seek(&self.trace, position);
            self.step_to_json(step, &cursor)
        });
        json!({ "steps": steps.collect::<Vec<_>>(), "end": self.trace.conclusion() })
    }

    fn step_to_json(&self, step: &Step, cursor: &Cursor) -> Value {
        let (site, hex) = (self.site(step), |word: u32| json!(format!("{word:#010x}")));
        let changed = self.trace.changes(step).iter().map(|change| {
            let values = cursor.after.lanes(change.reg);
            let lanes = set_bits(change.lanes).map(|lane| (lane.to_string(), hex(values[lane])));
            (change.reg.to_string(), if change.reg.is_vector() { lanes.collect() } else { hex(values[0]) })
        });
        let stores = self.trace.stores(step).iter().map(|store| {
            json!({ "at": store.at.to_string(), "value": hex(store.value), "mask": hex(store.mask), "lane": store.lane })
        });
        json!({
            "line": site.map(|site| site.line),
            "instruction": site.map(|site| &site.text),
            "exec": format!("{:#x}", step.exec),
            "changed": changed.collect::<Map<_, _>>(),
            "stores": stores.collect::<Vec<_>>(),
            "from": self.trace.route(step).map(|route| match route {
                Route::One(lane) => json!(lane),
                Route::Each(lanes) => json!(lanes),
            }),
            "taken": step.taken,
        })
    }
}
