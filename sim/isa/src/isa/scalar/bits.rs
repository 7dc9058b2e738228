//! Scalar shifts, bit fields and bit counts. A vector instruction with the same meaning is named here too.

use waveproof_uop::{Int, IntoInt};

use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.ints_tested("s_lshl_{b32,b64}", |[a, n]| a << n);
    t.ints_tested("s_lshr_{b32,b64} s_ashr_{i32,i64}", |[a, n]| a >> n);
    t.ints_tested("s_bfe_{u32,i32,u64,i64}", |[a, field]| extract(a, field, field.word(0).field(16, 7)));
    t.define("{s,v}_bfm_{b32,b64}", |i| {
        let [width, offset] = i.ints();
        i.set(((i.word(1).resize(i.result_type.words()) << width) - 1) << offset);
    });
    t.define("s_bitset0_{b32,b64}", |i| i.set(i.old() & !(1.like(i.old()) << i.plain(1))));
    t.define("s_bitset1_{b32,b64}", |i| i.set(i.old() | 1.like(i.old()) << i.plain(1)));
    t.ints("s_sext_i32_{i8,i16}", |[a]| a);
    t.ints("s_brev_{b32,b64} v_bfrev_b32", |[a]| a.reverse_bits());

    t.ints_tested("s_bcnt0_i32_{b32,b64}", |[a]| (!a).count_ones());
    t.ints_tested("s_bcnt1_i32_{b32,b64}", |[a]| a.count_ones());
    t.ints("s_ff0_i32_{b32,b64}", |[a]| (!a).eq(0).select(!0, (!a).trailing_zeros()));
    t.ints("s_{ff1,ctz}_i32_{b32,b64} v_ffbl_b32 v_ctz_i32_b32", |[a]| a.eq(0).select(!0, a.trailing_zeros()));
    t.ints("s_flbit_i32_{b32,b64} {s,v}_clz_i32_{u32,u64} v_ffbh_u32", |[a]| a.eq(0).select(!0, a.leading_zeros()));
    t.ints("s_{flbit,cls}_i32{,_i64} v_{ffbh,cls}_i32", |[a]| sign_run(a));

    t.ints_tested("s_wqm_{b32,b64}", |[a]| quads(a));
    t.ints_tested("s_quadmask_{b32,b64}", |[a]| {
        let nibbles = 0..u64::from(a.width()) / 4;
        nibbles.fold(0.like(a), |mask, n| mask | (quads(a) >> (4 * n) & 1) << n)
    });
    t.ints("s_bitreplicate_b64_b32", |[a]| {
        let spread = |half| {
            [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
                .into_iter()
                .fold(a.half(half), |x, (by, mask): (u64, u64)| (x | x << by) & mask)
                * 3
        };
        spread(0).join(spread(1))
    });
}

/// `width` bits from `offset` up, extended as the type says.
pub fn extract<'b>(value: Int<'b>, offset: Int<'b>, width: Int<'b>) -> Int<'b> {
    let shifted = value >> offset;
    let field = match value.is_signed() {
        true => width.eq(0).select(0, shifted << -width >> -width),
        false => shifted & ((1.like(value) << width) - 1),
    };
    width.ge(u64::from(value.width())).select(shifted, field)
}

/// How many bits from the top equal the sign, or all ones if they all do.
fn sign_run(value: Int) -> Int {
    let magnitude = value ^ (value >> u64::from(value.width() - 1));
    magnitude.eq(0).select(!0, magnitude.leading_zeros())
}

/// Sets each group of four bits that has any set.
pub fn quads(mask: Int) -> Int {
    let pairs = mask | (mask & 0x5555_5555_5555_5555) << 1 | (mask & 0xaaaa_aaaa_aaaa_aaaa) >> 1;
    pairs | (pairs & 0x3333_3333_3333_3333) << 2 | (pairs & 0xcccc_cccc_cccc_cccc) >> 2
}
