//! The contract of two sides of assembly.

use waveproof_ir::abi::Abi;
use waveproof_sim::asm::opcode::{Access, Control, Trait, Ty};
use waveproof_sim::asm::{Encoding, Instruction, OperandKind, StackAccess};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::lift;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::parse_registers;
use waveproof_sim::target::{Feature, Target};
use waveproof_sim::uop::{Format, RegSet};

use super::restores;
use super::signature::{self, Signature};
use crate::assume::Assumption;
use crate::contract::{
    Contract, Convention, Kind, ModeRule, Precondition, RESULT_VGPRS, Request, Results, Returned, possible_result_vgprs,
};
use crate::{Assembly, Subject};

/// MODE's IEEE bit, which LLVM leaves clear in shaders.
const IEEE: u32 = 1 << 9;

impl Contract {
    pub fn infer(sides: [Assembly; 2], request: &Request) -> Result<Contract, Diagnostic> {
        let (before, target) = (sides[0], sides[0].module.target);
        let name = sides.iter().find_map(|side| side.function.name.as_deref());
        let signature = request
            .ir
            .as_ref()
            .map(|ir| Signature::of(ir, signature::find(ir, name)?, &Abi::new(target)))
            .transpose()?;
        let kind =
            request.kind.or(signature.as_ref().map(|signature| signature.kind)).unwrap_or_else(|| kind_of(before));
        let mentions = |format: &Format| {
            let instructions = sides.iter().flat_map(|&side| code(side));
            instructions
                .flat_map(|it| [it.opcode.result_type, it.opcode.source_type])
                .any(|ty| ty == Ty::float(format.bits()))
        };
        let result_vgprs = if kind == Kind::Function { possible_result_vgprs(before) } else { RESULT_VGPRS };
        let mut contract = Contract {
            result_vgprs,
            kind,
            mode: request.mode,
            results: results(kind, request, signature.as_ref(), target, result_vgprs)?,
            descriptor: before.function.descriptor.clone(),
            active_lanes_only: request.active_lanes_only,
            nans_equal: request.nans_equal,
            formats: Format::ALL.into_iter().filter(mentions).collect(),
            ..Contract::snippet(target)
        };
        if kind == Kind::Function {
            contract.add_stack(&sides, target.has(Feature::ArchitectedScratch));
            let writes_lanes = written_by_lane(before).next().is_some();
            contract.follow(
                &signature.unwrap_or(Signature {
                    kind,
                    convention: Convention::shown_by(before),
                    results: Vec::new(),
                    writes_lanes,
                }),
                &sides,
            );
            // Code that is built to reach scratch directly need not show it, but then has these as temporaries.
            contract.keeps_scratch_descriptor = contract.stack_shift != 0
                && (!writes_any(before, StackAccess::DESCRIPTOR) || restores::scratch_descriptor(before, &contract));
        }
        if kind == Kind::Shader && contract.mode == ModeRule::Own && before.function.mode.is_none() {
            contract.mode = ModeRule::Given(before.mode() & !IEEE);
        }
        if kind != Kind::Snippet && contract.descriptor.is_none() {
            contract = contract.with_active_lane();
            let segments = scalar_pointers(before).into_iter().filter(|_| kind == Kind::Kernel);
            contract.preconditions.extend(segments.map(Precondition::ArgumentSegment));
        }
        for source in &request.assumptions {
            let assumption = Assumption::parse(source, target.wave())?;
            if contract.descriptor.is_some() && assumption.registers().any(|reg| reg != Reg::Mode) {
                let error = source.error(0..source.text().len(), "a kernel's first registers come from its dispatch");
                return Err(error.help("bound its groups in the metadata, or check the code without its descriptor"));
            }
            contract.assume(assumption);
        }
        Ok(contract)
    }

    pub(super) fn follow(&mut self, signature: &Signature, sides: &[Assembly]) {
        self.convention = signature.convention.as_written(sides);
        // AFTER may put the source's lanes in other registers, but not in more of them.
        let targets: Vec<RegSet> =
            sides.iter().filter(|_| signature.writes_lanes).map(|&side| written_by_lane(side).collect()).collect();
        self.lane_written = targets.iter().filter(|regs| regs.len() <= targets[0].len()).flatten().copied().collect();
    }
}

fn code(side: Assembly<'_>) -> &[Instruction] {
    side.module.instructions_of(side.function)
}

fn tuple(instruction: &Instruction, operand: usize) -> Option<RegRange> {
    match instruction.operands.get(operand)?.kind {
        OperandKind::Regs(range) => Some(range),
        _ => None,
    }
}

fn writes_any(side: Assembly, regs: RegRange) -> bool {
    let names_one = |&at: &usize| {
        side.module.instructions[at].named_ranges().flat_map(RegRange::regs).any(|reg| regs.contains(reg))
    };
    let usages = side.function.range.clone().filter(names_one).flat_map(|at| lift::usage(side.module, at));
    usages.flat_map(|usage| usage.writes).any(|reg| regs.contains(reg))
}

fn kind_of(side: Assembly) -> Kind {
    let code = code(side);
    let returns = |at: usize| {
        code[at].opcode.control == Control::IndirectJump
            && side.module.long_branch_target(side.function.range.start + at).is_none()
    };
    let padding = code.iter().rev().take_while(|it| it.is(Trait::CodeEnd) || it.is(Trait::ScalarNop)).count();
    let last = code.iter().rev().nth(padding).map(|it| it.opcode.control);
    let tail = side.function.range.end - padding..=side.function.range.end;
    let mut targets = code.iter().flat_map(Instruction::symbols).filter_map(|name| side.module.labels.get(name));
    let ends_in_label = targets.any(|at| tail.contains(at));
    let runs_off_end = ends_in_label || !matches!(last, Some(Control::End | Control::Jump | Control::IndirectJump));
    // A compiled function runs off its end only where it is unreachable; a snippet means to.
    if side.function.descriptor.is_some() {
        Kind::Kernel
    } else if (0..code.len()).any(returns) && !(runs_off_end && side.function.name.is_none()) {
        Kind::Function
    } else if runs_off_end && !side.function.config.is_empty() {
        // Only an entry point has a driver's settings, and this one goes on into its epilog.
        Kind::Shader
    } else if runs_off_end || code.iter().all(|it| it.opcode.control != Control::End) {
        Kind::Snippet
    } else if code.iter().any(|it| it.encoding == Encoding::Export) {
        Kind::Shader
    } else {
        Kind::Kernel
    }
}

pub(super) fn results(
    kind: Kind,
    request: &Request,
    signature: Option<&Signature>,
    target: Target,
    result_vgprs: u8,
) -> Result<Results, Diagnostic> {
    let list = |sources: &[Source]| {
        let lists: Result<Vec<_>, _> = sources.iter().map(|source| parse_registers(source, target.wave())).collect();
        Ok::<RegSet, Diagnostic>(lists?.iter().flatten().flat_map(|named| named.range.regs()).collect())
    };
    if let Some(blank) = request.live_out.iter().find(|source| source.text().trim().is_empty()) {
        return Err(blank.error(0..0, "this list of registers is empty").help("if no register matters, say `none`"));
    }
    let (live_out, dead) = (list(&request.live_out)?, list(&request.dead)?);
    let typed = signature.map_or(&[][..], |signature| &signature.results);
    let with_type = |reg| {
        typed.iter().copied().find(|it| it.reg == reg).unwrap_or(Returned { reg, mask: !0, format: None, upper: false })
    };
    Ok(match kind {
        _ if !request.live_out.is_empty() => {
            Results::Listed(live_out.difference(&dead).copied().map(with_type).collect())
        }
        _ if signature.is_some() => {
            Results::Listed(typed.iter().copied().filter(|it| !dead.contains(&it.reg)).collect())
        }
        Kind::Snippet => Results::AllBut(dead),
        Kind::Kernel => Results::Listed(Vec::new()),
        // Once the user has named the temporaries, what is left are results.
        Kind::Function if !request.dead.is_empty() => {
            Results::Listed((0..result_vgprs).map(Reg::V).filter(|reg| !dead.contains(reg)).map(with_type).collect())
        }
        Kind::Function | Kind::Shader => Results::Unknown(dead),
    })
}

/// The VGPRs that `v_writelane` writes for the source's sake. One that holds spilled SGPRs is saved first.
fn written_by_lane(side: Assembly) -> impl Iterator<Item = Reg> {
    let saved = move |reg: Reg| {
        let stores = code(side).iter().filter(|it| it.opcode.access == Some(Access::Store));
        let mut data = stores.filter_map(|it| match it.encoding {
            Encoding::Mubuf => tuple(it, 0).filter(|_| it.operands[1].kind == OperandKind::Off),
            Encoding::Scratch => tuple(it, 1).filter(|_| it.operands[0].kind == OperandKind::Off),
            _ => None,
        });
        data.any(|range| range.contains(reg))
    };
    let targets = code(side).iter().filter(|it| it.is(Trait::WritesLane)).filter_map(|it| tuple(it, 0));
    targets.map(|range| range.first).collect::<RegSet>().into_iter().filter(move |&reg| !saved(reg))
}

/// The low words of the pointers that scalar loads use as they come.
fn scalar_pointers(side: Assembly) -> RegSet {
    let (mut written, mut pointers) = (RegSet::new(), RegSet::new());
    for instruction in code(side) {
        if instruction.is(Trait::LoadsScalarWords) {
            pointers.extend(tuple(instruction, 1).map(|base| base.first).filter(|low| !written.contains(low)));
        }
        written.extend(tuple(instruction, 0).into_iter().flat_map(RegRange::regs));
    }
    pointers
}
