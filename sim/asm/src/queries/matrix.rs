//! What a matrix instruction's modifiers and target add to its opcode.

use crate::opcode::{Kind, Matrix, MatrixUnit, Pipeline, Ty};
use crate::target::{Feature, Target, Wave};
use crate::{Instruction, Modifier};

impl Instruction {
    /// Its shape, with the formats that its modifiers choose.
    pub fn matrix(&self) -> Option<Matrix> {
        let mut matrix = self.opcode.matrix?;
        for (n, factor) in matrix.factors.iter_mut().enumerate() {
            let value = |modifier| self.modifier(modifier).unwrap_or(0) as usize;
            if matrix.has_mixed_formats {
                let format = value([Modifier::Cbsz, Modifier::Blgp][n]);
                *factor = Matrix::MIXED_FORMATS.get(format).copied().unwrap_or(*factor);
            } else if factor.kind == Kind::Unsigned && value(Modifier::NegLo) >> n & 1 == 1 {
                factor.kind = Kind::Signed;
            }
        }
        Some(matrix)
    }
}

impl Matrix {
    /// How many registers an operand has. The table of forms has those of wave32, and of the widest formats.
    pub(crate) fn operand_words(self, operand: usize, in_table: u8, target: Target) -> u8 {
        let is_factor = matches!(operand, 1 | 2);
        match self.unit {
            MatrixUnit::Mfma if self.has_mixed_formats && is_factor => self.factors[operand - 1].bits as u8,
            MatrixUnit::Wmma if is_factor && target.has(Feature::ReplicatedWmmaFactors) => in_table,
            MatrixUnit::Wmma if target.wave() == Wave::W64 => in_table.div_ceil(2),
            _ => in_table,
        }
    }

    /// The pipeline that runs an MFMA, by LLVM's names.
    pub fn pipeline(self, target: Target) -> Pipeline {
        match self.factors[0] {
            Ty { bits: 64, .. } => Pipeline::Dgemm,
            Ty::F32 if target.has(Feature::Cdna3) => Pipeline::Sgemm,
            _ => Pipeline::Xdl,
        }
    }

    /// How long an MFMA takes, in passes of four cycles.
    pub fn passes(self, target: Target) -> u8 {
        let is_wide_mix = self.has_mixed_formats && self.factors.iter().any(|it| it.bits == 8);
        match (self.pipeline(target), self.size as u8) {
            (Pipeline::Dgemm, 4) => 4,
            (Pipeline::Dgemm, _) if target.has(Feature::Cdna4) => 16,
            (Pipeline::Xdl, size) if target.has(Feature::Cdna3) && self.blocks == 1 && !is_wide_mix => size / 4,
            (_, size) => size / 2,
        }
    }
}
