//! The program that compares the two sides' registers.

use std::cell::RefCell;
use std::sync::Arc;

use waveproof_sim::engine::Code;
use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{Builder, Folding, Program};

use crate::Pair;

/// Where the comparator takes a register from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    End(usize),
}

pub struct Comparator {
    pub code: Arc<Code>,
    /// What to copy into which of the comparator's registers.
    pub copies: Vec<(Moment, Reg, Reg)>,
}

impl Comparator {
    /// [`Comparator::DIFFERS`], or else one more than the index of the first doubtful observation that differs, or else 0.
    pub const OUTCOME: Reg = Temp::Local.scalar(0);
    /// An observation that is not doubtful differs.
    pub const DIFFERS: u32 = u32::MAX;

    /// One word of the mask of lanes in which an observation differs.
    pub fn lanes(observation: usize, word: usize) -> Reg {
        Temp::Local.scalar((2 + 2 * observation + word) as u32)
    }

    /// With `detailed`, it also keeps each observation's [`Comparator::lanes`].
    pub fn new(pair: &Pair, detailed: bool) -> Comparator {
        let (wave, builder) = (pair.contract.target.wave(), Builder::new(Folding::On));
        let copies = RefCell::new(Vec::new());
        let read = |moment: Moment, reg: Reg| {
            let mut copies = copies.borrow_mut();
            let known = copies.iter().find(|&&(when, what, _)| (when, what) == (moment, reg)).map(|&(.., own)| own);
            builder.read(known.unwrap_or_else(|| {
                let number = (2 + 2 * pair.observed.len() + copies.len()) as u32;
                let own = Temp::Local.reg(number, reg.is_vector());
                copies.push((moment, reg, own));
                own
            }))
        };
        let (mut certain, mut doubtful, mut writes) = (builder.bit(false), builder.word(0), Vec::new());
        for (index, observed) in pair.observed.iter().enumerate().rev() {
            let ends: [&dyn Fn(Reg) -> _; 2] = [&|reg| read(Moment::End(0), reg), &|reg| read(Moment::End(1), reg)];
            let differs = observed.differs(wave, &|reg| read(Moment::Start, reg), ends);
            match observed.doubtful {
                true => doubtful = differs.any(wave).select(index as u64 + 1, doubtful),
                false => certain = certain | differs,
            }
            if detailed {
                writes.extend(
                    differs
                        .ballot(wave)
                        .words()
                        .enumerate()
                        .map(|(word, mask)| (Comparator::lanes(index, word), mask.id())),
                );
            }
        }
        writes.push((Comparator::OUTCOME, certain.any(wave).select(u64::from(Comparator::DIFFERS), doubtful).id()));
        let program = Program::straight(wave, builder.take(), writes);
        let code = Code::compile(&program, &program.written());
        let copies = copies.take().into_iter().filter(|(.., own)| code.inputs().contains(own)).collect();
        Comparator { code: Arc::new(code), copies }
    }
}
