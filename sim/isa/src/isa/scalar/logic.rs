//! Scalar logic, and the `saveexec` family that applies it to exec.

use waveproof_reg::{Reg, RegRange};
use waveproof_uop::Int;

use crate::context::Inst;
use crate::isa::Table;

type Logic = for<'b> fn([Int<'b>; 2]) -> Int<'b>;

pub(super) fn define(t: &mut Table) {
    t.ints_tested("s_not_{b32,b64}", |[a]| !a);
    family(t, "and", |[a, b]| a & b);
    family(t, "or", |[a, b]| a | b);
    family(t, "xor", |[a, b]| a ^ b);
    family(t, "nand", |[a, b]| !(a & b));
    family(t, "nor", |[a, b]| !(a | b));
    family(t, "xnor", |[a, b]| !(a ^ b));
    // gfx11 renamed these, and counts the operands from 0.
    family(t, "{andn1,and_not0}", |[a, b]| !a & b);
    family(t, "{andn2,and_not1}", |[a, b]| a & !b);
    family(t, "{orn1,or_not0}", |[a, b]| !a | b);
    family(t, "{orn2,or_not1}", |[a, b]| a | !b);
}

fn family(t: &mut Table, name: &str, logic: Logic) {
    t.ints_tested(&format!("s_{name}_{{b32,b64}}"), logic);
    t.define(&format!("s_{name}_saveexec_{{b32,b64}}"), move |i| i.set(change_exec(i, logic).0));
    t.define(&format!("s_{name}_wrexec_{{b32,b64}}"), move |i| i.set(change_exec(i, logic).1));
}

/// Applies the logic to the source and exec, and returns the old and the new exec.
fn change_exec<'b>(i: &Inst<'b>, logic: Logic) -> (Int<'b>, Int<'b>) {
    let [source] = i.ints();
    let exec = RegRange { first: Reg::ExecLo, count: source.len() as u8 };
    let old = i.regs(exec);
    let new = logic([source, old]);
    i.set_regs(exec, new);
    i.set_scc(new.ne(0));
    (old, new)
}
