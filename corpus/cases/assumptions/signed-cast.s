; expect: equivalent
; waveproof: --mcpu gfx900 --live-out s1 --assume '(i32) s0 >= -5 && (i32) s0 < 0'
    s_abs_i32 s1, s0
; after:
    s_sub_i32 s1, 0, s0
