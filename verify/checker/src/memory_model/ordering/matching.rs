//! Which of AFTER's accesses may stand for one of BEFORE's: those of the same lane to the same bytes.
//!
//! Accesses are merged and split, so each word is matched by itself, at its first and its last byte.

use std::ops::Range;

use rustc_hash::FxHashMap;
use waveproof_ir::lift::LOG;
use waveproof_sim::memory::{Action, Footprint, Location, Logged};
use waveproof_sim::uop::{DECLARED, Space};

use super::timeline::{Made, Timeline, is_shared};

/// A word, the mask of one byte there, and whether it is written.
type Key = (Location, u32, bool);

/// One lane's part in one execution of an instruction of BEFORE.
pub struct Wanted<'r> {
    pub access: &'r Logged,
    /// The index of that in its footprint.
    pub time: usize,
    /// Whether AFTER must have an access for it alone.
    pub is_reserved: bool,
    pub bytes: u32,
    keys: Vec<Key>,
}

impl<'r> Wanted<'r> {
    pub fn all(footprint: &'r Footprint, lane: usize) -> Vec<Wanted<'r>> {
        let mut all: Vec<Wanted> = Vec::new();
        let timed = footprint.accesses.iter().enumerate();
        for (time, access) in timed.filter(|(_, it)| is_shared(it.space) && (it.instruction as usize) < DECLARED) {
            let words = footprint.words_of(access, lane).filter(|(at, _)| !LOG.contains(&at.address));
            let mut keys =
                words.flat_map(|(at, mask)| ends(mask).map(move |byte| (at, byte, writes(access)))).peekable();
            let is_same =
                |last: &Logged| (last.step, last.action, last.space) == (access.step, access.action, access.space);
            match all.last_mut() {
                Some(last) if is_same(last.access) => {
                    let known = last.keys.len();
                    last.keys.extend(keys);
                    last.bytes += if last.keys.len() > known { access.bytes.into() } else { 0 };
                }
                _ if keys.peek().is_some() => all.push(Wanted {
                    access,
                    time,
                    is_reserved: false,
                    bytes: access.bytes.into(),
                    keys: keys.collect(),
                }),
                _ => {}
            }
        }
        all
    }

    pub fn instruction(&self) -> usize {
        self.access.instruction as usize
    }

    pub fn is_within(&self, ranges: &[Range<u64>]) -> bool {
        self.access.space == Space::Global && ranges.iter().any(|range| range.contains(&self.keys[0].0.address))
    }

    pub fn words(&self) -> impl Iterator<Item = Location> {
        self.keys.iter().map(|&(at, ..)| at)
    }

    /// The same bytes, as only read.
    pub fn as_load(&self) -> Wanted<'r> {
        Wanted { keys: self.keys.iter().map(|&(at, byte, _)| (at, byte, false)).collect(), is_reserved: false, ..*self }
    }
}

pub fn writes(access: &Logged) -> bool {
    access.action != Action::Load
}

fn ends(mask: u32) -> impl Iterator<Item = u32> + Clone {
    let [first, last] = [mask.trailing_zeros(), 31 - mask.leading_zeros()].map(|bit| 0xff << (bit & !7));
    [first].into_iter().chain((last != first).then_some(last))
}

/// Both sides' accesses to one byte.
#[derive(Default)]
struct Queue<'r> {
    made: Vec<Made<'r>>,
    wanted: usize,
    seen: usize,
    /// How many of `made` the atomic and volatile accesses so far have used up.
    taken: usize,
    /// How many of `made` the accesses from here on need for themselves.
    reserved: usize,
}

/// What AFTER has for one byte of an access.
pub struct Offer<'q, 'r> {
    key: Key,
    /// In their order.
    pub candidates: &'q [Made<'r>],
    /// Whether AFTER has an access for each of BEFORE's. If not, this may be one that the compiler removed.
    pub is_complete: bool,
}

pub struct Matcher<'r>(FxHashMap<Key, Queue<'r>>);

impl<'r> Matcher<'r> {
    pub fn new(wanted: &[Wanted], after: &Timeline<'r>, lane: usize) -> Matcher<'r> {
        let mut queues: FxHashMap<Key, Queue> = FxHashMap::default();
        for it in wanted {
            for &key in &it.keys {
                let queue = queues.entry(key).or_default();
                (queue.wanted, queue.reserved) = (queue.wanted + 1, queue.reserved + usize::from(it.is_reserved));
            }
        }
        for &made in &after.accesses {
            let mut offer = |at, mask: u32| {
                for byte in (0..4).map(|n| 0xff << (8 * n)).filter(|byte| mask & byte != 0) {
                    if let Some(queue) = queues.get_mut(&(at, byte, writes(made.access)))
                        && queue.made.last().is_none_or(|last| last.position != made.position)
                    {
                        queue.made.push(made);
                    }
                }
            };
            match made.access.action {
                // One lane may update a word for all.
                Action::Atomic(_) => after.footprint.words(made.access).for_each(|(_, at, mask)| offer(at, mask)),
                _ => after.footprint.words_of(made.access, lane).for_each(|(at, mask)| offer(at, mask)),
            }
        }
        Matcher(queues)
    }

    /// An access that `is_kept` is atomic or volatile: none is removed, but a plain one beside it may pass it.
    pub fn offers(&self, wanted: &Wanted, is_kept: bool) -> Vec<Offer<'_, 'r>> {
        let offer = |&key: &Key| {
            let queue = self.0.get(&key)?;
            let removed = queue.wanted.saturating_sub(queue.made.len());
            let in_turn = queue.seen.saturating_sub(removed);
            let first = match (is_kept, key.2) {
                (true, false) => queue.taken,
                (true, true) => queue.taken.max(in_turn),
                (false, _) => in_turn,
            };
            let later = if wanted.is_reserved { queue.reserved.saturating_sub(1) } else { 0 };
            let end = if later < queue.made.len() { queue.made.len() - later } else { queue.made.len() };
            Some(Offer { key, candidates: queue.made.get(first..end)?, is_complete: removed == 0 })
        };
        let absent = |key| Offer { key, candidates: &[], is_complete: false };
        wanted.keys.iter().map(|key| offer(key).unwrap_or(absent(*key))).collect()
    }

    /// The first of an access's matches, if no one instruction makes all of it at once.
    pub fn torn(&self, wanted: &Wanted, is_kept: bool, found: &[Made<'r>], after: &Timeline) -> Option<Made<'r>> {
        let (first, offers) = (*found.first()?, self.offers(wanted, is_kept));
        let is_whole = |made: &Made| {
            offers.iter().all(|offer| offer.first(|it| it.position == made.position).is_some())
                && after.is_indivisible(made, wanted.bytes)
        };
        let is_one = found.iter().all(|it| it.position == first.position) && after.is_indivisible(&first, wanted.bytes);
        (!is_one && !offers[0].candidates.iter().any(is_whole)).then_some(first)
    }

    /// Goes on to the next access. `kept` are the matches of one that is atomic or volatile.
    pub fn pass(&mut self, wanted: &Wanted, kept: &[Match]) {
        for key in &wanted.keys {
            let queue = self.0.entry(*key).or_default();
            (queue.seen, queue.reserved) = (queue.seen + 1, queue.reserved.saturating_sub(wanted.is_reserved.into()));
        }
        for found in kept {
            let queue = self.0.entry(found.key).or_default();
            queue.taken = queue.made.partition_point(|it| it.position <= found.made.position);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Match<'r> {
    key: Key,
    pub made: Made<'r>,
}

impl<'r> Offer<'_, 'r> {
    pub fn first(&self, suits: impl Fn(&Made) -> bool) -> Option<Match<'r>> {
        self.candidates.iter().find(|it| suits(it)).map(|&made| Match { key: self.key, made })
    }

    /// A scalar load that stands for it, where no vector load does.
    pub fn only_scalar(&self, is_in_time: impl Fn(&Made) -> bool) -> Option<Made<'r>> {
        let has_vector = self.first(|it| !it.is_scalar && is_in_time(it)).is_some();
        self.first(|it| it.is_scalar).filter(|_| !has_vector).map(|it| it.made)
    }
}
