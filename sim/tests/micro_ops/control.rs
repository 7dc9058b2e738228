//! Waves that part at branches, and meet again.

use proptest::prelude::*;
use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::engine::{Simd, Status, WAVES};
use waveproof_sim::lift::{self, lift};
use waveproof_sim::memory::PerWaveMemory;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::Ending;

use crate::{config, machine};

/// Counts Collatz steps in s1, and swaps s2 with s3 on each odd one.
const COLLATZ: &str = "
    s_mov_b32 s1, 0
loop:
    s_cmp_eq_u32 s0, 1
    s_cbranch_scc1 done
    s_add_u32 s1, s1, 1
    s_bitcmp1_b32 s0, 0
    s_cbranch_scc1 odd
    s_lshr_b32 s0, s0, 1
    s_branch loop
odd:
    s_mul_i32 s0, s0, 3
    s_add_u32 s0, s0, 1
    s_mov_b32 s4, s2
    s_mov_b32 s2, s3
    s_mov_b32 s3, s4
    s_branch loop
done:
    s_nop 0";

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn each_wave_runs_as_if_alone(starts in prop::array::uniform::<_, WAVES>(0..200u32), started: u16, limit in 0..1500u32, block_per_instruction: bool) {
        let module = asm::parse(&Source::new("collatz.s", COLLATZ), &TargetRequest { mcpu: Some("gfx1100".into()), wave: None }).unwrap();
        let program = lift(&module, &module.functions[0], &lift::Options { block_per_instruction, ..Default::default() });
        for simd in Simd::available() {
            let mut machine = machine(&program, simd, |reg, wave, _| if reg == Reg::S(0) { starts[wave] } else { u32::from(reg == Reg::S(2)) });
            machine.start(started, limit);
            machine.run(&mut PerWaveMemory(&mut [])).unwrap();
            for (wave, &start) in starts.iter().enumerate() {
                let walk = std::iter::successors(Some(start), |&x| Some(if x % 2 == 1 { 3 * x + 1 } else { x / 2 })).take_while(|&x| x != 1).take(1000);
                let (steps, odd) = walk.fold((0, 0), |(steps, odd), x| (steps + 1, odd + x % 2));
                let instructions = 4 + 7 * steps + 4 * odd;
                let reg = |n| machine.reg(Reg::S(n)).unwrap().get(wave, 0);
                match machine.status(wave) {
                    Status::Idle => prop_assert!(started >> wave & 1 == 0 && reg(0) == start),
                    Status::OutOfSteps => prop_assert!(instructions > limit),
                    status => prop_assert_eq!(
                        (status, reg(1), reg(3), machine.steps_left(wave)),
                        (Status::Ended(Ending::RanOffEnd), steps, odd % 2, limit - instructions)
                    ),
                }
            }
        }
    }
}
