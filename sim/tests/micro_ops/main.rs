//! The engine, the folds and the expression types, against plain scalar definitions.

mod chains;
mod control;
mod expressions;
mod lanes;
mod lanewise;
mod matrices;
mod plain;

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};
use waveproof_sim::engine::{Code, Machine, Simd, WAVES};
use waveproof_sim::memory::PerWaveMemory;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::Program;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn waves() -> impl Strategy<Value = Wave> {
    prop_oneof![Just(Wave::W32), Just(Wave::W64)]
}

/// Words for a whole batch, which are too many to shrink one by one.
struct Words(TestRng);

impl Words {
    fn new(seed: [u8; 32]) -> Words {
        Words(TestRng::from_seed(RngAlgorithm::ChaCha, &seed))
    }

    fn any(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// Half the time, a value at a boundary of integers or of some float format.
    fn edgy(&mut self) -> u32 {
        const EDGES: [u32; 20] = [
            0,
            0,
            1 << 31,
            31,
            32,
            0x400,
            0x3c00,
            0x7c00,
            0x7e00,
            0x0080_0000,
            0x3f00_0000,
            0x3f80_0000,
            0x4f00_0000,
            0x477f_f000,
            0x7f80_0000,
            0x7fc0_0000,
            0x0010_0000,
            0x3ff0_0000,
            0x41e0_0000,
            0x7ff0_0000,
        ];
        let edge = EDGES[self.any() as usize % EDGES.len()];
        match self.any() % 8 {
            0 | 1 => edge,
            2 => edge.wrapping_add(self.any() % 3).wrapping_sub(1),
            3 => edge ^ [0x8000, 1 << 31][self.any() as usize % 2],
            4 => (self.any() % 600).wrapping_sub(300),
            5 => edge ^ self.any() >> (self.any() % 32),
            _ => self.any(),
        }
    }
}

/// Runs all waves of a program without memory. `input(reg, wave, lane)` gives the registers.
fn run(program: &Program, simd: Simd, input: impl Fn(Reg, usize, usize) -> u32) -> Machine {
    let mut machine = machine(program, simd, input);
    machine.start(!0, 10_000);
    machine.run(&mut PerWaveMemory(&mut [])).unwrap();
    machine
}

fn machine(program: &Program, simd: Simd, input: impl Fn(Reg, usize, usize) -> u32) -> Machine {
    let machine = Machine::new(Arc::new(Code::compile(program, &program.written())), simd);
    for &reg in machine.code().inputs() {
        let column = machine.reg(reg).unwrap();
        places(column.0.len()).for_each(|(wave, lane)| column.set(wave, lane, input(reg, wave, lane)));
    }
    machine
}

fn places(lanes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..WAVES).flat_map(move |wave| (0..lanes).map(move |lane| (wave, lane)))
}

/// Random contents for the first registers of both files.
struct Inputs(Vec<[[u32; 64]; WAVES]>);

impl Inputs {
    const REGS: usize = 10;

    fn new(mut word: impl FnMut() -> u32) -> Inputs {
        Inputs((0..2 * Inputs::REGS).map(|_| [[0; 64]; WAVES].map(|lanes| lanes.map(|_| word()))).collect())
    }

    fn get(&self, reg: Reg, wave: usize, lane: usize) -> u32 {
        match reg {
            Reg::S(n) => self.0[usize::from(n)][wave][0],
            Reg::V(n) => self.0[Inputs::REGS + usize::from(n)][wave][lane],
            _ => 0,
        }
    }
}
