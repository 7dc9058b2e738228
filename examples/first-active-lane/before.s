; Picks 42 or 7 by SCC, the long way round: through a lane mask and a vector register.
; waveproof: --mcpu gfx900 --live-out s0 --assume 'exec != 0'
s_cselect_b64 s[0:1], 1, 0
v_cndmask_b32_e64 v0, 7, 42, s[0:1]
v_readfirstlane_b32 s0, v0
