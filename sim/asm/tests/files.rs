//! Whole files: functions, labels, data, descriptors, the choice of target, and text that was pasted from elsewhere.

use waveproof_asm::diagnostic::{Diagnostic, Source};
use waveproof_asm::target::Wave;
use waveproof_asm::{self as asm, Encoding, IMAGE, Module, OperandKind, TargetRequest};

fn try_parse(mcpu: Option<&str>, text: &str) -> Result<Module, Diagnostic> {
    asm::parse(&Source::new("test.s", text), &TargetRequest { mcpu: mcpu.map(str::to_owned), wave: None })
}

fn parse(mcpu: &str, text: &str) -> Module {
    try_parse(Some(mcpu), text).unwrap_or_else(|error| panic!("{error}"))
}

fn printed(module: &Module) -> Vec<String> {
    module.instructions.iter().map(|instruction| instruction.display(module.target).to_string()).collect()
}

/// Each function's name and number of instructions.
fn outline(module: &Module) -> Vec<(&str, usize)> {
    module.functions.iter().map(|function| (function.name.as_deref().unwrap_or(""), function.range.len())).collect()
}

/// The text and value of an instruction's last operand.
fn symbolic(module: &Module, index: usize) -> (&str, Option<u32>) {
    match &module.instructions[index].operands.last().unwrap().kind {
        OperandKind::Symbolic { text, value } => (text, *value),
        other => panic!("{other:?} names no symbol"),
    }
}

fn branch_target(module: &Module, index: usize) -> usize {
    module.labels[symbolic(module, index).0]
}

const KERNEL: &str = r#"
    .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
    .text
    .globl k
    .p2align 8
    .type k,@function
k:
k$local:
    .cfi_startproc
    .loc 1 2 3 ; a comment
    s_endpgm
    .section .rodata,"a",@progbits
    .amdhsa_kernel k
        .amdhsa_wavefront_size32 0
        .amdhsa_next_free_vgpr max(totalnumvgprs(0, k.num_vgpr), 1)
        .amdhsa_float_round_mode_32 1
        .amdhsa_ieee_mode 0
    .end_amdhsa_kernel
    .text
.Lfunc_end0:
    .size k, .Lfunc_end0-k
    .set k.num_vgpr, max(3, most)
    .p2alignl 7, 3214868480
    .fill 96, 4, 3214868480
    .section .debug_info,"",@progbits
    .uleb128 .Lfunc_end0-k
    .set most, 40
    .amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - { .name: n, .offset: 8, .size: 4, .value_kind: by_value }
    .max_flat_workgroup_size: 256
    .symbol: k.kd
...
    .end_amdgpu_metadata
"#;

#[test]
fn a_long_branch_is_what_branch_relaxation_emits() {
    let goal = |sum: &str| {
        let text = format!(".Lback: s_nop 0\ns_getpc_b64 s[0:1]\n.Lpost:\n{sum}\ns_setpc_b64 s[0:1]\n.Lend:");
        let request = TargetRequest { mcpu: Some("gfx900".into()), wave: None };
        let module = asm::parse(&Source::new("branch.s", &text), &request).unwrap();
        module.long_branch_target(module.instructions.len() - 1)
    };
    let forwards = "s_add_u32 s0, s0, (.Lend-.Lpost)&4294967295\ns_addc_u32 s1, s1, (.Lend-.Lpost)>>32";
    assert_eq!(goal(forwards), Some(5));
    assert_eq!(goal(&format!("{forwards}\ns_waitcnt 0")), Some(6));
    assert_eq!(goal(&forwards.replace(".Lend", ".Lback")), Some(0));
    assert_eq!(goal("s_sub_u32 s0, s0, .Lpost-.Lback\ns_subb_u32 s1, s1, 0"), Some(0));
    assert_eq!(goal(&format!("{forwards}\ns_mov_b32 s0, s2")), None);
    assert_eq!(goal("s_add_u32 s0, s0, f@rel32@lo+4\ns_addc_u32 s1, s1, f@rel32@hi+12"), None);
}

#[test]
fn a_kernel_has_its_target_descriptor_and_arguments() {
    let module = try_parse(None, KERNEL).unwrap();
    assert_eq!((module.target.name(), module.target.wave()), ("gfx1100", Wave::W64));
    assert_eq!((outline(&module), module.functions[0].mode), (vec![("k", 1)], Some(0x1c1)));
    let descriptor = module.functions[0].descriptor.as_ref().unwrap();
    assert_eq!((descriptor.fields["next_free_vgpr"], descriptor.max_group_size), (40, Some(256)));
    let argument = &descriptor.arguments.as_ref().unwrap()[0];
    assert_eq!((argument.name.as_deref(), argument.offset, &*argument.kind), (Some("n"), 8, "by_value"));
    assert!(module.data.is_empty());
}

#[test]
fn older_descriptors_give_the_mode_too() {
    let old =
        "k:\n.amd_kernel_code_t\nfloat_mode = 240\nenable_sgpr_dispatch_ptr = 1\n.end_amd_kernel_code_t\ns_endpgm";
    let function = &parse("fiji", old).functions[0];
    assert_eq!(
        (function.mode, function.descriptor.as_ref().unwrap().fields["user_sgpr_dispatch_ptr"]),
        (Some(0x3f0), 1)
    );

    let mesa = |rsrc1| format!(".section .AMDGPU.config\n.long 47176\n.long {rsrc1}\n.text\nk:\ns_endpgm");
    assert_eq!(parse("fiji", &mesa(0x2c_0041)).functions[0].mode, Some(0x1c0));
    assert_eq!(parse("fiji", &mesa(0)).functions[0].mode, None);

    let pal = "p:\ns_endpgm\n.amdgpu_pal_metadata\namdpal.pipelines:\n  - .hardware_stages: { .ps: { .entry_point_symbol: p } }
    .registers: { '0x2c0a (SPI_SHADER_PGM_RSRC1_PS)': 0x2f0000 }\n.end_amdgpu_pal_metadata";
    assert_eq!(parse("fiji", pal).functions[0].mode, Some(0x1f0));
}

#[test]
fn labels_start_functions_unless_they_are_for_branches() {
    let cases = [
        ("", vec![]),
        ("; only a comment\n.Lalone:", vec![]),
        ("s_nop 0", vec![("", 1)]),
        ("loop: s_nop 0\ns_cbranch_scc1 loop\ns_branch done\ndone:", vec![("", 3)]),
        ("s_nop 0\nnote: s_nop 1", vec![("", 2)]),
        ("f: s_cbranch_scc1 skip\ns_endpgm\nskip: s_endpgm\ng: s_endpgm", vec![("f", 3), ("g", 1)]),
    ];
    for (text, expected) in cases {
        assert_eq!(outline(&parse("gfx900", text)), expected, "{text}");
    }
}

#[test]
fn repeated_labels_resolve_to_the_near_one() {
    let module = parse("gfx900", "f:\n.L0: s_branch .L0\ng: s_branch .L0\n.L0: 1: s_branch 1f\n1: s_branch 1b");
    assert_eq!([0, 1, 2, 3].map(|index| branch_target(&module, index)), [0, 2, 3, 3]);
}

#[test]
fn relocations_lead_to_their_symbols() {
    let text = "f: s_getpc_b64 s[0:1]
        .Lpost: s_add_u32 s0, s0, table@rel32@lo+4
        s_addc_u32 s1, s1, table@rel32@hi+12
        s_add_u32 s2, s0, outside@gotpcrel32@lo+20
        s_addc_u32 s3, s1, outside@gotpcrel32@hi+28
        s_add_u32 s4, s0, (f-.Lpost)&4294967295
        s_mov_b32 s5, table@abs32@hi
        s_mov_b32 s6, SCRATCH_RSRC_DWORD0
        .section .rodata
        table: .byte 1, -1
        .p2align 2
        .asciz \"a\\n\\101\"
        .quad f+4
        .fill 2, 2, 7";
    let module = parse("gfx900", text);
    let value = |index| u64::from(symbolic(&module, index).1.unwrap());
    let reached = |low| module.addresses[1].wrapping_add(value(low) | value(low + 1) << 32);
    let [table, slot] = &module.data[..] else { panic!("expected a table and a GOT slot") };
    assert_eq!((reached(1), reached(3)), (table.address, slot.address));
    assert_eq!(slot.bytes, module.externals["outside"].to_le_bytes());
    assert_eq!((value(5), value(6), symbolic(&module, 7).1), (0xffff_fffc, table.address >> 32, None));
    assert_eq!(table.bytes, [&b"\x01\xff\0\0a\nA\0"[..], &module.addresses[1].to_le_bytes(), &[7, 0, 7, 0]].concat());
    assert!(IMAGE.contains(&table.address) && !table.writable);
}

#[test]
fn an_address_depends_only_on_the_name() {
    let (alone, second) = (parse("gfx900", "g: s_endpgm"), parse("gfx900", "f: s_endpgm\ng: s_nop 0\ns_endpgm"));
    assert_eq!(alone.addresses[0], second.addresses[1]);
    assert_ne!(second.addresses[0], second.addresses[1]);
}

#[test]
fn a_large_table_finds_room_among_many_functions() {
    let functions: String = (0..20_000).map(|n| format!("f{n}: s_endpgm\n")).collect();
    assert_eq!(parse("gfx900", &format!("{functions}.rodata\nt: .zero 1 << 22")).data[0].bytes.len(), 1 << 22);
}

#[test]
fn data_among_instructions_is_kept() {
    let module = parse("gfx900", "s_nop 0\n.long 0xbf800000\ns_endpgm");
    assert_eq!(printed(&module), ["s_nop 0", ".long 0xbf800000", "s_endpgm"]);
    assert_eq!((module.instructions[1].encoding, module.addresses[2] - module.addresses[0]), (Encoding::Data, 8));
    assert_eq!((module.data[0].address, &module.data[0].bytes[..]), (module.addresses[1], &[0, 0, 0x80, 0xbf][..]));
}

#[test]
fn pasted_text_gives_what_a_clean_file_does() {
    let clean = printed(&parse("gfx900", "v_mov_b32 v0, 5\ns_endpgm\n"));
    let texts = [
        "\u{feff}\tV_MOV_B32\tV0, 5 ; größer\r\n\r\nS_ENDPGM",
        "# a comment\nv_mov_b32 /* two\nlines */ v0, 5 // more\ns_endpgm",
        ".set n, 2\nn = n + 3\nv_mov_b32 v[n-5], n\ns_endpgm",
        "; GFX9-LABEL: f:\n; GFX9:       ; %bb.0:\n; GFX9-NEXT:    v_mov_b32_e32 v0, 5\n; GFX9-NEXT:    s_endpgm",
        "BB0:\n\tv_mov_b32_e32 v0, 5    ; 7e000285\nBB1:\n\ts_endpgm    ; bf810000",
        "+; GFX9-NEXT:    v_mov_b32_e32 v0, 5\n ; GFX9-NEXT:    s_endpgm{{$}}",
    ];
    for text in texts {
        assert_eq!(printed(&parse("gfx900", text)), clean, "{text}");
    }
}

#[test]
fn an_objdump_listing_gets_labels_for_its_offsets() {
    // The literal of s_add_u32 waits for a relocation, so only the addresses show that it is there.
    let listing = "\na.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n0000000000000100 <f>:
        s_cbranch_execz 3    // 000000000100: BF880003 <f+0x10>
        s_add_u32 s0, s0, 0  // 000000000104: 8000FF00 00000000
        s_branch 65532       // 00000000010C: BF82FFFC <f>
        s_endpgm             // 000000000110: BF810000";
    let module = parse("gfx900", listing);
    assert_eq!((outline(&module), branch_target(&module, 0), branch_target(&module, 2)), (vec![("f", 4)], 3, 0));
    assert_eq!(symbolic(&module, 1).1, None);
    // These are too many words for it to have with a literal.
    assert_eq!(parse("gfx900", "s_mov_b32 s0, 0 // 000000000000: 1 2 00000000").instructions[0].size, 4);
}

#[test]
fn a_mesa_dump_is_one_snippet_with_its_repeats_spelled_out() {
    let dump = "BB0:\n\ts_cbranch_execz BB2     ; bf880003\nBB1:\n\ts_nop 0     ; bf800000\n\t(then repeated 2 times)\nBB2:\n\ts_endpgm    ; bf810000\n";
    let module = parse("gfx1030", dump);
    assert_eq!((module.functions.len(), module.instructions.len(), branch_target(&module, 0)), (1, 5, 4));
}

#[test]
fn lane_masks_settle_an_open_wave_size() {
    let wave = |text| parse("gfx1030", text).target.wave();
    assert_eq!(wave("s_nop 0"), Wave::W32);
    assert_eq!(wave("v_cmp_eq_u32 vcc, v0, v1"), Wave::W64);
    assert_eq!(wave("s_or_saveexec_b64 s[0:1], -1"), Wave::W64);
    assert_eq!(wave("v_cmp_eq_u32 vcc_lo, v0, v1\ns_mov_b64 s[0:1], exec"), Wave::W32);
}

#[test]
fn either_file_of_a_pair_may_name_the_target() {
    let (bare, named) = (Source::new("a.s", "s_nop 0"), Source::new("b.s", "; waveproof: --mcpu=gfx1100 --wave 64\n"));
    let [first, second] = asm::parse_pair([&bare, &named], &TargetRequest::default()).unwrap();
    assert_eq!((first.target.name(), first.target.wave()), ("gfx1100", Wave::W64));
    assert_eq!(&named.text()[second.flag_comments[0].clone()], "--mcpu=gfx1100 --wave 64");
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    let cases = [
        (".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"", "for gfx900, but --mcpu says gfx1030"),
        ("v_cmp_eq_u32 vcc, v0, v1\nv_mov_b32 v0", "takes 2 operands"),
        ("s_branch .Lend\n.Lemd:", "did you mean `.Lemd`?"),
        ("s_branch 7", "leads to no instruction"),
        (".La: s_nop 0\n.La: s_nop 0", "defined twice"),
        (".rept 2\ns_nop 0\n.endr", "no macros"),
        ("s_nop 0\n.lnog 1", "did you mean `.long`?"),
        (".data\ns_nop 0", "not in a code section"),
        (".data\nx: .zero 1 << 40", "more than 256 MiB"),
        ("s_mov_b32 s0, 1 / 0", "has no value"),
        ("v_mov_b32 v0, lit(v1)", "takes a number"),
        ("/* open", "never closed"),
        (".amdgpu_metadata\namdhsa.kernels: 3\n.end_amdgpu_metadata", "metadata cannot be read"),
        ("s_nop 0\n; A-NEXT: s_nop 1", "both code and FileCheck lines"),
        ("; A-NEXT: s_nop 0\n; B-NEXT: s_nop 1", "two prefixes, A and B"),
        ("-; A-NEXT: s_nop 0\n+; A-NEXT: s_nop 1", "both sides of a diff"),
        ("\x7fELF\x02", "llvm-objdump -d"),
        ("s_nop 0 ; first\rs_nop 1", "bare carriage return"),
        ("\x1b[32ms_nop 0\x1b[0m", "colour codes"),
        ("s_nop 0\n(then repeated 99999 times)", "at most 4096"),
        ("s_endpgm\n/* constant data */\n[000000] 3f800000", "constant data"),
    ];
    for (text, cause) in cases {
        let error = try_parse(Some("gfx1030"), text).expect_err(text).to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(try_parse(None, "s_nop 0").unwrap_err().to_string().contains("pass --mcpu"));
}

#[test]
fn an_error_shows_its_line() {
    let expected = "\
error: `s[1:2]` must start at a multiple of 2 on gfx900
 --> test.s:2:19
  |
2 | /* é */ s_mov_b64 s[1:2], 0
  |                   ^^^^^^
  |
  = help: use a tuple such as `s[0:1]`";
    let text = "s_nop 0\r\n/* é */ s_mov_b64 s[1:2], 0\r\n";
    let error = try_parse(Some("gfx900"), text).unwrap_err();
    assert_eq!(error.to_string(), expected);
    assert_eq!(Source::new("test.s", text).location(error.span().unwrap().start).to_string(), "test.s:2:19");
}

#[test]
fn a_file_over_the_limit_is_not_read() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("oversized.s");
    std::fs::File::create(&path).unwrap().set_len(Source::MAX_BYTES + 1).unwrap();
    let error = Source::read(&path).unwrap_err();
    std::fs::remove_file(&path).unwrap();
    assert!(error.message().contains("limit of 256 MiB"), "{error}");
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["(", "-", "max("] {
        let error = try_parse(Some("gfx900"), &format!("s_mov_b32 s0, {}1", opener.repeat(100_000))).unwrap_err();
        assert!(error.message().contains("nests more than"), "{}", error.message());
    }
}

#[test]
fn a_long_chain_of_symbols_that_each_name_the_next_twice_takes_linear_time() {
    let chain: String = (0..50_000).map(|n| format!("x{n} = x{0} | x{0}\n", n + 1)).collect();
    let module = parse("gfx900", &format!("s_mov_b32 s0, x0\n{chain}x50000 = 1234"));
    assert!(matches!(module.instructions[0].operands[1].kind, OperandKind::Symbolic { value: Some(1234), .. }));
}
