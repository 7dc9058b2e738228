//! The contract of a function of LLVM IR.

use waveproof_ir::abi::{Form, Interface, Passing, Piece, Place, implicit_pointer};
use waveproof_ir::lift::Setting;
use waveproof_ir::{Body, Flags, Function, Parameter, Prim, Root, Type, address_space};
use waveproof_sim::asm::{Argument, Descriptor};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Format, KnownBits, RegSet};

use super::{Contract, Kind, ModeRule, Request};
use crate::Assembly;
use crate::assume::Assumption;
use crate::signature::Signature;

/// Any word as an f32 that a half can hold, and such an f32 as itself.
const NEAREST_HALF: &str = "(x >> 23 & 255) == 255 ? x & 0xffffe000 | ((x & 0x7fe000) != 0 ? 0x400000 : 0) \
    : (x >> 23 & 255) - 113 < 30 ? x & 0xffffe000 : (x >> 23 & 255) - 103 < 10 ? x & 0xffffffff << (126 - (x >> 23 & 255)) \
    : (x >> 23 & 255) == 0 ? x & 0x80000000 : x & 0x83ffe000 | 0x3c000000";

/// What is special when BEFORE is LLVM IR. Both sides then end with the registers that [`waveproof_ir::lift`] names.
#[derive(Clone, Debug, Default)]
pub struct Refinement {
    /// The results that are halves in the form of an f32, which the caller rounds.
    pub widened_halves: RegSet,
    /// Whether LDS is the compiler's own, to keep allocas in.
    pub ignores_lds: bool,
}

impl Contract {
    /// `compiled` is the assembly on either side, if there is any.
    pub fn of_ir(setting: &Setting, compiled: &[Assembly], request: &Request) -> Result<Contract, Diagnostic> {
        let Setting { module, function, dialect, interface, .. } = setting;
        let signature = Signature::with_interface(module, function, interface);
        let has_own_mode = compiled.iter().all(|side| side.function.mode.is_some());
        let mut contract = Contract {
            kind: signature.kind,
            mode: if request.mode == ModeRule::Own && !has_own_mode {
                ModeRule::Given(function.mode(dialect.target))
            } else {
                request.mode
            },
            results: super::infer::results(signature.kind, request, Some(&signature), dialect.target)?,
            descriptor: setting.descriptor.clone(),
            formats: formats(function),
            nans_equal: request.nans_equal,
            ..Contract::snippet(dialect.target)
        };
        for (feature, is_off) in [("+sramecc", 0), ("-sramecc", 1)] {
            contract
                .fixed
                .extend(function.has_feature(feature).then_some((Reg::SramEccOff, KnownBits::exactly(is_off))));
        }
        if signature.kind == Kind::Function {
            contract.add_stack(compiled, dialect.flat_scratch);
            contract.follow(&signature, compiled);
        }
        if signature.kind != Kind::Kernel {
            contract.assumptions.push(Assumption::some_lane_is_active(dialect.target.wave()));
            contract.constrain_arguments(function, interface)?;
        }
        for source in &request.assumptions {
            contract.assume(Assumption::parse(source, dialect.target.wave())?);
        }
        Ok(contract)
    }

    /// Makes the generated arguments mostly valid.
    fn constrain_arguments(&mut self, function: &Function, interface: &Interface) -> Result<(), Diagnostic> {
        let pointers = PointerUses::of(function);
        let intrinsics = function.body.iter().flat_map(|body| &body.instructions).filter_map(|it| it.intrinsic());
        for first in intrinsics.filter_map(|name| implicit_pointer(function, name)) {
            // Above every argument's region.
            self.fixed.insert(Reg::S(first), KnownBits::masked(0, 0xff));
            self.fixed.insert(Reg::S(first + 1), KnownBits::exactly(0x4000 + u32::from(first)));
        }
        if let Some(reg) = interface.result_pointer {
            self.fixed.insert(reg, KnownBits::masked(0x8000, 0xffff_8000 | (function.result.ty.align() as u32 - 1)));
        }
        for (index, (parameter, passing)) in function.parameters.iter().zip(&interface.arguments).enumerate() {
            let Passing::Pieces(pieces) = passing else { continue };
            for piece in pieces {
                let Place::Reg(reg) = piece.place else { continue };
                if let Some(known) = pointers.known_bits(index, piece) {
                    self.fixed.insert(reg, known);
                }
                self.constrain(parameter, piece, reg)?;
            }
        }
        Ok(())
    }

    fn constrain(&mut self, parameter: &Parameter, piece: &Piece, reg: Reg) -> Result<(), Diagnostic> {
        let (spare, own) = (32 - piece.width(), u32::MAX >> (32 - piece.width()));
        let mut assume = |text: String, expr: String| {
            let parsed = Assumption::parse(&Source::new("", &expr), self.target.wave())?;
            self.assumptions.push(Assumption::new(text, parsed.expr().clone()));
            Ok::<(), Diagnostic>(())
        };
        if let (&[(low, high)], Prim::Int(..=32), Type::Scalar(_)) =
            (&parameter.facts.ranges[..], piece.prim, &parameter.ty)
        {
            let (low, size) = (low as u32 & own, high.wrapping_sub(low) as u32 & own);
            assume(format!("{reg} is in its range"), format!("({reg} - {low} & {own}) < {size}"))?;
        }
        match piece.form {
            Form::Extended { signed: true } if spare > 0 => {
                assume(format!("{reg} is sign-extended"), format!("{reg} == (i32)({reg} << {spare}) >> {spare}"))?
            }
            Form::Widened if piece.prim == Prim::Half => {
                assume(
                    format!("{reg} is a half as an f32"),
                    format!("x == ({NEAREST_HALF})")
                        .replace("0x", "#")
                        .replace('x', &reg.to_string())
                        .replace('#', "0x"),
                )?;
            }
            Form::Widened => _ = self.fixed.insert(reg, KnownBits::masked(0, 0xffff)),
            Form::Extended { .. } if spare > 0 => _ = self.fixed.insert(reg, KnownBits::masked(0, !own)),
            _ => {}
        }
        Ok(())
    }
}

impl Refinement {
    pub fn of(function: &Function, interface: &Interface) -> Refinement {
        let widened = interface.result.iter().filter(|piece| piece.form == Form::Widened && piece.prim == Prim::Half);
        let widened_halves =
            widened.filter_map(|piece| if let Place::Reg(reg) = piece.place { Some(reg) } else { None }).collect();
        let ignores_lds =
            function.body.as_ref().is_ok_and(|body| function.may_promote_allocas() && !body.may_access_lds());
        Refinement { widened_halves, ignores_lds }
    }
}

/// How the body uses each parameter as a pointer.
struct PointerUses {
    /// The largest alignment of an access through it, if there is one.
    aligns: Vec<Option<u64>>,
    /// Whether nothing else may point into its object.
    are_apart: Vec<bool>,
}

impl PointerUses {
    fn of(function: &Function) -> PointerUses {
        let (empty, mut aligns) = (Body::default(), vec![None; function.parameters.len()]);
        let body = function.body.as_ref().unwrap_or(&empty);
        for instruction in &body.instructions {
            let natural = || {
                if instruction.intrinsic().is_some() {
                    1
                } else {
                    instruction.operands.get(1).map_or(&instruction.ty, |value| &value.ty).align()
                }
            };
            for root in instruction.addresses().iter().flat_map(|address| body.roots(address)) {
                if let Root::Parameter(index) = root {
                    aligns[index] = aligns[index].max(Some(instruction.facts.align.unwrap_or_else(natural)));
                }
            }
        }
        let all_apart = body.instructions.iter().any(|instruction| instruction.has(Flags::NOALIAS));
        let is_apart = |it: &Parameter| {
            all_apart
                || it.facts.flags.has(Flags::NOALIAS)
                || it.ty.elements().contains(&Prim::Pointer(address_space::CONSTANT))
        };
        for (align, parameter) in aligns.iter_mut().zip(&function.parameters).filter(|(align, _)| align.is_some()) {
            *align = (*align).max(parameter.facts.align);
        }
        PointerUses { aligns, are_apart: function.parameters.iter().map(is_apart).collect() }
    }

    /// A pointer is aligned, and low in its address space. One that is kept apart has a region above the others'.
    fn known_bits(&self, index: usize, piece: &Piece) -> Option<KnownBits> {
        let (Prim::Pointer(_), Some(align)) = (piece.prim, self.aligns[index]) else { return None };
        let region = if self.are_apart[index] { index as u32 % 200 + 1 } else { 0 };
        let low_bits = (align - 1) as u32;
        match (piece.prim.words(), piece.word) {
            (1, _) => Some(KnownBits::masked(region << 16, 0xffff_0000 | low_bits)),
            (2, 0) => Some(KnownBits::masked(0, low_bits)),
            (2, _) => {
                Some(KnownBits::masked(region << 6 | u32::from(region > 0) << 4, if region > 0 { !0xf } else { !0x3f }))
            }
            _ => None,
        }
    }
}

/// The dispatches that a kernel allows, and its arguments. The hidden ones are those of the compiled code.
pub fn descriptor_of(function: &Function, interface: &Interface, compiled: Option<&Descriptor>) -> Descriptor {
    let pointers = PointerUses::of(function);
    let mut arguments = compiled.map_or(Vec::new(), |it| crate::descriptor::hidden_arguments(interface, it));
    for ((parameter, passing), is_restrict) in
        function.parameters.iter().zip(&interface.arguments).zip(pointers.are_apart)
    {
        let (&Passing::Kernarg(start), None) = (passing, &parameter.facts.pointee) else { continue };
        for (offset, leaf) in parameter.ty.leaves() {
            let Some(prim @ Prim::Pointer(_)) = leaf.prim().filter(|prim| prim.bits() <= 64) else { continue };
            let (size, kind) =
                (prim.bits() / 8, if prim.bits() == 64 { "global_buffer" } else { "dynamic_shared_pointer" });
            let offsets = (0..leaf.element_count() as u32).map(|n| start + offset as u32 + n * size);
            arguments.extend(offsets.map(|offset| Argument {
                offset,
                size,
                kind: kind.into(),
                is_restrict,
                ..Argument::default()
            }));
        }
    }
    let max_group_size = function.max_group_size().into_iter().chain(compiled.and_then(|it| it.max_group_size)).min();
    Descriptor {
        arguments: Some(arguments),
        max_group_size,
        required_group_size: function.required_group_size,
        ..Descriptor::default()
    }
}

fn formats(function: &Function) -> Vec<Format> {
    let operands =
        function.body.iter().flat_map(|body| &body.instructions).flat_map(|instruction| &instruction.operands);
    let used: Vec<Format> = operands.filter_map(|operand| operand.ty.prim()?.format()).collect();
    Format::ALL.into_iter().filter(|format| used.contains(format)).collect()
}
