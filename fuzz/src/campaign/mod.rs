//! Running a fuzzer for hours, on many threads and machines.
//!
//! Work comes in numbered *units*, whose programs follow from the seed and the number alone. Threads explore units in
//! any order, but units are entered in the [`Folder`] in order, each as one line of its journal. All else is derived
//! from the journal, so a kill costs only the units under way, and no result depends on the number of threads.

mod causes;
mod folder;
mod page;
mod record;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

pub use causes::{Finding, Suspect};
pub use folder::{Folder, Manifest};
pub use record::{Case, Kind, OPCODES, PAIRS, RULES, Work};
pub use summary::Summary;
use waveproof_sim::diagnostic::Diagnostic;

use self::causes::Causes;
use self::record::Record;
use crate::{Result, Rng};

/// How far the threads may run ahead of a slow unit, in units for each thread.
const LEAD: usize = 8;

pub trait Fuzzer: Sync {
    /// What decides its programs and their results. A folder takes only one kind of work.
    fn settings(&self) -> BTreeMap<String, String>;

    /// Makes and checks `programs` programs, and returns those that fail.
    fn explore(&self, rng: &mut Rng, programs: u32, work: &mut Work) -> Result<Vec<Suspect<'_>>>;
}

/// The units whose numbers leave one remainder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Default for Shard {
    fn default() -> Shard {
        Shard { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = String;

    /// `N/N` is `0/N`, so shards may be counted from zero or from one.
    fn from_str(text: &str) -> Result<Shard, String> {
        match text.split_once('/').map(|(index, count)| (index.parse::<u32>(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..))) if index <= count => Ok(Shard { index: index % count, count }),
            _ => Err("expected I/N with I at most N, as in 3/8".into()),
        }
    }
}

/// Which units to do. A unit that has started is finished, unless it is interrupted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent<'a> {
    pub shard: Shard,
    /// For this run.
    pub time: Option<Duration>,
    /// For all runs and shards together, rounded up to whole units.
    pub programs: Option<u64>,
    /// Once it is set, no unit is started or entered. What set it may have reached the program under test too.
    pub interrupt: Option<&'a AtomicBool>,
}

impl Extent<'_> {
    fn is_interrupted(self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::SeqCst))
    }
}

struct Explored<'f> {
    unit: u64,
    work: Work,
    suspects: Vec<Suspect<'f>>,
}

/// What the threads share.
struct Desk<'a, 'f> {
    folder: &'a mut Folder,
    units: Box<dyn Iterator<Item = u64> + Send + 'a>,
    started: usize,
    entered: usize,
    /// By the order in which they were started.
    waiting: BTreeMap<usize, Explored<'f>>,
    failure: Option<Diagnostic>,
}

/// Does the units that the folder lacks, on all of rayon's threads. `progress` hears of each.
pub fn run(
    fuzzer: &dyn Fuzzer,
    folder: &mut Folder,
    extent: Extent,
    progress: &(dyn Fn(&Summary) + Sync),
) -> Result<()> {
    let Manifest { seed, unit: size, .. } = *folder.manifest();
    let (start, done): (_, BTreeSet<u64>) = (Instant::now(), folder.units()?);
    let end = extent.programs.map_or(u64::MAX, |programs| programs.div_ceil(size.into()));
    let units = (extent.shard.index.into()..end).step_by(extent.shard.count as usize);
    let units = units.filter(move |unit| !done.contains(unit));
    let units = Box::new(units.take_while(move |_| extent.time.is_none_or(|time| start.elapsed() < time)));
    let desk = Mutex::new(Desk { folder, units, started: 0, entered: 0, waiting: BTreeMap::new(), failure: None });
    let (has_moved, lead) = (Condvar::new(), LEAD * rayon::current_num_threads());
    let lock = || desk.lock().expect("no thread panics at the desk");
    let goes_on = |desk: &Desk| desk.failure.is_none() && !extent.is_interrupted();

    let take = || {
        let is_ahead = |desk: &mut Desk| goes_on(desk) && desk.started >= desk.entered + lead;
        let mut desk = has_moved.wait_while(lock(), is_ahead).ok().filter(|desk| goes_on(desk))?;
        let unit = desk.units.next()?;
        desk.started += 1;
        Some((desk.started - 1, unit))
    };
    let explore = |unit| {
        let (start, mut work) = (Instant::now(), Work::default());
        let mut suspects = fuzzer.explore(&mut Rng::new(seed, unit), size, &mut work)?;
        if !extent.is_interrupted() {
            // A rehearsal, which does nearly all the shrinking before it is this unit's turn.
            let mut causes: Causes = lock().folder.summary().causes.clone();
            causes.triage(unit, &mut suspects, &mut work)?;
        }
        work.seconds = start.elapsed().as_secs_f64();
        Ok(Explored { unit, work, suspects })
    };
    rayon::broadcast(|_| {
        while let Some((turn, unit)) = take() {
            let explored = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| explore(unit)));
            let explored =
                explored.unwrap_or_else(|_| Err(Diagnostic::new(format!("waveproof failed in unit {unit}"))));
            let mut desk = lock();
            if !extent.is_interrupted()
                && let Err(error) = explored.and_then(|explored| desk.hand_in(turn, explored, progress))
            {
                desk.failure.get_or_insert(error);
            }
            has_moved.notify_all();
        }
    });
    let mut desk = lock();
    desk.folder.publish()?;
    desk.failure.take().map_or(Ok(()), Err)
}

impl<'f> Desk<'_, 'f> {
    fn hand_in(&mut self, turn: usize, explored: Explored<'f>, progress: &dyn Fn(&Summary)) -> Result<()> {
        self.waiting.insert(turn, explored);
        while let Some(Explored { unit, mut work, mut suspects }) = self.waiting.remove(&self.entered) {
            let start = Instant::now();
            let sorted = self.folder.summary().causes.clone().triage(unit, &mut suspects, &mut work)?;
            (0..sorted.unconfirmed).for_each(|_| work.leave_out("a fault did not come again by itself".into()));
            work.seconds += start.elapsed().as_secs_f64();
            self.folder.enter(Record { unit, work, sightings: sorted.sightings, cases: sorted.cases })?;
            self.entered += 1;
            progress(self.folder.summary());
        }
        Ok(())
    }
}
