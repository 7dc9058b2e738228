//! What other waves may see of the order of AFTER's accesses, and of values that it stores only for a while.

use rustc_hash::FxHashSet;
use waveproof_prove::MemoryModel as _;
use waveproof_sim::asm::Argument;
use waveproof_sim::memory::{Touch, WaveMemory};
use waveproof_sim::uop::Space;

use super::trial::{Fault, Suspicion, Trial};
use super::validity::buffers;
use super::volatile::bytes;
use crate::Pair;
use crate::memory_model::Lapse;

/// For a trial on which the values agree, if the pair's order is being checked.
pub fn judge(pair: &Pair, memories: [&WaveMemory; 2]) -> Option<Trial> {
    pair.memory.checks_order.then_some(())?;
    let unordered = pair.memory.demands.as_ref().and_then(|demands| {
        let read_only =
            buffers(pair, memories[0]).into_iter().filter(|it| is_read_only(it.argument)).map(|it| it.reach());
        demands.lapse(
            pair.sides(),
            memories,
            &read_only.chain(pair.memory.constants.iter().cloned()).collect::<Vec<_>>(),
        )
    });
    let lapse = unordered.or_else(|| transient_store(pair, memories).map(Lapse::transient))?;
    Some(if lapse.is_certain { Trial::Fault(Fault::Order(lapse)) } else { Trial::Suspect(Suspicion::Order(lapse)) })
}

/// Whether nothing may write a kernel's buffer while it runs.
fn is_read_only(argument: &Argument) -> bool {
    let says = |key: &str, value: &str| argument.metadata.get(key).is_some_and(|it| it == value);
    argument.size == 8 && (says(".actual_access", "read_only") || says(".address_space", "constant"))
}

/// AFTER's store of a value that BEFORE never stores there, to a word that other waves may use at the same time.
fn transient_store(pair: &Pair, [before, after]: [&WaveMemory; 2]) -> Option<usize> {
    let is_exposed = |space| space != Space::Scratch && pair.memory.observes(space) && after.has_rewritten(space);
    // With free bits, other values would do.
    ([Space::Global, Space::Lds].into_iter().any(is_exposed) && !before.has_written(Space::UndefBits)).then_some(())?;
    let instruction = |memory: &WaveMemory, store: &Touch| {
        memory.footprint().accesses.get(store.time as usize).map(|it| it.instruction as usize)
    };
    let is_public = |store: &&Touch| instruction(before, store).is_some_and(|it| pair.memory.is_public(it));
    let public: FxHashSet<_> = before.stores().iter().filter(is_public).map(|it| it.at).collect();
    let values = |&Touch { at, value, mask, .. }: &Touch| bytes(mask).map(move |byte| (at, byte, value & byte));
    let stored: FxHashSet<_> = before.stores().iter().filter(|it| public.contains(&it.at)).flat_map(values).collect();
    let is_new = |store: &&Touch| {
        values(store).any(|it @ (at, byte, value)| after.word(at) & byte != value && !stored.contains(&it))
    };
    let mut exposed =
        after.stores().iter().filter(|it| !it.is_atomic && is_exposed(it.at.space) && public.contains(&it.at));
    instruction(after, exposed.find(is_new)?)
}
