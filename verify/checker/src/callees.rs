//! Calls to functions of which the linker or the loader may pick another file's copy.
//!
//! That copy computes the same, but all that is known of its registers and its frame is the calling convention. So the
//! sides are run again with callees that spoil whatever the convention lets them.

use std::collections::BTreeMap;
use std::sync::Arc;

use waveproof_ir::abi::{Abi, Interface, Place, STACK_POINTER};
use waveproof_sim::asm::{Binding, Function, StackAccess};
use waveproof_sim::lift::{self, Control, Instrumentation, Scope};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::uop::{Op, RegSet, Space};

use crate::altered::{self, Alteration, Altered};
use crate::contract::{Contract, Convention, Kind, RESULT_VGPRS};
use crate::report::Obligation;
use crate::subject::Before;
use crate::{Assembly, Options, Subject, linkage};

/// How much of the stack a callee writes.
const FRAME_WORDS: u64 = 32;
const GARBAGE: u32 = 0x6b1d_c3a5;

/// Whether AFTER is right only with this file's copy of a callee.
pub fn relied_on(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Option<Obligation> {
    let (before, after) = (Before::of(subjects[0])?, subjects[1].as_assembly()?);
    let callees: Vec<(&str, Assembly)> = reached(after).filter(|&(name, _)| is_replaceable(after, name)).collect();
    let &(first, _) = callees.first().filter(|_| contract.kind != Kind::Snippet)?;
    let sides: Vec<Assembly> = subjects.iter().filter_map(|it| it.as_assembly()).collect();
    let code = sides.iter().flat_map(|&side| reached(side).map(|(_, it)| it).chain([side]));
    let named = code.flat_map(Assembly::instructions).flat_map(|it| it.named_ranges()).flat_map(RegRange::regs);
    let used: RegSet = named.chain([Reg::VccLo, Reg::VccHi, Reg::Scc]).collect();
    let is_direct = Abi::new(contract.target).flat_scratch
        || sides.iter().any(|side| side.module.stack_access == StackAccess::Direct);

    let spoiled_by = |&(name, callee): &(&str, Assembly)| {
        // llc itself counts on the registers of any definition that is not weak.
        let is_weak = after.module.linkage.symbols.get(name).is_some_and(|it| it.binding == Binding::Weak);
        let (convention, results) = interface(before, name, callee).filter(|_| is_weak)?;
        let convention = convention.as_written(&sides);
        let is_temporary = |reg: &Reg| match reg {
            Reg::S(0..4) => is_direct,
            Reg::S(30 | 31) => false,
            Reg::S(_) | Reg::V(_) | Reg::A(_) => !convention.preserves(*reg, contract.target) && !results.contains(reg),
            _ => matches!(reg, Reg::VccLo | Reg::VccHi | Reg::Scc | Reg::M0),
        };
        Some(used.iter().copied().filter(is_temporary).collect::<RegSet>())
    };
    let spoiled: BTreeMap<&str, RegSet> = callees.iter().map(|it| (it.0, spoiled_by(it).unwrap_or_default())).collect();
    let stack_shift = if is_direct { 0 } else { contract.target.wave().lanes().ilog2() };
    let [before, after] = subjects.map(|subject| {
        let copies = subject.as_assembly().into_iter().flat_map(reached);
        let returns = copies.filter_map(|(name, it)| Some((it, spoiled.get(name)?)));
        let returns = returns.flat_map(|(it, regs)| returns_of(it).map(|at| (at, regs.clone()))).collect();
        Altered(subject, Alteration::Instrument(Arc::new(Spoiler { returns, stack_shift })))
    });
    altered::fails([&before, &after], contract, options).then(|| Obligation::CountsOnCallee(first.to_owned()))
}

/// The other functions of its file that it can get to.
fn reached(code: Assembly<'_>) -> impl Iterator<Item = (&str, Assembly<'_>)> {
    let module = code.module;
    linkage::named_by(code).into_iter().filter_map(move |name| {
        let function: &Function = &module.functions[module.function_containing(*module.labels.get(&name)?)?];
        let name = function.name.as_deref().filter(|&own| own == name && function.range != code.function.range)?;
        Some((name, Assembly { module, function }))
    })
}

fn is_replaceable(code: Assembly, name: &str) -> bool {
    code.module.linkage.symbols.get(name).is_some_and(|it| it.binding == Binding::Weak || linkage::is_preemptible(it))
}

/// A callee's convention, and the registers of its result. Without IR, those are the ones from v0 that it writes.
fn interface(before: Before, name: &str, callee: Assembly) -> Option<(Convention, RegSet)> {
    match before {
        Before::Ir(ir) => {
            let function = ir.module.function(name)?;
            let pieces = Interface::of(function, &ir.abi).ok()?.result;
            let results = pieces.iter().filter_map(|it| if let Place::Reg(reg) = it.place { Some(reg) } else { None });
            Some((Convention::of(ir.module, function, 0), results.collect()))
        }
        Before::Code(code) => {
            let own = reached(code).find(|it| it.0 == name).map_or(callee, |it| it.1);
            let usages = own.function.range.clone().flat_map(|at| lift::usage(own.module, at));
            let written: RegSet = usages.flat_map(|it| it.writes).collect();
            let results = (0..RESULT_VGPRS).map(Reg::V).take_while(|reg| written.contains(reg));
            Some((Convention::shown_by(own), results.collect()))
        }
    }
}

fn returns_of(code: Assembly<'_>) -> impl Iterator<Item = usize> {
    let returns = move |&at: &usize| lift::single(code.module, at).is_ok_and(|it| it.control == Control::Return);
    code.function.range.clone().filter(returns)
}

#[derive(Debug)]
struct Spoiler {
    /// The registers that each return leaves garbage in, besides the stack.
    returns: BTreeMap<usize, RegSet>,
    stack_shift: u32,
}

impl Instrumentation for Spoiler {
    fn start(&self, _: Scope) {}

    fn follow(&self, scope: Scope, instruction: usize, _: usize) {
        let Some(regs) = self.returns.get(&instruction) else { return };
        let builder = scope.builder();
        let exec = scope.old(Reg::ExecLo).join(scope.old(Reg::ExecHi));
        let (active, garbage) =
            (exec.resize(scope.module.target.wave().mask_words()).lane_bit(), builder.word(GARBAGE));
        for &reg in regs {
            let value = match reg {
                Reg::Scc => garbage & 1,
                _ if reg.is_vector() => active.select(garbage, scope.old(reg)),
                _ => garbage,
            };
            scope.set_hidden(reg, value);
        }
        let frame = scope.old(STACK_POINTER) >> u64::from(self.stack_shift);
        for address in (0..FRAME_WORDS).map(|word| frame + 4 * word) {
            let args = [address.id(), builder.word(0).id(), builder.bit(true).id(), garbage.id()];
            builder.add(Op::Store { space: Space::Scratch, bytes: 4 }, &args);
        }
    }
}
