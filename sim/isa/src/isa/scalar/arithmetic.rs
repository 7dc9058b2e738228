//! Scalar arithmetic, and what each instruction leaves in SCC.

use waveproof_uop::{Bit, Int};

use crate::context::Inst;
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.define("s_add_{,co_}u32", |i| add(i, i.builder().bit(false)));
    t.define("s_{addc,add_co_ci}_u32", |i| add(i, i.scc()));
    t.define("s_sub_{,co_}u32", |i| subtract(i, i.builder().bit(false)));
    t.define("s_{subb,sub_co_ci}_u32", |i| subtract(i, i.scc()));
    t.define("s_add_{,co_}i32", |i| add_signed(i, i.ints()));
    t.define("s_addk_{,co_}i32", |i| add_signed(i, i.ints()));
    t.define("s_sub_{,co_}i32", |i| {
        let [a, b] = i.ints();
        set_with_scc(i, (a - b, ((a ^ b) & (a ^ (a - b))).is_negative()));
    });
    for shift in 1..=4 {
        t.define(&format!("s_lshl{shift}_add_u32"), move |i| {
            let [a, b] = i.ints();
            let sum = (a.long() << shift) + b;
            set_with_scc(i, (sum, sum.word(1).ne(0)));
        });
    }
    t.ints("s_add_nc_u64", |[a, b]| a + b);
    t.ints("s_sub_nc_u64", |[a, b]| a - b);

    t.ints("s_mul_{i32,u64} s_mulk_i32", |[a, b]| a * b);
    t.ints("s_mul_hi_{i32,u32}", |[a, b]| a.widening_mul(b).word(1));

    t.ints_tested("s_abs_i32", |[a]| a.abs());
    t.ints_tested("s_absdiff_i32", |[a, b]| (a - b).abs());
    t.define("s_min_{i32,u32}", |i| {
        let [a, b] = i.ints();
        set_with_scc(i, (a.min(b), a.lt(b)));
    });
    t.define("s_max_{i32,u32}", |i| {
        let [a, b] = i.ints();
        set_with_scc(i, (a.max(b), a.gt(b)));
    });
}

fn set_with_scc<'b>(i: &Inst<'b>, (result, scc): (Int<'b>, Bit<'b>)) {
    i.set(result);
    i.set_scc(scc);
}

fn add<'b>(i: &Inst<'b>, carry: Bit<'b>) {
    let [a, b] = i.ints();
    set_with_scc(i, a.carrying_add(b, carry));
}

fn subtract<'b>(i: &Inst<'b>, borrow: Bit<'b>) {
    let [a, b] = i.ints();
    set_with_scc(i, a.borrowing_sub(b, borrow));
}

fn add_signed<'b>(i: &Inst<'b>, [a, b]: [Int<'b>; 2]) {
    set_with_scc(i, (a + b, (!(a ^ b) & (a ^ (a + b))).is_negative()));
}
