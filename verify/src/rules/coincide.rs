//! The ways in which a rule's registers may be the same.
//!
//! Two variables that are only read need no proof of their own as one register: that is the case of equal values. Nor
//! does a variable that is read for the last time before another overwrites it. What is left is two variables that are
//! both written, and one that is read after another was written. Of those, the pattern matches only the ones that leave
//! each read with the writer that it had.

use waveproof_optimizer::rules::{Class, Template, Variant};
use waveproof_sim::reg::Reg;

const MAX_COINCIDENCES: usize = 512;

/// For each variable, the one whose registers it takes.
pub(super) type Sharing = Vec<usize>;

/// The first shares nothing. `None` if there are too many.
pub(super) fn sharings(variant: &Variant) -> Option<Vec<Sharing>> {
    let apart: Sharing = (0..variant.variables.len()).collect();
    let is_register =
        |&index: &usize| variant.variables[index].class != Class::Constant && !variant.variables[index].is_fresh;
    let candidates = apart.iter().copied().filter(is_register).filter(|_| variant.claim().is_none());
    let (written, read): (Vec<usize>, Vec<usize>) = candidates.partition(|&index| variant.is_written(index));
    let flow = writers(variant, &apart);

    let mut found = vec![apart];
    for (number, &guest) in written.iter().chain(&read).enumerate() {
        let hosts = &written[..number.min(written.len())];
        let joined = found.iter().flat_map(|sharing| {
            let hosts =
                hosts.iter().filter(move |&&host| sharing[host] == host && may_join(variant, sharing, guest, host));
            hosts.map(move |&host| [&sharing[..guest], &[host], &sharing[guest + 1..]].concat())
        });
        let joined: Vec<Sharing> = joined.filter(|sharing| writers(variant, sharing) == flow).collect();
        found.extend(joined);
        if found.len() > MAX_COINCIDENCES {
            return None;
        }
    }
    Some(found)
}

pub(super) fn renamed(variant: &Variant, sharing: &Sharing, reg: Reg) -> Reg {
    let shared = variant
        .variable_of(reg)
        .and_then(|(variable, word)| variant.variables[sharing[variable]].regs.first.offset(word));
    shared.unwrap_or(reg)
}

fn may_join(variant: &Variant, sharing: &Sharing, guest: usize, host: usize) -> bool {
    let [own, other] = [guest, host].map(|index| &variant.variables[index]);
    let mut members = (0..sharing.len()).filter(|&member| sharing[member] == host);
    let is_kept_apart =
        |member| variant.distinct.iter().any(|&pair| pair == (guest, member) || pair == (member, guest));
    let is_read_after = |member: usize| {
        let mut later = variant
            .replacement
            .iter()
            .skip_while(|line| !line.writes().any(|reg| variant.variables[member].regs.contains(reg)));
        later.next().is_some() && later.flat_map(Template::reads).any(|reg| own.regs.contains(reg))
    };
    (own.class, own.regs.count) == (other.class, other.regs.count)
        && !members.clone().any(is_kept_apart)
        && (variant.is_written(guest) || members.any(is_read_after))
}

/// For each read of the pattern, the line whose write it sees.
fn writers(variant: &Variant, sharing: &Sharing) -> Vec<Option<usize>> {
    let reads = variant.pattern.iter().enumerate().flat_map(|(at, line)| line.reads().map(move |reg| (at, reg)));
    reads.map(|(at, reg)| last_write(variant, sharing, &variant.pattern[..at], reg).map(|(line, _)| line)).collect()
}

/// The last of some lines that writes where a register is, and the register that it does so as.
pub(super) fn last_write(variant: &Variant, sharing: &Sharing, lines: &[Template], reg: Reg) -> Option<(usize, Reg)> {
    let place = renamed(variant, sharing, reg);
    let mut writes = lines.iter().enumerate().rev().flat_map(|(at, line)| line.writes().map(move |own| (at, own)));
    writes.find(|&(_, own)| renamed(variant, sharing, own) == place)
}
