//! The symbols that belong to one function: the weak ones that it names, and those that tell its callers what it uses.

use waveproof_ir::abi::{FRAME_BYTES, STACK_POINTER};
use waveproof_sim::lift;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::uop::{Op, Space};

use super::Obligation;
use crate::contract::Kind;
use crate::{Assembly, Pair, Subject};

/// A caller that sees one of these set leaves room for a stack of unknown size.
const STACK_FLAGS: [&str; 3] = ["has_dyn_sized_stack", "has_recursion", "has_indirect_call"];
/// A scratch address for the frame that no code has as a constant.
const FRAME_START: u64 = 0x1_2340;

pub fn findings(pair: &Pair, after: Assembly) -> impl Iterator<Item = Obligation> {
    let before = pair.subjects[0].as_assembly().filter(|_| !after.module.lacks_data);
    let cleared = STACK_FLAGS.into_iter().find(|flag| {
        resource(after, flag) == Some(0) && before.and_then(|it| resource(it, flag)).is_some_and(|it| it != 0)
    });
    let cleared = cleared.map(|flag| Obligation::Narrowed { field: flag.into(), value: "0".into() });
    [before.and_then(|before| bound_early(before, after)), cleared, frame(pair, before, after)].into_iter().flatten()
}

/// What a function that is no kernel tells those that call it, which compute their descriptors from that.
pub fn resource(code: Assembly, name: &str) -> Option<u64> {
    let is_entry = code.function.descriptor.is_some() || !code.function.config.is_empty();
    code.module.linkage.resource(code.function.name.as_deref().filter(|_| !is_entry)?, name)
}

fn bound_early(before: Assembly, after: Assembly) -> Option<Obligation> {
    fn named(code: Assembly<'_>) -> impl Iterator<Item = &str> {
        code.instructions().iter().flat_map(|it| it.symbols()).filter_map(|text| text.split(['@', '+', '-']).next())
    }
    let mut replaceable = named(before).filter(|symbol| before.module.linkage.is_replaceable(symbol));
    replaceable
        .find(|&symbol| named(after).all(|it| it != symbol))
        .map(|symbol| Obligation::BoundEarly(symbol.to_owned()))
}

fn frame(pair: &Pair, before: Option<Assembly>, after: Assembly) -> Option<Obligation> {
    let size = |code| resource(code, "private_seg_size");
    let stores = pair.programs[1].ops().any(|op| matches!(op, Op::Store { space: Space::Scratch, .. }));
    let is_fixed = resource(after, "has_dyn_sized_stack") == Some(0);
    let declared = size(after).filter(|_| stores && is_fixed && pair.contract.kind == Kind::Function)?;
    let (own, old) = (Stores::of(after, pair), before.and_then(|it| Some((size(it)?, Stores::of(it, pair)))));
    if own.reach > declared && old.is_none_or(|(size, old)| old.reach <= size) {
        return Some(Obligation::Understated { field: "private_seg_size", used: own.reach, declared });
    }
    // How far an array reaches does not show, so the frame may shrink only by what the other stores give up.
    let (old_size, old) = old.filter(|_| own.has_indexed)?;
    let is_short = old.has_indexed && declared < old_size && own.count >= old.count;
    is_short.then(|| Obligation::Narrowed { field: "private_seg_size".into(), value: declared.to_string() })
}

/// What a function and those that it calls store to the stack.
#[derive(Clone, Copy, Default)]
struct Stores {
    /// The end of the furthest one at a fixed place in the frame, and how many such there are.
    reach: u64,
    count: usize,
    has_indexed: bool,
}

impl Stores {
    fn of(code: Assembly, pair: &Pair) -> Stores {
        let contract = pair.contract;
        let unset = Dispatch::SCRATCH.map(|it| (Reg::Dispatch(it), 0));
        let own = [(STACK_POINTER, (FRAME_START as u32) << contract.stack_shift), (Reg::Mode, code.mode())];
        let fixed = unset.into_iter().chain(contract.preconditions.constants()).chain(own).collect();
        let mut stores = Stores::default();
        for block in code.lift(&lift::Options { fixed, ..Default::default() }).blocks {
            for (_, node) in block.graph.nodes() {
                let Op::Store { space: Space::Scratch, bytes } = node.op else { continue };
                match block.graph.constant(node.args()[0]).map(|address| address.wrapping_sub(FRAME_START)) {
                    Some(offset @ ..FRAME_BYTES) => {
                        (stores.reach, stores.count) = (stores.reach.max(offset + u64::from(bytes)), stores.count + 1)
                    }
                    Some(_) => {}
                    None => stores.has_indexed = true,
                }
            }
        }
        stores
    }
}
