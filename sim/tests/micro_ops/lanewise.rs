//! Each lanewise micro-op's loop, at each vector width that the host has.

use proptest::prelude::*;
use waveproof_sim::engine::Simd;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Bit, Builder, FloatOp, Folding, Format, Id, Int, Op, Program, Rounding, Type};

use crate::{Inputs, Words, config, places, plain, run, waves};

/// The registers of each operand. `uniform` has a bit for each.
fn registers(n: usize, uniform: u8) -> [Reg; 2] {
    [2 * n as u8, 2 * n as u8 + 1].map(if uniform >> n & 1 == 1 { Reg::S } else { Reg::V })
}

fn operand(builder: &Builder, ty: Type, [low, high]: [Reg; 2]) -> Id {
    match ty {
        Type::Bit => builder.read(low).bit(0).id(),
        Type::Double => builder.read(low).join(builder.read(high)).packed(),
        _ => builder.read(low).id(),
    }
}

fn program(wave: Wave, builder: &Builder, result: Id) -> Program {
    let is_bit = builder.graph()[result].ty == Type::Bit;
    let value = if is_bit { Bit::new(builder, result).int() } else { Int::unpack(builder, result) };
    let writes = vec![(Reg::A(0), value.id()), (Reg::A(1), value.word(1).id())];
    Program::straight(wave, builder.take(), writes)
}

/// The engine's result in each lane at each width, against the plain definition on `args(wave, lane)`.
fn compare(
    program: &Program,
    input: &dyn Fn(Reg, usize, usize) -> u32,
    is_right: impl Fn(usize, usize, u64) -> bool,
    what: &str,
) {
    let results = |simd| {
        let machine = run(program, simd, input);
        let word = |reg, wave, lane| u64::from(machine.reg(reg).unwrap().get(wave, lane));
        places(program.wave.lanes())
            .map(|(wave, lane)| word(Reg::A(1), wave, lane) << 32 | word(Reg::A(0), wave, lane))
            .collect::<Vec<_>>()
    };
    let widest = results(Simd::widest());
    for ((wave, lane), &got) in places(program.wave.lanes()).zip(&widest) {
        assert!(is_right(wave, lane, got), "{what} gave {got:#x} in wave {wave}, lane {lane}");
    }
    for simd in Simd::available().skip(1) {
        assert!(results(simd) == widest, "{what} differs with {}", simd.name());
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn each_micro_op_matches_its_plain_definition(seed: [u8; 32], wave in waves(), uniform in prop_oneof![Just(0), 0..32u8], nearest: bool) {
        let mut words = Words::new(seed);
        let inputs = Inputs::new(|| words.edgy());
        for op in plain::lanewise_ops() {
            let rounding = matches!(op, Op::Float(float, _) if float.rounds()).then(|| op.arity() - 1);
            let uniform = uniform | rounding.map_or(0, |n| 1 << n);
            let input = |reg: Reg, wave, lane| match inputs.get(reg, wave, lane) {
                code if rounding.is_some_and(|n| reg == registers(n, uniform)[0]) => if nearest { code & Rounding::FLUSH } else { code % 8 },
                exponent if matches!(op, Op::Float(FloatOp::FmaScaled, _)) && reg == registers(3, uniform)[0] => (exponent as i32 % 257) as u32,
                word => word,
            };
            let builder = Builder::new(Folding::Off);
            let args: Vec<Id> = (0..op.arity()).map(|n| operand(&builder, op.arg_type(n), registers(n, uniform))).collect();
            let program = program(wave, &builder, builder.add(op, &args));
            let is_right = |wave, lane, got| {
                let arg = |n| match (op.arg_type(n), registers(n, uniform).map(|reg| u64::from(input(reg, wave, lane)))) {
                    (Type::Bit, [low, _]) => low & 1,
                    (Type::Double, [low, high]) => high << 32 | low,
                    (_, [low, _]) => low,
                };
                let args: Vec<u64> = (0..op.arity()).map(arg).collect();
                plain::agrees(op, &args, got) || panic!("{op:?} of {args:x?} is {:#x}, not {got:#x}", plain::value(op, &args))
            };
            compare(&program, &input, is_right, &format!("{op:?}"));
        }
    }
}

#[test]
fn every_half_and_every_tie_between_two_converts_exactly() {
    let narrow = Op::Float(FloatOp::Convert { from: Format::F64 }, Format::F16);
    for bits in 0..0x7c00 {
        let (value, next) =
            (Format::F16.decode(bits), if bits == 0x7bff { 65536.0 } else { Format::F16.decode(bits + 1) });
        assert_eq!(
            value.to_bits(),
            plain::value(Op::Float(FloatOp::Convert { from: Format::F16 }, Format::F64), &[bits, 0])
        );
        let tie = value.midpoint(next);
        for wide in [value, tie.next_down(), tie, tie.next_up()] {
            assert_eq!(Format::F16.encode(wide), plain::value(narrow, &[wide.to_bits(), 0]), "{wide:e}");
        }
    }
}
