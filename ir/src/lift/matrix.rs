//! The intrinsics of matrix instructions, of the loads that transpose for them, and of their small formats.
//!
//! Each is one instruction, which its name spells with dots for underscores.

use waveproof_sim::asm::opcode::{Matrix, MatrixUnit};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Feature;
use waveproof_sim::uop::Int;

use super::amdgcn::immediate;
use super::value::{Scalar, regroup};
use super::{ILL_TYPED, Lifter, Result};
use crate::{Flags, Instruction, Opcode, Operand, Prim, Type};

/// Conversions by their names, with `8` or `6` for a float of so many bits and `h` for one of 16. Each has the width of
/// the part of its first source that it reads, and the operand that it replaces a part of, with that part's width. An
/// immediate at the end of the operands numbers each such part.
#[rustfmt::skip]
const CONVERSIONS: [(&str, Option<u32>, Option<(usize, u32)>); 10] = [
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

/// A borrowed instruction's operands are this many registers apart.
const SPACING: u8 = 32;

type Words<'b> = Vec<Int<'b>>;

impl<'b> Lifter<'b> {
    /// `None` if it is not of this kind.
    pub(super) fn matrix_intrinsic(&self, call: &Instruction) -> Option<Result<Vec<Scalar<'b>>>> {
        let Opcode::Call(callee) = &call.opcode else { return None };
        let parts: Vec<&str> = callee.strip_prefix("llvm.amdgcn.")?.split('.').collect();
        let load = |mnemonic| Some(self.transposing_load(mnemonic, call));
        // What follows the instruction's name is the types of the overload.
        let names = (1..=parts.len()).rev().map(|count| format!("v_{}", parts[..count].join("_")));
        let mnemonic = || names.clone().find_map(|name| self.config.abi.target.mnemonic_for(&name));
        match parts[..] {
            ["mfma" | "smfmac" | "wmma" | "swmmac", ..] => mnemonic()
                .and_then(|name| Some(self.product(name, Matrix::of_mnemonic(name)?, parts.contains(&"tied"), call))),
            ["ds", "read", "tr4", "b64", ..] => load("ds_read_b64_tr_b4"),
            ["ds", "read", "tr6", "b96", ..] => load("ds_read_b96_tr_b6"),
            ["ds", "read", "tr8", "b64", ..] => load("ds_read_b64_tr_b8"),
            ["ds", "read", "tr16", "b64", ..] => load("ds_read_b64_tr_b16"),
            ["global", "load", "tr", "b64", ..] => load("global_load_tr_b64"),
            ["global", "load", "tr", "b128", ..] => load("global_load_tr_b128"),
            ["fdot2" | "fdot2c", ..] => Some(self.pair_dot(&parts, call)),
            ["dot4", "f32", ..] | ["prng", ..] => mnemonic().map(|name| self.conversion(name, None, None, call)),
            ["cvt", ref rest @ ..] => {
                let shape: Vec<&str> = rest.iter().map(|part| generic_format(part)).collect();
                let shape = shape.join(".");
                let &(_, source, result) =
                    CONVERSIONS.iter().find(|(names, ..)| names.split(' ').any(|it| it == shape))?;
                mnemonic().map(|name| self.conversion(name, source, result, call))
            }
            _ => None,
        }
    }

    fn product(&self, mnemonic: &str, matrix: Matrix, is_tied: bool, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let value = |index: usize| immediate(call, index);
        let has_signs = matrix.unit == MatrixUnit::Wmma && mnemonic.contains("_iu");
        let mut positions = if has_signs { vec![1, 3, 4] } else { vec![0, 1, 2] };
        positions.extend(matrix.is_sparse.then_some(positions[2] + 1));
        let is_spread = matrix.result.bits == 16 && self.config.abi.target.has(Feature::ReplicatedWmmaFactors);
        // LLVM takes two scales that are the constant 0 to mean none.
        let is_scaled = matrix.is_scaled && [6, 8].iter().any(|&index| value(index) != Ok(0));
        positions.extend([6, 8].into_iter().filter(|_| is_scaled));
        let modifiers = match matrix.unit {
            MatrixUnit::Wmma if has_signs => {
                let clamp = if value(call.operands.len() - 1)? == 1 { "clamp" } else { "" };
                format!("neg_lo:[{},{},0] {clamp}", value(0)?, value(2)?)
            }
            MatrixUnit::Wmma if is_spread => format!("op_sel:[0,0,{}]", value(3)?),
            MatrixUnit::Wmma => String::new(),
            _ if matrix.is_sparse => format!("cbsz:{} abid:{}", value(4)?, value(5)?),
            _ if is_scaled => {
                let (a, b) = (value(5)?, value(7)?);
                let bytes = format!("op_sel:[{},{},0] op_sel_hi:[{},{},0]", a & 1, b & 1, a >> 1 & 1, b >> 1 & 1);
                format!("{bytes} cbsz:{} blgp:{}", value(3)?, value(4)?)
            }
            _ if matrix.has_mixed_formats => format!("cbsz:{} blgp:{}", value(3)?, value(4)?),
            _ if matrix.result.bits == 64 && self.config.abi.target.has(Feature::Cdna3) => {
                let negated = value(5)?;
                format!("neg:[{},{},{}]", negated & 1, negated >> 1 & 1, negated >> 2 & 1)
            }
            _ => format!("cbsz:{} abid:{} blgp:{}", value(3)?, value(4)?, value(5)?),
        };

        self.require_whole_wave();
        let operand = |&index: &usize| self.words_in_all_lanes(call.operands.get(index).ok_or(ILL_TYPED)?);
        let mut operands: Vec<Words> = positions.iter().map(operand).collect::<Result<_>>()?;
        for (words, position) in operands.iter_mut().zip([3, 4]).filter(|_| matrix.has_mixed_formats) {
            words.truncate(Matrix::MIXED_FORMATS.get(value(position)? as usize).ok_or(ILL_TYPED)?.bits as usize);
        }
        // D starts as C, and both are AGPRs where there are any.
        let sums = if self.config.abi.target.has(Feature::Agprs) { Reg::A(0) } else { Reg::V(0) };
        let mut placed = in_vgprs(operands);
        placed[2].0 = sums;
        let result = RegRange { first: sums, count: placed[2].1.len() as u8 };
        let named = placed.iter().enumerate().filter(|&(n, _)| !(matrix.is_sparse && n == 2)).map(|(_, it)| it);
        let mnemonic = if is_scaled { mnemonic.to_owned() } else { mnemonic.replace("_scale_", "_") };
        let words =
            self.run_with(&format!("{mnemonic} {} {modifiers}", operand_list(result, named)), &placed, result)?;

        let mut elements = self.as_result(&words, call)?;
        if is_spread {
            let addends = self.operand(&call.operands[2])?;
            for n in (1 - value(3)? as usize..elements.len()).step_by(2) {
                elements[n] = if is_tied { addends[n] } else { elements[n].with_free(elements[n].all_ones()) };
            }
        }
        Ok(elements)
    }

    fn pair_dot(&self, parts: &[&str], call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let types = if parts.len() < 3 { "f32_f16".to_owned() } else { parts[1..3].join("_") };
        let (placed, result) = (in_vgprs(self.sources(call.operands.iter().take(3))?), Reg::V(0).into());
        let clamp = if call.operands.len() > 3 && immediate(call, 3)? == 1 { "clamp" } else { "" };
        let words =
            self.run_with(&format!("v_dot2_{types} {} {clamp}", operand_list(result, &placed)), &placed, result)?;
        self.tainted(self.as_result(&words, call)?, call.operands.iter())
    }

    fn conversion(
        &self,
        mnemonic: &str,
        source_bits: Option<u32>,
        replaced: Option<(usize, u32)>,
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

    /// It reads whatever the memory holds, as the instruction does.
    fn transposing_load(&self, mnemonic: &str, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let [pointer] = &call.operands[..] else { return Err(ILL_TYPED.into()) };
        self.require_whole_wave();
        let address = self.scalar(pointer)?;
        self.undefined_if(address.poison, "an address is poison");
        let (placed, is_global) = (in_vgprs(vec![self.exact(address).words().collect()]), address.bits.len() == 2);
        let result = RegRange { first: Reg::V(0), count: call.ty.stored_size().div_ceil(4) as u8 };
        let code = format!("{mnemonic} {}{}", operand_list(result, &placed), if is_global { ", off" } else { "" });
        let words: Vec<_> =
            self.run_with(&code, &placed, result)?.into_iter().map(|it| Scalar::new(Prim::WORD, it)).collect();
        Ok(regroup(self.builder, &words, call.ty.prim().ok_or(ILL_TYPED)?, call.ty.element_count() as usize))
    }

    fn require_whole_wave(&self) {
        self.undefined_if((!self.active).any(self.wave()), "a matrix intrinsic reads an inactive lane");
    }

    /// An operand's registers. One NaN is as good as another.
    fn words(&self, operand: &Operand) -> Result<Words<'b>> {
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

    fn words_in_all_lanes(&self, operand: &Operand) -> Result<Words<'b>> {
        let is_poison = self.operand(operand)?.iter().fold(self.bit(false), |any, element| any | element.poison);
        self.doubt_if(is_poison, "the LangRef does not say which results of a matrix product are poison");
        self.words(operand)
    }

    fn sources<'o>(&self, operands: impl Iterator<Item = &'o Operand>) -> Result<Vec<Words<'b>>> {
        operands.map(|operand| self.words(operand)).collect()
    }

    fn tainted<'o>(
        &self,
        results: Vec<Scalar<'b>>,
        operands: impl Iterator<Item = &'o Operand>,
    ) -> Result<Vec<Scalar<'b>>> {
        let sources = operands.map(|operand| self.operand(operand)).collect::<Result<Vec<_>>>()?.concat();
        Ok(results.into_iter().map(|result| result.tainted_by(&sources)).collect())
    }

    fn run_with(&self, code: &str, placed: &[(Reg, Words<'b>)], result: RegRange) -> Result<Words<'b>> {
        let each = |(first, words): &(Reg, Words<'b>)| {
            (0..).map_while(|n| first.offset(n)).zip(words.clone()).collect::<Vec<_>>()
        };
        let written = self.execute(code, &placed.iter().flat_map(each).collect::<Vec<_>>(), self.active)?;
        Ok(result.regs().map(|reg| written.get(reg, 1)).collect())
    }

    fn as_result(&self, words: &[Int<'b>], call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let (prim, words) = (call.ty.prim().ok_or(ILL_TYPED)?, words.iter().map(|&word| Scalar::new(Prim::WORD, word)));
        let finish = |element: Scalar<'b>| match prim.is_float() {
            true => self.float_result(prim, self.view(element)?, &[], call.facts.flags),
            false => Ok(element),
        };
        regroup(self.builder, &words.collect::<Vec<_>>(), prim, call.ty.element_count() as usize)
            .into_iter()
            .map(finish)
            .collect()
    }
}

fn generic_format(name: &str) -> &str {
    match name {
        "fp8" | "bf8" => "8",
        "fp6" | "bf6" => "6",
        "f16" | "bf16" => "h",
        _ => name,
    }
}

/// Leaves the first registers for the result.
fn in_vgprs(operands: Vec<Words>) -> Vec<(Reg, Words)> {
    (1..8).map(|n| Reg::V(SPACING * n)).zip(operands).collect()
}

fn operand_list<'p, 'b: 'p>(result: RegRange, sources: impl IntoIterator<Item = &'p (Reg, Words<'b>)>) -> String {
    let sources = sources.into_iter().map(|(first, words)| RegRange { first: *first, count: words.len() as u8 });
    [result].into_iter().chain(sources).map(|range| range.to_string()).collect::<Vec<_>>().join(", ")
}
