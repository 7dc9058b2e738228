//! Two programs on one input: their steps in line with each other, and where the observed values part.

use waveproof_checker::contract::{Contract, Request};
use waveproof_checker::report::Observable;
use waveproof_checker::testing::Replay;
use waveproof_checker::{Assembly, Difference, Pair, Report, Verdict};
use waveproof_sim::asm::Module;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::memory::Touch;
use waveproof_sim::state::State;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::Folding;

use crate::listing::Recording;
use crate::trace::{Run, Step};

/// How many steps ahead to look for the place where two runs do the same again.
const LOOKAHEAD: usize = 24;
/// Each costs a search of both traces.
const MAX_PARTINGS: usize = 64;

pub struct Comparison<'m> {
    pub sides: [Recording<'m>; 2],
    /// The verdict and its reason.
    pub headline: String,
    /// An input on which the sides agree settles nothing.
    pub verdict: Option<Verdict>,
    /// In each row, a step of one side or of both.
    pub rows: Vec<[Option<usize>; 2]>,
    pub partings: Vec<Parting>,
}

/// An observed value that differs.
pub struct Parting {
    pub difference: Difference,
    /// On each side, the last step that wrote it.
    pub steps: [Option<usize>; 2],
}

impl<'m> Comparison<'m> {
    /// On a report's counterexample, or else on zeros.
    pub fn of_reports(modules: &'m [Module; 2], reports: &[Report], step_limit: u32) -> Result<Self, Diagnostic> {
        let (report, state, headline) = most_telling(reports, modules[0].target.wave())?;
        let sides = functions(modules, Some(&report.name))?;
        let differences = report.counterexample.as_ref().map_or(Vec::new(), |found| found.differences.clone());
        Ok(Comparison {
            verdict: Some(report.verdict),
            ..Comparison::new(sides, &state, headline, differences, step_limit)
        })
    }

    /// On an input of the user's.
    pub fn of_input(
        modules: &'m [Module; 2],
        function: Option<&str>,
        request: &Request,
        state: &State,
        step_limit: u32,
    ) -> Result<Self, Diagnostic> {
        let name = modules[0].choose_function(function)?.name.as_deref();
        let sides = functions(modules, name.or(function))?;
        let contract = Contract::infer(sides, request)?;
        let found = Replay::new(&Pair::new([&sides[0], &sides[1]], &contract, Folding::Off)).counterexample(state);
        let headline = match &found {
            Some(found) => format!("{}: {}", Verdict::Different, found.summary()),
            None => "this input is no counterexample: nothing observed differs, or the contract leaves it out".into(),
        };
        Ok(Comparison::new(sides, state, headline, found.map_or(Vec::new(), |found| found.differences), step_limit))
    }

    fn new(sides: [Assembly<'m>; 2], state: &State, headline: String, found: Vec<Difference>, step_limit: u32) -> Self {
        let record =
            |Assembly { module, function }| Recording::new(Run { module, function, state: state.clone(), step_limit });
        let sides = sides.map(record);
        let parting =
            |difference| Parting { steps: sides.each_ref().map(|side| last_write(side, &difference)), difference };
        let partings: Vec<_> = found.into_iter().take(MAX_PARTINGS).map(parting).collect();
        let verdict = (!partings.is_empty()).then_some(Verdict::Different);
        Comparison { rows: align(&sides), verdict, partings, headline, sides }
    }

    /// The lane of the first difference, or else the first active one.
    pub fn telling_lane(&self) -> usize {
        let start = &self.sides[0].trace.start;
        let of_store = |parting: &Parting| {
            let mut sides = self.sides.iter().zip(parting.steps);
            let (trace, step) = sides.find_map(|(side, step)| Some((&side.trace, step?)))?;
            Some(usize::from(store_to(trace.stores(&trace.steps[step]), &parting.difference)?.lane))
        };
        let differing = self.partings.iter().find_map(|parting| parting.difference.lane.or_else(|| of_store(parting)));
        differing.unwrap_or(start.exec().trailing_zeros() as usize % start.wave.lanes())
    }
}

/// The report to show, with the input to show it on and a headline.
pub fn most_telling(reports: &[Report], wave: Wave) -> Result<(&Report, State, String), Diagnostic> {
    let by_interest = |report: &&Report| (report.counterexample.is_some(), report.verdict);
    let report = reports.iter().rev().max_by_key(by_interest).ok_or_else(|| Diagnostic::new("nothing to show"))?;
    let (state, input) = match &report.counterexample {
        Some(found) => (found.state.clone(), ""),
        None => (State::new(wave), "; shown with every input zero"),
    };
    Ok((report, state, format!("{}: {}{input}", report.verdict, report.reason)))
}

/// A module's only function needs no name.
fn functions<'m>(modules: &'m [Module; 2], name: Option<&str>) -> Result<[Assembly<'m>; 2], Diagnostic> {
    let [before, after] = modules.each_ref().map(|module| {
        let function = module.choose_function(name.filter(|_| module.functions.len() > 1));
        function.map(|function| Assembly { module, function })
    });
    Ok([before?, after?])
}

fn last_write(side: &Recording, difference: &Difference) -> Option<usize> {
    let trace = &side.trace;
    let (Observable::Register(reg) | Observable::Completion(Some(reg))) = difference.what else {
        return trace.steps.iter().rposition(|step| store_to(trace.stores(step), difference).is_some());
    };
    let lane = difference.lane.unwrap_or(0);
    let writes = |step: &Step| {
        let changes = trace.changes(step).iter().any(|it| it.reg == reg && it.lanes >> lane & 1 == 1);
        let names = side.site(step).is_some_and(|site| site.writes.iter().any(|it| it.range.contains(reg)));
        changes || names && (difference.lane.is_none() || step.exec >> lane & 1 == 1)
    };
    trace.steps.iter().rposition(writes)
}

/// The last store to the word that a difference names, such as `memory[0x10]`.
fn store_to<'t>(stores: &'t [Touch], difference: &Difference) -> Option<&'t Touch> {
    stores.iter().rfind(|store| difference.what == Observable::Memory(store.at))
}

/// Pairs steps that run the same instruction, and ends each stretch between them on the same row.
fn align(sides: &[Recording; 2]) -> Vec<[Option<usize>; 2]> {
    let [left, right]: [Vec<_>; 2] =
        sides.each_ref().map(|side| side.trace.steps.iter().map(|step| side.site(step).map(|it| &it.text)).collect());
    let (mut rows, mut at) = (Vec::new(), [0, 0]);
    while at != [left.len(), right.len()] {
        let mut skips = (0..=LOOKAHEAD).flat_map(|total| (0..=total).map(move |first| [first, total - first]));
        let meets = |[a, b]: &[usize; 2]| left.get(at[0] + a).is_some_and(|text| Some(text) == right.get(at[1] + b));
        let lengths = match skips.find(meets) {
            Some([0, 0]) => [1, 1],
            Some(skip) => skip,
            None => [left.len() - at[0], right.len() - at[1]].map(|rest| rest.min(LOOKAHEAD)),
        };
        let height = lengths[0].max(lengths[1]);
        let step = |row: usize, side: usize| (row + lengths[side]).checked_sub(height).map(|offset| at[side] + offset);
        rows.extend((0..height).map(|row| [step(row, 0), step(row, 1)]));
        at = [at[0] + lengths[0], at[1] + lengths[1]];
    }
    rows
}
