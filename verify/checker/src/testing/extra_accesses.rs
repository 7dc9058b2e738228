//! Whether code makes more volatile or atomic accesses than its IR, or wider ones.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_ir::lift::LOG;
use waveproof_ir::{Flags, Instruction, Opcode};
use waveproof_sim::asm::IMAGE;
use waveproof_sim::memory::{Action, Location, Logged, WaveMemory};
use waveproof_sim::uop::{AtomicOp, DECLARED};

use super::volatile::{bytes, is_shared};
use crate::Pair;

/// The code's instruction, if it repeats, widens or speculates a volatile or atomic access.
pub fn first(pair: &Pair, [before, after]: [&WaveMemory; 2]) -> Option<usize> {
    let body = pair.subjects[0].as_ir().filter(|it| !it.abi.is_abstract)?.function.body.as_ref().ok()?;
    let is_kept = |it: &Instruction| it.addresses().len() == 1 && (it.has(Flags::VOLATILE) || it.orders());
    let is_kept_access = |access: &Logged| body.instructions.get(access.instruction as usize).is_some_and(is_kept);
    body.instructions.iter().any(is_kept).then_some(())?;
    // An access through `poison` may go anywhere, and a narrow update goes to the whole word.
    let is_narrow_update = |it: &Instruction| {
        matches!(it.opcode, Opcode::Atomic(_) | Opcode::CompareExchange) && it.operands[1].ty.stored_size() < 4
    };
    let goes_anywhere = |it: &Instruction| it.addresses().iter().any(|it| body.roots(it).is_empty());
    let is_logged = |access| before.footprint().addresses(access).iter().any(|at| LOG.contains(at));
    if body.instructions.iter().any(|it| is_narrow_update(it) || goes_anywhere(it))
        || before.footprint().accesses.iter().any(is_logged)
    {
        return None;
    }

    let (mut allowed, mut plain, mut widths) = (Counts::default(), FxHashSet::default(), FxHashMap::default());
    for access in before.footprint().accesses.iter().filter(|it| it.instruction as usize != DECLARED) {
        for (lane, byte) in shared_bytes(pair, before, access) {
            let width = widths.entry(byte).or_insert(0);
            *width = access.bytes.max(*width);
            // An update that changes nothing may become a load.
            for is_load in
                [false, true].into_iter().filter(|&it| access.action != [Action::Load, Action::Store][usize::from(it)])
            {
                allowed.add(byte, lane, is_load);
                plain.extend((!is_kept_access(access)).then_some((byte, is_load)));
            }
        }
    }
    let accesses = &after.footprint().accesses;
    // A loop of compare-and-swap may take any number of turns.
    let swaps = accesses.iter().filter(|it| matches!(it.action, Action::Atomic(AtomicOp::CompareSwap)));
    let swapped =
        swaps.flat_map(|it| shared_bytes(pair, after, it)).flat_map(|(_, byte)| [(byte, false), (byte, true)]);
    plain.extend(swapped);

    let is_read = |it: &&Instruction| !it.addresses().is_empty() && it.opcode != Opcode::Store;
    let has_only_volatile_loads =
        body.instructions.iter().filter(is_read).all(|it| is_kept(it) && it.opcode == Opcode::Load)
            && body.instructions.iter().any(|it| it.opcode == Opcode::Load)
            && !body.instructions.iter().any(|it| {
                matches!(it.opcode, Opcode::Call(_))
                    && it.intrinsic().is_none_or(|name| name.contains("load") || name.contains("ds."))
            });
    let mut made = Counts::default();
    let mut instructions =
        accesses.chunk_by(|a, b| a.step == b.step).filter(|it| (it[0].instruction as usize) < DECLARED);
    let extra = instructions.find(|&parts| {
        let is_load = parts[0].action == Action::Load;
        let touched: Vec<_> =
            parts.iter().flat_map(|it| shared_bytes(pair, after, it).map(|at| (at, it.bytes))).collect();
        let is_strange =
            |&((_, byte), _): &((usize, Byte), u8)| !widths.contains_key(&byte) && !IMAGE.contains(&byte.0.address);
        let is_speculated = is_load && has_only_volatile_loads && !touched.is_empty() && touched.iter().all(is_strange);
        is_speculated
            || touched.into_iter().any(|((lane, byte), width)| {
                let is_exact = allowed.most(byte, is_load) > 0 && !plain.contains(&(byte, is_load));
                is_exact
                    && (made.add(byte, lane, is_load) > allowed.most(byte, is_load) || is_load && width > widths[&byte])
            })
    });
    extra.map(|parts| parts[0].instruction as usize)
}

/// A word, and the mask of a byte in it.
type Byte = (Location, u32);

/// How often each lane has loaded each byte, or written it.
#[derive(Default)]
struct Counts {
    by_lane: FxHashMap<(Byte, usize, bool), u32>,
    most: FxHashMap<(Byte, bool), u32>,
}

impl Counts {
    fn add(&mut self, byte: Byte, lane: usize, is_load: bool) -> u32 {
        let (count, most) =
            (self.by_lane.entry((byte, lane, is_load)).or_default(), self.most.entry((byte, is_load)).or_default());
        *count += 1;
        *most = (*count).max(*most);
        *count
    }

    fn most(&self, byte: Byte, is_load: bool) -> u32 {
        self.most.get(&(byte, is_load)).copied().unwrap_or(0)
    }
}

fn shared_bytes(pair: &Pair, memory: &WaveMemory, access: &Logged) -> impl Iterator<Item = (usize, Byte)> {
    let words = memory.footprint().words(access).filter(|&(_, at, _)| is_shared(pair, at));
    words.flat_map(|(lane, at, mask)| bytes(mask).map(move |byte| (lane, (at, byte))))
}
