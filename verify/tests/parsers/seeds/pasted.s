a.o:	file format elf64-amdgpu
Disassembly of section .text:
0000000000000100 <f>:
	s_cbranch_execz 3    // 000000000100: BF880003 <f+0x10>
	s_add_u32 s0, s0, 0  // 000000000104: 8000FF00 00000000
	s_branch 65532       // 00000000010C: BF82FFFC <f>
	s_endpgm             // 000000000110: BF810000

BB0:
	s_cbranch_execz BB1  ; bf880003
	s_nop 0              ; bf800000
	(then repeated 2 times)
BB1:

; GFX9-LABEL: f:
; GFX9:       ; %bb.0:
+; GFX9-NEXT:    v_mov_b32_e32 v0, 5{{$}}

.section .AMDGPU.config
.long 47176
.long 0x2c0041
.text
k:
.amd_kernel_code_t
float_mode = 240
wavefront_size = 6
enable_sgpr_dispatch_ptr = 1
.end_amd_kernel_code_t
s_endpgm

p:
s_endpgm
.amdgpu_pal_metadata
amdpal.pipelines:
  - .hardware_stages: { .ps: { .entry_point_symbol: p } }
    .registers: { '0x2c0a (SPI_SHADER_PGM_RSRC1_PS)': 0x2f0000 }
.end_amdgpu_pal_metadata
