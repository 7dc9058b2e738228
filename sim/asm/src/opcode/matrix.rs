//! The shape and the formats of a matrix instruction, which its mnemonic spells out.

use super::{Kind, Ty};
use crate::target::{Feature, Target};

/// D = A × B + C in each of `blocks`, where A has `size` rows and `depth` columns, and D is square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub unit: MatrixUnit,
    pub blocks: usize,
    pub size: usize,
    pub depth: usize,
    /// The elements of A and B.
    pub factors: [Ty; 2],
    pub result: Ty,
    /// A holds half of its elements, an index says which, and C is D.
    pub is_sparse: bool,
    /// `cbsz` and `blgp` choose the factors' formats.
    pub has_mixed_formats: bool,
    pub is_scaled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixUnit {
    /// CDNA's.
    Mfma,
    /// RDNA's.
    Wmma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipeline {
    Xdl,
    Sgemm,
    Dgemm,
}

impl Matrix {
    /// The formats that `cbsz` and `blgp` number: fp8, bf8, fp6, bf6 and fp4.
    pub const MIXED_FORMATS: [Ty; 5] = {
        let (fp, bf) = (Kind::Float, Kind::BrainFloat);
        [
            Ty { kind: fp, bits: 8 },
            Ty { kind: bf, bits: 8 },
            Ty { kind: fp, bits: 6 },
            Ty { kind: bf, bits: 6 },
            Ty { kind: fp, bits: 4 },
        ]
    };

    /// Whether each 16-bit element of C and D has a register to itself, as on gfx11.
    pub fn spreads_halves(self, target: Target) -> bool {
        self.result.bits == 16 && target.has(Feature::ReplicatedWmmaFactors)
    }

    /// Reads a name such as `v_mfma_f32_32x32x4_2b_f16`, or its older form `v_mfma_f32_32x32x4f16`.
    pub fn of_mnemonic(mnemonic: &str) -> Option<Matrix> {
        let (family, rest) = mnemonic.strip_prefix("v_")?.split_once('_')?;
        let (unit, is_sparse) = match family {
            "mfma" | "smfmac" => (MatrixUnit::Mfma, family == "smfmac"),
            "wmma" | "swmmac" => (MatrixUnit::Wmma, family == "swmmac"),
            _ => return None,
        };
        let (result, shape) = rest.trim_start_matches("scale_").split_once('_')?;
        let mut parts = shape.splitn(3, 'x');
        let (size, rest): (usize, _) = (parts.next()?.parse().ok()?, parts.nth(1)?);
        let (depth, types) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (depth, has_mixed_formats): (usize, _) = (depth.parse().ok()?, types == "_f8f6f4");
        let mut factors = types.split('_').filter_map(|name| match name {
            "f8f6f4" | "fp8" => Some(Matrix::MIXED_FORMATS[0]),
            "xf32" => Some(Ty { kind: Kind::ReducedFloat, bits: 32 }),
            _ => Ty::parse(name),
        });
        let first = factors.next()?;
        // There are as many blocks as it takes to give each lane so many elements of A.
        let per_lane = match first.bits {
            32.. => 1,
            _ if types == "bf16" => 2,
            _ => 4,
        };
        let blocks = if unit == MatrixUnit::Mfma { (64 * per_lane / (size * depth)).max(1) } else { 1 };
        let (factors, is_scaled) = ([first, factors.next().unwrap_or(first)], mnemonic.contains("_scale_"));
        Some(Matrix {
            unit,
            blocks,
            size,
            depth,
            factors,
            result: Ty::parse(result)?,
            is_sparse,
            has_mixed_formats,
            is_scaled,
        })
    }
}
