//! Reordering, chaining and the reuse of slots keep every value of a block.

use proptest::prelude::*;
use waveproof_sim::engine::{Simd, WAVES};
use waveproof_sim::memory::PerWaveMemory;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Builder, FloatOp, Folding, Format, Id, Op, Program};

use crate::{Inputs, Words, config, machine, places, plain, waves};

const fn single(op: FloatOp) -> Op {
    Op::Float(op, Format::F32)
}

const FLOAT_OPS: [Op; 3] = [single(FloatOp::Add), single(FloatOp::Mul), single(FloatOp::Fma)];

const WORD_OPS: [Op; 15] = [
    Op::Not,
    Op::And,
    Op::Or,
    Op::Xor,
    Op::Add,
    Op::Sub,
    Op::Mul,
    Op::Shl,
    Op::Lshr,
    Op::Ashr,
    Op::Select,
    Op::Select,
    Op::CountOnes,
    Op::Reverse,
    Op::MulHi { signed: false },
];

/// A node, and what it is in each lane of each wave.
#[derive(Clone)]
struct Known(Id, Vec<u64>);

fn apply(builder: &Builder, op: Op, args: &[&Known]) -> Known {
    let value = |place: usize| plain::value(op, &args.iter().map(|arg| arg.1[place]).collect::<Vec<_>>());
    let ids: Vec<Id> = args.iter().map(|arg| arg.0).collect();
    Known(builder.add(op, &ids), (0..args[0].1.len()).map(value).collect())
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_block_that_overwrites_its_inputs_matches_plain_evaluation(seed: [u8; 32], wave in waves(), running in prop_oneof![Just(u16::MAX), 1..=u16::MAX], length in 0..60usize, floats in 0..3usize, nan_lane in 0..128usize) {
        let mut words = Words::new(seed);
        // With floats, NaNs are everywhere, or in one lane of one wave, or nowhere.
        let mut place = 0;
        let inputs = Inputs::new(|| {
            place = (place + 1) % (64 * WAVES);
            match floats {
                2 if place == nan_lane => 0x7f80_0001 | words.any(),
                2 => words.any() & 0x807f_ffff | 0x3f00_0000,
                _ => words.any(),
            }
        });
        let mut pick = |count: usize| words.any() as usize % count;
        let builder = Builder::new(Folding::Off);
        let all_places = || places(wave.lanes());
        let regs = [Reg::S(0), Reg::S(1), Reg::S(2), Reg::V(0), Reg::V(1), Reg::V(2), Reg::V(3)];
        let olds = regs.map(|reg| Known(builder.read(reg).id(), all_places().map(|(wave, lane)| inputs.get(reg, wave, lane).into()).collect()));
        let nearest = Known(builder.word(0).id(), vec![0; WAVES * wave.lanes()]);
        let mut values = olds.to_vec();
        values.push(Known(builder.word(0x1234_5607).id(), vec![0x1234_5607; WAVES * wave.lanes()]));
        values.push(Known(builder.lane_id().id(), all_places().map(|(_, lane)| lane as u64).collect()));
        for _ in 0..length {
            let op = if pick(8) < [0, 4, 7][floats] { FLOAT_OPS[pick(3)] } else { WORD_OPS[pick(WORD_OPS.len())] };
            // Mostly recent values, so that many have one reader.
            let [a, b, c, d] = [(); 4].map(|()| &values[if pick(2) == 0 { values.len() - 1 - pick(3) } else { pick(values.len()) }]);
            values.push(match op {
                Op::Select => apply(&builder, op, &[&apply(&builder, Op::Less { signed: true }, &[c, d]), a, b]),
                Op::Float(..) => apply(&builder, op, &[&[a, b, c][..op.arity() - 1], &[&nearest]].concat()),
                _ => apply(&builder, op, &[a, b][..op.arity()]),
            });
        }
        let news: Vec<Known> = regs.iter().zip(&olds).map(|(reg, old)| {
            let fitting: Vec<&Known> = values.iter().filter(|value| reg.is_vector() || builder.graph()[value.0].uniform).collect();
            let [new, c, d] = [(); 3].map(|()| fitting[fitting.len() - 1 - pick(fitting.len().min(9))]);
            match pick(2) {
                0 => new.clone(),
                _ => apply(&builder, Op::Select, &[&apply(&builder, Op::Less { signed: false }, &[c, d]), new, old]),
            }
        }).collect();
        let program = Program::straight(wave, builder.take(), regs.into_iter().zip(news.iter().map(|new| new.0)).collect());
        for simd in Simd::available() {
            let mut machine = machine(&program, simd, |reg, wave, lane| inputs.get(reg, wave, lane));
            regs.iter().filter_map(|&reg| Some((reg, machine.reg(reg)?))).for_each(|(reg, column)| {
                places(column.0.len()).for_each(|(wave, lane)| column.set(wave, lane, inputs.get(reg, wave, lane)));
            });
            machine.start(running, 100);
            machine.run(&mut PerWaveMemory(&mut [])).unwrap();
            for ((&reg, old), new) in regs.iter().zip(&olds).zip(&news) {
                let column = machine.reg(reg).unwrap();
                let is_right = |(place, (wave, lane)): (usize, (usize, usize))| {
                    u64::from(column.get(wave, lane)) == if running >> wave & 1 == 1 { new } else { old }.1[place]
                };
                prop_assert!(all_places().enumerate().all(is_right), "{reg} with {}", simd.name());
            }
        }
    }
}
