; With positive terms the two orders part by no more than the range.
; expect: unknown
; says: last bits of an approximate instruction
; waveproof: --mcpu gfx906 --assume '((v0 | v1) & 0xc000c000) == 0 && (v2 & 0xc0000000) == 0'
    v_dot2_f32_f16 v0, v0, v1, v2
; after:
    v_dot2_f32_f16 v0, v0, v1, v2 op_sel:[1,1,0] op_sel_hi:[0,0,1]
