//! LLVM's division sequence gives the host's quotient, above all where `v_div_scale` has to step in.

use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::Target;
use waveproof_sim::uop::{Folding, Format};

use super::{parse, run};

/// Divides N by D into N. F is the format, and the other capitals are registers.
const SEQUENCE: &str = "
    v_div_scale_F A, s[0:1], D, D, N
    v_div_scale_F B, vcc, N, D, N
    v_rcp_F R, A
    v_fma_F E, -A, R, 1.0
    v_fma_F R, R, E, R
    v_fma_F E, -A, R, 1.0
    REFINE
    v_fma_F E, -A, Q, B
    v_div_fmas_F Q, E, R, Q
    v_div_fixup_F N, Q, D, N";

fn sequence(format: Format) -> String {
    let (refine, last_word) = match format {
        Format::F32 => ("v_mul_F Q, B, R\nv_fma_F E, -A, Q, B\nv_fma_F Q, E, R, Q", 0),
        _ => ("v_fma_F R, R, E, R\nv_mul_F Q, B, R", 1),
    };
    let text = SEQUENCE.replace("REFINE", refine).replace('F', &format!("f{}", format.bits()));
    let registers = "NDABREQ".chars().zip((0..).step_by(2));
    registers.fold(text, |text, (name, n)| text.replace(name, &format!("v[{n}:{}]", n + last_word)))
}

fn operand(rng: &mut TestRng, format: Format) -> u64 {
    let (top, near) = (2 * format.bias() + 1, rng.random_range(0..=u64::from(format.fraction_bits()) + 2));
    let exponent = [0, near, top - near, top - near % 4, rng.random_range(0..top)][rng.random_range(0..5)];
    let fraction = [0, 1, u64::MAX, rng.next_u64(), rng.next_u64()][rng.random_range(0..5)];
    rng.next_u64() & format.sign() | exponent << format.fraction_bits() | fraction & format.fraction_mask()
}

#[test]
fn quotients_are_correctly_rounded() {
    let (target, mut rng) = (Target::new("gfx900", None).unwrap(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    for format in [Format::F32, Format::F64] {
        let module = parse(target, &sequence(format)).unwrap();
        for folding in [Folding::On, Folding::Off].repeat(200) {
            let pairs: Vec<_> = (0..64).map(|_| [(); 2].map(|()| operand(&mut rng, format))).collect();
            let mut state = State::new(target.wave());
            for (lane, &[a, b]) in pairs.iter().enumerate() {
                (0..).zip([a, a >> 32, b, b >> 32]).for_each(|(n, word)| state.set_lane(Reg::V(n), lane, word as u32));
            }
            let end = run(&module, &state, folding).unwrap().state;
            for (lane, &[a, b]) in pairs.iter().enumerate() {
                let got = u64::from(end.get(Reg::V(1), lane)) << 32 | u64::from(end.get(Reg::V(0), lane));
                // A double has room for an f32 quotient to round a second time unharmed.
                let wanted = format.encode(format.decode(a) / format.decode(b));
                assert!(got == wanted || format.is_nan(got) && format.is_nan(wanted), "{a:#x} / {b:#x} gave {got:#x}");
            }
        }
    }
}
