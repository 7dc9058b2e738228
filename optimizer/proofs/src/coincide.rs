//! The ways in which a rule's registers may overlap.
//!
//! A variable may be another, half of a pair, a pair that starts in the middle of another, or all or half of a register
//! that the rule names or implies: `vcc`, `exec` or `m0`. One that is only read may be a scalar in a vector's place.
//!
//! Registers that are only read need no proof of their own as one: that is the case of equal values. Nor does one that
//! is read for the last time before another overwrites it. What is left is two that are both written, and one that is
//! read after another was written. Those are the *conflicts*, and each set of them that a match can have is a sharing.

use rustc_hash::FxHashSet;
use waveproof_optimizer::rules::{Class, Template, Term, Variant};
use waveproof_sim::asm;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Feature;

const MAX_COINCIDENCES: usize = 512;
/// No variable's own registers are this high.
const FIRST_SPARE: u8 = 96;
const NAMED: [RegRange; 3] = [
    RegRange { first: Reg::VccLo, count: 2 },
    RegRange { first: Reg::ExecLo, count: 2 },
    RegRange { first: Reg::M0, count: 1 },
];

/// For each variable, the registers that it takes.
pub(super) type Sharing = Vec<RegRange>;

/// For each variable and then each of [`NAMED`]: the last of those that it is joined to, and its distance from that.
type Joins = Vec<(usize, i32)>;

/// That the `guest` starts `shift` registers after the `host`. Both are indices into [`Joins`].
#[derive(Clone, Copy)]
struct Conflict {
    host: usize,
    guest: usize,
    shift: i32,
}

/// The first shares nothing. `None` if there are too many.
pub(super) fn sharings(variant: &Variant) -> Option<Vec<Sharing>> {
    let ranges: Vec<RegRange> = variant.variables.iter().map(|it| it.regs).chain(NAMED).collect();
    let apart: Joins = (0..ranges.len()).map(|index| (index, 0)).collect();
    // A case of a shape has no replacement, and the matcher follows its values wherever they are.
    let conflicts = if variant.claim().is_some() { Vec::new() } else { conflicts(variant, &ranges) };
    let mut found = vec![laid_out(variant, &ranges, &apart)?];
    let (mut seen, mut frontier) = (FxHashSet::default(), vec![apart]);
    while let Some(joins) = frontier.pop() {
        for joined in conflicts.iter().filter_map(|&conflict| join(&joins, conflict)) {
            if !seen.insert(joined.clone()) || !can_be_allocated(variant, &ranges, &joined) {
                continue;
            }
            let sharing = laid_out(variant, &ranges, &joined)?;
            if variant.admits(|reg| Some(renamed(variant, &sharing, reg))) && keeps_flow(variant, &sharing) {
                found.push(sharing);
                frontier.push(joined);
            }
        }
        if found.len() > MAX_COINCIDENCES {
            return None;
        }
    }
    Some(found)
}

pub(super) fn renamed(variant: &Variant, sharing: &Sharing, reg: Reg) -> Reg {
    variant.variable_of(reg).and_then(|(variable, word)| sharing[variable].first.offset(word)).unwrap_or(reg)
}

/// The last of some lines that writes where a register is, and the register that it does so as.
pub(super) fn last_write(variant: &Variant, sharing: &Sharing, lines: &[Template], reg: Reg) -> Option<(usize, Reg)> {
    let place = renamed(variant, sharing, reg);
    let mut writes = lines.iter().enumerate().rev().flat_map(|(at, line)| line.writes().map(move |own| (at, own)));
    writes.find(|&(_, own)| renamed(variant, sharing, own) == place)
}

fn conflicts(variant: &Variant, ranges: &[RegRange]) -> Vec<Conflict> {
    let is_named = |index: usize| index >= variant.variables.len();
    // A fresh variable gets a register that holds nothing of use.
    let is_matched =
        |&index: &usize| variant.variables.get(index).is_none_or(|it| it.class != Class::Constant && !it.is_fresh);
    let words = (0..ranges.len())
        .filter(is_matched)
        .flat_map(|index| ranges[index].regs().zip(0..).map(move |(reg, word)| (index, reg, word)));
    let is_written = |reg: Reg| lines(variant).flat_map(Template::writes).any(|it| it == reg);
    let mut all = Vec::new();
    for (host, written, host_word) in words.clone().filter(|&(_, reg, _)| is_written(reg)) {
        for (guest, reg, word) in words.clone().filter(|&(guest, ..)| guest != host) {
            let is_read_after = |side: &[Template]| {
                let later = side.iter().skip_while(|line| line.writes().all(|it| it != written)).skip(1);
                later.flat_map(Template::reads).any(|it| it == reg)
            };
            let conflicts = is_written(reg)
                || is_read_after(&variant.replacement)
                || (is_named(host) || is_named(guest)) && is_read_after(&variant.pattern);
            all.extend(conflicts.then_some(Conflict { host, guest, shift: host_word - word }));
        }
    }
    all
}

fn lines(variant: &Variant) -> impl Iterator<Item = &Template> {
    variant.pattern.iter().chain(&variant.replacement)
}

/// `None` if the two are joined already.
fn join(joins: &Joins, Conflict { host, guest, shift }: Conflict) -> Option<Joins> {
    let ((host_leader, host_at), (guest_leader, guest_at)) = (joins[host], joins[guest]);
    let distance = host_at + shift - guest_at;
    let (moved, leader, by) = match guest_leader < host_leader {
        true => (guest_leader, host_leader, distance),
        false => (host_leader, guest_leader, -distance),
    };
    let follow = |&(own, at): &(usize, i32)| if own == moved { (leader, at + by) } else { (own, at) };
    (moved != leader).then(|| joins.iter().map(follow).collect())
}

/// Those that are joined to a leader, each with its distance.
fn members(joins: &Joins, leader: usize) -> impl Iterator<Item = (usize, i32)> + Clone {
    joins.iter().enumerate().filter(move |(_, (own, _))| *own == leader).map(|(index, &(_, at))| (index, at))
}

fn is_scalar(ranges: &[RegRange], joins: &Joins, leader: usize) -> bool {
    members(joins, leader).any(|(index, _)| !ranges[index].first.is_vector())
}

/// Whether real registers can lie like this: in one file, with their pairs aligned, and within a named one.
fn can_be_allocated(variant: &Variant, ranges: &[RegRange], joins: &Joins) -> bool {
    let is_named = |index: usize| index >= variant.variables.len();
    let is_whole_pair =
        |index: usize| ranges[index].count == 2 && lines(variant).any(|it| it.terms.contains(&Term::Variable(index)));
    (0..joins.len()).filter(|&leader| members(joins, leader).count() > 1).all(|leader| {
        let is_scalar = is_scalar(ranges, joins, leader);
        let fits = |(index, at): (usize, i32)| {
            let is_within = at >= 0 && at + i32::from(ranges[index].count) <= i32::from(ranges[leader].count);
            !is_named(index)
                && (is_within || !is_named(leader))
                && (!is_scalar || !ranges[index].first.is_vector() || may_be_scalar(variant, index))
        };
        let aligned = members(joins, leader).filter(|&(index, _)| is_whole_pair(index));
        let must_align = is_scalar || variant.target.has(Feature::Cdna2);
        members(joins, leader).all(|member| is_named(member.0) && member.0 == leader || fits(member))
            && !(must_align && [0, 1].into_iter().all(|parity| aligned.clone().any(|(_, at)| at & 1 == parity)))
    })
}

/// Whether the pattern can have a scalar register for a vector variable.
fn may_be_scalar(variant: &Variant, variable: usize) -> bool {
    let takes_it = |line: &Template| {
        let places = asm::places(line.instruction.mnemonic, variant.target).unwrap_or_default();
        let is_it = |term: &Term| matches!(*term, Term::Variable(own) | Term::Word(own, _) if own == variable);
        line.terms.iter().zip(places).all(|(term, place)| place.takes_sgpr || !is_it(term))
    };
    !variant.is_written(variable) && variant.pattern.iter().all(takes_it)
}

/// Gives registers to each set of joined variables. `None` if there are not enough.
fn laid_out(variant: &Variant, ranges: &[RegRange], joins: &Joins) -> Option<Sharing> {
    let (mut sharing, mut spare) = (ranges.to_vec(), FIRST_SPARE);
    for leader in (0..joins.len()).filter(|&leader| members(joins, leader).count() > 1) {
        let start = members(joins, leader).map(|(_, at)| at).min()?;
        let end = members(joins, leader).map(|(index, at)| at + i32::from(ranges[index].count)).max()?;
        let (length, file) = ((end - start) as u8, if is_scalar(ranges, joins, leader) { Reg::S } else { Reg::V });
        let first = if leader >= variant.variables.len() {
            ranges[leader].first
        } else if length <= 2 {
            file(2 * members(joins, leader).next()?.0 as u8)
        } else {
            spare += length;
            file(spare - length)
        };
        for (index, at) in members(joins, leader) {
            sharing[index] = RegRange::new(first.offset((at - start) as u8)?, ranges[index].count)?;
        }
    }
    sharing.truncate(variant.variables.len());
    Some(sharing)
}

/// Whether the instructions are still the pattern. A value that one line hands to another must arrive, and an input is
/// one value, which is not that of another variable. It may be what a line left in a named register, since a variable
/// stands for any register.
fn keeps_flow(variant: &Variant, sharing: &Sharing) -> bool {
    let apart: Sharing = variant.variables.iter().map(|it| it.regs).collect();
    let is_variable = |reg: Reg| variant.variable_of(reg).is_some();
    let reads = variant.pattern.iter().enumerate().flat_map(|(at, line)| line.reads().map(move |reg| (at, reg)));
    let mut inputs: Vec<(Reg, Option<(usize, Reg)>)> = Vec::new();
    for (at, reg) in reads {
        let [own, shared] = [&apart, sharing].map(|it| last_write(variant, it, &variant.pattern[..at], reg));
        let is_kept = match own {
            Some((line, _)) => shared.is_some_and(|(writer, _)| writer == line),
            None => {
                inputs.push((reg, shared));
                shared.is_none_or(|(_, written)| !is_variable(reg) || !is_variable(written))
                    && inputs.iter().all(|&(other, writer)| other != reg || writer == shared)
            }
        };
        if !is_kept {
            return false;
        }
    }
    true
}
