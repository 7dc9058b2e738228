//! Integer arithmetic in each lane.

use waveproof_asm::Modifier;
use waveproof_asm::target::{Feature, Target};
use waveproof_uop::{Bit, Int};

use crate::context::{Inst, Ty};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    // Before gfx9 the plain names had a carry out.
    let has_carry = |target: Target| !target.has(Feature::AddNoCarryInsts);
    t.define_on(has_carry, "v_add_{i32,u32}", |i| add(i, without_carry(i)));
    t.define_on(has_carry, "v_sub_{i32,u32}", |i| subtract(i, without_carry(i)));
    t.define_on(has_carry, "v_subrev_{i32,u32}", |i| subtract(i, reversed(without_carry(i))));
    t.define("v_add_co_u32", |i| add(i, without_carry(i)));
    t.define("v_sub_co_u32", |i| subtract(i, without_carry(i)));
    t.define("v_subrev_co_u32", |i| subtract(i, reversed(without_carry(i))));
    t.define("v_{addc,addc_co,add_co_ci}_u32", |i| add(i, with_carry(i)));
    t.define("v_{subb,subb_co,sub_co_ci}_u32", |i| subtract(i, with_carry(i)));
    t.define("v_{subbrev,subbrev_co,subrev_co_ci}_u32", |i| subtract(i, reversed(with_carry(i))));

    t.ints_clamped("v_{,pk_}add_{,nc_}{u16,i16,u32,i32}", |[a, b]| a + b);
    t.ints_clamped("v_{,pk_}sub_{,nc_}{u16,i16,u32,i32}", |[a, b]| a - b);
    t.ints_clamped("v_subrev_{,nc_}{u16,u32}", |[a, b]| b - a);
    t.ints("v_add3_u32", |[a, b, c]| a + b + c);
    t.ints("v_xad_u32", |[a, b, c]| (a ^ b) + c);
    t.ints("v_add_lshl_u32", |[a, b, n]| (a + b) << n);
    t.ints("v_lshl_add_u32", |[a, n, b]| (a << n) + b);
    t.define("v_lshl_add_u64", |i| {
        let [a, n, b] = i.ints();
        let n = n.word(0) & 7;
        i.refuse_if(i.active() & n.gt(4), "a shift by more than 4");
        i.set((a << n) + b);
    });

    t.ints("v_{,pk_}mul_lo_{u16,u32,i32}", |[a, b]| a * b);
    t.ints_clamped("v_mul_{u32_u24,i32_i24}", |[a, b]| a * b);
    t.ints("v_mul_hi_{u32,i32,u32_u24,i32_i24}", |[a, b]| a.widening_mul(b).word(1));
    t.define("v_{,pk_}mad_{,legacy_}{u16,i16} v_mad_{u32_u24,i32_i24,u32_u16,i32_i16}", |i| {
        let [a, b, c] = i.sources();
        let [a, b, c] = [a.int(), b.int(), c.int_as(i.result_type)].map(|value| i.widen_for_clamp(value));
        i.set_clamped(a * b + c);
    });
    t.define("v_mad_{,co_}{u64_u32,i64_i32}", |i| {
        let [a, b, c] = i.sources();
        let sum = a.int().widening_mul(b.int()).resize(3) + c.int_as(i.result_type);
        i.set(if i.flag(Modifier::Clamp) { saturate_long(sum) } else { sum });
        i.set_mask(1, sum.word(2).bit(0));
    });

    t.ints("v_{,pk_}min_{u16,i16,u32,i32}", |[a, b]| a.min(b));
    t.ints("v_{,pk_}max_{u16,i16,u32,i32}", |[a, b]| a.max(b));
    t.ints("v_min3_{u16,i16,u32,i32}", |[a, b, c]| a.min(b).min(c));
    t.ints("v_max3_{u16,i16,u32,i32}", |[a, b, c]| a.max(b).max(c));
    t.ints("v_med3_{u16,i16,u32,i32}", |[a, b, c]| a.min(b).max(a.max(b).min(c)));
    t.ints("v_minmax_{u32,i32}", |[a, b, c]| a.min(b).max(c));
    t.ints("v_maxmin_{u32,i32}", |[a, b, c]| a.max(b).min(c));

    t.ints("v_cvt_{u32_u16,i32_i16}", |[a]| a);
    t.define("v_cvt_pk_{u16_u32,i16_i32}", |i| {
        let [low, high] = i.ints().map(|value| value.saturate(16, value.is_signed()));
        i.set_as(Ty::B32, low.with_field(16, 16, high));
    });
    t.define("v_sat_pk_u8_i16", |i| {
        let [pair] = i.sources().map(|source| source.int_as(Ty::I32));
        let bytes = pair.half(0).saturate(8, false) | pair.half(1).saturate(8, false) << 8;
        i.set_as(if i.has(Feature::True16BitInsts) { Ty::B16 } else { Ty::B32 }, bytes);
    });
    t.define("v_ashr_pk_{i8,u8}_i32", |i| {
        let [a, b, n] = i.ints();
        let [low, high] = [a, b].map(|value| (value >> n).saturate(8, i.result_type.is_signed()));
        i.set_as(Ty::B16, low.with_field(8, 8, high));
    });
}

/// Clamps three words to two.
fn saturate_long(value: Int) -> Int {
    let bound =
        if value.is_signed() { value.is_negative().int().long() + (u64::MAX >> 1) } else { !value.builder().long(0) };
    value.long().eq(value).select(value.long(), bound)
}

type Operands<'b> = (Int<'b>, Int<'b>, Bit<'b>);

fn without_carry<'b>(i: &Inst<'b>) -> Operands<'b> {
    let [a, b] = i.ints().map(Int::unsigned);
    (a, b, i.builder().bit(false))
}

fn with_carry<'b>(i: &Inst<'b>) -> Operands<'b> {
    let [a, b, carry] = i.sources();
    (a.int(), b.int(), carry.lane_bit())
}

fn reversed((a, b, carry): Operands) -> Operands {
    (b, a, carry)
}

fn add<'b>(i: &Inst<'b>, (a, b, carry): Operands<'b>) {
    set_with_carry(i, a.carrying_add(b, carry), u32::MAX);
}

fn subtract<'b>(i: &Inst<'b>, (a, b, borrow): Operands<'b>) {
    set_with_carry(i, a.borrowing_sub(b, borrow), 0);
}

fn set_with_carry<'b>(i: &Inst<'b>, (result, carry): (Int<'b>, Bit<'b>), bound: u32) {
    i.set(if i.flag(Modifier::Clamp) { carry.select(i.word(bound), result) } else { result });
    i.set_mask(1, carry);
}
