; The proposed peephole. It is right only if the first active lane's bit of the mask is set.
s_cselect_b32 s0, 42, 7
