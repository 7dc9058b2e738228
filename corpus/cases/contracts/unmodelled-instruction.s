; expect: unknown
; says: `image_load` is not modelled
; waveproof: --mcpu gfx1100
    image_load v[0:3], v[4:5], s[0:7] dmask:0xf dim:SQ_RSRC_IMG_2D
; after:
    image_load v[0:3], v[4:5], s[0:7] dmask:0xf dim:SQ_RSRC_IMG_2D
