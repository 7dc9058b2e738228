//! The intrinsics of matrix instructions, of the loads that transpose for them, and of their small formats.
//!
//! Each is one instruction, which its name spells with dots for underscores.

mod conversions;
mod products;
mod registers;

use waveproof_sim::asm::opcode::Matrix;
use waveproof_sim::reg::{Reg, RegRange};

use self::registers::{in_vgprs, operand_list};
use super::amdgcn::immediate;
use super::value::{Scalar, regroup};
use super::{ILL_TYPED, Lifter, Result};
use crate::{Instruction, Opcode, Prim};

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
                let (source, result) = conversions::parts_of(rest)?;
                mnemonic().map(|name| self.conversion(name, source, result, call))
            }
            _ => None,
        }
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

    fn pair_dot(&self, parts: &[&str], call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let types = if parts.len() < 3 { "f32_f16".to_owned() } else { parts[1..3].join("_") };
        let (placed, result) = (in_vgprs(self.sources(call.operands.iter().take(3))?), Reg::V(0).into());
        let clamp = if call.operands.len() > 3 && immediate(call, 3)? == 1 { "clamp" } else { "" };
        let words =
            self.run_with(&format!("v_dot2_{types} {} {clamp}", operand_list(result, &placed)), &placed, result)?;
        self.tainted(self.as_result(&words, call)?, call.operands.iter())
    }
}
