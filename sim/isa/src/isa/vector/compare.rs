//! Comparisons: to SCC, to a lane mask, and to exec.

use waveproof_asm::opcode::Implicit;
use waveproof_asm::{Encoding, Modifier};
use waveproof_reg::Reg;
use waveproof_uop::{Bit, Float, Int};

use crate::context::{Inst, Ty};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    ints(t, "f", |a, _| a.builder().bit(false));
    ints(t, "lt", |a, b| a.lt(b));
    ints(t, "eq", |a, b| a.eq(b));
    ints(t, "le", |a, b| a.le(b));
    ints(t, "gt", |a, b| a.gt(b));
    ints(t, "{ne,lg}", |a, b| a.ne(b));
    ints(t, "ge", |a, b| a.ge(b));
    ints(t, "t", |a, _| a.builder().bit(true));

    floats(t, "f", "{t,tru}", |a, _| a.bits().builder().bit(false));
    floats(t, "lt", "nlt", |a, b| a.lt(b));
    floats(t, "eq", "neq", |a, b| a.eq(b));
    floats(t, "le", "nle", |a, b| b.ge(a));
    floats(t, "gt", "ngt", |a, b| b.lt(a));
    floats(t, "lg", "nlg", |a, b| a.lt(b) | b.lt(a));
    floats(t, "ge", "nge", |a, b| a.ge(b));
    floats(t, "u", "o", |a, b| a.is_nan() | b.is_nan());

    t.define("v_cmp{,x}_class_{f16,f32,f64}", |i| {
        let [value, classes] = i.sources();
        let classes = classes.int_as(if i.source_type == Ty::F16 { Ty::B16 } else { Ty::B32 });
        set_condition(i, is_in_classes(value.float(), classes));
    });
    for (name, wanted) in [("s_bitcmp0_{b32,b64}", 0), ("s_bitcmp1_{b32,b64}", 1)] {
        t.define(name, move |i| {
            let [a, n] = i.ints();
            i.set_scc(a.bit(n).int().eq(wanted));
        });
    }
}

fn ints(t: &mut Table, name: &str, holds: for<'b> fn(Int<'b>, Int<'b>) -> Bit<'b>) {
    t.define(&format!("{{v_cmp,v_cmpx,s_cmp,s_cmpk}}_{name}_{{i16,u16,i32,u32,i64,u64}}"), move |i| {
        let [a, b] = i.ints();
        set_condition(i, holds(a, b));
    });
}

/// `v_cmps` differs only in the exceptions that it signals, as does `clamp`.
fn floats(t: &mut Table, name: &str, negation: &str, holds: for<'b> fn(Float<'b>, Float<'b>) -> Bit<'b>) {
    for (name, negated) in [(name, false), (negation, true)] {
        t.define(&format!("{{v_cmp,v_cmpx,v_cmps,v_cmpsx,s_cmp}}_{name}_{{f16,f32,f64}}"), move |i| {
            let [a, b] = i.floats();
            i.modifier(Modifier::Clamp);
            set_condition(i, if negated { !holds(a, b) } else { holds(a, b) });
        });
    }
}

fn set_condition<'b>(i: &Inst<'b>, condition: Bit<'b>) {
    let instruction = i.instruction();
    if matches!(instruction.encoding, Encoding::Sopc | Encoding::Sopk) {
        return i.set_scc(condition);
    }
    // From gfx10 on, `v_cmpx` has no destination but exec.
    if i.operand_count() == 3 {
        i.set_mask(0, condition);
    }
    if instruction.opcode.implicit_writes.contains(&Implicit::Exec) {
        i.set_regs(i.lane_mask(Reg::ExecLo), i.mask_of(condition));
    }
}

/// From bit 0: signalling NaN, quiet NaN, then -∞, -normal, -denormal, -0, and their mirror images.
fn is_in_classes<'b>(x: Float<'b>, classes: Int<'b>) -> Bit<'b> {
    let normal = x.is_finite() & x.exponent().ne(0);
    let magnitudes = [x.is_infinite(), normal, x.is_denormal(), x.is_zero()].into_iter().zip(0..);
    let nan = x.is_nan() & x.is_signalling().select_bit(classes.bit(0), classes.bit(1));
    magnitudes
        .fold(nan, |any, (is, n): (Bit, u64)| any | is & x.sign().select_bit(classes.bit(2 + n), classes.bit(9 - n)))
}
