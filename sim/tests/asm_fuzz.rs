//! No text makes the parser panic or hang. Set `PROPTEST_CASES` for a longer run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use waveproof_sim::asm::{self, Encoding, Module, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};

const LINES: &str = r#"f:
.L1: 1:
.Lfunc_end0:
s_cbranch_scc1 1b
s_branch -1
v_add_f32 v0, -|v1|, 1.5e-3 clamp mul:2
v_add_f16 v0.h, v1.l, lit(0x3c00)
v_pk_fma_f16 v0, v1, v2, v3 op_sel:[1,0,1] neg_lo:[0,1,0]
v_mov_b32 v[1+1], sext(v1) dst_sel:WORD_1
v_mov_b32 v0, v1 quad_perm:[0,1,2,3] row_mask:0xf
v_dual_mov_b32 v0, 1 :: v_dual_fmaak_f32 v1, v2, v3, f@abs32@lo
s_add_u32 s0, s0, x@gotpcrel32@hi+12
s_load_dwordx2 [s0,s1], s[2:3], (n << 2) / 1
s_waitcnt vmcnt(0) & lgkmcnt(1)
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 3
s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01pip")
tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_DATA_FORMAT_32]
global_load_dword v0, v[2:3], off offset:-8 // 000000000100: 0
image_load v0, [v1, v2], s[0:7] dmask:1
exp mrt0 v0, off, v1, v1 done
.set n, max(n, alignto(m, 4)) - f
.section .rodata,"a"
.text
.p2align 3
.fill 3, 2, 1
.quad f - ., 1
.ascii "a\x41\7"
.comm x, 4, 4
.type x,@object
; A-NEXT: s_endpgm
; waveproof: --wave 64"#;
const FRAGMENTS: &str = ", : :: [ ] ( ) | - \" \\ /* */ ; @ . é \n \r 0 255 v s 0x7fffffffffffffff -0x8000000000000000 1e999 \
    .amdhsa_kernel .end_amdhsa_kernel .amd_kernel_code_t .amdgpu_metadata .end_amdgpu_metadata";

fn parse(mcpu: &str, text: &str) -> Result<Module, Diagnostic> {
    asm::parse(&Source::new("fuzz.s", text), &TargetRequest { mcpu: Some(mcpu.to_owned()), wave: None })
}

/// Valid lines, with a few short pieces replaced.
fn damaged_text() -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(select(LINES.lines().collect::<Vec<_>>()), 1..5);
    let edit = (any::<Index>(), 0..4usize, select(FRAGMENTS.split(' ').chain(["", " "]).collect::<Vec<_>>()));
    (lines, prop::collection::vec(edit, 0..3)).prop_map(|(lines, edits)| {
        let mut text = lines.join("\n");
        for (place, length, fragment) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), fragment);
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases.max(5000),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_text_gives_an_error_or_valid_instructions(
        mcpu in select(vec!["gfx700", "gfx900", "gfx1030", "gfx1200"]),
        text in damaged_text(),
    ) {
        match parse(mcpu, &text) {
            Err(error) => prop_assert!(error.to_string().starts_with("error: ")),
            Ok(module) => {
                for instruction in module.instructions.iter().filter(|it| it.encoding != Encoding::Data) {
                    prop_assert_eq!(instruction.validate(module.target).ok(), Some(instruction.size));
                    let printed = instruction.display(module.target).to_string();
                    let size = asm::parse_instruction(&printed, module.target).map(|again| again.size);
                    prop_assert_eq!(size.ok(), Some(instruction.size), "{}", printed);
                }
            }
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["(", "-", "max("] {
        let error = parse("gfx900", &format!("s_mov_b32 s0, {}1", opener.repeat(100_000))).unwrap_err();
        assert!(error.message().contains("nests more than"), "{}", error.message());
    }
}

#[test]
fn a_long_chain_of_symbols_that_each_name_the_next_twice_takes_linear_time() {
    let chain: String = (0..50_000).map(|n| format!("x{n} = x{0} | x{0}\n", n + 1)).collect();
    let module = parse("gfx900", &format!("s_mov_b32 s0, x0\n{chain}x50000 = 1234")).unwrap();
    assert!(matches!(module.instructions[0].operands[1].kind, asm::OperandKind::Symbolic { value: Some(1234), .. }));
}
