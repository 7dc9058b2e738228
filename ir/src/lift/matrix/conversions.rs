//! Conversions to and from the small floats, most of which read or replace a part of a register.

use waveproof_sim::reg::{Reg, RegRange};

use super::registers::{in_vgprs, operand_list};
use crate::lift::amdgcn::immediate;
use crate::lift::value::{Scalar, regroup};
use crate::lift::{ILL_TYPED, Lifter, Result};
use crate::{Instruction, Operand, Prim};

/// The number of the operand that a result replaces a part of, and that part's width.
type Replaced = Option<(usize, u32)>;

/// Conversions by their names, with `8` or `6` for a float of so many bits and `h` for one of 16. Each has the width of
/// the part of its first source that it reads, and the operand that it replaces a part of, with that part's width. An
/// immediate at the end of the operands numbers each such part.
#[rustfmt::skip]
const CONVERSIONS: [(&str, Option<u32>, Replaced); 10] = [
    ("f32.8 scalef32.f32.8 scalef32.pk.f32.fp4 scalef32.pk.h.fp4",                     Some(8),  None),
    ("pk.f32.8 scalef32.pk.f32.8 scalef32.pk.h.8",                                     Some(16), None),
    ("scalef32.h.8",                                                                   Some(8),  Some((0, 16))),
    ("pk.8.f32",                                                                       None,     Some((2, 16))),
    ("sr.8.f32",                                                                       None,     Some((2, 8))),
    ("sr.h.f32 scalef32.pk.8.f32 scalef32.pk.8.h",                                     None,     Some((0, 16))),
    ("scalef32.sr.8.f32 scalef32.sr.8.h scalef32.pk.fp4.f32 scalef32.pk.fp4.h",        None,     Some((0, 8))),
    ("scalef32.sr.pk.fp4.f32 scalef32.sr.pk.fp4.h",                                    None,     Some((0, 8))),
    ("scalef32.pk32.f32.6 scalef32.pk32.h.6 scalef32.pk32.6.h scalef32.2xpk16.6.f32",  None,     None),
    ("scalef32.sr.pk32.6.f32 scalef32.sr.pk32.6.h",                                    None,     None),
];

/// The entry of [`CONVERSIONS`] for the words of a name that follow `cvt`.
pub(super) fn parts_of(name: &[&str]) -> Option<(Option<u32>, Replaced)> {
    let shape = name.iter().map(|word| generic_format(word)).collect::<Vec<_>>().join(".");
    let &(_, source, result) = CONVERSIONS.iter().find(|(names, ..)| names.split(' ').any(|it| it == shape))?;
    Some((source, result))
}

fn generic_format(name: &str) -> &str {
    match name {
        "fp8" | "bf8" => "8",
        "fp6" | "bf6" => "6",
        "f16" | "bf16" => "h",
        _ => name,
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn conversion(
        &self,
        mnemonic: &str,
        source_bits: Option<u32>,
        replaced: Replaced,
        call: &Instruction,
    ) -> Result<Vec<Scalar<'b>>> {
        let immediates = usize::from(source_bits.is_some()) + usize::from(replaced.is_some());
        let count = call.operands.len().checked_sub(immediates).ok_or(ILL_TYPED)?;
        let is_source = |&(index, _): &(usize, &Operand)| replaced.is_none_or(|(old, _)| index != old);
        let sources = call.operands[..count].iter().enumerate().filter(is_source).map(|(_, operand)| operand);
        let mut placed = in_vgprs(self.sources(sources.clone())?);
        if let (Some(bits), Some((_, words))) = (source_bits, placed.first_mut()) {
            words[0] = words[0] >> u64::from(bits * immediate(call, count)? % 32);
        }
        let result = RegRange { first: Reg::V(0), count: call.ty.stored_size().div_ceil(4) as u8 };
        let words = self.run_with(&format!("{mnemonic} {}", operand_list(result, &placed)), &placed, result)?;
        let Some((old, bits)) = replaced else { return self.tainted(self.as_result(&words, call)?, sources) };

        // The rest is as it was, and compilers start from `poison`.
        let old = self.operand(&call.operands[old])?.into_iter().map(Scalar::settled).collect::<Vec<_>>();
        let new = self.tainted(vec![Scalar::new(Prim::Int(bits), words[0])], sources)?[0].settled();
        let mut parts = regroup(self.builder, &old, Prim::Int(bits), 32 / bits as usize);
        let chosen = immediate(call, call.operands.len() - 1)? as usize % parts.len();
        parts[chosen] = new;
        Ok(regroup(self.builder, &parts, call.ty.prim().ok_or(ILL_TYPED)?, call.ty.element_count() as usize))
    }
}
