//! Scalar moves, moves by a relative index, and moves to and from hardware registers.

use waveproof_asm::target::Feature;
use waveproof_reg::Reg;
use waveproof_uop::Int;

use crate::context::{GPR_INDEX_ENABLE, Inst};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.ints("s_mov_{b32,b64} s_movk_i32", |[a]| a);
    t.define("s_cselect_{b32,b64} s_cmovk_i32 s_cmov_{b32,b64}", |i| {
        let [a, b] = i.ints();
        // A conditional move's two operands are its destination and its source.
        i.set(if i.operand_count() == 3 { i.scc().select(a, b) } else { i.scc().select(b, a) });
    });
    for (name, low, high) in [("ll", 0, 0), ("lh", 0, 1), ("hl", 1, 0), ("hh", 1, 1)] {
        t.define(&format!("s_pack_{name}_b32_b16"), move |i| i.set(i.plain(1).half(low) | i.plain(2).half(high) << 16));
    }

    t.define("{s,v}_movrels_{b32,b64}", |i| {
        let words = i.tuple(1).regs().map(|reg| i.read_relative(reg, i.reg(Reg::M0)).id());
        i.set(Int::from_words(i.builder(), words));
    });
    t.define("{s,v}_movreld_{b32,b64}", |i| {
        let [value] = i.ints();
        i.write_relative(i.tuple(0).first, i.reg(Reg::M0), value);
    });
    t.define("v_movrelsd_b32", |i| {
        i.write_relative(i.tuple(0).first, i.reg(Reg::M0), i.read_relative(i.tuple(1).first, i.reg(Reg::M0)));
    });
    t.define("{s,v}_movrelsd_2_b32", |i| {
        let [from, to] = [0, 16].map(|offset| i.reg(Reg::M0).field(offset, 10));
        i.write_relative(i.tuple(0).first, to, i.read_relative(i.tuple(1).first, from));
    });
    t.define("v_swaprel_b32", |i| {
        let [from, to] = [0, 16].map(|offset| i.reg(Reg::M0).field(offset, 10));
        let [a, b] = [(0, to), (1, from)].map(|(operand, index)| i.read_relative(i.tuple(operand).first, index));
        i.write_relative(i.tuple(0).first, to, b);
        i.write_relative(i.tuple(1).first, from, a);
    });
    t.define("s_set_gpr_idx_on", |i| {
        i.set_reg(Reg::M0, i.reg(Reg::M0).with_field(0, 8, i.plain(0)).with_field(12, 4, i.plain(1)));
        set_field(i, Reg::Mode, GPR_INDEX_ENABLE, 1, i.word(1));
    });
    t.define("s_set_gpr_idx_off", |i| set_field(i, Reg::Mode, GPR_INDEX_ENABLE, 1, i.word(0)));
    t.define("s_set_gpr_idx_idx", |i| set_field(i, Reg::M0, 0, 8, i.plain(0)));
    t.define("s_set_gpr_idx_mode", |i| set_field(i, Reg::M0, 12, 4, i.plain(0)));

    t.define("s_round_mode", |i| set_field(i, Reg::Mode, 0, 4, i.plain(0)));
    t.define("s_denorm_mode", |i| set_field(i, Reg::Mode, 4, 4, i.plain(0)));
    t.define("s_getreg_b32", |i| {
        let (id, offset, width) = hardware_field(i.field(1));
        let value = match hardware_register(i, id) {
            Some(reg) => i.reg(reg),
            None if id == SH_MEM_BASES && i.has(Feature::ApertureHwreg) => {
                let [shared, private] = i.driver().apertures();
                shared | private >> 16
            }
            None => i.refuse_with("this hardware register", i.word(0)),
        };
        i.set(value.field(offset, width));
    });
    t.define("s_setreg_{,imm32_}b32", |i| {
        let (id, offset, width) = hardware_field(i.field(0));
        let Some(reg) = hardware_register(i, id) else { return i.refuse("this hardware register") };
        if reg == Reg::Mode && i.has(Feature::Vskip) {
            i.refuse_if(i.word(0).with_field(offset, width, i.plain(1)).bit(VSKIP), "VSKIP");
        }
        set_field(i, reg, offset, width, i.plain(1));
    });
}

const SH_MEM_BASES: u32 = 15;
/// The bit of MODE that makes a wave skip vector instructions.
const VSKIP: u64 = 28;

fn hardware_register(i: &Inst, id: u32) -> Option<Reg> {
    let has_flat_scratch = i.has(Feature::FlatScratchHwreg);
    match id {
        1 => Some(Reg::Mode),
        20 if has_flat_scratch => Some(Reg::FlatScratchLo),
        21 if has_flat_scratch => Some(Reg::FlatScratchHi),
        _ => None,
    }
}

/// The register, offset and width that `hwreg(..)` encodes.
fn hardware_field(simm16: i64) -> (u32, u32, u32) {
    let (id, offset, width) = (simm16 as u32 & 63, simm16 as u32 >> 6 & 31, (simm16 as u32 >> 11 & 31) + 1);
    (id, offset, width.min(32 - offset))
}

fn set_field<'b>(i: &Inst<'b>, reg: Reg, offset: u32, width: u32, value: Int<'b>) {
    i.set_reg(reg, i.reg(reg).with_field(offset, width, value));
}
