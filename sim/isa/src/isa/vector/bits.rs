//! Moves, logic, shifts and byte shuffles in each lane.

use waveproof_asm::target::Feature;
use waveproof_asm::{Modifier, OperandKind};
use waveproof_uop::{Int, IntoInt};

use crate::context::Ty;
use crate::isa::Table;
use crate::isa::scalar::extract;

pub(super) fn define(t: &mut Table) {
    t.ints("v_mov_{b16,b32,b64} v_accvgpr_{read,write,mov}{,_b32}", |[a]| a);
    t.define("v_pk_mov_b32", |i| {
        // Each half of the result takes its own source, as `op_sel` says. `op_sel_hi` has no say.
        i.modifier(Modifier::OpSelHi);
        if i.flag(Modifier::NegLo) {
            i.refuse("neg_lo");
        }
        let [low, high] = i.sources().map(|source| source.element(Ty::B32, 0));
        i.set_as(Ty::B64, low.join(high));
    });
    t.define("v_cndmask_{b16,b32}", |i| {
        // Dual issue leaves VCC unnamed.
        if i.operand_count() == 3 {
            let [a, b] = i.ints();
            return i.set(i.vcc().lane_bit().select(b, a));
        }
        let [a, b, mask] = i.sources();
        i.set(mask.lane_bit().select(b.int(), a.int()));
    });
    t.define("v_swap_b32", |i| {
        let [a, b] = i.ints();
        i.set_in_lanes(i.tuple(0).first, i.active(), b);
        i.set_in_lanes(i.tuple(1).first, i.active(), a);
    });
    t.define("v_swap_b16", |i| {
        let (OperandKind::Half { reg: a, high: a_high }, OperandKind::Half { reg: b, high: b_high }) =
            (&i.operand(0).kind, &i.operand(1).kind)
        else {
            return i.refuse("whole registers");
        };
        let [a_value, b_value] = i.ints();
        let new_a = i.kept(*a).with_field(16 * u32::from(*a_high), 16, b_value);
        let new_b = if a == b { new_a } else { i.kept(*b) }.with_field(16 * u32::from(*b_high), 16, a_value);
        i.set_in_lanes(*a, i.active(), new_a);
        i.set_in_lanes(*b, i.active(), new_b);
    });

    t.ints("v_not_{b16,b32}", |[a]| !a);
    t.ints("v_and_{b16,b32}", |[a, b]| a & b);
    t.ints("v_or_{b16,b32}", |[a, b]| a | b);
    t.ints("v_xor_{b16,b32}", |[a, b]| a ^ b);
    t.ints("v_xnor_b32", |[a, b]| !(a ^ b));
    t.ints("v_or3_b32", |[a, b, c]| a | b | c);
    t.ints("v_xor3_b32", |[a, b, c]| a ^ b ^ c);
    t.ints("v_and_or_b32", |[a, b, c]| a & b | c);
    t.ints("v_bfi_b32", |[mask, a, b]| mask & a | !mask & b);
    t.define("v_bitop3_{b16,b32}", |i| {
        i.set(truth_table(i.modifier(Modifier::BitOp3).unwrap_or(0) as u64, &i.ints::<3>()))
    });

    t.ints("v_lshl_{b32,b64}", |[a, n]| a << n);
    t.ints("v_lshr_{b32,b64} v_ashr_{i32,i64}", |[a, n]| a >> n);
    t.ints("v_lshlrev_{b32,b64}", |[n, a]| a << n);
    t.ints("v_lshrrev_{b32,b64} v_ashrrev_{i32,i64}", |[n, a]| a >> n);
    t.ints("v_{,pk_}lshlrev_b16", |[n, a]| a << (n & 15));
    t.ints("v_{,pk_}lshrrev_b16 v_{,pk_}ashrrev_i16", |[n, a]| a >> (n & 15));
    t.ints("v_lshl_or_b32", |[a, n, b]| a << n | b);
    t.ints("v_bfe_{u32,i32}", |[a, offset, width]| extract(a, offset, width.unsigned() & 31));
    for (name, unit) in [("v_alignbit_b32", 1), ("v_alignbyte_b32", 8)] {
        t.define(name, move |i| {
            let [high, low, n] = i.sources();
            // Since gfx11 the amount is a 16-bit operand, which `op_sel` can pick.
            let n = if i.has(Feature::True16BitInsts) { n.int_as(Ty::B16) } else { n.int() };
            i.set(low.int().join(high.int()) >> ((n * unit) & 31));
        });
    }
    t.ints("v_perm_b32", |[high, low, selectors]| {
        (0..4).fold(0.like(low), |word, n| word | permuted_byte(high, low, selectors.byte(n)) << u64::from(8 * n))
    });

    t.ints("v_bcnt_u32_b32", |[a, b]| a.count_ones() + b);
    t.ints("v_prng_b32", |[a]| a << 1 ^ a.is_negative().select(197, 0));
}

/// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
fn truth_table<'b>(table: u64, inputs: &[Int<'b>]) -> Int<'b> {
    let (first, rest) = (inputs[0], &inputs[1..]);
    let [if_clear, if_set] = [table, table >> (1 << rest.len())].map(|table| match rest {
        [] => (table & 1).wrapping_neg().like(first),
        _ => truth_table(table, rest),
    });
    if if_set.id() == if_clear.id() { if_set } else { first & if_set | !first & if_clear }
}

fn permuted_byte<'b>(high: Int<'b>, low: Int<'b>, selector: Int<'b>) -> Int<'b> {
    let byte = selector.bit(2).select(high, low) >> (selector << 3) & 0xff;
    let sign = selector.bit(1).select(high, low).bit((selector & 1) << 4 | 15).select(0xff, 0);
    selector.lt(8).select(byte, selector.lt(12).select(sign, selector.eq(12).select(0, 0xff)))
}
