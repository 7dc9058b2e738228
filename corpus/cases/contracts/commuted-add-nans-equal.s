; expect: equivalent
; waveproof: --mcpu gfx1100 --nan-equal
    v_add_f64 v[0:1], v[2:3], v[4:5]
; after:
    v_add_f64 v[0:1], v[4:5], v[2:3]
