//! The size of the frame that a function declares, from which its callers' scratch is reserved.

use std::sync::Arc;

use waveproof_ir::abi::{FRAME_BYTES, STACK_POINTER};
use waveproof_sim::lift::{self, Instrumentation, Scope};
use waveproof_sim::reg::{Dispatch, Reg, Temp};
use waveproof_sim::uop::{Bit, HaltKind, Int, Op, Space};

use super::Obligation;
use super::declared::{pal_function, resource};
use crate::altered::{self, Alteration, Altered};
use crate::contract::{Contract, Kind};
use crate::{Assembly, Options, Pair, Subject};

/// A scratch address for the frame that no code has as a constant.
const FRAME_START: u64 = 0x1_2340;
const SAVED_FRAME: Reg = Temp::SavedFrame.scalar(0);
/// The symbol, which counts the frames of callees too, and PAL's keys, which do not.
const SIZES: [&str; 3] = ["private_seg_size", ".stack_frame_size_in_bytes", ".backend_stack_size"];

fn size(code: Assembly, field: &str) -> Option<u64> {
    if field == SIZES[0] { resource(code, field) } else { pal_function(code, field) }
}

fn has_fixed_size(code: Assembly, contract: &Contract) -> bool {
    contract.kind == Kind::Function
        && resource(code, "has_dyn_sized_stack").is_none_or(|it| it == 0)
        && SIZES.iter().any(|field| size(code, field).is_some())
}

pub fn understated(pair: &Pair, before: Option<Assembly>, after: Assembly) -> Option<Obligation> {
    let stores = pair.programs[1].ops().any(|op| matches!(op, Op::Store { space: Space::Scratch, .. }));
    let own = (stores && has_fixed_size(after, pair.contract)).then(|| Stores::of(after, pair.contract))?;
    let old = before.map(|it| (it, Stores::of(it, pair.contract)));
    SIZES.into_iter().find_map(|field| {
        let (declared, old) = (size(after, field)?, old.and_then(|(it, stores)| Some((size(it, field)?, stores))));
        let reach = |it: Stores| if field == SIZES[0] { it.reach } else { it.own_reach };
        if reach(own) > declared && old.is_none_or(|(size, old)| reach(old) <= size) {
            return Some(Obligation::Understated { field, used: reach(own), declared });
        }
        // How far an array reaches does not show, so the frame may shrink only by what the other stores give up.
        let (old_size, old) = old.filter(|_| own.has_indexed)?;
        let is_short = old.has_indexed && declared < old_size && own.count >= old.count;
        is_short.then(|| Obligation::Narrowed { field: field.into(), value: declared.to_string() })
    })
}

/// The IR says which indices are valid, so against that a run shows how far an array reaches.
pub fn overrun(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Option<Obligation> {
    let (body, after) = (subjects[0].as_ir()?.function.body.as_ref().ok()?, subjects[1].as_assembly()?);
    let has_stray_stores = body.instructions.iter().any(|it| it.stores_nowhere(body).is_some());
    let stores = (!has_stray_stores && has_fixed_size(after, contract)).then(|| Stores::of(after, contract))?;
    let fields = SIZES.into_iter().filter(|&field| stores.has_indexed && (field == SIZES[0] || !stores.has_calls));
    let (declared, field) = fields.filter_map(|field| Some((size(after, field)?, field))).min()?;
    let bound = Bound { bytes: declared, stack_shift: contract.stack_shift };
    let bounded = Altered(subjects[1], Alteration::Instrument(Arc::new(bound)));
    altered::fails([subjects[0], &bounded], contract, options).then_some(Obligation::Overrun { field, declared })
}

/// Halts at a store past the end of the frame.
#[derive(Debug)]
struct Bound {
    bytes: u64,
    stack_shift: u32,
}

impl Instrumentation for Bound {
    fn start(&self, scope: Scope) {
        scope.set_hidden(SAVED_FRAME, scope.old(STACK_POINTER) >> u64::from(self.stack_shift));
    }

    fn follow(&self, scope: Scope, instruction: usize, first: usize) {
        let builder = scope.builder();
        let stores: Vec<_> = (builder.graph().nodes().rev())
            .take_while(|(id, _)| id.index() >= first)
            .filter_map(|(_, node)| match node.op {
                Op::Store { space: Space::Scratch, bytes } => Some((node.args()[0], node.args()[2], bytes)),
                _ => None,
            })
            .collect();
        for (address, active, bytes) in stores {
            let offset = Int::new(builder, address) - scope.hidden(SAVED_FRAME);
            let is_past = offset.lt(FRAME_BYTES) & (offset + u64::from(bytes)).gt(self.bytes.min(FRAME_BYTES));
            let reason = "a store is beyond the frame";
            scope.halt_if(Bit::new(builder, active) & is_past, HaltKind::Undefined, reason, instruction);
        }
    }
}

/// What a function and those that it calls store to the stack.
#[derive(Clone, Copy, Default)]
struct Stores {
    /// The end of the furthest one at a fixed place in the frame, and how many such there are.
    reach: u64,
    count: usize,
    /// The same for its own, without the arguments that it passes on the stack.
    own_reach: u64,
    has_indexed: bool,
    has_calls: bool,
}

impl Stores {
    fn of(code: Assembly, contract: &Contract) -> Stores {
        let unset = Dispatch::SCRATCH.map(|it| (Reg::Dispatch(it), 0));
        let own = [(STACK_POINTER, (FRAME_START as u32) << contract.stack_shift), (Reg::Mode, code.mode())];
        let fixed = unset.into_iter().chain(contract.preconditions.constants()).chain(own).collect();
        let moves_stack = |at| lift::usage(code.module, at).is_ok_and(|it| it.writes.contains(&STACK_POINTER));
        let blocks = code.lift(&lift::Options { fixed, ..Default::default() }).blocks;
        let has_calls =
            blocks.iter().flat_map(|it| it.instructions.clone()).any(|at| !code.function.range.contains(&at));
        // What comes ahead of the prologue's step is in its own frame for sure.
        let prologue = code.function.range.clone().find(|&at| moves_stack(at)).unwrap_or(code.function.range.start);
        let mut stores = Stores { has_calls, ..Stores::default() };
        for block in &blocks {
            for (_, node) in block.graph.nodes() {
                let Op::Store { space: Space::Scratch, bytes } = node.op else { continue };
                match block.graph.constant(node.args()[0]).map(|address| address.wrapping_sub(FRAME_START)) {
                    Some(offset @ ..FRAME_BYTES) => {
                        let end = offset + u64::from(bytes);
                        (stores.reach, stores.count) = (stores.reach.max(end), stores.count + 1);
                        if !has_calls || (code.function.range.start..prologue).contains(&(node.origin as usize)) {
                            stores.own_reach = stores.own_reach.max(end);
                        }
                    }
                    Some(_) => {}
                    None => stores.has_indexed = true,
                }
            }
        }
        stores
    }
}
