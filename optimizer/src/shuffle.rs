//! Lowering a shuffle of 32-bit elements to moves.
//!
//! The moves are a parallel copy, since the result may overlap the sources. Two elements of an aligned pair move as one
//! `v_pk_mov_b32` where the target has it. A move goes once nothing else still needs what it overwrites, and a cycle is
//! broken by a swap.
//!
//! ```
//! use waveproof_optimizer::shuffle::Shuffle;
//! use waveproof_sim::target::Target;
//!
//! // shufflevector v[0:3], v[4:7], <3, 2, 7, 6> into v[8:11]
//! let shuffle = Shuffle { result: 8, sources: [0, 4], mask: &[Some(3), Some(2), Some(7), Some(6)] };
//! let target = Target::new("gfx90a", None)?;
//! let lines: Vec<String> = shuffle.lower(target)?.iter().map(|it| it.display(target).to_string()).collect();
//! assert_eq!(lines, [
//!     "v_pk_mov_b32 v[8:9], v[2:3], v[2:3] op_sel:[1,0]",
//!     "v_pk_mov_b32 v[10:11], v[6:7], v[6:7] op_sel:[1,0]",
//! ]);
//! # Ok::<(), String>(())
//! ```

use std::ops::RangeInclusive;

use waveproof_sim::asm::{self, Instruction};
use waveproof_sim::target::Target;

const LENGTHS: RangeInclusive<usize> = 2..=32;
const VGPRS: usize = 256;

/// LLVM's `shufflevector`, on tuples of VGPRs that each have as many elements as the mask.
#[derive(Clone, Copy, Debug)]
pub struct Shuffle<'m> {
    /// The number of the result's first VGPR. It may overlap the sources in any way.
    pub result: u8,
    pub sources: [u8; 2],
    /// For each element, its index in the two sources joined, or `None` if it is undefined.
    pub mask: &'m [Option<usize>],
}

/// A VGPR that is to get the value of another.
#[derive(Clone, Copy)]
struct Move {
    to: usize,
    from: usize,
}

impl Shuffle<'_> {
    /// The instructions, which write only the result's defined elements and need no other register.
    pub fn lower(&self, target: Target) -> Result<Vec<Instruction>, String> {
        let mut moves = self.moves()?;
        let packs = target.has_mnemonic("v_pk_mov_b32");
        let mut lines = Vec::new();
        while !moves.is_empty() {
            let is_ready = |group: &&[Move]| {
                let mut others = moves.iter().filter(|other| group.iter().all(|own| own.to != other.to));
                others.all(|other| group.iter().all(|own| own.to != other.from))
            };
            let pairs = moves.windows(2).filter(|pair| packs && pair[0].to % 2 == 0 && pair[1].to == pair[0].to + 1);
            // A lone move may free a pair, so it goes before one that would split a pair.
            let is_lone = |single: &&[Move]| !packs || moves.iter().all(|other| other.to != single[0].to ^ 1);
            let group =
                pairs.chain(moves.chunks(1).filter(is_lone)).chain(moves.chunks(1)).find(is_ready).map(<[_]>::to_vec);
            match group.as_deref() {
                Some(&[low, high]) => lines.push(packed(low, high)),
                Some(group) => lines.extend(group.iter().map(|Move { to, from }| format!("v_mov_b32 v{to}, v{from}"))),
                None => {
                    // Only cycles are left, so each register is read by exactly one move.
                    let Move { to, from } = moves.remove(0);
                    lines.extend(swap(to, from, target));
                    moves.iter_mut().filter(|other| other.from == to).for_each(|other| other.from = from);
                }
            }
            moves.retain(|it| it.to != it.from && group.iter().flatten().all(|done| done.to != it.to));
        }
        lines
            .iter()
            .map(|line| asm::parse_instruction(line, target).map_err(|error| error.message().to_owned()))
            .collect()
    }

    /// In the order of their destinations.
    fn moves(&self) -> Result<Vec<Move>, String> {
        let length = self.mask.len();
        if !LENGTHS.contains(&length) {
            return Err(format!("a shuffle has {} to {} elements, not {length}", LENGTHS.start(), LENGTHS.end()));
        }
        if let Some(first) =
            self.sources.into_iter().chain([self.result]).find(|&first| usize::from(first) + length > VGPRS)
        {
            return Err(format!("{length} registers from v{first} run past the last VGPR"));
        }
        let mut moves = Vec::new();
        for (element, index) in self.mask.iter().enumerate().filter_map(|(element, index)| Some((element, (*index)?))) {
            let source =
                self.sources.get(index / length).ok_or(format!("index {index} is past the end of the sources"))?;
            moves.push(Move { to: usize::from(self.result) + element, from: usize::from(*source) + index % length });
        }
        moves.retain(|it| it.to != it.from);
        Ok(moves)
    }
}

fn packed(low: Move, high: Move) -> String {
    let [to, first, second] = [low.to, low.from, high.from].map(|number| format!("v[{}:{}]", number & !1, number | 1));
    format!("v_pk_mov_b32 {to}, {first}, {second} op_sel:[{},{}]", low.from % 2, high.from % 2)
}

fn swap(a: usize, b: usize, target: Target) -> Vec<String> {
    match target.has_mnemonic("v_swap_b32") {
        true => vec![format!("v_swap_b32 v{a}, v{b}")],
        false => [a, b, a].map(|to| format!("v_xor_b32 v{to}, v{a}, v{b}")).into(),
    }
}
