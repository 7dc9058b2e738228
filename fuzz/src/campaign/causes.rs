//! Grouping failures by cause, and choosing which to shrink.
//!
//! Shrinking costs as much as a thousand programs, and one fault may fail one program in a hundred. So a failure that
//! has the signature of a known cause is only counted, but for a sample that thins as the cause is seen more. The
//! sample finds smaller cases, and other causes that look alike. A failure that looks like nothing known is always shrunk.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Case, Work};
use crate::rng::digest;
use crate::{Result, Rng};

/// Of the first N failures that look like a cause, about this many times ln N are shrunk.
const PATIENCE: u64 = 3;
const MAX_CASES: usize = 6;
const MAX_SIGNATURES: usize = 256;

type Shrink<'f> = Box<dyn Fn(&mut Work) -> Result<Option<Case>> + Send + 'f>;

/// A program that failed.
pub struct Suspect<'f> {
    features: BTreeSet<String>,
    shrink: Shrink<'f>,
    shrunk: Option<Option<Case>>,
}

impl<'f> Suspect<'f> {
    /// `shrink` must give the same whenever it is called, which is `None` if the failure does not come again.
    pub fn new(features: BTreeSet<String>, shrink: impl Fn(&mut Work) -> Result<Option<Case>> + Send + 'f) -> Self {
        Suspect { features, shrink: Box::new(shrink), shrunk: None }
    }

    fn shrunk(&mut self, work: &mut Work) -> Result<Option<&Case>> {
        if self.shrunk.is_none() {
            let mut case = (self.shrink)(work)?;
            // What shrinking brought in will not be in the next failure either.
            case.iter_mut().for_each(|case| case.signature.retain(|feature| self.features.contains(feature)));
            self.shrunk = Some(case);
        }
        Ok(self.shrunk.iter().flatten().next())
    }
}

/// All that is known of one cause.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The smallest first, and no two with one signature. Never empty.
    pub cases: Vec<Case>,
    signatures: BTreeSet<BTreeSet<String>>,
}

impl Finding {
    pub fn best(&self) -> &Case {
        &self.cases[0]
    }

    /// The name of its folder.
    pub fn id(&self) -> String {
        let Case { kind, cause, .. } = self.best();
        let name = format!("{} {cause}", kind.name()).to_ascii_lowercase();
        let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        format!("{}-{:06x}", format!("{:.72}", words.join("-")).trim_end_matches('-'), digest(cause) >> 40)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Causes {
    pub findings: BTreeMap<String, Arc<Finding>>,
    pub sightings: BTreeMap<String, u64>,
}

/// What became of a unit's suspects.
#[derive(Default)]
pub(super) struct Sorted {
    pub sightings: BTreeMap<String, u64>,
    /// Those that add to a finding.
    pub cases: Vec<Case>,
    pub unconfirmed: u64,
}

impl Causes {
    pub fn triage(&mut self, unit: u64, suspects: &mut [Suspect], work: &mut Work) -> Result<Sorted> {
        let (mut sorted, mut rng) = (Sorted::default(), Rng::new(unit, 0));
        for suspect in suspects {
            let draw = rng.bits();
            let cause = match self.likeliest(&suspect.features) {
                Some(cause) if draw % self.seen(cause).max(1) >= PATIENCE => cause.to_owned(),
                _ => {
                    let Some(case) = suspect.shrunk(work)? else {
                        sorted.unconfirmed += 1;
                        continue;
                    };
                    sorted.cases.extend(self.add(case).then(|| case.clone()));
                    case.cause.clone()
                }
            };
            *self.sightings.entry(cause.clone()).or_default() += 1;
            *sorted.sightings.entry(cause).or_default() += 1;
        }
        Ok(sorted)
    }

    pub fn seen(&self, cause: &str) -> u64 {
        self.sightings.get(cause).copied().unwrap_or(0)
    }

    /// The cause with the most particular signature among these features.
    fn likeliest(&self, features: &BTreeSet<String>) -> Option<&str> {
        let signatures = self.findings.iter().flat_map(|(cause, it)| it.signatures.iter().map(move |own| (cause, own)));
        let matching = signatures.filter(|(_, signature)| signature.is_subset(features));
        matching.max_by_key(|(_, signature)| signature.len()).map(|(cause, _)| cause.as_str())
    }

    /// Whether the case adds anything.
    pub fn add(&mut self, case: &Case) -> bool {
        let new = || Arc::new(Finding { cases: Vec::new(), signatures: BTreeSet::new() });
        let finding = Arc::make_mut(self.findings.entry(case.cause.clone()).or_insert_with(new));
        let looks_new = finding.signatures.len() < MAX_SIGNATURES && finding.signatures.insert(case.signature.clone());
        let size = |case: &Case| (case.instructions, case.files[&case.program].len());
        if finding.cases.iter().any(|known| known.signature == case.signature && size(known) <= size(case)) {
            return looks_new;
        }
        finding.cases.retain(|known| known.signature != case.signature);
        let rank = finding.cases.partition_point(|known| size(known) <= size(case));
        finding.cases.insert(rank, case.clone());
        finding.cases.truncate(MAX_CASES);
        looks_new || rank < MAX_CASES
    }
}
