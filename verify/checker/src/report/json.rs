//! A report as `--json` prints it.

use std::fmt::Display;

use serde_json::{Value, json};
use waveproof_sim::diagnostic::SourceLocation;
use waveproof_sim::hazard::Cause::{Forbidden, WaitStates};

use super::{Assumed, Cause, Difference, Note, OrderLapse, OrderProblem, Reason, Report};
use crate::subject::SourcePlace;

impl Report {
    /// One of the `results`.
    pub fn to_json(&self) -> Value {
        let differences = self.counterexample.iter().flat_map(|counterexample| &counterexample.differences);
        json!({
            "name": self.name,
            "verdict": self.verdict.to_string(),
            "reason": self.reason.to_string(),
            "trials": self.trials,
            "counterexample": self.counterexample.as_ref().map(|counterexample| counterexample.state.to_json()),
            "differences": Value::from_iter(differences.map(difference)),
            "arguments": Value::from_iter(self.arguments.iter().cloned()),
            "observed": self.observed,
            "assumed": Value::from_iter(self.assumed.iter().map(Assumed::to_string)),
            "notes": Value::from_iter(self.notes.iter().map(Note::to_string)),
            "details": {
                "reason": reason(&self.reason),
                "assumed": Value::from_iter(self.assumed.iter().map(assumed)),
                "notes": Value::from_iter(self.notes.iter().map(|it| item(it.into(), it, line_of(it.place())))),
            },
        })
    }
}

fn reason(reason: &Reason) -> Value {
    let mut json = item((&*reason.cause).into(), &reason.cause, line_of(reason.nearest_place()));
    json["general"] = reason.generalized().to_string().into();
    match &*reason.cause {
        Cause::MissingWait { hazard: Some(WaitStates(row) | Forbidden(row)), .. } => json["hazard"] = (*row).into(),
        Cause::Unordered(OrderLapse { problem: OrderProblem::InFlight { operation: Some(cited), .. }, .. }) => {
            json["in_flight"] = cited.mnemonic.into()
        }
        _ => {}
    }
    json["because"] = reason.inner().map(self::reason).into();
    json
}

fn assumed(assumed: &Assumed) -> Value {
    let origin = if let Assumed::Precondition(precondition) = assumed { precondition.origin() } else { None };
    item(assumed.into(), assumed, origin)
}

fn difference(it: &Difference) -> Value {
    let [before, after] = it.values.each_ref().map(ToString::to_string);
    let kind: &str = (&it.what).into();
    let json = json!({ "what": it.what.to_string(), "lane": it.lane, "before": before, "after": after, "kind": kind });
    located(json, line_of(it.instruction()))
}

fn item(kind: &str, text: &dyn Display, location: Option<&SourceLocation>) -> Value {
    located(json!({ "kind": kind, "text": text.to_string() }), location)
}

fn located(mut json: Value, location: Option<&SourceLocation>) -> Value {
    json["file"] = location.map(|it| &*it.file).into();
    json["line"] = location.map(|it| it.line).into();
    json["column"] = location.map(|it| it.column).into();
    json
}

fn line_of(place: Option<&SourcePlace>) -> Option<&SourceLocation> {
    if let Some(SourcePlace::Line(location)) = place { Some(location) } else { None }
}
