//! Handing an intrinsic's operands to its instruction in registers, and taking the result back.

use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::uop::{HaltKind, Int};

use crate::lift::value::{Scalar, regroup};
use crate::lift::{ILL_TYPED, Lifter, Result};
use crate::{Flags, Instruction, Operand, Prim, Type};

/// A borrowed instruction's operands are this many registers apart.
const SPACING: u8 = 32;

pub(super) type Words<'b> = Vec<Int<'b>>;

impl<'b> Lifter<'b> {
    pub(super) fn require_whole_wave(&self) {
        let is_left_behind = !self.active & self.active.any(self.wave());
        self.halt_if_in_any_lane(is_left_behind, HaltKind::Undefined, "a matrix intrinsic reads an inactive lane");
    }

    /// An operand's registers. One NaN is as good as another.
    pub(super) fn words(&self, operand: &Operand) -> Result<Words<'b>> {
        let elements = self.operand(operand)?;
        for &element in &elements {
            if element.prim.is_float() {
                self.number(element, Flags::default()).map(drop)?
            } else {
                _ = self.exact(element)
            }
        }
        let words = regroup(self.builder, &elements, Prim::WORD, operand.ty.stored_size().div_ceil(4) as usize);
        if words.len() > SPACING.into() || operand.ty == Type::Void {
            return Err(ILL_TYPED.into());
        }
        Ok(words.into_iter().map(|word| word.bits).collect())
    }

    pub(super) fn words_in_all_lanes(&self, operand: &Operand) -> Result<Words<'b>> {
        let is_poison = self.operand(operand)?.iter().fold(self.bit(false), |any, element| any | element.poison);
        self.doubt_if(is_poison, "the LangRef does not say which results of a matrix product are poison");
        self.words(operand)
    }

    pub(super) fn sources<'o>(&self, operands: impl Iterator<Item = &'o Operand>) -> Result<Vec<Words<'b>>> {
        operands.map(|operand| self.words(operand)).collect()
    }

    pub(super) fn tainted<'o>(
        &self,
        results: Vec<Scalar<'b>>,
        operands: impl Iterator<Item = &'o Operand>,
    ) -> Result<Vec<Scalar<'b>>> {
        let sources = operands.map(|operand| self.operand(operand)).collect::<Result<Vec<_>>>()?.concat();
        Ok(results.into_iter().map(|result| result.tainted_by(&sources)).collect())
    }

    pub(super) fn run_with(&self, code: &str, placed: &[(Reg, Words<'b>)], result: RegRange) -> Result<Words<'b>> {
        let each = |(first, words): &(Reg, Words<'b>)| {
            (0..).map_while(|n| first.offset(n)).zip(words.clone()).collect::<Vec<_>>()
        };
        let written = self.execute(code, &placed.iter().flat_map(each).collect::<Vec<_>>(), self.active)?;
        Ok(result.regs().map(|reg| written.get(reg, 1)).collect())
    }

    pub(super) fn as_result(&self, words: &[Int<'b>], call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let (prim, words) = (call.ty.prim().ok_or(ILL_TYPED)?, words.iter().map(|&word| Scalar::new(Prim::WORD, word)));
        let finish = |element: Scalar<'b>| {
            if !prim.is_float() {
                return Ok(element);
            }
            // The bits stay the instruction's, since the prover does not know that a product's NaN is quiet.
            let float = self.view(element)?;
            let result = self.float_result(prim, float, &[], call.facts.flags)?;
            Ok(Scalar { bits: element.bits, free: float.is_signalling().select(0, result.free), ..result })
        };
        regroup(self.builder, &words.collect::<Vec<_>>(), prim, call.ty.element_count() as usize)
            .into_iter()
            .map(finish)
            .collect()
    }
}

/// Leaves the first registers for the result.
pub(super) fn in_vgprs(operands: Vec<Words>) -> Vec<(Reg, Words)> {
    (1..8).map(|n| Reg::V(SPACING * n)).zip(operands).collect()
}

pub(super) fn operand_list<'p, 'b: 'p>(
    result: RegRange,
    sources: impl IntoIterator<Item = &'p (Reg, Words<'b>)>,
) -> String {
    let sources = sources.into_iter().map(|(first, words)| RegRange { first: *first, count: words.len() as u8 });
    [result].into_iter().chain(sources).map(|range| range.to_string()).collect::<Vec<_>>().join(", ")
}
