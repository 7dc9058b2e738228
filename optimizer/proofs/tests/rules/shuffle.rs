//! Lowered shuffles, run with a different constant in every register.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use waveproof_optimizer::shuffle::Shuffle;
use waveproof_sim::asm::Module;
use waveproof_sim::lift::{self, Options};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Target;

use crate::target;

const TARGETS: [&str; 3] = ["gfx803", "gfx900", "gfx90a"];

/// Returns how many instructions it took.
#[track_caller]
fn assert_lowers(shuffle: Shuffle, target: Target) -> usize {
    let module = Module::of_instructions(target, shuffle.lower(target).unwrap());
    let (length, first) = (shuffle.mask.len(), |number: usize| (number as u32 + 1).wrapping_mul(0x9e37_79b9));
    let used = shuffle
        .sources
        .into_iter()
        .chain([shuffle.result])
        .flat_map(|start| usize::from(start)..usize::from(start) + length);
    let fixed = used.map(|number| (Reg::V(number as u8), first(number))).chain([(Reg::ExecLo, !0), (Reg::ExecHi, !0)]);
    let block = lift::lift(&module, &module.functions[0], &Options { fixed: fixed.collect(), ..Options::default() })
        .blocks
        .remove(0);

    let wanted = |number: usize| {
        let index = number.checked_sub(shuffle.result.into()).and_then(|element| *shuffle.mask.get(element)?);
        first(index.map_or(number, |index| usize::from(shuffle.sources[index / length]) + index % length))
    };
    let written = block.writes.iter().filter_map(|&(reg, _)| Some(reg.numbered()?.1 as usize));
    for number in written.chain((0..length).map(|element| usize::from(shuffle.result) + element)) {
        let write = block.writes.iter().find(|&&(reg, _)| reg == Reg::V(number as u8));
        let got = write.map_or(Some(first(number).into()), |&(_, id)| block.graph.constant(id));
        assert_eq!(got, Some(wanted(number).into()), "v{number} of {shuffle:?} on {target}");
    }
    module.instructions.len()
}

#[test]
fn every_mask_of_two_and_four_elements() {
    for length in [2usize, 4] {
        let choices = 2 * length + 1;
        for code in 0..choices.pow(length as u32) {
            let mask: Vec<_> = (0..length).map(|n| (code / choices.pow(n as u32) % choices).checked_sub(1)).collect();
            for (result, mcpu) in [0, 3, 8].into_iter().flat_map(|result| TARGETS.map(|mcpu| (result, mcpu))) {
                let count = assert_lowers(Shuffle { result, sources: [0, 4], mask: &mask }, target(mcpu));
                let pairs = mask.chunks(2).filter(|pair| pair.iter().any(Option::is_some)).count();
                assert!(result != 8 || count == if mcpu == "gfx90a" { pairs } else { mask.iter().flatten().count() });
            }
        }
    }
}

#[test]
fn samples_of_every_other_length() {
    let rng = &mut Rng::seed_from_u64(1);
    for (length, mcpu) in (2..=32).flat_map(|length| TARGETS.map(|mcpu| (length, mcpu))) {
        for _ in 0..20 {
            let mask: Vec<_> =
                (0..length).map(|_| rng.random_bool(0.9).then(|| rng.random_range(0..2 * length))).collect();
            let [result, a, b] = [(); 3].map(|()| if rng.random_bool(0.5) { 0 } else { rng.random_range(0..40) });
            assert_lowers(Shuffle { result, sources: [a, b], mask: &mask }, target(mcpu));
        }
    }
}

#[test]
fn a_bad_mask_is_an_error() {
    let error = |result, mask| Shuffle { result, sources: [0, 2], mask }.lower(target("gfx90a")).unwrap_err();
    assert_eq!(error(4, &[None]), "a shuffle has 2 to 32 elements, not 1");
    assert_eq!(error(4, &[None, Some(4)]), "index 4 is past the end of the sources");
    assert_eq!(error(255, &[None, None]), "2 registers from v255 run past the last VGPR");
}
