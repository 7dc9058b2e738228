//! Matrix products, of which the prover knows only that equal operands give equal results.
//!
//! Each of the second side's products is paired with one of the first's and takes its place, and the claim then
//! includes that their operands are equal in every lane. That is sound by induction over the second side's order.

use rustc_hash::FxHashMap;
use waveproof_uop::matrix::ProductId;
use waveproof_uop::{Bit, Builder, Id, Int, Op};

/// A partner is looked for among this many of the first side's products, from the earliest that has none.
const MAX_CANDIDATES: usize = 256;

struct Multiplied {
    node: Id,
    operands: Vec<Id>,
    is_paired: bool,
}

#[derive(Default)]
pub struct Products {
    /// The first side's, by their form.
    made: FxHashMap<ProductId, Vec<Multiplied>>,
    /// For the node of each of those, its place there.
    places: FxHashMap<Id, usize>,
    /// Each is a bit that says that a pair's operands differ.
    pub mismatches: Vec<Id>,
}

impl Products {
    /// The node for a side's product of the words in `list`.
    pub fn node(&mut self, builder: &Builder, side: usize, product: ProductId, list: Id, reached: Bit) -> Id {
        let (node, made) = (builder.add(Op::Matrix(product), &[list]), self.made.entry(product).or_default());
        let operands = builder.graph().items(list);
        if let Some(&place) = self.places.get(&node) {
            made[place].is_paired |= side == 1;
            return node;
        }
        if side == 0 {
            self.places.insert(node, made.len());
            made.push(Multiplied { node, operands, is_paired: false });
            return node;
        }
        let unlike = |other: &Multiplied| other.operands.iter().zip(&operands).filter(|(a, b)| a != b).count();
        let first = made.iter().position(|it| !it.is_paired).unwrap_or(0);
        let candidates = made.iter_mut().skip(first).take(MAX_CANDIDATES);
        let Some(partner) = candidates.min_by_key(|other| (other.is_paired, unlike(other))) else { return node };
        partner.is_paired = true;
        for (&own, &other) in operands.iter().zip(&partner.operands).filter(|(a, b)| a != b) {
            self.mismatches.push((reached & Int::new(builder, own).ne(Int::new(builder, other))).id());
        }
        partner.node
    }
}
