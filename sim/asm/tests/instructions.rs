//! Single instructions: how they are read, printed and refused. scripts/conformance-asm compares far more with llvm-mc.

use waveproof_asm::target::{Feature, Generation, Target, Wave};
use waveproof_asm::{self as asm, Encoding, InlineFloat, Instruction, Modifier, OperandKind};
use waveproof_reg::Reg;

fn target(mcpu: &str) -> Target {
    Target::new(mcpu, None).unwrap()
}

fn parse(mcpu: &str, text: &str) -> Instruction {
    asm::parse_instruction(text, target(mcpu)).unwrap_or_else(|error| panic!("{error}"))
}

/// The rows of a table whose columns are separated by ` ¦ `.
fn rows<const N: usize>(table: &str) -> impl Iterator<Item = [&str; N]> {
    table.trim().lines().map(|row| row.split(" ¦ ").map(str::trim).collect::<Vec<_>>().try_into().unwrap())
}

#[test]
fn spellings_become_what_llvm_mc_would_encode() {
    let table = "
        gfx900  ¦ v_add_f32 v0, s1, v2                   ¦ 4 v_add_f32_e32 v0, s1, v2
        gfx900  ¦ v_add_f32 v0, v1, s2                   ¦ 8 v_add_f32_e64 v0, v1, s2
        gfx900  ¦ V_ADD_F32 V0, NEG(ABS(V1)), V[2] CLAMP ¦ 8 v_add_f32_e64 v0, -|v1|, v2 clamp
        gfx900  ¦ v_add_f32 v0, neg(1.0), v1             ¦ 4 v_add_f32_e32 v0, -1.0, v1
        gfx900  ¦ v_add_f32_e64 v0, neg(1.0), v1 div:2   ¦ 8 v_add_f32_e64 v0, neg(1.0), v1 div:2
        gfx900  ¦ v_mov_b32 v0, lit(1)                   ¦ 8 v_mov_b32_e32 v0, lit(0x1)
        gfx900  ¦ v_cmp_eq_u32 v0, v1                    ¦ 4 v_cmp_eq_u32_e32 vcc, v0, v1
        gfx1030 ¦ v_cndmask_b32 v0, v1, v2               ¦ 4 v_cndmask_b32_e32 v0, v1, v2, vcc_lo
        gfx1100 ¦ v_add_u32 v0, v1, v2                   ¦ 4 v_add_nc_u32_e32 v0, v1, v2
        gfx1100 ¦ s_andn2_b32 s0, s1, (1 << 4 | 3) * 2   ¦ 4 s_and_not1_b32 s0, s1, 38
        gfx1100 ¦ global_load_dword v0, v1, [s2,s3] glc  ¦ 8 global_load_b32 v0, v1, s[2:3] glc
        gfx1100 ¦ v_add_f16 v0.h, v1.l, v200.l           ¦ 8 v_add_f16_e64 v0.h, v1.l, v200.l
        gfx1100 ¦ v_add_f16 v0, v1, v2                   ¦ 4 v_add_f16_e32 v0, v1, v2
        gfx1100 ¦ v_fma_f32 v0, v1, v2, v3 row_shr:1     ¦ 12 v_fma_f32_e64_dpp v0, v1, v2, v3 row_shr:1
        gfx900  ¦ v_or_b32 v0, sext(v1), v2              ¦ 8 v_or_b32_sdwa v0, sext(v1), v2
        gfx700  ¦ s_load_dword s0, s[2:3], 256           ¦ 8 s_load_dword s0, s[2:3], 0x100
        gfx900  ¦ s_waitcnt vmcnt(17) & lgkmcnt(0)       ¦ 4 s_waitcnt vmcnt(17) lgkmcnt(0)
        gfx900  ¦ s_getreg_b32 s0, 0x1801                ¦ 4 s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)
        gfx900  ¦ ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1) ¦ 8 ds_swizzle_b32 v0, v1 offset:1055
        gfx1100 ¦ v_dual_mov_b32 v0, 99::v_dual_mov_b32 v1, 99 ¦ 12 v_dual_mov_b32 v0, 0x63 :: v_dual_mov_b32 v1, 0x63
    ";
    for [mcpu, text, expected] in rows(table) {
        let instruction = parse(mcpu, text);
        let printed = instruction.display(target(mcpu)).to_string();
        assert_eq!(format!("{} {printed}", instruction.size), expected);
        assert_eq!(parse(mcpu, &printed).display(target(mcpu)).to_string(), printed);
    }
}

#[test]
fn a_constant_is_inline_or_literal_by_the_type_of_its_operand() {
    use OperandKind::{Field, InlineInt, Literal};
    let float = OperandKind::InlineFloat;
    let cases = [
        ("gfx900", "v_mov_b32 v0, 0xfffffff0", InlineInt(-16)),
        ("gfx900", "v_mov_b32 v0, -1.0", float(InlineFloat::MinusOne)),
        ("gfx900", "v_mov_b32 v0, 0.15915494", float(InlineFloat::InvTwoPi)),
        ("gfx700", "v_mov_b32 v0, 0.15915494", Literal(0x3e22_f983)),
        ("gfx900", "v_add_f16 v0, 0x3c00, v1", float(InlineFloat::One)),
        ("gfx900", "v_add_f16 v0, 1.5, v1", Literal(0x3e00)),
        ("gfx900", "v_add_u16 v0, 0x3c00, v1", Literal(0x3c00)),
        ("gfx950", "v_cvt_f32_bf16 v0, 0x3f80", float(InlineFloat::One)),
        ("gfx1030", "v_pk_add_f16 v0, 0x3c003c00, v1", Literal(0x3c00_3c00)),
        ("gfx1100", "v_pk_fmac_f16 v0, 0x3c003c00, v1", float(InlineFloat::One)),
        ("gfx900", "v_rcp_f64 v[0:1], 1.5", Literal(0x3ff8_0000)),
        ("gfx900", "s_mov_b64 s[0:1], 0xffffffff", Literal(u32::MAX)),
        ("gfx900", "s_setreg_imm32_b32 hwreg(1), 1", Literal(1)),
        ("gfx900", "s_movk_i32 s0, -1", Field(0xffff)),
    ];
    for (mcpu, text, expected) in cases {
        let operand = &parse(mcpu, text).operands[1];
        assert_eq!((&operand.kind, operand.neg), (&expected, false), "{text}");
    }
}

#[test]
fn modifiers_hold_their_encoded_values() {
    let dpp = parse("gfx900", "v_mov_b32 v0, v1 quad_perm:[1,0,3,2] bound_ctrl:0");
    assert_eq!(dpp.encoding, Encoding::Vop1);
    assert_eq!(dpp.modifiers, [(Modifier::DppCtrl, 0b10_11_00_01), (Modifier::BoundCtrl, 1)]);
    let sdwa = parse("gfx900", "v_mov_b32 v0, v1 src0_sel:WORD_1");
    assert_eq!(sdwa.modifiers, [(Modifier::Src0Sel, 5), (Modifier::Sdwa, 1)]);
}

#[test]
fn an_error_points_at_its_cause_and_says_what_to_do() {
    let table = "
        gfx900  ¦ v_ad_f32 v0, v1, v2                     ¦ v_ad_f32       ¦ did you mean `v_add_f32`?
        gfx900  ¦ s_and_not1_b32 s0, s1, s2               ¦ s_and_not1_b32 ¦ it is called `s_andn2_b32`
        gfx942  ¦ v_bitop3_b32 v0, v1, v2, v3             ¦ v_bitop3_b32   ¦ it exists on gfx950
        gfx900  ¦ s_mov_b64 s[1:2], 0                     ¦ s[1:2]         ¦ `s[0:1]`
        gfx90a  ¦ v_rcp_f64 v[0:1], v[3:4]                ¦ v[3:4]         ¦ multiple of 2
        gfx900  ¦ s_mov_b32 s102, 0                       ¦ s102           ¦ s0 to s101
        gfx900  ¦ v_mov_b32 v256, 0                       ¦ v256           ¦ v0 to v255
        gfx900  ¦ s_mov_b64 s[0:1], s2                    ¦ s2             ¦ write `s[2:3]`
        gfx1030 ¦ v_cmp_eq_u32 vcc, v0, v1                ¦ vcc            ¦ --wave 64
        gfx900  ¦ v_fma_f32 v0, v1, v2, 1.5               ¦ 1.5            ¦ cannot be a literal on gfx900
        gfx900  ¦ v_add_f32 v0, v1, 1.5                   ¦ 1.5            ¦ cannot be a literal on gfx900
        gfx900  ¦ s_add_u32 s0, 100, 101                  ¦ 101            ¦ only one literal
        gfx900  ¦ v_add_f32 v0, s1, s2                    ¦ s2             ¦ constant bus
        gfx900  ¦ v_div_fmas_f32 v0, s1, v2, v3           ¦ s1             ¦ `vcc` is read implicitly
        gfx900  ¦ v_add_f16 v0, 0x10000, v1               ¦ 0x10000        ¦ has 16 bits
        gfx900  ¦ v_and_b32 v0, -v1, v2                   ¦ -v1            ¦ no `neg` modifier
        gfx900  ¦ v_and_b32_e64 v0, v1, v2 clamp          ¦ clamp          ¦ does not take `clamp`
        gfx900  ¦ v_add_f32 v0, v1, v2 clmap              ¦ clmap          ¦ did you mean `clamp`?
        gfx1030 ¦ v_mov_b32 v0, v1 wave_shl:1             ¦ wave_shl:1     ¦ row_share:0..15
        gfx1030 ¦ global_load_dword v0, v1, s[2:3] offset:2048 ¦ offset:2048 ¦ -2048 to 2047
        gfx900  ¦ buffer_load_dword v0, v1, s[0:3], 0     ¦ v1             ¦ `offen`
        gfx900  ¦ v_mov_b32 v0, v1, v2                    ¦ v2             ¦ takes 2 operands
        gfx1100 ¦ v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v5 ¦ v5      ¦ same register bank
    ";
    for [mcpu, text, culprit, advice] in rows(table) {
        let error = asm::parse_instruction(text, target(mcpu)).expect_err(text);
        assert_eq!(&text[error.span().unwrap()], culprit, "{error}");
        assert!(error.to_string().contains(advice), "{error}");
    }
}

#[test]
fn an_edited_instruction_is_validated_for_each_target() {
    let mut instruction = parse("gfx900", "v_fma_f32 v0, s1, v2, v3");
    instruction.operands[2].kind = OperandKind::Literal(1000);
    assert!(instruction.validate(target("gfx900")).unwrap_err().message().contains("literal"));
    assert_eq!(instruction.validate(target("gfx1030")).unwrap(), 12);
    instruction.operands[3].kind = OperandKind::Regs(Reg::S(3).into());
    assert!(instruction.validate(target("gfx1030")).unwrap_err().message().contains("constant bus"));
}

#[test]
fn a_matrix_instruction_has_the_registers_of_its_shape() {
    let narrow = waveproof_asm::parse_instruction("v_mfma_f32_4x4x1f32 a[0:1], v0, v1, a[0:3]", target("gfx908"));
    assert!(narrow.unwrap_err().message().contains('4'));
    let text = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3] cbsz:1";
    assert_eq!(parse("gfx908", text).display(target("gfx908")).to_string(), text);
}

#[test]
fn every_processor_has_its_instructions() {
    assert_eq!(Target::representatives().count(), 20);
    for processor in Target::all() {
        assert_eq!(target(processor.name()), processor);
        assert!(asm::mnemonics(processor).len() > 800, "{processor}");
    }
}

#[test]
fn processors_go_by_their_aliases_and_target_ids() {
    assert_eq!((target("hawaii").name(), target("generic-hsa").generation()), ("gfx701", Generation::Gfx7));
    assert_eq!((target("gfx90a").wave(), target("gfx1100").wave()), (Wave::W64, Wave::W32));
    assert!(target("gfx90a:xnack-").has(Feature::SramEcc) && !target("gfx90a:sramecc-:xnack+").has(Feature::SramEcc));
    let ids = ["gfx906", "gfx906:xnack-:sramecc+", "gfx906+xnack", "gfx1100:xnack+"].map(|id| target(id).id());
    assert_eq!(ids, ["gfx906", "gfx906:sramecc+:xnack-", "gfx906:sramecc-:xnack+", "gfx1100"]);
    let error = |mcpu, wave| Target::new(mcpu, wave).unwrap_err();
    assert!(error("tahti", None).contains("did you mean `tahiti`"));
    assert!(error("gfx1250", None).contains("not supported yet"));
    assert!(error("gfx900", Some(Wave::W32)).contains("no wave32"));
}
