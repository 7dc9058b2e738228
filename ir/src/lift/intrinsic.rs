//! Calls to intrinsics: finding their meaning by name.

use super::value::Scalar;
use super::{ILL_TYPED, Lifter, Result};
use crate::{Instruction, Prim, Type};

/// They change no value.
const HINTS: &str = "dbg.value dbg.declare dbg.label donothing sideeffect \
                     experimental.noalias.scope.decl amdgcn.sched.barrier amdgcn.sched.group.barrier \
                     amdgcn.s.sleep amdgcn.s.nop amdgcn.s.setprio amdgcn.s.waitcnt amdgcn.iglp.opt";

pub fn not_modelled(name: &str) -> String {
    format!("`llvm.{name:.80}` is not modelled")
}

impl<'b> Lifter<'b> {
    pub(super) fn intrinsic(&self, name: &str, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let (operands, flags) = (&call.operands[..], call.facts.flags);
        let prims = call.ty.elements();
        let unzipped = |pairs: Vec<[Scalar<'b>; 2]>| {
            [0, 1].into_iter().flat_map(|n| pairs.iter().map(move |pair| pair[n])).collect()
        };
        match (name, operands, &prims[..]) {
            ("lifetime.start" | "lifetime.end", [.., object], _) => {
                self.mark_lifetime(object, name == "lifetime.start");
                Ok(Vec::new())
            }
            _ if HINTS.split(' ').any(|hint| hint == name) => Ok(Vec::new()),
            _ if let Some(result) = self.matrix_intrinsic(call) => result,
            _ if name.starts_with("amdgcn.") => self.amdgcn_intrinsic(name, call),
            // A metadata operand, such as a rounding mode.
            _ if operands.iter().any(|it| it.ty == Type::Void) => Err(not_modelled(name)),
            ("assume", [condition], _) => {
                let condition = self.scalar(condition)?;
                self.undefined_if(condition.poison | self.exact(condition).eq(0), "an `llvm.assume` does not hold");
                Ok(Vec::new())
            }
            ("expect" | "expect.with.probability" | "ssa.copy" | "arithmetic.fence", [value, ..], _) => {
                self.operand(value)
            }
            ("memset" | "memset.inline" | "memcpy" | "memcpy.inline" | "memmove", ..) => self.copy_or_fill(call),
            ("frexp", _, [.., exponent]) => {
                self.elementwise(operands, |it| self.fraction_and_exponent(*exponent, flags, it)).map(unzipped)
            }
            _ if name.ends_with(".with.overflow") => {
                self.elementwise(operands, |it| self.with_overflow(name, it)).map(unzipped)
            }
            (_, _, &[prim]) if let Some(operation) = name.strip_prefix("vector.reduce.") => {
                let elements = self.operands(operands)?.concat();
                let (&first, others) = elements.split_first().ok_or(ILL_TYPED)?;
                self.doubt_if(
                    self.bit((flags | self.fast_math).has(crate::Flags::REASSOC)),
                    "a reduction with `reassoc` may go in any order",
                );
                Ok(vec![
                    others
                        .iter()
                        .try_fold(first, |total, &next| self.reduction_step(operation, prim, call, &[total, next]))?,
                ])
            }
            (_, _, &[prim, ..]) => self.elementwise(operands, |it| self.elementwise_intrinsic(name, prim, call, it)),
            _ => Err(not_modelled(name)),
        }
    }

    fn elementwise_intrinsic(
        &self,
        name: &str,
        prim: Prim,
        call: &Instruction,
        operands: &[Scalar<'b>],
    ) -> Result<Scalar<'b>> {
        match name {
            "fptosi.sat" | "fptoui.sat" => self.float_to_int(operands, prim, name == "fptosi.sat", true),
            _ if operands.first().is_some_and(|it| it.prim.is_float()) => {
                self.float_intrinsic(name, call.facts.flags, operands)?.ok_or_else(|| not_modelled(name))
            }
            _ => self.integer_intrinsic(name, prim, operands)?.ok_or_else(|| not_modelled(name)),
        }
    }

    /// One step of `llvm.vector.reduce` or `llvm.amdgcn.wave.reduce`.
    pub(super) fn reduction_step(
        &self,
        operation: &str,
        prim: Prim,
        call: &Instruction,
        pair: &[Scalar<'b>; 2],
    ) -> Result<Scalar<'b>> {
        match operation {
            "add" | "mul" | "and" | "or" | "xor" => self.integer_arithmetic(operation, call.facts.flags, pair),
            "fadd" | "fmul" => self.float_arithmetic(operation, call.facts.flags, pair),
            "fmin" | "fmax" => self.elementwise_intrinsic(&format!("{}num", &operation[1..]), prim, call, pair),
            _ => self.elementwise_intrinsic(operation.trim_start_matches('f'), prim, call, pair),
        }
    }
}
