//! A function of LLVM IR as one side of a comparison.

use std::sync::{Arc, Mutex};

use waveproof_ir::lift::{self, Lifted, Setting};
use waveproof_ir::{Comment, Instruction};
use waveproof_sim::asm::Segment;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Builder, Ending, Folding, Halt, HaltKind, Op, Program, Terminator};

use crate::{Options, Subject};

pub struct Specification<'m> {
    pub setting: Setting<'m>,
    could_fuse: bool,
    /// What [`Specification::new`] lifted, until it is asked for.
    lifted: Mutex<Option<(Folding, Program)>>,
}

impl<'m> Specification<'m> {
    /// Fails with the place and the reason if the body is beyond us.
    pub fn new(setting: Setting<'m>, options: &Options) -> Result<Specification<'m>, String> {
        match lift::lift(&setting, &waveproof_sim::lift::Options { folding: options.folding, ..Default::default() }) {
            Ok(Lifted { could_fuse, program }) => {
                Ok(Specification { setting, could_fuse, lifted: Mutex::new(Some((options.folding, program))) })
            }
            Err(beyond) => Err(format!("{}: {}", setting.module.source.location(beyond.offset), beyond.reason)),
        }
    }

    /// The same with its multiply-adds rounded the other way, if it has any.
    pub fn with_other_fusion(&self, options: &Options) -> Option<Specification<'m>> {
        let mut setting = self.could_fuse.then(|| self.setting.clone())?;
        setting.choices.fuses ^= true;
        Specification::new(setting, options).ok()
    }

    /// What a verdict has to say of the way that the IR was read.
    pub fn departures(&self) -> Vec<String> {
        let Ok(body) = &self.setting.function.body else { return Vec::new() };
        let any = |test: &dyn Fn(&Instruction) -> bool| body.instructions.iter().any(test);
        let departures = [
            (true, "inputs on which the IR is defined"),
            (self.setting.choices.bounds_indices, "vector indices in range, since the code indexes registers"),
            (
                any(&|it| !it.addresses().is_empty()),
                "aligned pointers to ordinary memory, and lanes that store to one address winning in any order",
            ),
            (
                body.has_atomics() || body.has_volatile_accesses(),
                "no other wave, so that fences, orderings, scopes and `volatile` are not checked",
            ),
            (any(&|it| it.stores_nowhere(body).is_some()), "a store to poison as an event whose value is compared"),
            (
                any(&|it| matches!(it.comment(), Some(Comment::Define { .. } | Comment::Use { .. }))),
                "`; def` as an input and `; use` as an output",
            ),
        ];
        departures.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text.to_owned()).collect()
    }
}

impl Subject for Specification<'_> {
    fn lift(&self, options: &waveproof_sim::lift::Options) -> Program {
        // The float modes are those of the attributes.
        let fixed: Vec<_> = options.fixed.iter().copied().filter(|&(reg, _)| reg != Reg::Mode).collect();
        let is_fixed = |op| matches!(op, Op::Read(reg) if fixed.iter().any(|&(other, _)| other == reg));
        let is_same = |(folding, program): &mut (Folding, Program)| {
            *folding == options.folding && options.nudge == 0 && !program.ops().any(is_fixed)
        };
        if let Some((_, program)) = self.lifted.lock().ok().and_then(|mut lifted| lifted.take_if(is_same)) {
            return program;
        }
        match lift::lift(&self.setting, &waveproof_sim::lift::Options { fixed, ..options.clone() }) {
            Ok(lifted) => lifted.program,
            Err(beyond) => {
                let builder = Builder::new(Folding::Off);
                builder.add(Op::Halt(0), &[builder.bit(true).id()]);
                let mut program = Program::straight(self.setting.dialect.target.wave(), builder.take(), Vec::new());
                program.blocks[0].terminator = Terminator::Exit(Ending::Unreachable);
                program.halts.push(Halt { kind: HaltKind::Unmodelled, reason: beyond.reason, instruction: 0 });
                program
            }
        }
    }

    fn mode(&self) -> u32 {
        self.setting.function.mode(self.setting.dialect.target)
    }

    fn image(&self) -> Arc<[Segment]> {
        self.setting.objects.image.as_slice().into()
    }

    fn location(&self, instruction: usize) -> String {
        let function = self.setting.function;
        let offset =
            function.body.as_ref().ok().and_then(|body| body.instructions.get(instruction)).map(|it| it.offset);
        self.setting.module.source.location(offset.unwrap_or(function.span.start))
    }
}
