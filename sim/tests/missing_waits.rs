//! Missing waits that only some addresses or indices need.

use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::reg::Reg;
use waveproof_sim::run;
use waveproof_sim::state::State;
use waveproof_sim::target::Wave;

#[test]
fn a_run_meets_a_fault_only_at_the_same_address() {
    let target = TargetRequest { mcpu: Some("gfx900:xnack-".into()), wave: None };
    let meets = |code: &str, s4: u32| {
        let module = asm::parse(&Source::new("test.s", &code.replace(';', "\n")), &target).unwrap();
        let mut state = State::new(Wave::W64);
        [(Reg::S(2), 0x1000), (Reg::S(4), s4)].into_iter().for_each(|(reg, value)| state.set(reg, value));
        run::missing_wait(&module, &module.functions[0], &state, run::Options::default()).is_some()
    };
    let stale = "global_store_dwordx2 v0, v[2:3], s[2:3]; s_waitcnt vmcnt(0); s_load_dword s0, s[4:5], 0";
    assert_eq!([0xffc, 0x1000, 0x1004, 0x1008].map(|s4| meets(stale, s4)), [false, true, true, false]);
    assert!(!meets(&stale.replace("; s_load", "; s_dcache_inv; s_waitcnt lgkmcnt(0); s_load"), 0x1000));
    assert!(meets(&stale.replace("s_waitcnt vmcnt(0)", "s_dcache_inv"), 0x1000));

    let filled = "s_mov_b32 m0, s2; v_mov_b32 v1, s4; global_load_dword v[2:3], off lds; ds_read_b32 v1, v1";
    assert_eq!([0xffc, 0x1000, 0x10fc, 0x1100].map(|s4| meets(filled, s4)), [false, true, true, false]);
    let later = "global_load_dword v4, v[2:3], off; s_waitcnt vmcnt(1); ds_read";
    assert!(!meets(&filled.replace("ds_read", later), 0x1000));

    let indexed = "s_load_dword s12, s[2:3], 0; s_mov_b32 m0, s4; s_nop 0; s_movrels_b32 s0, s10";
    assert_eq!([1, 2, 3].map(|s4| meets(indexed, s4)), [false, true, false]);
}
