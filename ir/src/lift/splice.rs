//! Borrowing the meaning of machine instructions, so that none is written twice.

use std::collections::BTreeMap;

use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::lift::{self, Environment, Options, Probe};
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::uop::{Bit, Builder, Id, Int, Op, Program};

use super::{Lifter, Result};
use crate::abi::{FRAME_BYTES, STACK_POINTER};

/// The registers that some code wrote.
pub struct Written<'b>(&'b Builder, BTreeMap<Reg, Id>);

impl<'b> Written<'b> {
    /// So many words from `first` on. What was not written is zero.
    pub fn get(&self, first: Reg, words: usize) -> Int<'b> {
        let word =
            |n: usize| first.offset(n as u8).and_then(|reg| self.1.get(&reg).copied()).unwrap_or(self.0.word(0).id());
        Int::from_words(self.0, (0..words).map(word))
    }

    pub fn get_or(&self, reg: Reg, unchanged: Int<'b>) -> Int<'b> {
        self.1.get(&reg).map_or(unchanged, |&id| Int::new(self.0, id))
    }
}

impl<'b> Lifter<'b> {
    /// Runs machine code in `lanes`, with each input in the registers from its own on, and zero in the others.
    pub(super) fn execute(&self, code: &str, inputs: &[(Reg, Int<'b>)], lanes: Bit<'b>) -> Result<Written<'b>> {
        self.execute_edited(code, |_| {}, inputs, lanes)
    }

    /// Each text must always come with the same edit.
    pub(super) fn execute_edited(
        &self,
        code: &str,
        edit: impl FnOnce(&mut Module),
        inputs: &[(Reg, Int<'b>)],
        lanes: Bit<'b>,
    ) -> Result<Written<'b>> {
        let mut snippets = self.snippets.borrow_mut();
        if !snippets.contains_key(code) {
            snippets.insert(code.to_owned(), self.assemble(code, edit)?);
        }
        let (program, exec) = (&snippets[code], (Reg::ExecLo, lanes.ballot(self.wave())));
        let words = inputs
            .iter()
            .chain([&exec])
            .flat_map(|&(first, value)| (0..).zip(value.words()).map(move |(n, word)| (first.offset(n), word)));
        let given: BTreeMap<Reg, Id> = words.filter_map(|(reg, word)| Some((reg?, word.id()))).collect();
        let block = &program.blocks[0];
        let is_exec = |id: Id| block.graph[id].op == Op::Read(Reg::ExecLo);
        let ids = self.builder.splice(&block.graph, |node, args| match node.op {
            Op::Read(reg @ Reg::Dispatch(_)) => Some(self.input(reg).id()),
            Op::Read(reg) if Probe::INPUTS.contains(&reg) => None,
            Op::Read(STACK_POINTER) if !given.contains_key(&STACK_POINTER) => Some(self.input(STACK_POINTER).id()),
            Op::Read(reg) => Some(given.get(&reg).copied().unwrap_or(self.word(0).id())),
            Op::LaneBit if is_exec(node.args()[0]) => Some(lanes.id()),
            Op::Halt(index) => {
                let halt = &program.halts[index as usize];
                self.halt_if(Bit::new(self.builder, args[0]), halt.kind, &halt.reason);
                Some(args[0])
            }
            _ => None,
        });
        Ok(Written(self.builder, block.writes.iter().map(|&(reg, id)| (reg, ids[id])).collect()))
    }

    fn assemble(&self, code: &str, edit: impl FnOnce(&mut Module)) -> Result<Program> {
        let target = self.config.abi.target;
        let request = TargetRequest::from(target);
        let mnemonic = code.split(' ').next().unwrap_or(code);
        let mut module =
            asm::parse(&Source::new("", code), &request).map_err(|_| format!("{target} has no such `{mnemonic}`"))?;
        edit(&mut module);
        let scratch = Dispatch::SCRATCH.map(|field| (Reg::Dispatch(field), 0));
        // A function's compiled form has its caller's scratch, which a buffer may turn out to be.
        let has_stack = self.is_called() && self.pairing().is_none();
        let scratch = scratch.into_iter().filter(|_| !has_stack);
        let fixed = scratch.chain([(Reg::Mode, self.config.function.mode(target))]).collect();
        let probe = if self.pairing().is_some() { Probe::Off } else { Probe::Before };
        let environment =
            Environment { probe, frame_bytes: has_stack.then_some(FRAME_BYTES as u32), ..Environment::default() };
        let options = Options { fixed, environment, folding: self.options.folding, ..Options::default() };
        let program = lift::lift(&module, &module.functions[0], &options);
        program.unmodelled().map(|halt| halt.reason.clone()).map_or(Ok(program), Err)
    }
}
