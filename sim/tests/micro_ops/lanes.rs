//! The micro-ops that cross lanes or touch memory, at each vector width that the host has.

use std::collections::HashMap;

use proptest::prelude::*;
use waveproof_sim::engine::{Simd, WAVES};
use waveproof_sim::memory::{Location, PerWaveMemory, WaveMemory};
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{AtomicOp, Builder, Event, Folding, Int, Op, Program, Space};

use crate::{Inputs, Words, config, machine, places, run, waves};

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn lanes_are_crossed_as_defined(seed: [u8; 32], wave in waves()) {
        let mut words = Words::new(seed);
        let inputs = Inputs::new(|| words.edgy());
        let builder = Builder::new(Folding::Off);
        let [v0, v1, v2, s0, s1] = [Reg::V(0), Reg::V(1), Reg::V(2), Reg::S(0), Reg::S(1)].map(|reg| builder.read(reg));
        let in_mask = s0.join(s1).resize(wave.mask_words()).lane_bit();
        let ballot = (v0.bit(0) ^ (!in_mask & s0.bit(5) | v1.bit(1))).ballot(wave);
        let scattered = Int::new(&builder, builder.add(Op::Scatter, &[v0.id(), v1.id(), v2.bit(0).id()]));
        let results = [builder.lane_id(), in_mask.int(), ballot.word(0), ballot.word(1), v0.read_lane(s0), v0.read_lane(v1), v0.read_lane(builder.lane_id() ^ 5), scattered];
        let writes = (0..).map(Reg::A).zip(results.map(Int::id)).collect();
        let program = Program::straight(wave, builder.take(), writes);

        let lanes = wave.lanes();
        for simd in Simd::available() {
            let machine = run(&program, simd, |reg, wave, lane| inputs.get(reg, wave, lane));
            for (w, lane) in places(lanes) {
                let v = |n, lane: usize| inputs.get(Reg::V(n), w, lane % lanes);
                let s = |n| inputs.get(Reg::S(n), w, 0);
                let in_mask = |lane: usize| s((lane / 32) as u8) >> (lane % 32) & 1;
                let votes = |lane| (v(0, lane) ^ (!in_mask(lane) & s(0) >> 5 | v(1, lane) >> 1)) & 1;
                let ballot: u64 = (0..lanes).map(|lane| u64::from(votes(lane)) << lane).sum();
                let sender = (0..lanes).rfind(|&from| v(2, from) & 1 == 1 && v(1, from) as usize % lanes == lane);
                let expected = [lane as u32, in_mask(lane), ballot as u32, (ballot >> 32) as u32, v(0, s(0) as usize), v(0, v(1, lane) as usize), v(0, lane ^ 5), sender.map_or(0, |from| v(0, from))];
                let got = std::array::from_fn(|n| machine.reg(Reg::A(n as u8)).unwrap().get(w, lane));
                prop_assert_eq!(got, expected, "wave {}, lane {}, {}", w, lane, simd.name());
            }
        }
    }

    /// The addresses are close together and unaligned, so that lanes and words overlap.
    #[test]
    fn memory_behaves_as_bytes_written_in_lane_order(seed: [u8; 32], wave in waves(), space in prop::sample::select(&[Space::Global, Space::Lds, Space::Scratch]), stored in prop::sample::select(&[1u8, 2, 4]), loaded in prop::sample::select(&[1u8, 2, 4]), double: bool, spills: bool) {
        let mut words = Words::new(seed);
        let inputs = Inputs::new(|| words.any());
        let builder = Builder::new(Folding::Off);
        let v = |n| builder.read(Reg::V(n));
        let address = |n| if spills { builder.read(Reg::S(n)) & 0x5 } else { v(n) & 63 };
        let place = |n| [address(n).id(), builder.word(0).id(), v(n).bit(8).id()];
        let addend = v(4).resize(1 + usize::from(double)).packed();
        builder.add(Op::Store { space, bytes: stored }, &[&place(0)[..], &[v(3).id()]].concat());
        let old = builder.add(Op::Atomic { space, op: AtomicOp::Add, double }, &[&place(1)[..], &[addend, addend]].concat());
        let load = builder.add(Op::Load { space, bytes: loaded }, &place(2));
        builder.add(Op::Emit(Event::Message(7)), &[load, v(0).bit(9).id()]);
        let old = Int::unpack(&builder, old);
        let writes = vec![(Reg::A(0), old.id()), (Reg::A(1), old.word(1).id()), (Reg::A(2), load)];
        let program = Program::straight(wave, builder.take(), writes);

        for simd in Simd::available() {
            let mut machine = machine(&program, simd, |reg, wave, lane| inputs.get(reg, wave, lane));
            let mut memories = vec![WaveMemory::default(); WAVES];
            machine.start(!0, 100);
            machine.run(&mut PerWaveMemory(&mut memories)).unwrap();
            for (w, memory) in memories.iter().enumerate() {
                let v = |n, lane| u64::from(inputs.get(Reg::V(n), w, lane));
                let got = |n, lane| u64::from(machine.reg(Reg::A(n)).unwrap().get(w, lane));
                let address = |n, lane| if spills { u64::from(inputs.get(Reg::S(n), w, 0)) & 0x5 } else { v(n, lane) & 63 };
                let bank = |lane| if space == Space::Scratch { lane as u32 } else { 0 };
                let bytes_of = |n, lane, count: u8| (0..u64::from(count)).filter(move |_| v(n, lane) >> 8 & 1 == 1).map(move |byte| (Location { space, bank: bank(lane), address: address(n, lane) + byte }, 8 * byte));
                let mut bytes: HashMap<Location, u8> = HashMap::new();
                let read = |bytes: &HashMap<Location, u8>, n, lane, count| bytes_of(n, lane, count).map(|(at, shift)| u64::from(bytes.get(&at).copied().unwrap_or(0)) << shift).sum::<u64>();
                for lane in 0..wave.lanes() {
                    bytes.extend(bytes_of(0, lane, stored).map(|(at, shift)| (at, (v(3, lane) >> shift) as u8)));
                }
                for (lane, width) in (0..wave.lanes()).map(|lane| (lane, if double { 8 } else { 4 })) {
                    let old = read(&bytes, 1, lane, width);
                    prop_assert_eq!(got(1, lane) << 32 | got(0, lane), old);
                    bytes.extend(bytes_of(1, lane, width).map(|(at, shift)| (at, (old.wrapping_add(v(4, lane)) >> shift) as u8)));
                }
                prop_assert!((0..wave.lanes()).all(|lane| got(2, lane) == read(&bytes, 2, lane, loaded)));
                prop_assert!(bytes.iter().all(|(at, &byte)| (memory.word(at.word()) >> at.shift()) as u8 == byte));
                let emitted: Vec<_> = (0..wave.lanes()).filter(|&lane| v(0, lane) >> 9 & 1 == 1).map(|lane| (lane as u8, got(2, lane) as u32)).collect();
                prop_assert_eq!(&memory.events()[0].values, &emitted);
            }
        }
    }
}

#[test]
fn atomics_follow_the_manual() {
    use AtomicOp::*;
    let (one, two, nan) = (0x3f80_0000, 0x4000_0000, 0x7fc0_0000);
    // The operation, then memory, the two values, and memory afterwards.
    let cases = [
        (Swap, 1, 2, 0, 2),
        (CompareSwap, 1, 2, 1, 2),
        (CompareSwap, 1, 2, 3, 1),
        (Add, 0xffff_ffff, 2, 0, 1),
        (Sub, 1, 2, 0, 0xffff_ffff),
        (ReverseSub, 1, 3, 0, 2),
        (ConditionalSub, 1, 2, 0, 1),
        (ConditionalSub, 2, 2, 0, 0),
        (SaturatingSub, 1, 2, 0, 0),
        (Wrap, 1, 2, 10, 11),
        (Wrap, 5, 2, 10, 3),
        (Increment, 4, 5, 0, 5),
        (Increment, 5, 5, 0, 0),
        (Decrement, 0, 5, 0, 5),
        (Decrement, 6, 5, 0, 5),
        (Decrement, 5, 5, 0, 4),
        (Min { signed: true }, 1, 0xffff_ffff, 0, 0xffff_ffff),
        (Min { signed: false }, 1, 0xffff_ffff, 0, 1),
        (Max { signed: true }, 1, 0xffff_ffff, 0, 1),
        (Max { signed: false }, 1, 2, 0, 2),
        (And, 6, 3, 0, 2),
        (Or, 6, 3, 0, 7),
        (Xor, 6, 3, 0, 5),
        (MaskOr, 0xff, 0x0f, 0x101, 0x1f1),
        (FloatAdd, one, one, 1, two),
        (FloatAdd, 1, 1, 1, 2),
        (FloatAdd, 1, 1, 0, 0),
        (FloatMin, two, one, 1, one),
        (FloatMin, nan, two, 1, two),
        (FloatMax, one, nan, 1, one),
        (FloatMin, 0, 1 << 31, 1, 1 << 31),
        (PackedHalfAdd, 0x3c00_4000, 0x3c00_4000, 1, 0x4000_4400),
        (FloatCompareSwap, 0, 7, 1 << 31, 7),
    ];
    for (op, old, value, second, expected) in cases {
        assert_eq!(op.apply(false, old, value, second), expected, "{op:?} of {old:#x} and {value:#x}");
    }
    assert_eq!(Min { signed: true }.apply(true, 1, 0xffff_ffff, 0), 1);
}
