//! The contract of a function of LLVM IR.

use std::collections::BTreeSet;

use waveproof_ir::abi::{Form, Interface, Passing, Piece, Place, implicit_pointer};
use waveproof_ir::lift::LiftConfig;
use waveproof_ir::{Body, Flags, Function, Prim};
use waveproof_sim::asm::{Argument, Descriptor};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Format, KnownBits};

use super::signature::Signature;
use crate::Assembly;
use crate::assume::Assumption;
use crate::contract::{Contract, Kind, ModeRule, Precondition, RESULT_VGPRS, Refinement, Request};

/// Of the dispatch packet and the implicit arguments.
const IMPLICIT_POINTER_ALIGN: u32 = 8;

impl Contract {
    /// `compiled` is the assembly on either side, if there is any.
    pub fn of_ir(config: &LiftConfig, compiled: &[Assembly], request: &Request) -> Result<Contract, Diagnostic> {
        let LiftConfig { module, function, abi, interface, .. } = config;
        let signature = Signature::with_interface(module, function, interface);
        let has_own_mode = compiled.iter().all(|side| side.function.mode.is_some());
        let mut contract = Contract {
            kind: signature.kind,
            mode: if request.mode == ModeRule::Own && !has_own_mode {
                ModeRule::Given(function.mode(abi.target))
            } else {
                request.mode
            },
            results: super::of_assembly::results(signature.kind, request, Some(&signature), abi.target, RESULT_VGPRS)?,
            descriptor: config.descriptor.clone(),
            formats: formats(function),
            nans_equal: request.nans_equal,
            ..Contract::snippet(abi.target)
        };
        for (feature, is_off, state) in [("+sramecc", 0, "on"), ("-sramecc", 1, "off")] {
            let registers = vec![(Reg::SramEccOff, KnownBits::exactly(is_off))];
            let precondition = Precondition::Bits { registers, meaning: format!("SRAM ECC is {state}") };
            contract.preconditions.extend(function.has_feature(feature).then_some(precondition));
        }
        if signature.kind == Kind::Function {
            contract.add_stack(compiled, abi.flat_scratch);
            contract.follow(&signature, compiled);
        }
        if signature.kind != Kind::Kernel {
            contract = contract.with_active_lane();
            contract.constrain_arguments(function, interface)?;
        }
        for source in &request.assumptions {
            contract.assume(Assumption::parse(source, abi.target.wave())?);
        }
        Ok(contract)
    }

    /// Adds what the calling convention says of the arguments.
    fn constrain_arguments(&mut self, function: &Function, interface: &Interface) -> Result<(), Diagnostic> {
        let intrinsics = function.body.iter().flat_map(|body| &body.instructions).filter_map(|it| it.intrinsic());
        for first in intrinsics.filter_map(|name| implicit_pointer(function, name)).collect::<BTreeSet<_>>() {
            self.preconditions.add(Precondition::bits(Reg::S(first), KnownBits::masked(0, IMPLICIT_POINTER_ALIGN - 1)));
        }
        for (index, passing) in interface.arguments.iter().enumerate() {
            let Passing::Pieces(pieces) = passing else { continue };
            if pieces.iter().all(|it| it.form == Form::Widened) && function.rounds_argument(index) {
                continue;
            }
            for piece in pieces {
                if let Place::Reg(reg) = piece.place {
                    self.constrain(piece, reg)?;
                }
            }
        }
        Ok(())
    }

    fn constrain(&mut self, piece: &Piece, reg: Reg) -> Result<(), Diagnostic> {
        let (spare, own) = (32 - piece.width(), u32::MAX >> (32 - piece.width()));
        let mut assume = |text: String, expr: String| {
            let parsed = Assumption::parse(&Source::new("", &expr), self.target.wave())?;
            self.preconditions.add(Precondition::Holds(Assumption::new(text, parsed.expr().clone())));
            Ok::<(), Diagnostic>(())
        };
        match piece.form {
            Form::Extended { signed: true } if spare > 0 => {
                assume(format!("{reg} is sign-extended"), format!("{reg} == (i32)({reg} << {spare}) >> {spare}"))?
            }
            Form::Widened if piece.prim == Prim::Half => {
                assume(format!("{reg} is a half as an f32"), format!("{reg} == ({})", nearest_half(reg)))?;
            }
            Form::Widened => self.preconditions.add(Precondition::bits(reg, KnownBits::masked(0, 0xffff))),
            Form::Extended { .. } if spare > 0 => {
                self.preconditions.add(Precondition::bits(reg, KnownBits::masked(0, !own)))
            }
            _ => {}
        }
        Ok(())
    }
}

/// An expression that makes any word an f32 that a half can hold, and leaves such an f32 as it is.
fn nearest_half(x: Reg) -> String {
    let exponent = format!("({x} >> 23 & 255)");
    format!(
        "{exponent} == 255 ? {x} & 0xffffe000 | (({x} & 0x7fe000) != 0 ? 0x400000 : 0) \
         : {exponent} - 113 < 30 ? {x} & 0xffffe000 \
         : {exponent} - 103 < 10 ? {x} & 0xffffffff << (126 - {exponent}) \
         : {exponent} == 0 ? {x} & 0x80000000 : {x} & 0x83ffe000 | 0x3c000000"
    )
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

/// The dispatches that a kernel allows, and its arguments. The hidden ones are those of the compiled code.
pub fn descriptor_of(function: &Function, interface: &Interface, compiled: Option<&Descriptor>) -> Descriptor {
    let mut arguments = compiled.map_or(Vec::new(), |it| crate::descriptor::hidden_arguments(interface, it));
    for (parameter, passing) in function.parameters.iter().zip(&interface.arguments) {
        let is_restrict = parameter.facts.flags.has(Flags::NOALIAS);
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
    let max_group_size = function.max_group_size();
    Descriptor {
        metadata: [(".uniform_work_group_size".to_owned(), u64::from(function.has_uniform_groups()).into())].into(),
        arguments: Some(arguments),
        max_group_size,
        required_group_size: function.required_group_size,
        ..Descriptor::default()
    }
}

fn formats(function: &Function) -> Vec<Format> {
    let used: Vec<Format> = function.body.iter().flat_map(Body::float_types).filter_map(Prim::format).collect();
    Format::ALL.into_iter().filter(|format| used.contains(format)).collect()
}
