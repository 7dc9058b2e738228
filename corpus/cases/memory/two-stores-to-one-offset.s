; The manuals' text has hardware store only the first value.
; expect: unknown
; command: check --trials 256
; waveproof: --mcpu gfx900
    ds_write_b32 v0, v1
    ds_write_b32 v0, v2
; after:
    ds_write2_b32 v0, v1, v2
