//! The intrinsics of MFMA, SMFMAC, WMMA and SWMMAC, whose immediates are their instruction's modifiers.

use waveproof_sim::asm::opcode::{Kind, Matrix, MatrixUnit};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::{Feature, Target};

use super::registers::{Words, in_vgprs, operand_list};
use crate::Instruction;
use crate::lift::amdgcn::immediate;
use crate::lift::value::Scalar;
use crate::lift::{ILL_TYPED, Lifter, Result};

/// C's place among the instruction's sources.
const ADDEND: usize = 2;

/// What a call asks of its instruction.
#[derive(Default)]
struct Form {
    /// The call's operands that are A, B and C, and then the index or the scales.
    sources: Vec<usize>,
    modifiers: String,
    /// The formats of A and B, where the call chooses them.
    formats: Vec<u32>,
    /// Where each element of C and D has a register, the half that it is in.
    half: Option<usize>,
    is_scaled: bool,
}

impl Form {
    fn of(matrix: Matrix, call: &Instruction, target: Target) -> Result<Form> {
        let value = |index: usize| immediate(call, index);
        let plain = |modifiers| Form {
            sources: (0..3 + usize::from(matrix.is_sparse)).collect(),
            modifiers,
            ..Form::default()
        };
        Ok(match matrix.unit {
            // Each factor follows a flag that says whether it is signed.
            MatrixUnit::Wmma if matrix.result.kind == Kind::Signed => {
                let clamp = if value(call.operands.len().saturating_sub(1))? == 1 { "clamp" } else { "" };
                let sources = [1, 3, 4].into_iter().chain(matrix.is_sparse.then_some(5)).collect();
                Form { sources, ..plain(format!("neg_lo:[{},{},0] {clamp}", value(0)?, value(2)?)) }
            }
            MatrixUnit::Wmma if matrix.spreads_halves(target) => {
                let half = value(3)? as usize % 2;
                Form { half: Some(half), ..plain(format!("op_sel:[0,0,{half}]")) }
            }
            MatrixUnit::Wmma => plain(String::new()),
            _ if matrix.is_sparse => plain(format!("cbsz:{} abid:{}", value(4)?, value(5)?)),
            _ if matrix.has_mixed_formats => {
                let (a, b) = (value(3)?, value(4)?);
                let form = Form { formats: vec![a, b], ..plain(format!("cbsz:{a} blgp:{b}")) };
                // LLVM takes two scales that are the constant 0 to mean none.
                if [6, 8].map(value) == [Ok(0), Ok(0)] { form } else { form.scaled_by([value(5)?, value(7)?]) }
            }
            _ if matrix.result.bits == 64 && target.has(Feature::Cdna3) => {
                let negated = value(5)?;
                plain(format!("neg:[{},{},{}]", negated & 1, negated >> 1 & 1, negated >> 2 & 1))
            }
            _ => plain(format!("cbsz:{} abid:{} blgp:{}", value(3)?, value(4)?, value(5)?)),
        })
    }

    /// `a` and `b` number a byte of each scale.
    fn scaled_by(self, [a, b]: [u32; 2]) -> Form {
        let bytes = format!("op_sel:[{},{},0] op_sel_hi:[{},{},0]", a & 1, b & 1, a >> 1 & 1, b >> 1 & 1);
        Form { sources: vec![0, 1, 2, 6, 8], modifiers: format!("{bytes} {}", self.modifiers), is_scaled: true, ..self }
    }
}

impl<'b> Lifter<'b> {
    /// If it `is_tied`, the halves of D that it does not write are C's.
    pub(super) fn product(
        &self,
        mnemonic: &str,
        matrix: Matrix,
        is_tied: bool,
        call: &Instruction,
    ) -> Result<Vec<Scalar<'b>>> {
        let target = self.config.abi.target;
        let form = Form::of(matrix, call, target)?;
        let sources = form.sources.iter().map(|&index| call.operands.get(index).ok_or(ILL_TYPED.into()));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        if sources[ADDEND].ty != call.ty {
            return Err(ILL_TYPED.into());
        }
        self.require_whole_wave();
        let mut operands: Vec<Words> = sources.iter().map(|it| self.words_in_all_lanes(it)).collect::<Result<_>>()?;
        // A lane has 32 elements, and so a word for each bit of one.
        for (words, &format) in operands.iter_mut().zip(&form.formats) {
            words.truncate(Matrix::MIXED_FORMATS.get(format as usize).ok_or(ILL_TYPED)?.bits as usize);
        }

        // D starts as C, and both are AGPRs where there are any.
        let mut placed = in_vgprs(operands);
        placed[ADDEND].0 = if target.has(Feature::Agprs) { Reg::A(0) } else { Reg::V(0) };
        let result = RegRange { first: placed[ADDEND].0, count: placed[ADDEND].1.len() as u8 };
        let named = placed.iter().enumerate().filter(|&(n, _)| !(matrix.is_sparse && n == ADDEND)).map(|(_, it)| it);
        let mnemonic = if form.is_scaled { mnemonic.to_owned() } else { mnemonic.replace("_scale_", "_") };
        let code = format!("{mnemonic} {} {}", operand_list(result, named), form.modifiers);
        let mut elements = self.as_result(&self.run_with(&code, &placed, result)?, call)?;

        if let Some(half) = form.half {
            for (element, addend) in elements.iter_mut().zip(self.operand(sources[ADDEND])?).skip(1 - half).step_by(2) {
                *element = if is_tied { addend } else { element.with_free(element.all_ones()) };
            }
        }
        Ok(elements)
    }
}
